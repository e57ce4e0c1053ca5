"""The binomial crossover of differential evolution, whose law is that of a mask and so is exact."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import pairwise

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import UnknownWord
from eaexact.operators.parts import set_fields
from eaexact.probability.law import Law, binomial, coin
from eaexact.testing.comparing import difference
from eaexact.testing.failures import as_typed
from eaexact.testing.kinds.children import AS_THE_REFERENCE, TwoParents
from eaexact.testing.kinds.kind import Marginal, for_references, reference_law
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.testing.reals.kinds import Parents, RealGenes
from eaexact.testing.reals.references import RealReference
from eaexact.testing.reals.settings import Bounds, read_bounds
from eaexact.testing.references import independent
from eaexact.testing.statistics import FALSE_ALARM
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_probability

FORCED = ("always", "if none", "never")
MAX_LISTED_GENES = 10  # Listing the law takes seconds here, and over twice as long for each more.
Mask = tuple[bool, ...]  # It is true where the first child has the second parent's gene.


@dataclass(frozen=True)
class BinomialCrossover(RealReference):
    """The child is the first parent, the target, with some genes from the second, the donor.

    An operator may also give a second child with the genes that are left, in either order.

    Args:
        rate: The probability that a gene comes from the donor.
        bounds: A pair (low, high) within which the default parents lie, or None.
        chance: The probability that the pair is crossed at all, and not copied.
        forced: When one gene, chosen uniformly, comes from the donor whatever was drawn for it:
            "always", as in differential evolution, only "if none" would otherwise, or "never".

    >>> import random
    >>> from eaexact.testing import BinomialCrossover, assert_law
    >>> def cross(target, donor):
    ...     forced = random.randrange(len(target))
    ...     taken = [random.random() < 0.25 or i == forced for i in range(len(target))]
    ...     return [b if take else a for a, b, take in zip(target, donor, taken)]
    >>> assert_law(cross, BinomialCrossover("1/4")).grade
    'exact'
    """

    rate: Numeric
    bounds: Bounds = None
    _: KW_ONLY
    chance: Numeric = 1
    forced: str = "always"

    parents = 2

    def __post_init__(self) -> None:
        set_fields(self, rate=read_probability(self.rate, "rate"), bounds=read_bounds(self.bounds))
        set_fields(self, chance=read_probability(self.chance, "chance"))
        if self.forced not in FORCED:
            raise UnknownWord("forced", self.forced, FORCED)

    def forces(self, some_drawn: bool) -> bool:
        """Whether a gene is forced, given whether the draws took any from the donor."""
        return self.forced == "always" or (self.forced == "if none" and not some_drawn)


def _or_copied(ar: Arithmetic, reference: BinomialCrossover, crossed: Law, copied: Outcome) -> Law:
    """The law `crossed` if the pair is crossed, and else that one outcome."""
    copy = Law.certain(ar, copied)
    return coin(ar, reference.chance).then(lambda crossing: crossed if crossing else copy)


def _masks(ar: Arithmetic, reference: BinomialCrossover, places: int, genes: int) -> Law:
    """The law of the mask on so many places, of a genome that may have more genes."""
    drawn = independent(coin(ar, reference.rate).map(bool), places)
    elsewhere = binomial(ar, genes - places, reference.rate).map(bool)

    def finished(state: tuple[Mask, bool], place: int) -> Mask:
        mask, others = state
        force = reference.forces(others or any(mask))
        return tuple(taken or (force and i == place) for i, taken in enumerate(mask))

    states = drawn.combine(elsewhere, lambda mask, others: (mask, others))
    crossed = states.combine(Law.uniform(ar, range(genes)), finished)
    return _or_copied(ar, reference, crossed, (False,) * places)


def _taken_count(ar: Arithmetic, reference: BinomialCrossover, places: int, genes: int) -> Law:
    """The law of how many of these places have the donor's gene."""
    drawn = binomial(ar, places, reference.rate)
    elsewhere = binomial(ar, genes - places, reference.rate).map(bool)

    def finished(state: tuple[int, bool]) -> Law:
        count, others = state
        # A forced gene adds to the count if it falls on one of the places not yet taken.
        free = places - count if reference.forces(bool(count or others)) else 0
        return coin(ar, Fraction(free, genes)).map(lambda added: count + added)

    crossed = drawn.combine(elsewhere, lambda count, others: (count, others)).then(finished)
    return _or_copied(ar, reference, crossed, 0)


@for_references(BinomialCrossover)
class BinomialCrossovers(RealGenes, TwoParents[Parents]):
    name = "crossover of real genes"
    lengths = (1, 2, 3, 4)
    reference: BinomialCrossover

    def __init__(self, reference: BinomialCrossover) -> None:
        super().__init__(reference, reference.chance)
        # A single child must be the target's, since the rate is that of the donor's genes.
        self.one_child_conventions = [AS_THE_REFERENCE]

    def crossed(self, case: Parents, ar: Arithmetic) -> Law:
        def children(mask: Mask) -> Outcome:
            columns = zip(mask, *case, strict=True)
            pairs = [(b, a) if taken else (a, b) for taken, a, b in columns]
            return tuple(zip(*pairs, strict=True))

        genes = len(case[0])
        return _masks(ar, replace(self.reference, chance=1), genes, genes).map(children)

    def laws(self, case: Parents) -> Iterator[GradedLaw]:
        """That of a single child comes first, since differential evolution makes only one."""
        yield self._law(case, 1, AS_THE_REFERENCE)
        yield from (self._law(case, 2, convention) for convention in self.conventions)

    def advice(self, case: Parents, law: GradedLaw) -> str:
        def fits(reference: BinomialCrossover, parents: Parents) -> bool:
            laws = type(self)(reference).laws(parents)
            return any(not difference(law, expected, FALSE_ALARM) for expected in laws)

        others = [replace(self.reference, forced=forced) for forced in FORCED]
        for other in others:
            if fits(other, case):
                return f"Here it follows {as_typed(other)}. If that is meant, compare it with that."
        if any(fits(other, case[::-1]) for other in others):
            return "Here it takes the first parent for the donor. If that is meant, swap the two."
        return ""

    def outcome_count(self, case: Parents) -> float:
        genes = len(case[0])
        return 2**genes if genes <= MAX_LISTED_GENES else math.inf

    def marginals(self, case: Parents) -> list[Marginal]:
        """The first child's number of donor's genes, and its mask on each two neighbours."""
        first, second = case
        genes = len(first)
        differing = [i for i in range(genes) if first[i] != second[i]]
        if len(differing) < 2:
            return super().marginals(case)

        def count(children: Outcome) -> int | None:
            """It is None for children that no mask gives."""
            if len(children) > 2 or any(len(child) != genes for child in children):
                return None
            if any(gene not in pair for gene, *pair in zip(children[0], *case, strict=True)):
                return None
            rest = (b if gene == a else a for gene, a, b in zip(children[0], *case, strict=True))
            if children[1:] not in ((), (tuple(rest),)):
                return None
            return sum(children[0][i] == second[i] for i in differing)

        def mask_at(places: Sequence[int], children: Outcome) -> Mask:
            return tuple(children[0][i] == second[i] for i in places)

        counts = reference_law(lambda ar: _taken_count(ar, self.reference, len(differing), genes))
        two = reference_law(lambda ar: _masks(ar, self.reference, 2, genes))
        return [Marginal("the number of genes from the donor", count, counts)] + [
            Marginal(f"genes {i} and {j} being the donor's", partial(mask_at, (i, j)), two)
            for i, j in pairwise(differing)
        ]
