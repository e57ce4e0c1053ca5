"""How many runs it takes to tell a reference from one whose parameter is a little off.

Two distribution functions that are D apart are told apart, with probability `POWER`, by
n = (sqrt(L / 2) + sqrt(M / 2))^2 / D^2 samples, where L is the level of an alarm and M that of a
miss. The numerator is about 36.

Without bounds, a polynomial step has P(|d| > 1 - s) = s^(eta + 1), and the spread of SBX has the
same law on each side of 1. Raising eta by one moves that by at most
D = (1 - 1 / (eta + 2))^(eta + 1) / (eta + 2), which is about 1 / (e (eta + 1.5)). So about
265 (eta + 1.5)^2 steps are needed, from all genes together. Bounds and rounding change D, so here
it is computed from the two laws.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from eaexact.testing import statistics
from eaexact.testing.kinds.children import AS_THE_REFERENCE
from eaexact.testing.reals.comparisons import CHANGED, Expected, case_level
from eaexact.testing.reals.kinds import Parents
from eaexact.testing.reals.laws import EVEN_REGIONS, GeneLaw, ends_at_parent
from eaexact.testing.statistics import Floats

QUANTILES = np.linspace(0, 1, 101)  # Two laws of steps are compared at these.
OFFSETS = np.geomspace(1e-3, 1e3, 300)  # They are evaluated so many typical steps from a parent.
SPARE = 1.02  # The number of genes that move is random, so a few more runs are made.
NO_GAP = 1e-9  # Laws that are closer differ only by rounding errors.


def _shifted(reference: Any, error: float) -> list[Any]:
    """The references whose parameter is higher and lower by that much, if they exist."""
    setting = np.array(getattr(reference, reference.parameter))
    values = (setting + error, setting - error)
    valid = [value for value in values if all(map(reference.allows, value.flat))]
    return [replace(reference, **{reference.parameter: value.tolist()}) for value in valid]


def _step_chances(law: GeneLaw, true: GeneLaw, exchange: float) -> Floats:
    """If a gene follows `true`, the probability that its step quantile by `law` is at most each
    of `QUANTILES`. The last is the probability that it makes a step at all."""
    gene = law.gene
    offsets = law.step * np.concatenate([-OFFSETS, OFFSETS])
    bounds = np.array([bound for bound in (gene.low, gene.high) if math.isfinite(bound)])
    near_bounds = [bounds - law.margin(bounds), bounds + law.margin(bounds)]
    points = np.unique(
        np.concatenate([law.ends, gene.first + offsets, gene.second + offsets, *near_bounds])
    )
    claimed, actual = law.cdf(points), true.cdf(points, exchange)
    total = np.zeros(len(QUANTILES))
    for region in EVEN_REGIONS:
        inside = (points >= law.ends[region]) & (points <= law.ends[region + 1])
        outwards = -1 if ends_at_parent(region) else 1
        x, y = (np.abs(f - f[0]) for f in (claimed[inside][::outwards], actual[inside][::outwards]))
        if x[-1] > 0:
            total += np.interp(QUANTILES, x / x[-1], y)
    return total


def _runs_to_tell(expected: Expected, true: Expected, child: int, samples_at_one: float) -> float:
    """By the better of two comparisons: the pooled steps, and the number of genes changed."""
    pairs = Counter(zip(expected.laws, true.laws, strict=True))
    exchange = true.exchanges[child]
    chances = np.sum([n * _step_chances(*pair, exchange) for pair, n in pairs.items()], axis=0)
    steps_per_run = chances[-1] * true.rate * true.reference.chance
    step_gap = np.abs(chances / chances[-1] - QUANTILES).max() if steps_per_run else 0
    claimed, actual = (
        side.count_cdf(CHANGED, AS_THE_REFERENCE, child) for side in (expected, true)
    )
    count_gap = np.abs(claimed - actual).max()
    comparisons = (step_gap, steps_per_run / SPARE), (count_gap, 1)
    needs = [samples_at_one / gap**2 / per_run for gap, per_run in comparisons if gap > NO_GAP]
    return min(needs, default=math.inf)


def runs_needed(
    reference: Any, case: Parents, error: float, tolerance: float, false_alarm: float
) -> float:
    """Enough runs to catch a parameter that is off by `error` either way, in either child."""
    level = case_level(len(case[0]), false_alarm)
    samples_at_one = statistics.detectable_gap(1, level) ** 2  # This is n for D = 1.
    needs = []
    for reading in reference.readings():
        expected = Expected(reading, case, tolerance)
        for other in _shifted(reading, error):
            true = Expected(other, case, tolerance)
            children = range(1 if reading.exchange == 0.5 else 2)
            needs += [_runs_to_tell(expected, true, child, samples_at_one) for child in children]
    return max(needs)


def round_errors(reference: Any) -> list[float]:
    """Errors such as 0.2, 0.5 and 1, from about a hundredth of the parameter to beyond it."""
    size = np.max(getattr(reference, reference.parameter)) or 1
    power = math.floor(math.log10(size))
    return [float(f"{digit}e{k}") for k in range(power - 2, power + 2) for digit in (1, 2, 5)]
