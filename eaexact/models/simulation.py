"""Estimates from real runs of a model's algorithm.

A run depends on the seed and its number alone, so every question of one simulation sees the same
runs. The module `runs` makes them.
"""

from __future__ import annotations

import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.protocol import Array, Imprecise
from eaexact.budget import Cost
from eaexact.caching import cached_property
from eaexact.chains.model import Model
from eaexact.chains.passage import Clock
from eaexact.chains.protocol import MarkovChain, State
from eaexact.chains.transient import read_times
from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.errors import InputError, LimitError, UnknownWord
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.models.populations import PopulationModel
from eaexact.models.runs import MAX_RUNS, Runs
from eaexact.models.simulated_tables import SimulatedTables
from eaexact.paths.purity.questions import one_question
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_integer

T = TypeVar("T")
RUNS = 1000
CAP = 10_000
LEAST_SHARE = 1e-9  # A type whose shares sum to less never appeared, and the sum is rounding.
LEAST_STEP_COST = 1e-140  # The square of a smaller cost would be lost in floats.

# An Estimate, or lists and dicts of them in the shape that a model's trace has.
Estimates: TypeAlias = Any
# What one run adds to a tally: its states, or a numerator and a denominator.
Observation: TypeAlias = tuple[Any, ...]


class Estimate(NamedTuple):
    """An average over runs.

    Attributes:
        value: The average.
        error: Its standard error.

    >>> import eaexact as ea
    >>> coin = ea.Chain([["1/2", "1/2"], [0, 1]], target=[1])
    >>> value, error = ea.simulate(coin, runs=400, seed=1).hitting_time().mean
    >>> abs(value - 2) < 3 * error
    True
    """

    value: float
    error: float


@contextmanager
def _in_floats() -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except (OverflowError, FloatingPointError, Imprecise):
        raise LimitError(
            "a simulation's estimates are floats, and a fitness or a cost is past their range",
            "scale it, or ask the model itself",
        ) from None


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

    @_in_floats()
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

        lengths = self._runs(model, partial(_length, model, clock, each, cap), 1)
        return SimulatedTime(np.fromiter(lengths, float), cap)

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
        return SimulatedTrace(self, aimed, *read_times(generations))

    def _runs(
        self, model: MarkovChain, observe: Callable[[Iterator[State]], T], least: int
    ) -> Runs[T]:
        return Runs(model, observe, self.runs, self.seed, _step_seconds(self.model), least)


def _length(
    model: MarkovChain, clock: Clock, each: float | None, cap: int, states: Iterator[State]
) -> float:
    """The time of one run, or infinity if it passes the cap. `each` is a step's cost, if fixed."""
    steps = 0
    spent = first = float(clock.first)
    while spent <= cap:
        state = next(states)
        if model.is_target(state):
            return spent
        steps += 1
        if each:  # A product rounds once, where a running sum would round at each step.
            spent = first + steps * each
        else:
            spent += float(clock.cost(model, state))
    return math.inf


def _snapshots(
    model: MarkovChain, times: tuple[int, ...], names: tuple[str, ...], run: Iterator[State]
) -> tuple[list[State], list[bool]]:
    """A run's state at each of these times, and whether it had met the target by then."""
    states: dict[int, State] = dict.fromkeys(times)
    arrival = math.inf
    for time, state in enumerate(islice(run, max(times) + 1)):
        if time in states:
            states[time] = state
        if arrival == math.inf and "success" in names and model.is_target(state):
            arrival = time
            if names == ("success",):
                break  # The later states are not needed.
    return [states[time] for time in times], [time >= arrival for time in times]


def _step_seconds(model: Model) -> float:
    if not isinstance(model, PopulationModel):
        return unit_costs.SECONDS_PER_SIMULATED_DRAW * (
            unit_costs.RATIO_SIMULATED_CHILD_TO_DRAW + 1
        )
    draws: float = unit_costs.RATIO_SIMULATED_CHILD_TO_DRAW + model.size
    draws += model.member_bits * unit_costs.RATIO_SIMULATED_BIT_TO_DRAW
    return unit_costs.SECONDS_PER_SIMULATED_DRAW * model.brood_size * draws


def _estimate(sample: Array) -> Estimate:
    return Estimate(float(sample.mean()), float(sample.std(ddof=1) / math.sqrt(len(sample))))


