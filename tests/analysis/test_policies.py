"""Best policies: known values, the traps, and bad input."""

import math
import pickle
from fractions import Fraction
from itertools import count

import pytest

import eaexact as ea

WAYS = pytest.mark.parametrize("way", [{}, {"digits": 25}, {"float": True}], ids=str)


def rls(problem, **settings):
    return lambda k: ea.Plus(problem, size=1, mutation=ea.FlipExactly(k), **settings)


def one_plus_one(problem, **settings):
    return ea.Plus(problem, size=1, mutation=ea.BitFlip("p"), **settings)


def chains(target, **matrices):
    return {name: ea.Chain(matrix, target=target) for name, matrix in matrices.items()}


def agrees(answer, value):
    if isinstance(answer, ea.Ball):
        return value in answer
    return answer == (pytest.approx(float(value), rel=1e-12) if type(answer) is float else value)


def zeros(state):
    return len(state) - 1 - state.members[0]


# The start is uniform in these. "Buskulic" is the table `Summary Expected Times.csv` in
# github.com/NathanBuskulic/OneMaxOptimal, and each other value has a derivation of its own.


@WAYS
def test_the_greatest_drift_is_not_best_on_three_bits(way):
    best = ea.best_policy(rls(ea.OneMax(3)), among=[1, 2, 3], **way)
    assert agrees(best.mean, Fraction(19, 8))
    assert list(best.policy.values()) == [3, 2, 1]
    greedy = best.maximizing_drift(zeros)
    assert agrees(greedy.mean, Fraction(11, 4))
    assert list(greedy.policy.values()) == [3, 3, 1]
    assert not greedy.certified


@pytest.mark.parametrize(
    ("problem", "flips", "way", "mean"),
    [
        (ea.OneMax(10), range(1, 11), {}, Fraction(10087, 512)),  # Storm
        (ea.OneMax(100), range(1, 101), {}, "432.357150932069"),  # Storm; Buskulic
        (ea.OneMax(100), range(1, 101), {"digits": 20}, "432.357150932069"),
        (ea.OneMax(1000), range(1, 1001), {"float": True}, "6643.9600552"),  # Buskulic
        (ea.LeadingOnes(50), [1, 2, 6], {}, "989.199761682566"),
    ],
)
def test_the_best_numbers_of_flips(problem, flips, way, mean):
    found = ea.best_policy(rls(problem), among=flips, **way).mean
    assert mean == (format(found, f".{len(mean) - 1}g") if isinstance(mean, str) else found)


@pytest.mark.parametrize(
    ("bits", "way", "mean"),
    [
        (10, {}, 41.7325880077732),
        (10, {"float": True}, 41.7325880077732),
        (100, {"float": True}, 1004.72172666980),  # Buskulic
    ],
)
def test_the_best_rates_on_onemax(bits, way, mean):
    best = ea.best_policy(one_plus_one(ea.OneMax(bits)), over="p", between=(0, 1), **way)
    assert float(best.mean) == pytest.approx(mean, rel=1e-12)
    assert best.certified == (not way)
    assert best.remarks()[0].startswith("Not certified" if way else "Certified")


def test_the_best_rates_on_leading_ones():
    best = ea.best_policy(one_plus_one(ea.LeadingOnes(100)), over="p", between=(0, 1))
    assert best.policy == {level: Fraction(1, level + 1) for level in range(100)}
    assert best.mean == sum(Fraction((i + 1) ** (i + 1), i**i) for i in range(100)) / 2
    assert f"{best.mean:.12f}" == "6795.264947926696"
    assert (best.space, best.certified) == ("fitness levels", True)


def test_the_best_static_rate_on_leading_ones():
    best = ea.optimize(one_plus_one(ea.LeadingOnes(200)), between=("1/400", "1/50"), certify=False)
    assert best.at * 200 == pytest.approx(1.58730608555286, rel=1e-12)
    assert best.value == pytest.approx(30882.6096484116, rel=1e-13)


