"""All that `assert_law` knows of a kind of operator: its inputs, its call, and the right laws.

An *input* is what a user lists, such as a fitness vector. A *case* is the operator's arguments for
one call, in a form that cannot be changed. An *outcome* is its result, in a form that can be
counted.

A new kind, as for another genome, is one module. It defines a class of references, and a subclass
of `Kind` under `@for_references(ThatClass)`. Walking, sampling, the report and the table of a
failure then need no change. `steps.py` is the shortest example.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.rationals import Irrational, Rationals
from eaexact.driver.driver import Driver
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.probability.law import Law
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.values.expressions import symbols_of
from eaexact.values.reading import read_integer, read_list

Operator = Callable[..., Any]  # The code under test.
Input = Any  # Whatever a user gives, until `Kind.read` has checked it.
Case = TypeVar("Case")
KindClass = TypeVar("KindClass", bound="type[Kind[Any]]")

MAX_SIZE = 100_000  # A default input has at most so many members or bits.
MAX_OUTCOMES = 20_000  # A reference's law with more is not listed, and marginals stand for it.
IRRATIONAL_DIGITS = 30  # This is far finer than the floats that an operator compares with.


class Function:
    """The class of references that are plain functions, of which any callable object is one."""


@dataclass(frozen=True)
class Demand:
    """A reference that an assertion makes for itself. A failure calls it by its `title`."""

    title: str


class Marginal(NamedTuple):
    """One feature of an outcome, such as its first bit, and the law that it must have."""

    name: str
    feature: Callable[[Outcome], Outcome]
    law: GradedLaw


class Kind(ABC, Generic[Case]):
    """A way to test operators against one reference. An instance serves one assertion."""

    name: ClassVar[str]  # Messages say "a mutation is called as ...".
    arguments: tuple[str, ...]  # These name the operator's parameters.
    options: ClassVar[tuple[str, ...]] = ()  # `assert_law` passes these on to the constructor.
    has_sizes: ClassVar[bool] = True  # It is false if the reference fixes the size of an input.
    real_runs: ClassVar[int] = 50  # So many check each walked law. A failure gets more.

    def __init__(self, reference: Any) -> None:
        self.reference = reference

    @abstractmethod
    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        """The default inputs, which bring faults out, from the smallest."""

    @abstractmethod
    def read(self, given: Input) -> Case:
        """The case for one input, or an InputError."""

    @abstractmethod
    def describe(self, case: Case) -> str:
        """The case in words, such as "the parent 011"."""

    @abstractmethod
    def run(self, operator: Operator, case: Case) -> Outcome:
        """Call the operator, on arguments made afresh since it may change them."""

    @abstractmethod
    def laws(self, case: Case) -> Iterator[GradedLaw]:
        """The laws that count as right, one for each convention that the reference leaves open.

        If there is none, `property_fault` judges the case.
        """

    # The rest is optional.

    def size(self, case: Case) -> int:
        """Cases are tried by rising size, so that the first failure is a smallest."""
        return 1

    def sequels(self, case: Case, paths: list[int]) -> Iterator[Case]:
        """Further cases on that input. `paths` grows by the paths of each, as they are walked."""
        return iter(())

    def is_trivial(self, case: Case) -> bool:
        """Whether every reference of this kind has one law here, so that a pass says little."""
        return False

    def lacks_sequels(self, cases: Sequence[Case]) -> bool:
        """Whether these cases leave a part of the law open, since all sequels were too costly."""
        return False

    def is_whole(self, case: Case) -> bool:
        """Whether `laws` leaves nothing about the outcome open."""
        return True

    def narrow(self, case: Case, law: GradedLaw, fits: Callable[[GradedLaw], bool]) -> None:
        """After a pass with this law, drop the conventions whose laws do not fit it, if an
        operator must keep to one convention on all inputs."""
        return

    def property_fault(self, case: Case, law: GradedLaw, false_alarm: float) -> str:
        """What is wrong with the operator's law where `laws` has none, or "" if nothing is."""
        raise NotImplementedError

    def witness(self, case: Case, law: GradedLaw) -> Outcome:
        """The outcome to replay after a `property_fault`: by default, the likeliest."""
        return max(law, key=law.__getitem__)

    def property_slack(self, case: Case, law: GradedLaw, false_alarm: float) -> float:
        """The largest error that `property_fault` may overlook."""
        raise NotImplementedError

    def outcome_count(self, case: Case) -> float:
        """At most how many outcomes the reference has."""
        return 1

    def marginals(self, case: Case) -> list[Marginal]:
        """The features to sample where the outcomes are more than `MAX_OUTCOMES`."""
        raise LimitError(
            f"the reference has too many outcomes on {self.describe(case):.120}",
            "use a smaller input",
        )

    def advice(self, case: Case, law: GradedLaw) -> str:
        """A sentence to add to a failure on this case, or ""."""
        return ""


