"""Series, limits, derivatives, generating functions and leading terms, each by two routes."""

import math
import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import eaexact as ea
from eaexact.formulas.formula import lift

P = sympy.Symbol("p")


def one_plus_one(bits, rate="p"):
    return ea.Plus(ea.OneMax(bits), size=1, mutation=ea.BitFlip(rate))


def ga(bits=2, size=2, **keys):
    return ea.GeneticAlgorithm(ea.OneMax(bits), size=size, mutation=ea.BitFlip("p"), **keys)


def cool(**keys):
    return ea.BoltzmannTournament(size=3, temperature="T", **{"energies": [0, 1, 2]} | keys)


COIN = ea.Chain([["1 - p", "p"], [0, 1]], target=[1])
FORK = ea.Chain([["1 - p - q", "p", "q"], [0, 1, 0], [0, 0, 1]], target=[1])


@pytest.mark.parametrize("point, side", [(0, 1), (1, -1), (Fraction(1, 3), 1)])
def test_series_agree_with_sympy(point, side):
    mean, t = one_plus_one(3).hitting_time().mean, sympy.Symbol("t")
    series = mean.series("p", point, terms=4)
    known = sympy.series(sympy.cancel(mean.expr.subs(P, point + side * t)), t, 0, series.order)
    assert sum(c * t**k for k, c in series.coefficients.items()) == known.removeO()
    assert sympy.simplify(series.expr.removeO() - series.truncated().expr) == 0
    assert (
        sympy.simplify(sympy.sympify(str(series).rpartition(" + O")[0]) - series.truncated().expr)
        == 0
    )


def test_series_in_a_temperature_leave_the_stated_remainder():
    mean = cool().hitting_time().mean
    for point, near, small in (
        ("inf", 10**6, 1e-6),
        (0, "1/30", math.exp(-30)),
        (2, "2.000001", 1e-6),
    ):
        short, long = (mean.series("T", point, terms) for terms in (4, 5))
        gap = float((mean - short.truncated()).at(T=near, digits=10))
        assert gap == pytest.approx(float(long[short.order]) * small**short.order, rel=1e-4)


def test_limits_are_not_values():
    time = COIN.hitting_time()
    assert (time.probability.limit("p", 0), time.probability.at(p=0)) == (1, 0)
    assert time.mean.limit(P, 0) == math.inf == -(-time.mean).limit("p", 0)
    pole = 1 / (time.mean - 2)
    assert [pole.limit("p", "1/2", side) for side in ("-", "+", None)] == [
        math.inf,
        -math.inf,
        ea.UNDEFINED,
    ]
    with pytest.raises(ea.InputError, match="0 < p < 1"):
        time.mean.limit("p", "inf")


def test_limits_in_a_temperature():
    mean = cool().hitting_time().mean
    assert (
        mean.limit("T", sympy.oo) == ea.BoltzmannTournament(size=3, classes=3).hitting_time().mean
    )
    assert mean.limit("T", 0) == 1 and mean.diff().limit("T", 0) == 0
    general = cool(energies=[0, "a", "b"]).hitting_time().mean
    assert general.limit("T", "inf") == Fraction(4, 3)
    with pytest.raises(ea.InputError, match="give numbers"):
        general.limit("T", 0)


def test_a_limit_in_one_of_several_symbols_is_true_everywhere():
    arrival = FORK.hitting_time().probability
    limit = arrival.limit("q", 0)
    assert (limit, limit.domain_text, limit.at(p=0)) == (1, "0 < p < 1", 0)
    assert arrival.series("q")[1] == "-1/p" and arrival.series("q")[1].at(p=0) == 0
    hidden = (arrival * 0 + "p/(p + (4*q - 1)^2)").limit("p", 0)
    assert (hidden, hidden.at(q="1/4")) == (0, 1)


@given(st.fractions("1/20", "19/20", max_denominator=20))
def test_derivatives_agree_with_sympy(p):
    mean = one_plus_one(2).hitting_time().mean
    assert mean.diff("p", 2).at(p=p) == sympy.diff(mean.expr, P, 2).subs(P, p)


