"""A chain's communicating classes, each with the rate at which it is left in the long run.

In the order of its classes a transition matrix is block triangular, so its eigenvalues are those of
the blocks. The greatest of a block Q is real and simple, by the theorem of Perron and Frobenius,
and 1 less that is the class's rate. A closed class has the rate 0. The rate of a single state is
its chance of leaving, which is why an elitist chain needs no more than sums.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eaexact.arithmetic.algebraic import Algebraic, Known, NoExactForm, is_rational, least_fraction
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar, memoized
from eaexact.caching import cached_property
from eaexact.chains.bands import escape
from eaexact.chains.graph import Graph, row_of
from eaexact.chains.passage import Clock, smallest
from eaexact.chains.protocol import MarkovChain, State
from eaexact.formulas.algebra import compare
from eaexact.formulas.quotients import from_scalar
from eaexact.linear.packed import PackedRows, packs
from eaexact.linear.perron import Block, LeastEigenvalue, Perron, span
from eaexact.linear.rows import Row
from eaexact.values.expressions import symbols_of


@dataclass(frozen=True, eq=False)
class Class:
    """A strongly connected component of a graph, whose `members` are in rising order."""

    graph: Graph
    members: Array
    is_closed: bool

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def rows(self) -> PackedRows:
        return PackedRows.of(self.graph.ar, self.graph.rows, self.members)

    @cached_property
    def _places(self) -> Array:
        """For each entry of the rows, the place among the members that it leads to, or -1."""
        places = np.searchsorted(self.members, self.rows.to).clip(max=len(self) - 1)
        return np.where(self.members[places] == self.rows.to, places, -1)

    @cached_property
    def exits(self) -> PackedRows:
        return self.rows.where(self._places < 0)

    @cached_property
    def inner(self) -> PackedRows:
        """The rows of Q, by the places of the members."""
        rows = self.rows
        return PackedRows(rows.ar, rows.lengths, self._places, rows.weights).where(
            self._places >= 0
        )

    @cached_property
    def block(self) -> Block:
        inner = self.inner
        return Block(inner.where(inner.to != inner.sources), self.exits.sums(self.exits.weights))

    @cached_property
    def perron(self) -> Perron:
        return Perron(self.block)

    def matrix(self) -> Array:
        """Q, with its zeros."""
        matrix = self.graph.ar.zeros(len(self), len(self))
        matrix[self.inner.sources, self.inner.to] = self.inner.weights
        return matrix

    @cached_property
    def plain_rate(self) -> Scalar | None:
        """The rate, if it takes no search for an eigenvalue."""
        ar = self.graph.ar
        if self.is_closed:
            return ar.zero
        if len(self) == 1:
            row = self.graph.rows[self.members[0]]
            assert row is not None
            return ar.one * row.weights[row.to != self.members[0]].sum() / row.total
        leak = self.block.leak
        return leak[0] if ar.exact and all(chance == leak[0] for chance in leak) else None

    @cached_property
    def period(self) -> int:
        return period(self.inner, np.array([0]))

    @property
    def states(self) -> list[State]:
        return [self.graph.states[i] for i in self.members.tolist()]

    def matrix_in(self, ar: Arithmetic) -> Array:
        """Q in another arithmetic."""
        return matrix_on(ar, self.graph.model, self.states)


def matrix_on(ar: Arithmetic, model: MarkovChain, states: Sequence[State]) -> Array:
    """The chances of the steps among these states."""
    places = {state: place for place, state in enumerate(states)}
    matrix = ar.zeros(len(states), len(states))
    for source, place in places.items():
        law = row_of(ar, model, source)
        for state, weight in zip(law.outcomes, law.weights, strict=True):
            if state in places:
                matrix[place, places[state]] += ar.one * weight / law.total
    return matrix


def classes_of(graph: Graph) -> list[Class]:
    """The classes of the states that have rows, each after those that it leads to."""
    return [
        Class(graph, members, not len(exits))
        for members, exits in graph.components
        if graph.row_lengths[members[0]]
    ]


@memoized
def waiting(ar: Arithmetic, model: MarkovChain) -> tuple[Graph, list[Class]]:
    """The chain that stops at the target, and its classes short of the target."""
    graph = Graph(ar, model, stopped=True, solving=True)
    return graph, classes_of(graph)


def period(rows: Sequence[Row | None], seeds: Array) -> int:
    """The greatest d for which the lengths of all paths from the seeds to any one state agree
    modulo d. Paths into states with no row do not count. It is 0 if the lengths are equal."""
    has_row = np.array([row is not None for row in rows])
    depth = np.full(len(rows), -1)
    depth[seeds] = 0
    queue = seeds.tolist()
    divisor = 0
    for state in queue:
        row = rows[state]
        if row is None:
            continue
        to = row.to[has_row[row.to]]
        new = to[depth[to] < 0]
        depth[new] = depth[state] + 1
        queue += new.tolist()
        divisor = int(np.gcd.reduce(depth[state] + 1 - depth[to], initial=divisor))
        if divisor == 1:
            break
    return divisor


def escape_rate(ar: Arithmetic, model: MarkovChain, clock: Clock) -> Scalar:
    """The least rate of a class short of the target. A smaller chain with the same time has the
    same rate, since it is the rate at which P(T > t) falls."""
    model = smallest(ar, model, clock)
    in_band = escape.rate(ar, model)
    if in_band is not None:
        return in_band
    _, classes = waiting(ar, model)
    return least_rate(ar, classes)


def least_rate(
    ar: Arithmetic,
    classes: Sequence[Class],
    scalars: Sequence[Scalar] = (),
    numbers: Sequence[Algebraic] = (),
) -> Scalar:
    """The least of the classes' rates, of some positive `scalars`, and in rationals of some other
    `numbers`. It is 1 if there are none."""
    if any(each.is_closed for each in classes):
        return ar.zero
    known = [*scalars, *(each.plain_rate for each in classes if each.plain_rate is not None)]
    searched = [each for each in classes if each.plain_rate is None]
    if packs(ar):
        return _least_enclosed(ar, known or [ar.one], searched)
    if not (searched or numbers):
        return _least_scalar(ar, known or [ar.one])
    if not is_rational(ar):
        raise NoExactForm
    eigenvalues = (LeastEigenvalue(each.block) for each in searched)
    return least_fraction([Known(min(known, default=ar.one)), *eigenvalues, *numbers])


def _least_enclosed(ar: Arithmetic, known: list[Scalar], searched: list[Class]) -> Scalar:
    """A class's bounds are narrowed only for as long as it may have the least rate."""
    least_of = min if ar.native else lambda a, b: a.min(b)
    least = known[0]
    for rate in known:
        least = least_of(least, rate)
    for each in sorted(searched, key=lambda each: each.perron.low):
        _, ceiling = span(ar, ar.array([least]))
        least = least_of(least, each.perron.settled(ceiling))
    ar.check_underflow(ar.array([least]))
    return least


def _least_scalar(ar: Arithmetic, scalars: list[Scalar]) -> Scalar:
    """Of formulas, the one that is least throughout their domain, if there is one."""
    least = scalars[0]
    for scalar in scalars:
        if _is_at_most(ar, scalar, least):
            least = scalar
    if not all(_is_at_most(ar, least, scalar) for scalar in scalars):
        raise NoExactForm
    return least


def _is_at_most(ar: Arithmetic, left: Scalar, right: Scalar) -> bool:
    """Whether that is shown to be so, for all values that the symbols may have."""
    if left is right or left == right:
        return True
    if ar.ordered:
        return not ar.less(right, left)
    return holds_throughout(ar, operator.le, left, right)


def holds_throughout(ar: Any, relation: Callable[..., bool], left: Scalar, right: Scalar) -> bool:
    """Whether two formulas are shown to be so related, wherever all that `ar` assumes is true."""
    if not ar.generators:
        return False
    conditions = tuple(ar.conditions)
    symbols = frozenset().union(*map(symbols_of, (*ar.generators, *conditions)))
    sides = (from_scalar(ar, side, symbols, conditions) for side in (left, right))
    return compare(relation, *sides) is True
