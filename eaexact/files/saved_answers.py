"""Reading back what `--json` wrote.

Python's own readers fall short: `Fraction` refuses over 4,300 digits, and `sympify` runs its text
and takes the symbols E, I, N and S for things of its own. Nothing is run here.
"""

from __future__ import annotations

import json
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

from eaexact.arithmetic.answers import MAX_DIGITS, Ball
from eaexact.caching import cached_property
from eaexact.display.notebook import Shown
from eaexact.errors import InputError, brief
from eaexact.files.json_answers import VERSION, Json, decode
from eaexact.values.reading import about
from eaexact.values.syntax import Call, Joined, Leaf, Syntax, syntax_of_text
from eaexact.values.trees import to_sympy

_SPELT_OUT = re.compile(r"Symbol\('([^']*)'\)")  # A name such as lambda or pi is written so.
_DAMAGE = (ArithmeticError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class SavedFormula(Shown):
    """A formula or a series that `load_answers` has read. It has no model to solve again.

    Args:
        text: The formula as it was written; for a series, without its remainder.
        symbols: The names of its symbols.
        domain: Where it holds, in words. It is empty if there is no condition.
        remainder: For a series, the small quantity and the power of it that is left out.

    >>> import eaexact as ea
    >>> ea.SavedFormula("E/(1 + N)", ("E", "N"), "N > 0").expr.subs({"E": 3, "N": 1})
    3/2
    """

    text: str
    symbols: tuple[str, ...]
    domain: str = ""
    remainder: tuple[str, int] | None = None

    @cached_property
    def expr(self) -> Any:
        """The SymPy expression, which is true in the domain.

        >>> import eaexact as ea
        >>> ea.SavedFormula("pi*Symbol('lambda')", ("lambda",)).expr
        pi*lambda
        """
        import sympy

        names = {name: sympy.Symbol(name) for name in self.symbols} | {"pi": sympy.pi}
        stand_ins = {}
        for name in set(_SPELT_OUT.findall(self.text)):
            stand_ins[name] = "_" * (1 + max(map(len, names)))  # It is longer than any name.
            names[stand_ins[name]] = sympy.Symbol(name)
        source = _SPELT_OUT.sub(lambda spelt: stand_ins[spelt[1]], self.text)
        with about(f"cannot read {brief(self.text)}"):
            return _in_sympy(syntax_of_text(source, most_tokens=math.inf), names)


def _in_sympy(syntax: Syntax, names: dict[str, Any]) -> Any:
    import sympy

    if isinstance(syntax, Leaf):
        name = str(syntax.args[0]) if syntax.args else "π"
        if name not in names:
            raise InputError(f"{brief(name)} is not among its symbols")
        return names[name]
    if not isinstance(syntax, Call | Joined):
        return to_sympy(syntax)
    first, *others = (_in_sympy(operand, names) for operand in syntax.operands)
    if isinstance(syntax, Call):
        functions = {"*": sympy.Mul, "^": sympy.Pow, "exp": sympy.exp, "log": sympy.log}
        return functions[syntax.op](first, *others)
    pairs = zip(syntax.ops, others, strict=True)
    if syntax.ops[0] in "+-":
        return sympy.Add(first, *(-term if op == "-" else term for op, term in pairs))
    return sympy.Mul(first, *(1 / factor if op == "/" else factor for op, factor in pairs))


def load_answers(path: str | PathLike[str]) -> dict[str, Any]:
    """The document that a command wrote with `--json`, with each answer as a number again.

    An answer becomes a `Fraction` of any length, a `Ball`, a float, `math.inf`, `UNDEFINED` or a
    `SavedFormula`. All else stays as JSON has it.

    Args:
        path: The file.

    >>> import eaexact as ea, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "time.json")
    ...     _ = path.write_text('{"version": 1, "mean": {"kind": "exact", "value": "192/103"}}')
    ...     ea.load_answers(path)
    {'version': 1, 'mean': Fraction(192, 103)}
    """
    with about(str(path)):
        try:
            # From bytes `json` reads UTF-16 too, which is what PowerShell's `>` writes.
            document = json.loads(Path(path).read_bytes(), object_hook=_answer)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from None
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            cure = "give what --json wrote; load_sweep reads the results file of a sweep"
            raise InputError("it is not one JSON document", cure) from None
        version = document.get("version") if isinstance(document, dict) else None
        if version != VERSION:
            raise InputError(f"its version is {brief(version)}, but this eaexact reads {VERSION}")
        return document


def _answer(record: dict[str, Json]) -> Any:
    """The answer that an object stands for, or the object itself if it is none."""
    try:
        match record.get("kind"):
            case "exact" | "float" | "undefined":
                return decode(record)
            case "infinite":
                return math.copysign(math.inf, record.get("sign", 1))
            case "ball":
                return _ball(Decimal(record["value"]), Decimal(record["radius"]))
            case "formula" | "series":
                rest = record.get("remainder")
                remainder = (rest["small"], rest["order"]) if rest else None
                symbols = tuple(record["symbols"])
                return SavedFormula(record["value"], symbols, record.get("domain", ""), remainder)
    except _DAMAGE:
        raise InputError(f"the answer {brief(record)} is damaged") from None
    return record


def _ball(midpoint: Decimal, radius: Decimal) -> Ball:
    """With as many digits as keep the radius below a tenth of the last one."""
    if not (midpoint.is_finite() and radius.is_finite() and radius >= 0):
        raise ValueError
    written = len(midpoint.as_tuple().digits)
    digits = midpoint.adjusted() - radius.adjusted() - 1 if radius else written
    return Ball(midpoint, radius, max(0, min(digits, MAX_DIGITS)))
