"""Merging the states that share a key, where the result is again a Markov chain.

That holds if, for any two keys a and b, every state with key a has the same chance of moving to
some state with key b (Kemeny and Snell, Finite Markov Chains, as described in Wikipedia's
"Lumpability"). The hitting time is kept too if states with one key agree on being a target. Both
conditions are checked exactly, on every state that the start leads to. Any one state can then stand
for its class.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from eaexact.arithmetic.protocol import Arithmetic, Scalar
from eaexact.arithmetic.rationals import Rationals
from eaexact.caching import cached_property
from eaexact.chains.graph import Graph, row_of
from eaexact.chains.protocol import MarkovChain, State, StateFunction
from eaexact.driver.driver import structure
from eaexact.errors import InputError, brief
from eaexact.paths.purity.questions import one_question
from eaexact.paths.rng import Rng
from eaexact.paths.states import hashable
from eaexact.paths.user_function import UserFunction
from eaexact.probability.law import Law
from eaexact.values.expressions import Numeric, Value, sign
from eaexact.values.generators import constant_of

Classes = dict[Hashable, list[State]]  # For each key, the states that have it.


@dataclass(frozen=True, eq=False)
class Lumping(MarkovChain):
    """The chain on the keys of the states of `base`."""

    base: MarkovChain
    key: UserFunction

    def __post_init__(self) -> None:
        _ = self._classes  # An inexact merge is refused now, and not at the first question.

    @cached_property
    def _classes(self) -> Classes:
        return structure(self, _checked_classes, ar=_BinaryRationals())

    @property
    def partition(self) -> Hashable:
        """Each key with the states that it merges."""
        return frozenset((key, frozenset(states)) for key, states in self._classes.items())

    def _key_of(self, state: State) -> Hashable:
        return self.key.key(self.base.label(state))

    def _inexact(self, first: State, second: State, why: str) -> InputError:
        names = " and ".join(brief(self.base.label(state)) for state in (first, second))
        key = brief(self._key_of(first))
        return InputError(f"the merge is not exact: {names} both have the key {key}, but {why}")

    @property
    def space(self) -> str:
        return "merged " + self.base.space

    def initial(self, ar: Arithmetic) -> Law:
        return self.base.initial(ar).map(self._key_of)

    def row(self, ar: Arithmetic, state: State) -> Law:
        return self.base.row(ar, self._classes[state][0]).map(self._key_of)

    def is_target(self, state: State) -> bool:
        return self.base.is_target(self._classes[state][0])

    def locate(self, label: State) -> Hashable:
        if hashable(label, "the key") not in self._classes:
            raise InputError(f"no state that the start leads to has the key {brief(label)}")
        return label

    @one_question()
    def evaluations(self) -> tuple[Numeric, Numeric | StateFunction]:
        """Those of the base, if the states of each class short of the target agree on them."""
        first, cost = self.base.evaluations()
        if not callable(cost):
            return first, cost
        user = UserFunction.of(cost, "evaluations")
        costs: dict[Hashable, Value] = {}
        for key, states in self._classes.items():
            if self.is_target(key):
                continue
            for state in states:
                value = user.value(self.base.label(state))
                if sign(value - costs.setdefault(key, value)) != 0:
                    raise self._inexact(states[0], state, "their steps differ in evaluations")
        return first, costs.__getitem__

    def run(self, rng: Rng) -> Iterable[Hashable]:
        return map(self._key_of, self.base.run(rng))


class _BinaryRationals(Rationals):
    """Takes a computed float as the binary fraction that it is, so that it too can be compared."""

    def number(self, value: Value) -> Scalar:
        constant = value if isinstance(value, Fraction) else constant_of(value)
        return super().number(value if constant is None else constant)


def _checked_classes(ar: Arithmetic, lumping: Lumping) -> Classes:
    """Each state is compared with the first of its class."""
    base = lumping.base
    keys = {state: lumping._key_of(state) for state in Graph(ar, base, stopped=False).states}
    classes: Classes = {}
    first_rows: dict[Hashable, dict[Hashable, Scalar]] = {}
    for state, key in keys.items():
        row = dict(row_of(ar, base, state).map(keys.__getitem__).items())
        classes.setdefault(key, []).append(state)
        first = classes[key][0]
        if base.is_target(state) != base.is_target(first):
            raise lumping._inexact(first, state, "only one is a target")
        first_row = first_rows.setdefault(key, row)
        if row != first_row:
            raise lumping._inexact(first, state, _difference(ar, first_row, row))
    return classes


def _difference(ar: Arithmetic, left: dict[Hashable, Scalar], right: dict[Hashable, Scalar]) -> str:
    """The first entry in which two unequal rows differ, in words."""
    to = next(to for to in (*left, *right) if not left.get(to, 0) == right.get(to, 0))
    chances = "different probabilities"
    if not ar.generators:
        chances = f"probabilities {brief(left.get(to, 0))} and {brief(right.get(to, 0))}"
    return f"they move to {brief(to)} with {chances}"
