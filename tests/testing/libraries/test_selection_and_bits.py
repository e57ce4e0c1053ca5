"""The selections, bit mutations and bit crossovers of LEAP, jMetalPy, Platypus and scikit-opt."""

from fractions import Fraction as F
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

import eaexact as ea
from eaexact.testing import (
    BiasedUniform,
    Cuts,
    TournamentVariant,
    Truncation,
    Universal,
    assert_law,
    identify,
)
from tests.testing.plain_operators import failure


def assert_exactly(operator, reference, **options):
    report = assert_law(operator, reference, sizes=[4], **options)
    assert (report.grade, report.detectable) == ("exact", 0)


def places_in(population, chosen):
    return [next(i for i, member in enumerate(population) if member is one) for one in chosen]


@pytest.fixture
def leap():
    """Every individual and every clone gets an id from uuid4, and a clone a set of its parents'."""
    for module in ("ops", "problem", "binary_rep.ops"):
        pytest.importorskip(f"leap_ec.{module}")
    return pytest.importorskip("leap_ec")


def leap_selection(leap, select):
    problem = leap.problem.FunctionProblem(lambda genome: genome[0], maximize=True)

    def operator(fitness, count):
        population = [leap.Individual([value], problem=problem) for value in fitness]
        leap.Individual.evaluate_population(population)
        return places_in(population, islice(select(population, count), count))

    return operator


def leap_variation(leap, vary):
    def operator(*parents):
        clones = leap.ops.clone(iter([leap.Individual(np.array(bits)) for bits in parents]))
        return [child.genome for child in islice(vary(clones), len(parents))]

    return operator


@pytest.mark.parametrize(
    ("select", "reference"),
    [
        (lambda ops, members, _: ops.random_selection(members), ea.Uniform()),
        (lambda ops, members, _: ops.tournament_selection(members), ea.Tournament(2)),
        (lambda ops, members, _: ops.proportional_selection(members), ea.Proportional()),
        (lambda ops, members, n: ops.sus_selection(members, n=n), Universal("population")),
        (lambda ops, members, n: ops.truncation_selection(members, n), Truncation("first")),
    ],
)
def test_leaps_selections(leap, select, reference):
    operator = leap_selection(leap, lambda members, count: select(leap.ops, members, count))
    assert_exactly(operator, reference, may_raise=ValueError)


@pytest.mark.parametrize(
    ("make", "reference"),
    [
        (lambda leap: leap.binary_rep.ops.mutate_bitflip(expected_num_mutations=1), ea.BitFlip()),
        (lambda leap: leap.ops.UniformCrossover(p_xover=0.9), BiasedUniform(0.9, swap=0.2)),
        (lambda leap: leap.ops.NAryCrossover(), Cuts(points=2, start=True)),
    ],
)
def test_leaps_variations(leap, make, reference):
    assert_exactly(leap_variation(leap, lambda clones: make(leap)(clones)), reference)


def test_leaps_universal_sampling_always_picks_the_last_of_zeros(leap):
    operator = leap_selection(leap, lambda members, count: leap.ops.sus_selection(members, n=count))
    error = failure(operator, Universal(), may_raise=ValueError)
    assert (error.case, error.law, error.law.grade) == (((0, 0), 1), {(1,): 1}, "exact")
    assert "equals alike" in str(error)


@pytest.fixture
def jmetal():
    pytest.importorskip("jmetal.operator")
    return pytest.importorskip("jmetal")


def jmetal_selection(jmetal, selection):
    def operator(fitness, count):
        front = [jmetal.core.solution.BinarySolution(1, 1) for _ in fitness]
        for solution, value in zip(front, fitness, strict=True):
            solution.objectives = [value]
        return places_in(front, [selection.execute(front) for _ in range(count)])

    return operator


def test_jmetals_tournament_minimises_and_its_roulette_does_not(jmetal):
    selections = jmetal.operator.selection
    tournament = jmetal_selection(jmetal, selections.BinaryTournamentSelection())
    assert_exactly(tournament, TournamentVariant(2, "without replacement"), minimise=True)
    roulette = jmetal_selection(jmetal, selections.RouletteWheelSelection())
    assert_exactly(roulette, ea.Proportional(), may_raise=ValueError)
    assert failure(roulette, ea.Proportional(), minimise=True).law == {(0,): F(1, 3), (1,): F(2, 3)}


def test_jmetals_bit_flip_and_single_point(jmetal):
    def solution(bits):
        made = jmetal.core.solution.BinarySolution(len(bits), 1)
        made.variables = bits
        return made

    mutation = jmetal.operator.BitFlipMutation(0.1)
    assert_exactly(lambda bits: mutation.execute(solution(bits)).bits, ea.BitFlip(0.1))
    crossover = jmetal.operator.SPXCrossover(0.9)
    assert_exactly(
        lambda a, b: [child.bits for child in crossover.execute([solution(a), solution(b)])],
        ea.OnePoint(0.9),
    )


def test_platypus_tournament_and_bit_flip():
    platypus = pytest.importorskip("platypus")

    def solution(bits, objective=0):
        problem = platypus.Problem(1, 1)
        problem.types[:] = platypus.Binary(len(bits))
        made = platypus.Solution(problem)
        made.variables[0] = bits
        made.objectives[0] = objective
        return made

    def tournament(fitness, count):
        population = [solution([0], value) for value in fitness]
        return places_in(population, platypus.TournamentSelector(2).select(count, population))

    assert_exactly(tournament, ea.Tournament(2), minimise=True)
    assert_exactly(
        lambda bits: platypus.BitFlip().mutate(solution(bits)).variables[0], ea.BitFlip()
    )


def sko_operator(module, name):
    """scikit-opt's operators are methods that work on a whole population."""
    method = getattr(pytest.importorskip(f"sko.operators.{module}"), name)

    def apply(rows, **settings):
        size, genes = np.shape(rows)
        return method(
            SimpleNamespace(Chrom=np.array(rows), size_pop=size, len_chrom=genes, **settings)
        )

    return apply


def sko_selection(name):
    apply = sko_operator("selection", name)
    return lambda fitness, count: apply(np.c_[range(len(fitness))], FitV=np.array(fitness))[:count]


def test_scikit_opts_tournament_and_bit_flip(sko):
    tournament = sko_selection("selection_tournament_faster")
    assert assert_law(tournament, ea.Tournament(3), sizes=[1, 2]).grade == "exact"
    mutation = sko_operator("mutation", "mutation")
    assert_exactly(lambda bits: mutation([bits], prob_mut=0.001), ea.BitFlip(0.001))


def test_scikit_opts_roulette_all_but_never_picks_the_worst(sko):
    error = failure(sko_selection("selection_roulette_1"), ea.Proportional(), sizes=[2])
    assert error.case == ((1, 2), 1) and 0 < error.law[0,] < 1e-9


def test_scikit_opts_crossovers_may_clone_and_two_point_never_crosses_the_last_bit(sko):
    one_point = sko_operator("crossover", "crossover_1point")
    variant = identify(lambda a, b: one_point([a, b]), "crossover")
    assert variant.reference == Cuts(start=True)
    two_point = sko_operator("crossover", "crossover_2point_bit")
    error = failure(lambda a, b: two_point([a, b]), ea.TwoPoint(), sizes=[4])
    assert {first[-1] for first, _ in error.law} == {"0"} and error.law["0000", "1111"] == F(1, 4)
