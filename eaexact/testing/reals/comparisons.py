"""Holding sampled children against a reference for real genes.

Some faults show in a single run: a value that cannot occur, or two children that no one draw
gives. The rest is statistics, by inequalities 1 and 3 of `statistics`. For each child, we compare:

- each gene's distribution function;
- for a few events, such as "is changed": the share of each gene, the distribution function of the
  number of genes, and for two genes the share of runs in which just one has it, or both;
- the step quantiles of all genes together, which `laws` defines. They are independent and uniform,
  given the regions, so this one comparison has runs times genes samples;
- for two genes, the distance t between their step quantiles, for which P(<= t) = 1 - (1 - t)^2.

All comparisons on one case share its false alarms equally.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eaexact.testing import statistics
from eaexact.testing.kinds.children import AS_THE_REFERENCE, Convention, conventions_at
from eaexact.testing.reals.kinds import Parents
from eaexact.testing.reals.laws import AT_FIRST, AT_SECOND, REGIONS, GeneLaw
from eaexact.testing.reals.references import Continuous
from eaexact.testing.statistics import Floats

Flags = NDArray[np.int8]
MAX_FOR_ALL_PAIRS = 12  # In a longer genome, only neighbouring genes are compared.
POINTS = 2000  # A gene's distribution function is compared at about so many of its samples.
TABLE_ROWS = 5
LEVEL_ROUNDING = 1e-12  # A distribution function is computed at least this well.


class Event(NamedTuple):
    """Something that may be true of one gene of a child."""

    text: str
    regions: list[int]

    @property
    def mask(self) -> Floats:
        return np.bincount(self.regions, minlength=REGIONS).astype(float)


CHANGED = Event("is changed", [0, 2, 3, 4, 6])
MUTATION_EVENTS = (CHANGED, Event("rises", [6]))
CROSSOVER_EVENTS = (
    CHANGED,
    Event("is on the second parent's side", [4, 5, 6]),
    Event("is outside the parents", [0, 6]),
    Event("is the first parent's", [AT_FIRST]),
    Event("is the second parent's", [AT_SECOND]),
)


class Finding(NamedTuple):
    """An event with its share of the samples, and its chance under the reference."""

    event: str
    share: float
    chance: float


class Misfit(NamedTuple):
    text: str
    rows: Sequence[Finding] = ()
    run: int | None = None  # This run shows the fault, if one alone does.


def gene_pairs(genes: int) -> list[tuple[int, int]]:
    every = range(genes)
    return list(combinations(every, 2) if genes <= MAX_FOR_ALL_PAIRS else pairwise(every))


def case_level(genes: int, false_alarm: float) -> float:
    """The level at which the comparisons on one case share its false alarms."""
    per_gene = pooled = len(CROSSOVER_EVENTS) + 1
    per_pair = 2 * len(CROSSOVER_EVENTS) + 1
    one_child = per_gene * genes + per_pair * len(gene_pairs(genes)) + pooled
    siblings = per_gene * genes
    comparisons = 2 * one_child + siblings
    return statistics.alarm_level(false_alarm, 2 * comparisons)  # Each can be off either way.


class Expected:
    """What a reference says of the children on one case."""

    def __init__(self, reference: Continuous, case: Parents, tolerance: float) -> None:
        self.reference = reference
        genes = reference.genes_of(case)
        distinct = {gene: GeneLaw(reference, gene, tolerance) for gene in set(genes)}
        self.laws = [distinct[gene] for gene in genes]
        self.rate = reference.gene_rate(len(genes))
        # Each of these is indexed by the child in the reference's order, the gene and the region.
        self.exchanges = (reference.exchange, 1 - reference.exchange)
        chances = {
            gene: [law.region_chances(exchange) for exchange in self.exchanges]
            for gene, law in distinct.items()
        }
        self.acted = np.swapaxes([chances[gene] for gene in genes], 0, 1)
        at_second = [AT_SECOND if gene.gap else AT_FIRST for gene in genes]
        self.kept = np.eye(REGIONS)[[[AT_FIRST] * len(genes), at_second]]

    def conventions(self) -> list[Convention]:
        """The orders in which a crossover may return its children, as for bit strings."""
        if self.reference.parents == 1:
            return [AS_THE_REFERENCE]
        return conventions_at(self.reference.chance)

    def branches(self, convention: Convention, child: int) -> Iterator[tuple[float, float, int]]:
        """The ways that a run can go, in each of which the genes are independent: its probability,
        the rate of the genes, and which of the reference's children comes in this place."""
        chance = self.reference.chance
        ways = (chance, self.rate, convention.crossed), (1 - chance, 0.0, convention.copied)
        for probability, rate, order in ways:
            for step in order:
                yield probability / len(order), rate, (0, 1)[::step][child]

    def chances(self, event: Event, convention: Convention, child: int) -> tuple[Floats, Floats]:
        """The probability of each branch, and in each that of the event for each gene."""
        branches = list(self.branches(convention, child))
        regions = [rate * self.acted[k] + (1 - rate) * self.kept[k] for _, rate, k in branches]
        return np.array([branch[0] for branch in branches]), np.array(regions) @ event.mask

    def count_cdf(self, event: Event, convention: Convention, child: int) -> Floats:
        """The distribution function of the number of genes that have the event."""
        weights, chances = self.chances(event, convention, child)
        laws = [reduce(np.convolve, np.column_stack([1 - row, row])) for row in chances]
        return np.cumsum(weights @ np.array(laws))

    def cdf(self, values: Floats, gene: int, convention: Convention, child: int) -> Floats:
        law = self.laws[gene]
        total = np.zeros(len(values))
        for probability, rate, k in self.branches(convention, child):
            if probability:
                total += probability * rate * law.cdf(values, self.exchanges[k])
                total += probability * (1 - rate) * (values >= law.gene[k])
        return total


