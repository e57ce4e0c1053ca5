"""The one kind of table that every command prints: as aligned text, CSV or LaTeX."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import zip_longest
from typing import Self

from eaexact.arithmetic.answers import MAX_DIGITS, Ball
from eaexact.display.cells import Cell, is_long_fraction, kind_of, short_text, to_digits, whole_text
from eaexact.display.latex import to_latex
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_integer

WIDE = 60  # A cell of more characters does not widen its column.
ROUNDING_NOTE = "≈ rounds a long exact fraction: --exact, --csv and --json write it whole."
_NUMBERS = (int, float, Fraction, Ball)  # A column of these is set to the right.


@dataclass(frozen=True)
class Table:
    """Rows of cells under named columns, with a title above and notes below.

    >>> print(Table(["size", "mean"], [[4, Fraction(192, 103)]]).to_text())
    size  mean
    ----  -------
    4     192/103
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    notes: Sequence[str] = ()

    def records(self) -> list[dict[str, Cell]]:
        """Each row, by the names of the columns."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def rounded(self, digits: Numeric) -> Self:
        """With each number cut to so many significant `digits`, or to fewer if it has no more."""
        count = read_integer(digits, "digits", 1, MAX_DIGITS)
        rows = [[to_digits(cell, count) for cell in row] for row in self.rows]
        note = f"Numbers are rounded to {count} significant digits."
        return replace(self, rows=rows, notes=[*self.notes, note])

    def to_text(self, fractions: bool = False, formulas: bool = True) -> str:
        """Aligned columns. The arguments say whether long ones are written whole."""

        def text(cell: Cell) -> str:
            kind = kind_of(cell)
            whole = (kind == "exact" and fractions) or (kind == "formula" and formulas)
            return whole_text(cell) if whole else short_text(cell)

        lines: list[tuple[str, ...]] = []
        for row in (self.columns, *self.rows):  # A formula's summary takes several lines.
            lines += zip_longest(*(text(cell).split("\n") for cell in row), fillvalue="")
        widths = [
            max((len(cell) for cell in column if len(cell) <= WIDE), default=0)
            for column in zip(*lines, strict=True)
        ]
        lines.insert(1, tuple("-" * width for width in widths))
        body = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        title = [self.title] if self.title else []
        notes = list(self.notes)
        if not fractions and any(is_long_fraction(cell) for row in self.rows for cell in row):
            notes.append(ROUNDING_NOTE)
        return "\n".join(title + body + notes)

    def to_csv(self) -> str:
        """The columns and the rows alone, with every digit."""
        stream = io.StringIO()
        rows = (map(_csv_text, row) for row in (self.columns, *self.rows))
        csv.writer(stream, lineterminator="\n").writerows(rows)
        return stream.getvalue().removesuffix("\n")

    def to_latex(self) -> str:
        """A tabular that needs no package, with the title and the notes as comments."""

        def line(row: Sequence[Cell]) -> str:
            return " & ".join(map(to_latex, row)) + r" \\"

        def alignment(column: int) -> str:
            numeric = any(isinstance(row[column], _NUMBERS) for row in self.rows)
            return "r" if numeric else "l"

        alignments = "".join(map(alignment, range(len(self.columns))))
        comments = [f"% {' '.join(note.split())}" for note in (self.title, *self.notes) if note]
        head = [rf"\begin{{tabular}}{{{alignments}}}", r"\hline", line(self.columns), r"\hline"]
        return "\n".join([*comments, *head, *map(line, self.rows), r"\hline", r"\end{tabular}"])


def _csv_text(cell: Cell) -> str:
    """A spreadsheet would run a label that begins like a formula, unless an apostrophe leads."""
    text = whole_text(cell)
    if not (isinstance(cell, str) and text.lstrip().startswith(("=", "+", "-", "@"))):
        return text
    is_number = text.lstrip("-").replace("/", "", 1).replace(".", "", 1).isdigit()
    return text if is_number else "'" + text
