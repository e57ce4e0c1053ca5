"""The selections on several objectives that libraries ship: their laws, conventions and faults."""

from fractions import Fraction as F
from functools import cache

import numpy as np
import pygad
import pytest
from deap import base, tools
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

from eaexact.testing import (
    CrowdedTournament,
    LawError,
    Lexicase,
    NSGA2Survival,
    assert_exact,
    assert_law,
)
from tests.libraries import Member

FRONT = [(0, 10), (1, 6), (2, 5), (10, 0)]


@cache
def deap_fitness(objectives, weight):
    return type("Fitness", (base.Fitness,), {"weights": (weight,) * objectives})


def deap(select, weight=1.0):
    def operator(fitness, count):
        kind = deap_fitness(len(fitness[0]), weight)
        members = [Member([place], point, kind) for place, point in enumerate(fitness)]
        return select(members, count)

    return operator


def test_deap_lexicase():
    lexicase = deap(tools.selLexicase, weight=-1.0)
    errors = [(0, 1, 2), (1, 0, 2), (1, 1, 0), (0, 1, 2)]
    assert_exact(lambda: lexicase(errors, 1)[0][0], {0: "1/6", 1: "1/3", 2: "1/3", 3: "1/6"})
    assert assert_law(lexicase, Lexicase(), minimise=True, sizes=[4]).grade == "exact"


def test_deap_survival():
    assert_law(deap(tools.selNSGA2), NSGA2Survival(), sizes=[5])


def test_deap_tournament_compares_by_dominance():
    def select(members, count):
        tools.selNSGA2(members, len(members))  # This gives each member its crowding distance.
        return tools.selTournamentDCD(members, 4)[:count]

    inputs = [[(1, 1), (1, 2), (2, 2), (0, 3)]]
    reference = CrowdedTournament(2, "permutations", compare="dominance")
    assert_law(deap(select), reference, inputs, count=2)


def test_pymoo_survival():
    survival = RankAndCrowding()

    def operator(fitness, count):
        members = Population.new(F=np.array(fitness, float))
        problem = Problem(n_obj=len(fitness[0]))
        return survival.do(problem, members, n_survive=count, return_indices=True)

    assert_law(operator, NSGA2Survival("random"), minimise=True, sizes=[4], count=3)


def pygad_selection(name, entrants=2):
    ga = pygad.GA(
        num_generations=1,
        num_parents_mating=1,
        fitness_func=lambda ga, solution, place: [0, 0],
        sol_per_pop=6,
        num_genes=1,
        K_tournament=entrants,
        suppress_warnings=True,
    )
    return lambda fitness, count: getattr(ga, name)(np.array(fitness, float), count)[1]


def test_pygad_tournament():
    tournament = pygad_selection("tournament_selection_nsga2")
    assert_exact(lambda: tournament(FRONT, 1)[0], {0: "3/8", 1: "1/16", 2: "3/16", 3: "3/8"})
    assert_law(tournament, CrowdedTournament(2, scale="population"), sizes=[4], count=1)


def test_pygad_lets_a_crowded_third_entrant_win_a_tie():
    tournament = pygad_selection("tournament_selection_nsga2", entrants=3)
    with pytest.raises(LawError) as caught:
        assert_law(tournament, CrowdedTournament(3), [[(0, 2), (1, 1), (2, 0)]])
    assert (caught.value.law[1,], caught.value.expected[1,]) == (F(1, 9), F(1, 27))


def test_pygad_survival_scales_by_the_population():
    survival = pygad_selection("nsga2_selection")
    assert_exact(lambda: sorted(survival(FRONT, 3)), {(0, 2, 3): 1})
    with pytest.raises(LawError, match='would pass with scale="population"'):
        assert_law(survival, NSGA2Survival(), sizes=[5], count=3)
    assert_law(survival, NSGA2Survival(scale="population"), sizes=[5], count=3)


def test_jmetal_survival():
    jmetal = pytest.importorskip("jmetal")

    def operator(fitness, count):
        members = [jmetal.core.solution.IntegerSolution([0], [9], len(point)) for point in fitness]
        for place, member in enumerate(members):
            member.variables = [place]
            member.objectives = list(fitness[place])
        selection = jmetal.operator.selection.RankingAndCrowdingDistanceSelection(count)
        return [member.variables for member in selection.execute(members)]

    assert_law(operator, NSGA2Survival(), minimise=True, sizes=[5], count=3)


def test_platypus_gives_duplicates_no_distance():
    platypus = pytest.importorskip("platypus")

    def operator(fitness, count):
        problem = platypus.Problem(1, len(fitness[0]))
        members = [platypus.Solution(problem) for _ in fitness]
        for member, point in zip(members, fitness, strict=True):
            member.objectives[:] = point
        platypus.nondominated_sort(members)
        return list(map(members.index, platypus.nondominated_truncate(members, count)))

    with pytest.raises(LawError, match='would pass with duplicates="zero"'):
        assert_law(operator, NSGA2Survival(), minimise=True, sizes=[6], count=5)
    assert_law(operator, NSGA2Survival(duplicates="zero"), minimise=True, sizes=[6], count=5)
