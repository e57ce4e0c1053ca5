"""What keeps a call's law from being exact, and the refusal that the user gets for it.

A cure is offered only where it leads to a law. So a larger budget is not offered for a loop, nor
sampling for a generator that gives the same numbers on every call.
"""

from __future__ import annotations

from eaexact.errors import LimitError
from eaexact.testing.intercept.places import Place

SAMPLE_IT = "Pass accept='sampled' to sample it"

# A reason completes the sentence "the call ...". These are the ones that code must tell apart.
UNSTEADY = (
    "gives different results on the same draws: it has a source of chance that cannot be seen "
    "(compiled code, a clock, a generator of its own), keeps state between calls, changes its "
    "input in place, or returns objects that compare by identity"
)
ID_MATTERS = "depends on an id from uuid4, or on the order of a set that holds one"
COMPILES = "has Numba compile a function, which should be called once beforehand"
REPEATS = (
    "draws from a generator that repeats itself, being seeded, reset or copied within the call, "
    "or seeded like another"
)


class Inexact(LimitError):
    """The law cannot be had at the grade asked for. That need be no fault of the operator.

    Args:
        problem: Why not, with the file and line of the draw if one is to blame.
        cure: A sentence on what to do instead.

    >>> import random
    >>> from eaexact.testing import Inexact, law_of
    >>> try:
    ...     law_of(lambda: random.random() < random.random())
    ... except Inexact as refusal:
    ...     print(refusal.problem)
    no exact law, since the call compares two uniform draws (at ...:2)
    """

    def __str__(self) -> str:
        # The problem may hold a colon of its own, so the cure is a sentence apart.
        return ": ".join((*self.places, ". ".join(filter(None, (self.problem, self.cure)))))


class Obstacle(Exception):
    """Ends a walk. `place` is the line at fault, and `drawn` is where its draw was made."""

    def __init__(self, reason: str, place: Place | None = None, drawn: Place | None = None) -> None:
        self.reason = reason
        self.place = place or drawn
        self.drawn = drawn

    @property
    def problem(self) -> str:
        where = f"at {self.place}"
        if self.drawn and self.drawn != self.place:
            where += f", drawn at {self.drawn}"
        return f"no exact law, since the call {self.reason}" + (f" ({where})" if self.place else "")

    @property
    def cure(self) -> str:
        return SAMPLE_IT


class Lost(Obstacle):
    """The call does something that cannot be followed."""

    @property
    def unsteady(self) -> bool:
        """Whether the same draws led to different results."""
        return self.reason in (UNSTEADY, ID_MATTERS)

    @property
    def cure(self) -> str:
        if self.reason == REPEATS:
            return "Make the generator outside the call, with a seed of its own or with none"
        return f"That need be no fault in it. {SAMPLE_IT}"


class TooMany(Obstacle):
    """The call has more paths than the budget."""

    @property
    def cure(self) -> str:
        return "Raise paths=, or pass accept='sampled' to sample it"


class Hopeless(TooMany):
    """The call has more paths than any budget that one could wait for."""

    @property
    def cure(self) -> str:
        return SAMPLE_IT


class Loops(Hopeless):
    """The call may have endlessly many paths."""

    def __init__(self, place: Place | None) -> None:
        super().__init__("has very long paths, as a loop that draws until it succeeds does", place)
