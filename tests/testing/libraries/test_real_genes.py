"""What released libraries do to real genes. Slow ones get one long input and few runs."""

import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from deap import tools
from inspyred import ec
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.crossover.binx import BinomialCrossover as PymooBinomial
from pymoo.operators.crossover.sbx import SBX as PymooSBX
from pymoo.operators.mutation.gauss import GaussianMutation
from pymoo.operators.mutation.pm import PM

from eaexact.testing import (
    SBX,
    BinomialCrossover,
    Blend,
    Gaussian,
    LawError,
    Polynomial,
    assert_law,
)

UNIT = (0, 1)
NSGA2 = SBX(2, UNIT, rate=0.5, exchange=0.5)
# The parents lie either way round, on a bound and near one, and agree in a gene.
FIRST = [0.1, 0.9, 0.0, 0.5, 0.98, 0.25]
SECOND = [0.3, 0.4, 0.6, 0.5, 1.0, 0.75]


def check(operator, reference, samples=1500):
    given = FIRST if reference.parents == 1 else (FIRST, SECOND)
    assert assert_law(operator, reference, [given], samples=samples).grade == "sampled"


def test_deap():
    polynomial = partial(tools.mutPolynomialBounded, eta=1, low=0, up=1, indpb=0.5)
    assert_law(polynomial, Polynomial(1, UNIT, rate=0.5))
    assert_law(partial(tools.mutGaussian, mu=0, sigma=2, indpb=0.5), Gaussian(2, rate=0.5))
    assert_law(partial(tools.cxSimulatedBinary, eta=2), SBX(2))
    assert_law(partial(tools.cxSimulatedBinaryBounded, eta=2, low=0, up=1), NSGA2)
    assert_law(partial(tools.cxBlend, alpha=0.5), Blend(0.5, children="mirrored"))


def inspyred(variator, **settings):
    settings["_ec"] = SimpleNamespace(bounder=ec.Bounder(0, 1))
    return lambda *parents: variator(random, list(parents), settings)


def test_inspyred():
    gaussian = inspyred(ec.variators.gaussian_mutation, mutation_rate=0.5)
    check(gaussian, Gaussian(1, UNIT, rate=0.5, repair="clip"))
    blend = inspyred(ec.variators.blend_crossover, blx_alpha=0.5)
    check(blend, Blend(0.5, UNIT, children="independent", repair="clip"))
    sbx = inspyred(ec.variators.simulated_binary_crossover, sbx_distribution_index=2)
    check(sbx, SBX(2, UNIT, exchange=0.5, repair="truncate"))


def pymoo(variation):
    problem, rng = Problem(n_var=len(FIRST), xl=0.0, xu=1.0), np.random.default_rng()

    def operator(*parents):
        members = Population.new(X=np.array(parents))
        given = members if len(parents) == 1 else [members]
        return variation.do(problem, given, random_state=rng).get("X")

    return operator


def test_pymoo():
    check(pymoo(PM(eta=2)), Polynomial(2, UNIT, rate="1/n", chance=0.9))
    gaussian = pymoo(GaussianMutation(sigma=0.25, prob_var=1.0))
    check(gaussian, Gaussian(0.25, UNIT, repair="between"))
    check(pymoo(PymooSBX(eta=2)), SBX(2, UNIT, rate=0.5, exchange=0.5, chance=0.9))


def test_pymoo_sbx_exchanges_genes_when_told_not_to():
    cross = pymoo(PymooSBX(eta=2, prob=1.0, prob_var=1.0, prob_bin=0.0))
    with pytest.raises(LawError, match="the distribution of gene . of child 0") as caught:
        check(cross, SBX(2, UNIT), samples=300)
    lower, upper = np.array(caught.value.replay())
    assert (lower <= upper).all()  # The first child always gets the lower value.


def test_pymoo_binomial_crossover_forces_a_gene_only_if_none_was_drawn():
    def cross(target, donor):
        problem, parents = Problem(n_var=len(target)), Population.new(X=np.array([donor, target]))
        return PymooBinomial(bias=0.25, n_offsprings=1, prob=1.0).do(problem, [parents]).get("X")

    assert assert_law(cross, BinomialCrossover(0.25, forced="if none"), sizes=[2]).grade == "exact"
    with pytest.raises(LawError, match='forced="if none"'):
        assert_law(cross, BinomialCrossover(0.25), sizes=[2])


