"""A decision process: the states that any actions lead to, and what each action does in each.

A step that stays where it is only repeats the choice. So all that is asked of an action a in a
state s is a sum over the other states t of P_a(s, t) f(t), and whether it can enter a set of them.
A `Process` answers both for all the actions of a state at once.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from eaexact import unit_costs
from eaexact.analysis.policies.actions import Action
from eaexact.arithmetic.floats import ACCURACY
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.budget import Cost, progress, roughly
from eaexact.caching import cached_property
from eaexact.chains.graph import chain_cost, is_power_of_two
from eaexact.chains.protocol import SizeEstimate, State
from eaexact.errors import InputError, brief
from eaexact.linear.rows import Row
from eaexact.probability.law import Law

DENSE_SHARE = 1 / 8  # A fuller table of floats is quicker as a matrix.
LEAST_FOR_MATRIX = 10_000  # With fewer entries, the matrix does not repay its making.

# For an action that need not be on the menu, the expected value of each column.
Probe: TypeAlias = Callable[[Action], Array]


def rivals(ar: Arithmetic, values: Array, least: Scalar) -> Array:
    """A mask of the values that cannot be told to be greater than `least`, which is positive."""
    return ~(values > (least * (1 + ACCURACY) if ar.rounds else least))


def as_row(ar: Arithmetic, to: Array, law: Law) -> Row:
    """The law as a row, where `to` has the number of each outcome."""
    return Row(to, law.weights, ar.total_of(law.weights, law.total))


class Menu:
    """One law for each action, on numbered outcomes."""

    def __init__(self, ar: Arithmetic, rows: Sequence[Row]) -> None:
        self.rows = rows
        lengths = [len(row.to) for row in rows]
        every = np.concatenate([row.to for row in rows])
        self.outcomes, self._places = np.unique(every, return_inverse=True)
        self._starts = np.cumsum([0, *lengths[:-1]])
        self._weights = np.concatenate([row.weights for row in rows])
        self._totals = ar.array(row.total for row in rows)
        self._matrix: Array | None = None
        shape = len(rows), len(self.outcomes)
        if ar.native and len(every) > max(LEAST_FOR_MATRIX, DENSE_SHARE * shape[0] * shape[1]):
            cells = np.arange(len(rows)).repeat(lengths), self._places
            self._matrix = np.zeros(shape)
            self._matrix[cells] = self._weights
            self._possible = np.zeros(shape, np.float32)
            self._possible[cells] = 1

    @cached_property
    def last_weighed(self) -> int:
        """The greatest outcome whose weight has not underflowed."""
        return int(self.outcomes[self._places[~(self._weights == 0)].max()])

    def expected(self, columns: Array) -> Array:
        """At `[action, j]`, the mean of column j, which has an entry for each outcome."""
        if self._matrix is not None:
            return self._matrix @ columns / self._totals[:, None]
        terms = columns[self._places] * self._weights[:, None]
        return np.add.reduceat(terms, self._starts) / self._totals[:, None]

    def meets(self, mask: Array) -> Array:
        """For each action, whether an outcome in the mask is possible."""
        if self._matrix is not None:
            return self._possible @ mask.astype(np.float32) > 0
        return np.logical_or.reduceat(mask[self._places], self._starts)


class Process(ABC):
    """The states are numbered, and so are the actions.

    Attributes:
        states: Each state, as the chains hold it.
        start: The law of the first state.
        target: A mask of the targets.
        successors: For each state in which a choice is made, all that its actions lead to.
        menus: For each such state, the laws of its actions.
        work: About how many products it takes to weigh every action in every state.
        least_chance: In floats, no chance is off by more than rounding and far less than this.
    """

    states: Sequence[State]
    start: Row
    target: Array
    successors: dict[int, Array]
    menus: dict[int, Menu]
    work: float
    least_chance = 0.0

    def __init__(self, ar: Arithmetic, actions: Sequence[Action]) -> None:
        self.ar = ar
        self.actions = actions
        self._own_actions: dict[int, list[Action]] = {}
        self._costs: dict[int | None, Array] = {}
        self._costs_vary = any(action.clock.varies for action in actions)

    @abstractmethod
    def row(self, state: int, number: int) -> Row:
        """The law of the next state, under the action of this number."""

    @abstractmethod
    def _menu_row(self, ar: Arithmetic, state: int, action: Action) -> Row:
        """The action's law on the outcomes of the state's menu."""

    @abstractmethod
    def _by_outcome(self, state: int, columns: Array, whole: bool) -> Array:
        """For each outcome of the menu, the mean of each column over the successors. Unless
        `whole`, outcomes that have no weight on the menu may get zeros."""

    @abstractmethod
    def _outcomes_into(self, state: int, mask: Array) -> Array:
        """A mask of the menu's outcomes that can lead to the successors in this mask."""

    @cached_property
    def found(self) -> list[int]:
        """The states that any actions lead to, with the targets among them."""
        found = np.zeros(len(self.states), bool)
        for to in (self.start.to, *self.successors.values()):
            found[to] = True
        return np.flatnonzero(found).tolist()

    def action(self, state: int, number: int) -> Action:
        return self._own_actions.get(state, self.actions)[number]

    def offer(self, state: int, number: int, action: Action) -> None:
        """In one state, put an action in the place of another that has the same successors."""
        self._own_actions.setdefault(state, list(self.actions))[number] = action
        rows = list(self.menus[state].rows)
        rows[number] = self._menu_row(self.ar.fresh(), state, action)
        self.menus[state] = Menu(self.ar, rows)
        self._costs.pop(state, None)

    def cost(self, state: int, action: Action) -> Scalar:
        return self.ar.number(action.clock.cost(action.chain, self.states[state]))

    def costs(self, state: int) -> Array:
        """What a step from the state costs, under each action."""
        key = state if self._costs_vary or state in self._own_actions else None
        if key not in self._costs:
            actions = self._own_actions.get(state, self.actions)
            self._costs[key] = self.ar.array(self.cost(state, action) for action in actions)
        return self._costs[key]

    def enters(self, state: int, among: Array, inside: bool = True) -> Array:
        """For each action, whether it can move to another state that is in the mask `among`, or
        with `inside=False` to one that is not."""
        to = self.successors[state]
        mask = (among[to] == inside) & (to != state)
        if not mask.any():
            return np.zeros(len(self.actions), bool)
        return self.menus[state].meets(self._outcomes_into(state, mask))

    def expected(self, state: int, columns: Array) -> Array:
        """At `[a, j]`, the sum of P_a(state, t) times column j over the successors t."""
        return self.menus[state].expected(self._by_outcome(state, columns, whole=False))

    def probe(self, state: int, columns: Array, like: int) -> Probe:
        """`expected`, for any action that has the successors of the one numbered `like`."""
        menu = self.menus[state]
        sums = self._by_outcome(state, columns, whole=True)
        outcomes = np.sort(menu.rows[like].to)

        def expected(action: Action) -> Array:
            row = self._menu_row(self.ar.fresh(), state, action)
            if not np.array_equal(np.sort(row.to), outcomes):
                raise InputError(f"at {brief(action.name)} other steps are possible than nearby")
            return row.weights @ sums[np.searchsorted(menu.outcomes, row.to)] / row.total

        return expected

    def onward(self, state: int, values: Array) -> tuple[Array, Scalar]:
        """Two columns, of ones and of the successors' values times a scale, and that scale.

        The state itself has zeros in both. Exact numbers are scaled to integers, to spare gcds.
        """
        ar, to = self.ar, self.successors[state]
        columns = np.empty((len(to), 2), ar.dtype)
        (zero, one), _ = ar.split(ar.array([ar.zero, ar.one]))
        columns[:, 0] = one
        columns[:, 1], scale = ar.split(values[to])
        columns[to == state] = zero
        return columns, scale

    def _differ(self, action: Action, what: str) -> InputError:
        return InputError(
            f"the actions {brief(self.actions[0].name)} and {brief(action.name)} {what}",
            "all models need the same start and the same target",
        )

    def _check_start(self, action: Action, first: Array, other: Array | None) -> None:
        """Refuse unless the chances of two starts agree. None stands for other possible states."""
        ar = self.ar
        if other is None or not (rivals(ar, first, other) & rivals(ar, other, first)).all():
            raise self._differ(action, "start differently")


