"""The chains of a user's step function, or of a function that gives rows."""

from __future__ import annotations

import inspect
import numbers
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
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


def parts_of(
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
        if given.isdigit() and not re.fullmatch("[01]{2,}", given):  # 2 * "1" would be eleven
            raise InputError(
                f"{name}={brief(given)} could be a number or text: drop the quotes for a number, "
                "and write text as a tuple or with a letter in it"
            )
        with suppress(InputError):
            return given if given.isdigit() or symbols_of(value := read_value(given)) else value
    elif isinstance(given, numbers.Number) or hasattr(given, "_sympy_") or _is_sympy(given):
        with about(name):
            return read_value(given)
    return given


def _is_sympy(given: Any) -> bool:
    return hasattr(given, "free_symbols") and hasattr(given, "__float__")


def _bound(function: Any, what: str, leading: tuple[str, ...], keywords: dict[str, Any]) -> Any:
    """The arguments of that call, or None for a compiled function with no signature."""
    try:
        return inspect.signature(function, follow_wrapped=False).bind(*leading, **keywords)
    except ValueError:
        return None
    except TypeError as error:
        call = ", ".join([*leading, *(f"{name}=..." for name in keywords)])
        raise InputError(f"{what} cannot be called as f({call}): {error}") from None


def _supplied(function: Any, what: str, first: str, parameters: dict[str, Any]) -> Any:
    """A function of one argument, given those of the parameters that it names."""
    if not callable(function):
        return function
    names: list[str] = []
    with suppress(ValueError):
        names = list(inspect.signature(function, follow_wrapped=False).parameters)[1:]
    keywords = {name: parameters[name] for name in names if name in parameters}
    _bound(function, what, (first,), keywords)
    return partial(function, **keywords) if keywords else function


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
        vars(self)["_arguments"] = (), keywords
        if bound := _bound(self.user.function, "the function", self.leading, keywords):
            vars(self)["_arguments"] = bound.args[len(self.leading) :], bound.kwargs
        vars(self)["_given"] = {
            "start": _supplied(self.start, "start", "rng", keywords),
            "until": _supplied(self.until, "until", "state", keywords),
            "evaluations": _supplied(self.costs[1], "evaluations", "state", keywords),
        }

    def _call(self, *leading: Any) -> Callable[[], Any]:
        args, keywords = vars(self)["_arguments"]
        return partial(self.user.function, *leading, *args, **keywords)

    def _walked(self, ar: Arithmetic, state: Any, run: Callable[[], Any]) -> Law:
        """The law of `run()`. The state must stay as it is, and not be one of a swelling series."""
        objects: list[tuple[Any, Any]] = []
        size = bulk(state, objects)
        first = ar.memo.setdefault((bulk, self), size)
        if size > 2 * first + max(self.max_states // 100, SWELLING):
            raise LimitError(
                f"the states have swollen to {brief(state)}, and may never end: keep histories "
                "out of the state and bound each rate in it, or raise max_states"
            )
        try:
            law = _walker(ar, self).row(run)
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
        return vars(self)["_given"]["start"](rng) if callable(self.start) else self.start

    def advance(self, state: Any, rng: Rng) -> Any:
        raise NotImplementedError

    def initial(self, ar: Arithmetic) -> Law:
        if not callable(self.start):
            return Law.certain(ar, self.start)
        walker = _walker(ar, self)
        return walker.row(lambda: self.first(walker))

    def is_target(self, state: Any) -> bool:
        return self.until is not None and bool(vars(self)["_given"]["until"](state))

    def check_growth(self, states: int) -> None:
        if states > self.max_states:
            raise LimitError(
                f"more than {self.max_states:,} states were found, and they may never end: keep "
                "counters bounded or out of the state, or raise max_states"
            )

    def evaluations(self) -> tuple[Any, Any]:
        if self.costs[1] is None:
            return super().evaluations()
        return self.costs[0], vars(self)["_given"]["evaluations"]

    def run(self, rng: Rng) -> Iterator[Any]:
        state = self.first(rng)
        while True:
            yield state
            state = self.advance(state, rng)


class RowChain(_FunctionChain):
    def _row(self, state: Any) -> tuple[tuple[Any, ...], tuple[Value, ...]]:
        row = self._call(state)()
        if not isinstance(row, Mapping):
            raise InputError("the row must map next states to probabilities")
        return tuple(row), read_law([self.user.read(p) for p in row.values()], "the row")

    def row(self, ar: Arithmetic, state: Any) -> Law:
        (row,) = self._walked(ar, state, partial(self._row, state)).outcomes
        return Law.of(ar, zip(*row, strict=True))

    def advance(self, state: Any, rng: Rng) -> Any:
        return rng.choice(*self._row(state))


class StepChain(_FunctionChain):
    leading = ("state", "rng")

    def row(self, ar: Arithmetic, state: Any) -> Law:
        law = self._walked(ar, state, self._call(state, _walker(ar, self)))
        if None in law.outcomes:
            raise InputError(f"from the state {brief(state)}: the step returned None, not a state")
        return law

    def advance(self, state: Any, rng: Rng) -> Any:
        return self._call(state, rng)()


@memoized
def _walker(ar: Arithmetic, chain: _FunctionChain) -> WaryWalker:
    return WaryWalker(ar, chain.user.bindings)
