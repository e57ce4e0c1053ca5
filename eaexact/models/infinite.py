"""Vose's infinite population: proportions that move by the law of one child (Motoki, Section 2.2).

The map G is the exact mean of one generation from any finite population. Its iterates are the
limit of large populations, and are not the means of later generations at any finite size.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, Unpack

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.asking import Numbers
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.formulas import Formulas
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise
from eaexact.arithmetic.reading import read_weights, total
from eaexact.arithmetic.values import sign
from eaexact.chains.trace import possible_only
from eaexact.errors import InputError
from eaexact.laws.law import Law, coin
from eaexact.models.boltzmann import BoltzmannTournament
from eaexact.models.breeding import rows_of, variation
from eaexact.models.fixed_points import FixedPoint, FixedPoints, Search
from eaexact.models.ga import GeneticAlgorithm
from eaexact.models.recurrences import Recurrence, overhead, running_sums, slope
from eaexact.models.tuples import Columns, Derived, DerivedTrace, Times
from eaexact.operators.mutation import BitFlip
from eaexact.operators.selection import Proportional, Rank, Tournament, Uniform
from eaexact.operators.types import compared


@dataclass(frozen=True, eq=False)
class InfinitePopulation(Derived):
    """Of a genetic algorithm or of Boltzmann tournament selection. It starts from the expected
    proportions of the model's start, and has no target."""

    def __post_init__(self) -> None:
        if not isinstance(self.model, GeneticAlgorithm | BoltzmannTournament):
            kind = type(self.model).__name__
            raise InputError(f"the infinite population is of algorithm=ga or bts, not of {kind}")
        for key in ("absorb", "steady_state"):
            if getattr(self.model, key, False):
                raise InputError(f"{key} conflicts with an infinite population: leave it out")

    @property
    def quantities(self) -> tuple[str, ...]:
        return ("proportions", "pressure") if self._kind is Breeding else ("proportions",)

    @property
    def space(self) -> str:
        return self.model.space.replace("populations", "proportions")

    @property
    def description(self) -> str:
        return "the infinite-population model, not the exact model"

    @property
    def _kind(self) -> type[Flow]:
        return Breeding if isinstance(self.model, GeneticAlgorithm) else Tournaments

    def trace(self, generations: int | Iterable[int], **numbers: Unpack[Numbers]) -> DerivedTrace:
        """Quantities at one generation, or at each of several. Generation 0 is the start."""
        return DerivedTrace(self, generations, **numbers)

    def follow(self, ar: Arithmetic, times: Times, names: tuple[Any, ...]) -> Columns:
        return self._kind.follow(ar, self.model, times, names)

    def fixed_point(self, near: Any = None, **numbers: Unpack[Numbers]) -> FixedPoint:
        """A proved fixed point, searched for from the proportions `near`, or else from where the
        start leads. It is exact if it is seen to be rational, and otherwise certified digits."""
        search = Search(self._kind, self.model, **numbers)
        if near is not None:
            weights = read_weights(near, "near")
            if len(weights) != search.types or sign(total(weights)) != 1:
                raise InputError(f"near must be {search.types} proportions, one for each type")
            near = np.array([float(weight / total(weights)) for weight in weights])
        return search.one(near)

    def fixed_points(self, **numbers: Unpack[Numbers]) -> FixedPoints:
        """Every fixed point that a search from many proportions finds and proves."""
        return Search(self._kind, self.model, **numbers).every()


class Flow(Recurrence):
    what = "the infinite population"
    has_one_fixed_point = False  # by a theorem

    @cached_property
    def _first(self) -> tuple[Array, Array]:
        ar, model = self.ar, self.model
        if population := model.start_population:
            law = Law.of(ar, ((kind, Fraction(count, model.size)) for kind, count in population))
        else:
            law = model.start_member(ar)
        chances, possible = rows_of(ar, model.type_count, [law])
        return chances[0], possible[0]

    def start(self) -> Array:
        return self._first[0]

    def step(self, state: Array) -> Array:
        after = self.image(state)
        return after / after.sum() if isinstance(self.ar, Floats) else after

    def image(self, state: Array) -> Array:
        """G. It uses only `+ * /`, and comparisons for rank selection."""
        raise NotImplementedError

    def is_smooth_at(self, state: Array) -> bool:
        """Whether `image` also gives the right derivatives for the types that are absent."""
        return all(share > 0 for share in state)

    def read(self, state: Array, name: Any) -> Any:
        return state


