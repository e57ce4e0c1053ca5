"""Everything that a function can read, as facts to compare later.

A survey starts at a function and follows the variables that its code names: globals, closed-over
variables and defaults. Of each user's object that it meets it takes every attribute, and every
method of the class, whose variables it follows in turn. A library's code stands for its name,
though its objects are compared. Three things are left out, since they cannot affect a result:

- a tally or a log: a number or a plain container that the code adds to and never reads;
- the constructor of a class of which the code makes no object;
- a member of a module or of a plain class (`objects.is_plain_class`) whose name is nowhere in the
  code, unless the code may compute names. So an object can collect results beside its step.
"""

from __future__ import annotations

import builtins
import io
import os
import sys
from argparse import Namespace
from collections import ChainMap, Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from fractions import Fraction
from operator import attrgetter, methodcaller
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from eaexact.jobs.inputs import original_of
from eaexact.paths.purity.bytecode import CONSTRUCTORS, Usage, nested, usage_of
from eaexact.paths.purity.facts import Fact, Place, code_content, digest, plain_content
from eaexact.paths.purity.generators import generator_in, is_clock, is_random_source
from eaexact.paths.purity.objects import (
    UNSET,
    attributes_of,
    cell_content,
    cells_of,
    compares_by_value,
    is_plain_class,
    is_users,
    library_parts,
    names_in_library_bases,
    wrapper_parts,
)
from eaexact.values.expressions import Expr

MAX_LIBRARY_OBJECTS = 2000  # Past these it is a plot or a test runner that is being surveyed.
_FAMILIAR_LIBRARIES = sys.stdlib_module_names | {"eaexact", "numpy"}
_LOG_TYPES = (int, float, Fraction, list, set, dict, deque, Counter, defaultdict, np.ndarray)
_CLASS_CACHES = ("_abc_impl", "_value2member_map_")

# Code that uses one of these can read an attribute without naming it.
_REFLECTION = frozenset(
    ("getattr", "vars", "eval", "attrgetter", "methodcaller", "inspect", "pickle")
) | {".__dict__", ".__getattribute__", ".attrgetter", ".methodcaller", ".format", ".format_map"}


def _is_users_thing(thing: object) -> bool:
    """Whether it is a user's function or class, or an object of such a class."""
    return is_users((thing if isinstance(thing, type | FunctionType) else type(thing)).__module__)


