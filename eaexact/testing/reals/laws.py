"""The law of one real gene that an operator acts on.

Let A(d) be the reference's probability of a distance of at most d from the centre c. Without
bounds, a new value has the distribution function R(x) = (1 + sign(x - c) A(|x - c|)) / 2. A repair
turns R into a law between the bounds. Then a crossover may favour one side, and last the value may
be rounded.

The parents' values and the centre cut the line into seven *regions*. From the first parent's side:

    0 beyond the first parent      1 at it      2 between it and the centre      3 at the centre
    4 between the centre and the second parent      5 at it      6 beyond it

With one parent, only 0 (below), 1 and 6 (above) have room. "At" allows for rounding errors.

Whether a gene is acted on, and which child gets which side, changes the probabilities of the
regions but not the law within one. So in an even region, the probability of lying nearer to the
parent at its end than a given value does is well defined. This is the value's *step quantile*. It
is uniform on [0, 1] whatever the region and the gene, so all genes' steps can be pooled.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eaexact.testing.reals.references import Continuous, Gene
from eaexact.testing.statistics import Floats

Regions = NDArray[Any]  # These are small integers.
REGIONS = 7
AT_FIRST = 1
AT_SECOND = 5
EVEN_REGIONS = range(0, REGIONS, 2)
NORMAL_REACH = 10  # A normal draw passes so many deviations with probability 2e-23.
FLAT = 3  # A normal law that is so many ranges wide, once reflected, is uniform to 1e-19.


class GeneLaw:
    """The law of a gene, given that it is acted on. `tolerance` is the relative rounding error."""

    def __init__(self, reference: Continuous, gene: Gene, tolerance: float) -> None:
        self.reference = reference
        self.gene = gene
        self.tolerance = tolerance
        self.step = reference.typical_step(gene)
        self.scale = max(abs(gene.first), abs(gene.second), self.step) or 1.0
        cuts = np.sort([gene.first, gene.centre, gene.second])
        around = np.column_stack([cuts - self.margin(cuts), cuts + self.margin(cuts)])
        # The regions' ends rise from left to right, and those without room have equal ends.
        self.ends = np.array([-math.inf, *np.maximum.accumulate(around.ravel()), math.inf])
        self.reversed = gene.first > gene.second  # Then the regions are numbered from the right.
        self.at_ends = self.cdf(self.ends)

    def margin(self, values: Floats) -> Floats:
        """The rounding error that each value may have."""
        return self.tolerance * np.maximum(np.abs(values), self.scale)

    def possible_range(self) -> tuple[float, float]:
        """The least and the greatest value that a child's gene can have."""
        gene = self.gene
        farthest = self.reference.farthest(gene)
        if self.reference.rounded:
            farthest += 1 / 2
        return max(gene.low, gene.centre - farthest), min(gene.high, gene.centre + farthest)

    def cdf(self, values: Floats, exchange: float = 0.5) -> Floats:
        """P(new value <= x), for a child that takes the second parent's side with probability
        `exchange`. The default favours neither side."""
        gene = self.gene
        if self.reference.rounded:
            values = np.floor(values) + 1 / 2
        if not self.step:
            return (values >= gene.centre).astype(float)
        inside = self._repaired(np.clip(values, gene.low, gene.high))
        even = np.where(values < gene.low, 0, np.where(values >= gene.high, 1, inside))
        if exchange == 0.5:
            return even
        # Each side holds half of the even law, and is scaled to its own probability.
        below = exchange if self.reversed else 1 - exchange
        return 2 * below * np.minimum(even, 0.5) + 2 * (1 - below) * np.maximum(even - 0.5, 0)

    def _within(self, distance: Any) -> Floats:
        return self.reference.distance_cdf(np.abs(distance), self.gene)

    def _unbounded(self, values: Any) -> Floats:
        offset = values - self.gene.centre
        return (1 + np.sign(offset) * self._within(offset)) / 2

    def _repaired(self, values: Floats) -> Floats:
        """The distribution function between the bounds."""
        repair = self.reference.repair
        if repair == "clip" or not self.reference.bounds:
            return self._unbounded(values)
        by_name = {
            "truncate": self._truncated,
            "rescale": self._rescaled,
            "reflect": self._reflected,
            "between": self._between,
        }
        return by_name[repair](values)

    def _truncated(self, values: Floats) -> Floats:
        """R, given that the value is inside. A mirror image must be inside too."""
        low, high, centre = self.gene.low, self.gene.high, self.gene.centre
        if self.reference.parents == 2 and self.reference.children == "mirrored":
            room = min(centre - low, high - centre)
            low, high = centre - room, centre + room
        below, up_to = self._unbounded(np.array([low, high]))
        return np.clip((self._unbounded(values) - below) / (up_to - below), 0, 1)

    def _rescaled(self, values: Floats) -> Floats:
        """R, with A divided on each side by its value at that side's bound. If the centre is on a
        bound, the half of the law that has no room stays there."""
        gene = self.gene
        offset = values - gene.centre
        left, right = self._within(np.array([gene.low, gene.high]) - gene.centre)
        signed_room = np.where(offset < 0, -(left or 1), right or 1)
        return (1 + self._within(offset) / signed_room) / 2

    def _reflected(self, values: Floats) -> Floats:
        """The draws that end up in [low, x] are those within x - low of a point low + 2 k range."""
        low, span = self.gene.low, self.gene.high - self.gene.low
        if self.step > FLAT * span:
            return (values - low) / span
        reach = min(self.reference.farthest(self.gene), max(NORMAL_REACH * self.step, span))
        turns = math.ceil(reach / (2 * span)) + 1
        images = low + 2 * span * np.arange(-turns, turns + 1)
        width = values - low
        terms = [self._unbounded(at + width) - self._unbounded(at - width) for at in images]
        return np.sum(terms, axis=0)

    def _between(self, values: Floats) -> Floats:
        """R inside the bounds, and what lies beyond each is spread between it and the parent."""
        low, high, parent = self.gene.low, self.gene.high, self.gene.centre
        below, up_to = self._unbounded(np.array([low, high]))
        left = np.interp(values, [low, parent], [0, 1])
        right = np.interp(values, [parent, high], [0, 1])
        return self._unbounded(values) - below + below * left + (1 - up_to) * right

    def regions(self, values: Floats) -> Regions:
        from_left = self._from_left(values)
        return REGIONS - 1 - from_left if self.reversed else from_left

    def _from_left(self, values: Floats) -> Regions:
        """Each value's region, counted from the left whichever parent is the lower."""
        passed = np.array([values > end for end in self.ends[1:-1]])
        return np.asarray(passed.sum(axis=0, dtype=np.int8))

    def region_chances(self, exchange: float) -> Floats:
        chances = np.maximum(np.diff(self.cdf(self.ends, exchange)), 0)
        return chances[::-1] if self.reversed else chances

    def step_quantiles(self, values: Floats, levels: Floats) -> Floats:
        """The values' step quantiles, or NaN in an odd region. `levels` is `cdf` at each value or,
        where that jumps, a uniform draw from the jump."""
        region = self._from_left(values)
        chances = np.diff(self.at_ends)
        chances[1::2] = math.nan
        chances[chances <= 0] = math.nan
        from_left = np.clip((levels - self.at_ends[region]) / chances[region], 0, 1)
        return np.where(ends_at_parent(region), 1 - from_left, from_left)


def ends_at_parent(region: Any) -> Any:
    """Whether an even region, counted from the left, has its parent at its right end."""
    return region % 4 == 0
