"""Chains that users define: by a matrix, by a function for rows, or by a step function."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from eaexact.arithmetic.parameters import UserFunction
from eaexact.arithmetic.protocol import Arithmetic, memoized
from eaexact.arithmetic.reading import (
    about,
    read_integer,
    read_law,
    read_list,
    read_matrix,
    read_value,
)
from eaexact.arithmetic.values import Value
from eaexact.chains.model import Model
from eaexact.errors import InputError, LimitError, brief
from eaexact.laws.law import Law
from eaexact.laws.paths import Walker
from eaexact.laws.rng import Rng
from eaexact.laws.sources import Watch

Condition = Callable[[Any], bool]
MAX_STATES = 200_000
CHECKED_PATHS = 5000  # so many paths are run twice; after them, one row in every 64


@dataclass(frozen=True, eq=False, init=False)
class Chain(Model):
    """A chain on the states 0, 1, ... from a transition matrix, `[from][to]`.

    `start` is a state, or a mapping from states to probabilities. `target` lists states.
    """

    rows: tuple[tuple[Value, ...], ...]
    start: tuple[Value, ...]
    target: frozenset[int]

    def __init__(self, matrix: Any, start: Any = 0, target: Iterable[int] = ()) -> None:
        rows = read_matrix(matrix, "matrix")
        last = len(rows) - 1
        given = start if isinstance(start, Mapping) else {start: 1}
        chances = {read_integer(state, "start", 0, last): p for state, p in given.items()}
        targets = [target] if isinstance(target, int | str) else read_list(target, "target")
        vars(self).update(
            rows=rows,
            start=read_law([chances.get(i, 0) for i in range(len(rows))], "start"),
            target=frozenset(read_integer(state, "target", 0, last) for state in targets),
        )

    def _rebuilt(self, rows: Any, start: Any, target: Any) -> Chain:
        return Chain(rows, dict(enumerate(start)), target)

    def initial(self, ar: Arithmetic) -> Law:
        return Law.of(ar, enumerate(self.start))

    def row(self, ar: Arithmetic, state: int) -> Law:
        return Law.of(ar, enumerate(self.rows[state]))

    def is_target(self, state: int) -> bool:
        return state in self.target

    def locate(self, label: Any) -> int:
        return read_integer(label, "a state", 0, len(self.rows) - 1)

    def all_states(self, ar: Arithmetic) -> Iterable[int]:
        return range(len(self.rows))

    def run(self, rng: Rng) -> Iterator[int]:
        states = range(len(self.rows))
        state = rng.choice(states, self.start)
        while True:
            yield state
            state = rng.choice(states, self.rows[state])

    @staticmethod
    def from_rows(
        row: Callable[..., Mapping[Any, Any]],
        start: Any,
        until: Condition | None = None,
        *,
        evaluations: Any = None,
        max_states: int = MAX_STATES,
        **parameters: Any,
    ) -> Model:
        """The chain whose state `s` moves by `row(s, **parameters)`, a mapping from next states
        to probabilities. The other arguments are those of `from_step`."""
        return RowChain(*_parts(row, start, until, evaluations, max_states, parameters))

    @staticmethod
    def from_step(
        step: Callable[..., Hashable],
        start: Any,
        until: Condition | None = None,
        *,
        evaluations: Any = None,
        max_states: int = MAX_STATES,
        **parameters: Any,
    ) -> Model:
        """The exact chain of `step(state, rng, **parameters)`, which returns the next state.

        `start` is a state, a mapping from states to probabilities, or a function of `rng`.
        `evaluations` is the cost of a step, or a function of the state that gives it. Numbers
        among the parameters arrive exact, and may be symbols.
        """
        return StepChain(*_parts(step, start, until, evaluations, max_states, parameters))


def _parts(
    function: Any, start: Any, until: Any, evaluations: Any, limit: Any, parameters: dict[str, Any]
) -> tuple[Any, ...]:
    if isinstance(start, Mapping):
        start = _Mixture(tuple(start), read_law(list(start.values()), "start"))
    elif not isinstance(start, Hashable):
        raise InputError(f"a state must be hashable, as a tuple is; start is {brief(start)}")
    exact = tuple((name, _exactly(name, given)) for name, given in parameters.items())
    return (
        UserFunction(function),
        start,
        until,
        evaluations,
        read_integer(limit, "max_states"),
        exact,
    )


def _exactly(name: str, given: Any) -> Any:
    """Numbers as values, in lists too. Integers, and whatever is no number, stay as they are."""
    if isinstance(given, list | tuple):
        return tuple(_exactly(name, item) for item in given)
    if isinstance(given, int | str | bytes) or not (
        hasattr(given, "__float__") or hasattr(given, "_sympy_")
    ):
        return given
    with about(name):
        return read_value(given)


@dataclass(frozen=True)
class _Mixture:
    states: tuple[Any, ...]
    chances: tuple[Value, ...]

    def __post_init__(self) -> None:
        read_law(self.chances, "start")

    def __call__(self, rng: Rng) -> Any:
        return rng.choice(self.states, self.chances)


@dataclass(frozen=True, eq=False)
class _FunctionChain(Model):
    user: UserFunction
    start: Any
    until: Condition | None
    cost: Any
    max_states: int
    parameters: tuple[tuple[str, Any], ...]

    @cached_property
    def keywords(self) -> dict[str, Any]:
        return dict(self.parameters)

    def first(self, rng: Rng) -> Any:
        return self.start(rng) if callable(self.start) else self.start

    def advance(self, state: Any, rng: Rng) -> Any:
        raise NotImplementedError

    def initial(self, ar: Arithmetic) -> Law:
        walker = Walker(ar, self.user.bindings)
        with _watch(ar):
            return walker.law(lambda: self.first(walker), twice=True)

    def is_target(self, state: Any) -> bool:
        return self.until is not None and bool(self.until(state))

    def check_growth(self, states: int) -> None:
        if states > self.max_states:
            raise LimitError(
                f"more than {self.max_states:,} states were found, and they may never end: keep "
                "counters bounded or out of the state, or raise max_states"
            )

    def evaluations(self) -> tuple[Any, Any]:
        return super().evaluations() if self.cost is None else (0, self.cost)

    def run(self, rng: Rng) -> Iterator[Any]:
        state = self.first(rng)
        while True:
            yield state
            state = self.advance(state, rng)


class RowChain(_FunctionChain):
    def _row(self, state: Any) -> tuple[list[Any], tuple[Value, ...]]:
        row = self.user.function(state, **self.keywords)
        if not isinstance(row, Mapping):
            raise InputError(f"the row of {brief(state)} must map next states to probabilities")
        key = f"the row of {brief(state)}"
        with about(key):
            values = [self.user.read(p) for p in row.values()]
        return list(row), read_law(values, key)

    def row(self, ar: Arithmetic, state: Any) -> Law:
        return Law.of(ar, zip(*self._row(state), strict=True))

    def advance(self, state: Any, rng: Rng) -> Any:
        return rng.choice(*self._row(state))


class StepChain(_FunctionChain):
    def row(self, ar: Arithmetic, state: Any) -> Law:
        step, keywords, walker = self.user.function, self.keywords, _walker(ar, self)
        walker.rows += 1
        twice = walker.walked < CHECKED_PATHS or walker.rows % 64 == 0
        with _watch(ar):
            return walker.law(lambda: step(state, walker, **keywords), twice)

    def advance(self, state: Any, rng: Rng) -> Any:
        return self.user.function(state, rng, **self.keywords)


@memoized
def _walker(ar: Arithmetic, chain: StepChain) -> Walker:
    return Walker(ar, chain.user.bindings)


@memoized
def _watch(_: Arithmetic) -> Watch:
    return Watch()
