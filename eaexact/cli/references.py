"""A reference on the command line: as it is typed in Python, or as a function in a file.

The text of `Cuts(points=2, end=True)` is parsed, and is never run.
"""

from __future__ import annotations

import ast
import re
import runpy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eaexact import testing
from eaexact.claims.claim import fault
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.files.model_file import text_of
from eaexact.models.catalogue import CROSSOVERS, MUTATIONS, SELECTIONS
from eaexact.testing.kinds.kind import is_reference_class
from eaexact.values.reading import about

_IN_PYTHON = re.compile(r"(ea\.)?[A-Z]\w*\s*(\(.*)?", re.DOTALL)
_IN_A_FILE = re.compile(r"(.+\.py):(\w+)")
_FLAGS = {"true": True, "false": False}


def _classes() -> dict[str, type]:
    named = [
        entry.kind for words in (SELECTIONS, MUTATIONS, CROSSOVERS) for entry in words.values()
    ]
    found: list[Any] = [*named, *(getattr(testing, name) for name in testing.__all__)]
    return {kind.__name__: kind for kind in found if is_reference_class(kind)}


def _name(call: ast.Call) -> str:
    """The manual writes the built-in operators as in `ea.TwoPoint()`."""
    return ast.unparse(call.func).removeprefix("ea.")


def _value(node: ast.expr, classes: dict[str, type]) -> Any:
    """What is no constant, list or reference is text, as are `1/4` and a word without quotes."""
    if isinstance(node, ast.List | ast.Tuple):
        return [_value(item, classes) for item in node.elts]
    if isinstance(node, ast.Call) and _name(node)[:1].isupper():
        return _built(node, classes)
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        text = ast.unparse(node)
        return _FLAGS.get(text, text)


def _built(call: ast.Call, classes: dict[str, type]) -> object:
    name = _name(call)
    if name not in classes:
        raise UnknownWord("reference", name, classes)
    positional = [_value(argument, classes) for argument in call.args]
    named = {str(keyword.arg): _value(keyword.value, classes) for keyword in call.keywords}
    try:
        return classes[name](*positional, **named)
    except TypeError as error:
        raise InputError(
            f"{brief(ast.unparse(call))} has the wrong arguments", str(error)
        ) from None


def _parsed(text: str) -> object:
    try:
        call = ast.parse(text if "(" in text else f"{text}()", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        call = None
    if not isinstance(call, ast.Call):
        raise InputError(f"{brief(text)} is no reference", "write one as in 'Cuts(points=2)'")
    return _built(call, _classes())


def _loaded(path: str, name: str) -> object:
    with about(path):  # This refuses a file that is missing, and keeps it from being overwritten.
        text_of(Path(path))
    try:
        names = runpy.run_path(path)
    except Exception as error:
        raise InputError(fault(error, path)).at(path) from None
    if name not in names:
        raise UnknownWord(f"name in {path}", name, [n for n in names if not n.startswith("_")])
    return names[name]


def read_reference(words: Sequence[str]) -> object | None:
    """The reference that these words are, or None if they are keys and files of a model."""
    text = " ".join(words).strip()
    if in_a_file := _IN_A_FILE.fullmatch(text):
        return _loaded(*in_a_file.groups())
    return _parsed(text) if _IN_PYTHON.fullmatch(text) else None
