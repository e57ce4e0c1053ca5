"""Right operators on real genes pass, whatever their conventions, and planted faults fail."""

import math
import random
import re
from functools import partial

import numpy as np
import pytest
from deap import tools

import eaexact as ea
from eaexact.testing import (
    SBX,
    BinomialCrossover,
    Blend,
    Gaussian,
    Inexact,
    LawError,
    Polynomial,
    assert_law,
)

UNIT = (0, 1)
PARENT = [0.1, 0.5, 0.9]
COUPLE = ([0.02, 0.9, 0.5], [0.3, 0.4, 0.95])
check = partial(assert_law, samples=3000)


def fails(operator, reference, words, given=None, **options):
    inputs = [given or (PARENT if reference.parents == 1 else COUPLE)]
    with pytest.raises(LawError, match=words) as caught:
        check(operator, reference, inputs, **options)
    return caught.value


def each(move):
    return lambda genes: [move(gene) for gene in genes]


def pairwise(cross):
    return lambda first, second: list(zip(*map(cross, first, second), strict=True))


def clip(gene):
    return min(max(gene, 0), 1)


def normal(gene):
    return random.gauss(gene, 0.3)


def redrawn(gene):
    while not 0 <= (new := normal(gene)) <= 1:
        pass
    return new


def reflected(gene):
    return 1 - abs(normal(gene) % 2 - 1)


def spread(u, eta, most=math.inf):
    """The inverse of the distribution function of SBX's spread, given that it is below `most`."""
    u *= 2 - most ** -(eta + 1)
    return (u if u <= 1 else 1 / (2 - u)) ** (1 / (eta + 1))


def sbx(a, b, eta=2):
    half = spread(random.random(), eta) * (a - b) / 2
    return (a + b) / 2 + half, (a + b) / 2 - half


def bounded_sbx(a, b, room=lambda centre, side: 1 - centre if side > 0 else centre):
    u, centre, half = random.random(), (a + b) / 2, (a - b) / 2
    if not half:
        return a, b
    return [centre + h * spread(u, 2, room(centre, h) / abs(h)) for h in (half, -half)]


def blend(a, b):
    return a + random.uniform(-0.5, 1.5) * (b - a)


def sometimes(operator, chance):
    return lambda *parents: operator(*parents) if random.random() < chance else parents


def one_gene_sometimes(gene):
    return normal(gene) if random.random() < 0.25 else gene


# Each operator comes with its own reference, and with the plain one that must hint at that.
CONVENTIONS = [
    (each(lambda x: clip(normal(x))), Gaussian(0.3, UNIT), 'repair="clip"'),
    (each(reflected), Gaussian(0.3, UNIT), 'repair="reflect"'),
    (each(redrawn), Gaussian(0.3, UNIT, repair="clip"), r"bounds=\[0, 1\]\)"),
    (each(one_gene_sometimes), Gaussian(0.3), r"rate=0.25\)"),
    (sometimes(each(normal), 0.5), Gaussian(0.3), r"0.3, chance=0.5\)"),
    (sometimes(each(one_gene_sometimes), 0.5), Gaussian(0.3), "rate=0.25, chance=0.5"),
    (pairwise(lambda a, b: random.sample(sbx(a, b), 2)), SBX(2), "exchange=0.5"),
    (pairwise(lambda a, b: map(clip, sbx(a, b))), SBX(2, UNIT), 'repair="clip"'),
    (
        pairwise(partial(bounded_sbx, room=lambda centre, _: min(centre, 1 - centre))),
        SBX(2, UNIT),
        'repair="truncate"',
    ),
    (pairwise(lambda a, b: (blend(a, b), blend(a, b))), Blend(0.5, children="mirrored"), "indep"),
]


@pytest.mark.parametrize(("operator", "reference", "option"), CONVENTIONS)
def test_a_failure_names_the_convention_that_passes(operator, reference, option):
    error = fails(operator, reference, f"The samples fit .*{option}", samples=10_000)
    hinted = re.search(r"fit (.*)\. If", str(error))[1]
    given = [error.case[0] if reference.parents == 1 else error.case]
    assert check(operator, eval(hinted), given, seed=1).grade == "sampled"


