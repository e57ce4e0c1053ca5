"""Sums, products and comparisons of formulas.

A result is again true everywhere: at a point outside its domain, the operation is applied to
its operands' true answers there.
"""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from eaexact.arithmetic.answers import UNDECIDED, UNDEFINED, Ball, Exact
from eaexact.arithmetic.formula import Formula
from eaexact.arithmetic.formula.domains import Domain, Span, sample
from eaexact.arithmetic.formula.factors import Factored, as_value, used
from eaexact.arithmetic.formulas import MAX_DEGREE, Formulas
from eaexact.arithmetic.protocol import Scalar
from eaexact.arithmetic.rationals import Field
from eaexact.arithmetic.reading import read_value
from eaexact.arithmetic.values import OPERATORS, Expr, Value, substitute, symbol, symbols_of
from eaexact.errors import InputError, LimitError, brief


def lift(given: Any) -> Formula:
    """Any answer or value, as a formula."""
    if isinstance(given, Formula):
        return given
    if given is UNDEFINED:
        return Formula({}, {}, (), (), (), _Given(given))
    if isinstance(given, float) and math.isinf(given):
        return Formula({(): 1 if given > 0 else -1}, {}, (), (), (), _Given(given))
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
        return Exact.of(value_of(found))
    names = symbols.union(*map(symbols_of, variables))
    kept = tuple(dict.fromkeys(value for value in conditions if symbols_of(value) <= names))
    field = Formulas(*variables)
    trimmed = Formula.of(field, found.within(field), names, again)
    return replace(
        trimmed, conditions=kept, divisors=found.divisors * (found.generators == field.generators)
    )


def placed(given: Any, symbols: Iterable[str], conditions: Iterable[Value], again: Any) -> Any:
    """An answer as a formula in these symbols, true on this domain and perhaps not outside it."""
    if not (names := tuple(sorted(symbols))):
        return given
    kept = tuple(dict.fromkeys(conditions))
    return replace(lift(given), symbols=names, conditions=kept, again=again)


def in_numbers(exact: Any, digits: int | None = None, float: bool = False) -> Any:
    if isinstance(exact, Ball):
        if exact.digits < (13 if float else digits or 0):
            raise LimitError(f"here only {exact.digits} digits are known: give rational values")
        return exact.__float__() if float else exact
    if exact is UNDEFINED or lift(exact).special or not (digits or float):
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
    """The recipe `function(*operands)`. The `variable` of a limit, series or derivative gets its
    value only after that."""

    function: Callable[..., Any]
    operands: tuple[Formula, ...]
    variable: str = ""

    def __call__(self, bindings: Mapping[str, Any], **numbers: Any) -> Any:
        if numbers.get("float"):
            literal = {k: v.args[0] for k, v in bindings.items() if getattr(v, "op", "") == "float"}
            bindings = {**bindings, **literal}
        first = {name: value for name, value in bindings.items() if name != self.variable}
        if any(self.variable in symbols_of(value) for value in first.values()):
            raise InputError(
                f"put {self.variable} in before the limit, series or derivative in it is taken"
            )
        operands = [_bound(operand, first) for operand in self.operands]
        result = self.function(*operands)
        if self.variable in bindings and self.variable in getattr(result, "symbols", ()):
            if result.special is not None:
                return UNDEFINED
            result = self.finish(operands[0], result, bindings[self.variable])
            if symbols := frozenset().union(*map(symbols_of, bindings.values())):
                symbols |= set(operands[0].symbols) - {self.variable}
                again = partial(_in_turn, self, bindings)
                result = placed(result, symbols, getattr(result, "conditions", ()), again)
        return in_numbers(result, **numbers)

    def finish(self, operand: Formula, result: Formula, value: Any) -> Any:
        return result.inside({self.variable: value})


def _in_turn(
    again: Derived, earlier: Mapping[str, Any], later: Mapping[str, Any], **numbers: Any
) -> Any:
    return again(
        {**later, **{name: substitute(value, later) for name, value in earlier.items()}}, **numbers
    )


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


def operate(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """One of Python's binary operators, with a formula on at least one side."""
    formula, other = (left, right) if isinstance(left, Formula) else (right, left)

    def instead(stand_in: Any) -> Any:
        return operation(stand_in, other) if formula is left else operation(other, stand_in)

    if isinstance(other, Ball) and not formula.symbols:
        return instead(formula.at(digits=other.digits + 3))
    try:
        a, b = lift(left), lift(right)
    except InputError:
        if hasattr(other, "free_symbols"):  # such as sin(x), or a matrix
            return instead(formula.expr)
        if operation is operator.eq or not isinstance(other, float | str):
            return NotImplemented
        raise
    if signs := [sign for sign, known in OPERATORS.items() if known is operation]:
        return combine(signs[0], a, b)
    return equal(a, b) if operation is operator.eq else compare(operation, a, b)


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
        return placed(special, symbols, conditions, again)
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
    again = Derived(partial(power, exponent), (formula,))
    if (special := formula.special) is not None:
        special = UNDEFINED if special is UNDEFINED or not exponent else special**exponent
        return placed(special, formula.symbols, formula.conditions, again)
    parts = (formula.numerator, formula.denominator)
    degree = max(1, *(sum(powers) for terms in parts for powers in terms)) * exponent
    width = min(len(used(formula.generators, *parts)), max(map(len, parts)) - 1)
    if degree > 10 * MAX_DEGREE or math.comb(degree + width, width) * degree > 10**9:
        raise LimitError(f"the power {exponent:,} of this formula is too large")
    field = Formulas(*formula.generators)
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
    if all(g.op == "symbol" for g in used(field.generators, field.terms(gap.numerator))):
        return False
    # Other generators may depend on each other, as sqrt(p) and p do: look for a witness.
    difference, draw = lift(combine("-", a, b)), random.Random(0)
    spans = {name: difference.region.span(symbol(name)) for name in difference.symbols}
    for _ in range(20 if spans else 1):
        point = {name: _drawn(span, draw) for name, span in spans.items()}
        if difference.covers(point):
            try:
                if difference.inside(point, digits=1) != 0:
                    return False
            except LimitError:
                break
    return UNDECIDED


def _drawn(span: Span, draw: random.Random) -> Fraction:
    middle = sample(span)
    low, high = max(span[0], middle - 1), min(span[1], middle + 1)
    return low + (high - low) * Fraction(draw.randrange(1, 1009), 1009)
