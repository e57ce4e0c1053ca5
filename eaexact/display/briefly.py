"""Any value in one short line, for a notebook.

Nothing here is for programs or files, and nothing is asked of a model. What is left out is marked:
a rounded number by ≈, and missing entries or text by …. A class that knows a better line for itself
has a method `_in_brief()`.
"""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import MISSING, Field, fields, is_dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from eaexact.arithmetic.answers import Exact
from eaexact.display.cells import (
    LONG_FRACTION,
    Cell,
    has_domain,
    kind_of,
    rounded,
    short_text,
    to_digits,
)
from eaexact.errors import brief
from eaexact.wording import Worded, in_words

WIDTH = 200  # This many characters make a line.
MAX_ITEMS = 8  # A container shows so many of its entries,
MAX_DEPTH = 3  # and only within so many other containers.
LARGEST_DENOMINATOR = 9999  # Among other numbers, a fraction past this is easier as a decimal.
MAX_BALL_DIGITS = 30
_ADDRESS = re.compile(r" (object )?at 0x[0-9A-Fa-f]+")
_PLAIN = (str, int, type(None))


def briefly(thing: Any, width: int = WIDTH, depth: int = 0) -> str:
    """One line of at most `width` characters. At the `depth` 0, text has no quotes.

    >>> briefly({"short": Fraction(1, 3), "long": Fraction(1, 3**50), "many": list(range(99))})
    "{'short': 1/3, 'long': ≈1.3929555691e-24, 'many': [0, 1, 2, 3, 4, 5, 6, 7, … 99 in all]}"
    """
    if kind_of(thing):
        return _answer(thing, width)
    line = " ".join(_line(thing, width, depth).splitlines())
    if len(line) <= width:
        return line
    # A number that was cut would read as another, so the cut is made between words if it can be.
    kept = line[: width - 1]
    return (kept.rpartition(" ")[0] or kept) + "…"


def needs_decimal(cell: Cell) -> bool:
    """Whether it is a fraction that is too long to be read at a glance."""
    if kind_of(cell) != "exact":
        return False
    return cell.denominator > LARGEST_DENOMINATOR or abs(cell) >= LONG_FRACTION


def as_decimal(number: Fraction) -> str:
    """It is marked unless it is the number itself.

    >>> as_decimal(Fraction(1, 8)), as_decimal(Fraction(1, 3))
    ('0.125', '≈0.333333333333')
    """
    decimal = rounded(number)
    is_whole = "e" not in decimal and Fraction(decimal) == number
    return decimal if is_whole else "≈" + decimal


def _answer(answer: Cell, width: int) -> str:
    if isinstance(answer, Fraction):
        return as_decimal(answer) if needs_decimal(answer) else str(Exact.of(answer))
    if kind_of(answer) == "ball":
        return str(to_digits(answer, MAX_BALL_DIGITS))
    if not has_domain(answer):
        return short_text(answer)
    if kind_of(answer) == "formula" and not answer.symbols:  # It is a number, such as exp(-1/2).
        return "≈" + rounded(answer)
    return str(answer._within(width))


def _line(thing: Any, width: int, depth: int) -> str:
    if isinstance(thing, Worded):
        return in_words(thing)
    if isinstance(thing, str):
        return repr(thing) if depth else thing
    if isinstance(thing, int):
        return brief(thing, width)
    if depth > MAX_DEPTH:
        return "…"
    if hasattr(type(thing), "_in_brief"):
        return thing._in_brief()
    return by_parts(thing, width, depth)


def by_parts(thing: Any, width: int = WIDTH, depth: int = 0) -> str:
    """A container by its entries, a record by its fields, and a function by its name."""

    def inner(part: Any) -> str:
        return briefly(part, width, depth + 1)

    if isinstance(thing, np.ndarray) and thing.ndim:
        return briefly(list(thing), width, depth)
    if isinstance(thing, np.generic):
        return briefly(thing.item(), width, depth)
    if named := fields_of(thing):
        parts = (f"{name}={inner(value)}" for name, value in named.items())
        return f"{type(thing).__name__}({_listed(parts, len(named))})"
    if isinstance(thing, Mapping):
        pairs = (f"{inner(key)}: {inner(value)}" for key, value in thing.items())
        return f"{{{_listed(pairs, len(thing))}}}"
    if isinstance(thing, tuple) and len(thing) == 1:
        return f"({inner(thing[0])},)"
    for kind, brackets in ((list, "[{}]"), (tuple, "({})"), (Set, "{{{}}}")):
        if isinstance(thing, kind):
            return brackets.format(_listed(map(inner, thing), len(thing)))
    if callable(thing) and hasattr(thing, "__name__"):
        return str(thing.__name__)
    if is_dataclass(thing) and hasattr(type(thing).__repr__, "__wrapped__"):
        return f"{type(thing).__name__}()"  # Every field is at its default.
    return _ADDRESS.sub("", repr(thing))


def _listed(items: Iterable[str], count: int) -> str:
    first = ", ".join(islice(items, MAX_ITEMS))
    return first if count <= MAX_ITEMS else f"{first}, … {count:,} in all"


def fields_of(thing: Any) -> dict[str, Any]:
    """Those of a named tuple, or those of a dataclass that are not at their defaults. A dataclass
    that writes itself in its own way has none."""
    if isinstance(thing, tuple) and hasattr(thing, "_fields"):
        return dict(zip(thing._fields, thing, strict=True))
    # The `repr` that a dataclass generates is wrapped, to guard against recursion.
    if not (is_dataclass(type(thing)) and hasattr(type(thing).__repr__, "__wrapped__")):
        return {}
    values = {part: getattr(thing, part.name) for part in fields(thing) if part.repr}
    return {part.name: value for part, value in values.items() if not _is_default(part, value)}


def _is_default(part: Field[Any], value: object) -> bool:
    """Other things than plain ones go by identity, since a formula's `==` may be long work."""
    if part.default is MISSING:
        return False
    return value is part.default or (isinstance(value, _PLAIN) and value == part.default)
