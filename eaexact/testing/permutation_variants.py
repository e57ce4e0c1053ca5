"""The candidates that `identify` tries for an operator on permutations."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from eaexact.testing.kinds.kind import kind_for
from eaexact.testing.kinds.orders import Parents, children_in
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.testing.permutations import CX, OX, PMX, Insertion, Inversion, Scramble, Swap
from eaexact.testing.variants import Laws, Tidy, Variant, at_rate, mean

Names = dict[Any, str]  # The keys are classes of reference.

_MUTATIONS: Names = {
    Swap: "swap",
    Inversion: "inversion",
    Insertion: "insertion",
    Scramble: "scramble",
}
_CROSSOVERS: Names = {
    PMX: "partially mapped crossover",
    OX: "order crossover",
    CX: "cycle crossover",
}
_WORDS = {
    "distinct": " with two distinct places",
    "independent": " with two independent places",
    "adjacent": " with two adjacent places",
    "two or more": " on a segment of two genes or more",
    "one or more": " on a segment of one gene or more",
    "independent ends": " on a segment whose end genes are drawn independently",
    "independent cuts": " on a segment between two independent cuts",
    "inner cuts": " on a segment between two inner cuts",
    "mapping": "",
    "swaps": ", by swaps in both children at once",
    "after the segment": "",
    "from the start": ", filled from the start",
    "every second": " that exchanges every second cycle",
    "all but the first": " that exchanges all cycles but the first",
    "all but one": " that exchanges all cycles but that of a random place",
    "each by a coin": " that exchanges each cycle with probability 1/2",
}


def permutation_variants(laws: Laws, tidy: Tidy) -> Iterator[Variant]:
    """Each operator under each convention, with its name, at the rate that these laws suggest.

    At rate r, a child is unlike its parents r times as often as at rate 1. That may differ between
    the two children, so an operator that keeps one has a rate for each that it could be.
    """

    def novelty(case: Parents, law: GradedLaw) -> Fraction:
        def share(outcome: Outcome) -> Fraction:
            children = children_in(case, outcome)
            return Fraction(sum(child not in case for child in children), len(children))

        return mean(law, share)

    is_mutation = len(next(iter(laws))) == 1
    case = max(laws, key=lambda case: novelty(case, laws[case]))
    seen = novelty(case, laws[case])
    if not seen:
        idle = Swap(rate=0) if is_mutation else PMX(rate=0)
        yield Variant("no mutation" if is_mutation else "no crossover", idle)
        return
    for make, name in (_MUTATIONS if is_mutation else _CROSSOVERS).items():
        for words in product(*make.conventions.values()):
            reference = make(**dict(zip(make.conventions, words, strict=True)))
            novelties = dict.fromkeys(novelty(case, law) for law in kind_for(reference).laws(case))
            for always in filter(None, novelties):
                rate = tidy(seen / always)
                convention = "".join(map(_WORDS.__getitem__, words))
                yield Variant(at_rate(name + convention, rate), replace(reference, rate=rate))
