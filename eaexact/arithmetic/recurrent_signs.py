"""The first negative coefficient of a rational function's power series, if there is one.

Past the first few, the coefficient u(t) is a sum of terms c t^j λ^t, with λ the reciprocal of a
pole. If one positive λ is greater than the modulus of every other, its highest term outweighs all
the rest from some time on, and fixes the sign. The times before that are covered by intervals, on
each of which balls show the sign. So a first failure is found even at t = 10^30.

Where several λ share the greatest modulus and differ by d-th roots of unity, each residue of t
modulo d is a series of its own, in which they merge. Any other tie is left undecided: whether such
a sequence stays positive is an open problem in general.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from flint import acb, acb_poly, arb, fmpq, fmpq_mat, fmpq_poly

from eaexact import unit_costs
from eaexact.budget import Cost, progress
from eaexact.errors import LimitError
from eaexact.values.precision import precision

TRIED_BITS = (128, 1024, 8192)  # A sum that cancels, or two moduli that are close, need the more.
MOST_SECTIONS = 60  # A longer period is not looked for.
MOST_INTERVALS = 200_000
# Where no ball tells its sign, an exact coefficient is computed up to this time.
LATEST_EXACT = 512


class _Unclear(Exception):
    """Balls of this precision do not show the sign. The leading terms may have this period."""

    def __init__(self, period: int = 1) -> None:
        self.period = period


class _Term(NamedTuple):
    """polynomial(t) base^t."""

    base: acb
    polynomial: acb_poly


def first_negative(top: fmpq_poly, bottom: fmpq_poly, in_sections: bool = True) -> int | None:
    """The least t at which top/bottom has a negative coefficient. `LimitError` if undecided.

    The series of (100 - t)/2^t:

    >>> first_negative(fmpq_poly([400, -202]), fmpq_poly([2, -1]) ** 2)
    101
    """
    if top.is_zero():
        return None
    common = top.gcd(bottom)
    top, bottom = top // common, bottom // common
    regular = max(top.degree() - bottom.degree() + 1, 0)  # From here on, u is its sum of terms.
    for time, coefficient in enumerate(_coefficients(top, bottom, regular)):
        if coefficient < 0:
            return time
    if bottom.degree() == 0:
        return None
    for bits in TRIED_BITS:
        seconds = bottom.degree() ** 3 * bits * unit_costs.SECONDS_PER_POLE_STEP
        Cost(seconds).require(f"finding the {bottom.degree():,} poles of a tail")
        try:
            with precision(bits):
                return _Series(top, bottom).first_negative(regular)
        except _Unclear as unclear:
            if in_sections and unclear.period > 1:
                return _by_sections(top, bottom, unclear.period)
    raise LimitError("no one term of the tail was shown to outweigh the others")


def _coefficients(top: fmpq_poly, bottom: fmpq_poly, count: int) -> list[fmpq]:
    """The first so many, by Newton's iteration for the reciprocal."""
    bits = count**2 * bottom.numer().height_bits()
    Cost(bits * unit_costs.SECONDS_PER_EXACT_TAIL_BIT, bits / 1e9).require("the exact tail")
    inverse = fmpq_poly([1 / bottom[0]])
    known = 1
    while known < count:
        known = min(2 * known, count)
        inverse = inverse.mul_low(2 - bottom.mul_low(inverse, known), known)
    series = top.mul_low(inverse, count)
    return [series[time] for time in range(count)]


