"""Chains made from others: with another target, another start, or a chance of being lost."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.chains.graph import row_of
from eaexact.chains.passage import Clock
from eaexact.chains.protocol import MarkovChain, SizeEstimate, State
from eaexact.chains.table import Table
from eaexact.chains.transient import Observer
from eaexact.errors import InputError
from eaexact.paths.rng import Rng
from eaexact.paths.user_function import UserFunction
from eaexact.probability.law import Law, coin
from eaexact.values.expressions import Value, apply, sign, text

LOST = object()  # This is the state of a discounted chain that did not survive.


@dataclass(frozen=True, eq=False)
class View(MarkovChain):
    """The same chain as `base`, but for what a subclass overrides.

    The base's shortcuts, `reduced` and `matrix_free`, are not passed on: they may rely on the very
    start or target that the view changes.
    """

    base: MarkovChain

    @property
    def quantities(self) -> tuple[str, ...]:  # type: ignore[override]  # Nothing assigns to it.
        return self.base.quantities

    @property
    def space(self) -> str:
        return self.base.space

    def type_names(self) -> list[str]:
        return self.base.type_names()

    def initial(self, ar: Arithmetic) -> Law:
        return self.base.initial(ar)

    def row(self, ar: Arithmetic, state: State) -> Law:
        return self.base.row(ar, state)

    def is_target(self, state: State) -> bool:
        return self.base.is_target(state)

    def assume_target(self, ar: Arithmetic) -> None:
        self.base.assume_target(ar)

    def label(self, state: State) -> Hashable:
        return self.base.label(state)

    def locate(self, label: State) -> Hashable:
        return self.base.locate(label)

    def all_states(self, ar: Arithmetic) -> Iterable[Hashable]:
        return self.base.all_states(ar)

    def size_estimate(self) -> SizeEstimate | None:
        return self.base.size_estimate()

    def check_growth(self, states: int) -> None:
        self.base.check_growth(states)

    def observer(self, ar: Arithmetic, name: str, states: Any) -> Observer:
        return self.base.observer(ar, name, states)


@dataclass(frozen=True, eq=False)
class Until(View):
    """With another target: the states whose labels meet a user's condition."""

    condition: UserFunction

    def is_target(self, state: State) -> bool:
        return self.condition.holds(self.label(state))

    def tabulated(self, ar: Arithmetic, seeds: Sequence[State], horizon: float) -> Table | None:
        table = self.base.tabulated(ar, seeds, horizon)
        if table is None:
            return None
        try:
            return table._replace(target=np.fromiter(map(self.is_target, table.states), bool))
        except Exception:
            # The condition need not make sense where no path goes. The search meets any real fault.
            return None

    def run(self, rng: Rng) -> Iterable[Hashable]:
        return self.base.run(rng)


@dataclass(frozen=True, eq=False)
class Started(View):
    """With another start: the one state that has this label."""

    state: State

    def initial(self, ar: Arithmetic) -> Law:
        self.base.assume_target(ar)
        return Law.certain(ar, self.locate(self.state))

    def tabulated(self, ar: Arithmetic, seeds: Sequence[State], horizon: float) -> Table | None:
        return self.base.tabulated(ar, seeds, horizon)


@dataclass(frozen=True, eq=False)
class Discounted(View):
    """A chain that survives each unit of cost with chance z.

    A path that takes time T survives with chance z^T, so the chance of arrival is
    E[z^T; T finite]: the generating function of T.
    """

    clock: Clock
    z: Value

    def __post_init__(self) -> None:
        # This runs again when a symbol gets its value.
        if sign(self.z) == -1:
            raise InputError(f"the argument of a generating function is negative: {text(self.z)}")

    @property
    def is_past_one(self) -> bool:
        """Then z is no chance, and this is no chain: see `generating`."""
        return sign(self.z - 1) == 1

    def _surviving(self, law: Law, cost: Value) -> Law:
        lost = Law.certain(law.ar, LOST)
        law.ar.assume(self.z)
        return coin(law.ar, apply("^", self.z, cost)).then(lambda alive: law if alive else lost)

    def initial(self, ar: Arithmetic) -> Law:
        return self._surviving(self.base.initial(ar), self.clock.first)

    def row(self, ar: Arithmetic, state: State) -> Law:
        if state is LOST:
            return Law.certain(ar, LOST)
        return self._surviving(row_of(ar, self.base, state), self.clock.cost(self.base, state))

    def is_target(self, state: State) -> bool:
        return state is not LOST and self.base.is_target(state)
