"""The actions that make a potential fall fastest: the greatest drift for each unit of cost.

The drift is the mean fall less the mean rise. Two actions are compared with no subtraction, by
adding to each one's fall the other's rise. Which of two nearly equal actions is taken may change
the mean time by much, so a near tie in floats or balls is settled in rationals.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache

import numpy as np

from eaexact.analysis.policies.process import Process, rivals
from eaexact.arithmetic.floats import LARGEST
from eaexact.arithmetic.protocol import Array, Irrational
from eaexact.arithmetic.rationals import Rationals
from eaexact.chains.rowwise import expectation
from eaexact.errors import InputError
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import Value, sign


class Drifts:
    """The drift of one potential, in each state of a process."""

    def __init__(self, process: Process, potential: UserFunction) -> None:
        self.process = process
        chain = process.actions[0].chain
        self._level = cache(lambda state: potential.value(chain.label(state)))
        self._scalar = cache(process.ar.number)

    def _falls(self, state: int, to: list[object]) -> list[Value]:
        here = _plain(self._level(self.process.states[state]))
        return [here - _plain(self._level(successor)) for successor in to]

    def columns(self, state: int) -> Array:
        """For each successor, the fall of the potential and its rise, of which one is zero."""
        process = self.process
        to = [process.states[number] for number in process.successors[state].tolist()]
        columns = process.ar.zeros(len(to), 2)
        for place, fall in enumerate(self._falls(state, to)):
            size = self._scalar(
                Fraction(fall) if type(fall) is int else fall
            )  # It refuses symbols.
            rises = fall < 0 if type(fall) is int else sign(fall) == -1
            columns[place, int(rises)] = -size if rises else size
        return columns

    def steepest(self, state: int) -> list[int]:
        """The numbers of the actions with the greatest drift for their cost."""
        process, ar = self.process, self.process.ar
        columns, costs = self.columns(state), process.costs(state)
        falls, rises = process.expected(state, columns).T / costs
        best = (falls - rises).argmax()
        behind = falls + rises[best]
        ahead = rises + falls[best]
        if ar.native:  # The chances that floats have lost may count for the other action.
            lost = (process.least_chance + 1 / LARGEST) * columns.max(initial=0) / costs.min()
            behind = behind + lost
        numbers = np.flatnonzero(rivals(ar, ahead, behind)).tolist()
        return numbers if ar.exact or len(numbers) == 1 else self._exactly(state, numbers)

    def _exactly(self, state: int, numbers: list[int]) -> list[int]:
        """The best of these actions in rationals, or all of them if their chances are not such."""
        ar, own = Rationals(), self.process.states[state]
        drifts = []
        try:
            for number in numbers:
                action = self.process.action(state, number)
                law = action.chain.row(ar, own)
                falls = (self._level(own) - self._level(to) for to in law.outcomes)
                cost = ar.number(action.clock.cost(action.chain, own))
                drifts.append(expectation(ar, law.probabilities, falls) / cost)
        except (Irrational, InputError):  # Rationals refuse a computed float.
            return numbers
        most = max(drifts)
        return [number for number, drift in zip(numbers, drifts, strict=True) if drift == most]


def _plain(level: Value) -> Value | int:
    """Most potentials are whole numbers, which are far quicker to subtract than Fractions."""
    return level.numerator if isinstance(level, Fraction) and level.denominator == 1 else level
