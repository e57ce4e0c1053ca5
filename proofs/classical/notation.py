"""The algorithms that several claims speak of."""

from fractions import Fraction
from typing import Any

import eaexact as ea

p = ea.symbol("p")


def one_plus_one(problem: Any, rate: Any = None, **settings: Any) -> ea.Plus:
    """The (1+1) EA, by default with rate 1/n."""
    return ea.Plus(problem, size=1, mutation=ea.BitFlip(rate), **settings)


def harmonic(k: int) -> Fraction:
    return sum((Fraction(1, j) for j in range(1, k + 1)), Fraction(0))
