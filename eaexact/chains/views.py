"""Models made from others: with another target, another start, or states merged."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from eaexact.arithmetic.asking import structure
from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.rationals import Rationals
from eaexact.chains.evolution import Observer
from eaexact.chains.graph import Census, Graph, row_of
from eaexact.chains.model import Model
from eaexact.errors import InputError, brief
from eaexact.laws.law import Law
from eaexact.laws.rng import Rng


@dataclass(frozen=True, eq=False)
class View(Model):
    """The same chain as `base`, but for what a subclass overrides."""

    base: Model

    @property
    def quantities(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.base.quantities

    @property
    def space(self) -> str:
        return self.base.space

    def initial(self, ar: Arithmetic) -> Law:
        return self.base.initial(ar)

    def row(self, ar: Arithmetic, state: Any) -> Law:
        return self.base.row(ar, state)

    def is_target(self, state: Any) -> bool:
        return self.base.is_target(state)

    def label(self, state: Any) -> Hashable:
        return self.base.label(state)

    def locate(self, label: Any) -> Hashable:
        return self.base.locate(label)

    def all_states(self, ar: Arithmetic) -> Iterable[Hashable]:
        return self.base.all_states(ar)

    def census(self) -> Census | None:
        return self.base.census()

    def check_growth(self, states: int) -> None:
        self.base.check_growth(states)

    def observer(self, ar: Arithmetic, name: str, states: Any) -> Observer:
        return self.base.observer(ar, name, states)


@dataclass(frozen=True, eq=False)
class Until(View):
    condition: Callable[[Any], bool]

    def is_target(self, state: Any) -> bool:
        return bool(self.condition(self.label(state)))

    def run(self, rng: Rng) -> Iterable[Hashable]:
        return self.base.run(rng)


@dataclass(frozen=True, eq=False)
class Started(View):
    state: Any

    def initial(self, ar: Arithmetic) -> Law:
        return Law.certain(ar, self.locate(self.state))


@dataclass(frozen=True, eq=False)
class Lumped(Model):
    """States with one key are merged. That is exact if they agree on being a target, and on the
    chance of moving to each key; `lump` checks both on every state that the start leads to."""

    base: Model
    key: Callable[[Any], Hashable]

    def __post_init__(self) -> None:
        vars(self)["_chosen"] = structure(self, _representatives, ar=Rationals())

    def _key(self, state: Any) -> Hashable:
        return self.key(self.base.label(state))

    def _representative(self, key: Hashable) -> Any:
        chosen = vars(self)["_chosen"]
        if key not in chosen:
            raise InputError(f"no state that the start leads to has the key {brief(key)}")
        return chosen[key]

    @property
    def space(self) -> str:
        return "merged " + self.base.space

    def initial(self, ar: Arithmetic) -> Law:
        return self.base.initial(ar).map(self._key)

    def row(self, ar: Arithmetic, state: Any) -> Law:
        return self.base.row(ar, self._representative(state)).map(self._key)

    def is_target(self, state: Any) -> bool:
        return self.base.is_target(self._representative(state))

    def run(self, rng: Rng) -> Iterable[Hashable]:
        return map(self._key, self.base.run(rng))


def _representatives(ar: Arithmetic, lumped: Lumped) -> dict[Hashable, Any]:
    base = lumped.base
    chosen: dict[Hashable, Any] = {}
    rows: dict[Hashable, dict[Any, Any]] = {}
    for state in Graph(ar, base, stopped=False).states:
        key, row = lumped._key(state), dict(row_of(ar, base, state).map(lumped._key).items())
        other, known = chosen.setdefault(key, state), rows.setdefault(key, row)
        differing = [k for k in (*row, *known) if not row.get(k, 0) == known.get(k, 0)]
        if differing or base.is_target(state) != base.is_target(other):
            why = "only one is a target"
            if differing:
                why = f"they move to {brief(differing[0])} with different probabilities"
            raise InputError(
                f"the merge is not exact: {brief(base.label(other))} and "
                f"{brief(base.label(state))} both have the key {brief(key)}, but {why}"
            )
    return chosen
