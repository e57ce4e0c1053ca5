"""What a real kernel shows of each thing that a user gets back."""

import re
from fractions import Fraction

import pytest

import eaexact as ea

SETUP = """
import random
from fractions import Fraction
from eaexact.analysis.sweeps.points import Point
from eaexact.claims import claim, less
from eaexact.testing import assert_law, law_of

def one_plus_one(bits, rate=None):
    return ea.Plus(ea.OneMax(bits), size=1, mutation=ea.BitFlip(rate))

def collect(held, rng):
    return held + rng.coin(Fraction(9 - held, 9))

@claim(over=dict(bits=[30]))
def too_quick(bits):
    "<b>bold</b> & $costly$"
    less(one_plus_one(bits).hitting_time().mean, 5)

large = one_plus_one(40).hitting_time()
large.mean
ga = ea.GeneticAlgorithm(ea.OneMax(4), size=3)
collector = ea.Chain.from_step(collect, 0, lambda held: held == 9)
"""
SCREEN = 4000  # No text may have more characters.


@pytest.fixture(scope="module")
def shown(kernel):
    kernel.run(SETUP)
    return kernel.shown


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("large.mean", "≈331.243477686 (exactly: 1,919 over 1,916 digits)"),
        ("{'both': [large.mean, large.mean / 2]}", "≈165.621738843 (exactly"),
        ("one_plus_one(2).hitting_time().mean", "Fraction(3, 1)"),
        ("one_plus_one(40).hitting_time(digits=5000).mean", "(5,000 certified digits)"),
        ("large", "≈331.243477686"),
        ("[large, ga.trace(3)]", "the hitting time of Plus(size=1, problem=OneMax(bits=40)"),
        ("large.means", "39 ones"),
        ("large.cdf(range(50))", "It has 50 rows"),
        ("collector.hitting_time()", "7129/280 (≈25.4607142857)"),
        (
            "ea.BoltzmannTournament(size=4, energies=[0, 1, 2], temperature=2).hitting_time()",
            "≈1.69968714775",
        ),
        ("collector", "collect"),
        ("ga.trace(range(101))", "These are 11 of its 101 generations"),
        ("ga.trace(range(9)).table('law', 'proportions')", "{0 ones ×3}: 1/4096"),
        ("ga.matrix()", "among 35 states"),
        ("ea.Fitness(range(1, 3000))", "2,999 in all"),
        ("ea.Chain([['1/99'] * 99] * 99)", "99 in all"),
        ("one_plus_one(20, 'p').hitting_time().mean", "degree 280 over 300"),
        ("[one_plus_one(20, 'p').hitting_time().mean ** 4]", "degree 1,120 over 1,200"),
        ("one_plus_one(20, 'p').hitting_time().mean.series('p', '1/7')", "≈223.124704064"),
        ("ea.optimize(one_plus_one(2, 'p'), 'p')", "Certified: the global minimum"),
        ("ea.Sweep(('n',), tuple(Point({'n': n}, large.mean) for n in range(99)))", "99 rows"),
        ("Point({'n': 40}, large.mean)", "answer=≈331.243477686"),
        ("too_quick", "the claim too-quick"),
        ("too_quick.check()", "bits=30: ≈226.096717638"),
        ("law_of(lambda: random.randrange(999))", "1/999"),
        ("assert_law(lambda bits: bits, ea.NoMutation(), ['01'])", "exact: 1 case"),
        ("ea.simulate(collector, runs=5, seed=0).hitting_time()", "standard error"),
        ("ea.simulate(collector, runs=5, seed=0).trace(range(9999))", "9,999 in all"),
        ("ea.InfinitePopulation(ga).trace(2)", "infinite-population"),
    ],
)
def test_it_is_brief_and_has_no_address(shown, cell, words):
    data = shown(cell)
    assert words in data["text/plain"]
    for form in data.values():
        assert len(re.sub(r"<t[dh] .*?>|</t[dh]>", "", form)) < SCREEN
        assert not re.search("at 0x[0-9a-f]+", form)


def test_the_whole_value_is_one_call_away():
    mean = ea.Plus(ea.OneMax(40), size=1).hitting_time().mean
    assert Fraction(str(mean)) == mean == eval(repr(mean))


@pytest.mark.parametrize(
    "cell",
    [
        "one_plus_one(2000).hitting_time()",
        "one_plus_one(100, 'p').hitting_time()",
        "ea.Chain.from_step(lambda k, rng: k + rng.coin(), 0, lambda k: k < 0).hitting_time()",
        "one_plus_one(50).trace(10**6)",
    ],
)
def test_showing_starts_no_long_work(shown, cell):
    assert "not computed yet" in shown(cell)["text/plain"]


def test_what_is_known_is_shown_and_what_is_shown_is_not_kept(shown):
    shown("time = one_plus_one(3).hitting_time(); time")
    assert shown("'mean' in vars(time)")["text/plain"] == "False"
    cell = "time.mean\nwith ea.limits(seconds=1e-12): table = time._shown()\ntable"
    assert re.search("1161/176.*\nvariance  not computed yet", shown(cell)["text/plain"])


def test_an_error_in_a_step_is_a_note(shown):
    cell = "ea.Chain.from_step(lambda k, rng: 1 // k, 0, lambda k: k == 5).hitting_time()"
    assert "ZeroDivisionError" in shown(cell)["text/html"]


@pytest.mark.parametrize(
    "cell",
    [
        "too_quick.check()",
        "ea.Chain.from_rows(lambda s: {s: 1}, '<b>bold</b>').start_probabilities()",
        "ea.Sweep(('<b>bold</b>',), (Point({'<b>bold</b>': 1}, error=KeyError('<b>')),))",
    ],
)
def test_text_stays_text(shown, cell):
    page = shown(cell)["text/html"]
    assert "&lt;b&gt;bold&lt;/b&gt;" in page and "<b>bold" not in page
    assert page.startswith('<div class="tex2jax_ignore mathjax_ignore">')


def test_no_guarantee_is_claimed_for_other_numbers(shown):
    cell = "from decimal import Decimal; ea.Sweep(('n',), (Point({'n': 1}, Decimal('0.3')),))"
    assert "exact" not in shown(cell)["text/plain"]


def test_long_integers_use_only_what_katex_mathjax_and_tex_share(shown):
    short = shown("ea.Chain([['1 - p', 'p'], [0, 1]], target=1).hitting_time(cost=10**50).mean")
    assert rf"\frac{{{10**50}}}{{p}}" in short["text/latex"]
    long = ea.Plus(ea.OneMax(14), size=1, mutation=ea.BitFlip("p")).hitting_time().mean.to_latex()
    assert set(re.findall(r"\\\w+", long)) == {r"\hbox", r"\mathbin", r"\mkern"}
