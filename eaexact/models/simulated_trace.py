"""What simulated runs show in each generation: as estimates, a picture and a data frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.nested import each
from eaexact.arithmetic.protocol import Array
from eaexact.budget import Cost
from eaexact.caching import cached_property
from eaexact.chains.model import Model
from eaexact.chains.protocol import MarkovChain, State
from eaexact.chains.trace_tables import Traces, usual_names
from eaexact.display.cells import Cell
from eaexact.display.frames import DataFrame, require_pandas, to_frame
from eaexact.display.notebook import Shown
from eaexact.display.plots import Axes, FileName, show
from eaexact.display.table import Table
from eaexact.errors import InputError, UnknownWord
from eaexact.models.estimates import Estimates, Ratios, StateCounts, within_floats
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.models.populations import PopulationModel
from eaexact.models.runs import Runs, step_seconds
from eaexact.paths.purity.questions import one_question

# What one run adds to a tally: its states, or a numerator and a denominator.
Observation: TypeAlias = tuple[Any, ...]


def _snapshots(
    model: MarkovChain, times: tuple[int, ...], names: tuple[str, ...], run: Iterator[State]
) -> tuple[list[State], list[bool]]:
    """A run's state at each of these times, and whether it had met the target by then."""
    states: dict[int, State] = dict.fromkeys(times)
    arrival = math.inf
    for time, state in enumerate(islice(run, max(times) + 1)):
        if time in states:
            states[time] = state
        if arrival == math.inf and "success" in names and model.is_target(state):
            arrival = time
            if names == ("success",):
                break  # The later states are not needed.
    return [states[time] for time in times], [time >= arrival for time in times]


