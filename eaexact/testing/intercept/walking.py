"""Walking the paths of a call whose generators are scripted: all of them, or the likeliest.

Each finished path adds its probability to its outcome, so at any moment the sums are lower bounds,
and what they lack in all is *unexplored*. A loop that draws until it succeeds has endlessly many
paths. Those that fall below a floor of probability are cut and put aside, and are taken up again
when the floor is lowered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from flint import fmpq

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.rationals import Rationals
from eaexact.budget import roughly
from eaexact.paths.walker import Unsteady, Walker
from eaexact.testing.intercept.draws import Branch, Replay, Walk
from eaexact.testing.intercept.generators import Generators
from eaexact.testing.intercept.obstacles import ID_MATTERS, UNSTEADY, Hopeless, Loops, Lost, TooMany
from eaexact.testing.intercept.script import Script, Stop
from eaexact.testing.intercept.uniform import UniformRange
from eaexact.testing.outcomes import GradedLaw, Outcome, Raised, outcome_of

Call = Callable[[], Any]

NEGLIGIBLE = 1e-12  # With less unexplored, no deeper walk is made.
TIGHT = 1e-6  # With less unexplored, bounds say more than samples would.
MAX_FLOOR_DIGITS = 30
PATHS_BEFORE_ESTIMATE = 500  # With fewer walked, an estimate of all the paths is too rough to use.
DRAWS_PER_PATH = 50  # So many free draws cost about as much as walking one path.
ESTIMATE_MARGIN = 10  # The estimate is rough, so it stops a walk only at this many budgets.
HOPELESS_PATHS = 10**7  # These would take a quarter of an hour or more.


def run_on(script: Script, sources: Generators, call: Call) -> Any:
    """What the call returns with this script in the place of its generators."""
    Script.current, script.sources = script, sources
    try:
        result = call()
    except Stop as stop:
        raise stop.error from None
    finally:
        Script.current = None
    if script.lost:
        raise script.lost
    return result


def _unrepeatable(script: Walk, outcome: Outcome) -> Lost:
    """The likeliest reason why a path had another outcome when it was run again."""
    uniforms = [draw for draw in script.draws if type(draw) is UniformRange]
    if uniforms and isinstance(outcome, Raised) and issubclass(outcome.kind, TypeError):
        reason = f"gives a uniform draw to code that takes only plain floats: {outcome.message:.60}"
        return Lost(reason, uniforms[-1].drawn)
    return Lost(ID_MATTERS, script.ids.made) if script.ids.hashed else Lost(UNSTEADY)


class _Stem(NamedTuple):
    """The beginning of some paths, and its probability."""

    branches: list[Branch]
    chance: fmpq


class Paths:
    """One walk of a call, and the law that it has found so far."""

    def __init__(self, call: Call, sources: Generators, limit: int) -> None:
        self.observe = lambda: outcome_of(call)
        self.sources = sources
        self.limit = limit  # This is the user's `paths`.
        self.walker = Walker(Rationals())
        self.walker.estimates = False  # The budget here is in paths.
        self.chances: dict[Outcome, fmpq] = {}
        self.draws: dict[Outcome, list[int | float]] = {}
        self.unexplored = fmpq(1)
        self.finished = 0
        self.rounded = False

    def every(self) -> GradedLaw:
        """The exact law. The walk stops once the paths pass the limit, or clearly will."""
        share = 0.0  # The probability so far, if the outcomes of each draw were equally likely.
        for script, _ in self._from(_Stem([], fmpq(1)), 0.0):
            if script.wide:
                raise Hopeless("makes a draw with too many outcomes", script.cut_at)
            if script.cut:
                raise Loops(script.cut_at)
            if self.finished > self.limit:
                raise TooMany(f"has more than {self.limit:,} paths")
            share += script.share
            if self.finished >= PATHS_BEFORE_ESTIMATE:
                # Of the two measures of the part that is done, the more hopeful is taken. Both
                # may have underflowed.
                estimate = self.finished / max(float(1 - self.unexplored), share, 1e-300)
                if estimate > ESTIMATE_MARGIN * self.limit:
                    obstacle = Hopeless if estimate > HOPELESS_PATHS else TooMany
                    raise obstacle(f"has {roughly(estimate)} paths, and {self.limit:,} are allowed")
        return self._law()

    def likeliest(self, trial: int, budget: int) -> GradedLaw:
        """Lower bounds, from the paths likelier than 1/10, then 1/100 and so on.

        At most `trial` paths are walked, or `budget` once the bounds are tight.
        """
        stems = [_Stem([], fmpq(1))]
        work = 0
        for digits in range(1, MAX_FLOOR_DIGITS):
            floor = 10.0**-digits
            waiting = sorted(stems, key=lambda stem: -stem.chance)
            stems = []
            for stem in waiting:
                if float(stem.chance) < floor:
                    stems.append(stem)
                    continue
                for script, chance in self._from(stem, floor):
                    work += 1
                    if script.cut:  # It still ran to its end.
                        work += len(script.draws) // DRAWS_PER_PATH
                    if script.unlikely:
                        stems.append(_Stem(script.branches, chance))
                    if work >= (budget if float(self.unexplored) < TIGHT else trial):
                        return self._law()
            if float(self.unexplored) < NEGLIGIBLE:
                break
        return self._law()

    def _from(self, stem: _Stem, floor: float) -> Iterator[tuple[Walk, fmpq]]:
        """The paths that begin so, with their probabilities. Each is added unless it was cut."""

        def run() -> tuple[Walk, Outcome]:
            self.sources.begin_path()
            script = Walk(self.walker, stem.branches, floor, self.limit)
            return script, run_on(script, self.sources, self.observe)

        try:
            for (script, outcome), weight, total in self.walker.paths(run):
                if len(script.branches) < len(stem.branches):
                    raise Lost(UNSTEADY)
                chance = stem.chance * weight / total
                if not script.cut:
                    self._add(script, outcome, chance)
                yield script, chance
        except Unsteady:
            raise Lost(UNSTEADY) from None

    def _add(self, script: Walk, outcome: Outcome, chance: fmpq) -> None:
        """The walk gave the code an `OpenUniform` in place of each uniform float. That must not
        have changed what it does, so the path is run again on plain floats, and with other ids."""
        values = script.values()
        ids = script.ids
        for layout in list(ids.other_layouts()) or [ids.layout]:
            again = Replay(values, layout)
            # In a tuple, the one NaN that outcomes hold is equal to itself.
            same = (run_on(again, self.sources, self.observe),) == (outcome,)
            if not same or again.left or again.ids.uses != ids.uses:
                raise _unrepeatable(script, outcome)
        self.chances[outcome] = self.chances.get(outcome, 0) + chance
        self.draws.setdefault(outcome, values)
        self.unexplored -= chance
        self.finished += 1
        self.rounded |= script.rounded

    def _law(self) -> GradedLaw:
        return GradedLaw(
            {outcome: Exact.of(chance) for outcome, chance in self.chances.items()},
            "bounded" if self.unexplored else "exact",
            unexplored=Exact.of(self.unexplored),
            paths=self.finished,
            draws=self.draws,
            rounded=self.rounded,
        )
