"""Choosing an arithmetic for a user who named none: the strongest promise that comes quickly."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from eaexact import unit_costs
from eaexact.arithmetic.floats import BeyondFloats
from eaexact.budget import OverBudget, at_most
from eaexact.errors import LimitError

R = TypeVar("R")

DEFAULT_DIGITS = 15


def best_affordable(compute: Callable[..., R], exact: bool = True) -> R:
    """`compute(**numbers)`: exact if that is quick, else in digits if that is, else in floats.

    If floats refuse, digits are tried again under the whole limit, since the answer may be past
    the range of floats. Without `exact`, the first try is in digits.

    >>> import eaexact as ea
    >>> model = ea.BoltzmannTournament(size=4, classes=3)
    >>> best_affordable(lambda **numbers: model.hitting_time(**numbers).mean)
    Fraction(192, 103)
    """
    if exact:
        with suppress(LimitError), at_most(unit_costs.SECONDS_FOR_QUICK_EXACT):
            return compute()
    with suppress(LimitError), at_most(unit_costs.SECONDS_FOR_QUICK_DIGITS):
        return compute(digits=DEFAULT_DIGITS)
    try:
        return compute(float=True)
    except LimitError as in_floats:
        try:
            return compute(digits=DEFAULT_DIGITS)
        except LimitError as in_digits:
            raise _joint_refusal(in_floats, in_digits) from None


def _joint_refusal(in_floats: LimitError, in_digits: LimitError) -> LimitError:
    """One refusal for both, in which neither arithmetic suggests the other."""
    if not isinstance(in_floats, BeyondFloats):
        return in_floats
    cure = in_digits.cure
    if isinstance(in_digits, OverBudget) and "floats" in in_digits.instead:
        cure = in_digits.cure_with("ask a smaller question")
    joint = LimitError(f"{in_floats.problem}, and {in_digits.problem}", cure)
    joint.places = in_floats.places
    return joint
