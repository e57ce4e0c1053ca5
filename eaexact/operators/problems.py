"""Fitness functions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from eaexact.arithmetic.reading import read_integer, read_values
from eaexact.arithmetic.values import Value, symbols_of
from eaexact.errors import InputError

MAX_BITS = 100_000


class Problem(ABC):
    bits: Any  # None if the types are not bit strings
    by_ones = False  # whether fitness depends on the number of ones alone
    peaks_at_ones = False  # whether the string of all ones is known to be the only fittest

    @abstractmethod
    def fitness(self, member: int) -> Value: ...

    def rank(self, member: int) -> Value:
        """A value that orders members as their fitness does."""
        return self.fitness(member)

    @property
    def members(self) -> int:
        """The size of the search space."""
        return 1 << self.bits


@dataclass(frozen=True)
class _OnStrings(Problem):
    bits: int
    peaks_at_ones = True

    def __post_init__(self) -> None:
        vars(self)["bits"] = read_integer(self.bits, "bits", 1, MAX_BITS)


class _OnOnes(_OnStrings):
    by_ones = True

    @abstractmethod
    def of_ones(self, ones: int) -> int: ...

    def fitness(self, member: int) -> Value:
        return Fraction(self.of_ones(member.bit_count()))


class OneMax(_OnOnes):
    """The number of ones."""

    def of_ones(self, ones: int) -> int:
        return ones


class Needle(_OnOnes):
    """1 at all ones, and 0 elsewhere."""

    def of_ones(self, ones: int) -> int:
        return int(ones == self.bits)


class Trap(_OnOnes):
    """bits + 1 at all ones, and the number of zeros elsewhere."""

    def of_ones(self, ones: int) -> int:
        return self.bits + 1 if ones == self.bits else self.bits - ones


@dataclass(frozen=True)
class Jump(_OnOnes):
    """gap + ones, but the number of zeros in the gap - 1 levels below the optimum."""

    gap: int

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["gap"] = read_integer(self.gap, "gap", 1, self.bits)

    def of_ones(self, ones: int) -> int:
        return self.bits - ones if self.bits - self.gap < ones < self.bits else self.gap + ones


class LeadingOnes(_OnStrings):
    """The number of ones before the first zero."""

    def fitness(self, member: int) -> Value:
        return Fraction(self.bits - (self.members - 1 - member).bit_length())


class BinVal(_OnStrings):
    """The integer that the string spells."""

    def fitness(self, member: int) -> Value:
        return Fraction(member)


class _Table(Problem):
    values: tuple[Value, ...]
    order: Any

    def _read(self, key: str) -> None:
        vars(self)["values"] = values = read_values(self.values, key)
        if self.order is None:
            return
        vars(self)["order"] = order = read_values(self.order, "fitness_order")
        if not any(map(symbols_of, values)):
            raise InputError(f"fitness_order does not apply: {key} has no symbol")
        if len(order) != len(values) or any(map(symbols_of, order)):
            raise InputError(f"fitness_order must be {len(values)} numbers, ordered as {key} is")
        first: dict[Value, Value] = {}
        for rank, value in zip(order, values, strict=True):
            if first.setdefault(rank, value) != value:
                raise InputError(f"fitness_order ties {first[rank]} with {value}: make them equal")

    def _rebuilt(self, **fields: Any) -> Problem:
        if not any(map(symbols_of, fields["values"])):
            fields["order"] = None
        return type(self)(**fields)


@dataclass(frozen=True)
class Fitness(_Table):
    """A table by type or, with `bits`, by the string's integer value.

    Where values with symbols must be compared, `order` gives numbers that rank as they do.
    """

    values: tuple[Any, ...]
    bits: int | None = None
    order: Any = None

    def __post_init__(self) -> None:
        self._read("fitness")
        if self.bits is not None:
            vars(self)["bits"] = bits = read_integer(self.bits, "bits", 1, MAX_BITS)
            if len(self.values) != 1 << bits:
                cure = "; by number of ones, use fitness_by_ones" * (len(self.values) == bits + 1)
                raise InputError(
                    f"fitness has {len(self.values)} values, but bits={bits} needs 2^{bits}{cure}"
                )

    @property
    def members(self) -> int:
        return len(self.values)

    @cached_property
    def by_ones(self) -> bool:  # type: ignore[override]
        pairs = enumerate(self.values)
        return bool(self.bits) and all(v == self.values[2 ** x.bit_count() - 1] for x, v in pairs)

    def fitness(self, member: int) -> Value:
        return self.values[member]

    def rank(self, member: int) -> Value:
        return (self.order or self.values)[member]


@dataclass(frozen=True)
class FitnessByOnes(_Table):
    """A table by number of ones, from none to all."""

    values: tuple[Any, ...]
    order: Any = None
    by_ones = True

    def __post_init__(self) -> None:
        self._read("fitness_by_ones")
        if len(self.values) < 2:
            raise InputError("fitness_by_ones needs bits + 1 values, and so at least two")

    @property
    def bits(self) -> int:
        return len(self.values) - 1

    def fitness(self, member: int) -> Value:
        return self.values[member.bit_count()]

    def rank(self, member: int) -> Value:
        return (self.order or self.values)[member.bit_count()]
