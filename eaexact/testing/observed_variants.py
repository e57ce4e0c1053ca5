"""Naming the variant that another program follows, from what was observed of it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any

from eaexact.operators.crossover import Cuts
from eaexact.testing import statistics
from eaexact.testing.identifying import FAMILIES, best_variant, explains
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


def _observed_law(observed: Observations, name: str, case: StoredCase) -> GradedLaw:
    """The computed probabilities if there are any, or else the shares of the counts."""
    _, read = _READERS[case.operator]
    values = observed.values.get(name)
    if not values:
        return sampled({read(text): count for text, count in observed.counts[name].items()}, "")
    chances = {read(text): Fraction(given.value) for text, given in values.items() if given.value}
    if min(chances.values()) < 0:
        raise ValueError("a probability is negative")
    # Decimals are near the truth, as bounds are, and so settings are read from them alike.
    exact = all(given.exact for given in values.values())
    return GradedLaw(chances, "exact" if exact else "bounded", rounded=not exact)


def _is_enough(law: GradedLaw, case: StoredCase) -> bool:
    """Whether settings can be read off this law."""
    return not law.runs or statistics.detectable(case.chances, law.runs) < statistics.TOO_FEW


def observed_variant(
    observed: Observations, operator: str, failed: Collection[str]
) -> Variant | None:
    """The known variant that fits what was observed of this operator, and that accounts for the
    cases that `failed`, on however few samples. It is None if there is none."""
    cases = {
        name: case
        for name, case in observed.vectors.cases.items()
        if case.operator == operator and (observed.counts.get(name) or observed.values.get(name))
    }
    if operator not in FAMILIES or any(case.parts == "types" for case in cases.values()):
        return None
    read, _ = _READERS[operator]
    try:
        found = {n: (read(c.given), _observed_law(observed, n, c)) for n, c in cases.items()}
    except (ValueError, TypeError, KeyError, OverflowError):
        return None  # Fitness is a vector, or what was observed is not even of the right shape.
    laws = {given: law for name, (given, law) in found.items() if _is_enough(law, cases[name])}
    failures = dict(found[name] for name in found if name in failed)
    ordered = all(case.ordered for case in cases.values())
    variant = best_variant(operator, laws, ordered)
    if not variant or not explains(variant, failures, ordered):
        return None
    if isinstance(cuts := variant.reference, Cuts) and cuts.start != cuts.end:
        # A cut at the start only exchanges the children, and they were observed in no order.
        return variant._replace(name=f"{variant} (a cut at the end would look the same)")
    return variant
