"""The cells of a table, as text and as coordinates.

A cell is an answer or a label. An answer has one of the kinds in `Kind`. Anything else, such as a
state or a plain int, is a label, and is written as `str` writes it, or for people in its words
if it has any. None is a blank.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any, Literal

from eaexact.arithmetic.answers import FORMAT_DIGITS, SHOWN_DIGITS, UNDEFINED, Ball, Exact
from eaexact.arithmetic.nested import Nested, leaves
from eaexact.caching import cached_property
from eaexact.errors import LimitError
from eaexact.wording import Worded, in_words

Cell = Any  # A label may be a user's state, which has any type.
Kind = Literal["exact", "ball", "float", "formula", "infinite", "undefined"]

LONG_FRACTION = 10**12  # A numerator or denominator this large says less than a decimal does.
LONG_EXPRESSION = 2000  # This many characters fill a screen.
FLOAT_BITS = 1000  # A number between 2^-1000 and 2^1000 is safely within the range of floats.


@dataclass(frozen=True)
class Expression:
    """A SymPy expression as a cell, with the methods by which a Formula is written down."""

    expr: Any
    special = None  # It is neither infinite nor undefined.

    @property
    def symbols(self) -> list[str]:
        return sorted(symbol.name for symbol in self.expr.free_symbols)

    @property
    def is_long(self) -> bool:
        return len(str(self)) > LONG_EXPRESSION

    def __str__(self) -> str:
        return str(self.expr)

    to_text = __str__

    def to_latex(self) -> str:
        import sympy

        return str(sympy.latex(self.expr))

    def summary(self) -> str:
        return f"{self!s:.70}... ({len(str(self)):,} characters)"


class SeriesCell(Expression):
    """A Series as a cell, which is written with its remainder."""

    @cached_property
    def formula(self) -> Cell:
        """The terms without the remainder."""
        return self.expr.truncated()

    @property
    def symbols(self) -> list[str]:
        return list(self.formula.symbols)

    def to_latex(self) -> str:
        return str(self.expr.to_latex())


def as_cell(answer: Any) -> Cell:
    """A Series gets the methods of a formula, and any other answer is a cell as it is."""
    return SeriesCell(answer) if hasattr(answer, "truncated") else answer


def from_sympy(expr: Any) -> Exact | Expression:
    return Exact.of(expr) if expr.is_Rational else Expression(expr)


def kind_of(cell: Cell) -> Kind | None:
    """The kind of an answer, or None for a label.

    >>> [kind_of(cell) for cell in (Fraction(1, 2), 0.5, math.inf, 7)]
    ['exact', 'float', 'infinite', None]
    """
    if isinstance(cell, float):
        if math.isfinite(cell):
            return "float"
        return "undefined" if math.isnan(cell) else "infinite"
    if cell is UNDEFINED:
        return "undefined"
    cls: type = type(cell)
    kind = _kind_of_class(cls)
    if kind == "formula" and cell.special is not None:
        return kind_of(cell.special)
    return kind


@cache  # A matrix has millions of cells, and a test for Fraction is slow.
def _kind_of_class(cls: type) -> Kind | None:
    if issubclass(cls, Fraction):
        return "exact"
    if issubclass(cls, Ball):
        return "ball"
    return "formula" if issubclass(cls, Expression) or hasattr(cls, "domain_text") else None


def has_domain(cell: Cell) -> bool:
    """Whether it says where it holds, as a Formula does."""
    return hasattr(type(cell), "domain_text")


def arithmetic_of(data: Nested) -> str:
    """The weakest guarantee among the answers in the data, in words."""
    digits = []
    for cell in leaves(data):
        kind = kind_of(cell)
        if kind == "float":
            return "floats"
        if kind == "ball":
            digits.append(cell.digits)
    return f"{min(digits)} certified digits" if digits else "exact"


def domains_of(data: Nested) -> list[str]:
    """The conditions under which the formulas in the data hold, each once."""
    cells = list(leaves(data))
    for series in [cell.expr for cell in cells if isinstance(cell, SeriesCell)]:
        cells += series.coefficients.values()
    # Writing a domain is dear, so one formula speaks for all that share its conditions.
    formulas = {cell.conditions: cell for cell in cells if has_domain(cell)}
    domains = (formula.domain_text for formula in formulas.values())
    return list(dict.fromkeys(domain for domain in domains if domain))


def domain_notes(data: Nested) -> list[str]:
    """A sentence for each domain of the formulas in the data."""
    return [f"Formulas hold where {domain}." for domain in domains_of(data)]


def notes_of(data: Nested) -> list[str]:
    """Where the formulas in the data hold, and the weakest guarantee among its answers."""
    domains = domain_notes(data)
    return [*domains, f"Arithmetic: {arithmetic_of(data)}."] if are_answers(data) else domains


def are_answers(data: Nested) -> bool:
    """Whether all are numbers whose guarantee is known, unlike those of a user's own arithmetic."""
    return all(kind_of(cell) or isinstance(cell, int) for cell in leaves(data))


