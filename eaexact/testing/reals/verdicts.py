"""Whether samples fit a reference for real genes under any of the conventions that it allows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from eaexact.testing.kinds.children import Convention
from eaexact.testing.reals.comparisons import Comparison, Expected, Misfit
from eaexact.testing.reals.kinds import Parents
from eaexact.testing.reals.references import Continuous
from eaexact.testing.statistics import Floats


class Verdict(NamedTuple):
    misfit: Misfit | None  # If no convention fits, this is how the nearest one fails.
    fitting: set[tuple[str, Convention]]  # These are pairings and orders of the children.


def verdict(
    reference: Continuous,
    case: Parents,
    values: Floats,
    tolerance: float,
    false_alarm: float,
    seed: int,
    among: set[tuple[str, Convention]] | None = None,
) -> Verdict:
    """Which conventions fit the samples, of those in `among` or of all.

    A right operator follows one of them, so trying several raises no more false alarms. Only for a
    crossover with one child are all that fit found, since it must keep to one on every input.
    """
    find_all = len(values) < reference.parents
    fitting = set()
    failures = []  # Each has how many comparisons were passed first.
    for reading in reference.readings():
        expected = Expected(reading, case, tolerance)
        comparison = Comparison(expected, values, false_alarm, seed)
        if misfit := next(comparison.in_single_runs(), None):
            failures.append((-1.0, misfit))
            continue
        found = set()
        for convention in expected.conventions():
            if among is not None and (reading.children, convention) not in among:
                continue
            results = enumerate(comparison.in_shares(convention))
            if failure := next(((passed, misfit) for passed, misfit in results if misfit), None):
                failures.append(failure)
                continue
            found.add((reading.children, convention))
            if not find_all:
                break
        if not found:
            continue
        if misfit := next(filter(None, comparison.in_steps()), None):
            failures.append((np.inf, misfit))
            continue
        fitting |= found
        if fitting and not find_all:
            break
    return Verdict(None if fitting else max(failures, key=lambda failure: failure[0])[1], fitting)