@dataclass(frozen=True, eq=False)
class SimulatedTrace(Shown):
    """The quantities of a model's trace, in the same shapes, with an Estimate for each number.

    Attributes:
        model: The model whose algorithm is run.
        runs: The number of runs.
        seed: The seed that repeats them.
        aimed: The model, with the target that was asked for.
        generations: The generations to report on.
        single: Whether one generation was asked for, so that an answer is no list of them.

    >>> import eaexact as ea
    >>> rls = ea.Plus(ea.OneMax(1), size=1, mutation=ea.OneBit(), start="zeros")
    >>> trace = ea.simulate(rls, runs=10, seed=1).trace(1)
    >>> trace.success.value, trace.best.value, trace.proportions[1].value, trace.pressure[1].value
    (1.0, 1.0, 1.0, 1.0)
    >>> trace.law
    {1 one: Estimate(value=1.0, error=0.0)}
    """

    model: Model
    runs: int
    seed: int
    aimed: MarkovChain
    generations: tuple[int, ...]
    single: bool

    @within_floats()
    @one_question()
    def table(self, *names: str) -> dict[str, Estimates]:
        """Several quantities, from one pass over the runs.

        Args:
            *names: Any of the model's `quantities`.

        >>> import eaexact as ea
        >>> runs = ea.simulate(ea.Chain([[0, 1], [0, 1]], target=[1]), runs=10, seed=1)
        >>> runs.trace(1).table("success")
        {'success': Estimate(value=1.0, error=0.0)}
        """
        model = self.model
        for name in names:
            if name not in model.quantities:
                raise UnknownWord("quantity", name, model.quantities)
        if not set(names) <= {"success", "best"}:
            self._check_budget_by_type()
        tallies = {name: StateCounts(model) if name == "law" else Ratios() for name in names}
        observe = partial(_snapshots, self.aimed, self.generations, names)
        steps = max(self.generations) + 1
        runs = Runs(self.aimed, observe, self.runs, self.seed, step_seconds(model), steps)
        for states, met in runs:
            for name, tally in tallies.items():
                tally.add(*self._observed(name, states, met))
        found = {name: tally.estimates(self.runs) for name, tally in tallies.items()}
        return {name: column[0] if self.single else column for name, column in found.items()}

    def _check_budget_by_type(self) -> None:
        model = self.model
        types = model.type_count if isinstance(model, PopulationModel) else 1
        cells = min(types, 1e100) * len(self.generations)
        seconds = cells * self.runs * unit_costs.SECONDS_PER_TALLIED_SHARE
        Cost(seconds, cells * unit_costs.GIGABYTES_PER_TALLIED_SHARE).require("listing every type")

    def _observed(self, name: str, states: Sequence[State], met: Sequence[bool]) -> Observation:
        if name == "law":
            return (states,)
        if name == "pressure":
            return self._shares("selected", states), self._shares("proportions", states)
        if name == "proportions":
            return self._shares(name, states), 1.0
        if name == "best":
            return np.array(self._best(states)), 1.0
        if name == "success":
            return np.array(met, float), 1.0
        raise InputError(f"a simulation cannot estimate {name}", "ask the model's own trace")

    def _best(self, states: Sequence[State]) -> list[float]:
        model = self.model
        if isinstance(model, EvolutionaryAlgorithm):  # It may have too many types to list.
            return [max(self._fitness(kind) for kind, _ in state) for state in states]
        observer = model.observer(self._floats, "best", states)
        return [float(observer.meanings[column]) for column in observer.columns[:, 0]]

    @cached_property
    def _fitness(self) -> Callable[[int], float]:
        model = self.model
        assert isinstance(model, EvolutionaryAlgorithm)
        return cache(lambda kind: float(model.problem.fitness(model.example_of(kind))))

    @cached_property
    def _floats(self) -> Floats:
        return Floats()

    def _shares(self, name: str, states: Sequence[State]) -> Array:
        observer = self.model.observer(self._floats, name, states)
        assert observer.values is not None
        shares = np.zeros((len(states), observer.width))
        np.add.at(shares, (np.arange(len(states))[:, None], observer.columns), observer.values)
        return shares

    @property
    def success(self) -> Estimates:
        """The share of runs that have met the target by then."""
        return self.table("success")["success"]

    @property
    def proportions(self) -> Estimates:
        """The mean share of each type in the population."""
        return self.table("proportions")["proportions"]

    @property
    def best(self) -> Estimates:
        """The mean of the best fitness in the population."""
        return self.table("best")["best"]

    @property
    def pressure(self) -> Estimates:
        """For each type, its mean chance of selection over its mean share."""
        return self.table("pressure")["pressure"]

    @property
    def law(self) -> Estimates:
        """The share of runs in each state."""
        return self.table("law")["law"]

    def plot(
        self,
        quantity: str | None = None,
        *,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw the estimates of one quantity by generation, as dots.

        Args:
            quantity: One of the model's `quantities`, by default "success" if it has a target.
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: The name of the dots in the legend.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> import eaexact as ea
        >>> ea.simulate(ea.Plus(ea.OneMax(2), size=1), runs=9).trace(range(5)).plot().get_xlabel()
        'generation'
        """
        (panel,) = self._traces([quantity or usual_names(self.aimed)[0]]).panels("")
        return show(panel, ax, label, save)

    def to_pandas(self, *names: str) -> DataFrame:
        """A data frame indexed by generation, with each estimate and its standard error.

        Args:
            *names: Some of the model's `quantities`; by default "success" and "best".

        >>> import eaexact as ea
        >>> list(ea.simulate(ea.Plus(ea.OneMax(2), size=1), runs=9).trace(1).to_pandas("best"))
        ['simulated best', 's.e. of best']
        """
        require_pandas()
        asked = list(names) or usual_names(self.aimed)
        columns = {"generation": self.generations, **self._traces(asked).columns(asked)}
        return to_frame(columns, exact=False).set_index("generation")

    def _shown(self) -> Table:
        rows = [(name, getattr(self, name)) for name in ("model", "runs", "seed", "generations")]
        note = "Showing makes no runs. Ask for a quantity, .to_pandas() or .plot()."
        return Table(("field", "value"), rows, "A simulated trace", [note])

    def _traces(self, names: list[str]) -> Traces:
        found = {name: [x] if self.single else x for name, x in self.table(*names).items()}

        def side(field: str) -> dict[str, Cell]:
            return each(lambda x: x if x is UNDEFINED else getattr(x, field), found)

        sides = {"simulated": side("value"), "standard error": side("error")}
        return Traces(self.generations, self.aimed, names, sides)
