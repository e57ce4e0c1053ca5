"""Testing a selection on several objectives: `operator(fitness, count)` gives places.

Equal values may be sorted in any order when crowding distances are found (see `crowding`). So a
crowded selection has several right laws: one for each fixed order, and one for each of the two
usual ways to shuffle.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import accumulate
from typing import Any

from eaexact.arithmetic.rationals import Rationals
from eaexact.errors import InputError, LimitError, brief
from eaexact.paths.rng import Rng
from eaexact.paths.walker import walk
from eaexact.probability.law import Law
from eaexact.testing.crowding import FLAT_GAPS, Points, Reading, fronts, standings
from eaexact.testing.intercept.thresholds import read_number
from eaexact.testing.kinds.kind import (
    Input,
    Kind,
    Marginal,
    Operator,
    for_references,
    reference_law,
)
from eaexact.testing.kinds.selections import PATHS_FOR_MORE, Case, Selections
from eaexact.testing.objectives import (
    CrowdedSelection,
    Lexicase,
    NSGA2Survival,
    Standings,
    at_random,
)
from eaexact.testing.outcomes import GradedLaw, Outcome, shown
from eaexact.testing.references import Picks
from eaexact.testing.statistics import unseen_chance
from eaexact.values.reading import read_sequence

MAX_SHUFFLED = 6  # Every order of the population is walked up to so many members, which have 720.
MAX_SORTS = 5000  # Each way to sort equal values takes a fraction of a millisecond.
SHOWN_CHOICES = 4  # A failure lists so many of the right sets of survivors.

# A default input is the start of one of these, negated under `minimise`. Where distances
# tie, the ranges are powers of 2, so that floats see the tie too.
PATTERNS = (
    [(0, 8), (1, 5), (7, 4), (8, 0), (2, 4.5), (7.5, 1)],  # both neighbours count
    [(1, 1), (1, 2), (2, 2), (0, 3), (2, 0), (0, 0)],  # dominance with one objective equal
    [(9, 7), (9, 7), (0, 16), (16, 0), (1, 15), (2, 14)],  # duplicates
    [(3, 1), (0, 4), (1, 3), (4, 0), (2, 2), (2, 2)],  # equal distances
    [(2, 200), (8, 0), (0, 800), (1, 300), (-56, -1), (0, 0)],  # ranges that decide the order
    [(1, 1), (0, 8), (2, 0), (0.75, 7), (3, 9), (1.5, 0.5)],  # the same, behind a better front
    [(9, 2), (4, 4), (1, 1), (8, 0), (2, 9), (7, 0)],  # a front that is no count of dominators
    [(0, 8, 0), (8, 0, 2), (1, 7, 8), (4, 4, 4), (6, 1, 1), (2, 5, 3)],  # a third objective
    [(0, 2, 2), (1, 1, 2), (2, 0, 2), (0, 2, 0), (0, 2, 2), (1, 2, 0)],  # many equal values
    [(-3.625, -12), (-3.125, -16), (-3.75, -9), (-3.5, -15), (-4, -8)],  # a short range below 0
    [(3, 1, 1), (2, 2, 7), (4, 5, 5), (7, 6, 2), (0, 4, 8), (1, 8, 4)],  # both ends count
)
BELOW = -100  # A longer input goes on with a front for each member, in steps of this.


def _merit(value: Any) -> Fraction | float:
    """A float stays as it is, since the operator compares it so. What is no number gives NaN."""
    if isinstance(value, int | float):
        return value
    number, _ = read_number(value)
    return math.nan if number is None else Fraction(int(number.p), int(number.q))


@for_references(Lexicase)
class VectorSelections(Selections):
    """Fitness is a tuple of vectors. Picks are read, and their number raised, as for scalars."""

    most_members = 5

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        sign = -1 if self.minimise else 1

        def point(pattern: Sequence[Sequence[float]], place: int) -> tuple[float, ...]:
            values = pattern[place] if place < len(pattern) else [BELOW * place] * len(pattern[0])
            return tuple(sign * value for value in values)

        least = self.least_members
        found = [
            tuple(point(pattern, place) for place in range(size))
            for size in sizes or range(least, max(least, self.most_members) + 1)
            for pattern in (PATTERNS[:1] if size == 1 else PATTERNS)
        ]
        return list(map(list, dict.fromkeys(found)))

    def read(self, given: Input) -> Case:
        rows = read_sequence(given, "fitness")
        fitness = tuple(tuple(read_sequence(row, "a member's fitness")) for row in rows)
        values = [_merit(value) for row in fitness for value in row]
        if not values or len(set(map(len, fitness))) > 1 or any(v != v for v in values):
            raise InputError(
                f"an input is a list of vectors of numbers, all of one length, not {brief(given)}"
            )
        return fitness, self.count or 1

    def sequels(self, case: Case, paths: list[int]) -> Iterator[Case]:
        """Picks depend on one another on most inputs or on none, so one costly pair will do."""
        if not self.paired or paths[-1] ** 2 <= PATHS_FOR_MORE:
            yield from super().sequels(case, paths)

    def run(self, operator: Operator, case: Case) -> Outcome:
        fitness, count = case
        return super().run(operator, (tuple(map(tuple, fitness)), count))

    def points(self, case: Case) -> Points:
        sign = -1 if self.minimise else 1
        return tuple(tuple(sign * _merit(value) for value in row) for row in case[0])

    def _picks(self, select: Callable[[Rng], Picks]) -> Law:
        return walk(Rationals(), select).map(self.arranged)

    def laws(self, case: Case) -> Iterator[GradedLaw]:
        select = partial(self.reference, self.points(case), case[1])
        yield reference_law(lambda _: self._picks(select))

    def marginals(self, case: Case) -> list[Marginal]:
        return Kind.marginals(self, case)


@lru_cache(maxsize=64)  # One input is tried with several counts.
def _law_of_standings(
    points: Points,
    reference: CrowdedSelection,
    flat_gaps: tuple[float, float],
    together: bool = False,
    only: int | None = None,
) -> Law:
    """Equal values are shuffled anew for each objective, or `together` with the population."""
    find = partial(standings, points, reference.scale, reference.duplicates, only=only)
    runs: list[int] = []  # These are the lengths of the runs of equal values.

    def noting(equal: list[int]) -> list[int]:
        runs.append(len(equal))
        return equal

    find(Reading(noting))
    if math.prod(math.perm(length, 2) for length in runs if length > 1) > MAX_SORTS:
        raise LimitError(
            f"the equal values in {brief(points)} can be sorted in too many ways",
            "use a smaller input, or one with fewer equal values",
        )

    def run(rng: Rng) -> Standings:
        arrange: Callable[[list[int]], list[int]] = partial(at_random, rng)
        if together:
            arrange = partial(sorted, key=rng.shuffle(range(len(points))).index)
        return find(Reading(arrange, flat_gaps))

    return walk(Rationals(), run)


@for_references(CrowdedSelection)
class CrowdedSelections(VectorSelections):
    def __init__(self, reference: Any, **options: Any) -> None:
        super().__init__(reference, **options)
        if getattr(reference, "entrants", "") == "without replacement":
            self.least_members = reference.size

    def read(self, given: Input) -> Case:
        case = super().read(given)
        if any(abs(value) == math.inf for row in self.points(case) for value in row):
            raise InputError(
                f"crowding distances need finite fitness, not {brief(given)}",
                "say what should happen there in a reference of your own",
            )
        return case

    def _deciding_front(self, points: Points, count: int) -> int | None:
        """The one front whose distances matter, or None if all do."""
        return None

    def _readings(self, points: Points, count: int) -> Iterator[Law]:
        """The law of the members' standings, under each reading of the definition."""
        only = self._deciding_front(points, count)
        law = partial(_law_of_standings, points, self.reference, only=only)
        for flat_gaps in FLAT_GAPS:
            shuffled = law(flat_gaps)
            yield shuffled
            if len(shuffled) > 1:
                yield from (Law.certain(Rationals(), found) for found in shuffled.outcomes)
                if len(points) <= MAX_SHUFFLED:
                    yield law(flat_gaps, together=True)

    def laws(self, case: Case) -> Iterator[GradedLaw]:
        points = self.points(case)

        @cache
        def picks(found: Standings) -> Law:
            return self._picks(partial(self.reference.picks, points, found, case[1]))

        def law_under(reading: Law) -> GradedLaw:
            return reference_law(lambda _: reading.then(picks))

        return map(law_under, self._readings(points, case[1]))

    def allows(self, case: Case, law: GradedLaw) -> bool:
        """Whether this exact law is right."""
        return law in self.laws(case)

    def advice(self, case: Case, law: GradedLaw) -> str:
        """The changes of one option under which this case would pass."""
        settings = {"minimise": self.minimise, "ordered": self.ordered}
        others = {
            f'{option}="{word}"': type(self)(replace(self.reference, **{option: word}), **settings)
            for option, words in self.reference.conventions.items()
            for word in words
        }
        settings["minimise"] = not self.minimise
        others[f"minimise={not self.minimise}"] = type(self)(self.reference, **settings)
        fitting = []
        for change, kind in others.items():
            with suppress(LimitError):  # The failure is then told without this hint.
                if kind.allows(case, law):
                    fitting.append(change)
        return f"On this input it would pass with {' or '.join(fitting)}." if fitting else ""


