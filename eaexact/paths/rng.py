"""The random source that algorithms draw from, and its sampling form.

Every draw is built from five: a coin, a binomial, a sub-step, a uniform index and a weighted index.
`Sampler` takes one outcome of each, and `walker.Walker` takes them all in turn.
"""

import numbers
import random
import re
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import accumulate
from math import log1p
from typing import Any, Generic, TypeVar

import numpy as np

from eaexact.errors import InputError, LimitError, brief
from eaexact.paths.purity.symbol_tests import outcomes_of
from eaexact.values.expressions import Numeric, Value, sign, substitute
from eaexact.values.reading import read_integer, read_probability, read_weights, total

T = TypeVar("T")
Key = Callable[[Any], Any]  # from an outcome to something that compares
MAX_REDRAWS = 10**7  # A sampler that needs more is taken to be stuck.
MAX_STORED_WEIGHTS = 100_000  # Past so many lists of weights, a sampler forgets them all.
MAX_STORED_OBJECTS = 256  # A sampler knows so many chances or lists of weights by their identity.
LONGEST_MASK = 1024  # A binomial counts masks no longer than this, since setting a bit copies one.
LONG_RANGE = 32  # A range is sampled unlisted if it is this many times the square of the count.
_SEQUENCES = frozenset((tuple, list, range))
_TWO_BARS = re.compile(r"/[0-9]+/[0-9]")  # as when f"1/{r}" is given the fraction 5/2


