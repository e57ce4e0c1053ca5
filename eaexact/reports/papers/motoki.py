"""Motoki's Table 1 beside its printed values, and his Figures 1 to 6 beside real runs.

Tatsuya Motoki, "A New Method for Modeling the Behavior of Finite Population Evolutionary
Algorithms", Evolutionary Computation 18(3), 451-489, 2010, doi:10.1162/EVCO_a_00001.

A type is shown as its number of ones, which is one less than the paper's type number.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from eaexact.display.plots import Axes, Curve, Panel
from eaexact.display.table import Table
from eaexact.models import costs
from eaexact.models.estimates import Estimate
from eaexact.models.genetic import GeneticAlgorithm
from eaexact.models.motoki.approximations import Approximation
from eaexact.models.simulation import simulate
from eaexact.operators.problems import FitnessByOnes
from eaexact.reports.papers import motoki_printed as printed
from eaexact.reports.papers.exhibits import (
    SIMULATED,
    Exhibit,
    Settings,
    chart,
    crosses,
    lines,
    shortened,
    tally,
    verdict,
)

MARKS = 20  # A curve is cut into so many steps, for its simulated points and its typeset rows.
FEWEST_MEMBERS = 30  # With fewer of a type in all runs, a ratio has no useful standard error.
MEANINGS = {
    "success": "success probability",
    "best": "expected best fitness",
    "proportions": "expected proportion",
    "pressure": "selection pressure",
}


@cache
def experiment(bits: int, size: int) -> GeneticAlgorithm:
    """OneMax with fitness 1e-30 for no ones, at mutation rate 1/bits, from all zeros."""
    problem = FitnessByOnes(("1e-30", *range(1, bits + 1)))
    return GeneticAlgorithm(problem, size=size, start="zeros", absorb=True)


@cache
def _simulated(
    ga: GeneticAlgorithm, name: str, generations: int | range, settings: Settings
) -> Any:
    return simulate(ga, settings.runs, settings.seed).trace(generations).table(name)[name]


def _computed(
    ga: GeneticAlgorithm, name: str, generations: int | range, orders: Iterable[int]
) -> dict[str, Any]:
    """A quantity in the exact model, and in the approximation of each order."""
    found = {"exact": ga.trace(generations, float=True).table(name)[name]}
    for order in orders:
        # At order 0 the other types soon fall past the range of floats.
        tiny = order == 0 and name in ("proportions", "pressure")
        trace = Approximation(ga, order).trace(
            generations, digits=12 if tiny else None, float=not tiny
        )
        found[f"order {order}"] = trace.table(name)[name]
    return found


def _beside(title: str, columns: dict[str, Any], estimates: Iterable[Any]) -> Table:
    """The columns, then the simulated values and their errors, blank where there are none."""
    pairs = (pair if isinstance(pair, Estimate) else (None, None) for pair in estimates)
    rows = [[*row, *pair] for *row, pair in zip(*columns.values(), pairs, strict=True)]
    return Table((*columns, *SIMULATED), rows, title)


def _by_generation(
    ga: GeneticAlgorithm, name: str, last: int, orders: Iterable[int], settings: Settings
) -> Table:
    generations = range(last + 1)
    marked = generations[:: last // MARKS]
    estimates = dict(zip(marked, _simulated(ga, name, marked, settings), strict=True))
    columns = {"generation": generations, **_computed(ga, name, generations, orders)}
    return _beside(f"(a) {MEANINGS[name]}", columns, map(estimates.get, generations))


def _by_type(
    ga: GeneticAlgorithm, letter: str, name: str, at: int, orders: Iterable[int], settings: Settings
) -> Table:
    columns = {"ones": range(ga.type_count), **_computed(ga, name, at, orders)}
    title = f"({letter}) {MEANINGS[name]} at generation {at}"
    estimates = _simulated(ga, name, at, settings)
    if name == "pressure":
        shares = np.array(ga.trace(at, float=True).proportions)
        seen = shares * ga.size * settings.runs >= FEWEST_MEMBERS
        estimates = [each if often else None for each, often in zip(estimates, seen, strict=True)]
    return _beside(title, columns, estimates)


def _title(number: int, subject: str, ga: GeneticAlgorithm) -> str:
    return f"Motoki, Figure {number}: {subject} (OneMax, l = {ga.problem.bits}, r = {ga.size})"


def _runs(settings: Settings) -> str:
    return (
        f"Simulated values are from {settings.runs:,} real runs with seed {settings.seed}; "
        "bars show two standard errors."
    )


def _run_figure(
    number: int,
    subject: str,
    sizes: tuple[int, int],
    curve: tuple[str, int],
    orders: Sequence[int],
    settings: Settings,
) -> Exhibit:
    """(a) a quantity up to some generation, and (b) the proportions at generation 20."""
    ga = experiment(*sizes)
    name, last = curve
    left = _by_generation(ga, name, last, orders, settings)
    right = _by_type(ga, "b", "proportions", 20, orders, settings)
    typeset = [shortened(left, last // MARKS), shortened(right)]
    drawings = [chart(left, MEANINGS[name]), chart(right, MEANINGS["proportions"])]
    return Exhibit(_title(number, subject, ga), [left, right], typeset, drawings, [_runs(settings)])


def figure_4(settings: Settings) -> Exhibit:
    """The law of a population of two, which is a pair of types, exactly and at order 0."""
    ga = experiment(10, 2)
    at = 10
    pairs = list(combinations_with_replacement(range(ga.type_count), 2))
    columns: dict[str, Any] = {
        "fewer ones": [fewer for fewer, _ in pairs],
        "more ones": [more for _, more in pairs],
    }
    for name, law in _computed(ga, "law", at, [0]).items():
        chances = {population.members: p for population, p in law.items()}
        columns[name] = [chances[pair] for pair in pairs]
    seen = {population.members: e for population, e in _simulated(ga, "law", at, settings).items()}
    table = _beside("", columns, (seen.get(pair, Estimate(0.0, 0.0)) for pair in pairs))
    exact = np.array(columns["exact"])
    rough = np.array(columns["order 0"])

    def grid(title: str, values: Any, colours: str, axes: Axes) -> None:
        cells = np.full((ga.type_count,) * 2, np.nan)
        cells[columns["more ones"], columns["fewer ones"]] = values
        signed = values.min() < 0  # The difference has its own scale, centred on 0.
        top = abs(values).max() if signed else max(exact.max(), rough.max())
        image = axes.imshow(cells, colours, vmin=-top if signed else 0, vmax=top, origin="lower")
        axes.set(xlabel="ones of the worse member", ylabel="ones of the better member")
        axes.set_title(title, fontsize="medium")
        axes.figure.colorbar(image, shrink=0.75)

    drawings = [
        partial(grid, "exact", exact, "viridis"),
        partial(grid, "order 0", rough, "viridis"),
        partial(grid, "order 0 minus exact", rough - exact, "coolwarm"),
    ]
    half = len(pairs) // 2
    typeset = [
        shortened(replace(table, rows=rows)) for rows in (table.rows[:half], table.rows[half:])
    ]
    title = _title(4, f"the probability of each population at generation {at}", ga)
    return Exhibit(title, [table], typeset, drawings, [_runs(settings).partition(";")[0] + "."])


def figure_6(settings: Settings) -> Exhibit:
    """The selection pressure on each type, in generations 0, 2, 4 and 20."""
    ga = experiment(10, 5)
    kinds = range(ga.type_count)
    lone = (
        replace(ga, start=None, start_counts=np.bincount([kind, 0, 0, 0, 0], minlength=len(kinds)))
        for kind in kinds
    )
    rows = [[kind, model.trace(0, float=True).pressure[kind]] for kind, model in enumerate(lone)]
    tables = [Table(("ones", "every model"), rows, "(a) selection pressure at generation 0")]
    for letter, at in (("b", 2), ("c", 4), ("d", 20)):
        tables.append(_by_type(ga, letter, "pressure", at, range(3), settings))

    def with_fitness(table: Table, axes: Axes) -> None:
        axes.bar(kinds, np.array(kinds) / 2, color="0.9", label="fitness / 2")
        chart(table, MEANINGS["pressure"])(axes)
        axes.set_ylim(-0.15, 7.5)  # This leaves the legend room above the highest pressure, 5.
        axes.legend(frameon=False, fontsize="small", loc="upper left", ncols=2)

    notes = [
        "At generation 0 no member has a one, so the pressures on such types are undefined. "
        "Panel (a) fills them in as the paper does: it puts one such member among the start's. "
        "Rare types have no simulated pressure.",
        _runs(settings),
    ]
    drawings = [partial(with_fitness, table) for table in tables]
    typeset = list(map(shortened, tables))
    return Exhibit(_title(6, "selection pressure", ga), tables, typeset, drawings, notes)


def table_1(_: Settings) -> Exhibit:
    halves = {
        "(a) the tuple model": (costs.tuple_cells, printed.TUPLE_CELLS),
        "(b) the Markov chain": (costs.chain_cells, printed.CHAIN_CELLS),
    }
    spaces = [f"n = 1e{math.log10(n):.0f}" for n in printed.SPACES]
    data = []
    typeset = []
    for title, (cells, texts) in halves.items():
        rows = []
        grid = []
        for r, line in texts.items():
            logs = [math.log10(cells(n, r)) for n in printed.SPACES]
            trios = list(zip(printed.SPACES, logs, line, strict=True))
            rows += [[r, n, log, text, verdict(log, text)] for n, log, text in trios]
            grid.append([r, *(f"{log:.3f} ({text})" for _, log, text in trios)])
        data.append(Table(("r", "n", "log10 cells", "printed", "verdict"), rows, title))
        typeset.append(Table(("r", *spaces), grid, f"{title}: computed (printed)"))

    highest = max(cell["log10 cells"] for table in data for cell in table.records())

    def drawing(table: Table, axes: Axes) -> None:
        r, _, logs, texts, _ = zip(*table.rows, strict=True)
        step = len(spaces)
        curves = [Curve(name, r[i::step], logs[i::step]) for i, name in enumerate(spaces)]
        lines(axes, table.title, Panel("population size r", "log10 of the memory cells", curves))
        crosses(axes, "printed", r, list(map(float, texts)))
        axes.set_ylim(0, 1.05 * highest)  # One scale shows how much less the tuple model needs.

    title = "Motoki, Table 1: log10 of the memory cells, for a search space of n"
    notes = [tally([row[-1] for table in data for row in table.rows])]
    return Exhibit(title, data, typeset, [partial(drawing, table) for table in data], notes)


_RUNS = "the exact model and real runs"
EXHIBITS: dict[str, Callable[[Settings], Exhibit]] = {
    "motoki-table-1": table_1,
    "motoki-figure-1": partial(_run_figure, 1, _RUNS, (10, 2), ("success", 500), ()),
    "motoki-figure-2": partial(_run_figure, 2, _RUNS, (10, 5), ("success", 500), ()),
    "motoki-figure-3": partial(
        _run_figure, 3, "order 0 and the exact model", (10, 2), ("success", 500), (0,)
    ),
    "motoki-figure-4": figure_4,
    "motoki-figure-5": partial(
        _run_figure, 5, "orders 0 to 2; the exact curve is new", (20, 5), ("best", 100), range(3)
    ),
    "motoki-figure-6": figure_6,
}
