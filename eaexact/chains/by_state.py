"""Answers with an entry for each state.

A law lists only the states that are possible. It is a plain dict to its reader, but it remembers
its model, so that a claim can also compare the states whose chance is zero.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from eaexact.chains import rowwise
from eaexact.chains.protocol import MarkovChain, State
from eaexact.display.cells import notes_of
from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.driver.driver import Answer, structure
from eaexact.errors import InputError
from eaexact.jobs.copying import Portable

# The kind of number in an answer. `typing` lets a TypeVar have a default only from Python 3.13.
if TYPE_CHECKING:
    import typing_extensions

    N = typing_extensions.TypeVar("N", default=Any)
else:
    N = TypeVar("N")


class ByState(Shown, Portable, dict[State, Any]):
    """A quantity for some states of a model. It says nothing of the others."""

    keys_are = "state"

    def __init__(self, entries: Mapping[State, Answer], model: MarkovChain) -> None:
        super().__init__(entries)
        self.model = model

    def key(self, written: State) -> Hashable:
        """The key that a user means, however the state is written."""
        return self.model.label(self.model.locate(written))

    def __missing__(self, written: State) -> Answer:
        """So that a state can be looked up by the text in which it is shown."""
        if isinstance(written, str):
            with suppress(InputError):
                if (key := self.key(written)) in self:
                    return self[key]
        raise KeyError(written)

    def _shown(self) -> Table:
        return Table((self.keys_are, "value"), list(self.items()), notes=notes_of(self))


class StateLaw(ByState):
    """A quantity that is zero wherever it is not listed."""

    def universe(self) -> list[State]:
        """Every key that it speaks of, listed or not."""
        return structure(self.model, rowwise.states)


class Arrivals(StateLaw):
    """A quantity of the target states."""

    def universe(self) -> list[State]:
        states = structure(self.model, rowwise.states, True)
        return [state for state in states if self.model.is_target(self.model.locate(state))]


class Visits(StateLaw):
    """A quantity of the states short of the target."""

    def universe(self) -> list[State]:
        return structure(self.model, rowwise.unfinished)


class ValueLaw(StateLaw):
    """The law of `function(state)`, whose keys are the function's values."""

    keys_are = "outcome"

    def __init__(
        self,
        entries: Mapping[Hashable, Answer],
        model: MarkovChain,
        function: Callable[[State], Hashable],
    ) -> None:
        super().__init__(entries, model)
        self.function = function

    def key(self, written: Hashable) -> Hashable:
        return written

    def universe(self) -> list[Hashable]:
        return list(dict.fromkeys(map(self.function, super().universe())))
