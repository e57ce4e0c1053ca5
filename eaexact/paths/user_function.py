"""The one door through which a user's function enters.

Steps, rows, starts, targets, costs, potentials and keys are all a `UserFunction`. Sub-steps, and
the `key` and `accept` of a draw, run within a step and under its watch. The door promises:

- The function means what it meant when it came in, or the question is refused (`purity`).
- It draws from nothing but its rng, and tests no symbol (`symbol_tests`).
- A value for a symbol is substituted exactly once.

For the last, a symbol reaches the function in two ways. In a parameter or a state, it has been
substituted already. From a closure or a global it cannot be, so results are substituted on the way
out. After p := p/2 both kinds would be called p. So the first kind goes in as pʹ, and the way out
makes the two substitutions p := p/2 and pʹ := p at once.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from random import Random
from typing import Any, NamedTuple, TypeVar

from eaexact.errors import InputError, brief
from eaexact.paths.arguments import as_parameters
from eaexact.paths.purity.generators import GeneratorWatch
from eaexact.paths.purity.questions import QUESTION, one_question
from eaexact.paths.purity.records import Record
from eaexact.paths.purity.watch import FunctionWatch
from eaexact.paths.rng import Sampler, truth
from eaexact.paths.signatures import by_position, check_signature, fixed_keywords, named_parameters
from eaexact.paths.states import StateTypes, hashable, state_size
from eaexact.values.expressions import Value, nodes, symbol
from eaexact.values.reading import read_value
from eaexact.values.substitution import mapped, substituted, symbols_in

T = TypeVar("T")
_PRIME = "ʹ"  # It is a letter to the parser, so a symbol with it still reads back from text.


def is_function(given: object) -> bool:
    """Whether a setting that may be a number is a function. SymPy's symbols are callable too."""
    return callable(given) and not hasattr(given, "free_symbols")


class _Given(NamedTuple):
    """A function as it came in, which no substitution changes."""

    function: Callable[..., Any]
    parameters: Mapping[str, object]
    leading: int  # how many arguments come before the parameters
    state_types: StateTypes
    record: Record


