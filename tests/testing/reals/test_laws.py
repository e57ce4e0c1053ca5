"""The laws of real genes, against known values and against sums over their densities."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from eaexact.testing import SBX, BinomialCrossover, Blend, Gaussian, Polynomial, statistics
from eaexact.testing.kinds.kind import kind_for
from eaexact.testing.reals import power
from eaexact.testing.reals.comparisons import Comparison, Expected, case_level
from eaexact.testing.reals.laws import GeneLaw


def cdf(reference, parents, points):
    """The distribution function of the first child's gene."""
    (gene,) = reference.genes_of([[parent] for parent in parents])
    return GeneLaw(reference, gene, 1e-12).cdf(np.array(points, float), reference.exchange)


def test_known_values():
    # A spread of at most 1/2 leaves the child of 0 within 1/4 of the midpoint.
    assert 1 - cdf(SBX(2), [0, 1], [1 / 4]) == pytest.approx(1 / 16)
    assert cdf(SBX(2, (0, 1)), [0.3, 0.1], [0.3]) == pytest.approx(512 / 1023)
    assert cdf(Polynomial(1, (0, 1)), [1 / 2], [1 / 4]) == pytest.approx(5 / 24)
    assert cdf(Blend(1 / 2), [0, 1], [1 / 4]) == pytest.approx(3 / 8)
    rounded = np.diff(cdf(Polynomial(1, (0, 4), rounded=True), [2], range(-1, 5)))
    assert rounded == pytest.approx([3 / 32, 1 / 4, 5 / 16, 1 / 4, 3 / 32])


def test_binomial_masks():
    law = next(kind_for(BinomialCrossover("1/4")).laws(((0, 0), (1, 1))))
    assert law == {((0, 1),): Fraction(3, 8), ((1, 0),): Fraction(3, 8), ((1, 1),): Fraction(1, 4)}


@pytest.mark.parametrize("forced", ["always", "if none", "never"])
def test_binomial_marginals_are_those_of_the_listed_law(forced):
    kind = kind_for(BinomialCrossover("1/3", chance="4/5", forced=forced))
    case = ((0, 0, 5, 0, 0), (1, 1, 5, 1, 1))
    whole = next(kind.laws(case))
    for marginal in kind.marginals(case):
        summed = dict.fromkeys(marginal.law, 0)
        for children, chance in whole.items():
            summed[marginal.feature(children)] += chance
        assert summed == marginal.law


LOW, HIGH = -1, 3
CELL = 1 / 4000
GRID = np.arange(-30, 30, CELL) + CELL / 2


def density(reference, first, second):
    """It is at the points of the grid, up to a factor, before any repair."""
    if isinstance(reference, Gaussian):
        return np.exp(-((GRID - first) ** 2) / (2 * reference.sigma**2))
    if isinstance(reference, Polynomial):
        return np.maximum(1 - abs(GRID - first) / (HIGH - LOW), 0) ** reference.eta
    left, right = sorted([first, second])
    if isinstance(reference, Blend):
        extra = reference.alpha * (right - left)
        return 1.0 * ((left - extra < GRID) & (right + extra > GRID))
    spread = abs(2 * GRID - left - right) / (right - left)
    return np.where(spread <= 1, spread**reference.eta, spread ** -(reference.eta + 2))


def weighted_values(reference, first, second):
    """Each repair is carried out on the points of the grid, as an operator would on a draw."""
    values, weights = GRID, density(reference, first, second)
    centre = (first + second) / 2
    inside = (values >= LOW) & (values <= HIGH)
    if reference.repair == "clip":
        values = np.clip(values, LOW, HIGH)
    if reference.repair == "truncate":
        weights = weights * inside
        if first != second and reference.children == "mirrored":
            weights *= (2 * centre - values >= LOW) & (2 * centre - values <= HIGH)
    if reference.repair == "rescale":
        sides = [weights * inside * side for side in (values < centre, values > centre)]
        weights = sum(side / side.sum() for side in sides)
    while reference.repair == "reflect" and (values.min() < LOW or values.max() > HIGH):
        values = np.where(values < LOW, 2 * LOW - values, values)
        values = np.where(values > HIGH, 2 * HIGH - values, values)
    if reference.repair == "between":
        left, right = inside & (values < first), inside & (values > first)
        below, above = weights[values < LOW].sum(), weights[values > HIGH].sum()
        weights = weights * inside + below * left / left.sum() + above * right / right.sum()
    if isinstance(reference, SBX):
        own_side = (values > centre) == (first > centre)
        weights = weights * np.where(own_side, 1 - reference.exchange, reference.exchange)
    return np.round(values) if reference.rounded else values, weights / weights.sum()


def every_law():
    for rounded in (False, True):
        common = {"bounds": (LOW, HIGH), "rounded": rounded}
        for repair in Gaussian.repairs:
            yield Gaussian(3, repair=repair, **common), (0, 0)
            yield Polynomial(2.5, repair=repair, **common), (2, 2)
        for repair, exchange in product(SBX.repairs, (0, 0.3)):
            yield SBX(3, repair=repair, exchange=exchange, **common), (1, 0)
        for repair, children in product(Blend.repairs, ("mirrored", "independent")):
            yield Blend(1.25, repair=repair, children=children, **common), (0, 1)


@pytest.mark.parametrize(("reference", "parents"), list(every_law()), ids=str)
def test_each_law_is_the_sum_of_its_density(reference, parents):
    values, weights = weighted_values(reference, *parents)
    points = np.arange(LOW - 0.25, HIGH + 0.5, 0.25)
    sums = [weights[values <= point].sum() for point in points]
    assert cdf(reference, parents, points) == pytest.approx(sums, abs=1e-6)


@pytest.mark.parametrize("eta", [2, 15, 20, 30])
def test_the_runs_for_an_index_follow_the_closed_form(eta):
    distance = (1 - 1 / (eta + 2)) ** (eta + 1) / (eta + 2)
    root = math.sqrt(case_level(4, 1e-9) / 2) + math.sqrt(math.log(100) / 2)
    runs = pytest.approx(power.SPARE * (root / distance) ** 2 / 4, rel=0.01)
    assert power.runs_needed(Polynomial(eta), ((0,) * 4,), 1, 1e-12, 1e-9) == runs
    assert power.runs_needed(SBX(eta), ((0,) * 4, (1,) * 4), 1, 1e-12, 1e-9) == runs


@pytest.mark.parametrize("genes", [1, 4, 13])
def test_the_level_pays_for_every_comparison(genes, monkeypatch):
    made = []
    monkeypatch.setattr(Comparison, "_functions", lambda *_: made.append(1))
    monkeypatch.setattr(Comparison, "_shares", lambda _, __, events, *___: made.append(len(events)))
    expected = Expected(Blend(0, children="independent"), ((0,) * genes, (1,) * genes), 1e-12)
    comparison = Comparison(expected, np.random.default_rng(0).random((2, genes, 9)), 1e-9, 0)
    assert not list(comparison.in_single_runs())
    list(comparison.in_shares(expected.conventions()[0]))
    list(comparison.in_steps())
    alarms = 2 * sum(made) * math.exp(-comparison.level) * statistics.SUITE
    assert 0.5e-9 < alarms <= 1.000001e-9
