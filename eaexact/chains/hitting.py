"""`HittingTime`: all that can be asked of the time T at which a chain first meets its target.

T is the cost of the start plus the costs of the steps until then. It is infinite on a path that
never arrives. The computations are in the modules that each method names.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Unpack, overload

from numpy import float64
from numpy.typing import NDArray

from eaexact.arithmetic.answers import UNDEFINED, Absent
from eaexact.caching import cached_property
from eaexact.chains import distribution, moments, passage, quick_look, rowwise, time_plots
from eaexact.chains.by_state import Arrivals, ByState, N, Visits
from eaexact.chains.by_time import by_time
from eaexact.chains.moments import Statistic
from eaexact.chains.passage import Clock
from eaexact.chains.protocol import MarkovChain, State, StateFunction
from eaexact.chains.transient import read_times
from eaexact.chains.views import Discounted, Started
from eaexact.chains.visits import visits
from eaexact.display.briefly import briefly
from eaexact.display.notebook import Shown
from eaexact.display.plots import Axes, FileName, show
from eaexact.display.table import Table
from eaexact.driver.driver import Answer, Driver, Numbers, structure
from eaexact.driver.leading_terms import LeadingDriver
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.formulas.formula import Series
from eaexact.formulas.series import Approach
from eaexact.jobs.copying import Portable
from eaexact.paths.user_function import UserFunction, is_function
from eaexact.values.expressions import Expr, Numeric, symbols_of
from eaexact.values.reading import about, read_integer, read_probability, read_value
from eaexact.values.substitution import symbols_in

# The modules about the long run are imported when they are used, so that commands start quickly.
if TYPE_CHECKING:
    from eaexact.chains.domination import Domination

MAX_ORDER = 100  # Each order of moment takes one more solve, and its numbers grow like a factorial.


class HittingTime(Shown, Portable, Generic[N]):
    """The law of the time T to the target, as `Model.hitting_time` gives it.

    Each quantity is computed when it is first asked for. It is exact, a `Ball` or a float, as was
    chosen. In each case it may also be `math.inf`, or `UNDEFINED` if it is conditional on an
    arrival that cannot happen.

    Args:
        model: The chain.
        cost: What each step counts: a number, or a function of the state that it leaves.
        first: What the start counts.
        unit: What tables and plots call the thing that is counted.
        **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

    The number of tosses until the first head:

    >>> import eaexact as ea
    >>> time = ea.Chain([["1 - p", "p"], [0, 1]], target=1).hitting_time()
    >>> time.mean, time.variance, time.moment(2)
    (1/p, (1 - p)/p**2, (2 - p)/p**2)
    >>> time.means, time.variances
    ({0: 1/p, 1: 0}, {0: (1 - p)/p**2, 1: 0})
    >>> time.pmf(3), time.survival(3), time.cdf([0, 1])
    (p*(1 - p)**2, (1 - p)**3, [0, p])
    >>> time.space
    'states'

    A chain that may be trapped in state 2, and never arrive:

    >>> risky = ea.Chain([["1/2", "1/4", "1/4"], [0, 1, 0], [0, 0, 1]], target=1).hitting_time()
    >>> risky.mean, risky.probability, risky.conditional_mean, risky.conditional_variance
    (inf, Fraction(1, 2), Fraction(2, 1), Fraction(2, 1))
    >>> risky.probabilities[2], risky.conditional_means[2]
    (Fraction(0, 1), undefined)
    >>> risky.absorption, risky.visits
    ({1: Fraction(1, 2)}, {0: Fraction(2, 1), 2: inf})
    """

    def __init__(
        self,
        model: MarkovChain,
        cost: Numeric | StateFunction = 1,
        first: Numeric = 0,
        *,
        unit: str = "",
        **numbers: Unpack[Numbers],
    ) -> None:
        with about("cost"):
            step = UserFunction.of(cost, "cost") if is_function(cost) else read_value(cost)
            self.clock = Clock(read_value(first), step, unit)
        self.model = model
        self.numbers = numbers
        self._ask = Driver(model, **numbers)

    @property
    def space(self) -> str:
        """The states on which the law of T is computed, in words."""
        return self.clock.reduced(self.model).space

    @cached_property
    def mean(self) -> N:
        """E[T], which is infinite unless arrival is certain."""
        return self.from_moments(moments.mean)

    @cached_property
    def variance(self) -> N:
        """Var[T], which is infinite unless arrival is certain."""
        return self.from_moments(moments.variance)

    @cached_property
    def probability(self) -> N:
        """The chance of ever arriving."""
        return self.from_moments(moments.probability)

    @cached_property
    def conditional_mean(self) -> N:
        """E[T | T is finite]."""
        return self.from_moments(moments.mean, conditional=True)

    @cached_property
    def conditional_variance(self) -> N:
        """Var[T | T is finite]."""
        return self.from_moments(moments.variance, conditional=True)

    def moment(self, order: int, conditional: bool = False) -> N:
        """E[T^order].

        Args:
            order: From 1 to 100.
            conditional: Whether it is given that T is finite.
        """
        statistic = partial(moments.raw_moment, read_integer(order, "order", 1, MAX_ORDER))
        return self.from_moments(statistic, conditional)

    def from_moments(self, statistic: Statistic, conditional: bool = False) -> N:
        """Any statistic of the moments, computed in the arithmetic that was asked for.

        Args:
            statistic: A function `(ar, moments, first)`, as `eaexact.chains.moments` describes.
            conditional: Whether the moments are those given arrival.

        >>> import eaexact as ea
        >>> time = ea.Chain([["1/2", "1/2"], [0, 1]], target=1).hitting_time()
        >>> time.from_moments(lambda ar, moments, first: moments(2) / moments(1))
        Fraction(3, 1)
        """
        return self._ask(moments.from_start, self.clock, statistic, conditional)

    @cached_property
    def means(self) -> dict[State, N]:
        """The mean from every state."""
        return self._from_each(moments.mean)

    @cached_property
    def variances(self) -> dict[State, N]:
        """The variance from every state."""
        return self._from_each(moments.variance)

    @cached_property
    def probabilities(self) -> dict[State, N]:
        """The chance of ever arriving, from every state."""
        return self._from_each(moments.probability)

    @cached_property
    def conditional_means(self) -> dict[State, N]:
        """The mean given arrival, from every state."""
        return self._from_each(moments.mean, conditional=True)

    def _from_each(self, statistic: Statistic, conditional: bool = False) -> ByState:
        entries = self._ask(moments.from_each, self.clock, statistic, conditional, self._states)
        return ByState(entries, self.model)

    @cached_property
    def _states(self) -> tuple[State, ...]:
        return tuple(structure(self.model, rowwise.states, True))

    def starting(self, state: State) -> HittingTime[N]:
        """The same time, from another start.

        Args:
            state: The state to start from.

        >>> import eaexact as ea
        >>> stairs = ea.Chain([[0, 1, 0], [0, 0, 1], [0, 0, 1]], target=2)
        >>> stairs.hitting_time().starting(1).mean
        Fraction(1, 1)
        """
        return self._of(Started(self.model, state), **self.numbers)

    def _of(self, model: MarkovChain, **numbers: Unpack[Numbers]) -> HittingTime[Any]:
        """The time of a model by this clock, with nothing computed."""
        return HittingTime(
            model, self.clock.step, self.clock.first, unit=self.clock.name, **numbers
        )

    @cached_property
    def absorption(self) -> dict[State, N]:
        """The chance of arriving at each target state."""
        return Arrivals(self._ask(passage.absorption, self.clock), self.model)

    @cached_property
    def visits(self) -> dict[State, N]:
        """The expected number of generations spent in each state before arrival."""
        return Visits(self._ask(visits, self.clock), self.model)

    # Several floats come as an array, and other numbers as a list. To mypy those cases overlap.
    @overload
    def cdf(self, times: int) -> N: ...
    @overload
    def cdf(self: HittingTime[float], times: Iterable[int]) -> NDArray[float64]: ...  # type: ignore[overload-overlap]
    @overload
    def cdf(self, times: Iterable[int]) -> list[N]: ...
    def cdf(self, times: int | Iterable[int]) -> Answer:
        """P(T <= t).

        Args:
            times: One time t, or several.
        """
        return self._at(times, "cdf")

    @overload
    def pmf(self, times: int) -> N: ...
    @overload
    def pmf(self: HittingTime[float], times: Iterable[int]) -> NDArray[float64]: ...  # type: ignore[overload-overlap]
    @overload
    def pmf(self, times: Iterable[int]) -> list[N]: ...
    def pmf(self, times: int | Iterable[int]) -> Answer:
        """P(T = t).

        Args:
            times: One time t, or several.
        """
        return self._at(times, "pmf")

    @overload
    def survival(self, times: int) -> N: ...
    @overload
    def survival(self: HittingTime[float], times: Iterable[int]) -> NDArray[float64]: ...  # type: ignore[overload-overlap]
    @overload
    def survival(self, times: Iterable[int]) -> list[N]: ...
    def survival(self, times: int | Iterable[int]) -> Answer:
        """P(T > t). It is not found by subtraction, so it keeps its digits when it is tiny.

        Args:
            times: One time t, or several.
        """
        return self._at(times, "survival")

    def _at(self, times: int | Iterable[int], name: distribution.Function) -> Answer:
        wanted, single = read_times(times)
        values = self._ask(distribution.values, self.clock, wanted, name)
        return values[0] if single else by_time(values, wanted)

    def quantile(self, level: Numeric) -> int | float:
        """The least t with P(T <= t) >= level, or infinity if there is none.

        Args:
            level: A probability.

        >>> import eaexact as ea
        >>> time = ea.Chain([["1/2", "1/2"], [0, 1]], target=1).hitting_time()
        >>> time.quantile(0.99), time.median
        (7, 1)
        """
        if self.model.symbols:
            raise InputError("a quantile is no formula", "give the model's symbols values")
        ask = self._in_balls if self._is_exact else self._ask
        return ask(distribution.quantile, self.clock, read_probability(level, "a quantile's level"))

    @cached_property
    def median(self) -> int | float:
        """The quantile at 1/2.

        >>> import eaexact as ea
        >>> ea.Chain([["5/6", "1/6"], [0, 1]], target=1).hitting_time().median
        4
        """
        return self.quantile("1/2")

    @property
    def _is_exact(self) -> bool:
        return not any(self.numbers.values())

    @cached_property
    def _in_balls(self) -> Driver:
        return Driver(self.model, digits=distribution.QUANTILE_DIGITS)

    def generating_function(self, z: Numeric = "z") -> N:
        """E[z^T; T finite].

        Args:
            z: A new symbol, or a number from 0 on. Past 1 the answer grows, until it is infinite.

        >>> import eaexact as ea
        >>> time = ea.Chain([["1/2", "1/2"], [0, 1]], target=1).hitting_time()
        >>> time.generating_function(), time.generating_function(1.5), time.generating_function(2)
        (z/(2 - z), Fraction(3, 1), inf)
        """
        from eaexact.chains import generating

        with about("the argument of a generating function"):
            z = read_value(z)
        shared = symbols_of(z) & self._symbols_with_cost
        if shared:
            raise InputError(
                f"the model has a symbol {min(shared)}", "give the argument another name"
            )
        discounted = Discounted(self.clock.reduced(self.model), self.clock, z)
        return Driver(discounted, **self.numbers)(generating.value)

    @cached_property
    def escape_rate(self) -> N:
        """The chance of arriving in the next generation, in the long run, if not yet arrived.

        It is 1 - ρ, where P(T > t) falls like ρ^t, and it is for each generation whatever the cost.
        It is 0 if the target may be missed, and 1 if T is bounded. Asked exactly, it is a fraction
        if it is one, and else a `Ball`.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(3), size=1).hitting_time().escape_rate
        Fraction(4, 27)
        """
        from eaexact.chains import classes

        return self._ask(classes.escape_rate, self.clock)

    @cached_property
    def quasi_stationary(self) -> dict[State, N] | Absent:
        """The limit of the state's law, given that the target has not been met.

        It is `UNDEFINED` if there is no limit, as when the law goes round a cycle or T is bounded.

        >>> import eaexact as ea
        >>> ea.Chain([["1/2", "1/2", 0], ["1/4", "1/4", "1/2"], [0, 0, 1]], target=2
        ...     ).hitting_time().quasi_stationary
        {0: Fraction(1, 2), 1: Fraction(1, 2)}
        """
        from eaexact.chains import quasi_stationary

        law = self._ask(quasi_stationary.limit)
        return Visits(law, self.model) if isinstance(law, dict) else UNDEFINED

    @property
    def _symbols_with_cost(self) -> frozenset[str]:
        return symbols_in((self.model, self.clock))

    def leading_terms(
        self, variable: Numeric, point: Numeric = 0, side: str | None = None
    ) -> HittingTime[Series]:
        """The same quantities to leading order as a symbol nears a point, without the formula.

        Args:
            variable: The symbol, or its name.
            point: What it nears, which may be infinite.
            side: "+" from above or "-" from below. By default, from within the model's range.

        >>> import eaexact as ea
        >>> model = ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p"), start="zeros")
        >>> model.hitting_time().leading_terms("p").mean
        3/(2*p) + O(1)
        """
        return LeadingTerms(self, variable, point, side)

    def dominates(self, other: HittingTime, horizon: int | None = None) -> Domination:
        """Whether this time is stochastically at least another: P(T > t) >= P(other > t).

        Args:
            other: Another hitting time. Both must be exact or in certified digits.
            horizon: The last t to check. With none, it is for every t: that is decided through the
                tails of the two times, or else left `UNDECIDED`.

        >>> import eaexact as ea
        >>> coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
        >>> slow, quick = (coin.at(p=p).hitting_time() for p in ("1/3", "1/2"))
        >>> slow.dominates(quick)
        Domination(holds=True, horizon=None, time=None)
        >>> quick.dominates(slow, horizon=20)
        Domination(holds=False, horizon=20, time=1)
        """
        from eaexact.chains import domination

        if not isinstance(other, HittingTime):
            raise InputError(f"{brief(other)} is no hitting time", "pass model.hitting_time()")
        for time in (self, other):
            if time.model.symbols or not (time._is_exact or time.numbers.get("digits")):
                raise InputError("domination is decided on exact numbers or certified digits only")
        longer, shorter = (domination.Time(time._ask, time.clock) for time in (self, other))
        if horizon is None:
            return domination.for_all_time(longer, shorter)
        return domination.up_to(longer, shorter, read_integer(horizon, "horizon"))

    def plot(
        self,
        quantity: str | None = None,
        *,
        over: Sequence[Numeric] | None = None,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw the distribution, from floats; or if there is one symbol, a formula over it.

        Args:
            quantity: "cdf", which is the default, "pmf" or "survival". With a symbol it is "mean",
                which is then the default, or another number such as "variance".
            over: The two ends of the horizontal axis. By default it holds nearly all arrivals, or
                the formula's domain.
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: The curve's name in the legend.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> import eaexact as ea
        >>> coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
        >>> coin.at(p="1/6").hitting_time().plot("survival").get_ylabel()
        'P(T > t)'
        >>> coin.hitting_time().plot(over=(0.1, 0.5)).get_xlabel()
        'p'
        """
        span = None if over is None else time_plots.read_ends(over)
        symbols = sorted(self._symbols_with_cost)
        if len(symbols) > 1:
            cure = f"give all but one of {', '.join(symbols)} a value"
            raise InputError("a plot is over one symbol", cure)
        if symbols:
            panel = time_plots.formula_panel(self, quantity or "mean", span)
        else:
            panel = time_plots.distribution_panel(self._in_floats, quantity or "cdf", span)
        return show(panel, ax, label, save)

    @cached_property
    def _in_floats(self) -> HittingTime[float]:
        return self._of(self.model, float=True)

    def _afresh(self) -> HittingTime[N]:
        return self._of(self.model, **self.numbers)

    def _shown(self) -> Table:
        return quick_look.time_table(self, self._afresh())

    def __repr__(self) -> str:
        mean = f", with mean {briefly(self.mean)}" if "mean" in vars(self) else ""
        return f"<the hitting time of {briefly(self.model)}{mean}>"


