"""Selection: the chance that one selected parent has each type in a population.

A population is given as slots, each a type and a count. The types and counts are numbers, or
arrays that hold many populations at once. A share is exactly zero only if it is impossible.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar, memoized
from eaexact.arithmetic.reading import read_integer, read_weights, total
from eaexact.arithmetic.values import Value, sign, text
from eaexact.errors import InputError
from eaexact.laws.law import Law
from eaexact.laws.multisets import Multiset
from eaexact.operators.types import Types, compared

Slots = Sequence[tuple[Any, Any]]


class Selection(ABC):
    @abstractmethod
    def shares(self, ar: Arithmetic, types: Types, size: int, slots: Slots) -> list[Any]: ...

    def law(self, ar: Arithmetic, types: Types, population: Multiset) -> Law:
        shares = self.shares(ar, types, sum(count for _, count in population), population)
        pairs = zip(population, shares, strict=True)
        return Law.of_scalars(ar, ((kind, p) for (kind, _), p in pairs if not p == 0))

    def check(self, fitness: Sequence[Value], size: int) -> None:
        """Refuse what this selection cannot work on."""
        return


@dataclass(frozen=True)
class Uniform(Selection):
    """Every member is equally likely."""

    def shares(self, ar: Arithmetic, types: Types, size: int, slots: Slots) -> list[Any]:
        return [_numbers(ar, count) * (ar.one / size) for _, count in slots]


@dataclass(frozen=True)
class Proportional(Selection):
    """In proportion to fitness; uniformly if all fitness is zero."""

    def check(self, fitness: Sequence[Value], size: int) -> None:
        for value in fitness:
            if sign(value) == -1:
                raise InputError(
                    f"fitness {text(value)} is negative, and proportional selection needs "
                    "weights: add a constant, or use tournament or rank selection"
                )

    def shares(self, ar: Arithmetic, types: Types, size: int, slots: Slots) -> list[Any]:
        fitness, positive = _fitness(ar, types)
        unfit = sum(positive[kind] * count for kind, count in slots) == 0
        weights = [(fitness[k] + _numbers(ar, unfit)) * _numbers(ar, count) for k, count in slots]
        mass = sum(weights[1:], weights[0])
        return [weight / mass for weight in weights]


def _numbers(ar: Arithmetic, integers: Any) -> Any:
    """Integers in a form that scalars can be multiplied by."""
    if isinstance(integers, np.ndarray):
        return integers.astype(int).astype(ar.dtype)
    return int(integers)


@memoized
def _fitness(ar: Arithmetic, types: Types) -> tuple[Array, Array]:
    positive = np.array([sign(value) != 0 for value in types.fitness], int)
    for value in types.fitness:
        if sign(value) != 0:
            ar.assume(value)
    return ar.array(map(ar.number, types.fitness)), positive


class _ByRank(Selection):
    """Members that tie share equally the chance of the ranks that they fill."""

    @abstractmethod
    def span(self, worse: int, equal: int, size: int) -> Value:
        """The chance of the `equal` ranks above the `worse` lowest."""

    def shares(self, ar: Arithmetic, types: Types, size: int, slots: Slots) -> list[Any]:
        levels = compared(ar, types)
        placed = [(levels[kind], count) for kind, count in slots]
        shares = []
        for level, count in placed:
            worse = sum((other < level) * n for other, n in placed)
            equal = sum((other == level) * n for other, n in placed)
            if isinstance(worse, np.ndarray):
                codes, where = np.unique(worse * (size + 1) + equal, return_inverse=True)
                pairs = (divmod(code, size + 1) for code in codes.tolist())
                each = ar.array(_each(ar, self, w, e, size) for w, e in pairs)[where]
            else:
                each = _each(ar, self, int(worse), int(equal), size)
            shares.append(each * _numbers(ar, count))
        return shares


@memoized
def _each(ar: Arithmetic, selection: _ByRank, worse: int, equal: int, size: int) -> Scalar:
    span = selection.span(worse, equal, size) if equal else Fraction(0)
    if sign(span) == 0:
        return ar.zero
    ar.assume(span)
    return ar.number(span) / equal


@dataclass(frozen=True)
class Tournament(_ByRank):
    """The fittest of `size` members drawn with replacement."""

    size: int = 2

    def __post_init__(self) -> None:
        vars(self)["size"] = read_integer(self.size, "tournament_size", 1, 10_000)

    def span(self, worse: int, equal: int, size: int) -> Value:
        return Fraction((worse + equal) ** self.size - worse**self.size, size**self.size)


@dataclass(frozen=True, eq=False)
class Rank(_ByRank):
    """In proportion to a weight for each rank, worst first."""

    weights: tuple[Any, ...]

    def __post_init__(self) -> None:
        vars(self)["weights"] = read_weights(self.weights, "rank_weights")
        if sign(total(self.weights)) == 0:
            raise InputError("rank_weights are all zero")

    def check(self, fitness: Sequence[Value], size: int) -> None:
        if len(self.weights) != size:
            raise InputError(f"rank_weights has {len(self.weights)} entries, but size is {size}")

    def shares(self, ar: Arithmetic, types: Types, size: int, slots: Slots) -> list[Any]:
        for weight in self.weights:
            if sign(weight) is None:
                ar.assume(weight)
        return super().shares(ar, types, size, slots)

    def span(self, worse: int, equal: int, size: int) -> Value:
        return total(self.weights[worse : worse + equal]) / total(self.weights)
