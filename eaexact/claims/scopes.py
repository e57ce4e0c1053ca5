"""The wording of a scope: which instances a verdict covers, and under which conditions."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from eaexact.errors import LimitError, brief
from eaexact.formulas.domains import Domain
from eaexact.values.expressions import Expr, Value, symbol, symbols_of, text
from eaexact.wording import Worded, in_words

# A scope is one line. Longer lists than these give way to a count.
MAX_VALUES_WIDTH = 40
MAX_ROWS_WIDTH = 60
MAX_COUNTEREXAMPLE_WIDTH = 200  # For each value. It is wide, as the reader needs to see it.


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def placed(instance: dict[str, str], message: str) -> str:
    """The message, after the instance that it is about."""
    shown = {name: brief(in_words(x), MAX_COUNTEREXAMPLE_WIDTH) for name, x in instance.items()}
    words = ", ".join(f"{name}={quoted[1:-1]}" for name, quoted in shown.items())
    return f"{words}: {message}" if words else message


def describe(instances: list[dict[str, str]], drawn: bool) -> str:
    """The instances in a few words, which never name one that is not among them.

    >>> describe([{"n": "1"}, {"n": "2"}, {"n": "3"}], drawn=False)
    'n=1..3'
    >>> describe([{"n": "2", "k": "0"}, {"n": "3", "k": "1"}], drawn=False)
    '(n,k)=(2,0) (3,1)'
    """
    distinct = list(dict.fromkeys(tuple(instance.items()) for instance in instances if instance))
    if not distinct:
        return ""
    if drawn:
        return f"{len(distinct):,} drawn instances"
    columns: dict[str, dict[str, None]] = {}
    for instance in distinct:
        for name, value in instance:
            columns.setdefault(name, {})[value] = None
    values = {name: _values(list(column)) for name, column in columns.items()}
    words = ", ".join(f"{name}={listed}" for name, listed in values.items() if listed)
    every_combination = len(distinct) == math.prod(map(len, columns.values()))
    if every_combination and all(values.values()):
        return words
    rows = " ".join(f"({','.join(in_words(x) for _, x in instance)})" for instance in distinct)
    same_names = all([name for name, _ in instance] == list(columns) for instance in distinct)
    if same_names and len(rows) <= MAX_ROWS_WIDTH:
        return f"({','.join(columns)})={rows}"
    count = counted(len(distinct), "instance")
    return f"{count} within {words}" if words else count


def _values(values: list[str]) -> str | None:
    """One parameter's values, or None if they take too much room."""
    if all(value.isdecimal() and not isinstance(value, Worded) for value in values):
        values = sorted(values, key=int)
        steps = {int(b) - int(a) for a, b in pairwise(values)}
        if len(values) > 2 and steps == {1}:
            return f"{values[0]}..{values[-1]}"
        if len(values) > 5 and len(steps) == 1:
            return f"{values[0]},{values[1]},...,{values[-1]}"
    listed = ",".join(map(in_words, values))
    return listed if len(listed) <= MAX_VALUES_WIDTH else None


def condition_texts(conditions: Iterable[Value]) -> list[str]:
    """That these values are positive, with what they say of a single symbol given as its bounds.

    >>> w = symbol("w")
    >>> condition_texts([w, w - w**2, 1 - w**2])
    ['w > 0', 'w < 1']
    """
    groups: dict[frozenset[str], list[Value]] = {}
    for condition in dict.fromkeys(conditions):
        groups.setdefault(symbols_of(condition), []).append(condition)
    found: list[str] = []
    for names, group in groups.items():
        bounds = _bounds(min(names), tuple(group)) if len(names) == 1 else None
        found += map(condition_text, group) if bounds is None else bounds
    return found


@lru_cache(maxsize=1024)
def _bounds(name: str, conditions: tuple[Value, ...]) -> tuple[str, ...] | None:
    """None unless the conditions come to just an interval with rational ends."""
    try:
        domain = Domain(conditions)
    except LimitError:
        return None
    if domain.rest:
        return None
    low, high = domain.span(symbol(name))
    above = [f"{name} > {low}"] if low > -math.inf else []
    below = [f"{name} < {high}"] if high < math.inf else []
    return (*above, *below)


def condition_text(condition: Value) -> str:
    """That a value is positive, as an inequality.

    >>> from eaexact.values.expressions import symbol
    >>> condition_text(1 - symbol("p"))
    'p < 1'
    """
    if isinstance(condition, Expr) and condition.op == "-":
        larger, smaller = condition.args
        if isinstance(smaller, Expr) and smaller.op == "-" and smaller.args[0] == larger:
            return condition_text(smaller.args[1])  # 1 - p < 1 says that p > 0.
        return f"{text(smaller)} < {text(larger)}"
    return f"{text(condition)} > 0"
