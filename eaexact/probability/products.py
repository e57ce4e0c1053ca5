"""The kernel of both papers: the coefficients of a product of powers of linear forms.

The counts of independent draws, I_a of them from law p_a, have the generating function
prod_a (sum_k p_ak z_k)^I_a. Its coefficients come in the order of `multisets`.

`_by_passes` finds them in any arithmetic. Rationals and balls have quicker ways, through FLINT.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import chain
from typing import Any

import numpy as np
from flint import arb, arb_poly, fmpz_mpoly_ctx

from eaexact import unit_costs
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.protocol import Arithmetic, Array, memoized
from eaexact.arithmetic.rationals import Rationals
from eaexact.budget import Cost, roughly
from eaexact.probability.law import Law, Outcome
from eaexact.probability.multisets import (
    Multiset,
    all_multisets,
    arrangements,
    count_table,
    how_many,
    member_table,
    monomials,
    union,
    without_one,
)
from eaexact.values.precision import precision

Factors = Sequence[tuple[Array, int]]  # Each is the coefficients of a linear form, and its power.

SMALL_PRODUCT = 10  # Up to this degree the recurrence is no quicker than the other ways.
RECURRENCE_BITS_PER_DEGREE = 6  # So many bits are added for what its subtractions cancel.
RECURRENCE_LOST_BITS = 24  # A result that has lost more is found again without subtraction.
SMALL_POWER = 20  # Up to this degree, monomials are built one factor at a time.
LARGEST_PLAIN_FLOAT_POWER = 40  # Past this, the factors alone may leave the range of floats.
SAFE_POWER = 512  # A float from 1/2 to 1 cannot underflow when it is raised to this power.
FACTORIAL_BITS = 128  # With so many kept, the error of a long factorial is far below a float's.


def multinomial(law: Law, draws: int) -> Law:
    """The multiset of independent draws from a law on types.

    >>> multinomial(Law.uniform(Rationals(), (0, 1)), 2)
    Law({((0, 2),): 1/4, ((0, 1), (1, 1)): 1/2, ((1, 2),): 1/4})
    """
    return independent([(law, draws)])


def independent(
    groups: Sequence[tuple[Law, int]], outcomes: Sequence[Outcome] | None = None
) -> Law:
    """The multiset of independent draws, so many from each law. The laws share their outcomes.

    A caller that has no use for the list of multisets passes a stand-in as `outcomes`.
    """
    ar, types = groups[0][0].ar, groups[0][0].outcomes
    order = sorted(range(len(types)), key=types.__getitem__)
    if outcomes is None:
        outcomes = populations(ar, tuple(sorted(types)), sum(draws for _, draws in groups))
    laws = [(law.normalised(), draws) for law, draws in groups]
    total = math.prod((law.total**draws for law, draws in laws), start=ar.one)
    return Law(ar, outcomes, expand(ar, [(law.weights[order], k) for law, k in laws]), total)


def pooled(bag: Law, draws: int) -> Law:
    """The union of independent draws from a law on multisets."""
    pool = bag = bag.sorted().normalised()
    for _ in range(draws - 1):
        outcomes, order, starts = _unions(pool.outcomes, bag.outcomes)
        products = np.multiply.outer(pool.weights, bag.weights).ravel()
        weights = np.add.reduceat(products[order], starts)
        pool = Law(bag.ar, outcomes, weights, pool.total * bag.total)
    return pool


@lru_cache(maxsize=32)  # Most rows have the same possible outcomes.
def _unions(
    left: Sequence[Multiset], right: Sequence[Multiset]
) -> tuple[tuple[Multiset, ...], Array, Array]:
    """The distinct unions, an order that groups all pairs by them, and its breaks."""
    seen: dict[Multiset, int] = {}
    places = [seen.setdefault(union(a, b), len(seen)) for a in left for b in right]
    return tuple(seen), *grouping(np.array(places))[1:]


def grouping(keys: Array) -> tuple[Array, Array, Array]:
    """The distinct keys, an order that puts equal ones together, and where each run starts."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return distinct, order, starts


def without_replacement(ar: Arithmetic, bag: Multiset, draws: int) -> Law:
    """The multiset of so many members, drawn uniformly from `bag`.

    Taking k_i of the n_i members of each type has prod C(n_i, k_i) ways. `ways` holds them for the
    types so far, by what was chosen and by how many members are still needed.
    """
    size = left = sum(count for _, count in bag)
    ways: dict[tuple[Multiset, int], int] = {((), draws): 1}
    for kind, count in bag:
        left -= count
        ways = {
            ((*chosen, (kind, k)) if k else chosen, needed - k): number * math.comb(count, k)
            for (chosen, needed), number in ways.items()
            for k in range(max(needed - left, 0), min(count, needed) + 1)
        }
    all_ways = math.comb(size, draws)
    return Law.of(ar, ((chosen, Fraction(n, all_ways)) for (chosen, _), n in ways.items()))


