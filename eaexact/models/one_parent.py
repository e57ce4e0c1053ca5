"""The (1+λ) and (1,λ) EA on numbers of ones, as a band.

A mutant of a string with i ones gains a ones and loses b. The band keeps the mutants with
a + b <= w flips. If each of n bits flips at rate p, more flips have a chance of at most
(np)^(w+1) / (w+1)!, and some child has them with at most λ times that. A mutation that never flips
more than w bits loses nothing.

The best of λ children is found as in `best_of`, for all parents at once. Under plus selection it
then replaces the parent unless that is better.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eaexact.arithmetic.protocol import Arithmetic, Array, memoized
from eaexact.budget import progress
from eaexact.chains.band_protocol import Banded, Shape
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.operators.spaces import check_comparable, compared
from eaexact.probability.law import Law
from eaexact.probability.repeated_draws import power_difference_quotient
from eaexact.probability.tables import binomials, counts, fair_binomial
from eaexact.values.expressions import Value, symbols_of

PARENTS_AT_ONCE = 2048  # The arrays for so many rows stay in the processor's cache.
LEAST_RATE = 1e-300  # The width is worked out in floats, which must hold the rate.
MOST_LOG_OF_NO_FLIP = 600  # In floats, the chance that no bit flips must be at least e^-600.
MOST_FLIPS_IN_FLOATS = 40  # More could magnify what has underflowed by over 2^50.
JUMP_SPARE_BITS = 6  # The other bits must not flip, and some time passes before the jump.

# For some parents, and whether to leave out all that does not gain: the chances at [w + d, parent].
Mutants = Callable[[slice, bool], Array]


@dataclass(frozen=True, eq=False)
class OneParent(Banded):
    """A state is the number of ones in the only member.

    Attributes:
        ea: The model, whose mutation has the symmetries "positions" and "values".
        least_gain: The levels that a child must gain to replace its parent: 0, or 1 if parents win
            ties. It is None under comma selection.
    """

    ea: EvolutionaryAlgorithm
    least_gain: int | None

    @property
    def size(self) -> int:
        return self.ea.type_count

    @property
    def _rate(self) -> Value | None:
        """The rate, if bits flip independently and both may and need not."""
        mutation, bits = self.ea.mutation, self.size - 1
        return mutation.independent_rate(bits) if mutation.reaches_everything(bits) else None

    def levels(self, ar: Arithmetic) -> Array:
        """Whole numbers that order the states as their fitness does."""
        return _levels(ar, self.ea)

    def flip_counts(self, ar: Arithmetic) -> Law:
        """The law of the number of bits that the mutation flips."""
        return _flip_counts(ar, self.ea)

    def starts_like(self, other: OneParent) -> bool:
        """Whether the two starts are described alike."""
        mine, theirs = self.ea, other.ea
        return (mine.start_population, mine.start_law) == (
            theirs.start_population,
            theirs.start_law,
        )

    def start(self, ar: Arithmetic) -> tuple[Array, Array]:
        return _start(ar, self.ea)

    def target(self, ar: Arithmetic) -> Array:
        _levels(ar, self.ea)
        goal = self.ea.target_fitness
        if goal is not None:
            check_comparable(ar, [goal])
        whole = self.ea.problem.whole_fitness_by_ones
        if whole is not None and isinstance(goal, Fraction):
            return whole >= min(max(math.ceil(goal), int(whole.min())), int(whole.max()) + 1)
        return np.isin(np.arange(self.size), list(self.ea.optimal_types))

    def fitness(self, ar: Arithmetic) -> tuple[Array, Array]:
        whole = self.ea.problem.whole_fitness_by_ones
        if whole is not None:
            return whole.astype(ar.dtype) * ar.one, ar.zeros(self.size)
        values = self.ea.types.fitness
        gains = ar.array(ar.number(value) if value > 0 else ar.zero for value in values)
        return gains, ar.array(ar.number(-value) if value < 0 else ar.zero for value in values)

    def never_returns(self, ar: Arithmetic) -> bool:
        """That is so if each move gains fitness."""
        if self.least_gain is None:
            return False
        return self.least_gain > 0 or len(np.unique(_levels(ar, self.ea))) == self.size

    def time_bits(self, ar: Arithmetic) -> int:
        """Under plus selection, the best local optimum needs each bit of a jump to flip."""
        usual = super().time_bits(ar)
        levels = _levels(ar, self.ea)
        padded = np.pad(levels, 1, constant_values=-1)
        peaks = np.flatnonzero((levels > np.maximum(padded[:-2], padded[2:])) & ~self.target(ar))
        if self.least_gain is None or not len(peaks):
            return usual
        peak = int(peaks[levels[peaks].argmax()])
        others = np.flatnonzero(levels >= levels[peak])
        others = others[others != peak]
        if not len(others):
            return usual
        nearest = int(others[np.abs(others - peak).argmin()])
        jump = abs(nearest - peak)
        room = peak if nearest < peak else self.size - 1 - peak
        ways = math.comb(room, jump).bit_length()
        return max(usual, int(jump * math.log2(self.size)) - ways + JUMP_SPARE_BITS)

    def shape(self, ar: Arithmetic, bits: int) -> Shape | None:
        flips = self._flips(ar, bits)
        if flips is None or 2 * flips >= self.size:
            return None
        children = self.ea.brood_size
        rising = bool(np.all(np.diff(_levels(ar, self.ea)) > 0))
        below = flips
        if rising and self.least_gain is not None:
            below = 0
        elif rising and self._rate is not None:
            # The best child loses more than `below` ones only if every child flips more bits.
            below = min(flips, self._enough_flips((bits + 1) / children))
        work = flips**2 / 2 + 6 * flips * (children - 1).bit_length()
        return Shape(below, flips, work, whole=self._rate is None)

    def _flips(self, ar: Arithmetic, bits: int) -> int | None:
        """w, at which the children together lose at most 2^-(bits + 1)."""
        ea, rate = self.ea, self._rate
        if rate is None:
            if 2 * ea.mutation.width(ea.types) >= self.size:
                return None
            most = max(_flip_counts(ar, ea).outcomes)
            return None if not most or (ar.native and most > MOST_FLIPS_IN_FLOATS) else most
        if symbols_of(rate) or not LEAST_RATE < float(rate) < 1 / 2:
            return None
        if ar.native and -self.size * math.log1p(-float(rate)) > MOST_LOG_OF_NO_FLIP:
            return None
        return max(self._enough_flips(bits + 1 + math.log2(ea.brood_size)), 1)

    def _enough_flips(self, bits: float) -> int:
        """A number of flips that one mutant exceeds with a chance of at most 2^-bits."""
        assert self._rate is not None
        log_mean = math.log((self.size - 1) * float(self._rate))
        log_bound = -(bits + 0.01) * math.log(2)  # The hundredth covers the rounding here.
        return next(
            flips
            for flips in count()
            if flips >= self.size or (flips + 1) * log_mean - math.lgamma(flips + 2) <= log_bound
        )

    def moves(self, ar: Arithmetic, bits: int, stays: bool) -> Array:
        shape = self.shape(ar, bits)
        assert shape is not None
        flips, children = shape.above, self.ea.brood_size
        mutants = self._mutants(ar, flips)
        # Past the ends there is no chance, and these levels let a rising run go on rising.
        levels = _levels(ar, self.ea)
        ends = np.arange(1, flips + 1)
        padded = np.concatenate([levels.min() - ends[::-1], levels, levels.max() + ends])
        moves = ar.zeros(self.size, shape.width)
        for first in range(0, self.size, PARENTS_AT_ONCE):
            progress("building rows", first, self.size)
            parents = slice(first, min(first + PARENTS_AT_ONCE, self.size))
            nearby = padded[first : parents.stop + 2 * flips]
            rising = bool(np.all(np.diff(nearby) > 0))
            table = sliding_window_view(nearby, parents.stop - first)
            if rising and self.least_gain is not None:
                law = self._climbing(ar, mutants, parents, stays)
                moves[parents, shape.below :] = law.T
                continue
            law = _best_of(ar, mutants(parents, False), children, None if rising else table)
            if self.least_gain is not None:
                refused = table < table[flips] + self.least_gain
                refused[flips] = True
                staying = np.where(refused, law, ar.zero).sum(axis=0)
                law[refused] = ar.zero
                law[flips] = staying
            moves[parents] = law[flips - shape.below :].T
        return moves

    def _climbing(self, ar: Arithmetic, mutants: Mutants, parents: slice, stays: bool) -> Array:
        """The chances from d = 0 up, under plus selection where each further one is fitter.

        All children that gain nothing count as the parent. Their chance is not needed for one
        child, and balls can subtract to find it. That counts a dropped child as the parent too.
        """
        children = self.ea.brood_size
        gains_only = not stays and (children == 1 or not ar.rounds)
        law = mutants(parents, gains_only)
        flips = len(law) // 2
        if not gains_only:
            law[flips] = law[: flips + 1].sum(axis=0)
        elif children > 1:
            law[flips] = 1 - law[flips + 1 :].sum(axis=0)
        return _best_of(ar, law[flips:], children, None)

    def _mutants(self, ar: Arithmetic, flips: int) -> Mutants:
        """The chance of gaining a and losing b is `table[a, n - i] table[b, i] factors[a, b]`."""
        bits = self.size - 1
        if self._rate is None:
            table, factors = _by_flip_counts(ar, _flip_counts(ar, self.ea), bits)
        else:
            table, factors = binomials(ar, bits, self._rate, flips), None

        def mutants(parents: slice, gains_only: bool) -> Array:
            gains = np.ascontiguousarray(table[:, ::-1][:, parents])
            law = ar.zeros(2 * flips + 1, gains.shape[1])
            for lost in range(flips + 1):
                least, stop = (lost + 1 if gains_only else 0), flips - lost + 1
                if least >= stop:
                    break
                terms = gains[least:stop] * table[lost, parents]
                if factors is not None:
                    terms *= factors[least:stop, lost, None]
                law[flips - lost + least : flips - lost + stop] += terms
            return law

        return mutants


@memoized
def _flip_counts(ar: Arithmetic, ea: EvolutionaryAlgorithm) -> Law:
    """The ones in a mutant of the string of zeros are the flips."""
    return ea.mutation.type_law(ar, ea.types, 0)


def _by_flip_counts(ar: Arithmetic, flips: Law, bits: int) -> tuple[Array, Array]:
    """The hypergeometric law: k = a + b flips fall on a zeros and b ones with the chance
    C(k, a) (n - i)_a (i)_b / (n)_k, in falling powers. Each of those is divided by a power of n."""
    most = max(flips.outcomes)
    table = ar.zeros(most + 1, bits + 1)
    table[0] = ar.one
    shares = counts(ar, bits + 1) * ar.one / bits
    for k in range(1, most + 1):
        table[k, k:] = table[k - 1, k - 1 : -1] * shares[k:]
    factors = ar.zeros(most + 1, most + 1)
    for k, chance in flips.items():
        for gained in range(k + 1):
            factors[gained, k - gained] = chance * math.comb(k, gained) / table[k, bits]
    return table, factors


def _best_of(ar: Arithmetic, law: Array, children: int, levels: Array | None) -> Array:
    """For each column, the law of the best of so many draws. With no `levels`, the rows rise."""
    if children == 1:
        return law
    nothing = ar.zeros(1, law.shape[1])
    if levels is None:
        sums = np.concatenate([nothing, np.cumsum(law, axis=0)])
        below, up_to = sums[:-1], sums[1:]
    else:
        order = np.argsort(levels, axis=0, kind="stable")
        sums = np.concatenate([nothing, np.cumsum(np.take_along_axis(law, order, 0), axis=0)])
        lower, no_higher = _places(np.take_along_axis(levels, order, 0))
        back = np.argsort(order, axis=0)
        below = np.take_along_axis(sums, np.take_along_axis(lower, back, 0), 0)
        up_to = np.take_along_axis(sums, np.take_along_axis(no_higher, back, 0), 0)
    # A high power of rounded chances drifts from its total.
    return ar.renormalised((law * power_difference_quotient(up_to, below, children)).T).T


def _places(levels: Array) -> tuple[Array, Array]:
    """For each entry of sorted columns, how many in its column are lower, and no higher.

    >>> [places.ravel().tolist() for places in _places(np.array([[3], [5], [5], [8]]))]
    [[0, 1, 1, 3], [1, 3, 3, 4]]
    """
    size = len(levels)
    places = np.arange(size + 1)[:, None]
    edges = np.pad(np.diff(levels, axis=0) > 0, ((1, 1), (0, 0)), constant_values=True)
    lower = np.maximum.accumulate(np.where(edges, places, 0)[:-1], axis=0)
    no_higher = np.minimum.accumulate(np.where(edges, places, size)[:0:-1], axis=0)[::-1]
    return lower, no_higher


@memoized
def _levels(ar: Arithmetic, ea: EvolutionaryAlgorithm) -> Array:
    """Whole numbers that order the states as their fitness does."""
    whole = ea.problem.whole_fitness_by_ones
    return compared(ar, ea.types) if whole is None else whole


@memoized
def _start(ar: Arithmetic, ea: EvolutionaryAlgorithm) -> tuple[Array, Array]:
    size = ea.type_count
    population = ea.start_population
    if population is None and ea.start_law is None:
        return fair_binomial(ar, size - 1), np.ones(size, bool)
    law = ea.start_member(ar) if population is None else Law.certain(ar, population[0][0])
    chances = ar.zeros(size)
    chances[list(law.outcomes)] = law.probabilities
    return chances, np.isin(np.arange(size), law.outcomes)
