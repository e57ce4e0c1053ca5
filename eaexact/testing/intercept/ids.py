"""Ids from `uuid4`, which a call may make as long as they cannot reach its result.

An id has 2^122 values, which cannot be walked. But a call that never looks at the value has one
law for all of them. It may store an id, copy it, test it for equality, and keep it in a dict or a
set. Two ids are taken never to be equal. Anything else makes the script lose track:

- Every view of the value (text, bytes, `<`, a pickle) goes through `UUID.int`, which is watched.
- The hash is given only to a dict or a set, as the instruction that asks for it shows.
- A set shows its members' hashes by its order. So a path on which an id was hashed is run again
  with hashes that put sets in other orders. Its outcome must stay, and so must the sequence in
  which ids are looked up and compared, which changes as soon as code works through such a set.

The last check is evidence, not proof. It can miss code that acts on one rare order of a large set,
and that tells the members apart without hashing or comparing an id.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType
from typing import Any, NamedTuple
from uuid import UUID

from eaexact.paths.purity.bytecode import instructions
from eaexact.testing.intercept.generators import free_bits
from eaexact.testing.intercept.places import Place, here

SLOT_BITS = 3  # The smallest set has eight slots, and picks one by a hash's lowest bits.
STEERED_BITS = 18  # So many low bits of a hash are chosen, which covers any set of a small call.
# A tuple or a frozenset scrambles its members' hashes unseen, so orders are also left to chance.
# Two members then keep their order through so many runs with a probability of about 1e-8.
SHUFFLES = 30
_HASH_MODULUS = sys.hash_info.modulus  # An integer's hash is its remainder by this, 2^k - 1.
_LOOKUPS = frozenset(
    ("BUILD_SET", "SET_ADD", "SET_UPDATE", "BUILD_MAP", "MAP_ADD", "CONTAINS_OP")
    + ("BINARY_SUBSCR", "STORE_SUBSCR", "DELETE_SUBSCR")
)
_CONTAINER_CALLS = frozenset(
    ("set", "frozenset", "dict", "add", "discard", "remove", "update", "union")
    + ("get", "pop", "setdefault", "fromkeys")
)
_slot = vars(UUID)["int"]  # It holds an id's value, and is saved before the class is patched.


class Layout(NamedTuple):
    """The slot in a set that the n-th id of a run gets: `(n >> shift) ^ mask`, or any if None."""

    shift: int = 0
    mask: int | None = 0


class Ids:
    """The ids that one run has made, and what it did with them."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.numbers: dict[int, int] = {}  # By its value, each id's place in the order of making.
        self.uses: list[tuple[int | None, ...]] = []  # These are the lookups and the comparisons.
        self.made: Place | None = None  # The first was made here.
        self.hashed = False

    def new(self) -> bytes:
        """The random bytes of a new id, whose hash ends as the layout says."""
        number = len(self.numbers)
        self.made = self.made or here()
        value = _slot.__get__(UUID(int=free_bits(128), version=4))
        shift, mask = self.layout
        if mask is not None:
            slot = ((number >> shift) ^ mask) % 2**STEERED_BITS
            wanted = value % _HASH_MODULUS >> STEERED_BITS << STEERED_BITS | slot
            high = value & ~_HASH_MODULUS  # The marks of the version lie here, and are kept.
            value = high + (wanted - high) % _HASH_MODULUS
        self.numbers[value] = number
        return value.to_bytes(16)

    def other_layouts(self) -> Iterator[Layout]:
        """Layouts among which every member of a set of two or more ids changes its place.

        The mask -1 reverses a set, and 1 and 2 move the middle member, which that leaves. Ids that
        share a slot in a small set are parted by a shift.
        """
        if not self.hashed:
            return
        for shift in range(0, len(self.numbers).bit_length(), SLOT_BITS):
            masks = (0, -1, 1, 2) if len(self.numbers) > 2 else (0, -1)
            yield from (Layout(shift, mask) for mask in masks if shift or mask)
        yield from [Layout(mask=None)] * SHUFFLES


@cache
def _is_lookup(code: CodeType, offset: int) -> bool:
    """Whether this instruction hashes for a dict or a set, and cannot hand the hash to the code."""
    if {"hash", "__hash__"} & set(code.co_names):
        return False
    *earlier, running = [step for step in instructions(code) if step.offset <= offset]
    if running.opname in _LOOKUPS or running.argrepr == "[]":
        return True
    if "CALL" not in running.opname or not running.positions:
        return False
    # The name of the function is the last one to be loaded from where the call's text starts.
    line, _, column, _ = running.positions
    names = [
        step.argval
        for step in earlier
        if step.opname.startswith("LOAD") and step.positions
        if (step.positions.lineno, step.positions.col_offset) == (line, column)
    ]
    return column is not None and bool(names) and names[-1] in _CONTAINER_CALLS


def watched_methods(
    current: Callable[[], Ids | None], lose: Callable[[str, Place | None], None]
) -> dict[str, Any]:
    """What takes the place of `UUID`'s own attributes. `current()` gives the running call's ids."""

    def owner(one: UUID) -> tuple[Ids | None, int]:
        """The run's ids if this is one of them, and its value."""
        ids = current()
        value = _slot.__get__(one)
        return ids if ids and value in ids.numbers else None, value

    def read(one: UUID) -> int:
        ids, value = owner(one)
        if ids:
            lose("reads the value of an id from uuid4, as str(), .hex and sorting do", ids.made)
        return value

    def hashed(one: UUID) -> int:
        ids, value = owner(one)
        if ids:
            frame = sys._getframe(1)
            if not _is_lookup(frame.f_code, frame.f_lasti):
                lose("takes the hash of an id from uuid4", ids.made)
            ids.hashed = True
            ids.uses.append((ids.numbers[value],))
        return hash(value)

    def equal(one: UUID, other: object) -> bool:
        if not isinstance(other, UUID):
            return NotImplemented
        values = _slot.__get__(one), _slot.__get__(other)
        if ids := current():
            ids.uses.append(tuple(map(ids.numbers.get, values)))
        return values[0] == values[1]

    return {
        "int": property(read, _slot.__set__),
        "__hash__": hashed,
        "__eq__": equal,
        "__copy__": lambda one: one,
        "__deepcopy__": lambda one, _: one,
    }
