"""Search spaces: the types that a model tells apart, and the members that each stands for.

A member is what the algorithm handles, and a type is what the chain counts. There are three spaces:

- `Table`: the members are 0, 1, ..., with no structure, and each is a type.
- `Strings`: the members are bit strings, and each is a type.
- `Ones`: the members are bit strings, and those with equally many ones are one type.

A level is a set of types with equal fitness. Levels are numbered from 0 for the worst.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.protocol import Arithmetic, Array, memoized
from eaexact.budget import Cost, roughly
from eaexact.caching import cached_property
from eaexact.errors import InputError, brief
from eaexact.operators.problems import Bits, Problem
from eaexact.paths.rng import Rng
from eaexact.probability.law import Law, binomial
from eaexact.values.expressions import ONE, Value, nodes, sign, text
from eaexact.values.reading import read_integer

HUGE_COUNT = 1e300  # A larger count is cut to this in estimates, so that it fits a float.


@dataclass(frozen=True, eq=False)
class Types(ABC):
    """A partition of a problem's members into types, which are numbered from 0."""

    problem: Problem
    noun = "types"
    on_strings = False  # Whether the members are bit strings.
    counts_ones = False  # Whether a type is a number of ones.

    @property
    def bits(self) -> Bits:
        return self.problem.bits

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of types, which may be far too many to list."""

    @abstractmethod
    def of(self, member: int) -> int:
        """A member's type."""

    @abstractmethod
    def example(self, kind: int) -> int:
        """A member of this type."""

    @abstractmethod
    def name(self, kind: int) -> str:
        """A type as users see it."""

    def words(self, kind: int) -> str:
        """A type as it is written within a state, or nothing if it is known only by its number."""
        return ""

    @abstractmethod
    def uniform_law(self, ar: Arithmetic) -> Law:
        """The law of the type of a member that is drawn uniformly."""

    @abstractmethod
    def draw_uniform(self, rng: Rng) -> int:
        """A member that is drawn uniformly."""

    @abstractmethod
    def read_member(self, given: object, key: str) -> int:
        """The member that a user names under this key."""

    def has_bits(self, least: int) -> bool:
        """Whether an operator that needs so many bits can work here. A table has none."""
        return least <= (self.bits if self.on_strings else 0)

    def check_length(self, table: Sized, key: str) -> None:
        check_one_per_type(table, key, self.count, f"populations of {self.noun}")

    @property
    def ranking_cost(self) -> Cost:
        count = min(self.count, HUGE_COUNT)
        return Cost(
            count * unit_costs.SECONDS_PER_RANKED_TYPE, count * unit_costs.GIGABYTES_PER_RANKED_TYPE
        )

    @cached_property
    def all(self) -> range:
        """Every type, or a refusal if there are too many to list."""
        count = float(min(self.count, HUGE_COUNT))
        self.ranking_cost.require(
            f"a chain on {roughly(count)} types, and at least as many states,",
            "no arithmetic would fit, so use fewer bits",
        )
        return range(self.count)

    @cached_property
    def fitness(self) -> tuple[Value, ...]:
        return tuple(self.problem.fitness(self.example(kind)) for kind in self.all)

    @cached_property
    def ranks(self) -> tuple[Value, ...]:
        """For each type, a value that orders it as its fitness does."""
        return tuple(self.problem.rank(self.example(kind)) for kind in self.all)

    @cached_property
    def _ranking(self) -> tuple[Array, tuple[Value, ...]]:
        """The level of each type, and the fitness of each level."""
        distinct = list(dict.fromkeys(self.ranks))
        if any(sign(rank - distinct[0]) is None for rank in distinct):
            raise InputError(
                "fitness with symbols must be compared here",
                "state its order with fitness_order, a list of numbers that rank as the fitness "
                "values do",
            )
        distinct.sort()
        # Two expressions may be one number, so the level rises only where the value does.
        steps = (sign(high - low) for low, high in pairwise(distinct))
        level_of = dict(zip(distinct, np.cumsum([0, *steps]).tolist(), strict=True))
        levels = [level_of[rank] for rank in self.ranks]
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
        """The distinct fitness values, rising."""
        return self._ranking[1]


