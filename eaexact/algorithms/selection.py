"""Selecting one parent."""

from collections.abc import Sequence

from eaexact.arithmetic.values import sign
from eaexact.laws.rng import Rng
from eaexact.operators.problems import Problem
from eaexact.operators.selection import Proportional, Rank, Selection, Tournament


def select(selection: Selection, problem: Problem, population: Sequence[int], rng: Rng) -> int:
    match selection:
        case Proportional():
            weights = [problem.fitness(member) for member in population]
            if any(sign(weight) != 0 for weight in weights):
                return rng.choice(population, weights)
        case Tournament(size):
            entrants = [rng.choice(population) for _ in range(size)]
            best = max(map(problem.rank, entrants))
            return rng.choice([member for member in entrants if problem.rank(member) == best])
        case Rank(weights):
            holder = rng.choice(sorted(population, key=problem.rank), weights)
            return rng.choice([m for m in population if problem.rank(m) == problem.rank(holder)])
    return rng.choice(population)
