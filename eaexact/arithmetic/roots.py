"""The real roots of an integer polynomial, each alone in an interval with rational ends.

By Descartes' rule of signs, a polynomial has at most as many positive roots as its coefficients
have changes of sign, and the two counts differ by an even number. A change of variable takes any
interval to the positive axis. So an interval with no change has no root, one with one change has
one root, and any other is halved. All steps are exact.

No library will do. FLINT, from Python, finds all the complex roots, and SymPy's isolation runs on
Python's integers. At high degree both are several times slower than looking in one interval here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import fmpq_poly, fmpz_poly

from eaexact.jobs.long_calls import interruptibly
from eaexact.values.expressions import to_fmpq
from eaexact.values.polynomial_sizes import factoring_seconds

_SHIFT = fmpz_poly([1, 1])  # Composing with it replaces x by x + 1.


@dataclass(frozen=True)
class Root:
    """The only root of an irreducible polynomial strictly between `low` and `high`, or the
    rational root `low == high`. It has this `multiplicity` in the polynomial asked about."""

    coefficients: tuple[int, ...]  # They are the minimal polynomial's, constant first.
    low: Fraction
    high: Fraction
    multiplicity: int

    @property
    def rational(self) -> bool:
        return self.low == self.high

    @property
    def polynomial(self) -> fmpz_poly:
        return fmpz_poly(list(self.coefficients))

    def narrowed(self, width: Fraction) -> Root:
        """The same root in an interval at most this wide."""
        polynomial = self.polynomial
        low, high = self.low, self.high
        below = sign_at(polynomial, low)
        while high - low > width:
            middle = (low + high) / 2
            if sign_at(polynomial, middle) == below:
                low = middle
            else:
                high = middle
        return Root(self.coefficients, low, high, self.multiplicity)

    def halved(self) -> Root:
        return self.narrowed((self.high - self.low) / 2)


def sign_at(polynomial: fmpz_poly, point: Fraction) -> int:
    value = polynomial(to_fmpq(point))
    return (value > 0) - (value < 0)


def real_roots(
    polynomial: fmpz_poly, low: Fraction | None = None, high: Fraction | None = None
) -> list[Root]:
    """The distinct roots strictly between `low` and `high` (None is no bound), rising. Their
    closed intervals touch neither each other nor the bounds.

    >>> (root,) = real_roots(fmpz_poly([-2, 0, 1]), low=Fraction(0))
    >>> near = root.narrowed(Fraction(1, 100))
    >>> float(near.low), float(near.high)
    (1.4140625, 1.421875)
    """
    if polynomial.is_zero():
        raise ValueError("every number is a root of the zero polynomial")
    sizes = [abs(int(c)) for c in polynomial.coeffs()]
    # By Cauchy's bound, no root is as large as 1 + max|c| / |leading c|.
    bound = Fraction(2 ** (max(sizes) // sizes[-1] + 2).bit_length())
    low = -bound if low is None else low
    high = bound if high is None else high
    if low >= high or _sign_changes(_on_unit_interval(polynomial, low, high)) == 0:
        return []
    roots = []
    for factor, multiplicity in _factors_with_roots(polynomial, low, high):
        coefficients = tuple(map(int, factor.coeffs()))
        if len(coefficients) == 2:
            point = Fraction(-coefficients[0], coefficients[1])
            spans = [(point, point)] if low < point < high else []
        else:
            spans = list(_isolate(factor, low, high))
        roots += [Root(coefficients, a, b, int(multiplicity)) for a, b in spans]
    return _separated(roots, low, high)


def _separated(roots: list[Root], low: Fraction, high: Fraction) -> list[Root]:
    """The roots in order, each narrowed until it has a gap on both sides."""
    while True:
        roots.sort(key=lambda root: root.low)
        # Gap i lies between roots i - 1 and i.
        starts = [low, *(root.high for root in roots)]
        ends = [*(root.low for root in roots), high]
        closed = [i for i in range(len(roots) + 1) if starts[i] >= ends[i]]
        crowded = {neighbour for i in closed for neighbour in (i - 1, i)}
        if not crowded:
            return roots
        roots = [root.halved() if i in crowded else root for i, root in enumerate(roots)]


def _factors_with_roots(
    polynomial: fmpz_poly, low: Fraction, high: Fraction
) -> Iterator[tuple[fmpz_poly, int]]:
    """Irreducible factors and their powers. Factoring costs more than all else, so a squarefree
    part with no root in the interval is left out."""

    def factors(method: Callable[[fmpz_poly], Any], of: fmpz_poly) -> list[tuple[fmpz_poly, int]]:
        return interruptibly("factoring a formula", factoring_seconds(of), method, of)[1]

    for part, multiplicity in factors(fmpz_poly.factor_squarefree, polynomial):
        if next(_isolate(part, low, high), None):
            yield from ((factor, multiplicity) for factor, _ in factors(fmpz_poly.factor, part))


def _on_unit_interval(polynomial: fmpz_poly, low: Fraction, high: Fraction) -> fmpz_poly:
    """A multiple of p(low + (high - low) x)."""
    return fmpq_poly(polynomial)(fmpq_poly([to_fmpq(low), to_fmpq(high - low)])).numer()


def _sign_changes(polynomial: fmpz_poly) -> int:
    """A bound on the number of roots in (0, 1), which is exact if it is 0 or 1.

    Those roots are the positive ones of (x + 1)^n p(1/(x + 1)): p reversed, and then shifted.
    """
    signs = [c > 0 for c in fmpz_poly(polynomial.coeffs()[::-1])(_SHIFT).coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))


def _isolate(
    polynomial: fmpz_poly, low: Fraction, high: Fraction
) -> Iterator[tuple[Fraction, Fraction]]:
    """An interval for each root. The halving ends only if no root is repeated."""
    waiting = [(_on_unit_interval(polynomial, low, high), low, high)]
    while waiting:
        part, a, b = waiting.pop()
        changes = _sign_changes(part)
        if changes == 1:
            yield a, b
        elif changes:
            degree = part.degree()
            middle = (a + b) / 2
            # The left half is 2^n p(x/2), and the right half is that, shifted.
            left = fmpz_poly([c << (degree - i) for i, c in enumerate(part.coeffs())])
            if left(1) == 0:
                yield middle, middle
            waiting += [(left(_SHIFT), middle, b), (left, a, middle)]


def simplest_between(low: Fraction | None, high: Fraction | None) -> Fraction:
    """The rational of least denominator strictly between the two. None is no bound.

    While no integer lies between them, both ends share a term of their continued fractions.

    >>> simplest_between(Fraction(3, 10), Fraction(2, 5))
    Fraction(1, 3)
    """
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    if low is None or low < 0:
        assert high is not None
        return -simplest_between(-high, None if low is None else -low)
    quotients = []
    while high is not None and low // 1 + 1 >= high:
        whole = low // 1
        quotients.append(whole)
        # Taking reciprocals of the fractional parts swaps the ends.
        low, high = 1 / (high - whole), None if low == whole else 1 / (low - whole)
    point = Fraction(low // 1 + 1)
    for whole in reversed(quotients):
        point = whole + 1 / point
    return point
