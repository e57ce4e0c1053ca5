"""Questions that single rows answer: entries, the matrix, and the drift of a potential."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eaexact.arithmetic.parameters import UserFunction
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.arithmetic.values import Value, sign
from eaexact.chains.graph import Graph, afford, row_of
from eaexact.laws.law import Law

if TYPE_CHECKING:
    from eaexact.chains.model import Model


@dataclass(frozen=True)
class TransitionMatrix:
    """`rows[i]` maps each possible successor of `states[i]` to its probability."""

    states: tuple[Any, ...]
    rows: list[dict[Any, Any]]
    targets: frozenset[Any]

    def tolist(self) -> list[list[Any]]:
        return [[row.get(state, 0) for state in self.states] for row in self.rows]

    def to_numpy(self) -> Array:
        return np.array(self.tolist(), float)

    def to_sympy(self) -> Any:
        import sympy

        return sympy.Matrix([[sympy.sympify(p, strict=True) for p in row] for row in self.tolist()])


def states(ar: Arithmetic, model: Model, stopped: bool = False) -> list[Any]:
    afford(ar, model)
    found = list(model.all_states(ar)) or Graph(ar, model, stopped).states
    return [model.label(state) for state in found]


def unfinished(ar: Arithmetic, model: Model) -> list[Any]:
    return [state for state in states(ar, model, True) if not model.is_target(model.locate(state))]


def _labelled(model: Model, law: Law) -> dict[Any, Scalar]:
    probabilities = law.probabilities
    law.ar.positive(probabilities)
    return dict(zip(map(model.label, law.outcomes), probabilities, strict=True))


def start(ar: Arithmetic, model: Model) -> dict[Any, Scalar]:
    return _labelled(model, model.initial(ar))


def successors(ar: Arithmetic, model: Model, source: Any) -> dict[Any, Scalar]:
    return _labelled(model, model.row(ar, model.locate(source)))


def matrix(ar: Arithmetic, model: Model, sources: Iterable[Any]) -> list[dict[Any, Scalar]]:
    afford(ar, model)
    return [successors(ar, model, source) for source in sources]


def entry(ar: Arithmetic, model: Model, source: Any, target: Any) -> Scalar:
    probability = model.entry(ar, model.locate(source), model.locate(target))
    if probability is None:
        return ar.zero
    ar.positive(ar.array([probability]))
    return probability


def expectation(ar: Arithmetic, probabilities: Array, values: Iterable[Value]) -> Scalar:
    """A sum of possible outcomes with exact values of either sign, subtracting only once."""
    sides: tuple[list[int], list[int]] = [], []
    sizes = []
    for i, value in enumerate(values):
        direction = sign(value)
        sizes.append(ar.number(-value if direction == -1 else value))
        if direction != 0:
            sides[direction == -1].append(i)
    gain, loss = (ar.dot(ar.array(sizes)[side], probabilities[side]) for side in sides)
    if any(sides):
        ar.positive(ar.array([gain + loss]))
    return ar.difference(gain, loss)


def drift(
    ar: Arithmetic, model: Model, potential: UserFunction, sources: Iterable[Any]
) -> dict[Any, Scalar]:
    afford(ar, model)
    levels: dict[Any, Value] = {}

    def level(state: Any) -> Value:
        if state not in levels:
            levels[state] = potential.value(model.label(state))
        return levels[state]

    drifts = {}
    for source in sources:
        law = row_of(ar, model, state := model.locate(source))
        falls = (level(state) - level(successor) for successor in law.outcomes)
        drifts[source] = expectation(ar, law.probabilities, falls)
    return drifts
