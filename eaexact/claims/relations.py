"""Comparing two sides that are numbers, or two functions at one point.

A relation is a set of signs that left - right may have. What exact sides share is cancelled first.
The rest is enclosed ever more tightly, until one sign is left. If even the tightest enclosure holds
zero, SymPy may show that the difference is zero, as for log 4 - 2 log 2. The relation is decided if
the signs that remain possible lie all inside its set, or all outside it.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.claims.findings import Assignment, Doubt, Refuted
from eaexact.claims.sides import Side, field_holding, quotient_of
from eaexact.errors import InputError, LimitError
from eaexact.formulas.quotients import Quotient
from eaexact.values.expressions import ZERO, Expr

ENCLOSURE_BITS = (128, 1024, 16384)  # No enclosure proves equality, so three are enough to try.
TOLERANCE_BITS = 4096  # This resolves tolerances down to about 10^-1000.


@dataclass(frozen=True)
class Relation:
    """The signs that left minus right may have, and how to write that it has another."""

    signs: tuple[int, ...]
    denial: str

    def require(self, left: Side, right: Side, point: Assignment | None = None) -> None:
        """Raises Refuted or Doubt unless it holds: at the point, if the sides have symbols."""
        where = ""
        try:
            if point:
                where = "at " + "".join(f"{name} = {value}, " for name, value in point.items())
                left = left.at(point)
                right = right.at(point)
            if self._holds(left, right):
                return
        except (InputError, Doubt) as trouble:
            raise Doubt(f"{where}{trouble}") from None
        message = f"{where}{left} {self.denial} {right}"
        if 0 in self.signs and str(left) == str(right):
            message += ", in later digits"
        raise Refuted(message, point) if point else Refuted(message)

    def reversed(self) -> Relation:
        """The relation with its sides swapped."""
        signs = tuple(sorted(-sign for sign in self.signs))
        return Relation(signs, self.denial.translate(str.maketrans("<>≤≥", "><≥≤")))

    def _holds(self, left: Side, right: Side) -> bool:
        if left.special is UNDEFINED or right.special is UNDEFINED:
            if self is EQUAL:
                return left.special is right.special
            raise Doubt("a side is undefined")
        possible = _possible_signs(left, right)
        if possible.issubset(self.signs):
            return True
        if possible.isdisjoint(self.signs):
            return False
        raise Doubt(f"the digits of {left} and {right} do not tell them apart")


EQUAL = Relation((0,), "≠")
LESS = Relation((-1,), "≥")
AT_MOST = Relation((-1, 0), ">")
GREATER = Relation((1,), "≤")
AT_LEAST = Relation((0, 1), "<")


def require_within(tolerance: Fraction, left: Side, right: Side) -> None:
    """Returns if all numbers in the two enclosures are that close. It is refuted if no two of
    them are, and otherwise in doubt."""
    if left.symbols or right.symbols:
        raise InputError("only numbers can be close", "give the symbols values")
    if left.special is not None or right.special is not None:
        EQUAL.require(left, right)
        return
    left_low, left_high = left.bounds(TOLERANCE_BITS)
    right_low, right_high = right.bounds(TOLERANCE_BITS)
    if max(left_low - right_high, right_low - left_high) > tolerance:
        raise Refuted(f"{left} and {right} are too far apart")
    if max(left_high - right_low, right_high - left_low) > tolerance:
        raise Doubt(f"{left} and {right} have too few digits to tell how close they are")


def difference(left: Side, right: Side) -> Side:
    """left - right in lowest terms, on their common domain. Both are exact and finite."""
    field = field_holding(left, right)
    a = left.within(field)
    b = right.within(field)
    gap = field.zero if a == b else a - b  # Comparing costs far less than subtracting.
    symbols = left.symbols | right.symbols
    return Side(quotient_of(field, gap, symbols, left.conditions + right.conditions))


def _possible_signs(left: Side, right: Side) -> set[int]:
    """The signs that the difference of two sides without symbols may have, as far as is known."""
    exact = left.finite and right.finite
    if exact and any(isinstance(side.value, Quotient) for side in (left, right)):
        # What the two have in common cancels exactly, before any ball is made. Balls must do
        # alone for exp(1.000001) and exp(1), which are too high powers of one generator.
        try:
            left, right = difference(left, right), Side(ZERO)
        except LimitError:
            exact = False
        if exact and not left.function.numerator:
            return {0}
    for bits in ENCLOSURE_BITS:
        left_low, left_high = left.bounds(bits)
        right_low, right_high = right.bounds(bits)
        can_be = {
            -1: left_low < right_high,
            0: left_low <= right_high and right_low <= left_high,
            1: left_high > right_low,
        }
        possible = {sign for sign, can in can_be.items() if can}
        if len(possible) == 1:
            return possible
    return {0} if exact and simplifies_to_zero(left) else possible


def simplifies_to_zero(side: Side) -> bool:
    """Whether SymPy knows a relation among the side's irrational parts, such as log 4 = 2 log 2,
    that makes it zero. Equality then rests on SymPy, once the callers' balls find no difference."""
    if all(isinstance(each, Expr) and each.op == "symbol" for each in side.generators):
        return False
    import sympy

    numerator = sympy.numer(side.to_sympy()).expand()
    return bool(numerator == 0 or sympy.simplify(numerator) == 0)
