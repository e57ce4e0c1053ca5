"""Estimates from real runs of a model's algorithm.

A run depends on the seed and its number alone, so every question of one simulation sees the same
runs. The module `runs` makes them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from eaexact.chains.model import Model
from eaexact.chains.protocol import State
from eaexact.chains.transient import read_times
from eaexact.display.notebook import Shown
from eaexact.errors import InputError
from eaexact.models.estimates import within_floats
from eaexact.models.runs import MAX_RUNS, Runs, step_seconds
from eaexact.models.simulated_time import SimulatedTime, time_of_run
from eaexact.models.simulated_trace import SimulatedTrace
from eaexact.paths.purity.questions import one_question
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_integer

RUNS = 1000
CAP = 10_000
LEAST_STEP_COST = 1e-140  # The square of a smaller cost would be lost in floats.


def simulate(model: Model, runs: int = RUNS, seed: int | None = None) -> Simulation:
    """Runs of a model's algorithm itself, which use none of its transition probabilities.

    Args:
        model: A model with no symbols.
        runs: How many independent runs each estimate rests on.
        seed: What makes the runs repeatable. With none, one is drawn and kept in `.seed`.

    >>> import eaexact as ea
    >>> rls = ea.Plus(ea.OneMax(1), size=1, mutation=ea.OneBit(), start="zeros")
    >>> ea.simulate(rls, runs=10, seed=1).hitting_time().mean
    Estimate(value=1.0, error=0.0)
    """
    if not isinstance(model, Model):
        raise InputError(f"simulate needs a model with an algorithm, not a {type(model).__name__}")
    if model.symbols:
        names = ", ".join(sorted(model.symbols))
        raise InputError("a simulation needs numbers", f"give {names} a value")
    seed = int.from_bytes(os.urandom(4)) if seed is None else read_integer(seed, "seed", 0, 2**128)
    return Simulation(model, read_integer(runs, "runs", 2, MAX_RUNS), seed)


@dataclass(frozen=True)
class Simulation(Shown):
    """What `simulate` returns. Nothing is run until a question is asked.

    Attributes:
        model: The model whose algorithm is run.
        runs: The number of runs.
        seed: The seed that repeats them.

    >>> import eaexact as ea
    >>> ea.simulate(ea.Plus(ea.OneMax(2), size=1), seed=7).seed
    7
    """

    model: Model
    runs: int
    seed: int

    @within_floats()
    @one_question()
    def hitting_time(
        self,
        *,
        cap: int = CAP,
        until: Callable[[State], bool] | None = None,
        fitness: Numeric = None,
        cost: Numeric | Callable[[State], Numeric] = 1,
        count_start: bool = True,
    ) -> SimulatedTime:
        """Each run's time to the target.

        Args:
            cap: The time at which a run is given up.
            until: A condition on the state, in place of the model's target.
            fitness: A fitness to reach, in place of the model's target.
            cost: What a step counts: a number, a function of the state, or "evaluations".
            count_start: Whether the evaluations of the start population count.

        >>> import eaexact as ea
        >>> runs = ea.simulate(ea.Chain([[0, 1], [0, 1]], target=[1]), runs=10, seed=1)
        >>> runs.hitting_time(cost=3).mean
        Estimate(value=3.0, error=0.0)
        """
        cap = read_integer(cap, "cap", 1)
        time = self.model.hitting_time(
            until=until, fitness=fitness, cost=cost, count_start=count_start
        )
        model = time.model
        clock = time.clock
        each = None if isinstance(clock.step, UserFunction) else float(clock.cost(model, None))
        if each is not None and each < LEAST_STEP_COST:
            raise FloatingPointError

        observe = partial(time_of_run, model, clock, each, cap)
        times = Runs(model, observe, self.runs, self.seed, step_seconds(self.model), least=1)
        return SimulatedTime(np.fromiter(times, float), cap)

    def trace(
        self,
        generations: int | Iterable[int],
        *,
        until: Callable[[State], bool] | None = None,
        fitness: Numeric = None,
    ) -> SimulatedTrace:
        """Quantities at one generation, or at each of several.

        Args:
            generations: One generation or several, where 0 is the start.
            until: A condition on the state, in place of the model's target.
            fitness: A fitness to reach, in place of the model's target.

        >>> import eaexact as ea
        >>> runs = ea.simulate(ea.Chain([[0, 1], [0, 1]], target=[1]), runs=10, seed=1)
        >>> [estimate.value for estimate in runs.trace([0, 1]).success]
        [0.0, 1.0]
        """
        aimed = self.model.hitting_time(until=until, fitness=fitness).model
        return SimulatedTrace(self.model, self.runs, self.seed, aimed, *read_times(generations))
