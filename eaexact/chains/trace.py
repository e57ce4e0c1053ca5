"""`Trace`: quantities by generation.

The law of the state is advanced once through all the generations that are asked for, and each
quantity is read from it. `success` alone comes from the chain that stops at the target.

A reader turns `read`, which gives an observer's law at one generation, into the quantity. A model's
`quantities` say which of the `READERS` it supports. Most new quantities need no reader, since
`expect` and `law_of` take any function of the state.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, Generic, TypeAlias, Unpack

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.caching import cached_property
from eaexact.chains import quick_look
from eaexact.chains.bands import steps as bands
from eaexact.chains.by_state import N, StateLaw, ValueLaw
from eaexact.chains.by_time import by_time
from eaexact.chains.distribution import by_generation
from eaexact.chains.protocol import MarkovChain, State, StateFunction
from eaexact.chains.rowwise import expectation
from eaexact.chains.stored import propagator
from eaexact.chains.trace_tables import ANSWER, Traces, usual_names
from eaexact.chains.transient import Observer, read_times
from eaexact.display.briefly import briefly
from eaexact.display.frames import DataFrame, require_pandas, to_frame
from eaexact.display.notebook import Shown
from eaexact.display.plots import Axes, Curve, FileName, Panel, show
from eaexact.display.table import Table
from eaexact.driver.choosing import best_affordable
from eaexact.driver.driver import Driver, Numbers
from eaexact.errors import InputError, UnknownWord
from eaexact.jobs.copying import Portable
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import Value

# In a trace, N is one number if one generation was asked for, and else a list with one for each.
Laws: TypeAlias = Any  # Likewise this is a dict of probabilities, or a list of such dicts.
Traced: TypeAlias = Any  # A MarkovChain, or any model for which a subclass has a `question`.
Read = Callable[..., Array]  # It is `Propagator.read`, with the vector and the mask filled in.
Reader = Callable[[Read], Any]

UNDERFLOW_SHARE = 1e-250  # Many chances below 1e-280 add nothing to a mean with this share.


class Trace(Shown, Portable, Generic[N]):
    """Quantities by generation, as `Model.trace` gives them.

    Each quantity has an entry for each generation, or is that entry if one generation was asked
    for. All but `success` describe the algorithm as it runs on after the target.

    Args:
        model: The chain.
        generations: One generation, or several. Generation 0 is the start.
        **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

    >>> import eaexact as ea
    >>> ga = ea.GeneticAlgorithm([1, 3], size=2, start="even")
    >>> ga.trace([0, 1]).best
    [Fraction(3, 1), Fraction(23, 8)]
    >>> trace = ga.trace(1)
    >>> trace.success, trace.proportions
    (Fraction(1, 1), [Fraction(1, 4), Fraction(3, 4)])
    >>> trace.pressure
    [Fraction(5, 8), Fraction(9, 8)]
    >>> trace.law[1, 1]
    Fraction(3, 8)
    """

    def __init__(
        self, model: Traced, generations: int | Iterable[int], **numbers: Unpack[Numbers]
    ) -> None:
        self.model = model
        self.generations, self._single = read_times(generations)
        self._ask = Driver(model, **numbers)

    def table(self, *names: str) -> dict[str, Any]:
        """Several quantities, computed in one pass.

        Args:
            *names: Some of the model's `quantities`.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(2), size=1, start="zeros").trace(1).table("success", "best")
        {'success': Fraction(1, 4), 'best': Fraction(1, 1)}
        """
        for name in names:
            self._require(name)
        found = self._ask(self.question, self.generations, names)
        if "law" in names:
            found["law"] = [StateLaw(law, self.model) for law in found["law"]]
        return {name: self._as_asked(found[name]) for name in names}

    def _require(self, name: str) -> None:
        if name not in self.model.quantities:
            raise UnknownWord("quantity", name, self.model.quantities)

    def _as_asked(self, column: Sequence[Any]) -> Any:
        return column[0] if self._single else by_time(column, self.generations)

    @staticmethod
    def question(
        ar: Arithmetic, model: MarkovChain, times: tuple[int, ...], names: tuple[Any, ...]
    ) -> dict[Any, list[Any]]:
        """The column of each of `names` for `model` at `times`, in the arithmetic `ar`.

        A name may also be a pair: "law" or "mean", and a user's function of the state.

        >>> import eaexact as ea
        >>> from eaexact.arithmetic.rationals import Rationals
        >>> coin = ea.Chain([["1/2", "1/2"], [0, 1]], target=1)
        >>> ea.Trace.question(Rationals(), coin, (1, 2), ("success",))
        {'success': [1/2, 3/4]}
        """
        found: dict[str, dict[int, Any]] = {}
        if "success" in names:
            found["success"] = by_generation(ar, model.reduced(), set(times), "cdf")
        running = [name for name in names if name != "success"]
        if running == ["best"]:
            found["best"] = _best_alone(ar, model.reduced(), times)
        elif running:
            found |= _columns(ar, model, times, running)
        return {name: [column[time] for time in times] for name, column in found.items()}

    @cached_property
    def success(self) -> N:
        """The chance that the target has been met by then."""
        return self.table("success")["success"]

    @cached_property
    def proportions(self) -> Sequence[N]:
        """The expected share of each type, as `[generation][type]`."""
        return self.table("proportions")["proportions"]

    @cached_property
    def best(self) -> N:
        """The expected highest fitness in that generation."""
        return self.table("best")["best"]

    @cached_property
    def pressure(self) -> Sequence[N]:
        """For each type, the chance that a selected parent has it, over its expected share."""
        return self.table("pressure")["pressure"]

    @cached_property
    def law(self) -> Laws:
        """The probability of each possible state."""
        return self.table("law")["law"]

    def law_of(self, function: Callable[[State], Hashable]) -> Laws:
        """The probability of each possible value of a function of the state.

        Args:
            function: It takes a state, and returns anything hashable.

        >>> import eaexact as ea
        >>> walk = ea.Chain.from_step(lambda k, rng: k + rng.coin(), start=0)
        >>> walk.trace(2).law_of(lambda k: k > 0)
        {False: Fraction(1, 4), True: Fraction(3, 4)}
        """
        user, column = self._of_function("law", function)
        return self._as_asked([ValueLaw(law, self.model, user.key) for law in column])

    def expect(self, function: StateFunction) -> N:
        """The expectation of a function of the state.

        Args:
            function: It takes a state, and returns a number.

        >>> import eaexact as ea
        >>> walk = ea.Chain.from_step(lambda k, rng: k + rng.coin(), start=0)
        >>> walk.trace([1, 2]).expect(lambda k: k * k)
        [Fraction(1, 2), Fraction(3, 2)]
        """
        _, column = self._of_function("mean", function)
        return self._as_asked(column)

    def plot(
        self,
        quantity: str | StateFunction | None = None,
        *,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw one quantity by generation, with a curve for each type or state if it has those.

        A picture needs no exact numbers, so an exact trace is drawn from digits or floats.

        Args:
            quantity: One of the model's `quantities`, by default "success" if it has a target;
                or a function of the state, whose expectation is drawn.
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: The curve's name in the legend.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(4), size=1).trace(range(20)).plot("best").get_ylabel()
        'expected best fitness'
        """
        if self.model.symbols:
            names = ", ".join(sorted(self.model.symbols))
            raise InputError("a plot needs numbers", f"give {names} a value")

        def panel(trace: Trace[Any]) -> Panel:
            if callable(quantity):
                curve = Curve("", self.generations, trace._of_function("mean", quantity)[1])
                return Panel("generation", "expected value", [curve])
            return trace._traces([quantity or usual_names(self.model)[0]]).lone_panel()

        def rounded(**numbers: Unpack[Numbers]) -> Panel:
            return panel(type(self)(self.model, self.generations, **numbers))

        is_exact = not any(self._ask.numbers.values())
        drawn = best_affordable(rounded, exact=False) if is_exact else panel(self)
        return show(drawn, ax, label, save)

    def to_pandas(self, *names: str, exact: bool = False, **means: StateFunction) -> DataFrame:
        """A data frame indexed by generation, with a column for each number, such as `best` or
        `proportions[01]`.

        Args:
            *names: Some of the model's `quantities`. If nothing is asked for, they are "success"
                and "best", as far as the model has them.
            exact: Keep every answer as it is. By default a column of numbers becomes floats,
                unless one of them is past the range of floats.
            **means: Functions of the state, whose expectations get columns of these names.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(2), size=1, start="zeros").trace([1, 2]).to_pandas()
                    success   best
        generation
        1            0.2500  1.000
        2            0.4375  1.375
        """
        require_pandas()
        asked = list(names) if names or means else usual_names(self.model)
        columns = self._traces(asked).columns(asked) if asked else {}
        for name, function in means.items():
            if name in (*columns, "generation"):
                raise InputError(f"two columns are named {name}", "rename the function's")
            columns[name] = self._of_function("mean", function)[1]
        return to_frame({"generation": self.generations, **columns}, exact).set_index("generation")

    def _traces(self, names: list[str]) -> Traces:
        side = {name: self._by_generation(found) for name, found in self.table(*names).items()}
        return Traces(self.generations, self.model, names, {ANSWER: side})

    def _by_generation(self, quantity: Any) -> Sequence[Any]:
        return [quantity] if self._single else quantity

    def _shown(self) -> Table:
        return quick_look.trace_table(self, partial(type(self), self.model, **self._ask.numbers))

    def __repr__(self) -> str:
        return f"<the trace of {briefly(self.model)} at {briefly(list(self.generations))}>"

    def _of_function(self, kind: str, function: StateFunction) -> tuple[UserFunction, list[Any]]:
        self._require("law")
        user = UserFunction.of(function, "the function of the state")
        return user, self._ask(self.question, self.generations, ((kind, user),))[kind]


