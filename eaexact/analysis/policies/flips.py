"""The decision process of one parent and one child on numbers of ones, with no rows.

A mutation that treats all positions and values alike draws a number k, and flips k distinct bits.
So the actions differ only in their laws of k, which are the same in every state. Of n bits, let the
parent have i ones and z zeros. Then k flips gain d = a - b ones, where a + b = k, with the chance

    C(z, a) C(i, b) / C(n, k),  which is possible just if  |d| <= k <= min(2z - d, 2i + d)

and k - d is even. Over the k and the d of one parity, the first factor is a Hankel matrix and the
second a Toeplitz one. Both are views of one row of Pascal's triangle, so all k are weighed at once.

Floats cannot hold large binomial coefficients. But the quotient stays the same if each C(m, j) is
multiplied by q^j (1 - q)^(m - j), which makes it a probability. One q serves all k near qn.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from eaexact import unit_costs
from eaexact.analysis.policies.actions import Action
from eaexact.analysis.policies.process import Menu, Process, RowProcess, as_row
from eaexact.arithmetic.protocol import Arithmetic, Array
from eaexact.budget import Cost, progress
from eaexact.linear.rows import Row
from eaexact.models.one_parent import OneParent

# Smaller entries of a table count as zero, since their products would be subnormal, and so slow.
LEAST_ENTRY = 1e-150
# With k/n = sin²θ, a binomial chance falls from its peak like exp(-2n Δθ²). A stretch of k keeps
# n Δθ² below this, so each divisor is far above the next constant.
MOST_SPREAD = 30
LEAST_DIVISOR = 1e-55
LEAST_CHANCE = 1e-70  # This is far above n LEAST_ENTRY / LEAST_DIVISOR, which a chance may lose.


def process_of(ar: Arithmetic, actions: Sequence[Action]) -> Process:
    """The process by numbers of flips where that applies, and otherwise by rows."""
    lines = [_line(action) for action in actions]
    first = lines[0]
    for line in lines:
        if first is None or line is None or line.least_gain != first.least_gain:
            return RowProcess(ar, actions)
        if not np.array_equal(line.levels(ar), first.levels(ar)):
            return RowProcess(ar, actions)
    return FlipProcess(ar, actions)


def _line(action: Action) -> OneParent | None:
    """The action's model on numbers of ones, if it has one parent and one child."""
    banded = action.chain.banded()
    return banded if isinstance(banded, OneParent) and banded.ea.brood_size == 1 else None


class _Stretch(NamedTuple):
    """The numbers of flips from `first` to `last`, with Pascal's triangle scaled for them."""

    first: int
    last: int
    table: Array


def _spans(ar: Arithmetic, bits: int, most: int) -> list[tuple[int, int]]:
    """The first and last k of each stretch, up to `most` flips."""
    if not ar.native:
        return [(0, most)]
    widest = math.asin(math.sqrt(most / bits))
    count = max(1, math.ceil(widest / (2 * math.sqrt(MOST_SPREAD / bits))))
    cuts = [round(bits * math.sin(widest * i / count) ** 2) for i in range(count)]
    return [(first, stop - 1) for first, stop in zip(cuts, [*cuts[1:], most + 1], strict=True)]


def _stretch(ar: Arithmetic, bits: int, first: int, last: int) -> _Stretch:
    """The table has C(m, j) at `[m, j]`. In floats that is multiplied by q^j (1 - q)^(m - j), for a
    rate q in the middle of the stretch."""
    zero, one = ar.split(ar.array([ar.zero, ar.one]))[0]
    table = np.full((bits + 1, last + 1), zero, ar.dtype)
    table[0, 0] = one
    ends = (math.asin(math.sqrt(k / bits)) for k in (first, last))
    rate = math.sin(sum(ends) / 2) ** 2
    for m in range(bits):
        progress("counting flips", m, bits)
        kept = flipped = table[m, : m + 1]
        if ar.native:
            kept, flipped = kept * (1 - rate), flipped * rate
        table[m + 1, : m + 1] = kept
        table[m + 1, 1 : m + 2] += flipped[:last]
    if ar.native:
        table[table < LEAST_ENTRY] = 0
        ar.check_underflow(table[bits, first:], LEAST_DIVISOR)
    return _Stretch(first, last, table)


