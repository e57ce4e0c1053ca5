"""Running someone else's code: down every path, on given draws, or on its real generators.

A law is the sum, over the paths of scripted draws, of each path's probability at its outcome. That
is the call's true law only if its outcome depends on those draws alone, so a walk must pass these
checks:

1. Each path gives the same outcome again on plain numbers (`walking`).
2. No generator moved but by the script (`_watched`).
3. The call keeps no state that could steer a later run (`_without_memory`).
4. Runs on the real generators do not contradict the law (`walk`).

These checks are evidence, not proof: a hidden influence that shows in none of them goes unseen.

A law has one of three grades. It is "exact" if every path was walked. It is "bounded" if some
were cut: each probability is then a lower bound, and `unexplored` is what they lack in all. It is
"sampled" if it holds the frequencies of real runs.
"""

from __future__ import annotations

import random
import threading
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from eaexact.caching import cached_property
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.paths.purity.survey import Survey
from eaexact.testing.intercept import patching
from eaexact.testing.intercept.draws import Replay
from eaexact.testing.intercept.generators import Generators
from eaexact.testing.intercept.obstacles import (
    COMPILES,
    SAMPLE_IT,
    UNSTEADY,
    Inexact,
    Loops,
    Lost,
    Obstacle,
    TooMany,
)
from eaexact.testing.intercept.places import Place, first_line_after_which
from eaexact.testing.intercept.script import Script
from eaexact.testing.intercept.walking import NEGLIGIBLE, TIGHT, Call, Paths, run_on
from eaexact.testing.outcomes import (
    GRADES,
    Grade,
    GradedLaw,
    Outcome,
    Unusable,
    outcome_of,
    sampled,
)
from eaexact.testing.statistics import FALSE_ALARM, count_fault
from eaexact.values.reading import read_integer

# It gives sets of outcomes. One that is in none of them is a fault, and ends the sampling.
Possible = Callable[[], Sequence[Container[Outcome]]]

PATHS = 100_000
SAMPLES = 10_000
CHECKS = 1000  # So many real runs check a walked law.
UNASKED_BOUNDS_DIVISOR = 10  # Bounds that were not asked for get the budget divided by this.
SEARCHES = 10  # So many runs are traced, to find the line of a draw that went past the script.
# A walked law may leave this much unexplored, by the grade that is accepted. Under "sampled",
# looser bounds are refused so that the call is sampled instead.
_TOLERATED = {"exact": 0, None: NEGLIGIBLE, "sampled": TIGHT, "bounded": 1}
_lock = threading.RLock()


def _none_known() -> Sequence[Container[Outcome]]:
    """The `Possible` under which no outcome ends the sampling."""
    return ()


def _memory(call: Call) -> dict[str, Any]:
    """All that the call can read. A hand-written generator or a counter lives somewhere in it."""
    return Survey(call, {}).facts


