"""Chains that users define: by a matrix, by a function for rows, or by a step function."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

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
from eaexact.arithmetic.values import Value, sign, symbols_of
from eaexact.chains.model import Model
from eaexact.errors import InputError, LimitError, brief
from eaexact.laws.closures import bulk, hashable
from eaexact.laws.law import Law
from eaexact.laws.rng import Rng
from eaexact.laws.wary import WaryWalker

Condition = Callable[[Any], bool]
MAX_STATES = 100_000
SWELLING = 2000  # by which the bulk of a state may outgrow twice the first one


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
        given = start.items() if isinstance(start, Mapping) else [(start, 1)]
        chances = {read_integer(state, "start", 0, last): p for state, p in given}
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
        start_evaluations: Any = 0,
        max_states: int = MAX_STATES,
        **parameters: Any,
    ) -> Model:
        """The chain whose state `s` moves by `row(s, **parameters)`, a mapping from next states
        to probabilities. The other arguments are those of `from_step`."""
        costs = start_evaluations, evaluations
        return RowChain(*_parts(row, start, until, costs, max_states, parameters))

    @staticmethod
    def from_step(
        step: Callable[..., Hashable],
        start: Any,
        until: Condition | None = None,
        *,
        evaluations: Any = None,
        start_evaluations: Any = 0,
        max_states: int = MAX_STATES,
        **parameters: Any,
    ) -> Model:
        """The exact chain of `step(state, rng, **parameters)`, which returns the next state.

        `start` is a state, a mapping from states to probabilities, or a function of `rng`.
        `evaluations` is the cost of a step, or a function of the state that gives it, and
        `start_evaluations` that of the start. Numbers among the parameters arrive exact, and may
        be symbols.
        """
        costs = start_evaluations, evaluations
        return StepChain(*_parts(step, start, until, costs, max_states, parameters))


def _parts(
    function: Any, start: Any, until: Any, costs: Any, limit: Any, parameters: dict[str, Any]
) -> tuple[Any, ...]:
    if isinstance(start, Mapping):
        start = _Mixture(tuple(start), read_law(list(start.values()), "start"))
    if not callable(function):
        raise InputError(f"a chain needs a function of the state, not {brief(function)}")
    if not (until is None or callable(until)):
        raise InputError(f"until must be a function of the state, not {brief(until)}")
    first, each = _exactly("evaluations", costs)
    with about("start_evaluations"):
        if sign(first := read_value(first)) == -1:
            raise InputError("it must not be negative")
    exact = tuple((name, _exactly(name, given)) for name, given in parameters.items())
    most = read_integer(limit, "max_states", 1)
    return UserFunction(function), hashable(start), until, (first, each), most, exact


def _exactly(name: str, given: Any) -> Any:
    """Numbers as values, in lists too. Integers, and whatever is no number, stay as they are."""
    if getattr(given, "ndim", 0):
        given = list(given)
    if type(given) in (list, tuple):
        return tuple(_exactly(name, item) for item in given)
    if isinstance(given, numbers.Integral):
        return given if isinstance(given, int) else int(given)
    if isinstance(given, str):  # "1/3" is a number, but "0110" and "fast" are not
        with suppress(InputError):
            return given if given.isdigit() or symbols_of(value := read_value(given)) else value
    elif isinstance(given, numbers.Number) or hasattr(given, "_sympy_") or _is_sympy(given):
        with about(name):
            return read_value(given)
    return given


def _is_sympy(given: Any) -> bool:
    return hasattr(given, "free_symbols") and hasattr(given, "__float__")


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
    costs: tuple[Any, Any]  # evaluations for the start, and for a step
    max_states: int
    parameters: tuple[tuple[str, Any], ...]

    leading: ClassVar[tuple[str, ...]] = ("state",)  # the arguments that come before the parameters

    def __post_init__(self) -> None:
        """Parameters go by position where they can, which is quicker on every path."""
        keywords = dict(self.parameters)
        try:
            signature = inspect.signature(self.user.function, follow_wrapped=False)
            bound = signature.bind(*self.leading, **keywords)
            vars(self)["_arguments"] = bound.args[len(self.leading) :], bound.kwargs
        except TypeError as error:
            call = ", ".join([*self.leading, *(f"{name}=..." for name in keywords)])
            raise InputError(f"the function cannot be called as f({call}): {error}") from None
        except ValueError:  # a compiled function need not have a signature
            vars(self)["_arguments"] = (), keywords

    def _call(self, *leading: Any) -> Callable[[], Any]:
        args, keywords = vars(self)["_arguments"]
        return partial(self.user.function, *leading, *args, **keywords)

    def _guarded(self, ar: Arithmetic, state: Any, row: Callable[[], Law]) -> Law:
        """The row of a state, which must stay as it is and not be one of a swelling series."""
        objects: list[tuple[Any, Any]] = []
        size = bulk(state, objects)
        if size > 2 * ar.memo.setdefault((bulk, self), size) + max(
            self.max_states // 100, SWELLING
        ):
            raise LimitError(
                f"the states have swollen to {brief(state)}, and may never end: keep histories "
                "out of the state and bound each rate in it, or raise max_states"
            )
        try:
            law = row()
        except InputError as error:
            error.args = (f"from the state {brief(state)}: {error}",)
            raise
        except Exception as error:
            error.add_note(f"In the step from the state {brief(state)}.")
            raise
        if any(thing != copy for thing, copy in objects):
            raise InputError("the step changed its state in place: return a new one")
        return law

    def locate(self, label: Any) -> Hashable:
        return hashable(label)

    def first(self, rng: Rng) -> Any:
        return self.start(rng) if callable(self.start) else self.start

    def advance(self, state: Any, rng: Rng) -> Any:
        raise NotImplementedError

    def initial(self, ar: Arithmetic) -> Law:
        if not callable(self.start):
            return Law.certain(ar, self.start)
        walker = _walker(ar, self)
        return walker.row(lambda: self.first(walker))

    def is_target(self, state: Any) -> bool:
        return self.until is not None and bool(self.until(state))

    def check_growth(self, states: int) -> None:
        if states > self.max_states:
            raise LimitError(
                f"more than {self.max_states:,} states were found, and they may never end: keep "
                "counters bounded or out of the state, or raise max_states"
            )

    def evaluations(self) -> tuple[Any, Any]:
        return super().evaluations() if self.costs[1] is None else self.costs

    def run(self, rng: Rng) -> Iterator[Any]:
        state = self.first(rng)
        while True:
            yield state
            state = self.advance(state, rng)


class RowChain(_FunctionChain):
    def _row(self, state: Any) -> tuple[list[Any], tuple[Value, ...]]:
        row = self._call(state)()
        if not isinstance(row, Mapping):
            raise InputError("the row must map next states to probabilities")
        return list(row), read_law([self.user.read(p) for p in row.values()], "the row")

    def row(self, ar: Arithmetic, state: Any) -> Law:
        return self._guarded(ar, state, lambda: Law.of(ar, zip(*self._row(state), strict=True)))

    def advance(self, state: Any, rng: Rng) -> Any:
        return rng.choice(*self._row(state))


class StepChain(_FunctionChain):
    leading = ("state", "rng")

    def row(self, ar: Arithmetic, state: Any) -> Law:
        walker = _walker(ar, self)
        law = self._guarded(ar, state, lambda: walker.row(self._call(state, walker)))
        if None in law.outcomes:
            raise InputError(f"from the state {brief(state)}: the step returned None, not a state")
        return law

    def advance(self, state: Any, rng: Rng) -> Any:
        return self._call(state, rng)()


@memoized
def _walker(ar: Arithmetic, chain: _FunctionChain) -> WaryWalker:
    return WaryWalker(ar, chain.user.bindings)
