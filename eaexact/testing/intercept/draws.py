"""The two scripts: draws chosen by the walker, and draws given in advance."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any

from flint import fmpq, fmpz

from eaexact.paths.walker import MAX_DRAWS, Unsteady, Walker
from eaexact.probability.law import Law
from eaexact.testing.intercept.ids import Layout
from eaexact.testing.intercept.obstacles import UNSTEADY
from eaexact.testing.intercept.places import Place, here
from eaexact.testing.intercept.script import Script
from eaexact.testing.intercept.uniform import OpenUniform, UniformRange

Branch = tuple[tuple[Any, ...], Any]  # The key of a draw's law, and the outcome that was taken.

MAX_DEPTH = 200  # A path with more draws and more branchings is taken for a loop.


class Walk(Script):
    """Takes the branches of `stem`, and then follows one path of the walker's.

    The path is cut if it grows too long, or less likely than `floor`, or meets a draw with more
    than `widest` outcomes. The run then goes on with free draws, and its outcome is not used.
    """

    def __init__(self, walker: Walker, stem: list[Branch], floor: float, widest: int) -> None:
        super().__init__(Layout())
        self.walker = walker
        self.stem = stem
        self.floor = floor
        self.widest = widest
        self.mass = 1.0  # This is the probability of the path so far.
        self.share = 1.0  # It would be this, if the outcomes of each draw were equally likely.
        self.branches: list[Branch] = []
        self.cut_at: Place | None = None
        self.unlikely = False  # Whether it was cut by the floor.
        self.wide = False  # Whether it was cut at a draw with too many outcomes.

    def below(self, count: int) -> int:
        if count <= 1:
            return 0
        self.check_width(count)
        found = self._branch(count, _evenly, count)
        if found is None:
            return self._free_below(count)
        self.mass /= count
        return self._note(found)

    def weighted(self, weights: tuple[int, ...]) -> int:
        found = self._branch(len(weights) - weights.count(0), _in_proportion, weights)
        if found is None:
            return self._free_weighted(weights)
        self.mass *= weights[found] / sum(weights)
        return self._note(found)

    def uniform(self) -> OpenUniform | float:
        if self.cut or self.lost:
            return self._free_uniform()
        return OpenUniform(self._note(UniformRange(self, here())))

    def coin(self, chance: fmpq) -> bool:
        found = self._branch(2, _biased, chance.p, chance.q)
        if found is None:
            return self._free_uniform() < float(chance)
        self.mass *= float(chance if found else 1 - chance)
        return found

    def check_width(self, outcomes: int) -> None:
        if outcomes > self.widest and not self.cut:
            self.wide = True
            self._cut()

    def _cut(self) -> None:
        self.cut = True
        self.cut_at = here()

    def _branch(self, width: int, *key: Any) -> Any:
        """The walker's choice among `width` outcomes, or None if the path is cut or lost.

        The key is the function that makes the draw's law, and its arguments.
        """
        if Script.current is not self:
            self.lose("keeps a draw from one call for the next")
        elif threading.get_ident() != self.thread:
            self.lose("draws in another thread")
        if self.cut or self.lost:
            return None
        depth = len(self.branches)
        in_stem = depth < len(self.stem)
        self.unlikely = self.mass < self.floor and not in_stem
        loops = depth > MAX_DEPTH and len(self.draws) > MAX_DEPTH
        if self.unlikely or loops or depth >= MAX_DRAWS - 1:
            self._cut()
            return None
        try:
            branch = self.stem[depth] if in_stem else (key, self.walker.branch(*key))
        except Unsteady:
            branch = (), None
        if branch[0] != key:
            self.lose(UNSTEADY)
            return None
        self.branches.append(branch)
        self.share *= 1 / width
        return branch[1]

    def values(self) -> list[int | float]:
        """Plain numbers that lead down the same path."""
        return [draw.point() if type(draw) is UniformRange else draw for draw in self.draws]


class Replay(Script):
    """Gives out plain numbers in order, and loses track at one that does not fit the draw."""

    def __init__(self, given: Iterable[int | float], layout: Layout | None = None) -> None:
        super().__init__(layout or Layout())
        self.left = list(given)[::-1]  # The next one is last.

    def below(self, count: int) -> int:
        if count <= 1:
            return 0
        if self._fits(count):
            return int(self.left.pop())
        self.lose(UNSTEADY)
        return self._free_below(count)

    def weighted(self, weights: tuple[int, ...]) -> int:
        if self._fits(len(weights)) and weights[int(self.left[-1])]:
            return int(self.left.pop())
        self.lose(UNSTEADY)
        return self._free_weighted(weights)

    def _fits(self, count: int) -> bool:
        return bool(self.left) and type(self.left[-1]) is int and 0 <= self.left[-1] < count

    def uniform(self) -> float:
        if self.left and type(self.left[-1]) is float:
            return self.left.pop()
        self.lose(UNSTEADY)
        return self._free_uniform()


# These stand in for the walker's own coin and choice. Those read any value, which slows a walk by
# a third or more.


def _evenly(walker: Walker, count: int) -> Law:
    return Law.uniform(walker.ar, range(count))


def _in_proportion(walker: Walker, weights: tuple[int, ...]) -> Law:
    total = sum(weights)
    return Law.of_scalars(walker.ar, ((i, fmpq(w, total)) for i, w in enumerate(weights) if w))


def _biased(walker: Walker, numerator: fmpz, denominator: fmpz) -> Law:
    weights = walker.ar.array([numerator, denominator - numerator])
    return Law(walker.ar, (True, False), weights, fmpq(denominator))