class Tournaments(Flow):
    def __init__(self, ar: Arithmetic, model: BoltzmannTournament, horizon: int) -> None:
        super().__init__(ar, model, horizon)
        self.degree, self.spread = model.start_types**2 / 2 + 1, 8

    def size(self) -> tuple[float, float]:
        cases = self.model.type_count**3
        return 10 * cases + overhead(self.ar, 2 * cases), 30 * cases

    def start(self) -> Array:
        for low, high in combinations(self.model.energies or (), 2):
            self.ar.assume((high - low) ** 2)
        return super().start()

    def possible(self) -> Iterator[Array]:
        while True:
            yield self._first[1]

    def image(self, state: Array) -> Array:
        present, after = possible_only(state).tolist(), state * 0
        rows = self.model.advances(self.ar, present, state[present])
        after[present] = state[present] @ np.array(rows, state.dtype)
        return after


class Breeding(Flow):
    def __init__(self, ar: Arithmetic, model: GeneticAlgorithm, horizon: int) -> None:
        super().__init__(ar, model, horizon)
        self.types, selection = len(model.types.all), model.selection
        power = selection.size if isinstance(selection, Tournament) else 1
        parents = 2 if model.crossover or model.mixing else 1
        self.degree = power * parents
        self.spread = parents * (power + (model.size if isinstance(selection, Rank) else 1))
        # By Perron and Frobenius, a positive matrix has only one positive eigenvector.
        linear = parents == 1 and isinstance(selection, Proportional | Uniform)
        self.has_one_fixed_point = linear and model.reaches_everything
        self.bit_by_bit = isinstance(model.mutation, BitFlip) and not model.types.counts_ones

    def size(self) -> tuple[float, float]:
        ga, n = self.model, self.types
        stored = n**3 if ga.mixing else 10 * n * ga.problem.bits if self.bit_by_bit else n**2
        masks = len(ga.crossover.masks(ga.problem.bits, n - 1)) if ga.crossover else 0
        ranks = ga.size if isinstance(ga.selection, Rank) else 0
        calls = 10 * masks + 3 * ranks * n
        dense = stored / 5 if isinstance(self.ar, Floats) else stored
        return dense + (masks + ranks) * 4 * n + overhead(self.ar, calls), stored

    def possible(self) -> Iterator[Array]:
        ga, present = self.model, self._first[1]
        while True:
            yield present
            if ga.mixing:
                present = np.outer(present, present).ravel() @ variation(self.ar, ga, 2).possible
            elif ga.reaches_everything:
                present = np.ones(self.types, bool)
            else:
                crossed = _crossed(self._masks, present * 1.0) > 0 if ga.crossover else present
                present = self._mutated((crossed | present) * 1.0, True) > 0

    def image(self, state: Array) -> Array:
        ar, ga, parents = self.ar, self.model, state * self.pressure(state)
        if ga.mixing:
            return np.outer(parents, parents).ravel() @ variation(ar, ga, 2).chances
        if ga.crossover:
            copied, crossed = parents * parents.sum(), _crossed(self._masks, parents)
            parents = _either(coin(ar, ga.crossover.rate), copied, crossed)
        return self._mutated(parents)

    def _mutated(self, parents: Array, pattern: bool = False) -> Array:
        """The law of the mutants; or with `pattern`, weights that are zero only where it is."""
        ar, ga = self.ar, self.model
        if not self.bit_by_bit:
            return parents @ variation(ar, ga, 1)[pattern]
        flip = coin(ar, ga.mutation.rate_for(ga.problem.bits))
        for place in range(ga.problem.bits):
            halves = parents.reshape(-1, 2, 2**place)
            parents = _either(flip, halves, halves[:, ::-1])
        return parents.ravel()

    def is_smooth_at(self, state: Array) -> bool:
        selection = self.model.selection
        weighed = isinstance(selection, Proportional) and bool(state @ self._fitness > 0)
        return weighed or isinstance(selection, Tournament | Uniform) or super().is_smooth_at(state)

    @cached_property
    def _masks(self) -> Counter[tuple[int, ...]]:
        """The axes that one parent gives, with the bits of a type as axes."""
        bits = self.model.problem.bits
        masks = self.model.crossover.masks(bits, self.types - 1)
        smaller = (min(mask, mask ^ self.types - 1) for mask in masks)
        return Counter(tuple(i for i in range(bits) if m >> bits - 1 - i & 1) for m in smaller)

    @cached_property
    def _fitness(self) -> Array:
        ga = self.model
        ga.selection.law(self.ar, ga.types, ((0, ga.size),))  # notes what it assumes of symbols
        return self.ar.array(map(self.ar.number, ga.types.fitness))

    def pressure(self, state: Array) -> Array:
        """The chance that a selected parent has each type, over its proportion."""
        ar, selection = self.ar, self.model.selection
        if isinstance(selection, Proportional) and not (mean := state @ self._fitness) == 0:
            return self._fitness / mean
        if isinstance(selection, Proportional | Uniform):
            return ar.zeros(self.types) + ar.one
        levels = compared(ar, self.model.types)
        at = np.array([state[levels == level].sum() for level in range(levels.max() + 1)])
        below = running_sums(ar, at)
        if isinstance(selection, Tournament):
            return slope(below[1:], below[:-1], selection.size)[levels]
        if isinstance(selection, Rank):
            return np.array([self._density(*pair) for pair in zip(below, at, strict=False)])[levels]
        raise InputError("this selection has no infinite-population model")

    @cached_property
    def _densities(self) -> list[Any]:
        if isinstance(self.ar, Formulas):
            raise InputError(
                "rank selection on an infinite population is piecewise linear, and has no formula: "
                "give numbers, and ask for digits if they are irrational"
            )
        weights = self.model.selection.weights
        scale = len(weights) / total(weights)
        return [self.ar.number(w * scale) if sign(w) else self.ar.zero for w in weights]

    def _density(self, worse: Any, share: Any) -> Any:
        """Each rank's weight is spread evenly over its quantiles. This is the mean on a level's."""
        if share == 0:
            return self.ar.zero
        mass, size = self.ar.zero, len(densities := self._densities)
        for rank, density in enumerate(densities):
            low, high = self.ar.one * rank / size, self.ar.one * (rank + 1) / size
            if rank and isinstance(self.ar, Floats) and share + abs(worse - low) < 1e-12:
                raise Imprecise("floats cannot tell which rank a rare type has")
            overlap = _least(share, self.ar.one / size)
            if rank:
                overlap = _least(overlap, share + (worse - low))
            if rank + 1 < size:
                overlap = _least(overlap, high - worse)
            mass = mass - density * _least(-overlap, self.ar.zero)
        return mass / share

    def read(self, state: Array, name: Any) -> Any:
        if name == "proportions":
            return state
        pressure = self.pressure(state)
        if isinstance(self.model.selection, Tournament):
            self.ar.positive(pressure[possible_only(state)])
        return [UNDEFINED if x == 0 else p for p, x in zip(pressure, state, strict=True)]


def _either(toss: Law, tails: Array, heads: Array) -> Any:
    return sum((heads if up else tails) * chance for up, chance in toss.items())


def _least(left: Any, right: Any) -> Any:
    return (
        min(left, right) if isinstance(left, float) or not hasattr(left, "min") else left.min(right)
    )


def _crossed(masks: Counter[tuple[int, ...]], parents: Array) -> Array:
    """A child's bits under a mask and outside it come from independent parents."""
    cube = parents.reshape((2,) * (len(parents).bit_length() - 1))
    children = sum(
        cube.sum(axes, keepdims=True)
        * cube.sum(tuple(set(range(cube.ndim)) - set(axes)), keepdims=True)
        * count
        for axes, count in masks.items()
    )
    return np.ravel(children) / masks.total()
