"""A symbol on a closed interval, as the actions of a policy.

All values inside the interval make the same steps possible, and an end may make fewer. So each
state has three actions on its menu: the two ends, and an inner value that is tuned to minimise q.

If the row is a rational function of the symbol, so is q = N/L, once the values V are replaced by
rationals in their balls. Its least inside the interval is at a root of N'L - NL', or is a limit at
an end. The roots are isolated exactly, and q is bounded from below around each. That bound goes
into the ε of `iteration`, so the least mean is certified. Otherwise a numerical search tunes the
value, and proves nothing.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from flint import fmpq, fmpq_poly, fmpz_poly

from eaexact import unit_costs
from eaexact.analysis import search
from eaexact.analysis.policies.actions import Action, NotRational, Timing, action_at, aligned
from eaexact.analysis.policies.process import Process
from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.protocol import Array, Imprecise, Irrational, Scalar
from eaexact.arithmetic.rational_functions import RationalFunctions
from eaexact.arithmetic.roots import real_roots, simplest_between
from eaexact.budget import Cost
from eaexact.chains.model import Model
from eaexact.errors import InputError, LimitError
from eaexact.values.expressions import Expr, to_fmpq
from eaexact.values.substitution import symbols_in

INNER = 2  # This is the number of the tuned action. The ends come before it.
MOST_CHANGES = 60  # Policy iteration converges like Newton's method, so more would be only noise.
LONGEST_EXACT = 2**64  # A best value with a larger denominator is taken to near an irrational one.
BITS_OF_EXACT_ROOTS = 256  # In rationals, a root that loses is enclosed this well to show that.
SPARE_BITS = 16  # A gain in the last so many bits of the working precision is noise.
LEAST_GAIN = 1e-13  # A search takes a smaller relative gain for noise.
REMEMBERED_POINTS = 128  # The searches of all states begin on the same grid.


@dataclass(frozen=True, eq=False)
class Interval:
    """A model with one symbol, which ranges from `low` to `high`."""

    model: Model
    symbol: Expr
    low: Fraction
    high: Fraction
    timing: Timing

    def general(self) -> Action:
        """The action that still holds the symbol."""
        return Action.of(self.symbol, self.model, self.timing)

    def at(self, point: Fraction) -> Action:
        return action_at(Exact.of(point), self.model, {str(self.symbol): point}, self.timing)

    def menu(self) -> tuple[Action, ...]:
        """The ends, and a first inner value that is unlikely to be a special one."""
        inner = self.low + (self.high - self.low) * Fraction(5, 13)
        return aligned([self.at(self.low), self.at(self.high), self.at(inner)])

    def like(self, action: Action, process: Process) -> Action:
        """The action on the states of the process."""
        space = process.actions[INNER].chain.space
        if action.chain.space != space:
            action = action.reduced()
        if action.chain.space != space:
            raise LimitError(f"at {self.symbol} = {action.name} the states are not {space}")
        return action


class SearchTuner:
    """Tunes each state's inner value by a numerical search."""

    def __init__(self, process: Process, interval: Interval) -> None:
        self.process = process
        self.interval = interval
        self._changes: Counter[int] = Counter()
        self._at = lru_cache(REMEMBERED_POINTS)(lambda x: interval.like(interval.at(x), process))

    def least(self, state: int, columns: Array, score: Callable[..., Scalar]) -> bool:
        """Offer the value with the least `score(cost, *means of the columns)`, if it is a gain."""
        process, interval = self.process, self.interval
        probe = process.probe(state, columns, INNER)

        def scored(action: Action) -> float:
            found = float(score(process.cost(state, action), *probe(action)))
            return math.inf if math.isnan(found) else found

        def evaluate(point: Fraction, digits: int = 0, **_: object) -> float:
            if digits:
                raise LimitError("the search for a policy is in floats")
            return scored(self._at(Fraction(point)))

        try:
            best = search.optimum(evaluate, interval.symbol, (interval.low, interval.high), False)
        except LimitError:
            process.ar.beyond_floats("the search found no value")
            raise
        if not isinstance(best.at, float):  # It is an end, which is on the menu already.
            return False
        action = replace(self._at(Fraction(str(best.at))), name=best.at)
        old = scored(process.action(state, INNER))
        new = scored(action)
        if not new + LEAST_GAIN * abs(new) < old:
            return False
        process.offer(state, INNER, action)
        return True

    def tune(self, state: int, values: Array, safe: Array) -> bool:
        if not safe[INNER] or self._changes[state] > MOST_CHANGES:
            return False
        self._changes[state] += 1
        columns, scale = self.process.onward(state, values)
        return self.least(state, columns, lambda c, leaving, later: (c + later / scale) / leaving)

    def shortfall(self, state: int, value: Scalar) -> None:
        return None


