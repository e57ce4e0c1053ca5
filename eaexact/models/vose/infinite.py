"""Vose's infinite population, as described in Motoki (2010), Section 2.2.

Its proportions move by the map G, the law of one child. G is the exact mean of one generation from
any finite population. Its iterates are the limit of large populations, and are not the means of
later generations at any finite size.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.driver.driver import Numbers, check_keywords
from eaexact.errors import InputError
from eaexact.models.boltzmann import BoltzmannTournament
from eaexact.models.derived import Columns, Derived, DerivedTrace, Times
from eaexact.models.genetic import GeneticAlgorithm
from eaexact.models.recurrences import Name
from eaexact.models.vose.fixed_points import FixedPoint, FixedPoints, Search
from eaexact.models.vose.maps import Breeding, MeanFieldMap, Tournaments
from eaexact.values.expressions import sign
from eaexact.values.reading import read_weights, total


@dataclass(frozen=True, eq=False)
class InfinitePopulation(Derived):
    """The limit of a model as its population grows. It has no target.

    Args:
        model: A `GeneticAlgorithm` or a `BoltzmannTournament`. The expected proportions of its
            start are generation 0.

    >>> import eaexact as ea
    >>> growth = ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2))
    >>> growth.trace(3).proportions
    [Fraction(1, 9), Fraction(8, 9)]
    """

    def __post_init__(self) -> None:
        if not isinstance(self.model, GeneticAlgorithm | BoltzmannTournament):
            kind = type(self.model).__name__
            raise InputError(f"the infinite population is of algorithm=ga or bts, not of {kind}")
        for key in ("absorb", "elites", "steady_state"):
            if getattr(self.model, key, False):
                raise InputError(f"{key} conflicts with an infinite population", "leave it out")

    @property
    def quantities(self) -> tuple[str, ...]:
        """What a trace can show."""
        return ("proportions", "pressure") if self._map is Breeding else ("proportions",)

    @property
    def space(self) -> str:
        return self.model.space.replace("populations", "proportions")

    @property
    def description(self) -> str:
        return "the infinite-population model, not the exact model"

    @property
    def _map(self) -> type[MeanFieldMap]:
        return Breeding if isinstance(self.model, GeneticAlgorithm) else Tournaments

    def trace(self, generations: int | Iterable[int], **numbers: Unpack[Numbers]) -> DerivedTrace:
        """Quantities by generation.

        Args:
            generations: One generation, or several. Generation 0 is the start.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).trace(0).pressure
        [Fraction(2, 3), Fraction(4, 3)]
        """
        return DerivedTrace(self, generations, **numbers)

    def follow(self, ar: Arithmetic, times: Times, names: tuple[Name, ...]) -> Columns:
        return self._map.follow(ar, self.model, times, names)

    def fixed_point(
        self, near: Iterable[Any] | None = None, **numbers: Unpack[Numbers]
    ) -> FixedPoint:
        """A proved fixed point: exact if it is seen to be rational, and else certified digits.

        Args:
            near: The proportions to search from; by default, those that the start leads to.
            **numbers: `digits=D` or `float=True`.

        >>> import eaexact as ea
        >>> ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).fixed_point()
        FixedPoint(proportions=[Fraction(0, 1), Fraction(1, 1)], stable=True)
        """
        check_keywords(numbers, ["near"])
        search = Search(self._map, self.model, **numbers)
        if near is None:
            return search.one(None)
        weights = read_weights(near, "near")
        mass = total(weights)
        if len(weights) != search.types or sign(mass) != 1:
            raise InputError(f"near must be {search.types} proportions, one for each type")
        return search.one(np.array([float(weight / mass) for weight in weights]))

    def fixed_points(self, **numbers: Unpack[Numbers]) -> FixedPoints:
        """Every fixed point that a search from many proportions finds and proves.

        Args:
            **numbers: `digits=D` or `float=True`.

        >>> import eaexact as ea
        >>> found = ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).fixed_points()
        >>> [point.stable for point in found.points]
        [False, True]
        """
        check_keywords(numbers)
        return Search(self._map, self.model, **numbers).every()
