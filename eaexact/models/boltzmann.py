"""Boltzmann tournament selection as a Markov chain: Mahfoud (1993), Section 6.

A state counts the members I_a of each class a. Let p_ak be the chance that class k advances from a
tournament whose first competitor is of class a; `tournaments` derives it. The tournaments of one
generation are independent, so the chance of the counts J is the coefficient of prod_k z_k^J_k in

    prod_a (sum_k p_ak z_k)^I_a        if each member is first once (Calculation II, 6.3.2), or
    (sum_a I_a/n sum_k p_ak z_k)^n     with replacement (Calculation I, 6.3.1).

In the steady state, one member of class a becomes class k with probability p_ak I_a / n.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar, memoized
from eaexact.caching import cached_property
from eaexact.chains.model import Model
from eaexact.chains.protocol import SizeEstimate, State
from eaexact.errors import InputError
from eaexact.models import spare_members
from eaexact.models.algorithms import Individuals, boltzmann
from eaexact.models.lumpings import partitions
from eaexact.models.populations import ALGORITHMS, PopulationModel
from eaexact.models.tournaments import Wins, advance, winning
from eaexact.operators.parts import NumberTable, set_fields
from eaexact.operators.spaces import check_comparable
from eaexact.paths.rng import Rng
from eaexact.probability.law import Law
from eaexact.probability.multisets import (
    Multiset,
    count_table,
    from_counts,
    how_many,
    rank_of_counts,
    union,
)
from eaexact.probability.products import grouping, independent
from eaexact.values.expressions import ONE, Numeric, Value, exp, sign, symbols_of, text
from eaexact.values.reading import about, is_infinite, read_integer, read_value, read_values

if TYPE_CHECKING:
    import sympy

MAX_CLASSES = 1000
# With more states than this, no lumping brings a chain within reach.
MAX_LUMPED_STATES = 1e15
# Up to so many classes, a row is always summed from the row on populations, which is quicker.
MOST_LISTED_CLASSES = 6
# With more classes, that row may have at most so many populations, to spare memory.
MOST_LISTED_POPULATIONS = 5e6
# Past this size the partitions alone, a million of them, are out of reach.
MAX_PARTITIONED_SIZE = 60


@ALGORITHMS.named("bts")
@dataclass(frozen=True, eq=False)
class BoltzmannTournament(PopulationModel):
    """Boltzmann tournament selection on classes of equal energy, with no variation.

    Give `classes`, or `energies` with a `temperature`, or `weights`.

    Args:
        size: The number of members.
        classes: The number of classes, at infinite temperature.
        energies: A distinct energy E for each class. Lower is better.
        temperature: T, a positive number or "inf".
        weights: exp(-E/T) for each class. They may be equal.
        remaining: The target is to have at most this many classes left.
        replacement: Whether the first competitor is drawn with replacement. Otherwise each member
            is first once in a generation.
        steady_state: Whether a step is one tournament, whose winner replaces its first competitor.
        start: "even" (the default), "uniform", "zeros", a list of classes, or counts as "2/1/1".
        start_counts: The number of members of each class.
        start_law: The law on the classes from which each member is drawn independently.

    >>> import eaexact as ea
    >>> ea.BoltzmannTournament(size=4, classes=3).hitting_time().mean
    Fraction(192, 103)
    """

    _: KW_ONLY
    classes: int | None = None
    energies: NumberTable = None
    temperature: Numeric = None
    weights: NumberTable = None
    remaining: int = 2
    replacement: bool = False
    steady_state: bool = False

    default_start = "even"
    quantities = ("success", "proportions", "law")

    def __post_init__(self) -> None:
        self._read_flags("replacement", "steady_state")
        self._one_of("classes", "energies", "weights")
        if self.classes is not None and is_infinite(self.temperature):
            set_fields(self, temperature=None)  # Giving `classes` already says so.
        if self.energies is not None or self.temperature is not None:
            self._read_energies()
        elif self.weights is not None:
            set_fields(self, weights=read_values(self.weights, "weights"))
            for weight in self.weights:
                if sign(weight) in (0, -1):
                    raise InputError(f"weights holds {text(weight)}, but exp(-E/T) is positive")
        elif self.classes is not None:
            set_fields(self, classes=read_integer(self.classes, "classes", 1, MAX_CLASSES))
        else:
            raise InputError("bts needs classes, or energies with a temperature, or weights")
        set_fields(self, remaining=read_integer(self.remaining, "remaining", 1))
        if self.replacement and self.steady_state:
            raise InputError(
                "replacement does not apply to steady_state, which holds one tournament"
            )
        self._read_start()
        self._check_start()

    def _read_energies(self) -> None:
        if self.energies is None or self.temperature is None:
            raise InputError("energies and temperature go together", "give both, or only classes")
        energies = read_values(self.energies, "energies")
        set_fields(self, energies=energies)
        if len(energies) > MAX_CLASSES:
            raise InputError(f"energies has {len(energies)} entries; the most is {MAX_CLASSES}")
        for i, energy in enumerate(energies):
            if any(sign(energy - other) == 0 for other in energies[:i]):
                raise InputError(
                    f"energies holds {text(energy)} twice, but the algorithm tells classes apart "
                    "by energy",
                    "merge them, or give weights, which may be equal",
                )
        if is_infinite(self.temperature):
            set_fields(self, temperature=math.inf)
            return
        with about("temperature"):
            set_fields(self, temperature=read_value(self.temperature))
        if sign(self.temperature) in (0, -1):
            raise InputError(
                f"temperature is {text(self.temperature)}, but must be positive or inf"
            )

    @property
    def type_count(self) -> int:
        return self.classes or len(self.energies or self.weights)

    @property
    def space(self) -> str:
        return "populations of classes"

    @property
    def brood_size(self) -> int:
        return 1 if self.steady_state else self.size

    @cached_property
    def class_weights(self) -> tuple[Value, ...]:
        """Numbers in proportion to exp(-E/T)."""
        if self.weights is not None:
            return self.weights
        if self.energies is None or self.temperature == math.inf:
            return (ONE,) * self.type_count
        # Measuring from the lowest energy keeps the largest weight at 1.
        lowest = 0 if any(map(symbols_of, self.energies)) else min(self.energies)
        return tuple(exp((lowest - energy) / self.temperature) for energy in self.energies)

    @property
    def _heights(self) -> Sequence[Value]:
        """Values that rise with the energy."""
        return self.energies or [-weight for weight in self.class_weights]

    @cached_property
    def _spare_order(self) -> list[int]:
        return spare_members.lowest_first(
            self._heights, self.size % self.type_count, self.weights or ()
        )

    def spare_order(self) -> Iterable[int]:
        return self._spare_order

    def assume_start(self, ar: Arithmetic) -> None:
        if self.start in (None, "even") and self.start_counts is None and self.start_law is None:
            extra = self.size % self.type_count
            for gap in spare_members.conditions(self._heights, extra, self._spare_order):
                ar.assume(gap)

    def is_target(self, state: Multiset) -> bool:
        return len(state) <= self.remaining

    def evaluations(self) -> NoReturn:
        raise InputError("bts only selects, and so makes no evaluations", "give cost= a number")

    def generation(self, population: Individuals, rng: Rng) -> Individuals:
        if self.steady_state:
            return boltzmann.steady_state(self.class_weights, population, rng)
        return boltzmann.generation(self.class_weights, self.replacement, population, rng)

    def advance_laws(self, ar: Arithmetic, population: Multiset) -> list[Law]:
        """For each class present, the class that advances when it is the first competitor's."""
        present = tuple(kind for kind, _ in population)
        counts = [ar.one * count for _, count in population]
        rows = self.advances(ar, present, counts)
        return [Law(ar, present, *ar.split(ar.array(row))) for row in rows]

    def advances(
        self, ar: Arithmetic, present: Sequence[int], shares: Sequence[Scalar]
    ) -> list[list[Scalar]]:
        """The same as rows of scalars, for classes in these proportions."""
        contest = partial(_contest, ar, self)
        return [advance(present, shares, contest, first) for first in range(len(present))]

    def groups(self, ar: Arithmetic, population: Multiset) -> list[tuple[Law, int]]:
        """The independent tournaments of one generation: how many follow each law."""
        laws = self.advance_laws(ar, population)
        if not self.replacement:
            return [(law, count) for law, (_, count) in zip(laws, population, strict=True)]
        return [(self._first(ar, population).then(laws.__getitem__), self.size)]

    def _first(self, ar: Arithmetic, population: Multiset) -> Law:
        """The law of the slot from which a uniformly drawn first competitor comes."""
        return Law.of(ar, enumerate(Fraction(count, self.size) for _, count in population))

    def row(self, ar: Arithmetic, state: Multiset) -> Law:
        if not self.steady_state:
            return independent(self.groups(ar, state))
        laws = self.advance_laws(ar, state)

        def after_tournament(slot: int) -> Law:
            first, _ = state[slot]
            return laws[slot].map(lambda winner: union(state, ((first, -1), (winner, 1))))

        return self._first(ar, state).then(after_tournament)

    def initial(self, ar: Arithmetic) -> Law:
        self._assume_distinct_classes(ar)
        return super().initial(ar)

    def _assume_distinct_classes(self, ar: Arithmetic) -> None:
        if self.energies is not None:
            check_comparable(ar, self.energies)
            for i, energy in enumerate(self.energies):
                for other in self.energies[:i]:
                    ar.assume((energy - other) ** 2)  # Symbols must keep the classes apart.

    def general_advance(self) -> sympy.Matrix:
        """The chance `[a, k]` that class k advances if the first competitor is of class a.

        It is a SymPy matrix in the counts `I0, I1, ...`, and holds while three classes or more are
        present.

        >>> import eaexact as ea
        >>> ea.BoltzmannTournament(size=6, classes=3).general_advance()[0, 0].simplify()
        1/2
        """
        from eaexact.models.symbolic_counts import advance_matrix  # SymPy is slow to import.

        return advance_matrix(self.class_weights)

    def size_estimate(self) -> SizeEstimate:
        """A lost class never returns. So the largest block is the states with every class present,
        whose rows are full, and the other rows are taken to be negligible."""
        classes = self.start_types
        states = how_many(classes, self.size)
        if self.steady_state:
            cases = classes**3
            overhead = unit_costs.SECONDS_PER_TOURNAMENT_CASE * cases
            return SizeEstimate(states, width=classes**2, work=3 * cases, overhead=overhead)
        if states == math.inf:
            return SizeEstimate(states, states)
        present = min(classes, self.size)
        diverse = how_many(present, self.size - present)
        width = max(how_many(present, self.size) * diverse / states, 1)
        block = diverse if present > self.remaining else 0
        return SizeEstimate(states, width, block, work=width * self._effort)

    @property
    def _effort(self) -> float:
        """The work for one entry of a row, in units of a multinomial entry."""
        return 1 if self.replacement else max(1, self.size / unit_costs.RATIO_MEMBERS_PER_ROW_PASS)

    def reduced(self) -> Model:
        first, *others = self.class_weights
        return Unlabelled(self) if all(weight == first for weight in others) else self


