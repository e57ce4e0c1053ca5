"""Sums, products, comparisons and derivatives of formulas.

A result is again true everywhere: at a point outside its domain, the operation is applied to
its operands' true answers there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from eaexact.arithmetic.answers import UNDECIDED, UNDEFINED, Ball, Exact
from eaexact.arithmetic.domains import Domain, sample
from eaexact.arithmetic.factors import Factored, as_value, horner, used
from eaexact.arithmetic.formula import Formula
from eaexact.arithmetic.formulas import MAX_DEGREE, Formulas, constant_of
from eaexact.arithmetic.protocol import Scalar
from eaexact.arithmetic.rationals import Field
from eaexact.arithmetic.ratios import Ratio
from eaexact.arithmetic.reading import read_value
from eaexact.arithmetic.values import OPERATORS, Expr, Value, log, substitute, symbol, symbols_of
from eaexact.errors import InputError, LimitError, brief


def lift(given: Any) -> Formula:
    """Any answer or value, as a formula."""
    if isinstance(given, Formula):
        return given
    if given is UNDEFINED or (isinstance(given, float) and math.isinf(given)):
        top = {} if given is UNDEFINED else {(): 1 if given > 0 else -1}
        return Formula(top, {}, (), (), (), _Given(given))
    field = Formulas(value := read_value(given))
    try:
        return Formula.of(field, field.number(value), frozenset(), _Given(value))
    except ZeroDivisionError:
        raise InputError(f"{brief(given)} divides by zero") from None


def value_of(formula: Formula) -> Value:
    top, bottom = (
        as_value(t, formula.generators) for t in (formula.numerator, formula.denominator)
    )
    return top / bottom


def answer(
    ar: Field, scalar: Scalar, symbols: frozenset[str], conditions: Iterable[Value], again: Any
) -> Any:
    """A scalar as users get it: a fraction if it depends on nothing."""
    scalar = ar.one * scalar
    found = Formula.of(ar, scalar, symbols, again) if isinstance(ar, Formulas) else lift(scalar)
    variables = used(found.generators, found.numerator, found.denominator)
    if not variables and not symbols:
        return Exact.of(value_of(found))  # type: ignore[arg-type]
    names = symbols.union(*map(symbols_of, variables))
    kept = tuple(dict.fromkeys(value for value in conditions if symbols_of(value) <= names))
    field = Formulas(*variables)
    trimmed = Formula.of(field, found.within(field), names, again)
    return replace(
        trimmed, conditions=kept, divisors=found.divisors * (found.generators == field.generators)
    )


def in_numbers(exact: Any, digits: int | None = None, float: bool = False) -> Any:
    if isinstance(exact, Ball):
        if digits and digits > exact.digits:
            raise LimitError(f"here only {exact.digits} digits are known: give rational values")
        return exact.__float__() if float else exact
    if exact is UNDEFINED or isinstance(exact, type(math.inf)) or not (digits or float):
        return exact
    return lift(exact).at(digits=digits, float=float)


@dataclass(frozen=True)
class _Given:
    """The recipe of a formula that came from no model."""

    value: Any

    def __call__(self, bindings: Mapping[str, Any], **numbers: Any) -> Any:
        value = self.value
        for name, given in bindings.items():
            if isinstance(value, Expr) and name in value.symbols and given is math.inf:
                value = lift(value).limit(name, given)
                value = value_of(value) if isinstance(value, Formula) else value
        if isinstance(value, Expr):
            try:
                value = substitute(value, bindings)
            except InputError:
                return UNDEFINED
        if isinstance(value, Fraction | Expr):
            value = Exact.of(value) if isinstance(value, Fraction) else lift(value)
        return in_numbers(value, **numbers)


@dataclass(frozen=True)
class Derived:
    """The recipe `function(*operands)`. A `variable` gets its value only after that."""

    function: Callable[..., Any]
    operands: tuple[Formula, ...]
    variable: str | None = None

    def __call__(self, bindings: Mapping[str, Any], **numbers: Any) -> Any:
        if numbers.get("float"):
            literal = {k: v.args[0] for k, v in bindings.items() if getattr(v, "op", "") == "float"}
            bindings = {**bindings, **literal}
        first = {name: value for name, value in bindings.items() if name != self.variable}
        if any(self.variable in symbols_of(value) for value in first.values()):
            raise InputError(f"put {self.variable} in before the series or derivative is taken")
        operands = [_bound(operand, first) for operand in self.operands]
        result = self.function(*operands)
        if self.variable in bindings and self.variable in getattr(result, "symbols", ()):
            result = self.finish(operands[0], result, bindings[self.variable])
        return in_numbers(result, **numbers)

    def finish(self, operand: Formula, result: Formula, value: Any) -> Any:
        return result.inside({self.variable: value})


def _bound(formula: Formula, bindings: Mapping[str, Any]) -> Any:
    mine = {name: value for name, value in bindings.items() if name in formula.symbols}
    return formula.at(mine) if mine else formula


def nonzero(function: Factored, conditions: Iterable[Value]) -> list[Value]:
    """Further conditions, under which no factor of the function's numerator vanishes."""
    domain, generators = Domain(conditions), function.generators
    return [
        as_value(terms, generators) ** 2
        for terms, power in function.factors
        if power > 0 and 0 in domain.signs(Factored(Fraction(1), ((terms, 1),), generators))
    ]


