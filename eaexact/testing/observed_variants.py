"""Naming the variant that another program follows, from what was observed of it."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from eaexact.operators.crossover import Cuts
from eaexact.testing import statistics
from eaexact.testing.identifying import FAMILIES, best_variant
from eaexact.testing.observations import Observations
from eaexact.testing.outcomes import GradedLaw, Outcome, sampled
from eaexact.testing.variants import Variant
from eaexact.testing.vector_cases import BETWEEN_LISTS
from eaexact.testing.vector_files import StoredCase


def _lists(text: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(one.split()) for one in text.split(BETWEEN_LISTS))


def _two(children: tuple[Any, ...]) -> tuple[Any, ...]:
    first, second = children  # Vectors ask for both, so a single child follows nothing.
    return first, second


# For each family, how a case is read from its input, and an outcome from its text. Genes stay
# text on both sides.
_READERS: dict[str, tuple[Callable[[Any], Any], Callable[[str], Outcome]]] = {
    "selection": (
        lambda given: (tuple(map(Fraction, given["fitness"])), int(given["count"])),
        lambda text: tuple(map(int, text.split())),
    ),
    "mutation": (lambda given: given["parent"], str),
    "crossover": (lambda given: tuple(given["parents"]), lambda text: _two(tuple(text.split()))),
    "permutation mutation": (
        lambda given: (tuple(given["parent"]),),
        lambda text: tuple(text.split()),
    ),
    "permutation crossover": (
        lambda given: tuple(map(tuple, given["parents"])),
        lambda text: _two(_lists(text)),
    ),
}


def _observed_law(observed: Observations, name: str, case: StoredCase) -> GradedLaw | None:
    """The shares of the counts if there are enough, or else the computed probabilities."""
    _, read = _READERS[case.operator]
    counts = observed.counts.get(name)
    if counts and statistics.detectable(case.chances, counts.total()) < statistics.TOO_FEW:
        return sampled({read(text): count for text, count in counts.items()}, "")
    values = observed.values.get(name, {})
    chances = {read(text): Fraction(given.value) for text, given in values.items() if given.value}
    if not chances or min(chances.values()) < 0:
        return None
    # Decimals are near the truth, as bounds are, and so settings are read from them alike.
    exact = all(given.exact for given in values.values())
    return GradedLaw(chances, "exact" if exact else "bounded", rounded=not exact)


def observed_variant(observed: Observations, operator: str) -> Variant | None:
    """The known variant that fits every observed case of this operator, or None."""
    cases = {name: c for name, c in observed.vectors.cases.items() if c.operator == operator}
    if operator not in FAMILIES or any(case.parts == "types" for case in cases.values()):
        return None
    read, _ = _READERS[operator]
    try:
        found = {read(c.given): _observed_law(observed, name, c) for name, c in cases.items()}
    except (ValueError, TypeError, KeyError, OverflowError):
        return None  # Fitness is a vector, or an outcome is not even of the right shape.
    laws = {case: law for case, law in found.items() if law}
    variant = best_variant(operator, laws, all(case.ordered for case in cases.values()))
    if variant and isinstance(cuts := variant.reference, Cuts) and cuts.start != cuts.end:
        # A cut at the start only exchanges the children, and they were observed in no order.
        return variant._replace(name=f"{variant} (a cut at the end would look the same)")
    return variant
