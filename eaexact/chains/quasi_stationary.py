"""The limit of the state's law, given that the target has not been met.

Let α be the start, Q the chain short of the target, and ρ = 1 - θ its spectral radius. A class is
slowest if its rate is θ. The law at time t is α Q^t, which is of order t^(k-1) ρ^t on a class if
some path to it passes through k slowest classes. Only the greatest k counts in the limit.

The limit is the leading coefficient of α (s - Q)^-1 at its pole s = ρ, found class by class. What
flows into a class is multiplied by (A - θ)^-1, where A = I - Q. For a slowest class that has a
pole, with the residue r l / (l · r) for its right and left eigenvectors, so k rises by one.

A slowest class with a period adds poles at ρ times the roots of unity. If one of those has the
same order, the law goes round for ever and has no limit.
"""

from __future__ import annotations

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise, Scalar
from eaexact.chains.classes import Class, least_rate, period, waiting
from eaexact.chains.graph import Graph
from eaexact.chains.protocol import MarkovChain, State
from eaexact.chains.slowest import goes_round, slowest_classes
from eaexact.linear.packed import packs
from eaexact.linear.perron import Block, Pinned, below, solved_clear_of_underflow
from eaexact.linear.rows import Solver


def limit(ar: Arithmetic, model: MarkovChain) -> dict[State, Scalar] | Scalar:
    """The limit's chances that are not zero, or UNDEFINED."""
    graph, classes = waiting(ar, model)
    if period(graph.rows, graph.start.to) != 1 or all(not len(c.inner.to) for c in classes):
        return UNDEFINED  # No state is possible at two times running, or else T is bounded.
    rate = least_rate(ar, classes)
    slowest = slowest_classes(ar, classes, rate)
    periodic = [each for each in slowest if each.period > 1]
    if periodic and goes_round(graph, periodic, rate):
        return UNDEFINED
    orders = _Orders(graph, classes, slowest)
    weights = graph.spread(graph.start)
    weights[orders.entering > 0] = ar.zero
    lasting = orders.within == orders.within.max()
    sources = [each for each in slowest if lasting[each.members[0]]]
    if len(sources) == 1:  # All that lasts comes from this class, so its inflow only sets a scale.
        classes = [each for each in classes if lasting[each.members[0]]]
        weights[:] = ar.zero
        weights[sources[0].members] = ar.one
    largest = 1  # Of the weights so far, by which floats judge what may have underflowed.
    for each in reversed(classes):
        inflow = weights[each.members]
        if each in slowest:
            left, right = _eigenvectors(each, rate)
            share = ar.dot(inflow, right)
            ar.check_underflow(ar.array([share / largest]))
            found = left / ar.dot(left, right) * share
            ar.check_underflow(found)
        else:
            found = solved_clear_of_underflow(ar, _solver(each, rate).solve_left, inflow, largest)
        if ar.native:
            largest = max(largest, found.max())
        weights[each.members] = found
        counted = orders.entering[each.exits.to] == orders.within[each.members[0]]
        each.exits.where(counted).add_left(found, weights)
    weights = weights / weights[lasting].sum()
    ar.check_underflow(weights[lasting])
    return graph.labelled(weights, lasting)


class _Orders:
    """For each state, the most slowest classes on a path to it: before its own class, as
    `entering`, and with its own class, as `within`. The latter is -1 at a target."""

    def __init__(self, graph: Graph, classes: list[Class], slowest: set[Class]) -> None:
        self.entering = np.zeros(len(graph.states), int)
        self.within = np.full(len(graph.states), -1)
        for each in reversed(classes):
            order = self.entering[each.members].max()
            self.entering[each.members] = order
            self.within[each.members] = order = order + (each in slowest)
            np.maximum.at(self.entering, each.exits.to, order)


def _eigenvectors(each: Class, rate: Scalar) -> tuple[Array, Array]:
    block = each.block
    if len(each) == 1:
        return block.ones, block.ones
    if packs(block.ar) and not each.is_closed:
        return each.perron.eigenvectors()
    pinned = Pinned(Block(block.moves, block.leak - rate))
    return pinned.left(), block.ones if each.is_closed else pinned.right()


def _solver(each: Class, rate: Scalar) -> Solver:
    """For A - θ, on a class that is known not to be among the slowest."""
    block = each.block
    if rate == 0:
        return block.solver
    if not block.ar.ordered:
        return Block(block.moves, block.leak - rate).solver
    solver = below(block, rate)
    if solver is None:
        raise Imprecise("two rates are too close to order")
    return solver
