"""Real numbers that may or may not be fractions, such as the eigenvalues of a rational matrix.

Each can be enclosed as narrowly as is wanted, and can tell whether it is a fraction. That is enough
to find the least of several: a fraction and an irrational differ, so their balls part in the end.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from flint import acb, arb, fmpq, fmpq_poly, fmpz_poly

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.rationals import Rationals
from eaexact.caching import cached_property
from eaexact.errors import LimitError
from eaexact.values.precision import precision

FIRST_BITS = 32  # So many tell most numbers apart.


class NoExactForm(LimitError):
    """The answer is no fraction or formula. With no symbols, the driver gives digits instead."""

    def __init__(self, problem: str = "no one formula is known for this eigenvalue") -> None:
        super().__init__(problem, "give any symbols values, and use a built-in arithmetic")


class Algebraic(Protocol):
    def ball(self, bits: int) -> arb:
        """An enclosure that shrinks to the number as the bits grow."""

    @property
    def fraction(self) -> fmpq | None:
        """The number, or None if it is proved to be irrational."""


@dataclass(frozen=True)
class Known:
    fraction: fmpq

    def ball(self, bits: int) -> arb:
        with precision(bits):
            return arb(self.fraction)


def is_rational(ar: Arithmetic) -> bool:
    """Whether the scalars are FLINT's fractions, whose eigenvalues can be found exactly."""
    return isinstance(ar, Rationals)


def rising_bits() -> Iterator[int]:
    return (FIRST_BITS << doublings for doublings in count())


def least_fraction(numbers: Sequence[Algebraic]) -> fmpq:
    """The least of the numbers. If that is irrational, it raises `NoExactForm`."""
    bits = FIRST_BITS
    while True:
        balls = [number.ball(bits) for number in numbers]
        with precision(bits):
            ceiling = min(ball.upper() for ball in balls)
        numbers = [n for n, ball in zip(numbers, balls, strict=True) if not ball > ceiling]
        fractions = [n.fraction for n in numbers if n.fraction is not None]
        if not fractions:
            raise NoExactForm
        if len(fractions) == len(numbers):
            return min(fractions)
        bits *= 2


@dataclass(frozen=True, eq=False)
class CircleGap:
    """1 - r, where r is the greatest modulus of a root of an irreducible polynomial.

    >>> CircleGap(fmpz_poly([1, 1, 4])).fraction, CircleGap(fmpz_poly([1, 1, 3])).fraction
    (1/2, None)
    """

    polynomial: fmpz_poly

    def _roots(self) -> list[acb]:
        return [root for root, _ in self.polynomial.complex_roots()]

    def ball(self, bits: int) -> arb:
        with precision(bits):
            moduli = [abs(root) for root in self._roots()]
            low = max(modulus.lower() for modulus in moduli)
            return 1 - low.union(max(modulus.upper() for modulus in moduli))

    @cached_property
    def fraction(self) -> fmpq | None:
        """Reflection in the circle of radius r takes x to r²/conj(x), and fixes a root on it. If r
        is rational, the reflected polynomial shares that root, and so it shares them all. None is
        outside the circle, so all are on it, and r follows from their product."""
        coefficients = self.polynomial.coeffs()
        degree = len(coefficients) - 1
        product = abs(fmpq(coefficients[0], coefficients[-1]))
        radius = fmpq(product.p.root(degree), product.q.root(degree))
        if degree == 1:
            return 1 - radius
        if radius**degree != product:
            return None
        scaled = fmpq_poly(self.polynomial)(fmpq_poly([0, radius])).coeffs()
        return 1 - radius if scaled == scaled[::-1] and self._all_at(radius) else None

    def _all_at(self, radius: fmpq) -> bool:
        """The reflection of a root is a root. If it can be no other, the root is on the circle."""
        for bits in rising_bits():
            with precision(bits):
                roots = self._roots()
                images = [arb(radius**2) / root.conjugate() for root in roots]
                if not all(map(acb.overlaps, roots, images)):
                    return False
                if all(sum(map(image.overlaps, roots)) == 1 for image in images):
                    break
        return True