def test_derivatives_through_other_functions():
    for formula in (
        cool().hitting_time().mean,
        one_plus_one(2, "T^T*log(1 + T)").hitting_time().mean,
    ):
        numeric = mpmath.diff(formula.to_mpmath(), 0.5)
        assert formula.diff().at(T="1/2", float=True) == pytest.approx(float(numeric), 1e-12)


def test_a_derivative_at_an_end_is_one_sided_and_absent_at_a_jump():
    time = COIN.hitting_time()
    assert time.mean.diff().at(p=1) == -1 and time.mean.diff(P, 2).at(p=1) == 2
    assert time.probability.diff().at(p=0) is time.mean.diff().at(p=0) is ea.UNDEFINED


@pytest.mark.parametrize("model", [one_plus_one(3), ga(), FORK])
@pytest.mark.parametrize("cost", [1, 2])
def test_the_generating_function_holds_the_distribution_and_the_moments(model, cost):
    time = model.hitting_time(cost=cost)
    function = time.generating_function()
    series = function.series("z", terms=5)
    assert [series[t] for t in range(5)] == time.pmf(range(5))
    assert function.at(z=1) == time.probability and function.at(z=0) == time.pmf(0)
    slope = function.diff("z")
    assert slope.at(z=1) == time.conditional_mean * time.probability
    assert (slope * "z").diff("z").limit("z", 1) == time.moment(2, True) * time.probability


def test_the_generating_function_takes_numbers_and_counts_the_start():
    time = COIN.at(p="1/4").hitting_time(float=True)
    assert time.generating_function(0.5) == pytest.approx(0.2, 1e-14)
    plain, counted = (one_plus_one(2).hitting_time(cost=c) for c in (1, "evaluations"))
    assert counted.generating_function() == plain.generating_function() * "z"
    for bad in ("p", 2):
        with pytest.raises(ea.InputError):
            plain.generating_function(bad)


@pytest.mark.parametrize(
    "model, name, point",
    [
        (one_plus_one(6), "p", 0),
        (one_plus_one(6), "p", 1),
        (ea.Plus(ea.Jump(5, 3), size=1, mutation=ea.BitFlip("p")), "p", 0),
        (ea.Comma(ea.OneMax(3), size=1, offspring=2, mutation=ea.BitFlip("p")), "p", "1/2"),
        (ga(3, 2, selection=ea.Tournament(2)), "p", 0),
        (ga(crossover=ea.OnePoint("c")), "p", 0),
        (ea.GeneticAlgorithm(ea.LeadingOnes(2), size=2, mutation=ea.BitFlip("p")), "p", 0),
        (cool(), "T", "inf"),
        (cool(), "T", 0),
        (FORK, "p", 0),
    ],
)
def test_leading_terms_are_those_of_the_formula(model, name, point):
    time = model.hitting_time()
    leading = pickle.loads(pickle.dumps(time.leading_terms(name, point)))
    for quantity in ("probability", "conditional_mean", "conditional_variance"):
        found, known = getattr(leading, quantity), getattr(time, quantity).series(name, point, 1)
        assert (found.coefficients, found.small) == (known.coefficients, known.small)
    assert leading.pmf(2).coefficients == time.pmf(2).series(name, point, 1).coefficients


def test_a_leading_term_that_cancels_is_still_found():
    assert str(COIN.hitting_time().leading_terms("p", 1).variance) == "(1 - p) + O((1 - p)**2)"
    assert FORK.hitting_time().leading_terms("p").mean == math.inf
    with pytest.raises(ea.InputError, match="range"):
        COIN.hitting_time().leading_terms("p", 2).mean  # noqa: B018


def test_a_leading_term_is_in_reach_where_the_formula_is_not():
    time = one_plus_one(60).hitting_time()
    with ea.limits(seconds=1):
        found = time.leading_terms("p").mean
        with pytest.raises(ea.LimitError):
            time.mean  # noqa: B018
    harmonic = [sum(Fraction(1, j) for j in range(1, k + 1)) for k in range(61)]
    assert found.coefficients == {
        -1: sum(math.comb(60, k) * harmonic[k] for k in range(61)) / 2**60
    }


