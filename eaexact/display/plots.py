"""Pictures. Those that go straight to a file are drawn with none of pyplot's global state.

`show` serves the `plot` method of every answer. It draws on a figure of pyplot's, since that is
what a notebook displays at the end of a cell, and what `pyplot.show()` opens in a script.
"""

import io
from collections.abc import Hashable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eaexact import unit_costs
from eaexact.budget import Cost
from eaexact.display.cells import Cell, to_float
from eaexact.display.writing import check_writable, write_file
from eaexact.errors import InputError, brief
from eaexact.wording import in_words

# Matplotlib is imported only once a picture is asked for, since that takes half a second.
Axes = Any
Figure = Any
FileName = str | PathLike[str]

# Each format's metadata leaves out the date, so that the same question gives the same file.
FORMATS = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
SIZE = (6.4, 4.0)  # This is the width and the height of one panel, in inches.
DOTS_PER_INCH = 150
TRUETYPE = 42  # Journals refuse fonts of Type 3, which are Matplotlib's default.
# Curves differ in these too, so that they can be told apart in grey.
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
MARKERS = "os^Dv<>"
USUAL_COLOURS = 10  # Matplotlib's colours repeat after this many.
MAX_LEGEND = 12  # Of more curves, only an evenly spaced choice is named.
MAX_LEGEND_INSIDE = 4  # A longer legend would hide the curves.
MAX_MARKED = 25  # A curve of so few points shows each.
MAX_LABELLED_STATES = 30
JOINER = "; "  # This stands between the meanings of an axis that has several.
FAINTEST = 1e-12  # Smaller probabilities get its colour.


class Curve(NamedTuple):
    """`x` and `y` hold answers or numbers. `style` is a Matplotlib format, such as "o" or "k--"; by
    default each curve gets dashes and markers of its own. Curves of one `group` share a colour."""

    label: str
    x: Iterable[Cell]
    y: Iterable[Cell]
    style: str = ""
    group: Hashable = None


class Panel(NamedTuple):
    """One pair of axes. With `log`, the vertical one is logarithmic. An axis with names shows
    them in place of 0, 1, ..."""

    xlabel: str
    ylabel: str
    curves: Sequence[Curve]
    log: bool = False
    x_names: Sequence[str] = ()
    y_names: Sequence[str] = ()


def format_of(path: str | Path) -> str:
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in FORMATS:
        raise InputError(f"cannot draw {path}", "end its name in .png, .pdf or .svg")
    return suffix


def new_figure(width: float = SIZE[0], height: float = SIZE[1]) -> Figure:
    import matplotlib.figure

    return matplotlib.figure.Figure((width, height), dpi=DOTS_PER_INCH, layout="constrained")


def save_figure(figure: Figure, path: str | Path) -> None:
    from matplotlib import rc_context

    picture = io.BytesIO()
    kind = format_of(path)
    with rc_context({"pdf.fonttype": TRUETYPE}):
        figure.savefig(picture, format=kind, dpi=DOTS_PER_INCH, metadata=FORMATS[kind])
    write_file(path, picture.getvalue())


def plot(path: str | Path, panels: Sequence[Panel], title: str = "") -> None:
    """Draw the panels one above another."""
    figure = new_figure(height=1.4 + 2.6 * len(panels))
    for axes, panel in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        draw(axes, panel)
    if title:
        figure.suptitle(_literal(title), fontsize="medium", wrap=True)
    save_figure(figure, path)


def show(
    panel: Panel, ax: Axes | None = None, label: str = "", save: FileName | None = None
) -> Axes:
    """Draw a panel on `ax`, or else on a new figure, and give back the axes.

    The `label` goes before that of each curve. The whole figure is written to the file `save`.
    """
    from matplotlib import axes, pyplot

    if ax is not None and not isinstance(ax, axes.Axes):
        raise InputError(f"ax must be one pair of Matplotlib axes, not {brief(ax)}")
    if save is not None:
        format_of(check_writable(Path(save)))
    if label:
        curves = [c._replace(label=f"{label}: {c.label}".removesuffix(": ")) for c in panel.curves]
        panel = panel._replace(curves=curves)
    if ax is None:
        _, ax = pyplot.subplots(figsize=SIZE, layout="constrained")
    elif ax.lines:
        _check_same_names(ax.xaxis, panel.x_names)
        _check_same_names(ax.yaxis, panel.y_names)
    draw(ax, panel)
    if save is not None:
        save_figure(ax.figure, Path(save))
    return ax