AnyKind = Kind[Any]
_KINDS: dict[type, type[AnyKind]] = {}


def for_references(*classes: type) -> Callable[[KindClass], KindClass]:
    """A class decorator: this kind tests against these classes of reference, and their heirs."""

    def enter(kind: KindClass) -> KindClass:
        _KINDS.update(dict.fromkeys(classes, kind))
        return kind

    return enter


def kind_for(reference: object, **options: object) -> AnyKind:
    """The kind that was entered for the reference's class, or for its nearest base."""
    known = sorted({option for kind in _KINDS.values() for option in kind.options})
    if strays := options.keys() - known:
        raise UnknownWord("option", min(strays), known)
    bases = list(type(reference).__mro__)
    if callable(reference) and not isinstance(reference, type):
        bases.append(Function)
    kind = next((_KINDS[base] for base in bases if base in _KINDS), None)
    if kind is None:
        raise InputError(
            "the reference must be a selection, a mutation, a crossover or a model, such as "
            f"Tournament(2) or OnePoint(), or a function of an rng, not {brief(reference)}"
        )
    if misplaced := options.keys() - kind.options:
        option = min(misplaced)
        takers = sorted({other.name for other in _KINDS.values() if option in other.options})
        raise InputError(f"{option} applies to a {' or a '.join(takers)} only")
    return kind(reference, **options)


def is_reference_class(thing: object) -> bool:
    return isinstance(thing, type) and any(base in _KINDS for base in thing.__mro__)


def read_sizes(sizes: Iterable[int]) -> list[int]:
    return [read_integer(size, "sizes", 1, MAX_SIZE) for size in read_list(sizes, "sizes")]


def cases_for(
    kind: Kind[Case],
    inputs: Iterable[Input] | None,
    sizes: Iterable[int] | None,
    where: Callable[[Input], object] | None = None,
) -> list[Case]:
    """The cases of these inputs, or of the default ones, from the smallest."""
    if sizes is not None:
        if inputs is not None or not kind.has_sizes:
            raise InputError("sizes does not apply to given inputs, nor to a model or a matrix")
        sizes = read_sizes(sizes)
    listed = kind.inputs(sizes) if inputs is None else read_list(inputs, "inputs")
    cases = [kind.read(given) for given in listed if not where or where(given)]
    if not cases:
        raise InputError("there is no input to test on")
    return sorted(cases, key=kind.size)


def reference_law(make: Callable[[Arithmetic], Law]) -> GradedLaw:
    """The law that `make` computes, in fractions: exact, or rounded if it is irrational."""
    try:
        return GradedLaw({key: Exact.of(p) for key, p in make(Rationals()).items()}, "exact")
    except Irrational as outside:
        if names := symbols_of(outside.value):
            raise InputError("a reference needs numbers", f"give {min(names)} a value") from None
    balls = Driver(None, digits=IRRATIONAL_DIGITS)(lambda ar, _: dict(make(ar).items()))
    midpoints = {outcome: Fraction(ball.midpoint) for outcome, ball in balls.items()}
    return GradedLaw(midpoints, "exact", rounded=True)
