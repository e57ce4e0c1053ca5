"""Naming a selection on several objectives.

The direction and a tournament's size are read off one pick from a *chain*, in which each member
dominates the one before, so that no convention matters. Each candidate is then judged on the cases
that `assert_law` would give it. The operator's law on a case is found only once.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

from eaexact.errors import InputError
from eaexact.testing.comparing import fault_in, laws_on, operator_law, without_order
from eaexact.testing.identifying import MISS
from eaexact.testing.intercept.runner import Runner
from eaexact.testing.kinds.kind import Operator, kind_for
from eaexact.testing.kinds.objectives import VectorSelections
from eaexact.testing.kinds.selections import Case
from eaexact.testing.objectives import CrowdedSelection, CrowdedTournament, Lexicase, NSGA2Survival
from eaexact.testing.outcomes import GradedLaw
from eaexact.testing.variants import TIE_RULES, Variant, from_samples

LEAST_MEMBERS = 4  # With fewer, no two members of a front have finite distances to compare.
_SCALES = {
    "front": "",
    "population": ", gaps scaled by the population's range",
    "none": ", gaps not scaled",
}
_DUPLICATES = {
    "apart": "",
    "zero": ", no distance for further copies of a point",
    "shared": ", one distance for all copies of a point",
}
_COMPARISONS = {"front": "", "dominance": ", comparing by dominance"}


class _Misfit(Exception):
    """A case has ruled the candidate out, so no more need be tried."""


def _crowded(
    name: str, reference: CrowdedSelection, ties: dict[str, str], **options: dict[str, str]
) -> Iterator[Variant]:
    """The reference under each convention, from the plainest. Each has its words for a name."""
    options = {"scale": _SCALES, "duplicates": _DUPLICATES, **options, "ties": ties}
    for words in product(*options.values()):
        chosen: dict[str, Any] = dict(zip(options, words, strict=True))
        clauses = "".join(options[option][word] for option, word in chosen.items())
        yield Variant(name + clauses, replace(reference, **chosen))


def _candidates(best: float, members: int) -> Iterator[Variant]:
    """Those that could pick the best of a chain of n members with this chance. In a tournament of
    t, it is 1 - (1 - 1/n)^t with replacement, and otherwise t/n."""
    if math.isclose(best, 1):
        yield Variant("lexicase selection", Lexicase())
        # "any" allows all that the other rules do, so it comes last.
        ties = {**TIE_RULES, "random": ", ties at random", "any": ""}
        yield from _crowded("NSGA-II's survival", NSGA2Survival(), ties)
        return
    sizes = {
        "with replacement": math.log(1 - best) / math.log(1 - 1 / members),
        "without replacement": best * members,
        "permutations": best * members,
    }
    for entrants, reading in sizes.items():
        if (size := round(reading)) > 1:
            how = "dealt from permutations" if entrants == "permutations" else entrants
            name = f"crowded tournament of {size} {how}"
            reference = CrowdedTournament(size, entrants)
            yield from _crowded(name, reference, TIE_RULES, compare=_COMPARISONS)


def _chain(members: int, count: int) -> Case:
    return tuple((place, place) for place in range(members)), count


def _pairs(reference: object, sizes: Sequence[int] | None) -> list[Case]:
    """Entrants that are dealt and those drawn without replacement differ only over two picks.
    `assert_law` leaves those out if they are costly, so the shortest chain that tells is added."""
    if not isinstance(reference, CrowdedTournament) or reference.entrants == "with replacement":
        return []
    longer = (members for members in sizes or () if members > reference.size)
    return [_chain(min(longer, default=reference.size + 1), 2)]


def _evidence(
    variant: Variant, find: Callable[[Case], GradedLaw], sizes: Sequence[int] | None
) -> list[GradedLaw]:
    """The operator's laws on the variant's cases, or none unless they bear it out."""
    kind = kind_for(variant.reference, **variant.options)
    assert isinstance(kind, VectorSelections)

    def passing_law(case: Case) -> GradedLaw:
        law = find(case)
        if fault_in(kind, case, law if kind.ordered else without_order(law), MISS):
            raise _Misfit
        return law

    try:
        pairs = list(map(passing_law, _pairs(variant.reference, sizes)))
        found = laws_on(kind, map(kind.read, kind.inputs(sizes)), passing_law, sizes is None)
    except _Misfit:
        return []
    largest = max(kind.size(case) for case, _ in found)
    return pairs + [law for _, law in found] if largest >= LEAST_MEMBERS else []


def objective_variant(
    operator: Operator, runner: Runner, sizes: Sequence[int] | None
) -> Variant | None:
    """The plainest variant with which `assert_law` passes on these sizes, or None."""
    members = max(sizes or [VectorSelections.most_members])
    if members < LEAST_MEMBERS:
        raise InputError(
            f"crowding does not show among {members} members", f"add a size of {LEAST_MEMBERS}"
        )
    find = cache(partial(operator_law, runner, kind_for(Lexicase()), operator, whole_sample=True))
    pick = find(_chain(members, 1))
    lowest, highest = (float(pick.get((place,), 0)) for place in (0, members - 1))
    minimise = lowest > highest
    for ordered in (True, False):
        for name, reference, *_ in _candidates(max(lowest, highest), members):
            name += ", favouring lower fitness" if minimise else ""
            name += "" if ordered else ", with its picks reordered"
            variant = Variant(name, reference, minimise, ordered)
            if laws := _evidence(variant, find, sizes):
                sampled = any(law.grade == "sampled" for law in laws)
                return from_samples(variant) if sampled else variant
    return None
