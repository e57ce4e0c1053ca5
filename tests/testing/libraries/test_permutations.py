"""The operators on permutations that libraries ship: their laws, conventions and faults."""

from fractions import Fraction as F
from types import SimpleNamespace

import numpy as np
import pytest
from deap import tools
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.mutation.inversion import InversionMutation

from eaexact.testing import (
    CX,
    OX,
    PMX,
    Insertion,
    Inversion,
    LawError,
    Scramble,
    Swap,
    assert_every_position_changes,
    assert_exact,
    assert_law,
    assert_valid_permutations,
    identify,
)

SIXTH = F(1, 6)
SWAPS = ("1023", "2103", "3120", "0213", "0321", "0132")


def order(text):
    return tuple(map(int, text))


def pairs(law):
    return {tuple(map(order, text.split())): chance for text, chance in law.items()}


def test_deap_order_crossover():
    law = {"2031 0123": "1/2", "2031 0132": SIXTH, "2031 3120": SIXTH, "0231 0123": SIXTH}
    assert_exact(lambda: tools.cxOrdered([0, 1, 2, 3], [2, 0, 3, 1]), pairs(law))
    assert assert_law(tools.cxOrdered, OX()).grade == "exact"


def test_deap_pmx_may_undo_its_own_swaps():
    with pytest.raises(LawError, match='segments="one or more", repair="swaps"') as caught:
        assert_law(tools.cxPartialyMatched, PMX("one or more"))
    # Every segment should exchange these parents, but that of both genes leaves them as they were.
    assert caught.value.law[caught.value.case] == F(1, 3)
    assert_valid_permutations(tools.cxPartialyMatched, sizes=[4])


def test_deap_inversion_never_moves_the_last_gene():
    with pytest.raises(LawError, match="never changes position 3,"):
        assert_every_position_changes(tools.mutInversion, sizes=[4])
    assert identify(tools.mutInversion, "permutation mutation") is None
    assert_every_position_changes(lambda genes: tools.mutShuffleIndexes(genes, 0.1), sizes=[3])


def pymoo_inversion(prob):
    mutation = InversionMutation(prob=prob)
    return lambda genes: mutation.do(None, Population.new(X=np.array([genes]))).get("X")


def test_pymoo_inversion_applies_its_probability_twice():
    assert_law(pymoo_inversion(1.0), Inversion(), sizes=[4])
    with pytest.raises(LawError, match="two genes or more, at rate 1/4"):
        assert_law(pymoo_inversion(0.5), Inversion(rate=0.5))


def test_pymoo_order_crossover():
    crossover = OrderCrossover()

    def operator(first, second):
        parents = Population.new(X=np.array([first, second]))
        return crossover.do(Problem(n_var=len(first)), [parents]).get("X")

    assert_law(operator, OX(fill="from the start", rate=0.9), sizes=[4])


def jmetal(name, probability=1.0):
    package = pytest.importorskip("jmetal")
    is_crossover = name.endswith("Crossover")
    module = package.operator.crossover if is_crossover else package.operator.mutation
    variation = getattr(module, name)(probability)

    def solution(genes):
        member = package.core.solution.PermutationSolution(len(genes), 1)
        member.variables = genes
        return member

    def crossover(first, second):
        return [child.variables for child in variation.execute([solution(first), solution(second)])]

    return crossover if is_crossover else lambda genes: variation.execute(solution(genes)).variables


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("PermutationSwapMutation", Swap(rate=0.7)),
        ("ScrambleMutation", Scramble("one or more", rate=0.7)),
        ("PMXCrossover", PMX(rate=0.7)),
        ("CXCrossover", CX("all but one", rate=0.7)),
    ],
)
def test_jmetal(name, reference):
    kind = "permutation crossover" if name.endswith("Crossover") else "permutation mutation"
    assert identify(jmetal(name, 0.7), kind).reference == reference


def test_jmetal_pmx():
    crossover = jmetal("PMXCrossover")
    law = {"2031 0123": "1/2", "2013 0132": SIXTH, "1032 3120": SIXTH, "0231 1023": SIXTH}
    assert_exact(lambda: crossover([0, 1, 2, 3], [2, 0, 3, 1]), pairs(law))


def platypus(name):
    package = pytest.importorskip("platypus")
    variation = getattr(package, name)(1.0)

    def operator(*parents):
        problem = package.Problem(1, 1)
        problem.types[0] = package.Permutation(sorted(parents[0]))
        members = [package.Solution(problem) for _ in parents]
        for member, genes in zip(members, parents, strict=True):
            member.variables[0] = list(genes)
        return [child.variables[0] for child in variation.evolve(members)]

    return operator


def test_platypus_redraws_until_its_places_differ():
    swap = platypus("Swap")
    report = assert_exact(lambda: swap([0, 1, 2, 3])[0], dict.fromkeys(map(order, SWAPS), SIXTH))
    assert report.grade == "bounded" and 0 < report.detectable < 1e-12
    assert_law(platypus("Insertion"), Insertion(), [[1, 3, 0, 2]])
    assert_law(platypus("PMX"), PMX(), [([0, 1, 2, 3], [2, 0, 3, 1])])


def on_arrays(mutate):
    return lambda genes: mutate(np.array(genes))


def test_scikit_opt_swap_is_uneven(sko):
    with pytest.raises(LawError) as caught:
        assert_law(on_arrays(sko.operators.mutation.swap), Swap())
    assert caught.value.case == ((0, 1, 2),)
    assert caught.value.law == {(1, 0, 2): F(1, 2), (2, 1, 0): F(1, 4), (0, 2, 1): F(1, 4)}


def test_scikit_opt_reverse_never_moves_the_last_gene(sko):
    with pytest.raises(LawError, match="never changes position 3,"):
        assert_every_position_changes(on_arrays(sko.operators.mutation.reverse), sizes=[4])


def test_scikit_opt_pmx_gives_permutations_by_no_known_law(sko):
    cross = sko.operators.crossover.crossover_pmx

    def operator(first, second):
        genes = np.array([first, second])
        return cross(SimpleNamespace(Chrom=genes, size_pop=2, len_chrom=len(first)))

    assert_valid_permutations(operator, sizes=[4])
    assert identify(operator, "permutation crossover") is None
