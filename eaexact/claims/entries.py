"""Matching the entries of two sides that are laws, dicts, lists or arrays.

A model's law lists only its possible states. A claim about it speaks of all states, so wherever the
other side says something of an unlisted one, the law's zero is compared too.
"""

from __future__ import annotations

import gc
import numbers
from collections.abc import Collection, Iterable, Iterator, Mapping, ValuesView
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.chains.by_state import ByState, StateLaw
from eaexact.chains.by_time import ByTime
from eaexact.claims.findings import Doubt, Refuted
from eaexact.claims.sides import WRAPPING
from eaexact.driver.driver import Recipe
from eaexact.errors import InputError, brief
from eaexact.formulas.formula import Formula
from eaexact.probability.law import Law
from eaexact.wording import in_words

Operand: TypeAlias = Any  # Whatever a user compares, from any library. `side_of` vets each entry.
Fields = tuple[Arithmetic | None, Arithmetic | None]  # The arithmetic of each side's bare scalars.
Table = Mapping[Any, Operand] | list[Operand]


class Label(str):
    """A key that messages show without quotes."""

    __repr__ = str.__str__


class Pair(NamedTuple):
    """Two entries that are compared. Their place is a path such as [2][0], or empty."""

    place: str
    left: Operand
    right: Operand
    fields: Fields


def located(place: str, message: object) -> str:
    return f"in entry {place}, {message}" if place else str(message)


@dataclass(frozen=True)
class Matching:
    """One number is matched with every entry, and a function is called with each key.

    If `sparse`, a key that a dict lacks is zero there. If `edges`, the sides will also be
    compared at the edge of their domain, where an impossible state may become possible.
    """

    sparse: bool = False
    edges: bool = False

    def pairs(
        self,
        left: Operand,
        right: Operand,
        fields: Fields = (None, None),
        place: str = "",
        outer: tuple[Operand, Operand] = (None, None),
    ) -> Iterator[Pair]:
        """The matching numbers of two nested sides, which are entries of the `outer` ones."""
        left, ours = _unpacked(_as_meant(left, right), fields[0])
        right, theirs = _unpacked(_as_meant(right, left), fields[1])
        if not _is_table(left) and not _is_table(right):
            yield Pair(place, left, right, (ours, theirs))
            return
        if _fits_either_level(left, right, outer[1]) or _fits_either_level(right, left, outer[0]):
            raise InputError(
                "one side is nested deeper, so the other could go with its rows or its columns",
                "give both the same shape, or compare row by row",
            )
        left, right = _keyed_like(left, right), _keyed_like(right, left)
        for key in self._keys(left, right, place):
            inner = f"{place}[{brief(key)}]"
            entries = _entry(left, key), _entry(right, key)
            yield from self.pairs(*entries, (ours, theirs), inner, (left, right))

    def _keys(self, left: Operand, right: Operand, place: str) -> list[Any]:
        """The keys at which to compare. Each side must have an entry for each, or a zero."""
        if isinstance(left, list) and isinstance(right, list) and len(left) != len(right):
            # NumPy would stretch a single entry, and nested lists may be meant transposed.
            plain = all(len(side) != 1 and _is_flat(side) for side in (left, right))
            if self.sparse and plain:
                raise Refuted(located(place, f"{len(left)} entries ≠ {len(right)}"))
            raise InputError(f"one side has {len(left)} entries, and the other {len(right)}")
        tables = list(filter(_is_table, (left, right)))
        keys = dict.fromkeys(key for table in tables for key in _listed(table))
        for side, other in ((left, right), (right, left)):
            if isinstance(side, StateLaw) and self._needs_zeros(other):
                keys |= dict.fromkeys(side.universe())
        if not keys and len(tables) == 1:
            raise Doubt(located(place, "a side is empty, so it compared nothing"))
        dicts = all(isinstance(table, Mapping) for table in tables)
        for table in tables:
            if isinstance(table, _Asked) and len(table) < len(keys):
                lone = next(key for key in keys if key not in table)
                raise Doubt(located(place, f"the time {brief(lone)} was not asked for"))
            unlisted_is_zero = self.sparse and dicts and not isinstance(table, ByState)
            if len(table) < len(keys) and not (unlisted_is_zero or isinstance(table, StateLaw)):
                lone = next(key for key in keys if key not in _listed(table))
                raise InputError(f"only one side has an entry for {brief(lone)}")
        return list(keys)

    def _needs_zeros(self, other: Operand) -> bool:
        """Whether the other side says something of the states that a law does not list."""
        if not isinstance(other, Mapping):
            return True
        return self.edges if self.sparse else isinstance(other, StateLaw)


