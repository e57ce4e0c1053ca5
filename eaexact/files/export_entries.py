"""One transition probability, as the model checkers read it.

Both tools may work exactly or in doubles, so the PRISM language gets entries that are exact and yet
survive rounding. No number in them is past the range of doubles. And a polynomial is written with
coefficients of one sign, as a sum of products of p and 1 - p, since its expanded form cancels.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mpoly_ctx, fmpz

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.rational_functions import Terms
from eaexact.display.cells import Cell, kind_of, whole_text
from eaexact.errors import LimitError
from eaexact.formulas.boxes import Span
from eaexact.formulas.formula import Formula
from eaexact.values.expressions import Value, to_fmpq

Coefficients = Mapping[tuple[int, ...], int | Fraction]  # by the powers of some factors

LARGEST_INTEGER = 2**31 - 1  # The tools read a larger one only as a decimal.
DOUBLE_DIGITS = 300  # A number with no more digits before its point is a finite double.
SUBNORMAL_ZEROS = range(300, 330)  # A double with so many after its point may have lost digits.


def for_drn(entry: Cell, names: Mapping[Value, str]) -> str:
    """A fraction, a decimal, or a quotient of expanded polynomials in the named generators."""
    if not isinstance(entry, Formula):
        exact = kind_of(entry) == "exact"
        return _fraction(entry) if exact and names else whole_text(entry).lower()

    def polynomial(terms: Terms) -> str:
        def factors(powers: tuple[int, ...]) -> list[str]:
            present = ((g, k) for g, k in zip(entry.generators, powers, strict=True) if k)
            return [f"{names[g]}^{k}" if k > 1 else names[g] for g, k in present]

        return _sum((c, _integer(abs(c)), factors(powers)) for powers, c in sorted(terms.items()))

    return _quotient(polynomial(entry.numerator), polynomial(entry.denominator))


def for_prism(entry: Cell, names: Mapping[Value, str], spans: Mapping[Value, Span]) -> str:
    """The same with no powers, which PRISM's parametric engine does not take."""
    if not isinstance(entry, Formula):
        return _finite_fraction(entry) if kind_of(entry) == "exact" else whole_text(entry).lower()
    named = [names.get(generator, "") for generator in entry.generators]
    ranges = [spans.get(generator, (-math.inf, math.inf)) for generator in entry.generators]
    scale = entry.denominator[min(entry.denominator)]  # This keeps the coefficients near 1.

    def polynomial(terms: Terms) -> str:
        scaled = {powers: Fraction(c, scale) for powers, c in terms.items()}
        bases, products = _of_one_sign(scaled, named, ranges)
        return _sum(
            (c, _finite_fraction(abs(Fraction(c))), _repeated(bases, powers))
            for powers, c in sorted(products.items())
        )

    return _quotient(polynomial(entry.numerator), polynomial(entry.denominator))


def _of_one_sign(
    terms: Mapping[tuple[int, ...], Fraction], names: list[str], spans: list[Span]
) -> tuple[list[str], Coefficients]:
    """The same polynomial in factors that are positive on the spans, with coefficients of one
    sign; or as it was, if no such form is found.

    A variable x between a and b has the factors u = (x - a)/(b - a) and v = 1 - u. Each term is
    brought to the full degree in x by powers of u + v, which is 1. Further powers of it smooth
    the coefficients, until they all have the sign that the polynomial has throughout the span.

    >>> _of_one_sign({(0,): Fraction(1), (2,): Fraction(-1)}, ["p"], [(Fraction(0), Fraction(1))])
    (['p', '(1-p)'], {(1, 1): Fraction(2, 1), (0, 2): Fraction(1, 1)})
    """
    if _have_one_sign(terms.values()) and all(low >= 0 for low, _ in spans):
        return names, terms
    ring = fmpq_mpoly_ctx.get(("u", 2 * len(names)), "lex")
    us, vs = ring.gens()[: len(names)], ring.gens()[len(names) :]
    degrees = [max(powers) for powers in zip(*terms, strict=True)]
    bases, variables, ones = [], [], []
    for name, (low, high), degree, u, v in zip(names, spans, degrees, us, vs, strict=True):
        bounded = degree and low > -math.inf and high < math.inf
        start = Fraction(low if low > -math.inf else 0)
        width = Fraction(high) - start if bounded else Fraction(1)
        ones.append(u + v if bounded else u**0)
        variables.append(to_fmpq(start) * ones[-1] + to_fmpq(width) * u)
        base = f"({name}-({_finite_fraction(start)}))" if start else name
        bases.append(base if width == 1 else f"({base}/({_finite_fraction(width)}))")
    filled = {
        (*powers, *(d - k for d, k in zip(degrees, powers, strict=True))): to_fmpq(c)
        for powers, c in terms.items()
    }
    form = ring.from_dict(filled).compose(*variables, *ones)
    for _ in range(max(degrees) + 2):
        if _have_one_sign(form.coeffs()):
            found = {tuple(map(int, powers)): Exact.of(c) for powers, c in form.terms()}
            return [*bases, *(f"(1-{base})" for base in bases)], found
        form *= math.prod(ones)
    return names, terms


def _have_one_sign(coefficients: Iterable[Any]) -> bool:
    return len({c > 0 for c in coefficients}) <= 1


def _repeated(bases: Sequence[str], powers: tuple[int, ...]) -> list[str]:
    return [base for base, power in zip(bases, powers, strict=True) for _ in range(power)]


def _sum(terms: Iterable[tuple[int | Fraction, str, list[str]]]) -> str:
    """Each term is a coefficient, the text of its size, and its other factors."""
    written = (
        ("-" if c < 0 else "+") + "*".join(factors if c == 1 and factors else [size, *factors])
        for c, size, factors in terms
    )
    return "".join(written).removeprefix("+")


def _quotient(top: str, bottom: str) -> str:
    return f"({top})" if bottom == "1" else f"({top})/({bottom})"


def _integer(number: int) -> str:
    return str(fmpz(number)) + (".0" if abs(number) > LARGEST_INTEGER else "")


def _fraction(number: int | Fraction) -> str:
    top = _integer(number.numerator)
    return top if number.denominator == 1 else f"{top}/{_integer(number.denominator)}"


def _finite_fraction(number: int | Fraction) -> str:
    """A long numerator and denominator have their decimal points moved by as many places."""
    top, bottom = str(fmpz(abs(number.numerator))), str(fmpz(number.denominator))
    places = max(len(top), len(bottom)) - DOUBLE_DIGITS
    if places <= 0:
        return _fraction(number)
    if len(top) - len(bottom) >= DOUBLE_DIGITS:
        raise LimitError(
            "a coefficient is too large for the PRISM language",
            "use --format drn, or give the symbols values",
        )
    is_subnormal = len(bottom) - len(top) in SUBNORMAL_ZEROS
    top, bottom = (digits.zfill(places + 1) for digits in (top, bottom))
    top, bottom = (f"{digits[:-places]}.{digits[-places:]}" for digits in (top, bottom))
    sign = "-" if number < 0 else ""
    # Storm rejects a constant that is a subnormal double, so the state s is made to occur in it.
    return f"{sign}(0*s+{top})/{bottom}" if is_subnormal else f"{sign}{top}/{bottom}"
