"""The two questions about a family of actions, run in the arithmetic that the user chose.

One asks for the policy with the least mean time, and the other for the one with the greatest drift.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from eaexact.analysis.policies.actions import Action, Name, NotRational, needs_values
from eaexact.analysis.policies.drift import Drifts
from eaexact.analysis.policies.flips import process_of
from eaexact.analysis.policies.iteration import Solution
from eaexact.analysis.policies.process import Process
from eaexact.analysis.policies.tuning import INNER, CertifiedTuner, Interval, SearchTuner
from eaexact.arithmetic.answers import IRRATIONAL_DIGITS
from eaexact.arithmetic.nested import Nested
from eaexact.arithmetic.protocol import Arithmetic, Symbolic
from eaexact.budget import progress
from eaexact.chains.protocol import State
from eaexact.driver.choosing import DEFAULT_DIGITS
from eaexact.driver.driver import Answer, Driver, Numbers, audited_by
from eaexact.paths.user_function import UserFunction
from eaexact.values.substitution import symbols_in

Ties = dict[int, list[Name]]


class Found(NamedTuple):
    """A policy on the chains' own states. `exact` tells whether its ties are certain."""

    mean: Answer
    means: dict[State, Answer]
    chosen: dict[State, Action | None]
    ties: dict[State, tuple[Name, ...]]
    exact: bool


@dataclass(frozen=True, eq=False)
class Family:
    """The actions, and how questions about them are answered.

    On an `interval` the actions are its menu, and the inner value is certified or `searched` for.
    """

    actions: tuple[Action, ...]
    numbers: Numbers
    interval: Interval | None = None
    searched: bool = False

    def in_floats(self) -> Family:
        return replace(self, numbers={"float": True}, searched=self.interval is not None)

    def best(self) -> Found:
        return self._ask(self._best)

    def steepest(self, potential: UserFunction) -> Found:
        return self._ask(lambda process: self._steepest(process, potential))

    def _best(self, process: Process) -> tuple[Solution, Ties]:
        if self.interval is None or self.searched:
            tuner = SearchTuner(process, self.interval) if self.interval else None
            solution = Solution(process, tuner)
            return solution, _named(process, solution.ties)
        certifier = CertifiedTuner(process, self.interval)
        solution = Solution(process, certifier)
        ties = _named(process, solution.ties)
        for state, equals in certifier.equals.items():
            best = solution.ties.get(state, [solution.choice[state]])
            if equals and INNER in best:
                ties[state] = [*(process.action(state, number).name for number in best), *equals]
        return solution, ties

    def _steepest(self, process: Process, potential: UserFunction) -> tuple[Solution, Ties]:
        drifts = Drifts(process, potential)
        tuner = SearchTuner(process, self.interval) if self.interval else None
        best = {}
        for done, state in enumerate(process.successors):
            progress("weighing drifts", done, len(process.successors))
            if tuner:
                tuner.least(state, drifts.columns(state), lambda c, fall, rise: (rise - fall) / c)
            best[state] = drifts.steepest(state)
        solution = Solution(process, only={state: numbers[0] for state, numbers in best.items()})
        return solution, _named(process, {s: tied for s, tied in best.items() if len(tied) > 1})

    def _ask(self, solve: Callable[[Process], tuple[Solution, Ties]]) -> Found:
        """A driver finishes only numbers, so the rest of its last try is kept on the side."""
        tries: list[Found] = []

        def question(ar: Arithmetic, _: None) -> Nested:
            if symbols := symbols_in(ar.generators):
                raise needs_values(symbols)
            if not ar.ordered:
                raise NotRational("the chances are irrational")
            process = process_of(ar, self.actions)
            solution, ties = solve(process)
            states, means = process.states, solution.means()
            chosen: dict[State, Action | None] = {states[state]: None for state in means}
            chosen |= {states[s]: process.action(s, a) for s, a in solution.choice.items()}
            tied = {states[state]: tuple(names) for state, names in ties.items()}
            tries[:] = [Found(None, {}, chosen, tied, ar.exact)]
            by_state = {states[state]: mean for state, mean in means.items()}
            return {"mean": solution.mean_from(process.start), "means": by_state}

        try:
            with audited_by(None):  # A second opinion needs a model to solve again.
                answer = self._driven(question)
        except Symbolic as left:
            raise needs_values(symbols_in(left.value)) from None
        return tries[0]._replace(**answer)

    def _driven(self, question: Callable[..., Nested]) -> Nested:
        """What is asked for exactly, but is no fraction, is given in digits."""
        with suppress(NotRational):
            return Driver(None, **self.numbers)(question)
        return Driver(None, DEFAULT_DIGITS if self.interval else IRRATIONAL_DIGITS)(question)


def _named(process: Process, ties: dict[int, list[int]]) -> Ties:
    return {s: [process.action(s, number).name for number in tied] for s, tied in ties.items()}
