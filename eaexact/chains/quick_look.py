"""What a notebook shows of a hitting time or a trace.

Both compute only when they are asked, and showing one must start no long work. So the table has
what is known already, and what a fresh copy can find in a moment. A copy does that work because a
question that is cut short loses the rows and the solves that its driver has kept.
"""

from collections.abc import Callable, Sequence
from time import perf_counter

from eaexact import unit_costs
from eaexact.budget import at_most, watching
from eaexact.chains.quantities import AnyTime, AnyTrace
from eaexact.chains.trace_tables import TRACED, usual_names
from eaexact.display.briefly import as_decimal, needs_decimal
from eaexact.display.cells import Cell, kind_of, notes_of
from eaexact.display.table import Table
from eaexact.errors import LimitError

NOT_YET = "not computed yet"
EVEN_ROWS = 11  # A long trace shows so many of its generations, evenly spread.


class _Glance:
    """Asks questions until a moment has passed, and notes why any had no answer."""

    def __init__(self) -> None:
        self.deadline = perf_counter() + unit_costs.SECONDS_FOR_SHOWING
        self.notes: dict[str, None] = {}

    def _check(self, *progress: object) -> None:
        if perf_counter() > self.deadline:
            raise LimitError("showing an answer may take only a moment")

    def ask(self, question: Callable[[], Cell], cure: str) -> Cell:
        """The answer, or None. `cure` says how to wait for it."""
        try:
            self._check()
            with at_most(unit_costs.SECONDS_FOR_SHOWING), watching(self._check):
                return question()
        except LimitError:
            self.notes[cure] = None
        except Exception as error:  # A user's function may raise anything, and will when asked.
            self.notes[f"Asking gives an error. {type(error).__name__}: {error}"] = None
        return None

    def notes_on(self, answers: Sequence[Cell]) -> list[str]:
        found = [answer for answer in answers if answer is not None]
        return [*notes_of(found), *self.notes] if found else list(self.notes)


def time_table(time: AnyTime, fresh: AnyTime) -> Table:
    """The mean and the variance; or if the target may be missed, how likely and how soon it is
    met. `fresh` is the same time, with nothing computed."""
    glance = _Glance()

    def known(name: str) -> Cell:
        if name in vars(time):
            return vars(time)[name]
        cure = "Showing starts no long work. Ask for a quantity, such as .mean, to compute it."
        return glance.ask(lambda: getattr(fresh, name), cure)

    found = {"mean": known("mean")}
    may_miss = kind_of(found["mean"]) == "infinite"
    for name in ("probability", "conditional_mean") if may_miss else ("variance",):
        found[name] = known(name)
    title = f"Time to the target, in {time.clock.unit}"
    notes = glance.notes_on(list(found.values()))
    rows = [(name, _beside_decimal(answer)) for name, answer in found.items()]
    return Table(("quantity", "value"), rows, title, notes)


def _beside_decimal(answer: Cell) -> Cell:
    if answer is None:
        return NOT_YET
    if kind_of(answer) != "exact" or answer.denominator == 1 or needs_decimal(answer):
        return answer
    return f"{answer} ({as_decimal(answer)})"


def trace_table(trace: AnyTrace, at: Callable[[list[int]], AnyTrace]) -> Table:
    """The usual quantities in some of the generations. `at` gives a fresh trace of any."""
    glance = _Glance()
    count = len(trace.generations)
    places = sorted({round(i * (count - 1) / (EVEN_ROWS - 1)) for i in range(EVEN_ROWS)})
    places = list(range(count)) if count <= 2 * EVEN_ROWS else places
    generations = [trace.generations[i] for i in places]
    fresh = at(generations)

    def known(name: str) -> Sequence[Cell] | None:
        if name in vars(trace):
            column = trace._by_generation(vars(trace)[name])
            return [column[i] for i in places]
        cure = f"Showing starts no long work. Ask for .{name} to compute it."
        return glance.ask(lambda: fresh.table(name)[name], cure)

    columns = {name: known(name) for name in usual_names(trace.model)}
    notes = glance.notes_on(list(columns.values()))
    if len(places) < count:
        notes.insert(0, f"These are {len(places)} of its {count:,} generations.")
    if description := getattr(trace.model, "description", None):
        notes.insert(0, f"This is {description}.")
    cells = ([NOT_YET] * len(places) if column is None else column for column in columns.values())
    title = "; ".join(f"{name}: {TRACED[name].meaning}" for name in columns)
    return Table(
        ["generation", *columns], list(zip(generations, *cells, strict=True)), title, notes
    )
