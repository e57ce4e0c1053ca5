"""Crossover: the law of the children of two parents."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.reading import read_list, read_matrix, read_probability
from eaexact.errors import InputError
from eaexact.laws.law import Law, coin


@dataclass(frozen=True)
class Crossover(ABC):
    """With probability `rate` the parents swap the bits of a random mask; else they are copied."""

    rate: Any = 1
    least_bits = 1

    def __post_init__(self) -> None:
        vars(self)["rate"] = read_probability(self.rate, "crossover_rate")

    @abstractmethod
    def masks(self, bits: int, differing: int) -> Sequence[int]:
        """Equally likely masks. Only the bits in which the parents differ need be right."""

    def pair(self, ar: Arithmetic, bits: int, first: int, second: int) -> Law:
        """Both children, the first of them taking its unswapped bits from the first parent."""
        differing = first ^ second
        masks = Law.uniform(ar, self.masks(bits, differing)).map(lambda mask: mask & differing)
        swaps = coin(ar, self.rate).then(lambda on: masks if on else Law.certain(ar, 0))
        return swaps.map(lambda mask: (first ^ mask, second ^ mask))

    def child(self, ar: Arithmetic, bits: int, first: int, second: int) -> Law:
        """Either child, with equal chance."""
        return self.pair(ar, bits, first, second).combine(
            Law.uniform(ar, (0, 1)), tuple.__getitem__
        )


class OnePoint(Crossover):
    """The tails after one interior cut are swapped."""

    least_bits = 2

    def masks(self, bits: int, differing: int) -> Sequence[int]:
        return [(1 << cut) - 1 for cut in range(1, bits)]


class TwoPoint(Crossover):
    """The bits between two distinct interior cuts are swapped."""

    least_bits = 3

    def masks(self, bits: int, differing: int) -> Sequence[int]:
        return [(1 << high) - (1 << low) for low, high in combinations(range(1, bits), 2)]


class UniformCrossover(Crossover):
    """Each bit is swapped with probability 1/2."""

    def masks(self, bits: int, differing: int) -> Sequence[int]:
        masks = [0]
        for place in range(bits):
            if differing >> place & 1:
                masks += [mask | 1 << place for mask in masks]
        return masks


def read_mixing(given: Any) -> tuple[Any, ...]:
    """A tensor `[parent][parent][child]`, which stands for crossover and mutation together."""
    slices = read_list(given, "mixing")
    tensor = tuple(read_matrix(rows, f"mixing[{i}]") for i, rows in enumerate(slices))
    if not tensor or any(len(rows) != len(tensor) for rows in tensor):
        raise InputError("mixing must be [parent][parent][child], with one length throughout")
    return tensor
