"""`Policy`: an action for each state, with its mean time and the chain that follows it."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from contextlib import suppress

from eaexact import unit_costs
from eaexact.analysis.policies.actions import Name
from eaexact.analysis.policies.following import Following
from eaexact.analysis.policies.questions import Family, Found
from eaexact.budget import Cost
from eaexact.caching import cached_property
from eaexact.chains.by_state import ByState
from eaexact.chains.model import Model
from eaexact.chains.protocol import State, StateFunction
from eaexact.display.cells import Cell, short_text, sorted_labels
from eaexact.display.notebook import Shown
from eaexact.display.plots import MAX_LABELLED_STATES, Axes, Curve, FileName, Panel, show
from eaexact.display.table import Table
from eaexact.driver.driver import Answer
from eaexact.errors import InputError, UnknownWord
from eaexact.jobs.copying import Portable
from eaexact.models.populations import PopulationModel
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import symbols_of
from eaexact.values.reading import read_value
from eaexact.wording import in_words

PLOTTED = ("policy", "means")
MOST_SHOWN_COUNTS = 10**7  # Labels with more counts in all would keep a notebook waiting.


class Policy(Shown, Portable):
    """An action for each state, as `best_policy` gives it.

    Attributes:
        mean: The mean time from the start. It is `math.inf` if the target may be missed.
        model: The chain that follows the policy, and stays in the target once it is there.
        space: The states that the policy sees, in words.
        certified: Whether it is proved that no policy has a smaller mean, to the digits given.

    >>> import eaexact as ea
    >>> def rls(flips):
    ...     return ea.Plus(ea.OneMax(3), size=1, mutation=ea.FlipExactly(flips))
    >>> best = ea.best_policy(rls, among=[1, 2, 3])
    >>> best.policy, best.ties, best.space, best.certified
    ({0 ones: 3, 1 one: 2, 2 ones: 1}, {}, 'populations of numbers of ones', True)
    >>> best.mean, best.means[0, 0, 1, 0], best.model.hitting_time().variance
    (Fraction(19, 8), Fraction(3, 1), Fraction(367, 64))
    """

    def __init__(self, _family: Family, _found: Found, _by_drift: bool = False) -> None:
        self._family = _family
        self._found = _found
        self._by_drift = _by_drift
        chosen = {state: _found.chosen[state] for state in sorted_labels(_found.chosen)}
        self._names = {state: action.name for state, action in chosen.items() if action}
        self._states = list(chosen)
        self.mean: Answer = _found.mean
        self.model: Model = Following(_family.actions[0], chosen)
        self.space = self.model.space
        self.certified = not (_by_drift or _family.numbers.get("float"))

    @cached_property
    def policy(self) -> dict[State, Name]:
        """The action for each state short of the target that any actions lead to."""
        return self._labelled(self._names)

    @cached_property
    def means(self) -> dict[State, Answer]:
        """The mean time from each state."""
        return self._labelled(self._found.means)

    @cached_property
    def ties(self) -> dict[State, tuple[Name, ...]]:
        """All the best actions of each state that has several. In digits and floats, they are
        those that are too close to be told apart."""
        return self._labelled(self._found.ties)

    def _labelled(self, entries: Mapping[State, object]) -> ByState:
        counts = len(entries) * self._label_length
        Cost(gigabytes=counts * unit_costs.GIGABYTES_PER_LABEL_COUNT).require("listing the states")
        states = (state for state in self._states if state in entries)
        return ByState({self.model.label(state): entries[state] for state in states}, self.model)

    @property
    def _label_length(self) -> int:
        """The label of a population has a count for each type."""
        label = self.model.label(self._states[0])
        return len(label) if isinstance(label, tuple) else 1

    def maximizing_drift(self, potential: StateFunction) -> Policy:
        """Another policy of the same actions: the one under which a potential falls fastest.

        In each state it takes the action with the greatest drift for each unit of cost, and of
        equal ones the first. On an interval that is found by a search, in floats.

        Args:
            potential: A function from states to numbers, such as the distance from the optimum.

        >>> import eaexact as ea
        >>> def rls(flips):
        ...     return ea.Plus(ea.OneMax(3), size=1, mutation=ea.FlipExactly(flips))
        >>> best = ea.best_policy(rls, among=[1, 2, 3])
        >>> best.mean, best.maximizing_drift(lambda state: 3 - state.members[0]).mean
        (Fraction(19, 8), Fraction(11, 4))
        """
        family = self._family.in_floats() if self._family.interval else self._family
        found = family.steepest(UserFunction.of(potential, "the potential"))
        return Policy(family, found, _by_drift=True)

    def remarks(self) -> list[str]:
        """What is known of the result, in sentences.

        >>> import eaexact as ea
        >>> coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
        >>> ea.best_policy(coin, over="p", between=(0, "1/2")).remarks()
        ['Certified: no policy with p in [0, 1/2] has a smaller mean.', 'The policy sees states.']
        """
        found = [self._standing(), f"The policy sees {self.space}."]
        if self._found.ties:
            how = "equally good" if self._found.exact else "too close to be told apart"
            found.append(f"In {self._of_all(len(self._found.ties))}, several actions are {how}.")
        lost = sum(mean is math.inf for mean in self._found.means.values())
        if lost:
            who = "it may miss" if self._by_drift else "no policy is sure to reach"
            found.append(f"From {self._of_all(lost)}, {who} the target.")
        return found

    def _of_all(self, count: int) -> str:
        return f"{count:,} of the {len(self._names):,} states"

    def _standing(self) -> str:
        interval = self._family.interval
        within = f"of these {len(self._family.actions):,} actions"
        if interval:
            within = f"with {interval.symbol} in [{interval.low}, {interval.high}]"
        if self._by_drift:
            how = ", as far as a numerical search found" if interval else ""
            return f"The policy {within} that has the greatest drift{how}."
        if self.certified:
            return f"Certified: no policy {within} has a smaller mean."
        if interval:
            return f"Not certified: the best policy {within} that a numerical search found."
        return f"In floats: no policy {within} has a smaller mean, but for rounding."

    def table(self) -> Table:
        """A row for each state, with its action, its mean time and any ties.

        >>> import eaexact as ea
        >>> coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
        >>> ea.best_policy(coin, over="p", among=["1/4", "1/2"]).table().records()
        [{'state': 0, 'action': '1/2', 'mean': Fraction(2, 1)}]
        """
        columns = ["state", self._action_word, "mean"]
        rows: list[list[Cell]] = [[s, action, self.means[s]] for s, action in self.policy.items()]
        if self.ties:
            columns.append("ties")
            for row in rows:
                row.append(", ".join(map(short_text, self.ties.get(row[0], ()))))
        return Table(columns, rows, self._heading, self.remarks())

    def _shown(self) -> Table:
        if len(self._states) * self._label_length > MOST_SHOWN_COUNTS:
            return Table(["mean"], [[self.mean]], self._heading, self.remarks())
        return self.table()

    @property
    def _action_word(self) -> str:
        return str(self._family.interval.symbol) if self._family.interval else "action"

    @property
    def _heading(self) -> str:
        return f"{'mean' if self._by_drift else 'least mean'} time {short_text(self.mean)}"

    def __repr__(self) -> str:
        return "\n".join([self._heading, *self.remarks()])

    def plot(
        self,
        quantity: str | None = None,
        *,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw the action of each state, or the mean time from each.

        Args:
            quantity: "policy", which is the default, or "means".
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: The curve's name in the legend.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> import eaexact as ea
        >>> def rls(flips):
        ...     return ea.Plus(ea.OneMax(3), size=1, mutation=ea.FlipExactly(flips))
        >>> ea.best_policy(rls, among=[1, 2, 3]).plot().lines[0].get_ydata().tolist()
        [3.0, 2.0, 1.0]
        """
        return show(self.panel(quantity or "policy"), ax, label, save)

    def panel(self, quantity: str) -> Panel:
        """What `plot` draws of a `quantity`, as plain data."""
        if quantity not in PLOTTED:
            raise UnknownWord("quantity", quantity, PLOTTED)
        if not self._names:
            raise InputError("there is nothing to draw: every start is a target")
        across, x, x_names = self._places()
        if quantity == "means":
            curve = Curve("", x, [self._found.means[state] for state in self._names])
            return Panel(across, "mean time", [curve], x_names=x_names)
        actions = list(self._names.values())
        y_names: list[str] = []
        y = _as_numbers(actions)
        if y is None:
            y_names = list(dict.fromkeys(in_words(action.name) for action in self._family.actions))
            y = [y_names.index(in_words(action)) for action in actions]
        curve = Curve("", x, y, "o" if y_names else "")
        return Panel(across, self._action_word, [curve], x_names=x_names, y_names=y_names)

    def _places(self) -> tuple[str, list[Cell], list[str]]:
        """What the states are, the place of each on an axis, and their names if those are few."""
        model = self._family.actions[0].model
        are_labels = self.model.label(self._states[0]) is self._states[0]
        if are_labels and all(isinstance(state, numbers.Real) for state in self._names):
            return self.space, list(self._names), []
        single = isinstance(model, PopulationModel) and model.size == 1
        if single and self.space.endswith("numbers of ones"):
            return "ones", [ones for ((ones, _),) in self._names], []
        names = list(map(in_words, self.policy)) if len(self._names) <= MAX_LABELLED_STATES else []
        return self.space, list(range(len(self._names))), names


def _as_numbers(names: list[Name]) -> list[Cell] | None:
    """The actions as numbers, if they all are such."""
    with suppress(InputError):
        values = list(map(read_value, names))
        if not any(map(symbols_of, values)):
            return list(map(float, values))
    return None
