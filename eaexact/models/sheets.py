"""A list or a matrix of numbers from CSV text, as spreadsheets save it.

Headings and labels are told from data by not being numbers, so a sheet holds no symbols.
"""

import csv
import io
import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import Any

from eaexact.arithmetic.parsing import parse
from eaexact.arithmetic.reading import about
from eaexact.arithmetic.values import Value, symbols_of
from eaexact.errors import InputError, brief

Cells = list[list[str]]
_VALUES = re.compile(r"(?i)fitness|energ|(rank.)?weight|count|probabilit|value|f(\(.*\))?$")
_TOTAL = re.compile(r"(?i)(total|sum|mean|average)\b")
_NO_SYMBOLS = "a CSV file holds numbers only, so write symbols in the model file"


def read_sheet(text: str, matrix: bool) -> list[Any]:
    cells = read_cells(text)
    if not matrix:
        return [read_cell(cell, f"value {i}") for i, cell in enumerate(_list(cells))]
    return [
        [read_cell(cell, f"row {i}, column {j}") for j, cell in enumerate(row)]
        for i, row in enumerate(_matrix(cells))
    ]


def read_cells(text: str) -> Cells:
    """The table, without a title above it. Where semicolons part the cells, as they do wherever
    the comma is the decimal mark, commas become points."""
    text = re.sub(r"\Asep=.\s*\n", "", text)
    unquoted = re.sub(r'"[^"]*"', "", text)
    delimiter = next((mark for mark in ";\t" if mark in unquoted), ",")
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise InputError(f"it is not CSV: {error}") from None
    if delimiter == ";" and re.search(r"\d,\d", text):
        if grouped := re.search(r"\d+\.\d[\d,]*", text):
            raise InputError(f"it has decimal commas, so {grouped[0]} is unclear: use one mark")
        rows = [[cell.replace(",", ".") for cell in row] for row in rows]
    filled = [{j: cell.strip() for j, cell in enumerate(row) if cell.strip()} for row in rows]
    if any(len(row) > 1 for row in filled):
        filled = list(dropwhile(_is_title, filter(None, filled)))
    used = [i for i, row in enumerate(filled) if row]
    if not used:
        raise InputError("it is empty")
    # In a single row or column, a gap may be a missing value.
    filled, columns = filled[used[0] : used[-1] + 1], sorted(set().union(*filled))
    if len(filled) == 1:
        columns = list(range(columns[0], columns[-1] + 1))
    if len(filled) * len(columns) > 4 * sum(map(len, filled)) + 100:
        raise InputError("most of its cells are empty: write every value, zeros too")
    return [[row.get(j, "") for j in columns] for row in filled]


def _is_title(row: dict[int, str]) -> bool:
    return len(row) == 1 and not _is_number(*row.values())


def _list(cells: Cells) -> list[str]:
    """One row or one column, perhaps with a heading; or a column of a table with headings."""
    if len(cells) == 1 or len(cells[0]) == 1:
        line = [cell for row in cells for cell in row]
        return line[1:] if _is_heading(line[0]) else line
    headings, *rows = cells
    if any(map(_is_number, headings[1:])):
        if len(headings) == 2:
            raise InputError(
                f"in {brief(','.join(headings))} the comma may be a decimal mark or part a label "
                "from a value: write decimals with a point, or give both columns a heading"
            )
        raise InputError(
            f"it has {len(cells)} rows of {len(headings)} cells, but a list is one row, one "
            "column, or a column of a table with headings"
        )
    columns = [list(column) for column in zip(*rows, strict=True)]
    named = [j for j, heading in enumerate(headings) if _VALUES.match(heading)]
    if not named and len(columns) == 2 and _are_labels(columns[0]):
        named = [1]
    if len(named) != 1:
        raise InputError(
            f"which of {brief(', '.join(headings))} holds the values? Head that column, and no "
            "other, with fitness, energy, weight, count, probability or value"
        )
    values = columns.pop(*named)
    _check_order(columns[0])
    return values


def _are_labels(column: Sequence[str]) -> bool:
    return all(cell.isdigit() for cell in column) or not any(map(_is_number, column))


def _matrix(cells: Cells) -> Cells:
    """A square, perhaps with labels above it, to its left or both."""
    height, width = len(cells), len(cells[0])
    cornered = not cells[0][0] or not _is_number(cells[0][0])
    if height == width > 1 and cornered:
        above, beside = cells[0][1:], [row[0] for row in cells[1:]]
        if list(map(_plain, above)) != list(map(_plain, beside)):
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


def _plain(label: str) -> str:
    """Without what a spreadsheet adds to a whole number."""
    return re.sub(r"(?<=\d)(\.0*)?(E\+00)?$", "", label)


def _in_order(labels: Sequence[str]) -> bool:
    """Whether they count up from 0 or 1, or are bit strings, which may have lost leading zeros."""
    plain, count = [_plain(label).lstrip("0") or "0" for label in labels], len(labels)
    orders = (
        map(str, range(count)),
        map(str, range(1, count + 1)),
        map("{:b}".format, range(count)),
    )
    return any(plain == list(order) for order in orders)


def _check_order(labels: Sequence[str]) -> None:
    if total := next(filter(_TOTAL.match, labels), None):
        raise InputError(f"its row {brief(total)} would be read as a value: remove it")
    if any(_plain(label).isdigit() for label in labels) and not _in_order(labels):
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


def read_cell(cell: str, place: str) -> Value:
    with about(place):
        if not cell:
            raise InputError("the cell is empty: write every value, zeros too")
        if re.fullmatch("0[01]+", cell):
            raise InputError(f"{cell} looks like a bit string, not a value")
        value = parse(cell[:-1]) / 100 if cell.endswith("%") else parse(cell)
        if symbols_of(value):
            raise InputError(f"{brief(cell)} is not a number; {_NO_SYMBOLS}")
        return value
