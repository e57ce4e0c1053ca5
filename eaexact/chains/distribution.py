"""The distribution and the quantiles of a hitting time T.

In the chain that stops at the target, P(T <= t) is the mass on the target at time t, P(T > t) is
the mass off it, and P(T = t) is the mass that has just entered. Each is a sum of its own, so none
is found by subtraction. Costs must be whole numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import count, islice
from typing import Literal

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.budget import Cost, progress
from eaexact.chains import late
from eaexact.chains.bands import steps as bands
from eaexact.chains.graph import Graph
from eaexact.chains.moment_bounds import enclosed_moment
from eaexact.chains.passage import Clock, passage, smallest
from eaexact.chains.protocol import MarkovChain
from eaexact.chains.stored import Stored, propagator
from eaexact.chains.transient import Propagator, Vector
from eaexact.values.expressions import Numeric, Value
from eaexact.values.reading import read_integer

Function = Literal["cdf", "pmf", "survival"]
Tick = dict[Function, Callable[[], Scalar]]  # Each value is checked only if it is asked for.
Less = Callable[[Scalar, Scalar], bool]

SAMPLE_TICKS = 16  # After so many ticks, their cost is projected to the horizon.
QUANTILE_DIGITS = 15  # Balls make certain of an integer, and are far quicker than fractions.
QUANTILE_RESOLUTION = 10**10  # A quantile in floats is right to one part in so many.


def _start_cost(clock: Clock) -> int:
    return read_integer(clock.first, "for a distribution, the cost of the start")


def _step_cost(cost: Numeric) -> int:
    return read_integer(cost, "for a distribution, the cost of a step", 1)


def values(
    ar: Arithmetic, model: MarkovChain, clock: Clock, times: tuple[int, ...], name: Function
) -> list[Scalar]:
    """One of the three functions, at each time."""
    model = smallest(ar, model, clock)
    first = _start_cost(clock)
    elapsed = {time - first for time in times if time >= first}
    if clock.varies:
        last = max(elapsed, default=-1)
        ticks = [tick[name] for tick in islice(_by_ticks(ar, model, clock, last), last + 1)]
        found = {time: ticks[time]() for time in elapsed}
    else:
        step = _step_cost(clock.step)
        steps = {time // step for time in elapsed}
        by_steps = by_generation(ar, model, steps, name) if steps else {}
        # T is a multiple of the step, so between multiples the pmf is zero and the others stay.
        found = {t: by_steps[t // step] for t in elapsed if name != "pmf" or t % step == 0}
    otherwise = ar.one if name == "survival" else ar.zero
    return [found.get(time - first, otherwise) for time in times]


def by_generation(
    ar: Arithmetic, model: MarkovChain, times: set[int], name: Function
) -> dict[int, Scalar]:
    """The same, when the start costs 0 and each step 1."""
    in_band = bands.distribution(ar, model, times, name)
    if in_band is not None:
        return in_band
    chain = propagator(ar, model, True, max(times))
    if name != "pmf":
        side = chain.target if name == "cdf" else ~chain.target
        found = late.masses(ar, chain, times, arrived=name == "cdf")
        rest = times - found.keys()
        with late.advising(ar, chain, rest):
            for time, vector in chain.at(rest):
                found[time] = _mass(ar, vector, side, partial(chain.possible, time))
        return found
    found = {0: _mass(ar, chain.start, chain.target, partial(chain.possible, 0))}
    for time, (weights, total) in chain.at([time - 1 for time in times if time] or [0]):
        outside = (~chain.target).astype(int)  # SymPy does not multiply by a bool.
        arriving = chain.forward(Vector(weights * outside, total))
        found[time + 1] = _mass(ar, arriving, chain.target, partial(_entered, chain, time))
    return found


def _mass(ar: Arithmetic, vector: Vector, side: Array, possible: Callable[[], Array]) -> Scalar:
    """On the states in the mask `side`. It may be zero only if none of them is possible."""
    mass = ar.one * vector.weights[side].sum() / vector.total
    ar.check_underflow(ar.array([mass]), possible=lambda: possible()[side].any())
    return mass


def _entered(chain: Propagator, time: int) -> Array:
    """The states that a path can enter next, if it has not arrived by this time."""
    return chain.reach(chain.possible(time) & ~chain.target)


def _by_ticks(ar: Arithmetic, model: MarkovChain, clock: Clock, horizon: float) -> Iterator[Tick]:
    """The three functions at the times 0, 1, 2, ... when the cost of a step varies.

    `due[t]` holds the chance of entering each state at time t, and a mask of where that is
    possible. At each time, what is due in a target arrives. The rest takes a step, and falls due
    again when the cost of that step has passed.
    """
    chain = Stored(Graph(ar, model, True, horizon=horizon + 1))
    costs = np.zeros(len(chain.states), int)
    for i in np.flatnonzero(~chain.target):
        costs[i] = _step_cost(clock.cost(model, chain.states[i]))
    due = {0: (chain.start.weights / chain.start.total, chain.reach(None))}
    arrived = ar.zero
    may_have_arrived = False
    spent = 0.0
    for time in count():
        arriving = ar.zero
        may_arrive = False
        if time in due:
            law, possible = due.pop(time)
            arriving = ar.one * law[chain.target].sum()
            may_arrive = bool(possible[chain.target].any())
            for cost in np.unique(costs[possible & ~chain.target]).tolist():
                leaving = costs == cost
                weights, total = chain.forward(Vector(*ar.split(law * leaving)))
                reached = chain.reach(possible & leaving)
                other_law, other_reached = due.get(time + cost, (0, False))
                due[time + cost] = other_law + weights / total, other_reached | reached
                height = ar.law_height(weights, total)
                spent += unit_costs.RATIO_TICK_STEP_TO_PLAIN_STEP * chain.step_seconds(height)
        arrived = arrived + arriving
        may_have_arrived = may_have_arrived or may_arrive
        waiting = ar.one * sum(law.sum() for law, _ in due.values())
        spent += unit_costs.SECONDS_PER_TICK
        ahead = horizon / (time + 1) if SAMPLE_TICKS < time < horizon < math.inf else 1
        Cost(spent * ahead).require(
            "this distribution, with its varying cost,", "ask for floats", instead=("floats",)
        )
        progress("time", time, int(min(horizon, 2 * time + 1)))
        yield {
            "pmf": partial(_checked, ar, arriving, may_arrive),
            "cdf": partial(_checked, ar, arrived, may_have_arrived),
            "survival": partial(_checked, ar, waiting, bool(due)),
        }


def _checked(ar: Arithmetic, mass: Scalar, possible: bool) -> Scalar:
    if possible:
        ar.check_underflow(ar.array([mass]))
    return mass


def quantile(ar: Arithmetic, model: MarkovChain, clock: Clock, level: Value) -> Scalar:
    """The least t with P(T <= t) >= level, or infinity."""
    if level == 0:
        return 0
    model = smallest(ar, model, clock)
    first = _start_cost(clock)
    extreme = _extreme_quantile(ar, model, clock, level)
    if extreme is not None:
        return extreme if extreme is math.inf else first + read_integer(extreme, "a time")
    if clock.varies:
        for time, tick in enumerate(_by_ticks(ar, model, clock, math.inf)):
            if not _falls_short(ar, level, tick["cdf"](), tick["survival"](), ar.less):
                return ar.whole(first + time)
    step = _step_cost(clock.step)
    in_band = bands.quantile(ar, model, level)
    if in_band is not None:
        return ar.whole(first + step * in_band)
    chain = propagator(ar, model, True, math.inf)
    short = late.last_generation_short(chain, level, QUANTILE_RESOLUTION)
    if short is None:
        short = _last_generation_short(chain, level)
    return ar.whole(first + step * (short + 1))


def _extreme_quantile(
    ar: Arithmetic, model: MarkovChain, clock: Clock, level: Value
) -> Value | float | None:
    """Of the steps' cost, for a level that the cdf never passes, where a search would not end.

    Above the chance of ever arriving, the quantile is infinite. At that chance, it is the longest
    time that an arrival can take. Below it, this gives None.
    """
    if level != 1 and enclosed_moment(ar, model, clock, 0) is not None:
        return None  # Arrival is certain, and that was shown with no matrix.
    solved = passage(ar, model, clock, ())
    start = solved.graph.start
    if solved.certain[start.to].all():
        return solved.longest() if level == 1 else None
    if level == 1:
        return math.inf
    chance = solved.partial_moment(start, 0)
    if ar.less(chance, ar.number(level)):
        return math.inf
    return None if ar.less(ar.number(level), chance) else solved.longest()


def _falls_short(
    ar: Arithmetic, level: Value, arrived: Scalar, waiting: Scalar, less: Less
) -> bool:
    """Whether the cdf is below the level, judged on the smaller side, which has more digits."""
    if level <= Fraction(1, 2):
        return less(arrived, ar.number(level))
    return less(ar.number(1 - level), waiting)


def _last_generation_short(chain: Propagator, level: Value) -> int:
    """The last generation at which the cdf is below the level, or -1.

    The stride doubles until it overshoots, and is then halved down to nothing.
    """
    ar = chain.ar

    def is_short(vector: Vector, less: Less) -> bool:
        scale = ar.one / vector.total
        arrived = scale * vector.weights[chain.target].sum()
        waiting = scale * vector.weights[~chain.target].sum()
        return _falls_short(ar, level, arrived, waiting, less)

    if not is_short(chain.start, ar.less):
        return -1
    time = 0
    vector = chain.start
    stride = 1
    doubling = True
    while stride:
        ahead = chain.advance(vector, stride)
        if is_short(ahead, ar.seems_less):
            time += stride
            vector = ahead
        else:
            doubling = False
        stride = stride * 2 if doubling else stride // 2
        ar.check_underflow(ar.array([ar.one / (stride + 1)]))  # The time must fit in a float too.
    if ar.rounds:
        # The search trusted rounded comparisons. These two raise if they are too close to call.
        slack = time // QUANTILE_RESOLUTION
        is_short(chain.advance(chain.start, time - slack) if slack else vector, ar.less)
        is_short(chain.advance(vector, 1 + slack), ar.less)
    return time
