"""A probability law on finitely many outcomes, in any arithmetic.

A law is held as weights over one total. In exact arithmetic the weights are integers or
polynomials, so laws are mixed and multiplied with no gcd until the end.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar, memoized
from eaexact.errors import brief
from eaexact.values.expressions import Value, sign

Outcome: TypeAlias = Any  # It is anything hashable, such as a user's state.

SHOWN_CHARACTERS = 400  # A notebook shows no more of a law.


class Law:
    """Distinct outcomes with probabilities `weights / total`.

    An outcome is listed if and only if it is possible. Nothing here subtracts, so that stays
    true whatever happens to the weights in floats. Laws that share one `outcomes` object are
    combined and explored faster.

    Args:
        ar: The arithmetic of the weights.
        outcomes: The possible outcomes.
        weights: An array with one weight for each outcome.
        total: The sum of the weights.

    A subclass of `Model` returns laws in whichever arithmetic it is handed:

    >>> import eaexact as ea
    >>> from eaexact.probability.law import Law
    >>> class TwoCoins(ea.Model):
    ...     def initial(self, ar):
    ...         return Law.certain(ar, 0)
    ...     def row(self, ar, state):
    ...         coin = Law.uniform(ar, (0, 1))
    ...         return coin.combine(coin, lambda first, second: first + second)
    ...     def is_target(self, state):
    ...         return state == 2
    >>> TwoCoins().hitting_time().mean
    Fraction(4, 1)
    """

    __slots__ = ("ar", "outcomes", "total", "weights")

    def __init__(
        self, ar: Arithmetic, outcomes: Sequence[Outcome], weights: Array, total: Scalar
    ) -> None:
        self.ar = ar
        self.outcomes = outcomes
        self.weights = weights
        self.total = total

    @staticmethod
    def of(ar: Arithmetic, chances: Iterable[tuple[Hashable, Value]]) -> Law:
        """From exact values, of which the zeros are dropped.

        Args:
            ar: The arithmetic.
            chances: Pairs of an outcome and its probability, a Fraction or an expression.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> from fractions import Fraction
        >>> Law.of(Rationals(), [("stay", Fraction(1)), ("move", Fraction(0))])
        Law({'stay': 1})
        """
        pairs = [(outcome, ar.chance(p)) for outcome, p in chances if sign(p) != 0]
        return Law.of_scalars(ar, pairs)

    @staticmethod
    def of_scalars(ar: Arithmetic, chances: Iterable[tuple[Hashable, Scalar]]) -> Law:
        """From positive scalars. Repeated outcomes add up.

        Args:
            ar: The arithmetic.
            chances: Pairs of an outcome and its probability, a scalar of that arithmetic.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> third = Rationals().one / 3
        >>> Law.of_scalars(Rationals(), [(0, third), (1, third), (0, third)])
        Law({0: 2/3, 1: 1/3})
        """
        merged = _merged(chances)
        return Law(ar, tuple(merged), *ar.split(ar.array(merged.values())))

    @staticmethod
    def uniform(ar: Arithmetic, outcomes: Sequence[Outcome]) -> Law:
        """Each outcome with the same chance.

        Args:
            ar: The arithmetic.
            outcomes: The outcomes.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Law.uniform(Rationals(), "ab")
        Law({'a': 1/2, 'b': 1/2})
        """
        return Law(ar, outcomes, _ones(ar, len(outcomes)), ar.one * len(outcomes))

    @staticmethod
    def certain(ar: Arithmetic, outcome: Hashable) -> Law:
        """One outcome, with probability one.

        Args:
            ar: The arithmetic.
            outcome: The outcome.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Law.certain(Rationals(), 7)
        Law({7: 1})
        """
        return Law.uniform(ar, (outcome,))

    def __len__(self) -> int:
        return len(self.outcomes)

    def __repr__(self) -> str:
        return f"Law({{{', '.join(f'{outcome!r}: {p}' for outcome, p in self.items())}}})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(brief(self, SHOWN_CHARACTERS))

    @property
    def probabilities(self) -> Array:
        """The probability of each outcome, as a scalar.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Law.uniform(Rationals(), "ab").probabilities.tolist()
        [1/2, 1/2]
        """
        return self.weights / self.total

    def items(self) -> Iterator[tuple[Outcome, Scalar]]:
        """Each outcome with its probability.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> dict(Law.uniform(Rationals(), "ab").items())
        {'a': 1/2, 'b': 1/2}
        """
        return zip(self.outcomes, self.probabilities, strict=True)

    def map(self, function: Callable[[Outcome], Hashable]) -> Law:
        """The law of `function(outcome)`.

        Args:
            function: It takes an outcome, and returns another.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Law.uniform(Rationals(), (-1, 0, 1)).map(abs)
        Law({1: 2/3, 0: 1/3})
        """
        merged = _merged(zip(map(function, self.outcomes), self.weights.tolist(), strict=True))
        return Law(self.ar, tuple(merged), self.ar.array(merged.values()), self.total)

    def then(self, function: Callable[[Outcome], Law]) -> Law:
        """The law of a draw from `function(outcome)`: the mixture of those laws.

        Args:
            function: It takes an outcome, and returns a law.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> ar = Rationals()
        >>> Law.uniform(ar, (1, 2)).then(lambda n: Law.uniform(ar, range(n)))
        Law({0: 3/4, 1: 1/4})
        """
        parts = [function(outcome) for outcome in self.outcomes]
        if len(parts) == 1:
            return parts[0]
        ar = self.ar
        # Each part is scaled by its own chance over its total, with denominators cleared.
        scales, total = ar.split(self.weights / ar.array(part.total for part in parts))
        outcomes = parts[0].outcomes
        if all(part.outcomes is outcomes or part.outcomes == outcomes for part in parts):
            weights = scales @ np.array([part.weights for part in parts])
            return Law(ar, outcomes, weights, total * self.total)
        merged = _merged(
            pair
            for i, part in enumerate(parts)
            for pair in zip(part.outcomes, (part.weights * scales[i : i + 1]).tolist(), strict=True)
        )
        return Law(ar, tuple(merged), ar.array(merged.values()), total * self.total)

    def combine(self, other: Law, function: Callable[[Outcome, Outcome], Hashable]) -> Law:
        """The law of `function(x, y)` for independent draws from the two laws.

        Args:
            other: The law of y.
            function: It takes two outcomes, and returns another.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> coin = Law.uniform(Rationals(), (0, 1))
        >>> coin.combine(coin, max)
        Law({0: 1/4, 1: 3/4})
        """
        results = (function(x, y) for x in self.outcomes for y in other.outcomes)
        products = np.multiply.outer(self.weights, other.weights).ravel().tolist()
        merged = _merged(zip(results, products, strict=True))
        weights = self.ar.array(merged.values())
        return Law(self.ar, tuple(merged), weights, self.total * other.total).normalised()

    def sorted(self) -> Law:
        """The same law, with its outcomes rising.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Law.uniform(Rationals(), "ba").sorted().outcomes
        ('a', 'b')
        """
        order = sorted(range(len(self)), key=self.outcomes.__getitem__)
        return Law(self.ar, tuple(self.outcomes[i] for i in order), self.weights[order], self.total)

    def normalised(self) -> Law:
        """The same law in lowest terms, or with a total of one in inexact arithmetic.

        >>> from eaexact.arithmetic.rationals import Rationals
        >>> Law.uniform(Rationals(), (-1, 1)).map(abs).normalised().total
        1
        """
        return Law(self.ar, self.outcomes, *self.ar.split(self.probabilities))


def _merged(pairs: Iterable[tuple[Hashable, Scalar]]) -> dict[Outcome, Scalar]:
    merged: dict[Outcome, Scalar] = {}
    for outcome, weight in pairs:
        known = merged.get(outcome)
        merged[outcome] = weight if known is None else known + weight
    return merged


@memoized
def _ones(ar: Arithmetic, length: int) -> Array:
    return ar.split(ar.array([ar.one] * length))[0]


def coin(ar: Arithmetic, p: Value) -> Law:
    return Law.of(ar, [(False, 1 - p), (True, p)])


@memoized
def binomial(ar: Arithmetic, trials: int, p: Value) -> Law:
    """The number of successes, as the sum of the successes in two halves of the trials."""
    if trials < 2:
        return coin(ar, p).map(int) if trials else Law.certain(ar, 0)
    ar.build_cost(trials, trials).require(f"a binomial law of {trials:,} trials")
    return add(binomial(ar, trials // 2, p), binomial(ar, (trials + 1) // 2, p))


def add(left: Law, right: Law) -> Law:
    """The law of a sum of independent integers, each listed in a rising run with no gap."""
    low = left.outcomes[0] + right.outcomes[0]
    weights = left.ar.convolve(left.weights, right.weights)
    return Law(left.ar, range(low, low + len(weights)), weights, left.total * right.total)
