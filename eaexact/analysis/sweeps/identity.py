"""What a model or a question is, so that saved answers are reused for the same one alone.

Data stands for itself. Code stands for a digest of its bytecode and of all that it refers to:
its closure, its defaults, and the globals, classes and modules of the user's own that it names.
Installed libraries stand for their names and versions. Our own classes and functions stand for
their names without their modules, so moving one leaves saved sweeps as they are.
"""

from __future__ import annotations

import decimal
import dis
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from eaexact.errors import InputError, brief
from eaexact.files.json_answers import Json, encode
from eaexact.files.key_names import LATER_KEYS
from eaexact.jobs.copying import user_modules
from eaexact.jobs.inputs import digest_of
from eaexact.jobs.recipes import added_attributes, is_dispatcher
from eaexact.jobs.reflection import codes_in, lists_subclasses, names_in, reads_any_global
from eaexact.jobs.settings import precisions
from eaexact.models.populations import Population
from eaexact.paths.purity.objects import cell_content, library_version
from eaexact.paths.user_function import UserFunction

# All our modules are recorded under this one name. It is part of the file format, and no import
# path: saved sweeps hold digests of it, as where a table has a cell such as sqrt(2).
_OURS = "eaexact.arithmetic.values"
# Python adds these to a class, and none of them affects an answer.
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__module__", "__annotations__", "__firstlineno__"),
    *("__slotnames__", "__dataclass_fields__", "__dataclass_params__", "_abc_impl"),
    *("__annotate_func__", "__annotations_cache__"),
}
# These say what code does. Its file and its lines are left out, so a comment changes nothing.
_CODE_PARTS = ("code", "consts", "names", "varnames", "freevars", "exceptiontable", "argcount")
# Code that uses one of these names reads the program's arguments.
_COMMAND_LINE = {"argv", "orig_argv", "parse_args", "parse_known_args", "parse_intermixed_args"}


def describe(thing: object) -> Json:
    """JSON that differs for any two things that could give different answers."""
    return encode(thing, _described)


def _described(thing: Any) -> dict[str, str]:
    name = getattr(thing, "__qualname__", type(thing).__qualname__)
    try:
        return {"kind": "python", "name": name, "digest": _digest(thing)}
    except RecursionError:
        raise InputError(f"{name} is nested too deep to be recorded", "leave out save") from None


def _digest(thing: object) -> str:
    digests = _Digests(with_subclasses=False)
    digest = digests.of(thing)
    return _Digests(with_subclasses=True).of(thing) if digests.lists_subclasses else digest


def digest_now(what: str) -> str:
    """Of an input, or a "module NAME", that a point reads as it runs."""
    kind, _, name = what.partition(" ")
    if kind == "module":
        return _described(sys.modules[name])["digest"][:16] if name in sys.modules else ""
    if kind == "file" and name in user_modules().values():
        return ""  # It has been imported since, so the module counts and no longer its file.
    return digest_of(what)


def _library(module: str) -> tuple[str, str] | None:
    """The name and version of an installed module, or None if it is the user's own."""
    version = library_version(module)
    if version is None:
        return None
    is_ours = module.partition(".")[0] == "eaexact"
    return (_OURS if is_ours else module), version


