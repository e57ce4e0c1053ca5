"""The types that a model tells apart: members of the search space, or numbers of ones."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, Array, memoized
from eaexact.arithmetic.values import Value, sign, text
from eaexact.budget import Cost, roughly
from eaexact.errors import InputError
from eaexact.operators.problems import Problem


@dataclass(frozen=True, eq=False)
class Types:
    problem: Problem
    counts_ones: bool

    @property
    def count(self) -> int:
        return self.problem.bits + 1 if self.counts_ones else self.problem.members

    @cached_property
    def all(self) -> range:
        count = float(min(self.count, 10**300))
        Cost(count * 2e-5, count * 1e-6).require(
            f"a chain on {roughly(count)} types, and at least as many states,",
            "no arithmetic would fit, so use fewer bits",
        )
        return range(self.count)

    def of(self, member: int) -> int:
        return member.bit_count() if self.counts_ones else member

    def example(self, kind: int) -> int:
        """A member of this type."""
        return (1 << kind) - 1 if self.counts_ones else kind

    def name(self, kind: int) -> str:
        bits = self.problem.bits
        return format(kind, f"0{bits}b") if bits and not self.counts_ones else str(kind)

    @cached_property
    def fitness(self) -> tuple[Value, ...]:
        return tuple(self.problem.fitness(self.example(kind)) for kind in self.all)

    @cached_property
    def _ranking(self) -> tuple[Array, tuple[Value, ...]]:
        ranks = [self.problem.rank(self.example(kind)) for kind in self.all]
        distinct = list(dict.fromkeys(ranks))
        if any(sign(rank - distinct[0]) is None for rank in distinct):
            raise InputError(
                "fitness with symbols must be compared here: state its order with "
                "fitness_order, a list of numbers that rank as the fitness values do"
            )
        distinct.sort()
        steps = (sign(high - low) for low, high in pairwise(distinct))
        level_of = dict(zip(distinct, np.cumsum([0, *steps]).tolist(), strict=True))
        levels = [level_of[rank] for rank in ranks]
        values = dict(zip(levels, self.fitness, strict=True))
        rising = tuple(values[level] for level in range(len(values)))
        for low, high in pairwise(rising):
            if sign(high - low) in (0, -1):
                raise InputError(f"fitness_order puts {text(high)} above {text(low)}")
        return np.array(levels), rising

    @property
    def levels(self) -> Array:
        """Each type's place among the distinct fitness values, from 0 for the worst."""
        return self._ranking[0]

    @property
    def level_values(self) -> tuple[Value, ...]:
        return self._ranking[1]


@memoized
def compared(ar: Arithmetic, types: Types) -> Array:
    """The levels, for an answer that relies on their order."""
    for low, high in pairwise(types.level_values):
        ar.assume(high - low)
    return types.levels