def _best_alone(ar: Arithmetic, model: MarkovChain, times: tuple[int, ...]) -> dict[int, Scalar]:
    """A mean needs no small chance to be right, so a band may serve."""
    return bands.best(ar, model, set(times)) or _columns(ar, model, times, ["best"])["best"]


def _columns(
    ar: Arithmetic, model: MarkovChain, times: tuple[int, ...], names: list[Any]
) -> dict[str, dict[int, Any]]:
    """Quantities of the chain that does not stop, by name and time."""
    chain = propagator(ar, model, False, max(times))
    readers = {}
    for asked in names:
        name, *function = (asked,) if isinstance(asked, str) else asked
        readers[name] = READERS[name](ar, model, chain.states, *function)
    found: dict[str, dict[int, Any]] = {name: {} for name in readers}
    for time, vector in chain.at(times):
        read = partial(chain.read, vector=vector, possible=partial(chain.possible, time))
        for name, reader in readers.items():
            found[name][time] = reader(read)
    return found


def _proportions(ar: Arithmetic, model: MarkovChain, states: Sequence[State]) -> Reader:
    shares = model.observer(ar, "proportions", states)
    return lambda read: read(shares)


def _pressure(ar: Arithmetic, model: MarkovChain, states: Sequence[State]) -> Reader:
    shares = model.observer(ar, "proportions", states)
    selected = model.observer(ar, "selected", states)
    return lambda read: ratios(read(selected), read(shares))


