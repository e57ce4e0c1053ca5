"""The leading terms of a sequence, conjectured from its values.

Suppose that f(n) = c_1 t_1(n) + ... + c_m t_m(n) + lower terms. A fit of the named terms alone
would be spoilt by the lower ones. So those are fitted too, a power of n at a time, by interpolation
at the largest sizes. If the expansion is right, each further power gains digits, until rounding or
the small sizes set a floor. If a term is missing, the coefficients only drift.

A coefficient's error is judged by how far it moves when the last power is dropped or one more is
added, and when the smallest sizes stand in for the largest. Where those moves shrink slowly, as
when a lower term is of another kind than was fitted, the moves that are still to come are counted
too. That is evidence and no proof, so the result is a conjecture.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from flint import arb, arb_mat

from eaexact.analysis.constants import name_of
from eaexact.arithmetic.answers import LARGEST_FLOAT, SMALLEST_FLOAT, Ball
from eaexact.budget import progress
from eaexact.display.plots import Axes, Curve, FileName, Panel, show
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.values.expressions import (
    ONE,
    Expr,
    Numeric,
    Value,
    apply,
    sign,
    substitute,
    symbols_of,
    text,
    to_arb,
)
from eaexact.values.precision import precision
from eaexact.values.reading import about, read_integer, read_list, read_value

BITS = 1000  # Interpolation cancels digits, and this leaves hundreds.
FLOAT_ERROR = 1e-12  # This is the relative error that answers in floats promise.
MOST_UNKNOWNS = 40  # More terms than these add no digit that a float could show.
LEAST_POWERS = 3  # Fewer lower powers could not show whether the coefficients settle.
LEAST_GAIN = 100  # The lower terms must cut the error by this factor, or the fit only drifts.
MARGIN = 2  # An error is taken to be so many times the movement that was seen.
SLOWEST_RATIO = 0.95  # Moves that shrink more slowly, or that grow, are taken to shrink so.
ROUNDING_SLACK = 10  # An error within so many radii of its coefficient may be rounding alone.
MOST_DIGITS = 15


class Order(NamedTuple):
    """How a term grows: as base^n · n^power · log(n)^logs. Orders compare as their terms do."""

    base: Value
    power: Fraction
    logs: Fraction

    def times(self, other: Order) -> Order:
        return Order(self.base * other.base, self.power + other.power, self.logs + other.logs)

    def raised(self, exponent: Fraction) -> Order:
        return Order(apply("^", self.base, exponent), self.power * exponent, self.logs * exponent)

    def at(self, n: int) -> arb:
        size = arb(n)
        return to_arb(self.base) ** n * size ** to_arb(self.power) * size.log() ** to_arb(self.logs)


CONSTANT = Order(ONE, Fraction(0), Fraction(0))


@dataclass(frozen=True)
class Asymptotics:
    """A conjectured expansion, as `asymptotics` gives it.

    Attributes:
        terms: The terms, as they were named.
        coefficients: One for each term, with only the digits that have settled.
        errors: How far off each coefficient may be, as far as the fits show.
        constants: For each coefficient, a simple constant that its digits support, or None.
        sizes: The sizes whose values were fitted.
        largest: The term that grows fastest.
        ratios: For each size, the value divided by that term.
        residuals: For each size, what the named terms leave of that ratio.

    >>> import eaexact as ea
    >>> found = ea.asymptotics(lambda n: n * (n + 1) // 2, range(2, 12), terms=["n^2", "n"])
    >>> found.coefficients, found.constants
    ([0.5, 0.5], ['1/2', '1/2'])
    """

    terms: list[str]
    coefficients: list[float]
    errors: list[float]
    constants: list[str | None]
    sizes: list[int]
    largest: str
    ratios: list[float]
    residuals: list[float]

    def plot(
        self,
        quantity: str | None = None,
        *,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw the values beside the expansion, both divided by the largest term.

        Args:
            quantity: "ratio", which is the default, or "residual" for the distance between the two.
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: What goes before each curve's name in the legend.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> import eaexact as ea
        >>> ea.asymptotics(lambda n: n * n + n, range(2, 12), terms=["n^2"]).plot().get_ylabel()
        'f(n) / (n^2)'
        """
        divided = "" if self.largest == "1" else f" / ({self.largest})"
        if quantity == "residual":
            curve = Curve("", self.sizes, map(abs, self.residuals))
            panel = Panel("n", f"|f(n) - expansion|{divided}", [curve], log=any(self.residuals))
        elif quantity in (None, "ratio"):
            fitted = [ratio - rest for ratio, rest in zip(self.ratios, self.residuals, strict=True)]
            curves = [
                Curve("computed values", self.sizes, self.ratios, "o"),
                Curve("conjectured expansion", self.sizes, fitted, "-"),
            ]
            panel = Panel("n", f"f(n){divided}", curves)
        else:
            raise UnknownWord("quantity", quantity, ["ratio", "residual"])
        return show(panel, ax, label, save)

    def __str__(self) -> str:
        written = ""
        for term, number, error, constant in zip(
            self.terms, self.coefficients, self.errors, self.constants, strict=True
        ):
            if constant is not None:
                written += f" + {constant}" if constant.isalnum() else f" + ({constant})"
            elif number == 0:  # No digit has settled, which a bare 0 would hide.
                written += f" + (0 ± {10 * error:.0e})"
            else:
                written += f" {'-' if number < 0 else '+'} {abs(number):.{MOST_DIGITS}g}"
            written += "" if term == "1" else f"*{term}"
        evidence = f"from {len(self.sizes)} sizes up to {self.sizes[-1]}"
        return f"Conjecture, {evidence}: {written.removeprefix(' +').strip()} + lower terms"

    __repr__ = __str__


class _Fit(NamedTuple):
    coefficients: list[arb]
    errors: list[arb]
    drifts: list[arb]  # These are the errors that the midpoints show, with no bound on rounding.


def asymptotics(
    f: Callable[[int], Numeric | Ball], sizes: Iterable[int], terms: Sequence[Numeric]
) -> Asymptotics:
    """Fit the leading terms of f(n) for large n. The result is a conjecture.

    It is refused, with no numbers, if the coefficients do not settle, as when a term is missing.

    Args:
        f: It takes a size, and returns an exact number, a ball or a float. Ask it for 30 digits or
            more, since the fit uses many of them up.
        sizes: Whole numbers from 2 on. About fifteen that are spread widely serve well.
        terms: Products of powers of n and log(n), and of c^n, such as "n*log(n)". Every term
            between the largest and the smallest must be named, and lower ones are added.

    >>> from fractions import Fraction
    >>> import eaexact as ea
    >>> harmonic = lambda n: sum(Fraction(1, k) for k in range(1, n + 1))
    >>> ea.asymptotics(harmonic, range(20, 220, 20), terms=["log(n)", "1", "1/n"])
    Conjecture, from 10 sizes up to 200: 1*log(n) + γ + (1/2)*1/n + lower terms
    """
    if not callable(f):
        raise InputError(f"asymptotics needs a function of the size, not {brief(f)}")
    named = _read_terms(terms)
    orders = [_order_of(term) for term in named]
    if len(set(orders)) < len(orders):
        raise InputError("two of the terms grow alike", "leave one out")
    ns = sorted({read_integer(n, "a size", 2) for n in read_list(sizes, "sizes")})
    powers = _lower_powers(orders, min(len(ns) - 1, MOST_UNKNOWNS) - len(orders))
    if len(powers) < LEAST_POWERS:
        enough = _lower_powers(orders, MOST_UNKNOWNS)[:LEAST_POWERS]
        needed = len(orders) + sum(map(len, enough)) + 1
        raise InputError(f"{len(ns)} sizes are too few for these terms", f"give {needed} or more")
    answers: list[Numeric | Ball] = []
    for n in ns:
        progress("computing values", len(answers), len(ns))
        answers.append(f(n))
    with precision(BITS):
        values = [_ball(answer, n) for answer, n in zip(answers, ns, strict=True)]
        columns = [[to_arb(_at(term, n)) for n in ns] for term in named]
        fit = _settled(list(_fits(columns, powers, ns, values)), orders.index(min(orders)))
        pairs = list(zip(fit.coefficients, fit.errors, strict=True))
        if any(abs(c) > e and not SMALLEST_FLOAT < abs(c) < LARGEST_FLOAT for c, e in pairs):
            raise LimitError("a coefficient is past the range of floats", "scale its term")
        largest = orders.index(max(orders))
        scales = columns[largest]
        fitted = (
            arb_mat([[number.mid() for number in fit.coefficients]]) * arb_mat(columns)
        ).entries()
        return Asymptotics(
            terms=[text(term) for term in named],
            coefficients=[_rounded(float(number), float(error)) for number, error in pairs],
            errors=[float(error) for error in fit.errors],
            constants=[name_of(number.mid(), error) for number, error in pairs],
            sizes=ns,
            largest=text(named[largest]),
            ratios=[float(value / scale) for value, scale in zip(values, scales, strict=True)],
            residuals=[float((v - f) / s) for v, f, s in zip(values, fitted, scales, strict=True)],
        )


def _read_terms(terms: Sequence[Numeric]) -> list[Value]:
    with about("terms"):
        named = [read_value(term) for term in read_list(terms, "terms")]
    if not named:
        raise InputError("no term was named", 'give some, such as ["n*log(n)", "n"]')
    names = frozenset().union(*map(symbols_of, named))
    if len(names) > 1:
        raise InputError(f"the terms hold the symbols {', '.join(sorted(names))}", "use only n")
    if any(sign(term) == 0 for term in named):
        raise InputError("a term is zero", "leave it out")
    return named


def _order_of(term: Value) -> Order:
    if not isinstance(term, Expr) or not term.symbols:
        return CONSTANT
    first, last = term.args[0], term.args[-1]
    if term.op == "symbol":
        return CONSTANT._replace(power=ONE)
    if term.op == "log" and first.op == "symbol":
        return CONSTANT._replace(logs=ONE)
    if term.op == "exp" and _is_multiple_of_n(first):
        return CONSTANT._replace(base=_at(term, 1))
    if term.op == "^" and isinstance(last, Fraction):
        return _order_of(first).raised(last)
    if term.op == "^" and not symbols_of(first) and _is_multiple_of_n(last):
        return CONSTANT._replace(base=_at(term, 1))
    if term.op in ("*", "/"):
        return _order_of(first).times(_order_of(last).raised(ONE if term.op == "*" else -ONE))
    raise InputError(
        f"the growth of {brief(text(term))} is not known",
        "write each term as a product of powers of n and log(n), and of c^n",
    )


def _is_multiple_of_n(exponent: Expr) -> bool:
    return _order_of(exponent) == CONSTANT._replace(power=ONE)


def _lower_powers(orders: Sequence[Order], room: int) -> list[list[Order]]:
    """Terms below all the named ones, by falling power of n, for as long as there is room.

    The powers fall in steps that reach every named power. Each comes with the powers of log(n) up
    to the highest that is named.
    """
    least = min(orders)
    step = Fraction(1, math.lcm(*(order.power.denominator for order in orders)))
    named_logs = {order.logs for order in orders}
    logs = sorted({*named_logs, *map(Fraction, range(math.floor(max(named_logs)) + 1))})
    powers: list[list[Order]] = []
    for steps in count():
        every = (Order(least.base, least.power - steps * step, each) for each in logs)
        lower = [order for order in every if order < least]
        room -= len(lower)
        if room < 0:
            break
        if lower:
            powers.append(lower)
    return powers


def _at(term: Value, n: int) -> Value:
    return substitute(term, dict.fromkeys(symbols_of(term), Fraction(n)))


def _ball(answer: Numeric | Ball, n: int) -> arb:
    """One value, with a radius that covers its rounding."""
    if isinstance(answer, Ball):
        return answer.to_arb()
    if isinstance(answer, float) and math.isfinite(answer):
        return arb(answer) * arb(1, FLOAT_ERROR)
    with about(f"f({n})"):
        value = read_value(answer)
        if symbols_of(value):
            raise InputError(f"{brief(text(value))} is no number", "give its symbols values")
    return to_arb(value)


def _fits(
    named: list[list[arb]], powers: list[list[Order]], sizes: list[int], values: list[arb]
) -> Iterator[_Fit]:
    """The named coefficients and their movement, with one more lower power each time."""

    def solved(columns: list[list[arb]], rows: range) -> list[arb]:
        matrix = arb_mat([[column[i] for column in columns] for i in rows])
        right = arb_mat([[values[i]] for i in rows])
        try:
            return (matrix.inv() * right).entries()[: len(named)]
        except ZeroDivisionError:
            raise InputError(
                "the terms cannot be told apart at these sizes", "leave out one that repeats others"
            ) from None

    columns = list(named)
    before = solved(columns, range(len(sizes) - len(columns), len(sizes)))
    earlier = [arb("inf")] * len(named)
    for lower in powers:
        fewer = columns
        columns = [*fewer, *([order.at(n) for n in sizes] for order in lower)]
        rows = range(len(sizes) - len(columns), len(sizes))
        found = solved(columns, rows)
        on_smaller = solved(fewer, rows[: len(fewer)])
        moves = [
            max(c - a, c - b, key=arb.abs_upper)
            for c, a, b in zip(found, before, on_smaller, strict=True)
        ]
        drifts = [_error(move.mid(), last.mid()) for move, last in zip(moves, earlier, strict=True)]
        yield _Fit(found, list(map(_error, moves, earlier)), drifts)
        before, earlier = found, moves


def _error(move: arb, earlier: arb) -> arb:
    """Moves that go on shrinking by the ratio r add up to 1/(1 - r) times this one."""
    ratio = (move.abs_lower() / earlier.abs_upper()).mid()
    if not ratio < SLOWEST_RATIO:
        ratio = arb(SLOWEST_RATIO)
    return (MARGIN * move.abs_upper() / (1 - ratio)).upper()


def _confirmed(fit: _Fit, following: _Fit) -> _Fit:
    """A coefficient that turns round hardly moves for one power, however far off it is. So an error
    must also cover the next fit's drift. It covers its own too, as rounding can hide a slow one."""
    return fit._replace(errors=list(map(max, fit.errors, fit.drifts, following.drifts)))


def _settled(fits: list[_Fit], smallest: int) -> _Fit:
    """The best fit, judged by the smallest named term, whose coefficient is the least certain."""
    best = min(map(_confirmed, fits, [*fits[1:], fits[-1]]), key=lambda fit: fit.errors[smallest])
    first, error = fits[0].coefficients[smallest], fits[0].errors[smallest]
    has_gained = any(fit.drifts[smallest] * LEAST_GAIN < fits[0].drifts[smallest] for fit in fits)
    # There is nothing to gain if the first fit already moves only by its rounding, or by less than
    # a float could show. Later fits say nothing of that, as their rounding grows to hide a drift.
    is_whole = error < ROUNDING_SLACK * first.rad() or error * 10**MOST_DIGITS < abs(first)
    pairs = zip(best.coefficients, best.errors, strict=True)
    has_digits = any(abs(c) > LEAST_GAIN * e for c, e in pairs)
    if not ((has_gained or is_whole) and has_digits):
        raise LimitError(
            "these terms do not fit, since their coefficients do not settle",
            "look for a missing term such as log(n), or give larger sizes and more digits",
        )
    return best


def _rounded(number: float, error: float) -> float:
    """With no digit that is finer than the error."""
    places = -math.floor(math.log10(error)) - 1 if error else 1000
    return float(f"{round(number, places):.{MOST_DIGITS}g}") + 0.0  # Adding zero drops a sign.