def sorted_labels(labels: Iterable[Cell]) -> list[Cell]:
    """The distinct labels: rising if they can be compared, and else as they come."""
    distinct = list(dict.fromkeys(labels))
    try:
        return sorted(distinct)
    except TypeError:
        return distinct


def whole_text(cell: Cell) -> str:
    """Every digit, in a form that Fraction reads, or SymPy if it is a formula."""
    match kind_of(cell):
        case "exact":
            return Exact.__str__(cell)
        case "formula":
            return cell.to_text()
        case "float":
            return repr(float(cell))
        case "infinite":
            return "-inf" if is_minus_infinity(cell) else "inf"
        case "undefined":
            return "undefined"
    return "" if cell is None else str(cell)


def is_minus_infinity(infinity: Cell) -> bool:
    return bool((infinity.special if has_domain(infinity) else infinity) < 0)


def is_long_fraction(cell: Cell) -> bool:
    return kind_of(cell) == "exact" and max(abs(cell.numerator), cell.denominator) >= LONG_FRACTION


def is_long_formula(cell: Cell) -> bool:
    return kind_of(cell) == "formula" and cell.is_long


def rounded(number: Cell) -> str:
    """A fraction, a float or a formula without symbols, to `SHOWN_DIGITS` significant digits.

    >>> rounded(Fraction(2, 3)), rounded(Fraction(10**400))
    ('0.666666666667', '1e+400')
    """
    if isinstance(number, Fraction):
        bits = number.numerator.bit_length() - number.denominator.bit_length()
        number = Exact.of(number)
        if abs(bits) < FLOAT_BITS:  # It is rounded first, since its float may lie across a tie.
            number = float(f"{number:.{SHOWN_DIGITS - 1}e}")
    digits = format(number, f".{SHOWN_DIGITS}g")
    if isinstance(number, float):
        return digits
    # Exact numbers are formatted as decimals are, with trailing zeros that a float drops.
    return re.sub(r"(?:(\.\d*[1-9])0+|\.0+)(?=e|$)", r"\1", digits.lower())


def to_digits(cell: Cell, digits: int) -> Cell:
    """A number as one that shows at most so many significant digits, and none that it lacks.

    >>> [str(to_digits(x, 3)) for x in (Fraction(2, 3), 2.0, 31415.9, math.inf, "text")]
    ['0.667', '2.00', '3.14e+4', 'inf', 'text']
    """
    kind = kind_of(cell)
    if kind == "formula" and has_domain(cell) and not cell.symbols:
        return to_digits(cell.at(digits=digits + FORMAT_DIGITS), digits)
    if kind == "ball":
        return replace(cell, digits=min(digits, cell.digits))
    if kind not in ("exact", "float") or not cell:
        return cell
    shown = min(digits, SHOWN_DIGITS) if kind == "float" else digits
    nearest = Decimal(format(Exact.of(cell) if kind == "exact" else cell, f".{shown - 1}e"))
    return Ball(nearest, Decimal(f"1e{nearest.adjusted() - shown + 1}"), shown)


def short_text(cell: Cell) -> str:
    """For the screen: a long fraction is rounded and marked so, and a long formula summarised."""
    if isinstance(cell, Worded):
        return in_words(cell)
    if is_long_fraction(cell):
        return "≈" + rounded(cell)
    if kind_of(cell) == "formula":
        return cell.summary() if cell.is_long else str(cell)
    return rounded(cell) if kind_of(cell) == "float" else whole_text(cell)


def to_float(cell: Cell) -> float:
    """A coordinate to draw at; NaN, which is not drawn, where there is no finite number."""
    if cell is None or kind_of(cell) in ("infinite", "undefined"):
        return math.nan
    if has_domain(cell):
        return to_float(cell.at(digits=17))
    if isinstance(cell, Ball) and abs(cell.midpoint) < 1:
        return float(cell.midpoint)  # A ball refuses to underflow, but a picture may show 0.
    try:
        return float(cell)
    except OverflowError:
        raise LimitError(f"{short_text(cell)} is too large to draw", "ask for a table") from None
