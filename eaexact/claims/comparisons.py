"""What a claim can state. Each comparison adds to the claim's evidence, or refutes it.

A side is a number, a Formula, a SymPy expression or a ball; or a law, dict or list of those,
compared entry by entry. `on` is an interval such as "0 < p <= 1".
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Set
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from eaexact.arithmetic.answers import UNDEFINED, Ball
from eaexact.arithmetic.formula import Formula
from eaexact.arithmetic.reading import is_infinite, read_integer, read_value
from eaexact.arithmetic.values import Expr
from eaexact.chains.hitting import HittingTime
from eaexact.claims.evidence import Doubt, Evidence, Refuted, recording, show
from eaexact.claims.intervals import Interval, require_all
from eaexact.claims.points import (
    AT_LEAST,
    AT_MOST,
    EQUAL,
    GREATER,
    LESS,
    Relation,
    limits,
    require_identity,
)
from eaexact.claims.reductions import require_monotone, require_throughout
from eaexact.claims.sides import FLOATS, Side, condition_text, located, pairs, side_of
from eaexact.errors import InputError, brief

Decide = Callable[[Side, Side], None]


def equal(left: Any, right: Any, *, on: str | None = None, field: Any = None) -> None:
    """The sides are equal: as numbers, or identically in their symbols wherever both formulas
    hold, or at every point `on` an interval. A key that one dict lacks is zero there.

    Bare scalars of an arithmetic need that arithmetic as `field`.
    """
    _compare(EQUAL, left, right, on, field)


def less(left: Any, right: Any, *, on: str | None = None, field: Any = None) -> None:
    """left < right."""
    _compare(LESS, left, right, on, field)


def at_most(left: Any, right: Any, *, on: str | None = None, field: Any = None) -> None:
    """left ≤ right."""
    _compare(AT_MOST, left, right, on, field)


def greater(left: Any, right: Any, *, on: str | None = None, field: Any = None) -> None:
    """left > right."""
    _compare(GREATER, left, right, on, field)


def at_least(left: Any, right: Any, *, on: str | None = None, field: Any = None) -> None:
    """left ≥ right."""
    _compare(AT_LEAST, left, right, on, field)


def increasing(values: Any, *, on: str | None = None, strictly: bool = True) -> None:
    """A formula rises `on` an interval, or the entries of a list or dict rise in their order."""
    _monotone(LESS if strictly else AT_MOST, values, on)


def decreasing(values: Any, *, on: str | None = None, strictly: bool = True) -> None:
    """A formula falls `on` an interval, or the entries of a list or dict fall in their order."""
    _monotone(GREATER if strictly else AT_LEAST, values, on)


def close(left: Any, right: Any, *, within: Any) -> None:
    """Two numbers, or balls, differ by at most `within`."""
    with recording() as evidence:
        tolerance = read_value(within)
        if not isinstance(tolerance, Fraction) or tolerance < 0:
            raise InputError(f"within must be a number such as '1e-9', not {brief(within)}")
        _each(evidence, partial(_near, tolerance), left, right)
        evidence.note("reach", [f"within {within}"])


def rounds_to(value: Any, printed: Any) -> None:
    """The value is within half a unit of the last digit of a decimal, given as text."""

    def check(place: str, number: Any, text: Any) -> None:
        try:
            decimal = Decimal(text.replace(",", "") if isinstance(text, str) else text)
            half = Fraction(10) ** int(decimal.as_tuple().exponent) / 2
        except (InvalidOperation, TypeError, ValueError):
            decimal = None
        if decimal is None or isinstance(text, float):
            raise InputError(f"give the printed digits as text, such as '1.860', not {brief(text)}")
        try:
            _each(evidence, partial(_near, half), side := side_of(number), decimal)
        except Refuted:
            raise Refuted(located(place, f"{side} does not round to {text}")) from None

    with recording() as evidence:
        entries = pairs(value, printed, (None, None), False)
        require_all(partial(check, *entry[:3]) for entry in entries)


def same(left: Any, right: Any) -> None:
    """Two things that are not numbers, such as lists of states or sets, are equal."""
    with recording() as evidence:
        _refuse_inexact((left, right))
        if left != right:
            raise Refuted(f"{brief(left, 100)} ≠ {brief(right, 100)}")
        evidence.comparisons += 1
        evidence.note("kinds", ["exact"])


def tends_to(expression: Any, limit: Any, **point: Any) -> None:
    """SymPy's limit as one symbol nears a point, such as `p=0` or `T="inf"`, from each side that
    lies in the expression's domain."""
    if len(point) != 1:
        raise InputError("tends_to takes one symbol and its point, such as T='inf'")
    ((name, given),) = point.items()
    end = math.inf if is_infinite(given) else read_value(given)
    if isinstance(end, Expr):
        raise InputError(f"{name} must tend to a rational number or to 'inf', not {brief(given)}")

    def check(place: str, function: Any, wanted: Any, _: Any) -> None:
        compared.append(side := side_of(function))
        for found in limits(side, name, end) if name in side.symbols else [side]:
            show(f"the limit of {place or side}", found)
            _each(Evidence(), partial(_decide, EQUAL, None), found, wanted, place=place)

    compared: list[Side] = []
    with recording() as evidence:
        require_all(
            partial(check, *entry) for entry in pairs(expression, limit, (None, None), True)
        )
        if not any(name in side.symbols for side in compared):
            raise InputError(f"the expression does not depend on {name}")
        evidence.comparisons += len(compared)
        _note_identity(evidence, compared, name)
        evidence.note("reach", [f"in the limit {name} → {given}"])


