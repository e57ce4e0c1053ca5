"""The least eigenvalue θ of a block's matrix A = I - Q, and solves with A - σ for σ up to θ.

For any positive vector y, θ lies between the least and the greatest of the ratios (A y)_i / y_i.
These are the bounds of Collatz and Wielandt. Inverse iteration finds y from A y = x, so the ratios
are x_i / y_i, with no subtraction, and a θ of 1e-30 has as many digits as one of 1/2.

Where the bounds close slowly, A is shifted by nearly the lower one. With D = diag(y), the matrix
D^-1 (A - σ) D is again a block: its moves are scaled, and its leaks are the ratios less σ, which
are positive. That one subtraction changes θ by no more than a rounding of σ.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from eaexact import unit_costs
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.floats import LARGEST
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise, Scalar
from eaexact.arithmetic.widening import widening
from eaexact.budget import Cost, progress
from eaexact.caching import cached_property
from eaexact.linear.packed import PackedRows, packs
from eaexact.linear.rows import Solver
from eaexact.linear.solvers import DENSE_SHARE, Division, packed_solver, row_solver
from eaexact.linear.system import FEWEST_TO_PACK

FLOAT_BITS = 47  # Bounds in floats can meet this closely, in spite of the rounding of the solves.
STEPS_PER_SHIFT = 12  # If the bounds need more steps at their present pace, a shift is cheaper.
SHIFT_MARGIN = 2**-10  # A shift stays below the lower bound by this share of the bounds' distance.
ANCHOR_STEPS = 4  # So many steps find a state on which the left eigenvector is not small.
MOST_AMPLIFICATION = 1e3  # An eigenvector in floats may magnify the rounding of θ so much.
SPARE_BITS = 32  # A ball this much narrower than a grid seldom holds one of its points by chance.


@dataclass(frozen=True, eq=False)
class Block:
    """The matrix diag(leak + sum of moves) - moves, where no state moves to itself."""

    moves: PackedRows
    leak: Array

    @property
    def ar(self) -> Arithmetic:
        return self.moves.ar

    @property
    def ones(self) -> Array:
        return self.ar.zeros(len(self.leak)) + self.ar.one

    @property
    def is_sparse(self) -> bool:
        return len(self.moves.to) <= DENSE_SHARE * len(self.leak) ** 2

    @cached_property
    def solver(self) -> Solver:
        moves, leak = self.moves, self.leak.copy()
        if not len(moves.to):
            return Division(leak)
        if packs(self.ar) and len(leak) >= FEWEST_TO_PACK and self.is_sparse:
            return packed_solver(moves, leak)
        ends = moves.starts[1:-1]
        return row_solver(self.ar, np.split(moves.to, ends), np.split(moves.weights, ends), leak)

    def scaled_moves(self, scale: Array) -> PackedRows:
        """The moves of D^-1 A D, for D = diag(scale)."""
        moves = self.moves
        weights = moves.weights * (scale[moves.to] / scale.repeat(moves.lengths))
        return PackedRows(self.ar, moves.lengths, moves.to, weights)

    def in_balls(self, ar: Balls) -> Block:
        """A block of rationals, enclosed."""
        moves = self.moves
        weights = ar.array(map(arb, moves.weights))
        enclosed = PackedRows(ar, moves.lengths, moves.to, weights)
        return Block(enclosed, ar.array(map(arb, self.leak)))


class Scaled(NamedTuple):
    """A solver for D B D^-1, where B is the block and D = diag(scale)."""

    block: Block
    scale: Array

    def solve(self, b: Array) -> Array:
        return self.block.solver.solve(b / self.scale) * self.scale

    def solve_left(self, b: Array) -> Array:
        return self.block.solver.solve_left(b * self.scale) / self.scale


def solved_clear_of_underflow(
    ar: Arithmetic, solve: Callable[[Array], Array], b: Array, largest: Scalar = 1
) -> Array:
    """`solve(b)`, which is positive. A move that underflowed in floats is missing from b, by up to
    its size times the `largest` value that it meets, and the solve magnifies that as it does 1."""
    x = solve(b)
    if ar.native:
        ar.check_underflow(x / max(largest, x.max(), 1) / solve(np.ones(len(b))).clip(min=1))
    return x


def span(ar: Arithmetic, values: Array) -> tuple[Scalar, Scalar]:
    """A number below all these floats or balls, and one above them."""
    if ar.native:
        return values.min(), values.max()
    return min(ball.lower() for ball in values), max(ball.upper() for ball in values)


class Perron:
    """Bounds `low` and `high` on θ for a strongly connected block, in floats or balls.

    >>> from eaexact.arithmetic.floats import Floats
    >>> moves = PackedRows(Floats(), np.array([1, 1]), np.array([1, 0]), np.array([0.5, 0.5]))
    >>> print(f"{Perron(Block(moves, np.array([0, 1e-30]))).settled():.12g}")
    5e-31
    """

    def __init__(self, block: Block) -> None:
        self.ar = block.ar
        self.original = block
        # The block that is solved is D^-1 (A - shift) D, for D = diag(scale).
        self._block = block
        self._scale = block.ones
        self._shift = self.ar.zero
        # That block times the vector is the vector times these ratios.
        self._vector = block.ones
        self._ratios = block.leak
        self._slow = False
        self._steps = 0
        self._seconds = 0.0
        self._bits = self.ar.bits - self.ar.guard // 2 if isinstance(self.ar, Balls) else FLOAT_BITS
        self.low, self.high = span(self.ar, block.leak)

    def settled(self, ceiling: Scalar | None = None) -> Scalar:
        """θ. The bounds are left as they are once they show that it is above the `ceiling`."""
        while not self._has_met and (ceiling is None or not self.low > ceiling):
            self._step()
        if not self.ar.native:
            return self.low.union(self.high)
        if self.original.moves.weights.min() < 1 / LARGEST:
            # A move that underflowed is missing from the ratios, where the scale magnifies it.
            scale = self._scale * self._vector
            self.ar.check_underflow(self.ar.array([self.low * scale.min() / scale.max()]))
        return (self.low + self.high) / 2

    def below(self, shift: Scalar) -> Scaled | None:
        """A solver for A - shift, or None if θ is not above the shift."""
        ar = self.ar
        while not self._has_met and shift < self.high and not 2 * self.low > self.high + shift:
            self._step()
        if not ar.less(shift, self.settled(shift) if self.low > shift else self.settled()):
            return None
        leak = ar.difference(self._ratios + self._shift, shift)
        return self._with_leak(leak)

    def eigenvectors(self) -> tuple[Array, Array]:
        """The left and the right eigenvector of θ."""
        ar = self.ar
        value = self.settled()
        ratios = self._ratios + self._shift
        block, scale = self._with_leak(ratios * 0 if ar.native else ratios - value)
        pinned = Pinned(block, self._anchor())
        if ar.native and not value * pinned.longest_return() < MOST_AMPLIFICATION:
            ar.beyond_floats("two eigenvalues are too close for floats to part their vectors")
        return pinned.left() / scale, pinned.right() * scale

    def _with_leak(self, leak: Array) -> Scaled:
        scale = self._scale * self._vector
        if self.ar.native:
            scale = scale / scale.max()
            self.ar.check_underflow(scale)
        return Scaled(Block(self._block.scaled_moves(self._vector), leak), scale)

    def _anchor(self) -> int:
        """A state where the product of the two eigenvectors is large."""
        if not self._steps:
            return 0
        left = self._block.ones
        for _ in range(ANCHOR_STEPS):
            left = self._normalised(self._block.solver.solve_left(left))
        return int(np.argmax(self._normalised(left * self._vector)))

    @property
    def _has_met(self) -> bool:
        """Whether the bounds are as close as is wanted, or as the balls' radii let them come."""
        width = self.high - self.low
        if not width * 2**self._bits > self.low:
            return True
        return not self.ar.native and any(8 * ratio.rad() > width for ratio in self._ratios)

    def _normalised(self, vector: Array) -> Array:
        """Any positive vector will do for the next step, so balls give up their radii."""
        if self.ar.native:
            self.ar.check_underflow(vector)
            return vector / vector.max()
        if not all(ball > 0 for ball in vector):
            raise Imprecise("its ball stays wide")
        top = max(ball.mid() for ball in vector)
        return self.ar.array((ball / top).mid() for ball in vector)

    def _step(self) -> None:
        """One step of inverse iteration, with new bounds. It shifts first if the last was slow."""
        self._check_budget()
        if self._slow:
            self._shift_closer()
        before = self.high - self.low
        source = self._normalised(self._vector)
        self._vector = self._block.solver.solve(source)
        self._normalised(self._vector)  # This checks that it is positive.
        self._ratios = source / self._vector
        self.low, self.high = span(self.ar, self._ratios + self._shift)
        self._steps += 1
        width = self.high - self.low
        if self._steps > 1 and width > 0:
            self._slow = not (width / before) ** STEPS_PER_SHIFT * width * 2**self._bits < self.low

    def _shift_closer(self) -> None:
        """Raise the shift to just below the lower bound, and scale the block by the vector."""
        ar = self.ar
        least, most = span(ar, self._ratios)
        step = least - min(most - least, least) * SHIFT_MARGIN
        if ar.native:
            self._scale = self._scale * (self._vector / self._vector.max())
            self._shift = self._shift + step
            self._block = Block(self._block.scaled_moves(self._vector), self._ratios - step)
        else:
            # Balls can afford to subtract. They start from A again, so that radii do not build up.
            self._scale = self._normalised(self._scale * self._vector)
            self._shift = (self._shift + step).mid()
            first = self.original
            moves = first.scaled_moves(self._scale)
            leak = first.leak + first.moves.sums(first.moves.weights - moves.weights) - self._shift
            if not all(ball > 0 for ball in leak):
                raise Imprecise("its ball stays wide")
            self._block = Block(moves, leak)
        self._vector = self._block.ones

    def _check_budget(self) -> None:
        ar, block = self.ar, self._block
        size = len(block.leak)
        entries = len(block.moves.to) if block.is_sparse else size**2
        solves = 1 + (unit_costs.RATIO_SHIFT_TO_INVERSE_STEP if self._slow else 0)
        self._seconds += (
            solves * unit_costs.RATIO_INVERSE_STEP_TO_PRODUCT * ar.product_cost(entries, 0)
        )
        if self._slow and not block.is_sparse:
            self._seconds += ar.solve_cost(size, 0).seconds
        Cost(self._seconds).require(f"an eigenvalue of {size:,} states", instead=ar.cheaper)
        progress("bounding an eigenvalue", self._steps, self._steps + STEPS_PER_SHIFT)