class UserFunction:
    """A user's function, with its parameters and the values given so far to symbols.

    Make one with `of`. Its `role`, such as "until" or "cost", names it in messages.

    >>> rate = symbol("p")
    >>> cost = UserFunction.of(lambda state, p: p + rate, "cost", {"p": rate})
    >>> substituted(cost, {"p": rate / 2}).value(0)
    p/2 + p/2
    """

    def __init__(self, given: _Given, bindings: Mapping[str, Value]) -> None:
        self._given = given
        self.function = given.function
        self.record = given.record
        self.role = given.record.role
        self.state_types = given.state_types
        self.bindings = bindings
        self.parameters = substituted(given.parameters, bindings)

        # The symbols that have a value and also occur in one, as p does after p := p/2.
        recurring = {
            node.args[0]: node
            for value in bindings.values()
            for node in nodes(value)
            if node.op == "symbol" and node.args[0] in bindings
        }
        self._inward = {name: symbol(name + _PRIME) for name in recurring}
        self.outward = {**bindings, **{name + _PRIME: leaf for name, leaf in recurring.items()}}

        arguments = {
            name: value if value is given.parameters[name] else as_parameters(value)
            for name, value in substituted(self.parameters, self._inward).items()
        }
        self._args, self._keywords = by_position(self.function, given.leading, arguments)

    @staticmethod
    def of(
        function: object,
        role: str,
        parameters: Mapping[str, object] | None = None,
        leading: tuple[str, ...] = (),
        state_types: StateTypes | None = None,
    ) -> UserFunction:
        """Let a function in, as it is now. One that is in already stays as it is.

        It will be called with the arguments that `leading` names, and then the parameters, but
        for those that a `partial` has fixed.
        """
        if isinstance(function, UserFunction):
            return function
        if not callable(function):
            raise InputError(f"{role} must be a function, not {brief(function)}")
        fixed = fixed_keywords(function)
        passed = {name: value for name, value in (parameters or {}).items() if name not in fixed}
        if leading:
            check_signature(function, role, leading, passed)
        state_types = state_types or StateTypes()
        varies = bool(symbols_in(passed))
        record = Record(function, passed, role, state_types.classes, varies)
        return UserFunction(_Given(function, passed, len(leading), state_types, record), {})

    @staticmethod
    def naming(
        function: object,
        role: str,
        parameters: Mapping[str, object],
        first: str,
        state_types: StateTypes | None = None,
    ) -> UserFunction:
        """A function of one argument, given those of the parameters that it names."""
        names = named_parameters(function, parameters)
        named = {name: value for name, value in parameters.items() if name in names}
        return UserFunction.of(function, role, named, (first,), state_types)

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        given = ", ".join(f"{key}={brief(value)}" for key, value in self.parameters.items())
        return f"{name}({given})" if given else name

    def _symbols(self) -> frozenset[str]:
        return symbols_in(self.parameters)

    def _substituted(self, bindings: Mapping[str, Any]) -> UserFunction:
        """Substituting a and then b is substituting b(a(x)) for each x."""
        composed = {**bindings, **substituted(dict(self.bindings), bindings)}
        return UserFunction(self._given, composed)

    def _surveyed(self) -> dict[str, object]:
        """To another function that reads it, it is what it was: it minds its own changes."""
        return {"record": self.record.digest, "bindings": self.bindings}

    def check(self) -> None:
        """Refuse, naming the variable, if anything that the function reads has changed."""
        self.record.check()

    def bound(self, *leading: object) -> Callable[[], Any]:
        """The bare call, to be made within `walk`. Its result has yet to pass `leaving`."""
        if self._inward:
            leading = substituted(leading, self._inward)
        return partial(self.function, *leading, *self._args, **self._keywords)

    def leaving(self, result: T) -> T:
        """The result, with values for the symbols that came from closures and globals."""
        return substituted(result, self.outward) if self.outward else result

    def _watched(self, method: Callable[[FunctionWatch, Any], T], run: object) -> T:
        """`method(watch, run)`, with this function's watch in the present question."""
        question = QUESTION.get()
        if question is None:
            with one_question():
                return self._watched(method, run)
        watch = question.watches.get(self.record) or question.start_watch(self.record)
        return method(watch, run)

    def walk(self, run: Callable[[], T]) -> T:
        """`run()`, which calls the function down the paths of a walker."""
        return self._watched(FunctionWatch.walk, run)

    def generator_watch(self) -> GeneratorWatch:
        """A watch on each real generator that the function could draw from."""
        return self._watched(lambda watch, _: watch.generator_watch(), None)

    def sample(self, *leading: object) -> Any:
        """One call whose last leading argument is a real generator. The first few are checked."""
        rng = leading[-1]
        if self.outward and self.record.symbols and isinstance(rng, Sampler) and not rng.values:
            rng.values = self.outward
            try:
                return self.sample(*leading)
            finally:
                rng.values = {}
        question = QUESTION.get()
        watch = question.watches.get(self.record) if question else None
        if not (watch and watch.is_rehearsed):
            return self.leaving(self._watched(self._sample_early, leading))
        if self.outward:
            return self.leaving(self.bound(*leading)())
        return self.function(*leading, *self._args, **self._keywords)

    def _sample_early(self, watch: FunctionWatch, leading: tuple[object, ...]) -> object:
        call = self.bound(*leading)
        rng = leading[-1]
        if not isinstance(rng, Sampler):
            return call()
        copies: list[tuple[object, object]] = []
        if self._given.leading == 2:  # It is a step, of a state and an rng.
            state_size(leading[0], copies)

        def checked_call() -> object:
            result = call()
            if any(thing != copy for thing, copy in copies):
                raise InputError(f"{self.role} changed its state in place", "return a new one")
            return result

        watch.rehearse(partial(_from_position, rng.source, rng.source.getstate(), checked_call))
        return checked_call()

    def _call(self, args: tuple[object, ...]) -> Any:
        """One call that must not draw. A target is called for every step of a simulation."""
        question = QUESTION.get()
        watch = question.watches.get(self.record) if question else None
        if watch and watch.is_settled and not self._inward:
            return watch.symbols.during(self.function, args + self._args, self._keywords)
        return self._watched(FunctionWatch.call, self.bound(*args))

    def __call__(self, *args: object) -> Any:
        return self.leaving(self._call(args))

    def value(self, *args: object) -> Value:
        """The result as a number."""
        return self.leaving(read_value(self._call(args)))

    def key(self, *args: object) -> Hashable:
        """The result as a key."""
        return hashable(self(*args), "the key")

    def holds(self, *args: object) -> bool:
        """The result as a truth value."""
        result = self._call(args)
        return result if type(result) is bool else truth(result, self.role)


def _from_position(
    source: Random, position: tuple[Any, ...], call: Callable[[], T]
) -> tuple[T, float]:
    """The result from this position of a generator, and the draw after it. Nothing is used up.

    That draw shows a function that takes fewer draws the second time, as a cached one does.
    """
    present = source.getstate()
    source.setstate(position)
    try:
        return call(), source.random()
    finally:
        source.setstate(present)


def symbols_read_by(description: object) -> frozenset[str]:
    """The symbols with no value yet in the closures and globals of a description's functions.

    They may be given values. They are not among its `symbols_in`, since they may go unused.
    """
    found: set[str] = set()

    def note(leaf: object) -> object:
        if isinstance(leaf, UserFunction):
            found.update(symbols_in(leaf.leaving(tuple(map(symbol, leaf.record.symbols)))))
        return leaf

    mapped(description, note)
    return frozenset(found)
