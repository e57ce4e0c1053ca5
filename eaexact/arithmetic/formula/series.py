"""Series and limits of formulas, as a symbol nears a point from inside the domain."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from eaexact.arithmetic.answers import UNDEFINED, Exact
from eaexact.arithmetic.formula import Formula, algebra
from eaexact.arithmetic.formula.domains import POSITIVE, Domain
from eaexact.arithmetic.formula.factors import Factored, as_value, horner, used
from eaexact.arithmetic.formula.germs import Germ
from eaexact.arithmetic.formula.notation import Latex, Text, wrapped
from eaexact.arithmetic.formulas import Formulas
from eaexact.arithmetic.protocol import Imprecise, Scalar
from eaexact.arithmetic.rationals import Field, Irrational, Rationals
from eaexact.arithmetic.reading import about, is_infinite, read_value
from eaexact.arithmetic.values import Expr, Value, exp, symbols_of, text, to_sympy
from eaexact.budget import Cost
from eaexact.errors import InputError, LimitError, brief

MAX_TERMS = 1000


def read_point(given: Any, key: str) -> Any:
    """A rational number or an infinity."""
    if is_infinite(given):
        return math.inf
    if given in ("-inf", "-oo", -math.inf):
        return -math.inf
    with about(key):
        point = read_value(given)
    if not isinstance(point, Fraction):
        raise InputError(f"{key} must be a rational number or inf, not {brief(given)}")
    return point


@dataclass(frozen=True)
class Approach:
    """`symbol` nears `point` from above (`side` 1) or from below (-1)."""

    symbol: Expr
    point: Any
    side: int

    @staticmethod
    def all(symbol: Expr, point: Any, side: str | None) -> list[Approach]:
        point = read_point(point, "the point")
        if side not in (None, "+", "-"):
            raise InputError(f"side is '+' (from above) or '-' (from below), not {brief(side)}")
        if isinstance(point, float):
            return [Approach(symbol, point, -1 if point > 0 else 1)]
        return [Approach(symbol, point, int(mark + "1")) for mark in side or "+-"]

    @property
    def small(self) -> Value:
        """The positive quantity t that tends to 0."""
        if isinstance(self.point, float):
            return -self.side / self.symbol
        return self.symbol - self.point if self.side > 0 else self.point - self.symbol

    def __str__(self) -> str:
        return f"{self.symbol} → {self.point}"

    def expand(self, ar: Field, formula: Formula, terms: int) -> tuple[Value, Germ, Scalar]:
        """A small quantity, the series in it, and the leading coefficient of the denominator."""
        parts = formula.numerator, formula.denominator
        variables = used(formula.generators, *parts)
        moving = [g for g in variables if g.symbols & self.symbol.symbols]
        small, vanishing = self._scale(formula, moving)
        degree = sum(len(part) for part in parts)
        length = terms
        while length <= terms + 2 * sum(max(map(sum, part)) for part in parts) + 2 * degree:
            dense = length if vanishing is None and moving != [self.symbol] else 2
            Cost(degree * length * dense * 1e-6).require(f"a series of {length:,} terms")
            one = Germ(0, [ar.one] + [ar.zero] * (length - 1))
            point = [
                self._germ(ar, g, one, vanishing)
                if g in moving
                else ar.number(g)
                if g in variables
                else None
                for g in formula.generators
            ]
            top, bottom = (horner(part, point, one) for part in parts)
            try:
                return small, top.over(bottom, terms), bottom.coefficients[0]
            except Imprecise:
                length *= 2
        raise LimitError(f"the formula seems to vanish as {self}: simplify its expr with SymPy")

    def _scale(self, formula: Formula, moving: list[Expr]) -> tuple[Value, tuple[Expr, int] | None]:
        """The small quantity. If an exponential vanishes faster than any power it is that, and
        comes with the generator and the power of it that it is."""
        steep = []
        for generator in moving:
            if generator.op not in ("symbol", "exp"):
                raise LimitError(
                    f"no series is taken through {text(generator)}: give expr to SymPy"
                )
            if generator.op == "exp":
                exponent = replace(algebra.lift(generator.args[0]), conditions=formula.conditions)
                if (lead := _series(exponent, self, 1)).low < 0:
                    steep.append((generator, _sign(lead.coefficients[lead.low], self)))
        if not steep:
            return self.small, None
        if sum(generator.op == "exp" for generator in moving) > 1:
            raise InputError(
                f"as {self} the answer turns on which exponential is least: "
                "give numbers to the other symbols"
            )
        generator, side = steep[0]
        return exp(-side * generator.args[0]), (generator, -side)

    def _germ(self, ar: Field, generator: Expr, one: Germ, vanishing: Any) -> Any:
        if vanishing:
            return (
                Germ(vanishing[1], one.coefficients)
                if generator == vanishing[0]
                else ar.number(generator)
            )
        if generator.op == "exp":
            exponent = self.expand(ar, algebra.lift(generator.args[0]), one.end)[1]
            return exponent.exp(ar.number(exp(value_in(ar, exponent.padded(0, 1)[0]))), one.end)
        if isinstance(self.point, float):
            return Germ(-1, one.coefficients) * -self.side
        return Germ(1, one.coefficients) * self.side + ar.number(self.point)


def value_in(ar: Field, scalar: Scalar) -> Value:
    scalar = ar.one * scalar
    if not isinstance(ar, Formulas):
        return Fraction(int(scalar.numerator), int(scalar.denominator))
    top, bottom = (ar.terms(part) for part in (scalar.numerator, scalar.denominator))
    return as_value(top, ar.generators) / as_value(bottom, ar.generators)


def in_field(compute: Callable[[Field], Any]) -> tuple[Field, Any]:
    """The result in the least field that holds it."""
    ar: Field = Rationals()
    while True:
        try:
            return ar, compute(ar)
        except Irrational as outside:
            ar = Formulas(*getattr(ar, "generators", ()), outside.value)


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """The sum of `coefficients[k] * small**k`, and a remainder of order `small**order`."""

    approach: Approach
    small: Value
    coefficients: dict[int, Any]
    order: int

    @property
    def low(self) -> int:
        """The power of the leading term."""
        return min(self.coefficients, default=self.order)

    def __getitem__(self, power: int) -> Any:
        if power >= self.order:
            raise IndexError(f"the series stops before the power {power}: ask for more terms")
        return self.coefficients.get(power, Exact(0))

    __iter__ = None

    def truncated(self) -> Formula:
        """The terms without the remainder."""
        small = algebra.lift(self.small)
        return sum((c * small**k for k, c in self.coefficients.items()), small * 0)

    @property
    def expr(self) -> Any:
        """In SymPy, with its O term."""
        import sympy

        small, x, point = to_sympy(self.small), to_sympy(self.approach.symbol), self.approach.point
        terms = [sympy.sympify(c) * small**k for k, c in self.coefficients.items()]
        rest = sympy.Order(small**self.order, (x, sympy.sympify(point)))
        return sympy.Add(*terms, rest)

    def _sympy_(self) -> Any:
        return self.expr

    def written(self, notation: Text) -> str:
        small = Factored.of_value(self.small)
        if small.constant < 0:  # as for r - 1, from above
            small = small.positive_at([self.approach.point + 1])

        def term(coefficient: Any, power: int) -> str:
            return notation.product(algebra.lift(coefficient).factored.times(small, power))

        def bracketed(coefficient: Any, power: int) -> str:
            bare = algebra.lift(coefficient).factored.times(small, power).is_sum
            return (notation.brackets if bare else "{}").format(term(coefficient, power))

        rest = "O" + notation.brackets.format(term(abs(small.constant) ** -self.order, self.order))
        return notation.sum([*(bracketed(c, k) for k, c in self.coefficients.items()), rest])

    def __repr__(self) -> str:
        return self.written(Text())

    def to_latex(self) -> str:
        names = (getattr(c, "symbols", ()) for c in self.coefficients.values())
        return wrapped(self.written(Latex(symbols_of(self.small).union(*names))))

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.to_latex()}$"


def _series(formula: Formula, approach: Approach, terms: int) -> Series:
    """True where the formula's conditions on its other symbols hold."""
    if not formula.numerator:
        return Series(approach, approach.small, {}, terms)
    ar, (small, germ, divisor) = in_field(lambda ar: approach.expand(ar, formula, terms))
    name = approach.symbol.args[0]
    others = frozenset(formula.symbols) - {name}
    conditions = [value for value in formula.conditions if name not in symbols_of(value)]
    if isinstance(ar, Formulas):
        if small != approach.small:  # the coefficients may hold the symbol itself
            conditions = list(formula.conditions)
        conditions += algebra.nonzero(Factored.of(ar, ar.one * divisor), conditions)
    coefficients = {}
    for power, c in enumerate(germ.coefficients, germ.low):
        again = algebra.Derived(partial(coefficient, approach, power), (formula,), name)
        if c:
            coefficients[power] = algebra.answer(ar, c, others, conditions, again)
    return Series(approach, small, coefficients, germ.end)


