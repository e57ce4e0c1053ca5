"""A sweep as a table and as a picture.

Whatever its question returned, a point's answer is first laid out as *columns*: lists of cells by
name, with one cell each, or else one for each entry of the column "generation". The part of a name
before any bracket is its *quantity*, as `cdf` is of `cdf[7]`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from eaexact.chains.quantities import QUANTITIES
from eaexact.display.cells import Cell, are_answers, arithmetic_of, domain_notes, kind_of, to_float
from eaexact.display.plots import Curve, Panel
from eaexact.display.table import Table
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.files.key_names import WORDS
from eaexact.values.reading import is_infinite, read_value

Columns = dict[str, list[Cell]]

GENERATION = "generation"
LISTED_FAILURES = 10
MAX_PANELS = 8
LOG_RANGE = 1000  # Values that span more than this factor get a logarithmic axis.
_LEADING_ZERO = re.compile(r"0\d+")
_FRACTION = re.compile(r"Fraction\((-?\d+), (\d+)\)")


class Row(NamedTuple):
    """One point in one generation. A point that failed has no answers."""

    at: Mapping[str, Any]
    answers: dict[str, Cell]


def columns_of(answer: Any, name: str) -> Columns:
    """Any answer as columns. One that has no names of its own gets this `name`.

    >>> columns_of(0.5, "mean"), columns_of({"cdf": [0.25, 0.5]}, "answer")
    ({'mean': [0.5]}, {'cdf[0]': [0.25], 'cdf[1]': [0.5]})
    """
    if isinstance(answer, Mapping) and answer and all(map(_is_list, answer.values())):
        lengths = set(map(len, answer.values()))
        if lengths == {1} or (len(lengths) == 1 and GENERATION in answer):
            return {str(key): list(cells) for key, cells in answer.items()}
    parts = _parts(answer)
    has_names = parts and all(isinstance(key, str) for key in parts)
    named = parts if has_names else {name: answer}
    return {path: [cell] for key, part in named.items() for path, cell in _leaves(key, part)}


def _is_list(thing: object) -> bool:
    return isinstance(thing, list) or (isinstance(thing, np.ndarray) and thing.ndim > 0)


def _parts(answer: Any) -> dict[Any, Any]:
    """The entries of a container by key, field or place. Anything else has none."""
    if isinstance(answer, Mapping):
        return dict(answer)
    if isinstance(answer, tuple) and hasattr(answer, "_fields"):
        return dict(zip(answer._fields, answer, strict=True))
    if _is_list(answer) or type(answer) is tuple:
        return dict(enumerate(answer))
    return {}


def _leaves(path: str, answer: Any) -> Iterator[tuple[str, Cell]]:
    parts = _parts(answer)
    if not parts:
        yield path, answer
    for key, part in parts.items():
        yield from _leaves(f"{path}[{key}]", part)


def rows_of(at: Mapping[str, Any], columns: Columns) -> list[Row]:
    """A point with no columns has one row, which is blank."""
    lines = zip(*columns.values(), strict=True)
    return [Row(at, dict(zip(columns, line, strict=True))) for line in lines] or [Row(at, {})]


def names_in(rows: Sequence[Row]) -> list[str]:
    return list({name: None for row in rows for name in row.answers})


def word(value: Any) -> str:
    """A parameter's value, as the command line takes it if it can.

    >>> import eaexact as ea
    >>> word([1, "1/2"]), word(ea.BitFlip("1/4")), word(ea.HeavyTailed(2))
    ('[1,1/2]', 'BitFlip(rate=1/4)', 'HeavyTailed(beta=2)')
    """
    if isinstance(value, list):
        return f"[{','.join(map(word, value))}]"
    if isinstance(value, str):
        return value
    return _FRACTION.sub(lambda found: f"{found[1]}/{found[2]}".removesuffix("/1"), str(value))


def notes_on(rows: Sequence[Row], troubles: Sequence[str]) -> list[str]:
    """Where the formulas hold, how far the numbers do, and which points failed."""
    answers = [row.answers for row in rows if row.answers]
    notes = domain_notes(answers)
    if answers and are_answers(answers):
        notes.append(f"Arithmetic: {', '.join(dict.fromkeys(map(arithmetic_of, answers)))}.")
    notes += [f"Failed {trouble}" for trouble in troubles[:LISTED_FAILURES]]
    if len(troubles) > LISTED_FAILURES:
        notes.append(f"In all, {len(troubles):,} points failed.")
    return notes


def long_table(parameters: Sequence[str], rows: Sequence[Row]) -> Table:
    """A column for each parameter, and then for each answer."""
    names = names_in(rows)
    cells = [
        [*(word(row.at[name]) for name in parameters), *map(row.answers.get, names)] for row in rows
    ]
    return Table([*parameters, *names], cells)


def crossed_table(parameters: Sequence[str], rows: Sequence[Row], across: str) -> Table:
    """A column for each value of `across`, and a row for each value of the other parameters.

    The generation counts as a parameter. Several answers get a row each.

    >>> rows = [Row({"n": n, "k": k}, {"power": n**k}) for n in (2, 3) for k in (1, 2)]
    >>> print(crossed_table(["n", "k"], rows, across="k").to_text())
    n  k = 1  k = 2
    -  -----  -----
    2  2      4
    3  3      9
    """
    names = names_in(rows)
    axes = list(parameters)
    if GENERATION in names:
        names.remove(GENERATION)
        axes.append(GENERATION)
    if across not in axes:
        raise UnknownWord("parameter", across, axes)
    down = [axis for axis in axes if axis != across]
    is_named = len(names) > 1 or not down  # A column then says which answer each row holds.
    lines: dict[tuple[str, ...], dict[str, Cell]] = defaultdict(dict)
    headings: dict[str, None] = {}
    for row in rows:
        place = {**row.answers, **row.at}
        if not all(axis in place for axis in axes):  # A point that failed has no generation.
            continue
        heading = f"{across} = {word(place[across])}"
        headings[heading] = None
        labels = tuple(word(place[axis]) for axis in down)
        for name in names:
            line = lines[(*labels, name) if is_named else labels]
            if heading in line:
                raise InputError(f"two points are both written as {brief(row.at)}")
            line[heading] = row.answers.get(name)
    cells = [[*labels, *map(line.get, headings)] for labels, line in lines.items()]
    corner = [*down, "quantity"] if is_named else down
    return Table([*corner, *headings], cells)


def coordinates(name: str, values: Sequence[Any]) -> list[float] | None:
    """A parameter's values as floats, or None if they are not all numbers."""
    texts = [value for value in values if isinstance(value, str)]
    if (texts and name in WORDS) or any(map(_LEADING_ZERO.fullmatch, texts)):
        return None  # A string of bits, such as a start, would read as a number.
    try:
        return [math.inf if is_infinite(value) else float(read_value(value)) for value in values]
    except InputError:
        return None


