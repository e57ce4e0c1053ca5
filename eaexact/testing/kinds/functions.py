"""Testing against a user's own reference: a function of an rng, or a law written out.

The operator is called as `operator(*input)`, and the reference as `reference(*input, rng)`. The
reference's law is found by the walker, under the watch that a model's step is under. The two
results are compared as they are, so an input may be anything that can be copied.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping, Sequence, Set
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import InputError, brief
from eaexact.paths.checking_walker import CheckingWalker
from eaexact.paths.purity.questions import one_question
from eaexact.paths.rng import Rng
from eaexact.paths.user_function import UserFunction
from eaexact.probability.law import Law
from eaexact.testing.intercept.runner import CHECKS
from eaexact.testing.kinds.kind import (
    Demand,
    Function,
    Input,
    Kind,
    Operator,
    for_references,
    reference_law,
)
from eaexact.testing.outcomes import GradedLaw, Outcome, as_outcome
from eaexact.values.reading import read_law

Arguments = tuple[Any, ...]


def _argument_names(reference: Operator) -> tuple[str, ...]:
    """Those before the rng, which is the one so named or else the last that has no default."""
    parameters = inspect.signature(reference).parameters.values()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    names = [p.name for p in positional]
    if "rng" in names:
        return tuple(names[: names.index("rng")])
    required = [p.name for p in positional if p.default is p.empty]
    if not required or any(p.name == "rng" or p.kind is p.VAR_POSITIONAL for p in parameters):
        raise InputError(
            "a reference names the operator's arguments and then an rng, all passed by position",
            "write it as reference(order, rng)",
        )
    return tuple(required[:-1])


def _items(thing: object) -> int:
    """How many plain values it holds, at any depth."""
    if isinstance(thing, np.ndarray):
        return thing.size
    if isinstance(thing, str | bytes | Mapping):
        return len(thing)
    return sum(map(_items, thing)) if isinstance(thing, Sequence | Set) else 1


@for_references(Function)
class Functions(Kind[Arguments]):
    name = "function with this reference"
    has_sizes = False

    def __init__(self, reference: Operator) -> None:
        super().__init__(reference)
        self.arguments = _argument_names(reference)
        self._last: tuple[Arguments, GradedLaw] | None = None  # A law is asked for several times.

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        raise InputError(
            "a reference of your own has no default inputs",
            f"list some, as in inputs=[({', '.join(self.arguments)}), ...]",
        )

    def read(self, given: Input) -> Arguments:
        """A lone argument needs no tuple around it."""
        count = len(self.arguments)
        if count == 1 and not (type(given) is tuple and len(given) == 1):
            given = (given,)
        if not isinstance(given, tuple | list) or len(given) != count:
            raise InputError(
                f"an input is a tuple ({', '.join(self.arguments)}) of the reference's arguments "
                f"before its rng, not {brief(given)}"
            )
        try:
            return deepcopy(tuple(given))
        except TypeError as error:
            raise InputError(f"each call gets a copy of its input, but {error}") from None

    def size(self, case: Arguments) -> int:
        """An argument that is a whole number is mostly a length or a count, and so is its size."""
        return sum(abs(part) if isinstance(part, int) else _items(part) for part in case)

    def describe(self, case: Arguments) -> str:
        named = (f"{name}={value!r}" for name, value in zip(self.arguments, case, strict=True))
        return ", ".join(named) or "no arguments"

    def run(self, operator: Operator, case: Arguments) -> Outcome:
        arguments = deepcopy(case)
        result = operator(*arguments)
        if result is not None:
            return result
        return arguments[0] if len(arguments) == 1 else arguments  # It worked in place.

    def _outcome(self, case: Arguments, rng: Rng) -> tuple[Outcome]:
        """The reference's result, in a tuple so that the walker finds a NaN equal to itself."""
        result = self.reference(*deepcopy(case), rng)
        if result is None:  # Else two functions that work in place would always agree.
            raise InputError("the reference returned None", "return its result")
        return (as_outcome(result),)

    def _walked(self, case: Arguments, ar: Arithmetic) -> Law:
        with one_question():
            walker = CheckingWalker(ar, UserFunction.of(self.reference, "the reference"))
            law = walker.row(lambda: self._outcome(case, walker))
        return law.map(lambda held: held[0])

    def laws(self, case: Arguments) -> Iterator[GradedLaw]:
        if self._last is None or self._last[0] is not case:
            try:
                self._last = case, reference_law(lambda ar: self._walked(case, ar))
            except Exception as error:
                error.add_note(f"This was in the reference, on {self.describe(case):.200}.")
                raise
        yield self._last[1]


@dataclass(frozen=True)
class GivenLaw(Demand):
    """The reference of `assert_exact`."""

    law: GradedLaw

    @staticmethod
    def read(given: Any) -> GivenLaw:
        if not isinstance(given, Mapping) or getattr(given, "grade", "exact") != "exact":
            raise InputError(
                f"the law must map outcomes to exact probabilities, not be {brief(given)}"
            )
        chances = read_law(list(given.values()), "the law")
        pairs = list(zip(map(as_outcome, given), chances, strict=True))
        law = reference_law(lambda ar: Law.of(ar, pairs))
        law.rounded |= getattr(given, "rounded", False)
        return GivenLaw("the given law", law)


@for_references(GivenLaw)
class Calls(Kind[tuple[()]]):
    name = "function with a given law"
    arguments = ()
    has_sizes = False
    real_runs = CHECKS  # There is one case, so it is checked as in `law_of`.

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        return [()]

    def read(self, given: Input) -> tuple[()]:
        return ()

    def describe(self, case: tuple[()]) -> str:
        return "this call"

    def run(self, operator: Operator, case: tuple[()]) -> Outcome:
        return operator()

    def laws(self, case: tuple[()]) -> Iterator[GradedLaw]:
        yield self.reference.law
