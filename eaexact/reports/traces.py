"""The sides that a trace is compared with: exact values, and a simulation."""

import math

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.nested import each
from eaexact.chains.trace_tables import ANSWER, Side
from eaexact.display.cells import SHOWN_DIGITS, Cell, kind_of
from eaexact.models.estimates import Estimate


def beside_exact(approximate: Side, exact: Side) -> dict[str, Side]:
    return {ANSWER: approximate, "exact": exact, "error": each(_error, approximate, exact)}


def _error(value: Cell, truth: Cell) -> Cell:
    """The difference. That of floats keeps only the places that are right in both."""
    if "undefined" in (kind_of(value), kind_of(truth)):
        return UNDEFINED
    error = value - truth
    if not isinstance(error, float) or not (value or truth):
        return error
    magnitude = math.ceil(math.log10(max(abs(value), abs(truth))))
    return round(error, SHOWN_DIGITS - 1 - magnitude) + 0.0  # Adding 0 turns -0.0 into 0.0.


def value_and_error(estimate: Estimate | Cell) -> tuple[Cell, Cell]:
    """Both rounded to two digits of the standard error. A blank or UNDEFINED stands for both."""
    if not isinstance(estimate, Estimate):
        return estimate, estimate
    places = 1 - math.floor(math.log10(estimate.error)) if estimate.error else SHOWN_DIGITS
    return round(estimate.value, places), round(estimate.error, places)


def simulated_sides(estimates: Side) -> dict[str, Side]:
    return {
        "simulated": each(lambda estimate: value_and_error(estimate)[0], estimates),
        "standard error": each(lambda estimate: value_and_error(estimate)[1], estimates),
    }
