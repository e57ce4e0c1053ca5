"""Whether the law that was found is one that the reference allows, and how they differ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from eaexact.testing.bench import Bench, Inexact
from eaexact.testing.evidence import count_fault, surprise
from eaexact.testing.kinds import Kind
from eaexact.testing.outcomes import GradedLaw, in_order, shown

ROUNDING = Fraction(1, 10**12)  # allowed where a threshold or the reference had to be rounded
LOOSE = 1e-3  # unexplored mass past which bounds say too little
CHECKS = 50  # real runs for each case
ROWS = 12


class Fault(NamedTuple):
    text: str
    expected: GradedLaw | None = None
    outcome: Any = None  # one that the operator gives too often


def counts_of(law: GradedLaw) -> dict[Any, int]:
    return {outcome: int(share * law.runs) for outcome, share in law.items()}


def agrees(law: GradedLaw, expected: GradedLaw) -> bool:
    """Of an exact or a bounded law."""
    slack = ROUNDING if law.rounded or expected.rounded else 0
    return law.keys() <= expected.keys() and all(
        -slack <= chance - law.get(outcome, 0) <= slack + law.unexplored
        for outcome, chance in expected.items()
    )


def _distance(law: GradedLaw, expected: GradedLaw) -> tuple[bool, Any]:
    """Laws whose outcomes have another length, as one child against two, are the furthest."""
    lengths = [{len(o) for o in side if isinstance(o, tuple)} for side in (law, expected)]
    overlap = sum((min(p, law.get(outcome, 0)) for outcome, p in expected.items()), Fraction(0))
    return lengths[0].isdisjoint(lengths[1]), -overlap


def fault_in(kind: Kind, case: Any, law: GradedLaw, false_alarm: float) -> Fault | None:
    refused = []
    for expected in kind.laws(case):
        if law.grade == "sampled":
            text = count_fault(counts_of(law), expected, false_alarm, shown)
        else:
            text = "" if agrees(law, expected) else "the laws differ"
        if not text:
            return None
        refused.append((text, expected))
    if not refused:
        slack = float(law.unexplored + ROUNDING * law.rounded)
        if law.grade == "sampled":  # Hoeffding's bound, on each member's share
            slack = 2 * math.sqrt(surprise(false_alarm, 2 * len(case[0])) / law.runs / 2)
        text = kind.open_fault(case, law, slack)
        return Fault(text, None, max(law, key=law.__getitem__)) if text else None
    text, expected = min(refused, key=lambda pair: _distance(law, pair[1]))
    outcome = max(law, key=lambda o: (o not in expected, law[o] - expected.get(o, 0)))
    return Fault(text, expected, outcome)


def table(law: GradedLaw, expected: GradedLaw | None) -> list[str]:
    """Both laws side by side: all outcomes, or those that differ most."""
    reference = law if expected is None else expected

    def note(outcome: Any) -> str:
        if outcome not in reference:
            return "impossible"
        lacking = outcome not in law and reference[outcome] > law.unexplored
        return "missing" if lacking and law.grade != "sampled" else ""

    def number(side: GradedLaw, outcome: Any) -> str:
        chance = side.get(outcome, Fraction(0))
        if side.grade == "exact" and not side.rounded and chance.denominator < 10**15:
            return str(chance)
        return f"{float(chance):.{4 if side.grade == 'sampled' else 15}g}"

    outcomes = in_order({*law, *reference})
    worst = sorted(outcomes, key=lambda o: (not note(o), -abs(law.get(o, 0) - reference.get(o, 0))))
    rows = [["outcome", "operator", "reference", ""]]
    rows += [
        [shown(o), number(law, o), number(reference, o), note(o)] for o in in_order(worst[:ROWS])
    ]
    rows = [row[: 2 if expected is None else 4] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if rest := [note(outcome) for outcome in worst[ROWS:]]:
        marked = [f"{rest.count(w):,} {w}" for w in ("impossible", "missing") if w in rest]
        lines.append("  " + ", ".join([f"and {len(rest):,} more", *marked]))
    return lines


def graded(
    bench: Bench, kind: Kind, operator: Callable[..., Any], case: Any, checks: int = CHECKS
) -> GradedLaw:
    """The operator's law on one case."""
    try:
        law = bench.law(partial(kind.run, operator, case), checks, lambda: list(kind.laws(case)))
        if law.unexplored > LOOSE:
            raise Inexact(
                f"{law.reason}; a probability of {float(law.unexplored):.2g} is left unexplored, "
                "which is too much to judge by. Raise paths=, or pass accept='sampled'"
            )
    except Exception as error:
        error.add_note(f"This was on {kind.describe(case)}.")
        raise
    return law


def planned(kind: Kind, inputs: Iterable[Any], paths: list[int], thrifty: bool) -> Iterator[Any]:
    """The cases of each input. The caller appends each one's paths, or 0 if it was sampled.

    If `thrifty`, larger inputs are left out once smaller ones have many paths, and once sampling
    is needed only every fourth input is kept.
    """
    dear = math.inf  # a size that had many paths
    for number, given in enumerate(inputs):
        if thrifty and (kind.size(given) > dear or (paths and not paths[-1] and number % 4)):
            continue
        before = len(paths)
        yield from kind.cases(given, paths)
        if paths[before] > 1000:
            dear = kind.size(given)