def _check_same_names(axis: Axes, names: Sequence[str]) -> None:
    """New names on an axis would be taken for those of the curves that it has already."""
    if names and [tick.get_text() for tick in axis.get_ticklabels()] != list(map(_literal, names)):
        raise InputError("these axes list other states or actions", "draw on axes of their own")


def draw(axes: Axes, panel: Panel) -> None:
    """Draw one panel on Matplotlib axes."""
    from matplotlib import colormaps

    # A curve with no group is a group by itself. Groups are numbered as they first appear.
    keys = [(i,) if c.group is None else (None, c.group) for i, c in enumerate(panel.curves)]
    numbers = {key: i for i, key in enumerate(dict.fromkeys(keys))}
    count = len(numbers)
    if count > USUAL_COLOURS:
        axes.set_prop_cycle(color=colormaps["viridis"](np.linspace(0, 0.95, count)))
    in_legend = set(np.linspace(0, count - 1, MAX_LEGEND).round().tolist())
    colours: dict[int, dict[str, object]] = {}
    earlier = len(axes.lines)  # Curves that join others go on with the next dashes and markers.
    whole = True  # Ticks are whole numbers if all the points are.
    for key, curve in zip(keys, panel.curves, strict=True):
        group = numbers[key]
        x = np.array(list(map(to_float, curve.x)))
        y = np.array(list(map(to_float, curve.y)))
        order = np.argsort(x)
        whole = whole and bool((x % 1 == 0).all())
        label = _literal(curve.label) if group in in_legend else ""
        look = {"markersize": 4, "linewidth": 1.4, **colours.get(group, {})}
        if curve.style:
            (line,) = axes.plot(x[order], y[order], curve.style, label=label, **look)
        else:
            look |= _own_look(earlier + group, len(x))
            (line,) = axes.plot(x[order], y[order], label=label, **look)
        colours[group] = {"color": line.get_color()}
    for axis, meaning in ((axes.xaxis, panel.xlabel), (axes.yaxis, panel.ylabel)):
        # The label of an axis must stay true of the curves that were there before.
        meanings = axis.get_label_text().split(JOINER) if earlier else []
        distinct = dict.fromkeys([*meanings, _literal(meaning)])
        axis.set_label_text(JOINER.join(filter(None, distinct)))
    axes.locator_params("x", integer=whole)
    if names := panel.x_names:
        axes.set_xticks(range(len(names)), list(map(_literal, names)), rotation=90)
    if names := panel.y_names:
        axes.set_yticks(range(len(names)), list(map(_literal, names)))
    if panel.log:
        axes.set_yscale("log")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if any(curve.label for curve in panel.curves):
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        axes.legend(frameon=False, fontsize="small", **beside if count > MAX_LEGEND_INSIDE else {})


def _own_look(number: int, points: int) -> dict[str, object]:
    marker = MARKERS[number % len(MARKERS)] if points <= MAX_MARKED else ""
    return {"linestyle": DASHES[number % len(DASHES)], "marker": marker, "fillstyle": "none"}


def heat_map(path: str | Path, states: Sequence[Cell], rows: Sequence[Mapping[Cell, Cell]]) -> None:
    """Draw a transition matrix, with impossible steps left white."""
    from matplotlib.colors import LogNorm

    count = len(states) ** 2
    cost = Cost(
        count * unit_costs.SECONDS_PER_DRAWN_CELL, count * unit_costs.GIGABYTES_PER_DRAWN_CELL
    )
    cost.require(f"drawing {len(states):,} states")
    index = {state: i for i, state in enumerate(states)}
    cells = np.full((len(states), len(states)), np.nan)
    for i, row in enumerate(rows):
        cells[i, [index[state] for state in row]] = list(map(to_float, row.values()))
    cells = np.maximum(cells, FAINTEST)
    figure = new_figure(6.4, 5.4)
    axes = figure.subplots()
    scale = LogNorm(min(np.nanmin(cells), 0.1), 1)
    image = axes.imshow(cells, "viridis_r", scale, interpolation="nearest")
    axes.set(xlabel="to", ylabel="from")
    if len(states) <= MAX_LABELLED_STATES:
        labels = [_literal(in_words(state)) for state in states]
        axes.set_xticks(range(len(states)), labels, rotation=90, fontsize="small")
        axes.set_yticks(range(len(states)), labels, fontsize="small")
    floor = "min" if np.nanmin(cells) == FAINTEST else "neither"
    figure.colorbar(image, label="probability", shrink=0.8, extend=floor)
    save_figure(figure, path)


def _literal(text: str) -> str:
    """Matplotlib would typeset what lies between dollar signs."""
    return text.replace("$", r"\$")