@pytest.fixture
def jmetal():
    pytest.importorskip("jmetal.operator")
    return pytest.importorskip("jmetal")


def solution(kind, genes, bounds=UNIT):
    member = kind([bounds[0]] * len(genes), [bounds[1]] * len(genes), 1)
    member.variables = genes
    return member


def test_jmetal(jmetal):
    mutation, crossover = jmetal.operator.mutation, jmetal.operator.crossover
    member = partial(solution, jmetal.core.solution.FloatSolution)

    def crossing(variation):
        return lambda *pair: [child.variables for child in variation.execute([*map(member, pair)])]

    polynomial = mutation.PolynomialMutation(0.5, 2)
    check(lambda genes: polynomial.execute(member(genes)).variables, Polynomial(2, UNIT, rate=0.5))
    check(crossing(crossover.SBXCrossover(1.0, 2)), NSGA2)
    blend = Blend(0.5, UNIT, chance=0.9, children="independent", repair="clip")
    check(crossing(crossover.BLXAlphaCrossover(0.9, 0.5)), blend)


def test_jmetal_rounded_polynomial(jmetal):
    polynomial = jmetal.operator.mutation.IntegerPolynomialMutation(1.0, 1)

    def mutate(genes):
        member = solution(jmetal.core.solution.IntegerSolution, genes, (0, 4))
        return polynomial.execute(member).variables

    assert_law(mutate, Polynomial(1, (0, 4), rounded=True), [[2, 0, 3]], samples=3000)


def test_jmetal_binomial_crossover(jmetal):
    member = partial(solution, jmetal.core.solution.FloatSolution)
    variation = jmetal.operator.crossover.DifferentialEvolutionCrossover(CR=0.25, F=0.5)

    def cross(target, donor):
        variation.current_individual = member(target)
        return variation.execute([member(donor)] * 3)[0].variables

    assert assert_law(cross, BinomialCrossover(0.25, UNIT), sizes=[2, 3]).grade == "exact"


def platypus(name, *settings, arrange=list):
    package = pytest.importorskip("platypus")
    variation = getattr(package, name)(*settings)

    def operator(*parents):
        problem = package.Problem(len(parents[0]), 1)
        problem.types[:] = package.Real(*UNIT)
        members = [package.Solution(problem) for _ in parents]
        for member, genes in zip(members, parents, strict=True):
            member.variables[:] = genes
        children = variation.evolve(members[0] if name == "PM" else arrange(members))
        return [list(child.variables) for child in ([children] if name == "PM" else children)]

    return operator


def test_platypus():
    check(platypus("PM", 0.5, 2), Polynomial(2, UNIT, rate=0.5))
    cross = platypus("DifferentialEvolution", 0.25, arrange=lambda pair: pair + 2 * pair[1:])
    assert assert_law(cross, BinomialCrossover(0.25, UNIT), sizes=[2]).grade == "exact"


def test_platypus_sbx_crosses_only_where_the_first_parent_is_lower():
    cross = platypus("SBX", 1.0, 2)
    assert_law(cross, NSGA2, [([0.1, 0.0], [0.3, 0.6])], samples=1500)
    with pytest.raises(LawError, match="gene 1 of child 0 is changed +0.0000 +0.5000"):
        check(cross, NSGA2, samples=300)


def test_leap():
    gaussian = pytest.importorskip("leap_ec.real_rep.ops").genome_mutate_gaussian

    def mutate(genes):
        return gaussian(np.array(genes), std=0.5, expected_num_mutations=1, bounds=UNIT)

    check(mutate, Gaussian(0.5, UNIT, rate="1/n", repair="clip"))


def test_scikit_opt_forces_no_gene(sko):
    def cross(target, donor):
        state = SimpleNamespace(size_pop=1, n_dim=len(target), prob_mut=0.25)
        state.X, state.V = np.array([target]), np.array([donor])
        return sko.DE.DE.crossover(state)

    assert assert_law(cross, BinomialCrossover(0.25, forced="never")).grade == "exact"
    with pytest.raises(LawError, match='forced="never"'):
        assert_law(cross, BinomialCrossover(0.25))