def as_numbers(name: str, values: list[Any]) -> list[Any]:
    """A parameter's values as ints or else as floats, if they are all numbers.

    >>> as_numbers("size", ["3", "4"]), as_numbers("rate", ["1/4", 1]), as_numbers("rate", ["p"])
    ([3, 4], [0.25, 1.0], ['p'])
    """
    floats = coordinates(name, values)
    if floats is None or any(isinstance(value, bool) for value in values):
        return values
    words = list(map(word, values))
    return list(map(int, words)) if all(map(str.isdecimal, words)) else floats


def numeric_axis(over: Mapping[str, list[Any]]) -> str | None:
    """The parameter for the horizontal axis: the first with numbers, and several if any has."""
    names = sorted(over, key=lambda name: len(set(map(word, over[name]))) == 1)
    return next((name for name in names if coordinates(name, over[name]) is not None), None)


def has_generations(rows: Sequence[Row]) -> bool:
    """Whether there are several."""
    return len({row.answers[GENERATION] for row in rows if GENERATION in row.answers}) > 1


def usual_axis(parameters: Sequence[str], rows: Sequence[Row]) -> str:
    """The generation if there are several, and else the first parameter that has numbers."""
    axis = numeric_axis({name: [row.at[name] for row in rows] for name in parameters})
    if has_generations(rows) or (axis is None and GENERATION in names_in(rows)):
        return GENERATION
    if axis is None:
        raise InputError("a plot needs a parameter whose values are numbers")
    return axis


