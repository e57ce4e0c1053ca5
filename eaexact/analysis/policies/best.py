"""`best_policy`: from what the user gives to a family of actions, and so to its best policy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from fractions import Fraction
from itertools import islice
from typing import Any

from eaexact.analysis.optimize import PATIENCE, only_symbol, read_span
from eaexact.analysis.policies.actions import Action, Name, Timing, action_at, aligned, needs_values
from eaexact.analysis.policies.policy import Policy
from eaexact.analysis.policies.questions import Family
from eaexact.analysis.policies.tuning import Interval
from eaexact.analysis.symbol_spans import span_of
from eaexact.arithmetic.answers import read_digits
from eaexact.budget import at_most, progress
from eaexact.chains.model import Model, TargetAndCost
from eaexact.driver.driver import Numbers
from eaexact.errors import InputError, LimitError, UnknownWord, brief
from eaexact.paths.user_function import UserFunction, is_function, symbols_read_by
from eaexact.values.expressions import Expr, Numeric, symbol
from eaexact.values.reading import about, read_bindings

MAX_ACTIONS = 100_000  # Building more models takes minutes, and the list may never end.


def best_policy(
    model: Callable[[Name], Model] | Mapping[Name, Model] | Model,
    among: Iterable[Name] | None = None,
    *,
    over: str | Expr | None = None,
    between: Iterable[Numeric] | None = None,
    certify: bool | None = None,
    digits: int | None = None,
    float: bool = False,
    **timing: Any,
) -> Policy:
    """The action for each state that makes the mean time to the target least.

    Each action is a model, and taking it means making one step of that model. The models must have
    one kind of state, one start and one target.

    Args:
        model: A function from an action to its model, a dict of models by name, or one model with
            a symbol whose values are the actions.
        among: The actions. For a dict they are by default its keys.
        over: The symbol; by default the only one.
        between: The ends of a closed interval, as the actions in place of `among`. By default it
            is the symbol's whole range.
        certify: On an interval, True insists on a certified answer, and False on a numerical
            search. By default the search is used only if a certificate is out of quick reach.
        digits: So many certified digits. By default the answer is a fraction if it is rational.
        float: Whether to answer in floats. On an interval that means a search.
        **timing: `until`, `fitness`, `cost` and `count_start`, as for `hitting_time`. With
            `cost="evaluations"`, each action costs the evaluations of its own model.

    >>> import eaexact as ea
    >>> def rls(flips):
    ...     return ea.Plus(ea.OneMax(10), size=1, mutation=ea.FlipExactly(flips))
    >>> ea.best_policy(rls, among=range(1, 11)).mean
    Fraction(10087, 512)
    >>> model = ea.Plus(ea.LeadingOnes(3), size=1, mutation=ea.BitFlip("p"))
    >>> ea.best_policy(model, over="p", between=(0, 1)).policy
    {0: Fraction(1, 1), 1: Fraction(1, 2), 2: Fraction(1, 3)}
    """
    numbers = Numbers(digits=read_digits(digits, float), float=bool(float))
    clock = _read_timing(timing)
    if certify not in (True, False, None):
        raise InputError("certify is True, False or None")
    if isinstance(model, Model) and among is None:
        return _on_interval(_read_interval(model, over, between, clock), numbers, certify)
    if between is not None or certify is not None:
        raise InputError(
            f"{'certify' if between is None else 'between'} goes with an interval",
            "give a model with a symbol, and leave out among",
        )
    actions = _read_actions(model, among, over, clock)
    for action in actions:
        if action.symbols:
            raise needs_values(action.symbols)
    family = Family(aligned(actions), numbers)
    return Policy(family, family.best())


def _read_timing(timing: dict[str, Any]) -> Timing:
    """A user's functions enter once, for all the actions."""
    if "arithmetic" in timing:
        raise InputError("a policy is found exactly, in digits or in floats", "drop arithmetic=")
    for name, given in timing.items():
        if name not in TargetAndCost.__annotations__:
            raise UnknownWord("option", name, ["among", "between", *TargetAndCost.__annotations__])
        if is_function(given):
            timing[name] = UserFunction.of(given, name)
    return timing


def _read_actions(
    model: object, among: Iterable[Name] | None, over: str | Expr | None, timing: Timing
) -> list[Action]:
    if isinstance(model, Model):
        name = _read_symbol(model, over, timing)
        return [
            action_at(given, model, read_bindings({name: given}, [name]), timing)
            for given in _read_names(among)
        ]
    if over is not None:
        raise InputError("over names a symbol of one model", "give that model, or leave out over")
    if isinstance(model, Mapping):
        names = _read_names(model if among is None else among)
        for name in names:
            if name not in list(model):
                raise UnknownWord("action", name, map(str, model))
        return [Action.of(name, model[name], timing) for name in names]
    if not callable(model):
        raise InputError(
            f"best_policy cannot make models of {brief(model)}",
            "give a function from an action to a model, a dict of models, or a model with a symbol",
        )
    names = _read_names(among)
    actions = []
    for done, name in enumerate(names):
        progress("building models", done, len(names))
        with about(f"the action {brief(name)}"):
            built = model(name)
        actions.append(Action.of(name, built, timing))
    return actions


def _read_names(among: Iterable[Name] | None) -> list[Name]:
    if isinstance(among, str) or not isinstance(among, Iterable):
        given = "" if among is None else f", not {brief(among)}"
        raise InputError(f"the actions must be listed{given}", "give them as in among=[1, 2, 3]")
    names = list(islice(among.tolist() if hasattr(among, "tolist") else among, MAX_ACTIONS + 1))
    if not names:
        raise InputError("there are no actions to choose among", "give at least one")
    if len(names) > MAX_ACTIONS:
        raise LimitError(f"there are more than {MAX_ACTIONS:,} actions", "give fewer")
    return names


def _read_symbol(model: Model, over: str | Expr | None, timing: Timing) -> str:
    symbols = Action.of(None, model, timing).symbols
    if not symbols or str(over) in symbols_read_by(model):  # A step may read it from outside.
        symbols |= symbols_read_by(model)
    return only_symbol(symbols, over)


def _read_interval(
    model: Model, over: str | Expr | None, between: Iterable[Numeric] | None, timing: Timing
) -> Interval:
    x = symbol(_read_symbol(model, over, timing))
    low, high = span_of(model, x) if between is None else read_span(between)
    if not (isinstance(low, Fraction) and isinstance(high, Fraction)):
        raise InputError(
            f"a policy needs finite ends for {x}, not {low} and {high}", "give a shorter interval"
        )
    return Interval(model, x, low, high, timing)


def _on_interval(interval: Interval, numbers: Numbers, certify: bool | None) -> Policy:
    if (certify and numbers["float"]) or (certify is False and numbers["digits"]):
        raise InputError("a search is in floats, and a certificate is not", "leave out certify")
    family = Family(interval.menu(), numbers, interval)
    insists = certify or numbers["digits"]
    if certify is not False and not numbers["float"]:
        try:
            with nullcontext() if insists else at_most(PATIENCE):
                return Policy(family, family.best())
        except LimitError as refusal:
            if insists:
                raise refusal.at("a search in floats may do, but to certify the policy") from None
    family = family.in_floats()
    return Policy(family, family.best())
