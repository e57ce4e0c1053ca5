"""Mutations and crossovers of real genes, to serve as references.

Each acts on a member, or a pair, with probability `chance`, and then on each gene independently
with probability `rate`. It moves such a gene to either side of a *centre*: the parent's gene in a
mutation, and the midpoint of the parents' genes in a crossover. So an operator is defined by the
law of the distance from the centre, and by how it is kept within bounds. The first is here, and
the second is in `laws`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eaexact.errors import InputError, UnknownWord, brief
from eaexact.operators.parts import set_fields
from eaexact.testing.reals.settings import (
    Bounds,
    PerGene,
    bounds_by_gene,
    fixed_length,
    for_each,
    read_bounds,
    read_per_gene,
    read_real,
)
from eaexact.testing.statistics import Floats
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_probability

ONE_GENE_ON_AVERAGE = "1/n"  # This rate is one over the number of genes.
PAIRINGS = ("mirrored", "independent")


class Gene(NamedTuple):
    """All that the law of one gene depends on. In a mutation, the two parents are the same."""

    first: float
    second: float
    low: float
    high: float
    parameter: float  # This is the reference's sigma, eta or alpha.

    @property
    def centre(self) -> float:
        return (self.first + self.second) / 2

    @property
    def gap(self) -> float:
        return abs(self.first - self.second)


def _read_chance(given: Numeric, key: str) -> float:
    return read_real(read_probability(given, key), key)


class RealReference:
    """An operator on real genes.

    Args:
        bounds: A pair (low, high), or None. Each of the two is a number, which may be infinite, or
            a list with one for each gene.
    """

    parents: ClassVar[int]
    bounds: Bounds

    @property
    def fixed_genes(self) -> int | None:
        """The number of genes, if a setting is a list with one entry for each."""
        return fixed_length(*self.bounds or ())


class Continuous(RealReference, ABC):
    """An operator that draws new values for real genes, and so can only be sampled.

    Args:
        rate: The probability that each gene is acted on. "1/n" is one over the number of genes.
        chance: The probability that the member, or the pair, is acted on at all.
        repair: How a gene is kept within the bounds. "clip" moves it to the bound that it passed.
            "truncate" draws again until it is inside. "rescale" first picks a side, as likely as
            without bounds, and draws again on that side alone. Only for a mutation, "reflect"
            mirrors it at the bounds, and "between" puts it uniformly between the parent and the
            bound that it passed.
        rounded: Whether the genes are whole numbers, to which each new value is rounded.
    """

    parameter: ClassVar[str]  # This names the field that sets how far genes move.
    repairs: ClassVar[tuple[str, ...]]
    rate: Any
    chance: Any
    repair: str
    rounded: bool
    exchange: Any = 0.5  # It is the chance that a child falls on the other side of the centre.
    children: str = "mirrored"

    def __post_init__(self) -> None:
        name = self.parameter
        set_fields(self, **{name: read_per_gene(getattr(self, name), name)})
        set_fields(self, bounds=read_bounds(self.bounds))
        set_fields(self, chance=_read_chance(self.chance, "chance"))
        if self.rate != ONE_GENE_ON_AVERAGE:
            set_fields(self, rate=_read_chance(self.rate, "rate"))
        if self.repair not in self.repairs:
            raise UnknownWord("repair", self.repair, self.repairs)
        if not isinstance(self.rounded, bool):
            raise InputError(f"rounded must be True or False, not {brief(self.rounded)}")
        genes = self.fixed_genes or 1
        for value in for_each(getattr(self, name), genes):
            if not self.allows(value):
                raise InputError(f"{name} cannot be {value}")
        ends = np.array(bounds_by_gene(self.bounds, genes))
        if self.rounded and (ends != np.round(ends)).any():
            raise InputError(f"rounded genes need whole bounds, not {brief(self.bounds)}")
        if self.repair in ("reflect", "between") and np.isinf(ends).any():
            raise InputError(f"the repair {self.repair!r} needs finite bounds")

    @property
    def fixed_genes(self) -> int | None:
        return fixed_length(getattr(self, self.parameter), *self.bounds or ())

    def allows(self, value: float) -> bool:
        """Whether the parameter may have this value."""
        return 0 <= value < math.inf

    def gene_rate(self, genes: int) -> float:
        """The rate on a genome of so many genes."""
        return 1 / genes if self.rate == ONE_GENE_ON_AVERAGE else self.rate

    def genes_of(self, parents: tuple[tuple[float, ...], ...]) -> list[Gene]:
        """Each gene of one parent or two, with its bounds and its parameter."""
        genes = len(parents[0])
        values = for_each(getattr(self, self.parameter), genes)
        rows = zip(parents[0], parents[-1], bounds_by_gene(self.bounds, genes), values, strict=True)
        return [Gene(first, second, *ends, value) for first, second, ends, value in rows]

    def readings(self) -> list[Continuous]:
        """The reference under each convention that it leaves open."""
        return [self]

    @abstractmethod
    def distance_cdf(self, distance: Floats, gene: Gene) -> Floats:
        """Without bounds, the probability that a new value is at most so far from the centre."""

    @abstractmethod
    def typical_step(self, gene: Gene) -> float:
        """Roughly how far a gene moves. It is 0 only if the gene cannot move."""

    def farthest(self, gene: Gene) -> float:
        """The greatest distance from the centre that a new value can have."""
        return math.inf


@dataclass(frozen=True)
class Gaussian(Continuous):
    """Gaussian mutation adds a normal draw of mean 0 to a gene.

    Args:
        sigma: Its standard deviation, or a list with one for each gene.
        bounds: A pair (low, high) of numbers or lists, or None.
        rate: The probability for each gene, or "1/n".
        chance: The probability that the member is mutated at all.
        repair: A value outside the bounds is drawn again ("truncate"), drawn again on the same
            side ("rescale"), moved to the bound ("clip"), mirrored at it ("reflect"), or put
            uniformly "between" the bound and the parent.
        rounded: Whether new values are rounded to whole numbers.

    >>> import random
    >>> from eaexact.testing import Gaussian, assert_law
    >>> def mutate(genes):
    ...     return [random.gauss(gene, 0.5) for gene in genes]
    >>> print(assert_law(mutate, Gaussian(0.5), [[0, 1]]))
    sampled: 1 case, 10,000 samples; an error of 0.06... would show; so would one of 0.05 in sigma
    """

    sigma: PerGene
    bounds: Bounds = None
    _: KW_ONLY
    rate: Numeric = 1
    chance: Numeric = 1
    repair: str = "truncate"
    rounded: bool = False

    parents = 1
    parameter = "sigma"
    repairs = ("truncate", "clip", "reflect", "between", "rescale")

    def allows(self, value: float) -> bool:
        return 0 < value < math.inf

    def distance_cdf(self, distance: Floats, gene: Gene) -> Floats:
        from scipy.special import erf  # It takes longer to import than most checks do to run.

        return erf(distance / (gene.parameter * math.sqrt(2)))

    def typical_step(self, gene: Gene) -> float:
        return gene.parameter


@dataclass(frozen=True)
class Polynomial(Continuous):
    """Polynomial mutation adds d (high - low) to a gene, where d has a density on [-1, 1] that is
    proportional to `(1 - |d|)^eta`.

    Args:
        eta: The distribution index, or a list with one for each gene.
        bounds: A pair (low, high) of finite numbers or lists. With None, it adds d itself.
        rate: The probability for each gene, or "1/n".
        chance: The probability that the member is mutated at all.
        repair: With "rescale", as in NSGA-II, each side of the parent keeps half the probability
            and is cut off at its bound. The others are those of `Gaussian`.
        rounded: Whether new values are rounded to whole numbers.

    >>> from deap import tools
    >>> from eaexact.testing import Polynomial, assert_law
    >>> def mutate(genes):
    ...     return tools.mutPolynomialBounded(genes, eta=2, low=0, up=1, indpb=0.5)
    >>> assert_law(mutate, Polynomial(2, (0, 1), rate=0.5), [[0.1, 0.5]]).grade
    'sampled'
    """

    eta: PerGene
    bounds: Bounds = None
    _: KW_ONLY
    rate: Numeric = 1
    chance: Numeric = 1
    repair: str = "rescale"
    rounded: bool = False

    parents = 1
    parameter = "eta"
    repairs = ("rescale", "clip", "truncate", "reflect", "between")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bounds and np.isinf(bounds_by_gene(self.bounds, self.fixed_genes or 1)).any():
            raise InputError("polynomial mutation steps by a share of the range", "bound it")

    def distance_cdf(self, distance: Floats, gene: Gene) -> Floats:
        share = np.minimum(distance / self.farthest(gene), 1)
        return 1 - (1 - share) ** (gene.parameter + 1)

    def typical_step(self, gene: Gene) -> float:
        return self.farthest(gene) / (gene.parameter + 1)

    def farthest(self, gene: Gene) -> float:
        return gene.high - gene.low if self.bounds else 1


@dataclass(frozen=True)
class SBX(Continuous):
    """Simulated binary crossover puts the children at either side of the parents' midpoint.

    The spread b is the children's distance over the parents'. Its density is (eta + 1) b^eta / 2
    up to 1, and (eta + 1) / (2 b^(eta + 2)) beyond. One draw sets both children of a gene.

    Args:
        eta: The distribution index, or a list with one for each gene.
        bounds: A pair (low, high) of numbers or lists, or None.
        rate: The probability for each gene, or "1/n".
        chance: The probability that the pair is crossed at all.
        exchange: The probability that the children trade a gene that was crossed. With 0, each
            stays on its own parent's side. NSGA-II has 1/2 for both `rate` and `exchange`.
        repair: With "rescale", as in NSGA-II, each child's spread is cut off at its own bound.
            With "truncate", both are cut off at the nearer bound. "clip" moves a child to the
            bound that it passed.
        rounded: Whether new values are rounded to whole numbers.

    >>> from deap import tools
    >>> from eaexact.testing import SBX, assert_law
    >>> def cross(first, second):
    ...     return tools.cxSimulatedBinary(first, second, eta=2)
    >>> assert_law(cross, SBX(2), [([0, 3], [1, 2])]).grade
    'sampled'
    """

    eta: PerGene
    bounds: Bounds = None
    _: KW_ONLY
    rate: Numeric = 1
    chance: Numeric = 1
    exchange: Numeric = 0
    repair: str = "rescale"
    rounded: bool = False

    parents = 2
    parameter = "eta"
    repairs = ("rescale", "clip", "truncate")

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, exchange=_read_chance(self.exchange, "exchange"))

    def distance_cdf(self, distance: Floats, gene: Gene) -> Floats:
        spread = 2 * distance / gene.gap
        up_to_one = np.minimum(spread, 1 / np.maximum(spread, 1))  # It is b or 1 / b.
        tail = up_to_one ** (gene.parameter + 1) / 2
        return np.where(spread <= 1, tail, 1 - tail)

    def typical_step(self, gene: Gene) -> float:
        return gene.gap / (gene.parameter + 1)

    def farthest(self, gene: Gene) -> float:
        return math.inf if gene.gap else 0


@dataclass(frozen=True)
class Blend(Continuous):
    """Blend crossover, BLX-alpha, draws a gene uniformly from the parents' interval, widened at
    each end by alpha times its length.

    Args:
        alpha: The widening, or a list with one for each gene.
        bounds: A pair (low, high) of numbers or lists, or None.
        rate: The probability for each gene, or "1/n".
        chance: The probability that the pair is crossed at all.
        children: Two children are "mirrored" in the parents' midpoint, or "independent". With
            "any", either will do.
        repair: A value outside the bounds is drawn again ("truncate"), together with its mirror
            image if it has one, or is moved to the bound ("clip").
        rounded: Whether new values are rounded to whole numbers.

    >>> import random
    >>> from eaexact.testing import Blend, assert_law
    >>> def cross(first, second):
    ...     return [a + random.uniform(-0.5, 1.5) * (b - a) for a, b in zip(first, second)]
    >>> assert_law(cross, Blend(0.5), [([0, 3], [1, 2])]).grade
    'sampled'
    """

    alpha: PerGene
    bounds: Bounds = None
    _: KW_ONLY
    rate: Numeric = 1
    chance: Numeric = 1
    children: str = "any"
    repair: str = "truncate"
    rounded: bool = False

    parents = 2
    parameter = "alpha"
    repairs = ("truncate", "clip")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.children not in ("any", *PAIRINGS):
            raise UnknownWord("children", self.children, ("any", *PAIRINGS))

    def readings(self) -> list[Continuous]:
        if self.children != "any":
            return [self]
        return [replace(self, children=pairing) for pairing in PAIRINGS]

    def distance_cdf(self, distance: Floats, gene: Gene) -> Floats:
        return np.minimum(distance / self.farthest(gene), 1)

    def typical_step(self, gene: Gene) -> float:
        return gene.gap

    def farthest(self, gene: Gene) -> float:
        return gene.gap * (gene.parameter + 1 / 2)
