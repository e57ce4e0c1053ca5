"""`Model`: a chain with the questions that users ask of it, as methods.

Each method reads its arguments and hands a computation to a driver, which picks the arithmetic.
The overloads only tell an editor which kind of number each choice of arithmetic gives.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Literal, TypedDict, Unpack, overload

from numpy import float64
from numpy.typing import NDArray

from eaexact.arithmetic.answers import Ball, Exact
from eaexact.chains import rowwise, stationary
from eaexact.chains.by_state import ByState, StateLaw
from eaexact.chains.hitting import HittingTime
from eaexact.chains.lumping import Lumping
from eaexact.chains.one_step import Drift
from eaexact.chains.passage import evaluations_unit
from eaexact.chains.protocol import Condition, MarkovChain, State, StateFunction
from eaexact.chains.rowwise import TransitionMatrix
from eaexact.chains.trace import Trace
from eaexact.chains.views import Until
from eaexact.driver.driver import (
    Answer,
    Driver,
    Numbers,
    UnderflowingDriver,
    check_keywords,
    structure,
)
from eaexact.errors import InputError
from eaexact.formulas.formula import Formula
from eaexact.paths.purity.questions import one_question
from eaexact.paths.user_function import UserFunction
from eaexact.values.expressions import Numeric
from eaexact.values.substitution import symbols_in

ExactAnswer = Exact | Formula


class Target(TypedDict, total=False):
    """The keywords that choose another target."""

    until: Condition | None
    fitness: Numeric


class TargetAndCost(Target, total=False):
    """The keywords of `hitting_time`, apart from the choice of arithmetic."""

    cost: Numeric | StateFunction
    count_start: bool


class Model(MarkovChain):
    """A finite Markov chain with a start and a target.

    Every question answers exactly, with a fraction or a formula. With `digits=D` it gives a ball
    with so many certified digits, and with `float=True` a float.

    A subclass defines `initial`, `row` and `is_target`, once for all arithmetics. It may override
    the other methods of `MarkovChain`.

    >>> import eaexact as ea
    >>> class TwoHeadsRunning(ea.Model):
    ...     def initial(self, ar):
    ...         return ea.Law.certain(ar, 0)
    ...     def row(self, ar, heads):
    ...         return ea.Law.uniform(ar, (0, heads + 1))
    ...     def is_target(self, heads):
    ...         return heads == 2
    >>> TwoHeadsRunning().hitting_time().mean
    Fraction(6, 1)
    """

    @overload
    def hitting_time(self, **options: Unpack[TargetAndCost]) -> HittingTime[ExactAnswer]: ...
    @overload
    def hitting_time(
        self, *, digits: int, **options: Unpack[TargetAndCost]
    ) -> HittingTime[Ball]: ...
    @overload
    def hitting_time(
        self, *, float: Literal[True], **options: Unpack[TargetAndCost]
    ) -> HittingTime[float]: ...
    @overload
    def hitting_time(self, **options: Any) -> HittingTime[Any]: ...
    def hitting_time(
        self,
        *,
        until: Condition | None = None,
        fitness: Numeric = None,
        cost: Numeric | StateFunction = 1,
        count_start: bool = True,
        **numbers: Any,
    ) -> HittingTime[Any]:
        """The time until the chain first meets its target.

        Args:
            until: Another target: the states for which this function is true.
            fitness: Another target: a member of at least this fitness.
            cost: What each step counts: a positive number, a function of the state that it
                leaves, or "evaluations".
            count_start: Whether "evaluations" include those of the start population.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> model = ea.Plus(ea.OneMax(2), size=1, start="zeros")
        >>> model.hitting_time().mean
        Fraction(4, 1)
        >>> model.hitting_time(fitness=1, cost="evaluations").mean
        Fraction(7, 3)
        """
        check_keywords(numbers, TargetAndCost.__annotations__)
        first = 0
        unit = ""
        if isinstance(cost, str) and cost == "evaluations":
            first, cost = self.evaluations()
            unit = evaluations_unit(count_start)
        aimed = self._aimed(until, fitness)
        return HittingTime(aimed, cost, first if count_start else 0, unit=unit, **numbers)

    @overload
    def trace(self, generations: int, **target: Unpack[Target]) -> Trace[ExactAnswer]: ...
    @overload
    def trace(self, generations: int, *, digits: int, **target: Unpack[Target]) -> Trace[Ball]: ...
    @overload
    def trace(
        self, generations: int, *, float: Literal[True], **target: Unpack[Target]
    ) -> Trace[float]: ...
    @overload
    def trace(
        self, generations: Iterable[int], **target: Unpack[Target]
    ) -> Trace[list[ExactAnswer]]: ...
    @overload
    def trace(
        self, generations: Iterable[int], *, digits: int, **target: Unpack[Target]
    ) -> Trace[list[Ball]]: ...
    @overload
    def trace(
        self, generations: Iterable[int], *, float: Literal[True], **target: Unpack[Target]
    ) -> Trace[NDArray[float64]]: ...
    @overload
    def trace(self, generations: int | Iterable[int], **options: Any) -> Trace[Any]: ...
    def trace(
        self,
        generations: int | Iterable[int],
        *,
        until: Condition | None = None,
        fitness: Numeric = None,
        **numbers: Any,
    ) -> Trace[Any]:
        """Quantities by generation, such as the chance of success and the best fitness.

        Args:
            generations: One generation, or several. Generation 0 is the start.
            until: Another target: the states for which this function is true.
            fitness: Another target: a member of at least this fitness.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(2), size=1, start="zeros").trace([1, 2]).success
        [Fraction(1, 4), Fraction(7, 16)]
        """
        check_keywords(numbers, Target.__annotations__)
        return Trace(self._aimed(until, fitness), generations, **numbers)

    def _aimed(self, until: Condition | None, fitness: Numeric) -> MarkovChain:
        if until is not None and fitness is not None:
            raise InputError("give until or fitness, not both")
        if fitness is not None:
            return self.reaching(fitness)
        return self if until is None else Until(self, UserFunction.of(until, "until"))

    def states(self) -> list[State]:
        """Every state: in the model's own order, or as found from the start.

        >>> import eaexact as ea
        >>> ea.Chain.from_step(lambda k, rng: (k + rng.coin()) % 3, start=0).states()
        [0, 1, 2]
        """
        return structure(self, rowwise.states)

    def transition(self, source: State, target: State, **numbers: Unpack[Numbers]) -> Answer:
        """One entry of the transition matrix, with no matrix built.

        Args:
            source: The state that the step leaves.
            target: The state that it enters.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]]).transition(0, 1)
        p
        """
        return Driver(self, **numbers)(rowwise.entry, source, target)

    def successors(self, source: State, **numbers: Unpack[Numbers]) -> dict[State, Answer]:
        """One row of the transition matrix: the possible next states and their probabilities.

        Args:
            source: The state that the step leaves.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Chain([["2/3", "1/3"], [0, 1]]).successors(0)
        {0: Fraction(2, 3), 1: Fraction(1, 3)}
        """
        return StateLaw(Driver(self, **numbers)(rowwise.successors, source), self)

    def start_probabilities(self, **numbers: Unpack[Numbers]) -> dict[State, Answer]:
        """The law of generation 0.

        Args:
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Chain([[0, 1], [1, 0]], start={0: "1/4", 1: "3/4"}).start_probabilities(float=True)
        {0: 0.25, 1: 0.75}
        """
        return StateLaw(Driver(self, **numbers)(rowwise.start), self)

    def matrix(self, **numbers: Unpack[Numbers]) -> TransitionMatrix:
        """The whole transition matrix, `[from][to]`, in the order of `states()`.

        In floats, an entry below 1e-307 is 0.0. Its row still lists it, as a possible step.

        Args:
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(1), size=1).matrix().tolist()
        [[Fraction(1, 1), 0], [Fraction(1, 1), 0]]
        """
        states = tuple(self.states())
        ask = UnderflowingDriver(self, **numbers)
        rows = [StateLaw(row, self) for row in ask(rowwise.matrix, states)]
        with one_question():
            targets = frozenset(state for state in states if self.is_target(self.locate(state)))
        return TransitionMatrix(states, rows, targets)

    def stationary(self, **numbers: Unpack[Numbers]) -> dict[State, Answer]:
        """The long-run share of time in each recurrent state, from the start, ignoring the target.

        It is a stationary law, and the only one if there is one closed class.

        Args:
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Chain([["1/2", "1/2"], [1, 0]]).stationary()
        {0: Fraction(2, 3), 1: Fraction(1, 3)}
        """
        return stationary.law(self, **numbers)

    def spectral_gap(self, **numbers: Unpack[Numbers]) -> Answer:
        """1 less the second largest modulus of an eigenvalue of `matrix()`, ignoring the target.

        It is 0 if the chain is periodic or has two closed classes. Asked exactly, it is a fraction
        if it is one, and else a `Ball`.

        Args:
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Comma(ea.OneMax(10), size=1, offspring=1).spectral_gap()
        Fraction(1, 5)
        """
        from eaexact.chains import mixing

        return mixing.spectral_gap(self, **numbers)

    def mixing_time(self, distance: Numeric = "1/4", **numbers: Unpack[Numbers]) -> int | float:
        """The first generation at which the law from every state is near the stationary law.

        It ignores the target, and is infinite if the chain is periodic or has two closed classes.

        Args:
            distance: The greatest total variation that counts as near, between 0 and 1.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Chain([["3/4", "1/4"], ["1/4", "3/4"]]).mixing_time("1/16")
        3
        """
        from eaexact.chains import mixing

        return mixing.mixing_time(self, distance, **numbers)

    @overload
    def drift(
        self, potential: StateFunction, **numbers: Unpack[Numbers]
    ) -> dict[State, Answer]: ...
    @overload
    def drift(
        self, potential: StateFunction, *, at: State, **numbers: Unpack[Numbers]
    ) -> Answer: ...
    def drift(
        self, potential: StateFunction, *, at: State = None, **numbers: Unpack[Numbers]
    ) -> Any:
        """The expected decrease of a potential in one step, from each state short of the target.

        Args:
            potential: A function from states to numbers.
            at: One state to take the step from, even if it is a target. No chain is built. For a
                chain of a function it may hold symbols, and a claim can then cover every size.
            **numbers: `digits=D`, `float=True` or `arithmetic=`; exact by default.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=1).drift(lambda state: 1 - state)
        {0: p}
        >>> k, n = ea.symbol("k"), ea.symbol("n")
        >>> chain = ea.Chain.from_step(lambda k, rng, n: k - rng.coin(k / n), n, n=n)
        >>> chain.drift(lambda k: k, at=k)
        k/n
        """
        user = UserFunction.of(potential, "the potential")
        driver = Driver(self, **numbers)
        if at is None:
            states = tuple(structure(self, rowwise.unfinished))
            return ByState(driver(rowwise.drift, user, states), self)
        if not (symbols_in(at) or getattr(at, "free_symbols", None)):
            return driver(rowwise.drift_from, user, at)
        if any(numbers.values()):
            raise InputError("the drift from a symbolic state is exact", "ask for no other numbers")
        return Drift(self, self._step_function(), user, at)

    def _step_function(self) -> UserFunction:
        """The user's function that gives the rows, which alone can be run from a symbolic state."""
        raise InputError(
            "this model's states cannot hold symbols", "write its step for Chain.from_step"
        )

    def lump(self, key: Callable[[State], Hashable]) -> Model:
        """The chain with states merged. It refuses, naming two states, unless that is exact.

        Args:
            key: A function of the state. States with one key become one state, named by it.

        >>> import eaexact as ea
        >>> def flip(bits, rng):
        ...     return tuple(bit ^ rng.coin("1/3") for bit in bits)
        >>> ea.Chain.from_step(flip, start=(0, 0), until=all).lump(sum).states()
        [0, 1, 2]
        """
        return Lumped(self, UserFunction.of(key, "the key"))


class Lumped(Lumping, Model):
    """A lumping that takes questions. It stands here as it both is a `Model` and comes from one."""
