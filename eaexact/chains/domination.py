"""Stochastic domination: whether P(S > t) >= P(T > t), up to a horizon or for every t.

For every t there are two proofs. The first steps both laws in balls, and looks for a rate r
between their tails. If a step multiplies no entry of T's law by more than r, then neither does any
later step, since the matrix has no negative entry. Likewise a part of S's law may be multiplied by
at least r. If that part outweighs all of T's law, it does so for ever.

That fails where the two tails fall at one rate, as they often do. The second proof takes the exact
generating functions, in which P(S > t) - P(T > t) is the coefficient of z^t in
(E[z^T] - E[z^S]) / (1 - z), and finds the first that is negative.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flint import fmpq_poly

from eaexact.arithmetic.answers import UNDECIDED, Absent
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.arithmetic.rationals import Rationals
from eaexact.arithmetic.recurrent_signs import first_negative
from eaexact.budget import Cost, current_limit, limits, progress
from eaexact.chains import distribution, generating
from eaexact.chains.classes import classes_of, least_rate
from eaexact.chains.graph import Graph, is_power_of_two
from eaexact.chains.passage import Clock
from eaexact.chains.protocol import MarkovChain
from eaexact.chains.stored import Stored
from eaexact.chains.transient import Vector, read_times
from eaexact.chains.views import Discounted
from eaexact.driver.driver import Answer, Driver, structure
from eaexact.errors import LimitError
from eaexact.formulas.formula import Formula
from eaexact.values.expressions import symbol
from eaexact.values.reading import read_integer

COMPARISON_DIGITS = 30  # An irrational probability is compared as a ball with so many digits.
STEPS_PER_STATE = 256  # The laws are stepped so far before the exact tail is tried.
STEPS_PER_STATE_AT_ONE_RATE = 8  # Stepping seldom proves anything of tails that fall at one rate.
MOST_STEPS = 2**14  # They are stepped so far if the exact tail is out of reach.
EARLY = 64  # Up to this time, balls that overlap are settled by exact chances.
PATIENCE = 5  # Exact chances may take so many seconds to date a failure that digits have shown.


@dataclass(frozen=True)
class Domination:
    """Whether P(S > t) >= P(T > t), for all t or up to a horizon. It is true only if that `holds`.

    Args:
        holds: True, False or UNDECIDED.
        horizon: The last t that was asked about, or None for every t.
        time: The first t at which it is shown to fail, or else the first at which it cannot be
            told. Earlier times that `digits` leave in doubt are compared exactly. Only if that is
            out of quick reach may it also fail at one of those, by less than the digits can show.

    >>> import eaexact as ea
    >>> time = ea.Chain([["1/2", "1/2"], [0, 1]], target=1).hitting_time()
    >>> time.starting(1).dominates(time, horizon=5)
    Domination(holds=False, horizon=5, time=0)
    """

    holds: bool | Absent
    horizon: int | None
    time: int | None = None

    def __bool__(self) -> bool:
        return bool(self.holds)


class Time(NamedTuple):
    """A hitting time: its clock, and the driver that asks questions of its chain."""

    ask: Driver
    clock: Clock

    def values(self, times: list[int], name: distribution.Function) -> list[Answer]:
        return self.ask(distribution.values, self.clock, tuple(times), name)

    @property
    def chain(self) -> MarkovChain:
        return self.clock.reduced(self.ask.model)

    def exactly(self) -> Time:
        return Time(Driver(self.ask.model), self.clock)


def up_to(longer: Time, shorter: Time, horizon: int) -> Domination:
    """Compare the two chances of waiting at each t from 0 to the horizon."""
    times = list(read_times(range(horizon + 1))[0])
    survivals = (time.values(times, "survival") for time in (longer, shorter))
    verdicts = list(map(_at_least, *survivals))
    close = [t for t in times if verdicts[t] is UNDECIDED]
    if close:  # Where both survival functions are near 1, the cdfs have the sharper balls.
        cdfs = (time.values(close, "cdf") for time in (longer, shorter))
        for t, mine, theirs in zip(close, *cdfs, strict=True):
            verdicts[t] = _at_least(theirs, mine)
    if False in verdicts:
        doubts = [t for t in range(verdicts.index(False)) if verdicts[t] is UNDECIDED]
        if doubts and (longer.ask.digits or shorter.ask.digits):
            # The first failure may be among them, and exact chances tell if they come quickly.
            with suppress(LimitError), limits(min(PATIENCE, current_limit().seconds)):
                found = up_to(longer.exactly(), shorter.exactly(), doubts[-1])
                if found.holds is False:
                    return Domination(False, horizon, found.time)
    for verdict in (False, UNDECIDED):
        if verdict in verdicts:
            return Domination(verdict, horizon, verdicts.index(verdict))
    return Domination(True, horizon)


def _at_least(left: Answer, right: Answer) -> bool | Absent:
    return _comparable(left) >= _comparable(right)


def _comparable(chance: Answer) -> Scalar:
    return chance.at(digits=COMPARISON_DIGITS) if isinstance(chance, Formula) else chance


def for_all_time(longer: Time, shorter: Time) -> Domination:
    """Try a short stepping, then the exact tails, and last a long stepping."""
    early = up_to(longer, shorter, 0)  # This refuses a cost that is no whole number.
    if early.holds is False:
        return Domination(False, None, 0)
    stepped = _stepped(longer, shorter, None)
    if stepped.holds is not UNDECIDED:
        return stepped
    with suppress(LimitError):
        (top, bottom), (other_top, other_bottom) = map(_generating_function, (longer, shorter))
        difference = other_top * bottom - top * other_bottom
        failure = first_negative(difference, bottom * other_bottom * fmpq_poly([1, -1]))
        return Domination(failure is None, None, failure)
    return _stepped(longer, shorter, MOST_STEPS)


def _generating_function(time: Time) -> tuple[fmpq_poly, fmpq_poly]:
    """The numerator and the denominator of E[z^T; T finite]."""
    z = symbol("z")
    function = Driver(Discounted(time.chain, time.clock, z))(generating.value)
    if function.generators != (z,):
        raise LimitError("the exact tail needs rational parameters")
    top, bottom = (
        fmpq_poly([terms.get((k,), 0) for k in range(max(terms, default=(0,))[0] + 1)])
        for terms in function.parts
    )
    return top, bottom


def _stepped(longer: Time, shorter: Time, steps: int | None) -> Domination:
    """By the first proof, within so many steps, or else a number that suits the chains' sizes."""
    clock = longer.clock
    if clock.varies or (clock.first, clock.step) != (shorter.clock.first, shorter.clock.step):
        found = up_to(longer, shorter, EARLY)
        if found.holds is True:
            return Domination(UNDECIDED, None, EARLY + 1)
        return Domination(found.holds, None, found.time)
    digits = max(COMPARISON_DIGITS, longer.ask.digits or 0, shorter.ask.digits or 0)
    race = structure(longer.chain, _race, shorter.chain, steps, ar=Balls(digits))

    def at(generation: int) -> int:
        return read_integer(clock.first + clock.cost(longer.chain, None) * generation, "a time")

    if race.close and race.close[-1] > EARLY:
        return Domination(UNDECIDED, None, at(race.close[0]))
    if race.close and not structure(longer.chain, _tie, shorter.chain, race.close, ar=Rationals()):
        found = up_to(longer.exactly(), shorter.exactly(), at(race.close[-1]))
        if found.holds is False or (found.holds is UNDECIDED and race.holds is not False):
            return Domination(found.holds, None, found.time)
    return Domination(race.holds, None, None if race.holds is True else at(race.generation))


