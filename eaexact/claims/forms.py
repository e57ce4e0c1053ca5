"""Comparing things that are not numbers, such as states and sets of them, by their form."""

from __future__ import annotations

import numbers
from collections.abc import Iterator, Mapping, Set, ValuesView
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb

from eaexact.arithmetic.answers import Ball, Exact
from eaexact.claims.findings import Refuted
from eaexact.claims.sides import side_of
from eaexact.errors import InputError, brief
from eaexact.formulas.formula import Formula
from eaexact.models.populations import Population
from eaexact.values.expressions import Expr, read_value


def require_same(left: object, right: object) -> None:
    """Equal as Python sees it, or but for states and fractions that one side writes as text."""
    counts = {state.words: str(state) for state in _states_in([left, right]) if state.words}
    left_text, right_text = _as_text(left, counts), _as_text(right, counts)
    if left_text == right_text or left == right:
        return
    if _loosely(left_text) == _loosely(right_text):
        raise InputError("the sides differ only in how numbers are written", "use equal()")
    raise Refuted(f"{brief(left, 100)} ≠ {brief(right, 100)}")


def _states_in(thing: Any) -> Iterator[Population]:
    if isinstance(thing, Population):
        yield thing
    elif isinstance(thing, Mapping | Set | list | tuple):
        for part in thing.items() if isinstance(thing, Mapping) else thing:
            yield from _states_in(part)


def _loosely(thing: Any) -> Any:
    """A result of `_as_text` with one spelling for each decimal and fraction, and without the zeros
    of a dict, which a law omits. Digits alone may be bits, so they stay."""
    if isinstance(thing, dict):
        entries = {_loosely(key): _loosely(item) for key, item in thing.items()}
        return {key: item for key, item in entries.items() if item != "0"}
    if isinstance(thing, list | tuple | frozenset):
        return type(thing)(map(_loosely, thing))
    if isinstance(thing, str) and not thing.isdecimal():
        with suppress(InputError):
            value = read_value(thing)
            return str(Exact.of(value)) if isinstance(value, Fraction) else thing
    return thing


def _as_text(thing: Any, counts: Mapping[str, str]) -> Any:
    """A copy with its states and fractions as they are written. Refuses whatever Python's `==`
    could get wrong. `counts` has each state as it is written, by its words."""
    as_text = partial(_as_text, counts=counts)
    if isinstance(thing, str):
        return counts.get(thing, thing)
    if isinstance(thing, Population):
        return str(thing)
    if isinstance(thing, Mapping):
        return {as_text(key): as_text(item) for key, item in thing.items()}
    if isinstance(thing, Set):
        return frozenset(map(as_text, thing))
    if isinstance(thing, list | tuple):
        return (list if isinstance(thing, list) else tuple)(map(as_text, thing))
    if isinstance(thing, Iterator | ValuesView | range):
        raise InputError(f"same() cannot compare a {type(thing).__name__}", "make it a list")
    if isinstance(thing, numbers.Rational):
        return thing if isinstance(thing, bool) else str(Exact.of(side_of(thing).value))
    if isinstance(thing, Ball | Formula | Expr | arb) or hasattr(thing, "_mpi_"):
        raise InputError("same() compares by form", "compare formulas and balls with equal()")
    if hasattr(thing, "free_symbols") or getattr(thing, "ndim", 0) > 0:
        raise InputError("same() compares by form", "compare expressions and arrays with equal()")
    if isinstance(thing, numbers.Real):
        side_of(thing)  # This doubts every float but infinity.
    return thing
