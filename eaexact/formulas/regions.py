"""Regions, as `on=["1 <= k <= n - 1", "r > 1"]` gives them, and their parting into cells.

A condition that is linear in x, with a rational slope, is a bound on x by the other symbols. Where
all the conditions hold, x either equals a closed bound, or lies strictly between its greatest lower
and its least upper bound. Each of these cases is a region in the other symbols, which is parted in
the same way. A condition that gives no bound is only used to drop cells that it rules out, so the
cells cover the region, and may reach beyond it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from eaexact.caching import cached_property
from eaexact.errors import InputError, LimitError, brief
from eaexact.formulas.cell_signs import find_obstacle
from eaexact.formulas.cells import Cell, Condition, Extent
from eaexact.formulas.domains import definedness
from eaexact.formulas.quotients import as_quotient
from eaexact.formulas.series import read_infinity
from eaexact.formulas.signs import ANY, POSITIVE, Signs
from eaexact.values.expressions import (
    ONE,
    ZERO,
    Expr,
    Value,
    nodes,
    sign,
    substitute,
    symbol,
    symbols_of,
)
from eaexact.values.generators import constant_of
from eaexact.values.reading import read_value

MAX_CELLS = 800  # A closed box in six symbols has 729, and each cell is a comparison of its own.
CONSTANTS = {"pi": "π", "e": "exp(1)"}  # Names that are symbols, with the numbers they suggest.

On: TypeAlias = str | Sequence[str]  # A chain of inequalities, or a list of them.


@dataclass(frozen=True)
class Region:
    """The points at which all the conditions hold, and the symbols in `whole` are whole numbers.

    >>> triangle = Region.read("1 <= k <= n - 1", whole=["k", "n"])
    >>> triangle.signs(read_value("n - k")), triangle.signs(read_value("k*(k - 1)"))
    (frozenset({1}), frozenset({0, 1}))
    """

    names: tuple[str, ...]
    conditions: tuple[Condition, ...]
    whole: frozenset[str] = frozenset()
    texts: tuple[str, ...] = ()  # The conditions as they were given.

    @classmethod
    def read(cls, given: On, whole: Iterable[str] = ()) -> Region:
        texts = [str(each) for each in given] if isinstance(given, list | tuple) else [str(given)]
        chains = [_read_chain(text) for text in texts]
        terms = [term for terms, _ in chains for term in terms]
        names = frozenset().union(*(term.symbols for term in terms))
        _require_ranges_of_divisors(terms, given)
        for name in names:
            if name.lower() in CONSTANTS and len(names) > 1:
                raise InputError(
                    f"{name} is a symbol in on={brief(given)}, and not the number",
                    f"write the number as {CONSTANTS[name.lower()]}, or rename the symbol",
                )
        counts = frozenset(whole)
        if counts - names:
            raise InputError(f"{min(counts - names)} is to be whole, but on= gives it no range")
        conditions = tuple(each for _, conditions in chains for each in conditions)
        region = cls(tuple(sorted(names)), conditions, counts, tuple(texts))
        # Cells come from conditions in lowest terms, which forget where they were undefined.
        unmet = [need for need in _needs(terms) if not region.signs(need.value) <= need.signs]
        if unmet:
            region = replace(region, conditions=(*conditions, *unmet))
        if not names or not region.cells:
            raise InputError(f"on={brief(given)} is no interval or region, as it holds no point")
        return region

    def __str__(self) -> str:
        written = (text.replace("<=", "≤").replace(">=", "≥").strip() for text in self.texts)
        counts = f" with whole {', '.join(sorted(self.whole))}" if self.whole else ""
        return " and ".join(written) + counts

    def __contains__(self, point: Mapping[str, Value]) -> bool:
        """True only if the point, which has a number for each symbol, is certainly there."""
        counts = (point[name] for name in self.whole)
        if not all(isinstance(count, Fraction) and count.denominator == 1 for count in counts):
            return False
        try:
            return all(sign(substitute(c.value, point)) in c.signs for c in self.conditions)
        except InputError:
            return False

    def within(self, cell: Cell, *conditions: Condition) -> Region:
        """The part of one of its cells where further conditions hold."""
        return replace(self, conditions=(*cell.conditions(), *conditions))

    @cached_property
    def cells(self) -> list[Cell]:
        """They cover the region. Those of fewer dimensions come first."""
        found = []
        for cell in _cells(self.names, [self._tightened(each) for each in self.conditions]):
            if not any(_rules_out(condition, cell) for condition in cell.unused):
                found.append(cell)
            if len(found) > MAX_CELLS:
                raise LimitError(f"{self} has too many faces", "leave some ends open")
        return sorted(found, key=lambda cell: len(cell.free))

    def signs(self, value: Value) -> Signs:
        """Every sign that an expression in the region's symbols has there, and perhaps more."""
        if not symbols_of(value) <= set(self.names):
            return ANY
        return frozenset().union(*(signs_on_cell(value, cell) for cell in self.cells))

    def _tightened(self, condition: Condition) -> Condition:
        """In whole symbols, m·f + c with an integer polynomial f bounds f by a whole number."""
        if not symbols_of(condition.value) or not symbols_of(condition.value) <= self.whole:
            return condition
        function = as_quotient(condition.value)
        top, bottom = function.parts
        origin = (0,) * len(function.generators)
        if set(bottom) != {origin} or any(each.op != "symbol" for each in function.generators):
            return condition
        step = math.gcd(*(c for powers, c in top.items() if powers != origin))
        if not step:
            return condition
        offset = Fraction(top.get(origin, 0), step)
        least = math.floor(-offset) + 1 if condition.strict else math.ceil(-offset)
        whole_part = condition.value * Fraction(bottom[origin], step)
        return Condition(_simplified(whole_part - offset - least), strict=False)


