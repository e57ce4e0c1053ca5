"""A uniform draw whose value is left open, and narrowed each time that it is compared.

Suppose that u is known to lie in [low, high), where it is uniform. Then `u < c`, for c inside, is
a coin of probability (c - low) / (high - low), and afterwards u is uniform on one side of c. So
code that only compares u has finitely many paths, each with an exact probability.

The same holds for `scale * u + shift`, and for rounding, which is a search by comparisons. Any
other use needs the value of u, and the script is told that it has lost track.
"""

from __future__ import annotations

import math
import numbers
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq

from eaexact.testing.intercept.places import Place
from eaexact.testing.intercept.script import Script

Terms = tuple[fmpq, fmpq]  # These are the scale and the shift.
Operation = Callable[..., Any]

ZERO = fmpq(0)
ONE = fmpq(1)
HALF = fmpq(1, 2)
FLOAT_NOISE = fmpq(1, 2**48)  # This is sixteen units in a float's last place.
OFF_MIDDLE = 0.383  # Code is apt to compare with the middle or a quarter of a range for equality.
ALL_DECIMALS = 330  # Rounding to so many decimals changes no float.
_WITHOUT_OBJECTS: dict[np.ufunc, Operation] = {
    np.isnan: lambda _: np.False_,
    np.isinf: lambda _: np.False_,
    np.isfinite: lambda _: np.True_,
    np.fabs: abs,
    np.divmod: divmod,
    np.modf: lambda draw: (draw - math.trunc(draw), float(math.trunc(draw))),
}


class UniformRange:
    """What is known so far of one draw from [0, 1)."""

    __slots__ = ("drawn", "high", "low", "script")

    def __init__(self, script: Script, drawn: Place | None) -> None:
        self.script = script
        self.drawn = drawn
        self.low = ZERO
        self.high = ONE

    def point(self) -> float:
        """A short decimal inside the range, on which the path can be replayed."""
        width = float(self.high - self.low)
        digits = 2 - math.floor(math.log10(width)) if width else ALL_DECIMALS
        return round(float(self.low) + OFF_MIDDLE * width, digits)