class Rng(ABC):
    """The draws that a step may make. Probabilities and weights may be any value, or symbols.

    >>> import eaexact as ea
    >>> def step(ones, rng: ea.Rng):
    ...     return ones + rng.coin("1/4")
    >>> ea.Chain.from_step(step, 0, until=lambda ones: ones == 2).hitting_time().mean
    Fraction(8, 1)
    """

    @abstractmethod
    def coin(self, p: Numeric = "1/2") -> bool:
        """True with probability p.

        Args:
            p: A number from 0 to 1, text such as "1/3", or a symbol.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.coin("1/3"), 0).successors(0)
        {False: Fraction(2, 3), True: Fraction(1, 3)}
        """

    @abstractmethod
    def binomial(self, trials: int, p: Numeric) -> int:
        """The number of heads among so many coins.

        Args:
            trials: The number of coins.
            p: The chance that each shows heads.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.binomial(2, 0.5), 0).successors(0)
        {0: Fraction(1, 4), 1: Fraction(1, 2), 2: Fraction(1, 4)}
        """

    @abstractmethod
    def draw(self, step: Callable[..., T], *args: Any) -> T:
        """`step(*args, rng)`. Its law is computed once for each distinct `args`, and reused.

        Args:
            step: A sub-step, which draws from the rng that it is given.
            *args: Its arguments before the rng.

        >>> import eaexact as ea
        >>> def die(sides, rng):
        ...     return 1 + rng.integer(sides)
        >>> ea.Chain.from_step(lambda _, rng: rng.draw(die, 2), 0).successors(0)
        {1: Fraction(1, 2), 2: Fraction(1, 2)}
        """

    @abstractmethod
    def _below(self, count: int) -> int:
        """Uniform on `range(count)`."""

    @abstractmethod
    def _weighted(self, weights: tuple[Numeric, ...]) -> int:
        """An index, in proportion to the weights."""

    def mask(self, bits: int, p: Numeric = "1/2") -> int:
        """An integer of so many bits, each of which is 1 with probability p, independently.

        Args:
            bits: The number of bits.
            p: The chance of a one at each place.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.mask(2, "1/3"), 0).successors(0)[0b11]
        Fraction(1, 9)
        """
        if type(bits) is not int or bits < 0:
            bits = whole(bits, "rng.mask: bits")
        return sum(self.coin(p) << place for place in range(bits))

    def integer(self, start: int, stop: int | None = None) -> int:
        """Uniform on `range(start, stop)`, or on `range(start)`.

        Args:
            start: The least value or, if it stands alone, the end.
            stop: The end, which is left out.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.integer(3, 5), 0).successors(0)
        {3: Fraction(1, 2), 4: Fraction(1, 2)}
        """
        low, high = (0, start) if stop is None else (start, stop)
        if type(low) is not int or type(high) is not int:
            low, high = (whole(end, "rng.integer: an end", -(10**18)) for end in (low, high))
        if low >= high:
            raise InputError(f"rng.integer: range({low}, {high}) is empty; its end is left out")
        return low + self._below(high - low)

    def choice(self, items: Sequence[T], weights: Iterable[Numeric] | None = None) -> T:
        """One item, uniformly or in proportion to the weights.

        Args:
            items: A sequence, or a mapping from items to their weights.
            weights: One for each item, none of them negative.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.choice("ab", [1, 3]), 0).successors(0)
        {'a': Fraction(1, 4), 'b': Fraction(3, 4)}
        """
        if type(items) not in _SEQUENCES:
            items, weights = _listed(items, weights)
        count = len(items)
        if not count:
            raise InputError("rng: there is nothing to choose from")
        if weights is None:
            return items[self._below(count)] if count > 1 else items[0]
        if type(weights) not in (tuple, list) and isinstance(weights, Mapping | Set | str):
            raise InputError("rng.choice: the weights must be a list, in the order of the items")
        weights = tuple(weights)
        if len(weights) != len(items):
            raise InputError(f"rng.choice: {len(items)} items, but {len(weights)} weights")
        return items[self._weighted(weights)]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """So many items without replacement, in the order drawn.

        Args:
            items: What to draw from.
            count: How many to draw.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: sum(rng.sample([0, 1, 1], 2)), 0).successors(0)
        {1: Fraction(2, 3), 2: Fraction(1, 3)}
        """
        if type(count) is not int:
            count = whole(count, "rng.sample: count")
        if isinstance(items, range) and count >= 0 and count**2 * LONG_RANGE <= len(items):
            numbers: Sequence[Any] = items  # A type checker cannot see that T is int here.
            return [numbers[place] for place in self._places(len(items), count)]
        pool = list(items)
        if not 0 <= count <= len(pool):
            raise InputError(f"rng.sample: cannot take {count} of {len(pool)} items")
        return [pool.pop(self._below(len(pool))) for _ in range(count)]

    def _places(self, length: int, count: int) -> list[int]:
        """So many distinct places. Each is drawn among those left, and skips those taken."""
        places: list[int] = []
        for left in range(length, length - count, -1):
            place = self._below(left)
            for taken in sorted(places):
                place += taken <= place
            places.append(place)
        return places

    def hypergeometric(self, good: int, bad: int, draws: int) -> int:
        """The number of good items among so many, drawn without replacement.

        Args:
            good: The number of good items.
            bad: The number of other items.
            draws: How many are drawn.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.hypergeometric(2, 1, 2), 0).successors(0)
        {1: Fraction(2, 3), 2: Fraction(1, 3)}
        """
        good, bad, draws = read_urn(good, bad, draws)
        taken = 0
        for gone in range(draws):
            taken += self._below(good + bad - gone) < good - taken
        return taken

    def shuffle(self, items: Iterable[T]) -> list[T]:
        """A list of the items in random order.

        Args:
            items: If it is a list, an array or the like, it is shuffled in place too.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda _, rng: rng.shuffle([1, 2])[0], 0).successors(0)
        {1: Fraction(1, 2), 2: Fraction(1, 2)}
        """
        pool = list(items.copy() if isinstance(items, np.ndarray) else items)  # Rows are views.
        shuffled = self.sample(pool, len(pool))
        if hasattr(items, "__setitem__") and not isinstance(items, Mapping):
            for place, item in enumerate(shuffled):
                items[place] = item
        return items if isinstance(items, list) else shuffled

    def best(self, count: int, step: Callable[..., T], *args: Any, key: Key | None = None) -> T:
        """The greatest of so many draws of `step(*args, rng)`, with ties broken uniformly.

        Args:
            count: How many draws. The paths are as many as for one.
            step: A sub-step, which draws from the rng that it is given.
            *args: Its arguments before the rng.
            key: What to compare of each outcome, as for `max`. It must not draw.

        >>> import eaexact as ea
        >>> def die(sides, rng):
        ...     return 1 + rng.integer(sides)
        >>> ea.Chain.from_step(lambda _, rng: rng.best(10, die, 2), 0).successors(0)
        {1: Fraction(1, 1024), 2: Fraction(1023, 1024)}
        """
        draws = self._draws_of(count, 1, step, args)
        # `max` takes the first of those tied. The draws are exchangeable, so that favours none.
        return max(draws, key=key)

    def several(self, count: int, step: Callable[..., T], *args: Any) -> tuple[T, ...]:
        """So many draws of `step(*args, rng)`, sorted.

        Args:
            count: How many draws.
            step: A sub-step, which draws from the rng that it is given.
            *args: Its arguments before the rng.

        >>> import eaexact as ea
        >>> def die(sides, rng):
        ...     return 1 + rng.integer(sides)
        >>> ea.Chain.from_step(lambda _, rng: rng.several(2, die, 2), 0).successors(0)[1, 2]
        Fraction(1, 2)
        """
        return tuple(sorted(self._draws_of(count, 0, step, args)))

    def _draws_of(
        self, count: int, least: int, step: Callable[..., Any], args: tuple[object, ...]
    ) -> list[Any]:
        if type(count) is not int or count < least:
            count = whole(count, "rng: count", least)
        return [self.draw(step, *args) for _ in range(count)]

    def redraw(self, accept: Callable[[T], object], step: Callable[..., T], *args: Any) -> T:
        """`step(*args, rng)`, drawn again and again until `accept` holds of it.

        Args:
            accept: A test of an outcome. It must not draw.
            step: A sub-step, which draws from the rng that it is given.
            *args: Its arguments before the rng.

        >>> import eaexact as ea
        >>> def die(sides, rng):
        ...     return 1 + rng.integer(sides)
        >>> def high(face):
        ...     return face > 4
        >>> ea.Chain.from_step(lambda _, rng: rng.redraw(high, die, 6), 0).successors(0)
        {5: Fraction(1, 2), 6: Fraction(1, 2)}
        """
        for _ in range(MAX_REDRAWS):
            outcome = self.draw(step, *args)
            if truth(accept(outcome), "accept"):
                return outcome
        raise LimitError(f"rng.redraw accepted none of {MAX_REDRAWS:,} draws")