def _sliding(row: Array, first: int, shape: tuple[int, int], way: int) -> Array:
    """The matrix with `row[first + m + way * e]` at `[m, e]`, and zeros past the row's ends."""
    height, width = shape
    low = first if way > 0 else first - width + 1
    padded = np.zeros(height + width - 1, row.dtype)
    part = row[max(low, 0) : max(low + len(padded), 0)]
    padded[max(-low, 0) :][: len(part)] = part
    step = padded.itemsize
    if way > 0:
        return as_strided(padded, shape, (step, step))
    # NumPy is quickest where each row of a view runs forwards in memory.
    return as_strided(padded[::-1].copy()[height - 1 :], shape, (-step, step))


def _by_parity(counts: Array) -> Array:
    """The sums of every second entry, up to each. The length is even."""
    return counts.reshape(-1, 2).cumsum(axis=0).ravel()


class FlipProcess(Process):
    """A state's number is its number of ones, and the outcomes of a menu are numbers of flips."""

    def __init__(self, ar: Arithmetic, actions: Sequence[Action]) -> None:
        super().__init__(ar, actions)
        lines = [line for action in actions if (line := _line(action))]
        self._bits = bits = lines[0].size - 1
        self._check_budget(sum(line.ea.mutation.width(line.ea.types) for line in lines), 0)
        self.states = [((ones, 1),) for ones in range(bits + 1)]
        self.least_chance = LEAST_CHANCE
        self._levels = lines[0].levels(ar)
        self._share_start_and_target(lines)
        menu = Menu(ar, [self._menu_row(ar, 0, action) for action in actions])
        self._flips = menu.outcomes
        self._most = int(menu.outcomes[-1])
        self._length = 2 * (self._most // 2 + 2)  # It is even, and leaves room for k + 2.
        self._stretches: dict[tuple[int, int], _Stretch] = {}
        self._spans = _spans(ar, bits, self._most)
        self.work = bits * menu.last_weighed**2 * unit_costs.RATIO_FLIP_PRODUCTS_TO_CUBE
        tables = sum(bits * last for first, last in self._spans if first <= menu.last_weighed)
        self._check_budget(tables + bits * self._most, self.work)
        self.successors = self._reachable(lines[0])
        self.menus = dict.fromkeys(self.successors, menu)

    def _check_budget(self, entries: float, products: float) -> None:
        ar = self.ar
        built = ar.build_cost(entries, self._bits)
        Cost(built.seconds + ar.product_cost(products, self._bits), built.gigabytes).require(
            f"{len(self.actions):,} actions on {self._bits:,} bits in {ar.name} arithmetic",
            "" if ar.cheaper else "use fewer flips or fewer bits",
            instead=ar.cheaper,
        )

    def _share_start_and_target(self, lines: Sequence[OneParent]) -> None:
        ar = self.ar
        chances, possible = lines[0].start(ar)
        self.target = lines[0].target(ar)
        for action, line in zip(self.actions, lines, strict=True):
            if not np.array_equal(line.target(ar), self.target):
                raise self._differ(action, "have different targets")
            if not line.starts_like(lines[0]):
                other, also_possible = line.start(ar)
                same = np.array_equal(possible, also_possible)
                self._check_start(action, chances, other if same else None)
        weights, total = ar.split(chances[possible])
        self.start = Row(np.flatnonzero(possible), weights, ar.total_of(weights, total))

    def _flip_range(self, ones: int, gains: Array) -> tuple[Array, Array]:
        """For each gain d, the least and the most flips that can bring it, in steps of two."""
        most = np.minimum(2 * (self._bits - ones) - gains, 2 * ones + gains)
        return np.abs(gains), np.minimum(most, self._most - (self._most - gains) % 2)

    def _reachable(self, line: OneParent) -> dict[int, Array]:
        """For each state short of the target that actions lead to, the others that it can enter."""
        levels = self._levels
        # At k + 2, this counts the numbers of flips up to k that have its parity and are on offer.
        offered = _by_parity(np.bincount(self._flips + 2, minlength=self._length))
        successors = {}
        seen = np.zeros(self._bits + 1, bool)
        seen[self.start.to] = True
        waiting = self.start.to.tolist()
        for ones in waiting:  # The list grows meanwhile.
            if self.target[ones]:
                continue
            to = np.arange(max(ones - self._most, 0), min(ones + self._most, self._bits) + 1)
            to = to[to != ones]
            if line.least_gain is not None:
                to = to[levels[to] >= levels[ones] + line.least_gain]
            least, most = self._flip_range(ones, to - ones)
            successors[ones] = to = to[offered[most + 2] > offered[least]]
            waiting += to[~seen[to]].tolist()
            seen[to] = True
        return successors

    def row(self, state: int, number: int) -> Row:
        law = self.action(state, number).chain.row(self.ar, self.states[state])
        to = np.array([ones for ((ones, _),) in law.outcomes])
        return as_row(self.ar, to, law)

    def _menu_row(self, ar: Arithmetic, state: int, action: Action) -> Row:
        line = _line(action)
        if line is None or not np.array_equal(line.levels(ar), self._levels):
            raise self._differ(action, "order the fitness differently")
        law = line.flip_counts(ar)
        return as_row(ar, np.array(law.outcomes), law)

    def _outcomes_into(self, state: int, mask: Array) -> Array:
        """Each gain opens a range of flips in steps of two. A number of flips can enter the mask
        if more of those ranges have opened by then than have closed."""
        least, most = self._flip_range(state, self.successors[state][mask] - state)
        opened = np.bincount(least, minlength=self._length)
        closed = np.bincount(most + 2, minlength=self._length)
        return _by_parity(opened - closed)[self._flips] > 0

    def _by_outcome(self, state: int, columns: Array, whole: bool) -> Array:
        """For each k, the sum over the gains d of C(z, a) C(i, b) / C(n, k) times the columns at d.
        That is one product of matrices for each stretch and each parity of k."""
        sums = self.ar.zeros(self._most + 1, columns.shape[1])
        gains = self.successors[state] - state
        if not len(gains):
            return sums[self._flips]
        lowest, highest = int(gains[0]), int(gains[-1])
        by_gain = np.zeros((highest - lowest + 1, columns.shape[1]), columns.dtype)
        by_gain[gains - lowest] = columns
        ones, zeros = state, self._bits - state
        most = self._most if whole else self.menus[state].last_weighed
        most = min(most, 2 * zeros - lowest, 2 * ones + highest)
        for span in self._spans:
            if span[0] > most:
                break
            if span not in self._stretches:
                self._stretches[span] = _stretch(self.ar, self._bits, *span)
            first, last, table = self._stretches[span]
            for least in (first, first + 1):
                flips = slice(least, min(last, most) + 1, 2)
                low = max(lowest, -last, least - 2 * ones)
                low += (low - least) % 2
                high = min(highest, last, most, 2 * zeros - least)
                if least >= flips.stop or low > high:
                    continue
                values = by_gain[low - lowest : high - lowest + 1 : 2]
                ways = table[-1, flips, None] * self.ar.one
                shape = len(ways), len(values)
                gained = _sliding(table[zeros], (least + low) // 2, shape, 1)
                lost = _sliding(table[ones], (least - low) // 2, shape, -1)
                sums[flips] = (gained * lost) @ values / ways
        return sums[self._flips]