class _Dip(NamedTuple):
    """A point near a root of the slope of q, with q there and a lower bound on q at the root."""

    value: fmpq
    floor: fmpq
    point: Fraction
    is_root: bool

    @property
    def is_exact(self) -> bool:
        return self.is_root and self.point.denominator <= LONGEST_EXACT

    @property
    def name(self) -> Exact | float:
        return Exact.of(self.point) if self.is_exact else float(self.point)


class CertifiedTuner:
    """Tunes each state's inner value by the roots of a polynomial, in rationals or in balls.

    Attributes:
        equals: For each state, the other inner values that cannot be told to be worse.
    """

    def __init__(self, process: Process, interval: Interval) -> None:
        self.process = process
        self.interval = interval
        self.equals: dict[int, list[Exact | float]] = {}
        general = interval.general()
        if symbols_in(general.clock):
            raise LimitError(f"the cost must not depend on {interval.symbol}")
        self._chain = interval.like(general, process).chain
        self._field = RationalFunctions(interval.symbol)
        self._index = {state: number for number, state in enumerate(process.states)}
        self._rows: dict[int, tuple[list[int], list[fmpz_poly], fmpz_poly]] = {}
        self._floors: dict[int, fmpq] = {}
        first: Fraction = process.actions[INNER].name
        self._points = dict.fromkeys(process.successors, first)
        self._changes: Counter[int] = Counter()
        ar = process.ar
        self._bits = BITS_OF_EXACT_ROOTS if ar.exact else cast(Balls, ar).bits
        self._check_start_and_target()
        for state in process.successors:
            self._rows[state] = self._formulas(state)
        self._check_domain()

    def _formulas(self, state: int) -> tuple[list[int], list[fmpz_poly], fmpz_poly]:
        """The successors other than the state itself, their weights, and the row's total."""
        symbol, field = self.interval.symbol, self._field
        try:
            law = self._chain.row(field, self.process.states[state])
        except Irrational:
            raise LimitError(f"the chances are not rational functions of {symbol}") from None
        total = field.one * law.total
        scale = total.denominator
        weights = [weight.numerator * scale for weight in law.weights]
        degree = max(map(len, weights))
        work = (degree + unit_costs.RATIO_TUNING_OVERHEAD_TO_DEGREE) ** 2
        seconds = work * len(self.process.successors) * unit_costs.SECONDS_PER_TUNED_DEGREE_SQUARED
        Cost(seconds).require("finding the roots")
        to = [self._index.get(outcome, -1) for outcome in law.outcomes]
        if not set(to) <= {state, *self.process.successors[state].tolist()}:
            raise LimitError(f"which steps are possible changes with {symbol}")
        moving = [place for place, number in enumerate(to) if number != state]
        return [to[i] for i in moving], [weights[i] for i in moving], total.numerator

    def _check_start_and_target(self) -> None:
        """Three values of the symbol gave the same ones, which does not show that all do."""
        for state in (*self.process.successors, *np.flatnonzero(self.process.target)):
            self._chain.is_target(self.process.states[state])  # A test of the symbol is refused.
        try:
            chances = self._chain.initial(self._field).probabilities
        except Irrational:
            raise LimitError("the chances of the start are not rational") from None
        if any(max(len(p.numerator), len(p.denominator)) > 1 for p in chances):
            raise InputError(f"the start depends on {self.interval.symbol}", "give one start")

    def _check_domain(self) -> None:
        """The formulas hold only where all that they took to be positive is so."""
        interval = self.interval
        middle = to_fmpq((interval.low + interval.high) / 2)
        for condition in list(self._field.conditions):
            try:
                ratio = self._field.number(condition)
            except Irrational:
                raise LimitError(f"it is not known where {condition} is positive") from None
            both = ratio.numerator * ratio.denominator
            if both(middle) <= 0 or real_roots(both, interval.low, interval.high):
                raise LimitError(
                    f"{condition} is not positive all through the interval", "give a shorter one"
                )

    def _quotient(self, state: int, values: Array) -> tuple[fmpq_poly, fmpq_poly]:
        """N and L, with no common factor."""
        to, weights, total = self._rows[state]
        action = self.process.actions[INNER]
        cost = action.clock.cost(action.chain, self.process.states[state])
        if not isinstance(cost, Fraction):
            raise LimitError("each cost must be rational")
        rationals = [v if self.process.ar.exact else v.mid().fmpq() for v in values[to]]
        top = fmpq_poly(total) * to_fmpq(cost)
        for weight, value in zip(weights, rationals, strict=True):
            top += fmpq_poly(weight) * value
        bottom = fmpq_poly(sum(weights))
        shared = top.gcd(bottom)
        return top // shared, bottom // shared

    def _dips(self, top: fmpq_poly, bottom: fmpq_poly) -> list[_Dip]:
        """One for each point inside the interval at which the slope of top/bottom is zero."""
        slope = (top.derivative() * bottom - top * bottom.derivative()).numer()
        dips = []
        for root in real_roots(slope, self.interval.low, self.interval.high) if slope else ():
            # q is flat at a root, so half the bits of the point give all the bits of q.
            bits = self._bits // 2 + SPARE_BITS
            root = root.narrowed((root.high - root.low) / 2**bits)
            while (floor := _floor(top, bottom, root.low, root.high)) is None:
                root = root.narrowed((root.high - root.low) / 2**bits)
            point = root.low if root.rational else simplest_between(root.low, root.high)
            dips.append(_Dip(_value(top, bottom, point), floor, point, root.rational))
        return dips

    def tune(self, state: int, values: Array, safe: Array) -> bool:
        """Offer the lowest dip of q if it is a gain, and say whether it was. Either way, keep a
        lower bound on q over the interval for `shortfall`."""
        if not safe[INNER]:
            return False
        process, interval = self.process, self.interval
        if not process.ar.exact and not all(v.is_finite() for v in values[self._rows[state][0]]):
            raise Imprecise("the means stay unbounded")
        top, bottom = self._quotient(state, values)
        old = _value(top, bottom, self._points[state])
        dips = self._dips(top, bottom)
        ends = [end for end in (interval.low, interval.high) if bottom(to_fmpq(end))]
        limits = [_value(top, bottom, end) for end in ends]
        self._floors[state] = min([old, *limits, *(dip.floor for dip in dips)])
        self.equals[state] = []
        if not dips:
            return False
        best = min(dips)
        if any(limit < best.floor for limit in limits):  # An end is on the menu already.
            return False
        if process.ar.exact and not best.is_exact:
            raise NotRational(f"the best {interval.symbol} is irrational")
        noise = 0 if process.ar.exact else old / 2 ** (self._bits - SPARE_BITS)
        close = (dip for dip in dips if dip is not best and dip.floor <= best.value + noise)
        self.equals[state] = [dip.name for dip in close]
        if not best.value + noise < old or self._changes[state] > MOST_CHANGES:
            return False
        self._changes[state] += 1
        self._points[state] = best.point
        action = interval.like(interval.at(best.point), process)
        process.offer(state, INNER, replace(action, name=best.name))
        return True

    def shortfall(self, state: int, value: Scalar) -> Scalar:
        """How far the lower bound on q lies below the value. It refuses if that is more than the
        precision explains, since no value of the symbol then attains the least."""
        ar = self.process.ar
        if state not in self._floors:  # No inner value is safe.
            return ar.zero
        floor = ar.one * self._floors[state]
        if floor > value:
            return ar.zero
        if floor < value * (1 - fmpq(1, 2 ** (self._bits // 2))):
            raise LimitError(
                f"the least mean is only a limit, as {self.interval.symbol} nears an end"
            )
        if ar.exact and floor < value:
            raise NotRational(f"two values of {self.interval.symbol} are too close to order")
        return value - floor


def _value(top: fmpq_poly, bottom: fmpq_poly, point: Fraction) -> fmpq:
    return top(to_fmpq(point)) / bottom(to_fmpq(point))


def _floor(top: fmpq_poly, bottom: fmpq_poly, low: Fraction, high: Fraction) -> fmpq | None:
    """A lower bound on top/bottom from `low` to `high`, or None if they are too far apart for one.

    The stretch is carried onto [0, 1], where a polynomial differs from its constant term by no more
    than the sizes of its other coefficients. With m the quotient at `low`, that bounds both parts
    of top/bottom - m = (top - m bottom)/bottom.
    """
    first = _value(top, bottom, low)
    if low == high:
        return first
    stretch = fmpq_poly([to_fmpq(low), to_fmpq(high - low)])
    top, bottom = top(stretch), bottom(stretch)
    least_bottom = 2 * abs(bottom[0]) - _size(bottom)
    if least_bottom <= 0:
        return None
    return first - _size(top - bottom * first) / least_bottom


def _size(polynomial: fmpq_poly) -> fmpq:
    """The sum of the absolute values of the coefficients."""
    return fmpq(sum(map(abs, polynomial.numer().coeffs())), polynomial.denom())
