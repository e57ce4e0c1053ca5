"""assert_law passes right operators, catches each kind of reported fault, and says why."""

import math
import random
from fractions import Fraction as F

import numpy as np
import pytest

import eaexact as ea
from eaexact.testing import (
    BiasedUniform,
    Cuts,
    FlipExactly,
    Inexact,
    LawError,
    LinearRank,
    Swap,
    TournamentVariant,
    Truncation,
    Universal,
    assert_law,
)
from tests.testing.plain_operators import (
    failure,
    flip,
    flip_exactly,
    one_point,
    ranked,
    rejecting,
    spin,
    swapping_heads,
    tournament,
    uniform,
    universal,
)


@pytest.mark.parametrize(
    ("operator", "reference"),
    [
        (spin, ea.Proportional()),
        (universal, Universal("population")),
        (ranked, LinearRank("last")),
        (lambda f, k: np.argsort(f, kind="stable")[::-1][:k], Truncation("last")),
        (flip, ea.BitFlip("1/4")),
        (lambda bits: flip(bits, 1 / len(bits)), ea.BitFlip()),
        (lambda bits: flip_exactly(bits, 1), ea.OneBit()),
        (lambda bits: flip_exactly(bits, 3), FlipExactly(3)),
        (lambda bits: bits, ea.NoMutation()),
        (one_point, ea.OnePoint()),
        (lambda a, b: one_point(a, b)[::-1], ea.OnePoint()),
        (lambda a, b: random.choice(one_point(a, b)), ea.OnePoint()),
        (lambda a, b: one_point(a, b) if random.random() < 0.6 else (a, b), ea.OnePoint(0.6)),
        (swapping_heads, ea.OnePoint(0.6)),
        (lambda a, b: swapping_heads(a, b)[0], ea.OnePoint(0.6)),
        (lambda a, b: swapping_heads(a, b) and None, ea.OnePoint(0.6)),
        (lambda bits: bits.__setitem__(slice(None), flip(bits)), ea.BitFlip("1/4")),
        (lambda a, b: iter(swapping_heads(a, b)), ea.OnePoint(0.6)),
        (lambda a, b: [swapping_heads(a, b)[1]], ea.OnePoint(0.6)),
        (uniform, ea.UniformCrossover()),
        (lambda a, b: uniform(a, b, 0.1), BiasedUniform(swap=0.1)),
    ],
)
def test_a_right_operator_passes(operator, reference):
    report = assert_law(
        operator, reference, where=lambda given: len(given) < 5, may_raise=ValueError
    )
    assert all(min(fitness) < 0 or not any(fitness) for fitness, _ in report.refused)
    assert (report.grade, report.detectable) == ("exact", 0) and len(report.cases) >= 6


def test_a_roulette_that_ignores_minimisation():
    error = failure(spin, ea.Proportional(), minimise=True)
    assert error.case == ((1, 2), 1) and "must favour the better" in str(error)


def test_a_pass_without_a_textbook_law_says_so():
    def operator(fitness, count):
        return spin([max(fitness) + 1 - value for value in fitness], count)

    report = assert_law(operator, ea.Proportional(), sizes=[2], minimise=True)
    assert report.partial == report.cases and "only part of the law" in str(report)
    assert not assert_law(spin, ea.Proportional(), sizes=[2], may_raise=ValueError).partial


@pytest.mark.parametrize(
    ("operator", "reference"),
    [
        (lambda bits: bits.__setitem__(slice(None), flip(bits)) or list(bits), ea.BitFlip("1/4")),
        (lambda bits: (flip(bits), random.random() < 1e-9 and bits.pop())[0], ea.BitFlip("1/4")),
        (lambda a, b: map(tuple, swapping_heads(a, b)), ea.OnePoint(0.6)),
        (lambda a, b: (swapping_heads(a, b)[0], b[:]), ea.OnePoint(0.6)),
        (lambda order: order.reverse() or order[::-1], Swap(rate=0)),
    ],
)
def test_an_operator_that_returns_copies_and_damages_its_parents(operator, reference):
    message = str(failure(operator, reference))
    assert "returns a copy, yet also changes a parent" in message and "may_raise" not in message


def test_a_crash_on_one_member():
    def operator(fitness, count):
        return ranked(fitness, count, lambda n: [(1 + i) / (n - 1) for i in range(n)])

    error = failure(operator, LinearRank("last"))
    assert error.case == ((1,), 1) and isinstance(error.__cause__, ZeroDivisionError)


def test_a_search_for_a_second_member_among_one_is_stopped(monkeypatch):
    monkeypatch.setattr("eaexact.testing.intercept.script.ENDLESS", 1000)
    with pytest.raises(ea.LimitError, match=r"had not ended \(at .*plain_operators.py"):
        assert_law(rejecting, ea.Uniform())