def signs_on_cell(value: Value, cell: Cell) -> Signs:
    """Every sign that an expression has on a cell, and perhaps more."""
    with suppress(InputError):
        value = substitute(value, cell.fixed)
        if any(find_obstacle(as_quotient(each), POSITIVE, cell) for each in definedness([value])):
            return ANY
        function = as_quotient(value)
        if not function.numerator:
            return frozenset({0})
        for signs in map(frozenset, ({1}, {-1}, {0, 1}, {-1, 0})):
            if find_obstacle(function, signs, cell) is None:
                return signs
    return ANY


def _rules_out(condition: Condition, cell: Cell) -> bool:
    return condition.signs.isdisjoint(signs_on_cell(condition.value, cell))


def _read_chain(text: str) -> tuple[list[Expr], list[Condition]]:
    """The terms with symbols in text such as "0 < p <= 1/n", and each finite step in it."""
    if re.search(r", | and ", text):
        raise InputError(
            f"on={brief(text)} is no single chain of inequalities",
            "list the chains, as in on=['1 <= k <= n', 'n >= 2']",
        )
    parts = re.split(r"(<=|>=|<|>)", text.replace("≤", "<=").replace("≥", ">="))
    if all(">" in relation for relation in parts[1::2]):
        parts = [part.replace(">", "<") for part in reversed(parts)]
    terms = [read_infinity(term.strip()) or read_value(term.strip()) for term in parts[::2]]
    symbolic = [term for term in terms if isinstance(term, Expr) and term.symbols]
    refusal = InputError(f"on={brief(text)} is no interval, as '0 < p <= 1' and '1 <= k < n' are")
    if not symbolic or any(">" in relation for relation in parts[1::2]):
        raise refusal
    if len(terms) == 1 and not (isinstance(terms[0], Expr) and terms[0].op == "symbol"):
        raise refusal
    conditions = []
    for (low, high), relation in zip(pairwise(terms), parts[1::2], strict=True):
        if not isinstance(low, float) and not isinstance(high, float):
            conditions.append(Condition(high - low, strict=relation == "<"))
        elif low == math.inf or high == -math.inf:
            raise refusal
        elif relation == "<=":
            # The user may mean a limit or a model's own value there, and the two can differ.
            x, end = (high, low) if isinstance(low, float) else (low, high)
            raise InputError(
                f"an interval cannot include {x} = {end}",
                f"leave that end open, and state it apart with at({x}='{end}') or tends_to",
            )
    return symbolic, conditions


def _needs(terms: list[Expr]) -> Iterator[Condition]:
    """What must hold for the terms to be defined. That x is not zero is written as x² > 0."""
    for node in dict.fromkeys(node for term in terms for node in nodes(term) if node.symbols):
        match node.op, node.args:
            case "/", (_, divisor):
                yield Condition(divisor**2, strict=True)
            case "^", (base, Fraction(denominator=1) as exponent):
                if exponent < 0:
                    yield Condition(base**2, strict=True)
            case "^", (base, Fraction() as exponent):
                yield Condition(base, strict=exponent < 0)
            case "log", (argument,):
                yield Condition(argument, strict=True)


