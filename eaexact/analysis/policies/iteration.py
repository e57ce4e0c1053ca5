"""Policy iteration: the least mean cost V of reaching the target, and actions that attain it.

A state is *sure* if some policy arrives from it with probability one, and an action is *safe* if it
leads only to sure states. The graph alone settles both. On the sure states V is the one solution of
Bellman's equation, which is written here without the steps that stay put:

    V(s) = the least, over the safe actions a that can leave s, of
    q(s, a) = (c(s, a) + sum over t ≠ s of P_a(s, t) V(t)) / (sum over t ≠ s of P_a(s, t)).

The strongly connected components of all actions together are solved in turn, from the target back.
In a component of one state the equation gives V at once, so an elitist chain takes one pass. In a
larger one, a policy that arrives is evaluated, each state changes to an action with q < V, and so
on until none has one: that last round is the check of the equation. Costs are positive, so each
new policy arrives too.

Balls may not tell two actions apart. But if q(s, a) >= V(s) - ε c(s, a) for all s and a, then
V/(1 + ε) falls by at most the cost in the mean of any step, and so no policy costs less than that.
The answer is widened to hold it. Floats have no such bound, and in a cycle a gain too small for
them may be had again and again, so there they hand a near tie over to balls.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from eaexact import unit_costs
from eaexact.analysis.policies.process import Process, rivals
from eaexact.arithmetic.protocol import Array, Scalar
from eaexact.budget import Cost, progress
from eaexact.chains.graph import is_power_of_two
from eaexact.linear.rows import Row, components
from eaexact.linear.system import UNDERFLOW_MARGIN, System

Masks = dict[int, Array]  # For each state, a mask of the actions.


class Tuner(Protocol):
    """Stands for infinitely many actions, by keeping the best of them on each state's menu."""

    def tune(self, state: int, values: Array, safe: Array) -> bool:
        """Offer a better action for these values if there is one, and say whether there was."""

    def shortfall(self, state: int, value: Scalar) -> Scalar | None:
        """By how much q may lie below the value, among the actions that were last tuned. It is
        None if nothing is claimed of them."""