def test_fitness_cut_to_whole_numbers():
    error = failure(lambda f, k: tournament(list(map(int, f)), k), ea.Tournament(2))
    assert error.case == ((0.25, 0.5), 1)


def test_refusing_everything_is_no_pass():
    for inputs in (None, [[0, 0]]):
        error = failure(lambda f, k: 1 / 0, ea.Proportional(), inputs, may_raise=ZeroDivisionError)
        assert "nothing was compared" in str(error)


def test_refusing_all_but_one_member_is_no_pass():
    error = failure(lambda f, k: [0 // (len(f) == 1)], ea.Uniform(), may_raise=ZeroDivisionError)
    assert "nothing was compared" in str(error)


def test_an_exception_fails_unless_it_is_allowed_by_name():
    inputs = [[1, 2], [0, 0]]
    for allowed in ((), KeyError, Exception):
        error = failure(spin, ea.Proportional(), inputs, count=1, may_raise=allowed)
        assert error.case == ((0, 0), 1) and "may_raise=ValueError" in str(error)
        assert isinstance(error.__cause__, ValueError)
    report = assert_law(spin, ea.Proportional(), inputs, count=1, may_raise=[KeyError, ValueError])
    assert report.refused == (((0, 0), 1),)
    with pytest.raises(ea.InputError, match="names classes"):
        assert_law(spin, ea.Proportional(), may_raise="ValueError")


def test_an_allowed_exception_may_not_depend_on_the_draws():
    def operator(fitness, count):
        return [int("x" if random.random() < 1e-6 else random.randrange(2))]

    for reference, fitness in ((ea.Uniform(), [1, 2]), (ea.Proportional(), [0, 0])):
        error = failure(operator, reference, [fitness], count=1, may_raise=ValueError)
        assert "ValueError" in str(error)


def test_equal_members_are_treated_alike_where_there_is_no_law():
    error = failure(lambda f, k: [len(f) - 1] * k, ea.Proportional(), [[0, 0]])
    assert "equals alike" in str(error)


def test_an_operator_that_goes_wrong_after_many_calls_is_not_exact():
    calls = [0]

    def operator(bits):
        calls[0] += 1
        return flip(bits) if calls[0] < 10**6 else bits

    with pytest.raises(Inexact, match="keeps state between calls, in calls"):
        assert_law(operator, ea.BitFlip("1/4"), ["01"])


def test_an_input_too_large_to_list_may_be_refused():
    def operator(bits):
        return flip(bits) if len(bits) < 9 else [][0]

    report = assert_law(operator, ea.BitFlip("1/4"), ["01", "0" * 30], may_raise=IndexError)
    assert report.refused == ("0" * 30,)


def test_rank_selection_that_is_deterministic():
    error = failure(lambda f, k: sorted(range(len(f)), key=lambda i: -f[i])[:k], LinearRank())
    assert (error.law, error.expected) == ({(1,): 1}, {(0,): F(1, 3), (1,): F(2, 3)})
    assert "missing" in str(error) and "It follows: truncation" in str(error)


def test_rank_selection_upside_down_as_in_pygad_3_5_0():
    error = failure(lambda f, k: ranked(f, k, lambda size: range(size, 0, -1)), LinearRank())
    assert error.case == ((1, 2), 1) and error.law == {(0,): F(2, 3), (1,): F(1, 3)}
    assert "favouring lower fitness" in str(error) and "minimise=True" in str(error)


def test_universal_sampling_off_by_one():
    error = failure(lambda f, k: universal(f, k, off=1), Universal())
    assert error.law == {(0,): F(2, 3), (1,): F(1, 3)}


def test_scaling_that_zeroes_the_worst():
    error = failure(lambda f, k: spin([v - min(f) for v in f], k), ea.Proportional(), sizes=[2])
    assert error.law == {(1,): 1} and "[0]      0         1/3        missing" in str(error)


def test_a_tournament_of_one_member_against_itself():
    def operator(fitness, count):
        entrants = [[random.randrange(len(fitness))] * 2 for _ in range(count)]
        return [max(pair, key=fitness.__getitem__) for pair in entrants]

    assert "It follows: uniform selection" in str(failure(operator, ea.Tournament(2)))


def test_a_mutation_count_fixed_at_its_mean():
    error = failure(lambda bits: flip_exactly(bits, round(len(bits) / 2)), ea.BitFlip("1/2"))
    assert error.case == "00" and error.expected.keys() - error.law.keys() == {"00", "11"}


def test_a_fault_that_a_flaky_chi_squared_test_misses():
    def alarms(rate):
        def alarm(seed):
            ones = (np.random.default_rng(seed).random(1000) < rate).sum()
            return (ones - 250) ** 2 / (1000 * 0.25 * 0.75) > 3.84

        return sum(map(alarm, range(200)))

    assert alarms(0.25) > 0 and alarms(0.250001) < 20
    error = failure(lambda bits: flip(bits, 0.250001), ea.BitFlip(0.25), ["0"])
    assert error.law["1"] - error.expected["1"] == F(1, 10**6)


def test_a_fault_in_the_joint_law_alone():
    def twice(fitness, count):
        return spin(fitness, 1) * count

    assert_law(twice, ea.Proportional(), sizes=[2], count=1, may_raise=ValueError)
    assert failure(twice, ea.Proportional()).case == ((1, 2), 2)
    assert_law(lambda f, k: sorted(spin(f, k)), ea.Proportional(), [[1, 2, 3]], ordered=False)


def test_a_failure_shows_the_smallest_input_both_laws_and_draws_that_replay():
    error = failure(lambda a, b: one_point(a, b, 0), ea.OnePoint())
    assert str(error).splitlines() == [
        "the operator does not follow OnePoint() on the parents 00 and 11 (exact): the laws differ",
        "  outcome   operator  reference",
        "  [01, 10]  1/2       1",
        "  [11, 00]  1/2       0          impossible",
        "The draws [0] give [11, 00].",
        "It follows: one-point crossover that may cut at the start, and so clone a parent.",
        "If that is meant, compare it with Cuts(start=True).",
    ]
    assert error.replay() == ("11", "00")
    assert failure(flip, ea.OneBit(), ["0000", "01", "000"]).case == "01"


def test_the_operators_own_exception_is_the_cause():
    error = failure(lambda bits: bits[random.randint(0, 9)] and bits, ea.NoMutation(), ["1"])
    assert isinstance(error.__cause__, IndexError) and "9/10" in str(error)


def test_a_rejection_loop_is_judged_by_bounds_unless_it_must_be_exact():
    reference, options = TournamentVariant(2, "without replacement"), {"sizes": [3], "count": 1}
    with pytest.raises(Inexact, match="bounded"):
        assert_law(rejecting, reference, accept="exact", **options)
    report = assert_law(rejecting, reference, [[2, 7, 1]], accept="bounded", count=1)
    assert report.grade == "bounded" and 0 < report.detectable < 1e-11
    assert "unexplored" in str(failure(rejecting, ea.Tournament(2), accept="bounded", **options))


def test_unseen_chance_is_not_blamed_on_the_operator():
    waiting = iter([False] * 300 + [True] * 2000)
    with pytest.raises(Inexact):
        assert_law(lambda bits: [int(next(waiting))], ea.BitFlip("1/2"), ["0"])


def test_irrational_rates_are_compared_to_rounding():
    reference = ea.BitFlip("exp(-1)")
    report = assert_law(lambda bits: flip(bits, math.exp(-1)), reference, sizes=[3])
    assert report.detectable == 1e-12
    failure(lambda bits: flip(bits, math.exp(-1) + 1e-10), reference, sizes=[3])
    assert_law(spin, ea.Proportional(), [[0.1 + 0.2, math.pi, 1e-3], np.array([1.5, 2])])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((spin, ea.Proportional), {}, "the reference must be"),
        ((flip, ea.OnePoint(), []), {}, "no input"),
        ((lambda f: 0, ea.Uniform()), {}, r"operator\(fitness, count\)"),
        ((lambda f, k: [[0, 1, 1]], ea.Uniform()), {}, "places in the population"),
        ((spin, ea.Uniform(), [1, 2]), {}, "must be a list"),
        ((spin, ea.Uniform(), [[1, math.nan]]), {}, "list of numbers"),
        ((spin, ea.Rank([1, 2]), [[1, 2, 3]]), {}, "rank_weights"),
        ((flip, ea.BitFlip("p")), {}, "give p a value"),
        ((flip, ea.BitFlip(), ["012"]), {}, "not a bit string"),
        ((spin, ea.Uniform()), {"minimize": True}, "did you mean 'minimise'"),
        ((flip, ea.BitFlip()), {"count": 2}, "selection only"),
        ((flip, ea.BitFlip()), {"false_alarm": 2.0}, "false_alarm"),
        ((flip, ea.BitFlip()), {"sizes": [100]}, "accept='sampled'"),
        ((one_point, Cuts(points=3), [("00", "11")]), {}, "at least 4 bits"),
        ((one_point, ea.OnePoint(), [("000", "11")]), {}, "one length"),
        ((list, ea.GeneticAlgorithm(ea.OneMax(2), size=2), [["00"]]), {}, "not a population"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ea.InputError, match=message):
        assert_law(*arguments, **options)


def test_a_pass_on_single_picks_alone_says_so():
    def costly(fitness, count):
        random.randrange(200)
        return [random.randrange(len(fitness))] * count

    assert assert_law(costly, ea.Uniform(), [[1, 2]]).partial == (((1, 2), 1),)
    assert assert_law(costly, ea.Uniform(), [[1, 2]], count=1).partial == ()
    with pytest.raises(LawError):
        assert_law(costly, ea.Uniform(), [[1, 2]], count=2)