def _unpacked(given: Operand, field: Arithmetic | None) -> tuple[Operand, Arithmetic | None]:
    """A dict, a list or one number, and the field of its scalars."""
    if isinstance(given, Law):
        return dict(given.items()), given.ar
    if getattr(given, "grade", "exact") != "exact" or getattr(given, "rounded", False) is True:
        raise Doubt("a law that is sampled, bounded or rounded decides nothing")
    if hasattr(given, "tolist") and not isinstance(given, numbers.Number):
        if hasattr(given, "dtype") and np.asarray(given).dtype.kind in "iu":
            raise Doubt(WRAPPING)
        return given.tolist(), field
    if isinstance(given, Iterator | tuple | range | ValuesView):
        return list(given), field
    return given, field


def _as_meant(given: Operand, other: Operand) -> Operand:
    """A side whose form depends on what it is compared with."""
    if isinstance(given, ByTime) and (isinstance(other, Mapping | Law) or _is_function(other)):
        return _by_its_times(given)
    if getattr(given, "is_Matrix", False) and given.cols == 1 and _is_flat(other):
        return list(given)  # This is how SymPy writes a vector.
    if isinstance(given, ValuesView) and _is_single(other) and not _is_function(other):
        return law_behind(given)
    return given


class _Asked(dict[int, Operand]):
    """Entries by their times. Nothing is known of any other time."""


def _by_its_times(given: ByTime) -> Table:
    times = given.times
    if times is None or len(set(times)) != len(given):
        raise InputError(
            "a list over chosen times has been rearranged, or holds a time twice",
            "give a dict by time, or list(values) to match by place",
        )
    return given if times == tuple(range(len(times))) else _Asked(zip(times, given, strict=True))


def law_behind(given: Operand) -> Operand:
    """A law in place of its `values()`, which omit its zeros. Anything else stays as it is."""
    # A dict's view names its dict only to the garbage collector.
    owners = gc.get_referents(given) if isinstance(given, ValuesView) else []
    return next((owner for owner in owners if isinstance(owner, StateLaw)), given)


def _is_single(side: Operand) -> bool:
    return isinstance(side, str) or not (isinstance(side, Iterable | Law) or hasattr(side, "rows"))


def _is_flat(side: Operand) -> bool:
    """Whether it is a list, a dict or an array whose entries are all single numbers."""
    if not isinstance(side, Mapping | list | tuple | range | np.ndarray):
        return False
    entries = side.values() if isinstance(side, Mapping) else side
    return all(map(_is_single, entries))


def _fits_either_level(table: Operand, number: Operand, numbers: Operand) -> bool:
    """Whether one of some `numbers` meets a whole table, whose entries they could meet instead.

    Beside a matrix, [1, 5] may give one number to each row, or be compared with each row.
    """
    if _is_table(number) or _is_function(number) or not _is_table(numbers):
        return False
    if isinstance(table, list):
        return isinstance(numbers, list) and _is_flat(numbers)
    written = set(map(str, _listed(numbers)))
    return _is_flat(numbers) and not written.isdisjoint(map(str, table))


def _is_table(side: Operand) -> bool:
    return isinstance(side, Mapping | list)


def _listed(table: Table) -> Collection[Any]:
    return table if isinstance(table, Mapping) else range(len(table))


def _keyed_like(side: Operand, other: Operand) -> Operand:
    """A dict with its states written as the other side has them."""
    if not isinstance(side, Mapping) or not isinstance(other, Mapping):
        return side
    if isinstance(side, ByState) or side.keys() <= other.keys():
        return side
    by_text = {text: k for k in other if not isinstance(k, str) for text in (in_words(k), str(k))}
    keyed: dict[Any, Operand] = _Asked() if isinstance(side, _Asked) else {}
    for written, value in side.items():
        key = written if written in other else by_text.get(written, written)
        if key not in other and isinstance(other, ByState):
            key = other.key(key)
        if key in keyed:
            raise InputError(f"one side has two entries for {brief(key)}")
        keyed[key] = value
    return keyed


def _entry(side: Operand, key: Any) -> Operand:
    if isinstance(side, StateLaw) and key not in side:
        return _zero(side, key)
    if isinstance(side, Mapping):
        return side.get(key, 0)
    if isinstance(side, list):
        return side[key]
    return side(key) if _is_function(side) else side


def _zero(law: StateLaw, key: Any) -> Operand:
    """The entry of a state that is not listed. With symbols it is zero within the law's domain,
    and outside it the model is asked again, as for any other entry."""
    listed = next(iter(law.values()), None)
    if not (isinstance(listed, Formula) and listed.symbols and isinstance(listed.again, Recipe)):
        return 0
    one = {(0,) * len(listed.generators): 1}
    again = replace(listed.again, path=(*listed.again.path[:-1], key))
    return replace(listed, numerator={}, denominator=one, again=again)


def _is_function(side: Operand) -> bool:
    """Formulas, SymPy's symbols and FLINT's polynomials may be callable too."""
    return callable(side) and not any(hasattr(side, n) for n in ("free_symbols", "terms", "at"))
