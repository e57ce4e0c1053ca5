"""`identify` on several objectives and on real genes: DEAP's operators, and wrong ones."""

import random
from functools import partial

import pytest
from deap import tools

from eaexact.errors import InputError
from eaexact.testing import (
    SBX,
    BinomialCrossover,
    Blend,
    CrowdedTournament,
    Gaussian,
    Inexact,
    Lexicase,
    NSGA2Survival,
    Polynomial,
    identify,
)
from tests.testing.libraries.test_objectives import deap
from tests.testing.test_objectives import merits, survival, tournament

OBJECTIVES = "selection on several objectives"
MUTATION = "mutation of real genes"
CROSSOVER = "crossover of real genes"


def test_deap_lexicase_minimises():
    variant = identify(deap(tools.selLexicase, weight=-1.0), OBJECTIVES, sizes=[4])
    assert (variant.reference, variant.options) == (Lexicase(), {"minimise": True})


def test_deap_survival():
    assert identify(deap(tools.selNSGA2), OBJECTIVES, sizes=[4]).reference == NSGA2Survival()


def test_dealt_entrants_are_told_even_where_two_picks_are_costly():
    def dealt(fitness, count):
        merit = merits(fitness)
        deck = random.sample(range(4), 4)
        while len(deck) < 2 * count:
            deck += random.sample(range(4), 4)
        return [max(deck[2 * i : 2 * i + 2], key=merit.__getitem__) for i in range(count)]

    def costly(fitness, count):
        if fitness[0] == (0, 8):  # On the first input, this gives too many paths for a pair.
            random.randrange(6)
        return dealt(fitness, count)

    assert identify(costly, OBJECTIVES, sizes=[4]).reference == CrowdedTournament(2, "permutations")


def test_a_tournament_has_its_size_and_conventions():
    variant = identify(partial(tournament, scale=lambda low, high: 1), OBJECTIVES, sizes=[4])
    assert variant.reference == CrowdedTournament(2, scale="none")
    assert variant.name == "crowded tournament of 2 with replacement, gaps not scaled"


@pytest.mark.parametrize(
    "operator",
    [
        partial(survival, sign=-1),
        lambda fitness, count: random.choices(range(len(fitness)), k=count),
    ],
)
def test_a_wrong_selection_has_no_name(operator):
    assert identify(operator, OBJECTIVES, sizes=[4]) is None


def test_too_few_members_are_refused():
    with pytest.raises(InputError, match="crowding does not show among 3"):
        identify(survival, OBJECTIVES, sizes=[3])


def polynomial(eta):
    return partial(tools.mutPolynomialBounded, eta=eta, low=0, up=1, indpb=1)


@pytest.mark.parametrize(
    ("operator", "reference"),
    [
        (partial(tools.mutGaussian, mu=0, sigma=0.3, indpb=0.5), Gaussian(0.3, rate=0.5)),
        (polynomial(0), Polynomial(0, (0, 1))),  # A Gaussian with a huge sigma would pass too.
        (partial(tools.cxSimulatedBinary, eta=2), SBX(2)),
        (partial(tools.cxBlend, alpha=0.25), Blend(0.25)),
    ],
)
def test_deap_on_real_genes(operator, reference):
    kind = MUTATION if reference.parents == 1 else CROSSOVER
    variant = identify(operator, kind, sizes=[2], bounds=reference.bounds)
    assert variant.reference == reference
    assert variant.name.endswith("(judging by samples)")


def test_binomial_crossover_is_named_without_samples():
    variant = identify(partial(tools.cxUniform, indpb=0.2), CROSSOVER)
    assert variant.reference == BinomialCrossover("1/5", forced="never")
    assert variant.name == "binomial crossover at rate 1/5, with no gene forced"


@pytest.mark.parametrize(
    ("operator", "kind", "bounds"),
    [
        (partial(tools.mutGaussian, mu=0.1, sigma=0.3, indpb=1), MUTATION, None),
        (tools.cxOnePoint, CROSSOVER, None),
    ],
)
def test_a_wrong_operator_on_real_genes_has_no_name(operator, kind, bounds):
    assert identify(operator, kind, bounds=bounds) is None


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(InputError, match="real genes only"):
        identify(list, "mutation", bounds=(0, 1))
    with pytest.raises(Inexact):
        identify(partial(tools.cxBlend, alpha=0.5), CROSSOVER, sizes=[1], accept="exact")