def test_a_certified_mean_holds_an_irrational_least():
    """One step succeeds with p (1 - p²), which is greatest at 1/√3."""
    coin = ea.Chain([["1 - p*(1 - p^2)", "p*(1 - p^2)"], [0, 1]], target=1)
    best = ea.best_policy(coin, between=(0, 1), digits=60)
    assert "3*sqrt(3)/2" in best.mean
    assert best.policy[0] == pytest.approx(3**-0.5)


def test_a_certificate_finds_a_dip_that_is_narrower_than_any_grid():
    chance = "1/4 + 1/(2 + 10^14*(p - 31/70)^2)"
    coin = ea.Chain([[f"1 - ({chance})", chance], [0, 1]], target=1)
    best = ea.best_policy(coin, between=(0, 1))
    assert (best.mean, best.policy) == (Fraction(4, 3), {0: Fraction(31, 70)})


def test_two_best_values_inside_an_interval_are_listed():
    chance = "1/2 - (p - 1/4)^2*(p - 3/4)^2"
    best = ea.best_policy(ea.Chain([[f"1 - ({chance})", chance], [0, 1]], target=1), between=(0, 1))
    assert (best.mean, set(best.ties[0])) == (2, {Fraction(1, 4), Fraction(3, 4)})


def test_an_interval_on_a_chain_with_cycles():
    model = ea.Comma(ea.OneMax(4), size=1, offspring=2, mutation=ea.BitFlip("p"))
    best = ea.best_policy(model, digits=20)
    grid = ea.best_policy(model, among=[Fraction(k, 50) for k in range(51)], digits=20)
    assert best.mean < grid.mean < best.mean * "1.001"
    assert ea.best_policy(model, float=True).mean == pytest.approx(float(best.mean), rel=1e-12)
    assert abs(best.model.hitting_time(digits=30).mean / best.mean - 1) < "1e-19"


def test_only_an_end_of_the_interval_is_sure():
    risky = ea.Chain([["9/10*(1 - p)", "1/10 + 8/10*p", "p/10"], [0, 1, 0], [0, 0, 1]], target=1)
    best = ea.best_policy(risky, between=(0, 1))
    assert (best.mean, best.policy[0], best.means[2]) == (10, 0, math.inf)


def test_what_is_no_rational_function_is_searched_for():
    coin = ea.Chain([["1 - p*exp(-p)", "p*exp(-p)"], [0, 1]], target=1)
    best = ea.best_policy(coin, between=(0, 3))
    assert (best.mean, best.certified) == (pytest.approx(math.e, rel=1e-13), False)
    with pytest.raises(ea.LimitError, match="not rational functions"):
        ea.best_policy(coin, between=(0, 3), digits=20)


def test_a_cost_may_hold_the_symbol():
    """(1 + 4p²)/p is least at 1/2."""
    coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
    assert ea.best_policy(coin, among=["1/4", "1/2", 1], cost="1 + 4*p^2").policy == {0: "1/2"}
    assert ea.best_policy(coin, cost="1 + 4*p^2").mean == pytest.approx(4, rel=1e-13)


def test_the_greatest_drift_on_an_interval():
    """From one zero among n bits, only p (1 - p)^(n - 1) counts."""
    best = ea.best_policy(one_plus_one(ea.OneMax(6)))
    greedy = best.maximizing_drift(zeros)
    assert list(greedy.policy.values())[-1] == pytest.approx(1 / 6, rel=1e-6)
    assert float(best.mean) < greedy.mean < 1.1 * float(best.mean)


@WAYS
def test_a_quick_action_that_may_miss_is_never_chosen(way):
    tiny = Fraction(1, 10**400)
    quick = [[0, 1 - tiny, tiny], [0, 1, 0], [0, 0, 1]]
    slow = [["999/1000", "1/1000", 0], [0, 1, 0], [0, 0, 1]]
    best = ea.best_policy(chains(1, quick=quick, slow=slow), **way)
    assert agrees(best.mean, 1000)
    assert (best.policy[0], best.means[2]) == ("slow", math.inf)


@WAYS
def test_a_cycle_that_never_arrives_is_never_chosen(way):
    circle = [[0, 1, 0], [1, 0, 0], [0, 0, 1]]
    stay = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    out = [[1, 0, 0], ["2/3", 0, "1/3"], [0, 0, 1]]
    best = ea.best_policy(chains(2, circle=circle, stay=stay, out=out), **way)
    assert agrees(best.mean, 6)
    assert best.policy == {0: "circle", 1: "out"}


