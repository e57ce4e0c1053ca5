"""Calling an operator on real genes: `operator(genes)`, or `operator(first, second)`.

It is given fresh lists. It may return a child, a list of one or two children, or None if it has
worked in place.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from textwrap import shorten
from typing import Any

from eaexact.errors import InputError, LimitError, brief
from eaexact.testing.kinds.children import returned_by
from eaexact.testing.kinds.kind import Input, Kind, Operator, for_references
from eaexact.testing.outcomes import GradedLaw, Outcome, Unusable, as_outcome
from eaexact.testing.reals.laws import GeneLaw
from eaexact.testing.reals.references import SBX, Blend, Gaussian, Polynomial, RealReference
from eaexact.testing.reals.settings import bounds_by_gene, for_each, read_real
from eaexact.values.reading import read_sequence

Parents = tuple[tuple[float, ...], ...]  # There are one or two.
Pattern = tuple[tuple[float, float], ...]

MAX_GENES = 1000
TOLERANCE = 1e-12  # Double precision loses far less in an operator's few steps.
CLEARANCE = 1000  # A length must be so many rounding errors for a law to be judged on it.
UNBOUNDED_SPAN = 8  # Without bounds, default parents lie in a range of this length.
# A default input has the two parents' genes at these shares of the range. The first pattern has
# either parent above the other, close and far. The second has genes on and near the bounds, and a
# gene on which the parents agree.
INSIDE: Pattern = ((3 / 8, 5 / 8), (3 / 4, 1 / 2), (1 / 4, 13 / 16), (9 / 16, 1 / 8))
AT_BOUNDS: Pattern = ((0, 1 / 4), (1, 1 / 16), (1 / 64, 1 / 64), (31 / 32, 5 / 8))


def unwrapped(result: Any) -> Any:
    """The children in what an operator returned. Libraries wrap them, as DEAP does in a tuple."""
    if not hasattr(result[0], "__len__"):
        return (result,)
    if len(result) == 1 and hasattr(result[0][0], "__len__"):
        return result[0]
    return result


class RealGenes(Kind[Parents]):
    """The inputs and the call, which all operators on real genes share."""

    reference: RealReference
    patterns: tuple[Pattern, ...] = (INSIDE, AT_BOUNDS)
    lengths: Sequence[int] = (1, 4)

    @property
    def whole_genes(self) -> bool:
        return False

    def inputs(self, sizes: Sequence[int] | None) -> list[Input]:
        fixed = self.reference.fixed_genes
        found = []
        for genes in sizes or ([fixed] if fixed else self.lengths):
            self._check_length(genes)
            # A single gene on a bound would show nothing that the longer inputs do not.
            patterns = self.patterns if genes > 1 or sizes or fixed else self.patterns[:1]
            found += [self._patterned(pattern, genes) for pattern in patterns]
        return [parents[0] if self.reference.parents == 1 else parents for parents in found]

    def _patterned(self, pattern: Pattern, genes: int) -> Parents:
        columns = []
        for (low, high), shares in zip(self._ranges(genes), cycle(pattern)):
            values = [high if share == 1 else low + share * (high - low) for share in shares]
            columns.append([round(value) if self.whole_genes else value for value in values])
        return tuple(zip(*columns, strict=True))

    def _ranges(self, genes: int) -> Iterator[tuple[float, float]]:
        """For each gene, a finite range within its bounds that reaches those that it has."""
        for (low, high), span in zip(
            bounds_by_gene(self.reference.bounds, genes), self._spans(genes), strict=True
        ):
            if math.isinf(low):
                low = -span / 2 if math.isinf(high) else high - span
            yield low, low + span if math.isinf(high) else high

    def _spans(self, genes: int) -> Sequence[float]:
        return [UNBOUNDED_SPAN] * genes

    def _check_length(self, genes: int) -> None:
        fixed = self.reference.fixed_genes
        if fixed and genes != fixed:
            raise InputError(f"the reference's lists are for {fixed} genes, not for {genes}")
        if genes > MAX_GENES:
            raise LimitError(f"an input may have {MAX_GENES:,} real genes, not {genes:,}")

    def read(self, given: Input) -> Parents:
        count = self.reference.parents
        listed = [given] if count == 1 else read_sequence(given, "an input of a crossover")
        members = [read_sequence(member, "a parent") for member in listed]
        if len(members) != count or len(set(map(len, members))) != 1:
            raise InputError(f"a crossover takes two parents of one length, not {brief(given)}")
        if not members[0]:
            raise InputError("a parent needs at least one gene")
        self._check_length(len(members[0]))
        return tuple(map(self._read_parent, members))

    def _read_parent(self, member: list[Any]) -> tuple[float, ...]:
        genes = [read_real(gene, "a gene") for gene in member]
        for gene, (low, high) in zip(
            genes, bounds_by_gene(self.reference.bounds, len(genes)), strict=True
        ):
            if math.isinf(gene):
                raise InputError(f"a gene must be finite, not {gene}")
            if not low <= gene <= high:
                raise InputError(f"the gene {gene} is outside its bounds, {low} and {high}")
            if self.whole_genes and gene != round(gene):
                raise InputError(f"rounded genes are whole numbers, and {gene} is not")
        return tuple(map(int if self.whole_genes else float, genes))

    def size(self, case: Parents) -> int:
        return len(case[0])

    def describe(self, case: Parents) -> str:
        listed = " and ".join(
            shorten(str(list(parent)), 90, placeholder=" ...]") for parent in case
        )
        return f"the parent{'s' if len(case) > 1 else ''} {listed}"

    def run(self, operator: Operator, case: Parents) -> Outcome:
        result = as_outcome(returned_by(operator, case))
        try:
            return unwrapped(result)
        except (TypeError, IndexError):
            raise Unusable(f"the operator must give a list of genes, not {brief(result)}") from None


class ContinuousKind(RealGenes):
    """An operator whose outcomes cannot be listed. `judging` compares distribution functions."""

    options = ("tolerance",)
    reference: Any

    def __init__(self, reference: Any, tolerance: Any = TOLERANCE) -> None:
        super().__init__(reference)
        self.tolerance = read_real(tolerance, "tolerance")
        if not 1e-15 <= self.tolerance <= 1e-5:
            raise InputError(f"tolerance must be from 1e-15 to 1e-5, not {brief(tolerance)}")

    @property
    def whole_genes(self) -> bool:
        return self.reference.rounded

    def _spans(self, genes: int) -> Sequence[float]:
        """Gaussian steps set their own scale, and parents on that scale bring a bound in reach."""
        if self.reference.parameter != "sigma" or self.whole_genes:
            return super()._spans(genes)
        sigmas = for_each(self.reference.sigma, genes)
        return [UNBOUNDED_SPAN * 2.0 ** round(math.log2(sigma)) for sigma in sigmas]

    def read(self, given: Input) -> Parents:
        case = super().read(given)
        for gene in set(self.reference.genes_of(case)):
            law = GeneLaw(self.reference, gene, self.tolerance)
            marks = sorted([gene.low, gene.first, gene.second, gene.high])
            lengths = [law.step, *(right - left for left, right in pairwise(marks))]
            shortest = min(length for length in lengths if length)
            if shortest < CLEARANCE * self.tolerance * law.scale:
                raise LimitError(
                    f"on {self.describe(case)}, a step or a gap of {shortest:.2g} "
                    "cannot be told from rounding errors",
                    "move the genes apart, or nearer to 0",
                )
        return case

    def outcome_count(self, case: Parents) -> float:
        return math.inf

    def laws(self, case: Parents) -> Iterator[GradedLaw]:
        raise InputError(f"the outcomes of {type(self.reference).__name__} cannot be listed")


@for_references(Gaussian, Polynomial)
class RealMutations(ContinuousKind):
    name = "mutation of real genes"
    arguments = ("genes",)


@for_references(SBX, Blend)
class RealCrossovers(ContinuousKind):
    name = "crossover of real genes"
    arguments = ("first", "second")
