"""The plain data that questions return: exact fractions, balls, and the absence of a value.

None of them turns doubt into certainty: a ball meets only exact numbers, shows only the digits
that it knows, and compares as true, false or UNDECIDED.
"""

from __future__ import annotations

import decimal
import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq, fmpz

from eaexact.errors import InputError, LimitError, brief
from eaexact.values.expressions import Numeric, Value, nodes, symbols_of, to_arb
from eaexact.values.precision import precision
from eaexact.values.reading import read_integer, read_value

MAX_DIGITS = 100_000
IRRATIONAL_DIGITS = 30  # An answer that is asked for exactly, but has no exact form, gets these.
SMALLEST_FLOAT = 1e-307  # Below this a float starts to lose digits.
LARGEST_FLOAT = 1e308
AMPLE_BITS_PER_DIGIT = 4  # This is rounded up, so that a conversion loses nothing.
FORMAT_DIGITS = 40  # An exact answer is formatted from a ball with so many digits to spare.
WHOLE_FRACTION_DIGITS = 30  # A notebook shows a fraction whole if it has no more digits in all,
WHOLE_BALL_DIGITS = 100  # and a ball if it has no more than these.
SHOWN_DIGITS = 12  # A longer number is rounded to these, which is about what floats are good to.
MAX_EXPANDED_EXPONENT = 10**6  # A Decimal with a larger one would be too long as a Fraction.


class Undecided(ArithmeticError):
    """An undecided comparison or an undefined value was used as if it were true or false.

    >>> import eaexact as ea
    >>> try:
    ...     bool(ea.UNDECIDED)
    ... except ea.Undecided as error:
    ...     print(error)
    this is undecided: neither true nor false
    """


class Absent(Enum):
    """What stands for no value. Test for one with `is`, since it is neither true nor false.

    UNDEFINED is a ratio 0/0, such as a mean given an arrival that is impossible. UNDECIDED is a
    comparison of overlapping balls.

    >>> import eaexact as ea
    >>> stuck = ea.Chain.from_rows(lambda state: {state: 1}, 0, lambda state: state == 1)
    >>> stuck.hitting_time().conditional_mean is ea.UNDEFINED
    True
    """

    UNDEFINED = "undefined"
    UNDECIDED = "undecided"

    def __bool__(self) -> bool:
        raise Undecided(f"this is {self.value}: neither true nor false")

    def __repr__(self) -> str:
        return str(self.value)

    __str__ = __repr__


UNDEFINED = Absent.UNDEFINED
UNDECIDED = Absent.UNDECIDED


def read_digits(digits: Numeric | None, float: object) -> int | None:
    """The number of digits asked for, once the two ways of asking for numbers are checked."""
    if float not in (True, False, None):
        raise InputError(f"float is True or False, not {brief(float)}")
    if digits is not None and float:
        raise InputError("ask for digits or for floats, not both")
    return None if digits is None else read_integer(digits, "digits", 1, MAX_DIGITS)


def is_numeric(given: Any) -> bool:
    """Whether it is meant as a number, so that failing to read it is an error."""
    if hasattr(given, "free_symbols"):  # It is SymPy's.
        return any(atom.is_Float for atom in given.atoms())
    return isinstance(given, numbers.Number | str | arb) or hasattr(given, "_mpi_")


def read_certain(given: Numeric) -> Value:
    """A value that may enter a certain result. A float of any library counts only as the short
    number that was typed. Any other has been rounded, by an amount that nobody knows."""
    value = read_value(given)
    rounded = [node for node in nodes(value) if node.op == "float"]
    if rounded:
        raise InputError(
            f"the float {brief(rounded[0])} is neither a short decimal nor a small fraction",
            "pass a Fraction, or text such as 'exp(1)' or '1/3'",
        )
    return value


def _typed(number: float) -> Fraction | float:
    """The short number that a float stands for, or the float itself if there is none."""
    value = read_value(number) if math.isfinite(number) else number
    return value if isinstance(value, Fraction) else number


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """What Fraction copies without the gcd, which is slow for long numbers."""

    numerator: int
    denominator: int