@memoized
def _beats(ar: Arithmetic, bts: BoltzmannTournament, a: int, b: int) -> Scalar:
    """1 / (1 + exp((E_a - E_b)/T)), which is w_a / (w_a + w_b) for the weights w."""
    weights = bts.class_weights
    for value in (weights[a], weights[b], bts.temperature):
        if value is not None and value != math.inf:
            ar.assume(value)
    if weights[a] == weights[b]:
        return ar.chance(ONE / 2)
    return ar.chance(weights[a] / (weights[a] + weights[b]))


@memoized
def _contest(ar: Arithmetic, bts: BoltzmannTournament, a: int, b: int, d: int) -> Wins:
    return winning(partial(_beats, ar, bts), a, b, d)


@dataclass(frozen=True, eq=False)
class Unlabelled(Model):
    """The chain on the sizes of the classes, which a state lists in falling order.

    With equal weights, renaming the classes changes neither the rows nor the target. So merging the
    populations that differ by a renaming is exact.
    """

    bts: BoltzmannTournament

    space = "populations of classes, up to permutation"

    def initial(self, ar: Arithmetic) -> Law:
        bts = self.bts
        if bts.start_population or bts.start_types <= MOST_LISTED_CLASSES:
            return bts.initial(ar).map(_falling)
        bts._assume_distinct_classes(ar)
        return partitions.sizes_of_draws(bts.start_member(ar), bts.size).map(from_counts)

    def is_target(self, state: Multiset) -> bool:
        return self.bts.is_target(state)

    def label(self, state: Multiset) -> State:
        return self.bts.label(state)

    def locate(self, label: State) -> Multiset:
        return _falling(self.bts.locate(label))

    def row(self, ar: Arithmetic, state: Multiset) -> Law:
        if self.bts.steady_state:
            return self.bts.row(ar, state).map(_falling)
        sizes = tuple(count for _, count in state)
        if not self._lists_populations(ar, sizes):
            _beats(ar, self.bts, 0, 1)  # This notes what a symbolic weight must satisfy.
            return partitions.next_sizes(ar, sizes, self.bts.replacement).map(from_counts)
        # The full row is summed over each partition, without listing its populations.
        outcomes, order, starts = _orbits(ar, len(state), self.bts.size)
        law = independent(self.bts.groups(ar, state), outcomes=())
        return Law(ar, outcomes, np.add.reduceat(law.weights[order], starts), law.total)

    def _lists_populations(self, ar: Arithmetic, sizes: partitions.Partition) -> bool:
        """Whether this row is quicker to build on populations than directly on partitions."""
        if len(sizes) <= MOST_LISTED_CLASSES:
            return True
        listed = how_many(len(sizes), self.bts.size)
        direct = partitions.count_terms(sizes) * unit_costs.SECONDS_PER_PARTITION_TERM
        return listed <= MOST_LISTED_POPULATIONS and ar.build_cost(listed, 0).seconds < direct

    def size_estimate(self) -> SizeEstimate:
        full = self.bts.size_estimate()
        size = self.bts.size
        classes = min(self.bts.start_types, size)
        many = self.bts.start_types > MOST_LISTED_CLASSES and full.states > MOST_LISTED_POPULATIONS
        if many and size <= MAX_PARTITIONED_SIZE:
            return self._size_on_partitions(classes)
        if full.states > MAX_LUMPED_STATES:
            return full
        # About so many partitions have at most c parts: the populations over c!, with the size
        # padded to allow for those that a renaming leaves as they are.
        padded = how_many(classes, size + classes * (classes - 1) / 4)
        states = min(full.states, max(padded / math.factorial(classes), 1))
        if self.bts.steady_state:
            return full._replace(states=states)
        diverse_share = full.block / full.states
        work = how_many(classes, size) * self.bts._effort * max(diverse_share, 0.1)
        return SizeEstimate(states, width=states, block=states * diverse_share, work=work)

    def _size_on_partitions(self, classes: int) -> SizeEstimate:
        """A block is the partitions with one number of parts, and each leads to all with fewer."""
        size = self.bts.size
        states = partitions.count_partitions(size, classes)
        if self.bts.steady_state:
            overhead = unit_costs.SECONDS_PER_TOURNAMENT_CASE * classes**3
            return SizeEstimate(states, width=classes**2, overhead=overhead)
        listed = how_many(min(classes, MOST_LISTED_CLASSES), size)
        overhead = unit_costs.SECONDS_PER_PAIR_OF_PARTITIONS * states**2
        return SizeEstimate(states, states, states / 5, work=listed / 4, overhead=overhead)


def _falling(population: Multiset) -> Multiset:
    return tuple(enumerate(sorted((count for _, count in population), reverse=True)))


@memoized
def _orbits(_: Arithmetic, classes: int, size: int) -> tuple[tuple[Multiset, ...], Array, Array]:
    """The partitions of `size`, an order that groups all populations by them, and its breaks."""
    counts = count_table(classes, size)
    falling = -np.sort(-counts, axis=1)
    distinct, order, starts = grouping(rank_of_counts(falling, size))
    return tuple(map(from_counts, counts[distinct].tolist())), order, starts
