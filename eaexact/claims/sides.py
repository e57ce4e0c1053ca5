"""The two sides of a comparison, in one form whatever they were written in.

A side is a fraction, a ball, or a `Quotient`: a rational function with a domain, which may also be
infinite or undefined. `side_of` is the only way in, and it doubts whatever may have been rounded.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mpoly, fmpz, fmpz_mpoly

from eaexact.arithmetic.answers import SHOWN_DIGITS, UNDEFINED, Absent, Ball, Exact
from eaexact.arithmetic.rational_functions import RationalFunctions, Terms
from eaexact.claims.findings import Assignment, Doubt
from eaexact.errors import InputError, LimitError, brief
from eaexact.formulas.evaluation import unfolded
from eaexact.formulas.factors import horner
from eaexact.formulas.formula import Formula
from eaexact.formulas.quotients import Quotient, as_quotient
from eaexact.formulas.series import read_infinity
from eaexact.formulas.signs import End
from eaexact.values.expressions import (
    MAX_BITS,
    Expr,
    Value,
    nodes,
    restrictions,
    substitute,
    symbol,
    symbols_of,
    to_arb,
    to_fmpq,
    to_sympy,
)
from eaexact.values.precision import precision
from eaexact.values.ratios import Ratio
from eaexact.values.reading import read_value

FLOATS = (
    "a float decides nothing: ask exactly or for digits, "
    "and write 0.5 as '0.5' and k / n as Fraction(k, n)"
)
DECIMALS = "a Decimal may have been rounded, so it decides nothing: write exact digits as text"
OWN_ARITHMETIC = "nothing vouches for an arithmetic of your own: ask exactly or for digits"
WRAPPING = "NumPy's integers wrap round, so they decide nothing: use range(), or dtype=object"
FAR_BITS = 8192  # A witness may lie near 2^2048, where terms cancel to some thousand bits.
MAX_SHOWN_TERMS = 200  # A message gives a longer formula only by its size.
SHOWN_BITS = 1024  # These are far more than the digits need, since terms may cancel.


@dataclass(frozen=True, eq=False)
class Side:
    """A value, which is the truth inside its domain, and perhaps a way to the truth outside.

    Attributes:
        nonzero: What an expression divides by. Lowest terms forget that p/p has no value at 0.
        origins: The user's SymPy symbols, which may carry assumptions.
        truth: Gives the value at any point, by solving a model again if need be.
        written: The symbols of an expression or of a formula's model, though they may cancel.
        positive: What must be positive for terms to be defined that have vanished on a face.
    """

    value: Fraction | Ball | Quotient
    nonzero: tuple[Value, ...] = ()
    origins: tuple[Any, ...] = ()
    truth: Callable[[Assignment], object] | None = None
    written: frozenset[str] = frozenset()
    positive: tuple[Value, ...] = ()

    @property
    def function(self) -> Quotient:
        """The value of a side that is no ball."""
        return as_quotient(self.value)

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset(self.value.symbols if isinstance(self.value, Quotient) else ())

    @property
    def occurring(self) -> frozenset[str]:
        """Those written, and those in its terms. A bare scalar seldom has all of its field's."""
        variables = self.value.variables if isinstance(self.value, Quotient) else ()
        return self.written.union(*map(symbols_of, variables))

    @property
    def conditions(self) -> tuple[Value, ...]:
        return self.value.conditions if isinstance(self.value, Quotient) else ()

    @property
    def generators(self) -> tuple[Value, ...]:
        return self.value.generators if isinstance(self.value, Quotient) and self.finite else ()

    @property
    def special(self) -> float | Absent | None:
        """An infinity or UNDEFINED if that is the value, else None."""
        return self.value.special if isinstance(self.value, Quotient) else None

    @property
    def finite(self) -> bool:
        """Whether this is exact and finite."""
        return self.special is None and not isinstance(self.value, Ball)

    def at(self, point: Assignment) -> Side:
        """The value at a point, or InputError if there is none."""
        if not self.symbols:
            return self
        own = {name: point[name] for name in self.symbols}
        if self.truth is not None:
            try:
                return side_of(self.truth(own))
            except LimitError:
                if isinstance(self.value, Formula):
                    raise
                return self._enclosed_at(own)
        if not all(substitute(condition, own) > 0 for condition in self.conditions):
            raise InputError("the point is outside the formula's domain")
        values = [substitute(generator, own) for generator in self.generators]
        scalars = [to_fmpq(value) for value in values if isinstance(value, Fraction)]
        field = None
        if len(scalars) < len(values):  # Some are irrational, such as exp(-1/T) at T = 2.
            field = field_of(*values)
            scalars = [field.number(value) for value in values]
        one = fmpq(1) if field is None else field.one
        top, bottom = (horner(terms, scalars, one) for terms in self.function.parts)
        if bottom == 0:
            raise InputError("the point is a pole of the formula")
        return side_of(top / bottom, field)

    def _enclosed_at(self, point: Assignment) -> Side:
        """For an expression whose exact value is too long, as (1 - 1/n)^n is at n = 10¹²."""
        lazy = {name: unfolded(value) for name, value in point.items()}
        needed = (*self.conditions, *(divisor**2 for divisor in self.nonzero))
        with precision(FAR_BITS):
            inside = all(to_arb(substitute(condition, lazy)) > 0 for condition in needed)
            ball = to_arb(substitute(self.function.to_value(), lazy))
            if not (inside and ball.is_finite() and ball.abs_upper() < arb(2) ** MAX_BITS):
                raise LimitError("a side is too large to be evaluated")
            # A ball that is written out must not be too small either.
            return Side(Ball.around(ball + arb(0, arb(2) ** -FAR_BITS), FAR_BITS // 4))

    def within(self, field: RationalFunctions) -> Ratio:
        """The value in a field that holds this side's generators."""
        return self.function.within(field)

    def bounds(self, bits: int) -> tuple[End, End]:
        """Two numbers between which a side without symbols lies."""
        value = self.value
        if isinstance(value, Fraction):
            return value, value
        if self.special is not None:
            return self.special, self.special
        if isinstance(value, Quotient):
            with precision(bits):
                scalars = [to_arb(generator) for generator in value.generators]
                top, bottom = (horner(terms, scalars, arb(1)) for terms in value.parts)
                ball = top / bottom
                if not ball.is_finite():
                    return -math.inf, math.inf
                value = Ball.around(ball, bits // 4)
        middle = Fraction(value.midpoint)
        radius = Fraction(value.radius)
        return middle - radius, middle + radius

    def to_sympy(self) -> Any:
        """With symbols that are real, or positive if the conditions say so."""
        import sympy

        kinds = {x: "positive" if symbol(x) in self.conditions else "real" for x in self.symbols}
        assumed = {x: read_value(sympy.Symbol(x, **{kind: True})) for x, kind in kinds.items()}
        scalars = [to_sympy(substitute(generator, assumed)) for generator in self.generators]

        def polynomial(terms: Terms) -> Any:
            products = (math.prod(map(pow, scalars, k), start=c) for k, c in terms.items())
            return sympy.Add(*products)

        top, bottom = map(polynomial, self.function.parts)
        return top / bottom

    def __str__(self) -> str:
        value = self.value
        if isinstance(value, Fraction):
            long = max(abs(value.numerator), value.denominator) >= 10**SHOWN_DIGITS
            return _approximately(Exact.of(value)) if long else str(Exact.of(value))
        if isinstance(value, Ball):
            return _approximately(value) if value.digits > SHOWN_DIGITS else f"≈{value}"
        if self.special is not None:
            return str(self.special)
        if self.symbols:
            size = sum(map(len, value.parts))
            short = size < MAX_SHOWN_TERMS
            return str(self.to_sympy()) if short else f"a formula of {size:,} terms"
        low, high = self.bounds(SHOWN_BITS)
        return _approximately(Exact.of(low)) if high < math.inf else str(self.to_sympy())


def _approximately(number: Exact | Ball) -> str:
    return f"≈{number:.{SHOWN_DIGITS}g}"


@lru_cache(maxsize=256)
def field_of(*values: Value) -> RationalFunctions:
    return RationalFunctions(*values)


def field_holding(*sides: Side) -> RationalFunctions:
    return field_of(*dict.fromkeys(generator for side in sides for generator in side.generators))


def side_of(given: Any, field: object = None) -> Side:
    """One number or expression. A bare Ratio belongs to `field`.

    >>> print(side_of("7/16"), side_of("exp(1)"), side_of("p^2/p"))
    7/16 ≈2.71828182846 p
    """
    if isinstance(given, Side):
        return given
    if isinstance(given, bool):
        raise InputError("a side is True or False", "pass the two numbers, or use same()")
    if isinstance(given, numbers.Rational | fmpz | fmpq):
        if isinstance(given.numerator, np.integer) or isinstance(given, np.integer):
            raise Doubt(WRAPPING)
        return _of_value(read_value(given))
    if isinstance(given, Ball):
        return Side(given)
    if given is UNDEFINED:
        return Side(as_quotient(given))
    if isinstance(given, Formula):
        return Side(given, truth=given.at, written=frozenset(given.symbols))
    if isinstance(given, Ratio):
        if not isinstance(field, RationalFunctions):
            raise InputError("a scalar of Formulas needs its arithmetic", "pass field=")
        return Side(quotient_of(field, given, conditions=field.conditions))
    if isinstance(given, fmpz_mpoly | fmpq_mpoly):
        return _of_polynomial(given)
    if infinity := read_infinity(given):
        return Side(as_quotient(infinity))
    if hasattr(given, "free_symbols"):
        return _of_value(_from_sympy(given))
    if isinstance(given, Decimal):
        raise Doubt(DECIMALS)
    if isinstance(given, str | Expr):
        return _of_value(read_value(given))
    if isinstance(given, numbers.Real):
        raise Doubt(FLOATS)
    raise InputError(f"{brief(given)} is not a number", "compare other things with same()")


def quotient_of(
    field: RationalFunctions,
    ratio: Ratio,
    symbols: Iterable[str] = (),
    conditions: Iterable[Value] = (),
) -> Quotient:
    """An element of a field, as a function of all the field's symbols and of these."""
    names = frozenset(symbols).union(*map(symbols_of, field.generators))
    top = field.terms(ratio.numerator)
    bottom = field.terms(ratio.denominator)
    return Quotient(top, bottom, field.generators, tuple(conditions), tuple(sorted(names)))


def _of_polynomial(polynomial: fmpz_mpoly | fmpq_mpoly) -> Side:
    names = polynomial.context().names()
    terms = {tuple(map(int, powers)): fmpq(c) for powers, c in polynomial.terms()}
    scale = math.lcm(*(int(c.denominator) for c in terms.values()))
    top = {powers: int(c * scale) for powers, c in terms.items()}
    bottom = {(0,) * len(names): scale}
    return Side(Quotient(top, bottom, tuple(map(symbol, names)), (), tuple(sorted(names))))


def _from_sympy(expression: Any) -> Value:
    import sympy

    if expression.has(sympy.Float):
        raise Doubt(FLOATS)
    sums_and_products = (sympy.Sum, sympy.Product)
    expression = expression.replace(lambda part: part.func in sums_and_products, _written_out)
    if expression.has(sympy.binomial):
        expression = sympy.expand_func(expression)
    # exp(a + b) becomes a product, so that the exponentials are independent.
    return read_value(expression.replace(sympy.exp, lambda power: sympy.exp(power).expand()))


def _written_out(series: Any) -> Any:
    """A SymPy sum or product term by term, since a closed form would rest on SymPy's word."""
    import sympy

    *inner, (index, first, last) = series.limits
    if not (first.is_Integer and last.is_Integer and first <= last + 1):
        raise Doubt(f"{brief(series)} is not taken from SymPy: put its bounds in the family")
    term = series.func(series.function, *inner) if inner else series.function
    # Symbols go by their names here, though to SymPy their assumptions tell them apart.
    namesakes = [x for x in term.free_symbols if str(x) == str(index)]
    terms = [term.subs(dict.fromkeys(namesakes, k)) for k in range(first, last + 1)]
    join = sympy.Add if series.func is sympy.Sum else sympy.Mul
    return join(*(map(_written_out, terms) if inner else terms))


def _of_value(value: Value) -> Side:
    """An expression holds where its divisors are not zero, and where all that it takes a logarithm
    or a root of is positive. One that was made from a formula keeps that formula's domain."""
    if isinstance(value, Fraction):
        return Side(value)
    parts = list(nodes(value))
    if any(node.op == "float" for node in parts):
        raise Doubt(FLOATS)
    powers = [node.args for node in parts if node.op == "^"]
    leaves = [node for node in parts if node.op == "symbol"]
    origins = tuple(dict.fromkeys(leaf.origin for leaf in leaves if leaf.origin is not None))

    divisors = [node.args[1] for node in parts if node.op == "/"]
    divisors += [base for base, k in powers if isinstance(k, Fraction) and k < 0]
    positive = list(restrictions(value))
    positive += [node.args[0] for node in parts if node.op == "log"]
    positive += [base for base, k in powers if not isinstance(k, Fraction) or k.denominator > 1]
    positive += [symbol(origin.name) for origin in origins if origin.is_positive]

    field = field_of(value)
    function = quotient_of(field, field.number(value), value.symbols, filter(symbols_of, positive))
    nonzero = tuple(filter(symbols_of, divisors))
    return Side(function, nonzero, origins, partial(substitute, value), value.symbols)
