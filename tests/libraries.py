"""The operators of DEAP, inspyred, pymoo and PyGAD, in the forms that assert_law calls."""

import random
from functools import cache

import inspyred.ec
import numpy as np
import pygad
from deap import base
from pymoo.algorithms.soo.nonconvex.ga import comp_by_cv_and_fitness
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.selection.tournament import TournamentSelection


class Maximised(base.Fitness):
    weights = (1.0,)


class Minimised(base.Fitness):
    weights = (-1.0,)


class Member(list):
    def __init__(self, genes, fitness=(), kind=Maximised):
        super().__init__(genes)
        self.fitness = kind(fitness)


def deap_selection(select, kind=Maximised, **settings):
    def operator(fitness, count):
        population = [Member([place], (value,), kind) for place, value in enumerate(fitness)]
        return select(population, count, **settings)

    return operator


def inspyred_selection(select, **settings):
    source = random.Random()

    def operator(fitness, count):
        population = [inspyred.ec.Individual(place) for place in range(len(fitness))]
        for member, value in zip(population, fitness, strict=True):
            member.fitness = value
        chosen = select(source, population, {"num_selected": count, **settings})
        return [member.candidate for member in chosen]

    return operator


def inspyred_variation(vary, **settings):
    source = random.Random()
    return lambda *parents: vary(source, list(parents), dict(settings))


def pymoo_tournament(fitness, count):
    population = Population.new(F=-np.array(fitness, float)[:, None])
    selection = TournamentSelection(comp_by_cv_and_fitness)
    return selection.do(None, population, count, 1, to_pop=False)


def pymoo_mutation(mutation):
    def operator(bits):
        population = Population.new(X=np.array([bits], bool))
        return mutation.do(Problem(n_var=len(bits)), population).get("X")

    return operator


def pymoo_crossover(crossover):
    def operator(first, second):
        parents = Population.new(X=np.array([first, second], bool))
        return crossover.do(Problem(n_var=len(first)), [parents]).get("X")

    return operator


@cache
def pygad_instance(members, genes):
    return pygad.GA(
        num_generations=1,
        num_parents_mating=1,
        fitness_func=lambda ga, solution, place: 0,
        sol_per_pop=members,
        num_genes=genes,
        gene_type=int,
        K_tournament=2,
        suppress_warnings=True,
    )


def pygad_selection(name):
    def operator(fitness, count):
        return getattr(pygad_instance(len(fitness), 1), name)(np.array(fitness, float), count)[1]

    return operator


def pygad_single_point(first, second):
    ga = pygad_instance(2, len(first))
    return ga.single_point_crossover(np.array([first, second]), (1, len(first)))
