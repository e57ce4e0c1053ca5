"""A list or a matrix of numbers from CSV text, as spreadsheets save it.

Headings and labels are told from data by not being numbers, so a sheet holds no symbols.
"""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from eaexact.arithmetic.parsing import parse
from eaexact.arithmetic.reading import about
from eaexact.arithmetic.values import Value, symbols_of
from eaexact.errors import InputError, brief

Cells = list[list[str]]
_NO_SYMBOLS = "a CSV file holds numbers only, so write symbols in the model file"


def read_sheet(text: str, matrix: bool) -> list[Any]:
    cells = _cells(text)
    if not matrix:
        return [_number(cell, f"value {i}") for i, cell in enumerate(_list(cells))]
    return [
        [_number(cell, f"row {i}, column {j}") for j, cell in enumerate(row)]
        for i, row in enumerate(_matrix(cells))
    ]


def _cells(text: str) -> Cells:
    """Without empty rows and columns at the edges. Where semicolons part the cells, as they do
    wherever the comma is the decimal mark, commas become points."""
    text = re.sub(r"\Asep=.\s*\n", "", text)
    delimiter = ";" if ";" in re.sub(r'"[^"]*"', "", text) else ","
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise InputError(f"it is not CSV: {error}") from None
    rows = [
        [cell.strip().replace(",", ".") if delimiter == ";" else cell.strip() for cell in row]
        for row in rows
    ]
    filled = [(i, j) for i, row in enumerate(rows) for j, cell in enumerate(row) if cell]
    if not filled:
        raise InputError("it is empty")
    (top, bottom), (left, right) = (
        (min(side), max(side) + 1) for side in zip(*filled, strict=True)
    )
    if (bottom - top) * (right - left) > 4 * len(filled) + 100:
        raise InputError("most of its cells are empty: write every value, zeros too")
    return [(row + [""] * right)[left:right] for row in rows[top:bottom]]


def _list(cells: Cells) -> list[str]:
    """One row or one column, perhaps with a heading; or labels and values under two headings."""
    if len(cells) == 1 or len(cells[0]) == 1:
        line = [cell for row in cells for cell in row]
        return line[1:] if _is_heading(line[0]) else line
    if len(cells[0]) == 2 and _is_heading(cells[0][1]):
        _check_order([label for label, _ in cells[1:]])
        return [value for _, value in cells[1:]]
    if len(cells[0]) == 2:
        raise InputError(
            f"in {brief(','.join(cells[0]))} the comma may be a decimal mark or part a label from "
            "a value: write decimals with a point, or give both columns a heading"
        )
    raise InputError(
        f"it has {len(cells)} rows of {len(cells[0])} cells, but a list is one row, one column, "
        "or a column of labels and a column of values"
    )


def _matrix(cells: Cells) -> Cells:
    """A square, perhaps with labels above it, to its left or both."""
    height, width = len(cells), len(cells[0])
    cornered = not cells[0][0] or not _is_number(cells[0][0])
    if height == width > 1 and cornered:
        above, beside = cells[0][1:], [row[0] for row in cells[1:]]
        if above != beside:
            raise InputError(
                f"{brief(cells[0][0])} is no number, so the first row and column must be the "
                f"same labels in the same order, and they are not; {_NO_SYMBOLS}"
            )
        _check_order(above)
        return [row[1:] for row in cells[1:]]
    if height == width + 1 and (cornered or _in_order(cells[0])):
        return cells[1:]
    if width == height + 1 and (cornered or _in_order([row[0] for row in cells])):
        return [row[1:] for row in cells]
    return cells


def _in_order(labels: Sequence[str]) -> bool:
    """Whether they count up from 0 or 1, or are bit strings, which may have lost leading zeros."""
    plain, count = [label.lstrip("0") or "0" for label in labels], len(labels)
    orders = (
        map(str, range(count)),
        map(str, range(1, count + 1)),
        map("{:b}".format, range(count)),
    )
    return any(plain == list(order) for order in orders)


def _check_order(labels: Sequence[str]) -> None:
    if all(label.isdigit() for label in labels) and not _in_order(labels):
        raise InputError(
            f"its labels run {brief(', '.join(labels))}, but values are read in order: "
            "sort it by label, with none missing"
        )


def _is_number(cell: str) -> bool:
    return bool(re.match(r"[-+−(.\s]*(\d|(exp|log|ln|sqrt)\()", cell))


def _is_heading(cell: str) -> bool:
    if _is_number(cell):
        return False
    if not re.search(r"[^\W\d]{3}|[(\[]", cell):
        raise InputError(
            f"{brief(cell)} may be a heading or a symbol: use a word as a heading; {_NO_SYMBOLS}"
        )
    return True


def _number(cell: str, place: str) -> Value:
    with about(place):
        if not cell:
            raise InputError("the cell is empty: write every value, zeros too")
        value = parse(cell[:-1]) / 100 if cell.endswith("%") else parse(cell)
        if symbols_of(value):
            raise InputError(f"{brief(cell)} is not a number; {_NO_SYMBOLS}")
        return value