class Exact(Fraction):
    """A Fraction that prints at any length, and compares with 3.6 as with 18/5.

    >>> Exact(18, 5) == 3.6, f"{Exact(1, 3):.25f}"
    (True, '0.3333333333333333333333333')
    """

    __slots__ = ()

    @classmethod
    def of(cls, number: fmpq | fmpz | Fraction | int) -> Exact:
        """The same rational, from any type that keeps it in lowest terms."""
        # The type checker cannot see that `_LowestTerms` is registered as a Rational.
        return cls(_LowestTerms(int(number.numerator), int(number.denominator)))  # type: ignore

    def __str__(self) -> str:
        top = str(fmpz(self.numerator))
        return top if self.denominator == 1 else f"{top}/{fmpz(self.denominator)}"

    def __repr__(self) -> str:
        return f"Fraction({fmpz(self.numerator)}, {fmpz(self.denominator)})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For a notebook: a long fraction as its decimal and its size."""
        top, bottom = (len(str(fmpz(abs(part)))) for part in self.as_integer_ratio())
        if top + bottom <= WHOLE_FRACTION_DIGITS:
            printer.text(repr(self))
            return
        size = f"{top:,} digits" if self.denominator == 1 else f"{top:,} over {bottom:,} digits"
        printer.text(f"≈{self:.{SHOWN_DIGITS}g} (exactly: {size})")

    def __format__(self, spec: str, /) -> str:
        return formatted(self, spec, self._in_decimals)

    def _in_decimals(self, digits: int) -> Ball:
        """A ball whose midpoint rounds to fewer digits just as the fraction does.

        The midpoint is the fraction cut off, and then a last digit that is 0 only if nothing was
        cut. So it is a tie exactly when the fraction is one, which no binary number can say.
        """
        if not self:
            return Ball(Decimal(0), Decimal(0), digits)
        top, bottom = fmpz(abs(self.numerator)), fmpz(self.denominator)
        places = digits + 2 - int((top.bit_length() - bottom.bit_length()) * math.log10(2))
        scale = fmpz(10) ** abs(places)
        kept, rest = divmod(top * scale, bottom) if places > 0 else divmod(top, bottom * scale)
        midpoint = (10 * kept + int(rest > 0)) * (-1 if self < 0 else 1)
        return Ball(Decimal(f"{midpoint}e{-places - 1}"), Decimal(f"1e{-places}"), digits)

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, numbers.Number):
            return NotImplemented  # Fraction would hand a symbol its float.
        return _staying_exact(Fraction.__pow__)(self, exponent)

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (_LowestTerms(self.numerator, self.denominator),)


def _plain(other: Any) -> Any:
    """Fraction would multiply by a NumPy integer as it is, and wrap round."""
    return int(other) if isinstance(other, np.integer) else other


def _staying_exact(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Exact, *others: Any) -> Any:
        result = operation(self, *map(_plain, others))
        return Exact.of(result) if isinstance(result, Fraction) else result

    return method


def _comparing(relation: Callable[[Any, Any], Any]) -> Callable[[Exact, Any], Any]:
    def method(self: Exact, other: Any) -> Any:
        return relation(self, _typed(other) if isinstance(other, float) else _plain(other))

    return method


# Fraction's own operators return plain Fractions, and compare with a float's binary value.
_ARITHMETIC = "add radd sub rsub mul rmul truediv rtruediv floordiv mod neg pos abs"
for _name in _ARITHMETIC.split():
    setattr(Exact, f"__{_name}__", _staying_exact(getattr(Fraction, f"__{_name}__")))
for _name in ("eq", "lt", "le", "gt", "ge"):
    setattr(Exact, f"__{_name}__", _comparing(getattr(Fraction, f"__{_name}__")))

_NUMERIC = re.compile(r"(?:\.(?P<places>[0-9]+))?(?P<style>[eEfFgG%])$")  # This ends a format.


