"""Domination for every t, against known cases and against long horizons."""

import math
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

import eaexact as ea
from eaexact.arithmetic.recurrent_signs import first_negative
from eaexact.claims import claim, dominates
from tests.chains.test_spectra import drawn, stopping


def one_plus_one(problem, rate=None, **options):
    return ea.Plus(problem, size=1, mutation=ea.BitFlip(rate)).hitting_time(**options)


@pytest.mark.parametrize("numbers", [{}, {"digits": 20}])
def test_the_rate_with_the_longer_mean_fails_late(numbers):
    slow, quick = (one_plus_one(ea.OneMax(10), rate, **numbers) for rate in ("1/10", "11/100"))
    assert slow.dominates(quick, horizon=253).holds is True
    found = slow.dominates(quick)
    assert (found.holds, found.horizon, found.time) == (False, None, 254)


def test_a_first_failure_that_the_digits_cannot_show():
    def time(first, second):
        rows = [[0, f"1 - ({first})", 0, first], [0, 0, f"1 - {second}", second]]
        chain = ea.Chain([*rows, [0, 0, 0, 1], [0, 0, 0, 1]], start=0, target=3)
        return chain.hitting_time(digits=5)

    hasty, steady = time("1/3 + 10^-80", "2/3"), time("1/3", "1/3")
    for horizon in (3, None):
        found = hasty.dominates(steady, horizon)
        assert (found.holds, found.time) == (False, 1)
    assert time("1/3", "2/3").dominates(steady, 3).time == 2


def test_tails_that_fall_at_one_rate():
    hard, easy = one_plus_one(ea.BinVal(4)), one_plus_one(ea.OneMax(4))
    assert hard.escape_rate == easy.escape_rate
    assert hard.dominates(easy).holds is True
    assert easy.dominates(easy).holds is True
    assert easy.dominates(hard).time == easy.dominates(hard, 50).time == 2


def test_a_first_failure_that_no_stepping_would_reach():
    tiny = Fraction(1, 10**12)
    early = stopping([[1 - 2 * tiny]]).hitting_time()
    late = stopping([[1 - tiny]], {0: "1/2", 1: "1/2"}).hitting_time()
    crossing = math.log(2) / (math.log1p(-float(tiny)) - math.log1p(-2 * float(tiny)))
    assert early.dominates(late).time == math.ceil(crossing)


def test_irrational_rates_are_decided_where_the_tails_part():
    needle, onemax = (one_plus_one(f(4), "log(2)/2") for f in (ea.Needle, ea.OneMax))
    assert needle.dominates(onemax).holds is True  # Their chances tie at t = 1.
    assert onemax.dominates(needle).holds is False
    slow, quick = (ea.Chain([[f"1 - {p}", p], [0, 1]], target=1) for p in ("1/π", "log(2)"))
    assert slow.hitting_time().dominates(quick.hitting_time()).holds is True
    assert slow.hitting_time().dominates(slow.hitting_time()).holds is ea.UNDECIDED


@given(drawn, drawn, st.sampled_from([1, 1, 2]))
def test_the_verdict_agrees_with_a_long_horizon(first, second, cost):
    for a, b in ((first, second), (second, first)):
        longer, shorter = a.hitting_time(cost=cost), b.hitting_time()
        found = longer.dominates(shorter)
        assert found.holds is not ea.UNDECIDED
        assert longer.dominates(shorter, max(found.time or 0, 100)).time == found.time


small = st.integers(-3, 3)


@settings(max_examples=25)
@given(st.lists(small, max_size=4), st.lists(st.tuples(small, small), max_size=3), small)
def test_the_first_negative_coefficient(top, factors, weight):
    bottom = math.prod((fmpq_poly([3, *factor]) for factor in factors), start=fmpq_poly([1]))
    top = fmpq_poly(top) * fmpq_poly([1, -1]) + bottom * (weight + 3)
    bottom *= fmpq_poly([1, -1])
    series: list[fmpq] = []
    for t in range(300):
        known = sum(bottom[k] * series[t - k] for k in range(1, min(t, bottom.degree()) + 1))
        series.append((top[t] - known) / bottom[0])
    truth = next((t for t, coefficient in enumerate(series) if coefficient < 0), None)
    try:
        assert first_negative(top, bottom) == truth
    except ea.LimitError:
        assert truth is None


def test_in_a_claim():
    def verdict(longer, shorter):
        @claim
        def statement():
            dominates(longer, shorter)

        return statement.check()

    slow, quick = (one_plus_one(ea.OneMax(10), rate) for rate in ("1/10", "11/100"))
    assert "t = 254" in str(verdict(slow, quick))
    assert verdict(slow, quick).verdict == "refuted"
    assert verdict(one_plus_one(ea.Needle(3)), one_plus_one(ea.OneMax(3))).verdict == "checked"
    symbolic = one_plus_one(ea.OneMax(2), "p")
    assert verdict(symbolic, quick).verdict == "undecided"