class Pinned:
    """The null vectors of a singular block. With the entry of one state, the anchor, fixed at 1,
    the others solve a system in which a move to the anchor is a leak."""

    def __init__(self, block: Block, anchor: int = 0) -> None:
        self.block = block
        self.anchor = anchor
        self.others = np.delete(np.arange(len(block.leak)), anchor)
        moves = block.moves.taken(self.others)
        arriving = moves.where(moves.to == anchor)
        self.arriving = arriving.sums(arriving.weights)
        numbers = np.arange(len(block.leak))
        rest = moves.where(moves.to != anchor).renumbered(numbers - (numbers > anchor))
        self.rest = Block(rest, block.leak[self.others] + self.arriving)

    def left(self) -> Array:
        row = self.block.moves[self.anchor]
        leaving = self.block.ar.zeros(len(self.block.leak))
        leaving[row.to] = row.weights
        solve = self.rest.solver.solve_left
        return self._whole(solved_clear_of_underflow(self.block.ar, solve, leaving[self.others]))

    def right(self) -> Array:
        return self._whole(self.rest.solver.solve(self.arriving))

    def longest_return(self) -> Scalar:
        """The greatest mean time to the anchor, by which an error in a leak is magnified."""
        return self.rest.solver.solve(self.rest.ones).max()

    def _whole(self, part: Array) -> Array:
        vector = self.block.ones
        vector[self.others] = part
        return vector


