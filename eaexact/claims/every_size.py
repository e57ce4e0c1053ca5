"""Comparisons with a drift from a symbolic state, or with harmonic numbers of symbols.

On the region, each comparison that the step makes must have one outcome, no chance may be negative,
and all that is computed must be defined. The drift is then its expansion, whose difference from the
other side is reduced by `values.shifts`, and has its sign decided like any other.

Where that fails, the faces of the region are taken apart, and the step is run again on each: at
k = 0 a coin of chance k/n has one side only, and `k == 0` is true. Only the step run at a point of
the region refutes. It is also run at a few points of each proof, as a second opinion.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random

from eaexact.chains.one_step import Drift, Expansion, simplified
from eaexact.claims.entries import Operand
from eaexact.claims.findings import Doubt, Refuted, require_all
from eaexact.claims.on_regions import NONZERO, witnesses, written
from eaexact.claims.ranges import region_text, require_admitted, require_ranges
from eaexact.claims.recording import current, show
from eaexact.claims.reductions import require_throughout
from eaexact.claims.relations import Relation
from eaexact.claims.second_opinion import COMPARED_BITS, Disagreement
from eaexact.claims.sides import FLOATS, Side, side_of
from eaexact.errors import InputError, LimitError, brief
from eaexact.formulas.cells import Cell, Condition
from eaexact.formulas.regions import Region
from eaexact.formulas.signs import POSITIVE, Signs, Span
from eaexact.values.expressions import (
    ZERO,
    Expr,
    Value,
    log,
    nodes,
    read_value,
    restrictions,
    substitute,
    symbol,
    symbols_of,
    text,
)
from eaexact.values.shifts import Unshifted, has_harmonic

FACE_DEPTH = 2  # This reaches k = 1 in a region that starts at k = 0.
REACHES = (2, 6, 20)  # The points that are tried in an unbounded cell go about so far into it.
GRID = 11
MAX_HARMONIC = 5000  # SymPy takes minutes to add up a potential's H(k) for a much larger k.
BELOW_EULER = Fraction(5772, 10_000)  # Euler's constant is 0.57721...
NOT_NEGATIVE: Signs = frozenset({0, 1})

Term = Drift | Value
Point = Mapping[str, Value]


def is_for_every_size(operand: Operand) -> bool:
    """Whether it is a side that only this module reads."""
    if hasattr(operand, "atoms"):
        return any(type(part).__name__ == "harmonic" for part in _sympy_functions(operand))
    return isinstance(operand, Drift) or (isinstance(operand, Expr) and has_harmonic(operand))


def _sympy_functions(expression: Operand) -> Iterable[object]:
    """Those with a free symbol. The others, as in a sum with numbers for bounds, are numbers."""
    import sympy

    free = expression.free_symbols
    return (part for part in expression.atoms(sympy.Function) if part.free_symbols & free)


def require_for_every_size(
    relation: Relation, left: Operand, right: Operand, on: Region | None
) -> None:
    """The sides are in `relation` at every point of the region, which the scope then names."""
    if on is None:
        raise InputError(
            "a symbolic state or a harmonic number needs a region",
            "give on='1 <= k <= n' and whole=['k', 'n'], say",
        )
    terms = _term(left, on), _term(right, on)
    require_ranges(on, frozenset().union(*map(_symbols, terms)))
    comparison = _Comparison(relation, *terms, on)
    comparison.decide(on, {}, FACE_DEPTH)
    if not comparison.is_checked:
        raise Doubt(f"no point was found at which to run the step, with {on}")
    findings = current().findings
    findings.comparisons += 1
    findings.kinds.add("interval")
    extents = (extent for cell in on.cells for extent in cell.free)
    endless = any(name in on.whole and high == math.inf for name, _, high in extents)
    findings.ranges.add(f"for {'every size: ' if endless else ''}all {region_text(on)}")


def _term(operand: Operand, on: Region) -> Term:
    """A side, after the checks that any other side gets."""
    if isinstance(operand, Drift):
        return operand
    if not is_for_every_size(operand):
        side = side_of(operand)
        current().second_opinion.confirm(side)
    elif hasattr(operand, "atoms") and any(atom.is_Float for atom in operand.atoms()):
        raise Doubt(FLOATS)
    value = read_value(operand)
    origins = tuple(x.origin for x in nodes(value) if x.op == "symbol" and x.origin is not None)
    require_admitted(on, Side(ZERO, origins=origins))
    return value


def _symbols(term: Term) -> frozenset[str]:
    return term.symbols if isinstance(term, Drift) else symbols_of(term)


class _Comparison:
    def __init__(self, relation: Relation, left: Term, right: Term, on: Region) -> None:
        self.relation = relation
        self.terms = left, right
        self.on = on
        self.counts: list[Value] = []  # The arguments of the harmonic numbers that were met.
        self.is_checked = False  # Whether the true sides have been compared at some point.

    def decide(self, part: Region, fixed: Point, depth: int) -> None:
        """On a part of the region, throughout which some symbols have these values."""
        try:
            self._at_once(part, fixed)
        except Doubt:
            for point in _samples(part):
                self._try_to_refute(point)
            if not depth or len(part.cells) == 1 and part.cells[0].fixed == fixed:
                raise
            require_all(partial(self._on_cell, cell, depth - 1) for cell in part.cells)

    def _on_cell(self, cell: Cell, depth: int) -> None:
        part = self.on.within(cell)
        if part.cells:  # Between two faces there may be no whole number.
            self.decide(part, cell.fixed, depth)

    def _at_once(self, part: Region, fixed: Point) -> None:
        signs = _Signs(part)
        try:
            left, right = (_expansion(term, fixed, signs.decide) for term in self.terms)
        except (InputError, ZeroDivisionError) as trouble:
            raise Doubt(f"at {written(fixed)}, {trouble}" if fixed else str(trouble)) from None
        for value, allowed, fault in _requirements(left, right, *signs.compared):
            if not signs.of(value) <= allowed:
                where = f"at {written(fixed)}" if fixed else "in the region"
                raise Doubt(f"{fault.format(brief(text(value)))} somewhere {where}")
        gap = Unshifted(left.value - right.value)
        self.counts += [number.args[0] for number in gap.harmonics.values()]
        self._second_opinion(gap, part)
        show("first left side", lambda: simplified(left.value))
        show("first right side", lambda: simplified(right.value))
        self._require_sign(gap, signs)

    def _require_sign(self, gap: Unshifted, signs: _Signs) -> None:
        for value, region in _attempts(gap, signs):
            try:
                return _require_against_zero(self.relation, value, region)
            except Refuted as refuted:
                for point in (*_samples(signs.region), *refuted.points):
                    self._try_to_refute({name: point[name] for name in self.on.names})
                reason = f"the sides differ by {brief(simplified(gap.value))}, of no known sign"
            except Doubt as doubt:
                reason = str(doubt)
        raise Doubt(reason)

    def _true_sides(self, point: Point) -> tuple[Side, Side]:
        try:
            if any(substitute(count, point) > MAX_HARMONIC for count in self.counts):
                raise LimitError("a harmonic number is too long to work out")
            left, right = (side_of(_truth(term, point)) for term in self.terms)
        except (InputError, ZeroDivisionError) as trouble:
            raise Doubt(f"at {written(point)}, {trouble}") from None
        return left, right

    def _try_to_refute(self, point: Point) -> None:
        if point not in self.on:
            return
        try:
            with suppress(Doubt):
                self.relation.require(*self._true_sides(point))
        except Refuted as refuted:
            raise Refuted(f"at {written(point)}, {refuted}") from None

    def _second_opinion(self, gap: Unshifted, part: Region) -> None:
        """The reduced difference must be that of the true sides, at each point tried."""
        for point in _samples(part):
            left, right = self._true_sides(point)
            own = side_of(substitute(substitute(gap.value, gap.harmonics), point))
            (a, b), (c, d), (low, high) = (x.bounds(COMPARED_BITS) for x in (left, right, own))
            if high < a - d or b - c < low:
                raise Disagreement(
                    f"the sides differ by {own} at {written(point)}, but running the step there "
                    f"gives {left} and {right}: either the step can tell a symbol from a number, "
                    "or this is a fault in eaexact"
                )
            self.is_checked = True


def _attempts(gap: Unshifted, signs: _Signs) -> Iterator[tuple[Value, Region]]:
    """The gap with a free symbol for each harmonic number and power, and then with their growth.

    For x ≥ 1, H(x) - log x falls from 1 towards Euler's constant. So H(x) is log x plus a new
    symbol between those two, and a sign that holds for all its values holds for the true one.
    """
    region = signs.region
    value, relaxed = signs.relaxed(gap)
    yield value, relaxed
    if relaxed is region:
        return
    value = gap.value
    for name, number in gap.harmonics.items():
        count, order = number.args
        if order != 1 or has_harmonic(count) or not signs.of(count - 1) <= NOT_NEGATIVE:
            return
        excess = f"{name} - log({text(count)})"
        value = substitute(value, {name: log(count) + symbol(excess)})
        above = Condition(symbol(excess) - BELOW_EULER, strict=True)
        below = Condition(1 - symbol(excess), strict=False)
        conditions = (*region.conditions, above, below)
        region = replace(region, names=(*region.names, excess), conditions=conditions)
    yield value, region


def _require_against_zero(relation: Relation, value: Value, region: Region) -> None:
    """Terms that cancel are dropped first, as their domain has been seen to."""
    lowest = side_of(side_of(value).function.to_value())
    if lowest.symbols:
        return require_throughout(relation, lowest, Side(ZERO), region)
    return relation.require(lowest, Side(ZERO))


def _truth(term: Term, point: Point) -> object:
    if isinstance(term, Drift):
        return term.at({name: point[name] for name in term.symbols})
    return substitute(term, point)


def _expansion(term: Term, fixed: Point, decide: Callable[..., bool]) -> Expansion:
    if isinstance(term, Drift):
        return term.on_face(fixed).expansion(decide)
    value = substitute(term, fixed)
    return Expansion(value, (), (), (value,))


def _requirements(
    left: Expansion, right: Expansion, *compared: Value
) -> Iterator[tuple[Value, Signs, str]]:
    """Values with the signs that they must have, and what is wrong otherwise."""
    chances = left.chances + right.chances
    computed = (*chances, *left.parts, *right.parts, *compared)
    for value in computed:
        for condition in restrictions(value):
            yield condition, POSITIVE, "a formula needs {} > 0, which may fail"
    for node in dict.fromkeys(node for value in computed for node in nodes(value)):
        match node.op, node.args:
            case "float", _:
                raise Doubt(FLOATS)
            case "/", (_, divisor):
                yield divisor, NONZERO, "the divisor {} may be zero"
            case "^", (base, Fraction(denominator=1) as exponent):
                if exponent < 0:
                    yield base, NONZERO, "the divisor {} may be zero"
            case (("^" | "log"), (base, *_)):
                yield base, POSITIVE, "{}, under a power or a logarithm, may not be positive"
            case "harmonic", (argument, _):
                yield argument, NOT_NEGATIVE, "{}, in a harmonic number, may be negative"
    for chance in chances:
        yield chance, NOT_NEGATIVE, "the chance {} may be negative"
    for divisor in left.divisors + right.divisors:
        yield divisor, NONZERO, "rng.redraw may accept nothing"


class _Signs:
    """The signs of values on one region. Whether they are defined there is a separate matter."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.compared: list[Value] = []
        self._known: dict[Value, Signs] = {}

    def of(self, value: Value) -> Signs:
        if value not in self._known:
            relaxed, region = self.relaxed(Unshifted(value))
            found = region.signs(relaxed)
            if len(found) > 1 and region is not self.region and not has_harmonic(value):
                found &= self.region.signs(value)
            self._known[value] = found
        return self._known[value]

    def decide(self, value: Value, compare: Callable[[int, int], bool]) -> bool:
        outcomes = {compare(sign, 0) for sign in self.of(value)}
        if len(outcomes) != 1:
            raise LimitError(
                f"a comparison turns on the sign of {brief(text(value))}, which the region leaves "
                "open",
                "state the claim for each case apart",
            )
        self.compared.append(value)
        return outcomes.pop()

    def relaxed(self, common: Unshifted) -> tuple[Value, Region]:
        """With a new symbol for each harmonic number and each power with a symbolic exponent.

        The region gains what is plain of them: H(x) has the sign of x, and H(x) - 1 that of x - 1;
        b^x is positive, and b^x - 1 has the sign of (b - 1)x.
        """
        function = side_of(common.value).function
        conditions = []
        stand_ins = []
        for atom in function.generators:
            new = symbol(text(atom))
            if text(atom) in common.harmonics:
                argument = common.harmonics[text(atom)].args[0]
                conditions += [*self._like(new, argument), *self._like(new - 1, argument - 1)]
            elif isinstance(atom, Expr) and atom.op == "^" and symbols_of(atom.args[1]):
                base, exponent = atom.args
                conditions += [Condition(new, True), *self._like(new - 1, (base - 1) * exponent)]
            else:
                stand_ins.append(atom)
                continue
            stand_ins.append(new)
        value = replace(function, generators=tuple(stand_ins)).to_value()
        names = sorted(frozenset().union(*map(symbols_of, stand_ins)) - set(self.region.names))
        if not names:
            return value, self.region
        names = [*self.region.names, *names]
        conditions += self.region.conditions
        return value, replace(self.region, names=tuple(names), conditions=tuple(conditions))

    def _like(self, value: Value, model: Value) -> Iterator[Condition]:
        """What is known of a value that has the same sign as the model."""
        signs = self.of(model)
        for direction in (1, -1):
            if -direction not in signs:
                yield Condition(direction * value, strict=0 not in signs)


def _samples(region: Region) -> Iterator[Point]:
    """A few points from each cell, the same on every run."""
    random = Random(0)
    seen = []
    for cell in region.cells:
        for reach in REACHES:
            inside = {name: _drawn(random, span, reach) for name, span in cell.spans.items()}
            for point in islice(witnesses([cell.point(inside)], region), 1):
                if point not in seen:
                    seen.append(point)
                    yield point


def _drawn(random: Random, span: Span, reach: int) -> Fraction:
    """A fraction inside the span, and within reach of its end if that is its only one."""
    low, high = span
    if low == -math.inf:
        low = (0 if high == math.inf else high) - reach
    if high == math.inf:
        high = low + reach
    share = Fraction(random.randrange(1, GRID), GRID)
    return Fraction(low + share * (high - low))