def combine(op: str, left: Any, right: Any) -> Any:
    """`left op right` for exact answers. Division by zero, inf - inf and 0·inf are undefined."""
    if isinstance(left, Ball) or isinstance(right, Ball):
        undefined = left is UNDEFINED or right is UNDEFINED
        return UNDEFINED if undefined else OPERATORS[op](left, right)
    a, b = lift(left), lift(right)
    symbols, conditions = frozenset(a.symbols + b.symbols), [*a.conditions, *b.conditions]
    again = Derived(partial(combine, op), (a, b))
    for operand in (a, b):
        if isinstance(operand.again, _Given) and operand.symbols and operand.numerator:
            conditions += nonzero(
                Factored(Fraction(1), (), ()).times(operand.factored, -1), conditions
            )
    if op == "/" and b.numerator and b.denominator and b.symbols:
        conditions += nonzero(b.factored, conditions)
    if not (a.denominator and b.denominator) or (op == "/" and not b.numerator):
        special = _beyond(op, a, b, conditions)
        kept = {"symbols": tuple(sorted(symbols)), "conditions": tuple(dict.fromkeys(conditions))}
        return replace(lift(special), again=again, **kept) if symbols else special
    field = Formulas(*a.generators, *b.generators)
    for operand in (a, b):
        if operand.generators == field.generators:
            field.divisors += map(field.polynomial, operand.divisors)
    return answer(
        field, OPERATORS[op](a.within(field), b.within(field)), symbols, conditions, again
    )


def _beyond(op: str, a: Formula, b: Formula, conditions: list[Value]) -> Any:
    """The result when an operand is infinite or undefined, or the divisor is zero."""
    if a.special is UNDEFINED or b.special is UNDEFINED or (op == "/" and not b.numerator):
        return UNDEFINED

    def stand_ins(formula: Formula) -> Any:
        return [formula.special] if formula.special else Domain(conditions).signs(formula.factored)

    pairs = ((x, y) for x in stand_ins(a) for y in stand_ins(b) if y or op != "/")
    results = {UNDEFINED if math.isnan(z := OPERATORS[op](x, y)) else z for x, y in pairs}
    if len(results) > 1:
        raise InputError("a product with infinity turns on a sign: give the symbols values")
    return Exact(0) if (result := results.pop()) == 0 else result


def power(exponent: int, base: Any) -> Any:
    if exponent < 0:
        return combine("/", 1, power(-exponent, base))
    formula = lift(base)
    if formula.special is not None:
        result = (
            UNDEFINED if formula.special is UNDEFINED or not exponent else formula.special**exponent
        )
        again = Derived(partial(power, exponent), (formula,))
        return (
            replace(formula, numerator=lift(result).numerator, generators=(), again=again)
            if formula.symbols
            else result
        )
    parts = (formula.numerator, formula.denominator)
    degree = max(1, *(sum(powers) for terms in parts for powers in terms)) * exponent
    width = min(len(used(formula.generators, *parts)), max(map(len, parts)) - 1)
    if degree > 10 * MAX_DEGREE or math.comb(degree + width, width) * degree > 10**9:
        raise LimitError(f"the power {exponent:,} of this formula is too large")
    field, again = Formulas(*formula.generators), Derived(partial(power, exponent), (formula,))
    field.divisors += map(field.polynomial, formula.divisors)
    result = formula.within(field) ** exponent
    return answer(field, result, frozenset(formula.symbols), formula.conditions, again)


