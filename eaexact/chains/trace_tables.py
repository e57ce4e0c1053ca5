"""Quantities by generation as tables and pictures, alone or beside others to compare with.

A *side* is one source of values for every quantity: the answer, the exact values that it
approximates, their difference, a simulation, or that simulation's standard errors. A *part* is one
number of a quantity in each generation: that of one type or state, or the only one.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eaexact.arithmetic.answers import Exact
from eaexact.chains.quantities import quantities
from eaexact.display.cells import Cell, sorted_labels
from eaexact.display.plots import Curve, Panel
from eaexact.display.table import Table
from eaexact.driver.driver import AnyModel
from eaexact.wording import in_words

Side = Mapping[str, Any]  # For each quantity, it has an entry for each generation.

TRACED = quantities("trace")
ANSWER = ""  # This side needs no name in a heading.
_HEADINGS = {ANSWER: "", "error": "error of ", "standard error": "s.e. of "}
_STYLES = {ANSWER: "-", "exact": "--", "simulated": "."}  # Other sides are not drawn.
_STYLE_WORDS = {"exact": "dashed", "simulated": "dots"}


@dataclass(frozen=True)
class Traces:
    """The quantities `names` of a model in these generations, on each side."""

    generations: Sequence[int]
    model: AnyModel
    names: list[str]
    sides: Mapping[str, Side]

    def parts(self, name: str) -> dict[Hashable, Cell]:
        """The label of each part of a quantity, by its key. A plain number has the key None."""
        match TRACED[name].shape:
            case "number":
                return {None: None}
            case "by type":
                return dict(enumerate(self.model.type_names()))
            case "by state":
                laws = (law for side in self.sides.values() for law in side[name])
                states = sorted_labels(state for law in laws for state in law)
                return {state: state for state in states}
        raise ValueError(f"a trace cannot show {name}, whose shape is {TRACED[name].shape}")

    def series(self, side: str, name: str, key: Hashable) -> list[Cell]:
        """One part, in each generation. A state that is not listed is impossible."""
        entries = self.sides[side][name]
        if TRACED[name].shape == "by state":
            return [law.get(key, Exact(0)) for law in entries]
        return [entry if key is None else entry[key] for entry in entries]

    def columns(self, names: Sequence[str]) -> dict[str, list[Cell]]:
        """A column for each part and side, headed as in `exact proportions[01]`."""
        columns = {}
        for name in names:
            for key, label in self.parts(name).items():
                part = name if key is None else f"{name}[{label}]"
                for side in self.sides:
                    columns[_HEADINGS.get(side, f"{side} ") + part] = self.series(side, name, key)
        return columns

    def wide(self, names: Sequence[str], title: str = "") -> Table:
        """A row for each generation."""
        columns = {"generation": self.generations, **self.columns(names)}
        return Table(list(columns), list(zip(*columns.values(), strict=True)), title)

    def tables(self, title: str) -> Iterator[Table]:
        """One for the plain numbers, and one for each quantity with parts."""
        numbers = [name for name in self.names if TRACED[name].shape == "number"]
        if numbers:
            yield self.wide(numbers, title)
        yield from (self._by_part(name) for name in self.names if name not in numbers)

    def _by_part(self, name: str) -> Table:
        """A column for each type if that is compact, and else a row for each possible part."""
        by_state = TRACED[name].shape == "by state"
        noun = "state" if by_state else "type"
        title = f"{TRACED[name].meaning.capitalize()} of each {noun}"
        parts = self.parts(name)
        if not by_state and len(self.sides) == 1 and len(parts) <= len(self.generations):
            return Table(["generation", *parts.values()], self.wide([name]).rows, title)
        cells = {key: [self.series(side, name, key) for side in self.sides] for key in parts}
        rows = [
            (generation, label, *(column[i] for column in cells[key]))
            for i, generation in enumerate(self.generations)
            for key, label in parts.items()
            if not by_state or any(key in side[name][i] for side in self.sides.values())
        ]
        return Table(["generation", noun, *(side or name for side in self.sides)], rows, title)

    def records(self) -> list[dict[str, Any]]:
        """For JSON: the answer's quantities, and an object like it for each other side."""
        records = []
        for i, generation in enumerate(self.generations):
            record: dict[str, Any] = {"generation": generation}
            for side, found in self.sides.items():
                values = {name: entries[i] for name, entries in found.items()}
                record |= values if side == ANSWER else {side.replace(" ", "_"): values}
            records.append(record)
        return records

    def panels(self, answer: str) -> Iterator[Panel]:
        """One for each quantity. `answer` is what a legend calls that side.

        The legend of a plain number names the sides. Otherwise it names the parts, which have a
        colour each, and the axis says which style is which side.
        """
        sides = [side for side in self.sides if side in _STYLES]

        def legend(side: str, key: Hashable, label: Cell) -> str:
            if key is None:
                return (side or answer) if len(sides) > 1 else ""
            return in_words(label) if side == sides[0] else ""

        for name in self.names:
            curves = []
            for key, label in self.parts(name).items():
                for side in sides:
                    values = self.series(side, name, key)
                    words = legend(side, key, label)
                    curves.append(Curve(words, self.generations, values, _STYLES[side], key))
            xlabel = "generation"
            if TRACED[name].shape != "number":
                xlabel += "".join(f" ({_STYLE_WORDS[side]}: {side})" for side in sides[1:])
            yield Panel(xlabel, TRACED[name].meaning, curves)

    def lone_panel(self) -> Panel:
        """That of the only quantity. Its curves get dashes of their own, so others can join."""
        (panel,) = self.panels("")
        return panel._replace(curves=[curve._replace(style="") for curve in panel.curves])


def usual_names(model: AnyModel, traced: AnyModel | None = None) -> list[str]:
    """What a trace shows if nothing is asked for. `traced` may be an approximation of the model."""
    if not getattr(model, "target", True):  # Every algorithm has one, but a plain chain need not.
        return ["law"]
    # Symbols may leave the best undecided, and a model that only drifts seeks no better fitness.
    optimizes = not (model.symbols or getattr(model, "targets_diversity_loss", False))
    wanted = ["success", "best"] if optimizes else ["success"]
    return [name for name in wanted if name in (traced or model).quantities] or ["proportions"]
