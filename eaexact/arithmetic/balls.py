"""Balls: a midpoint and a radius, with the true value always inside.

The scalars are FLINT's `arb`. Work is done with more bits than the digits need, and an answer is
given only if its ball is narrow enough. If it is not, the question is run again with more bits.
"""

from __future__ import annotations

import math
from contextlib import AbstractContextManager
from fractions import Fraction

from flint import arb, arb_poly

from eaexact import unit_costs
from eaexact.arithmetic.answers import Ball
from eaexact.arithmetic.protocol import (
    Arithmetic,
    Array,
    Imprecise,
    Scalar,
    TooNarrow,
    refuse_floats,
    refuse_symbols,
)
from eaexact.budget import Cost
from eaexact.errors import LimitError
from eaexact.values.expressions import Value, enclose, sign
from eaexact.values.precision import precision

GUARD = 64  # The bits of working precision beyond those wanted, at the first try.
MAX_GUARD = 40_000  # A ball that stays wide with this many probably holds an exact zero.
ROUNDING_BITS = 7  # These keep the radius below a hundredth of the last digit.
MAX_DIGITS_FROM_FLOATS = 8  # A bound on all the rounding of floats leaves no more.


class Balls(Arithmetic):
    """Certifies so many digits. With `literal_floats`, a computed float counts as exact."""

    name = "digits"
    zero = arb(0)
    one = arb(1)
    rounds = False
    bulk_speedup = 5

    def __init__(self, digits: int, guard: int = GUARD, literal_floats: bool = False) -> None:
        self.digits = digits
        self.guard = guard
        self.literal_floats = literal_floats
        self.wanted = math.ceil(digits * math.log2(10)) + ROUNDING_BITS  # The bits of an answer.
        self.bits = self.wanted + guard
        self.first_try = guard == GUARD

    def rational(self, value: Fraction) -> Scalar:
        return self.number(value)

    def number(self, value: Value) -> Scalar:
        refuse_symbols(value, "certified digits")
        if not self.literal_floats:
            refuse_floats(value)
        return enclose(value, self.bits) if sign(value) else self.zero

    def working(self) -> AbstractContextManager[object]:
        return precision(self.bits)

    def narrow(self, ball: arb) -> arb:
        """The ball, if it has all the digits that are wanted."""
        if not ball.rel_accuracy_bits() >= self.wanted:
            raise Imprecise("its ball stays wide")
        return ball

    def answer(self, scalar: Scalar) -> Ball:
        return Ball.around(self.narrow(scalar), self.digits)

    def widened(self, trouble: TooNarrow) -> Arithmetic:
        if not isinstance(trouble, Imprecise):
            return super().widened(trouble)
        if self.guard > MAX_GUARD:
            raise LimitError(
                f"no digits could be certified with {self.bits} bits, as {trouble}",
                "the answer may be exactly zero, so ask for it exactly",
            ) from None
        return self.finer()

    def finer(self) -> Balls:
        """About three times the bits, so that all the earlier tries cost less than the last."""
        return Balls(self.digits, self.bits + 2 * self.guard, self.literal_floats)

    def with_spare_bits(self, bits: int) -> Balls:
        return Balls(self.digits, self.guard + bits, self.literal_floats)

    def convolve(self, left: Array, right: Array) -> Array:
        return self.array((arb_poly(left.tolist()) * arb_poly(right.tolist())).coeffs())

    def hull(self, left: Scalar, right: Scalar) -> Scalar:
        return left.union(right)

    def bounds_tolerance(self) -> float | None:
        # A later try means that the bounds were too wide, and more bits will not narrow them.
        if self.digits > MAX_DIGITS_FROM_FLOATS or not self.first_try:
            return None
        return 2.0 ** -(self.wanted + 8)  # The spare bits leave room for the rounding.

    def between(self, low: float, high: float, error: float) -> Scalar:
        return arb(low).union(arb(high)) * arb(1, error)

    def build_cost(self, entries: float, height: float) -> Cost:
        seconds = (
            unit_costs.SECONDS_PER_BALL_ENTRY
            + self.bits**1.4 * unit_costs.SECONDS_PER_BALL_ENTRY_BIT
        )
        size = unit_costs.BYTES_PER_BALL + self.bits / unit_costs.RATIO_BALL_BITS_TO_BYTES
        return Cost(entries * seconds, entries * size / 1e9)

    def solve_cost(self, states: float, height: float) -> Cost:
        # Floats do the cubic part of the work, and balls only check residuals.
        words = self.bits / 64
        seconds = (
            unit_costs.SECONDS_PER_BALL_SOLVE_ENTRY
            + words**2.4 * unit_costs.SECONDS_PER_BALL_SOLVE_WORD
        )
        size = unit_costs.BYTES_PER_BALL + words * unit_costs.BYTES_PER_BALL_SOLVE_WORD
        return Cost(states**2 * seconds, states**2 * size / 1e9)

    def product_cost(self, entries: float, height: float) -> float:
        seconds = (
            unit_costs.SECONDS_PER_BALL_PRODUCT
            + self.bits**1.5 * unit_costs.SECONDS_PER_BALL_PRODUCT_BIT
        )
        return unit_costs.SECONDS_PER_BALL_ARRAY_CALL + entries * seconds
