"""The known variants of selections, and of mutations and crossovers of bits, with their names.

Each function here takes an operator's laws, and yields the variants that could have them, the
plainest first. A setting such as a rate is read off the laws, and `tidy` turns that reading into
the number that is tried. A wrong reading only gives a variant that does not fit.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from eaexact.arithmetic.answers import Exact
from eaexact.operators.crossover import BiasedUniform, Cuts, OnePoint, TwoPoint, UniformCrossover
from eaexact.operators.heavy_tailed import HeavyTailed
from eaexact.operators.mutation import BitFlip, FlipExactly, Mutation, NoMutation, OneBit
from eaexact.operators.selection import Proportional, Rank, Tournament, Uniform
from eaexact.operators.sometimes import Sometimes
from eaexact.testing.kinds.bit_strings import changed_places
from eaexact.testing.kinds.kind import kind_for
from eaexact.testing.outcomes import GradedLaw, Outcome, Raised
from eaexact.testing.references import LinearRank, TournamentVariant, Truncation, Universal

Laws = Mapping[Any, GradedLaw]  # The operator's law on each case.
Tidy = Callable[[Fraction], Fraction]

LARGEST_TOURNAMENT = 10  # One with replacement is tried up to this size, and at the size read off.
LONG_DENOMINATOR = 10**7  # From here on, a name gives a decimal.
BETA_RANGE = 16.0  # A heavy tail's exponent is sought from minus this to this.
BETA_DENOMINATOR = 100  # It is found in floats, and rounded to such a fraction.
TIE_RULES = {
    "random": "",
    "first": ", ties by position (first wins)",
    "last": ", ties by position (last wins)",
}
_WHEELS = {
    "population": "in population order",
    "sorted": "sorted by fitness",
    "any": "in another order",
}
_CUT_ENDS = {"the start": (True, False), "the end": (False, True), "either end": (True, True)}


class Variant(NamedTuple):
    """What `identify` found. It prints as its name.

    Args:
        name: The variant in words.
        reference: What to pass to `assert_law`.
        minimise: Whether to pass `minimise=True` with it.
        ordered: If this is false, pass `ordered=False` with it.

    >>> from eaexact.testing import assert_law, identify
    >>> variant = identify(list, "mutation")
    >>> variant.name, assert_law(list, variant.reference, **variant.options).grade
    ('no mutation', 'exact')
    """

    name: str
    reference: Any
    minimise: bool = False
    ordered: bool = True

    @property
    def options(self) -> dict[str, bool]:
        """The options that `assert_law` needs beside the reference."""
        minimise = {"minimise": True} if self.minimise else {}
        return minimise | ({} if self.ordered else {"ordered": False})

    def __str__(self) -> str:
        return self.name


def from_samples(variant: Variant) -> Variant:
    return variant._replace(name=f"{variant} (judging by samples)")


def mean(law: GradedLaw, measure: Callable[[Outcome], int | Fraction]) -> Fraction:
    """The mean of a number, or the probability of an event. An exception counts as 0."""
    terms = (Fraction(p) * measure(o) for o, p in law.items() if not isinstance(o, Raised))
    return sum(terms, Fraction(0))


def written(number: Fraction) -> str:
    return str(number) if number.denominator < LONG_DENOMINATOR else f"{Exact.of(number):.12g}"


def at_rate(name: str, rate: Fraction) -> str:
    return name if rate == 1 else f"{name}, at rate {written(rate)}"


def selections(laws: Laws, tidy: Tidy) -> Iterator[Variant]:
    yield Variant("uniform selection", Uniform())
    yield Variant("uniform selection dealt from permutations", TournamentVariant(1, "permutations"))
    yield Variant("proportional selection", Proportional())
    for wheel, order in _WHEELS.items():
        yield Variant(f"stochastic universal sampling, wheel {order}", Universal(wheel))
    shares = _shares_by_rank(laws)
    by_rank = list(_by_rank(max(len(fitness) for fitness, _ in laws), shares))
    yield from by_rank
    for variant in by_rank:
        yield Variant(f"{variant}, favouring lower fitness", variant.reference, minimise=True)
    weights = list(map(tidy, shares))
    if len(weights) > 2 and any(weights):  # Two members are too few to tell ranks from values.
        listed = ", ".join(map(written, weights))
        yield Variant(f"rank selection of {len(weights)} with the weights {listed}", Rank(weights))


def _shares_by_rank(laws: Laws) -> list[Fraction]:
    """The chance of each rank, worst first, in one pick from the most members that all differ."""
    untied = [f for f, count in laws if count == 1 and len(set(f)) == len(f)]
    fitness = max(untied, key=len, default=())
    places = sorted(range(len(fitness)), key=fitness.__getitem__)
    return [Fraction(laws[fitness, 1].get((place,), 0)) for place in places]


def _by_rank(members: int, shares: list[Fraction]) -> Iterator[Variant]:
    """The selections that see only the order of fitness, and so can minimise as well."""
    sizes = {
        entrants: range(2, members + 1) for entrants in ("without replacement", "permutations")
    }
    replacing = set(range(2, LARGEST_TOURNAMENT + 1))
    if len(shares) > 1 and min(shares):  # The worst of n wins a tournament of t with chance n^-t.
        least = min(shares)
        rarity = math.log(least.denominator) - math.log(least.numerator)
        replacing.add(max(2, round(rarity / math.log(len(shares)))))
    for ties, rule in TIE_RULES.items():
        yield Variant(f"linear rank selection{rule}", LinearRank(ties))
        if ties != "random":
            yield Variant(f"truncation{rule}", Truncation(ties))
        for entrants, tried in {"with replacement": sorted(replacing), **sizes}.items():
            how = "dealt from permutations" if entrants == "permutations" else entrants
            textbook = entrants == "with replacement" and ties == "random"
            for size in tried:
                reference = (
                    Tournament(size) if textbook else TournamentVariant(size, entrants, ties)
                )
                everyone = entrants == "without replacement" and size == members
                more = " or more" if everyone else ""  # A larger one would look the same.
                yield Variant(f"tournament of {size}{more} {how}{rule}", reference)


def mutations(laws: Laws, tidy: Tidy) -> Iterator[Variant]:
    """Let k bits flip. A chance of mutating at all scales E[k] and E[k (k - 1)] alike, so their
    ratio gives the mutation, and then E[k] gives the chance."""
    parent = max(laws, key=len)

    def flips(mutant: str) -> int:
        return len(changed_places(parent, mutant) or ())

    yield Variant("no mutation", NoMutation())
    seen = mean(laws[parent], flips)
    if not seen:
        return
    pairs = mean(laws[parent], lambda mutant: flips(mutant) * (flips(mutant) - 1))
    shapes = dict(_mutation_shapes(len(parent), seen, pairs / seen, tidy))
    yield from (Variant(name, mutation) for name, mutation in shapes.items())
    for name, mutation in shapes.items():
        always = mean(next(kind_for(mutation).laws(parent)), flips)
        chance = tidy(seen / always) if always else Fraction(0)
        if 0 < chance < 1:
            name += f", on each individual with probability {written(chance)}"
            yield Variant(name, Sometimes(mutation, chance))


def _mutation_shapes(
    bits: int, flips: Fraction, ratio: Fraction, tidy: Tidy
) -> Iterator[tuple[str, Mutation]]:
    """The ratio is c - 1 if exactly c bits flip, and (bits - 1) p if each flips at rate p."""
    yield "bit flip at rate 1/length", BitFlip()
    count = round(ratio) + 1
    if count == 1:
        yield "a flip of exactly one bit", OneBit()
    else:
        yield f"a flip of exactly {count} bits", FlipExactly(count)
    for rate in map(tidy, (flips / bits, ratio / max(1, bits - 1))):
        yield f"bit flip at rate {written(rate)}", BitFlip(rate)
    if bits >= 4:  # Shorter strings have one strength, whatever the exponent.
        beta = _exponent(bits, ratio * bits / (bits - 1))
        whole = math.floor(beta)
        beta = whole + tidy(beta - whole)
        yield f"heavy-tailed mutation with exponent {beta}", HeavyTailed(beta)


def _exponent(bits: int, ratio: Fraction) -> Fraction:
    """By bisection, the beta at which the strength a has this E[a^2] / E[a], which falls in it."""
    strengths = range(1, bits // 2 + 1)
    low, high = -BETA_RANGE, BETA_RANGE
    while high - low > BETA_DENOMINATOR**-3:
        beta = (low + high) / 2
        first_moment = sum(a ** (1 - beta) for a in strengths)
        second_moment = sum(a ** (2 - beta) for a in strengths)
        if second_moment > ratio * first_moment:
            low = beta
        else:
            high = beta
    return Fraction(low).limit_denominator(BETA_DENOMINATOR)


def crossovers(laws: Laws, tidy: Tidy) -> Iterator[Variant]:
    """Settings are read on the longest parents that differ everywhere, from events that hold of
    both children or of neither."""
    yield Variant("no crossover", UniformCrossover(0))
    opposite = [case for case in laws if len(changed_places(*case) or ()) == len(case[0])]
    parents = max(opposite, key=lambda case: len(case[0]), default=None)
    if parents is None:
        return
    bits = len(parents[0])

    def mixing(law: GradedLaw) -> Fraction:
        return mean(law, lambda children: children[0] not in parents)

    for name, make in _crossover_shapes(bits):
        if make(1).least_bits > bits:
            continue
        always = mixing(next(kind_for(make(1)).laws(parents)))
        if always:
            # At rate r, a child is unlike both parents r times as often as at rate 1.
            rate = tidy(mixing(laws[parents]) / always)
            yield Variant(at_rate(name, rate), make(rate))
    yield from _biased(parents[0], laws[parents], tidy)


def _crossover_shapes(bits: int) -> Iterator[tuple[str, Callable[..., Any]]]:
    """Crossovers that still lack their rate."""
    yield "one-point crossover", OnePoint
    yield "two-point crossover", TwoPoint
    yield "uniform crossover", UniformCrossover
    for points in range(3, bits):
        yield f"{points}-point crossover", partial(Cuts, points=points)
    for points, (where, (start, end)) in product(range(1, bits + 1), _CUT_ENDS.items()):
        number = {1: "one", 2: "two"}.get(points, points)
        clones = ", and so clone a parent" if points == 1 else ""
        name = f"{number}-point crossover that may cut at {where}{clones}"
        yield name, partial(Cuts, points=points, start=start, end=end)


def _biased(first: str, law: GradedLaw, tidy: Tidy) -> Iterator[Variant]:
    """At rate r and with q = s (1 - s) for the swap s, two bits come from different parents with
    probability 2 r q, and two such pairs both do with probability 4 r q^2."""

    def parted(place: int, children: tuple[str, ...]) -> bool:
        return len({place, place + 1} & set(changed_places(first, children[0]) or ())) == 1

    one = mean(law, partial(parted, 0))
    both = mean(law, lambda children: parted(0, children) and parted(2, children))
    if not one:
        return
    for q in (one / 2, both / one / 2):  # The first holds at rate 1.
        # The other root is the same crossover, with its children exchanged.
        swap = tidy((1 - square_root(max(Fraction(0), 1 - 4 * q))) / 2)
        if swap:
            rate = tidy(one / (2 * swap * (1 - swap)))
            name = f"uniform crossover that swaps with probability {written(swap)}"
            yield Variant(at_rate(name, rate), BiasedUniform(rate, swap=swap))


def square_root(square: Fraction) -> Fraction:
    """The square root if it is a fraction, and else that of floats."""
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return root if root * root == square else Fraction(math.sqrt(square))