def _last_front(points: Points, count: int) -> int:
    """The number of the worst front that has a survivor."""
    return bisect_left(list(accumulate(map(len, fronts(points)))), count)


@lru_cache(maxsize=256)  # A case is asked about when it is judged, and again for the report.
def _possible_survivors(reference: NSGA2Survival, points: Points, count: int) -> list[Picks]:
    """The sets that some reading allows. A shuffle for each objective can give any order."""
    law = partial(_law_of_standings, points, reference, only=_last_front(points, count))
    possible = {found for gaps in FLAT_GAPS for found in law(gaps).outcomes}
    laws = (walk(Rationals(), partial(reference.picks, points, one, count)) for one in possible)
    return sorted({picks for law in laws for picks in law.outcomes})


@for_references(NSGA2Survival)
class Survivals(CrowdedSelections):
    """Where `ties="any"` leaves a choice of survivors, any law on the right choices passes."""

    most_members = 6  # With fewer, counting a point's dominators orders it as its front does.

    def __init__(self, reference: NSGA2Survival, **options: Any) -> None:
        super().__init__(reference, **options)
        self.ordered = self.independent = False
        self.least_members = self.count or 1

    def read(self, given: Input) -> Case:
        case = super().read(given)
        if case[1] > self.size(case):
            raise InputError(f"{case[1]} members cannot survive of the {self.size(case)} given")
        return case

    def sequels(self, case: Case, paths: list[int]) -> Iterator[Case]:
        """Every count up to all the members but one, and all of them on the first few inputs."""
        most = self.size(case) if len(paths) < len(PATTERNS) else self.size(case) - 1
        counts = () if self.count else range(2, most + 1)
        return ((case[0], count) for count in counts)

    def _deciding_front(self, points: Points, count: int) -> int:
        return _last_front(points, count)

    def _choices(self, case: Case) -> list[Picks]:
        return _possible_survivors(self.reference, self.points(case), case[1])

    def is_whole(self, case: Case) -> bool:
        return self.reference.ties != "any" or len(self._choices(case)) == 1

    def laws(self, case: Case) -> Iterator[GradedLaw]:
        return super().laws(case) if self.is_whole(case) else iter(())

    def allows(self, case: Case, law: GradedLaw) -> bool:
        if self.is_whole(case):
            return super().allows(case, law)
        return law.keys() <= set(self._choices(case))

    def witness(self, case: Case, law: GradedLaw) -> Outcome:
        choices = self._choices(case)
        return next((picks for picks in law if picks not in choices), None)

    def property_fault(self, case: Case, law: GradedLaw, false_alarm: float) -> str:
        wrong = self.witness(case, law)
        if wrong is None:
            return ""
        choices = self._choices(case)
        right = " or ".join(map(shown, choices[:SHOWN_CHOICES]))
        if len(choices) > SHOWN_CHOICES:
            right += f" or one of {len(choices) - SHOWN_CHOICES} more"
        return f"it keeps {shown(wrong)}, where it must keep {right}"

    def property_slack(self, case: Case, law: GradedLaw, false_alarm: float) -> float:
        return unseen_chance(law)