def dominates(
    longer: HittingTime, shorter: HittingTime, *, horizon: int, on: str | None = None
) -> None:
    """P(longer > t) ≥ P(shorter > t) for every t up to `horizon`."""
    with recording() as evidence:
        if longer.numbers.get("float") or shorter.numbers.get("float"):
            raise Doubt(FLOATS)
        evidence.note("reach", [f"t ≤ {horizon}"])
        if on or longer.model.symbols or shorter.model.symbols:
            times = range(read_integer(horizon, "horizon") + 1)
            places = [_Place(f"t = {t}") for t in times]
            tails = (dict(zip(places, x.survival(times), strict=True)) for x in (longer, shorter))
            at_least(*tails, on=on)
            return
        found = longer.dominates(shorter, horizon)
        if (t := found.time) is not None:
            a, b = (side_of(time.survival(t)) for time in (longer, shorter))
            if found.holds is False:
                raise Refuted(f"at t = {t}, P(T > t) is {a} < {b}")
            raise Doubt(f"at t = {t}, the digits of {a} and {b} do not tell them apart")
        evidence.comparisons += horizon + 1
        certified = longer.numbers.get("digits") or shorter.numbers.get("digits")
        evidence.note("kinds", ["certified" if certified else "exact"])


def _compare(relation: Relation, left: Any, right: Any, on: str | None, field: Any) -> None:
    interval = None if on is None else Interval.read(on)
    with recording() as evidence:
        decide = partial(_decide, relation, interval)
        _each(evidence, decide, left, right, field, relation is EQUAL, interval)


def _decide(relation: Relation, interval: Interval | None, left: Side, right: Side) -> None:
    if not (names := left.symbols | right.symbols):
        relation.require(left, right)
    elif interval:
        interval.require_admitted(left, right)
        require_throughout(relation, left, right, interval)
    elif relation is EQUAL:
        require_identity(left, right)
    else:
        name = min(names)
        raise InputError(f"an inequality in {name} needs an interval, such as on='0 < {name} < 1'")


def _each(
    evidence: Evidence,
    decide: Decide,
    left: Any,
    right: Any,
    field: Any = None,
    sparse: bool = True,
    interval: Interval | None = None,
    place: str = "",
) -> None:
    """Decide every pair of entries. Together they are general if any has a symbol."""
    compared: list[Side] = []

    def check(place: str, a: Any, b: Any, fields: Any) -> None:
        try:
            sides = side_of(a, fields[0]), side_of(b, fields[1])
            if evidence.verbose and any(side.symbols for side in sides):
                show("first left side", sides[0])
                show("first right side", sides[1])
            decide(*sides)
        except (Refuted, Doubt) as trouble:
            raise type(trouble)(located(place, trouble)) from None
        compared.extend(sides)

    entries = pairs(left, right, (field, field), sparse, place)
    require_all(partial(check, *entry) for entry in entries)
    evidence.comparisons += len(compared) // 2
    if any(side.symbols for side in compared):
        if interval:
            _note_interval(evidence, interval)
        else:
            _note_identity(evidence, compared)
    elif compared:
        balls = any(isinstance(side.value, Ball) for side in compared)
        evidence.note("kinds", ["certified" if balls else "exact"])
    if evidence.verbose and compared:
        show("first left side", compared[0])
        show("first right side", compared[1])