def curves_of(rows: Sequence[Row], axis: str) -> dict[str, list[Curve]]:
    """For each quantity, a curve against `axis` for each value of the other parameters."""
    rows = [row for row in rows if row.answers]
    places = [{**row.answers, **row.at}.get(axis) for row in rows]
    positions = coordinates(axis, places)
    if positions is None:
        raise InputError(f"a plot needs a parameter whose values are numbers, unlike {axis}")
    by_generation = has_generations(rows)
    dots: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for row, x in zip(rows, positions, strict=True):
        answers = dict(row.answers)
        generation = answers.pop(GENERATION, None)
        at = {**row.at, GENERATION: generation} if by_generation else row.at
        others = [f"{name}={word(value)}" for name, value in at.items() if name != axis]
        for name, answer in answers.items():
            quantity, bracket, _ = name.partition("[")
            label = ", ".join([*others, name] if bracket else others)
            dots[quantity][label].append((x if math.isfinite(x) else math.nan, _height(answer)))
    return {
        quantity: [Curve(label, [x for x, _ in xy], [y for _, y in xy]) for label, xy in by.items()]
        for quantity, by in dots.items()
    }


def _height(answer: Cell) -> float:
    if kind_of(answer) is None and not isinstance(answer, int | np.number | None):
        raise InputError(f"a plot needs numbers, not {brief(answer)}")
    if symbols := getattr(answer, "symbols", ()):
        raise InputError("a plot needs numbers", f"give {', '.join(symbols)} a value")
    return to_float(answer)


def panel_of(axis: str, quantity: str, curves: Sequence[Curve]) -> Panel:
    heights = [y for curve in curves for y in curve.y if not math.isnan(y)] or [0]
    steep = max(heights) > LOG_RANGE * min(heights) > 0 and max(heights) > 1
    meaning = QUANTITIES[quantity].meaning if quantity in QUANTITIES else quantity
    return Panel(axis, meaning, curves, log=steep)


def panels(rows: Sequence[Row], axis: str) -> list[Panel]:
    """One for each quantity."""
    curves = curves_of(rows, axis)
    if len(curves) > MAX_PANELS:
        raise InputError(f"a plot has at most {MAX_PANELS} quantities, not {len(curves)}")
    return [panel_of(axis, quantity, group) for quantity, group in curves.items()]


def one_panel(rows: Sequence[Row], axis: str, quantity: str | None) -> Panel:
    """That of one quantity, or else all of them together, told apart by the legend."""
    if quantity is not None:
        rows = _only(rows, quantity)
    curves = curves_of(rows, axis)
    if len(curves) == 1:
        return panel_of(axis, *curves.popitem())
    together = [
        curve._replace(label=f"{name}, {curve.label}".removesuffix(", "))
        for name, group in curves.items()
        for curve in group
    ]
    return panel_of(axis, "answer", together)


def _only(rows: Sequence[Row], quantity: str) -> list[Row]:
    """The rows with the answers of one quantity, or with one answer."""
    names = [name for name in names_in(rows) if name != GENERATION]
    chosen = [name for name in names if quantity in (name, name.partition("[")[0])]
    if not chosen:
        raise UnknownWord("quantity", quantity, names)
    kept = {GENERATION, *chosen}
    return [Row(at, {k: v for k, v in answers.items() if k in kept}) for at, answers in rows]


def over_divisor(panel: Panel, divisor: str) -> Panel:
    """The panel, with its axis saying what the answers were divided by, if anything."""
    return panel._replace(ylabel=f"{panel.ylabel} / ({divisor})") if divisor else panel
