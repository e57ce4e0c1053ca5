"""Uniform crossover with fitness by ones, as a chain on the counts of bit columns.

Let a permutation of the positions act on all members at once. It changes no fitness, and commutes
with uniform crossover and with independent bit flips. So two populations that it relates have the
same chance of moving to any class of related populations, and merging each class is exact. A class
is given by how many columns have each pattern, and a state is its code (see `column_counts`).

With μ members of n bits there are about C(n + 2^μ - 1, n) / μ! states, in place of 2^(μn) / μ!.
`column_children` gives the law of the children, and `column_survival` says which of them enter.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar, memoized
from eaexact.budget import Cost
from eaexact.chains.graph import chain_cost
from eaexact.chains.model import Model
from eaexact.chains.protocol import MarkovChain, SizeEstimate
from eaexact.chains.transient import Observer
from eaexact.errors import InputError, brief
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.models.lumpings import column_counts as counting
from eaexact.models.lumpings.column_children import Variation, couples_of
from eaexact.models.lumpings.column_counts import Counts, Merging
from eaexact.models.lumpings.column_survival import Rivals, Survival, fittest_sets
from eaexact.models.lumpings.column_sweep import Sweep, sweep_cost
from eaexact.models.matrix_free import MOST_STATES
from eaexact.models.subclasses import rebuilt
from eaexact.operators.crossover import Bitwise
from eaexact.operators.spaces import compared
from eaexact.probability.law import Law, coin
from eaexact.probability.multisets import Multiset, how_many, members_of, multiset

MOST_MEMBERS = 5  # With more, the 2^μ patterns and μ! orders outweigh what is merged.


def lumped(model: EvolutionaryAlgorithm, survival: Survival) -> MarkovChain:
    """The model on counts of columns if that is exact and no slower, and otherwise itself."""
    if not (model.size <= MOST_MEMBERS and _breeds_by_columns(model) and _starts_evenly(model)):
        return model
    # Without crossover, ones are counted just if fitness and the target treat positions alike.
    by_ones = rebuilt(model, {"crossover": None, "count_ones": True})
    if not by_ones.types.counts_ones:
        return model
    if model.size == 1:  # A string that is crossed with itself stays as it is.
        return by_ones.reduced()
    assert isinstance(model.crossover, Bitwise)
    columns = Columns(by_ones, model.crossover, survival)
    return model if _is_slower(columns, model) else columns


def _breeds_by_columns(model: EvolutionaryAlgorithm) -> bool:
    """Whether children are independent, and so are the bits of each, given its mating.

    Selection by weights or ranks gives members of equal fitness equal chances.
    """
    return (
        model.crossover is not None
        and "bitwise" in model.crossover.symmetries
        and bool(model.mutation.rate_count(model.problem.bits))
        and not {"weights", "ranks"}.isdisjoint(model.selection.symmetries)
        and not (model.has_twins or model.absorb)
    )


def _starts_evenly(model: EvolutionaryAlgorithm) -> bool:
    """Whether the start is random strings, or else strings of zeros and strings of ones."""
    if model.start_law is not None or model.start_counts is not None or model.start == "even":
        return False
    members = members_of(model.start_population or ())
    return all(member.bit_count() in (0, model.problem.bits) for member in members)


def _is_slower(columns: Model, strings: EvolutionaryAlgorithm) -> bool:
    """Whether a mean time takes noticeably longer on columns, in floats or with exact numbers.

    That happens with few bits and many children, whose matings are too many.
    """
    if how_many(strings.reachable_types, strings.size) > MOST_STATES:
        return False  # No method on whole strings reaches so far.
    if _entries(columns) > max(_entries(strings), unit_costs.RATIO_OF_QUICK_CHAIN_TO_ENTRY):
        return True
    seconds = _seconds(columns)
    return seconds > unit_costs.SECONDS_OF_A_QUICK_SOLVE and seconds > _seconds(strings)


def _entries(model: Model) -> float:
    """About how many entries are computed to build the rows and to eliminate the largest block."""
    size = model.size_estimate()
    assert size is not None
    return size.states * max(size.width, size.work) + size.block**3 / 3


def _seconds(model: Model) -> float:
    """About how long the mean time takes in floats, by the quickest method."""
    size = model.size_estimate()
    assert size is not None
    costs = [chain_cost(Floats(), size), model.moments_cost()]
    if kernel := model.matrix_free(True):
        costs.append(Cost(unit_costs.RATIO_OF_MEAN_TIME_TO_STEP * kernel.step_seconds(0)))
    return min(cost.seconds for cost in costs if cost)


@dataclass(frozen=True, eq=False)
class Columns(Model):
    """The algorithm `by_ones`, whose types are numbers of ones, with this crossover added."""

    by_ones: EvolutionaryAlgorithm
    crossover: Bitwise
    survival: Survival

    space = "counts of bit columns"
    quantities = ("success", "best", "law")

    @property
    def bits(self) -> int:
        return self.by_ones.types.bits

    @property
    def size(self) -> int:
        return self.by_ones.size

    def _counts(self, state: int) -> Counts:
        return counting.counts_of(state, self.size, self.bits)

    def _population(self, state: int) -> Multiset:
        """The state of `by_ones` that has the same numbers of ones."""
        return multiset(counting.ones_of(self._counts(state)))

    def label(self, state: int) -> tuple[str, ...]:
        """One population that has these counts, as its strings."""
        table = counting.pattern_bits(self.size).repeat(self._counts(state), axis=0)[::-1]
        return tuple("".join(map(str, member)) for member in table.T.tolist())

    def locate(self, label: Sequence[str]) -> int:
        shape = [len(member) for member in label] if isinstance(label, tuple | list) else None
        if shape != [self.bits] * self.size or set("".join(label)) - {"0", "1"}:
            raise InputError(f"{brief(label)} is not {self.size} strings of {self.bits} bits")
        patterns = [int("".join(column), 2) for column in zip(*label, strict=True)]
        return min(counting.numbers_of(tuple(map(patterns.count, range(2**self.size)))))

    def _fixed_start(self) -> int | None:
        """The start's code, unless it is random. All its columns have one pattern."""
        if (population := self.by_ones.start_population) is None:
            return None
        pattern = sum(1 << i for i, ones in enumerate(members_of(population)) if ones)
        counts = tuple(self.bits * (other == pattern) for other in range(2**self.size))
        return min(counting.numbers_of(counts))

    def initial(self, ar: Arithmetic) -> Law:
        self.assume_target(ar)
        if (start := self._fixed_start()) is not None:
            return Law.certain(ar, start)
        return counting.random_population(ar, self.size, self.bits)

    def assume_target(self, ar: Arithmetic) -> None:
        self.by_ones.assume_target(ar)

    def is_target(self, state: int) -> bool:
        return self.by_ones.is_target(self._population(state))

    def observer(self, ar: Arithmetic, name: str, states: Sequence[int]) -> Observer:
        return self.by_ones.observer(ar, name, list(map(self._population, states)))

    def row(self, ar: Arithmetic, state: int) -> Law:
        parts = [part for part in _Step(ar, self, state).parts() if len(part)]
        # Each part holds its own share of the whole law, so they add up.
        ones, _ = ar.split(ar.array([ar.one] * len(parts)))
        return Law(ar, range(len(parts)), ones, ar.one).then(parts.__getitem__)

    @property
    def _matings(self) -> int:
        couples = couples_of(self.size, self.crossover.swap_chance)
        return len(couples) * self.by_ones.mutation.rate_count(self.bits)

    def size_estimate(self) -> SizeEstimate:
        size, bits = self.size, self.bits
        ordered = how_many(2**size, bits)
        # Few bits leave many populations symmetric, but never fewer states than `by_ones` has.
        states = max(ordered / math.factorial(size), how_many(bits + 1, size))
        width = work = 0.0
        for children in filter(None, self.survival.entering):
            groups = 2 ** (size - children)
            splits = ordered / how_many(groups, bits)  # This is their mean over all groups.
            width += splits / math.factorial(children)
            # Each multiset of matings multiplies out every group, and then joins the groups.
            terms = groups * 2**children * how_many(2**children + 1, bits // groups)
            work += how_many(self._matings, children) * (terms + splits)
        # Where the fittest member stays, the chain falls into many small components.
        is_elitist = self.survival.fittest_stay and min(self.survival.entering) < size
        block = 0 if is_elitist else states
        work += (self.survival.offspring or 0) * (bits + 1) * size
        work /= unit_costs.RATIO_OF_ENTRY_TO_COLUMN_PRODUCT
        overhead = unit_costs.SECONDS_PER_COLUMN_ROW_PART * len(self.survival.entering)
        return SizeEstimate(states, min(width, states), block, work, overhead)

    def moments_cost(self) -> Cost | None:
        if not (self.survival.parents_compete and self.survival.offspring == 1):
            return None
        if not self.by_ones.mutation.reaches_everything(self.bits):
            return None
        return sweep_cost(self.size, self.bits, self._matings)

    def step_moment(self, ar: Arithmetic, order: int) -> Scalar | None:
        cost = self.moments_cost() if ar.native and order <= 2 else None
        if cost is None:
            return None
        cost.require(f"a chain on the columns of {self.size} strings of {self.bits:,} bits")
        self.assume_target(ar)
        levels = compared(ar, self.by_ones.types)
        optimal = np.isin(np.arange(self.bits + 1), list(self.by_ones.optimal_types))
        # Arrival is certain if every optimal child is accepted.
        if optimal.all() or not optimal.any() or levels[optimal].min() <= levels[~optimal].max():
            return None
        return _sweep(ar, self).moment(order)


@memoized
def _variation(ar: Arithmetic, chain: Columns) -> tuple[Variation, Variation]:
    crossing = coin(ar, chain.crossover.rate)
    rates = chain.by_ones.mutation.rate_law(ar, chain.bits)
    return Variation.of(chain.size, crossing, chain.crossover.swap_chance, rates)


@memoized
def _sweep(ar: Arithmetic, chain: Columns) -> Sweep:
    variation, _ = _variation(ar, chain)
    return Sweep(ar, chain.by_ones, variation, chain.survival.parents_win, chain._fixed_start())


@memoized
def _merging(_: Arithmetic, groups: Counts, children: int) -> Merging:
    return Merging(counting.codes_of_splits(groups, children))


@memoized
def _last_places(
    ar: Arithmetic, chain: Columns, groups: Counts, children: int
) -> tuple[Array, Array]:
    """For every split, the level of the worst children, and how many of them there are."""
    levels = compared(ar, chain.by_ones.types)[counting.ones_of_splits(groups, children)]
    lowest = levels.min(axis=1)
    return lowest, (levels == lowest[:, None]).sum(axis=1)


class _Step:
    """One row, in parts: one for each number of children that enter, and each set of parents."""

    def __init__(self, ar: Arithmetic, chain: Columns, state: int) -> None:
        self.ar = ar
        self.chain = chain
        self.state = state
        self.counts = chain._counts(state)
        self.ones = counting.ones_of(self.counts)
        model = chain.by_ones
        slots = [(ones, 1) for ones in self.ones]
        shares = ar.array(model.selection.shares(ar, model.types, model.size, slots))
        self.shares, _ = ar.split(shares)
        self.can_breed = ~(shares == 0)

    def parts(self) -> Iterator[Law]:
        survival, size = self.chain.survival, self.chain.size
        rivals = None if survival.offspring is None else self._rivals(survival.offspring)
        for entering in survival.entering:
            if entering == 0:
                assert rivals is not None
                factor, possible = rivals.under_parent(self._standings().min(), 0)
                yield Law(self.ar, [self.state] if possible else [], *self.ar.split(factor))
                continue
            by_fitness = survival.fittest_stay and entering < size
            choices = fittest_sets(
                self._levels() if by_fitness else np.zeros(size), size - entering
            )
            for kept in choices:
                yield self._part(kept, entering, rivals, len(choices))

    def _levels(self) -> Array:
        return compared(self.ar, self.chain.by_ones.types)[self.ones]

    def _standings(self) -> Array:
        return self.chain.survival.standings(self._levels())

    def _splits(self, kept: Sequence[int], children: int) -> tuple[Array, Array]:
        """The weight of every split, and a mask of the possible ones."""
        variation, support = _variation(self.ar, self.chain)
        weights = variation.splits(self.shares, self.counts, kept, children)
        if support.bit.all():  # Then any parents can have any child.
            return weights, np.ones(len(weights), bool)
        return weights, support.splits(self.can_breed, self.counts, kept, children)

    def _rivals(self, offspring: int) -> Rivals:
        by_level = Merging(compared(self.ar, self.chain.by_ones.types))
        return Rivals(self.ar, offspring, *map(by_level.sums, self._splits((), 1)))

    def _part(self, kept: Sequence[int], entering: int, rivals: Rivals | None, choices: int) -> Law:
        """The populations of these parents and so many children, with their chances."""
        ar = self.ar
        patterns = counting.patterns_within(self.chain.size, kept)
        groups = tuple(np.bincount(patterns, self.counts).astype(int).tolist())
        weights, possible = self._splits(kept, entering)
        total = ar.one * weights.sum() * choices
        if rivals:
            factors, allowed = self._factors(kept, entering, rivals)
            factors, scale = ar.split(factors.ravel())
            lowest, tied = _last_places(ar, self.chain, groups, entering)
            weights = weights * factors.reshape(entering, -1)[tied - 1, lowest]
            possible = possible & allowed[lowest]
            total = total * scale
        merging = _merging(ar, groups, entering)
        reached = merging.sums(possible)
        codes = merging.codes if reached.all() else tuple(compress(merging.codes, reached))
        return Law(ar, codes, merging.sums(weights)[reached], total)

    def _factors(self, kept: Sequence[int], entering: int, rivals: Rivals) -> tuple[Array, Array]:
        """The factor of `column_survival`, by how many children are the worst and by their level,
        and a mask of the levels at which it is not zero."""
        factors = np.array([rivals.under_children(t, entering) for t in range(1, entering + 1)])
        standing = 2 * np.arange(factors.shape[1]) + 1
        allowed = np.ones(len(standing), bool)
        if self.chain.survival.parents_compete:
            parents = self._standings()
            if kept:
                worst = parents[list(kept)].min()
                above = standing > worst
                factors[:, above], allowed[above] = rivals.under_parent(worst, entering)
            allowed &= standing > np.delete(parents, kept).max()
        factors[:, ~allowed] = self.ar.zero
        return factors, allowed
