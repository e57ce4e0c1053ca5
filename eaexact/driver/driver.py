"""Running a question in the arithmetic that the user chose, widened until it can answer.

A question is a function `(ar, model, *args)` that returns scalars, `math.inf`, UNDEFINED or
Python ints, alone or in lists, arrays and dicts. Whenever an arithmetic proves too narrow, the
question is run again in a wider one:

    exactly     rationals, then a field with one more generator each time; but balls if the model
                has no symbols and the generators are not `worth_a_formula`, as sqrt(2) is not,
                or if the answer is an irrational eigenvalue
    in digits   balls with more bits each time; rationals too, since no ball can prove a zero
    in floats   floats, then balls whose midpoints are rounded
    custom      the user's arithmetic, then whatever its method `widened` gives

A generator is a symbol or an irrational, such as exp(-1/T), that is adjoined to the rationals.
The guard of a ball arithmetic is its bits of working precision beyond those of the answer.
With literal floats, balls take a float that the user's code computed for the exact binary number
that it is. Otherwise they refuse it, since no digits can be certified from a rounded input.

An arithmetic's memo holds work in progress, such as a graph and its solvers, which is whole only
between questions. So a question takes its arithmetic away from the Driver, and gives it back only
if it finishes. Another thread meanwhile starts a fresh one, and whatever Ctrl-C or a refusal cut
short is thrown away. The Driver needs no lock.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any, TypeAlias, TypedDict, TypeVar

from flint import arb

from eaexact import unit_costs
from eaexact.arithmetic.algebraic import NoExactForm
from eaexact.arithmetic.answers import (
    IRRATIONAL_DIGITS,
    LARGEST_FLOAT,
    SMALLEST_FLOAT,
    UNDEFINED,
    Ball,
    read_digits,
)
from eaexact.arithmetic.balls import MAX_GUARD, Balls
from eaexact.arithmetic.floats import PAST_RANGE, BeyondFloats, Floats
from eaexact.arithmetic.nested import Nested, Path, convert
from eaexact.arithmetic.protocol import (
    Arithmetic,
    Array,
    Imprecise,
    Irrational,
    Scalar,
    Symbolic,
    TooNarrow,
)
from eaexact.arithmetic.rational_functions import RationalFunctions
from eaexact.arithmetic.rationals import Rationals
from eaexact.arithmetic.widening import widening
from eaexact.budget import at_most, metered
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.formulas.evaluation import worth_a_formula
from eaexact.formulas.formula import Formula
from eaexact.jobs.copying import Portable
from eaexact.paths.purity.questions import one_question
from eaexact.values.expressions import Value, symbol, symbols_of
from eaexact.values.substitution import substituted

Question: TypeAlias = Callable[..., Nested]
Arguments: TypeAlias = tuple[Any, ...]
AnyModel: TypeAlias = Any  # The driver hands it to the question, and reads only its `symbols`.
A = TypeVar("A", bound=Arithmetic)

# One number that a question returns. `Scalar` covers UNDEFINED and a custom arithmetic's numbers.
Answer: TypeAlias = Fraction | Formula | Ball | float | Scalar
# Several of them in order: a list, or a NumPy array if they are floats.
Answers: TypeAlias = list[Answer] | Array

DIGITS_FOR_FLOATS = 15  # Balls that stand in for floats certify this many digits.

_built_in_only = ContextVar("built_in_only", default=False)
Auditor: TypeAlias = Callable[["Recipe", Nested], None]
_auditor: ContextVar[Auditor | None] = ContextVar("auditor", default=None)


class Numbers(TypedDict, total=False):
    """How to answer: in certified `digits`, in `float`s, in a custom `arithmetic`, or exactly."""

    digits: int | None
    float: bool
    arithmetic: Arithmetic | None


def check_keywords(given: Iterable[str], own: Iterable[str] = ()) -> None:
    """Refuse a keyword that is neither one of a question's `own` nor one of the `Numbers`."""
    known = [*own, *Numbers.__annotations__]
    for keyword in given:
        if keyword not in known:
            raise UnknownWord("keyword", keyword, known)


