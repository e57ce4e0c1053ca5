"""Bounds on the memory of FLINT's polynomial operations, checked before they start.

FLINT cannot be interrupted, and it ends the whole process if an allocation fails. So the size of
a result is bounded from the terms, degrees and coefficients of the operands, and refused first.
Their time is estimated too, where it may be long enough to hold up an interrupt.
"""

import math
from collections.abc import Sequence
from operator import add, length_hint
from typing import Any, TypeAlias

from flint import fmpz_mpoly, fmpz_poly

from eaexact import unit_costs
from eaexact.budget import reserve
from eaexact.jobs.long_calls import interruptibly

Polynomial: TypeAlias = Any  # It is an fmpz_poly in one variable, else an fmpz_mpoly.

FEW_TERMS = 20_000  # A result of no more terms than this is not worth bounding.
QUICK_GCD_TERMS = 500  # With no more terms in all, a gcd is not worth an estimate.
COPIES = 3  # With its work space, a product in 7 variables peaked at 3 times its own size.
SAMPLES = 16  # So many coefficients stand for all those of a polynomial in several variables.
WORD_BITS = 62  # FLINT holds a shorter integer in one word, and a longer one as an object.
MOST_TERMS = 10**100  # A bound is cut off here, to stay within the range of floats.


WHAT = "this formula"
CURE = "give symbols values, or ask for digits"


def product(left: Polynomial, right: Polynomial) -> Polynomial:
    """Either side may also be an integer."""
    pairs = length_hint(left) * length_hint(right)
    if pairs > FEW_TERMS:
        degrees = list(map(add, _degrees(left), _degrees(right)))
        total = _total_degree(left) + _total_degree(right)
        _reserve(min(pairs, _monomials(degrees, total)), len(degrees), _bits(left) + _bits(right))
    return left * right


def power(base: Polynomial, exponent: int) -> Polynomial:
    """Each term of the result comes from a multiset of the base's terms."""
    if exponent > 1 and len(base) > 1:
        multisets = math.comb(len(base) + exponent - 1, exponent)
        if multisets > FEW_TERMS:
            degrees = [exponent * degree for degree in _degrees(base)]
            terms = min(multisets, _monomials(degrees, exponent * _total_degree(base)))
            _reserve(terms, len(degrees), exponent * (_bits(base) + len(base).bit_length()))
    return base**exponent


def gcd(left: Polynomial, right: Polynomial) -> Polynomial:
    terms = len(left) + len(right)
    if terms <= QUICK_GCD_TERMS:
        return left.gcd(right)
    reserve_for_factors(left, right)
    shorter = min(left, right, key=len)
    if isinstance(shorter, fmpz_poly):
        seconds = len(shorter) * shorter.height_bits() ** 1.5 * unit_costs.SECONDS_PER_GCD_UNIT
    else:
        seconds = factoring_seconds(shorter)
    return interruptibly("cancelling a formula", seconds, type(left).gcd, left, right)


def factoring_seconds(polynomial: Polynomial) -> float:
    """About the longest that it takes. Most polynomials are far quicker."""
    if isinstance(polynomial, fmpz_poly):
        return len(polynomial) ** 2 * unit_costs.SECONDS_PER_FACTORING_UNIT
    return len(polynomial) * unit_costs.SECONDS_PER_FACTORED_TERM


def reserve_for_factors(*polynomials: Polynomial) -> None:
    """For a gcd or a factorisation. This is an estimate: a factor seldom has more terms than
    its multiple, though it can."""
    terms = sum(map(len, polynomials))
    if terms > FEW_TERMS:
        _reserve(terms, len(_degrees(polynomials[0])), max(map(_bits, polynomials)))


def reserve_for_listing(polynomial: Polynomial) -> None:
    """For the terms as a dict of Python's tuples and integers, which is far larger."""
    if len(polynomial) > FEW_TERMS:
        each = (
            unit_costs.BYTES_PER_LISTED_TERM
            + unit_costs.BYTES_PER_LISTED_EXPONENT * len(_degrees(polynomial))
            + unit_costs.BYTES_PER_LISTED_BIT * _bits(polynomial)
        )
        reserve(len(polynomial) * each / 1e9, WHAT, CURE)


def _reserve(terms: int, variables: int, bits: int) -> None:
    coefficient = (
        unit_costs.BYTES_PER_FLINT_WORD
        if bits < WORD_BITS
        else unit_costs.BYTES_PER_LONG_COEFFICIENT + bits / 8
    )
    exponents = unit_costs.BYTES_PER_FLINT_WORD + variables
    reserve(COPIES * min(terms, MOST_TERMS) * (coefficient + exponents) / 1e9, WHAT, CURE)


def _monomials(degrees: Sequence[int], total: int) -> int:
    """At most so many monomials are within these degrees in each variable, and in all."""
    present = sum(degree > 0 for degree in degrees)
    return min(math.prod(degree + 1 for degree in degrees), math.comb(total + present, present))


def _degrees(polynomial: Polynomial) -> list[int]:
    if isinstance(polynomial, fmpz_mpoly):
        return list(map(int, polynomial.degrees()))
    return [polynomial.degree()]


def _total_degree(polynomial: Polynomial) -> int:
    if isinstance(polynomial, fmpz_mpoly):
        return int(polynomial.total_degree())
    return polynomial.degree()


def _bits(polynomial: Polynomial) -> int:
    if isinstance(polynomial, fmpz_poly):
        return polynomial.height_bits()
    places = range(0, len(polynomial), len(polynomial) // SAMPLES + 1)
    return max((polynomial.coefficient(i).bit_length() for i in places), default=0)
