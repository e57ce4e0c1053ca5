"""Pictures of a hitting time T: its distribution, or a formula over its one symbol."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from eaexact.chains.quantities import AnyTime, quantities
from eaexact.display.cells import Cell, kind_of
from eaexact.display.plots import Curve, Panel
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.formulas.formula import Formula
from eaexact.values.expressions import Numeric, symbols_of
from eaexact.values.reading import read_integer, read_list, read_value

Ends = tuple[float, float]

BY_TIME = quantities("time", shape="by time")
FORMULAS = quantities("time", shape="number", whole=False)
POINTS = 200  # A curve has this many.
OPEN_STRETCH = 10  # So much is drawn of a domain that has no end.
LOG_RANGE = 30  # Values that span more than this factor get a logarithmic axis.
PLOTTED_SHARE = 0.995  # A plot ends when this share of the runs that ever arrive have done so.
LEAST_PLOTTED_TIME = 10
LARGEST_END = 1e300  # Both ends of a plot, and their distance, must be floats.


def read_ends(given: Sequence[Numeric]) -> Ends:
    """The two ends of a horizontal axis.

    >>> read_ends(["1/4", 2])
    (0.25, 2.0)
    """
    ends = [read_value(end) for end in read_list(given, "the span of a plot")]
    are_numbers = len(ends) == 2 and not any(map(symbols_of, ends))
    if not (are_numbers and -LARGEST_END < ends[0] < ends[1] < LARGEST_END):
        span = "..".join(map(brief, ends))
        raise InputError(f"{span} must rise from one number to another")
    return float(ends[0]), float(ends[1])


def plotted_times(time: AnyTime, span: Ends | None = None) -> list[int]:
    """About `POINTS` of the times that the clock can show: in the span, or else until nearly all
    runs have arrived that ever do. `time` is in floats."""
    first = read_integer(time.clock.first, "a cost")
    cost = 1 if time.clock.varies else read_integer(time.clock.step, "a cost", 1)
    if span is None:
        level = f"{PLOTTED_SHARE * time.probability:.6g}"
        span = first, max(int(time.quantile(level)), first + LEAST_PLOTTED_TIME)
    low, high = (max(0, math.ceil((end - first) / cost)) for end in span)  # These count steps.
    stride = 1 + (high - low) // POINTS
    return [first + cost * steps for steps in range(low, high + stride, stride)]


def distribution_panel(time: AnyTime, name: str, span: Ends | None) -> Panel:
    """One function of the distribution of `time`, which is in floats."""
    if name not in BY_TIME:
        raise UnknownWord("quantity of a time with no symbols", name, BY_TIME)
    times = plotted_times(time, span)
    values = BY_TIME[name].of_time(time, times)
    rows = [{"time": t, name: value} for t, value in zip(times, values, strict=True)]
    return distribution_panels(rows, time.clock.unit)[0]


def formula_panel(time: AnyTime, name: str, span: Ends | None) -> Panel:
    """One quantity of `time`, over its one symbol."""
    if name not in FORMULAS:
        raise UnknownWord("quantity of a time with a symbol", name, FORMULAS)
    (panel,) = formula_panels({name: FORMULAS[name].of_time(time)}, span)
    return panel._replace(ylabel=FORMULAS[name].meaning)


def distribution_panels(rows: Sequence[Mapping[str, Cell]], unit: str) -> list[Panel]:
    times = [row["time"] for row in rows]
    return [
        Panel(f"t, in {unit}", quantity.meaning, [Curve("", times, [row[name] for row in rows])])
        for name, quantity in BY_TIME.items()
        if name in rows[0]
    ]


def formula_panels(named: Mapping[str, Cell], span: Ends | None) -> list[Panel]:
    """Each quantity over the one symbol, within the span or else the formulas' domain.

    Formulas named as in `mean[3]` share the panel of their quantity.
    """
    answers = {name: x for name, x in named.items() if isinstance(x, Formula)}
    formulas = {name: f for name, f in answers.items() if kind_of(f) == "formula"}
    symbols = sorted({name for formula in formulas.values() for name in formula.symbols})
    if len(symbols) != 1:
        raise InputError("a plot draws a finite formula in one symbol, and this answer is none")
    points = np.linspace(*span, POINTS).tolist() if span else _inside(next(iter(formulas.values())))
    curves: dict[str, list[Curve]] = {}
    for name, formula in formulas.items():
        quantity, _, label = name.removesuffix("]").partition("[")
        curves.setdefault(quantity, []).append(Curve(label, points, _values(formula, points)))
    return [
        Panel(symbols[0], quantity.replace("_", " "), group, _spans_decades(group))
        for quantity, group in curves.items()
    ]


def _values(formula: Formula, points: list[float]) -> list[float]:
    """NaN, which is not drawn, past the range of floats."""
    function = formula.to_numpy()
    values = [math.nan] * len(points)
    for i, point in enumerate(points):
        with suppress(LimitError):
            values[i] = float(function(point))
    return values


def _inside(formula: Formula) -> list[float]:
    """Points of the domain, or of a stretch of it if it has no end."""
    low, high = map(float, formula.region.span(formula.variable()))
    if low == -math.inf:
        low = min(0, high - OPEN_STRETCH)
    if high == math.inf:
        high = low + OPEN_STRETCH
    return np.linspace(low, high, POINTS + 1)[1:-1].tolist()


def _spans_decades(curves: list[Curve]) -> bool:
    values = np.array([curve.y for curve in curves])
    values = values[np.isfinite(values) & (values != 0)]
    if not len(values) or values.min() < 0:
        return False
    return bool(values.max() > max(10, LOG_RANGE * values.min()))  # Chances keep a plain axis.
