"""A fact: one thing that a function can read, with the way to it and its content.

Content goes by value and type, and never by identity. So `1`, `True` and `1.0` differ, while a
definition that is run again, or sent to another process, gives the facts that it gave before.
"""

from __future__ import annotations

import gc
import hashlib
import marshal
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

import numpy as np

from eaexact.paths.purity.bytecode import nested
from eaexact.values.expressions import Expr, text

_SCOPE = "\0"  # In a path, it parts a function from the name of one of its variables.
_MARSHALLED = frozenset(
    (int, bool, float, complex, str, bytes, type(None), tuple, list, set, frozenset)
)
_MARSHAL_VERSION = 2  # Later versions keep a trace of which objects are identical.
_DIGEST_BYTES = 16


@dataclass(slots=True)
class Place:
    """The way from a function to a thing.

    Attributes:
        path: Every step of the way, which is the same in each survey of the function.
        names: The names on the way since the last variable, such as `("self", ".rate")`.
        internal: Whether the thing is part of a library's object, which may keep caches.
        address: The identity of what holds the last name, and the steps from there. Two functions
            that share an object have different paths to it, and the same address.
    """

    path: str = ""
    names: tuple[str, ...] = ("",)
    internal: bool = False
    address: tuple[int, str] = field(default=(0, ""), compare=False)

    @property
    def name(self) -> str:
        """The name by which code handles the thing."""
        return self.names[-1]

    def part(self, step: str, internal: bool = False) -> Place:
        """The place of a part with no name of its own, such as an item of a list."""
        holder, steps = self.address
        return Place(
            self.path + step, self.names, self.internal or internal, (holder, steps + step)
        )

    def member(self, name: str, holder: object) -> Place:
        return Place(self.path + name, (*self.names, name), self.internal, (id(holder), name))

    def variable(self, name: str, holder: object) -> Place:
        return Place(self.path + _SCOPE + name, (name,), False, (id(holder), name))

    @property
    def shown(self) -> str:
        """As a user would write it."""
        shown = self.path.rpartition(_SCOPE)[2].partition("<")[0]
        return f"self{shown}" if shown.startswith(".") else shown or "its code"


class Fact(NamedTuple):
    place: Place
    content: object  # text or bytes; for a table, a dict of them

    def differs_from(self, before: Fact) -> bool:
        """The order of a dict counts, since a loop over it sees that."""
        if isinstance(self.content, dict) and isinstance(before.content, dict):
            return list(self.content.items()) != list(before.content.items())
        return self.content != before.content

    def keeps_entries_of(self, before: Fact) -> bool:
        """Whether both are tables, which agree under each key that both have."""
        now = self.content
        if not (isinstance(now, dict) and isinstance(before.content, dict)):
            return False
        return all(now.get(key, entry) == entry for key, entry in before.content.items())


def digest(data: bytes) -> bytes:
    if len(data) <= 2 * _DIGEST_BYTES:
        return data
    return hashlib.blake2b(data, digest_size=_DIGEST_BYTES).digest()


def plain_content(thing: object) -> bytes | str | None:
    """The content of a number, or of text and numbers in plain containers. Else None."""
    if type(thing) in _MARSHALLED:
        try:
            content = _marshalled(thing)
        except (ValueError, TypeError, BufferError):
            return _fractions(thing)
        return None if _holds_object_array(thing) else content
    if isinstance(thing, Fraction | Expr):
        return text(thing)
    return repr(thing) if isinstance(thing, np.generic | range) else None


def _holds_object_array(thing: object) -> bool:
    """Whether plain containers hold an array of objects, of which `marshal` sees only addresses."""
    plain = _MARSHALLED | {dict}
    level = [thing]
    while level:
        if not plain.issuperset(map(type, level)):
            if any(isinstance(item, np.ndarray) and item.dtype.hasobject for item in level):
                return True
            level = [item for item in level if type(item) in plain]
        level = gc.get_referents(*level)
    return False


def _marshalled(thing: object) -> bytes:
    return digest(marshal.dumps(thing, _MARSHAL_VERSION))  # type: ignore[arg-type]  # It may raise.


def _fractions(items: object) -> bytes | None:
    """The content of a list of exact numbers, which may be a long table. Else None."""
    if not isinstance(items, tuple | list) or not all(isinstance(x, int | Fraction) for x in items):
        return None
    ratios = [x if isinstance(x, int) else x.as_integer_ratio() for x in items]
    try:
        return b"fractions" + _marshalled(type(items)(ratios))
    except ValueError:  # A member of an enumeration is an int too.
        return None


@lru_cache(maxsize=4096)
def code_content(code: CodeType) -> bytes:
    """A digest of what the code does, and not of where it was written."""
    parts = []
    for part in nested(code):
        constants = [None if isinstance(c, CodeType) else c for c in part.co_consts]
        parts.append((part.co_code, constants, part.co_names, part.co_varnames, part.co_freevars))
    return _marshalled(parts)