def compare(relation: Callable[[Any, Any], bool], left: Any, right: Any) -> Any:
    """True if the relation holds throughout the common domain, False if it fails throughout."""
    a, b = lift(left), lift(right)
    if a.special is UNDEFINED or b.special is UNDEFINED:
        return UNDEFINED
    if a.special or b.special:
        return relation(a.special or 0, b.special or 0)
    verdicts = {relation(sign, 0) for sign in lift(combine("-", a, b)).signs()}
    return verdicts.pop() if len(verdicts) == 1 else UNDECIDED


def equal(left: Any, right: Any) -> Any:
    """Whether the two are one function on their common domain."""
    a, b = lift(left), lift(right)
    if a.special is not None or b.special is not None:
        return a.special == b.special
    field = Formulas(*a.generators, *b.generators)
    if not (gap := a.within(field) - b.within(field)):
        return True
    variables = used(field.generators, field.terms(gap.numerator))
    kinds = [variable.op for variable in variables if variable.op != "symbol"]
    if kinds in ([], ["exp"], ["pi"]):  # these are algebraically independent
        return False
    gap, domain = lift(combine("-", a, b)), Domain(a.conditions + b.conditions)
    point = {}
    for i, name in enumerate(gap.symbols):
        low, high = domain.span(symbol(name))
        point[name] = sample(
            (middle := sample((low, high)), min(high, middle + Fraction(1, 7 + i)))
        )
    return (
        False
        if gap.covers(point) and 0 not in lift(substitute(value_of(gap), point)).signs()
        else UNDECIDED
    )


def derivative(name: str, given: Any) -> Any:
    formula = lift(given)
    again = _Slope(partial(derivative, name), (formula,), name)
    if formula.special is not None:
        return replace(formula, numerator={}, again=again)
    variables = used(formula.generators, formula.numerator, formula.denominator)
    slopes = {generator: _slope(generator, name) for generator in variables}
    field = Formulas(*formula.generators, *slopes.values())
    if field.generators == formula.generators:
        field.divisors += map(field.polynomial, formula.divisors)
    point = [field.number(generator) for generator in formula.generators]

    def change(terms: Any) -> Ratio:
        total = field.zero
        for i, generator in enumerate(formula.generators):
            lowered = {(*k[:i], k[i] - 1, *k[i + 1 :]): c * k[i] for k, c in terms.items() if k[i]}
            if lowered:
                total += horner(lowered, point, field.one) * field.number(slopes[generator])
        return total

    bottom = horner(formula.denominator, point, field.one)
    slope = (
        change(formula.numerator) - formula.within(field) * change(formula.denominator)
    ) / bottom
    return answer(field, slope, frozenset(formula.symbols), formula.conditions, again)


def _slope(value: Value, name: str) -> Value:
    if not isinstance(value, Expr) or name not in value.symbols:
        return Fraction(0)
    if value.op == "symbol":
        return Fraction(1)
    a, b = value.args[0], value.args[-1]
    da, db = _slope(a, name), _slope(b, name)
    match value.op:
        case "+" | "-":
            return OPERATORS[value.op](da, db)
        case "*":
            return da * b + a * db
        case "/":
            return (da - value * db) / b
        case "exp":
            return value * da
        case "log":
            return da / a
    return value * (b * da / a + (0 if constant_of(db) == 0 else db * log(a)))


class _Slope(Derived):
    """At an end of the domain the derivative is one-sided, and there is none at a jump."""

    def finish(self, operand: Formula, result: Formula, value: Any) -> Any:
        point = {self.variable: value}
        if value is not math.inf and result.may_cover(point):
            return result.inside(point)
        true = lift(operand.at(point))
        if true.special is not None or equal(true, operand.limit(self.variable, value)) is not True:
            return UNDEFINED
        return result.limit(self.variable, value)
