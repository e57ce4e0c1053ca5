"""Fitted expansions, against published ones and sequences that are built from known terms."""

import math
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eaexact as ea

SIZES = range(50, 401, 25)
TERMS = ["n*log(n)", "n", "log(n)", "1"]


@cache
def onemax(n):
    return ea.Plus(ea.OneMax(n), size=1).hitting_time(digits=50).mean


def test_the_one_plus_one_ea_on_onemax():
    found = ea.asymptotics(onemax, SIZES, terms=TERMS)
    assert found.constants == ["e", None, "e/2", None]
    assert found.coefficients[1] == pytest.approx(-1.8925417883447, abs=1e-10)
    assert found.coefficients[3] == pytest.approx(0.59789876, abs=1e-6)
    assert str(found).startswith("Conjecture, from 15 sizes up to 400: e*n*log(n) - 1.8925417883")


@pytest.mark.parametrize(
    "terms", [["n*log(n)", "n", "1"], ["n"], ["n*log(n)", "log(n)"], ["n^2", "n"], ["sqrt(n)"]]
)
def test_a_missing_term_gives_no_numbers(terms):
    with pytest.raises(ea.LimitError, match="do not fit"):
        ea.asymptotics(onemax, SIZES, terms=terms)


@pytest.mark.parametrize("numbers", [{}, {"digits": 30}, {"float": True}])
def test_the_one_plus_one_ea_on_leading_ones(numbers):
    def mean(n):
        return ea.Plus(ea.LeadingOnes(n), size=1).hitting_time(**numbers).mean

    found = ea.asymptotics(mean, range(10, 101, 10), terms=["n^2"])
    assert abs(found.coefficients[0] - (math.e - 1) / 2) <= max(10 * found.errors[0], 1e-14) < 1e-4
    assert found.constants == ["(e - 1)/2"] or numbers == {"float": True}


def test_floats_do_not_hide_a_missing_term():
    for f, terms in (
        (lambda n: n**1.01, ["n"]),
        (lambda n: n * n + math.sqrt(n), ["n^2", "n"]),
        (lambda n: 2.4 * n * math.log(n) + n - math.sqrt(n), TERMS),
        (lambda n: n / (1 + math.log(n)), ["n/log(n)"]),
    ):
        with pytest.raises(ea.LimitError, match="do not fit"):
            ea.asymptotics(f, SIZES, terms=terms)
    found = ea.asymptotics(lambda n: float(onemax(n)), SIZES, terms=TERMS[:2])
    assert found.coefficients == [2.718, -1.89]


def test_a_lower_term_of_another_kind_gives_no_wrong_digit():
    assert ea.asymptotics(lambda n: n * n + ea.log(n), SIZES, terms=["n^2"]).coefficients == [1]
    assert ea.asymptotics(lambda n: 3**n + 2**n, SIZES, terms=["3^n"]).constants == ["1"]
    with pytest.raises(ea.LimitError, match="do not fit"):
        ea.asymptotics(lambda n: n * n + n * ea.log(n), SIZES, terms=["n^2"])


def test_a_coefficient_that_turns_round_has_not_settled():
    def f(n):
        return n * n + n + ea.log(n) / n + Fraction(n, n + 10)

    assert ea.asymptotics(f, SIZES, terms=["n^2", "n"]).coefficients == [1, 1]


def test_rounding_does_not_hide_a_slow_drift():
    found = ea.asymptotics(lambda n: 2.8 * n * n + n ** (4 / 3), range(100, 1001, 50), ["n^2"])
    assert found.coefficients == [2.8]


def test_a_coefficient_with_no_digit_is_not_shown_as_zero():
    found = ea.asymptotics(lambda n: 2.0**n + n, SIZES, terms=["2^n", "n"])
    assert "1*2^n + (0 ± 1e+101)*n" in str(found)


def test_roots_and_exponentials():
    found = ea.asymptotics(lambda n: math.comb(2 * n, n), SIZES, terms=["4^n/sqrt(n)"])
    assert found.coefficients[0] == pytest.approx(math.pi**-0.5, rel=1e-9)


@pytest.mark.parametrize("term", ["2^-n", "(1/2)^n", "exp(-n*log(2))", "4^(-n/2)"])
def test_an_exponential_is_read_however_it_is_written(term):
    found = ea.asymptotics(lambda n: Fraction(3 * n, (n + 1) * 2**n), SIZES, terms=[term])
    assert found.constants == ["3"]


def test_the_plot_shows_the_values_and_the_expansion():
    found = ea.asymptotics(lambda n: 2 * n * n + 3 * n + 5, SIZES, terms=["n", "n^2"])
    points, curve = found.plot().lines
    assert points.get_ydata() == pytest.approx([2 + 3 / n + 5 / n**2 for n in SIZES])
    assert curve.get_ydata() == pytest.approx([2 + 3 / n for n in SIZES])
    assert found.plot("residual").lines[0].get_ydata() == pytest.approx([5 / n**2 for n in SIZES])
    with pytest.raises(ea.InputError, match="unknown quantity"):
        found.plot("mean")


def test_a_sum_of_squares_is_named():
    def total(n):
        return sum(Fraction(1, k * k) for k in range(1, n + 1))

    assert ea.asymptotics(total, SIZES, terms=["1", "1/n"]).constants == ["π²/6", "-1"]


@given(st.lists(st.fractions(-9, 9, max_denominator=1000), min_size=3, max_size=3))
def test_every_digit_given_is_right(coefficients):
    a, b, c = coefficients

    def f(n):  # The last factor has an endless expansion that starts with 1.
        return (1 + abs(a)) * n * ea.log(n) + b * n + c * ea.log(n + 1) * Fraction(n, n + 7)

    found = ea.asymptotics(f, SIZES, terms=TERMS)
    for got, true, error in zip(
        found.coefficients, (1 + abs(a), b, c, 0), found.errors, strict=True
    ):
        assert abs(got - true) <= max(6 * error, 1e-13)


@pytest.mark.parametrize(
    ("f", "sizes", "terms", "message"),
    [
        (abs, [10, 20], ["n"], "too few"),
        (abs, SIZES, [], "no term"),
        (abs, SIZES, ["n", "2*n"], "grow alike"),
        (abs, SIZES, ["2^n", "exp(n*log(2))"], "told apart"),
        (abs, SIZES, ["n*k"], "symbols k, n"),
        (abs, SIZES, ["log(log(n))"], "growth of"),
        (abs, range(20), ["n"], "a size"),
        (lambda n: math.inf, SIZES, ["n"], r"f\(50\)"),
        (lambda n: ea.symbol("p"), SIZES, ["n"], "no number"),
        (lambda n: 10**400 * n, SIZES, ["n"], "range of floats"),
        ([1, 2], SIZES, ["n"], "function of the size"),
    ],
)
def test_bad_input(f, sizes, terms, message):
    with pytest.raises(ea.InputError, match=message):
        ea.asymptotics(f, sizes, terms=terms)