def _note_interval(evidence: Evidence, interval: Interval) -> None:
    evidence.note("kinds", ["interval"])
    evidence.note("reach", [f"for all {interval}"])


def _note_identity(evidence: Evidence, sides: list[Side], bound: str = "") -> None:
    free = frozenset().union(*(side.symbols for side in sides)) - {bound}
    evidence.note("kinds", ["identity" if free else "limit"])
    evidence.note("symbols", sorted(free))
    distinct = {side.conditions: None for side in sides}
    evidence.note("domain", map(condition_text, {c: None for group in distinct for c in group}))
    for origin in {origin: None for side in sides for origin in side.origins}:
        words = ("integer", "negative", "nonpositive", *["nonnegative"] * (not origin.is_positive))
        kinds = [word for word in words if origin.assumptions0.get(word)]
        evidence.note("domain", [f"{origin} is {kind}" for kind in kinds[:2]])


def _monotone(relation: Relation, values: Any, on: str | None) -> None:
    if isinstance(values, Iterable) and not isinstance(values, str):
        if isinstance(values, Set):
            raise InputError("a set has no order to rise or fall in: give a list")
        if on is not None:
            raise InputError(
                "with on=, give one formula. To put several in order over an interval, write "
                "less(values[:-1], values[1:], on=...)"
            )
        items = list(values.items() if isinstance(values, Mapping) else enumerate(values))
        steps = {_Place(f"{j} to {k}"): (a, b) for (j, a), (k, b) in pairwise(items)}
        earlier, later = ({key: pair[i] for key, pair in steps.items()} for i in (0, 1))
        _compare(relation, earlier, later, None, None)
        return
    if on is None:
        raise InputError("a formula rises or falls on an interval: give on='0 < p < 1', say")
    interval = Interval.read(on)
    with recording() as evidence:
        if not (side := side_of(values)).symbols:
            raise InputError(f"{side} does not depend on {interval.name}")
        show("function", side)
        interval.require_admitted(side)
        require_monotone(relation, side, interval)
        evidence.comparisons += 1
        _note_interval(evidence, interval)


class _Place(str):
    __repr__ = str.__str__


def _near(tolerance: Fraction, left: Side, right: Side) -> None:
    if left.symbols or right.symbols:
        raise InputError("only numbers can be close: give the symbols values")
    if left.value is UNDEFINED or right.value is UNDEFINED or _infinite(left) or _infinite(right):
        EQUAL.require(left, right)
        return
    (a, b), (c, d) = left.bounds(4096), right.bounds(4096)
    if max(a - d, c - b) > tolerance:
        raise Refuted(f"{left} and {right} are too far apart")
    if max(b - c, d - a) > tolerance:
        raise Doubt(f"{left} and {right} have too few digits to tell how close they are")


def _refuse_inexact(thing: Any) -> None:
    if isinstance(thing, Mapping):
        thing = list(thing.items())
    if isinstance(thing, list | tuple | set | frozenset):
        for item in thing:
            _refuse_inexact(item)
    elif isinstance(thing, Ball | Formula) or getattr(thing, "symbols", None):
        raise InputError("same() compares by form: compare formulas and balls with equal()")
    elif getattr(thing, "free_symbols", None) or hasattr(thing, "tolist") and thing.ndim:
        raise InputError("same() compares by form: compare expressions and arrays with equal()")
    elif isinstance(thing, numbers.Real) and not isinstance(thing, numbers.Rational):
        side_of(thing)  # which doubts all but infinity


def _infinite(side: Side) -> bool:
    return isinstance(side.value, float)
