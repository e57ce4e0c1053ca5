"""Derivatives of formulas."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.formula import Formula
from eaexact.arithmetic.formula.algebra import Derived, answer, equal, lift
from eaexact.arithmetic.formula.factors import horner, used
from eaexact.arithmetic.formulas import Formulas, constant_of
from eaexact.arithmetic.ratios import Ratio
from eaexact.arithmetic.values import OPERATORS, Expr, Value, log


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
