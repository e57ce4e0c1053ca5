"""Rational functions as products of irreducible polynomials, and those polynomials' values.

The factored form is the one that is printed, and the one whose sign is easiest to tell. Factoring
a large denominator from nothing is slow, so there are two short cuts: the pivots of the solve
share factors with it, and most long polynomials can quickly be shown to be irreducible.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import count, groupby, islice
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq_mpoly, fmpz, fmpz_poly, nmod_poly

from eaexact.arithmetic.protocol import Scalar
from eaexact.arithmetic.rational_functions import RationalFunctions, Terms
from eaexact.jobs.long_calls import interruptibly
from eaexact.values.expressions import Expr, Value, to_sympy
from eaexact.values.polynomial_sizes import factoring_seconds, gcd, reserve_for_factors
from eaexact.values.ratios import Polynomial, Ratio
from eaexact.values.reading import total

# A field's generators are typed as values, but each is an `Expr`, since a fraction needs none.
Generator: TypeAlias = Any

SIEVED_DEGREE = 100  # Up to this degree, FLINT factors as quickly as the sieve would run.
SIEVE_PRIMES = 7  # If so many primes leave a degree open, the polynomial probably has a factor.
FIRST_SIEVE_PRIME = 37


class Factored(NamedTuple):
    """`constant` times each polynomial to its power, which is negative in the denominator.
    A polynomial's terms rise in degree, and the first is positive: 1 - p, not p - 1.

    >>> from eaexact.values.reading import read_value
    >>> Factored.of_value(read_value("(p^2 - p)/2"))
    Factored(constant=Fraction(-1, 2), factors=(({(1,): 1}, 1), ({(0,): 1, (1,): -1}, 1)), ...)
    """

    constant: Fraction
    factors: tuple[tuple[Terms, int], ...]
    generators: tuple[Generator, ...]

    @staticmethod
    def of(field: RationalFunctions, ratio: Ratio, divisors: Iterable[Terms] = ()) -> Factored:
        """`divisors` may share factors with the denominator, which then falls apart at once."""
        top, above = _factor(ratio.numerator)
        bottom, below = _split(ratio.denominator, map(field.polynomial, divisors))
        constant = Fraction(int(top), int(bottom))
        factors = []
        for part, power in (*above, *((part, -power) for part, power in below)):
            terms = sorted(field.terms(part).items(), key=_rising_degree)
            side = 1 if terms[0][1] > 0 else -1
            constant *= side ** abs(int(power))
            factors.append(({powers: side * c for powers, c in terms}, int(power)))
        factors.sort(key=_shortest_first)
        return Factored(constant, tuple(factors), field.generators)

    @staticmethod
    def of_value(value: Value) -> Factored:
        field = RationalFunctions(value)
        return Factored.of(field, field.number(value))

    @property
    def is_sum(self) -> bool:
        """Whether it is one polynomial and no more."""
        single = len(self.factors) == 1 and abs(self.constant) == 1
        return single and self.factors[0][1] == 1 and len(self.factors[0][0]) > 1

    def times(self, other: Factored, power: int) -> Factored:
        """The product with a power of another, in which nothing is cancelled."""
        if not power:
            return self
        # The two lists of generators are joined, so each side's powers are padded with zeros.
        mine = (0,) * len(self.generators)
        theirs = (0,) * len(other.generators)
        factors = (
            *(({k + theirs: c for k, c in terms.items()}, n) for terms, n in self.factors),
            *(({mine + k: c for k, c in terms.items()}, n * power) for terms, n in other.factors),
        )
        constant = self.constant * other.constant**power
        return Factored(constant, factors, self.generators + other.generators)

    def positive_at(self, point: Sequence[Fraction]) -> Factored:
        """The same function, with n - 1 in place of 1 - n if that is negative at the point."""
        constant = self.constant
        factors = []
        for terms, power in self.factors:
            if len(terms) > 1 and horner(terms, point, 1) < 0:
                terms = {powers: -c for powers, c in reversed(terms.items())}
                constant *= (-1) ** abs(power)
            factors.append((terms, power))
        return Factored(constant, tuple(factors), self.generators)

    def to_sympy(self) -> Any:
        """As `sympy.factor` would give it."""
        import sympy

        generators = [to_sympy(generator) for generator in self.generators]
        constant = self.constant
        parts = []
        for terms, power in self.factors:
            side = 1 if terms[max(terms)] > 0 else -1
            constant *= side ** abs(power)
            oriented = {powers: side * c for powers, c in terms.items()}
            parts.append(_sympy_sum(oriented, generators) ** power)
        scale = to_sympy(constant)
        product = sympy.Mul(*parts)
        if product.is_Add and abs(constant) != 1:  # SymPy would multiply it out.
            return sympy.Mul(scale, product, evaluate=False)
        return scale * product


def _rising_degree(term: tuple[tuple[int, ...], int]) -> tuple[int, tuple[int, ...]]:
    powers, _ = term
    return sum(powers), powers[::-1]


def _shortest_first(factor: tuple[Terms, int]) -> tuple[int, list[Any]]:
    terms, _ = factor
    return len(terms), [(powers[::-1], abs(c), c) for powers, c in terms.items()]


def _sympy_sum(terms: Terms, generators: list[Any]) -> Any:
    """A polynomial in SymPy. `Add` looks for terms to combine, which is slow for thousands."""
    from sympy import Add, Basic, Integer, Mul, exp, log

    x, *others = generators
    if others or not (x.is_Symbol or (x.func is exp and not x.has(log))):
        return Add(*(Mul(c, *map(pow, generators, powers)) for powers, c in terms.items()))
    # Nothing can combine, so only SymPy's order is needed, and this is nearly that order.
    parts = []
    for c, k in sorted((c, k) for (k,), c in terms.items() if k):
        power = x**k if x.is_Symbol else exp(k * x.exp, evaluate=False)
        parts.append(power if c == 1 else Mul._from_args((Integer(c), power), True))
    parts.sort(key=cmp_to_key(Basic.compare))
    return Add._from_args([Integer(terms[0,]), *parts] if (0,) in terms else parts, True)


def _split(
    polynomial: Polynomial, divisors: Iterator[Polynomial]
) -> tuple[fmpz, list[tuple[Polynomial, int]]]:
    """As `_factor`, but the factors that it shares with the small divisors are taken out first."""
    found = []
    for divisor in divisors:
        _, shared = _factor(gcd(polynomial, divisor))
        for part, _ in shared:
            power = 0
            while True:
                quotient, remainder = divmod(polynomial, part)
                if not remainder.is_zero():
                    break
                polynomial = quotient
                power += 1
            found.append((part, power))
    content, rest = _factor(polynomial)
    return content, found + rest


def _factor(polynomial: Polynomial) -> tuple[fmpz, list[tuple[Polynomial, int]]]:
    """The signed content, and each irreducible factor with its power."""
    reserve_for_factors(polynomial)
    seconds = factoring_seconds(polynomial)
    return interruptibly("factoring a formula", seconds, _sieve_or_factor, polynomial)


def _sieve_or_factor(polynomial: Polynomial) -> tuple[fmpz, list[tuple[Polynomial, int]]]:
    is_long = isinstance(polynomial, fmpz_poly) and polynomial.degree() > SIEVED_DEGREE
    if is_long and _is_plainly_irreducible(polynomial):
        content = polynomial.content() * (1 if polynomial.leading_coefficient() > 0 else -1)
        return content, [(polynomial // content, 1)]
    try:
        return polynomial.factor()
    except OverflowError:  # python-flint 0.9 cannot sort factors with long integer coefficients.
        return _factor_over_fractions(polynomial)


def _factor_over_fractions(polynomial: Polynomial) -> tuple[fmpz, list[tuple[Polynomial, int]]]:
    """The factors are primitive there too, so all the coefficients are whole."""
    ring = polynomial.context()
    content, factors = fmpq_mpoly(polynomial).factor()
    listed = (({k: c.numerator for k, c in part.terms()}, power) for part, power in factors)
    return content.numerator, [(ring.from_dict(terms), power) for terms, power in listed]


def _is_plainly_irreducible(polynomial: fmpz_poly) -> bool:
    """True only with a proof, which is quicker than factoring and is found for most.

    Modulo a prime that does not divide the leading coefficient, a factor keeps its degree and is a
    product of the irreducible factors there. So its degree is a sum of some of theirs. If only 0
    and the whole degree are such sums for each of a few primes, there is no proper factor.
    """
    if polynomial(0) == 0 or polynomial(1) == 0:  # The factors p and 1 - p are common.
        return False
    leading = polynomial.leading_coefficient()
    primes = (q for q in count(FIRST_SIEVE_PRIME) if fmpz(q).is_prime() and leading % q)
    possible = -1  # Bit d is set while a factor may have the degree d, and -1 has all bits set.
    for prime in islice(primes, SIEVE_PRIMES):
        sums = 1
        for part, power in nmod_poly(polynomial, prime).factor()[1]:
            for _ in range(power):
                sums |= sums << part.degree()
        possible &= sums
        if possible.bit_count() == 2:
            return True
    return False


def used(generators: Sequence[Generator], *polynomials: Terms) -> list[Expr]:
    """The generators that occur in the polynomials."""
    monomials = [powers for terms in polynomials for powers in terms]
    return [g for i, g in enumerate(generators) if any(powers[i] for powers in monomials)]


def horner(terms: Mapping[tuple[int, ...], float], point: Sequence[Scalar], one: Scalar) -> Scalar:
    """The polynomial at a point whose coordinates lie in any ring, the ring of `one`.

    It is taken as a polynomial in the first coordinate, whose coefficients are polynomials in the
    others, and each is evaluated by Horner's rule. A coordinate that does not occur may be None.

    >>> horner({(2, 0): 1, (1, 1): -3, (0, 0): 5}, [10, 2], 1)  # x² - 3xy + 5
    45
    """

    def from_coordinate(i: int, falling: list[tuple[tuple[int, ...], float]]) -> Scalar:
        """The sum of terms that agree before coordinate i, without those earlier powers."""
        if i == len(point):
            return falling[0][1]
        value = None
        last = 0  # the power of the group before this one
        for power, group in groupby(falling, lambda term: term[0][i]):
            part = from_coordinate(i + 1, list(group))
            value = part if value is None else shifted(value, i, last - power) + part
            last = power
        return shifted(value, i, last)

    def shifted(value: Scalar, i: int, power: int) -> Scalar:
        if power == 0:
            return value
        return (point[i] if power == 1 else point[i] ** power) * value

    return one * (from_coordinate(0, sorted(terms.items(), reverse=True)) if terms else 0)


def as_value(terms: Terms, generators: Sequence[Generator]) -> Value:
    """A polynomial as an expression."""
    return total(
        math.prod(map(pow, generators, powers), start=Fraction(c)) for powers, c in terms.items()
    )
