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
LISTS = (
    *("fitness", "fitness_by_ones", "rank_weights", "energies", "weights"),
    *("start_counts", "start_law"),
)
MATRICES = ("matrix", "mutation")
_VALUES = re.compile(r"(?i)fitness|energ|(rank.)?weight|count|probabilit|value|f(\(.*\))?$")
_TOTAL = re.compile(r"(?i)(total|sum|mean|average)\b")
_MISSING = re.compile(r"(?i)#\w\S*[!?]|#N/A|Err:\d+|(nan|[-+]?inf|infinity|none|null|true|false)$")
_NO_NUMBER = {  # what the parser would take for one
    r"0[01]+": "a bit string",
    r"\d+([-/])\d+\1\d+|\d+-\d+": "a date",
    r"\([\d.]+\)": "an accountant's negative number",
}
_NO_SYMBOLS = "a CSV file holds numbers only, so write symbols in the model file"


def read_sheet(text: str, key: str) -> list[Any]:
    cells = read_cells(text)
    if key not in MATRICES:
        labels, values = _list(cells)
        _check_order(labels)
        if key == "fitness_by_ones" and labels[:1] == ["1"]:
            raise InputError("its labels begin at 1, but the first value is for 0 ones")
        return [read_cell(cell, f"value {i}") for i, cell in enumerate(values)]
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
    if delimiter == ";":
        _check_points(text)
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


def _check_points(text: str) -> None:
    """Where the comma is the decimal mark, a point marks thousands."""
    pointed = re.findall(r"\b\d+\.\d+", text)
    thousands = all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", number) for number in pointed)
    if pointed and (thousands or re.search(r"\d,\d", text)):
        raise InputError(
            f"{brief(pointed[0])} is unclear among semicolons: write thousands with no mark, and "
            "decimals with a comma"
        )


def _is_title(row: dict[int, str]) -> bool:
    return len(row) == 1 and not _is_number(*row.values())


def _list(cells: Cells) -> tuple[list[str], list[str]]:
    """Any labels, and the values: one row or one column, perhaps with a heading, or one of a
    table's."""
    if len(cells) == 1 or len(cells[0]) == 1:
        line = [cell for row in cells for cell in row]
        return [], line[1:] if _is_heading(line[0]) else line
    headings = cells[0]
    columns = [list(column) for column in zip(*cells, strict=True)]
    if any(map(_is_number, headings[1:])):
        if not any(map(_is_number, columns[0])):  # the headings, or labels, are at the left
            return (columns[0], columns[1]) if len(columns) == 2 else _list(columns)
        if len(headings) == 2:
            raise InputError(
                f"in {brief(','.join(headings))} the comma may be a decimal mark or part a label "
                "from a value: write decimals with a point, or give both columns a heading"
            )
        raise InputError(
            f"it has {len(cells)} rows of {len(headings)} cells, but a list is one row, one "
            "column, or a column of a table with headings"
        )
    columns = [column[1:] for column in columns]
    named = [j for j, heading in enumerate(headings) if _VALUES.match(heading)]
    if not named and len(columns) == 2 and _are_labels(columns[0]):
        named = [1]
    if len(named) != 1:
        raise InputError(
            f"which of {brief(', '.join(headings))} holds the values? Head that column, and no "
            "other, with fitness, energy, weight, count, probability or value"
        )
    values = columns.pop(*named)
    return columns[0], values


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
    numbers = [re.sub(r"^(0b|\D+)(?=\d+'?$)|'$", "", label) for label in labels]  # x2, '01
    numbered = all(map(str.isdigit, numbers)) or any(_plain(label).isdigit() for label in labels)
    if numbered and not _in_order(numbers):
        raise InputError(
            f"its labels run {brief(', '.join(labels))}, but values are read in order: "
            "sort it by label, with none missing"
        )


def _is_number(cell: str) -> bool:
    return bool(re.match(r"[-+−(.\s]*(\d|(exp|log|ln|sqrt)\()", cell))


def _is_heading(cell: str) -> bool:
    if _is_number(cell) or _MISSING.match(cell):
        return False
    if not re.search(r"[^\W\d]{3}|[(\[]", cell):
        raise InputError(
            f"{brief(cell)} may be a heading or a symbol: use a word as a heading; {_NO_SYMBOLS}"
        )
    return True


def read_cell(cell: str, place: str) -> Value:
    with about(place):
        if not cell or _MISSING.match(cell):
            raise InputError(f"the cell is {cell[:20] or 'empty'}: write every value, zeros too")
        for pattern, kind in _NO_NUMBER.items():
            if re.fullmatch(pattern, cell):
                raise InputError(f"{brief(cell)} looks like {kind}: write a plain number")
        value = parse(cell[:-1]) / 100 if cell.endswith("%") else parse(cell)
        if symbols_of(value):
            raise InputError(f"{brief(cell)} is not a number; {_NO_SYMBOLS}")
        return value