@dataclass(frozen=True, eq=False)
class SimulatedTime(Shown):
    """Estimates about the hitting time T.

    Attributes:
        times: The time of each run, or infinity if it had not arrived by `cap`.
        cap: The time at which runs were given up.

    >>> import eaexact as ea
    >>> runs = ea.simulate(ea.Chain([[0, 1], [0, 1]], target=[1]), runs=10, seed=1)
    >>> time = runs.hitting_time(cost=3, cap=2)
    >>> time.unfinished, time.arrived.value, time.capped_mean.value
    (10, 0.0, 2.0)
    >>> time = runs.hitting_time()
    >>> time.mean.value, time.variance.value
    (1.0, 0.0)
    """

    times: Array
    cap: int

    @property
    def unfinished(self) -> int:
        """How many runs had not arrived by the cap."""
        return int(np.isinf(self.times).sum())

    @property
    def arrived(self) -> Estimate:
        """The estimate of P(T <= cap)."""
        return _estimate(np.isfinite(self.times))

    @property
    def capped_mean(self) -> Estimate:
        """The estimate of E[min(T, cap)], which is a lower bound on the mean."""
        return _estimate(np.minimum(self.times, self.cap))

    @property
    def mean(self) -> Estimate:
        """The estimate of E[T]. It needs every run to have arrived, or it would be too low."""
        return _estimate(self._all_times())

    @property
    def variance(self) -> Estimate:
        """The unbiased sample variance, taken as a mean of squares so that it has an error."""
        times = self._all_times()
        return _estimate((times - times.mean()) ** 2 * len(times) / (len(times) - 1))

    def _shown(self) -> Table:
        names = ("arrived", "capped_mean") if self.unfinished else ("mean", "variance")
        rows = [(name, *getattr(self, name)) for name in names]
        title = f"Time to the target in {len(self.times):,} runs, capped at {self.cap:,}"
        return Table(("quantity", "estimate", "standard error"), rows, title)

    def _all_times(self) -> Array:
        if self.unfinished:
            raise LimitError(
                f"{self.unfinished:,} of {len(self.times):,} runs had not arrived by the cap of "
                f"{self.cap:,}, so an average would be too low",
                "raise cap, or ask for capped_mean",
            )
        return self.times


@dataclass(frozen=True, eq=False)
class SimulatedTrace(SimulatedTables):
    """The quantities of a model's trace, in the same shapes, with an Estimate for each number.

    Attributes:
        simulation: The runs.
        aimed: The model, with the target that was asked for.
        generations: The generations to report on.
        single: Whether one generation was asked for, so that an answer is no list of them.

    >>> import eaexact as ea
    >>> rls = ea.Plus(ea.OneMax(1), size=1, mutation=ea.OneBit(), start="zeros")
    >>> trace = ea.simulate(rls, runs=10, seed=1).trace(1)
    >>> trace.success.value, trace.best.value, trace.proportions[1].value, trace.pressure[1].value
    (1.0, 1.0, 1.0, 1.0)
    >>> trace.law
    {1 one: Estimate(value=1.0, error=0.0)}
    """

    simulation: Simulation
    aimed: MarkovChain
    generations: tuple[int, ...]
    single: bool

    @_in_floats()
    @one_question()
    def table(self, *names: str) -> dict[str, Estimates]:
        """Several quantities, from one pass over the runs.

        Args:
            *names: Any of the model's `quantities`.

        >>> import eaexact as ea
        >>> runs = ea.simulate(ea.Chain([[0, 1], [0, 1]], target=[1]), runs=10, seed=1)
        >>> runs.trace(1).table("success")
        {'success': Estimate(value=1.0, error=0.0)}
        """
        model = self.simulation.model
        for name in names:
            if name not in model.quantities:
                raise UnknownWord("quantity", name, model.quantities)
        if not set(names) <= {"success", "best"}:
            self._check_budget_by_type()
        tallies = {name: _Laws(model) if name == "law" else _Ratios() for name in names}
        observe = partial(_snapshots, self.aimed, self.generations, names)
        for states, met in self.simulation._runs(self.aimed, observe, max(self.generations) + 1):
            for name, tally in tallies.items():
                tally.add(*self._observed(name, states, met))
        found = {name: tally.estimates(self.simulation.runs) for name, tally in tallies.items()}
        return {name: column[0] if self.single else column for name, column in found.items()}

    def _check_budget_by_type(self) -> None:
        model = self.simulation.model
        types = model.type_count if isinstance(model, PopulationModel) else 1
        cells = min(types, 1e100) * len(self.generations)
        seconds = cells * self.simulation.runs * unit_costs.SECONDS_PER_TALLIED_SHARE
        Cost(seconds, cells * unit_costs.GIGABYTES_PER_TALLIED_SHARE).require("listing every type")

    def _observed(self, name: str, states: Sequence[State], met: Sequence[bool]) -> Observation:
        if name == "law":
            return (states,)
        if name == "pressure":
            return self._shares("selected", states), self._shares("proportions", states)
        if name == "proportions":
            return self._shares(name, states), 1.0
        if name == "best":
            return np.array(self._best(states)), 1.0
        if name == "success":
            return np.array(met, float), 1.0
        raise InputError(f"a simulation cannot estimate {name}", "ask the model's own trace")

    def _best(self, states: Sequence[State]) -> list[float]:
        model = self.simulation.model
        if isinstance(model, EvolutionaryAlgorithm):  # It may have too many types to list.
            return [max(self._fitness(kind) for kind, _ in state) for state in states]
        observer = model.observer(self._floats, "best", states)
        return [float(observer.meanings[column]) for column in observer.columns[:, 0]]

    @cached_property
    def _fitness(self) -> Callable[[int], float]:
        model = self.simulation.model
        assert isinstance(model, EvolutionaryAlgorithm)
        return cache(lambda kind: float(model.problem.fitness(model.example_of(kind))))

    @cached_property
    def _floats(self) -> Floats:
        return Floats()

    def _shares(self, name: str, states: Sequence[State]) -> Array:
        observer = self.simulation.model.observer(self._floats, name, states)
        assert observer.values is not None
        shares = np.zeros((len(states), observer.width))
        np.add.at(shares, (np.arange(len(states))[:, None], observer.columns), observer.values)
        return shares

    @property
    def success(self) -> Estimates:
        """The share of runs that have met the target by then."""
        return self.table("success")["success"]

    @property
    def proportions(self) -> Estimates:
        """The mean share of each type in the population."""
        return self.table("proportions")["proportions"]

    @property
    def best(self) -> Estimates:
        """The mean of the best fitness in the population."""
        return self.table("best")["best"]

    @property
    def pressure(self) -> Estimates:
        """For each type, its mean chance of selection over its mean share."""
        return self.table("pressure")["pressure"]

    @property
    def law(self) -> Estimates:
        """The share of runs in each state."""
        return self.table("law")["law"]


