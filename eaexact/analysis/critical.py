"""The global optimum of a formula in one symbol, certified.

The interval is cut where the formula stops holding. Within a cell the formula is smooth, so its
best value there is at a root of the derivative, or is a limit at an end of the cell. These compete
with the true values at the cuts. Two values are told apart by balls, or proved equal by algebra.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb, fmpq_poly, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from eaexact import unit_costs
from eaexact.analysis.optimum import Number, Optimum
from eaexact.arithmetic.answers import UNDEFINED, Ball, Exact
from eaexact.arithmetic.roots import Root
from eaexact.budget import Cost, progress
from eaexact.errors import InputError, LimitError
from eaexact.formulas.factors import used
from eaexact.formulas.formula import Formula, lift
from eaexact.formulas.signs import (
    End,
    Partition,
    Span,
    roots_within,
    sample,
    slope_numerator,
    univariate,
)
from eaexact.jobs.long_calls import interruptibly
from eaexact.values.expressions import Expr, to_arb
from eaexact.values.generators import constant_of
from eaexact.values.precision import precision

TIE_BITS = 256  # Values that agree so far are tested for exact equality, which is costly.
GUARD_BITS = 64  # Work goes on at so many more bits than are wanted, to absorb its rounding.


@dataclass(eq=False)
class _Known:
    """A candidate at a rational or infinite point. Its value is any exact answer."""

    at: End
    value: Any
    attained: bool = True  # If not, the value is only a limit there.
    throughout: bool = False  # Whether the formula has this value in the point's whole cell.

    def ball(self, bits: int) -> arb:
        if isinstance(self.value, float):
            return arb(self.value)
        ball = lift(self.value).at(digits=bits // 3 + 2)
        assert isinstance(ball, Ball), "a finite exact value has digits"
        with precision(bits + GUARD_BITS):
            return ball.to_arb()

    def point(self, digits: int) -> Number:
        return self.at if isinstance(self.at, float) else Exact.of(self.at)


class _Critical:
    """A candidate at a root of the derivative. Its `value` is None unless that is rational."""

    attained = True
    throughout = False

    def __init__(self, curve: _Curve, root: Root) -> None:
        self.curve = curve
        self.root = root
        # top/bottom is the rational r at the root just if the root's polynomial divides
        # top - r·bottom, that is, if their remainders are proportional.
        top, bottom = (fmpq_poly(part) % fmpq_poly(root.polynomial) for part in curve.parts)
        ratio = top.leading_coefficient() / bottom.leading_coefficient()
        self.value = Exact.of(ratio) if top == bottom * ratio else None

    def _enclosed(self, function: Callable[[arb], arb], bits: int) -> arb:
        """The function at the root, which is narrowed until so many bits are right."""
        width = bits + 16
        while True:
            self.root = _narrowed(self.root, width)
            with precision(2 * width):
                ball = function(to_arb(self.root.low).union(to_arb(self.root.high)))
            if ball.rel_accuracy_bits() >= bits:
                return ball
            width *= 2

    def ball(self, bits: int) -> arb:
        if self.value is not None:
            return _Known(None, self.value).ball(bits)
        top, bottom = self.curve.parts
        return self._enclosed(lambda y: top(y) / bottom(y), bits)

    def point(self, digits: int) -> Exact | Ball:
        if self.root.rational and self.curve.is_plain:
            return Exact.of(self.root.low)
        if self.root.low == self.root.high == 1:  # exp(c·x) is 1 at x = 0.
            return Exact.of(0)
        return _decimal(self._enclosed(self.curve.symbol_at, _bits(digits)), digits)

    def lies_within(self, span: Span) -> bool:
        """The logarithm of an algebraic number is 0 or irrational, so enough digits will tell."""
        digits = 10
        while True:
            point = self.point(digits)
            verdicts = point > span[0], point < span[1]
            if all(isinstance(verdict, bool) for verdict in verdicts):
                return all(verdicts)
            digits *= 2


Candidate = _Known | _Critical


def _bits(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + 8


def _decimal(ball: arb, digits: int) -> Ball:
    with precision(_bits(digits) + GUARD_BITS):
        return Ball.around(ball, digits)


def _narrowed(root: Root, bits: int) -> Root:
    """To a width of 2^-bits, in about log(bits) steps where halving would take `bits`.

    The interval is seen as 2^gain equal steps, and the secant picks the point between two of them
    that is nearest to the root. If the sign changes across those two, they are the new interval,
    and the gain doubles. If not, the root's side of them is kept, and the gain halves. Only
    certain signs move an end, so the root is never lost.
    """
    polynomial = root.polynomial
    low = root.low
    high = root.high
    gain = 2

    def value(x: Fraction) -> arb:
        """The polynomial is irreducible, so it is not zero at a fraction, and this ends."""
        extra = 2 * GUARD_BITS
        while True:
            with precision(x.denominator.bit_length() + gain + extra):
                ball = polynomial(to_arb(x))
            if ball.rel_accuracy_bits() > gain + 4:
                return ball
            extra *= 2

    while (high - low) * 2**bits > 1:
        at_low = value(low)
        at_high = value(high)
        step = (high - low) / 2**gain
        with precision(gain + GUARD_BITS):
            secant = at_low / (at_low - at_high) * 2**gain
            steps = int((secant + 0.5).mid().floor().unique_fmpz())
        a = max(low, low + (steps - 1) * step)
        b = min(high, low + (steps + 1) * step)
        positive_at_b = value(b) > 0
        if (value(a) > 0) != positive_at_b:
            low, high = a, b
            gain = min(2 * gain, bits)
        else:
            low, high = (b, high) if positive_at_b == (at_low > 0) else (low, a)
            gain = max(2, gain // 2)
    return replace(root, low=low, high=high)


class _Curve:
    """A formula as a rational function of one generator y: the symbol x, exp(c·x) or exp(c/x).
    Each is monotone in x, so the critical points in y are those in x."""

    def __init__(self, formula: Formula, x: Expr) -> None:
        self.formula = formula
        self.x = x
        self.parts = univariate(formula.numerator), univariate(formula.denominator)
        self.generator, *others = formula.variables
        self.is_plain = self.generator == x
        self.c_times_x: Fraction | None = None  # This is c, if y = exp(c·x),
        self.c_over_x: Fraction | None = None  # and this is, if y = exp(c/x).
        if self.generator.op == "exp":
            exponent = self.generator.args[0]
            self.c_times_x = constant_of(exponent / x)
            self.c_over_x = constant_of(exponent * x)
        if others or not (self.is_plain or self.c_times_x or self.c_over_x):
            raise LimitError(f"the formula is not a rational function of {x} or of one exponential")

    def symbol_at(self, y: arb) -> arb:
        if self.c_times_x:
            return y.log() / to_arb(self.c_times_x)
        if self.c_over_x:
            return to_arb(self.c_over_x) / y.log()
        return y

    def critical(self, span: Span) -> Iterator[_Critical]:
        """The roots of the derivative for x in this span."""
        top, bottom = self.parts
        slope = slope_numerator(top, bottom)
        degree = slope.degree()
        units = degree**2 * (degree + slope.height_bits())
        cost = Cost(units * unit_costs.SECONDS_PER_SLOPE_ISOLATION_UNIT)
        cost.require(f"isolating the roots of degree {degree:,}")
        progress("isolating roots", 0, 1)
        # An exponential's span has irrational ends, so its whole range is searched.
        span_of_y = span if self.is_plain else self.formula.region.span(self.generator)
        poles = bottom // bottom.gcd(bottom.derivative())
        if roots_within(poles, span_of_y):
            raise LimitError("the formula has a pole", f"give an interval for {self.x} without it")
        for root in roots_within(slope, span_of_y):
            if self.c_over_x and root.low == root.high == 1:  # exp(c/x) is 1 at no x.
                continue
            found = _Critical(self, root)
            if self.is_plain or found.lies_within(span):
                yield found


def _cuts(formula: Formula, x: Expr, span: Span) -> list[End]:
    """The ends, and the points between them at which the formula does not hold."""
    irrational = LimitError(f"the domain, {formula.domain_text}, has irrational ends")
    boundaries = []
    for condition in formula.region.rest:
        for terms, _ in condition.factors:
            if used(condition.generators, terms) != [x]:
                raise irrational
            boundaries.append(univariate(terms))
    parts = Partition.of(span, *boundaries)
    if not all(root.rational for root in parts.roots):
        raise irrational
    low, high = formula.region.span(x)
    within_bounds = low <= span[0] and span[1] <= high
    if not (within_bounds and all(formula.covers({str(x): sample(c)}) for c in parts.cells)):
        raise InputError(
            f"the formula holds for {formula.domain_text}, and not from {span[0]} to {span[1]}",
            "give an interval within that",
        )
    return [span[0], *(root.low for root in parts.roots), span[1]]


def _candidates(formula: Formula, x: Expr, span: Span) -> Iterator[Candidate]:
    cuts = _cuts(formula, x, span)
    varies = any(variable.symbols for variable in formula.variables)
    curve = _Curve(formula, x) if varies else None
    for point in cuts:
        try:
            true = formula.at({str(x): point})
        except LimitError:
            raise
        except InputError:  # No model has this value, as none has a temperature of 0.
            continue
        special = lift(true).special
        yield _Known(point, true if special is None else special)
    for cell in pairwise(cuts):
        if curve is None:
            constant = formula.special or formula.inside({str(x): sample(cell)})
            yield _Known(sample(cell), constant, throughout=True)
        else:
            yield _Known(cell[0], formula.limit(x, cell[0], "+"), attained=False)
            yield _Known(cell[1], formula.limit(x, cell[1], "-"), attained=False)
            yield from curve.critical(cell)


def _compare(a: Candidate, b: Candidate) -> int:
    """The sign of the difference of their values, exactly."""
    if a.value is not None and b.value is not None:
        left = lift(a.value)
        right = lift(b.value)
        if left == right:
            return 0
        return 1 if left > right else -1
    bits = 32
    while True:
        left = a.ball(bits)
        right = b.ball(bits)
        if left < right or left > right:
            return 1 if left > right else -1
        if bits >= TIE_BITS and isinstance(a, _Critical) and isinstance(b, _Critical):
            both_irrational = a.value is None and b.value is None
            if both_irrational and _are_tied(a, b, bits):
                return 0
        bits *= 2


def _are_tied(a: _Critical, b: _Critical, bits: int) -> bool:
    """Whether balls of so many bits prove that two irrational values are equal.

    At a root y of m, the value v = top/bottom is a root of the resultant in y of m and
    bottom·v - top. So both values are roots of one polynomial. If its derivative has no zero
    around them, it has only one root there.
    """
    ring = fmpz_mpoly_ctx.get(("y", "v"), "lex")

    def in_y(polynomial: fmpz_poly) -> fmpz_mpoly:
        return ring.from_dict({(k, 0): c for k, c in enumerate(polynomial.coeffs())})

    top, bottom = a.curve.parts
    both = fmpz_poly([1])
    for coefficients in {a.root.coefficients, b.root.coefficients}:
        minimal = fmpz_poly(list(coefficients))
        size = minimal.degree() + max(top.degree(), bottom.degree())
        cost = Cost(size**5 * unit_costs.SECONDS_PER_TIE_RESULTANT_UNIT)
        what = "proving that two optima have the same value"
        cost.require(what)
        pair = in_y(minimal), in_y(bottom) * ring.gen(1) - in_y(top)
        values = interruptibly(what, cost.seconds, fmpz_mpoly.resultant, *pair, "y")
        both *= univariate({tuple(map(int, k)): int(c) for k, c in values.terms()})
    both //= both.gcd(both.derivative())  # At a repeated root the derivative would vanish.
    left = a.ball(bits)
    right = b.ball(bits)
    with precision(2 * bits):
        return bool(both.derivative()(left.union(right)) != 0)


def _best(candidates: list[Candidate], maximum: bool) -> list[Candidate]:
    """All that share the best value."""
    better = 1 if maximum else -1
    best: list[Candidate] = []
    for candidate in candidates:
        if candidate.value is UNDEFINED:
            continue
        order = _compare(candidate, best[0]) if best else better
        if order == better:
            best = [candidate]
        elif order == 0:
            best.append(candidate)
    return best


def optimum(formula: Formula, x: Expr, span: Span, maximum: bool, digits: int) -> Optimum:
    """On the closed span. Of several best points the least is reported, and the rest are ties."""
    if formula.special is UNDEFINED:
        raise InputError(f"the quantity is undefined for {formula.domain_text or f'every {x}'}")
    candidates = list(_candidates(formula, x, span))
    best = _best(candidates, maximum)
    attained = [candidate for candidate in best if candidate.attained]
    ranked = sorted(attained or best, key=lambda candidate: _position(candidate.point(digits)))
    first, *others = ranked
    at = first.point(digits)
    value = first.value
    if value is None or isinstance(value, Formula):
        value = _decimal(first.ball(_bits(digits)), digits)
    found = Optimum(
        x, span, maximum, at, value, certified=True, attained=bool(attained), formula=formula
    )
    if isinstance(first, _Critical) and isinstance(at, Ball):
        found = replace(found, root=first.root, generator=first.curve.generator)
    inner = [c for c in candidates if isinstance(c, _Critical) or c.at not in span]
    if any(c.throughout for c in ranked) and all(c in best for c in inner):
        return replace(found, flat=True)
    # A cut is a candidate once from each side, so the ties are told apart by their text.
    points = {str(point): point for point in (other.point(digits) for other in others)}
    return replace(found, ties=tuple(point for key, point in points.items() if key != str(at)))


def _position(point: Number) -> Fraction | float:
    return Fraction(point.midpoint) if isinstance(point, Ball) else point