def _tie(ar: Arithmetic, first: MarkovChain, second: MarkovChain, generations: list[int]) -> bool:
    """Whether the two chances of waiting are one fraction, or one formula in the irrational
    parameters, at each of these generations."""
    mine, theirs = (
        distribution.by_generation(ar, chain, set(generations), "survival")
        for chain in (first, second)
    )
    return mine == theirs


class _Race(NamedTuple):
    """How the stepping ended, and when. The verdict leaves out the `close` generations."""

    holds: bool | Absent
    generation: int
    close: list[int]


class _Runner:
    """The law of a chain that stops at its target, one generation after another."""

    def __init__(self, ar: Balls, model: MarkovChain) -> None:
        self.ar = ar
        self.chain = Stored(Graph(ar, model, stopped=True))
        self.law = self.chain.start.weights / self.chain.start.total
        self.waits = ~self.chain.target

    def stepped(self, law: Array) -> Array:
        weights, total = self.chain.forward(Vector(law, self.ar.one))
        return weights / total

    def mass(self, where: Array) -> Scalar:
        return self.ar.zero + self.law[where].sum()

    def greatest_growth(self) -> Scalar | None:
        """A factor by which the next step multiplies no waiting chance by more, if one is known."""
        now, after = self.law[self.waits], self.stepped(self.law)[self.waits]
        ratios = [b / a for a, b in zip(now, after, strict=True) if not b.is_zero()]
        if not all(ratio.is_finite() for ratio in ratios):
            return None
        return max((ratio.upper() for ratio in ratios), default=self.ar.zero)

    def mass_growing_by(self, factor: Scalar) -> Scalar:
        """Of a part of the waiting chances that by itself is multiplied by at least the factor."""
        kept = self.waits
        while True:
            part = np.where(kept, self.law, self.ar.zero)
            holding = kept & (self.stepped(part) >= part * factor)
            if (holding == kept).all():
                return self.mass(kept)
            kept = holding


def _race(ar: Balls, longer: MarkovChain, shorter: MarkovChain, steps: int | None) -> _Race:
    """Step both laws until the longer time is shown to fall behind, or to stay ahead for ever."""
    slow, quick = runners = _Runner(ar, longer), _Runner(ar, shorter)
    if steps is None:
        first, second = (least_rate(ar, classes_of(runner.chain.graph)) for runner in runners)
        per_state = STEPS_PER_STATE_AT_ONE_RATE if first.overlaps(second) else STEPS_PER_STATE
        steps = per_state * max(len(runner.law) for runner in runners)
    seconds = sum(runner.chain.step_seconds(0) for runner in runners)
    close: list[int] = []
    for generation in range(steps):
        lead = slow.mass(slow.waits) - quick.mass(quick.waits)
        if not (lead < 0 or lead >= 0):
            lead = quick.mass(~quick.waits) - slow.mass(~slow.waits)
        if lead < 0:
            return _Race(False, generation, close)
        if not lead >= 0:
            close.append(generation)
        if is_power_of_two(generation):
            factor = quick.greatest_growth()
            if factor is not None and slow.mass_growing_by(factor) >= quick.mass(quick.waits):
                return _Race(True, generation, close)
        if (close and close[-1] > EARLY) or not Cost(seconds * generation).fits():
            break
        for runner in runners:
            runner.law = runner.stepped(runner.law)
        progress("generations", generation, steps)
    return _Race(UNDECIDED, generation + 1, close)
