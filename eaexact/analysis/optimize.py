"""From a model and a quantity to the best value of a symbol.

The quantity is first asked for as a formula, whose optimum `critical` certifies. If that is out of
reach, `search` solves the model at many points, which proves nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext, suppress
from fractions import Fraction
from functools import partial
from typing import Any

from eaexact.analysis import critical, search
from eaexact.analysis.optimum import Optimum
from eaexact.analysis.symbol_spans import span_of
from eaexact.arithmetic.answers import MAX_DIGITS
from eaexact.budget import at_most, current_limit, limits
from eaexact.chains.quantities import quantities
from eaexact.driver.driver import built_in_arithmetics_only
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.formulas.formula import Formula, lift
from eaexact.formulas.series import read_point
from eaexact.formulas.signs import LINE, Span, sample
from eaexact.paths.user_function import UserFunction, is_function
from eaexact.values.expressions import Expr, Numeric, Value, substitute, symbol, symbols_of
from eaexact.values.reading import read_integer, read_sequence, read_value
from eaexact.values.substitution import substituted

Ask = Callable[..., Any]  # ask(model, **numbers) gives the quantity.
Subject = Any  # A Formula, or anything with `symbols`, `at` and `trace`, as approximations have.

OPTIMIZABLE = quantities(shape="number", whole=False)
PATIENCE = 10  # A search takes over if a step to a certified optimum needs more seconds than this.
FAR = 10**6  # A point stands for an end if it is so many times nearer to it than an inner one is.


def optimize(
    model: Subject,
    over: str | Expr | None = None,
    between: Iterable[Numeric] | None = None,
    *,
    quantity: str | Ask = "mean",
    generation: int | None = None,
    maximize: bool | None = None,
    certify: bool | None = None,
    digits: int = 15,
    **clock: Any,
) -> Optimum:
    """The global optimum of a model's quantity, or of a formula, over its one symbol.

    Args:
        model: A model or a formula.
        over: The symbol; by default the only one.
        between: The ends of a closed interval; by default the symbol's whole range.
        quantity: The name of a number such as "mean" or "success", or a function
            `(model, **numbers)`.
        generation: When a quantity of a trace is taken.
        maximize: By default chances and fitness are maximized, and all else is minimized.
        certify: True insists on a certified optimum, and False on a numerical search. By default
            the search is used only if the formula is slow to get.
        digits: The digits of a certified optimum that is irrational.
        **clock: Options of `hitting_time`, such as `cost`.

    >>> import eaexact as ea
    >>> best = ea.optimize(ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p")))
    >>> best.certified, round(float(best.at), 4)
    (True, 0.5612)
    """
    digits = read_integer(digits, "digits", 1, MAX_DIGITS)
    if not {maximize, certify} <= {True, False, None}:
        raise InputError("maximize and certify are True, False or None")
    if "arithmetic" in clock:
        raise InputError("optimize chooses its own arithmetic", "leave out arithmetic=")
    ask = None
    if not isinstance(model, Formula):
        ask = _asker(model, quantity, generation)
    elif (quantity, generation, clock) != ("mean", None, {}):
        raise InputError("a formula is its own quantity", "give only over, between and maximize")
    name = only_symbol(model.symbols, over)
    span = None if between is None else read_span(between)
    if maximize is None:
        maximize = not callable(quantity) and OPTIMIZABLE[quantity].maximized

    if certify is not False:
        quickly = at_most(PATIENCE)
        try:
            with nullcontext() if certify else quickly, built_in_arithmetics_only():
                formula = lift(ask(model, **clock)) if ask else model
                only_symbol(formula.symbols or [name], name)  # A cost may have brought another.
                x = formula.variable(name) if formula.symbols else symbol(name)
                whole = formula.region.span(x)
                if ask and whole == LINE:  # The answer has not relied on the symbol.
                    whole = span_of(model, x)
                return critical.optimum(formula, x, span or whole, maximize, digits)
        except LimitError:
            if certify:
                raise

    cost = clock.get("cost")
    if is_function(cost):
        clock["cost"] = UserFunction.of(cost, "cost")
    x = symbol(name)
    low, high = span_of(model, x) if ask else model.region.span(x)
    value = partial(_value_at, model, ask, clock, name)
    # One formula holds from low to high. The model may go on, as when two weights change order.
    if span and any(_is_refused(value, point) for point in _beyond(span, (low, high))):
        raise InputError(f"{name} runs from {low} to {high}", "give an interval within that")
    return search.optimum(value, x, span or (low, high), maximize)


def _beyond(span: Span, known: Span) -> Iterator[Fraction]:
    """A point just inside each end of the span that is past the known range. The end itself may
    rightly have no model."""
    inner = sample(span)
    for end, way, known_end in zip(span, (-1, 1), known, strict=True):
        if way * end > way * known_end:
            yield inner + way * FAR if isinstance(end, float) else end + (inner - end) / FAR


def _is_refused(value: search.Evaluate, point: Fraction) -> bool:
    try:
        value(point, float=True)
    except InputError as error:
        return not isinstance(error, LimitError)
    return False


def _value_at(
    model: Subject, ask: Ask | None, clock: dict[str, Any], name: str, point: Value, **numbers: Any
) -> Any:
    """One solve of a search, within its share of the time limit."""
    given = {name: point}
    with limits(seconds=current_limit().seconds / search.SOLVES):
        if ask is None:
            return model.at(given, **numbers)
        costs = {key: _substituted(cost, given) for key, cost in clock.items()}
        found = ask(model.at(given), **costs, **numbers)
    if getattr(found, "symbols", None) or getattr(found, "free_symbols", None):
        raise InputError(
            f"the quantity still holds a symbol, since a search puts {name} into the model only",
            "optimize the formula itself",
        )
    return found


def _substituted(cost: object, given: dict[str, Value]) -> object:
    """A cost may depend on the symbol too, as a value or as a function. Other options stay."""
    if isinstance(cost, UserFunction):
        return substituted(cost, given)
    with suppress(InputError):
        value = read_value(cost)
        if not symbols_of(value).isdisjoint(given):
            return substitute(value, given)
    return cost


def _asker(model: Subject, quantity: str | Ask, generation: int | None) -> Ask:
    """The request is checked here, since a search would take an error for a point with no value."""
    if not (hasattr(model, "trace") and hasattr(model, "symbols")):
        raise InputError(f"optimize takes a model with a symbol, or a formula, not {brief(model)}")
    if callable(quantity):
        if generation is not None:
            name = getattr(quantity, "__name__", quantity)
            raise InputError(f"the quantity {name} takes no generation")
        return quantity
    if str(quantity) not in OPTIMIZABLE:
        raise UnknownWord("quantity", quantity, OPTIMIZABLE)
    row = OPTIMIZABLE[quantity]
    if row.of != "trace" and not hasattr(model, "hitting_time"):
        raise InputError(f"this model has no {quantity}", "give another quantity")
    if row.needs_times != (generation is not None):
        need = "needs a" if generation is None else "takes no"
        raise InputError(f"the quantity {quantity} {need} generation")
    at = None if generation is None else read_integer(generation, "generation")
    return partial(row.ask, at=at)


def only_symbol(symbols: Collection[str], over: str | Expr | None) -> str:
    if not symbols:
        raise InputError(
            "there is no symbol to optimize over", "give a parameter a name, as in mutation_rate=p"
        )
    name = min(symbols) if over is None else str(over)
    if name not in symbols:
        raise UnknownWord("symbol", name, sorted(symbols))
    others = sorted(set(symbols) - {name})
    if others:
        raise InputError(f"only {name} is optimized", f"give {', '.join(others)} a value")
    return name


def read_span(between: Iterable[Numeric]) -> Span:
    ends = [read_point(end, "an end of the interval") for end in read_sequence(between, "between")]
    if len(ends) != 2 or ends[0] >= ends[1]:
        shown = ", ".join(map(str, ends))
        raise InputError(f"an interval is a low end and a higher one, not {brief(shown)}")
    return ends[0], ends[1]
