"""Rational functions of a few generators: symbols, and whatever else is not rational in them.

`values.generators` chooses them: a temperature enters as w = exp(-1/T), for one. They are treated
as independent. An identity that holds for independent generators holds for their true values
wherever nothing that was taken to be positive is zero. Those conditions are gathered here, and
become the domain of the answer.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from flint import fmpz_poly

from eaexact import unit_costs
from eaexact.arithmetic.field import Field
from eaexact.arithmetic.protocol import Array, Irrational, Scalar, TooNarrow, refuse_floats
from eaexact.budget import Cost
from eaexact.errors import InputError
from eaexact.values.expressions import (
    Expr,
    Value,
    exp,
    restrictions,
    sign,
    symbols_of,
    unrestricted,
)
from eaexact.values.generators import Generators, NotGenerated
from eaexact.values.polynomial_sizes import gcd, product
from eaexact.values.ratios import Polynomial, Ratio, times
from eaexact.values.shifts import has_harmonic

Terms = dict[tuple[int, ...], int]  # Each tuple of exponents has an integer coefficient.

SHORT_CONVOLUTION = 12  # With no more weights on a side, packing them takes longer than it saves.
HEIGHT_SAMPLES = 4  # So many weights stand for all in an estimate of a law's size.


class RationalFunctions(Field):
    """The scalars are `Ratio`s. The driver makes Formulas of them, since those need the question.

    Attributes:
        conditions: The values that were taken to be positive, in order.
        divisors: The pivots of solves, which help to factor the answer's denominator.
    """

    ordered = False
    times = staticmethod(product)
    gcd = staticmethod(gcd)

    def __init__(self, *values: Value) -> None:
        """The smallest field of this kind that holds the values."""
        self._ring = Generators(*values)
        self.generators: tuple[Value, ...] = tuple(
            exp(unit * family.base) if family.exponential else family.base
            for family, unit in self._ring.units.items()
        )
        if any(map(has_harmonic, self.generators)):
            raise InputError(
                "a formula cannot hold a harmonic number of a symbol",
                "use it in a drift from a symbolic state, or in a comparison with on=",
            )
        self.context = self._ring.context
        self.zero = Ratio(self._ring.one * 0, self._ring.one)
        self.one = Ratio(self._ring.one, self._ring.one)
        self.conditions: dict[Value, None] = {}
        self.divisors: list[Polynomial] = []
        self._listed: tuple[Terms, ...] = ()

    @property
    def univariate(self) -> bool:
        return len(self.generators) <= 1

    def widened(self, trouble: TooNarrow) -> RationalFunctions:
        if isinstance(trouble, Irrational):
            return RationalFunctions(*self.generators, trouble.value)
        raise trouble

    def rational(self, value: Fraction) -> Scalar:
        return self._ring.ratio(value)

    def number(self, value: Value) -> Scalar:
        refuse_floats(value)
        for condition in restrictions(value):
            self.assume(condition)
        try:
            return self._ring.ratio(value)
        except NotGenerated as outside:
            raise Irrational(outside.atom) from None

    def assume(self, value: Value) -> None:
        for condition in (*restrictions(value), unrestricted(value)):
            if symbols_of(condition) and not self._evident(condition):
                self.conditions[condition] = None

    def _evident(self, value: Value) -> bool:
        """Whether the conditions so far plainly make a value positive."""
        if not isinstance(value, Expr) or not value.symbols:
            return sign(value) == 1
        if value in self.conditions or value.op == "exp":
            return True
        parts = value.args[:1] if value.op == "^" else value.args
        return value.op in ("+", "*", "/", "^") and all(map(self._evident, parts))

    def note_divisor(self, scalar: Scalar) -> None:
        if len(scalar.numerator) > 2:  # A shorter one is no help in factoring.
            self.divisors.append(scalar.numerator)

    def listed_divisors(self) -> tuple[Terms, ...]:
        """As plain data, which all the answers from this field share."""
        self._listed += tuple(map(self.terms, self.divisors[len(self._listed) :]))
        return self._listed

    def quotient(self, numerator: Scalar, denominator: Scalar) -> Scalar:
        return Ratio.reduced(numerator, denominator)

    def split(self, values: Array) -> tuple[Array, Scalar]:
        common = unit = self.one.numerator
        for value in values:
            if value.denominator != common:
                common = times(common, value.denominator // gcd(common, value.denominator))
        tops = (times(value.numerator, common // value.denominator) for value in values)
        return self.array(Ratio(top, unit) for top in tops), Ratio(common, unit)

    def convolve(self, left: Array, right: Array) -> Array:
        height = max(self.law_height(side, self.one) for side in (left, right))
        products = len(left) * len(right)
        if self.univariate:
            products = unit_costs.RATIO_PACKED_WEIGHT_TO_PRODUCT * (len(left) + len(right))
        gigabytes = products * height**2 * unit_costs.BYTES_PER_CONVOLVED_BIT / 1e9
        Cost(self.product_cost(products, height), gigabytes).require(
            "one row of this chain as formulas", "give the symbols values"
        )
        # Weights are polynomials, so the products need none of a Ratio's care.
        a, b = (self.array(weight.numerator for weight in side) for side in (left, right))
        unit = self.one.numerator
        packed = self.univariate and min(len(a), len(b)) > SHORT_CONVOLUTION
        tops = _by_packing(a, b) if packed else super().convolve(a, b)
        return self.array(Ratio(top, unit) for top in tops)

    def degree(self, polynomial: Polynomial) -> int:
        return self._ring.degree(polynomial)

    def terms(self, polynomial: Polynomial) -> Terms:
        """Integer coefficients by tuple of exponents, one for each generator."""
        return self._ring.terms(polynomial)

    def polynomial(self, terms: Terms) -> Polynomial:
        """The inverse of `terms`."""
        if not self.univariate:
            return self.context.from_dict(terms)
        by_degree = {sum(powers): c for powers, c in terms.items()}
        return fmpz_poly([by_degree.get(i, 0) for i in range(max(by_degree, default=0) + 1)])

    def height(self, scalar: Scalar) -> float:
        """About the square root of its size in bits, since degree and digits grow together."""
        longer = max(scalar.numerator, scalar.denominator, key=len)
        bits = longer.height_bits() if self.univariate else 0
        return math.sqrt(len(longer) * max(len(longer), bits))

    def law_height(self, weights: Array, total: Scalar) -> float:
        # Polynomials of any degree may add up to 1, so the total is no bound.
        nonzero = [weight for weight in weights if weight]
        samples = nonzero[:: len(nonzero) // HEIGHT_SAMPLES + 1]
        return max(map(self.height, [total, *(self.one * weight for weight in samples)]))

    def build_cost(self, entries: float, height: float) -> Cost:
        seconds = self.product_cost(1, height) + height * unit_costs.SECONDS_PER_FORMULA_HEIGHT
        size = unit_costs.BYTES_PER_FORMULA_ENTRY + height**2 * unit_costs.BYTES_PER_FORMULA_BIT
        return Cost(entries * seconds, entries * size / 1e9)

    def solve_cost(self, states: float, height: float) -> Cost:
        """For `linear.polynomials.by_series`, which finds a term for each degree and prime."""
        degree = states * max(height, 2) / 2
        primes = 2 + degree / unit_costs.RATIO_DEGREE_TO_PRIMES
        per_term = (
            unit_costs.SECONDS_PER_SERIES_TERM
            + states**3 * unit_costs.SECONDS_PER_SERIES_SOLVE_STEP
            + states**2 * height * unit_costs.SECONDS_PER_SERIES_MATRIX_ENTRY
        )
        size = (
            states * primes * degree * unit_costs.BYTES_PER_SERIES_RESIDUE
            + degree**2 * unit_costs.BYTES_PER_SERIES_DEGREE_SQUARED
        )
        return Cost(primes * degree * per_term, size / 1e9)

    def product_cost(self, entries: float, height: float) -> float:
        return entries * (
            unit_costs.SECONDS_PER_FORMULA_OPERATION
            + height**2 * unit_costs.SECONDS_PER_FORMULA_BIT
        )


def _by_packing(left: Array, right: Array) -> Iterator[fmpz_poly]:
    """A convolution of polynomials as one product, with each given a stretch of the degrees."""
    width = max(map(len, left)) + max(map(len, right))
    a, b = (
        fmpz_poly([c for part in side for c in part.coeffs() + [0] * (width - len(part))])
        for side in (left, right)
    )
    coefficients = (a * b).coeffs()
    for k in range(len(left) + len(right) - 1):
        yield fmpz_poly(coefficients[k * width : (k + 1) * width])
