"""What the algorithms on a fitness function share: their settings, types, target and children.

Let s(i) be the chance that selection takes a parent of type i from the population, and m_ij(y) the
chance that crossover and mutation give parents i and j a child of type y. A child then has the law

    c(y) = sum over i, j of s(i) s(j) m_ij(y),

which is M(F(x)) in Motoki (2010), Eqs. 2 and 3. With no crossover it is sum of s(i) m_i(y). The
children of one generation are independent, unless both children of a mating are kept. Then the
pairs are. A subclass says who survives: as a law in `step_law`, and as a program in `draw_step`.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, memoized
from eaexact.caching import cached_property
from eaexact.chains.transient import Observer
from eaexact.errors import InputError
from eaexact.models.algorithms import Individuals
from eaexact.models.populations import Member, PopulationModel, States, slots_of
from eaexact.operators.crossover import Crossover, read_mixing
from eaexact.operators.mutation import BitFlip, Mutation, MutationMatrix, NoMutation
from eaexact.operators.parts import NumberTable, Part, set_fields
from eaexact.operators.problems import Fitness, Problem
from eaexact.operators.selection import Selection, Uniform
from eaexact.operators.spaces import (
    HUGE_COUNT,
    Ones,
    Types,
    check_comparable,
    compared,
    members_apart,
)
from eaexact.operators.supplied import admitted
from eaexact.operators.vocabulary import word_field
from eaexact.paths.rng import Rng
from eaexact.probability.law import Law
from eaexact.probability.multisets import Multiset, multiset
from eaexact.probability.products import multinomial, pooled
from eaexact.values.expressions import Numeric, sign, symbols_of
from eaexact.values.reading import about, read_integer, read_list, read_probability, read_value

# A simulation may have more types than could be listed. Past this, it tests each member's fitness.
LISTED_TYPES = 2**14
# These fields may be given as a plain table or left out. Once the model is built, each holds a
# `Problem` or a `Mutation`, except that there is no mutation beside `mixing`.
ProblemOrTable: TypeAlias = Any
MutationOrMatrix: TypeAlias = Any


@dataclass(frozen=True, eq=False)
class EvolutionaryAlgorithm(PopulationModel):
    """An algorithm that breeds from a population. `GeneticAlgorithm` describes the fields."""

    problem: ProblemOrTable = word_field()
    _: KW_ONLY
    selection: Selection = word_field(Uniform())
    mutation: MutationOrMatrix = word_field(None)
    crossover: Crossover | None = word_field(None)
    mixing: NumberTable = None
    children: int = 1
    optima: Member | Iterable[Member] = word_field(None)
    target_fitness: Numeric = None
    remaining: int | None = None
    share: Numeric = None
    absorb: bool = False
    count_ones: bool = True

    quantities = ("success", "proportions", "best", "pressure", "law")

    def __post_init__(self) -> None:
        self._read_parts()
        self._read_flags("absorb", "count_ones")
        self._read_start()
        self._read_variation()
        self._read_target()
        self.selection.check(self.problem.listed_values, self.size)
        if self.mixing is None:
            self.mutation.check(self.types)
        self._check_start()
        if self.mixing is not None:
            self._check_length(self.mixing, "mixing")
        # A formula must hold at every value of its symbols, and there the types would differ.
        if self.start == "even" and self._could_count_ones and self.problem.gains_symmetry:
            raise InputError(
                "start=even spreads over strings here, but over numbers of ones at some values of "
                "the symbols in fitness",
                "give start_counts, or count_ones=false",
            )

    def _read_parts(self) -> None:
        if _is_table(self.problem):
            set_fields(self, problem=Fitness(self.problem))
        if _is_table(self.mutation):
            set_fields(self, mutation=MutationMatrix(self.mutation))
        set_fields(self, problem=admitted(self.problem, Problem, "OneMax(8), or a list"))
        set_fields(self, selection=admitted(self.selection, Selection, "Tournament(2)"))
        if self.mutation is not None:
            set_fields(
                self, mutation=admitted(self.mutation, Mutation, "BitFlip(0.1), or a matrix")
            )
        if self.crossover is not None:
            set_fields(self, crossover=admitted(self.crossover, Crossover, "OnePoint()"))

    def _read_variation(self) -> None:
        space = members_apart(self.problem)  # `types` can be settled only after the operators.
        set_fields(self, children=read_integer(self.children, "children", 1, 2))
        self._one_of("mixing", "crossover")
        if self.mixing is not None:
            self._one_of("mixing", "mutation")
            set_fields(self, mixing=read_mixing(self.mixing))
            if self.children == 2:
                raise InputError("children=2 conflicts with mixing, which gives one child's law")
        elif self.mutation is None:
            set_fields(self, mutation=BitFlip() if space.on_strings else NoMutation())
        if self.crossover and not space.has_bits(self.crossover.least_bits):
            least = self.crossover.least_bits
            raise InputError(f"this crossover needs bits of at least {least}, not {space.bits}")
        if self.brood_size % self.children:
            raise InputError(f"children=2 needs an even brood, and this one has {self.brood_size}")

    def _read_target(self) -> None:
        self._one_of("optima", "target_fitness", "remaining", "share")
        if self.optima is not None:
            is_one_member = isinstance(self.optima, int | np.integer | str)
            given = [self.optima] if is_one_member else self.optima
            set_fields(self, optima=tuple(read_list(given, "optima")))
            if not self.optima:
                raise InputError(
                    "optima is empty", "name a member, or leave it out for the fittest"
                )
            for member in self.optima:
                self.read_member(member, "optima")
        if self.target_fitness is not None:
            with about("target_fitness"):
                set_fields(self, target_fitness=read_value(self.target_fitness))
        if self.remaining is not None:
            set_fields(self, remaining=read_integer(self.remaining, "remaining", 1))
        if self.share is not None:
            set_fields(self, share=read_probability(self.share, "share"))
        if self.absorb and self.targets_diversity_loss:
            raise InputError("absorb needs an optimum, so it conflicts with remaining and share")
        symbolic = any(map(symbols_of, self.problem.listed_values))
        if (
            symbolic
            and self.optima is None
            and not (self.targets_diversity_loss or self.problem.order)
        ):
            raise InputError("fitness with symbols needs optima, or a fitness_order")

    def _rebuilt(self, **fields: Numeric) -> Self:
        """The changed model keeps its types even if it gains a symmetry."""
        fields["count_ones"] = self.types.counts_ones
        return super()._rebuilt(**fields)

    @property
    def member_bits(self) -> int:
        return self.types.bits if self.types.on_strings else 0

    @property
    def has_two_parents(self) -> bool:
        """Whether a child comes from two parents, by crossover or by mixing."""
        return bool(self.crossover or self.mixing)

    @property
    def has_twins(self) -> bool:
        """Whether children come in pairs that are not independent."""
        return self.children == 2 and self.crossover is not None

    @property
    def targets_diversity_loss(self) -> bool:
        """Whether the target is few types or one common type, and so no fit member."""
        return self.remaining is not None or self.share is not None

    @cached_property
    def _optimal_members(self) -> frozenset[int]:
        return frozenset(self.read_member(member, "optima") for member in self.optima or ())

    @property
    def _could_count_ones(self) -> bool:
        """Whether everything but the problem treats strings with equally many ones alike.

        If the problem does too, the chance of moving to any counts of ones is the same from all
        populations with the same counts of ones. So merging those is exact: a lumping.
        """
        space = members_apart(self.problem)
        if not (space.on_strings and self.count_ones):
            return False
        if (
            self.has_two_parents or self.targets_diversity_loss
        ):  # Both depend on where two strings differ.
            return False
        if not (self.mutation.acts_on_ones(space.bits) and "fitness" in self.selection.symmetries):
            return False
        for table in (self.start_counts, self.start_law):
            if table is not None and len(table) == space.count:
                return False
        # With one string of k ones, the optima must hold them all.
        chosen = Counter(member.bit_count() for member in self._optimal_members)
        return all(count == math.comb(space.bits, ones) for ones, count in chosen.items())

    @cached_property
    def types(self) -> Types:
        """The search space: numbers of ones where that is exact, and otherwise the members.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(3), size=1).types.count, ea.Plus(ea.BinVal(3), size=1).types.count
        (4, 8)
        """
        if "positions" in self.problem.symmetries and self._could_count_ones:
            return Ones(self.problem)
        return members_apart(self.problem)

    @property
    def type_count(self) -> int:
        return self.types.count

    @property
    def space(self) -> str:
        return f"populations of {self.types.noun}"

    def type_names(self) -> list[str]:
        return [self.types.name(kind) for kind in self.types.all]

    def type_words(self, kind: int) -> str:
        return self.types.words(kind)

    def type_of(self, individual: int) -> int:
        return self.types.of(individual)

    def example_of(self, kind: int) -> int:
        return self.types.example(kind)

    def random_individual(self, rng: Rng) -> int:
        return self.types.draw_uniform(rng)

    def read_member(self, given: Member, key: str) -> int:
        return members_apart(self.problem).read_member(given, key)

    def start_member(self, ar: Arithmetic) -> Law:
        if self.start_law is None:
            return self.types.uniform_law(ar)
        return super().start_member(ar)

    def initial(self, ar: Arithmetic) -> Law:
        self.types.all  # noqa: B018  This refuses too many types before anything lists them.
        self.assume_target(ar)
        return super().initial(ar)

    def assume_target(self, ar: Arithmetic) -> None:
        check_comparable(ar, (x for x in (self.target_fitness, self.share) if x is not None))
        if self.optima is None and not self.targets_diversity_loss:
            compared(ar, self.types)
        if self.target_fitness is not None:
            for value in self.types.level_values:
                gap = value - self.target_fitness
                if symbols_of(gap) and sign(gap) is None:
                    raise InputError(
                        "target_fitness cannot be compared with symbols", "give optima"
                    )

    @cached_property
    def optimal_types(self) -> frozenset[int]:
        """The types of which one member puts a population in the target."""
        types = self.types
        if self.optima is not None:
            return frozenset(map(types.of, self._optimal_members))
        if self.target_fitness is not None:
            return frozenset(k for k in types.all if types.fitness[k] >= self.target_fitness)
        if "peak at ones" in self.problem.symmetries:
            return frozenset([types.count - 1])
        types.ranking_cost.require("finding the fittest member", "give target_fitness or optima")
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

    def reaching(self, fitness: Numeric) -> Self:
        return self._rebuilt(target_fitness=fitness, optima=None, remaining=None, share=None)

    def evaluations(self) -> tuple[int, int]:
        return self.size, self.brood_size

    @property
    def reachable_types(self) -> float:
        """At most how many types ever appear, for estimates of cost."""
        if self._copies_parents:
            return self.start_types
        return min(self.type_count, HUGE_COUNT)

    @property
    def _copies_parents(self) -> bool:
        return not self.has_two_parents and self.mutation.changes_nothing(self.types.bits)

    @property
    def reaches_everything(self) -> bool:
        """Whether any parents can have a child of any type."""
        if self.mixing:
            return all(sign(p) != 0 for rows in self.mixing for row in rows for p in row)
        return self.mutation.reaches_everything(self.types.bits)

    @property
    def absorbed(self) -> Multiset:
        """All copies of the highest-numbered optimum: OPT in Motoki (2010), Section 3."""
        return ((max(self.optimal_types), self.size),)

    def row(self, ar: Arithmetic, state: Multiset) -> Law:
        if self.absorb and self.problem.order:
            self.assume_target(ar)  # Which rows absorb depends on the stated order.
        if self.absorb and self.is_target(state):
            return Law.certain(ar, self.absorbed)
        return self.step_law(ar, state)

    @abstractmethod
    def step_law(self, ar: Arithmetic, population: Multiset) -> Law:
        """The law of the next population, with no regard to `absorb`."""

    def generation(self, population: Individuals, rng: Rng) -> Individuals:
        if self.absorb and self.is_target(self.state_of(population)):
            return (self.example_of(self.absorbed[0][0]),) * self.size
        return self.draw_step(population, rng)

    @abstractmethod
    def draw_step(self, population: Individuals, rng: Rng) -> Individuals:
        """The next population, made by the algorithm itself, with no regard to `absorb`."""

    def parent_law(self, ar: Arithmetic, population: Multiset) -> Law:
        """The law s of a selected parent's type."""
        if len(population) == 1:
            return Law.certain(ar, population[0][0])
        return self.selection.type_law(ar, self.types, population)

    def breed(self, ar: Arithmetic, parents: Law) -> Law:
        """The law of one child, whose parents are drawn independently from this law."""
        if self.has_two_parents:
            return parents.combine(parents, _couple).then(lambda pair: child_of(ar, self, *pair))
        if self._copies_parents:
            return parents
        return parents.then(lambda kind: child_of(ar, self, kind))

    def child_law(self, ar: Arithmetic, population: Multiset) -> Law:
        """The law c of one child's type."""
        return self.breed(ar, self.parent_law(ar, population))

    def brood_law(self, ar: Arithmetic, population: Multiset) -> Law:
        """The multiset of all the children of one generation."""
        if not self.has_twins:
            return multinomial(self.child_law(ar, population), self.brood_size)
        parents = self.parent_law(ar, population)
        twins = parents.combine(parents, _couple).then(lambda pair: _twins(ar, self, *pair))
        return pooled(twins, self.brood_size // 2)

    def observer(self, ar: Arithmetic, name: str, states: States) -> Observer:
        kinds, counts = slots_of(states)
        if name == "best":
            best = compared(ar, self.types)[kinds].max(axis=1, keepdims=True)
            return Observer(best, None, len(self.types.level_values), self.types.level_values)
        if name != "selected":
            return super().observer(ar, name, states)
        # An absorbed population selects only the optimum, as Motoki's virtual population does.
        slots = list(zip(kinds.T, counts.T, strict=True))
        shares = np.column_stack(self.selection.shares(ar, self.types, self.size, slots))
        if self.absorb and self.optimal_types:
            done = np.isin(kinds, list(self.optimal_types)).any(axis=1, keepdims=True)
            kinds = np.where(done, self.absorbed[0][0], kinds)
        return Observer(kinds, shares, self.type_count)


def _is_table(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | Part)


def _couple(first: int, second: int) -> tuple[int, int]:
    return first, second


@memoized
def child_of(ar: Arithmetic, ea: EvolutionaryAlgorithm, *parents: int) -> Law:
    """The law of the child of one given parent, or of two."""
    if len(parents) == 1:
        return ea.mutation.type_law(ar, ea.types, *parents)
    if ea.crossover is None:
        return Law.of(ar, enumerate(ea.mixing[parents[0]][parents[1]]))
    crossed = ea.crossover.child(ar, ea.types.bits, *parents)
    return crossed.then(lambda kind: child_of(ar, ea, kind))


@memoized
def _twins(ar: Arithmetic, ea: EvolutionaryAlgorithm, first: int, second: int) -> Law:
    """The law of the multiset of both children of a mating, which mutate independently."""

    def mutants(pair: tuple[int, int]) -> Law:
        left, right = (child_of(ar, ea, kind) for kind in pair)
        return left.combine(right, lambda *both: multiset(both))

    assert ea.crossover is not None
    return ea.crossover.pair(ar, ea.types.bits, first, second).then(mutants).sorted()