def coefficient(approach: Approach, power: int, answer: Any) -> Any:
    if (formula := algebra.lift(answer)).special is not None:
        return UNDEFINED
    first = series(formula, [approach], 1)
    if power < first.low or not first.coefficients:
        return Exact(0)
    return series(formula, [approach], power - first.low + 1)[power]


def _sign(coefficient: Any, approach: Approach) -> int:
    formula = algebra.lift(coefficient)
    if approach.symbol in used(formula.generators, formula.numerator, formula.denominator):
        lead = _series(formula, approach, 1)
        return _sign(lead[lead.low], approach)
    if len(signs := formula.signs()) > 1:
        raise InputError(
            f"as {approach} the answer turns on the sign of {brief(formula)}: "
            "give numbers to the other symbols"
        )
    return min(signs)


def _inside(formula: Formula, approach: Approach) -> Formula | None:
    """The formula with the conditions under which the approach ends within its domain, or None
    if it never does."""
    name, needed = approach.symbol.args[0], list(formula.conditions)
    for condition in formula.condition_formulas():
        if name in condition.symbols:
            while name in symbols_of(value := algebra.value_of(condition)):
                lead = _series(condition, approach, 1)
                condition = algebra.lift(lead[lead.low])
            signs = Domain(needed).signs(condition.factored)
            if 1 not in signs:
                return None
            needed += [value] * (signs != POSITIVE)
    return replace(formula, conditions=tuple(needed))


