"""Operators on bit strings for which the reference is a law or a function of one's own."""

from fractions import Fraction as F
from functools import partial

import pytest

import eaexact as ea
from eaexact.testing import LawError, assert_exact, assert_law


@pytest.fixture
def jmetal():
    pytest.importorskip("jmetal.algorithm.singleobjective")
    return pytest.importorskip("jmetal")


def jmetal_generation(jmetal, make, **settings):
    """One generation on OneMax of two bits, which flip at rate 1/4."""
    problem = jmetal.problem.OneMax(2)
    algorithm = make(
        problem,
        mutation=jmetal.operator.BitFlipMutation(0.25),
        termination_criterion=jmetal.util.termination_criterion.StoppingByEvaluations(9),
        **settings,
    )

    def member(bits):
        solution = jmetal.core.solution.BinarySolution(2, 1)
        solution.variables = [int(bit) == 1 for bit in bits]
        return problem.evaluate(solution)

    def generation(population):
        parents = list(map(member, population))
        children = algorithm.evaluate(algorithm.reproduction(algorithm.selection(parents)))
        survivors = algorithm.replacement(parents, children)
        return sorted("".join(str(int(bit)) for bit in one.variables) for one in survivors)

    return generation


def test_jmetal_lets_parents_win_ties(jmetal):
    generation = jmetal_generation(
        jmetal,
        jmetal.algorithm.singleobjective.GeneticAlgorithm,
        population_size=2,
        offspring_population_size=2,
        crossover=jmetal.operator.NullCrossover(),
        selection=jmetal.operator.selection.RandomSelection(),
    )
    law = {
        ("00", "01"): "9/64",
        ("01", "01"): "15/32",
        ("01", "10"): "5/32",
        ("01", "11"): "7/32",
        ("11", "11"): "1/64",
    }
    assert_exact(lambda: generation(["01", "00"]), law)
    plus = partial(ea.Plus, ea.OneMax(2), size=2, offspring=2, mutation=ea.BitFlip("1/4"))
    assert_law(generation, plus(ties="parents"), [["01", "00"]])
    with pytest.raises(LawError):
        assert_law(generation, plus(), [["01", "00"]])


def test_jmetal_evolution_strategy_gives_each_parent_one_child(jmetal):
    def reference(population, rng):
        """The sort is stable, so parents stay ahead of equal children."""
        children = [f"{int(parent, 2) ^ rng.mask(2, '1/4'):02b}" for parent in population]
        return sorted(sorted(population + children, key=lambda bits: -bits.count("1"))[:2])

    strategy = jmetal.algorithm.singleobjective.EvolutionStrategy
    generation = jmetal_generation(jmetal, strategy, mu=2, lambda_=2, elitist=True)
    assert_law(generation, reference, [["01", "00"], ["10", "01"], ["11", "01"]])


def half_uniform(first, second, rng):
    """Exactly half of the bits in which the parents differ are exchanged."""
    differing = [place for place, bit in enumerate(first) if bit != second[place]]
    for place in rng.sample(differing, len(differing) // 2):
        first[place], second[place] = second[place], first[place]
    return first, second


def test_platypus_hux_is_uniform_crossover():
    platypus = pytest.importorskip("platypus")

    def hux(first, second):
        problem = platypus.Problem(1, 1)
        problem.types[0] = platypus.Binary(len(first))
        parents = [platypus.Solution(problem), platypus.Solution(problem)]
        parents[0].variables[0] = first
        parents[1].variables[0] = second
        return [child.variables[0] for child in platypus.HUX().evolve(parents)]

    with pytest.raises(LawError, match="half_uniform") as caught:
        assert_law(hux, half_uniform, [([0, 0, 0, 0], [1, 1, 1, 1]), ([0, 0], [1, 1])])
    assert caught.value.law[(0, 0), (1, 1)] == F(1, 4)
    assert assert_law(hux, ea.UniformCrossover(), sizes=[4]).grade == "exact"