def _listed(items: Any, weights: Any) -> tuple[Any, Any]:
    if isinstance(items, Mapping) and weights is None:
        return outcomes_of(items), tuple(items.values())
    if not isinstance(items, Iterable) or (type(items) in (set, frozenset) and weights is not None):
        raise InputError(f"rng.choice: the items must be a list, not {brief(items)}")
    return tuple(items), weights


def whole(given: Numeric, key: str, least: int = 0) -> int:
    """A count, which may be the outcome of a coin."""
    return read_integer(int(given) if isinstance(given, bool) else given, key, least)


def truth(result: object, role: str) -> bool:
    """A bool or an integer. Python would call a generator true, and a missing `return` false."""
    if type(result) is bool:
        return result
    from_sympy = type(result).__name__ in ("BooleanTrue", "BooleanFalse")
    if from_sympy or isinstance(result, np.bool_ | numbers.Integral):
        return bool(result)
    raise InputError(
        f"{role} must return True or False, not {brief(result)}", "use a comparison, all or any"
    )


def read_chance(p: Numeric, reader: str = "rng") -> Value:
    _check_brackets(p)
    return read_probability(p, f"{reader}: p")


def read_urn(good: int, bad: int, draws: int) -> tuple[int, int, int]:
    good = whole(good, "rng.hypergeometric: good")
    bad = whole(bad, "rng.hypergeometric: bad")
    draws = whole(draws, "rng.hypergeometric: draws")
    if draws > good + bad:
        raise InputError(f"rng.hypergeometric: cannot take {draws} of {good + bad} items")
    return good, bad, draws


def _check_brackets(given: object) -> None:
    if isinstance(given, str) and _TWO_BARS.search(given):
        raise InputError(
            f"rng: {brief(given)} could be a/(b/c) or (a/b)/c",
            "add brackets, or compute with Fractions in place of text",
        )


def shares(weights: tuple[Numeric, ...]) -> tuple[tuple[Value, ...], Value]:
    """The weights of a choice, and their sum."""
    for weight in weights:
        _check_brackets(weight)
    values = read_weights(weights, "rng.choice: weights")
    mass = total(values)
    if sign(mass) == 0:
        raise InputError("rng.choice: all weights are zero")
    return values, mass