class Comparison:
    """Samples, indexed by child, gene and run, against what is expected of them."""

    def __init__(self, expected: Expected, values: Floats, false_alarm: float, seed: int) -> None:
        self.expected = expected
        self.values = values
        self.children, self.genes, self.runs = values.shape
        self.level = case_level(self.genes, false_alarm)
        self.events = MUTATION_EVENTS if expected.reference.parents == 1 else CROSSOVER_EVENTS
        self.pairs = gene_pairs(self.genes)
        self.jumps = np.random.default_rng(seed)  # It picks a level where a law jumps.
        self.regions = np.empty(values.shape, np.int8)
        self.steps = np.empty(values.shape, np.float32)

    def name(self, child: int, genes: str) -> str:
        return f"{genes} of child {child}" if self.children > 1 else genes

    def in_single_runs(self) -> Iterator[Misfit]:
        """The faults that one run shows. If there are none, this finds the regions and steps."""
        for child, gene in product(range(self.children), range(self.genes)):
            yield from self._impossible(child, gene)
        for gene, law in enumerate(self.expected.laws):
            values = self.values[:, gene]
            margin = law.margin(values)
            below, up_to = law.cdf(values - margin), law.cdf(values + margin)
            levels = below + self.jumps.random(values.shape) * (up_to - below)
            self.regions[:, gene] = law.regions(values)
            self.steps[:, gene] = law.step_quantiles(values, levels)
            if self.children == 2 and law.reference.children == "mirrored":
                yield from self._unmirrored(gene, below, up_to)

    def _impossible(self, child: int, gene: int) -> Iterator[Misfit]:
        law = self.expected.laws[gene]
        values = self.values[child, gene]
        low, high = law.possible_range()
        slack = law.margin(np.array([low, high]))
        right = np.isfinite(values) & (values >= low - slack[0]) & (values <= high + slack[1])
        demand = "be finite" if -low == high == np.inf else f"lie from {low:.12g} to {high:.12g}"
        if law.reference.rounded:
            right &= values == np.round(values)
            demand += ", and be whole"
        if not right.all():
            run = int(np.argmin(right))
            subject = self.name(child, f"gene {gene}")
            yield Misfit(f"{subject} is {values[run]}, but it must {demand}", run=run)

    def _unmirrored(self, gene: int, below: Floats, up_to: Floats) -> Iterator[Misfit]:
        """One draw u gives the children the levels (1 - u) / 2 and (1 + u) / 2, whose sum is 1."""
        mirrored = (below.sum(0) <= 1 + LEVEL_ROUNDING) & (up_to.sum(0) >= 1 - LEVEL_ROUNDING)
        first, second = self.regions[:, gene]
        copied = (first == AT_FIRST) & (second == AT_SECOND)
        copied |= (first == AT_SECOND) & (second == AT_FIRST)
        right = mirrored | copied
        if not right.all():
            run = int(np.argmin(right))
            a, b = self.values[:, gene, run]
            text = f"the children have {a} and {b} in gene {gene}, and no one draw gives both"
            yield Misfit(text, run=run)

    def in_shares(self, convention: Convention) -> Iterator[Misfit | None]:
        """The comparisons that depend on the children's order. Each gives None if it passes."""
        for child in range(self.children):
            yield from self._event(self.events[0], convention, child)
            for gene in range(self.genes):
                yield self._distribution(gene, convention, child)
            for event in self.events[1:]:
                yield from self._event(event, convention, child)
        if self._has_free_siblings():
            for event in self.events:
                yield self._sibling_event(event, convention)

    def _has_free_siblings(self) -> bool:
        return self.children == 2 and self.expected.reference.children == "independent"

    def _happened(self, event: Event, child: int) -> Flags:
        """It is 1 for each gene and run that has the event. The event's regions are kept in the
        bits of one byte, which is quicker than a lookup."""
        bits = np.int8(sum(1 << region for region in event.regions))
        return (bits >> self.regions[child]) & 1

    def _event(self, event: Event, convention: Convention, child: int) -> Iterator[Misfit | None]:
        happened = self._happened(event, child)
        weights, chances = self.expected.chances(event, convention, child)
        texts = [f"{self.name(child, f'gene {gene}')} {event.text}" for gene in range(self.genes)]
        yield self._shares("a share is off", texts, happened, weights @ chances)
        if not self.pairs:
            return
        # Dependence shows best in "both" if the event is rare, and in "just one" if it is not.
        i, j = np.transpose(self.pairs)
        both = chances[:, i] * chances[:, j]
        joint = {
            "just one": (happened[i] ^ happened[j], chances[:, i] + chances[:, j] - 2 * both),
            "each": (happened[i] & happened[j], both),
        }
        for words, (seen, chance) in joint.items():
            subjects = [self.name(child, f"{words} of genes {a} and {b}") for a, b in self.pairs]
            texts = [f"{subject} {event.text}" for subject in subjects]
            yield self._shares("the genes depend on one another", texts, seen, weights @ chance)
        counts = np.bincount(happened.sum(0), minlength=self.genes + 1)
        yield self._functions(
            "the number of such genes is off",
            lambda k: f"{self.name(child, 'a gene')} {event.text}, in at most {k} places",
            np.cumsum(counts) / self.runs,
            self.expected.count_cdf(event, convention, child),
            self.runs,
        )

    def _sibling_event(self, event: Event, convention: Convention) -> Misfit | None:
        """Two independent children share only whether a gene is acted on."""
        acted, kept = self.expected.acted @ event.mask, self.expected.kept @ event.mask
        share_acted = self.expected.reference.chance * self.expected.rate
        if_acted, if_kept = (a + b - 2 * a * b for a, b in (acted, kept))
        chances = share_acted * if_acted + (1 - share_acted) * if_kept
        texts = [f"gene {gene} of just one child {event.text}" for gene in range(self.genes)]
        just_one = self._happened(event, 0) ^ self._happened(event, 1)
        return self._shares("the children depend on one another", texts, just_one, chances)

    def _distribution(self, gene: int, convention: Convention, child: int) -> Misfit | None:
        values = np.sort(self.values[child, gene])
        picked = np.unique(np.append(values[:: self.runs // POINTS + 1], values[-1]))
        margin = self.expected.laws[gene].margin(picked)
        points = np.column_stack([picked - margin, picked + margin]).ravel()
        subject = self.name(child, f"gene {gene}")
        return self._functions(
            f"the distribution of {subject} is off",
            lambda k: f"{subject} {'<=' if k % 2 else '<'} {picked[k // 2]:.6g}",
            np.searchsorted(values, points, side="right") / self.runs,
            self.expected.cdf(points, gene, convention, child),
            self.runs,
        )

    def in_steps(self) -> Iterator[Misfit | None]:
        """The comparisons of step quantiles, which do not depend on the children's order."""
        for child, steps in enumerate(self.steps):
            yield self._sample(
                f"the steps of {self.name(child, 'all genes')} together have the wrong lengths",
                "a step is among the reference's shortest {:.1%}",
                steps.ravel(),
                lambda quantile: quantile,
            )
            for i, j in self.pairs:
                yield self._apart(self.name(child, f"genes {i} and {j}"), steps[i], steps[j])
        if self._has_free_siblings():
            for gene in range(self.genes):
                yield self._apart(f"the two children in gene {gene}", *self.steps[:, gene])

    def _apart(self, subject: str, first: Floats, second: Floats) -> Misfit | None:
        return self._sample(
            f"the steps of {subject} depend on one another",
            "their quantiles differ by at most {:.3f}",
            np.abs(first - second),
            lambda distance: 1 - (1 - distance) ** 2,
        )

    def _sample(
        self, problem: str, event: str, sample: Floats, cdf: Callable[[Floats], Floats]
    ) -> Misfit | None:
        """Compare the numbers that are not NaN with a continuous distribution function."""
        points = np.sort(sample[~np.isnan(sample)]).astype(float)
        count = len(points)
        if not count:
            return None
        shares = np.arange(1, count + 1) / count
        return self._functions(
            problem, lambda k: event.format(points[k]), shares, cdf(points), count
        )

    def _functions(
        self, problem: str, event: Callable[[int], str], shares: Floats, chances: Floats, count: int
    ) -> Misfit | None:
        """Compare two distribution functions at the same points, by inequality 3."""
        gaps = np.abs(shares - chances)
        worst = int(np.argmax(gaps))
        allowed = statistics.deviation(count, self.level)
        if gaps[worst] <= allowed:
            return None
        spaced = np.linspace(0, len(gaps) - 1, TABLE_ROWS + 1)[1:-1].astype(int)
        rows = {
            event(k): Finding(event(k), shares[k], chances[k]) for k in sorted({*spaced, worst})
        }
        rows[event(worst)] = Finding(event(worst), shares[worst], chances[worst])
        amount = f"by {gaps[worst]:.2g} in {count:,} samples, and chance explains {allowed:.2g}"
        return Misfit(f"{problem}, {amount}", list(rows.values()))

    def _shares(
        self, problem: str, events: Sequence[str], happened: Flags, chances: Floats
    ) -> Misfit | None:
        """Compare how often each event happened with its probability, by inequality 1."""
        shares = np.count_nonzero(happened, axis=1) / self.runs
        scores = self.runs * statistics.divergence(shares, chances)
        if scores.max() <= self.level:
            return None
        worst = sorted(np.argsort(-scores)[:TABLE_ROWS])
        rows = [Finding(events[k], shares[k], chances[k]) for k in worst]
        return Misfit(f"{problem}, in {self.runs:,} samples", rows)