def _imports(function: FunctionType) -> Iterator[ModuleType]:
    """The modules that a function imports within its body."""
    for code in codes_in(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        # An import's level, its number of leading dots, is loaded two steps before it.
        for level, step in zip(steps, steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                package = function.__globals__.get("__package__")
                yield import_module(resolve_name("." * level.argval + step.argval, package))


def _field_values(thing: Any) -> Iterator[object]:
    """A field that version 1 lacked counts only if it is set, so those digests still match."""
    for part in fields(thing):
        value = getattr(thing, part.name)
        if part.name not in LATER_KEYS:
            yield value
        elif value != part.default:
            yield part.name, value


class _Digests:
    """The digest of a thing is a hash of its type's name and of the digests of its parts."""

    def __init__(self, with_subclasses: bool) -> None:
        self.with_subclasses = with_subclasses
        self.lists_subclasses = False  # Some code that was met calls `__subclasses__`.
        # Each thing is held beside its digest, so that no other can take its id.
        self.known: dict[int, tuple[Any, str]] = {}

    def of(self, thing: Any) -> str:
        if type(thing) in (type(None), bool, float, complex, str, bytes):
            return repr(thing)
        if type(thing) is int:
            return hex(thing)  # Python refuses to write a long one in decimal.
        if id(thing) not in self.known:
            # A thing that refers to itself meets this placeholder.
            self.known[id(thing)] = thing, f"within {getattr(thing, '__qualname__', '')!r:.200}"
            parts = [type(thing).__qualname__, *map(self.of, self._parts(thing))]
            self.known[id(thing)] = thing, hashlib.sha256(ascii(parts).encode()).hexdigest()
        return self.known[id(thing)][1]

    def _parts(self, thing: Any) -> Iterable[object]:
        """What the thing's behaviour depends on. By default, that is what pickle would save."""
        if thing is os.environ:  # The variables that a point reads are saved with it.
            return ()
        if type(thing) in (tuple, list):
            return thing
        if type(thing) in (set, frozenset):
            return sorted(map(self.of, thing))
        if type(thing) in (dict, MappingProxyType):
            return list(thing.items())
        if isinstance(thing, ModuleType):
            if library := _library(thing.__name__):
                return library, thing.__name__.rpartition(".")[2]
            return sorted(item for item in vars(thing).items() if not item[0].startswith("__"))
        if isinstance(thing, CodeType):
            return [getattr(thing, f"co_{name}") for name in _CODE_PARTS]
        if is_dispatcher(thing):
            return dict(thing.registry), added_attributes(thing)
        if isinstance(thing, FunctionType):
            return self._of_function(thing)
        if isinstance(thing, type):
            if library := _library(thing.__module__):
                module, version = library
                return module, thing.__qualname__, version
            members = [item for item in vars(thing).items() if item[0] not in _BOOKKEEPING]
            subclasses: list[type] = type.__subclasses__(thing) if self.with_subclasses else []
            return [*thing.__bases__, *members, *subclasses]
        if isinstance(thing, property):
            return thing.fget, thing.fset, thing.fdel
        if isinstance(thing, cached_property):
            return [thing.func]
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__wrapped__]
        if hasattr(type(thing), "cache_info"):
            return thing.__wrapped__, added_attributes(thing)
        if isinstance(thing, Population):
            thing = Population(thing)  # Its words are no part of its value.
        if isinstance(thing, UserFunction):
            return thing.function, thing.parameters, dict(thing.bindings)
        if is_dataclass(thing) and type(thing).__module__.startswith("eaexact."):
            # Only its fields count, and not the answers that it has cached.
            return type(thing), *_field_values(thing)
        try:
            recipe = thing.__reduce_ex__(4)
        except TypeError:
            raise InputError(
                f"the sweep depends on {brief(thing)}, which cannot be recorded", "leave out save"
            ) from None
        if isinstance(recipe, str):  # It is pickled by its name.
            module = getattr(thing, "__module__", None) or ""
            return recipe, _library(module) or module
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]

    def _of_function(self, function: FunctionType) -> Iterable[object]:
        held = [cell_content(cell) for cell in function.__closure__ or ()]
        module = function.__globals__.get("__name__", "__main__")
        if library := _library(module):
            code = function.__code__
            return library, code.co_qualname, code.co_varnames[: code.co_argcount], held
        self.lists_subclasses |= lists_subclasses(function.__code__)
        names = names_in(function.__code__)
        if names & _COMMAND_LINE:
            held.append(sys.argv[1:])
        if reads_any_global(function.__code__):
            names |= {name for name in function.__globals__ if not name.startswith("__")}
        used = sorted(item for item in function.__globals__.items() if item[0] in names)
        defaults = function.__defaults__, function.__kwdefaults__
        digits = decimal.getcontext().prec, precisions()
        return function.__code__, held, defaults, used, vars(function), digits, *_imports(function)
