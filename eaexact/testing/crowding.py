"""Fronts and crowding distances, by which NSGA-II orders a population.

A *point* is a member's fitness on each objective, where higher is better. One point *dominates*
another if it is nowhere worse and somewhere better. Front 0 holds the points that none dominates,
and each later front those that only the earlier fronts do.

Within a front, sort by one objective. The two ends get an infinite gap, and any other point gets
the difference between its two neighbours, over a scale. A point's *crowding distance* is the sum
of its gaps over all objectives, so the greater it is, the less crowded is the point.

That leaves two things open: the order of equal values in the sort, and the gaps of a *flat*
objective, on which the whole front is equal. A `Reading` settles both.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

Number = Fraction | float
Points = Sequence[Sequence[Number]]
Distances = dict[int, Number]  # The keys are places in the population.

SCALES = ("front", "population", "none")
DUPLICATES = ("apart", "zero", "shared")
# On a flat objective, these are the gaps of the two ends of the sort, and of the points between.
FLAT_GAPS = ((math.inf, 0), (0, 0), (math.inf, math.inf))
DISTANCE_DIGITS = 12  # Code in floats cannot be held to a difference beyond so many digits.


class Reading(NamedTuple):
    """One way to settle what the definition leaves open."""

    arrange: Callable[[list[int]], list[int]]  # It puts places with equal values in order.
    flat_gaps: tuple[Number, Number] = FLAT_GAPS[0]


class Standing(NamedTuple):
    """A member's place in NSGA-II's order. The greater of two is the better."""

    height: int  # This is minus the number of its front.
    distance: Number


def dominates(point: Sequence[Number], other: Sequence[Number]) -> bool:
    pairs = list(zip(point, other, strict=True))
    return all(a >= b for a, b in pairs) and any(a > b for a, b in pairs)


def undominated(points: Points, places: Sequence[int]) -> list[int]:
    """Those of these places that none of them dominates."""
    return [i for i in places if not any(dominates(points[j], points[i]) for j in places)]


def fronts(points: Points) -> list[list[int]]:
    """The places in each front, from the best.

    >>> fronts([(1, 1), (1, 2), (2, 0)])
    [[1, 2], [0]]
    """
    found = []
    left = list(range(len(points)))
    while left:
        found.append(undominated(points, left))
        left = [place for place in left if place not in found[-1]]
    return found


def _groups(places: list[int], key: Callable[[int], tuple[Number, ...]]) -> list[list[int]]:
    return [list(equal) for _, equal in groupby(sorted(places, key=key), key)]


def _gaps(column: Sequence[Number], front: list[int], scale: str, reading: Reading) -> Distances:
    """Each member's gap on the objective whose values are `column`."""
    groups = _groups(front, lambda place: (column[place],))
    order = [place for equal in groups for place in reading.arrange(equal)]
    values = [Fraction(column[place]) for place in order]
    if len(groups) == 1:
        end, between = reading.flat_gaps
        inner = [between] * (len(order) - 2)
    else:
        end = math.inf
        spans = {"front": values[-1] - values[0], "population": max(column) - min(column)}
        span = 1 if scale == "none" else Fraction(spans[scale])
        inner = [(after - before) / span for before, after in zip(values, values[2:], strict=False)]
    return dict(zip(order[1:-1], inner, strict=True)) | {order[0]: end, order[-1]: end}


def _distances(points: Points, front: list[int], scale: str, reading: Reading) -> Distances:
    if len(front) <= 2:  # Each is an end, however a flat objective is read.
        return dict.fromkeys(front, math.inf)
    gaps = [_gaps(column, front, scale, reading) for column in zip(*points, strict=True)]
    totals = {place: float(sum(one[place] for one in gaps)) for place in front}
    return {place: float(f"{total:.{DISTANCE_DIGITS}g}") for place, total in totals.items()}


def standings(
    points: Points, scale: str, duplicates: str, reading: Reading, only: int | None = None
) -> tuple[Standing, ...]:
    """That of each member, under the conventions that `CrowdedSelection` describes.

    If `only` is the number of a front, the others are left with distances of 0.

    >>> points = [(0, 10), (1, 6), (2, 5), (10, 0), (1, 1)]
    >>> [float(one.distance) for one in standings(points, "front", "apart", Reading(list))]
    [inf, 0.7, 1.5, inf, inf]
    """
    found: dict[int, Standing] = {}
    for number, front in enumerate(fronts(points)):
        if only not in (None, number):
            found |= dict.fromkeys(front, Standing(-number, 0))
            continue
        if duplicates == "apart":
            copies = [[place] for place in front]
        else:
            copies = list(map(reading.arrange, _groups(front, lambda i: tuple(points[i]))))
        distances = _distances(points, [first for first, *_ in copies], scale, reading)
        for first, *others in copies:
            found[first] = Standing(-number, distances[first])
            for place in others:
                found[place] = found[first] if duplicates == "shared" else Standing(-number, 0)
    return tuple(found[place] for place in range(len(points)))
