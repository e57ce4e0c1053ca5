"""Whether a function rises or falls on an interval, where `intervals` cannot say.

On the open interval its formula must hold and its slope keep to one side of zero. The function is
then analytic there, so it is strictly monotone unless it is constant, which two values show. At a
closed end the formula is continuous if it still holds, and else the true value there is compared
with the whole interval.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from itertools import chain

from eaexact.claims.findings import Doubt, Refuted
from eaexact.claims.intervals import require_ordered
from eaexact.claims.on_regions import (
    domain_obstacles,
    explained,
    on_face,
    requirements,
    throughout,
    witnesses,
)
from eaexact.claims.ranges import cure_for
from eaexact.claims.relations import Relation
from eaexact.claims.sides import Side
from eaexact.errors import InputError
from eaexact.formulas.boxes import cut
from eaexact.formulas.cell_signs import Obstacle, find_obstacle
from eaexact.formulas.cells import Cell
from eaexact.formulas.derivatives import derivative
from eaexact.formulas.regions import Region, signs_on_cell

STEP_BITS = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)  # A second point is sought at distances of 2^-b.


def monotone(relation: Relation, side: Side, on: Region) -> None:
    """Each value is in `relation` to every later one."""
    if len(on.names) > 1:
        raise InputError(
            "a function rises or falls in one symbol",
            "on a region, state the sign of its slope: at_least(f.diff('p'), 0, on=...)",
        )
    (name,) = on.names
    *ends, inside = on.cells
    if side.symbols != {name}:
        other = min(side.symbols - {name})
        raise Doubt(f"on= gives {other} no range: {cure_for(other, 'give it values')}")
    if not inside.free or inside.unused or not side.finite:
        raise Doubt(f"only a finite function on an interval rises or falls, and not on {on}")

    rising = -1 in relation.signs
    try:
        slope = derivative(side.function, name)
    except InputError as trouble:
        raise Doubt(str(trouble)) from None
    wrong_slope = find_obstacle(slope, frozenset({0, 1 if rising else -1}), inside)
    obstacles = list(chain(domain_obstacles(inside, side), [wrong_slope] if wrong_slope else []))
    for obstacle in obstacles:
        _try_to_refute(relation, side, on, obstacle)
    for end in ends:
        _require_joined(relation, side, end, inside, on)
    if obstacles:
        raise Doubt(explained(obstacles[0]))

    low, high = inside.spans[name]
    pair = [inside.point({name: x}) for x in (cut((low, high)), cut((cut((low, high)), high)))]
    pair.sort(key=lambda point: point[name])
    require_ordered(relation, side, *pair)


def _try_to_refute(relation: Relation, side: Side, on: Region, obstacle: Obstacle) -> None:
    (name,) = on.names
    for point in witnesses(obstacle.points, on):
        x = point[name]
        for step in (Fraction(1, 2**bits) for bits in STEP_BITS):
            for pair in ((x, x + step), (x - step, x)):
                if all({name: each} in on for each in pair):
                    with suppress(Doubt):
                        require_ordered(relation, side, *({name: each} for each in pair))


def _require_joined(relation: Relation, side: Side, end: Cell, inside: Cell, on: Region) -> None:
    if all(signs_on_cell(each.to_value(), end) <= signs for each, signs, _ in requirements(side)):
        return
    ((name, low, _),) = inside.free
    is_first = not isinstance(low, float) and not end.fixed[name] > low
    order = 1 if is_first else -1
    sides = [on_face(side, end.fixed), side][::order]
    try:
        throughout(Relation((*relation.signs, 0), ""), sides[0], sides[1], on.within(inside))
    except Refuted as refuted:
        require_ordered(relation, side, *[end.fixed, *refuted.points][::order])
        raise Doubt(f"it jumps at {name} = {end.fixed[name]}") from None
