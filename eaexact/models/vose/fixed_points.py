"""The search for fixed points of an infinite population.

Floats find guesses from many starting proportions, and `certificates` proves each. So a point that
is returned is certain, though the search may miss others.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from flint import arb

from eaexact import unit_costs
from eaexact.arithmetic.answers import IRRATIONAL_DIGITS, Absent, Ball, Exact, read_digits
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise
from eaexact.arithmetic.rationals import Rationals
from eaexact.budget import Cost, progress
from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.driver.driver import Answers
from eaexact.errors import InputError, LimitError
from eaexact.models.vose.certificates import GUESS_ERROR, Prover
from eaexact.models.vose.maps import MeanFieldMap

LEAST_DIGITS = 60  # These are enough to recognise a fraction of 25 digits.
GUARD_BITS = 128
SETTLING_STEPS = 2000
SETTLED = 1e-13  # An orbit in floats that moves less than this has stopped.
SAME_GUESS = 1e-7  # Closer guesses than this would lead to one point.
RANDOM_STARTS = 40


@dataclass(frozen=True)
class FixedPoint(Shown):
    """Proportions that the infinite population keeps.

    Attributes:
        proportions: One for each type.
        stable: True if it attracts all proportions near it, False if it repels some, and
            UNDECIDED if the map's derivative shows neither.

    >>> import eaexact as ea
    >>> ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).fixed_point().stable
    True
    """

    proportions: Answers
    stable: bool | Absent


@dataclass(frozen=True)
class FixedPoints(Shown):
    """What a search found.

    Attributes:
        points: Distinct fixed points.
        complete: Whether a theorem shows that there are no others.

    >>> import eaexact as ea
    >>> ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).fixed_points().complete
    False
    """

    points: list[FixedPoint]
    complete: bool

    def _shown(self) -> Table:
        rows = [(point.proportions, point.stable) for point in self.points]
        note = "There is no other." if self.complete else "There may be others."
        return Table(("proportions", "stable"), rows, "Fixed points", [note])


class Search:
    def __init__(
        self,
        kind: type[MeanFieldMap],
        model: Any,
        digits: int | None = None,
        float: bool = False,
        arithmetic: Arithmetic | None = None,
    ) -> None:
        if model.symbols:
            names = ", ".join(sorted(model.symbols))
            raise InputError("fixed points need numbers", f"give {names} a value")
        if arithmetic is not None:
            raise InputError("fixed points are proved in balls", "leave out arithmetic=")
        self.digits = read_digits(digits, float)
        self.float = float
        self.types: int = model.type_count
        self.ar = Balls(max(self.digits or 0, LEAST_DIGITS), GUARD_BITS, literal_floats=float)
        self.in_floats = kind(Floats(), model, 1)
        self.prover = Prover(self.ar, kind(self.ar, model, 1), kind(Rationals(), model, 1))
        self._check_budget(self._cost_of_a_proof())

    def _cost_of_a_proof(self) -> Cost:
        step = self.prover.in_balls.work()
        jacobian = self.types**2
        steps = unit_costs.RATIO_OF_FIXED_POINT_PROOF_TO_STEP + self.types / 5
        seconds = self.ar.build_cost((step.products + jacobian) * steps, 0).seconds
        return Cost(seconds, self.ar.build_cost(step.stored + 10 * jacobian, 0).gigabytes)

    def _cost_of_the_guesses(self) -> Cost:
        starts = RANDOM_STARTS + 2 * self.types
        calls = starts * (30 + 5 * self.types) + 2 * SETTLING_STEPS
        products = self.in_floats.work().products
        return Cost(
            calls
            * (
                unit_costs.SECONDS_PER_FLOAT_MAP
                + products * unit_costs.SECONDS_PER_FLOAT_MAP_PRODUCT
            )
        )

    def _check_budget(self, cost: Cost) -> None:
        cost.require(f"finding fixed points among {self.types:,} types")

    def one(self, near: Array | None) -> FixedPoint:
        """The fixed point near these proportions, or near where the start leads."""
        with self.working():
            guess = self._solved(self.settled(self.in_floats.start()) if near is None else near)
            point = None if guess is None else self.prover.proved(guess)
            if point is None:
                raise LimitError(
                    "no fixed point could be proved from there, perhaps as it is not isolated",
                    "try other proportions as near=, or search with fixed_points()",
                )
            return self._answer(point)

    def every(self) -> FixedPoints:
        if self.in_floats.has_one_fixed_point:
            return FixedPoints([self.one(None)], complete=True)
        self._check_budget(self._cost_of_the_guesses())
        found: list[Array] = []
        with self.working():
            for guess in self._guesses():
                point = self.prover.proved(guess)
                if point is not None and all(_apart(point, other) for other in found):
                    found.append(point)
            found.sort(key=lambda point: [-round(float(share), 9) for share in point])
            return FixedPoints(list(map(self._answer, found)), complete=False)

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            with self.ar.working(), self.in_floats.ar.working():
                yield
        except Imprecise as trouble:
            raise LimitError(f"fixed points are searched for in floats, but {trouble}") from None

    def _guesses(self) -> Iterator[Array]:
        """The distinct solutions in floats that the starts lead to."""
        starts = list(self._starts())
        tried: list[Array] = []
        for done, start in enumerate(starts):
            progress("searching for fixed points", done, len(starts))
            guess = self._solved(start)
            if guess is None or any(np.abs(guess - old).max() < SAME_GUESS for old in tried):
                continue
            tried.append(guess)
            yield guess

    def _starts(self) -> Iterator[Array]:
        """Where the start and the even proportions lead, the centres of faces, and at random."""
        n = self.types
        for start in (self.in_floats.start(), np.full(n, 1 / n)):
            yield self.settled(start)
            yield start
        # The simplex has 2^n faces, so with many types only its edges or corners are tried.
        largest_face = n - 1 if n <= 6 else 2 if n <= 12 else 1
        for size in range(1, largest_face + 1):
            for face in combinations(range(n), size):
                yield np.isin(range(n), face) / size
        yield from np.random.default_rng(0).dirichlet(np.full(n, 0.5), RANDOM_STARTS)

    def settled(self, state: Array) -> Array:
        """Where the orbit from this state stops, or is after many steps."""
        for _ in range(SETTLING_STEPS):
            before = state
            state = self.in_floats.step(state)
            if not np.abs(state - before).max() > SETTLED:
                break
        return state

    def _descendants(self, present: Array) -> Array:
        """A mask of the types that are present or can descend from them."""
        while True:
            grown = present | (self.in_floats.step(present / present.sum()) > 0)
            if (grown == present).all():
                return present
            present = grown

    def _solved(self, start: Array) -> Array | None:
        """A solution of G(x) = x in floats, among the types that can descend from `start`."""
        from scipy.optimize import root

        present = self._descendants(start > 0)

        def state(values: Array) -> Array:
            whole = np.zeros(self.types)
            whole[present] = np.abs(values) / np.abs(values).sum()
            return whole

        def residual(values: Array) -> Array:
            return self.in_floats.step(state(values))[present] - values

        values = start[present]
        try:
            if not np.abs(residual(values)).max() < SETTLED / 10:
                values = root(residual, values, tol=SETTLED).x
            return state(values) if np.abs(residual(values)).max() < GUESS_ERROR else None
        except Imprecise:
            return None

    def _answer(self, point: Array) -> FixedPoint:
        balls = self.ar.array(map(arb, point))
        shares: Answers
        if self.float:
            if any(0 < ball < 1e-307 for ball in balls):
                raise LimitError(
                    "a proportion is past the range of floats", "ask for digits instead"
                )
            shares = balls.astype(float)
        elif self.digits or isinstance(point[0], arb):
            shares = [Ball.around(ball, self.digits or IRRATIONAL_DIGITS) for ball in balls]
        else:
            shares = list(map(Exact.of, point))
        return FixedPoint(shares, self.prover.is_stable(balls))


def _apart(left: Array, right: Array) -> bool:
    return any(not arb(a).overlaps(arb(b)) for a, b in zip(left, right, strict=True))
