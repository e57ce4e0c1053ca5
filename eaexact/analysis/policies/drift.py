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
from eaexact.values.expressions import sign

WHOLE = 2**52  # Floats hold the difference of two smaller whole numbers exactly.


class Drifts:
    """The drift of one potential, in each state of a process."""

    def __init__(self, process: Process, potential: UserFunction) -> None:
        self.process = process
        chain = process.actions[0].chain
        self._level = cache(lambda state: potential.value(chain.label(state)))
        self._whole = self._whole_levels()

    def _whole_levels(self) -> Array | None:
        """The potential by the states' numbers, if it is whole numbers, as most potentials are."""
        levels = np.zeros(len(self.process.states), np.int64)
        for number in self.process.found:
            level = self._level(self.process.states[number])
            if not (isinstance(level, Fraction) and level.denominator == 1 and abs(level) < WHOLE):
                return None
            levels[number] = level.numerator
        return levels

    def columns(self, state: int) -> Array:
        """For each successor, the fall of the potential and its rise, of which one is zero."""
        ar, states, to = self.process.ar, self.process.states, self.process.successors[state]
        if self._whole is not None:
            falls = self._whole[state] - self._whole[to]
            return np.maximum(np.column_stack([falls, -falls]), 0).astype(ar.dtype) * ar.one
        columns = ar.zeros(len(to), 2)
        for place, successor in enumerate(to.tolist()):
            fall = self._level(states[state]) - self._level(states[successor])
            rises = sign(fall) == -1
            columns[place, int(rises)] = ar.number(-fall if rises else fall)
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
