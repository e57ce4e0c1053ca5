"""Selections as libraries have them, to serve as references.

A model's selection draws each parent independently from a population without order. Libraries
also break ties by position, or make picks that depend on one another. So a law here is that of a
tuple of places in a list.
"""

from __future__ import annotations

from abc import abstractmethod
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import accumulate, pairwise, permutations
from typing import ClassVar

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import InputError, UnknownWord
from eaexact.operators.parts import Reference
from eaexact.operators.problems import Fitness
from eaexact.operators.selection import DistinctTournament, RisingRank, Selection, Tournament
from eaexact.operators.spaces import Table
from eaexact.paths.rng import Rng
from eaexact.paths.walker import walk
from eaexact.probability.law import Law
from eaexact.values.reading import read_integer

Values = Sequence[Fraction]
Picks = tuple[int, ...]  # These are places in the population.
TIES = ("random", "first", "last")
ENTRANTS = ("with replacement", "without replacement", "permutations")
WHEELS = ("any", "population", "sorted")
MAX_PERMUTED = 5  # Every order of a wheel is tried up to so many members, which have 120.


def _check(what: str, word: str, known: Sequence[str]) -> None:
    if word not in known:
        raise UnknownWord(what, word, known)


@dataclass(frozen=True)
class Conventional:
    """A reference with options that each name one of a few conventions."""

    conventions: ClassVar[dict[str, Sequence[str]]] = {}  # These are the words of each option.

    def __post_init__(self) -> None:
        for option, known in self.conventions.items():
            _check(option, getattr(self, option), known)


def _worst_first(fitness: Values, ties: str) -> list[int]:
    """The places by rising fitness, where the "first" or the "last" of equals is the fittest."""
    return sorted(range(len(fitness)), key=lambda i: (fitness[i], i if ties == "last" else -i))


def _untied(fitness: Values, ties: str) -> Values:
    """Fitness in the same order, in which the first or the last of equals is the fittest."""
    if ties == "random":
        return fitness
    ranks = {member: Fraction(rank) for rank, member in enumerate(_worst_first(fitness, ties))}
    return [ranks[member] for member in range(len(fitness))]


def one_pick(ar: Arithmetic, selection: Selection, fitness: Values) -> Law:
    """The place in the population of one selected member."""
    selection.check(fitness, len(fitness))
    members = tuple((place, 1) for place in range(len(fitness)))
    return selection.type_law(ar, Table(Fitness(tuple(fitness))), members)


def independent(pick: Law, count: int) -> Law:
    """The law of a tuple of so many independent picks."""
    picks = pick.map(lambda place: (place,))
    return reduce(lambda law, _: law.combine(picks, tuple.__add__), range(1, count), picks)


def dealt_hands(members: int, size: int, count: int, rng: Rng) -> list[list[int]]:
    """Shuffled copies of the population make a deck, which is dealt into `count` hands."""
    needed = count * size
    deck: list[int] = []
    while len(deck) < needed:
        deck += rng.sample(range(members), min(members, needed - len(deck)))
    return [deck[start : start + size] for start in range(0, needed, size)]


class SelectionVariant(Reference):
    """A selection of several members from a population that has an order."""

    ordered = True  # Whether the order of the picks is part of the law.
    ties: str

    @property
    def independent(self) -> bool:
        """Whether the picks are independent of one another."""
        return True

    @property
    def least_members(self) -> int:
        """An operator may well refuse a smaller population."""
        return 1

    @abstractmethod
    def law(self, ar: Arithmetic, fitness: Values, count: int) -> Law:
        """The law of the places of the selected members.

        Args:
            ar: The arithmetic.
            fitness: That of each member, in the population's order.
            count: How many are selected.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> from eaexact.testing import LinearRank
        >>> dict(LinearRank().law(Rationals(), [Fraction(7), Fraction(9)], 1).items())
        {(0,): 1/3, (1,): 2/3}
        """

    def for_models(self) -> Selection:
        """The same selection as a model takes it, or a refusal that says why there is none."""
        if not self.independent:
            why = "its picks depend on one another, and a model draws each parent independently"
        elif self.ties != "random":
            why = "it breaks ties by position, and a model's population has no order"
        else:
            return self.pick()
        raise InputError(f"{self} cannot be a model's selection", why)

    def pick(self) -> Selection:
        """Where the picks are independent, one of them, with ties broken at random."""
        raise InputError(f"{self} has no single pick")