class Table(Types):
    """Each member is a type of its own, and is known only by its number."""

    @property
    def count(self) -> int:
        return self.problem.members

    def of(self, member: int) -> int:
        return member

    def example(self, kind: int) -> int:
        return kind

    def name(self, kind: int) -> str:
        return str(kind)

    def uniform_law(self, ar: Arithmetic) -> Law:
        return Law.uniform(ar, range(self.count))

    def draw_uniform(self, rng: Rng) -> int:
        return rng.integer(self.count)

    def read_member(self, given: object, key: str) -> int:
        return read_integer(given, f"a member of {key}", 0, self.count - 1)


class _OfStrings(Types):
    """The members are bit strings."""

    on_strings = True

    def draw_uniform(self, rng: Rng) -> int:
        return rng.mask(self.bits)

    def read_member(self, given: object, key: str) -> int:
        """A quoted string of bits or, if fitness is a table by member, an index into it."""
        word = given.strip() if isinstance(given, str) else ""
        if len(word) == self.bits and set(word) <= set("01"):
            return int(word, 2)
        quoted = f"a quoted string of {self.bits} bits"
        # No index begins with a zero, so such a word is a string of the wrong length.
        if re.fullmatch("0[01]+", word) or not self.problem.is_indexed:
            raise InputError(f"{key} holds {brief(given)}", f"a member is {quoted}")
        what = f"a member of {key}, unless it is {quoted},"
        return read_integer(given, what, 0, self.problem.members - 1)


class Strings(_OfStrings, Table):
    """Each bit string is a type of its own."""

    noun = "bit strings"

    def name(self, kind: int) -> str:
        return format(kind, f"0{self.bits}b")

    def words(self, kind: int) -> str:
        return self.name(kind)


class Ones(_OfStrings):
    """The strings with k ones are type k. That is exact if nothing tells the positions apart.

    >>> import eaexact as ea
    >>> space = Ones(ea.OneMax(4))
    >>> space.count, space.of(0b1010), bin(space.example(2))
    (5, 2, '0b11')
    """

    noun = "numbers of ones"
    counts_ones = True

    @property
    def count(self) -> int:
        return self.bits + 1

    def of(self, member: int) -> int:
        return member.bit_count()

    def example(self, kind: int) -> int:
        return (1 << kind) - 1

    def name(self, kind: int) -> str:
        return str(kind)

    def words(self, kind: int) -> str:
        return "1 one" if kind == 1 else f"{kind} ones"

    def uniform_law(self, ar: Arithmetic) -> Law:
        return binomial(ar, self.bits, ONE / 2)


def members_apart(problem: Problem) -> Types:
    """The space in which every member is a type of its own."""
    return Strings(problem) if problem.bits else Table(problem)


def check_one_per_type(table: Sized, key: str, types: int, states: str) -> None:
    if len(table) != types:
        raise InputError(
            f"{key} has {len(table)} entries, but there are {brief(types)} types",
            f"the states are {states}",
        )


def check_comparable(ar: Arithmetic, values: Iterable[Value]) -> None:
    """Refuse computed floats among values that are compared, unless the arithmetic takes them.

    Rounding breaks ties: 0.1 + 0.2 would rank above 0.3.
    """
    for value in values:
        for node in nodes(value):
            if node.op == "float":
                ar.number(node)


@memoized
def compared(ar: Arithmetic, types: Types) -> Array:
    """The level of each type, for an answer that relies on their order.

    With symbols in the fitness, that order becomes a condition of the answer.
    """
    check_comparable(ar, types.ranks)
    for low, high in pairwise(types.level_values):
        ar.assume(high - low)
    return types.levels
