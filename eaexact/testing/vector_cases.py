"""How one case of each kind of operator is written in a file of test vectors.

An outcome is text. Its *parts* are separated by spaces, and if it holds several lists, such as two
permutations, those are separated by " | ". Commas are left to CSV.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np

from eaexact.arithmetic.answers import Ball, Exact
from eaexact.errors import InputError, brief
from eaexact.files.json_answers import Json, with_floats
from eaexact.testing.comparing import without_order
from eaexact.testing.kinds.children import TwoParents
from eaexact.testing.kinds.crossovers import Crossovers
from eaexact.testing.kinds.functions import Functions
from eaexact.testing.kinds.generations import Generations
from eaexact.testing.kinds.kind import AnyKind
from eaexact.testing.kinds.mutations import MatrixMutations, Mutations
from eaexact.testing.kinds.orders import OrderCrossovers, OrderMutations
from eaexact.testing.kinds.selections import Selections
from eaexact.testing.kinds.steps import Steps
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.testing.reals.binomial import BinomialCrossovers
from eaexact.values.expressions import Value, symbols_of, to_arb

Entry = dict[str, Any]  # An object of the file.

BETWEEN_LISTS = " | "


class Form(NamedTuple):
    """All that is written of a case but its laws."""

    operator: str
    given: Entry
    parts: str  # This says what an outcome is made of.
    ordered: bool = True
    bits: int | None = None  # This is the length of each part, if those are bit strings.


def _as_json(value: Any) -> Json:
    """A number that JSON cannot hold exactly is text, such as "1/3", "inf" or "nan"."""
    if isinstance(value, np.ndarray | np.generic):
        return _as_json(value.tolist())
    if isinstance(value, list | tuple | range):
        return list(map(_as_json, value))
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Fraction | Decimal):
        return int(value) if value == int(value) else str(value)
    if value is None or isinstance(value, int | str):
        return value
    raise InputError(f"{brief(value)} cannot be written in JSON", "use numbers, text and lists")


def _rate(value: Value | None) -> Entry:
    if value is None or symbols_of(value):  # The law will refuse a symbol.
        return {}
    exact = isinstance(value, Fraction)
    return {"rate": with_floats(value if exact else Ball.around(to_arb(value), 14))}


@singledispatch
def form_of(kind: AnyKind, case: Any) -> Form:
    name = type(kind.reference).__name__
    raise InputError(
        f"test vectors list every outcome, and those of {name} are real numbers",
        "test it in Python with assert_law, on a function that calls your program",
    )


@form_of.register
def _(kind: Selections, case: Any) -> Form:
    fitness, count = case
    given = {"fitness": _as_json(fitness), "count": count}
    if kind.minimise:
        given["minimise"] = True
    return Form("selection", given, "places", kind.ordered)


@form_of.register
def _(kind: Mutations, case: str) -> Form:
    given = {"parent": case, **_rate(kind.reference.independent_rate(len(case)))}
    return Form("mutation", given, "bit strings", bits=len(case))


@form_of.register
def _(kind: MatrixMutations, case: int) -> Form:
    return Form("mutation", {"parent": case}, "types")


@form_of.register
def _(kind: Crossovers, case: Any) -> Form:
    given = {"parents": list(case), **_rate(getattr(kind.reference, "rate", None))}
    return Form("crossover", given, "bit strings", ordered=False, bits=len(case[0]))


@form_of.register
def _(kind: OrderMutations, case: Any) -> Form:
    return Form(kind.name, {"parent": _as_json(case[0]), **_rate(kind.reference.rate)}, "values")


@form_of.register
def _(kind: OrderCrossovers, case: Any) -> Form:
    given = {"parents": _as_json(case), **_rate(kind.reference.rate)}
    return Form(kind.name, given, "lists", ordered=False)


@form_of.register
def _(kind: BinomialCrossovers, case: Any) -> Form:
    given = {"parents": _as_json(case), **_rate(kind.reference.rate)}
    return Form("binomial crossover", given, "lists")


@form_of.register
def _(kind: Functions, case: Any) -> Form:
    nested = any(map(_holds_lists, next(kind.laws(case))))
    given = dict(zip(kind.arguments, _as_json(case), strict=True))
    return Form("function", given, "lists" if nested else "values")


@form_of.register
def _(kind: Generations, case: Any) -> Form:
    bits = None if kind.counts_ones else kind.bits
    plain_parts = "numbers of ones" if kind.counts_ones else "types"
    given = {"population": list(map(kind.shown, case))}
    return Form("generation", given, "bit strings" if bits else plain_parts, False, bits)


@form_of.register
def _(kind: Steps, case: Any) -> Form:
    return Form("generation", {"state": with_floats(case)}, "states")


def _holds_lists(outcome: Outcome) -> bool:
    return isinstance(outcome, tuple) and any(isinstance(part, tuple) for part in outcome)


def plain_part(text: str) -> str:
    """One spelling for each number, and 1 and 0 for true and false. Any other word stays.

    >>> [plain_part(text) for text in ("2.50", "-0", "1e3", "True", "Infinity", "left")]
    ['2.5', '0', '1000', '1', 'inf', 'left']
    """
    if text.removeprefix("-").isdigit() and text != "-0":  # Bits may have zeros in front.
        return text
    try:
        number = float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        return text
    return str(int(number)) if number.is_integer() else str(number)


def joined(lists: Iterable[Iterable[str]], ordered: bool) -> str:
    """The text of an outcome of "values" or "lists"."""
    texts = [" ".join(map(plain_part, parts)) for parts in lists]
    return BETWEEN_LISTS.join(texts if ordered else sorted(texts))


def _word(part: Outcome) -> str:
    if isinstance(part, Fraction):
        return str(float(part))
    if isinstance(part, int | float) or (isinstance(part, str) and part.replace("_", "").isalnum()):
        return str(part)
    raise InputError(
        f"an outcome holds {brief(part)}, which vectors cannot write",
        "return numbers or single words, alone, in a list, or in a list of lists",
    )


def _written(outcome: Outcome, form: Form) -> str:
    parts = outcome if isinstance(outcome, tuple) else (outcome,)
    if form.parts not in ("values", "lists"):
        return " ".join(map(str, parts))
    lists = parts if _holds_lists(outcome) else (parts,)
    words = (map(_word, one if isinstance(one, tuple) else (one,)) for one in lists)
    return joined(words, form.ordered)


def _probability(chance: Fraction, rounded: bool) -> Fraction | Ball:
    if not rounded:
        return chance
    # It was rounded to 30 digits twice, and the radius is 100 units in the last of them.
    midpoint = Decimal(f"{Exact.of(chance):.29e}")
    return Ball(midpoint, Decimal(f"1e{midpoint.adjusted() - 27}"), 27)


def _written_law(law: GradedLaw, form: Form) -> Entry:
    chances = {_written(outcome, form): _probability(p, law.rounded) for outcome, p in law.items()}
    if len(chances) < len(law):
        raise InputError("two outcomes would be written alike", "give all of them one shape")
    return with_floats(chances)


def entry_of(kind: AnyKind, case: Any) -> Entry | None:
    """One case, or None if the reference leaves its law open.

    A crossover's children are written in no order, which leaves no convention to choose. Any other
    right laws are listed as alternatives.
    """
    form = form_of(kind, case)
    laws: Iterable[GradedLaw] = kind.laws(case)
    if isinstance(kind, TwoParents) and not form.ordered:
        laws = [without_order(next(kind.laws(case)))]
    distinct = {tuple(law.items()): law for law in laws}.values()
    if not distinct:
        return None
    first, *others = (_written_law(law, form) for law in distinct)
    return {
        "operator": form.operator,
        "input": form.given,
        "outcome": form.parts,
        **({"bits": form.bits} if form.bits else {}),
        "ordered": form.ordered,
        "law": first,
        **({"alternatives": others} if others else {}),
    }