def formatted(exact: object, spec: str, enclosed: Callable[[int], Any]) -> str:
    """An exact answer in any format, given `enclosed(digits)`, a ball around it."""
    numeric = _NUMERIC.search(spec)
    if not numeric:
        return format(str(exact), spec)
    digits = FORMAT_DIGITS + int(numeric["places"] or 0)
    ball = enclosed(digits)
    # A fixed-point format shows every digit before the point too, which may use up the spare ones.
    fixed_point = isinstance(ball, Ball) and numeric["style"] in "fF%"
    if fixed_point and ball.midpoint.adjusted() >= FORMAT_DIGITS // 4:
        ball = enclosed(digits + ball.midpoint.adjusted())
    return str(ball) if ball is UNDEFINED else format(ball, spec)


def _decimal(mantissa: fmpz, exponent: fmpz) -> Decimal:
    if abs(exponent) > decimal.MAX_EMAX // 2:
        raise LimitError("the answer's exponent has too many digits to be written down")
    return Decimal(f"{mantissa}e{exponent}")


def _with_infinity(operation: Callable[[Any, Any], Any], ball: Ball, infinity: float) -> Any:
    """Beside infinity only the sign of a ball can matter, and often not even that."""
    if_positive = operation(1, infinity)
    if_negative = operation(-1, infinity)
    if if_positive == if_negative:
        return if_positive
    if not ball:
        return UNDEFINED
    return if_positive if ball > 0 else if_negative


def _on_balls(operation: Callable[[Any, Any], Any]) -> Callable[[Ball, Any], Any]:
    """An operation of FLINT's balls, as a method that takes another Ball or an exact number."""

    def method(self: Ball, other: Any) -> Any:
        if isinstance(other, float) and math.isinf(other):
            return _with_infinity(operation, self, other)
        if hasattr(other, "conditions"):  # A Formula takes the operation over, with its domain.
            return NotImplemented
        if not isinstance(other, Ball):
            try:
                other = read_certain(other)
            except InputError:
                if is_numeric(other):
                    raise
                return NotImplemented
            if symbols_of(other):
                raise InputError(
                    f"a ball cannot meet the symbols of {brief(other)}", "give numbers"
                )
        with precision(AMPLE_BITS_PER_DIGIT * self.digits + 64):
            that = other.to_arb() if isinstance(other, Ball) else to_arb(other)
            result = operation(self.to_arb(), that)
            if not isinstance(result, arb):
                return result
            if not result.is_finite():
                raise Undecided("a divisor's ball contains zero, or a power is not real")
            known_digits = int(result.rel_accuracy_bits() * math.log10(2)) - 1
            return Ball.around(result, max(0, min(self.digits, known_digits)))

    return method


def _three_valued(yes: bool, no: bool) -> bool | Absent:
    """From whether a relation certainly holds, and whether it certainly fails."""
    if yes or no:
        return bool(yes)
    return UNDECIDED


