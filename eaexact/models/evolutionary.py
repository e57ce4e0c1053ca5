"""What the algorithms on a fitness function share: their settings, types, target and children."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, memoized
from eaexact.arithmetic.reading import about, read_integer, read_list, read_probability, read_value
from eaexact.arithmetic.values import ONE, sign, symbols_of
from eaexact.chains.evolution import Observer
from eaexact.errors import InputError, brief
from eaexact.laws.law import Law, binomial
from eaexact.laws.multisets import Multiset, multiset
from eaexact.laws.products import multinomial, pooled
from eaexact.laws.rng import Rng
from eaexact.models.populations import PopulationModel, slots_of
from eaexact.operators.crossover import Crossover, read_mixing
from eaexact.operators.mutation import BitFlip, Mutation, MutationMatrix, NoMutation
from eaexact.operators.problems import Fitness, Problem
from eaexact.operators.selection import Selection, Uniform
from eaexact.operators.types import Types, compared

LISTED_TYPES = 2**14  # a simulation may have far more types than could be listed


@dataclass(frozen=True, eq=False)
class EvolutionaryAlgorithm(PopulationModel):
    """`problem` and `mutation` may be given as a plain table and a plain matrix.

    The target is a member among `optima` or with `target_fitness`, by default the fittest; or at
    most `remaining` types left; or one type with at least a `share` of the population. With
    `absorb`, a population that holds an optimum becomes all copies of the highest-numbered one.
    Types are numbers of ones where that is exact, unless `count_ones` is false.
    """

    problem: Any
    _: KW_ONLY
    selection: Selection = Uniform()
    mutation: Any = None
    crossover: Crossover | None = None
    mixing: Any = None
    children: int = 1
    optima: Any = None
    target_fitness: Any = None
    remaining: int | None = None
    share: Any = None
    absorb: bool = False
    count_ones: bool = True

    quantities = ("success", "proportions", "best", "pressure", "law")

    def __post_init__(self) -> None:
        _check_kind("problem", self.problem, Problem | Iterable, "OneMax(8), or a list")
        _check_kind("selection", self.selection, Selection, "Tournament(2)")
        _check_kind(
            "mutation", self.mutation, Mutation | Iterable | None, "BitFlip(0.1), or a matrix"
        )
        _check_kind("crossover", self.crossover, Crossover | None, "OnePoint()")
        if not isinstance(self.problem, Problem):
            self._set(problem=Fitness(self.problem))
        self._read_flags("absorb", "count_ones")
        self._read_start()
        self._read_variation()
        self._read_target()
        self.selection.check(getattr(self.problem, "values", ()), self.size)
        self._check_start()
        for key, table in (
            ("mutation", getattr(self.mutation, "rows", None)),
            ("mixing", self.mixing),
        ):
            if table is not None:
                self._check_length(table, key)

    def _read_variation(self) -> None:
        bits = self.problem.bits
        self._set(children=read_integer(self.children, "children", 1, 2))
        self._one_of("mixing", "crossover")
        if self.mixing is not None:
            self._one_of("mixing", "mutation")
            self._set(mixing=read_mixing(self.mixing))
            if self.children == 2:
                raise InputError("children=2 conflicts with mixing, which gives one child's law")
        elif self.mutation is None:
            self._set(mutation=BitFlip() if bits else NoMutation())
        elif not isinstance(self.mutation, Mutation):
            self._set(mutation=MutationMatrix(self.mutation))
        elif not bits and not isinstance(self.mutation, MutationMatrix | NoMutation):
            raise InputError("this mutation works on bit strings: give bits, or a mutation matrix")
        if self.crossover and (bits or 0) < (least := self.crossover.least_bits):
            raise InputError(f"this crossover needs bits of at least {least}, not {bits}")
        if self.brood % self.children:
            raise InputError(f"children=2 needs an even brood, and this one has {self.brood}")

    def _read_target(self) -> None:
        self._one_of("optima", "target_fitness", "remaining", "share")
        if self.optima is not None:
            given = (
                [self.optima] if isinstance(self.optima, int | np.integer | str) else self.optima
            )
            self._set(optima=tuple(read_list(given, "optima")))
            if not self.optima:
                raise InputError("optima is empty: name a member, or leave it out for the fittest")
            for member in self.optima:
                self.read_member(member, "optima")
        if self.target_fitness is not None:
            with about("target_fitness"):
                self._set(target_fitness=read_value(self.target_fitness))
        if self.remaining is not None:
            self._set(remaining=read_integer(self.remaining, "remaining", 1))
        if self.share is not None:
            self._set(share=read_probability(self.share, "share"))
        if self.absorb and self.drifts:
            raise InputError("absorb needs an optimum, so it conflicts with remaining and share")
        symbolic = any(map(symbols_of, getattr(self.problem, "values", ())))
        if symbolic and self.optima is None and not (self.drifts or self.problem.order):
            raise InputError("fitness with symbols needs optima, or a fitness_order")

    def _rebuilt(self, **fields: Any) -> Self:
        fields["count_ones"] = self.types.counts_ones
        return type(self)(**fields)

    @property
    def brood(self) -> int:
        """The children made in one generation."""
        return self.size

    @property
    def has_twins(self) -> bool:
        """Whether children come in pairs that are not independent."""
        return self.children == 2 and self.crossover is not None

    @property
    def drifts(self) -> bool:
        """Whether the target is a loss of diversity."""
        return self.remaining is not None or self.share is not None

    @cached_property
    def _optimal_members(self) -> frozenset[int]:
        return frozenset(self.read_member(member, "optima") for member in self.optima or ())

    @cached_property
    def types(self) -> Types:
        problem = self.problem
        alike = problem.by_ones and not (self.crossover or self.mixing or self.drifts)
        if not (alike and self.count_ones):
            return Types(problem, False)
        tables = (getattr(self.mutation, "rows", None), self.start_counts, self.start_law)
        by_string = any(table is not None and len(table) == problem.members for table in tables)
        chosen = Counter(member.bit_count() for member in self._optimal_members)
        whole = all(count == math.comb(problem.bits, ones) for ones, count in chosen.items())
        return Types(problem, whole and not by_string)

    @property
    def type_count(self) -> int:
        return self.types.count

    @property
    def space(self) -> str:
        kind = "numbers of ones" if self.types.counts_ones else "bit strings"
        return f"populations of {kind if self.problem.bits else 'types'}"

    def type_names(self) -> list[str]:
        return [self.types.name(kind) for kind in self.types.all]

    def type_of(self, individual: int) -> int:
        return self.types.of(individual)

    def example_of(self, kind: int) -> int:
        return self.types.example(kind)

    def random_individual(self, rng: Rng) -> int:
        if bits := self.problem.bits:
            return sum(rng.coin() << place for place in range(bits))
        return rng.integer(self.type_count)

    def read_member(self, given: Any, key: str) -> int:
        bits = self.problem.bits
        if isinstance(given, str) and len(word := given.strip()) == bits and set(word) <= set("01"):
            return int(word, 2)
        padded = bits and isinstance(given, str) and re.fullmatch("0[01]+", given.strip())
        if padded or not isinstance(self.problem, Fitness):
            raise InputError(
                f"{key} holds {brief(given)}: a member is a quoted string of {bits} bits"
            )
        what = f"a member of {key}" + f", unless it is a quoted string of {bits} bits," * bool(bits)
        return read_integer(given, what, 0, self.problem.members - 1)

    def start_member(self, ar: Arithmetic) -> Law:
        if self.start_law is None and self.types.counts_ones:
            return binomial(ar, self.problem.bits, ONE / 2)
        return super().start_member(ar)

    def initial(self, ar: Arithmetic) -> Law:
        self.types.all  # noqa: B018  refuses too many types before anything lists them
        if self.optima is None and not self.drifts:
            compared(ar, self.types)
        if self.target_fitness is not None:
            for value in self.types.level_values:
                if symbols_of(gap := value - self.target_fitness) and sign(gap) is None:
                    raise InputError("target_fitness cannot be compared with symbols: give optima")
        return super().initial(ar)

    @cached_property
    def optimal_types(self) -> frozenset[int]:
        types = self.types
        if self.optima is not None:
            return frozenset(map(types.of, self._optimal_members))
        if self.target_fitness is not None:
            return frozenset(k for k in types.all if types.fitness[k] >= self.target_fitness)
        if self.problem.peaks_at_ones:
            return frozenset([types.count - 1])
        return frozenset(np.flatnonzero(types.levels == types.levels.max()).tolist())

    def is_target(self, state: Multiset) -> bool:
        if self.remaining is not None:
            return len(state) <= self.remaining
        if self.share is not None:
            return max(count for _, count in state) >= self.share * self.size
        if self.target_fitness is not None and self.type_count > LISTED_TYPES:
            members = (self.example_of(kind) for kind, _ in state)
            return max(map(self.problem.fitness, members)) >= self.target_fitness
        optimal = self.optimal_types
        return any(kind in optimal for kind, _ in state)

    def reaching(self, fitness: Any) -> Self:
        others: dict[str, Any] = dict.fromkeys(("optima", "remaining", "share"))
        counting = self.types.counts_ones
        return replace(self, **others, target_fitness=fitness, count_ones=counting)

    def evaluations(self) -> tuple[Any, Any]:
        return self.size, self.brood

    @property
    def reachable_types(self) -> float:
        still = isinstance(self.mutation, NoMutation) or self.mutation == BitFlip(0)
        return self.start_types if still and not self.crossover else min(self.type_count, 1e300)

    @property
    def absorbed(self) -> Multiset:
        """Motoki's population OPT."""
        return ((max(self.optimal_types), self.size),)

    def row(self, ar: Arithmetic, state: Multiset) -> Law:
        if self.absorb and self.is_target(state):
            return Law.certain(ar, self.absorbed)
        return self.successor(ar, state)

    def successor(self, ar: Arithmetic, population: Multiset) -> Law:
        raise NotImplementedError

    def generation(self, population: tuple[int, ...], rng: Rng) -> tuple[int, ...]:
        if self.absorb and self.is_target(self.state_of(population)):
            return (self.example_of(self.absorbed[0][0]),) * self.size
        return self.algorithm(population, rng)

    def algorithm(self, population: tuple[int, ...], rng: Rng) -> tuple[int, ...]:
        raise NotImplementedError

    def parent_law(self, ar: Arithmetic, population: Multiset) -> Law:
        if len(population) == 1:
            return Law.certain(ar, population[0][0])
        return self.selection.law(ar, self.types, population)

    def breed(self, ar: Arithmetic, parents: Law) -> Law:
        """The law of one child, whose parents are drawn independently from this law."""
        if self.crossover or self.mixing:
            return parents.combine(parents, _couple).then(lambda pair: child_of(ar, self, *pair))
        if isinstance(self.mutation, NoMutation):
            return parents
        return parents.then(lambda kind: child_of(ar, self, kind))

    def child_law(self, ar: Arithmetic, population: Multiset) -> Law:
        return self.breed(ar, self.parent_law(ar, population))

    def brood_law(self, ar: Arithmetic, population: Multiset) -> Law:
        """The multiset of all the children of one generation."""
        if not self.has_twins:
            return multinomial(self.child_law(ar, population), self.brood)
        parents = self.parent_law(ar, population)
        twins = parents.combine(parents, _couple).then(lambda pair: _twins(ar, self, *pair))
        return pooled(twins, self.brood // 2)

    def observer(self, ar: Arithmetic, name: str, states: Any) -> Observer:
        kinds, counts = slots_of(states)
        if name == "best":
            best = compared(ar, self.types)[kinds].max(axis=1, keepdims=True)
            return Observer(best, None, len(self.types.level_values), self.types.level_values)
        if name != "selected":
            return super().observer(ar, name, states)
        slots = list(zip(kinds.T, counts.T, strict=True))
        shares = np.column_stack(self.selection.shares(ar, self.types, self.size, slots))
        if self.absorb and self.optimal_types:
            done = np.isin(kinds, list(self.optimal_types)).any(axis=1, keepdims=True)
            kinds = np.where(done, self.absorbed[0][0], kinds)
        return Observer(kinds, shares, self.type_count)


def _check_kind(key: str, given: Any, kind: Any, example: str) -> None:
    if isinstance(given, str) or not isinstance(given, kind):
        raise InputError(f"{key} must be such as {example}, not {brief(given)}")


def _couple(first: int, second: int) -> tuple[int, int]:
    return first, second


@memoized
def child_of(ar: Arithmetic, ea: EvolutionaryAlgorithm, *parents: int) -> Law:
    """The law of the child of one given parent, or of two."""
    if len(parents) == 1:
        return ea.mutation.law(ar, ea.types, *parents)
    if ea.crossover is None:
        return Law.of(ar, enumerate(ea.mixing[parents[0]][parents[1]]))
    crossed = ea.crossover.child(ar, ea.problem.bits, *parents)
    return crossed.then(lambda kind: child_of(ar, ea, kind))


@memoized
def _twins(ar: Arithmetic, ea: EvolutionaryAlgorithm, first: int, second: int) -> Law:
    def mutants(pair: tuple[int, int]) -> Law:
        left, right = (child_of(ar, ea, kind) for kind in pair)
        return left.combine(right, lambda *both: multiset(both))

    assert ea.crossover is not None
    return ea.crossover.pair(ar, ea.problem.bits, first, second).then(mutants).sorted()
