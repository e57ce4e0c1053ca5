"""What a model may ask of an arithmetic.

A *value* is an exact number or expression that describes a model, such as a mutation rate. A
*scalar* is what an arithmetic computes with, and an *answer* is what the user gets for a scalar.
A model is written once, against this protocol, and so runs in every arithmetic.

Models never subtract scalars: they subtract values, exactly, and convert the result. Sums,
products and quotients of positive numbers keep their relative accuracy, however they are rounded.
"""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from eaexact import unit_costs
from eaexact.budget import Cost
from eaexact.caching import cached_property
from eaexact.errors import InputError, LimitError, brief
from eaexact.values.expressions import Value, nodes, symbols_of, text

Scalar: TypeAlias = Any  # Each arithmetic has a type of its own, often one of FLINT's.
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
P = ParamSpec("P")
R = TypeVar("R")


class TooNarrow(Exception):
    """This arithmetic cannot give the answer, but a wider one may."""


class Imprecise(TooNarrow, ArithmeticError):
    """Rounding or underflow may have spoilt the result."""


class Irrational(TooNarrow):
    """A value lies outside the field in use, which must be extended by it."""

    def __init__(self, value: Value) -> None:
        self.value = value


class Symbolic(TooNarrow, InputError):
    """A symbol reached an arithmetic of numbers."""

    def __init__(self, value: Value, arithmetic: str) -> None:
        super().__init__(
            f"{arithmetic} cannot hold the symbol {', '.join(sorted(symbols_of(value)))}",
            "give it a value, or ask for the exact answer, which is a formula",
        )
        self.value = value