class LeadingTerms(HittingTime[Series]):
    """A hitting time whose every quantity is a series of one term, or 0, infinite or undefined."""

    def __init__(
        self, time: HittingTime, variable: Numeric, point: Numeric, side: str | None
    ) -> None:
        if not time._is_exact:
            raise InputError("leading terms are exact", "ask for neither digits nor floats")
        name = str(variable)
        if name not in time._symbols_with_cost:
            raise UnknownWord("symbol", name, sorted(time._symbols_with_cost))
        self.model = time.model
        self.clock = time.clock
        self.numbers = {}
        self._near = name, point, side
        x = Expr("symbol", name, origin=variable if hasattr(variable, "free_symbols") else None)
        self._ask = LeadingDriver(time.model, Approach.all(x, point, side))

    def starting(self, state: State) -> HittingTime[Series]:
        return LeadingTerms(super().starting(state), *self._near)

    def _afresh(self) -> HittingTime[Series]:
        return LeadingTerms(super()._afresh(), *self._near)

    def generating_function(self, z: Numeric = "z") -> Series:
        raise InputError("take the generating function's series instead")

    @cached_property
    def escape_rate(self) -> Series:
        raise InputError("take the series of the escape rate's formula instead")

    @cached_property
    def quasi_stationary(self) -> dict[State, Series]:
        raise InputError("take the series of the quasi-stationary law's formulas instead")