@dataclass(frozen=True, eq=False)
class Ball:
    """A number within `radius` of `midpoint`, good to `digits` significant digits.

    Comparisons give True, False or UNDECIDED. Arithmetic gives a ball that holds the true result.

    Args:
        midpoint: The centre.
        radius: The true value is no further from the centre.
        digits: How many significant digits are certain.

    >>> import eaexact as ea
    >>> ball = ea.BoltzmannTournament(size=4, classes=3).hitting_time(digits=10).mean
    >>> print(ball)
    1.864077670
    >>> ball < 2, ball == "192/103", "192/103" in ball
    (True, undecided, True)
    """

    midpoint: Decimal
    radius: Decimal
    digits: int

    @classmethod
    def around(cls, ball: arb, digits: int) -> Ball:
        """One of FLINT's balls in decimals, with a radius that covers their rounding.

        Args:
            ball: The ball.
            digits: How many digits the caller knows it to have.

        >>> print(Ball.around(arb(1) / 3, 5))
        0.33333
        """
        midpoint, radius, exponent = ball.mid_rad_10exp(digits + 1)
        return cls(_decimal(midpoint, exponent), _decimal(radius, exponent), digits)

    def to_arb(self) -> arb:
        """A ball of FLINT's that holds this one, at FLINT's working precision.

        >>> Ball.around(arb(1) / 3, 5).to_arb().contains(arb(1) / 3)
        True
        """
        return arb(f"{self.midpoint} +/- {self.radius}")

    def __contains__(self, number: Numeric) -> bool:
        value = read_certain(number)
        moderate = (
            max(abs(self.midpoint.adjusted()), abs(self.radius.adjusted())) < MAX_EXPANDED_EXPONENT
        )
        if isinstance(value, Fraction) and moderate:
            return abs(value - Fraction(self.midpoint)) <= Fraction(self.radius)
        with precision(AMPLE_BITS_PER_DIGIT * self.digits + 256):
            ball, point = self.to_arb(), to_arb(value)
            return bool(_three_valued(ball.contains(point), not ball.overlaps(point)))

    __lt__ = _on_balls(lambda a, b: _three_valued(a < b, a >= b))
    __le__ = _on_balls(lambda a, b: _three_valued(a <= b, a > b))
    __gt__ = _on_balls(lambda a, b: _three_valued(a > b, a <= b))
    __ge__ = _on_balls(lambda a, b: _three_valued(a >= b, a < b))
    __eq__ = _on_balls(lambda a, b: _three_valued(a == b, a != b))
    __ne__ = _on_balls(lambda a, b: _three_valued(a != b, a == b))
    __add__ = __radd__ = _on_balls(lambda a, b: a + b)
    __mul__ = __rmul__ = _on_balls(lambda a, b: a * b)
    __sub__ = _on_balls(lambda a, b: a - b)
    __rsub__ = _on_balls(lambda a, b: b - a)
    __truediv__ = _on_balls(lambda a, b: a / b)
    __rtruediv__ = _on_balls(lambda a, b: b / a)
    _op_priority = 11  # This makes SymPy leave `x * ball` to the ball.

    def __pow__(self, exponent: Any) -> Ball:
        return _on_balls(pow)(self, read_certain(exponent))

    def __abs__(self) -> Ball:
        return -self if self.midpoint < 0 else self

    def __neg__(self) -> Ball:
        return Ball(self.midpoint.copy_negate(), self.radius, self.digits)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> float:
        rounded = float(self.midpoint)
        if self.midpoint and not SMALLEST_FLOAT < abs(rounded) < LARGEST_FLOAT:
            raise OverflowError(f"{self.midpoint:.3e} is past the range of floats")
        return rounded

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        import mpmath

        return mpmath.mp.make_mpf(mpmath.libmp.from_str(str(self.midpoint), bits, rounding))

    def to_mpmath(self) -> Any:
        """The midpoint with all its digits, whatever mpmath's working precision is.

        >>> float(Ball.around(arb(1) / 4, 5).to_mpmath())
        0.25
        """
        return self._mpmath_(AMPLE_BITS_PER_DIGIT * self.digits + 32, "n")

    def _sympy_(self) -> Any:
        import sympy

        return sympy.Float(self.to_mpmath(), max(self.digits, 1))

    def __format__(self, spec: str) -> str:
        """Refuses to show digits that are not known."""
        numeric = _NUMERIC.search(spec)
        if not numeric:
            return format(str(self), spec)
        if self.radius and not numeric["places"]:
            return format(Decimal(str(self)), spec) if self.digits else str(self)
        if self.radius:
            shown = Decimal(format(self.midpoint, numeric[0]).replace("%", "e-2"))
            last_place = int(shown.as_tuple().exponent)
            if self.radius.adjusted() >= last_place:
                raise InputError(f"only {self.digits} digits are known, too few for {spec!r}")
        return format(self.midpoint, spec)

    def __str__(self) -> str:
        if not self.digits:
            return f"[{self.midpoint:.3g} +/- {self.radius:.3g}]"
        context = decimal.Context(self.digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
        return format(context.plus(self.midpoint), "g") if self.midpoint else "0"

    def __repr__(self) -> str:
        return f"Ball({self.midpoint:g} +/- {self.radius:g})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For a notebook: very many digits as the first few and their number."""
        if self.digits <= WHOLE_BALL_DIGITS:
            printer.text(repr(self))
            return
        printer.text(f"≈{self.midpoint:.{SHOWN_DIGITS}g} ({self.digits:,} certified digits)")