class Sampler(Rng):
    """Draws from a real generator, so that a step can simply be run.

    Args:
        seed: Equal seeds give equal draws. With None, the system picks one.

    >>> import eaexact as ea
    >>> ea.Sampler(seed=1).sample(range(100), 3) == ea.Sampler(seed=1).sample(range(100), 3)
    True
    """

    def __init__(self, seed: int | None = None) -> None:
        self.source = random.Random(seed)
        # A chance from a closure still holds its symbols, for which a model may have these values.
        self.values: Mapping[str, Value] = {}
        self._chances = _Remembered(_as_float)
        self._thresholds = _Remembered(_thresholds)

    def __repr__(self) -> str:
        return "<a sampler of random draws>"

    def _chance(self, p: Numeric) -> float:
        if self.values:
            p = substitute(read_chance(p), self.values)
        known = self._chances.by_identity.get(id(p))
        return known[1] if known else self._chances.of(p)

    def coin(self, p: Numeric = "1/2") -> bool:
        return self.source.random() < self._chance(p)

    def binomial(self, trials: int, p: Numeric) -> int:
        if type(trials) is not int or trials < 0:
            trials = whole(trials, "rng.binomial: trials")
        heads = 0
        while trials > LONGEST_MASK:
            heads += self.mask(LONGEST_MASK, p).bit_count()
            trials -= LONGEST_MASK
        return heads + self.mask(trials, p).bit_count() if trials else 0

    def mask(self, bits: int, p: Numeric = "1/2") -> int:
        """It draws the gaps between the rarer bits, and not each bit.

        A gap is at least k with probability q^k, and so is the floor of log(u) / log(q) for a
        uniform u.
        """
        if type(bits) is not int or bits < 0:
            bits = whole(bits, "rng.mask: bits")
        chance = self._chance(p)
        if chance == 0.5:
            return self.source.getrandbits(bits)
        mask = 0
        if chance > 0.5:
            mask = (1 << bits) - 1
            chance = 1 - chance
        if not chance:
            return mask
        uniform = self.source.random
        log_q = log1p(-chance)
        place = 0
        while (gap := log1p(-uniform()) / log_q) < bits - place:
            place += int(gap)
            mask ^= 1 << place
            place += 1
        return mask

    def draw(self, step: Callable[..., T], *args: Any) -> T:
        return step(*args, self)

    def _below(self, count: int) -> int:
        """By rejection, as `randrange` does it, but without its checks of the arguments."""
        bits = (count - 1).bit_length()
        drawn = self.source.getrandbits(bits)
        while drawn >= count:
            drawn = self.source.getrandbits(bits)
        return drawn

    def _weighted(self, weights: tuple[Numeric, ...]) -> int:
        if self.values:
            weights = tuple(substitute(weight, self.values) for weight in shares(weights)[0])
        thresholds = self._thresholds.of(weights)
        return bisect(thresholds, self.source.random() * thresholds[-1], hi=len(weights) - 1)


def _as_float(p: Numeric) -> float:
    return float(read_chance(p))


def _thresholds(weights: tuple[Numeric, ...]) -> list[float]:
    if set(map(type, weights)) == {int} and min(weights) >= 0 and 0 < sum(weights) < 2**53:
        return list(accumulate(weights))  # These need no reading, and floats hold them exactly.
    values, mass = shares(weights)
    return list(accumulate(float(value / mass) for value in values))


class _Remembered(Generic[T]):
    """A function's recent results. A Fraction is slow to hash, so an argument is first looked up
    by its identity. It is kept with its result, so that no other object can get its id."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self.function = function
        self.by_identity: dict[int, tuple[object, T]] = {}
        self.by_value: dict[object, T] = {}

    def of(self, argument: object) -> T:
        known = self.by_identity.get(id(argument))
        if known:
            return known[1]
        result = self.by_value.get(argument)
        if result is None:
            if len(self.by_value) > MAX_STORED_WEIGHTS:
                self.by_value.clear()
            result = self.by_value[argument] = self.function(argument)
        if len(self.by_identity) > MAX_STORED_OBJECTS:
            self.by_identity.clear()
        self.by_identity[id(argument)] = argument, result
        return result
