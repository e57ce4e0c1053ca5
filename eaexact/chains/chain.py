"""Chains that users define: by a matrix, by a function for rows, or by a step function."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.chains.from_functions import MAX_STATES, RowChain, StepChain
from eaexact.chains.model import Model
from eaexact.chains.protocol import Condition, State, StateFunction
from eaexact.paths.distributions import Distribution
from eaexact.paths.rng import Rng
from eaexact.probability.law import Law
from eaexact.values.expressions import Numeric, Value
from eaexact.values.reading import read_integer, read_law, read_list, read_matrix


@dataclass(frozen=True, eq=False, init=False)
class Chain(Model):
    """The chain of a transition matrix, whose states are numbered from 0.

    Args:
        matrix: The probabilities, `[from][to]`, as numbers or text. They may hold symbols.
        start: A state, or a mapping from states to probabilities.
        target: A state, or a list of states.

    >>> import eaexact as ea
    >>> ea.Chain([["1 - p", "p"], [0, 1]], start=0, target=1).hitting_time().mean
    1/p
    """

    rows: tuple[tuple[Value, ...], ...]
    start: tuple[Value, ...]
    target: frozenset[int]

    def __init__(
        self,
        matrix: Iterable[Iterable[Numeric]],
        start: int | Mapping[int, Numeric] = 0,
        target: int | Iterable[int] = (),
    ) -> None:
        rows = read_matrix(matrix, "matrix")
        last = len(rows) - 1
        given = start.items() if isinstance(start, Mapping) else [(start, 1)]
        chances = {read_integer(state, "start", 0, last): p for state, p in given}
        targets = [target] if isinstance(target, int | str) else read_list(target, "target")
        start_law = read_law([chances.get(i, 0) for i in range(len(rows))], "start")
        target_set = frozenset(read_integer(state, "target", 0, last) for state in targets)
        object.__setattr__(self, "rows", rows)
        object.__setattr__(self, "start", start_law)
        object.__setattr__(self, "target", target_set)

    def _rebuilt(
        self, rows: Iterable[Iterable[Value]], start: Iterable[Value], target: frozenset[int]
    ) -> Chain:
        """From its own fields, once symbols in them have been given values."""
        return Chain(rows, dict(enumerate(start)), target)

    def initial(self, ar: Arithmetic) -> Law:
        return Law.of(ar, enumerate(self.start))

    def row(self, ar: Arithmetic, state: int) -> Law:
        return Law.of(ar, enumerate(self.rows[state]))

    def is_target(self, state: int) -> bool:
        return state in self.target

    def locate(self, label: Numeric) -> int:
        return read_integer(label, "a state", 0, len(self.rows) - 1)

    def all_states(self, ar: Arithmetic) -> Iterable[int]:
        return range(len(self.rows))

    def run(self, rng: Rng) -> Iterator[int]:
        states = range(len(self.rows))
        state = rng.choice(states, self.start)
        while True:
            yield state
            state = rng.choice(states, self.rows[state])

    @staticmethod
    def from_rows(
        row: Callable[..., Mapping[State, Numeric] | Distribution],
        start: State,
        until: Condition | None = None,
        *,
        evaluations: Numeric | StateFunction = None,
        start_evaluations: Numeric = 0,
        max_states: int = MAX_STATES,
        **parameters: Any,
    ) -> Model:
        """The chain of a function that gives each state's row.

        Args:
            row: `row(state, **parameters)` maps the next states to their probabilities, or
                returns a law made with `binomial`.
            start, until, evaluations, start_evaluations, max_states: As for `from_step`.
            **parameters: Likewise.

        >>> import eaexact as ea
        >>> def row(k, p):
        ...     return {k: 1 - p, k + 1: p}
        >>> ea.Chain.from_rows(row, 0, until=lambda k: k == 3, p="1/4").hitting_time().mean
        Fraction(12, 1)
        """
        costs = start_evaluations, evaluations
        return RowChain.of(row, start, until, costs, max_states, parameters)

    @staticmethod
    def from_step(
        step: Callable[..., Hashable],
        start: State,
        until: Condition | None = None,
        *,
        evaluations: Numeric | StateFunction = None,
        start_evaluations: Numeric = 0,
        max_states: int = MAX_STATES,
        **parameters: Any,
    ) -> Model:
        """The exact chain of one step of an algorithm, written in plain Python.

        Args:
            step: `step(state, rng, **parameters)` returns the next state.
            start: A state, a mapping from states to probabilities, or a function of `rng`.
            until: The target: a function of the state that returns a truth value.
            evaluations: Those in a step: a number, or a function of the state that it leaves.
            start_evaluations: Those for the start.
            max_states: The search gives up past so many states.
            **parameters: Numbers among them arrive exact, and may be symbols. `start`, `until`
                and `evaluations` are given those that they name.

        >>> import eaexact as ea
        >>> def step(k, rng, p):
        ...     return k + rng.coin(p)
        >>> chain = ea.Chain.from_step(step, 0, until=lambda k: k == 3, p=ea.symbol("p"))
        >>> chain.hitting_time().mean
        3/p
        """
        costs = start_evaluations, evaluations
        return StepChain.of(step, start, until, costs, max_states, parameters)