@contextmanager
def built_in_arithmetics_only() -> Iterator[None]:
    """Within the block, refuse `arithmetic=`, whose rounded Decimals could pass for exact ones."""
    token = _built_in_only.set(True)
    try:
        yield
    finally:
        _built_in_only.reset(token)


@contextmanager
def audited_by(auditor: Auditor | None) -> Iterator[None]:
    """Within the block, the auditor is shown each question with its answer."""
    token = _auditor.set(auditor)
    try:
        yield
    finally:
        _auditor.reset(token)


class Driver:
    """Asks questions of one model, keeping the arithmetic and its memo between them.

    >>> Driver(None, digits=5)(lambda ar, model: {"third": ar.one / 3})
    {'third': Ball(0.33333... +/- ...)}
    """

    tiny_as_zero = False  # An answer that is too small for a float is refused.

    def __init__(
        self,
        model: AnyModel,
        /,
        digits: int | None = None,
        float: bool = False,
        arithmetic: Arithmetic | None = None,
        **unknown: object,
    ) -> None:
        check_keywords(unknown)
        self.model = model
        self.digits = read_digits(digits, float)
        self.float = float
        self.arithmetic = arithmetic
        if arithmetic is not None and not isinstance(arithmetic, Arithmetic):
            raise InputError(
                f"arithmetic is an instance of a subclass of Arithmetic, not {brief(arithmetic)}"
            )
        if arithmetic is not None and (self.digits or float):
            other = "floats" if float else "digits"
            raise InputError(f"ask for {other} or give an arithmetic, not both")
        self._idle: dict[Hashable, Any] = {}  # No question is using these arithmetics.
        # The next exact question starts from these generators. See `_in_field`.
        self._own_generators: tuple[Value, ...] = ()

    @property
    def numbers(self) -> Numbers:
        """The keywords with which another question is answered in the same way."""
        return Numbers(digits=self.digits, float=self.float, arithmetic=self.arithmetic)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.digits, self.float, self.arithmetic)

    def __call__(self, question: Question, *args: Any) -> Nested:
        # All the tries count as one question against the limits on time and memory.
        answer = metered(self._answer, question, args)
        auditor = _auditor.get()
        if auditor is not None:
            auditor(Recipe(self.model, question, args), answer)
        return answer

    def _answer(self, question: Question, args: Arguments) -> Nested:
        if self.arithmetic is not None:
            return self._in_custom(self.arithmetic, question, args)
        if self.float:
            return self._in_floats(question, args)
        if self.digits:
            return self._in_balls(Balls(self.digits), Balls.answer, question, args)
        try:
            return self._exactly(question, args)
        except NoExactForm:
            if getattr(self.model, "symbols", None):
                raise
        return self._in_balls(Balls(IRRATIONAL_DIGITS), Balls.answer, question, args)

    @contextmanager
    def _borrowed(self, key: Hashable, fresh: A) -> Iterator[A]:
        """The arithmetic kept under this key, or else the fresh one, for one question alone."""
        ar = self._idle.pop(key, fresh)
        try:
            yield ar
        except BaseException:
            ar.memo.clear()  # Its entries refer back to it, so they would wait for the collector.
            raise
        self._idle[key] = ar

    def _like_last(self, key: Hashable, first: Arithmetic) -> Arithmetic:
        """A fresh arithmetic as wide as the last question needed, or else as `first`."""
        return self._idle.get(key, first).fresh()

    def _exactly(self, question: Question, args: Arguments) -> Nested:
        """In rationals if they suffice, and else in a field that gains each generator it lacks.

        Every try runs the whole question, so an answer owes nothing to the tries that failed.
        Rationals are skipped once an earlier question has needed the model's symbols.
        """
        symbols: frozenset[str] = getattr(self.model, "symbols", frozenset())
        generators = self._own_generators
        if not generators:
            try:
                with self._borrowed("rationals", Rationals()) as ar:
                    raw = _run(ar, self.model, question, args)
                    if not symbols:
                        return _finished(raw, ar.answer)
            except Irrational as outside:
                generators = (outside.value,)
            else:
                # The question met none of the model's symbols, but its answer is still a Formula.
                generators = tuple(map(symbol, sorted(symbols)))
        attempt = partial(self._in_field, symbols=symbols, question=question, args=args)
        return widening(RationalFunctions(*generators), attempt)

    def _in_field(
        self, fresh: RationalFunctions, symbols: frozenset[str], question: Question, args: Arguments
    ) -> Nested:
        """One try in a field, which raises `Irrational` if it lacks a generator.

        Later questions start from its generators if all are made of the model's `symbols`. That
        is harmless: their answers are Formulas in those symbols anyway, and a larger field gives
        the same function. Any other generator is forgotten, since it could turn a later Fraction
        into a Formula or a Ball.
        """
        if not (symbols or worth_a_formula(fresh)):
            return self._in_balls(Balls(IRRATIONAL_DIGITS), Balls.answer, question, args)
        with self._borrowed(fresh.generators, fresh) as field:
            raw = _run(field, self.model, question, args)
            if all(_made_of(symbols, generator) for generator in field.generators):
                self._own_generators = field.generators
            return _as_formulas(field, raw, symbols, Recipe(self.model, question, args))

    def _in_balls(
        self, first: Balls, finish: Callable[[Balls, arb], Any], question: Question, args: Arguments
    ) -> Nested:
        """The result, with `finish(ar, ball)` for each ball. That raises if one is too wide."""
        tries = count(1)

        def attempt(fresh: Balls) -> Nested:
            number = next(tries)
            try:
                with self._borrowed("balls", fresh) as ar, ar.working():
                    raw = _run(ar, self.model, question, args)
                    return _finished(raw, lambda ball: finish(ar, ball))
            except Imprecise as trouble:
                reason = str(trouble)  # The error itself would keep the failed work in memory.
            exact = self._rational(question, args, _seconds_for_rationals(fresh, number))
            if exact is None:
                raise Imprecise(reason)
            with fresh.working():
                return _finished(exact, lambda rational: finish(fresh, arb(rational)))

        return widening(self._like_last("balls", first), attempt)

    def _rational(self, question: Question, args: Arguments, seconds: float) -> Nested | None:
        """The result in rationals, if there is one that takes no longer than this."""
        if not seconds:
            return None
        try:
            with at_most(seconds), self._borrowed("rationals", Rationals()) as ar:
                return _run(ar, self.model, question, args)
        except (Irrational, InputError):  # Running out of time is a LimitError, a kind of this.
            return None

    def _in_floats(self, question: Question, args: Arguments) -> Nested:
        try:
            with self._borrowed("floats", Floats()) as ar:
                return _finished(_run(ar, self.model, question, args), ar.answer, arrays=True)
        except Imprecise as trouble:
            reason = str(trouble)
        try:
            # Floats accept a rounded input, so the balls that replace them must too.
            first = Balls(DIGITS_FOR_FLOATS, literal_floats=True)
            balls = metered(self._in_balls, first, Balls.narrow, question, args)
            return _finished(balls, partial(_rounded, self.tiny_as_zero), arrays=True)
        except Imprecise:
            raise BeyondFloats(reason) from None
        except LimitError as in_digits:
            raise BeyondFloats(reason, in_digits) from None

    def _in_custom(self, first: Arithmetic, question: Question, args: Arguments) -> Nested:
        if _built_in_only.get():
            raise LimitError(
                f"nothing vouches for answers in {first.name} arithmetic",
                "ask exactly, or for digits",
            )

        def attempt(given: Arithmetic) -> Nested:
            # The user's own object may serve other models and threads, so only copies do work.
            with self._borrowed("custom", given.fresh()) as ar, ar.working():
                return _finished(_run(ar, self.model, question, args), ar.answer)

        return widening(self._like_last("custom", first), attempt)


