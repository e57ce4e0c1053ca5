"""What a sweep returns: its points, each with an answer or an error."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar, cast

from eaexact.analysis.sweeps import tables
from eaexact.analysis.sweeps.dividing import divided, read_divisor
from eaexact.analysis.sweeps.tables import GENERATION, Row
from eaexact.display.cells import as_cell
from eaexact.display.frames import DataFrame, to_frame
from eaexact.display.notebook import Printer, Shown, print_briefly
from eaexact.display.plots import Axes, FileName, Panel, show
from eaexact.display.table import Table
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.values.expressions import Numeric, text

A = TypeVar("A")  # This is what the question returns.
Parameters = dict[str, Any]  # A user's function may take values of any type.


class Point(NamedTuple, Generic[A]):
    """One point of a sweep.

    Args:
        at: The value of each parameter.
        answer: The answer there, or None if the point failed.
        error: Why it failed, or None.
        reused: Whether the answer was read from the results file.

    >>> import eaexact as ea
    >>> ea.sweep({"algorithm": "bts", "classes": 3}, {"size": [4]}).points[0]
    Point(at={'size': 4}, answer=Fraction(192, 103), error=None, reused=False)
    """

    at: Parameters
    answer: A | None = None
    error: BaseException | None = None
    reused: bool = False

    @property
    def reason(self) -> str:
        """The error, in words.

        >>> Point({"size": 0}, error=ZeroDivisionError("no members")).reason
        'ZeroDivisionError: no members'
        """
        if isinstance(self.error, CancelledError):
            return "the executor dropped it, as when a scheduler is lost"
        if isinstance(self.error, InputError):
            return str(self.error)
        return f"{type(self.error).__name__}: {self.error}"

    @property
    def trouble(self) -> str:
        """The place and the error, in words.

        >>> Point({"size": 0}, error=InputError("it is too small")).trouble
        'at size=0: it is too small'
        """
        place = " ".join(f"{name}={brief(value)}" for name, value in self.at.items())
        return "at " + place.replace("'", "") + f": {self.reason}"

    def _repr_pretty_(self, printer: Printer, cycle: bool) -> None:
        print_briefly(self, printer, cycle)


def answer_of(point: Point[A]) -> A:
    if point.error:
        raise point.error
    return cast(A, point.answer)  # With no error, None is an answer only if the question gave it.


@dataclass(frozen=True)
class Sweep(Shown, Generic[A]):
    """The result of `sweep` or `load_sweep`. It iterates over its points, and is indexed by the
    values of its parameters: `found[4]`, or `found[4, "1/3"]` if there are two.

    Args:
        parameters: Their names.
        points: A `Point` for each combination, in the order of the grid.
        quantity: What tables and plots call an answer that has no names of its own.
        divisor: What `divided_by` has divided the answers by, as text.

    >>> import eaexact as ea
    >>> found = ea.sweep({"algorithm": "bts", "classes": 3}, {"size": [4]})
    >>> found[4], [point.at for point in found]
    (Fraction(192, 103), [{'size': 4}])
    """

    parameters: tuple[str, ...]
    points: tuple[Point[A], ...]
    quantity: str = field(default="answer", compare=False, repr=False)
    divisor: str = field(default="", compare=False, repr=False)

    @property
    def failures(self) -> list[Point[A]]:
        """The points that have an error.

        >>> Sweep(("n",), (Point({"n": 1}, 5), Point({"n": 0}, error=KeyError()))).failures
        [Point(at={'n': 0}, answer=None, error=KeyError(), reused=False)]
        """
        return [point for point in self.points if point.error]

    @property
    def answers(self) -> list[A]:
        """Every answer. If a point failed, this raises its error.

        >>> Sweep(("n",), (Point({"n": 1}, 5), Point({"n": 2}, 7))).answers
        [5, 7]
        """
        return list(map(answer_of, self.points))

    def divided_by(self, expression: Numeric, /, **fixed: Numeric) -> Sweep[Any]:
        """The same sweep with every answer divided by an expression in the parameters.

        A fraction over an irrational becomes 15 certified digits, and anything over 0 is UNDEFINED.
        Several numbers at a point become a dict of lists, as the command line saves them.

        Args:
            expression: Such as "bits*log(bits)". It is parsed, and never run.
            **fixed: Values for any other names in it.

        >>> Sweep(("n",), (Point({"n": 2}, 12), Point({"n": 4}, 40))).divided_by("n^2").answers
        [Fraction(3, 1), Fraction(5, 2)]
        """
        divisor = read_divisor(expression, [*self._axes, *fixed])

        def over_divisor(point: Point[A]) -> Point[Any]:
            if point.error:
                return point
            columns = divided(self._columns(point), divisor, fixed | point.at)
            is_single = list(columns) == [self.quantity] and not isinstance(point.answer, dict)
            answer = columns[self.quantity][0] if is_single else columns
            return Point(point.at, answer, reused=point.reused)

        points = tuple(map(over_divisor, self))
        typed = " ".join(expression.split()) if isinstance(expression, str) else text(divisor)
        words = f"({self.divisor})*({typed})" if self.divisor else typed
        return replace(self, points=points, divisor=words)

    def table(self, across: str | None = None, *, digits: int | None = None) -> Table:
        """The answers as a table, with `to_text()`, `to_csv()` and `to_latex()`.

        Args:
            across: A parameter, or "generation", whose values get a column each. The other
                parameters go down. By default every point has a row of its own.
            digits: Round every number to so many significant digits, as `to_latex` does.

        >>> found = Sweep(("n",), (Point({"n": 1}, 5), Point({"n": 2}, 7)), quantity="median")
        >>> print(found.table(across="n").to_csv())
        quantity,n = 1,n = 2
        median,5,7
        """
        rows = [Row(at, {k: as_cell(x) for k, x in answers.items()}) for at, answers in self._rows]
        if across is None:
            table = tables.long_table(self.parameters, rows)
        else:
            table = tables.crossed_table(self.parameters, rows, across)
        names = [name for name in tables.names_in(rows) if name != GENERATION]
        notes = tables.notes_on(rows, [point.trouble for point in self.failures])
        if self.divisor:
            notes.insert(0, f"Each answer is divided by {self.divisor}.")
        table = replace(table, title=names[0] if across and len(names) == 1 else "", notes=notes)
        return table if digits is None else table.rounded(digits)

    def to_latex(self, across: str | None = None, *, digits: int | None = None) -> str:
        r"""A tabular that needs no package, with one parameter across and the others down.

        Args:
            across: That parameter. By default it is the last, if there are several.
            digits: Round every number to so many significant digits, or to fewer if it has no
                more. By default a short fraction stays a fraction.

        >>> points = [Point({"n": n, "k": k}, k / n) for n in (3, 7) for k in (1, 2)]
        >>> print(Sweep(("n", "k"), tuple(points), quantity="ratio").to_latex(digits=3))
        % ratio
        % Arithmetic: floats.
        % Numbers are rounded to 3 significant digits.
        \begin{tabular}{lrr}
        \hline
        n & k = 1 & k = 2 \\
        \hline
        3 & $0.333$ & $0.667$ \\
        7 & $0.143$ & $0.286$ \\
        \hline
        \end{tabular}
        """
        if across is None and len(self.parameters) > 1:
            across = self.parameters[-1]
        return self.table(across, digits=digits).to_latex()

    def to_pandas(self, *, exact: bool = False) -> DataFrame:
        """A data frame with a row for each point, and for each generation if it has several.

        Its columns are the parameters, the answers, and `error` if any point failed. If that name
        is taken, it is `error_`.

        Args:
            exact: Keep every value as it is. By default a column of numbers becomes floats,
                unless one of them is past the range of floats.

        >>> import eaexact as ea
        >>> ea.sweep({"algorithm": "bts", "classes": 3}, {"size": [3, 4]}).to_pandas()
           size      mean
        0     3  1.333333
        1     4  1.864078
        """
        rows = self._rows
        columns = {name: [row.at[name] for row in rows] for name in self.parameters}
        if not exact:
            columns = {name: tables.as_numbers(name, values) for name, values in columns.items()}
        answers = {name: [row.answers.get(name) for row in rows] for name in tables.names_in(rows)}
        if self.failures:
            reasons = {id(point.at): point.reason for point in self.failures}
            heading = "error"
            while heading in columns | answers:  # An Estimate has an error of its own.
                heading += "_"
            answers[heading] = [reasons.get(id(row.at)) for row in rows]
        if shared := columns.keys() & answers.keys():
            raise InputError(f"{min(shared)} names both a parameter and an answer", "rename one")
        return to_frame(columns | answers, exact)

    def plot(
        self,
        quantity: str | None = None,
        *,
        against: str | None = None,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw the answers against one parameter, with a curve for each value of the others.

        Args:
            quantity: Which answer to draw, if a point has several. By default all are drawn.
            against: The parameter for the horizontal axis. By default it is the generation if
                there are several, and else the first whose values are numbers.
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: What the legend says before each curve's own name.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> Sweep(("n",), (Point({"n": 1}, 5), Point({"n": 2}, 7))).plot().get_xlabel()
        'n'
        """
        rows = self._rows
        if against is not None and against not in self._axes:
            raise UnknownWord("parameter", against, self._axes)
        axis = against or tables.usual_axis(self.parameters, rows)
        panel = tables.one_panel(rows, axis, quantity)
        return show(tables.over_divisor(panel, self.divisor), ax, label, save)

    def panels(self) -> list[Panel]:
        """One for each quantity, as the command line draws them."""
        rows = self._rows
        panels = tables.panels(rows, tables.usual_axis(self.parameters, rows))
        return [tables.over_divisor(panel, self.divisor) for panel in panels]

    def _shown(self) -> Table:
        return self.table()

    def _in_brief(self) -> str:
        return f"<a sweep of {len(self):,} points over {', '.join(self.parameters)}>"

    def _columns(self, point: Point[A]) -> tables.Columns:
        return {} if point.error else tables.columns_of(point.answer, self.quantity)

    @property
    def _rows(self) -> list[Row]:
        return [row for point in self for row in tables.rows_of(point.at, self._columns(point))]

    @property
    def _axes(self) -> list[str]:
        """The parameters, and the generation if the answers have one."""
        if GENERATION in tables.names_in(self._rows):
            return [*self.parameters, GENERATION]
        return list(self.parameters)

    def __iter__(self) -> Iterator[Point[A]]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, values: Any) -> A:
        wanted = [values] if len(self.parameters) == 1 else list(values)
        for point in self.points:
            if [point.at[name] for name in self.parameters] == wanted:
                return answer_of(point)
        raise KeyError(values)
