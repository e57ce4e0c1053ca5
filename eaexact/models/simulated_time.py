"""The time that each simulated run takes to its target, and the estimates from those times."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eaexact.arithmetic.protocol import Array
from eaexact.chains.passage import Clock
from eaexact.chains.protocol import MarkovChain, State
from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.errors import LimitError
from eaexact.models.estimates import Estimate, mean_of


def time_of_run(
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
        return mean_of(np.isfinite(self.times))

    @property
    def capped_mean(self) -> Estimate:
        """The estimate of E[min(T, cap)], which is a lower bound on the mean."""
        return mean_of(np.minimum(self.times, self.cap))

    @property
    def mean(self) -> Estimate:
        """The estimate of E[T]. It needs every run to have arrived, or it would be too low."""
        return mean_of(self._all_times())

    @property
    def variance(self) -> Estimate:
        """The unbiased sample variance, taken as a mean of squares so that it has an error."""
        times = self._all_times()
        return mean_of((times - times.mean()) ** 2 * len(times) / (len(times) - 1))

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