def _affine(rule: Callable[[fmpq, fmpq, fmpq, fmpq], Terms | None], plain: Operation) -> Any:
    """The method for an operation on `a u + b` and `c u + d`.

    `rule(a, b, c, d)` gives the terms of the result, or None if it is not of that form.
    """

    def method(self: OpenUniform, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        terms = self._terms(other)
        result = rule(self.scale, self.shift, *terms) if terms else None
        if result is None:
            return plain(self._value("combines a uniform draw in a way that is not linear"), other)
        scale, shift = result
        return OpenUniform(self.range, scale, shift) if scale else float(shift)

    return method


def _comparison(plain: Operation, below: bool, above: bool) -> Any:
    """The method for a comparison, which gives `below` or `above` on either side of the other."""

    def method(self: OpenUniform, other: Any) -> Any:
        if not isinstance(other, numbers.Number):
            return NotImplemented
        if type(other) is not OpenUniform and isinstance(other, float) and not math.isfinite(other):
            return plain(0.0, other)
        terms = self._terms(other)
        if terms is None:
            both = type(other) is OpenUniform
            use = "two uniform draws" if both else f"a uniform draw with a {type(other).__name__}"
            return plain(self._value(f"compares {use}"), other)
        scale, shift = terms
        if self.scale == scale:  # The draw cancels.
            return plain(self.shift, shift)
        if below == above:  # Equality has probability zero.
            return below
        return below if self._under(self.scale - scale, shift) else above

    return method


def _valued(plain: Operation, use: str) -> Any:
    """The method for an operation that needs the draw's value."""
    return lambda self, *others: plain(self._value(use), *others)


def _swapped(plain: Operation) -> Operation:
    return lambda left, right: plain(right, left)


class OpenUniform:
    """`scale * u + shift`. It is no subclass of float, whose value C code would read unseen."""

    __slots__ = ("range", "scale", "shift")

    def __init__(self, known: UniformRange, scale: fmpq = ONE, shift: fmpq = ZERO) -> None:
        self.range = known
        self.scale = scale
        self.shift = shift

    @property  # type: ignore[misc]  # That of object can also be set.
    def __class__(self) -> type:
        """A float to `isinstance`; but not to Fraction, which would then ask for its value."""
        return OpenUniform if sys._getframe(1).f_globals.get("__name__") == "fractions" else float

    def _value(self, use: str) -> float:
        """Some value with which the run can go on, once the script has lost track."""
        self.range.script.lose(use, self.range.drawn)
        return float(self.scale) * self.range.point() + float(self.shift)

    def _terms(self, other: Any) -> Terms | None:
        """The other operand as `c u + d` in this same draw u, if it can be written so."""
        if type(other) is OpenUniform:
            return (other.scale, other.shift) if other.range is self.range else None
        value = self.range.script.read(other)
        return None if value is None else (ZERO, value)

    def _under(self, scale: fmpq, limit: fmpq) -> bool:
        """Whether `scale * u + shift < limit`. Equality has probability zero."""
        known = self.range
        cut = (limit - self.shift) / scale
        slack = ZERO
        if known.script.rounded:
            # Doubtful floats that agree to within rounding are one threshold, with nothing between.
            slack = FLOAT_NOISE * (abs(limit) + abs(self.shift)) / abs(scale)
        if cut - slack <= known.low:
            lower = False
        elif cut + slack >= known.high:
            lower = True
        else:
            lower = known.script.coin((cut - known.low) / (known.high - known.low))
            if lower:
                known.high = cut
            else:
                known.low = cut
        return lower == (scale > 0)  # A negative scale reverses the inequality.

    def __floor__(self) -> int:
        """By bisection among the whole numbers that are still possible."""
        known = self.range
        least, most = sorted(self.scale * end + self.shift for end in (known.low, known.high))
        first = int(least.floor())
        last = int(most.ceil()) - 1
        known.script.check_width(last - first + 1)
        while first < last:
            middle = (first + last + 1) // 2
            if self._under(self.scale, fmpq(middle)):
                last = middle - 1
            else:
                first = middle
        return first

    def __ceil__(self) -> int:
        return self.__floor__() + 1  # It is a whole number with probability zero.

    def __trunc__(self) -> int:
        floor = self.__floor__()
        return floor + 1 if floor < 0 else floor

    def __round__(self, digits: int | None = None) -> Any:
        if digits is None:
            return math.floor(self + HALF)
        return float(round(self * fmpq(10) ** digits) / fmpq(10) ** digits)

    def rint(self) -> float:
        """What NumPy rounds an array of objects with."""
        return float(round(self))

    def round(self, decimals: int = 0, out: None = None) -> float:
        """What `numpy.round` calls."""
        return round(self, decimals)

    def clip(self, least: Any = None, most: Any = None, out: None = None) -> Any:
        """What `numpy.clip` calls."""
        raised = self if least is None else np.maximum(self, least)
        return raised if most is None else np.minimum(raised, most)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **named: Any) -> Any:
        """NumPy applies Python's operators to an array of objects, but lacks that for a few."""
        scalars = all(isinstance(one, numbers.Number) for one in inputs)
        if ufunc in _WITHOUT_OBJECTS and scalars and method == "__call__" and not named:
            return _WITHOUT_OBJECTS[ufunc](*inputs)
        arrays = (np.array(one, object) if type(one) is OpenUniform else one for one in inputs)
        return getattr(ufunc, method)(*arrays, **named)

    def __divmod__(self, other: Any) -> tuple[float, Any]:
        return self // other, self % other

    def __floordiv__(self, other: Any) -> float:
        return float(math.floor(self / other))

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __neg__(self) -> OpenUniform:
        return OpenUniform(self.range, -self.scale, -self.shift)

    def __abs__(self) -> OpenUniform:
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return True

    def _itself(self, *_: Any) -> OpenUniform:
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.float64(self._value(f"takes .{name} of a uniform draw")), name)

    __int__ = __trunc__
    __pos__ = __copy__ = __deepcopy__ = item = _itself
    __lt__ = _comparison(operator.lt, True, False)
    __le__ = _comparison(operator.le, True, False)
    __gt__ = _comparison(operator.gt, False, True)
    __ge__ = _comparison(operator.ge, False, True)
    __eq__ = _comparison(operator.eq, False, False)
    __ne__ = _comparison(operator.ne, True, True)
    __add__ = __radd__ = _affine(lambda a, b, c, d: (a + c, b + d), operator.add)
    __sub__ = _affine(lambda a, b, c, d: (a - c, b - d), operator.sub)
    __rsub__ = _affine(lambda a, b, c, d: (c - a, d - b), _swapped(operator.sub))
    __mul__ = __rmul__ = _affine(lambda a, b, c, d: None if c else (a * d, b * d), operator.mul)
    __truediv__ = _affine(lambda a, b, c, d: None if c else (a / d, b / d), operator.truediv)
    __rtruediv__ = _valued(_swapped(operator.truediv), "divides by a uniform draw")
    __rfloordiv__ = _valued(_swapped(operator.floordiv), "divides by a uniform draw")
    __rmod__ = _valued(_swapped(operator.mod), "divides by a uniform draw")
    __pow__ = _valued(operator.pow, "takes a power of a uniform draw")
    __rpow__ = _valued(_swapped(operator.pow), "takes a power of a uniform draw")
    __float__ = _valued(
        float, "needs the value of a uniform draw, as float(), math.log() and float arrays do"
    )
    __hash__ = _valued(hash, "hashes a uniform draw")
    __repr__ = _valued(repr, "prints a uniform draw")
    __format__ = _valued(format, "prints a uniform draw")
    __reduce_ex__ = _valued(lambda value, _: (float, (value,)), "pickles a uniform draw")
