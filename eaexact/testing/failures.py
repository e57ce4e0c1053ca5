"""A failed assertion, with both laws side by side and the draws that show the fault."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from eaexact.chains.model import Model
from eaexact.errors import InputError, brief
from eaexact.operators.parts import Part
from eaexact.operators.supplied import StandIn
from eaexact.testing.comparing import Fault
from eaexact.testing.identifying import variant_behind
from eaexact.testing.intercept.runner import Call, replay
from eaexact.testing.kinds.children import DamagedParent
from eaexact.testing.kinds.kind import Case, Demand, Kind, Operator
from eaexact.testing.outcomes import GradedLaw, Outcome, Raised, in_order, shown
from eaexact.testing.variants import Variant

TABLE_ROWS = 12
LONG_DENOMINATOR = 10**15  # From here on a decimal is easier to read than the fraction.


class LawError(AssertionError):
    """The operator's law is not the reference's.

    Attributes:
        case: The input on which they differ.
        law: The operator's law on it.
        expected: The reference's, if it has one there.
        draws: Draws that lead to an outcome that the operator gives too often.

    >>> import eaexact as ea
    >>> from eaexact.testing import LawError, assert_law
    >>> try:
    ...     assert_law(lambda bits: bits, ea.OneBit(), ["0"])
    ... except LawError as error:
    ...     print(error.case, error.law, error.expected, error.replay())
    0 {'0': Fraction(1, 1)} {'1': Fraction(1, 1)} 0
    """

    case: Any = None
    law: GradedLaw | None = None
    expected: GradedLaw | None = None
    draws: list[int | float] | None = None
    call: Call
    rerun: Call | None = None  # It repeats a seeded run, where there are no draws.

    def replay(self) -> Outcome:
        """Run the operator on `draws`, as under a debugger. The class has an example.

        On real genes, it repeats the sampled run that showed the fault, or else the first.
        """
        if self.rerun:
            return self.rerun()
        if self.draws is None:
            raise InputError("a sampled failure has no draws", "the same seed gives it again")
        return replay(self.call, self.draws)


def as_typed(reference: object) -> str:
    """A reference as a user would type it.

    >>> import eaexact as ea
    >>> as_typed(ea.OnePoint("1/2"))
    'OnePoint(rate="1/2")'
    """
    if isinstance(reference, StandIn):
        return repr(reference)
    if isinstance(reference, Demand):
        return reference.title
    if callable(reference) and not is_dataclass(reference):
        return getattr(reference, "__name__", brief(reference))
    if isinstance(reference, Model) or not is_dataclass(reference):
        return f"the {type(reference).__name__} model"

    def typed(value: object) -> str:
        if isinstance(value, tuple):
            return f"[{', '.join(map(typed, value))}]"
        if isinstance(value, Part):
            return as_typed(value)
        is_plain = isinstance(value, int | float) or str(value).isdigit()
        return str(value) if is_plain else f'"{value}"'

    settings = []
    for field in fields(reference):
        value = getattr(reference, field.name)
        if value != field.default:
            settings.append(f"{field.name}={typed(value)}")
    return f"{type(reference).__name__}({', '.join(settings)})"


def typed_variant(variant: Variant) -> str:
    options = (f"{name}={value}" for name, value in variant.options.items())
    return ", ".join([as_typed(variant.reference), *options])


def heading(kind: Kind[Case], case: Case) -> str:
    return f"the operator does not follow {as_typed(kind.reference)} on {kind.describe(case):.200}"


def _probability(law: GradedLaw, outcome: Outcome) -> str:
    chance = law.get(outcome, Fraction(0))
    if law.grade == "exact" and not law.rounded and chance.denominator < LONG_DENOMINATOR:
        return str(chance)
    digits = 4 if law.grade == "sampled" else 15
    return f"{float(chance):.{digits}g}"


def table_lines(rows: list[list[str]]) -> list[str]:
    """The indented lines of a table."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _table(law: GradedLaw, expected: GradedLaw | None) -> list[str]:
    """Both laws side by side: all outcomes, or those that differ most."""
    reference = law if expected is None else expected

    def note(outcome: Outcome) -> str:
        if outcome not in reference:
            return "impossible"
        lacking = outcome not in law and reference[outcome] > law.unexplored
        return "missing" if lacking and law.grade != "sampled" else ""

    def worst_first(outcome: Outcome) -> tuple[bool, Fraction]:
        gap = law.get(outcome, Fraction(0)) - reference.get(outcome, Fraction(0))
        return not note(outcome), -abs(gap)

    outcomes = sorted(in_order({*law, *reference}), key=worst_first)
    rows = [["outcome", "operator", "reference", ""]]
    for o in in_order(outcomes[:TABLE_ROWS]):
        rows.append([shown(o), _probability(law, o), _probability(reference, o), note(o)])
    if expected is None:
        rows = [row[:2] for row in rows]
    lines = table_lines(rows)
    if rest := [note(outcome) for outcome in outcomes[TABLE_ROWS:]]:
        marked = [
            f"{rest.count(word):,} {word}" for word in ("impossible", "missing") if word in rest
        ]
        lines.append("  " + ", ".join([f"and {len(rest):,} more", *marked]))
    return lines


def explained(
    kind: Kind[Case], operator: Operator, case: Case, law: GradedLaw, fault: Fault, any_input: bool
) -> LawError:
    """With `any_input`, the operator may be tried on other inputs to see what it does follow."""
    bounds = f", with {float(law.unexplored):.2g} unexplored" if law.unexplored else ""
    lines = [f"{heading(kind, case)} ({law.grade}{bounds}): {fault.text}"]
    lines += _table(law, fault.expected)
    draws = law.draws.get(fault.outcome)  # A sampled law has none.
    if draws:
        lines.append(f"The draws {draws} give {shown(fault.outcome)}.")
    if draws is not None and any_input and fault.expected:
        variant = variant_behind(kind, operator, case, law)
        if variant:
            typed = typed_variant(variant)
            lines += [f"It follows: {variant}.", f"If that is meant, compare it with {typed}."]
    if advice := kind.advice(case, law):
        lines.append(advice)
    if law.refuses and Raised(DamagedParent) not in law:
        name = next(iter(law)).kind.__name__
        call = f"operator({', '.join(kind.arguments)})"
        lines.append(f"A {kind.name} is called as {call}. Wrap yours if it needs another form.")
        lines.append(f"If it is meant to refuse such an input, pass may_raise={name}.")

    error = LawError("\n".join(lines))
    error.case = case
    error.law = law
    error.expected = fault.expected
    error.draws = draws
    error.call = partial(kind.run, operator, case)
    if isinstance(fault.outcome, Raised) and draws is not None:
        try:
            error.replay()
        except Exception as cause:  # It is the operator's own, and brings its traceback.
            error.__cause__ = cause
    return error
