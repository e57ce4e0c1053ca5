"""How an operator of each kind is called, on which inputs, and what its reference allows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.asking import Asker
from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.rationals import Irrational, Rationals
from eaexact.arithmetic.reading import read_list
from eaexact.arithmetic.values import symbols_of
from eaexact.errors import InputError, LimitError, brief
from eaexact.laws.law import Law
from eaexact.testing.outcomes import GradedLaw, Unusable

MAX_OUTCOMES = 20_000  # of a reference's law
Maker = Callable[[Arithmetic], Law]


class Margin(NamedTuple):
    """One feature of an outcome, for inputs on which the outcomes are too many to list."""

    name: str
    feature: Callable[[Any], Hashable]
    law: GradedLaw


def numbers(make: Maker) -> GradedLaw:
    """A law in fractions: exact, or rounded to 30 digits if it is irrational."""
    try:
        return GradedLaw({key: Exact.of(p) for key, p in make(Rationals()).items()}, "exact")
    except Irrational as outside:
        if names := symbols_of(outside.value):
            raise InputError(f"a reference needs numbers: give {min(names)} a value") from None
    balls = Asker(None, digits=30)(lambda ar, _: dict(make(ar).items()))
    return GradedLaw(
        {k: Fraction(ball.midpoint) for k, ball in balls.items()}, "exact", rounded=True
    )


class Kind(ABC):
    """A case is the operator's arguments, in a form that cannot be changed."""

    name: str

    def __init__(self, reference: Any) -> None:
        self.reference = reference

    @abstractmethod
    def inputs(self, sizes: Sequence[int] | None) -> list[Any]:
        """Inputs that bring faults out, from the smallest."""

    @abstractmethod
    def cases(self, given: Any, paths: list[int]) -> Iterator[Any]:
        """The cases for one input. `paths` grows by the paths of each, as they are walked."""

    def size(self, given: Any) -> int:
        return len(given)

    @abstractmethod
    def describe(self, case: Any) -> str: ...

    @abstractmethod
    def run(self, operator: Callable[..., Any], case: Any) -> Hashable:
        """The operator's outcome, on arguments made afresh."""

    @abstractmethod
    def laws(self, case: Any) -> Iterator[GradedLaw]:
        """The laws that count as right. If there is none, `open_fault` judges the case."""

    def open_fault(self, case: Any, law: GradedLaw, slack: float) -> str:
        raise NotImplementedError

    def outcomes(self, case: Any) -> float:
        """At most how many outcomes the reference has."""
        return 1

    def margins(self, case: Any) -> list[Margin]:
        raise LimitError(
            f"the reference has too many outcomes on {self.describe(case):.120}: "
            "use a smaller input"
        )


def read_bits(given: Any) -> str:
    """An input: a list of bits, or a string of them."""
    listed = given if isinstance(given, str) else read_list(given, "a bit string")
    if not listed or any(bit not in (0, 1, "0", "1") for bit in listed):
        raise InputError(f"{brief(given)} is not a bit string")
    return "".join(str(int(bit)) for bit in listed)


def bit_list(bits: str) -> list[int]:
    return list(map(int, bits))


def bit_string(result: Any) -> str:
    """Part of a frozen result. A gene that is no bit is shown as it is."""
    if isinstance(result, str):
        return result
    if not isinstance(result, tuple) or any(isinstance(gene, tuple) for gene in result):
        raise Unusable(f"the operator must give a list of bits here, not {brief(result)}")
    return "".join(str(int(gene)) if gene in (0, 1) else f"[{gene}]" for gene in result)


def unwrapped(result: Any) -> Any:
    """A frozen result, out of any list that holds nothing else."""
    while isinstance(result, tuple) and len(result) == 1 and isinstance(result[0], tuple | str):
        result = result[0]
    return result