@memoized
def populations(ar: Arithmetic, types: tuple[int, ...], size: int) -> tuple[Multiset, ...]:
    """Every multiset of these types, as one object that all laws on them share."""
    count = how_many(len(types), size)
    pairs = count * min(len(types), size)
    stored = (
        count * unit_costs.BYTES_PER_POPULATION_TUPLE + pairs * unit_costs.BYTES_PER_POPULATION_PAIR
    )
    cost = Cost(pairs * unit_costs.SECONDS_PER_POPULATION_PAIR, stored / 1e9)
    cost.require(f"listing {roughly(count)} states")
    return all_multisets(types, size)


def expand(ar: Arithmetic, factors: Factors) -> Array:
    """The coefficients of the product, by the quickest way that this arithmetic has."""
    types, size = _shape(factors)
    if len(factors) == 1 or types == 1:
        return _by_passes(ar, factors)
    if isinstance(ar, Rationals):
        return _by_flint_polynomials(ar, factors)
    if isinstance(ar, Balls):
        if types == 3 and size > SMALL_PRODUCT:
            product = _by_recurrence(ar, factors)
            last_layer = product[-size - 1 :]  # It has been through the most subtractions.
            if min(x.rel_accuracy_bits() for x in last_layer) > ar.bits - RECURRENCE_LOST_BITS:
                return product
        packed_length = (size + 1) ** (types - 1)
        if packed_length <= unit_costs.RATIO_PASS_TO_KRONECKER * size * how_many(types, size):
            return _by_kronecker(ar, factors)
    return _by_passes(ar, factors)


def _shape(factors: Factors) -> tuple[int, int]:
    """The number of variables, and the degree of the product."""
    return len(factors[0][0]), sum(power for _, power in factors)


def _by_passes(ar: Arithmetic, factors: Factors) -> Array:
    """The highest power directly, then one linear form at a time.

    After a form a, the coefficient of a multiset m is the sum over k of a_k times the old one of m
    without a member of type k. For the first type that has the same rank as m.
    """
    (first, degree), *others = sorted(factors, key=lambda factor: -factor[1])
    types, size = _shape(factors)
    product = _power(ar, first, degree)
    for form, power in others:
        lower = without_one(ar, types, size)
        for _ in range(power):
            degree += 1
            padded = np.concatenate([product, ar.zeros(1)])  # The rank -1 reads this zero.
            grown = padded.take(lower[: int(how_many(types, degree))]) @ form[1:]
            grown[: len(product)] += product * form[:1]
            product = grown
    return product


def _power(ar: Arithmetic, form: Array, degree: int) -> Array:
    """The coefficients of one form to a power, by the multinomial theorem."""
    types = len(form)
    if degree == 0 or types == 1:
        return form[:1] ** degree
    if degree <= min(types, SMALL_POWER):
        return monomials(form, degree) * _coefficients(ar, types, degree)
    counts = _counts(ar, types, degree)
    if ar.native and degree > LARGEST_PLAIN_FLOAT_POWER:
        return _long_power(ar, form, degree)
    product = _coefficients(ar, types, degree)
    for kind in range(types):
        powers = form[kind : kind + 1] ** np.arange(degree + 1, dtype=ar.dtype)
        product = product * powers[counts[:, kind]]
    return product


@memoized
def _counts(_: Arithmetic, types: int, degree: int) -> Array:
    return count_table(types, degree)


def _exact_coefficients(types: int, degree: int) -> Array:
    """The multinomial coefficient of each multiset, as a Python int."""
    factorials = np.cumprod(np.array([1, *range(1, degree + 1)], object))
    if degree > types:
        return factorials[-1] // factorials[count_table(types, degree)].prod(axis=1)
    return arrangements(member_table(types, degree), object)


@memoized
def _coefficients(ar: Arithmetic, types: int, degree: int) -> Array:
    return _exact_coefficients(types, degree).astype(ar.dtype)


