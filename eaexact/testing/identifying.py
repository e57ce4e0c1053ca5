"""Naming the known variant that an operator follows.

The operator's laws are found once, on small inputs. The candidates of `variants` are then tried in
turn, and the first that fits them all is the answer. Sampled laws may fit several, so there a later
one is preferred if it makes the samples far likelier.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from eaexact.errors import InputError
from eaexact.operators.crossover import UniformCrossover
from eaexact.operators.mutation import NoMutation
from eaexact.operators.selection import Rank, Uniform
from eaexact.testing import variants
from eaexact.testing.comparing import difference, laws_on, operator_law, without_order
from eaexact.testing.intercept.runner import Runner
from eaexact.testing.kinds.kind import AnyKind, Case, Kind, Operator, kind_for
from eaexact.testing.kinds.orders import CROSSED_LENGTHS, MUTATED_LENGTHS
from eaexact.testing.kinds.selections import Selections
from eaexact.testing.outcomes import GradedLaw
from eaexact.testing.permutation_variants import permutation_variants
from eaexact.testing.permutations import PMX, Swap
from eaexact.testing.variants import Laws, Tidy, Variant

LENGTHS = (3, 4, 5)  # Two-point crossover needs three bits, and so do the rates that are read off.
PATHS_FOR_HINT = 5000  # A hint in a failure's message must not hold the failure up.
MAX_DENOMINATOR = 10**5  # A setting that is read from bounds is rounded to such a fraction.
# A variant is judged more sharply than in an assertion, since to miss one does no harm. Shared as
# usual among a million cases, this is still a small chance.
MISS = 0.5
DECISIVE = 10.0  # The log-likelihood by which a less plain variant must fit samples better.

Candidates = Callable[[Laws, Tidy], Iterator[Variant]]
Likelihoods = dict[Any, float]  # The log-likelihood of each case's samples. It is 0 without any.


class Family(NamedTuple):
    reference: object  # It says how the family's operators are called.
    candidates: Candidates
    sizes: Sequence[int]  # Many operators refuse two genes, so those are not tried.


FAMILIES = {
    "selection": Family(Uniform(), variants.selections, (2, *LENGTHS)),
    "mutation": Family(NoMutation(), variants.mutations, LENGTHS),
    "crossover": Family(UniformCrossover(), variants.crossovers, LENGTHS),
    "permutation mutation": Family(Swap(), permutation_variants, MUTATED_LENGTHS[1:]),
    "permutation crossover": Family(PMX(), permutation_variants, CROSSED_LENGTHS[1:]),
}


def _tidied(rounding: Tidy, reading: Fraction) -> Fraction:
    return min(rounding(reading), Fraction(1))  # Every setting that is read is a probability.


def _tidyings(laws: Laws) -> list[Tidy]:
    """The ways to round a setting that was read off these laws, from the coarsest."""

    def nearest(denominator: int) -> Tidy:
        return partial(Fraction.limit_denominator, max_denominator=denominator)

    grades = {law.grade for law in laws.values()}
    roundings: list[Tidy] = []
    if "sampled" in grades:
        roundings += [nearest(1), nearest(10), partial(round, ndigits=2), partial(round, ndigits=3)]
    if "bounded" in grades:
        roundings.append(nearest(MAX_DENOMINATOR))
    if "exact" in grades:
        roundings.append(Fraction)
    return [partial(_tidied, rounding) for rounding in roundings]


def _applies(kind: AnyKind, case: Any, law: GradedLaw) -> bool:
    """Whether the variant says anything about this case. An operator may refuse one too small."""
    if not isinstance(kind, Selections):
        return not law.refuses or kind.size(case) >= getattr(kind.reference, "least_bits", 0)
    if isinstance(kind.reference, Rank):
        return kind.size(case) == len(kind.reference.weights)
    return kind.is_whole(case) and not (law.refuses and kind.size(case) < kind.least_members)


def _fit(variant: Variant, laws: Laws, ordered: bool = True) -> Likelihoods:
    """Those of the cases that the variant applies to, or none if any law rules it out."""
    kind = kind_for(variant.reference, **variant.options)
    ordered = ordered and getattr(kind, "ordered", True)
    arranged = (lambda law: law) if ordered else without_order
    cases = {case: arranged(law) for case, law in laws.items() if _applies(kind, case, law)}
    likelihoods = dict.fromkeys(cases, 0.0)

    def fits(law: GradedLaw, expected: GradedLaw) -> bool:
        return not difference(law, arranged(expected), MISS)

    for case, law in cases.items():
        if kind.size(case) < getattr(kind.reference, "least_bits", 0):
            return {}
        expected = next(filter(partial(fits, law), kind.laws(case)), None)
        if expected is None:
            return {}
        kind.narrow(case, law, partial(fits, law))
        if law.grade == "sampled":
            expected = arranged(expected)
            logs = (share * math.log(expected[outcome]) for outcome, share in law.items())
            likelihoods[case] = law.runs * sum(logs)
    return likelihoods


def explains(variant: Variant, laws: Laws, ordered: bool) -> bool:
    """Whether the variant applies to some of these laws, and none of them rules it out."""
    return bool(_fit(variant, laws, ordered))


def _lead(one: Likelihoods, other: Likelihoods) -> float:
    """Only the cases that both apply to count, or a variant would gain by leaving some out."""
    return sum(one[case] - other[case] for case in one if case in other)


def best_variant(family: str, laws: Laws, ordered: bool = True) -> Variant | None:
    """The variant that has these laws. Unless `ordered`, they do not tell the order of children."""
    return likeliest_variant(FAMILIES[family].candidates, laws, ordered)


def likeliest_variant(candidates: Candidates, laws: Laws, ordered: bool = True) -> Variant | None:
    usable = {case: law for case, law in laws.items() if not law.refuses}
    if not usable:
        return None
    tried = set()
    best = None
    to_beat: Likelihoods = {}
    for tidy in _tidyings(laws):
        for variant in candidates(usable, tidy):
            if variant.name in tried:
                continue
            tried.add(variant.name)
            likelihoods = _fit(variant, laws, ordered)
            if likelihoods and (best is None or _lead(likelihoods, to_beat) > DECISIVE):
                best, to_beat = variant, likelihoods
                if not any(to_beat.values()):  # No log-likelihood is positive.
                    return best
    return best


def family_variant(
    kind: str, operator: Operator, runner: Runner, sizes: Sequence[int] | None
) -> Variant | None:
    """The variant of one of the `FAMILIES` that the operator follows on these sizes, or None."""
    family = FAMILIES[kind]
    caller = kind_for(family.reference)
    is_selection = isinstance(caller, Selections)
    inputs = caller.inputs(family.sizes if sizes is None else sizes)
    if is_selection:  # Every variant is defined on positive fitness.
        inputs = [vector for vector in inputs if min(vector) > 0]
    find = partial(operator_law, runner, caller, operator, whole_sample=True)
    laws = dict(laws_on(caller, map(caller.read, inputs), find, thin_out=sizes is None))
    variant = best_variant(kind, laws)
    if variant or not is_selection:
        return variant
    variant = best_variant(kind, laws, ordered=False)
    return variant and variant._replace(name=f"{variant}, with its picks reordered", ordered=False)


def variant_behind(
    kind: Kind[Case], operator: Operator, case: Case, law: GradedLaw
) -> Variant | None:
    """The known variant that the operator follows, if that accounts for this failed case too."""
    if kind.name not in FAMILIES or type(kind) is not type(kind_for(FAMILIES[kind.name].reference)):
        return None
    try:
        accept = law.grade if law.unexplored else None
        variant = family_variant(kind.name, operator, Runner(accept, PATHS_FOR_HINT), None)
        if variant is None:
            return None
        if law.refuses and not _applies(kind_for(variant.reference, **variant.options), case, law):
            return variant  # The variant has no law on such an input either.
        ordered = getattr(kind, "ordered", True)
        return variant if explains(variant, {case: law}, ordered) else None
    except InputError:  # The failure is told without a hint.
        return None
