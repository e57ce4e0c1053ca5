"""Selections on several objectives, to serve as references.

Each is a function `(fitness, count, rng)`, as a user's own reference is, and may be called from
one. The fitness has a vector for each member, in which higher is better.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import combinations

from eaexact.errors import InputError, LimitError
from eaexact.operators.parts import set_fields
from eaexact.paths.rng import Rng
from eaexact.testing.crowding import (
    DUPLICATES,
    SCALES,
    Points,
    Reading,
    Standing,
    standings,
    undominated,
)
from eaexact.testing.references import ENTRANTS, TIES, Conventional, Picks, dealt_hands
from eaexact.values.reading import read_integer

Standings = tuple[Standing, ...]

MAX_WAYS = 20_000  # With more ways to break a tie among survivors, they are not listed.


@dataclass(frozen=True)
class Lexicase:
    """For each pick, the objectives are taken in random order, and only the best on each stay.

    One of those who stay to the end is picked uniformly. Fitness may be infinite.

    >>> import random
    >>> from eaexact.testing import Lexicase, assert_law
    >>> def lexicase(fitness, count):
    ...     cases = random.sample(range(2), 2)
    ...     return [max(range(len(fitness)), key=lambda i: [fitness[i][case] for case in cases])]
    >>> assert_law(lexicase, Lexicase(), [[(0, 2), (1, 1), (1, 0)]], count=1).grade
    'exact'
    """

    def __call__(self, fitness: Points, count: int, rng: Rng) -> Picks:
        everyone = tuple(range(len(fitness)))
        return tuple(rng.draw(self._pick, fitness, everyone) for _ in range(count))

    def _pick(self, fitness: Points, left: Picks, rng: Rng) -> int:
        """An objective on which those left are equal can remove no one, now or later. That holds
        of all that were taken, so the next that matters is uniform among the others."""
        columns = zip(*fitness, strict=True)
        telling = [column for column in columns if len({column[place] for place in left}) > 1]
        if not telling:
            return rng.choice(left)
        column = rng.choice(telling)
        best = max(column[place] for place in left)
        return rng.draw(self._pick, fitness, tuple(i for i in left if column[i] == best))


def at_random(rng: Rng, equal: list[int]) -> list[int]:
    """Equal values in a random order. Only its ends are drawn, as those between have no gap."""
    ends = rng.sample(equal, min(2, len(equal)))
    return ends[:1] + [place for place in equal if place not in ends] + ends[1:]


@dataclass(frozen=True)
class CrowdedSelection(Conventional):
    """A selection that prefers the better front, and within it the greater crowding distance.

    Args:
        scale: A gap between neighbours is divided by the objective's range in the "front" or in
            the "population", or by "none".
        duplicates: Copies of a point are sorted "apart", as neighbours of one another. Or the
            distances are found among distinct points, and then all copies but one get "zero", or
            the distance is "shared" by all.
    """

    _: KW_ONLY
    scale: str = "front"
    duplicates: str = "apart"
    conventions = {"scale": SCALES, "duplicates": DUPLICATES}

    def __call__(self, fitness: Points, count: int, rng: Rng) -> Picks:
        found = standings(fitness, self.scale, self.duplicates, Reading(partial(at_random, rng)))
        return self.picks(fitness, found, count, rng)

    @abstractmethod
    def picks(self, fitness: Points, found: Standings, count: int, rng: Rng) -> Picks:
        """The selection itself, once each member's front and distance have been found."""


@dataclass(frozen=True)
class CrowdedTournament(CrowdedSelection):
    """Each pick is the least crowded of those entrants that are in the best front.

    Args:
        size: The entrants of one tournament.
        entrants: They are drawn "with replacement" or "without replacement", or are dealt from
            "permutations", as in `TournamentVariant`.
        ties: Among equals a "random" one wins, or the "first" or "last" in the population.
        compare: Entrants are first compared by their "front", or by "dominance" among themselves.
            Then one from a worse front can win, if no other entrant dominates it.

    >>> import random
    >>> from eaexact.testing import CrowdedTournament, assert_law
    >>> def duel(fitness, count):
    ...     return [max(random.choices([0, 1], k=2), key=fitness.__getitem__)]
    >>> assert_law(duel, CrowdedTournament(2), [[(1, 1), (1, 2)]], count=1).grade
    'exact'
    """

    size: int = 2
    entrants: str = "with replacement"
    ties: str = "random"
    compare: str = "front"
    conventions = {
        **CrowdedSelection.conventions,
        "entrants": ENTRANTS,
        "ties": TIES,
        "compare": ("front", "dominance"),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, size=read_integer(self.size, "tournament_size", 1, 10_000))

    def picks(self, fitness: Points, found: Standings, count: int, rng: Rng) -> Picks:
        if self.entrants == "permutations":
            hands = dealt_hands(len(fitness), self.size, count, rng)
            return tuple(self._winner(fitness, found, hand, rng) for hand in hands)
        return tuple(rng.draw(self._pick, fitness, found) for _ in range(count))

    def _pick(self, fitness: Points, found: Standings, rng: Rng) -> int:
        members = len(fitness)
        if self.entrants == "with replacement":
            return self._winner(fitness, found, rng.several(self.size, _anyone, members), rng)
        hand = rng.sample(range(members), min(self.size, members))
        return self._winner(fitness, found, hand, rng)

    def _winner(self, fitness: Points, found: Standings, hand: Sequence[int], rng: Rng) -> int:
        if self.compare == "dominance":
            left = undominated(fitness, hand)
        else:
            height = max(found[place].height for place in hand)
            left = [place for place in hand if found[place].height == height]
        distance = max(found[place].distance for place in left)
        tied = [place for place in left if found[place].distance == distance]
        if self.ties == "random":
            return rng.choice(tied)
        return min(tied) if self.ties == "first" else max(tied)


def _anyone(members: int, rng: Rng) -> int:
    return rng.integer(members)


@dataclass(frozen=True)
class NSGA2Survival(CrowdedSelection):
    """Whole fronts survive while they fit, and then the least crowded members of the next.

    The order of the survivors does not count.

    Args:
        ties: Among equals, "any" may survive, by any rule or chance. Or those who do are "random",
            or the "first" or "last" in the population. Called as a function, "any" is "random".

    >>> from eaexact.testing import NSGA2Survival, assert_law
    >>> front = [(0, 10), (1, 6), (2, 5), (10, 0)]
    >>> assert_law(lambda fitness, count: [3, 0, 2], NSGA2Survival(), [front], count=3).grade
    'exact'
    """

    ties: str = "any"
    conventions = {**CrowdedSelection.conventions, "ties": ("any", *TIES)}

    def picks(self, fitness: Points, found: Standings, count: int, rng: Rng) -> Picks:
        if not 1 <= count <= len(found):
            raise InputError(f"{count} members cannot survive of {len(found)}")
        worst_kept = sorted(found)[-count]
        better = [place for place, standing in enumerate(found) if standing > worst_kept]
        tied = [place for place, standing in enumerate(found) if standing == worst_kept]
        return tuple(sorted([*better, *self._among(tied, count - len(better), rng)]))

    def _among(self, tied: list[int], room: int, rng: Rng) -> Sequence[int]:
        if self.ties == "first":
            return tied[:room]
        if self.ties == "last":
            return tied[-room:]
        if math.comb(len(tied), room) > MAX_WAYS:
            raise LimitError(
                f"there are too many ways to keep {room} of {len(tied)} equal members",
                "use a smaller input",
            )
        return rng.choice(list(combinations(tied, room)))
