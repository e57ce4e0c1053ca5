"""The random source that algorithms draw from, and its sampling form."""

import random
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from eaexact.arithmetic.reading import read_probability, read_weights, total
from eaexact.arithmetic.values import Value, sign
from eaexact.errors import InputError

T = TypeVar("T")


class Rng(ABC):
    """Probabilities and weights may be any value, symbols included."""

    @abstractmethod
    def coin(self, p: Any = "1/2") -> bool:
        """True with probability p."""

    @abstractmethod
    def binomial(self, trials: int, p: Any) -> int:
        """The number of heads among so many coins."""

    @abstractmethod
    def draw(self, step: Callable[..., T], *args: Any) -> T:
        """`step(*args, rng)`. Its law is computed once for each distinct `args`, and reused."""

    @abstractmethod
    def _below(self, count: int) -> int: ...

    @abstractmethod
    def _weighted(self, weights: tuple[Any, ...]) -> int: ...

    def integer(self, start: int, stop: int | None = None) -> int:
        """Uniform on `range(start, stop)`, or on `range(start)`."""
        return self.choice(range(start) if stop is None else range(start, stop))

    def choice(self, items: Sequence[T], weights: Iterable[Any] | None = None) -> T:
        """One item, uniformly or in proportion to the weights."""
        if not len(items):
            raise InputError("rng: there is nothing to choose from")
        if weights is None:
            return items[self._below(len(items))]
        weights = tuple(weights)
        if len(weights) != len(items):
            raise InputError(f"rng.choice: {len(items)} items, but {len(weights)} weights")
        return items[self._weighted(weights)]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """So many items without replacement, in the order drawn."""
        pool = list(items)
        if not 0 <= count <= len(pool):
            raise InputError(f"rng.sample: cannot take {count} of {len(pool)} items")
        return [pool.pop(self._below(len(pool))) for _ in range(count)]

    def shuffle(self, items: Iterable[T]) -> list[T]:
        """The items in random order. A list is shuffled in place too, as `random.shuffle` does."""
        pool = items if isinstance(items, list) else list(items)
        pool[:] = self.sample(pool, len(pool))
        return pool


def shares(weights: tuple[Any, ...]) -> tuple[tuple[Value, ...], Value]:
    """The weights of a choice, and their sum."""
    values = read_weights(weights, "rng.choice: weights")
    if sign(mass := total(values)) == 0:
        raise InputError("rng.choice: all weights are zero")
    return values, mass


class Sampler(Rng):
    """Draws from a real, seeded generator."""

    def __init__(self, seed: int | None = None) -> None:
        self.source = random.Random(seed)
        self._chances: dict[Any, float] = {}
        self._thresholds: dict[tuple[Any, ...], list[float]] = {}

    def coin(self, p: Any = "1/2") -> bool:
        chance = self._chances.get(p)
        if chance is None:
            chance = self._chances[p] = float(read_probability(p, "rng: p"))
        return self.source.random() < chance

    def binomial(self, trials: int, p: Any) -> int:
        return sum(self.coin(p) for _ in range(trials))

    def draw(self, step: Callable[..., T], *args: Any) -> T:
        return step(*args, self)

    def _below(self, count: int) -> int:
        return self.source.randrange(count)

    def _weighted(self, weights: tuple[Any, ...]) -> int:
        thresholds = self._thresholds.get(weights)
        if thresholds is None:
            if len(self._thresholds) > 100_000:
                self._thresholds.clear()
            values, mass = shares(weights)
            thresholds = list(accumulate(float(value / mass) for value in values))
            self._thresholds[weights] = thresholds
        return bisect(thresholds, self.source.random() * thresholds[-1], hi=len(weights) - 1)
