"""The gap 1 - r of an irreducible, aperiodic stochastic matrix P, by repeated squaring.

Here r is the second largest modulus of an eigenvalue. Taking one row of P from every row leaves a
matrix M that has the same eigenvalues, with 0 in place of 1, so r is its spectral radius. For any
power S = M^k of order n,

    |trace S| / n  <=  r^k  <=  |S|,

in the norm of the greatest row sum. As k doubles, the k-th roots of these bounds close in on r,
whether the eigenvalues are complex, repeated or defective. They gain a bit with each square.

Mostly a real eigenvalue leads, and then there is a quicker end. Each eigenvalue x of S has
|x (x - m)| <= |S² - m S| for any m. Once that is tiny, x is next to 0 or next to m.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq_mat, fmpq_poly, fmpz_poly

from eaexact import unit_costs
from eaexact.arithmetic.algebraic import CircleGap
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise, Irrational
from eaexact.arithmetic.rationals import Rationals
from eaexact.budget import Cost, at_most, progress
from eaexact.errors import InputError
from eaexact.jobs.long_calls import interruptibly
from eaexact.linear.matrix import flint_product, matmul, to_flint
from eaexact.values.polynomial_sizes import factoring_seconds

NEGLIGIBLE = 1e-150  # Smaller floats are dropped, since products that underflow are very slow.
MOST_FLOAT_SQUARES = 400  # In 2^400 steps, all that was dropped adds up to less than a rounding.
FLOAT_SQUARES = 60  # After so many, the root of the norm has all the digits of a float.
HALF_MIXED = 0.9  # With rows this near their mean, no other eigenvalue is next to 1 in size.
SMALL_TRACE = 1  # The powers of the other eigenvalues then add up to less than this.
LEAST_DECAY = 1e-2  # If a power shrinks by less, its logarithm has too few digits.
FEWEST_FOR_ARNOLDI = 300  # A smaller matrix is squared in the time that loading SciPy takes.
SHAKE = 2.0**-51  # This is a few roundings.
SETTLED = 1e-14  # A square that differs so little from a multiple of its root shows the end.
AGREEMENT = 1e-13  # Two runs in floats with different roundings must agree so closely.
LEAST_BITS = 8  # A square with fewer says nothing more.
FEWEST_SQUARES = 12  # A job is costed at so many until it has done them.

# The logarithm of a matrix's spectral radius. A second run is told so, and makes other errors.
LogRadius = Callable[[Array, bool], float]


def check_products(ar: Arithmetic, size: int, products: int, kept: int, height: float = 0) -> None:
    """Refuse so many products of square matrices, of which some are `kept`, if they do not fit."""
    speedup = unit_costs.RATIO_FLOAT_SQUARING_SPEEDUP if ar.native else 1
    if isinstance(ar, Balls):
        speedup = unit_costs.RATIO_OBJECT_SQUARING_SPEEDUP
    seconds = max(products, FEWEST_SQUARES) * ar.product_cost(size**3 / speedup, height)
    built = ar.build_cost((kept + 3) * size**2, height)
    Cost(seconds, built.gigabytes / unit_costs.RATIO_BUILT_TO_SQUARE_ENTRY).require(
        f"powers of a matrix of {size:,} states in {ar.name} arithmetic",
        instead=ar.cheaper,
    )


def stochastic_product(ar: Arithmetic, left: Array, right: Array) -> Array:
    """Rows must sum to one: in floats that keeps a tiny chance of moving from being lost."""
    return flushed(ar, ar.renormalised(matmul(ar, left, right)))


def flushed(ar: Arithmetic, matrix: Array) -> Array:
    if ar.native:
        matrix[abs(matrix) < NEGLIGIBLE] = 0
    return matrix


def squares(ar: Arithmetic, matrix: Array, kept: bool) -> Iterator[Array]:
    """P, P², P⁴, ... for a stochastic matrix. If they are `kept`, the memory of all counts."""
    matrix = flushed(ar, matrix)
    done = 0
    while True:
        yield matrix
        done += 1
        if done > MOST_FLOAT_SQUARES:
            ar.beyond_floats("the chain mixes too slowly for floats")
        height = 2 * max(map(ar.height, matrix[0])) if ar.exact else 0
        check_products(ar, len(matrix), 2 * done, done if kept else 0, height)
        progress("squaring the matrix", done, max(done + 1, FEWEST_SQUARES))
        matrix = stochastic_product(ar, matrix, matrix)


def gap_in_floats(ar: Arithmetic, matrix: Array) -> float:
    """Rows are subtracted only in a power of P whose other eigenvalues are well below 1, so a tiny
    gap keeps its digits. They must not be next to 0 either, so the first try is as soon as the
    trace is small. A trace can cancel, so the last try is when the rows are close."""
    has_tried = False
    for doublings, power in enumerate(squares(ar, matrix, kept=False)):
        if doublings == 0 and len(power) > FEWEST_FOR_ARNOLDI:
            gap = _gap_from(power, 1, _by_arnoldi)  # A wide gap needs no square.
            if gap is not None:
                return gap
        is_last = _norm(power - power.mean(axis=0)) <= HALF_MIXED
        if is_last or (not has_tried and abs(power.trace() - 1) < SMALL_TRACE):
            has_tried = True
            gap = _gap_from(power, 2**doublings, partial(_log_radius, ar))
            if gap is not None:
                return gap
        if is_last:
            break
    raise Imprecise("the second eigenvalue is too sensitive for floats")


def _gap_from(power: Array, exponent: int, log_radius: LogRadius) -> float | None:
    """An eigenvalue that rounding moves is found out by a second run on shaken entries. The rows
    that are taken away are those of a likely state, so that the rows of such states stay small."""
    likely = power[power.diagonal().argmax()]
    first = -math.expm1(log_radius(power - likely, False) / exponent)
    if not first * exponent > LEAST_DECAY:
        return None
    shaken = power * np.random.default_rng(0).uniform(1 - SHAKE, 1 + SHAKE, power.shape)
    shaken -= likely @ power
    second = -math.expm1(log_radius(shaken, True) / exponent)
    return first if abs(first - second) < AGREEMENT * first else None


def _by_arnoldi(matrix: Array, is_second: bool) -> float:
    """The logarithm of the spectral radius, or NaN unless the largest eigenvalues stand so far
    apart from the rest that ARPACK finds them at once."""
    from scipy.sparse.linalg import ArpackError, eigs

    start = np.random.default_rng(int(is_second)).normal(size=len(matrix))
    try:
        values = eigs(matrix, 2, v0=start, ncv=30, maxiter=3, return_eigenvectors=False)
    except ArpackError:
        return math.nan
    return float(np.log(abs(values).max()))


def _norm(matrix: Array) -> float:
    return float(abs(matrix).sum(axis=1).max())


def _log_radius(ar: Arithmetic, matrix: Array, is_second: bool) -> float:
    """Each square is scaled to norm 1, and the logarithms of the scales are summed.

    In a chain with a strong drift, the eigenvalues can turn on entries that are far too small to
    keep. So where the first run drops an entry, the second raises it to the limit.
    """
    if len(matrix) > FEWEST_FOR_ARNOLDI:
        quick = _by_arnoldi(matrix, is_second)
        if not math.isnan(quick):
            return quick
    total = 0.0
    for doublings in range(FLOAT_SQUARES):
        norm = _norm(matrix)
        if norm == 0:
            return -math.inf
        total += math.log(norm) / 2**doublings
        matrix = matrix / norm
        matrix[abs(matrix) < NEGLIGIBLE] = NEGLIGIBLE if is_second else 0
        check_products(ar, len(matrix), 2 * doublings, 2)
        square = matmul(ar, matrix, matrix)
        leading = np.vdot(square, matrix) / np.vdot(matrix, matrix)
        if _norm(square - leading * matrix) < SETTLED * abs(leading):
            return total + math.log(abs(leading)) / 2**doublings
        matrix = square
    return total


def gap_in_balls(ar: Any, matrix: Array, exactly: Callable[[], Array]) -> arb:
    """A ball around the gap, which is wide if the precision ran out.

    Squares lose many bits to a defective eigenvalue. So where they fall short, the roots of the
    characteristic polynomial are tried, if `exactly()` can give the matrix in rationals.
    """
    gap = _by_squares(ar, matrix)
    if gap.rel_accuracy_bits() < ar.wanted:
        seconds = ar.bits * unit_costs.SECONDS_FOR_POLYNOMIAL_PER_BIT
        with suppress(Irrational, InputError), at_most(seconds):
            gaps = exact_gaps(Rationals(), exactly())
            return reduce(arb.min, (each.ball(ar.bits) for each in gaps))
    return gap


def _by_squares(ar: Balls, matrix: Array) -> arb:
    """A ball around 1 - r, from the bounds `low` and `high` on r that the squares of M give."""
    size = len(matrix)
    power = to_flint(ar, matrix - matrix[0])
    low, high = arb(0), arb(1)

    def has_met() -> bool:
        return bool((high - low) * 2 ** (ar.wanted + 2) < 1 - high)

    def root(number: arb) -> arb:
        return (number.log() / 2**doublings).exp() if number > 0 else arb(0)

    doublings = 0
    while True:
        check_products(ar, size, doublings, 2)
        progress("squaring the matrix", doublings, max(doublings + 1, FEWEST_SQUARES))
        norm = _ball_norm(power)
        high = min(high, root(norm.upper()).upper())
        trace = power.trace()
        low = max(low, root((abs(trace) / size).lower()).lower())
        if has_met() or norm.rel_accuracy_bits() < LEAST_BITS:
            break
        square = flint_product(ar, power, power)
        if (moduli := _leading_modulus(power, square, trace)) is not None:
            low = max(low, root(moduli.lower()).lower())
            high = min(high, root(moduli.upper()).upper())
        elif 2**doublings * (1 - high) > 2 ** (ar.wanted + LEAST_BITS):
            # The traces of squares can all cancel, but not those of n powers in a row.
            multiple = square
            for exponent in range(2, size + 1):
                check_products(ar, size, doublings + exponent, 3)
                share = (abs(multiple.trace()) / size).lower()
                low = max(low, root(share).root(exponent).lower() if share > 0 else low)
                if has_met():
                    break
                multiple = flint_product(ar, multiple, power)
        if has_met():
            break
        power = square
        doublings += 1
    return 1 - low.union(high)


def _ball_norm(matrix: arb_mat) -> arb:
    sums = [sum(map(abs, row), arb(0)) for row in matrix.tolist()]
    return max(total.lower() for total in sums).union(max(total.upper() for total in sums))


def _leading_modulus(power: arb_mat, square: arb_mat, trace: arb) -> arb | None:
    """The spectral radius of `power`, if all its eigenvalues are next to 0 or to one number m.

    An eigenvalue is at least |m|/2 from one of the two, so it is within 2 |S² - m S| / |m| of the
    other. If the trace is too large for all to be next to 0, one is next to m.
    """
    if not abs(trace) > 0:
        return None
    leading = (square.trace() / trace).mid()
    if leading == 0:
        return None
    distance = (2 * _ball_norm(square - power * leading) / abs(leading)).upper()
    if not (abs(trace) > power.nrows() * distance and 2 * distance < abs(leading)):
        return None
    return abs(leading) + arb(0, 1) * distance


def characteristic_polynomial(ar: Arithmetic, matrix: Array) -> fmpq_poly:
    """Of a matrix of rationals."""
    size = len(matrix)
    words = 1 + ar.height(ar.split(matrix.ravel())[1]) / 64
    seconds = size**4 * words * unit_costs.SECONDS_PER_CHARACTERISTIC_STEP
    what = f"the exact eigenvalues of {size:,} states"
    Cost(seconds).require(what, instead=ar.cheaper)
    return interruptibly(what, seconds, fmpq_mat.charpoly, fmpq_mat(matrix.tolist()))


def exact_gaps(ar: Arithmetic, matrix: Array) -> list[CircleGap]:
    """For a matrix of rationals, some numbers of which the gap is the least."""
    others = (characteristic_polynomial(ar, matrix) // fmpq_poly([-1, 1])).numer()
    _, factors = interruptibly("factoring", factoring_seconds(others), fmpz_poly.factor, others)
    return [CircleGap(factor) for factor, _ in factors]
