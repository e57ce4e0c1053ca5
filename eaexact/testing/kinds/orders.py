"""Testing on permutations: `operator(order)` or `operator(first, second)` gives the children.

A case is the tuple of parents, and each is a tuple of distinct genes.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, product

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import InputError, brief
from eaexact.paths.walker import walk
from eaexact.probability.law import Law
from eaexact.testing.kinds.children import TwoParents, offspring_of
from eaexact.testing.kinds.kind import Input, Kind, Operator, for_references, reference_law
from eaexact.testing.outcomes import GradedLaw, Outcome, Raised, Unusable, as_outcome
from eaexact.testing.permutations import PermutationCrossover, PermutationMutation
from eaexact.values.reading import read_sequence

Genes = tuple[Hashable, ...]
Parents = tuple[Genes, ...]

MUTATED_LENGTHS = range(2, 7)  # Six genes are the fewest with an inner segment of four.
CROSSED_LENGTHS = range(2, 8)  # Seven have room for four cycles, of which three matter.
# Default parents have these cycles, with a letter for each: pairs; pairs after a common gene;
# interleaved ones, whose order depends on how they are numbered; and one that PMX must follow far.
CYCLES = ("aabbccdd", "abbccdde", "abacbdd", "aaaaaaa")


def _woven(order: list[int]) -> list[int]:
    """Every second gene and then the rest, so that no gene tells its place.

    >>> _woven([0, 1, 2, 3, 4])
    [1, 3, 0, 2, 4]
    """
    return order[1::2] + order[::2]


def _with_cycles(order: list[int], letters: str) -> list[int]:
    """The order that forms these cycles with the given one. The letters repeat, for new cycles.

    >>> _with_cycles([0, 1, 2, 3, 4, 5], "aba")
    [2, 1, 0, 5, 4, 3]
    """
    other = list(order)
    for start, letter in product(range(0, len(order), len(letters)), set(letters)):
        lettered = zip(range(start, len(order)), letters, strict=False)
        places = [place for place, its_letter in lettered if its_letter == letter]
        for place, following in pairwise(places + places[:1]):
            other[place] = order[following]
    return other


def _read_order(given: Input) -> Genes:
    genes = as_outcome(read_sequence(given, "a permutation"))
    if not genes or any(isinstance(gene, tuple) for gene in genes) or len(set(genes)) < len(genes):
        raise InputError(
            f"a permutation is a list of distinct numbers or names, not {brief(given)}"
        )
    return genes


class OnOrders(Kind[Parents]):
    """What the kinds with one parent and with two have in common."""

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        """Code that mistakes a gene for its place is right on 0, 1, 2, ..., so others follow."""
        if len(self.arguments) == 1:
            rising = [list(range(length)) for length in sizes or MUTATED_LENGTHS]
            return [order for plain in rising for order in (plain, _woven(plain))]
        couples = []
        for length in sizes or CROSSED_LENGTHS:
            plain = list(range(length))
            woven = _woven(plain)
            couples += [(plain, _woven(plain[::-1])), (woven, plain[::-1])]
            couples += [(woven, _with_cycles(woven, letters)) for letters in CYCLES]
        return [couple for i, couple in enumerate(couples) if couple not in couples[:i]]

    def read(self, given: Input) -> Parents:
        if len(self.arguments) == 1:
            return (_read_order(given),)
        parents = tuple(map(_read_order, read_sequence(given, "an input of a crossover")))
        if len(parents) != 2 or set(parents[0]) != set(parents[1]):
            raise InputError(f"a crossover takes two orders of the same genes, not {brief(given)}")
        return parents

    def size(self, case: Parents) -> int:
        return len(case[0])

    def describe(self, case: Parents) -> str:
        listed = " and ".join(str(list(parent)) for parent in case)
        return f"the parent {listed}" if len(case) == 1 else f"the parents {listed}"

    def run(self, operator: Operator, case: Parents) -> Outcome:
        """A mutation's outcome is its child, and a crossover's is a tuple of children."""
        result = offspring_of(operator, case)
        if not isinstance(result, tuple):
            raise Unusable(f"the operator must give a list of genes, not {brief(result)}")
        several = result and isinstance(result[0], tuple)
        return result if several or len(case) == 1 else (result,)


def children_in(case: Parents, outcome: Outcome) -> Parents:
    return (outcome,) if len(case) == 1 else outcome


def is_valid(case: Parents, outcome: Outcome) -> bool:
    """Whether there are no more children than parents, and each has the parents' genes once."""
    if isinstance(outcome, Raised):
        return False
    children = children_in(case, outcome)
    genes = set(case[0])
    return len(children) <= len(case) and all(
        isinstance(child, tuple) and len(child) == len(genes) and set(child) == genes
        for child in children
    )


def unchanged_places(case: Parents, outcomes: Iterable[Outcome]) -> list[int]:
    """Where each child always has its own parent's gene, unless two parents have the same there."""
    pairs = chain.from_iterable(zip(case, children_in(case, o), strict=False) for o in outcomes)
    left = [i for i in range(len(case[0])) if len(case) == 1 or case[0][i] != case[1][i]]
    for parent, child in pairs:
        left = [place for place in left if child[place] == parent[place]]
    return left


def positions(places: list[int]) -> str:
    noun = "positions" if len(places) > 1 else "position"
    return f"{noun} {', '.join(map(str, places)):.100}, counting from 0"


@for_references(PermutationMutation)
class OrderMutations(OnOrders):
    name = "permutation mutation"
    arguments = ("order",)

    def laws(self, case: Parents) -> Iterator[GradedLaw]:
        yield reference_law(lambda ar: walk(ar, lambda rng: tuple(self.reference(*case, rng))))

    def outcome_count(self, case: Parents) -> float:
        return self.reference.outcome_count(*case)

    def advice(self, case: Parents, law: GradedLaw) -> str:
        if law.grade != "exact" or not all(is_valid(case, outcome) for outcome in law):
            return ""
        fixed = unchanged_places(case, law)
        return f"It never changes {positions(fixed)}." if fixed else ""


@for_references(PermutationCrossover)
class OrderCrossovers(OnOrders, TwoParents[Parents]):
    name = "permutation crossover"

    def __init__(self, reference: PermutationCrossover) -> None:
        super().__init__(reference, reference.rate)

    def outcome_count(self, case: Parents) -> float:
        return self.reference.outcome_count(*case)

    def crossed(self, case: Parents, ar: Arithmetic) -> Law:
        always = replace(self.reference, rate=1)
        return walk(ar, lambda rng: as_outcome(always(*case, rng)))
