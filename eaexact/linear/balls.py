"""Certified solves: floats find the solution, and a residual in balls encloses it.

The inverse of A has no negative entry. So if A u >= 1/2 in every row, and every entry of the
residual b - A x is at most r in size, then x is within 2 r u of the true solution, because
|A^-1 (b - A x)| <= r A^-1 1 <= 2 r u. The u that serves is the solution of A u = 1 in floats.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from flint import arb, arb_mat

from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.protocol import Array
from eaexact.budget import Cost, progress
from eaexact.caching import cached_property
from eaexact.linear.dissection import Dissection, Plan
from eaexact.linear.elimination import Elimination
from eaexact.linear.matrix import to_flint
from eaexact.linear.packed import PackedRows
from eaexact.linear.rows import Solver

MAX_INVERSE_NORM = 1e13  # Past this, a solve in floats leaves too few digits to gain any.
LEAST_GAIN = 4  # A round that shrinks the residual by less has reached the working precision.
BITS_PER_ROUND = 35  # A round gains about so many.

Linear = Callable[[Array], Array]


class Refinement(ABC):
    """Iterative refinement: each round solves for the residual in floats, and adds the result."""

    ar: Balls
    rough: Solver  # It works in floats.

    @abstractmethod
    def times(self, x: Array) -> Array:
        """A x, in balls."""

    @abstractmethod
    def times_left(self, x: Array) -> Array:
        """x A, in balls."""

    @property
    @abstractmethod
    def careful(self) -> Solver:
        """For matrices so ill-conditioned that floats cannot reduce a residual."""

    def solve(self, b: Array) -> Array:
        x = self._refine(self.times, self.rough.solve, b)
        return self.careful.solve(b) if x is None else x

    def solve_left(self, b: Array) -> Array:
        x = self._refine(self.times_left, self.rough.solve_left, b)
        return self.careful.solve_left(b) if x is None else x

    def _refine(self, times: Linear, rough: Linear, b: Array) -> Array | None:
        """Balls around the solution, or None if floats cannot make them narrow enough."""
        with np.errstate(all="ignore"):
            bound = rough(np.ones(len(b)))
        if not bound.max() < MAX_INVERSE_NORM:
            return None
        if not all(entry > 0.5 for entry in times(bound)):
            return None
        x = self.ar.zeros(len(b))
        previous = arb.pos_inf()
        while True:
            residual = b - times(x)
            size = max(entry.abs_upper() for entry in residual)
            if size == 0 or not LEAST_GAIN * size < previous:
                break
            # The residual is scaled to one, since it soon falls below the range of floats.
            change = rough(np.array([float(entry.mid() / size) for entry in residual]))
            pairs = zip(x, change.tolist(), strict=True)
            x = self.ar.array((value + size * step).mid() for value, step in pairs)
            progress("refining the solution", 0, 0)
            previous = size
        spread = arb(0, 2) * size
        found = self.ar.array(v + spread * u for v, u in zip(x, bound.tolist(), strict=True))
        # The bound is on the largest entry, and says little of one that is far smaller.
        return found if min(v.rel_accuracy_bits() for v in found) > self.ar.wanted else None


class DenseRefinement(Refinement):
    """With the products in FLINT."""

    def __init__(self, ar: Balls, moves: Array, leak: Array) -> None:
        self.ar = ar
        self.moves = moves
        self.leak = leak
        with np.errstate(all="ignore"):
            self.rough = Elimination(Floats(), moves.astype(float), leak.astype(float))
        self.matrix = -to_flint(ar, moves)
        row_sums = (self.matrix * _column(np.full(len(leak), -1.0))).entries()
        for i, moving in enumerate(row_sums):
            self.matrix[i, i] = moving + leak[i]

    def times(self, x: Array) -> Array:
        return self.ar.array((self.matrix * _column(x)).entries())

    def times_left(self, x: Array) -> Array:
        return self.ar.array((_column(x).transpose() * self.matrix).entries())

    @cached_property
    def careful(self) -> Elimination:
        size = len(self.leak)
        Cost(self.ar.product_cost(size**3 / 4, 0)).require(
            f"certifying an ill-conditioned solve of {size:,} states", instead=self.ar.cheaper
        )
        return Elimination(self.ar, self.moves, self.leak)


class SparseRefinement(Refinement):
    """With the floats solved by nested dissection. `fallback()` makes the careful solver."""

    def __init__(
        self, ar: Balls, moves: PackedRows, leak: Array, plan: Plan, fallback: Callable[[], Solver]
    ) -> None:
        self.ar = ar
        self.moves = moves
        self.diagonal = moves.sums(moves.weights) + leak
        self._fallback = fallback
        rounds = ar.bits / BITS_PER_ROUND + 2
        Cost(rounds * ar.product_cost(len(moves.to), 0) + plan.cost.seconds).require(
            f"certifying a sparse solve of {len(leak):,} states", instead=ar.cheaper
        )
        with np.errstate(all="ignore"):
            self.rough = Dissection(plan, leak.astype(float))

    def times(self, x: Array) -> Array:
        return self.diagonal * x - self.moves.times(x)

    def times_left(self, x: Array) -> Array:
        inflow = self.ar.zeros(len(x))
        self.moves.add_left(x, inflow)
        return self.diagonal * x - inflow

    @cached_property
    def careful(self) -> Solver:
        return self._fallback()


def _column(values: Array) -> arb_mat:
    return arb_mat(len(values), 1, values.tolist())
