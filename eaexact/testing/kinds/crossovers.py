"""Testing a crossover: `operator(first, second)` gives both children, or one of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import InputError, brief
from eaexact.operators.crossover import BiasedUniform, Crossover, UniformCrossover
from eaexact.operators.supplied import dependable
from eaexact.probability.law import Law, binomial, coin
from eaexact.testing.kinds.bit_strings import (
    bit_text,
    changed_places,
    default_lengths,
    offspring,
    patterned,
    read_parent,
)
from eaexact.testing.kinds.children import TwoParents
from eaexact.testing.kinds.kind import Input, Marginal, Operator, for_references, reference_law
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.values.reading import read_sequence

Parents = tuple[str, str]


@for_references(Crossover)
class Crossovers(TwoParents[Parents]):
    name = "crossover"

    def __init__(self, reference: Crossover) -> None:
        reference = dependable(reference)
        # Only a `Masked` crossover declares "masks". It crosses with probability `rate`, and else
        # copies. Any other has no copying step that could be given an order of its own.
        has_rate = "masks" in reference.symmetries
        self.always = replace(reference, rate=1) if has_rate else reference
        super().__init__(reference, reference.rate if has_rate else Fraction(1))

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        couples = (("0", "1"), ("10", "01"), ("0011", "0110"))
        lengths = sizes or default_lengths(self.reference.least_bits)
        return [(patterned(a, n), patterned(b, n)) for n in lengths for a, b in couples]

    def read(self, given: Input) -> Parents:
        listed = read_sequence(given, "an input of a crossover")
        parents = [read_parent(parent, self.reference.least_bits) for parent in listed]
        if len(parents) != 2 or len(parents[0]) != len(parents[1]):
            raise InputError(f"a crossover takes two parents of one length, not {brief(given)}")
        return parents[0], parents[1]

    def size(self, case: Parents) -> int:
        return len(case[0])

    def describe(self, case: Parents) -> str:
        return f"the parents {case[0]} and {case[1]}"

    def run(self, operator: Operator, case: Parents) -> Outcome:
        result = offspring(operator, *case)
        several = isinstance(result, tuple) and result and isinstance(result[0], tuple | str)
        return tuple(map(bit_text, result if several else [result]))

    def crossed(self, case: Parents, ar: Arithmetic) -> Law:
        bits = len(case[0])
        pairs = self.always.pair(ar, bits, *(int(parent, 2) for parent in case))
        return pairs.map(lambda pair: tuple(format(child, f"0{bits}b") for child in pair))

    def outcome_count(self, case: Parents) -> float:
        return self.reference.width(len(case[0]), int(case[0], 2) ^ int(case[1], 2))

    def marginals(self, case: Parents) -> list[Marginal]:
        """A uniform crossover swaps a binomial number k of the d bits where the parents differ.

        The other child has d - k, and the order is open, so the feature is min(k, d - k). On two
        bits, that says whether they come from different parents.
        """
        if not isinstance(self.reference, UniformCrossover | BiasedUniform):
            return super().marginals(case)
        first, second = case
        swap = self.reference.swap if isinstance(self.reference, BiasedUniform) else Fraction(1, 2)
        differing = changed_places(first, second) or []

        def minority_law(bits: int) -> GradedLaw:
            def make(ar: Arithmetic) -> Law:
                crossing = coin(ar, self.reference.rate)
                swaps = crossing.then(lambda crossed: binomial(ar, bits if crossed else 0, swap))
                return swaps.map(lambda count: min(count, bits - count))

            return reference_law(make)

        def minority(children: tuple[str, ...]) -> int | None:
            """It is None for children that no swaps can make."""
            swapped = changed_places(first, children[0])
            if swapped is None or not set(swapped) <= set(differing):
                return None
            if len(children) > 2:
                return None
            if len(children) == 2 and changed_places(second, children[1]) != swapped:
                return None  # The second child must have the same places swapped.
            return min(len(swapped), len(differing) - len(swapped))

        def parted(i: int, j: int, children: tuple[str, ...]) -> int:
            return int((children[0][i] == first[i]) != (children[0][j] == first[j]))

        all_bits = minority_law(len(differing))
        two_bits = minority_law(2)
        feature = "the number of differing bits from the parent that gave fewer"
        return [Marginal(feature, minority, all_bits)] + [
            Marginal(f"bits {i} and {j} being parted", partial(parted, i, j), two_bits)
            for i, j in pairwise(differing)
        ]
