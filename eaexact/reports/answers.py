"""One answer as text, JSON, LaTeX, Python or a coordinate. Anything else is a label."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED, Ball, Exact
from eaexact.arithmetic.formula import Formula
from eaexact.errors import LimitError

JSON_VERSION = 1
SHOWN_DIGITS = 12
LONG_FRACTION, LONG_FORMULA = 10**12, 400  # a numerator or denominator; characters


@dataclass(frozen=True)
class Expression:
    """A SymPy expression that is no number, which is reported as a Formula is."""

    expr: Any

    @property
    def symbols(self) -> list[str]:
        return sorted(symbol.name for symbol in self.expr.free_symbols)

    def to_text(self) -> str:
        return str(self.expr)

    def to_latex(self) -> str:
        import sympy

        return str(sympy.latex(self.expr))

    def summary(self) -> str:
        return f"{self.to_text()[:70]}... ({len(self.to_text()):,} characters)"


def from_sympy(expr: Any) -> Any:
    """A SymPy expression as an answer."""
    return Exact.of(expr) if expr.is_Rational else Expression(expr)


def kind_of(answer: Any) -> str | None:
    """The `kind` that JSON gives this answer. A plain int is a label, such as a generation."""
    if isinstance(answer, float):
        return "infinite" if answer == math.inf else "undefined" if answer != answer else "float"
    if answer is UNDEFINED:
        return "undefined"
    if isinstance(answer, Expression):
        return "formula"
    if isinstance(answer, Formula):
        return "formula" if answer.special is None else kind_of(answer.special)
    return "ball" if isinstance(answer, Ball) else "exact" if isinstance(answer, Fraction) else None


def answers_in(data: Any) -> Iterator[Any]:
    """The answers in nested dicts, lists and arrays."""
    if isinstance(data, Mapping | list | np.ndarray):
        for item in data.values() if isinstance(data, Mapping) else data:
            yield from answers_in(item)
    elif kind_of(data):
        yield data


def arithmetic_of(data: Any) -> str:
    """What can be said of all the answers in the data."""
    answers = list(answers_in(data))
    kinds = set(map(kind_of, answers))
    if "float" in kinds:
        return "floats"
    if "ball" in kinds:
        return f"{min(a.digits for a in answers if isinstance(a, Ball))} certified digits"
    return "exact"


def domains_of(data: Any) -> list[str]:
    """The conditions under which the formulas in the data hold, each once."""
    formulas = {a.conditions: a for a in answers_in(data) if isinstance(a, Formula)}
    return list(dict.fromkeys(str(f.domain) for key, f in formulas.items() if key))


def whole_text(answer: Any) -> str:
    """Every digit, in a form that Fraction reads, or SymPy if it is a formula."""
    match kind_of(answer):
        case "exact":
            return str(Exact.of(answer))
        case "formula":
            return answer.to_text()
        case "float":
            return repr(float(answer))
        case "infinite":
            return "inf"
        case "undefined":
            return "undefined"
    return "" if answer is None else str(answer)


def is_long_fraction(answer: Any) -> bool:
    return isinstance(answer, Fraction) and (
        max(abs(answer.numerator), answer.denominator) >= LONG_FRACTION
    )


def is_long_formula(answer: Any) -> bool:
    return kind_of(answer) == "formula" and len(answer.to_text()) > LONG_FORMULA


def rounded(number: Fraction | float) -> str:
    text = format(Exact.of(number) if isinstance(number, Fraction) else number, f".{SHOWN_DIGITS}g")
    return re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", text)


def short_text(answer: Any) -> str:
    """For the screen: a long fraction is rounded and marked so, and a long formula summarised."""
    if is_long_fraction(answer):
        return "≈" + rounded(answer)
    if is_long_formula(answer):
        return answer.summary()
    return rounded(answer) if kind_of(answer) == "float" else whole_text(answer)


def plain(data: Any) -> Any:
    """Nested dicts, lists and arrays as JSON's types, with each answer as an object."""
    if kind := kind_of(data):
        found: dict[str, Any] = {"kind": kind}
        if kind == "ball":
            found |= {"value": f"{data.midpoint:g}", "radius": f"{data.radius:g}"}
        elif kind not in ("infinite", "undefined"):
            found["value"] = whole_text(data)
        if isinstance(data, Formula | Expression):
            found["symbols"] = list(data.symbols)
        if isinstance(data, Formula):
            found["domain"] = str(data.domain)
        return found
    if isinstance(data, Mapping):
        return {str(key): plain(item) for key, item in data.items()}
    if isinstance(data, list | np.ndarray) or type(data) is tuple:
        return [plain(item) for item in data]
    if isinstance(data, np.integer | np.bool_):
        return data.item()
    return data if data is None or isinstance(data, int | str) else str(data)


def to_json(document: Mapping[str, Any]) -> str:
    """One line for each entry, and for each item of an entry that lists objects."""

    def entry(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    entries = plain({"version": JSON_VERSION, **document}).items()
    return "{\n" + ",\n".join(f"  {json.dumps(k)}: {entry(v)}" for k, v in entries) + "\n}"


def to_latex(answer: Any) -> str:
    """For text mode, with no package needed. A long fraction is rounded and marked so."""
    match kind_of(answer):
        case None | "undefined":
            return escape_latex(whole_text(answer))
        case "infinite":
            return r"$\infty$"
        case "formula":
            return f"${answer.to_latex()}$"
    text = short_text(answer).replace("≈", r"\approx ").replace("+/-", r"\pm")
    text = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    return "$" + re.sub(r"(?<=\d)[eE]\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text) + "$"


_LATEX = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: "{" + sign + "}" for sign in "[*"},  # either would be an argument of a \\ before it
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "\n": " ", "–": "--", "—": "---"},
    **{"≈": r"$\approx$", "∞": r"$\infty$", "±": r"$\pm$", "×": r"$\times$", "→": r"$\to$"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "−": "$-$", "†": r"\dag{}", "…": r"\dots{}"},
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"


def escape_latex(text: str) -> str:
    """Any text, so that it compiles and stays text."""

    def escaped(sign: str) -> str:
        if sign in _GREEK:
            name = unicodedata.name(sign).split()[-1].replace("LAMDA", "LAMBDA")
            return f"$\\{name.title() if sign.isupper() else name.lower()}$"
        return _LATEX.get(sign, sign if " " <= sign <= "~" else f"{{<U+{ord(sign):04X}>}}")

    return "".join(map(escaped, text))


def to_float(answer: Any) -> float:
    """A coordinate to draw at; NaN, which is not drawn, where there is no finite number."""
    if answer is None or kind_of(answer) in ("infinite", "undefined"):
        return math.nan
    if isinstance(answer, Formula):
        return to_float(answer.at(digits=17))
    try:
        return float(
            answer.midpoint if isinstance(answer, Ball) and abs(answer.midpoint) < 1 else answer
        )
    except OverflowError:
        raise LimitError(f"{short_text(answer)} is too large to draw: leave out --plot") from None