class RowProcess(Process):
    """Any models, from their rows. The outcomes of a menu are the successors themselves."""

    def __init__(self, ar: Arithmetic, actions: Sequence[Action]) -> None:
        super().__init__(ar, actions)
        self.states: list[State] = []
        self._index: dict[State, int] = {}
        self.menus = {}
        self.work = 0
        self._check_budget(0)
        self.start = self._shared_start()
        targets = []
        for number, state in enumerate(self.states):  # The list grows meanwhile.
            targets.append(self._is_target(state))
            if targets[-1]:
                continue
            rows = [self._numbered(ar, action.chain.row(ar, state)) for action in actions]
            self.menus[number] = Menu(ar, rows)
            self.work += sum(len(row.to) for row in rows)
            actions[0].chain.check_growth(len(self.states))
            if is_power_of_two(len(self.menus)):
                self._check_budget(max(ar.law_height(row.weights, row.total) for row in rows))
            progress("building rows", number, len(self.states))
        self.target = np.array(targets)
        self.successors = {state: menu.outcomes for state, menu in self.menus.items()}

    def _check_budget(self, height: float) -> None:
        """By the models' own estimates of their sizes, or else by the rows found so far."""
        count = len(self.actions)
        found = SizeEstimate(len(self.states), self.work / max(len(self.menus), 1) / count)
        sizes = [action.chain.size_estimate() or found for action in self.actions]
        # Only the rows are built for each action. A solve states its own cost when it comes.
        states = max(found.states, *(size.states for size in sizes))
        costs = [chain_cost(self.ar, s._replace(states=states, block=0), height) for s in sizes]
        seconds = sum(cost.seconds for cost in costs)
        seconds += count * states * unit_costs.SECONDS_PER_ACTION_ROW
        Cost(seconds, sum(cost.gigabytes for cost in costs)).require(
            f"{count:,} actions in {roughly(states)} states in {self.ar.name} arithmetic",
            "" if self.ar.cheaper else "use fewer actions or a smaller model",
            instead=self.ar.cheaper,
        )

    def _shared_start(self) -> Row:
        ar = self.ar
        first, *others = self.actions
        law = first.chain.initial(ar)
        start = self._numbered(ar, law)
        for action in others:
            chances = dict(action.chain.initial(ar).items())
            same = chances.keys() == set(law.outcomes)
            other = ar.array(map(chances.get, law.outcomes)) if same else None
            self._check_start(action, law.probabilities, other)
        return start

    def _is_target(self, state: State) -> bool:
        first, *others = self.actions
        ends = bool(first.chain.is_target(state))
        for action in others:
            if bool(action.chain.is_target(state)) != ends:
                label = brief(first.chain.label(state))
                raise self._differ(action, f"disagree on whether {label} is a target")
        return ends

    def _numbered(self, ar: Arithmetic, law: Law) -> Row:
        """The law as a row. New states join the end of the list."""
        if len(set(law.outcomes)) < len(law):  # An outcome is listed twice, so add them up.
            law = law.map(lambda outcome: outcome)
        for state in law.outcomes:
            if state not in self._index:
                self._index[state] = len(self.states)
                self.states.append(state)
        to = np.fromiter(map(self._index.__getitem__, law.outcomes), np.intp, len(law))
        return as_row(ar, to, law)

    def row(self, state: int, number: int) -> Row:
        return self.menus[state].rows[number]

    def _menu_row(self, ar: Arithmetic, state: int, action: Action) -> Row:
        law = action.chain.row(ar, self.states[state])
        to = np.array([self._index.get(outcome, -1) for outcome in law.outcomes])
        return as_row(ar, to, law)

    def _by_outcome(self, state: int, columns: Array, whole: bool) -> Array:
        return columns

    def _outcomes_into(self, state: int, mask: Array) -> Array:
        return mask