def _ways(formula: Formula, approaches: list[Approach]) -> list[tuple[Formula, Approach]]:
    ways = [(f, way) for way in approaches if (f := _inside(formula, way)) is not None]
    if not ways:
        raise InputError(f"{approaches[0]} leaves the formula's domain, {formula.domain_text}")
    return ways


def series(formula: Formula, approaches: list[Approach], terms: int) -> Series:
    if formula.special is not None:
        raise InputError(f"the answer is {formula} throughout its domain, and has no series")
    first, *others = _ways(formula, approaches)
    found = _series(*first, terms)
    if others and found.small != found.approach.small:
        raise InputError(f"as {found.approach} the series depends on the side: give '+' or '-'")
    return found


def limit(approaches: list[Approach], answer: Any) -> Any:
    """UNDEFINED if the two sides differ."""
    formula, name = algebra.lift(answer), approaches[0].symbol.args[0]
    (first, needed), *others = (_limit(*way) for way in _ways(formula, approaches))
    for other, more in others:
        first, needed = first if algebra.equal(first, other) else UNDEFINED, needed + more
    conditions = (value for value in needed if name not in symbols_of(value))
    again = algebra.Derived(partial(limit, approaches), (formula,), name)
    return algebra.placed(first, set(formula.symbols) - {name}, conditions, again)


def _limit(formula: Formula, approach: Approach) -> tuple[Any, tuple[Value, ...]]:
    """With the conditions under which the denominator has the order that it seems to have."""
    if formula.special is not None or not formula.numerator:
        return Exact(0) if formula.special is None else formula.special, formula.conditions
    lead = _series(formula, approach, 1)
    first = algebra.lift(lead[lead.low])
    if lead.low == 0 and approach.symbol.args[0] in first.symbols:
        return _limit(first, approach)
    value = _sign(first, approach) * math.inf if lead.low < 0 else lead[0]
    return value, formula.conditions + first.conditions
