"""Each kind of comparison confirms what is true, refutes a planted fault, and doubts the rest."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq_mpoly_ctx, fmpz_mpoly_ctx
from hypothesis import given
from hypothesis import strategies as st

import eaexact as ea
from eaexact.arithmetic.rational_functions import RationalFunctions
from eaexact.claims import (
    Refuted,
    at_least,
    at_most,
    claim,
    close,
    decreasing,
    dominates,
    equal,
    greater,
    increasing,
    less,
    rounds_to,
    same,
    tends_to,
)
from eaexact.claims.findings import Doubt
from eaexact.paths.walker import walk
from eaexact.probability.law import binomial
from eaexact.values.expressions import substitute

p, q, T = map(ea.symbol, "pqT")
x, y = sympy.symbols("x y")
positive, whole = sympy.Symbol("s", positive=True), sympy.Symbol("k", integer=True)
field = RationalFunctions(p)
b, a = fmpz_mpoly_ctx.get(("q", "p"), "lex").gens()
(r,) = fmpq_mpoly_ctx.get(("p",), "lex").gens()


def wait(rate=p, **numbers):
    """A geometric time, which is infinite at the rate 0."""
    return ea.Chain([[1 - rate, rate], [0, 1]], start=0, target=[1]).hitting_time(**numbers)


def bts(temperature, start=None, **numbers):
    model = ea.BoltzmannTournament(
        size=4, energies=[0, 1, 2], temperature=temperature, start_counts=start
    )
    return model.hitting_time(**numbers)


def two_coins():
    return walk(field, lambda rng: rng.coin(p) + rng.coin(p))


def onemax(bits):
    return ea.Plus(ea.OneMax(bits), size=1, mutation=ea.OneBit())


def zeros(state):
    return len(state) - 1 - state.members[0]


third, quarter = Fraction(1, 3), Fraction(1, 4)
PROVED = [
    lambda: equal(wait().mean, 1 / p),
    lambda: equal(wait().variance, "(1 - p)/p^2"),
    lambda: equal(sympy.Matrix([[(x + y) ** 2, 1]]), [[x**2 + 2 * x * y + y**2, 1]]),
    lambda: equal(two_coins(), binomial(field, 2, p)),
    lambda: equal(two_coins(), {0: (1 - p) ** 2, 1: 2 * p * (1 - p), 2: p**2, 3: 0}),
    lambda: equal(sum(two_coins().probabilities), 1, field=field),
    lambda: equal(a**2 * b - 3, p * p * q - 3),
    lambda: equal(sympy.log(x**2), 2 * sympy.log(x)),
    lambda: equal(sympy.binomial(x, 2), x * (x - 1) / 2),
    lambda: equal(r / 2, p / 2),
    lambda: equal(ea.exp(-1 / T) ** 2 * p, p * ea.exp(-2 / T)),
    lambda: equal(ea.exp(p + q), ea.exp(p) * ea.exp(q)),
    lambda: equal(sum(x**k for k in range(300)) * (1 - x), 1 - x**300),
    lambda: equal(wait().probability, 1, on="0 < p <= 1"),
    lambda: at_most(p * (1 - p), "1/4", on="p"),
    lambda: less(p * (1 - p), "1/4", on="1/2 < p"),
    lambda: at_least((p**2 - 2) ** 2, 0, on="-inf < p < inf"),
    lambda: at_least(wait().mean, 1, on="0 <= p <= 1"),
    lambda: greater(wait().mean, wait().variance, on="1 ≥ p > 1/2"),
    lambda: less(p * (1 - p), 1 / ea.exp(1), on="0 <= p <= 1"),
    lambda: greater(bts(2, digits=9).mean, p, on="0 <= p <= 1"),
    lambda: less(bts("T").mean, "192/103", on="T > 0"),
    lambda: greater(ea.exp(-p), "1/3", on="0 <= p <= 1"),
    lambda: increasing(p**3, on="p"),
    lambda: increasing(p / p, on="p > 0", strictly=False),
    lambda: decreasing(wait().mean, on="0 <= p <= 1"),
    lambda: increasing(wait().probability, on="0 <= p <= 1", strictly=False),
    lambda: increasing(bts("T").mean, on="T > 0"),
    lambda: decreasing(ea.exp(-2 * p) + ea.exp(-p), on="p >= 0"),
    lambda: tends_to(bts("T").mean, "192/103", T="inf"),
    lambda: tends_to(wait().mean, math.inf, p=0),
    lambda: tends_to(wait().variance, 0, p=1),
    lambda: tends_to(wait(p + q).mean, 1 / q, p=0),
    lambda: increasing(wait(ea.exp(-p)).mean, on="p > 0"),
    lambda: dominates(wait(p / 2), wait(), horizon=4, on="0 <= p <= 1"),
]
CHECKED = [
    lambda: equal(bts("inf").mean, "192/103"),
    lambda: equal([math.inf, ea.UNDEFINED], [wait(0).mean, wait(0).conditional_mean]),
    lambda: equal(ea.log(4), 2 * ea.log(2)),
    lambda: equal(np.array([1, 2], dtype=object), (1, 2)),
    lambda: (equal(p + p, 2 * p), equal(1, 1)),
    lambda: less(bts(2).mean, bts(3, digits=5).mean),
    lambda: less(10**400, math.inf),
    lambda: less(1 - ea.exp(-1000), 1),
    lambda: at_least(onemax(4).drift(zeros), lambda state: Fraction(zeros(state), 4)),
    lambda: increasing([1, "3/2", 2]),
    lambda: decreasing({2: 1, 3: 1}, strictly=False),
    lambda: rounds_to([bts(2).mean, 1234], ["1.6997", "1,234.0"]),
    lambda: close(bts(2).mean, bts(2, digits=20).mean, within=1e-18),
    lambda: same({"a", 1}, {1, "a"}),
    lambda: dominates(wait(quarter), wait(third), horizon=20),
]
REFUTED = {
    "193/103": lambda: equal(bts("inf").mean, "193/103"),
    "later digits": lambda: equal(ea.exp(1), ea.exp(1) + Fraction(1, 10**40)),
    "at p = 1/2, 2 ≠ 4": lambda: equal(wait().variance, 1 / p**2),
    "at p = ": lambda: equal(wait().mean, 1 / p + (2 * p - 1) * (3 * p - 1) / 10**30),
    r"entry \[1\], at p = 1/2": lambda: equal(two_coins(), {0: (1 - p) ** 2, 1: p * (1 - p)}),
    r"entry \[2\]": lambda: equal(two_coins(), {0: (1 - p) ** 2, 1: 2 * p * (1 - p)}),
    "2 entries ≠ 3": lambda: equal([1, 2], [1, 2, 3]),
    "p = .*q = ": lambda: equal(a**2 * b, p * q * q),
    "at x = -": lambda: equal(sympy.sqrt(x**2), x),
    "at T = ": lambda: equal(ea.exp(-1 / T), ea.exp(-2 / T)),
    r"at k = \d+, ": lambda: equal(whole**2, whole**3),
    "undefined ≠ 0": lambda: equal(wait(0).conditional_mean, 0),
    "at p = 0, 0 ≠ 1": lambda: equal(wait().probability, 1, on="0 <= p <= 1"),
    "at p = 1/2, 1/4 ≥ 1/4": lambda: less(p * (1 - p), "1/4", on="0 < p < 1"),
    "at p = 1, 1 ≤ 1": lambda: greater(wait().mean, 1, on="0 < p <= 1"),
    "at p = 0, 0 < 1/2": lambda: at_least(wait().probability, "1/2", on="0 <= p < 1"),
    "at p = 1/3, ": lambda: at_least((p - third) ** 2, Fraction(1, 10**60), on="0 < p < 1"),
    r"p ≈ 1.41421356, a root of p\^2": lambda: greater((p**2 - 2) ** 2, 0, on="p > 0"),
    "at p = 0, -2 < 0": lambda: at_least(1 / (p - Fraction(1, 2)), 0, on="-1 < p < 1"),
    "at p = 1/2, 1/4 ≥ ≈0.1353": lambda: less(p * (1 - p), ea.exp(-2), on="0 < p < 1"),
    "at p = .*≥ 3": lambda: less(wait(ea.exp(-p)).mean, 3, on="p > 0"),
    "at T = .*≈1.88": lambda: less(bts("T", (1, 1, 2)).mean, "1.88", on="T > 0"),
    "goes from .* at p = ": lambda: increasing(p * (1 - p), on="0 < p < 1"),
    "goes from 1 at p = .* to 1 at": lambda: increasing(wait().probability, on="0 < p < 1"),
    "from 0 at p = 0 to 1": lambda: decreasing(wait().probability, on="0<=p<1", strictly=False),
    "goes from -.* to [1-9]": lambda: decreasing(1 / p, on="-1 < p < 1"),
    "goes from .*": lambda: decreasing(1 / (p**2 - 2), on="1 < p < 2"),
    "at T = 4 to .* at T = 5": lambda: increasing(bts("T", (1, 1, 2)).mean, on="T > 0"),
    r"entry \[1 to 2\], 2 ≥ 2": lambda: increasing([1, 2, 2]),
    "does not round to 1.6998": lambda: rounds_to(bts(2, digits=9).mean, "1.6998"),
    "too far apart": lambda: close(1, "1.1", within="0.09"),
    "inf ≠ 1": lambda: close(math.inf, 1, within=1),
    "192/103 ≠ 2": lambda: tends_to(bts("T").mean, 2, T="inf"),
    "-inf ≠ inf": lambda: tends_to(1 / x, math.inf, x=0),
    r"\[1, 2\] ≠ \[2, 1\]": lambda: same([1, 2], [2, 1]),
    "t = 1., at p = ": lambda: dominates(wait(), wait(third), horizon=4, on="0 < p < 1"),
    "at t = 1, .*2/3 < 3/4": lambda: dominates(wait(third), wait(quarter), horizon=9),
    r"entry \[2 ones\], 1/3 < 1/2": lambda: at_least(
        onemax(3).drift(zeros), lambda state: Fraction(zeros(state), 2)
    ),
}
UNDECIDED = {
    "compared nothing": lambda: equal({}, {}),
    "it compared nothing": lambda: increasing([1]),
    "a float": lambda: equal(wait(quarter, float=True).mean, 4),
    "float decides": lambda: less(0.1, 1),
    "a float decides": lambda: equal(0.5 * x, x / 2),
    "float": lambda: same((1, 0.5), (1, 0.5)),
    "floa": lambda: dominates(wait(quarter, float=True), wait(third), horizon=3),
    "do not tell": lambda: equal(bts(2, digits=30).mean, bts(2, digits=30).mean),
    "not tell them": lambda: at_most(bts(2, digits=30).mean, bts(2).mean),
    "too few digits": lambda: rounds_to(bts(2, digits=3).mean, f"{bts(2, digits=40).mean:.30f}"),
    "undefined": lambda: less(wait(0).conditional_mean, 1),
    "at p = 1, ": lambda: at_least((p**2 - 1) / (p - 1), 1, on="0 < p < 2"),
    "does not hold at p ≈ 1.414": lambda: at_least(1 / (p**2 - 2) ** 2, 0, on="p > 0"),
    "probability|negative": lambda: greater(wait().mean, 0, on="0 < p < 2"),
    "gives q no range": lambda: less(p, p + q**2 + 1, on="p > 0"),
    "too tight": lambda: less(ea.log(ea.log(p)), p, on="p > 1"),
    "no point was found": lambda: equal(wait().probability, wait(p - 1).probability),
    "symbol s assumes": lambda: at_least(positive, 0, on="0 <= s < 1"),
    "symbol k assumes": lambda: greater((whole**2 - 2) ** 2, 0, on="k > 0"),
    "k assumes": lambda: decreasing(sympy.exp(-1 / whole), on="k > 0"),
    "z assumes": lambda: equal(abs(z := sympy.Symbol("z", nonnegative=True)), z, on="-1 < z < 1"),
    "give one formula": lambda: increasing([1 - p, 2 - p], on="0 < p < 1"),
    "a set has no order": lambda: increasing({3, 1, 2}),
    "not hold near p = inf": lambda: tends_to(wait(p + q).mean, 0, p="inf"),
    "^no series decides the limit": lambda: tends_to(ea.exp(-q * T), 0, T="inf"),
    "does not hold near": lambda: tends_to(wait().mean, 0, p="inf"),
    "needs an interval": lambda: less(p, p + 1),
    "is no interval": lambda: less(p, 2, on="1 < p < 0"),
    "divides by n": lambda: less(p, 2, on="0 < p < 1/n"),
    "True or False": lambda: equal(1 < 2, True),
    "only one side has": lambda: less({1: 0}, {2: 1}),
    "as text": lambda: rounds_to(2, 2.0),
    "by form": lambda: same(x + 1, 1 + x),
    "pass field=": lambda: equal(field.one, 1),
}


def judged(comparison):
    @claim
    def trial():
        comparison()

    return trial.check()


@pytest.mark.parametrize("comparison", PROVED)
def test_proved(comparison):
    assert (result := judged(comparison)).verdict == "proved", result


@pytest.mark.parametrize("comparison", CHECKED)
def test_checked(comparison):
    assert (result := judged(comparison)).verdict == "checked", result


@pytest.mark.parametrize(
    ("verdict", "words", "comparison"),
    [("refuted", *case) for case in REFUTED.items()]
    + [("undecided", *case) for case in UNDECIDED.items()],
)
def test_the_verdict_gives_its_reason(verdict, words, comparison):
    result = judged(comparison)
    assert result.verdict == verdict and re.search(words, result.scope), result


@pytest.mark.parametrize("factor", [p, sympy.Symbol("p")])
def test_arithmetic_on_a_formula_keeps_its_domain(factor):
    for product in ((1 + factor) * wait().probability, wait().probability * (1 + factor)):
        with pytest.raises(Refuted, match="at p = 0"):
            at_least(product, 1, on="0 <= p <= 1")


def test_the_scope_names_the_domain():
    assert judged(lambda: equal(wait().mean, 1 / p)).scope == "identity in 0 < p < 1; 1 comparison"


def test_outside_a_claim_a_comparison_is_an_assertion():
    equal(p + p, 2 * p)
    with pytest.raises(Refuted):
        equal(p + p, p)
    with pytest.raises(Doubt):
        equal(0.5, 0.5)


GRID = [Fraction(k, 12) for k in range(-24, 25)]
ROOTS = st.lists(st.sampled_from(GRID[::2]), max_size=4)


@st.composite
def intervals(draw):
    low, high = sorted(
        draw(st.lists(st.sampled_from(GRID[::2]), min_size=2, max_size=2, unique=True))
    )
    left, right = draw(st.booleans()), draw(st.booleans())
    inside = [v for v in GRID if low < v < high or (v, True) in ((low, left), (high, right))]
    return f"{low} <{'=' * left} p <{'=' * right} {high}", inside


@given(ROOTS, st.sampled_from([-1, 1]), intervals(), st.booleans())
def test_an_inequality_is_decided_as_a_grid_finer_than_its_roots_decides_it(
    roots, scale, interval, strict
):
    text, inside = interval
    function = math.prod((p - root for root in roots), start=scale * (1 + p**2))
    values = [substitute(function, {"p": v}) for v in inside]
    result = judged(lambda: (greater if strict else at_least)(function, 0, on=text))
    holds = all(value > 0 or (value == 0 and not strict) for value in values)
    assert result.verdict == ("proved" if holds else "refuted")


@given(ROOTS, st.sampled_from([-1, 1]), intervals())
def test_monotonicity_follows_the_sign_of_the_derivative(roots, scale, interval):
    text, inside = interval
    slope = sympy.Poly(
        math.prod((sympy.Symbol("p") - root for root in roots), start=scale), sympy.Symbol("p")
    )
    function = slope.integrate()
    try:
        increasing(function.as_expr(), on=text)
    except Refuted as refuted:
        first, second = refuted.witnesses
        assert first < second and function(first) >= function(second)
        assert any(slope(v) < 0 for v in inside)
    else:
        assert all(slope(v) >= 0 for v in inside)