def below(block: Block, shift: Scalar) -> Solver | None:
    """A solver for A - shift on a strongly connected block, or None if θ is not above the shift.

    In rationals, θ is above it just if (A - shift) x = 1 has a positive solution.
    """
    ar = block.ar
    if len(block.leak) == 1:
        ar.check_underflow(block.leak + shift)
        is_above = ar.less(shift, block.leak[0])
        return Division(ar.difference(block.leak, shift)) if is_above else None
    if packs(ar):
        return Perron(block).below(shift)
    shifted = Block(block.moves, block.leak - shift)
    try:
        solution = shifted.solver.solve(block.ones)
    except ZeroDivisionError:
        return None
    return shifted.solver if all(ar.less(ar.zero, x) for x in solution) else None


@dataclass(frozen=True, eq=False)
class LeastEigenvalue:
    """θ for a strongly connected block of rationals, as an `Algebraic`."""

    block: Block

    def ball(self, bits: int) -> arb:
        def attempt(ar: Balls) -> arb:
            with ar.working():
                return ar.narrow(Perron(self.block.in_balls(ar)).settled())

        return widening(Balls(math.ceil(bits * math.log10(2))), attempt)

    @cached_property
    def fraction(self) -> fmpq | None:
        """If d clears the denominators of A, a rational eigenvalue of d A is an integer. So a ball
        narrower than 1/d leaves one candidate. It is θ just if it has a positive eigenvector."""
        block = self.block
        _, common = block.ar.split(np.concatenate([block.leak, block.moves.weights]))
        ball = self.ball(common.height_bits() + SPARE_BITS)
        middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
        candidate = fmpq((middle * common).round()) / common
        if abs(candidate - middle) > radius:
            return None
        shifted = Block(block.moves, block.leak - candidate)
        try:
            vector = Pinned(shifted).right()
        except ZeroDivisionError:
            return None
        diagonal = shifted.leak + block.moves.sums(block.moves.weights)
        is_null = (diagonal * vector == block.moves.times(vector)).all()
        return candidate if is_null and (vector > 0).all() else None
