"""The chain that follows a policy: in each state, it takes the row of that state's action."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from eaexact.analysis.policies.actions import Action
from eaexact.arithmetic.protocol import Arithmetic
from eaexact.caching import cached_property
from eaexact.chains.model import Model
from eaexact.chains.protocol import MarkovChain, State, StateFunction
from eaexact.chains.transient import Observer
from eaexact.display.table import Table
from eaexact.driver.driver import structure
from eaexact.errors import InputError, brief
from eaexact.paths.rng import Rng
from eaexact.paths.user_function import UserFunction, is_function
from eaexact.probability.law import Law
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_value

_BEFORE_THE_START = object()
Chances = tuple[tuple[State, ...], tuple[float, ...]]


@dataclass(frozen=True, eq=False, repr=False)
class Following(Model):
    """A policy chooses nothing in its targets, so this chain stays in them.

    Attributes:
        shared: Any one of the actions, for what they share: the start, the labels and the target.
        chosen: For each state that any actions lead to, its action, or None if it is a target.
    """

    shared: Action
    chosen: Mapping[State, Action | None]

    def __repr__(self) -> str:
        return f"<the chain of a policy on {len(self.chosen):,} {self.space}>"

    def _shown(self) -> Table:
        return Table(("states", "count"), [(self.space, len(self.chosen))], "The chain of a policy")

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset()

    @property
    def quantities(self) -> tuple[str, ...]:  # type: ignore[override]  # Nothing assigns to it.
        return self.shared.chain.quantities

    @property
    def space(self) -> str:
        return self.shared.chain.space

    def type_names(self) -> list[str]:
        return self.shared.chain.type_names()

    def initial(self, ar: Arithmetic) -> Law:
        return self.shared.chain.initial(ar)

    def row(self, ar: Arithmetic, state: State) -> Law:
        action = self.chosen[state]
        return Law.certain(ar, state) if action is None else action.chain.row(ar, state)

    def is_target(self, state: State) -> bool:
        return self.shared.chain.is_target(state)

    def label(self, state: State) -> Hashable:
        return self.shared.chain.label(state)

    def locate(self, label: State) -> Hashable:
        state = self.shared.chain.locate(label)
        if state not in self.chosen:
            raise InputError(f"the policy does not know {brief(label)}, to which no action leads")
        return state

    def all_states(self, ar: Arithmetic) -> Iterable[Hashable]:
        return self.chosen

    def observer(self, ar: Arithmetic, name: str, states: Any) -> Observer:
        return self.shared.chain.observer(ar, name, states)

    def reaching(self, fitness: Numeric) -> Self:
        aimed: MarkovChain = self.shared.model.reaching(fitness)
        if aimed.space != self.space:
            aimed = aimed.reduced()
        if aimed.space != self.space:
            raise InputError("this target needs other states than the policy sees", "give until=")
        if any(not (action or aimed.is_target(state)) for state, action in self.chosen.items()):
            raise InputError(
                f"the policy stops short of the fitness {brief(fitness)}",
                "give that fitness to best_policy",
            )
        return replace(self, shared=replace(self.shared, chain=aimed))

    def evaluations(self) -> tuple[Numeric, Numeric | StateFunction]:
        first, usual = self.shared.model.evaluations()
        costs = {}
        for state, action in self.chosen.items():
            if action:
                label = self.label(state)
                cost = action.model.evaluations()[1]
                costs[label] = (
                    UserFunction.of(cost, "cost").value(label) if is_function(cost) else cost
                )
        distinct = set(map(read_value, costs.values()))
        return first, costs.__getitem__ if len(distinct) > 1 else next(iter(distinct), usual)

    @cached_property
    def _chances(self) -> dict[State, Chances]:
        """The rows that runs have met so far."""
        return {}

    def run(self, rng: Rng) -> Iterator[State]:
        """Each step is drawn from its row in floats, since the policy may see merged states."""
        state = _BEFORE_THE_START
        while True:
            if state not in self._chances:
                self._chances[state] = structure(self, _chances_after, state)
            state = rng.choice(*self._chances[state])
            yield state


def _chances_after(ar: Arithmetic, model: Following, state: State) -> Chances:
    law = model.initial(ar) if state is _BEFORE_THE_START else model.row(ar, state)
    return tuple(law.outcomes), tuple(map(float, law.probabilities))
