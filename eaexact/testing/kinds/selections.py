"""Testing a selection: `operator(fitness, count)` gives the places of `count` members."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import InputError, brief
from eaexact.operators.selection import Proportional, Rank, Selection
from eaexact.operators.supplied import dependable
from eaexact.probability.law import Law
from eaexact.testing.intercept.thresholds import read_number
from eaexact.testing.kinds.kind import (
    Input,
    Kind,
    Marginal,
    Operator,
    for_references,
    reference_law,
)
from eaexact.testing.outcomes import (
    ROUNDING,
    GradedLaw,
    Outcome,
    Raised,
    Unusable,
    as_outcome,
    shown,
)
from eaexact.testing.references import Picks, SelectionVariant, Universal, independent, one_pick
from eaexact.testing.statistics import alarm_level, deviation
from eaexact.values.reading import read_integer, read_sequence

Case = tuple[tuple[Any, ...], int]  # The fitness, in the user's own numbers, and the count.

# More picks are tried while their paths are expected to stay below these, which keeps a check
# quick. Two picks are allowed the most, since they are the fewest that can show a dependence.
PATHS_FOR_FIRST_PAIR = 20_000
PATHS_FOR_PAIR = 1000
PATHS_FOR_MORE = 100
MAX_PICKS = 5
MAX_EXPONENT = 20  # This power of 2 is already too many outcomes, so no higher one is computed.


def fitness_vectors(size: int) -> list[list[Any]]:
    """Default inputs, in and out of order, with ties, zeros, negatives and fractions."""
    if size == 1:
        return [[1]]
    if size == 2:
        whole = [[1, 2], [2, 1], [1, 1], [0, 1], [1, 0], [0, 0], [0, -1], [-1, 1], [-2, -1]]
        return [*whole, [0.25, 0.5]]
    patterns: list[tuple[int, ...]] = [(2, 7, 1, 4, 3), (2, 1, 2), (1, 1, 3, 3)]
    if size <= 4:
        patterns += [(3, 0, 1, 0), (1,), (1, -2, 0, 3)]
    rising = tuple(range(1, size + 1))
    repeated = [(pattern * size)[:size] for pattern in patterns]
    return [list(vector) for vector in dict.fromkeys([rising, *repeated])]


@for_references(Selection, SelectionVariant)
class Selections(Kind[Case]):
    name = "selection"
    arguments = ("fitness", "count")
    options = ("count", "minimise", "ordered")

    def __init__(
        self,
        reference: Selection | SelectionVariant,
        count: int | None = None,
        minimise: bool = False,
        ordered: bool = True,
    ) -> None:
        super().__init__(dependable(reference))
        self.count = None if count is None else read_integer(count, "count", 1)
        self.minimise = minimise
        variant = reference if isinstance(reference, SelectionVariant) else None
        self.ordered = ordered and (variant.ordered if variant else True)
        self.independent = variant.independent if variant else True
        self.least_members = variant.least_members if variant else 1
        self.paired = False  # Whether two picks have been considered on some input.

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        if not sizes and isinstance(self.reference, Rank):
            sizes = [len(self.reference.weights)]
        least = self.least_members
        sizes = sizes or range(least, max(least, 5) + 1)
        return [vector for size in sizes for vector in fitness_vectors(size)]

    def read(self, given: Input) -> Case:
        fitness = tuple(read_sequence(given, "fitness"))
        if not fitness or any(read_number(value)[0] is None for value in fitness):
            raise InputError(f"an input of a selection is a list of numbers, not {brief(given)}")
        return fitness, self.count or 1

    def sequels(self, case: Case, paths: list[int]) -> Iterator[Case]:
        """More picks, for as long as their joint law is cheap.

        Each pick is expected to multiply the paths as the last did. A sampled case has no paths:
        it gets a second pick and no third.
        """
        if self.count:
            return
        fitness, _ = case
        for count in range(2, min(len(fitness), MAX_PICKS) + 1):
            if count == 2:
                most = PATHS_FOR_PAIR if self.paired else PATHS_FOR_FIRST_PAIR
                self.paired = True
                cheap = paths[-1] ** 2 <= most
            else:
                cheap = 0 < paths[-1] ** 2 / max(1, paths[-2]) <= PATHS_FOR_MORE
            if not cheap:
                return
            yield fitness, count

    def lacks_sequels(self, cases: Sequence[Case]) -> bool:
        """Single picks do not show how several depend on one another."""
        counts = {count for fitness, count in cases if len(fitness) > 1}
        return not self.count and counts == {1}

    def size(self, case: Case) -> int:
        return len(case[0])

    def is_trivial(self, case: Case) -> bool:
        return self.size(case) == 1

    def describe(self, case: Case) -> str:
        fitness, count = case
        return f"fitness {list(fitness)}, choosing {count}"

    def run(self, operator: Operator, case: Case) -> Outcome:
        fitness, count = case
        result = as_outcome(operator(list(fitness), count))
        listed = result if isinstance(result, tuple) else (result,)
        # A column of places, as some libraries give, has each in a row of its own.
        places = tuple(p[0] if isinstance(p, tuple) and len(p) == 1 else p for p in listed)
        if any(type(place) is not int for place in places):
            raise Unusable(
                "the reference is a selection, so the operator must give places in the "
                f"population, as [2, 0], not {brief(result)}"
            )
        return self.arranged(places)

    def arranged(self, places: Picks) -> Picks:
        return places if self.ordered else tuple(sorted(places))

    def _merit(self, case: Case) -> list[Fraction]:
        """The fitness as fractions, of which the greater is the better."""
        values = [Exact.of(read_number(value)[0]) for value in case[0]]
        return [-value if self.minimise else value for value in values]

    def _law(self, ar: Arithmetic, merit: list[Fraction], count: int) -> Law:
        if isinstance(self.reference, Selection):
            return independent(one_pick(ar, self.reference, merit), count)
        return self.reference.law(ar, merit, count)

    def _arranged_law(self, make: Callable[[Arithmetic], Law]) -> GradedLaw:
        return reference_law(lambda ar: make(ar).map(self.arranged))

    def is_whole(self, case: Case) -> bool:
        """The textbook is silent where there are no weights to choose in proportion to."""
        fitness, _ = case
        if not isinstance(self.reference, Proportional | Universal):
            return True
        return not self.minimise and min(fitness) >= 0 and any(fitness)

    def laws(self, case: Case) -> Iterator[GradedLaw]:
        if not self.is_whole(case):
            return
        fitness, count = case
        merit = self._merit(case)
        makers: Iterable[Callable[[Arithmetic], Law]]
        if isinstance(self.reference, Universal):
            orders = self.reference.orders(merit)
            makers = (partial(Universal.spin, fitness=merit, count=count, order=o) for o in orders)
        else:
            makers = [partial(self._law, merit=merit, count=count)]
        doubtful = any(read_number(value)[1] for value in fitness)
        for law in map(self._arranged_law, makers):
            law.rounded |= doubtful
            yield law

    def property_slack(self, case: Case, law: GradedLaw, false_alarm: float) -> float:
        """How far two members' shares of the picks may seem to differ when they do not."""
        if law.grade == "sampled":
            # Hoeffding's bound holds on both sides of each member's share, and two shares differ.
            return 2 * deviation(law.runs, alarm_level(false_alarm, 2 * self.size(case)))
        return float(law.unexplored + (ROUNDING if law.rounded else 0))

    def property_fault(self, case: Case, law: GradedLaw, false_alarm: float) -> str:
        """It must give as many members as asked, treat equals alike, never prefer the worse of
        two, and prefer the best to the worst."""
        _, count = case
        merit = self._merit(case)
        places = range(len(merit))
        for outcome in law:
            if isinstance(outcome, Raised) or len(outcome) != count or set(outcome) - {*places}:
                return f"it must give {count} of the members, not {shown(outcome)}"
        slack = self.property_slack(case, law, false_alarm)
        shares = [sum(p * picks.count(i) for picks, p in law.items()) / count for i in places]
        for better, worse in product(places, places):
            gain = shares[better] - shares[worse]
            if merit[better] == merit[worse] and gain > slack:
                return (
                    f"it must treat equals alike, but member {better} gets {shares[better]} of "
                    f"the picks and member {worse} gets {shares[worse]}"
                )
            extreme = merit[better] == max(merit) and merit[worse] == min(merit)
            if merit[better] > merit[worse] and (gain < -slack or (extreme and gain <= -slack)):
                return (
                    f"it must favour the better, but member {worse} gets "
                    f"{shares[worse]} of the picks and the better member {better} gets "
                    f"{shares[better]}"
                )
        return ""

    def advice(self, case: Case, law: GradedLaw) -> str:
        if self.is_whole(case) or self.minimise:
            return ""
        return "If such fitness never occurs, leave it out with where= or inputs=."

    def outcome_count(self, case: Case) -> float:
        members = self.size(case)
        _, count = case
        if getattr(self.reference, "entrants", "") == "permutations":  # Every deal is walked.
            decks, rest = divmod(count * self.reference.size, members)
            return math.factorial(members) ** min(decks, MAX_EXPONENT) * math.perm(members, rest)
        if self.independent and self.is_whole(case):
            return members ** min(count, MAX_EXPONENT)
        return 1  # Truncation and one spin of a wheel have few, and where no law is none is listed.

    def marginals(self, case: Case) -> list[Marginal]:
        """Independent picks each have the law p of one, and two are equal with the sum of p^2."""
        if not (self.ordered and self.independent):
            return super().marginals(case)
        _, count = case
        one = reference_law(partial(self._law, merit=self._merit(case), count=1))

        def pick(index: int, picks: Picks) -> Picks:
            return picks[index : index + 1]

        found = [Marginal("the number of picks", len, GradedLaw({count: Fraction(1)}, "exact"))]
        found += [Marginal(f"pick {i}", partial(pick, i), one) for i in range(count)]
        if count > 1:
            equal = sum((p * p for p in one.values()), Fraction(0))
            chances = {key: p for key, p in ((True, equal), (False, 1 - equal)) if p}
            found.append(
                Marginal(
                    "the first two picks being equal",
                    lambda picks: pick(0, picks) == pick(1, picks),
                    GradedLaw(chances, "exact"),
                )
            )
        return found
