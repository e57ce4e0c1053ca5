"""The (1+λ) EA on LeadingOnes from a random string, as a chain on fitness levels.

Who survives is settled by the bits up to the survivor's first zero, so its later bits stay
uniformly random. That fails for the (1,λ) EA, where a worse child keeps its parent's old prefix.
It needs a mutation with the symmetry "values", whose flips do not depend on the parent. With
"positions" too, any given pattern of k flips among s bits has one chance M(s, k).

A child of a parent on level i reaches level j = i + 1 + g if it flips the first zero, and just the
z zeros among the next g bits. That has the chance M(j, z + 1), and z is binomial. For one child,
the sum over z halves with each bit. Several children share the parent's bits, so their best is
taken for each z. It stops on level j if no child passes the next bit, which is a one or a zero:

    P(i, j) = sum over z of C(g, z) 2^-g (F(M(j + 1, z + 2)) + F(M(j + 1, z + 1))) / 2,

where F(x) = (b + x)^λ - b^λ, and b = 1 - M(j, z + 1). On the last level F(M(n, z + 1)) serves.

A band drops more than g such free riders, which have a chance of at most λ 2^-(g + 1), and k or
more flips before the survivor's first zero, which have at most λ M(k, k).
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.protocol import Arithmetic, Array, memoized
from eaexact.budget import Cost, progress
from eaexact.chains.band_protocol import Banded, Shape
from eaexact.chains.model import Model
from eaexact.chains.protocol import SizeEstimate
from eaexact.chains.transient import Observer
from eaexact.linear.matrix import matmul
from eaexact.operators.mutation import Mutation
from eaexact.operators.problems import OneMax
from eaexact.operators.spaces import Ones, check_comparable
from eaexact.probability.law import Law
from eaexact.probability.repeated_draws import power_difference_quotient
from eaexact.probability.tables import counts, powers
from eaexact.values.expressions import Value

HALF = Fraction(1, 2)
RATES_AT_ONCE = 64  # So many make a quick matrix product, in little memory.


@dataclass(frozen=True, eq=False)
class LeadingOnesLevels(Model):
    """A state is the number of leading ones, and the target is to have at least `goal`."""

    bits: int
    mutation: Mutation
    goal: Value
    offspring: int = 1

    space = "fitness levels"
    quantities = ("success", "best", "law")

    def initial(self, ar: Arithmetic) -> Law:
        self.assume_target(ar)
        return Law(ar, range(self.bits + 1), *ar.split(_first_level(ar, self.bits)))

    def assume_target(self, ar: Arithmetic) -> None:
        check_comparable(ar, [self.goal])

    def row(self, ar: Arithmetic, state: int) -> Law:
        if state >= _stuck_from(ar, self):
            return Law.certain(ar, state)
        # Only a flip of every bit always improves, and only on level 0.
        must_move = state == 0 and _flip_counts(ar, self)[0] == self.bits
        first = int(must_move)
        chances = _whole_rows(ar, self)[state, first : self.bits - state + 1]
        return Law(ar, range(state + first, self.bits + 1), *ar.split(chances))

    def is_target(self, state: int) -> bool:
        return state >= self.goal

    def size_estimate(self) -> SizeEstimate:
        overhead = unit_costs.SECONDS_PER_LEVEL_ENTRY * self.bits
        tables = self.bits**2 * (1 if self.offspring == 1 else unit_costs.RATIO_LEVEL_TABLES)
        return SizeEstimate(
            self.bits + 1, self.bits / 2, work=self.bits, overhead=overhead, stored=tables
        )

    def observer(self, ar: Arithmetic, name: str, states: Sequence[int]) -> Observer:
        """The best fitness, which is all that a reduced model is asked to show."""
        values = [Fraction(level) for level in range(self.bits + 1)]
        return Observer(np.array(states)[:, None], None, len(values), values)

    def banded(self) -> Banded | None:
        return None if self.symbols else _Band(self)


@dataclass(frozen=True, eq=False)
class _Band(Banded):
    chain: LeadingOnesLevels

    @property
    def size(self) -> int:
        return self.chain.bits + 1

    def start(self, ar: Arithmetic) -> tuple[Array, Array]:
        return _first_level(ar, self.chain.bits), np.ones(self.size, bool)

    def target(self, ar: Arithmetic) -> Array:
        self.chain.assume_target(ar)
        return np.arange(self.size) >= bisect_left(range(self.size), True, key=self.chain.is_target)

    def fitness(self, ar: Arithmetic) -> tuple[Array, Array]:
        return counts(ar, self.size) * ar.one, ar.zeros(self.size)

    def never_returns(self, ar: Arithmetic) -> bool:
        return True

    def shape(self, ar: Arithmetic, bits: int) -> Shape | None:
        chain = self.chain
        reach = self._lost_bits(bits)
        if 2 * reach >= self.size or not chain.is_target(_stuck_from(ar, chain)):
            return None
        flips = self._most_flips(ar, bits)
        work = reach * flips / 2 + 12 * flips * (chain.offspring - 1).bit_length()
        rates = _rates(ar, chain)
        work += _flip_counts(ar, chain)[-1] if rates is None else len(rates) * (flips + 2)
        return Shape(0, reach, work)

    def _lost_bits(self, bits: int) -> int:
        """Each child may lose 2^-this in each of the two ways."""
        return bits + 1 + (self.chain.offspring - 1).bit_length()

    def _most_flips(self, ar: Arithmetic, bits: int) -> int:
        """A k at which M(k + 1, k + 1) is negligible, or as many as the band can hold."""
        chain, reach = self.chain, self._lost_bits(bits)
        if chain.offspring == 1:
            return 1
        rates = _rates(ar, chain)
        if rates is None:
            return min(reach, _flip_counts(ar, chain)[-1])
        rate = max(rates.outcomes)  # It is at most 2^-halvings.
        halvings = bisect_left(range(1, reach), True, key=lambda k: rate > HALF**k)
        return -(-reach // max(halvings, 1))

    def moves(self, ar: Arithmetic, bits: int, stays: bool) -> Array:
        return _moves(ar, self.chain, self._lost_bits(bits), self._most_flips(ar, bits))


@memoized
def _first_level(ar: Arithmetic, bits: int) -> Array:
    halves = powers(ar, HALF, bits + 1)
    return np.concatenate([halves[1:], halves[-1:]])


@memoized
def _flips(ar: Arithmetic, chain: LeadingOnesLevels) -> Law:
    """The law of the number of flips, which are the ones in a mutant of the string of zeros."""
    return chain.mutation.type_law(ar, Ones(OneMax(chain.bits)), 0)


def _rates(ar: Arithmetic, chain: LeadingOnesLevels) -> Law | None:
    """The law of the rate, if one between 0 and 1 is drawn and bits then flip independently."""
    mutation, bits = chain.mutation, chain.bits
    if mutation.rate_count(bits) and mutation.reaches_everything(bits):
        return mutation.rate_law(ar, bits)
    return None


def _flip_counts(ar: Arithmetic, chain: LeadingOnesLevels) -> Sequence[int]:
    """The possible numbers of flips, rising."""
    if _rates(ar, chain) is None:
        return sorted(_flips(ar, chain).outcomes)
    return range(chain.bits + 1)


@memoized
def _stuck_from(ar: Arithmetic, chain: LeadingOnesLevels) -> int:
    """The first level that cannot be left. To improve, all flips must fall behind the prefix."""
    fewest = next((k for k in _flip_counts(ar, chain) if k), chain.bits + 1)
    return chain.bits - fewest + 1


@memoized
def _whole_rows(ar: Arithmetic, chain: LeadingOnesLevels) -> Array:
    if chain.offspring == 1:
        return _moves(ar, chain, chain.bits, 1)
    height = ar.height(_patterns(ar, chain, 1)[-1, 1]) * chain.offspring
    terms = chain.bits**3 / 6
    seconds = ar.product_cost(terms, height)
    if ar.exact:
        seconds = unit_costs.RATIO_LEVEL_TERM_TO_ENTRY * ar.build_cost(terms, height).seconds
    Cost(seconds).require(
        f"{chain.bits + 1:,} levels with {chain.offspring:,} children in {ar.name} arithmetic",
        instead=ar.cheaper,
    )
    return _moves(ar, chain, chain.bits, chain.bits)


def _moves(ar: Arithmetic, chain: LeadingOnesLevels, reach: int, flips: int) -> Array:
    """P(i, i + d) at `[i, d]`, for d up to `reach`, and at most so many flips in the new prefix."""
    bits, children = chain.bits, chain.offspring
    patterns = _patterns(ar, chain, flips + 1)
    misses = _misses(ar, patterns)
    moves = ar.zeros(reach + 1, bits + 1)
    moves[0] = np.append(misses[1:, 1] ** children, ar.one)
    if children == 1:
        halves = powers(ar, HALF, reach + 1)
        for d in range(1, reach + 1):
            moves[d, : bits - d] = patterns[1 : bits - d + 1, 1] * halves[d : d + 1]
            moves[d, bits - d] = patterns[bits - d + 1, 1] * halves[d - 1]
        return moves.T

    def best_has(chance: Array, below: Array) -> Array:
        return chance * power_difference_quotient(below + chance, below, children)

    # At [j, z] this is the chance that the best child stops on level j, given z zeros.
    stops = ar.zeros(bits + 1, flips)
    for z in range(flips):
        progress("building rows", z, flips)
        below, onward = misses[z + 1 : -1, z + 1], patterns[z + 2 :]
        at_one, at_zero = best_has(onward[:, z + 2], below), best_has(onward[:, z + 1], below)
        stops[z + 1 : -1, z] = (at_one + at_zero) / 2
    stops[-1] = best_has(patterns[-1, 1:-1], misses[-1, 1:-1])
    zeros = ar.array([ar.one])  # This is the law of z.
    for d in range(1, reach + 1):
        progress("building rows", d, reach)
        moves[d, : bits + 1 - d] = stops[d:, : len(zeros)] @ zeros
        zeros = (np.append(zeros, ar.zero) + np.append(ar.zero, zeros))[:flips] / 2
    return moves.T


def _patterns(ar: Arithmetic, chain: LeadingOnesLevels, flips: int) -> Array:
    """M(s, k) at `[s, k]`, for k up to `flips`. It is zero for k > s."""
    rates = _rates(ar, chain)
    if rates is None:
        return _patterns_by_counts(ar, _flips(ar, chain), chain.bits, flips)
    return _patterns_by_rates(ar, rates, chain.bits, flips)


def _patterns_by_rates(ar: Arithmetic, rates: Law, bits: int, flips: int) -> Array:
    """The mean of p^k (1 - p)^(s - k) over the rate p."""
    by_kept = ar.zeros(bits + 1, flips + 1)
    listed = list(rates.items())
    for first in range(0, len(listed), RATES_AT_ONCE):
        progress("mixing the rates", first, len(listed))
        some = listed[first : first + RATES_AT_ONCE]
        kept = np.array([powers(ar, 1 - rate, bits + 1) for rate, _ in some])
        flipped = np.array([powers(ar, rate, flips + 1) * chance for rate, chance in some])
        by_kept += matmul(ar, kept.T, flipped)
    table = ar.zeros(bits + 1, flips + 1)
    for k in range(min(flips, bits) + 1):
        table[k:, k] = by_kept[: bits + 1 - k, k]
    return table


def _patterns_by_counts(ar: Arithmetic, law: Law, bits: int, flips: int) -> Array:
    """From the law of the number of flips, by leaving out one bit after another."""
    table = ar.zeros(bits + 1, flips + 1)
    among = ar.zeros(max(law.outcomes) + 1)  # This is the law of the flips among the first s bits.
    among[list(law.outcomes)] = law.probabilities
    numbers = counts(ar, max(bits, flips) + 2)
    for s in range(bits, 0, -1):
        table[s, : len(among)] = among[: flips + 1]
        # Of k flips among s bits, one is on the last with the chance k/s.
        flipped = numbers[: len(among)]
        fewer = among * (s - flipped)
        fewer[:-1] += among[1:] * flipped[1:]
        among = fewer[:s] / s
    table[0, 0] = ar.one
    ways = ar.zeros(bits + 1) + ar.one  # These are the inverses of C(s, k).
    for k in range(1, min(flips, bits) + 1):
        ways[k:] = ways[k:] * k / numbers[1 : bits - k + 2]
        table[k:, k] *= ways[k:]
    return table


def _misses(ar: Arithmetic, patterns: Array) -> Array:
    """1 - M(s, k), for k >= 1.

    With k < s, another pattern has the same chance, so M is at most 1/2 and no digits cancel. A
    pattern of flips alone is missed at the first bit that does not flip, and those chances add up.
    """
    misses = ar.zeros(*patterns.shape) + ar.one - patterns
    k = np.arange(1, min(patterns.shape))
    misses[k, k] = np.cumsum(patterns[k, k - 1])
    return misses
