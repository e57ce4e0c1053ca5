"""Mahfoud's Tables 1 to 5 and Figure 1, beside his printed values.

Samir W. Mahfoud, "Finite Markov Chain Models of an Alternative Selection Strategy for the Genetic
Algorithm", Complex Systems 7, 155-170, 1993. Each number is an expected time until Boltzmann
tournament selection has lost all but some of the classes in a population.

An even start shares the members among the classes as equally as can be, such as 2/1/1. The paper's
"high temperature" is infinite in its chain, as it is here, and T = 5000 in its sample runs.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from eaexact.display.plots import Axes, Curve, Panel
from eaexact.display.table import Table
from eaexact.models.boltzmann import BoltzmannTournament
from eaexact.models.simulation import simulate
from eaexact.reports.papers import mahfoud_printed as printed
from eaexact.reports.papers.exhibits import (
    SIMULATED,
    Drawing,
    Exhibit,
    Settings,
    crosses,
    lines,
    shortened,
    tally,
    verdict,
)
from eaexact.values.reading import read_integer

SIZES = (4, 6, 8, 10, 12, 18, 24, 36)
MOST_CLASSES = 6
LARGEST_OPEN_SIZE = 16  # With as many classes, it takes seconds, and each two more five times that.
FAR_MORE_CLASSES = 1000
FEWEST_REMAINING = 2  # The chain stops at two classes, and no table goes below that.
# Floats keep their relative accuracy, near 1e-16 for each operation, since nothing is subtracted.
HOT = "At infinite temperature, from an even start; in floats, good to 12 digits."


@cache
def _visits(size: int, classes: int) -> dict[Any, float]:
    """The expected visits to each state, which lists the sizes of the classes, largest first."""
    model = BoltzmannTournament(size=size, classes=classes, remaining=FEWEST_REMAINING)
    return model.reduced().hitting_time(float=True).visits


def drift_time(size: int, classes: int, remaining: int) -> float:
    """The expected generations until at most `remaining` classes are left.

    No class is ever regained, so that is the time spent in states with more classes, and one chain
    serves all three tables.

    >>> round(drift_time(size=4, classes=3, remaining=2), 3)
    1.864
    """
    read_integer(remaining, "remaining", FEWEST_REMAINING)
    visits = _visits(size, classes).items()
    return math.fsum(n for sizes, n in visits if np.count_nonzero(sizes) > remaining)


def _table_number(remaining: int) -> int:
    """The paper's Tables 1, 2 and 3 end with 2, 3 and 4 classes."""
    return remaining - 1


def _cells(settings: Settings, cases: list[tuple[int, int]]) -> Table:
    """A row for each size and each case, which is the classes at the start and at the end."""
    rows = []
    for classes, remaining in cases:
        for size in (size for size in SIZES if classes <= size <= settings.largest):
            time = drift_time(size, classes, remaining)
            text = printed.DRIFT_TIMES[remaining].get((size, classes))
            rows.append([size, classes, remaining, time, text, verdict(time, text)])
    return Table(("n", "classes", "remaining", "generations", "printed", "verdict"), rows)


def _drift_exhibit(title: str, cells: Table, label: str, compared: bool) -> Exhibit:
    """`label` names a column of the paper's table, from a cell's record.

    The times grow so fast with n that close columns overlap. If they are to be `compared`, a second
    panel shows each over the first.
    """
    columns: dict[str, dict[int, dict[str, Any]]] = {}
    for cell in cells.records():
        columns.setdefault(label.format(**cell), {})[cell["n"]] = cell
    rows = []
    for size in sorted({cell["n"] for cell in cells.records()}):
        computed_row: list[Any] = [size, "computed"]
        printed_row: list[Any] = [None, "printed"]
        for column in columns.values():
            if size in column:
                computed_row.append(column[size]["generations"])
                printed_row.append(column[size]["printed"] or "(new)")
            else:  # There are more classes than members.
                computed_row.append(None)
                printed_row.append(None)
        rows += [computed_row, printed_row]

    def drawing(axes: Axes) -> None:
        curves = [
            Curve(name, column, [cell["generations"] for cell in column.values()])
            for name, column in columns.items()
        ]
        lines(axes, "", Panel("population size n", "expected generations", curves, log=True))
        marks = [(cell["n"], float(cell["printed"])) for cell in cells.records() if cell["printed"]]
        crosses(axes, "printed", *zip(*marks, strict=True))

    def ratios(axes: Axes) -> None:
        first_name, first = next(iter(columns.items()))
        curves = []
        for name, column in columns.items():
            over_first = [
                cell["generations"] / first[n]["generations"] for n, cell in column.items()
            ]
            curves.append(Curve(name, column, over_first))
        lines(axes, "", Panel("population size n", f"relative to {first_name}", curves))
        axes.get_legend().remove()  # The first panel's serves both.

    grid = shortened(Table(("n", "", *columns), rows), digits=12)
    notes = [HOT, tally([cell["verdict"] for cell in cells.records()])]
    return Exhibit(title, [cells], [grid], [drawing, ratios] if compared else [drawing], notes)


def drift_table(remaining: int, settings: Settings) -> Exhibit:
    cases = [(classes, remaining) for classes in range(remaining + 1, MOST_CLASSES + 1)]
    number = _table_number(remaining)
    title = f"Mahfoud, Table {number}: generations until {remaining} classes remain"
    return _drift_exhibit(title, _cells(settings, cases), "{classes} classes", compared=True)