class UnderflowingDriver(Driver):
    """In floats, it gives 0.0 for an answer that is too small for one."""

    tiny_as_zero = True


def structure(
    model: AnyModel, question: Question, *args: Any, ar: Arithmetic | None = None
) -> Nested:
    """Ask about a model's structure: what is possible, such as the list of states.

    Every arithmetic agrees on that, so floats will do, and no digits are needed. The result is
    left raw, in the first arithmetic from `ar` on that holds the model.
    """

    def attempt(ar: Arithmetic) -> Nested:
        try:
            return _run(ar, model, question, args)
        finally:
            ar.memo.clear()

    return metered(widening, ar or Floats(), attempt, _any_wider)


def _any_wider(ar: Arithmetic, trouble: TooNarrow) -> Arithmetic:
    """An arithmetic that gets past the trouble, whatever kind of scalar it has."""
    if isinstance(trouble, Symbolic):
        return RationalFunctions(trouble.value)
    if isinstance(ar, Floats):
        return Balls(1, literal_floats=True)
    return ar.widened(trouble)


def _run(ar: Arithmetic, model: AnyModel, question: Question, args: Arguments) -> Nested:
    with one_question(), ar.working():
        return question(ar, model, *args)


def _seconds_for_rationals(ar: Balls, tries: int) -> float:
    """How long rationals may take after so many tries in balls. More bits may be far cheaper."""
    if tries < 2:
        return 0
    if ar.guard > MAX_GUARD:  # This was the last try in balls, so only rationals are left.
        return math.inf
    return unit_costs.SECONDS_FOR_EXACT_RETRY * unit_costs.RATIO_EXACT_RETRY_GROWTH ** (tries - 2)