def _long_power(ar: Arithmetic, form: Array, degree: int) -> Array:
    """In floats, the terms n! ∏ x^k / k!, whose factors may each be past the range of floats.

    So every factor is held as a mantissa and a whole power of two. Logarithms would lose digits,
    and the long double that could spare them is a plain double on Windows and on Apple's chips.
    """
    counts = _counts(ar, len(form), degree)
    factorials, factorial_shifts = _split_factorials(ar, degree)
    k = np.arange(degree + 1)
    bases, base_shifts = np.frexp(form[:, None])
    strides, stride_shifts = np.frexp(bases**SAFE_POWER)
    many, few = np.divmod(k, SAFE_POWER)
    mantissas, shifts = np.frexp(bases**few * strides**many / factorials)
    shifts = shifts + base_shifts * k + stride_shifts * many - factorial_shifts
    product, shift = factorials[-1], factorial_shifts[-1]
    for kind, count in enumerate(counts.T):
        product = product * mantissas[kind, count]
        shift = shift + shifts[kind, count]
    return np.ldexp(product, shift.astype(np.intc))


@memoized
def _split_factorials(_: Arithmetic, degree: int) -> tuple[Array, Array]:
    """Each of 0!, ..., degree! as a mantissa from 1/2 to 1, and its power of two."""
    mantissas, shifts = [], []
    leading, dropped = 1, 0  # The factorial is nearly leading * 2^dropped.
    for k in range(degree + 1):
        leading *= max(k, 1)
        excess = max(leading.bit_length() - FACTORIAL_BITS, 0)
        leading >>= excess
        dropped += excess
        mantissa, shift = math.frexp(leading)
        mantissas.append(mantissa)
        shifts.append(shift + dropped)
    return np.array(mantissas), np.array(shifts)


def _by_flint_polynomials(ar: Arithmetic, factors: Factors) -> Array:
    """Integer weights are positive, so no monomial is missing from FLINT's list of terms."""
    ring = fmpz_mpoly_ctx.get(("z", len(factors[0][0])), "lex")
    product = ring.constant(1)
    for form, power in sorted(factors, key=lambda factor: -factor[1]):
        linear: Any = sum(z * weight for z, weight in zip(ring.gens(), form, strict=True))
        if product.is_one():
            product = linear**power
        else:
            for _ in range(power):
                product *= linear
    return ar.array(product.coeffs())


def _by_recurrence(ar: Balls, factors: Factors) -> Array:
    """For three types, in time proportional to the number of coefficients.

    Write each form as a (1 + x m(z)), with m = (b + c z)/a, so that x counts the members not of
    the first type. The product P has P'/P = N/D in x, where D is the product of the (1 + x m), and
    N/D the sum of power m/(1 + x m). Comparing the coefficients of x^t in D P' = N P gives

        (t + 1) P_(t+1) = sum over j of (N_j - (t - j) D_(j+1)) P_(t-j).

    That subtracts, so it runs on the midpoints with bits to spare, and may still come out wide.
    All terms of P are positive, so the radii then add no more than their relative size.
    """
    _, size = _shape(factors)
    zero = arb_poly([])
    constant = ar.one
    with precision(ar.bits + RECURRENCE_BITS_PER_DEGREE * size):
        # N and D are lists by the power of x, of polynomials in z.
        n = [zero]
        d = [arb_poly([1])]
        for form, power in factors:
            a, b, c = (weight.mid() for weight in form)
            m = arb_poly([b / a, c / a])
            constant *= a**power
            # N becomes N (1 + x m) + power m D, and D becomes D (1 + x m).
            terms = zip(n, [zero, *n], d, strict=False)
            n = [*(n_j + m * (before + d_j * power) for n_j, before, d_j in terms), zero]
            d = [d_j + m * before for d_j, before in zip([*d, zero], [zero, *d], strict=True)]
        layers = [arb_poly([constant])]
        for t in range(size):
            back = range(min(len(factors), t + 1))
            parts = ((n[j] - d[j + 1] * (t - j)) * layers[t - j] for j in back)
            layers.append(sum(parts, zero) * (ar.one / (t + 1)))
    slack = math.prod(reduce(arb.union, (x / x.mid() for x in form)) ** k for form, k in factors)
    return ar.array(chain.from_iterable((layer * slack).coeffs() for layer in layers))


def _by_kronecker(ar: Arithmetic, factors: Factors) -> Array:
    """Kronecker's substitution: z_0 = 1, and each other z_k is a power of one variable.

    No count passes `size`, so the counts are the digits of an exponent in base size + 1, and one
    product of polynomials in FLINT does the work.
    """
    types, size = _shape(factors)
    strides = np.array([0, *((size + 1) ** k for k in reversed(range(types - 1)))])
    product = arb_poly([1])
    for form, power in sorted(factors, key=lambda factor: factor[1]):
        spread = ar.zeros(strides[1] * power + 1)
        spread[_counts(ar, types, power) @ strides] = _power(ar, form, power)
        product *= arb_poly(spread.tolist())
    return ar.array(product.coeffs())[_counts(ar, types, size) @ strides]