def figure_1(settings: Settings) -> Exhibit:
    cells = _cells(settings, [(remaining + 1, remaining) for remaining in printed.DRIFT_TIMES])
    title = "Mahfoud, Figure 1: generations until the first class is lost"
    return _drift_exhibit(title, cells, "from {classes} classes to {remaining}", compared=False)


def _samples_exhibit(
    title: str, samples: Mapping[int, printed.Sample], settings: Settings, **model: Any
) -> Exhibit:
    rows: list[list[Any]] = []
    for size, sample in samples.items():
        if size <= settings.largest:
            time = BoltzmannTournament(size=size, **model).hitting_time(float=True)
            inside = float(sample.low) < time.mean < float(sample.high)
            rows.append(
                [size, time.mean, sample.expected, verdict(time.mean, sample.expected)]
                + [sample.mean, sample.low, sample.high, "yes" if inside else "no"]
                + [math.sqrt(time.variance), sample.deviation]
            )
    columns = ("n", "mean", "printed", "verdict", "sample mean", "low", "high", "covers")
    table = Table((*columns, "deviation", "sample deviation"), rows)
    notes = [
        "The mean and the deviation are the chain's. The sample columns, and the 95% interval "
        f"from low to high, are Mahfoud's {printed.RUNS} runs.",
        tally([cell["verdict"] for cell in table.records()]),
    ]
    return Exhibit(title, [table], [shortened(table, digits=10)], _beside_samples(table), notes)


def _beside_samples(table: Table) -> list[Drawing]:
    """The chain's means with Mahfoud's sample means: as they are, and as ratios."""
    cells = table.records()
    sizes = [cell["n"] for cell in cells]
    means = [cell["mean"] for cell in cells]
    sampled = [float(cell["sample mean"]) for cell in cells]

    def times(axes: Axes) -> None:
        curves = [Curve("Markov chain", sizes, means)]
        lines(axes, "", Panel("population size n", "mean generations", curves, log=True))
        crosses(axes, "printed sample mean", sizes, sampled)

    def ratios(axes: Axes) -> None:
        curves = [Curve("Markov chain", sizes, [1] * len(sizes))]
        lines(axes, "", Panel("population size n", "relative to the chain's mean", curves))
        low, middle, high = (
            np.array([float(cell[name]) for cell in cells]) / means
            for name in ("low", "sample mean", "high")
        )
        crosses(axes, "printed mean and 95% interval", sizes, middle, [middle - low, high - middle])
        axes.set_ylim(0.95, 1.07)  # The samples lie within a few percent of the chain.

    return [times, ratios]


def table_4(settings: Settings) -> Exhibit:
    title = "Mahfoud, Table 4: from three classes to two, at high temperature"
    return _samples_exhibit(title, printed.TABLE_4, settings, classes=3)


def table_5(settings: Settings) -> Exhibit:
    title = "Mahfoud, Table 5: from three classes to two, at T = 2 with energies 0, 1, 2"
    return _samples_exhibit(title, printed.TABLE_5, settings, energies=[0, 1, 2], temperature=2)


def open_question(settings: Settings) -> Exhibit:
    """The drift time as the classes near the members in number, his "crucial value"."""
    rows = []
    for size in range(4, min(settings.largest, LARGEST_OPEN_SIZE) + 1, 2):
        distinct = BoltzmannTournament(size=size, classes=size)
        drawn = BoltzmannTournament(size=size, classes=FAR_MORE_CLASSES, start="uniform")
        three = drift_time(size, 3, FEWEST_REMAINING)
        times = [model.hitting_time(float=True).mean for model in (distinct, drawn)]
        runs = simulate(distinct, settings.runs, settings.seed).hitting_time().mean
        rows.append([size, *times, three, runs.value, runs.error])
    names = ("n classes", f"{FAR_MORE_CLASSES:,} classes, random start", "3 classes")
    table = Table(("n", *names, *SIMULATED), rows)
    cells = table.records()
    sizes = [cell["n"] for cell in cells]

    def times_by_size(axes: Axes) -> None:
        curves = [Curve(name, sizes, [cell[name] for cell in cells]) for name in names]
        lines(axes, "", Panel("population size n", "expected generations", curves, log=True))
        simulated, errors = (np.array([cell[name] for cell in cells]) for name in SIMULATED)
        crosses(axes, "n classes, simulated", sizes, simulated, 2 * errors)

    def delays(axes: Axes) -> None:
        curves = [
            Curve(name, sizes, [cell[name] - cell["3 classes"] for cell in cells])
            for name in names[:2]
        ]
        lines(axes, "", Panel("population size n", "generations more than 3 classes", curves))

    title = "Mahfoud's open question: generations until 2 classes remain, from as many as members"
    notes = [
        "At infinite temperature; in floats, good to 12 digits. The paper has none of these values "
        "for over 6 classes.",
        f"Simulated values are from {settings.runs:,} real runs with seed {settings.seed}.",
    ]
    return Exhibit(title, [table], [shortened(table)], [times_by_size, delays], notes)


EXHIBITS: dict[str, Callable[[Settings], Exhibit]] = {
    **{
        f"mahfoud-table-{_table_number(remaining)}": partial(drift_table, remaining)
        for remaining in printed.DRIFT_TIMES
    },
    "mahfoud-table-4": table_4,
    "mahfoud-table-5": table_5,
    "mahfoud-figure-1": figure_1,
    "mahfoud-open-question": open_question,
}