def test_where_no_policy_is_sure_arrival_stays_possible():
    best = ea.best_policy(rls(ea.OneMax(4)), among=[0, 2])
    assert best.mean == math.inf
    assert best.model.hitting_time().probability == Fraction(1, 2)
    assert "no policy is sure" in repr(best)


@WAYS
def test_ties_are_listed(way):
    model = ea.Comma(ea.OneMax(3), size=1, mutation=ea.OneBit())
    same = ea.Comma(ea.OneMax(3), size=1, mutation=ea.FlipExactly(1))
    best = ea.best_policy({"one": model, "same": same}, **way)
    assert agrees(best.mean, model.hitting_time().mean)
    assert list(best.ties.values()) == [("one", "same")] * 3


def test_a_near_tie_is_no_tie_in_fractions():
    coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
    rates = [Fraction(1, 2), Fraction(1, 2) + Fraction(1, 10**80)]
    best = ea.best_policy(coin, among=rates)
    assert (best.policy[0], best.ties) == (rates[1], {})
    assert 1 / rates[1] in ea.best_policy(coin, among=rates, digits=10).mean
    greedy = ea.best_policy(coin, among=rates, float=True).maximizing_drift(lambda k: -k)
    assert (greedy.policy[0], greedy.ties) == (rates[1], {})


