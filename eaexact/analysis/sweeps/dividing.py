"""A sweep's answers divided by an expression in its parameters, such as `bits*log(bits)`.

A quotient promises no more than its answer did. A fraction over a rational stays a fraction, and
over an irrational it becomes certified digits. Digits stay digits, and floats stay floats.
"""

import math
from collections.abc import Collection, Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

from flint import arb

from eaexact.analysis.sweeps.tables import GENERATION, Columns
from eaexact.arithmetic.answers import (
    AMPLE_BITS_PER_DIGIT,
    LARGEST_FLOAT,
    SMALLEST_FLOAT,
    UNDEFINED,
    Ball,
    Exact,
    read_certain,
)
from eaexact.display.cells import Cell, kind_of
from eaexact.driver.choosing import DEFAULT_DIGITS
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.values.expressions import Numeric, Value, sign, substitute, symbols_of, text, to_arb
from eaexact.values.precision import precision
from eaexact.values.reading import about, read_value

SPARE_BITS = 256  # A divisor may lose so many to cancellation before its digits fall short.


def read_divisor(given: Numeric, names: Collection[str]) -> Value:
    """The expression, whose symbols must be among these names. It is parsed, and never run."""
    with about("the divisor"):
        divisor = read_certain(given)
        if unknown := symbols_of(divisor) - set(names):
            raise UnknownWord("parameter", min(unknown), names)
    return divisor


def divisor_at(divisor: Value, at: Mapping[str, Any]) -> Value:
    """Its value at a point."""
    bindings = {}
    for name in symbols_of(divisor):
        with about(f"the divisor's {name}"):
            bindings[name] = read_certain(at[name])
            if symbols_of(bindings[name]):
                raise InputError(f"{brief(at[name])} is no number")
    place = ", ".join(f"{name}={text(bindings[name])}" for name in sorted(bindings))
    with about(f"the divisor at {place}"):
        return read_value(substitute(divisor, bindings))


def divided(columns: Columns, divisor: Value, at: Mapping[str, Any]) -> Columns:
    """Each cell over the divisor, which may hold the generation as well as the parameters."""
    generations = columns.get(GENERATION, [None])
    if GENERATION in symbols_of(divisor):
        values = [divisor_at(divisor, {GENERATION: t, **at}) for t in generations]
    else:
        values = [divisor_at(divisor, at)] * len(generations)
    return {
        name: cells if name == GENERATION else list(map(quotient, cells, values))
        for name, cells in columns.items()
    }


def quotient(answer: Cell, divisor: Value) -> Cell:
    """One answer over a number. Over zero it is undefined.

    >>> quotient(Exact(3), read_value(2)), str(quotient(Exact(1), read_value("log(2)")))
    (Fraction(3, 2), '1.44269504088896')
    """
    if isinstance(answer, Integral) and not isinstance(answer, bool):
        answer = Exact(int(answer))
    kind = kind_of(answer)
    if kind is None:
        raise InputError(f"only numbers can be divided, not {brief(answer)}")
    side = sign(divisor)
    if side is None:
        raise LimitError(f"the divisor {brief(text(divisor))} cannot be told from zero")
    if side == 0 or kind == "undefined":
        return UNDEFINED
    if kind == "infinite":
        return answer if side > 0 else -answer
    if kind == "float":
        return _in_floats(answer, divisor)
    if kind == "exact" and not isinstance(divisor, Fraction):
        return _in_digits(answer, divisor) if answer else Exact(0)
    return answer / divisor


def _in_digits(number: Fraction, divisor: Value) -> Ball:
    with precision(AMPLE_BITS_PER_DIGIT * DEFAULT_DIGITS + SPARE_BITS):
        ball = to_arb(number) / to_arb(divisor)
        if ball.rel_accuracy_bits() < AMPLE_BITS_PER_DIGIT * DEFAULT_DIGITS:
            raise LimitError(f"the divisor {brief(text(divisor))} is too close to zero")
        return Ball.around(arb(ball), DEFAULT_DIGITS)


def _in_floats(number: float, divisor: Value) -> float:
    """The divisor itself may be past the range of floats, as 2^bits is."""
    if not number:
        return 0.0
    found = float(_in_digits(Fraction(number), divisor).midpoint)
    if not (math.isfinite(found) and SMALLEST_FLOAT < abs(found) < LARGEST_FLOAT):
        raise LimitError("a quotient is past the range of floats", "sweep with digits")
    return found
