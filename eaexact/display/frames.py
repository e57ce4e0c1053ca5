"""Tables as pandas data frames. pandas is optional, so it is imported only here, and late."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from eaexact.arithmetic.answers import SMALLEST_FLOAT, Ball
from eaexact.display.cells import Cell, is_minus_infinity, kind_of, to_float
from eaexact.errors import InputError, LimitError

DataFrame = Any


def require_pandas() -> Any:
    """The module. Call this before the work, so that none is wasted."""
    try:
        import pandas
    except ImportError:
        raise InputError("to_pandas needs pandas", "run `pip install pandas`") from None
    return pandas


def to_frame(columns: Mapping[str, Sequence[Cell]], exact: bool) -> DataFrame:
    """With `exact` the answers stay as they are. Otherwise a column becomes floats if it can."""
    pandas = require_pandas()

    def series(cells: Sequence[Cell]) -> Any:
        if not exact:
            return pandas.Series(_in_floats(cells))
        # pandas would make floats of ints that stand beside an infinity or a blank.
        is_mixed = len(set(map(type, cells))) > 1
        return pandas.Series(list(cells), dtype=object if is_mixed else None)

    return pandas.DataFrame({name: series(cells) for name, cells in columns.items()})


def _in_floats(cells: Sequence[Cell]) -> list[Cell]:
    """A column stays as it is if it has a symbol, or a number that no float can hold.

    >>> from fractions import Fraction
    >>> _in_floats([Fraction(1, 4), math.inf]), _in_floats([Fraction(1, 10**400)])[0] > 0
    ([0.25, inf], True)
    """
    if any(getattr(cell, "symbols", ()) for cell in cells if kind_of(cell) == "formula"):
        return list(cells)
    try:
        return list(map(_as_float, cells))
    except LimitError:
        return list(cells)


def _as_float(cell: Cell) -> Cell:
    """A label stays as it is, and what is undefined becomes NaN."""
    kind = kind_of(cell)
    if kind in (None, "float"):
        return cell
    if kind == "infinite":
        return -math.inf if is_minus_infinity(cell) else math.inf
    number = to_float(cell)
    if abs(number) < SMALLEST_FLOAT and (cell.midpoint if isinstance(cell, Ball) else cell) != 0:
        raise LimitError("a number is too small for a float")
    return number
