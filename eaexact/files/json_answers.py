"""Answers as JSON, and back.

An answer is an object with a `kind`. Its numbers are text, since most readers of JSON would round
them. Version 1 has three forms, which users have stored and whose entries must stay:

- `plain` is for other programs to read. A number has its nearest float beside it, a formula is
  text for SymPy, and a state is its label. `saved_answers` reads it.
- `with_floats` is the same with a `float` in every answer, for test vectors. `read_truth` reads it.
- `encode` is for a sweep's results. It loses nothing, so `decode` gives back an equal answer,
  and does so without running anything.

docs/file-formats.md lists the entries of each kind.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Hashable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from eaexact.arithmetic.answers import Absent, Ball, Exact
from eaexact.chains.by_state import ByState
from eaexact.chains.by_time import ByTime
from eaexact.display.cells import (
    Cell,
    Expression,
    SeriesCell,
    domains_of,
    is_minus_infinity,
    kind_of,
    to_float,
    whole_text,
)
from eaexact.errors import InputError, LimitError, brief
from eaexact.formulas.formula import Formula
from eaexact.models.populations import Population
from eaexact.values.expressions import OPERATORS, Expr, Value, parse, text

Json = Any  # Text, numbers and None, alone or in lists and dicts.
Recompute = Callable[[], Any]

VERSION = 1
EXACT_INTEGERS = 2**53  # A reader that holds numbers as doubles would round a larger one.
FLOAT_ERROR = Fraction(1, 10**11)  # An answer in floats is trusted to this relative error.

_SEQUENCE_KINDS = {tuple: "tuple", Population: "population", np.ndarray: "array"}
_SEQUENCE_MAKERS: dict[str, Any] = {"tuple": tuple, "population": Population, "array": np.array}
_ARITY = dict.fromkeys(OPERATORS, 2) | {"exp": 1, "log": 1, "float": 1, "pi": 0}


def to_json(document: Mapping[str, Any]) -> str:
    """The text that `--json` writes: a line for each entry, and for each row of a list."""

    def entry(value: Json) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    entries = plain({"version": VERSION, **document})
    lines = [f"  {json.dumps(key)}: {entry(value)}" for key, value in entries.items()]
    return "{\n" + ",\n".join(lines) + "\n}"


def plain(data: Any) -> Json:
    """Nested dicts, lists and arrays as JSON's types, with each answer as an object.

    >>> plain({"generation": 2, "success": Fraction(7, 16)})
    {'generation': 2, 'success': {'kind': 'exact', 'value': '7/16', 'float': 0.4375}}
    """
    domains: dict[Hashable, str] = {}  # The entries of a matrix share theirs, and each is dear.

    def written(item: Any) -> Json:
        if kind_of(item):
            return _plain_answer(item, domains) | _nearest_float(item)
        if isinstance(item, Mapping):
            return {str(key): written(part) for key, part in item.items()}
        if isinstance(item, list | np.ndarray) or type(item) is tuple:
            return list(map(written, item))
        if isinstance(item, np.integer | np.bool_):
            return item.item()
        return item if item is None or isinstance(item, int | str) else str(item)

    return written(data)


def _plain_answer(answer: Cell, domains: dict[Hashable, str]) -> dict[str, Json]:
    if isinstance(answer, SeriesCell):
        return {
            "kind": "series",
            "value": answer.formula.to_text(),
            "symbols": answer.symbols,
            "domain": " and ".join(domains_of(answer)),
            "remainder": {"small": text(answer.expr.small), "order": answer.expr.order},
        }
    kind = kind_of(answer)
    record: dict[str, Json] = {"kind": kind}
    if kind == "ball":
        record |= {"value": f"{answer.midpoint:g}", "radius": f"{answer.radius:g}"}
    elif kind not in ("infinite", "undefined"):
        record["value"] = whole_text(answer)
    elif kind == "infinite" and is_minus_infinity(answer):
        record["sign"] = -1
    if isinstance(answer, Formula | Expression):
        record["symbols"] = list(answer.symbols)
    if isinstance(answer, Formula):
        if answer.conditions not in domains:
            domains[answer.conditions] = answer.domain_text
        record["domain"] = domains[answer.conditions]
    return record


def _nearest_float(answer: Cell) -> dict[str, float | None]:
    """The entry `float` of a finite number. It is null if the number is too large."""
    is_number = kind_of(answer) in ("exact", "ball", "float")
    if not (is_number or (isinstance(answer, Formula) and not answer.symbols)):
        return {}
    try:
        nearest = to_float(answer)
    except LimitError:
        return {"float": None}
    return {"float": nearest} if math.isfinite(nearest) else {}


def with_floats(data: Any) -> Json:
    """As `plain`, and an answer that is no finite number has a `float` too, which is null."""
    if isinstance(data, Mapping):
        return {key: with_floats(item) for key, item in data.items()}
    written = plain(data)
    if kind_of(data):
        written.setdefault("float", None)
    return written


class Truth(NamedTuple):
    """A number within `radius` of `value`, or infinity, or NaN for undefined."""

    value: Fraction | float
    radius: Fraction = Fraction(0)


def read_truth(record: Mapping[str, Json]) -> Truth:
    """What a number that `plain` wrote says of the true value.

    >>> read_truth({"kind": "ball", "value": "0.5", "radius": "0.25"})
    Truth(value=Fraction(1, 2), radius=Fraction(1, 4))
    """
    kind = record["kind"]
    if kind in ("infinite", "undefined"):
        return Truth(math.inf if kind == "infinite" else math.nan)
    value = parse(record["value"]) if "value" in record else None
    radius = parse(record.get("radius", "0"))
    if not (isinstance(value, Fraction) and isinstance(radius, Fraction)):
        raise InputError(f"{brief(record)} is not a number")
    return Truth(value, abs(value) * FLOAT_ERROR if kind == "float" else radius)


def _unsaveable(thing: object) -> Json:
    raise InputError(
        f"a {type(thing).__name__} cannot be saved",
        "let the question return numbers, formulas or text, alone or in lists, tuples and dicts",
    )


def encode(thing: Any, other: Callable[[Any], Json] = _unsaveable) -> Json:
    """Answers and their containers, with nothing lost. `other` is given anything else.

    Types are matched exactly, since a subclass would come back as its base.

    >>> encode((1, Fraction(1, 3)))
    {'kind': 'tuple', 'items': [1, {'kind': 'exact', 'value': '1/3'}]}
    """
    if isinstance(thing, np.generic):
        thing = thing.item()
    cls = type(thing)
    if thing is None or cls in (bool, str) or (cls is int and abs(thing) < EXACT_INTEGERS):
        return thing
    if cls in (list, ByTime):
        return [encode(item, other) for item in thing]
    if cls in _SEQUENCE_KINDS:
        return {"kind": _SEQUENCE_KINDS[cls], "items": encode(list(thing), other)}
    if cls in (dict, ByState):
        if "kind" not in thing and all(type(key) is str for key in thing):
            return {key: encode(item, other) for key, item in thing.items()}
        return {"kind": "dict", "items": [encode(list(pair), other) for pair in thing.items()]}
    if cls is int:
        return {"kind": "integer", "value": _tree(thing)}
    if isinstance(thing, Fraction) or (cls is float and thing == math.inf):
        return _plain_answer(thing, {})
    if cls is float:
        return {"kind": "float", "value": repr(thing)}
    if isinstance(thing, Absent):
        return {"kind": thing.value}
    if isinstance(thing, Ball):
        parts = {"value": str(thing.midpoint), "radius": str(thing.radius)}
        return {"kind": "ball", **parts, "digits": thing.digits}
    if isinstance(thing, Formula):
        return {
            "kind": "formula",
            "symbols": list(thing.symbols),
            "generators": list(map(_tree, thing.generators)),
            "conditions": list(map(_tree, thing.conditions)),
            "numerator": [[_tree(c), *powers] for powers, c in thing.numerator.items()],
            "denominator": [[_tree(c), *powers] for powers, c in thing.denominator.items()],
        }
    return other(thing)


def decode(data: Json, recompute: Recompute | None = None) -> Any:
    """What `encode` was given. Damaged data raises a built-in error, such as KeyError.

    Outside its domain a formula must solve its model again. It can if it is given `recompute`,
    which returns the whole of the encoded thing afresh.
    """

    def part(key: Hashable, item: Json) -> Any:
        return decode(item, recompute and partial(_recomputed_part, recompute, key))

    if isinstance(data, list):
        return [part(i, item) for i, item in enumerate(data)]
    if not isinstance(data, dict):
        return data
    kind = data.get("kind")
    match kind:
        case None:
            return {key: part(key, item) for key, item in data.items()}
        case "dict":
            pairs = ((decode(key), item) for key, item in data["items"])
            return {key: part(key, item) for key, item in pairs}
        case "integer":
            return int(fmpz(data["value"]))
        case "exact":
            return Exact.of(fmpq(data["value"]))
        case "float":
            return float(data["value"])
        case "infinite":
            return math.inf
        case "undefined" | "undecided":
            return Absent(kind)
        case "ball":
            return Ball(Decimal(data["value"]), Decimal(data["radius"]), int(data["digits"]))
        case "formula":
            return Formula(
                _read_terms(data["numerator"]),
                _read_terms(data["denominator"]),
                tuple(map(_read_tree, data["generators"])),
                tuple(map(_read_tree, data["conditions"])),
                tuple(data["symbols"]),
                partial(_solved_again, data, recompute),
            )
        case "python":  # A function or an object was recorded by its name and a digest.
            return data["name"]
    return _SEQUENCE_MAKERS[kind](decode(data["items"], recompute))


def _tree(value: Value | int) -> Json:
    """A rational as text, and any other value as `[operator, operands...]`."""
    if not isinstance(value, Expr):
        return str(Exact.of(value))
    operands = value.args if value.op == "symbol" else map(_tree, value.args)
    return [value.op, *operands]


def _read_tree(tree: Json) -> Value:
    if isinstance(tree, str):
        return Fraction(Exact.of(fmpq(tree)))
    op, *operands = tree
    if op == "symbol":
        return Expr(op, str(*operands))
    if len(operands) != _ARITY[op]:
        raise ValueError(tree)
    return Expr(op, *map(_read_tree, operands))


def _read_terms(terms: Json) -> dict[tuple[int, ...], int]:
    return {tuple(map(int, powers)): int(fmpz(coefficient)) for coefficient, *powers in terms}


def _recomputed_part(recompute: Recompute, key: Hashable) -> Any:
    return recompute()[key]


def _solved_again(
    saved: Json, recompute: Recompute | None, bindings: Mapping[str, Any], **numbers: Any
) -> Any:
    if recompute is None:
        raise LimitError(
            "a formula read from a file has no model to solve at these values",
            "give each symbol a number in its domain, or call sweep again with the same file",
        )
    fresh = recompute()
    if not isinstance(fresh, Formula) or (fresh == decode(saved)) is not True:
        raise LimitError(
            "the model no longer gives the formula that was saved, so it cannot stand in for it",
            "call sweep again with a new file, and seed any random instance",
        )
    return fresh.again(bindings, **numbers)