def _made_of(symbols: frozenset[str], value: Value) -> bool:
    """Whether the value depends on some of these symbols, and on no others."""
    names = symbols_of(value)
    return bool(names) and names <= symbols


def _is_special(scalar: Scalar) -> bool:
    return scalar is UNDEFINED or scalar is math.inf


def _finished(raw: Nested, finish: Callable[[Scalar], Answer], arrays: bool = False) -> Nested:
    """The result with each scalar finished. Infinity and UNDEFINED are answers already."""
    return convert(raw, lambda x, _: x if _is_special(x) else finish(x), arrays=arrays)


def _as_formulas(
    field: RationalFunctions, raw: Nested, symbols: frozenset[str], recipe: Recipe
) -> Nested:
    def formula(scalar: Scalar, path: Path) -> Answer:
        # With symbols even infinity is a Formula, since it may be finite outside its domain.
        if _is_special(scalar) and not symbols and not field.conditions:
            return scalar
        return Formula.of(field, scalar, symbols, replace(recipe, path=path))

    return convert(raw, formula)


def _rounded(tiny_as_zero: bool, ball: arb) -> float:
    rounded = float(ball.mid())
    if tiny_as_zero and abs(rounded) <= SMALLEST_FLOAT:
        return 0.0
    certainly_nonzero = ball != 0  # A comparison of balls is true only if all their points agree.
    if certainly_nonzero and not SMALLEST_FLOAT < abs(rounded) < LARGEST_FLOAT:
        raise Imprecise(PAST_RANGE)
    return rounded


@dataclass(frozen=True)
class Recipe(Portable):
    """The recipe for one number of an answer, to be followed again at given values."""

    model: AnyModel
    question: Question
    args: Arguments
    path: Path = ()

    def __call__(self, bindings: Mapping[str, Any], **numbers: Any) -> Answer:
        model, args, path = substituted((self.model, self.args, self.path), bindings)
        return Driver(model, **numbers)(_picked, self.question, args, path)


def _picked(
    ar: Arithmetic, model: AnyModel, question: Question, args: Arguments, path: Path
) -> Scalar:
    """The one number of a question's result to which the path leads."""
    raw = question(ar, model, *args)
    for key in path:
        if raw is UNDEFINED:
            break  # At these values there is no law to take an entry of.
        if isinstance(raw, dict) and key not in raw:
            return ar.zero  # This outcome is impossible at these values.
        raw = raw[key]
    return raw
