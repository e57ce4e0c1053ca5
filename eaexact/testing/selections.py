"""Testing a selection: `operator(fitness, count)` gives the places of `count` members."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.reading import read_integer, read_list
from eaexact.errors import InputError, brief
from eaexact.laws.law import Law
from eaexact.operators.selection import Proportional, Rank, Selection
from eaexact.testing.kinds import Kind, Maker, Margin, numbers
from eaexact.testing.outcomes import GradedLaw, Raised, Unusable, frozen, shown
from eaexact.testing.references import Universal, independent, one_pick
from eaexact.testing.uniform import read_number

Case = tuple[tuple[Any, ...], int]


def fitness_vectors(size: int) -> list[list[int]]:
    """In and out of order, with ties, zeros and negatives."""
    if size == 2:
        return [[1, 2], [2, 1], [1, 1], [0, 1], [1, 0], [0, 0], [0, -1], [-1, 1], [-2, -1]]
    rising = list(range(1, size + 1))
    patterns = [(2, 7, 1, 4, 3), (2, 1, 2), (1, 1, 3, 3), (3, 0, 1, 0), (1,), (1, -2, 0, 3)]
    repeated = [[pattern[i % len(pattern)] for i in range(size)] for pattern in patterns]
    vectors = [rising, *repeated[: 3 if size > 4 else None]]
    return [list(vector) for vector in dict.fromkeys(map(tuple, vectors))]


class Selections(Kind):
    name = "selection"

    def __init__(
        self, reference: Any, count: int | None = None, minimise: bool = False, ordered: bool = True
    ) -> None:
        super().__init__(reference)
        self.count = None if count is None else read_integer(count, "count", 1)
        self.minimise, self.ordered = minimise, ordered and getattr(reference, "ordered", True)

    def inputs(self, sizes: Sequence[int] | None) -> list[Any]:
        fixed = [len(self.reference.weights)] if isinstance(self.reference, Rank) else None
        return [
            vector for size in sizes or fixed or (2, 3, 4, 5) for vector in fitness_vectors(size)
        ]

    def cases(self, given: Any, paths: list[int]) -> Iterator[Case]:
        """One pick, and then more for as long as their joint law is cheap."""
        fitness = tuple(read_list(given, "fitness"))
        if not fitness or any(read_number(value)[0] is None for value in fitness):
            raise InputError(f"an input of a selection is a list of numbers, not {brief(given)}")
        yield fitness, self.count or 1
        for count in () if self.count else range(2, len(fitness) + 1):
            expected = paths[-1] ** 2 / max(1, paths[-2] if count > 2 else 1)
            if count == 2:  # always if it is sampled, and at greater cost on the first input
                cheap = expected <= (20_000 if len(paths) == 1 else 1000)
            else:
                cheap = 0 < expected <= 100 and count <= 5
            if not cheap:
                return
            yield fitness, count

    def describe(self, case: Case) -> str:
        return f"fitness {list(case[0])}, choosing {case[1]}"

    def run(self, operator: Callable[..., Any], case: Case) -> Hashable:
        result = frozen(operator(list(case[0]), case[1]))
        listed = result if isinstance(result, tuple) else (result,)
        places = [p[0] if isinstance(p, tuple) and len(p) == 1 else p for p in listed]
        if any(type(place) is not int for place in places):
            raise Unusable(
                f"a selection must give places in the population, as [2, 0], not {brief(result)}"
            )
        return self.arranged(tuple(places))

    def arranged(self, places: tuple[int, ...]) -> tuple[int, ...]:
        return places if self.ordered else tuple(sorted(places))

    def _merit(self, case: Case) -> list[Fraction]:
        values: list[Any] = [read_number(value)[0] for value in case[0]]
        return [Fraction(int(v.p), int(v.q)) * (-1 if self.minimise else 1) for v in values]

    def _law(self, ar: Arithmetic, merit: list[Fraction], count: int) -> Law:
        if isinstance(self.reference, Selection):
            return independent(one_pick(ar, self.reference, merit), count)
        return self.reference.law(ar, merit, count)

    def _is_open(self, merit: list[Fraction]) -> bool:
        """Whether the textbook is silent, there being no weights to choose in proportion to."""
        weighs = isinstance(self.reference, Proportional | Universal)
        return weighs and (self.minimise or min(merit) < 0 or not any(merit))

    def laws(self, case: Case) -> Iterator[GradedLaw]:
        merit, count = self._merit(case), case[1]
        if self._is_open(merit):
            return
        makers: Any = [partial(self._law, merit=merit, count=count)]
        if isinstance(self.reference, Universal):
            orders = self.reference.orders(merit)
            makers = (partial(Universal.spin, fitness=merit, count=count, order=o) for o in orders)
        for make in makers:
            law = numbers(partial(self._arranged_law, make))
            law.rounded |= any(read_number(value)[1] for value in case[0])
            yield law

    def _arranged_law(self, make: Maker, ar: Arithmetic) -> Law:
        return make(ar).map(self.arranged)

    def open_fault(self, case: Case, law: GradedLaw, slack: float) -> str:
        """It may refuse. Otherwise it must give as many members as asked, and favour the better."""
        merit, count = self._merit(case), case[1]
        if all(isinstance(outcome, Raised) for outcome in law):
            return ""
        places = range(len(merit))
        for outcome in law:
            if (
                isinstance(outcome, Raised)
                or len(outcome) != count
                or not all(p in places for p in outcome)
            ):
                return (
                    f"it must give {count} of the members or refuse, but can give {shown(outcome)}"
                )
        shares = [sum(p * picks.count(i) for picks, p in law.items()) / count for i in places]
        for better, worse in product(places, places):
            gain = shares[better] - shares[worse]
            extreme = (merit[better], merit[worse]) == (max(merit), min(merit))
            if merit[better] > merit[worse] and (gain < -slack or (extreme and gain <= -slack)):
                return (
                    f"it must favour the better or refuse, but member {worse} gets "
                    f"{shares[worse]} of the picks and the better member {better} gets "
                    f"{shares[better]}"
                )
        return ""

    def outcomes(self, case: Case) -> float:
        members, count = len(case[0]), case[1]
        if getattr(self.reference, "entrants", "") == "permutations":  # every deal is walked
            whole, rest = divmod(count * self.reference.size, members)
            return math.factorial(members) ** min(whole, 20) * math.perm(members, rest)
        return (
            members ** min(count, 20)
            if self._separate and not self._is_open(self._merit(case))
            else 1
        )

    @property
    def _separate(self) -> bool:
        return getattr(self.reference, "independent", True)

    def margins(self, case: Case) -> list[Margin]:
        if not (self.ordered and self._separate):
            return super().margins(case)
        merit, count = self._merit(case), case[1]
        one = numbers(partial(self._law, merit=merit, count=1))
        again = sum((p * p for p in one.values()), Fraction(0))
        repeat = GradedLaw({k: p for k, p in ((True, again), (False, 1 - again)) if p}, "exact")
        found = [Margin("the number of picks", len, GradedLaw({count: Fraction(1)}, "exact"))]
        found += [Margin(f"pick {i}", lambda o, i=i: o[i : i + 1], one) for i in range(count)]  # type: ignore[misc]
        return found + [
            Margin("the first two picks being equal", lambda o: o[:1] == o[1:2], repeat)
        ] * (count > 1)
