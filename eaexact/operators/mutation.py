"""Mutation: the law of a mutant's type, given its parent's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, memoized
from eaexact.arithmetic.reading import read_matrix, read_probability
from eaexact.arithmetic.values import Value
from eaexact.laws.law import Law, add, binomial, coin
from eaexact.operators.types import Types


class Mutation(ABC):
    @abstractmethod
    def law(self, ar: Arithmetic, types: Types, kind: int) -> Law: ...

    @abstractmethod
    def width(self, types: Types) -> int:
        """The most types that one parent's mutant can have."""


@dataclass(frozen=True)
class NoMutation(Mutation):
    def law(self, ar: Arithmetic, types: Types, kind: int) -> Law:
        return Law.certain(ar, kind)

    def width(self, types: Types) -> int:
        return 1


@dataclass(frozen=True)
class BitFlip(Mutation):
    """Each bit flips independently, by default with probability 1/bits."""

    rate: Any = None

    def __post_init__(self) -> None:
        if self.rate is not None:
            vars(self)["rate"] = read_probability(self.rate, "mutation_rate")

    def rate_for(self, bits: int) -> Value:
        return Fraction(1, bits) if self.rate is None else self.rate

    def law(self, ar: Arithmetic, types: Types, kind: int) -> Law:
        bits = types.problem.bits
        rate = self.rate_for(bits)
        if types.counts_ones:
            return add(binomial(ar, kind, 1 - rate), binomial(ar, bits - kind, rate))
        masks = _masks(ar, types, rate)
        if len(masks) == 1:
            return masks.map(lambda mask: mask ^ kind)
        return Law(ar, types.all, masks.weights[np.arange(types.count) ^ kind], masks.total)

    def width(self, types: Types) -> int:
        return 1 if self.rate_for(types.problem.bits) in (0, 1) else types.count


@memoized
def _masks(ar: Arithmetic, types: Types, rate: Value) -> Law:
    """The law of the flipped positions, in rising order."""
    flip = coin(ar, rate)
    if len(flip) == 1:
        return Law.certain(ar, (types.count - 1) * flip.outcomes[0])
    outcomes, weights = types.all, flip.weights
    for _ in range(types.problem.bits - 1):
        weights = np.multiply.outer(weights, flip.weights).ravel()
    return Law(ar, outcomes, weights, flip.total**types.problem.bits)


@dataclass(frozen=True)
class OneBit(Mutation):
    """One bit, chosen uniformly, flips."""

    def law(self, ar: Arithmetic, types: Types, kind: int) -> Law:
        bits = types.problem.bits
        if types.counts_ones:
            return Law.of(
                ar, [(kind - 1, Fraction(kind, bits)), (kind + 1, 1 - Fraction(kind, bits))]
            )
        return Law.uniform(ar, sorted(kind ^ 1 << place for place in range(bits)))

    def width(self, types: Types) -> int:
        return 2 if types.counts_ones else types.problem.bits


@dataclass(frozen=True, eq=False)
class MutationMatrix(Mutation):
    """Any matrix on the types, `[from][to]`."""

    rows: tuple[tuple[Any, ...], ...]

    def __post_init__(self) -> None:
        vars(self)["rows"] = read_matrix(self.rows, "mutation")

    def law(self, ar: Arithmetic, types: Types, kind: int) -> Law:
        return Law.of(ar, enumerate(self.rows[kind]))

    def width(self, types: Types) -> int:
        return max(sum(p != 0 for p in row) for row in self.rows)