def test_a_value_may_hold_the_symbol_of_a_limit():
    time = FORK.hitting_time()
    assert time.conditional_mean.limit("p", 0).at(q="p") == "1/p"
    assert time.probability.series("p", 0)[2].at(q="p") == "-1/p^2"
    assert time.leading_terms("p", 0).probability[1].at(q="p") == "1/p"


def test_a_derivative_takes_its_values_at_once():
    slope = FORK.hitting_time().probability.diff("p")  # q/(p + q)^2
    assert slope.at(p="q", q="p") == "p/(p + q)^2"
    assert slope.at(q="p") == "1/(4*p)" and slope.at(q="p").at(p="1/2") == Fraction(1, 2)
    assert slope.at(p="p/2").at(p="1/2", q="3/4") == Fraction(3, 4)
    assert slope.at(p="1/2").at(q="1/2") == Fraction(1, 2)


def test_a_derivative_in_new_symbols_is_true_at_the_ends():
    slope = FORK.hitting_time().probability.diff("p").at(p="1/n")
    assert slope.at(n=2, q="1/2") == slope.at(q="1/2").at(n=2) == Fraction(1, 2)


def test_a_series_whose_sides_differ_needs_one():
    chance = COIN.at(p="1/(1 + exp(1/x))").hitting_time().cdf(1)
    assert chance.domain_text == "x != 0"
    assert [chance.series("x", 0, side=side).low for side in "+-"] == [1, 0]
    with pytest.raises(ea.InputError, match="side"):
        chance.series("x", 0)


def test_energies_in_proportion_give_one_exponential():
    assert cool(energies=[0, "d", "2*d"]).hitting_time().mean.limit("d", "inf") == 1


@pytest.mark.parametrize("zero", ["log(6) - log(2) - log(3)", "sqrt(2)^2 - 2", "log(4) - 2*log(2)"])
def test_a_coefficient_that_only_looks_nonzero_does_not_lead(zero):
    line = lift(f"n*({zero}) + 1")
    assert line.limit("n", "inf") == (1 / line).limit("n", "inf") == 1
    assert (line / "n").series("n", "inf").low == 1
    assert lift(f"n*({zero})").limit("n", "inf") == 0
    assert lift(f"exp(n*({zero}))").limit("n", "inf") == 1


@pytest.mark.parametrize(
    "text",
    [
        "1/(n*(exp(a + b) - exp(a)*exp(b)) + 1)",
        "1/(n*(sqrt(q)^2 - q) + 1)",
        "n^c/(n^c + n^2)",
        "n*(exp(exp(-n)) - 1)",
        "q*n",
    ],
)
def test_a_limit_that_the_series_cannot_vouch_for_is_refused(text):
    with pytest.raises(ea.InputError):
        lift(text).limit("n", "inf")


@pytest.mark.parametrize(
    "text, general, at_zero",
    [
        ("exp(1/(1 + q*n))", 1, ea.exp(1)),
        ("1/(1 + q*n)", 0, 1),
        ("1/(1 + (q*n + r)*exp(n))", 0, 1),
    ],
)
def test_a_limit_is_true_where_a_leading_coefficient_vanishes(text, general, at_zero):
    limit = lift(text).limit("n", "inf")
    assert limit.at(dict.fromkeys(limit.symbols, 2)) == general
    assert limit.at(dict.fromkeys(limit.symbols, 0)) == at_zero


def test_a_step_s_limit_and_derivative_take_their_values_at_once():
    def step(state, rng, p, q):
        return int(rng.coin(p * q * q))

    mean = ea.Chain.from_step(step, 0, bool, p=ea.symbol("p"), q=ea.symbol("q")).hitting_time().mean
    assert mean.diff("p").at(p="q", q="p") == "-1/(q*p)^2"
    assert mean.limit("p", "1/2").at(q="p") == "2/p^2"
    assert (mean + "p").at(p="q", q="p").at(p=1, q=1) == 2
