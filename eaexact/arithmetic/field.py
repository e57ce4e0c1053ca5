"""What the two exact arithmetics share: fractions over the integers, and over polynomials."""

import operator
from abc import abstractmethod

from flint import fmpz

from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar


class Field(Arithmetic):
    """An exact field of fractions. Each scalar has a `numerator` and a `denominator`."""

    name = "exact"
    rounds = False
    exact = True
    cheaper = ("digits", "floats")
    times = staticmethod(operator.mul)  # It multiplies numerators and denominators.
    gcd = staticmethod(fmpz.gcd)  # It is that of two denominators.

    @abstractmethod
    def quotient(self, numerator: Scalar, denominator: Scalar) -> Scalar:
        """The fraction in lowest terms."""

    def dot(self, weights: Array, values: Array) -> Scalar:
        """The sum of products, over one running denominator that is reduced only at the end.

        The denominators of a solution nearly divide one another, so taking the shortest first
        keeps each gcd small.
        """
        numerator, denominator = self.zero.numerator, self.zero.denominator
        times = self.times
        terms = (term for term in zip(weights.tolist(), values.tolist(), strict=True) if term[1])
        for weight, value in sorted(terms, key=lambda term: self.height(term[1])):
            top = times(weight.numerator, value.numerator)
            bottom = times(weight.denominator, value.denominator)
            if bottom == denominator:
                numerator = numerator + top
            else:
                shared = self.gcd(denominator, bottom)
                extra = bottom // shared
                numerator = times(numerator, extra) + times(top, denominator // shared)
                denominator = times(denominator, extra)
        return self.quotient(numerator, denominator)