def _changed(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """The names of the places whose contents differ."""
    facts = (before | after).items()
    return [fact.place.shown for path, fact in facts if before.get(path) != after.get(path)]


class Runner:
    """Runs any number of calls under one set of limits. It finds the generators only once.

    With `accept=None` a law must be exact, or that of a loop with a negligible part unexplored.
    """

    def __init__(
        self,
        accept: Grade | None = "exact",
        paths: int = PATHS,
        samples: int = SAMPLES,
        seed: int = 0,
    ) -> None:
        if accept is not None and accept not in GRADES:
            raise UnknownWord("grade", accept, GRADES)
        self.accept = accept
        self.paths = read_integer(paths, "paths", 1)
        self.samples = read_integer(samples, "samples", 1)
        self.seed = read_integer(seed, "seed")
        self.sources = Generators()
        self.anywhere = False  # Whether the whole heap must be searched for saved methods.

    @cached_property
    def _changes(self) -> list[patching.Change]:
        return patching.changes()

    @contextmanager
    def _borrowed(self, call: Call) -> Iterator[ExitStack]:
        """Sole use of the generators, and a stack for patches. All is undone after the block."""
        if not callable(call):
            raise InputError(f"give a function to call, as in lambda: ..., not {brief(call)}")
        with _lock:
            if Script.current:
                raise Unusable("the call itself asks for a law: law_of cannot be nested")
            with self.sources.borrowed(), ExitStack() as stack:
                yield stack

    def law(self, call: Call, checks: int = CHECKS, possible: Possible = _none_known) -> GradedLaw:
        """The law at the best grade that can be had, if that is accepted.

        `possible()` is asked only if the call must be sampled, and is then passed to `sample`.
        """
        try:
            return self.walk(call, checks)
        except Inexact as refusal:
            if self.accept != "sampled":
                raise
            self.sources = Generators()  # The call may have made new ones, and kept them.
            counts = self.sample(call, self.samples, possible())
            return sampled(counts, refusal.problem)

    def walk(self, call: Call, checks: int) -> GradedLaw:
        """An exact or a bounded law, which so many real runs do not contradict."""
        try:
            self._warm_up(call)
            law = self._without_memory(call)
            counts = self.sample(call, checks, [] if law.unexplored else [law])
            if fault := count_fault(counts, law, FALSE_ALARM, slack=float(law.unexplored)):
                raise Lost(f"behaves differently on its real generator, where {fault}")
        except Obstacle as obstacle:
            if isinstance(obstacle, TooMany) and not obstacle.place:
                first_draw = self._free_run(call)  # No one draw is to blame.
                obstacle.place = first_draw.place if first_draw else None
            raise Inexact(obstacle.problem, obstacle.cure) from None
        law.runs = checks
        if law.unexplored > _TOLERATED[self.accept]:
            settled = law.unexplored <= NEGLIGIBLE  # Larger inputs would loosen other bounds more.
            raise Inexact(
                f"{law.reason}; a probability of {float(law.unexplored):.2g} is left unexplored",
                "Pass accept='bounded' for bounds" if settled else SAMPLE_IT,
            )
        return law

    def _warm_up(self, call: Call) -> None:
        """A first call may import, compile or fill a cache. Scripted, it cannot draw for ever."""
        lost = self._free_run(call)
        if lost and lost.reason == COMPILES:
            # Numba was stopped from compiling under the patches, so let it do so without them.
            with self._borrowed(call):
                outcome_of(call)
            self.sources = Generators()

    def _free_run(self, call: Call) -> Lost | None:
        """Run on a script with no draws to give, which loses track at the call's first draw."""
        with self._borrowed(call) as stack:
            patching.install(stack, self._changes, self.anywhere)
            try:
                run_on(Replay([]), self.sources, partial(outcome_of, call))
            except Lost as lost:
                return lost
        return None

    def _without_memory(self, call: Call) -> GradedLaw:
        """The walk, provided that the call keeps nothing that could steer a later run.

        A cache is full after one walk, and a scratch variable ends each walk with the same value.
        Whatever a second walk changes again is state.
        """
        before = _memory(call)
        law = self._watched(call)
        after = _memory(call)
        if _changed(before, after):
            again = self._watched(call)
            if names := _changed(after, _memory(call)):
                raise Lost(f"keeps state between calls, in {names[0]}")
            if again != law:
                raise Lost(UNSTEADY)
        return law

    def _watched(self, call: Call) -> GradedLaw:
        """The walk, provided that no generator was drawn from unseen on any path.

        If one was, the cause may be a method that the code saved beforehand, so the walk is made
        once more with such methods replaced. That would also explain unsteady results.
        """
        while True:
            with self._borrowed(call) as stack:
                patching.install(stack, self._changes, self.anywhere)
                lost = None
                try:
                    law = self._deepening(call)
                except Lost as obstacle:
                    if not obstacle.unsteady:
                        raise
                    lost = obstacle
                compiled = self.sources.moved_in_compiled_code()
                moved = self.sources.moved()
            if compiled:
                raise Lost(f"draws from {compiled[0]}", self._unscripted_draw(call))
            if moved and self.anywhere:
                raise Lost(
                    f"seeds a {type(moved[0]).__name__} generator, or draws from it by a way "
                    "that cannot be scripted",
                    self._unscripted_draw(call),
                )
            if moved:
                self.anywhere = True
            elif lost:
                raise lost
            else:
                return law

    def _unscripted_draw(self, call: Call) -> Place | None:
        """The line that moves a generator behind the script's back, unless it seldom runs."""

        def moved() -> bool:
            return bool(self.sources.moved_in_compiled_code() or self.sources.moved())

        def run() -> None:
            for _ in range(SEARCHES):
                with suppress(Lost):
                    run_on(Replay([]), self.sources, partial(outcome_of, call))

        with self._borrowed(call) as stack:
            patching.install(stack, self._changes, self.anywhere)
            return first_line_after_which(moved, run)

    def _deepening(self, call: Call) -> GradedLaw:
        """Every path if that can be done; else the likelier ones, with ever less left out."""
        try:
            return Paths(call, self.sources, self.paths).every()
        except TooMany as many:
            asked = self.accept == "bounded"
            if not (asked or isinstance(many, Loops)):
                raise
            trial = self.paths if asked else self.paths // UNASKED_BOUNDS_DIVISOR
            budget = self.paths if self.accept is None else trial
            law = Paths(call, self.sources, self.paths).likeliest(trial, budget)
            if law.unexplored == 1:
                raise
            law.reason = many.problem if law.unexplored else ""
            return law

    @contextmanager
    def seeded(self, call: Call) -> Iterator[None]:
        """Within the block, the call draws from its real generators, seeded."""
        with self._borrowed(call) as stack:
            seeds = random.Random(self.seed)
            patching.seed_new_generators(stack, seeds)
            outcome_of(call)  # This trial shows which private generators it draws from.
            seeds.seed(self.seed)
            self.sources.seed(seeds)
            yield

    def sample(
        self, call: Call, runs: int, possible: Sequence[Container[Outcome]] = ()
    ) -> Counter[Outcome]:
        """The outcomes of real runs, up to the first that is in none of `possible`."""
        counts: Counter[Outcome] = Counter()
        with self.seeded(call):
            for _ in range(runs):
                outcome = outcome_of(call)
                counts[outcome] += 1
                if counts[outcome] == 1 and possible and not any(outcome in p for p in possible):
                    break
        return counts

    def replay(self, call: Call, draws: Iterable[int | float]) -> Any:
        with self._borrowed(call) as stack, suppress(Lost):
            patching.install(stack, self._changes, anywhere=True)
            self.sources.begin_path()
            script = Replay(draws)
            result = run_on(script, self.sources, call)
            if not script.left:
                return result
        raise InputError("these draws are not those of a path of this call")


def law_of(
    call: Call,
    *,
    accept: Grade = "exact",
    paths: int = PATHS,
    samples: int = SAMPLES,
    seed: int = 0,
) -> GradedLaw:
    """The law of `call()`, which draws from `random` or `numpy.random` in any of the usual ways.

    Args:
        call: A function of no arguments. It is called many times, so it must build afresh whatever
            it changes.
        accept: The worst grade that will do: "exact" (every path is walked), "bounded" (some are
            cut, which gives lower bounds) or "sampled" (the frequencies of real runs).
        paths: The most paths to walk.
        samples: The runs of a sampled law.
        seed: The seed of those runs.

    Raises:
        Inexact: The law cannot be had at that grade.

    >>> import random
    >>> from eaexact.testing import law_of
    >>> law_of(lambda: random.randint(0, 1) + (random.random() < 0.25))
    {0: Fraction(3, 8), 1: Fraction(1, 2), 2: Fraction(1, 8)}
    """
    return Runner(accept, paths, samples, seed).law(call)


def replay(call: Call, draws: Iterable[int | float]) -> Any:
    """What `call()` returns on given draws.

    Args:
        call: A function of no arguments.
        draws: A float for each uniform draw and an index for each choice, as in `GradedLaw.draws`.

    >>> import random
    >>> from eaexact.testing import replay
    >>> replay(lambda: (random.choice("abc"), random.random() < 0.5), [2, 0.1])
    ('c', True)
    """
    return Runner().replay(call, draws)
