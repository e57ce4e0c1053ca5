"""The one kind of table that every command prints: as aligned text, CSV, LaTeX or HTML."""

import csv
import html
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import zip_longest
from typing import Self

from eaexact.arithmetic.answers import MAX_DIGITS, Ball
from eaexact.display.briefly import as_decimal, briefly, needs_decimal
from eaexact.display.cells import Cell, is_long_fraction, kind_of, short_text, to_digits, whole_text
from eaexact.display.latex import to_latex
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_integer

WIDE = 60  # A cell of more characters does not widen its column.
ROUNDING_NOTE = "≈ rounds a long exact fraction: --exact, --csv and --json write it whole."
# A notebook shows at most so many rows and columns, and about so many characters in their cells.
MAX_SHOWN_ROWS = 36
MAX_SHOWN_COLUMNS = 12
SHOWN_CHARACTERS = 6000
CELL_WIDTHS = (40, 600)  # A cell's share of those characters lies between these.
GAP = "…"
FRACTION_STRUT = r"\rule[-1.2ex]{0pt}{3.8ex}"  # Without it, fractions touch the next row.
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
        some_lack = any(kind_of(x) == "ball" and x.digits < count for row in rows for x in row)
        fewer = ", or fewer where no more are known" if some_lack else ""
        note = f"Numbers are rounded to {count} significant digits{fewer}."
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
            cells = " & ".join(map(to_latex, row))
            strut = FRACTION_STRUT if r"\frac" in cells else ""
            return cells + strut + r" \\"

        def alignment(column: int) -> str:
            numeric = any(isinstance(row[column], _NUMBERS) for row in self.rows)
            return "r" if numeric else "l"

        alignments = "".join(map(alignment, range(len(self.columns))))
        comments = [f"% {' '.join(note.split())}" for note in (self.title, *self.notes) if note]
        head = [rf"\begin{{tabular}}{{{alignments}}}", r"\hline", line(self.columns), r"\hline"]
        return "\n".join([*comments, *head, *map(line, self.rows), r"\hline", r"\end{tabular}"])

    def to_html(self) -> str:
        """A table whose cells are all text. Its classes tell MathJax to leave a $ alone."""

        def line(tag: str, row: Sequence[Cell]) -> str:
            cells = (html.escape(short_text(cell)) for cell in row)
            return "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells)

        title = f"<div><b>{html.escape(self.title)}</b></div>" if self.title else ""
        head = f"<thead><tr>{line('th', self.columns)}</tr></thead>"
        body = "".join(f"<tr>{line('td', row)}</tr>" for row in self.rows)
        table = f'<table style="margin-left: 0">{head}<tbody>{body}</tbody></table>'
        notes = "".join(f"<div><small>{html.escape(note)}</small></div>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{table}{notes}</div>'

    def shortened(self) -> "Table":
        """For a notebook: the first and the last rows and columns, with each cell as brief text.

        >>> print(Table(["k"], [[k] for k in range(99)]).shortened().to_text())
        k
        --
        0
        ...
        98
        It has 99 rows.
        """
        rows = shown_places(len(self.rows), MAX_SHOWN_ROWS)
        columns = shown_places(len(self.columns), MAX_SHOWN_COLUMNS)
        least, most = CELL_WIDTHS
        width = min(max(SHOWN_CHARACTERS // max(1, len(rows) * len(columns)), least), most)

        def kept(row: Sequence[Cell]) -> list[Cell]:
            return [GAP if j is None else row[j] for j in columns]

        cells = [[GAP] * len(columns) if i is None else kept(self.rows[i]) for i in rows]
        # Fractions are hard to compare with decimals, so all are rounded if one must be.
        in_decimals = any(needs_decimal(cell) for row in cells for cell in row)

        def text(cell: Cell) -> str:
            if in_decimals and kind_of(cell) == "exact":
                return as_decimal(cell)
            return "" if cell is None else briefly(cell, width)

        lines = [list(map(text, row)) for row in cells]
        notes = [briefly(note, most) for note in self.notes]
        if None in columns:
            notes.insert(0, f"It has {len(self.columns):,} columns.")
        if None in rows:
            notes.insert(0, f"It has {len(self.rows):,} rows.")
        if any(cell.startswith("≈") for line in lines for cell in line):
            notes.append("≈ rounds an exact number, which str() gives whole.")
        return Table(list(map(text, kept(self.columns))), lines, briefly(self.title, most), notes)

    def _repr_mimebundle_(self, **wishes: object) -> dict[str, str]:
        small = self.shortened()
        return {"text/plain": small.to_text(), "text/html": small.to_html()}


def shown_places(count: int, most: int) -> list[int | None]:
    """Which of so many rows or columns are shown. None stands for those that are left out.

    >>> shown_places(3, most=6), shown_places(99, most=6)
    ([0, 1, 2], [0, 1, None, 97, 98])
    """
    if count <= most:
        return list(range(count))
    end = most // 3
    return [*range(end), None, *range(count - end, count)]


def _csv_text(cell: Cell) -> str:
    """A spreadsheet would run a label that begins like a formula, unless an apostrophe leads."""
    text = whole_text(cell)
    if not (isinstance(cell, str) and text.lstrip().startswith(("=", "+", "-", "@"))):
        return text
    is_number = text.lstrip("-").replace("/", "", 1).replace(".", "", 1).isdigit()
    return text if is_number else "'" + text
