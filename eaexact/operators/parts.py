"""What problems and operators have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self, TypeAlias, TypeVar

from eaexact.display.notebook import Brief
from eaexact.errors import InputError
from eaexact.values.expressions import Numeric, Value
from eaexact.values.reading import read_value

T = TypeVar("T")
# A list or array of numbers, nested to any depth. Once read, it is tuples of `Value`.
NumberTable: TypeAlias = Any
# Outcomes with their probabilities. Among pairs, the chances of a repeated outcome add up.
Chances: TypeAlias = Mapping[T, Numeric] | Iterable[tuple[T, Numeric]]


class Part(ABC, Brief):  # noqa: B024  each kind of part has its own abstract methods
    """A problem or an operator.

    Attributes:
        symmetries: Properties on which a shortcut may rely. Each kind of part lists those that it
            may declare.
    """

    symmetries: Collection[str] = ()

    def __new__(cls, *args: object, **keywords: object) -> Self:
        # A missing method is the user's mistake, so it gets an InputError and no TypeError.
        if missing := sorted(cls.__abstractmethods__):
            raise InputError(f"{cls.__name__} has no method {' or '.join(missing)}", "define it")
        return super().__new__(cls)

    def __init__(self) -> None:
        """Take no arguments. With `__new__` overridden, `object` would ignore stray ones."""
        return

    @property
    def class_name(self) -> str:
        """What a message calls it."""
        return type(self).__name__


class Reference(ABC):
    """An operator as some library has it, which a model may or may not be able to use."""

    @abstractmethod
    def for_models(self) -> Part:
        """The same operator as a model takes it, or a refusal that says why there is none."""


def listed(chances: Chances[T]) -> Iterable[tuple[T, Numeric]]:
    """The pairs of an outcome and its probability."""
    return chances.items() if isinstance(chances, Mapping) else chances


def exactly(chances: Chances[T]) -> Iterable[tuple[T, Value]]:
    """The same pairs with exact values, so that a law may give an int or text too."""
    return ((outcome, read_value(chance)) for outcome, chance in listed(chances))


def set_fields(frozen: object, **values: object) -> None:
    """Within `__post_init__`, replace fields of a frozen dataclass by their checked forms."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)
