"""The table of what can be asked by name: by `--show`, `sweep`, `optimize` and the test vectors.

A new quantity is a function and a row, both of which can go in this file. The function gets a
hitting time, a trace or a model:

    Quantity("dispersion", "variance over mean", "time", "number", get=_dispersion)

Let it compute by `time.from_moments(statistic)` or `trace.expect(function)`. It then holds in every
arithmetic, with all its digits. Arithmetic on finished answers promises less: a difference of
floats may cancel, and the root of a fraction is a plain float.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, TypeAlias

from eaexact.chains import stationary
from eaexact.chains.protocol import MarkovChain
from eaexact.driver.driver import AnyModel
from eaexact.errors import InputError

# A hitting time and a trace look up here how to show themselves, so their classes lie above.
AnyTime: TypeAlias = Any
AnyTrace: TypeAlias = Any

Subject = Literal["time", "trace", "model"]
Shape = Literal["number", "function", "by time", "by state", "by type"]
Times = int | Iterable[int]


@dataclass(frozen=True)
class Quantity:
    """One thing that can be asked.

    Attributes:
        name: What users call it.
        meaning: The same in words, for a heading or an axis.
        of: What it is asked of: a hitting time, a trace, or the model itself.
        shape: One number, a function of a new symbol, or a number for each time, state or type.
            A trace has an entry of this shape for each generation.
        get: How to get it, if it is not the member `name` of the hitting time or the trace. For a
            quantity of the model, this is a function `(model, **numbers)`.
        from_each: The member of a hitting time that has it from every state, if there is one.
        entry: What to call each number of a quantity by state.
        maximized: Whether more is better, so that an optimum is a maximum.
        whole: Whether it is a whole number. Then it is no formula, and cannot be optimized.
        in_vectors: Whether test vectors list it, if it is one number of the time or the model.

    >>> import eaexact as ea
    >>> coin = ea.Chain([["1/2", "1/2"], [0, 1]], target=1)
    >>> QUANTITIES["mean"].ask(coin)
    Fraction(2, 1)
    >>> QUANTITIES["success"].ask(coin, at=2)
    Fraction(3, 4)
    """

    name: str
    meaning: str
    of: Subject
    shape: Shape
    get: Callable[..., Any] | None = None
    from_each: str | None = None
    entry: str = "probability"
    maximized: bool = False
    whole: bool = False
    in_vectors: bool = True

    @property
    def needs_times(self) -> bool:
        return self.of == "trace" or self.shape == "by time"

    def ask(self, model: AnyModel, at: Times | None = None, **options: Any) -> Any:
        """Its value for a model. The options are those of `hitting_time`, or of `trace`."""
        if self.needs_times != (at is not None):
            need = "needs a" if at is None else "takes no"
            raise InputError(f"the quantity {self.name} {need} generation")
        if self.of == "trace" and at is not None:
            return self.of_trace(model.trace(at, **options))
        return self.of_time(model.hitting_time(**options), at)

    def of_time(self, time: AnyTime, at: Times | None = None) -> Any:
        """Its value for a hitting time, or for that time's model. One time serves many
        quantities, which then share their work."""
        if self.of == "model":
            assert self.get is not None, "a quantity of the model must say how to get it"
            return self.get(time.model, **time.numbers)
        value = getattr(time, self.name) if self.get is None else self.get(time)
        return value(at) if self.shape == "by time" else value

    def of_trace(self, trace: AnyTrace) -> Any:
        return trace.table(self.name)[self.name] if self.get is None else self.get(trace)


def _generating_function(time: AnyTime) -> Any:
    """In the first of z, z_, z__, ... that is not a symbol of the model."""
    candidates = ("z" + "_" * i for i in count())
    return time.generating_function(next(z for z in candidates if z not in time.model.symbols))


def _spectral_gap(model: MarkovChain, **numbers: Any) -> Any:
    from eaexact.chains import mixing  # It is loaded on use, so that commands start quickly.

    return mixing.spectral_gap(model, **numbers)


def _mixing_time(model: MarkovChain, **numbers: Any) -> Any:
    from eaexact.chains import mixing

    return mixing.mixing_time(model, **numbers)


_ROWS = (
    Quantity("mean", "mean time", "time", "number", from_each="means"),
    Quantity("variance", "variance of the time", "time", "number", from_each="variances"),
    Quantity(
        "probability", "probability", "time", "number", from_each="probabilities", maximized=True
    ),
    Quantity(
        "conditional_mean",
        "conditional mean time",
        "time",
        "number",
        from_each="conditional_means",
        in_vectors=False,
    ),
    Quantity(
        "conditional_variance",
        "conditional variance of the time",
        "time",
        "number",
        in_vectors=False,
    ),
    Quantity("median", "median time", "time", "number", whole=True, in_vectors=False),
    Quantity(
        "escape_rate",
        "long-run chance of arriving in a generation",
        "time",
        "number",
        maximized=True,
        in_vectors=False,
    ),
    Quantity(
        "spectral_gap",
        "spectral gap",
        "model",
        "number",
        get=_spectral_gap,
        maximized=True,
        in_vectors=False,
    ),
    Quantity(
        "mixing_time",
        "generations until every start is within 1/4 of the stationary law",
        "model",
        "number",
        get=_mixing_time,
        whole=True,
        in_vectors=False,
    ),
    Quantity("generating_function", "E[z^T]", "time", "function", get=_generating_function),
    Quantity("cdf", "P(T ≤ t)", "time", "by time"),
    Quantity("pmf", "P(T = t)", "time", "by time"),
    Quantity("survival", "P(T > t)", "time", "by time"),
    Quantity("absorption", "the state in which the target is first met", "time", "by state"),
    Quantity(
        "visits",
        "expected generations in each state before arrival",
        "time",
        "by state",
        entry="visits",
    ),
    Quantity(
        "stationary",
        "the long-run share of time in each state, ignoring the target",
        "model",
        "by state",
        get=stationary.law,
    ),
    Quantity("success", "chance that the target was met", "trace", "number", maximized=True),
    Quantity("best", "expected best fitness", "trace", "number", maximized=True),
    Quantity("proportions", "expected share", "trace", "by type"),
    Quantity("pressure", "selection pressure", "trace", "by type"),
    Quantity("selected", "chance of selection", "trace", "by type"),
    Quantity("law", "probability", "trace", "by state"),
)
QUANTITIES = {quantity.name: quantity for quantity in _ROWS}


def quantities(
    *of: Subject, shape: Shape | None = None, whole: bool | None = None
) -> dict[str, Quantity]:
    """The rows that match all that is given, by name, in the table's order.

    >>> list(quantities("trace", shape="number"))[:2]
    ['success', 'best']
    """
    return {
        name: quantity
        for name, quantity in QUANTITIES.items()
        if (not of or quantity.of in of)
        and shape in (None, quantity.shape)
        and whole in (None, quantity.whole)
    }
