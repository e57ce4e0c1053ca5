"""References that differ from a failed one by a convention, or by a common slip."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from eaexact.errors import InputError
from eaexact.testing.reals.kinds import Parents
from eaexact.testing.reals.references import ONE_GENE_ON_AVERAGE, PAIRINGS
from eaexact.testing.statistics import Floats

Changes = dict[str, object]
DENOMINATORS = (1, 2, 4, 5, 10, 20, 100)  # A rate is likelier to be a fraction with an early one.
NEAR = 0.015  # An estimate from the default samples is nearly always this close.


def _simplest(estimate: float) -> float:
    fractions = (Fraction(estimate).limit_denominator(most) for most in DENOMINATORS)
    slack = NEAR * min(1, 10 * estimate)  # A small rate must not become 0.
    return min(1.0, float(next((f for f in fractions if abs(f - estimate) <= slack), estimate)))


def _rates(case: Parents, values: Floats) -> list[Changes]:
    """Estimates of rate r and chance c, from the shares c r of one gene and c r^2 of two."""
    first, second = np.array(case[0])[:, None], np.array(case[-1])[:, None]
    changed = (values[0] != first) & (values[0] != second)
    changed = changed[changed.any(axis=1)]  # Equal parents may never change.
    if not len(changed):
        return []
    one = changed.mean()
    found: list[Changes] = [{"rate": _simplest(one), "chance": 1}]
    if abs(one - 1 / len(first)) <= NEAR:
        found.append({"rate": ONE_GENE_ON_AVERAGE, "chance": 1})
    if two := len(changed) > 1 and (changed[1:] & changed[:-1]).mean():
        rate = _simplest(two / one)
        found.append({"rate": rate, "chance": _simplest(one / rate)})
    return found


def _slips(reference: Any) -> list[Changes]:
    """An index that is off by one, or a variance for a deviation and the reverse."""
    value = np.array(getattr(reference, reference.parameter))
    wrong = {"eta": [value + 1, value - 1], "sigma": [value**2, np.sqrt(value)], "alpha": []}
    return [
        {reference.parameter: np.vectorize(lambda x: float(f"{x:.4g}"))(slip).tolist()}
        for slip in wrong[reference.parameter]
    ]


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
