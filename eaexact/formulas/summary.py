"""What can be said in a few lines of a formula that is too long to read.

That is its size, its poles, and its leading term at each end of the domain.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from eaexact.arithmetic.rational_functions import Terms
from eaexact.errors import InputError
from eaexact.formulas.evaluation import evaluate
from eaexact.formulas.notation import Text, approximately
from eaexact.formulas.quotients import Quotient
from eaexact.formulas.series import Approach, Expansion, expand_inside
from eaexact.formulas.signs import roots_within, univariate
from eaexact.values.expressions import symbol

MAX_POLES = 6
SHORT_TERMS = 6  # A factor is shown only if it has fewer terms than this,
SHORT_TEXT = 60  # and fewer characters than this.
POLE_WIDTH = Fraction(1, 10**12)  # An irrational pole is narrowed well past the digits shown.


def summary(formula: Quotient) -> str:
    if formula.special is not None:
        return str(formula.special)
    lines = [size_of(formula)]
    if not formula.symbols:
        lines.append(f"value: {evaluate(formula, {}, digits=15)}")
    elif _degree(formula.denominator):
        lines.append(f"poles: {_poles(formula)}")
    if len(formula.symbols) == 1:
        lines += _at_ends(formula, formula.symbols[0])
    return "\n".join(lines)


def _degree(terms: Terms) -> int:
    return max(map(sum, terms), default=0)


def size_of(formula: Quotient) -> str:
    top, bottom = formula.parts
    names = ", ".join(Text().power(variable, 1) for variable in formula.variables) or "nothing"
    if _degree(bottom):
        shape = f"a rational function of {names}: degree {_degree(top):,} over {_degree(bottom):,}"
        terms = len(top) + len(bottom)
    else:
        shape = f"a polynomial of {names}: degree {_degree(top):,}"
        terms = len(top)
    digits = len(Text().integer(max(map(abs, [*top.values(), *bottom.values()]))))
    return f"{shape}, {terms:,} terms, coefficients of up to {digits:,} digits"


def _poles(formula: Quotient) -> str:
    """With one variable, those in the closure of the domain; with more, the short factors."""
    below = [(terms, -power) for terms, power in formula.factored.factors if power < 0]
    if len(formula.variables) == 1:
        found = [
            (place, text, order) for terms, order in below for place, text in _roots(formula, terms)
        ]
        poles = [(text, order) for _, text, order in sorted(found)]
        left_out = False
    else:
        short = [(terms, order) for terms, order in below if len(terms) < SHORT_TERMS]
        written = [(Text().polynomial(terms, formula.generators), order) for terms, order in short]
        poles = [(f"{text} = 0", order) for text, order in written if len(text) < SHORT_TEXT]
        poles.sort(key=lambda pole: (len(pole[0]), pole))
        left_out = len(poles) < len(below)
    shown = [f"{text} (order {order})" for text, order in poles[:MAX_POLES]]
    if left_out or len(poles) > MAX_POLES:
        shown.append("those of longer factors")
    return ", ".join(shown) or "none in the domain"


def _roots(formula: Quotient, factor: Terms) -> Iterator[tuple[Fraction, str]]:
    """Each root of an irreducible factor in the closure of the domain, with its text."""
    (variable,) = formula.variables
    name = Text().power(variable, 1)
    low, high = formula.region.span(variable)
    polynomial = univariate(factor)
    if polynomial.degree() == 1:
        place = Fraction(-int(polynomial[0]), int(polynomial[1]))
        if low <= place <= high:
            yield place, f"{name} = {approximately(place)}"
    elif formula.region.rest:  # Within its bounds alone, a formula is finite.
        for root in roots_within(polynomial, (low, high)):
            place = root.narrowed(POLE_WIDTH).low
            yield place, f"{name} ≈ {float(place):.6g}"


def _at_ends(formula: Quotient, name: str) -> Iterator[str]:
    for end in formula.region.span(symbol(name)):
        if end == -math.inf:
            continue
        try:
            _, found = expand_inside(formula, Approach.all(symbol(name), end, None), 1)
            yield f"as {name} → {end}: {_leading(found)}"
        except InputError:  # A summary leaves out a series that cannot be taken.
            continue


def _leading(found: Expansion) -> str:
    coefficient = found.leading
    if not coefficient.variables:
        number = approximately(coefficient.constant())
    elif not coefficient.symbols:
        number = str(evaluate(coefficient, {}, digits=6))
    else:
        number = f"({Text().product(coefficient.factored):.{SHORT_TEXT}})"
    if found.low == 0:
        return number
    if "/" in number:
        number = f"({number})"
    scale = Text().value(found.small ** abs(found.low))
    is_bare_sum = " " in scale and not scale.startswith("(")
    if is_bare_sum or scale.startswith("1/"):
        scale = f"({scale})"
    return f"{number}*{scale}" if found.low > 0 else f"{number}/{scale}"