def _by_sections(top: fmpq_poly, bottom: fmpq_poly, period: int) -> int | None:
    """The denominator is made a polynomial in z^period, so the numerator parts by residues."""
    common = math.prod(
        (_with_roots_raised(factor, period) ** order for factor, order in bottom.factor()[1]),
        start=fmpq_poly([1]),
    )
    widened = top * (common(fmpq_poly([0] * period + [1])) // bottom)
    failures = []
    for residue in range(period):
        section = fmpq_poly(widened.coeffs()[residue::period])
        found = first_negative(section, common, in_sections=False)
        if found is not None:
            failures.append(period * found + residue)
    return min(failures, default=None)


def _with_roots_raised(polynomial: fmpq_poly, exponent: int) -> fmpq_poly:
    """The characteristic polynomial of multiplying by z^exponent, modulo this one."""
    degree = polynomial.degree()
    images = (fmpq_poly([0] * (exponent + k) + [1]) % polynomial for k in range(degree))
    return fmpq_mat([[image[k] for k in range(degree)] for image in images]).charpoly()


class _Series:
    """The terms of u(t), each divided by the t-th power of the leading base."""

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly) -> None:
        self.top = top
        self.bottom = bottom
        self._exact: list[fmpq] = []
        terms = [
            _term(top, bottom, pole, order)
            for factor, order in bottom.factor()[1]
            for pole, _ in factor.numer().complex_roots()
        ]
        self.leader = max(terms, key=lambda term: abs(term.base).mid())
        radius = abs(self.leader.base)
        self.period = _period([term.base for term in terms if not abs(term.base) < radius])
        self.others = [
            _Term(term.base / radius, term.polynomial) for term in terms if term is not self.leader
        ]
        if self.period > 1:
            raise _Unclear(self.period)
        is_positive = self.leader.base.imag.is_zero() and self.leader.base.real > 0
        self.has_leader = is_positive and all(abs(term.base) < 1 for term in self.others)
        self.leader = _Term(self.leader.base / radius, self.leader.polynomial)

    def first_negative(self, time: int) -> int | None:
        """An interval grows while the sign on it is plain, and shrinks when it is not."""
        stride = 1
        most = MOST_INTERVALS if self.has_leader else LATEST_EXACT
        for done in range(most):
            if done % 8 == 0 and self.has_leader and self._is_positive_from(time):
                return None
            progress("following the tail", done, most)
            Cost(done * len(self.others) * unit_costs.SECONDS_PER_TAIL_TERM).require("the tail")
            if self._value(time, time + stride - 1) > 0:
                time += stride
                stride *= 2
            elif stride > 1:
                stride = max(stride // 4, 1)
            elif self._is_negative(time):
                return time
            else:
                time += 1
        raise _Unclear

    def _value(self, first: int, last: int) -> arb:
        """A ball that holds u(t) over the leading base^t, for every t from first to last."""
        times = acb(arb(first).union(arb(last)))
        total = arb(0)
        for base, polynomial in (self.leader, *self.others):
            if self.has_leader and polynomial is self.leader.polynomial:
                powers = acb(1)
            elif first == last:
                powers = base**first
            elif base.imag.is_zero() and base.real > 0:
                powers = acb((base.real**first).union(base.real**last))
            else:
                powers = acb(arb(0, 1), arb(0, 1)) * (abs(base) ** first).max(abs(base) ** last)
            total += (polynomial(times) * powers).real
        return total

    def _is_negative(self, time: int) -> bool:
        value = self._value(time, time)
        if value < 0 or value >= 0:
            return bool(value < 0)
        if time > LATEST_EXACT:
            raise _Unclear
        if time >= len(self._exact):
            self._exact = _coefficients(self.top, self.bottom, 2 * time + 1)
        return bool(self._exact[time] < 0)

    def _is_positive_from(self, time: int) -> bool:
        """Over the leading term, each other is at most |c| t^k r^t. That falls from t = k/log(1/r)
        on, so if their sum is then too small to matter, it stays so."""
        *lower, leading = self.leader.polynomial.coeffs()
        t = arb(max(time, 1))
        rest = sum((abs(c) * t ** (j - len(lower)) for j, c in enumerate(lower)), arb(0))
        for base, polynomial in self.others:
            if not polynomial.degree() - len(lower) <= -t * abs(base).log():
                return False
            sizes = (abs(c) * t ** (j - len(lower)) for j, c in enumerate(polynomial.coeffs()))
            rest += sum(sizes) * abs(base) ** time
        return time > 0 and bool(rest < leading.real)


def _term(top: fmpq_poly, bottom: fmpq_poly, pole: acb, order: int) -> _Term:
    """With w = 1 - z/pole, the function is a series in w over w^order, and the coefficient of z^t
    in w^-j is C(t + j - 1, j - 1) / pole^t."""

    def in_w(polynomial: fmpq_poly, count: int) -> list[acb]:
        found = []
        for k in range(count):
            found.append(acb_poly(polynomial)(pole) * (-pole) ** k / math.factorial(k))
            polynomial = polynomial.derivative()
        return found

    above = in_w(top, order)
    below = in_w(bottom, 2 * order)[order:]
    series: list[acb] = []
    for k in range(order):
        series.append((above[k] - sum(series[i] * below[k - i] for i in range(k))) / below[0])
    if not all(coefficient.is_finite() for coefficient in series) or series[0].contains(0):
        raise _Unclear
    polynomial = acb_poly([])
    binomial = acb_poly([1])
    for j, coefficient in enumerate(reversed(series), 1):
        polynomial += binomial * coefficient
        binomial *= acb_poly([1, acb(1) / j])
    return _Term(1 / pole, polynomial)


def _period(bases: list[acb]) -> int:
    """A d for which all their d-th powers seem positive, or else 1. Any d would be sound."""
    turns = [math.atan2(float(b.imag.mid()), float(b.real.mid())) / math.tau for b in bases]
    nearest = [Fraction(turn).limit_denominator(MOST_SECTIONS) for turn in turns]
    period = math.lcm(*(fraction.denominator for fraction in nearest))
    fits = period <= MOST_SECTIONS and all((base**period).imag.contains(0) for base in bases)
    return period if fits else 1