def _require_ranges_of_divisors(terms: list[Expr], given: On) -> None:
    """In "0 < p < 1/n" alone, n is more likely a number of the family than any real number."""
    divisors = (node.args[1] for term in terms for node in nodes(term) if node.op == "/")
    for name in sorted(frozenset().union(*map(symbols_of, divisors))):
        if symbol(name) not in terms:
            raise InputError(
                f"on={brief(given)} divides by {name}, and gives it no range",
                f"add one such as '{name} >= 2', or put its value in with an f-string",
            )


class _Bound(NamedTuple):
    """That side·(x - value) is positive, or if not `strict`, not negative."""

    value: Value
    side: int
    strict: bool


_NO_BOUND: Sequence[_Bound | None] = (None,)


def _simplified(value: Value) -> Value:
    return as_quotient(value).to_value()


def linear_root(value: Value, name: str) -> tuple[Value, Fraction] | None:
    """The root r and the slope a of a value that is a·(x - r), with a rational and r free of x."""
    with suppress(InputError):
        offset = substitute(value, {name: ZERO})
        slope = constant_of(substitute(value, {name: ONE}) - offset)
        if slope and constant_of(value - offset - slope * symbol(name)) == 0:
            return _simplified(-offset / slope), slope
    return None


def _cells(names: Sequence[str], conditions: Sequence[Condition]) -> Iterator[Cell]:
    conditions = [Condition(_simplified(value), strict) for value, strict in conditions]
    numeric = [each for each in conditions if not symbols_of(each.value)]
    if not all(sign(each.value) in each.signs for each in numeric):
        return
    if not names:
        yield Cell()
        return
    options = {name: _bounds_on(name, conditions) for name in names}
    name = min(names, key=lambda name: _awkwardness(*options[name]))
    bounds, unused = options[name]
    others = [other for other in names if other != name]
    rest = [
        each for each in conditions if symbols_of(each.value) and name not in symbols_of(each.value)
    ]

    for face in (bound for bound in bounds if not bound.strict):
        for cell in _cells(others, [*rest, *_meets_all(face, bounds)]):
            fixed = {**cell.fixed, name: substitute(face.value, cell.fixed)}
            yield Cell(cell.free, fixed, (*cell.unused, *unused))

    lows = [bound for bound in bounds if bound.side > 0]
    highs = [bound for bound in bounds if bound.side < 0]
    for low, high in product(lows or _NO_BOUND, highs or _NO_BOUND):
        apart = [Condition(high.value - low.value, strict=True)] if low and high else []
        for cell in _cells(others, [*rest, *apart, *_tightest(low, lows), *_tightest(high, highs)]):
            start = _simplified(substitute(low.value, cell.fixed)) if low else -math.inf
            end = _simplified(substitute(high.value, cell.fixed)) if high else math.inf
            yield Cell((*cell.free, Extent(name, start, end)), cell.fixed, (*cell.unused, *unused))


def _bounds_on(name: str, conditions: Iterable[Condition]) -> tuple[list[_Bound], list[Condition]]:
    """The bounds on a symbol, and the conditions on it that give none."""
    bounds = []
    unused = []
    for condition in dict.fromkeys(conditions):
        if name in symbols_of(condition.value):
            line = linear_root(condition.value, name)
            if line is None:
                unused.append(condition)
            else:
                bounds.append(_Bound(line[0], 1 if line[1] > 0 else -1, condition.strict))
    return list(dict.fromkeys(bounds)), unused


def _awkwardness(bounds: list[_Bound], unused: list[Condition]) -> tuple[int, int, int]:
    """The symbol with the least goes first. Conditions that give no bound count most, and then the
    bounds. Among equals, rival bounds on one side are worse than one on each, which make a box."""
    lows = sum(bound.side > 0 for bound in bounds)
    return len(unused), len(bounds), max(lows, len(bounds) - lows)


def _meets_all(face: _Bound, bounds: list[_Bound]) -> Iterator[Condition]:
    """That the value of one bound keeps the others. A tie belongs to the earlier bound's face."""
    for place, other in enumerate(bounds):
        strict = other.strict or place < bounds.index(face)
        yield Condition(other.side * (face.value - other.value), strict)


def _tightest(bound: _Bound | None, rivals: list[_Bound]) -> Iterator[Condition]:
    """That it is the tightest bound on its side. A tie goes to the earlier one."""
    if bound is not None:
        for place, other in enumerate(rivals):
            yield Condition(bound.side * (bound.value - other.value), place < rivals.index(bound))
