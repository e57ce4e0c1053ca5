"""Mutations and crossovers of permutations, to serve as references.

Each is a function of its parents and an rng, as a user's own reference is, and may be called from
one. A *segment* is a run of neighbouring genes. Libraries agree on what to do with a segment far
more than on how to draw it, so that is an option.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import KW_ONLY, dataclass

from eaexact.operators.parts import set_fields
from eaexact.paths.rng import Rng
from eaexact.testing.references import Conventional
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_probability

Order = list[Hashable]
Draw = Callable[[int, Rng], Sequence[int]]  # It gives two numbers, for a genome of this length.


def _distinct(among: range, rng: Rng) -> list[int]:
    """Two of them, or 0 twice if there are too few, which leaves a genome as it is."""
    return rng.sample(among, 2) if len(among) > 1 else [0, 0]


def _independent(among: range, rng: Rng) -> list[int]:
    return [rng.choice(among), rng.choice(among)]


def _adjacent(length: int, rng: Rng) -> list[int]:
    left = rng.integer(max(1, length - 1))
    return [left, min(left + 1, length - 1)]


def _around(ends: list[int]) -> list[int]:
    """The cuts on either side of the genes from one end to the other."""
    return [min(ends), max(ends) + 1]


PLACES: dict[str, Draw] = {
    "distinct": lambda length, rng: _distinct(range(length), rng),
    "independent": lambda length, rng: _independent(range(length), rng),
    "adjacent": _adjacent,
}
# Cut k lies before gene k, so n genes have the cuts 0 to n.
SEGMENTS: dict[str, Draw] = {
    "two or more": lambda length, rng: _around(_distinct(range(length), rng)),
    "one or more": lambda length, rng: _distinct(range(length + 1), rng),
    "independent ends": lambda length, rng: _around(_independent(range(length), rng)),
    "independent cuts": lambda length, rng: _independent(range(length + 1), rng),
    "inner cuts": lambda length, rng: _distinct(range(1, length), rng),
}


def _segment(segments: str, length: int, rng: Rng) -> slice:
    return slice(*sorted(SEGMENTS[segments](length, rng)))


@dataclass(frozen=True)
class PermutationOperator(Conventional):
    """What the references of this module share.

    Args:
        rate: The chance that it acts. Otherwise the parents are copied.
    """

    _: KW_ONLY
    rate: Numeric = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, rate=read_probability(self.rate, "rate"))

    def outcome_count(self, *parents: Sequence[Hashable]) -> int:
        """At most how many outcomes it has. Two places decide most operators."""
        return len(parents[0]) ** 2


class PermutationMutation(PermutationOperator):
    def __call__(self, order: Sequence[Hashable], rng: Rng) -> Order:
        mutant = list(order)
        if rng.coin(self.rate):
            self._mutate(mutant, rng)
        return mutant

    @abstractmethod
    def _mutate(self, order: Order, rng: Rng) -> None:
        """Change it in place."""


class PermutationCrossover(PermutationOperator):
    def __call__(
        self, first: Sequence[Hashable], second: Sequence[Hashable], rng: Rng
    ) -> tuple[Order, Order]:
        parents = list(first), list(second)
        return self._cross(*parents, rng) if rng.coin(self.rate) else parents

    @abstractmethod
    def _cross(self, first: Order, second: Order, rng: Rng) -> tuple[Order, Order]:
        """The two children."""


@dataclass(frozen=True)
class Swap(PermutationMutation):
    """The genes in two places are exchanged.

    Args:
        places: They are "distinct" and uniform, or "independent" and so perhaps the same, or
            "adjacent".

    >>> import random
    >>> from eaexact.testing import Swap, assert_law
    >>> def swap(order):
    ...     i, j = random.sample(range(len(order)), 2)
    ...     order[i], order[j] = order[j], order[i]
    >>> assert_law(swap, Swap(), sizes=[3]).grade
    'exact'
    """

    places: str = "distinct"
    conventions = {"places": tuple(PLACES)}

    def _mutate(self, order: Order, rng: Rng) -> None:
        i, j = PLACES[self.places](len(order), rng)
        order[i], order[j] = order[j], order[i]


@dataclass(frozen=True)
class Insertion(PermutationMutation):
    """The gene in one place moves to another, and those between close up.

    Args:
        places: They are "distinct" and uniform, or "independent" and so perhaps the same.

    >>> import random
    >>> from eaexact.testing import Insertion, assert_law
    >>> def move(order):
    ...     gene = order.pop(random.randrange(len(order)))
    ...     order.insert(random.randint(0, len(order)), gene)
    >>> assert_law(move, Insertion("independent"), sizes=[3]).grade
    'exact'
    """

    places: str = "distinct"
    conventions = {"places": ("distinct", "independent")}

    def _mutate(self, order: Order, rng: Rng) -> None:
        source, target = PLACES[self.places](len(order), rng)
        order.insert(target, order.pop(source))


@dataclass(frozen=True)
class Inversion(PermutationMutation):
    """A segment is reversed.

    Args:
        segments: It is uniform among those of "two or more" genes, or of "one or more". With
            "independent ends" its first and last genes are two independent draws. With
            "independent cuts" the cuts around it are, so that it may be empty. With "inner cuts"
            it lies between two distinct cuts, and holds neither the first gene nor the last. A
            genome that has no such segment stays as it is.

    >>> import random
    >>> from eaexact.testing import Inversion, assert_law
    >>> def invert(order):
    ...     start, stop = sorted(random.sample(range(len(order) + 1), 2))
    ...     order[start:stop] = reversed(order[start:stop])
    >>> assert_law(invert, Inversion("one or more"), sizes=[3]).grade
    'exact'
    """

    segments: str = "two or more"
    conventions = {"segments": tuple(SEGMENTS)}

    def _mutate(self, order: Order, rng: Rng) -> None:
        segment = _segment(self.segments, len(order), rng)
        order[segment] = reversed(order[segment])


@dataclass(frozen=True)
class Scramble(PermutationMutation):
    """A segment is shuffled, which may leave it as it was.

    Args:
        segments: How it is drawn, as for `Inversion`.

    >>> import random
    >>> from eaexact.testing import Scramble, assert_law
    >>> assert_law(random.shuffle, Scramble(), sizes=[2]).grade
    'exact'
    """

    segments: str = "two or more"
    conventions = {"segments": tuple(SEGMENTS)}

    def _mutate(self, order: Order, rng: Rng) -> None:
        segment = _segment(self.segments, len(order), rng)
        order[segment] = rng.shuffle(order[segment])

    def outcome_count(self, *parents: Sequence[Hashable]) -> int:
        return math.factorial(len(parents[0]))


@dataclass(frozen=True)
class PMX(PermutationCrossover):
    """Partially mapped crossover: the parents exchange a segment, and the rest is repaired.

    Args:
        segments: How it is drawn, as for `Inversion`.
        repair: By "mapping", a gene outside the segment that the child now has twice gives way to
            the gene that its twin displaced, again and again. By "swaps", each place of the segment
            in turn is exchanged through one swap in either child. A swap then sees the work of
            those before it and may undo it, so the children differ from the first kind's.

    >>> from deap import tools
    >>> from eaexact.testing import PMX, assert_law
    >>> assert_law(tools.cxPartialyMatched, PMX("one or more", "swaps"), sizes=[3]).grade
    'exact'
    """

    segments: str = "two or more"
    repair: str = "mapping"
    conventions = {"segments": tuple(SEGMENTS), "repair": ("mapping", "swaps")}

    def _cross(self, first: Order, second: Order, rng: Rng) -> tuple[Order, Order]:
        segment = _segment(self.segments, len(first), rng)
        if self.repair == "mapping":
            return _mapped(first, second, segment), _mapped(second, first, segment)
        for place in range(segment.start, segment.stop):
            for child, gene in ((first, second[place]), (second, first[place])):
                child[child.index(gene)], child[place] = child[place], gene
        return first, second


def _mapped(receiver: Order, donor: Order, segment: slice) -> Order:
    displaced = dict(zip(donor[segment], receiver[segment], strict=True))

    def repaired(gene: Hashable) -> Hashable:
        while gene in displaced:
            gene = displaced[gene]
        return gene

    before, after = receiver[: segment.start], receiver[segment.stop :]
    return [*map(repaired, before), *donor[segment], *map(repaired, after)]


@dataclass(frozen=True)
class OX(PermutationCrossover):
    """Order crossover: a child has one parent's segment, and the other genes in the other's order.

    Args:
        segments: How it is drawn, as for `Inversion`.
        fill: The other genes are read and written "after the segment", going round the end, or
            "from the start".

    >>> from deap import tools
    >>> from eaexact.testing import OX, assert_law
    >>> assert_law(tools.cxOrdered, OX(), sizes=[3]).grade
    'exact'
    """

    segments: str = "two or more"
    fill: str = "after the segment"
    conventions = {"segments": tuple(SEGMENTS), "fill": ("after the segment", "from the start")}

    def _cross(self, first: Order, second: Order, rng: Rng) -> tuple[Order, Order]:
        segment = _segment(self.segments, len(first), rng)
        return self._child(first, second, segment), self._child(second, first, segment)

    def _child(self, receiver: Order, donor: Order, segment: slice) -> Order:
        start = segment.stop if self.fill == "after the segment" else 0
        places = [*range(start, len(donor)), *range(start)]
        genes = [receiver[place] for place in places if receiver[place] not in donor[segment]]
        child = list(donor)
        for place in places:
            if not segment.start <= place < segment.stop:
                child[place] = genes.pop(0)
        return child


@dataclass(frozen=True)
class CX(PermutationCrossover):
    """Cycle crossover: the parents exchange some cycles, so each gene stays in a parent's place.

    A cycle is a smallest set of places in which both parents have the same genes. Cycles are
    numbered by their first places, and those of one place count too.

    Args:
        cycles: Those exchanged are "every second", from the second on; or "all but the first"; or
            "all but one", that of a uniform place; or "each by a coin".

    >>> from eaexact.testing import CX, assert_law
    >>> two_cycles = [0, 1, 2, 3], [1, 0, 3, 2]
    >>> assert_law(lambda first, second: first[:2] + second[2:], CX(), [two_cycles]).grade
    'exact'
    """

    cycles: str = "every second"
    conventions = {"cycles": ("every second", "all but the first", "all but one", "each by a coin")}

    def _cross(self, first: Order, second: Order, rng: Rng) -> tuple[Order, Order]:
        for cycle in self._exchanged(_cycles(first, second), rng):
            for place in cycle:
                first[place], second[place] = second[place], first[place]
        return first, second

    def outcome_count(self, *parents: Sequence[Hashable]) -> int:
        cycles = len(_cycles(*map(list, parents)))
        return 2**cycles if self.cycles == "each by a coin" else cycles + 1

    def _exchanged(self, cycles: list[list[int]], rng: Rng) -> list[list[int]]:
        if self.cycles == "every second":
            return cycles[1::2]
        if self.cycles == "all but the first":
            return cycles[1:]
        if self.cycles == "all but one":
            kept = rng.choice(cycles, map(len, cycles))
            return [cycle for cycle in cycles if cycle is not kept]
        return [cycle for cycle in cycles if rng.coin()]


def _cycles(first: Order, second: Order) -> list[list[int]]:
    """The places of each cycle, from its first.

    >>> _cycles([0, 1, 2, 3], [2, 1, 3, 0])
    [[0, 2, 3], [1]]
    """
    cycles: list[list[int]] = []
    left = list(range(len(first)))
    while left:
        cycle = [left[0]]
        while second[cycle[-1]] != first[cycle[0]]:
            cycle.append(first.index(second[cycle[-1]]))
        cycles.append(cycle)
        left = sorted(set(left) - set(cycle))
    return cycles
