"""What a claim can state. Each comparison adds to the claim's findings, or refutes it.

A side is a number, a Formula, a SymPy expression or a ball; or a law, dict or list of those,
compared entry by entry. Outside a claim a comparison raises unless it is confirmed.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import partial
from itertools import pairwise

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.chains.by_state import StateLaw
from eaexact.chains.hitting import HittingTime
from eaexact.claims.convergence import one_sided_limits
from eaexact.claims.deciding import (
    compare,
    decide,
    decide_each,
    note_identity,
    note_range,
    with_second_opinion,
)
from eaexact.claims.engines import MPMATH, SYMPY, serving
from eaexact.claims.entries import Label, Matching, Operand, Pair, law_behind, located
from eaexact.claims.findings import Doubt, Findings, Refuted, require_all
from eaexact.claims.forms import require_same
from eaexact.claims.handing_over import limit_by_sympy
from eaexact.claims.ranges import require_admitted
from eaexact.claims.recording import comparison, current, show
from eaexact.claims.reductions import require_monotone
from eaexact.claims.relations import (
    AT_LEAST,
    AT_MOST,
    EQUAL,
    GREATER,
    LESS,
    Relation,
    require_within,
)
from eaexact.claims.sides import FLOATS, OWN_ARITHMETIC, Side, side_of
from eaexact.errors import InputError, brief
from eaexact.formulas.regions import On, Region
from eaexact.values.expressions import Expr
from eaexact.values.reading import is_infinite, read_integer, read_value

LATEST_SHOWN = 100  # At later times, exact chances are too long to show.
# Commas part thousands for certain only if there are two of them, or a decimal point as well.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}((,\d{3}){2,}|(,\d{3})+\.\d*)")


@comparison
def equal(
    left: Operand,
    right: Operand,
    *,
    on: On | None = None,
    field: Arithmetic | None = None,
    whole: Iterable[str] = (),
) -> None:
    """The sides are equal: as numbers, or identically in their symbols wherever both hold.

    Args:
        left: A number or a formula, or a law, dict or list of them.
        right: Another. A key that one dict lacks is zero there.
        on: An interval such as "0 < p <= 1", or a list of conditions, where they are equal.
        field: The arithmetic, if a side is one of its bare scalars.
        whole: The names of the symbols that are counts, and take whole values only.

    >>> from eaexact.claims import equal
    >>> equal("(1 - p)^2", "1 - 2*p + p^2")
    confirmed
    """
    compare(EQUAL, left, right, on, field, whole)


@comparison
def less(
    left: Operand,
    right: Operand,
    *,
    on: On | None = None,
    field: Arithmetic | None = None,
    whole: Iterable[str] = (),
) -> None:
    """left < right.

    Args:
        left: A number or a formula, or a law, dict or list of them.
        right: Another.
        on: An interval such as "0 < p <= 1", or a list of conditions. Sides with symbols need it.
        field: The arithmetic, if a side is one of its bare scalars.
        whole: The names of the symbols that are counts, and take whole values only.

    >>> from eaexact.claims import less
    >>> less("p^2", "p", on="0 < p < 1")
    confirmed
    """
    compare(LESS, left, right, on, field, whole)


@comparison
def at_most(
    left: Operand,
    right: Operand,
    *,
    on: On | None = None,
    field: Arithmetic | None = None,
    whole: Iterable[str] = (),
) -> None:
    """left ≤ right.

    Args:
        left: A number or a formula, or a law, dict or list of them.
        right: Another.
        on: An interval such as "0 < p <= 1", or a list of conditions. Sides with symbols need it.
        field: The arithmetic, if a side is one of its bare scalars.
        whole: The names of the symbols that are counts, and take whole values only.

    >>> from eaexact.claims import at_most
    >>> at_most("p*(1 - p)", "1/4", on="0 <= p <= 1")
    confirmed
    """
    compare(AT_MOST, left, right, on, field, whole)


@comparison
def greater(
    left: Operand,
    right: Operand,
    *,
    on: On | None = None,
    field: Arithmetic | None = None,
    whole: Iterable[str] = (),
) -> None:
    """left > right.

    Args:
        left: A number or a formula, or a law, dict or list of them.
        right: Another.
        on: An interval such as "0 < p <= 1", or a list of conditions. Sides with symbols need it.
        field: The arithmetic, if a side is one of its bare scalars.
        whole: The names of the symbols that are counts, and take whole values only.

    >>> from eaexact.claims import greater
    >>> greater("exp(1)", "2.718")
    confirmed
    """
    compare(GREATER, left, right, on, field, whole)


@comparison
def at_least(
    left: Operand,
    right: Operand,
    *,
    on: On | None = None,
    field: Arithmetic | None = None,
    whole: Iterable[str] = (),
) -> None:
    """left ≥ right.

    Args:
        left: A number or a formula, or a law, dict or list of them.
        right: Another.
        on: An interval such as "0 < p <= 1", or a list of conditions. Sides with symbols need it.
        field: The arithmetic, if a side is one of its bare scalars.
        whole: The names of the symbols that are counts, and take whole values only.

    >>> from eaexact.claims import at_least
    >>> at_least([1, "3/2", 2], 1)
    confirmed
    """
    compare(AT_LEAST, left, right, on, field, whole)


@comparison
def increasing(values: Operand, *, on: On | None = None, strictly: bool = True) -> None:
    """A formula rises on an interval, or the entries of a list or dict rise in their order.

    Args:
        values: The formula, or the list or dict.
        on: The interval, for a formula.
        strictly: Whether equal values count against it.

    >>> from eaexact.claims import increasing
    >>> increasing("p/(1 + p)", on="p >= 0")
    confirmed
    """
    _monotone(LESS if strictly else AT_MOST, values, on)


@comparison
def decreasing(values: Operand, *, on: On | None = None, strictly: bool = True) -> None:
    """A formula falls on an interval, or the entries of a list or dict fall in their order.

    Args:
        values: The formula, or the list or dict.
        on: The interval, for a formula.
        strictly: Whether equal values count against it.

    >>> from eaexact.claims import decreasing
    >>> decreasing([3, 2, 2], strictly=False)
    confirmed
    """
    _monotone(GREATER if strictly else AT_LEAST, values, on)


def _monotone(relation: Relation, values: Operand, on: On | None) -> None:
    if isinstance(values, Iterable) and not isinstance(values, str):
        _monotone_entries(relation, law_behind(values), on)
    elif on is None:
        raise InputError("a formula rises or falls on an interval", "give on='0 < p < 1', say")
    else:
        _monotone_function(relation, Region.read(on), side_of(values))


def _monotone_entries(relation: Relation, values: Iterable[Operand], on: On | None) -> None:
    if isinstance(values, Set):
        raise InputError("a set has no order to rise or fall in", "give a list")
    if on is not None:
        raise InputError(
            "with on=, give one formula. To put several in order over an interval, write "
            "less(values[:-1], values[1:], on=...)"
        )
    if isinstance(values, StateLaw) and len(values) < len(values.universe()):
        raise InputError("a law has no place for its states of chance zero", "give a list")
    items = list(values.items() if isinstance(values, Mapping) else enumerate(values))
    if not items:
        raise Doubt("the values are empty, so it compared nothing")
    earlier = {}
    later = {}
    for (key, value), (next_key, next_value) in pairwise(items):
        step = Label(f"{key} to {next_key}")
        earlier[step] = value
        later[step] = next_value
    compare(relation, earlier, later)


def _monotone_function(relation: Relation, on: Region, side: Side) -> None:
    if not side.symbols:
        raise InputError(f"{side} does not depend on {', '.join(on.names)}")
    show("function", side)
    require_admitted(on, side)
    with_second_opinion(partial(require_monotone, relation, on=on), side)
    findings = current().findings
    findings.comparisons += 1
    note_range(findings, on)


@comparison
def close(left: Operand, right: Operand, *, within: str | int | float | Fraction) -> None:
    """Two numbers differ by no more than a tolerance. This is how to compare two balls.

    Args:
        left: A number or a ball, or a law, dict or list of them.
        right: Another.
        within: The greatest absolute difference.

    >>> from eaexact.claims import close
    >>> close("log(2)", "0.693", within="1e-3")
    confirmed
    """
    tolerance = read_value(within)
    if not isinstance(tolerance, Fraction) or tolerance < 0:
        raise InputError(f"within must be a number such as '1e-9', not {brief(within)}")
    findings = current().findings
    pairs = Matching(sparse=True).pairs(left, right)
    decide_each(findings, partial(require_within, tolerance), pairs)
    findings.ranges.add(f"within {within}")


@comparison
def rounds_to(value: Operand, printed: Operand) -> None:
    """The value is within half a unit of the last digit of a printed decimal.

    Args:
        value: A number or a ball, or a dict or list of them.
        printed: The digits as text, in which a last zero counts; or a dict or list of texts.

    >>> from eaexact.claims import rounds_to
    >>> rounds_to("2/3", "0.667")
    confirmed
    """

    def check(pair: Pair) -> None:
        number, half_unit = _read_printed(pair.right)
        side = side_of(pair.left)
        near = partial(require_within, half_unit)
        try:
            decide_each(current().findings, near, Matching().pairs(side, number))
        except Refuted:
            raise Refuted(located(pair.place, f"{side} does not round to {pair.right}")) from None

    require_all(partial(check, pair) for pair in Matching().pairs(value, printed))


def _read_printed(text: Operand) -> tuple[Fraction | Expr, Fraction]:
    """A printed number, and half a unit of its last digit."""
    refusal = InputError(f"give the printed digits as text, such as '1.860', not {brief(text)}")
    if isinstance(text, float):
        raise refusal
    if isinstance(text, str) and "," in text and not _THOUSANDS.fullmatch(text.strip()):
        raise InputError(f"the comma in {brief(text)} may be a decimal mark", "write 1.5 or 1500")
    try:
        decimal = Decimal(text.replace(",", "") if isinstance(text, str) else text)
        last_place = int(decimal.as_tuple().exponent)
    except (InvalidOperation, TypeError, ValueError):
        raise refusal from None
    return read_value(decimal), Fraction(10) ** last_place / 2


@comparison
def same(left: object, right: object) -> None:
    """Two things that are not numbers are equal.

    Args:
        left: A state, a label, or a set, list or dict of such things.
        right: Another. A state or a fraction may be written as text.

    >>> from eaexact.claims import same
    >>> same({"low", "high"}, {"high", "low"})
    confirmed
    """
    require_same(left, right)
    findings = current().findings
    findings.comparisons += 1
    findings.kinds.add("exact")


@comparison
def tends_to(expression: Operand, limit: Operand, **point: str | int | float | Fraction) -> None:
    """The limit as one symbol nears a point, from each side that lies in the domain.

    Args:
        expression: A formula, or a law, dict or list of them.
        limit: What it tends to, which may hold the other symbols.
        **point: The symbol and its point, such as `p=0` or `T="inf"`.

    >>> from eaexact.claims import tends_to
    >>> tends_to("(1 - 1/n)^n", "exp(-1)", n="inf")
    confirmed
    """
    if len(point) != 1:
        raise InputError("tends_to takes one symbol and its point, such as T='inf'")
    ((name, given),) = point.items()
    end = math.inf if is_infinite(given) else read_value(given)
    if isinstance(end, Expr):
        raise InputError(f"{name} must tend to a rational number or to 'inf', not {brief(given)}")
    compared: list[Side] = []
    # A limit that is a number is still a proof, so only the domain of these comparisons counts.
    of_limits: dict[str, Findings] = {}  # by the way in which the point is neared

    def check(pair: Pair) -> None:
        side = side_of(pair.left, pair.fields[0])
        compared.append(side)
        current().second_opinion.confirm(side)
        limits = one_sided_limits(side, name, end) if name in side.symbols else [("", side)]
        for way, found in limits:
            show(f"the limit of {pair.place or side}", found)
            if limit_by_sympy(pair, side, name, end, way):
                continue
            of_way = of_limits.setdefault(way, Findings())
            decide_each(of_way, partial(decide, EQUAL, None), [pair._replace(left=found)])

    require_all(partial(check, pair) for pair in Matching(sparse=True).pairs(expression, limit))
    # SymPy's scalars forget a symbol that cancels, which the first run has seen.
    if serving() != SYMPY and not any(name in side.symbols for side in compared):
        raise InputError(f"the expression does not depend on {name}")
    findings = current().findings
    findings.comparisons += len(compared)
    note_identity(findings, compared, bound=name)
    _note_limit(findings, f"{name} → {given}", of_limits)


def _note_limit(findings: Findings, approach: str, of_limits: dict[str, Findings]) -> None:
    """A limit from one side alone says so, and so does a condition that one side alone needs."""
    ways = [way for way in of_limits if way]
    for way, found in of_limits.items():
        for text in found.domain:
            common = all(text in of_limits[other].domain for other in ways)
            findings.domain.add(text if common else f"{text} {way}".rstrip())
    words = [approach, *ways] if len(ways) == 1 else [approach]
    findings.ranges.add(f"in the limit {' '.join(words)}")


@comparison
def dominates(
    longer: HittingTime, shorter: HittingTime, *, horizon: int | None = None, on: On | None = None
) -> None:
    """Stochastic domination: P(longer > t) ≥ P(shorter > t) for each t.

    Args:
        longer: The hitting time that is said to be longer.
        shorter: The other one.
        horizon: The last t. With none it is for every t, which needs models with no symbol.
        on: An interval, if the models have a symbol.

    >>> import eaexact as ea
    >>> from eaexact.claims import dominates
    >>> slow = ea.Chain([["2/3", "1/3"], [0, 1]], start=0, target=[1]).hitting_time()
    >>> quick = ea.Chain([["1/2", "1/2"], [0, 1]], start=0, target=[1]).hitting_time()
    >>> dominates(slow, quick)
    confirmed
    """
    for time in (longer, shorter):
        if time.numbers.get("float"):
            raise Doubt(FLOATS)
        if time.numbers.get("arithmetic") is not None:
            raise Doubt(OWN_ARITHMETIC)
    findings = current().findings
    findings.ranges.add("every t" if horizon is None else f"t ≤ {horizon}")
    if on or longer.model.symbols or shorter.model.symbols:
        if horizon is None:
            raise Doubt("with a symbol, domination is decided only up to a horizon")
        times = range(read_integer(horizon, "horizon") + 1)
        labels = [Label(f"t = {t}") for t in times]
        ours = dict(zip(labels, longer.survival(times), strict=True))
        theirs = dict(zip(labels, shorter.survival(times), strict=True))
        compare(AT_LEAST, ours, theirs, on)
        return
    found = longer.dominates(shorter, horizon)
    t = found.time
    if t is not None and horizon is None:
        if found.holds is not False:
            raise Doubt(f"from t = {t} on, the tails were not told apart")
        if t > LATEST_SHOWN:
            raise Refuted(f"at t = {t}, P(T > t) is the smaller for the time said to be longer")
    if t is not None:
        a = side_of(longer.survival(t))
        b = side_of(shorter.survival(t))
        if found.holds is not False:
            raise Doubt(f"at t = {t}, the digits of {a} and {b} do not tell them apart")
        current().second_opinion.confirm(a)
        current().second_opinion.confirm(b)
        raise Refuted(f"at t = {t}, P(T > t) is {a} < {b}")
    findings.comparisons += 1 if found.horizon is None else found.horizon + 1
    certified = longer.numbers.get("digits") or shorter.numbers.get("digits")
    findings.kinds.add("certified" if certified else "exact")
    if certified:
        findings.suited.add(MPMATH)
