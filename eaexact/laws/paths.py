"""The exact law of a random function, found by running it down every path.

The function is replayed from its start once for each path. A trail of the choices made so far
is advanced like an odometer, so memory is that of one path.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

from eaexact.arithmetic.protocol import Arithmetic, Scalar, memoized
from eaexact.arithmetic.reading import read_integer, read_probability
from eaexact.arithmetic.values import Value, sign, substitute
from eaexact.budget import Cost, current_limit
from eaexact.errors import InputError, LimitError
from eaexact.laws.law import Law, binomial, coin
from eaexact.laws.rng import Rng, shares

T = TypeVar("T")
MAX_DRAWS = 10_000  # on one path
SECONDS_PER_DRAW = 1e-6


class Unsteady(InputError):
    """A replay took another course, so the function has a source of chance besides the walker."""

    def __init__(self) -> None:
        super().__init__(
            "the step behaved differently on the same draws: it must draw from its rng alone, "
            "and keep no state of its own between calls"
        )


class _Choice:
    """One draw on the trail. The path up to it has probability `before / total`."""

    __slots__ = ("before", "index", "key", "outcomes", "total", "value", "weights")

    def __init__(self, key: Any, law: Law, before: Scalar, total: Scalar) -> None:
        self.key, self.before, self.total = key, before, total
        self.outcomes, self.weights = law.outcomes, law.weights.tolist()
        self.index, self.value = 0, law.outcomes[0]


class Walker(Rng):
    """An rng that takes every branch in turn. `bindings` give values to symbols that it meets."""

    def __init__(self, ar: Arithmetic, bindings: Mapping[str, Value] | None = None) -> None:
        self.ar, self.bindings = ar, bindings or {}
        self.trail: list[_Choice] = []
        self.depth = 0
        self.rows = self.walked = 0  # laws found, and paths run twice
        self._laws: dict[Any, Law] = {}
        self._unit = _unit(ar)

    def branch(self, *key: Any) -> Any:
        """This path's outcome of the law `key[0](self, *key[1:])`."""
        depth = self.depth
        self.depth = depth + 1
        if depth < len(self.trail):
            choice = self.trail[depth]
            if choice.key != key:
                raise Unsteady
            return choice.value
        if depth >= MAX_DRAWS:
            raise LimitError(
                f"a path made {MAX_DRAWS:,} draws without ending: replace a loop that redraws "
                "until it succeeds by one draw among the outcomes that it accepts"
            )
        law = self._laws.get(key)
        if law is None:
            law = self._laws[key] = key[0](self, *key[1:])
        before, total = self._mass()
        self.trail.append(_Choice(key, law, before, total * law.total))
        return law.outcomes[0]

    def _mass(self) -> tuple[Scalar, Scalar]:
        if not self.trail:
            return self._unit, self.ar.one
        last = self.trail[-1]
        return last.before * last.weights[last.index], last.total

    def paths(
        self, run: Callable[[], T], twice: bool = False
    ) -> Iterator[tuple[T, Scalar, Scalar]]:
        """Each path's result, weight and total. With `twice`, every path is run again to see
        that its result stays the same."""
        trail = self.trail = []
        draws, allowed = 0, current_limit().seconds / SECONDS_PER_DRAW
        while True:
            self.depth = 0
            result = run()
            if self.depth != len(trail):
                raise Unsteady
            if twice:
                self.depth, length = 0, len(trail)
                if run() != result or not self.depth == length == len(trail):
                    raise Unsteady
            if not trail:
                self.walked += twice
                yield result, self._unit, self.ar.one
                return
            last = trail[-1]
            yield result, last.before * last.weights[last.index], last.total
            draws += self.depth + 1
            self.walked += twice
            if draws > allowed:
                Cost(draws * SECONDS_PER_DRAW * 2).require(
                    "walking every path", "put independent parts in rng.draw, which reuses laws"
                )
            while (index := last.index + 1) == len(last.weights):
                trail.pop()
                if not trail:
                    return
                last = trail[-1]
            last.index, last.value = index, last.outcomes[index]

    def law(self, run: Callable[[], Hashable], twice: bool = False) -> Law:
        """The law of `run()`, which draws from this walker."""
        groups: list[tuple[Scalar, dict[Any, Scalar]]] = []  # weights that share a total
        current, sums = None, {}  # type: ignore[var-annotated]
        for result, weight, total in self.paths(run, twice):
            if total is not current:
                current = total
                if not groups or not groups[-1][0] == total:
                    groups.append((total, sums := {}))
            try:
                known = sums.get(result)
            except TypeError:
                kind = type(result).__name__
                raise InputError(f"a state must be hashable, as a tuple is; got a {kind}") from None
            sums[result] = weight if known is None else known + weight
        ar = self.ar
        if len(groups) == 1:
            return Law(ar, tuple(sums), ar.array(sums.values()), current).normalised()
        return Law.of_scalars(
            ar, ((result, w / total) for total, sums in groups for result, w in sums.items())
        )

    def coin(self, p: Any = "1/2") -> bool:
        return self.branch(_coin, p)

    def binomial(self, trials: int, p: Any) -> int:
        return self.branch(_binomial, trials, p)

    def draw(self, step: Callable[..., T], *args: Any) -> T:
        return self.branch(_substep, step, *args)

    def _below(self, count: int) -> int:
        return self.branch(_uniform, count)

    def _weighted(self, weights: tuple[Any, ...]) -> int:
        return self.branch(_weighted, weights)


@memoized
def _unit(ar: Arithmetic) -> Scalar:
    return Law.certain(ar, None).weights.tolist()[0]


def _probability(walker: Walker, p: Any) -> Value:
    return read_probability(substitute(read_probability(p, "rng: p"), walker.bindings), "rng: p")


def _coin(walker: Walker, p: Any) -> Law:
    return coin(walker.ar, _probability(walker, p))


def _binomial(walker: Walker, trials: int, p: Any) -> Law:
    return binomial(
        walker.ar, read_integer(trials, "rng.binomial: trials"), _probability(walker, p)
    )


def _uniform(walker: Walker, count: int) -> Law:
    Cost(count * SECONDS_PER_DRAW, count * 1e-7).require(f"a choice among {count:,} items")
    return Law.uniform(walker.ar, range(count))


def _weighted(walker: Walker, weights: tuple[Any, ...]) -> Law:
    values, mass = shares(tuple(substitute(w, walker.bindings) for w in shares(weights)[0]))
    for value in values:
        if sign(value) != 0:
            walker.ar.assume(value)
    return Law.of(walker.ar, [(i, value / mass) for i, value in enumerate(values)])


def _substep(walker: Walker, step: Callable[..., Hashable], *args: Any) -> Law:
    inner = Walker(walker.ar, walker.bindings)
    inner._laws = walker._laws
    return inner.law(lambda: step(*args, inner), twice=True)


def walk(ar: Arithmetic, run: Callable[[Rng], Hashable]) -> Law:
    """The law of `run(rng)`."""
    walker = Walker(ar)
    return walker.law(lambda: run(walker))
