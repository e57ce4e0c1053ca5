"""What a finite Markov chain provides, so that every question can be asked of it.

A chain is a law of the first state, a law of the next state for each state, and a set of targets.
The laws are built from the arithmetic `ar` that is passed in, so one definition serves fractions,
formulas, balls and floats. The other methods are optional: they name the states, or save work.

A chain's own states may be any hashable things. Users see them by their labels.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

from eaexact.arithmetic.protocol import Arithmetic, Scalar
from eaexact.budget import Cost
from eaexact.caching import cached_property
from eaexact.chains.band_protocol import Banded
from eaexact.chains.table import Table
from eaexact.chains.transient import MatrixFree, Observer
from eaexact.display.notebook import Shown
from eaexact.errors import InputError
from eaexact.paths.rng import Rng
from eaexact.paths.user_function import symbols_read_by
from eaexact.probability.law import Law
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_bindings
from eaexact.values.substitution import substituted, symbols_in

State: TypeAlias = Any  # Each chain has its own kind of state, and so has each user.
StateFunction: TypeAlias = Callable[[State], Numeric]
Condition: TypeAlias = Callable[..., object]  # It takes a state, and returns a truth value.


class SizeEstimate(NamedTuple):
    """Sizes known before a chain is built."""

    states: float
    width: float = 1  # entries in a row
    block: float = 0  # states in the largest dense component
    work: float = 0  # the entries computed for a row, if that is more than it holds
    overhead: float = 0  # the seconds that a row takes whatever the arithmetic
    stored: float = 0  # the entries that the model keeps beside its rows


class MarkovChain(ABC, Shown):
    """A finite Markov chain with a start and a target. `Model` adds the questions.

    A population is held as pairs of a type and its count, and users give the counts alone:

    >>> import eaexact as ea
    >>> ga = ea.GeneticAlgorithm(ea.OneMax(2), size=3)
    >>> ga.locate((2, 0, 1))
    ((0, 2), (2, 1))
    >>> ga.label(((0, 2), (2, 1)))
    {0 ones ×2, 2 ones}
    >>> ga.size_estimate().states
    10.0
    >>> ga.evaluations()
    (3, 3)
    >>> ga.reaching(1).is_target(ga.locate((2, 1, 0)))
    True
    >>> next(iter(ea.Chain([[0, 1], [1, 0]], start=1).run(ea.Sampler(seed=0))))
    1
    >>> len(ea.Plus(ea.LeadingOnes(20), size=1).reduced().states())
    21
    """

    quantities: tuple[str, ...] = ("success", "law")  # These are what its trace can show.

    @abstractmethod
    def initial(self, ar: Arithmetic) -> Law:
        """The law of the first state, in the arithmetic `ar`."""

    @abstractmethod
    def row(self, ar: Arithmetic, state: State) -> Law:
        """The law of the state that follows `state`, in the arithmetic `ar`."""

    @abstractmethod
    def is_target(self, state: State) -> bool:
        """Whether a hitting time ends in `state`."""

    @property
    def space(self) -> str:
        """What the states are, in words.

        >>> import eaexact as ea
        >>> ea.Chain([[1]]).space
        'states'
        """
        return "states"

    def type_names(self) -> list[str]:
        """Each type as reports show it. A chain that is not one of populations has none."""
        return []

    def assume_target(self, ar: Arithmetic) -> None:
        """Tell `ar` what the choice of targets assumes of the symbols, such as that r > 1."""
        return

    def label(self, state: State) -> Hashable:
        """A `state` as users see it."""
        return state

    def locate(self, label: State) -> Hashable:
        """The state that a user means by `label`."""
        return label

    def all_states(self, ar: Arithmetic) -> Iterable[Hashable]:
        """States to report on even if the start does not lead to them, or none if not known. Tell
        `ar` of anything that the list assumes of the symbols."""
        return ()

    def entry(self, ar: Arithmetic, source: State, target: State) -> Scalar | None:
        """The chance of a step from `source` to `target` in `ar`, or None if it is impossible."""
        return dict(self.row(ar, source).items()).get(target)

    def size_estimate(self) -> SizeEstimate | None:
        """The sizes, if they are known, so that a chain that is too large is refused at once."""
        return None

    def check_growth(self, states: int) -> None:
        """Refuse if so many `states` have been found that they may never end."""
        return

    def reduced(self) -> MarkovChain:
        """The smallest chain known to have the same hitting time and best fitness."""
        return self

    def matrix_free(self, stopped: bool) -> MatrixFree | None:
        """A way to advance floats that beats storing the rows, if there is one. If it is
        `stopped`, targets stay where they are."""
        return None

    def tabulated(self, ar: Arithmetic, seeds: Sequence[State], horizon: float) -> Table | None:
        """All rows at once, if that beats a search of `horizon` steps from the states `seeds`.
        It is asked only where `ar` is floats or balls.

        >>> import eaexact as ea
        >>> from eaexact.arithmetic.floats import Floats
        >>> moran = ea.SteadyState([1, 1], size=1000, start="even", remaining=1)
        >>> len(moran.tabulated(Floats(), [moran.start_population], horizon=10**6).rows)
        1001
        """
        return None

    def banded(self) -> Banded | None:
        """The same chain with its states in a line, if long moves are rare enough to bound."""
        return None

    def step_moment(self, ar: Arithmetic, order: int) -> Scalar | None:
        """E[T^order] for the number of steps T, if arrival is certain and the model has a quicker
        way than its rows in the arithmetic `ar`. `moments_cost` says what that takes in floats.

        >>> import eaexact as ea
        >>> from eaexact.arithmetic.floats import Floats
        >>> chain = ea.Plus(ea.OneMax(10), size=2, crossover=ea.UniformCrossover()).reduced()
        >>> print(chain.step_moment(Floats(), 1).round(3), chain.moments_cost().fits())
        44.211 True
        """
        return None

    def moments_cost(self) -> Cost | None:
        """The cost of `step_moment` in floats, or None if the model has no such way.

        >>> import eaexact as ea
        >>> print(ea.Chain([[1]]).moments_cost())
        None
        """
        return None

    def observer(self, ar: Arithmetic, name: str, states: Any) -> Observer:
        """What each of `states` adds to the quantity `name` of a trace, in the arithmetic `ar`."""
        raise InputError(f"this model has no {name}", f"it shows {', '.join(self.quantities)}")

    def reaching(self, fitness: Numeric) -> Self:
        """The same model, with a member of at least this `fitness` as its target."""
        raise InputError("this model has no fitness", "give the target as until=")

    def evaluations(self) -> tuple[Numeric, Numeric | StateFunction]:
        """Fitness evaluations for the start, and for a step."""
        raise InputError(
            "this model does not count evaluations", "give cost= a number or a function"
        )

    def run(self, rng: Rng) -> Iterable[Hashable]:
        """The states of one run of the algorithm itself, drawn from `rng`, without end."""
        raise InputError("this model has no algorithm to run")

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The names of the parameters that have no value yet.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]]).symbols
        frozenset({'p'})
        """
        return symbols_in(self)

    def at(self, values: Mapping[Any, Numeric] | None = None, /, **named: Numeric) -> Self:
        """The same model with values for some of its symbols, all put in at once.

        Args:
            values: A value for each symbol, by its name or by the symbol itself.
            **named: The same, as keywords.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=1).at(p="1/3").hitting_time().mean
        Fraction(3, 1)
        """
        known = self.symbols | symbols_read_by(self)
        return substituted(self, read_bindings({**(values or {}), **named}, known))