class _Ratios:
    """The mean of a over the mean of b, where each run gives arrays a and b.

    To first order, the ratio r has the error of the mean of (a - r b) / mean(b): the delta method.
    With b = 1 that is the usual standard error. Sums are taken about the first run's values, so
    that a small spread is not lost to rounding.
    """

    def __init__(self) -> None:
        self.origin: tuple[Array, Array | float] | None = None
        self.sums: Array = np.zeros(())

    def add(self, a: Array, b: Array | float) -> None:
        if self.origin is None:
            self.origin = a, b
        x, y = np.broadcast_arrays(a - self.origin[0], b - self.origin[1])
        self.sums = self.sums + np.array([x, y, x * x, x * y, y * y])

    def estimates(self, runs: int) -> list[Estimates]:
        assert self.origin is not None
        first_a, first_b = self.origin
        x, y, xx, xy, yy = self.sums / runs
        below = np.where(first_b + y > LEAST_SHARE / runs, first_b + y, math.nan)
        ratio = (first_a + x) / below
        spread = xx - x * x - 2 * ratio * (xy - x * y) + ratio**2 * (yy - y * y)
        # That is the variance of a - r b, which rounding may have made negative.
        error = np.sqrt(np.maximum(spread, 0) / (runs - 1)) / below
        return _paired(ratio.tolist(), error.tolist())


def _paired(values: Estimates, errors: Estimates) -> Estimates:
    """Estimates from nested lists of values and of errors."""
    if isinstance(values, list):
        return list(map(_paired, values, errors))
    return UNDEFINED if math.isnan(values) else Estimate(values, errors)


class _Laws:
    """For each generation, how many runs were in each state."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.counts: defaultdict[int, Counter[State]] = defaultdict(Counter)

    def add(self, states: Sequence[State]) -> None:
        for i, state in enumerate(states):
            self.counts[i][state] += 1

    def estimates(self, runs: int) -> list[Estimates]:
        def share(count: int) -> Estimate:
            variance = count * (runs - count) / (runs - 1)
            return Estimate(count / runs, math.sqrt(variance) / runs)

        return [
            {self.model.label(state): share(count) for state, count in counts.items()}
            for counts in self.counts.values()
        ]
