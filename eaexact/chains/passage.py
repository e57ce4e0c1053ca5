"""The linear algebra of a hitting time T, with a cost c on each step.

Let P be the transition matrix, and Q its part among the states short of the target. Let
u_k = E[T^k; T finite] from each state, so that u_0 is the chance of arrival. T is c plus the time
from the next state, so by the binomial theorem

    u_k = b_k + Q u_k,  where  b_k = sum over j < k of C(k, j) c^(k-j) P u_j.

Each order is thus one more solve with the same matrix I - Q. Whether T is finite for certain,
possibly or never is read from the graph, so no number decides it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar, memoized
from eaexact.caching import cached_property
from eaexact.chains.graph import Graph
from eaexact.chains.protocol import MarkovChain, State
from eaexact.errors import InputError
from eaexact.linear.rows import Row
from eaexact.linear.system import System
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import Value, sign, text


@dataclass(frozen=True, eq=False)
class Clock:
    """What the start counts, and what each step does."""

    first: Value
    step: Value | UserFunction
    name: str = ""  # This says what is counted, if that is known.

    @property
    def varies(self) -> bool:
        return isinstance(self.step, UserFunction)

    @property
    def unit(self) -> str:
        """What it counts, in words."""
        if self.name:
            return self.name
        return "generations" if (self.first, self.step) == (0, 1) else "units of cost"

    def cost(self, model: MarkovChain, state: State) -> Value:
        """Of a step from this state, which may be None unless the cost varies."""
        step = self.step
        cost = step.value(model.label(state)) if isinstance(step, UserFunction) else step
        if sign(cost) in (0, -1):
            raise InputError(f"the cost of a step must be positive, not {text(cost)}")
        return cost

    def reduced(self, model: MarkovChain) -> MarkovChain:
        """The smallest chain known to take the same time by this clock. A cost that varies is a
        function of the model's own states, so then they cannot be merged."""
        return model if self.varies else model.reduced()


def evaluations_unit(count_start: bool) -> str:
    """The name of a clock that counts fitness evaluations."""
    return f"evaluations, {'with' if count_start else 'without'} those of the start"


@memoized
def smallest(_: Arithmetic, model: MarkovChain, clock: Clock) -> MarkovChain:
    """One reduced chain for all questions, so that they share its rows."""
    return clock.reduced(model)


class Passage:
    """A chain's way to its target, from the start and from the states labelled `roots`.

    Attributes:
        possible: For each state, whether a target can be reached from it.
        certain: Whether one is reached with probability 1.
        transient: Whether the state's component can be left. The others are the targets, and the
            closed classes that trap the chain.
    """

    def __init__(
        self, ar: Arithmetic, model: MarkovChain, clock: Clock, roots: tuple[State, ...]
    ) -> None:
        self.ar = ar
        self.model = model
        self.clock = clock
        self.graph = graph = Graph(ar, model, True, map(model.locate, roots), solving=True)
        self.possible = graph.target.copy()
        self.certain = graph.target.copy()
        self.transient = np.zeros(len(graph.states), bool)
        leaky = []
        # A component that can be left is left for certain, by any of its exits. Those come earlier
        # in the list, so their fate is known by now.
        for members, exits in graph.components:
            if len(exits):
                self.transient[members] = True
                self.possible[members] = self.possible[exits].any()
                self.certain[members] = self.certain[exits].all()
                leaky.append(members)
        self.system = System(ar, graph.rows, leaky)
        self._moments: list[Array] = []  # u_0, u_1, ...
        self._onward: list[Array] = []  # P u_0, P u_1, ...

    def origin(self, label: State) -> Row:
        """The law of a start in this one state."""
        ar = self.ar
        where = np.array([self.graph.index[self.model.locate(label)]])
        return Row(where, ar.split(ar.array([ar.one]))[0], ar.one)

    @cached_property
    def costs(self) -> Array:
        """c for each state from which the target still lies ahead, and 0 for the others."""
        ar = self.ar
        costs = ar.zeros(len(self.graph.states))
        moving = np.flatnonzero(self.transient & self.possible)
        if self.clock.varies:
            costs[moving] = ar.array(self._cost(self.graph.states[i]) for i in moving.tolist())
        else:
            costs[moving] = self._cost(None)
        return costs

    def _cost(self, state: State) -> Scalar:
        cost = self.clock.cost(self.model, state)
        self.ar.assume(cost)
        return self.ar.number(cost)

    def moments(self, order: int) -> Array:
        """u_order, for every state."""
        size = len(self.graph.states)
        for k in range(len(self._moments), order + 1):
            source = self.ar.zeros(size)
            for j, onward in enumerate(self._onward):
                source = source + onward * self.costs ** (k - j) * math.comb(k, j)
            known = self.ar.zeros(size)
            unknown = self.possible
            if k == 0:
                known[self.certain] = self.ar.one
                unknown = self.possible & ~self.certain
            self._moments.append(self.system.solve(source, known, unknown))
            # P u_k = u_k - b_k. Where this cancels, it is small beside the terms that it will join.
            self._onward.append(self._moments[k] - source)
        return self._moments[order]

    def partial_moment(self, origin: Row, order: int) -> Scalar:
        """E[T^order; T finite], without the start's cost."""
        ar = self.ar
        if order == 0 and self.certain[origin.to].all():
            return ar.one
        positive = self.possible if order == 0 else self.possible & self.transient
        if not positive[origin.to].any():
            return ar.zero
        moment = ar.dot(origin.weights, self.moments(order)[origin.to]) / origin.total
        self.system.check_underflow(ar.array([moment]), self.moments(order))
        return moment

    def moment(self, origin: Row, order: int, conditional: bool) -> Scalar:
        """E[T^order], given arrival if `conditional`. Order 0 gives the chance of arrival."""
        if order == 0:
            return self.partial_moment(origin, 0)
        if not conditional and not self.certain[origin.to].all():
            return math.inf
        if not self.possible[origin.to].any():
            return UNDEFINED
        return self.partial_moment(origin, order) / self.partial_moment(origin, 0)

    @cached_property
    def flow(self) -> Array:
        """Expected visits to transient states, and the chance of entering at any other."""
        return self.system.solve_left(self.graph.spread(self.graph.start))

    def longest(self) -> Value | float:
        """The supremum of T over the paths that arrive, which is infinite if one has a cycle."""
        graph = self.graph
        most: list[Value] = [Fraction(0)] * len(graph.states)
        for (state, *others), exits in graph.components:
            row = graph.rows[state]
            if row is None or not self.possible[state]:
                continue
            if others or state in row.to:
                return math.inf
            onward = max(most[i] for i in exits[self.possible[exits]])
            most[state] = onward + self.clock.cost(self.model, graph.states[state])
        return max(most[i] for i in graph.start.to)


@memoized
def passage(ar: Arithmetic, model: MarkovChain, clock: Clock, roots: tuple[State, ...]) -> Passage:
    return Passage(ar, model, clock, roots)


def absorption(ar: Arithmetic, model: MarkovChain, clock: Clock) -> dict[State, Scalar]:
    """The chance of arriving at each target state."""
    solved = passage(ar, model, clock, ())
    chances = solved.flow[solved.graph.target]
    solved.system.check_underflow(chances, chances)
    return solved.graph.labelled(solved.flow, solved.graph.target)
