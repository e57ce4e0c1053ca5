"""Operators and problems written as a user would write them, as inputs for Hypothesis tests.

An operator says the same thing twice: `law` lists its outcomes with their chances, and `draw`
samples one. The chances of repeated outcomes add.

A symmetry (docs/extending.md) is a declaration that lets states be merged: that the order of the
bits does not matter ("positions"), that 0 and 1 are treated alike ("values"), or that a selection
sees only "fitness". Each example lacks one that its built-in neighbours have, or declares one that
it does have. A model does not trust inherited symmetries (`operators.supplied.dependable`), so
`FlipLast` and `LastBitFalse` count as having none, whatever their attribute `symmetries` shows.
"""

from collections.abc import Sequence
from fractions import Fraction

from eaexact.operators.crossover import Crossover, Pair
from eaexact.operators.mutation import BitFlip, Mutation
from eaexact.operators.parts import Chances
from eaexact.operators.problems import OneMax, Problem
from eaexact.operators.selection import Selection
from eaexact.paths.rng import Rng
from eaexact.values.expressions import Value


class FlipLast(BitFlip):
    """Only the last bit may flip, so it has none of the symmetries of its base."""

    def law(self, parent: int, bits: int) -> Chances[int]:
        rate = self.rate_for(bits)
        return {parent ^ 1: rate, parent: 1 - rate}

    def draw(self, parent: int, bits: int, rng: Rng) -> int:
        return parent ^ rng.coin(self.rate_for(bits))


class SetOne(Mutation):
    """One bit, chosen uniformly, becomes 1."""

    symmetries = ("positions",)

    def law(self, parent: int, bits: int) -> Chances[int]:
        return [(parent | (1 << place), Fraction(1, bits)) for place in range(bits)]

    def draw(self, parent: int, bits: int, rng: Rng) -> int:
        return parent | (1 << rng.integer(bits))


class OneOrAll(Mutation):
    """With probability `rate` every bit flips, and otherwise one does."""

    symmetries = ("positions", "values")

    def __init__(self, rate: Value) -> None:
        self.rate = rate

    def law(self, parent: int, bits: int) -> Chances[int]:
        singles = [(parent ^ (1 << place), (1 - self.rate) / bits) for place in range(bits)]
        return [*singles, (parent ^ ((1 << bits) - 1), self.rate)]

    def draw(self, parent: int, bits: int, rng: Rng) -> int:
        mask = (1 << bits) - 1 if rng.coin(self.rate) else 1 << rng.integer(bits)
        return parent ^ mask


class AndOr(Crossover):
    """A third of the time the children are the parents' conjunction and disjunction."""

    def law(self, first: int, second: int, bits: int) -> Chances[Pair]:
        return [((first & second, first | second), "1/3"), ((first, second), "2/3")]

    def draw(self, first: int, second: int, bits: int, rng: Rng) -> Pair:
        return (first & second, first | second) if rng.integer(3) == 0 else (first, second)


class Distinct(Selection):
    """Each distinct member is equally likely, so it sees more than fitness."""

    def law(self, population: Sequence[int], problem: Problem) -> Chances[int]:
        return dict.fromkeys(population, Fraction(1, len(set(population))))

    def draw(self, population: Sequence[int], problem: Problem, rng: Rng) -> int:
        return rng.choice(sorted(set(population)))


class Fittest(Selection):
    """One of the fittest members."""

    symmetries = ("fitness",)

    def law(self, population: Sequence[int], problem: Problem) -> Chances[int]:
        best = max(map(problem.rank, population))
        winners = [member for member in population if problem.rank(member) == best]
        return [(member, Fraction(1, len(winners))) for member in winners]

    def draw(self, population: Sequence[int], problem: Problem, rng: Rng) -> int:
        return max(rng.shuffle(list(population)), key=problem.rank)


class LastBitFalse(OneMax):
    """The last bit should be 0, so neither the symmetry nor the optimum of its base holds."""

    def fitness(self, member: int) -> Value:
        return super().fitness(member ^ 1)


class TwoMax(Problem):
    """The number of ones or of zeros, whichever is greater."""

    symmetries = ("positions",)

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def fitness(self, member: int) -> Value:
        return Fraction(max(member.bit_count(), self.bits - member.bit_count()))
