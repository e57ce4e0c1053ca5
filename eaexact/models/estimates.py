"""Averages over independent runs, each with its standard error."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.protocol import Array, Imprecise
from eaexact.chains.model import Model
from eaexact.chains.protocol import State
from eaexact.errors import LimitError

LEAST_SHARE = 1e-9  # A type whose shares sum to less never appeared, and the sum is rounding.

# An Estimate, or lists and dicts of them in the shape that a model's trace has.
Estimates: TypeAlias = Any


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
def within_floats() -> Iterator[None]:
    """Within the block, a number past the range of floats is refused."""
    try:
        with np.errstate(over="raise"):
            yield
    except (OverflowError, FloatingPointError, Imprecise):
        raise LimitError(
            "a simulation's estimates are floats, and a fitness or a cost is past their range",
            "scale it, or ask the model itself",
        ) from None


def mean_of(sample: Array) -> Estimate:
    """The average of one number from each run."""
    return Estimate(float(sample.mean()), float(sample.std(ddof=1) / math.sqrt(len(sample))))


class Ratios:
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


class StateCounts:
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
