"""The path of every comparison: match the entries, decide each pair, and note what was shown.

`decide` chooses the method for one pair of sides. `with_second_opinion` surrounds it with the
checks that do not rest on that method, and a further independent check belongs there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import Any

from eaexact.arithmetic.answers import Ball
from eaexact.arithmetic.protocol import Arithmetic
from eaexact.claims.engines import SYMPY
from eaexact.claims.entries import Matching, Operand, Pair, located
from eaexact.claims.every_size import is_for_every_size, require_for_every_size
from eaexact.claims.findings import Doubt, Findings, Refuted, require_all
from eaexact.claims.handing_over import left_by_sympy, with_mpmath
from eaexact.claims.identities import require_identity
from eaexact.claims.ranges import cure_for, region_text, require_admitted
from eaexact.claims.recording import current, show
from eaexact.claims.reductions import require_throughout
from eaexact.claims.relations import EQUAL, Relation
from eaexact.claims.scopes import condition_texts
from eaexact.claims.sides import Side, side_of
from eaexact.claims.slack import note_slack
from eaexact.errors import InputError
from eaexact.formulas.regions import On, Region
from eaexact.values.ratios import Ratio


def compare(
    relation: Relation,
    left: Operand,
    right: Operand,
    on: On | None = None,
    field: Arithmetic | None = None,
    whole: Iterable[str] = (),
) -> None:
    """Every entry of `left` is in `relation` to its match in `right`."""
    counts = [whole] if isinstance(whole, str) else list(map(str, whole))
    if counts and on is None:
        raise InputError(f"{counts[0]} is to be whole, but no on= gives it a range")
    region = None if on is None else Region.read(on, counts)
    matching = Matching(sparse=relation is EQUAL, edges=region is not None)
    for_every_size: list[Pair] = []
    pairs = _plain(matching.pairs(left, right, (field, field)), for_every_size)
    if relation is EQUAL:
        pairs = left_by_sympy(pairs, on_interval=on is not None)
    require = partial(decide, relation, region)

    def checks() -> Iterator[Callable[[], None]]:
        yield partial(
            decide_each, current().findings, require, pairs, region, relation is not EQUAL
        )
        yield from (partial(_for_every_size, relation, pair, region) for pair in for_every_size)

    require_all(checks())


def _plain(pairs: Iterable[Pair], others: list[Pair]) -> Iterator[Pair]:
    """The pairs without a symbolic drift or a harmonic number. The rest are put in `others`."""
    for pair in pairs:
        if is_for_every_size(pair.left) or is_for_every_size(pair.right):
            others.append(pair)
        else:
            yield pair


def _for_every_size(relation: Relation, pair: Pair, on: Region | None) -> None:
    try:
        require_for_every_size(relation, pair.left, pair.right, on)
    except (Refuted, Doubt) as trouble:
        raise type(trouble)(located(pair.place, trouble)) from None


def decide(relation: Relation, on: Region | None, left: Side, right: Side) -> None:
    names = left.symbols | right.symbols
    if names and relation is EQUAL:
        current().findings.suited.add(SYMPY)
    if not names:
        relation.require(left, right)
    elif on:
        require_admitted(on, left, right)
        require_throughout(relation, left, right, on)
    elif relation is EQUAL:
        require_identity(left, right)
    else:
        name = min(names)
        cure = cure_for(name, f"give one such as on='0 < {name} < 1'")
        raise InputError(f"an inequality in {name} needs an interval", cure)


def with_second_opinion(require: Callable[..., None], *sides: Side) -> None:
    """Decides, with the sides checked against their models: also at the witness, if refuted."""
    second_opinion = current().second_opinion
    for side in sides:
        second_opinion.confirm(side)
    try:
        require(*sides)
    except Refuted as refuted:
        for side, witness in product(sides, refuted.points):
            second_opinion.confirm(side, witness)
        raise


def decide_each(
    findings: Findings,
    require: Callable[[Side, Side], None],
    pairs: Iterable[Pair],
    on: Region | None = None,
    inequality: bool = False,
) -> None:
    """Decides every pair of entries. Together they are general if any has a symbol."""
    compared: list[Side] = []

    def check(pair: Pair) -> None:
        try:
            left, right = _sides_of(pair)
            if left.symbols or right.symbols:
                _show_first(findings, left, right)
            with_second_opinion(partial(with_mpmath, require), left, right)
        except (Refuted, Doubt) as trouble:
            raise type(trouble)(located(pair.place, trouble)) from None
        compared.extend((left, right))
        if inequality and findings.verbose:
            note_slack(findings, pair.place, left, right)

    require_all(partial(check, pair) for pair in pairs)
    if not compared:
        return
    findings.comparisons += len(compared) // 2
    _show_first(findings, compared[0], compared[1])
    if not any(side.symbols for side in compared):
        balls = any(isinstance(side.value, Ball) for side in compared)
        findings.kinds.add("certified" if balls else "exact")
    elif on:
        note_range(findings, on)
    else:
        note_identity(findings, compared)


def _sides_of(pair: Pair) -> tuple[Side, Side]:
    """Listing the terms of a bare scalar is slow, so two that are equal in one field share it."""
    ours, theirs = pair.fields
    left = side_of(pair.left, ours)
    scalars = isinstance(pair.left, Ratio) and isinstance(pair.right, Ratio)
    if scalars and ours is theirs and pair.left == pair.right:
        return left, left
    return left, side_of(pair.right, theirs)


def _show_first(findings: Findings, left: Side, right: Side) -> None:
    """Only the first pair that is shown is kept."""
    if findings.verbose:
        show("first left side", left)
        show("first right side", right)


def note_range(findings: Findings, on: Region) -> None:
    findings.kinds.add("interval")
    findings.ranges.add(f"for all {region_text(on)}")


def note_identity(findings: Findings, sides: list[Side], bound: str = "") -> None:
    """The symbol `bound` is that of a limit, and so is not free."""
    free = frozenset().union(*(side.symbols for side in sides)) - {bound}
    findings.kinds.add("identity" if free else "limit")
    for side in sides:
        if not side.symbols <= findings.symbols.keys():  # Reading a side's terms takes time.
            findings.symbols.add(*sorted(side.occurring - {bound}))
    domains = dict.fromkeys(side.conditions for side in sides)
    findings.domain.add(*condition_texts(condition for each in domains for condition in each))
    for origin in dict.fromkeys(origin for side in sides for origin in side.origins):
        findings.domain.add(*_assumptions(origin))


def _assumptions(x: Any) -> Iterator[str]:
    """What a SymPy symbol assumes. That it is positive is among the conditions already."""
    if x.is_integer:
        yield f"{x} is integer"
    if x.is_negative:
        yield f"{x} is negative"
    elif x.is_nonpositive:
        yield f"{x} is nonpositive"
    elif x.is_nonnegative and not x.is_positive:
        yield f"{x} is nonnegative"