class Survey:
    """The facts about a function and its parameters.

    Args:
        known: What an earlier survey found that the code does.
        by_name: Take no member that the code does not name. This is too little to hold a function
            to its meaning, but tells the code that it calls from other methods of its objects.

    >>> until = eval("lambda k, n: k >= n * scale", {"scale": 2, "unused": 3})
    >>> [fact.place.shown for fact in Survey(until, {"n": 5}).facts.values()]
    ['its code', 'n', 'scale']
    """

    def __init__(
        self,
        function: object,
        parameters: Mapping[str, object],
        known: Usage | None = None,
        by_name: bool = False,
    ) -> None:
        self.usage = Usage()
        self.usage.absorb(known or Usage())
        self.has_unknown_library = False  # It might hide a generator, or read any attribute.
        self._by_name = by_name
        self._constructed: set[type] = set()
        while True:  # Code that is found late may name members of objects that were passed early.
            before = self._knowledge()
            self._walk(function, parameters)
            if self._knowledge() == before:
                break

    def _knowledge(self) -> tuple[int, int, bool]:
        return self.usage.size(), len(self._constructed), self.has_unknown_library

    def _walk(self, function: object, parameters: Mapping[str, object]) -> None:
        self.facts: dict[str, Fact] = {}  # by path
        self.codes: set[CodeType] = set()
        self.classes: dict[str, type] = {}  # users' classes, by path
        self.cached: set[str] = set()  # the names of functions under `lru_cache`
        self.tables: list[dict[Any, Any] | list[Any]] = []  # those that could be memos
        self.variables: list[tuple[object, str, object]] = []  # holder, name and value, if written
        self.holders: list[object] = []  # users' things that could be given new attributes
        self.caches: list[Any] = []  # users' functions under `lru_cache`
        self.symbols: set[str] = set()
        self.clocks: list[Place] = []
        self.generators: list[Any] = []
        self.has_random_source = False
        self.has_sympy = False
        self._first_paths: dict[int, tuple[object, str]] = {}  # It keeps each thing, and so its id.
        self._library_objects = 0
        self._queue = deque([(Place("<the function> "), function)])
        for name, value in parameters.items():
            self._reach(Place().variable(name, None), value)
        while self._queue:
            place, thing = self._queue.popleft()
            self.facts[place.path] = Fact(place, self._content(place, thing))

    def _reach(self, place: Place, thing: object, holder: object = None) -> None:
        """Queue a named thing, unless it is undefined or a log."""
        usage, name = self.usage, place.name
        is_written = name in usage.assigned or name in usage.filled or name in usage.counted
        if is_written and name in usage.read and not place.internal:
            self.variables.append((holder, name, thing))
        is_log = type(thing) in _LOG_TYPES and self.usage.only_writes(place.name)
        if thing is not UNSET and not is_log:
            self._queue.append((place, thing))

    def _content(self, place: Place, thing: Any) -> object:
        """Queue the parts of a thing, and return what they do not tell of it."""
        if type(thing) is list and place.name in self.usage.counted:
            self.tables.append(thing)
            return self._table(place, dict(enumerate(thing)))  # It may be a memo that grows.
        plain = self._plain(thing)
        if plain is not None:
            return plain
        thing = original_of(thing)
        if isinstance(thing, io.IOBase):  # Notebooks and workers swap one for another.
            return "a stream"
        if isinstance(thing, type) and not place.path.endswith(">"):
            self._constructed.update(thing.__mro__)  # The code holds it, and so may call it.
        if not isinstance(thing, tuple | Enum):  # These are known by their content alone.
            _, first = self._first_paths.setdefault(id(thing), (thing, place.path))
            if first != place.path:
                return f"the same as {first}"
        self._note(place, thing)
        if isinstance(thing, SimpleNamespace | Namespace) or _is_users_thing(thing):
            self.holders.append(thing)
        if isinstance(thing, FunctionType):
            return self._function(place, thing)
        if isinstance(thing, ModuleType):
            return self._module(place, thing)
        if isinstance(thing, type):
            return self._class(place, thing)
        if isinstance(thing, SimpleNamespace | Namespace) or is_users(type(thing).__module__):
            self._instance(place, thing)
        if isinstance(thing, dict):
            if not place.internal:
                self.tables.append(thing)
            return self._table(place, thing)
        return f"{type(thing).__qualname__} {self._other(place, thing)}"

    def _plain(self, thing: object) -> object:
        if isinstance(thing, Expr):
            self.symbols |= thing.symbols
        elif isinstance(thing, set | frozenset):
            self._note_keys(thing)
        return plain_content(thing)

    def _note(self, place: Place, thing: object) -> None:
        """Note the things that call for a closer watch."""
        if is_clock(thing, self.usage.read):
            self.clocks.append(place)
        if is_random_source(thing):
            self.has_random_source = True
        generator = generator_in(thing)
        if generator is not None:
            self.generators.append(generator)
        if isinstance(thing, attrgetter | methodcaller) or thing is getattr or thing is vars:
            self.usage.read.add("getattr")
        named = thing if isinstance(thing, type | FunctionType) else type(thing)
        module = thing.__name__ if isinstance(thing, ModuleType) else named.__module__
        package = str(module).partition(".")[0]
        if package not in _FAMILIAR_LIBRARIES and not is_users(module):
            self.has_unknown_library = True
        if package == "sympy":
            self.has_sympy = True
            if named is not thing:
                self.symbols.update(map(str, getattr(thing, "free_symbols", ())))

    def _note_keys(self, keys: Iterable[object]) -> None:
        if not {int, str, tuple}.issuperset(map(type, keys)):
            self.usage.float_keys.update(key for key in keys if isinstance(key, float))

    def _function(self, place: Place, function: FunctionType) -> object:
        code = function.__code__
        if not is_users(function.__globals__.get("__name__")):
            self._library_function(place, function)
            return f"{function.__module__}.{code.co_qualname}"
        usage = usage_of(code)
        self.usage.absorb(usage)
        self.codes.update(nested(code))

        module = function.__globals__
        scope = ChainMap(module, vars(builtins))
        names = usage.globals | (usage.quoted if {"globals", "eval"} & usage.read else set())
        for name in sorted(names):
            self._reach(place.variable(name, module), scope.get(name, UNSET), module)
        for name in sorted(usage.imported):
            self._reach(place.variable(f"import {name}", None), sys.modules.get(name, UNSET))
        for name, cell in cells_of(function).items():
            self._reach(place.variable(name, cell), cell_content(cell), cell)
        positional = reversed(code.co_varnames[: code.co_argcount])
        defaults = dict(zip(positional, reversed(function.__defaults__ or ()), strict=False))
        for name, value in (defaults | (function.__kwdefaults__ or {})).items():
            self._reach(place.variable(name, function), value)
        self._members(place, function, vars(function), self._computes_names())
        return code_content(code)

    def _library_function(self, place: Place, function: FunctionType) -> None:
        """A library's function may hold users' functions, and numbers that it was made with."""
        own = usage_of(function.__code__).written() if function.__closure__ else set()
        for name, cell in cells_of(function).items():
            value = cell_content(cell)
            if callable(value) or (isinstance(value, int | float | Fraction) and name not in own):
                self._queue.append((place.part(f"<{name}>"), value))
        if function is os.getenv:
            self._queue.append((place.part("<environment>"), os.environ))
        if "registry" in vars(function):  # It comes from `functools.singledispatch`.
            self._queue.append((place.part("<registry>"), dict(vars(function)["registry"])))

    def _module(self, place: Place, module: ModuleType) -> str:
        if module.__name__ != "eaexact":  # Its names are loaded when first asked for.
            is_own = is_users(module.__name__)
            every = is_own and self._computes_names()
            self._members(place.part("", internal=not is_own), module, vars(module), every)
        return module.__name__

    def _computes_names(self) -> bool:
        return not _REFLECTION.isdisjoint(self.usage.read)

    def _is_taken_whole(self, kind: type) -> bool:
        return self.has_unknown_library or self._computes_names() or not is_plain_class(kind)

    def _members(
        self, place: Place, holder: object, members: Mapping[str, Any], every: bool
    ) -> None:
        """Queue the members that the code names, or every one but Python's own bookkeeping."""
        usage = self.usage
        for name in sorted(members):
            named = f".{name}" in usage.read or name in usage.quoted
            bookkeeping = name.startswith("__") or name in _CLASS_CACHES
            if named or (every and not bookkeeping and not self._by_name):
                self._reach(place.member(f".{name}", holder), members[name], holder)

    def _class(self, place: Place, kind: type) -> str:
        if not is_users(kind.__module__):
            return kind.__qualname__
        self.classes[place.path] = kind
        self._members(place, kind, vars(kind), self._is_taken_whole(kind))
        copies = compares_by_value(kind) or not {"type", ".__class__"}.isdisjoint(self.usage.read)
        is_constructed = copies or kind in self._constructed
        for name, member in sorted(vars(kind).items()):
            # Python calls special methods, such as `__eq__`, without their names.
            is_special = name.startswith("__") and callable(member) and "annotate" not in name
            if is_special and (is_constructed or name not in CONSTRUCTORS):
                self._queue.append((place.part(f"<{name}>"), member))
        for index, base in enumerate((*kind.__bases__, type(kind))):
            self._queue.append((place.part(f"<base {index}>"), base))
        return kind.__qualname__

    def _instance(self, place: Place, thing: object) -> None:
        """An attribute is a fact wherever it is found, since the object's may hide the class's."""
        kind: type = type(thing)
        bases = [base for base in reversed(kind.__mro__) if is_users(base.__module__)]
        inherited = {name: value for base in bases for name, value in vars(base).items()}
        own = attributes_of(thing)
        self.usage.read.update(f".{name}" for name in names_in_library_bases(kind) & set(own))
        members = own if isinstance(thing, Enum) else inherited | own
        self._members(place, thing, members, self._is_taken_whole(kind))
        self._queue.append((place.part("<class>"), kind))

    def _table(self, place: Place, table: dict[Any, Any]) -> dict[object, object]:
        """The plain entries by their keys. Each other key or entry is a fact of its own."""
        entries: dict[object, object] = {}
        items = list(table.items())
        self._note_keys([key for key, _ in items])
        written = self.usage.written()
        for key, value in items:
            label = key if type(key) is int else repr(key)
            if type(key) is str and f"[{label}]" in written:
                self._reach(place.member(f"[{label}]", table), value)
                continue
            if type(key) is not int and plain_content(key) is None:
                self._queue.append((place.part(f"<key {label}>"), key))
            entries[label] = self._plain(value)
            if entries[label] is None:
                self._queue.append((place.part(f"[{label}]"), value))
        if isinstance(table, defaultdict):
            self._queue.append((place.part(".default_factory"), table.default_factory))
        return entries

    def _other(self, place: Place, thing: Any) -> object:
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return thing.dtype.str, thing.shape, digest(np.asarray(thing).tobytes())
        if isinstance(thing, np.ndarray):
            return self._items(place, [thing.shape, *thing.flat])
        if isinstance(thing, tuple | list | deque):
            return self._items(place, list(thing))
        if isinstance(thing, set | frozenset):
            return self._items(place, sorted(thing, key=repr))
        if generator_in(thing) is not None:  # Its state has a watch of its own.
            return ""
        parts = wrapper_parts(thing)
        if parts is not None:
            return self._wrapper(place, thing, parts)
        if isinstance(thing, SimpleNamespace | Namespace):
            return ""
        if not is_users(type(thing).__module__):
            return self._library_object(place, thing)
        return repr(thing) if isinstance(thing, int | float | str | bytes) else ""

    def _items(self, place: Place, items: list[object]) -> int:
        self._queue.extend((place.part(f"[{index}]"), item) for index, item in enumerate(items))
        return len(items)

    def _wrapper(self, place: Place, wrapper: object, parts: dict[str, object]) -> str:
        if hasattr(wrapper, "cache_info"):
            self.cached.add(place.name)
            if is_users(wrapper.__module__):
                self.caches.append(wrapper)
        for name, part in parts.items():
            if name.startswith("<"):
                self._queue.append((place.part(name), part))
            else:
                self._reach(place.variable(name, None), part)
        return getattr(wrapper, "__name__", "")

    def _library_object(self, place: Place, thing: object) -> str:
        module = type(thing).__module__
        self._library_objects += 1
        if self._library_objects <= MAX_LIBRARY_OBJECTS or module.startswith("eaexact."):
            may_cache = not isinstance(thing, Iterator)  # An iterator's position is no cache.
            for name, part in library_parts(thing).items():
                self._queue.append((place.part(f"<{name}>", may_cache), part))
        return module