def test_the_default_inputs_reach_the_bounds():
    report = check(each(lambda x: clip(normal(x))), Gaussian(0.3, UNIT, repair="clip"))
    assert [len(case[0]) for case in report.cases] == [1, 4, 4]
    assert {0, 1} <= set(report.cases[-1][0])
    check(pairwise(lambda a, b: map(clip, sbx(a, b))), SBX(2, UNIT, repair="clip"))
    check(pairwise(bounded_sbx), SBX(2, UNIT))


@pytest.mark.parametrize(
    "arrange",
    [
        lambda pair: pair[::-1],
        lambda pair: random.sample(pair, 2),
        lambda pair: pair[0],
        lambda pair: [pair[1]],
        random.choice,
        np.array,
        lambda pair: map(iter, pair),
    ],
)
def test_children_may_come_in_any_order_or_alone(arrange):
    cross = sometimes(pairwise(bounded_sbx), 0.75)
    check(lambda *parents: arrange(cross(*parents)), SBX(2, UNIT, chance=0.75), [COUPLE])


def test_a_single_child_must_not_be_chosen_by_the_parents():
    inputs = [([0.0], [1.0]), ([1.0], [0.0])]
    with pytest.raises(LawError, match="kept the other child"):
        check(lambda first, second: max(pairwise(sbx)(first, second)), SBX(2), inputs)


def test_settings_for_each_gene():
    def mutate(genes):
        genes[:] = tools.mutGaussian(genes, 0, [1e-9, 1000], 1 / len(genes))[0]
        genes[0] = max(genes[0], 0)

    bounds = ([0, -math.inf], math.inf)
    check(mutate, Gaussian([1e-9, 1000], bounds, rate="1/n", repair="clip"))
    fails(
        mutate, Gaussian([1e-9, 2000], bounds, rate="1/n", repair="clip"), "wrong lengths", [0, 0]
    )


def test_single_precision_needs_a_tolerance():
    def cross(first, second):
        return np.float32(pairwise(sbx)(first, second))

    fails(cross, SBX(2), "pass tolerance=1e-6")
    check(cross, SBX(2), [COUPLE], tolerance=1e-6)


def test_rounded_genes():
    mutate = each(lambda gene: round(random.gauss(gene, 2)))
    fails(mutate, Gaussian(2), "rounded=True")
    check(mutate, Gaussian(2, rounded=True))
    cut_off = each(lambda gene: int(random.gauss(gene, 1)))
    fails(cut_off, Gaussian(1, rounded=True), "is off", [5])


def shared_step(genes):
    step = normal(0)
    return [gene + step for gene in genes]


def shared_length(genes):
    length = abs(normal(0))
    return [gene + random.choice((-length, length)) for gene in genes]


def even_signs(genes):
    """Any two genes are independent, but the three are not."""
    a, b = random.choices((-1, 1), k=2)
    return [gene + sign * abs(normal(0)) for gene, sign in zip(genes, (a, b, a * b), strict=True)]


def exactly_one(genes):
    place = random.randrange(len(genes))
    genes[place] = normal(genes[place])


def shared_spread(first, second):
    factor = spread(random.random(), 2)
    return [(a + b) / 2 + factor * (a - b) / 2 for a, b in zip(first, second, strict=True)]


def wrong_density(gene):
    """The exponent is 1 / eta, where it must be 1 / (eta + 1)."""
    return gene + random.choice((-1, 1)) * (1 - random.random() ** (1 / 2))


def same_bound_twice(centre, side):
    """The upper child's spread is cut off as if by the lower bound, and is then clipped."""
    return centre


