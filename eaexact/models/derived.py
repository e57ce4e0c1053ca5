"""Other accounts of a population model, such as Motoki's tuples and Vose's infinite population.

Each has traces, and can be set beside the exact chain, but is no Markov chain itself.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.nested import Nested, each, leaves
from eaexact.arithmetic.protocol import Arithmetic, Scalar
from eaexact.caching import cached_property
from eaexact.chains.trace import Trace
from eaexact.display.notebook import Shown
from eaexact.errors import UnknownWord
from eaexact.formulas.formula import Formula
from eaexact.models.recurrences import Name
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_bindings
from eaexact.values.substitution import substituted

Times: TypeAlias = tuple[int, ...]
Columns: TypeAlias = dict[Name, list[Nested]]  # Each quantity has an entry for each time.


@dataclass(frozen=True, eq=False)
class Derived(ABC, Shown):
    """An account of `model`, whose types, symbols and start it shares.

    >>> import eaexact as ea
    >>> growth = ea.InfinitePopulation(ea.GeneticAlgorithm([1, "s"], size=2, optima=[1]))
    >>> growth.symbols, growth.space
    (frozenset({'s'}), 'proportions of types')
    """

    model: Any

    @property
    def symbols(self) -> frozenset[str]:
        """The names of the symbols that have no value yet."""
        return self.model.symbols

    @property
    def space(self) -> str:
        """What the states are, in words."""
        return self.model.space

    @property
    @abstractmethod
    def description(self) -> str:
        """What this account is, in words, and whether it is exact."""

    def type_names(self) -> list[str]:
        """The name of each type, in the order of `proportions`."""
        return self.model.type_names()

    def at(self, values: Mapping[Any, Numeric] | None = None, /, **named: Numeric) -> Self:
        """The same with values for some of its symbols.

        Args:
            values: Values by symbol or by name.
            **named: Values by name.

        >>> import eaexact as ea
        >>> growth = ea.InfinitePopulation(ea.GeneticAlgorithm([1, "s"], size=2, optima=[1]))
        >>> growth.at(s=3).trace(1).proportions
        [Fraction(1, 4), Fraction(3, 4)]
        """
        return substituted(self, read_bindings({**(values or {}), **named}, self.symbols))

    @abstractmethod
    def follow(self, ar: Arithmetic, times: Times, names: tuple[Name, ...]) -> Columns:
        """The column of each of `names` at `times`, in the arithmetic `ar`."""

    def follow_exact(self, ar: Arithmetic, times: Times, names: tuple[Name, ...]) -> Columns:
        """The columns of `names` at `times` in the exact chain, in the arithmetic `ar`."""
        return Trace.question(ar, self.model, times, names)


class DerivedTrace(Trace[Any]):
    """A trace that can be compared with the exact one. It takes the arguments of `Trace`.

    >>> import eaexact as ea
    >>> trace = ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).trace(1)
    >>> trace.proportions[1], trace.exact.proportions[1]
    (Fraction(2, 3), Fraction(7, 12))
    """

    @staticmethod
    def question(ar: Arithmetic, model: Any, times: Times, names: tuple[Name, ...]) -> Columns:
        """The column of each of `names` at `times`, as `model` finds it in the arithmetic `ar`."""
        return model.follow(ar, times, names)

    def _column(self, name: Name) -> Nested:
        return self._as_asked(self._ask(self.question, self.generations, (name,))[name])

    def _same_trace_of(self, model: Any) -> Any:
        return model.trace(self._as_asked(self.generations), **self._ask.numbers)

    @cached_property
    def exact(self) -> Trace[Any]:
        """The trace of the exact, finite model."""
        return self._same_trace_of(self.model.model)

    def error(self, name: str) -> Nested:
        """This value minus the exact one. Digits that the two share are lost in the difference.

        Args:
            name: One of the model's `quantities`, other than `law`.

        >>> import eaexact as ea
        >>> ea.InfinitePopulation(ea.GeneticAlgorithm([1, 2], size=2)).trace(1).error("proportions")
        [Fraction(-1, 12), Fraction(1, 12)]
        """
        known = [quantity for quantity in self.model.quantities if quantity != "law"]
        if name not in known:
            raise UnknownWord("quantity", name, known)
        mine = self.table(name)[name]
        if any(isinstance(number, Formula) for number in leaves(mine)):
            # Asked as one question, the difference can be solved again outside its domain.
            return self._as_asked(self._ask(_errors, self.generations, name))
        errors = each(_minus, mine, self.exact.table(name)[name])
        return np.array(errors)[()] if self._ask.numbers.get("float") else errors


def _errors(ar: Arithmetic, model: Derived, times: Times, name: str) -> Nested:
    mine = model.follow(ar, times, (name,))[name]
    exact = model.follow_exact(ar, times, (name,))[name]
    return each(_minus, mine, exact)


def _minus(left: Scalar, right: Scalar) -> Scalar:
    return UNDEFINED if left is UNDEFINED or right is UNDEFINED else left - right