def _best(ar: Arithmetic, model: MarkovChain, states: Sequence[State]) -> Reader:
    return _mean_reader(ar, model.observer(ar, "best", states))


def _mean(
    ar: Arithmetic, model: MarkovChain, states: Sequence[State], function: UserFunction
) -> Reader:
    return _mean_reader(ar, _observer_of(function.value(model.label(state)) for state in states))


def _mean_reader(ar: Arithmetic, observer: Observer) -> Reader:
    """In floats a chance may underflow, as long as the mean is far larger than what that loses."""
    if not ar.native:
        return lambda read: mean_of(ar, read(observer), observer.meanings)
    sizes = np.abs(ar.array(map(ar.number, observer.meanings)))

    def reader(read: Read) -> Scalar:
        law = read(observer, checked=False)
        if not law @ sizes > UNDERFLOW_SHARE * sizes.max():
            law = read(observer)
        return mean_of(ar, law, observer.meanings)

    return reader


def _law(
    ar: Arithmetic,
    model: MarkovChain,
    states: Sequence[State],
    function: UserFunction | None = None,
) -> Reader:
    labels = map(model.label, states)
    observer = _observer_of(labels if function is None else map(function.key, labels))

    def reader(read: Read) -> dict[Hashable, Scalar]:
        chances = read(observer)
        return {observer.meanings[i]: chances[i] for i in possible_only(chances)}

    return reader


READERS: dict[str, Callable[..., Reader]] = {
    "proportions": _proportions,
    "pressure": _pressure,
    "best": _best,
    "mean": _mean,
    "law": _law,
}


def _observer_of(values: Iterable[Hashable]) -> Observer:
    """Of a function that has these values on the states. Equal values share a column."""
    column_of: dict[Hashable, int] = {}
    columns = [column_of.setdefault(value, len(column_of)) for value in values]
    return Observer(np.array(columns)[:, None], None, len(column_of), list(column_of))


def possible_only(law: Array) -> Array:
    """The places of the entries that are not exactly zero."""
    return np.flatnonzero(~(law == 0))


def mean_of(ar: Arithmetic, law: Array, meanings: Sequence[Value]) -> Scalar:
    """The mean of a variable that is `meanings[i]` with probability `law[i]`."""
    where = possible_only(law)
    return expectation(ar, law[where], (meanings[i] for i in where))


def ratios(above: Array, below: Array) -> list[Scalar]:
    return [UNDEFINED if b == 0 else a / b for a, b in zip(above, below, strict=True)]