FAULTS = [
    (each(lambda x: random.gauss(x, 0.09)), Gaussian(0.3), r"fit Gaussian\(sigma=0.09\)"),
    (each(lambda x: random.gauss(x, 0.3**0.5)), Gaussian(0.3), r"fit Gaussian\(sigma=0.5477\)"),
    (each(lambda x: x + random.uniform(-0.52, 0.52)), Gaussian(0.3), "wrong lengths"),
    (each(normal), Gaussian(0.3, UNIT), "must lie from 0 to 1"),
    (shared_step, Gaussian(0.3), "just one of genes 0 and 1 rises +0.0000 +0.5000"),
    (shared_length, Gaussian(0.3), "the steps of genes 0 and 1 depend"),
    (even_signs, Gaussian(0.3), "the number of such genes"),
    (exactly_one, Gaussian(0.3, rate="1/n"), "depend on one another"),
    (lambda genes: [*map(normal, genes[:-1]), genes[-1]], Gaussian(0.3), "gene 2 is changed +0.0"),
    (
        lambda genes: list(map(normal, genes[1:])),
        Gaussian(0.3),
        "not one child with as many real genes",
    ),
    (each(lambda x: math.nan), Gaussian(0.3), "is nan, but it must be finite"),
    (each(lambda x: (-x) ** 0.5), Gaussian(0.3), "real genes"),
    (each(wrong_density), Polynomial(2), r"fit Polynomial\(eta=1\)"),
    (shared_spread, SBX(2), "depend on one another"),
    (pairwise(lambda a, b: (sbx(a, b)[0], sbx(a, b)[1])), SBX(2), "no one draw gives both"),
    (pairwise(lambda a, b: sorted(sbx(a, b))), SBX(2), "is off"),
    (
        pairwise(lambda a, b: map(clip, bounded_sbx(a, b, same_bound_twice))),
        SBX(2, UNIT),
        "no one draw gives both",
    ),
    (
        lambda *parents: list(
            map(clip, pairwise(partial(bounded_sbx, room=same_bound_twice))(*parents)[0])
        ),
        SBX(2, UNIT),
        "is off",
    ),
    (pairwise(lambda a, b: [blend(a, b)] * 2), Blend(0.5), "children depend on one another"),
    (pairwise(lambda a, b: [random.uniform(a, b)]), Blend(0.5), "the distribution of gene 0"),
    (pairwise(lambda a, b: [blend(a, b)]), Blend(0.45), "must lie from"),
]


@pytest.mark.parametrize(("operator", "reference", "words"), FAULTS)
def test_planted_faults(operator, reference, words):
    error = fails(operator, reference, words)
    assert "The samples fit" not in str(error) or "fit" in words


@pytest.mark.parametrize(("eta", "true"), [(2, 3), (15, 14), (20, 21), (30, 31)])
def test_an_index_that_is_off_by_one_is_caught_by_default(eta, true):
    mutate = partial(tools.mutPolynomialBounded, eta=true, low=0, up=1, indpb=1)
    with pytest.raises(LawError, match=rf"fit Polynomial\(eta={true},"):
        assert_law(mutate, Polynomial(eta, UNIT))
    with pytest.raises(LawError, match=rf"fit SBX\(eta={true}\)"):
        assert_law(partial(tools.cxSimulatedBinary, eta=true), SBX(eta))


def test_a_rare_run_is_replayed():
    def rarely_out(gene):
        return redrawn(gene) if random.random() < 0.999 else 1 + random.random()

    error = fails(each(rarely_out), Gaussian(0.3, UNIT), r"This was run \d+ with seed 0")
    assert f"is {max(error.replay()[0])}, but" in str(error)


def test_a_seed_gives_the_same_runs_whatever_was_drawn_before():
    def message():
        np.random.normal()  # This leaves a second draw waiting, or takes it.
        return str(fails(each(np.random.normal), Gaussian(0.3), "is off"))

    assert message() == message()


