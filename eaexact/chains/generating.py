"""E[z^T; T finite], the generating function of a hitting time, for any z from 0 on.

Up to 1, z is a chance of surviving each unit of cost, and the answer is a chance of arrival. Past
1, the values g from each state solve z^-c g = P g, where c is the cost of a step. That is
(A - σ) g = b on each class, with σ = 1 - z^-c. The series that defines g converges just if the
class's least eigenvalue is above σ. Classes that cannot lead to the target add nothing.
"""

from __future__ import annotations

import math

from eaexact.arithmetic.algebraic import NoExactForm
from eaexact.arithmetic.protocol import Arithmetic, Scalar
from eaexact.chains import moments
from eaexact.chains.classes import classes_of
from eaexact.chains.passage import Clock, passage
from eaexact.chains.views import Discounted
from eaexact.linear.perron import Block, below, solved_clear_of_underflow
from eaexact.values.expressions import ONE, ZERO, apply

STEPS = Clock(ZERO, ONE)


def value(ar: Arithmetic, discounted: Discounted) -> Scalar:
    """E[z^T; T finite] from the start, which is infinite where its series diverges."""
    if not discounted.is_past_one:
        return moments.from_start(ar, discounted, STEPS, moments.probability, False)
    if not ar.ordered:
        raise NoExactForm("past z = 1, E[z^T] is infinite for some values of the symbols")
    model, clock, z = discounted.base, discounted.clock, discounted.z
    solved = passage(ar, model, clock, ())
    graph = solved.graph
    if not solved.possible[graph.start.to].any():
        return ar.zero
    values = ar.zeros(len(graph.states))
    values[graph.target] = ar.one
    largest = 1  # Of the values so far, by which floats judge what may have underflowed.
    for each in classes_of(graph):
        if not solved.possible[each.members[0]]:
            continue
        costs = [clock.cost(model, state) for state in each.states]
        discounts = [apply("^", z, -cost) for cost in costs]
        least = apply("^", z, -max(costs))
        # A step that costs less than the dearest is shifted by less, which is to leak more.
        leak = each.block.leak + ar.array(ar.number(discount - least) for discount in discounts)
        solver = below(Block(each.block.moves, leak), ar.number(1 - least))
        if solver is None:
            return math.inf
        found = solved_clear_of_underflow(ar, solver.solve, each.exits.times(values), largest)
        values[each.members] = found
        if ar.native:
            largest = max(largest, found.max())
    total = ar.dot(graph.start.weights, values[graph.start.to]) / graph.start.total
    ar.check_underflow(ar.array([total / largest]))
    return total * ar.number(apply("^", z, clock.first))
