"""The candidates that `identify` tries for an operator on permutations."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import product

from eaexact.testing.kinds.kind import kind_for
from eaexact.testing.kinds.orders import Parents, children_in
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.testing.permutations import (
    CX,
    OX,
    PMX,
    Insertion,
    Inversion,
    PermutationOperator,
    Scramble,
    Swap,
)

# It reads the probability of an event off a law, as a simple fraction if the law is bounded.
Chance = Callable[[GradedLaw, Callable[[Outcome], bool]], Fraction]

_MUTATIONS = {Swap: "swap", Inversion: "inversion", Insertion: "insertion", Scramble: "scramble"}
_CROSSOVERS = {PMX: "partially mapped crossover", OX: "order crossover", CX: "cycle crossover"}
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


def permutation_variants(
    laws: Mapping[Parents, GradedLaw], chance: Chance
) -> Iterator[tuple[str, PermutationOperator]]:
    """Each operator under each convention, with its name, at the rate that these laws suggest.

    At rate r, a first child is unlike its parents r times as often as at rate 1.
    """

    def novelty(case: Parents, law: GradedLaw) -> Fraction:
        return chance(law, lambda outcome: children_in(case, outcome)[0] not in case)

    is_mutation = len(next(iter(laws))) == 1
    case = max(laws, key=lambda case: novelty(case, laws[case]))
    seen = novelty(case, laws[case])
    if not seen:
        yield ("no mutation", Swap(rate=0)) if is_mutation else ("no crossover", PMX(rate=0))
        return
    for make, name in (_MUTATIONS if is_mutation else _CROSSOVERS).items():
        for words in product(*make.conventions.values()):
            reference = make(**dict(zip(make.conventions, words, strict=True)))
            always = novelty(case, next(kind_for(reference).laws(case)))
            if seen <= always:
                rate = seen / always
                at_rate = "" if rate == 1 else f", at rate {rate}"
                yield (
                    name + "".join(map(_WORDS.get, words)) + at_rate,
                    replace(reference, rate=rate),
                )