def test_exceptions():
    def mutate(genes):
        return [normal(gene) + 0 / (len(genes) - 1) for gene in genes]

    error = fails(mutate, Gaussian(0.3), "it raises ZeroDivisionError", [0.5])
    assert isinstance(error.__cause__, ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        error.replay()
    assert len(check(mutate, Gaussian(0.3), may_raise=ZeroDivisionError).refused) == 1


def test_the_report_says_what_could_have_been_overlooked():
    mutate = partial(tools.mutPolynomialBounded, eta=20, low=0, up=1, indpb=1)
    assert assert_law(mutate, Polynomial(20, UNIT)).detectable_in == {"eta": 1}
    few = check(mutate, Polynomial(20, UNIT))
    assert str(few).endswith("an error of 0.11 would show; so would one of 5 in eta")
    with pytest.raises(LawError):
        check(mutate, Polynomial(25, UNIT))
    idle = check(lambda *parents: parents, SBX(2), [([1], [1])])
    assert str(idle).endswith("a wrong eta may not")


@pytest.mark.parametrize("chance", [1, 0.0005])
def test_parents_must_not_be_damaged(chance):
    def mutate(genes):
        child = each(normal)(genes)
        if random.random() < chance:
            genes[0] = 0.0
        return child

    fails(mutate, Gaussian(0.3), "parent")


def binomial(target, donor, forced=True):
    place = random.randrange(len(target)) if forced else None
    taken = [random.random() < 0.25 or i == place for i in range(len(target))]
    return [b if take else a for a, b, take in zip(target, donor, taken, strict=True)]


def test_binomial_crossover():
    unforced = partial(binomial, forced=False)
    assert assert_law(binomial, BinomialCrossover(0.25, UNIT)).grade == "exact"
    assert assert_law(unforced, BinomialCrossover(0.25, forced="never")).grade == "exact"
    fails(unforced, BinomialCrossover(0.25), 'follows .*forced="never"')
    fails(lambda a, b: binomial(b, a), BinomialCrossover(0.25), "swap the two")
    often = sometimes(lambda a, b: (child := binomial(a, b), np.add(a, b) - child), 0.9)
    assert assert_law(often, BinomialCrossover(0.25, chance=0.9), sizes=[3]).grade == "exact"
    shuffled = sometimes(
        lambda a, b: random.sample([c := binomial(a, b), np.add(a, b) - c], 2), 0.9
    )
    assert assert_law(shuffled, BinomialCrossover(0.25, chance=0.9), sizes=[3]).grade == "exact"
    long = {"sizes": [16], "accept": "sampled", "samples": 1000}
    assert assert_law(binomial, BinomialCrossover(0.25), **long).partial
    with pytest.raises(LawError, match="the number of genes from the donor"):
        assert_law(binomial, BinomialCrossover(0.5), **long)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Gaussian(0), "sigma cannot be 0"),
        (lambda: SBX(-1), "eta cannot be -1"),
        (lambda: SBX("eta"), "give eta a value"),
        (lambda: Blend(0.5, [(0, 1), (0, 1)]), r"bounds must be \(low, high\)"),
        (lambda: Blend(0.5, rate=2), "a probability"),
        (lambda: SBX(2, UNIT, repair="reflect"), "unknown repair"),
        (lambda: Gaussian([1, 2], ([0, 0, 0], 1)), "2 genes, another 3"),
        (lambda: Polynomial(2, (0, math.inf)), "share of the range"),
        (lambda: Polynomial(2, (0, 2.5), rounded=True), "whole bounds"),
        (lambda: check(list, Gaussian(1, UNIT), [[2]]), "outside its bounds"),
        (lambda: check(list, Gaussian(1e-15), [[2]]), "rounding errors"),
        (lambda: check(list, Gaussian([1, 2]), sizes=[3]), "for 2 genes"),
        (lambda: check(max, SBX(2), [([0], [1, 2])]), "two parents of one length"),
        (lambda: check(lambda genes: 1.0, Gaussian(1)), "a list of genes"),
        (lambda: check(list, Gaussian(1, rate=0), samples=50), "too few"),
        (lambda: assert_law(list, Polynomial(1000, UNIT)), "pass fewer as samples="),
        (lambda: ea.Plus(ea.OneMax(2), size=1, mutation=Gaussian(1)), "mutation must be"),
    ],
)
def test_bad_input(make, words):
    with pytest.raises(ea.InputError, match=words):
        make()


def test_an_exact_grade_is_refused():
    with pytest.raises(Inexact, match="Leave out accept="):
        assert_law(each(normal), Gaussian(0.3), accept="exact")