@pytest.mark.parametrize("way", [{"float": True}, {"digits": 10}], ids=str)
@pytest.mark.parametrize("exponent", [20, 60])
def test_a_gain_below_the_rounding_adds_up_in_a_cycle(way, exponent):
    """The two actions differ by 1e-20 of the mean in one step, and by half in all."""

    def leaky(leak):
        leak = Fraction(leak, 10**exponent)
        return ea.Chain([[0, 1, 0, 0], [0, 0, 1, 0], [1 - leak, 0, 0, leak], [0, 0, 0, 1]], 0, 3)

    for order in ([1, 2], [2, 1]):
        assert agrees(ea.best_policy(leaky, among=order, **way).mean, 3 * 10**exponent // 2)


def test_a_gain_below_the_rounding_is_found_from_a_poor_first_policy():
    leak = Fraction(1, 10**60)
    rest = [[1 - leak, 0, 0, leak], [1 - 2 * leak, 0, 0, 2 * leak], [0, 0, 0, 1]]
    models = chains(3, poor=[[0, 1, 0, 0], *rest], good=[[0, 0, 1, 0], *rest])
    for way in ({"float": True}, {"digits": 10}):
        for among in (["poor", "good"], ["good", "poor"]):
            assert agrees(ea.best_policy(models, among, **way).mean, 10**60)


def test_a_mean_past_what_the_tables_of_floats_hold():
    model = ea.Plus(ea.Jump(60, 25), size=1, mutation=ea.BitFlip("p"), start="zeros")
    best = ea.best_policy(model, among=["1/10000000"], float=True)
    assert best.mean == pytest.approx(model.at(p="1/10000000").hitting_time(float=True).mean, 1e-12)


def test_irrational_chances_give_digits():
    coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
    best = ea.best_policy(coin, among=["exp(-1)", "1/3", "1/exp(1)"])
    assert "exp(1)" in best.mean
    assert best.ties == {0: ("exp(-1)", "1/exp(1)")}


def test_each_action_costs_its_own_evaluations():
    def plus(children):
        return ea.Plus(ea.OneMax(6), size=1, offspring=children)

    assert set(ea.best_policy(plus, among=[1, 4]).policy.values()) == {4}
    best = ea.best_policy(plus, among=[1, 4], cost="evaluations")
    assert best.mean == plus(1).hitting_time(cost="evaluations").mean


def test_the_model_of_a_policy_counts_evaluations():
    def tries(number):
        def step(k, rng):
            return k + rng.coin("1/2" if number == 1 else ["9/10", "3/5"][k])

        return ea.Chain.from_step(
            step, 0, lambda k: k == 2, evaluations=(number + 1) / 2, start_evaluations=7
        )

    best = ea.best_policy(tries, among=[1, 2], cost="evaluations")
    assert best.policy == {0: 2, 1: 1}
    assert best.mean == best.model.hitting_time(cost="evaluations").mean == 9 + Fraction(5, 3)


def test_a_policy_sees_strings_unless_all_actions_merge_them_alike():
    problem = ea.LeadingOnes(3)
    plus, comma = ea.Plus(problem, size=1), ea.Comma(problem, size=1, offspring=2)
    assert ea.best_policy({"plus": plus}).space == "fitness levels"
    best = ea.best_policy({"plus": plus, "comma": comma})
    assert (best.space, len(best.policy)) == (comma.space, 7)
    assert best.mean == best.model.hitting_time().mean < plus.hitting_time().mean


def test_counts_of_columns_are_shown_as_strings():
    def ga(rate, **settings):
        variation = {"crossover": ea.UniformCrossover(), "mutation": ea.BitFlip(rate)}
        return ea.Plus(ea.OneMax(4), size=2, **variation, **settings)

    best = ea.best_policy(ga, among=["1/4", "1/2"])
    assert (best.space, best.policy["0000", "0000"]) == ("counts of bit columns", "1/2")
    assert [best.model.label(best.model.locate(s)) for s in best.policy] == list(best.policy)
    time = best.model.hitting_time()
    assert time.starting(("0101", "1011")).mean == best.means[best.means.key(("1101", "1010"))]
    on_strings = ea.best_policy(ga, among=["1/4", "1/2"], cost=lambda state: 1, float=True)
    assert agrees(on_strings.mean, best.mean)


def test_temperatures():
    model = ea.BoltzmannTournament(size=4, energies=[0, 1, 2], temperature="T")
    hot = ea.best_policy(model, among=["inf"])
    assert (hot.mean, list(hot.policy)) == (Fraction(192, 103), [(2, 1, 1)])
    assert ea.best_policy(model, among=["inf", 1]).mean < hot.mean


def test_a_potential_need_not_be_whole():
    best = ea.best_policy(rls(ea.OneMax(8)), among=range(1, 9))
    whole, scaled = (best.maximizing_drift(lambda s, d=d: zeros(s) / d) for d in (1, Fraction(7)))
    assert (whole.policy, whole.ties) == (scaled.policy, scaled.ties)


def test_the_states_are_those_that_any_actions_lead_to():
    """Neither stride arrives alone."""

    def stride(length):
        return ea.Chain.from_step(lambda k, rng: min(k + length, 9), 0, lambda k: k == 7)

    best = ea.best_policy(stride, among=[2, 5])
    assert (best.mean, best.ties[0]) == (2, (2, 5))
    assert list(best.policy) == [0, 2, 4, 5, 6, 8, 9]


@pytest.mark.parametrize("problem", [ea.OneMax(6), ea.LeadingOnes(6)], ids=str)
def test_the_model_answers_other_questions(problem):
    best = pickle.loads(pickle.dumps(ea.best_policy(rls(problem), among=[1, 2, 3])))
    time = best.model.hitting_time()
    assert (time.mean, time.means) == (best.mean, best.means)
    assert best.model.trace(4).success == time.cdf(4)
    assert 3 < best.model.trace(9).best < 6
    assert best.model.hitting_time(fitness=4).mean < best.mean
    assert best.model.hitting_time(cost="evaluations").mean == best.mean + 1
    runs = ea.simulate(best.model, runs=400, seed=1).hitting_time()
    assert runs.mean.value == pytest.approx(float(best.mean), rel=0.15)
    fitness = ea.simulate(best.model, runs=400, seed=1).trace(3).best
    assert fitness.value == pytest.approx(float(best.model.trace(3).best), rel=0.1)


def test_another_target():
    by_fitness = ea.best_policy(rls(ea.OneMax(8)), among=[1, 3], fitness=6)
    by_until = ea.best_policy(rls(ea.OneMax(8)), among=[1, 3], until=lambda s: zeros(s) <= 2)
    assert by_fitness.mean == by_until.mean == by_until.model.hitting_time().mean
    with pytest.raises(ea.InputError, match="stops short"):
        by_fitness.model.hitting_time(fitness=8)


def test_plots(tmp_path):
    problem = ea.OneMax(4)
    portfolio = {"$rls$": rls(problem)(1), "all": rls(problem)(4)}
    ax = ea.best_policy(portfolio).plot(save=tmp_path / "policy.png")
    assert ax.lines[0].get_xydata().tolist() == [[0, 1], [1, 1], [2, 0], [3, 0]]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == [r"\$rls\$", "all"]


def merged(key):
    def flip(bits, rng):
        return tuple(bit ^ rng.coin("1/3") for bit in bits)

    return ea.Chain.from_step(flip, start=(0, 0), until=all).lump(key)


COIN = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
FLIPS = rls(ea.OneMax(4))
RATE = ea.symbol("r")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (FLIPS, {"among": []}, "no actions"),
        (FLIPS, {}, "must be listed"),
        (FLIPS, {"among": "123"}, "must be listed"),
        (FLIPS, {"among": 3}, "must be listed"),
        (FLIPS, {"among": count()}, "more than 100,000"),
        (FLIPS, {"among": [1, 5]}, "the action 5: FlipExactly needs bits"),
        (FLIPS, {"among": [1], "between": (0, 1)}, "between goes with an interval"),
        (FLIPS, {"among": [1], "over": "k"}, "over names a symbol"),
        (FLIPS, {"among": [1], "fittness": 2}, "did you mean 'fitness'"),
        (FLIPS, {"among": [1], "cost": 0}, "must be positive"),
        (FLIPS, {"among": [1], "cost": "c"}, "depends on the value of c"),
        (FLIPS, {"among": [1], "digits": 5, "float": True}, "not both"),
        (FLIPS, {"among": [1], "arithmetic": ea.SymPyExpressions()}, "drop arithmetic"),
        (ea.FlipExactly, {"among": [1]}, "which is no model"),
        (7, {"among": [1]}, "cannot make models of 7"),
        ({"a": FLIPS(1)}, {"among": ["b"]}, "unknown action"),
        (lambda n: rls(ea.OneMax(n))(1), {"among": [3, 4]}, "different kinds of state"),
        (lambda n: rls(ea.LeadingOnes(n))(1), {"among": [3, 4]}, "different kinds of state"),
        (lambda n: ea.Plus(ea.OneMax(3), size=n), {"among": [1, 2]}, "different kinds of state"),
        ({1: FLIPS(1), 2: rls(ea.BinVal(4))(1)}, {}, "different kinds of state"),
        ({1: merged(sum), 2: merged(lambda bits: bits)}, {}, "merge different states"),
        ({1: FLIPS(1), 2: rls(ea.OneMax(4), start="zeros")(1)}, {}, "start differently"),
        ({1: FLIPS(1), 2: rls(ea.OneMax(4), target_fitness=3)(1)}, {}, "different targets"),
        (lambda t: ea.Chain([[0, 1], [1, 0]], target=t), {"among": [0, 1]}, "whether 0 is a"),
        (lambda s: ea.Chain([[0, 1], [1, 0]], s, 1), {"among": [0, 1]}, "start differently"),
        (lambda _: COIN, {"among": [1]}, "depends on the value of p"),
        (
            lambda _: ea.Chain.from_step(lambda k, rng: rng.coin(RATE), False, bool),
            {"among": [1]},
            "depends on the value of r",
        ),
        (FLIPS(1), {}, "no symbol"),
        (COIN, {"over": "q"}, "unknown symbol"),
        (COIN, {"between": (1, 0)}, "a low end and a higher one"),
        (COIN, {"between": (0, 2)}, "at p = 2"),
        (COIN, {"between": (0, math.inf)}, "finite ends"),
        (COIN, {"certify": True, "float": True}, "leave out certify"),
        (ea.Chain([[0, 1], [0, 1]], {0: "p", 1: "1 - p"}, 1), {}, "start differently"),
    ],
)
def test_bad_input(model, options, message):
    with pytest.raises(ea.InputError, match=message):
        ea.best_policy(model, **options)


def test_what_is_too_large_is_refused():
    with pytest.raises(ea.LimitError, match="2 actions in about"):
        ea.best_policy(lambda k: ea.Comma(ea.OneMax(60), size=6, offspring=k), among=[6, 7])
