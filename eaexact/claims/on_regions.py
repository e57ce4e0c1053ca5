"""Inequalities over a region, cell by cell.

On a face the sides are asked for their true values, which may solve a model again. On each cell
their formulas must hold, with no pole, and then their difference must keep to the relation's signs.

An obstacle to that comes with points, and only the sides' true values at such a point refute. If
none does, the cell is cut and its parts are tried: between two whole numbers if a whole symbol was
not whole there, and else along a plane on which a factor vanishes.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product

from eaexact.arithmetic.answers import UNDEFINED, Ball
from eaexact.claims.findings import Doubt, Refuted, require_all
from eaexact.claims.ranges import require_ranges
from eaexact.claims.recording import current
from eaexact.claims.relations import EQUAL, Relation, difference, simplifies_to_zero
from eaexact.claims.scopes import condition_text
from eaexact.claims.sides import Side, side_of
from eaexact.errors import InputError
from eaexact.formulas.boxes import cut
from eaexact.formulas.cell_signs import Obstacle, find_obstacle
from eaexact.formulas.cells import Cell, Condition
from eaexact.formulas.domains import definedness
from eaexact.formulas.evaluation import evaluate
from eaexact.formulas.factors import as_value
from eaexact.formulas.quotients import Quotient, as_quotient
from eaexact.formulas.regions import Region, linear_root, signs_on_cell
from eaexact.formulas.signs import ANY, POSITIVE, Signs
from eaexact.values.expressions import Expr, Value, nodes, sign, substitute, symbol, symbols_of

MAX_CUTS = 40  # Whole numbers beside a slanting line of failures would need cuts without end.
CUTS_PER_SEARCH = 14  # A search that gives up has taken a second, so few may lead to more cuts.
MAX_ROUNDINGS = 16  # So many whole neighbours of a point are tried.
MAX_PLANE_TERMS = 12  # A longer factor is not looked at as a plane to cut along.
POINT_BITS = 256
DENOMINATORS = (10, 10**3, 10**6, 10**12, 10**30)  # The simplest witness is tried first.
NONZERO: Signs = frozenset({-1, 1})

Point = Mapping[str, Value]


def throughout(relation: Relation, left: Side, right: Side, on: Region) -> None:
    """The sides are in `relation` at every point of the region."""
    require_ranges(on, left.symbols | right.symbols)
    _Comparison(relation, left, right, on).decide(on)
    if not any(point in on for cell in on.cells for point in _points_in(cell, on)):
        raise Doubt(f"no point was found at which {on}")


class _Comparison:
    def __init__(self, relation: Relation, left: Side, right: Side, on: Region) -> None:
        self.relation = relation
        self.sides = left, right
        self.on = on
        self.cuts_left = MAX_CUTS

    def decide(self, part: Region) -> None:
        require_all(partial(self._on_cell, cell) for cell in part.cells)

    def _on_cell(self, cell: Cell) -> None:
        if not cell.free:
            point = cell.point({})
            if point in self.on:
                self.relation.require(*self.sides, point)
            elif not _is_outside(point, self.on):
                raise Doubt(f"it is not known whether {written(point)} lies in the region")
            return
        left, right = (on_face(side, cell.fixed) for side in self.sides)
        obstacles = list(self._obstacles(left, right, cell))
        if not obstacles:
            return
        parts = self._between_wholes(obstacles[0]) or _along_a_plane(left, right, cell)
        self.cuts_left -= CUTS_PER_SEARCH if obstacles[-1].exhausting else 1
        if not parts or self.cuts_left < 0:
            raise Doubt(explained(obstacles[0]))
        require_all(partial(self.decide, self.on.within(cell, *part)) for part in parts)

    def _obstacles(self, left: Side, right: Side, cell: Cell) -> Iterator[Obstacle]:
        """Those that refute nothing. A true value refutes even outside a formula's domain, so the
        difference is looked at in any case."""
        for obstacle in islice(domain_obstacles(cell, left, right), 1):
            self._try_to_refute(obstacle)
            yield obstacle
        gap = self._gap(left, right)
        found = find_obstacle(gap.function, frozenset(self.relation.signs), cell)
        if found:
            self._try_to_refute(found)
            if not (self.relation is EQUAL and simplifies_to_zero(gap)):
                yield found

    def _try_to_refute(self, obstacle: Obstacle) -> None:
        for point in witnesses(obstacle.points, self.on):
            with suppress(Doubt):
                self.relation.require(*self.sides, point)

    def _gap(self, left: Side, right: Side) -> Side:
        """left - right, or a number that is in the relation to zero just if that is."""
        if not left.symbols and not right.symbols:
            try:
                self.relation.require(left, right)
            except Refuted:
                return side_of(min(ANY.difference(self.relation.signs)))
            return side_of(self.relation.signs[0])
        if any(side.special is UNDEFINED or isinstance(side.value, Ball) for side in (left, right)):
            raise Doubt("a side is undefined or only a ball")
        if left.finite and right.finite:
            return difference(left, right)
        ours, theirs = (0 if side.finite else side.bounds(POINT_BITS)[0] for side in (left, right))
        return side_of((ours > theirs) - (ours < theirs))

    def _between_wholes(self, obstacle: Obstacle) -> list[list[Condition]]:
        """No whole number lies between m and m + 1, so a cut there loses no point."""
        if not self.on.whole:
            return []
        for point in [*filter(self._may_fail, obstacle.points), *obstacle.points[:1]]:
            for name in sorted(self.on.whole):
                value = approximately(point[name])
                if value.denominator > 1:
                    below = Condition(math.floor(value) - symbol(name), strict=False)
                    above = Condition(symbol(name) - math.ceil(value), strict=False)
                    return [[below], [above]]
        return []

    def _may_fail(self, point: Point) -> bool:
        try:
            self.relation.require(*self.sides, point)
        except (Refuted, Doubt):
            return True
        return False


def on_face(side: Side, fixed: Point) -> Side:
    """The true side where some symbols are fixed, as a function of the others."""
    own = {name: value for name, value in fixed.items() if name in side.symbols}
    if not own:
        return side
    try:
        found = side_of(side.truth(own) if side.truth else evaluate(side.function, own))
    except (InputError, ZeroDivisionError) as trouble:
        raise Doubt(f"at {written(own)}, {trouble}") from None
    current().second_opinion.confirm(found)
    # A face may drop a part of the side: p/(p + x²) is 0 at p = 0, but has no value at x = 0.
    nonzero = (*found.nonzero, *_still_varying(side.nonzero, own))
    positive = tuple(_still_varying(definedness(side.generators), own))
    return replace(found, nonzero=nonzero, positive=positive)


def _still_varying(values: Iterable[Value], fixed: Point) -> Iterator[Value]:
    """These values on a face, but for those that are constant there."""
    for value in values:
        with suppress(InputError):  # Only a model's formula fails here, and the model replaces it.
            on_it = substitute(value, fixed)
            if symbols_of(on_it) and sign(on_it) is None:
                yield on_it


def requirements(side: Side) -> Iterator[tuple[Quotient, Signs, str]]:
    """Functions with the signs that they have wherever the side is its formula, and smooth."""
    for value in dict.fromkeys((*side.conditions, *side.positive, *definedness(side.generators))):
        yield as_quotient(value), POSITIVE, f"the formula holds only where {condition_text(value)}"
    for value in side.nonzero:
        yield as_quotient(value), NONZERO, f"a side divides by {value}"
    if side.finite and side.symbols:
        function = side.function
        one = {(0,) * len(function.generators): 1}
        parts = one, function.denominator, function.generators, (), function.symbols
        yield Quotient(*parts, divisors=function.divisors), NONZERO, "a side may have a pole"


def domain_obstacles(cell: Cell, *sides: Side) -> Iterator[Obstacle]:
    """There are none if the formulas are true and smooth throughout the cell."""
    for function, signs, reason in chain.from_iterable(map(requirements, sides)):
        obstacle = find_obstacle(function, signs, cell)
        if obstacle:
            yield obstacle._replace(reason=reason)


def _along_a_plane(left: Side, right: Side, cell: Cell) -> list[list[Condition]]:
    """The two sides of a plane that may cross the cell, and the plane itself."""
    for plane in _factors(left, right, cell):
        linear = any(linear_root(plane, name) for name in symbols_of(plane))
        if linear and 0 in signs_on_cell(plane, cell):
            on_it = [Condition(plane, strict=False), Condition(-plane, strict=False)]
            return [on_it, [Condition(plane, strict=True)], [Condition(-plane, strict=True)]]
    return []


def _factors(left: Side, right: Side, cell: Cell) -> Iterator[Value]:
    """Short expressions at whose zeros a sign may change, or the sides may touch."""
    functions = [function for side in (left, right) for function, _, _ in requirements(side)]
    functions += [on_face(side_of(value), cell.fixed).function for value, _ in cell.unused]
    if left.finite and right.finite:
        gap = difference(left, right).function
        logarithms = (each for each in gap.variables if each.op == "log")
        functions += [gap, *(as_quotient(each.args[0] - 1) for each in logarithms)]
        yield from _irrational_contacts(gap)
    for function in functions:
        if function.numerator:
            _, factors, generators = function.factored
            short = (terms for terms, _ in factors if len(terms) <= MAX_PLANE_TERMS)
            yield from (as_value(terms, generators) for terms in short)


def _irrational_contacts(gap: Quotient) -> Iterator[Value]:
    """x - c, for each constant c of the gap at which that vanishes, as x/e - log x does at e."""
    if len(gap.symbols) != 1:
        return
    (name,) = gap.symbols
    constants = (node for each in gap.generators for node in nodes(each) if not node.symbols)
    for constant in dict.fromkeys(constants):
        for place in (constant, 1 / constant):
            with suppress(InputError):
                if sign(substitute(gap.to_value(), {name: place})) == 0:
                    yield symbol(name) - place


def witnesses(points: list[dict[str, Value]], on: Region) -> Iterator[dict[str, Value]]:
    """The points of the region among these and their neighbours, simple ones first."""
    seen = []
    for point in points:
        for near in _neighbours(point, on.whole):
            if near not in seen and near in on:
                seen.append(near)
                yield near


def _neighbours(point: Point, whole: frozenset[str]) -> Iterator[dict[str, Value]]:
    """Whole symbols are rounded both ways, and the others to ever longer fractions."""
    near = {name: approximately(value) for name, value in point.items()}
    counts = sorted(whole)
    ways = (sorted({math.floor(near[name]), math.ceil(near[name])}) for name in counts)
    for values in islice(product(*ways), MAX_ROUNDINGS):
        rounded = dict(zip(counts, map(Fraction, values), strict=True))
        for denominator in DENOMINATORS:
            simple = {name: x.limit_denominator(denominator) for name, x in near.items()}
            yield {**simple, **rounded}
        yield {**point, **rounded}


def _points_in(cell: Cell, on: Region) -> Iterator[Point]:
    """Some points near the cell's centre, and near its first corner."""
    spans = cell.spans
    for _ in range(MAX_ROUNDINGS):
        centre = {name: cut(span) for name, span in spans.items()}
        with suppress(InputError):
            yield from _neighbours(cell.point(centre), on.whole)
        spans = {name: (low, centre[name]) for name, (low, _) in spans.items()}


def _is_outside(point: Point, on: Region) -> bool:
    """Whether a point that is not certainly in the region is certainly not."""
    counts = (point[name] for name in on.whole)
    if any(isinstance(count, Fraction) and count.denominator > 1 for count in counts):
        return True
    here = Cell(fixed=point)
    return any(each.signs.isdisjoint(signs_on_cell(each.value, here)) for each in on.conditions)


def approximately(value: Value) -> Fraction:
    return side_of(value).bounds(POINT_BITS)[0] if isinstance(value, Expr) else value


def written(point: Point) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def explained(obstacle: Obstacle) -> str:
    """Where and why the methods ran out."""
    if not obstacle.points:
        return obstacle.reason
    places = (f"{name} = {side_of(value)}" for name, value in obstacle.points[0].items())
    return f"near {', '.join(places)}, {obstacle.reason}"
