"""Inequalities over regions in several symbols, with whole symbols, and with irrational ends."""

import pytest

import eaexact as ea
from eaexact.claims import Refuted, at_least, at_most, equal, greater
from eaexact.claims.findings import Doubt

SQUARE = ["0 <= x <= 1", "0 <= y <= 1"]
OPEN = ["0 < x < 1", "0 < y < 1"]
TRIANGLE = "1 <= k <= n - 1"


def positive(left, on, strict=False, **options):
    (greater if strict else at_least)(left, 0, on=on, **options)


def witness(call, *args, **options):
    with pytest.raises(Refuted) as refuted:
        call(*args, **options)
    return str(refuted.value)


@pytest.mark.parametrize(
    ("left", "on", "strict"),
    [
        ("(x - y)^2", SQUARE, False),
        ("1 - x*y", OPEN, True),
        ("(1e12*x + y + 1)*(1e15 - 3*x + y)*(x - y)^2", OPEN, False),
        ("(x - 1/3)^2 + (y - 1/5)^2", SQUARE, False),
        ("(x - 1/3)^2 + (y - 1/5)^2 + 1e-12", SQUARE, True),
        ("k*(n - k) - (n - 1)", TRIANGLE, False),
        ("1/2 - n*p", ["0 < p <= 1/(2*n)", "n >= 1"], False),
        ("x*y + 1 - x - y", ["x < 1", "y < 1"], True),
        ("x^2 + y^2 + 1", ["x < inf", "y < inf"], True),
        ("7/10 - x", "0 <= x <= log(2)", True),
        ("1/4 - x*y", ["x >= 0", "y >= 0", "x + y <= 1"], False),
    ],
)
def test_true_statements_are_proved(left, on, strict):
    positive(left, on, strict=strict)


@pytest.mark.parametrize(
    ("left", "on", "strict", "where"),
    [
        ("1 - x*y", SQUARE, True, "x = 1, y = 1"),
        ("(x - y)^2", ["0 < x < 1/2", "1/3 < y < 1"], True, "0 ≤ 0"),
        ("(x - 1/3)^2 + (y - 1/5)^2", OPEN, True, "x = 1/3, y = 1/5"),
        ("(x - 0.3183)^2 + (y - 0.7071)^2 - 1e-14", OPEN, False, "< 0"),
        ("1e30 + k - n", TRIANGLE, False, "< 0"),
        ("0.693147180559 - x", "0 <= x < log(2)", False, "< 0"),
        ("1/(x - y)", OPEN, False, "< 0"),
    ],
)
def test_false_statements_have_a_witness(left, on, strict, where):
    assert where in witness(positive, left, on, strict=strict)


def test_a_pole_inside_proves_nothing():
    with pytest.raises(Doubt, match="divided by zero"):
        greater("(x - y)/(x - y)", 0, on=OPEN)


def test_the_model_gives_the_value_on_a_face():
    p, q = ea.symbol("p"), ea.symbol("q")
    arrival = ea.Chain([[1 - p * q, p * q], [0, 1]], start=0, target=[1]).hitting_time().probability
    equal(arrival, 1, on=["0 < p <= 1", "0 < q <= 1"])
    assert "q = 0, 0 ≠ 1" in witness(equal, arrival, 1, on=["0 < p <= 1", "0 <= q <= 1"])


def test_a_failure_between_whole_numbers_refutes_nothing():
    dip = "(k - 3)*(k - 4)*n"
    assert "< 0" in witness(positive, dip, TRIANGLE)
    positive(dip, TRIANGLE, whole=["k", "n"])
    positive("(2*k - 15)^2 - 1/2", TRIANGLE, whole=["k", "n"])
    positive("n - k - 1", "0 < k < n", whole=["k", "n"])
    assert "k = 3" in witness(positive, dip, TRIANGLE, whole=["k", "n"], strict=True)
    assert "k = 4," in witness(positive, "(k - 3.5)*(k - 4.1)*n", TRIANGLE, whole=["k", "n"])


def test_a_point_beyond_a_curved_edge_is_no_witness():
    at_most("x + y", "3/2", on=[*SQUARE, "x^2 + y^2 <= 1"])


@pytest.mark.parametrize(
    ("on", "problem"),
    [
        (["0 < x < y", "y < 0"], "holds no point"),
        ([], "holds no point"),
        ("0 < x < 1/e", "divides by e"),
        ("0 < x < e", "is a symbol"),
        ("0 < x > 1", "no interval"),
    ],
)
def test_bad_regions_are_refused(on, problem):
    with pytest.raises(ea.InputError, match=problem):
        at_least("x", 0, on=on)


@pytest.mark.parametrize("name", ["k", "z"])
def test_the_verdict_does_not_turn_on_the_alphabet(name):
    gain = f"{name}/n*(1 - 1/n)^(n - 1) - {name}/(exp(1)*n)"
    positive(gain, on=[f"1 <= {name} <= n", "n >= 2"])


def test_a_power_whose_base_vanishes_on_a_slanting_face():
    on = ["1 <= k <= n", "m >= 1"]
    assert at_most("(1 - k/n)^m", "exp(-k*m/n)", on=on)
    assert at_least("1 - (1 - k/n)^m", "k*m/(n + k*m)", on=on)
    assert "0 ≤ 0" in witness(greater, "(1 - k/n)^m", 0, on=on)
    with pytest.raises(Doubt):
        positive("(1 - k/n)^m", ["1 <= k <= n", "m >= -1"])


@pytest.mark.parametrize("left", ["p/(p + x^2)", "9 + p*log(p + x^2)"])
def test_a_pole_counts_on_a_face_where_its_factor_vanishes(left):
    positive(left, ["0 <= p <= 1", "0 < x < 1"])
    with pytest.raises(Doubt):
        positive(left, ["0 <= p <= 1", "-1 < x < 1"])


@pytest.mark.parametrize("on", ["1 <= k <= n, n >= 2", "k >= 1 and n >= 2"])
def test_chains_in_one_text_are_told_to_be_a_list(on):
    with pytest.raises(ea.InputError, match="list the chains"):
        positive("k", on)


@pytest.mark.parametrize("on", ["n >= 2", None])
def test_a_symbol_e_is_told_from_the_number(on):
    with pytest.raises((Doubt, ea.InputError), match=r"write the number as exp\(1\)"):
        at_least("(1 - 1/n)^(n - 1)", "1/e", on=on)


def test_sides_that_print_alike_are_said_to_differ_later():
    assert witness(at_most, "1/3 + 1e-20", "1/3 + 1e-21").endswith("in later digits")
    assert witness(greater, "1/3", "1/3") == "1/3 ≤ 1/3"


@pytest.mark.parametrize("side", ["p*sqrt(x)", "p*log(x)", "p*x^(1/3)"])
def test_a_face_that_drops_a_term_still_needs_it_to_be_real(side):
    positive(side, on=["0 <= p <= 0", "1 < x < 2"])
    with pytest.raises(Doubt):
        positive(side, on=["0 <= p <= 0", "-2 < x < -1"])
