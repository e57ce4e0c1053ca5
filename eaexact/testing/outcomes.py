"""What a call can give, and a law of such outcomes with its grade."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal
from uuid import UUID

import numpy as np

from eaexact.arithmetic.answers import Exact
from eaexact.display.briefly import by_parts
from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.errors import InputError

Outcome = Any  # A result of someone else's code, made hashable by `as_outcome`.
Grade = Literal["exact", "bounded", "sampled"]
Allowed = tuple[type[Exception], ...]  # By these exceptions an operator may refuse an input.

GRADES = ("exact", "bounded", "sampled")  # The best is first.
ROUNDING = Fraction(1, 10**12)  # A probability in a rounded law may be off by this.
_PLAIN = (int, bool, str, bytes, type(None))


@dataclass(frozen=True)
class Raised:
    """The outcome of raising an exception.

    Args:
        kind: Its class.
        message: Its text, which is shown but not compared.

    >>> from eaexact.testing import Raised, law_of
    >>> law_of(lambda: 1 / 0) == {Raised(ZeroDivisionError): 1}
    True
    """

    kind: type[Exception]
    message: str = field(default="", compare=False)

    def __repr__(self) -> str:
        return f"Raised({self.kind.__name__})"


class Unusable(InputError):
    """A result that cannot be an outcome. Unlike the operator's own errors, it is raised."""


def as_outcome(result: Any) -> Outcome:
    """A result in a form that can be counted: lists and arrays as tuples, and plain numbers.

    >>> as_outcome([np.arange(2), np.float64(0.5)])
    ((0, 1), 0.5)
    """
    try:
        return _plain(result)
    except RecursionError:  # Its parts have no end, as the rows of a sparse matrix have none.
        raise _uncountable(result) from None


def _plain(result: Any) -> Outcome:
    if type(result) in _PLAIN:
        return result
    if isinstance(result, np.ndarray | np.generic):
        return _plain(result.tolist())
    if isinstance(result, float):
        # NaN is unequal to itself, but a dict finds the very same object.
        return float(result) if result == result else math.nan
    if isinstance(result, Mapping):
        return frozenset(map(_plain, result.items()))
    if isinstance(result, Set):
        return frozenset(map(_plain, result))
    if isinstance(result, Iterable) and not isinstance(result, str | bytes | type):
        is_array = hasattr(result, "__array__")  # A data frame would list only its columns' names.
        return _plain(np.asarray(result)) if is_array else tuple(map(_plain, result))
    if isinstance(result, UUID):  # Reading it tells a script that the id has reached the result.
        return UUID(int=result.int)
    try:
        hash(result)
    except TypeError:
        raise _uncountable(result) from None
    return result


def _uncountable(result: object) -> Unusable:
    return Unusable(
        f"the call returned a {type(result).__name__}, which cannot be counted: "
        "return numbers or text, alone or in lists, tuples, arrays, sets or dicts"
    )


def outcome_of(call: Callable[[], Any]) -> Outcome:
    try:
        return as_outcome(call())
    except (Unusable, MemoryError):
        raise
    except Exception as error:
        return Raised(type(error), str(error))


def in_order(outcomes: Iterable[Outcome]) -> list[Outcome]:
    listed = list(outcomes)
    try:
        return sorted(listed)
    except TypeError:
        return sorted(listed, key=repr)


class GradedLaw(Shown, dict[Outcome, Fraction]):
    """A dict of each outcome's probability, to be read according to `grade`.

    Args:
        chances: The number for each outcome.
        grade: "exact" if that is its probability, "bounded" if it is a lower bound, and "sampled"
            if it is a share of real runs.
        unexplored: The probability that the lower bounds lack in all.
        paths: How many paths were walked.
        runs: How many real runs were made, as the sample or as a check of the walk.
        draws: For each outcome, the draws with which `replay` gives it.
        rounded: Whether some threshold was a float that stands for no simple number. Then the
            probabilities are good to about 1e-15 a draw.
        reason: Why the law is not exact.

    >>> import random
    >>> from eaexact.testing import law_of
    >>> law = law_of(lambda: random.choice("aab"))
    >>> law["a"], law.grade, law.paths, law.draws["b"], law.refuses
    (Fraction(2, 3), 'exact', 3, [2], False)
    """

    def __init__(
        self,
        chances: Mapping[Outcome, Fraction],
        grade: Grade,
        *,
        unexplored: Fraction = Fraction(0),
        paths: int = 0,
        runs: int = 0,
        draws: Mapping[Outcome, list[int | float]] | None = None,
        rounded: bool = False,
        reason: str = "",
    ) -> None:
        super().__init__((outcome, chances[outcome]) for outcome in in_order(chances))
        self.grade = grade
        self.unexplored = unexplored
        self.paths = paths
        self.runs = runs
        self.draws = draws or {}
        self.rounded = rounded
        self.reason = reason

    @property
    def refuses(self) -> bool:
        """Whether the call always raises an exception."""
        return bool(self) and all(isinstance(outcome, Raised) for outcome in self)

    def raises_only(self, allowed: Allowed) -> bool:
        """Whether the call always raises an exception of exactly one of these classes.

        Args:
            allowed: The classes. Their subclasses do not count.

        >>> from eaexact.testing import law_of
        >>> law_of(lambda: [][0]).raises_only((IndexError,))
        True
        """
        return self.refuses and all(outcome.kind in allowed for outcome in self)

    @property
    def _caution(self) -> str:
        grade = {
            "exact": "",
            "bounded": f"bounded, {float(self.unexplored):.2g} unexplored: ",
            "sampled": f"sampled from {self.runs:,} runs: ",
        }
        return grade[self.grade]

    def __repr__(self) -> str:
        return self._caution + super().__repr__()

    def _in_brief(self) -> str:
        return self._caution + by_parts(self)

    def _shown(self) -> Table:
        title = self._caution.removesuffix(": ") or "exact"
        if self.rounded:
            title += ", but for the rounding of a threshold"
        notes = [self.reason] if self.reason else []
        return Table(("outcome", "probability"), list(self.items()), title, notes)


def sampled(counts: Mapping[Outcome, int], reason: str) -> GradedLaw:
    runs = sum(counts.values())
    shares = {outcome: Exact(count, runs) for outcome, count in counts.items()}
    return GradedLaw(shares, "sampled", runs=runs, reason=reason)


def shown(outcome: Outcome) -> str:
    if isinstance(outcome, Raised):
        return f"{outcome.kind.__name__}: {outcome.message}"[:70]
    if isinstance(outcome, tuple):
        return "[" + ", ".join(map(shown, outcome)) + "]"
    if isinstance(outcome, frozenset):
        return "{" + ", ".join(map(shown, in_order(outcome))) + "}"
    return str(outcome)
