"""References that differ from a failed one by a convention, or by a common slip."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eaexact.errors import InputError
from eaexact.testing.reals.kinds import TOLERANCE, ContinuousKind, Parents
from eaexact.testing.reals.references import ONE_GENE_ON_AVERAGE, PAIRINGS
from eaexact.testing.statistics import Floats

Changes = dict[str, object]
DENOMINATORS = (1, 2, 4, 5, 10, 20, 100)  # A rate is likelier to be a fraction with an early one.
SINGLE_BITS = 24  # A float in single precision has so many significant bits.
USUAL_SHARE = 0.8  # A gene that changes less often than this, against the most, is left out.
STANDARD_ERRORS = 3  # An estimate is nearly always within so many of the truth.


def _simplest(share: float, count: int) -> Fraction:
    """The plainest probability that could have given this share of so many trials."""
    slack = STANDARD_ERRORS * math.sqrt(share * (1 - share) / count)
    fractions = (Fraction(share).limit_denominator(most) for most in DENOMINATORS)
    return next((f for f in fractions if abs(f - share) <= slack), Fraction(f"{share:.3g}"))


def are_new(case: Parents, values: Floats) -> NDArray[np.bool_]:
    """For each child, gene and run, whether the value is neither parent's."""
    first, second = np.array(case[0])[:, None], np.array(case[-1])[:, None]
    return (values != first) & (values != second)


def _rates(case: Parents, values: Floats) -> list[Changes]:
    """Estimates of rate r and chance c. A gene changes with probability c r and, given that another
    has, with probability r."""
    changed = are_new(case, values)[0]
    # On a bound, or where the parents agree, a gene may stay although it was acted on.
    counts = changed.sum(axis=1)
    changed = changed[counts > USUAL_SHARE * counts.max()]
    if not len(changed):
        return []
    share, runs = changed.mean(), changed.shape[1]
    overall = _simplest(share, runs)
    found: list[Changes] = [{"rate": overall, "chance": 1}]
    if overall == Fraction(1, len(case[0])):
        found.append({"rate": ONE_GENE_ON_AVERAGE, "chance": 1})
    next_genes = changed[1:][changed[:-1]]
    if not next_genes.any():
        return found
    rate = _simplest(next_genes.mean(), len(next_genes))
    if rate > share:
        chance = _simplest(share / rate, math.ceil(runs * rate**2))
        found.append({"rate": rate, "chance": chance})
        if rate == Fraction(1, len(case[0])):
            found.append({"rate": ONE_GENE_ON_AVERAGE, "chance": chance})
    return found


def _slips(reference: Any) -> list[Changes]:
    """An index that is off by one, or a variance for a deviation and the reverse."""
    value = np.array(getattr(reference, reference.parameter))
    wrong = {"eta": [value + 1, value - 1], "sigma": [value**2, np.sqrt(value)], "alpha": []}
    return [
        {reference.parameter: np.vectorize(lambda x: float(f"{x:.4g}"))(slip).tolist()}
        for slip in wrong[reference.parameter]
    ]


def coarse_values(kind: ContinuousKind, values: Floats) -> list[str]:
    """Advice for an operator whose genes vary, but are all whole or in single precision."""
    if np.isin(values, values[..., 0]).all() or kind.whole_genes or not np.isfinite(values).all():
        return []
    if (values == np.round(values)).all():
        return ["Its genes are whole numbers. If that is meant, give the reference rounded=True."]
    in_single_precision = (np.frexp(values)[0] * 2**SINGLE_BITS % 1 == 0).all()
    if in_single_precision and kind.tolerance <= TOLERANCE:
        return ["It works in single precision. If that is meant, pass tolerance=1e-6."]
    return []


def other_references(reference: Any, case: Parents, values: Floats) -> list[Any]:
    """Those worth trying, given the samples on one case. The nearest come first."""
    words = {
        "repair": reference.repairs if reference.bounds else (),
        "exchange": (0, 0.5, 1),
        "children": PAIRINGS,
    }
    choices: list[list[Changes]] = [_rates(case, values)]
    choices += [
        [{name: w} for w in known] for name, known in words.items() if name in vars(reference)
    ]
    combined = product(*([{}, *choice] for choice in choices))
    changes = [{key: value for part in parts for key, value in part.items()} for parts in combined]
    found = []
    for change in [*changes, *_slips(reference)]:
        with suppress(InputError):  # Not every repair suits all bounds, nor is every slip valid.
            found.append(replace(reference, **change))

    def differences(other: Any) -> int:
        return sum(value != vars(reference)[name] for name, value in vars(other).items())

    return sorted(filter(differences, dict.fromkeys(found)), key=differences)
