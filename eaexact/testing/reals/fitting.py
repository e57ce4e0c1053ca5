"""Estimating sigma, eta or alpha from the genes that an operator changed, by maximum likelihood.

A gene's new values are counted in bins, one of whose edges is the centre. How often a child takes
either side then only adds a constant to the log-likelihood, and the rate does not enter at all.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eaexact.errors import InputError
from eaexact.testing.identifying import DECISIVE
from eaexact.testing.reals.hints import STANDARD_ERRORS, are_new
from eaexact.testing.reals.kinds import TOLERANCE, Parents
from eaexact.testing.reals.laws import GeneLaw
from eaexact.testing.statistics import Floats

QUANTILES = np.linspace(0, 1, 41)[1:-1]  # Bins end at these. More would add little precision.
FITTED_GENES = 4  # The default inputs repeat after so many.
POWERS = range(-6, 7)  # The parameter is sought between these powers of ten.
LEAST_CHANCE = 1e-300  # It stands for 0 in a logarithm.
DIGITS = (1, 2, 3)  # The parameter is rounded to the first of these that the samples allow.


class Bins(NamedTuple):
    edges: Floats
    counts: Floats  # Each is of the values above one edge, up to and including the next.


def _binned(case: Parents, values: Floats) -> Iterator[Bins]:
    is_new = are_new(case, values)
    for gene in range(min(len(case[0]), FITTED_GENES)):
        new = np.sort(values[:, gene][is_new[:, gene]])
        centre = (case[0][gene] + case[-1][gene]) / 2
        inner = new[(QUANTILES * len(new)).astype(int)] if len(new) else []
        edges = np.unique([-math.inf, *inner, centre, math.inf])
        yield Bins(edges, np.diff(np.searchsorted(new, edges, side="right")).astype(float))


def _surprise(reference: Any, case: Parents, bins: list[Bins], parameter: float) -> float:
    """Minus the log-likelihood, if the reference has this parameter."""
    total = 0.0
    for gene, (edges, counts) in zip(reference.genes_of(case), bins, strict=False):
        law = GeneLaw(reference, gene._replace(parameter=parameter), TOLERANCE)
        total -= float(counts @ np.log(np.maximum(np.diff(law.cdf(edges)), LEAST_CHANCE)))
    return total


def _fitted(reference: Any, case: Parents, bins: list[Bins]) -> tuple[float, Any]:
    """The least surprise, and the reference with the roundest parameter that comes near it. At k
    standard errors from the estimate, the surprise is greater by k^2 / 2."""
    from scipy.optimize import minimize_scalar  # It is slow to import.

    surprise = partial(_surprise, reference, case, bins)
    power = min(POWERS, key=lambda power: surprise(10.0**power))
    best = minimize_scalar(lambda power: surprise(10**power), bounds=(power - 1, power + 1))
    if surprise(10.0 ** POWERS[-1]) <= best.fun + DECISIVE:
        return math.inf, reference  # Any large value would do, as a sigma far beyond the range.
    rounded = [0.0, *(float(f"{10**best.x:.{digits}g}") for digits in DIGITS)]
    allowed = filter(reference.allows, rounded)
    near = (value for value in allowed if surprise(value) <= best.fun + STANDARD_ERRORS**2 / 2)
    return best.fun, replace(reference, **{reference.parameter: next(near, rounded[-1])})


def likeliest_references(classes: Any, bounds: Any, case: Parents, values: Floats) -> list[Any]:
    """Of these classes under each repair, those that explain the new values about as well as any
    does. Each has its parameter fitted, and its other settings as by default."""
    shapes = []
    for make in classes:
        for repair in make.repairs if bounds else make.repairs[:1]:
            with suppress(InputError):  # Not every class or repair suits all bounds.
                shapes.append(make(1, bounds, repair=repair))
    bins = list(_binned(case, values))
    fits = [_fitted(shape, case, bins) for shape in shapes]
    least = min(surprise for surprise, _ in fits)
    return [reference for surprise, reference in fits if surprise < least + DECISIVE]