@dataclass(frozen=True)
class TournamentVariant(SelectionVariant):
    """Each pick is the fittest of a few entrants.

    Args:
        size: The entrants of one tournament.
        entrants: They are drawn "with replacement", or "without replacement" (all, if there are
            too few), or are dealt to one tournament after another from "permutations" of the
            population.
        ties: Among equals a "random" one wins, or the "first" or "last" in the population.

    >>> import random
    >>> from eaexact.testing import TournamentVariant, assert_law
    >>> def duel(fitness, count):
    ...     return [max(random.sample(range(len(fitness)), 2), key=fitness.__getitem__)]
    >>> assert_law(duel, TournamentVariant(2, "without replacement"), [[1, 3, 2]], count=1).grade
    'exact'
    """

    size: int = 2
    entrants: str = "with replacement"
    ties: str = "random"

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", read_integer(self.size, "tournament_size", 1, 10_000))
        _check("entrants", self.entrants, ENTRANTS)
        _check("ties", self.ties, TIES)

    @property
    def independent(self) -> bool:
        """Tournaments that are dealt from one permutation cannot share an entrant."""
        return self.entrants != "permutations"

    @property
    def least_members(self) -> int:
        """Distinct entrants need so many members."""
        return self.size if self.entrants == "without replacement" else 1

    def law(self, ar: Arithmetic, fitness: Values, count: int) -> Law:
        fitness = _untied(fitness, self.ties)
        if self.entrants == "permutations":
            return walk(ar, lambda rng: self._dealt(fitness, count, rng))
        return independent(one_pick(ar, self.pick(), fitness), count)

    def pick(self) -> Selection:
        distinct = self.entrants == "without replacement"
        return DistinctTournament(self.size) if distinct else Tournament(self.size)

    def _dealt(self, fitness: Values, count: int, rng: Rng) -> tuple[int, ...]:
        """One run, in which the fittest of each hand wins."""
        hands = dealt_hands(len(fitness), self.size, count, rng)
        bests = [max(fitness[place] for place in hand) for hand in hands]
        return tuple(
            rng.choice([place for place in hand if fitness[place] == best])
            for hand, best in zip(hands, bests, strict=True)
        )


@dataclass(frozen=True)
class LinearRank(SelectionVariant):
    """In proportion to rank, from 1 for the worst, in a population of any size.

    Args:
        ties: Equals get their ranks at "random", or the "first" or "last" of them gets the highest.

    >>> import random
    >>> from eaexact.testing import LinearRank, assert_law
    >>> def rank(fitness, count):
    ...     order = sorted(range(len(fitness)), key=fitness.__getitem__)
    ...     return random.choices(order, range(1, len(order) + 1), k=count)
    >>> assert_law(rank, LinearRank("last"), [[5, 1, 5]]).grade
    'exact'
    """

    ties: str = "random"

    def __post_init__(self) -> None:
        _check("ties", self.ties, TIES)

    def law(self, ar: Arithmetic, fitness: Values, count: int) -> Law:
        return independent(one_pick(ar, self.pick(), _untied(fitness, self.ties)), count)

    def pick(self) -> Selection:
        return RisingRank()


@dataclass(frozen=True)
class Truncation(SelectionVariant):
    """The fittest members, each once, with no chance involved. Past the worst it starts again.

    Args:
        ties: The "first" or the "last" of equals is taken before the others.

    >>> from eaexact.testing import Truncation, assert_law
    >>> def best(fitness, count):
    ...     return sorted(range(len(fitness)), key=lambda place: -fitness[place])[:count]
    >>> assert_law(best, Truncation("first"), [[5, 1, 5]]).grade
    'exact'
    """

    ties: str = "first"
    ordered = False
    independent = False

    def __post_init__(self) -> None:
        _check("ties", self.ties, TIES[1:])

    def law(self, ar: Arithmetic, fitness: Values, count: int) -> Law:
        best = _worst_first(fitness, self.ties)[::-1]
        return Law.certain(ar, tuple(best[i % len(best)] for i in range(count)))


@dataclass(frozen=True)
class Universal(SelectionVariant):
    """Stochastic universal sampling: one spin of a roulette wheel with evenly spaced pointers.

    Args:
        wheel: The order of the members round the wheel, on which the joint law depends: that of
            the "population", or "sorted" by fitness, or "any" (every order of up to five members,
            and those two beyond that).

    >>> import random
    >>> from bisect import bisect
    >>> from itertools import accumulate
    >>> from eaexact.testing import Universal, assert_law
    >>> def spin(fitness, count):
    ...     ends, start = list(accumulate(fitness)), random.random()
    ...     return [bisect(ends, (start + i) * ends[-1] / count) for i in range(count)]
    >>> assert_law(spin, Universal("population"), [[1, 3, 2]]).grade
    'exact'
    """

    wheel: str = "any"
    ordered = False
    independent = False

    def __post_init__(self) -> None:
        _check("wheel", self.wheel, WHEELS)

    def law(self, ar: Arithmetic, fitness: Values, count: int) -> Law:
        return self.spin(ar, fitness, count, next(self.orders(fitness)))

    def orders(self, fitness: Values) -> Iterator[Sequence[int]]:
        """The orders of the places that `wheel` allows, the likeliest first."""
        places = range(len(fitness))
        if self.wheel != "sorted":
            yield places
        if self.wheel == "population":
            return
        yield _worst_first(fitness, "first")
        yield _worst_first(fitness, "last")
        if len(places) <= MAX_PERMUTED:
            rising = sorted(fitness)
            for order in permutations(places):
                if self.wheel == "any" or [fitness[place] for place in order] == rising:
                    yield order

    @staticmethod
    def spin(ar: Arithmetic, fitness: Values, count: int, order: Sequence[int]) -> Law:
        """The law of the picks on a wheel in this order.

        In units of their spacing, the pointers are at u, u + 1, ... for a uniform u in [0, 1). The
        picks change only where u passes the fractional part of the end of a member's arc. So each
        stretch between such points gives one outcome, with its length as the probability.
        """
        spacing = sum(fitness, Fraction(0)) / count
        ends = [end / spacing for end in accumulate(fitness[place] for place in order)]
        breaks = sorted({Fraction(0), Fraction(1), *(end % 1 for end in ends)})

        def picks(start: Fraction) -> tuple[int, ...]:
            return tuple(order[bisect(ends, start + i)] for i in range(count))

        return Law.of(ar, ((picks(low), high - low) for low, high in pairwise(breaks)))
