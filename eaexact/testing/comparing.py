"""Finding an operator's law on each case, and whether it is one that the reference allows."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import NamedTuple

from eaexact.testing.intercept.obstacles import SAMPLE_IT, Inexact
from eaexact.testing.intercept.runner import Runner
from eaexact.testing.kinds.children import DamagedParent
from eaexact.testing.kinds.kind import Case, Kind, Operator
from eaexact.testing.outcomes import ROUNDING, Allowed, GradedLaw, Outcome, Raised, shown
from eaexact.testing.statistics import count_fault, detectable

MAX_UNEXPLORED = 1e-3  # With more probability unexplored, bounds say too little to pass on.
MANY_PATHS = 1000  # After a default input with more paths, larger ones would be slow.
SAMPLED_STRIDE = 4  # One default input in so many is kept once sampling is needed.


class Fault(NamedTuple):
    text: str
    expected: GradedLaw | None = None  # The nearest of the right laws, if the case has any.
    outcome: Outcome = None  # The operator gives this one too often.


def agrees(law: GradedLaw, expected: GradedLaw) -> bool:
    """Whether an exact or a bounded law can be the expected one.

    It can if it has no other outcome, and each probability falls short by at most what was left
    unexplored.
    """
    slack = ROUNDING if law.rounded or expected.rounded else 0
    return law.keys() <= expected.keys() and all(
        -slack <= chance - law.get(outcome, 0) <= slack + law.unexplored
        for outcome, chance in expected.items()
    )


def difference(law: GradedLaw, expected: GradedLaw, false_alarm: float) -> str:
    """How a law of any grade contradicts the expected one, or "" if it does not."""
    if law.grade == "sampled":
        counts = {outcome: int(share * law.runs) for outcome, share in law.items()}
        return count_fault(counts, expected, false_alarm, shown)
    return "" if agrees(law, expected) else "the laws differ"


def without_order(law: GradedLaw) -> GradedLaw:
    """The law of the picks, or of the children, if their order does not count."""
    merged: dict[Outcome, Fraction] = defaultdict(Fraction)
    for outcome, chance in law.items():
        merged[outcome if isinstance(outcome, Raised) else tuple(sorted(outcome))] += chance
    return GradedLaw(
        merged, law.grade, unexplored=law.unexplored, runs=law.runs, rounded=law.rounded
    )


def _distance(law: GradedLaw, expected: GradedLaw) -> tuple[bool, Fraction | int]:
    """Laws whose outcomes have another length, as one child against two, are the furthest. The
    rest are ordered by total variation, which is 1 less the probability that they share."""
    lengths = [{len(o) for o in side if isinstance(o, tuple)} for side in (law, expected)]
    shared = sum((min(p, law.get(outcome, 0)) for outcome, p in expected.items()), Fraction(0))
    return lengths[0].isdisjoint(lengths[1]), 1 - shared


def fault_in(kind: Kind[Case], case: Case, law: GradedLaw, false_alarm: float) -> Fault | None:
    """None if the law fits one of the right laws or, where there is none, the kind's properties."""
    for outcome in law:
        if isinstance(outcome, Raised) and outcome.kind is DamagedParent:
            return Fault(outcome.message, None, outcome)
    misfits = []
    for expected in kind.laws(case):
        text = difference(law, expected, false_alarm)
        if not text:
            return None
        misfits.append((text, expected))
    if misfits:
        text, expected = min(misfits, key=lambda misfit: _distance(law, misfit[1]))
        surplus = max(law, key=lambda o: (o not in expected, law[o] - expected.get(o, 0)))
        return Fault(text, expected, surplus)
    for outcome in law:
        if isinstance(outcome, Raised):
            return Fault(f"it raises {shown(outcome)}", None, outcome)
    text = kind.property_fault(case, law, false_alarm)
    return Fault(text, None, kind.witness(case, law)) if text else None


def detectable_error(kind: Kind[Case], case: Case, law: GradedLaw, false_alarm: float) -> float:
    """An error of this size in one probability would have made `fault_in` find a fault."""
    expected = next(kind.laws(case), None)
    if expected is None:
        return kind.property_slack(case, law, false_alarm)
    if law.grade == "sampled":
        return detectable(expected, law.runs, false_alarm)
    return float(law.unexplored + (ROUNDING if law.rounded or expected.rounded else 0))


def operator_law(
    runner: Runner,
    kind: Kind[Case],
    operator: Operator,
    case: Case,
    checks: int | None = None,
    allowed: Allowed = (),
    whole_sample: bool = False,
) -> GradedLaw:
    """The operator's law on one case. Unless the `whole_sample` is wanted, sampling stops at an
    outcome that is plainly wrong."""

    def possible() -> list[Container[Outcome]]:
        laws = [] if whole_sample else list(kind.laws(case))
        return [*laws, set(map(Raised, allowed))] if laws else []

    try:
        law = runner.law(partial(kind.run, operator, case), checks or kind.real_runs, possible)
        if law.unexplored > MAX_UNEXPLORED:
            raise Inexact(
                f"{law.reason}; a probability of {float(law.unexplored):.2g} is left unexplored, "
                "which is too much to judge by",
                SAMPLE_IT,
            )
    except Exception as error:
        error.add_note(f"This was on {kind.describe(case)}.")
        raise
    return law


def laws_on(
    kind: Kind[Case], cases: Iterable[Case], find: Callable[[Case], GradedLaw], thin_out: bool
) -> list[tuple[Case, GradedLaw]]:
    """These cases, which rise in size, and their sequels, each with the law that `find` gives.

    With `thin_out`, some are left out once they turn out to be slow.
    """
    __tracebackhide__ = True
    found: list[tuple[Case, GradedLaw]] = []
    paths: list[int] = []  # A case that was sampled has 0.
    largest = math.inf
    for number, first in enumerate(cases):
        sampling = bool(paths) and paths[-1] == 0
        if thin_out and (kind.size(first) > largest or (sampling and number % SAMPLED_STRIDE)):
            continue
        for case in chain([first], kind.sequels(first, paths)):
            law = find(case)
            found.append((case, law))
            paths.append(law.paths)
            if case is first and law.paths > MANY_PATHS:
                largest = kind.size(case)
    return found
