"""Naming the known variant that an operator follows.

The operator's laws are found once, on small inputs. Candidates are then tried in turn, the
plainest first. A rate is read off one of the laws, and the candidate with that rate must then fit
them all, so a wrong reading can only lead to no answer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from eaexact.errors import InputError, UnknownWord
from eaexact.operators.crossover import (
    BiasedUniform,
    Crossover,
    Cuts,
    OnePoint,
    TwoPoint,
    UniformCrossover,
)
from eaexact.operators.mutation import BitFlip, FlipExactly, Mutation, NoMutation, OneBit
from eaexact.operators.selection import Proportional, Selection, Tournament, Uniform
from eaexact.testing.comparing import agrees, laws_on, operator_law
from eaexact.testing.intercept.runner import PATHS, Runner
from eaexact.testing.kinds.crossovers import Crossovers
from eaexact.testing.kinds.kind import AnyKind, Case, Kind, Operator, kind_for
from eaexact.testing.kinds.selections import Selections
from eaexact.testing.outcomes import Grade, GradedLaw, Outcome, Raised
from eaexact.testing.permutation_variants import permutation_variants
from eaexact.testing.permutations import PMX, PermutationOperator, Swap
from eaexact.testing.references import (
    LinearRank,
    SelectionVariant,
    TournamentVariant,
    Truncation,
    Universal,
)

Laws = dict[Any, GradedLaw]  # The operator's law on each case.

LENGTHS = (3, 4, 5)  # Two-point crossover needs three bits, and so do the rates that are read off.
PATHS_FOR_HINT = 5000  # A hint in a failure's message must not hold the failure up.
MAX_DENOMINATOR = 10**7  # A rate that is read from bounds is rounded to such a fraction.
_LARGEST_TOURNAMENTS = {"with replacement": 10, "without replacement": 4, "permutations": 3}
_TIES = {
    "random": "",
    "first": ", ties by position (first wins)",
    "last": ", ties by position (last wins)",
}
_WHEELS = {
    "population": "in population order",
    "sorted": "sorted by fitness",
    "any": "in another order",
}
_CUT_ENDS = {"the start": (True, False), "the end": (False, True), "either end": (True, True)}


class Variant(NamedTuple):
    """What `identify` found. It prints as its name.

    Args:
        name: The variant in words.
        reference: What to pass to `assert_law`.
        minimise: Whether to pass `minimise=True` with it.

    >>> from eaexact.testing import assert_law, identify
    >>> variant = identify(list, "mutation")
    >>> variant.name, assert_law(list, variant.reference).grade
    ('no mutation', 'exact')
    """

    name: str
    reference: Selection | SelectionVariant | Mutation | Crossover | PermutationOperator
    minimise: bool = False

    def __str__(self) -> str:
        return self.name


def _selections(_: Laws) -> Iterator[Variant]:
    yield Variant("uniform selection", Uniform())
    yield Variant("uniform selection dealt from permutations", TournamentVariant(1, "permutations"))
    yield Variant("proportional selection", Proportional())
    for wheel, order in _WHEELS.items():
        yield Variant(f"stochastic universal sampling, wheel {order}", Universal(wheel))
    by_rank = list(_by_rank())
    yield from by_rank
    for variant in by_rank:
        yield Variant(f"{variant}, favouring lower fitness", variant.reference, minimise=True)


def _by_rank() -> Iterator[Variant]:
    """The selections that see only the order of fitness, and so can minimise as well."""
    for ties, rule in _TIES.items():
        yield Variant(f"linear rank selection{rule}", LinearRank(ties))
        if ties != "random":
            yield Variant(f"truncation{rule}", Truncation(ties))
        for entrants, largest in _LARGEST_TOURNAMENTS.items():
            how = "dealt from permutations" if entrants == "permutations" else entrants
            textbook = entrants == "with replacement" and ties == "random"
            for size in range(2, largest + 1):
                reference = (
                    Tournament(size) if textbook else TournamentVariant(size, entrants, ties)
                )
                yield Variant(f"tournament of {size} {how}{rule}", reference)


def _chance(law: GradedLaw, event: Callable[[Outcome], bool]) -> Fraction:
    chance = sum((p for o, p in law.items() if not isinstance(o, Raised) and event(o)), Fraction(0))
    exact = Fraction(chance)
    return exact.limit_denominator(MAX_DENOMINATOR) if law.unexplored else exact


def _mutations(laws: Laws) -> Iterator[Variant]:
    yield Variant("no mutation", NoMutation())
    yield Variant("bit flip at rate 1/length", BitFlip())
    yield Variant("a flip of exactly one bit", OneBit())
    for count in (2, 3):
        yield Variant(f"a flip of exactly {count} bits", FlipExactly(count))
    rate = _chance(laws["000"], lambda mutant: mutant[:1] == "1")
    yield Variant(f"bit flip at rate {rate}", BitFlip(rate))


def _crossover_shapes() -> Iterator[tuple[str, Callable[..., Crossover]]]:
    """Crossovers that still lack their rate."""
    yield "one-point crossover", OnePoint
    yield "two-point crossover", TwoPoint
    yield "uniform crossover", UniformCrossover
    for points, (where, (start, end)) in product((1, 2), _CUT_ENDS.items()):
        if points == 1:
            name = f"one-point crossover that may cut at {where}, and so clone a parent"
        else:
            name = f"two-point crossover that may cut at {where}"
        yield name, partial(Cuts, points=points, start=start, end=end)


def _crossovers(laws: Laws) -> Iterator[Variant]:
    parents = ("000", "111")

    def mixing(law: GradedLaw) -> Fraction:
        return _chance(law, lambda children: children[0] not in parents)

    yield Variant("no crossover", UniformCrossover(0))
    for name, make in _crossover_shapes():
        # At rate r, a child is unlike both parents r times as often as at rate 1.
        rate = mixing(laws[parents]) / mixing(next(Crossovers(make(1)).laws(parents)))
        if rate <= 1:
            yield Variant(name if rate == 1 else f"{name}, at rate {rate}", make(rate))
    swap = _chance(laws[parents], lambda children: children[0][:1] == "1")
    swap = min(swap, 1 - swap)  # The other is the same crossover, with its children exchanged.
    yield Variant(f"uniform crossover that swaps with probability {swap}", BiasedUniform(swap=swap))


def _on_permutations(laws: Laws) -> Iterator[Variant]:
    return (Variant(name, reference) for name, reference in permutation_variants(laws, _chance))


# Each family has a reference that says how its operators are called, and its candidates.
_FAMILIES: dict[str, tuple[object, Callable[[Laws], Iterator[Variant]]]] = {
    "selection": (Uniform(), _selections),
    "mutation": (NoMutation(), _mutations),
    "crossover": (UniformCrossover(), _crossovers),
    "permutation mutation": (Swap(), _on_permutations),
    "permutation crossover": (PMX(), _on_permutations),
}


def _kind_of(variant: Variant, **options: object) -> AnyKind:
    if variant.minimise:
        options["minimise"] = True
    return kind_for(variant.reference, **options)


def _unordered(kind: Selections, law: GradedLaw) -> GradedLaw:
    merged: dict[Outcome, Fraction] = defaultdict(Fraction)
    for outcome, chance in law.items():
        merged[outcome if isinstance(outcome, Raised) else kind.arranged(outcome)] += chance
    return GradedLaw(merged, law.grade, unexplored=law.unexplored, rounded=law.rounded)


def _follows(kind: AnyKind, case: Any, law: GradedLaw) -> bool:
    if isinstance(kind, Selections):
        if law.refuses:  # It may, on inputs that are no part of the variant.
            return kind.size(case) < kind.least_members
        if not kind.ordered:
            law = _unordered(kind, law)
    fits = partial(agrees, law)
    if not any(map(fits, kind.laws(case))):
        return False
    kind.narrow(case, law, fits)
    return True


def identify(
    operator: Operator, kind: str, *, accept: Grade | None = None, paths: int = PATHS
) -> Variant | None:
    """The known variant whose joint law the operator has on up to five members or bits, or None.

    Args:
        operator: The code to name, which is called as by `assert_law`.
        kind: "selection", "mutation" or "crossover" (of bit strings), "permutation mutation" or
            "permutation crossover".
        accept: "exact" or "bounded". The default is that of `assert_law`.
        paths: The most paths to walk on one input.

    >>> import random
    >>> from eaexact.testing import identify
    >>> print(identify(lambda bits: [bit ^ (random.random() < 0.1) for bit in bits], "mutation"))
    bit flip at rate 1/10
    """
    if kind not in _FAMILIES:
        raise UnknownWord("kind of operator", kind, _FAMILIES)
    if accept not in (None, "exact", "bounded"):
        raise UnknownWord("grade for identify", accept, ("exact", "bounded"))
    example, candidates = _FAMILIES[kind]
    caller = kind_for(example)
    if kind == "selection":  # Every variant is defined on positive fitness.
        inputs = [vector for vector in caller.inputs((2, *LENGTHS)) if min(vector) > 0]
    else:
        inputs = caller.inputs(LENGTHS)
    find = partial(operator_law, Runner(accept, paths), caller, operator)
    laws = dict(laws_on(caller, map(caller.read, inputs), find, thin_out=True))
    if all(law.refuses for law in laws.values()):
        return None
    for variant in candidates(laws):
        candidate = _kind_of(variant)
        if all(_follows(candidate, case, law) for case, law in laws.items()):
            return variant
    return None


def variant_behind(
    kind: Kind[Case], operator: Operator, case: Case, law: GradedLaw
) -> Variant | None:
    """The known variant that the operator follows, if that accounts for this failed case too."""
    if kind.name not in _FAMILIES or type(kind) is not type(kind_for(_FAMILIES[kind.name][0])):
        return None
    options = {"ordered": kind.ordered} if isinstance(kind, Selections) else {}
    try:
        accept = law.grade if law.unexplored else None
        variant = identify(operator, kind.name, accept=accept, paths=PATHS_FOR_HINT)
        return variant if variant and _follows(_kind_of(variant, **options), case, law) else None
    except InputError:  # The failure is told without a hint.
        return None
