"""Questions that single rows answer: entries, the matrix, and the drift of a potential."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.answers import Ball
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.budget import Cost, progress, roughly
from eaexact.chains.graph import Graph, check_budget, is_power_of_two, row_of
from eaexact.chains.protocol import MarkovChain, State
from eaexact.display.cells import notes_of
from eaexact.display.notebook import Shown
from eaexact.display.table import GAP, MAX_SHOWN_COLUMNS, Table, shown_places
from eaexact.driver.driver import Answer
from eaexact.paths.user_function import UserFunction
from eaexact.probability.law import Law
from eaexact.values.expressions import Value, sign

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class TransitionMatrix(Shown):
    """A whole transition matrix, as `Model.matrix` gives it.

    Args:
        states: The states, in the order of the rows and the columns.
        rows: For each state, the probability of each possible successor.
        targets: The states that are targets.

    >>> import eaexact as ea
    >>> matrix = ea.Chain([["1/2", "1/2"], [0, 1]]).matrix()
    >>> matrix.tolist()
    [[Fraction(1, 2), Fraction(1, 2)], [0, Fraction(1, 1)]]
    >>> matrix.to_numpy()[0]
    array([0.5, 0.5])
    >>> matrix.to_sympy().det()
    1/2
    """

    states: tuple[State, ...]
    rows: Sequence[dict[State, Answer]]
    targets: frozenset[State]

    def tolist(self) -> list[list[Answer]]:
        """As lists, `[from][to]`."""
        return [[row.get(state, 0) for state in self.states] for row in self.rows]

    def to_numpy(self) -> Array:
        """As an array of the nearest floats, in which an entry too small for one is 0."""
        rows = [[p.midpoint if isinstance(p, Ball) else p for p in row] for row in self.tolist()]
        return np.array(rows, float)

    def to_sympy(self) -> sympy.Matrix:
        """As a SymPy matrix."""
        import sympy

        return sympy.Matrix([[sympy.sympify(p, strict=True) for p in row] for row in self.tolist()])

    def _shown(self) -> Table:
        """The corners, since the whole square may be far larger than its possible steps."""
        places = shown_places(len(self.states), MAX_SHOWN_COLUMNS - 1)
        labels = [GAP if i is None else self.states[i] for i in places]

        def entry(i: int | None, j: int | None) -> Answer:
            return GAP if i is None or j is None else self.rows[i].get(self.states[j], 0)

        entries = [[entry(i, j) for j in places] for i in places]
        rows = [[label, *row] for label, row in zip(labels, entries, strict=True)]
        title = f"Transition probabilities among {len(self.states):,} states"
        return Table(["from/to", *labels], rows, title, notes_of(entries))

    def _in_brief(self) -> str:
        return f"<a transition matrix of {len(self.states):,} states>"


def states(ar: Arithmetic, model: MarkovChain, stopped: bool = False) -> list[State]:
    """The labels of all states. A search for them ends at the targets if `stopped`."""
    check_budget(ar, model)
    found = list(model.all_states(ar)) or Graph(ar, model, stopped).states
    return [model.label(state) for state in found]


def unfinished(ar: Arithmetic, model: MarkovChain) -> list[State]:
    """The labels of the states short of the target."""
    return [state for state in states(ar, model, True) if not model.is_target(model.locate(state))]


def _labelled(label: Callable[[State], State], law: Law) -> dict[State, Scalar]:
    probabilities = law.probabilities
    law.ar.check_underflow(probabilities)
    return dict(zip(map(label, law.outcomes), probabilities.tolist(), strict=True))


def start(ar: Arithmetic, model: MarkovChain) -> dict[State, Scalar]:
    return _labelled(model.label, model.initial(ar))


def successors(ar: Arithmetic, model: MarkovChain, source: State) -> dict[State, Scalar]:
    return _labelled(model.label, model.row(ar, model.locate(source)))


def matrix(
    ar: Arithmetic, model: MarkovChain, sources: Sequence[State]
) -> list[dict[State, Scalar]]:
    check_budget(ar, model)
    label = cache(model.label)
    entries = 0
    rows: list[dict[State, Scalar]] = []
    for done, source in enumerate(sources, 1):
        law = model.row(ar, model.locate(source))
        entries += len(law)
        if is_power_of_two(done):
            _check_listing(ar, entries / done * len(sources), ar.law_height(law.weights, law.total))
        rows.append(_labelled(label, law))
        progress("listing rows", done, len(sources))
    return rows


def _check_listing(ar: Arithmetic, entries: float, height: float) -> None:
    built = ar.build_cost(entries, height)
    seconds = unit_costs.RATIO_LISTED_TO_BUILT_SECONDS * built.seconds
    seconds += entries * unit_costs.SECONDS_PER_LISTED_MATRIX_ENTRY
    gigabytes = unit_costs.RATIO_LISTED_TO_BUILT_MEMORY * built.gigabytes
    gigabytes += entries * unit_costs.GIGABYTES_PER_LISTED_MATRIX_ENTRY
    Cost(seconds, gigabytes).require(
        f"listing {roughly(entries)} {ar.name} entries", "ask for single rows or entries"
    )


def entry(ar: Arithmetic, model: MarkovChain, source: State, target: State) -> Scalar:
    probability = model.entry(ar, model.locate(source), model.locate(target))
    if probability is None:
        return ar.zero
    ar.check_underflow(ar.array([probability]))
    return probability


def expectation(ar: Arithmetic, probabilities: Array, values: Iterable[Value]) -> Scalar:
    """The mean of exact values of either sign, whose probabilities are all positive.

    The gains and the losses are summed apart, so there is one subtraction, and it is checked. A
    value whose sign depends on a symbol counts as a gain.
    """
    gains: list[int] = []
    losses: list[int] = []
    sizes = []
    for i, value in enumerate(values):
        direction = sign(value)
        sizes.append(ar.number(-value if direction == -1 else value))
        if direction == -1:
            losses.append(i)
        elif direction != 0:
            gains.append(i)
    gain, loss = (ar.dot(ar.array(sizes)[side], probabilities[side]) for side in (gains, losses))
    if gains or losses:
        ar.check_underflow(ar.array([gain + loss]))
    return ar.difference(gain, loss)


def drift(
    ar: Arithmetic, model: MarkovChain, potential: UserFunction, sources: Iterable[State]
) -> dict[State, Scalar]:
    """E[potential(now) - potential(next)] from each source. Each fall is taken exactly."""
    check_budget(ar, model)
    return _drifts(ar, model, potential, sources)


def drift_from(
    ar: Arithmetic, model: MarkovChain, potential: UserFunction, source: State
) -> Scalar:
    """The same from one state, whose row alone is built."""
    return _drifts(ar, model, potential, [model.label(model.locate(source))]).popitem()[1]


def _drifts(
    ar: Arithmetic, model: MarkovChain, potential: UserFunction, sources: Iterable[State]
) -> dict[State, Scalar]:
    levels: dict[State, Value] = {}

    def level(state: State) -> Value:
        if state not in levels:
            levels[state] = potential.value(model.label(state))
        return levels[state]

    drifts = {}
    for source in sources:
        state = model.locate(source)
        law = row_of(ar, model, state)
        falls = (level(state) - level(successor) for successor in law.outcomes)
        drifts[source] = expectation(ar, law.probabilities, falls)
    return drifts