class Solution:
    """The best policy of a process, or with `only` the policy that takes those actions.

    Attributes:
        choice: The number of each state's action. In a state that is not sure, it is one that keeps
            arrival possible, if there is any.
        ties: For the sure states with several best actions, the numbers of them all.
    """

    def __init__(
        self, process: Process, tuner: Tuner | None = None, only: Mapping[int, int] | None = None
    ) -> None:
        self.process = process
        self.ar = ar = process.ar
        self.choice: dict[int, int] = {}
        self.ties: dict[int, list[int]] = {}
        self._tuner = tuner
        self._only = only
        self._sure = process.target.copy()
        self._possible = process.target.copy()
        self._values = ar.zeros(len(process.states))
        self._slack = ar.zero  # This holds ε.
        edges: list[Row | None] = [None] * len(process.states)
        for state, to in process.successors.items():
            edges[state] = Row(to, to, None)  # Only where a row leads matters here.
        blocks = [block.tolist() for block in components(edges) if edges[block[0]]]
        for done, members in enumerate(blocks, 1):
            progress("choosing actions", done - 1, len(blocks))
            self._solve(members)
            if ar.exact and is_power_of_two(done):
                self._check_budget(members[0], 1 - len(self.choice) / len(process.successors))
        self._check_range()

    def _check_budget(self, state: int, share_left: float) -> None:
        """Exact numbers are taken to grow on as they have so far."""
        ar = self.ar
        growth = 1 + share_left / (1 - share_left) / 2
        height = ar.height(self._values[state]) * min(growth, unit_costs.RATIO_POLICY_GROWTH)
        Cost(ar.product_cost(self.process.work * share_left, height)).require(
            f"the exact policy of {len(self.process.successors):,} states", instead=ar.cheaper
        )

    def _check_range(self) -> None:
        """A chance that floats have lost must be negligible, even times the greatest value."""
        solved = [state for state in self.choice if self._sure[state]]
        if solved and self.ar.native:
            values = self._values[solved]
            cheapest = min(self.process.costs(state).min() for state in solved)
            self.ar.check_underflow(values)
            self.ar.check_underflow(cheapest / values, self.process.least_chance)

    def _allowed(self, state: int) -> Array:
        """A mask of the actions that may be taken in this state."""
        count = len(self.process.actions)
        if self._only is None:
            return np.ones(count, bool)
        return np.arange(count) == self._only[state]

    def _solve(self, members: list[int]) -> None:
        """Choose an action in each state of a component, all of whose exits are solved."""
        safe = self._safe_actions(members)
        self._possible[list(safe)] = True
        unsure = {state: self._allowed(state) for state in members if state not in safe}
        for state, allowed in unsure.items():
            self.choice[state] = int(allowed.argmax())
        self._attract(unsure, self._possible)
        if len(safe) == 1:
            ((state, actions),) = safe.items()
            self._choose(state, actions)
        elif safe:
            self._iterate(safe)

    def _safe_actions(self, members: list[int]) -> Masks:
        """Mark the members that are sure, and give each a first choice with which all arrive.

        All are supposed sure. Those that safe actions do not lead on from are struck out, which
        makes other actions unsafe, until nothing changes.
        """
        process, sure = self.process, self._sure
        while True:
            sure[members] = True
            safe = {s: self._allowed(s) & ~process.enters(s, sure, inside=False) for s in members}
            sure[members] = False
            onward = self._attract(safe, sure)
            if len(onward) == len(members):
                break
            members = sorted(onward)
        if len(members) == 1:  # It has no other member to move to.
            return onward
        return {state: actions & process.enters(state, sure) for state, actions in safe.items()}

    def _attract(self, allowed: Masks, reached: Array) -> Masks:
        """Add to `reached` the states from which allowed actions can lead there. Each chooses
        the action that is likeliest to enter the states that were added before it. The result
        has all its actions that can enter those."""
        process = self.process
        onward = {}
        sources = defaultdict(list)
        if len(allowed) > 1:
            for state in allowed:
                for successor in process.successors[state].tolist():
                    sources[successor].append(state)
        waiting = dict.fromkeys(allowed)
        while waiting:
            state, _ = waiting.popitem()
            entering = allowed[state] & process.enters(state, reached)
            numbers = np.flatnonzero(entering)
            if not len(numbers):
                continue
            onward[state] = entering
            self.choice[state] = int(numbers[0])
            if len(allowed) > 1 and len(numbers) > 1:
                inside = reached[process.successors[state], None].astype(int).astype(self.ar.dtype)
                chances = process.expected(state, inside)[numbers, 0]
                self.choice[state] = int(numbers[chances.argmax()])
            reached[state] = True
            waiting.update((source, None) for source in sources[state] if not reached[source])
        return onward

    def _weighed(self, state: int, safe: Array) -> tuple[Array, Array, Scalar]:
        """The numbers of the safe actions, q times a scale for each, and that scale."""
        columns, scale = self.process.onward(state, self._values)
        leaving, onward = self.process.expected(state, columns)[safe].T
        costs = self.process.costs(state)[safe]
        return np.flatnonzero(safe), (costs * scale + onward) / leaving, scale

    def _choose(self, state: int, safe: Array) -> None:
        """Solve a state that is never returned to."""
        if self._tuner:
            self._tuner.tune(state, self._values, safe)
        numbers, means, scale = self._weighed(state, safe)
        best = means.argmin()
        self.choice[state] = int(numbers[best])
        self._values[state] = means[best] / scale
        self._note_ties(state, numbers, means, scale)

    def _iterate(self, safe: Masks) -> None:
        """Solve states that lead to one another."""
        improved = True
        while improved:
            self._evaluate(list(safe))
            improved = False
            weighed = {}
            for done, (state, actions) in enumerate(safe.items()):
                progress("improving the policy", done, len(safe))
                if self._tuner and self._tuner.tune(state, self._values, actions):
                    improved = True
                weighed[state] = numbers, means, scale = self._weighed(state, actions)
                best = means.argmin()
                current = means[numbers == self.choice[state]]
                if not rivals(self.ar, current, means[best]).all():
                    self.choice[state] = int(numbers[best])
                    improved = True
        for state, (numbers, means, scale) in weighed.items():
            self._note_ties(state, numbers, means, scale)
            if state in self.ties and self.ar.exact:
                self.choice[state] = self.ties[state][0]
            elif state in self.ties:
                self.ar.beyond_floats("two actions are too close for floats to order")

    def _evaluate(self, members: list[int]) -> None:
        """Find V on the members under the present choice. Only they and their exits take part."""
        ar, process = self.ar, self.process
        chosen = [process.row(state, self.choice[state]) for state in members]
        states = np.unique(np.concatenate([members, *(row.to for row in chosen)]))
        places = np.searchsorted(states, members)
        rows: list[Row | None] = [None] * len(states)
        costs = ar.zeros(len(states))
        for state, place, row in zip(members, places.tolist(), chosen, strict=True):
            rows[place] = row._replace(to=np.searchsorted(states, row.to))
            costs[place] = process.costs(state)[self.choice[state]]
        system = System(ar, rows, [block for block in components(rows) if rows[block[0]]])
        self._values[states] = system.solve(costs, self._values[states], system.transient)

    def _note_ties(self, state: int, numbers: Array, means: Array, scale: Scalar) -> None:
        """List the actions that are as good as the chosen one, and add their doubt to ε."""
        ar, value = self.ar, self._values[state]
        (chosen,) = means[numbers == self.choice[state]]
        tied = rivals(ar, means, chosen)
        if tied.sum() > 1:
            self.ties[state] = numbers[tied].tolist()
        shortfall = self._tuner.shortfall(state, value) if self._tuner else None
        if ar.rounds or (shortfall is None and state not in self.ties):
            return
        costs = self.process.costs(state)[numbers[tied]]
        doubts = ((value - means[tied] / scale) / costs).tolist()
        if shortfall is not None:
            doubts.append(shortfall / costs[0])  # Such actions all cost the same.
        for doubt in doubts:
            self._slack = ar.hull(self._slack, doubt)

    def mean_from(self, origin: Row) -> Scalar:
        """The mean cost, with that of the start, if the first state has this law."""
        ar = self.ar
        if not self._sure[origin.to].all():
            return math.inf
        steps = ar.dot(origin.weights, self._values[origin.to]) / origin.total
        if ar.native and not self.process.target[origin.to].all():
            ar.check_underflow(ar.array([steps]), UNDERFLOW_MARGIN * self._values.max())
        return self._with_start(steps)

    def means(self) -> dict[int, Scalar]:
        """The same from each state that any actions lead to."""
        return {
            state: self._with_start(self._values[state]) if self._sure[state] else math.inf
            for state in self.process.found
        }

    def _with_start(self, steps: Scalar) -> Scalar:
        return self.ar.number(self.process.actions[0].clock.first) + steps / (1 + self._slack)
