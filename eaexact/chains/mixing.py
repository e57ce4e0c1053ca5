"""How quickly a chain forgets its start: the spectral gap and the mixing time.

Both are of the whole transition matrix, on all the model's states, and ignore the target. The
eigenvalue 1 occurs once for each closed class, and a closed class with a period has others of
modulus 1. Then the gap is 0 and the chain never mixes, which is read from the graph alone.
"""

from __future__ import annotations

import math
from functools import partial
from itertools import chain
from typing import Unpack

from eaexact.arithmetic.algebraic import NoExactForm, is_rational
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise, Scalar
from eaexact.arithmetic.rationals import Rationals
from eaexact.chains import stationary
from eaexact.chains.classes import Class, classes_of, least_rate
from eaexact.chains.distribution import QUANTILE_DIGITS, QUANTILE_RESOLUTION
from eaexact.chains.graph import Graph, check_budget
from eaexact.chains.protocol import MarkovChain
from eaexact.driver.driver import Answer, Driver, Numbers
from eaexact.errors import InputError
from eaexact.linear import powers
from eaexact.linear.matrix import Matrix
from eaexact.linear.packed import packs
from eaexact.values.expressions import Numeric, Value, sign, symbols_of, text
from eaexact.values.reading import read_probability

SPARE_BITS = 128  # Each of a dozen squares costs a ball some bits.
FLOAT_NOISE = 1e-13  # A distance in floats is off by less than this.
SETTLED = 1e-8  # The square of a power whose rows are this close has rows that floats cannot part.


def spectral_gap(model: MarkovChain, **numbers: Unpack[Numbers]) -> Answer:
    return Driver(model, **numbers)(_gap)


def mixing_time(
    model: MarkovChain, distance: Numeric = "1/4", **numbers: Unpack[Numbers]
) -> int | float:
    level = read_probability(distance, "the distance")
    if model.symbols or symbols_of(level):
        raise InputError("a mixing time is no formula", "give the symbols values")
    if not sign(level) == sign(1 - level) == 1:
        raise InputError(f"the distance must lie strictly between 0 and 1, not {text(level)}")
    ask = Driver(model, **numbers)
    if not any(ask.numbers.values()):
        ask = Driver(model, digits=QUANTILE_DIGITS)
    return ask(_first_time_within, level)


def _whole_chain(ar: Arithmetic, model: MarkovChain) -> tuple[Graph, list[Class], Class | None]:
    """The graph, its transient classes, and its closed class if it mixes."""
    check_budget(ar, model, solving=True)
    graph = Graph(ar, model, stopped=False, roots=model.all_states(ar), solving=True)
    classes = classes_of(graph)
    first, *others = (each for each in classes if each.is_closed)
    mixes = not others and first.period == 1
    return graph, [each for each in classes if not each.is_closed], first if mixes else None


def _gap(ar: Arithmetic, model: MarkovChain) -> Scalar:
    """The least of the transient classes' rates and the closed class's own gap."""
    ar = ar.with_spare_bits(SPARE_BITS)
    with ar.working():
        _, transient, closed = _whole_chain(ar, model)
        if closed is None:
            return ar.zero
        if len(closed) == 1:
            return least_rate(ar, transient)
        if len(closed) == 2:  # The other eigenvalue is the chance of staying less that of moving.
            (stay, move), (back, remain) = closed.matrix()
            return least_rate(ar, transient, [move + back, stay + remain])
        if not (packs(ar) or is_rational(ar)):
            raise NoExactForm
        powers.check_products(ar, len(closed), 0, 2)
        if ar.exact:
            return least_rate(ar, transient, numbers=powers.exact_gaps(ar, closed.matrix()))
        return least_rate(ar, transient, [_enclosed_gap(ar, closed)])


def _enclosed_gap(ar: Arithmetic, closed: Class) -> Scalar:
    if ar.native:
        return ar.one * powers.gap_in_floats(ar, closed.matrix())
    return powers.gap_in_balls(ar, closed.matrix(), partial(closed.matrix_in, Rationals()))


def _first_time_within(ar: Arithmetic, model: MarkovChain, level: Value) -> Scalar:
    """The greatest distance from the stationary law never grows. So the time doubles until it is
    within the level, and the squares that were passed then give its binary digits."""
    graph, _, closed = _whole_chain(ar, model)
    if closed is None:
        return math.inf
    size = len(graph.states)
    powers.check_products(ar, size, 0, powers.FEWEST_SQUARES)
    rows = Matrix(ar, graph.rows)
    matrix = rows.dense() * rows.scales[:, None] / rows.total
    rising = powers.squares(ar, matrix, kept=True)
    squares: list[Array] = []
    if ar.native:
        # Rows that agree are the stationary law, and a chance in it may underflow with no harm.
        for square in rising:
            squares.append(square)
            if abs(square - square[0]).sum(axis=1).max() < SETTLED:
                break
        limit = square[0] @ square
    else:
        chances = stationary.long_run(ar, model)
        limit = ar.array(chances.get(model.label(state), ar.zero) for state in graph.states)
    search = _Search(ar, limit, ar.number(level))
    if not search.is_far(0, 1 - limit):
        return search.confirmed(0)
    passed: list[Array] = []
    for square in chain(squares, rising):
        if not search.is_far(2 ** len(passed), search.distances(square)):
            break
        passed.append(square)
    if not passed:
        return search.confirmed(1)
    power = passed.pop()
    time = 2 ** len(passed)
    while passed:
        ahead = powers.stochastic_product(ar, power, passed.pop())
        stride = 2 ** len(passed)
        if search.is_far(time + stride, search.distances(ahead)):
            power = ahead
            time += stride
    return search.confirmed(time + 1)


class _Search:
    """Compares distances with the level, and keeps the nearest times at which that was certain."""

    def __init__(self, ar: Arithmetic, limit: Array, level: Scalar) -> None:
        self.ar = ar
        self.limit = limit
        self.level = level
        self.far = -1
        self.near = math.inf
        if ar.native and level < FLOAT_NOISE:
            ar.beyond_floats("the distance is too small for floats")

    def distances(self, power: Array) -> Array:
        """The total variation between each row and the stationary law."""
        return abs(power - self.limit).sum(axis=1) / 2

    def is_far(self, time: int, distances: Array) -> bool:
        ar = self.ar
        is_far = bool((distances > self.level).any())
        if ar.native:
            if abs(distances.max() - self.level) < FLOAT_NOISE:
                return is_far
        elif not (is_far or (distances <= self.level).all()):
            raise Imprecise("a distance is too close to the level to order")
        if is_far:
            self.far = time
        else:
            self.near = time
        return is_far

    def confirmed(self, time: int) -> Scalar:
        if self.near - self.far > 1 + time // QUANTILE_RESOLUTION:
            raise Imprecise("a distance is too close to the level for floats to order")
        return self.ar.whole(time)