class Arithmetic(ABC):
    """A kind of number to compute in. Any question takes an instance as `arithmetic=`.

    A subclass need only define `rational`: every other member has a default that takes no
    shortcut. Its scalars must support `+ - * /`, `<` and `>=` among themselves and with Python's
    integers, and `**` with an integer. `x == 0` must be true only of an exact zero.

    Attributes:
        name: How messages speak of it.
        rounds: Whether results are rounded, with no record kept of the error.
        exact: Whether results are exact, and so grow longer as the work goes on.
        native: Whether scalars are the machine's floats, on which NumPy is quick.
        ordered: Whether any two scalars compare, as formulas do not.
        generators: The symbols and irrational numbers in which scalars are formulas.
        cheaper: The arithmetics that a refusal may suggest in place of this one.
        bulk_speedup: How much quicker a product in an array is than an entry that is built.

    >>> from decimal import Decimal
    >>> import eaexact as ea
    >>> class Decimals(ea.Arithmetic):
    ...     def rational(self, value):
    ...         return Decimal(value.numerator) / value.denominator
    >>> model = ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("1/4"))
    >>> round(model.hitting_time(arithmetic=Decimals()).mean, 6)
    Decimal('4.380952')
    """

    name = "custom"
    dtype: DTypeLike = object
    rounds = True
    exact = False
    native = False
    ordered = True
    generators: tuple[Value, ...] = ()
    cheaper: tuple[str, ...] = ("floats",)
    bulk_speedup = 2

    # Values become scalars.

    @abstractmethod
    def rational(self, value: Fraction) -> Scalar:
        """A fraction as a scalar, which is zero only if the fraction is.

        Args:
            value: The fraction.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Rationals().rational(Fraction(1, 3))
        1/3
        """

    def number(self, value: Value) -> Scalar:
        """Any value as a scalar. Override it to take symbols, or numbers such as exp(-1).

        Args:
            value: A Fraction, or an expression that `sympy.sympify` reads.

        >>> import eaexact as ea
        >>> from eaexact.arithmetic.floats import Floats
        >>> print(Floats().number(ea.exp(-1)).round(4))
        0.3679
        """
        if isinstance(value, Fraction):
            return self.rational(value)
        refuse_symbols(value, f"{self.name} arithmetic")
        refuse_floats(value)
        raise InputError(
            f"{self.name} arithmetic holds only rationals, not {brief(value)}",
            "ask for digits, or override its method `number`",
        )

    @cached_property
    def zero(self) -> Scalar:
        """The scalar 0."""
        return self.rational(Fraction(0))

    @cached_property
    def one(self) -> Scalar:
        """The scalar 1. Multiplying by it makes a scalar of an integer or a weight."""
        return self.rational(Fraction(1))

    def chance(self, value: Value) -> Scalar:
        """A probability that is taken to be positive. As a float it may underflow."""
        self.assume(value)
        return self.number(value)

    def assume(self, value: Value) -> None:
        """Note that the answer relies on `value > 0`."""
        if symbols_of(value):
            self.number(value)  # An arithmetic of numbers refuses the symbol here.

    def whole(self, number: int) -> Scalar:
        """An integer that comparisons found. It stays an int only if they were certain."""
        return self.rational(Fraction(number)) if self.rounds else number

    # A question is run, and its scalars become answers.

    def working(self) -> AbstractContextManager[object]:
        """The context in which scalars are made and combined, which may set a precision.

        >>> from eaexact.arithmetic.balls import Balls
        >>> ar = Balls(25)
        >>> with ar.working():
        ...     print(ar.answer(ar.one / 3))
        0.3333333333333333333333333
        """
        return nullcontext()

    def answer(self, scalar: Scalar) -> Any:
        """What the user gets for a scalar. It raises `Imprecise` if that is not good enough.

        Args:
            scalar: One finite number of a result.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Rationals().answer(Rationals().one / 3)
        Fraction(1, 3)
        """
        return scalar

    def widened(self, trouble: TooNarrow) -> Arithmetic:
        """The arithmetic in which to try again. If there is none, this raises the refusal.

        Args:
            trouble: What stopped the last try.

        >>> from eaexact.arithmetic.balls import Balls
        >>> Balls(10).bits, Balls(10).widened(Imprecise("its ball stays wide")).bits
        (105, 274)
        """
        if isinstance(trouble, InputError):
            raise trouble
        raise LimitError(f"in {self.name} arithmetic {trouble}", "ask for digits") from None

    def with_spare_bits(self, bits: int) -> Arithmetic:
        """An arithmetic with the same scalars, for work that is known to lose so many bits."""
        return self

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """The results of `memoized` functions."""
        return {}

    def fresh(self) -> Self:
        """A copy that shares no work in progress with this one."""
        other = copy.copy(self)
        other.memo = {}
        return other

    # Arrays of scalars.

    def array(self, items: Iterable[Scalar]) -> Array:
        """A vector of these scalars.

        Args:
            items: The scalars.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Rationals().array([Rationals().one / 2])
        array([1/2], dtype=object)
        """
        return np.fromiter(items, self.dtype)

    def zeros(self, *shape: int) -> Array:
        """An array of this shape, full of the scalar 0.

        Args:
            *shape: The length of each axis.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Rationals().zeros(1, 2)
        array([[0, 0]], dtype=object)
        """
        return np.full(shape, self.zero, self.dtype)

    def split(self, values: Array) -> tuple[Array, Scalar]:
        """Weights and a total whose quotients are the values, with denominators cleared.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> ar = Rationals()
        >>> ar.split(ar.array([ar.one / 2, ar.one / 3]))
        (array([3, 2], dtype=object), 6)
        """
        return values, self.one

    def dot(self, weights: Array, values: Array) -> Scalar:
        """The sum of the products, which is a scalar even if there are none."""
        return weights @ values if len(weights) else self.zero

    def convolve(self, left: Array, right: Array) -> Array:
        """The product of two polynomials whose coefficients are weights."""
        return np.convolve(left, right)

    def note_divisor(self, scalar: Scalar) -> None:
        """Note a pivot, whose factors the answer's denominator may have."""
        return

    # Guards against rounding.

    def total_of(self, weights: Array, total: Scalar) -> Scalar:
        """What to divide a law's weights by, so that the quotients sum to one even if rounded."""
        return weights.sum() if self.rounds else total

    def renormalised(self, weights: Array, like: Array | None = None) -> Array:
        """Weights that sum to one but for rounding, rescaled so that the error cannot build up.

        Each row of a matrix is rescaled alone. With `like`, the sum is to be that of those weights.
        """
        if not self.rounds:
            return weights
        if like is None:
            return weights / weights.sum(axis=-1, keepdims=True)
        mass = weights.sum()
        return weights if mass == 0 else weights * (like.sum() / mass)

    def difference(self, left: Scalar, right: Scalar) -> Scalar:
        """A subtraction, for the few questions that need one."""
        return left - right

    def less(self, left: Scalar, right: Scalar) -> bool:
        """Whether `left < right`. If neither that nor `left >= right` holds, as for intervals
        that overlap, it raises `Imprecise`.

        Args:
            left: A scalar.
            right: Another.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Rationals().less(Rationals().zero, Rationals().one)
        True
        """
        if left < right:
            return True
        if left >= right:
            return False
        raise Imprecise("two numbers are too close to order")

    def seems_less(self, left: Scalar, right: Scalar) -> bool:
        """`less` for a step of a search. If `rounds` is set, confirm the result with `less`."""
        return bool(left < right) if self.rounds else self.less(left, right)

    def hull(self, left: Scalar, right: Scalar) -> Scalar:
        """A scalar that stands for every number from `left` to `right`, as only a ball can.

        >>> from eaexact.arithmetic.balls import Balls
        >>> ar = Balls(5)
        >>> ar.hull(ar.zero, ar.one).contains(0.5)
        True
        """
        if not left == right:
            raise Imprecise("one number cannot stand for two")
        return left

    def check_underflow(
        self, values: Array, floor: float = 0.0, possible: Callable[[], ArrayLike] | None = None
    ) -> None:
        """Raise `Imprecise` if results that are known to be positive may have lost their digits.

        Floats refuse a result below `floor` too. If only some of the values are known to be
        positive, `possible()` gives a mask of them, and is called only when one is very small.
        """
        return

    def beyond_floats(self, problem: str) -> None:
        """Say that the next step needs more range or digits than the machine's floats have."""
        return

    def bounds_tolerance(self) -> float | None:
        """How close, relatively, two bounds found in floats must be to serve as an answer.

        It is None if no such bounds will serve.
        """
        return None

    def between(self, low: float, high: float, error: float) -> Scalar:
        """The scalar for two bounds that meet `bounds_tolerance`.

        Args:
            low: The lower bound.
            high: The upper bound.
            error: The relative error by which each may be off.

        >>> from eaexact.arithmetic.floats import Floats
        >>> float(Floats().between(1.0, 2.0, error=0.0))
        1.5
        """
        raise NotImplementedError(f"{self.name} arithmetic has no tolerance for bounds")

    # Estimates of cost.

    def height(self, scalar: Scalar) -> float:
        """The size of a scalar, in the unit of this arithmetic's cost estimates."""
        return 0.0

    def law_height(self, weights: Array, total: Scalar) -> float:
        """The size of the weights of a law, which their total usually bounds."""
        return self.height(total)

    def build_cost(self, entries: float, height: float) -> Cost:
        """The cost of computing and storing this many transition entries."""
        return Cost(
            self.product_cost(entries, height), entries * unit_costs.BYTES_PER_CUSTOM_SCALAR / 1e9
        )

    def solve_cost(self, states: float, height: float) -> Cost:
        """The cost of a dense linear solve."""
        seconds = self.product_cost(states**3 / 3, height)
        return Cost(seconds, self.build_cost(states**2, height).gigabytes)

    def product_cost(self, entries: float, height: float) -> float:
        """Seconds to multiply this many entries by results of that height, and add them up.

        Args:
            entries: The number of products.
            height: The size of the larger factors, as `height` gives it.

        >>> from eaexact.arithmetic.floats import Floats
        >>> round(Floats().product_cost(1e9, 0), 1)
        0.6
        """
        return entries * unit_costs.SECONDS_PER_CUSTOM_PRODUCT


def refuse_symbols(value: Value, arithmetic: str) -> None:
    if symbols_of(value):
        raise Symbolic(value, arithmetic)


def refuse_floats(value: Value) -> None:
    """Refuse a computed float, which has been rounded by an amount that nobody knows."""
    for node in nodes(value):
        if node.op == "float":
            raise InputError(
                f"the float {text(node)} is neither a short decimal nor a small fraction",
                f"pass a Fraction or text such as '{text(node)}', or ask with float=True",
            )


def memoized(
    function: Callable[Concatenate[Arithmetic, P], R],
) -> Callable[Concatenate[Arithmetic, P], R]:
    """Remember `function(ar, *args)` for as long as that arithmetic lives."""

    @wraps(function)
    def remembering(ar: Arithmetic, /, *args: P.args, **named: P.kwargs) -> R:
        if named:
            raise TypeError(f"{function.__name__} takes its arguments by position only")
        key = (function, args)
        found = ar.memo.get(key)
        if found is None:
            found = ar.memo[key] = function(ar, *args, **named)
        return found

    return remembering
