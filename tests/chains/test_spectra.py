"""Rates of convergence, against known values, and against mpmath on drawn chains."""

import math
from fractions import Fraction
from itertools import count

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eaexact as ea
from tests.commands import document, output
from tests.drawing import assert_close, assert_inside, chains, laws

WAYS = [{}, {"digits": 20}, {"float": True}]
every_way = pytest.mark.parametrize("numbers", WAYS, ids=["exact", "digits", "float"])


def comma(bits, offspring):
    return ea.Comma(ea.OneMax(bits), size=1, offspring=offspring)


def near(answer, value, tolerance=1e-12):
    return float(answer) == pytest.approx(float(value), rel=tolerance, abs=0)


def agrees(answer, truth, numbers):
    """With a true answer of fractions, in the way that this arithmetic promises."""
    if numbers.get("float"):
        assert_close(truth, answer)
    else:
        assert_inside(truth, answer, 20)
        assert numbers or answer is truth or (answer == truth) is True


def stopping(rows, start=0):
    """What each row lacks of 1 goes to a target."""
    rows = [[Fraction(chance) for chance in row] for row in rows]
    full = [[*row, 1 - sum(row)] for row in rows] + [[0] * len(rows) + [1]]
    return ea.Chain(full, start, [len(rows)])


@every_way
def test_the_comma_ea_with_two_children(numbers):
    model = comma(10, 2)
    time = model.hitting_time(**numbers)
    assert near(time.escape_rate, 0.014241564785087031)
    ones = sum(state.index(1) * float(p) for state, p in time.quasi_stationary.items())
    assert near(ones, 7.313948554033101)
    agrees(model.spectral_gap(**numbers), Fraction(1, 5), numbers)
    assert model.mixing_time("1/4", **numbers) == 10


@every_way
def test_a_tiny_rate_has_all_its_digits(numbers):
    assert near(comma(100, 1).hitting_time(**numbers).escape_rate, 4.98358868523172e-31)


@every_way
def test_the_one_plus_one_ea(numbers):
    time = ea.Plus(ea.OneMax(10), size=1).hitting_time(**numbers)
    agrees(time.escape_rate, Fraction(387420489, 10000000000), numbers)
    assert near(time.generating_function("1.01"), 1.6937399018753)
    assert time.generating_function(1 / (1 - Fraction(387420489, 10**10))) == math.inf


@st.composite
def periodic_chains(draw):
    """Layers that lead round in a ring, or out to a target, and a state that leads into them."""
    period, width = draw(st.sampled_from([(2, 1), (2, 2), (3, 1), (3, 2)]))
    size = period * width
    rows = [[0] * (size + 2) for _ in range(size)]
    for state, row in enumerate(rows):
        *onward, row[-1] = draw(laws(width + 1))
        first = (state // width + 1) % period * width
        row[first : first + width] = onward
    rows += [draw(laws(size + 2)), [0] * (size + 1) + [1]]
    return ea.Chain(rows, dict(enumerate(draw(laws(size + 1)))), [size + 1])


drawn = chains(5) | periodic_chains()


def in_mpmath(chain, states):
    rows = chain.matrix().tolist()
    return mpmath.matrix([[mpmath.mpmathify(Fraction(rows[i][j])) for j in states] for i in states])


def waiting_states(chain):
    return sorted(chain.hitting_time().visits)


def moduli(matrix):
    values = mpmath.eig(matrix, right=False) if len(matrix) > 1 else [matrix[0, 0]]
    return sorted(map(abs, values), reverse=True)


def assert_matches(answer, truth):
    """A defective eigenvalue leaves mpmath a fraction of its digits."""
    tolerance = 1e-12 if isinstance(answer, float) else 1e-18
    assert abs(mpmath.mpmathify(answer) - truth) <= tolerance * abs(truth) + 1e-20


@given(drawn)
@mpmath.workdps(120)
def test_rates_and_gaps_agree_with_mpmath(chain):
    waiting = waiting_states(chain)
    rate = 1 - moduli(in_mpmath(chain, waiting))[0] if waiting else 1
    gap = 1 - [*moduli(in_mpmath(chain, chain.states())), 0][1]
    for numbers in WAYS:
        assert_matches(chain.hitting_time(**numbers).escape_rate, rate)
        assert_matches(chain.spectral_gap(**numbers), gap)
    for answer in (chain.hitting_time().escape_rate, chain.spectral_gap()):
        if isinstance(answer, ea.Ball):  # Then it is no fraction of a size that these rows allow.
            assert Fraction(answer.midpoint).limit_denominator(10**9) not in answer


@given(drawn)
@mpmath.workdps(90)
def test_the_quasi_stationary_law_is_the_law_at_late_times(chain):
    waiting = waiting_states(chain)
    late = []
    if waiting:
        matrix, start = in_mpmath(chain, waiting), chain.start_probabilities()
        law = mpmath.matrix([[Fraction(start.get(state, 0)) for state in waiting]]) * matrix**2**80
        late = [law / sum(law), law * matrix / sum(law * matrix)] if sum(law) else []
    for numbers in WAYS:
        found = chain.hitting_time(**numbers).quasi_stationary
        if not late or mpmath.norm(late[0] - late[1]) > 1e-15:
            assert found is ea.UNDEFINED
            continue
        assert set(found) == {s for s, p in zip(waiting, late[0], strict=True) if p > 1e-15}
        assert all(near(p, late[0][waiting.index(state)]) for state, p in found.items())


@given(drawn, st.sampled_from(["1/4", "1/2", "1/100"]))
def test_the_mixing_time_is_the_first_within_the_distance(chain, distance):
    truth = math.inf
    if chain.spectral_gap(float=True):
        matrix = np.array(chain.matrix().tolist())
        limit = np.array([chain.stationary().get(state, 0) for state in chain.states()])
        power = np.identity(len(matrix), object)
        for truth in count():  # noqa: B007
            if abs(power - limit).sum(axis=1).max() <= 2 * Fraction(distance):
                break
            power = power @ matrix
    assert [chain.mixing_time(distance, **numbers) for numbers in WAYS] == [truth] * 3


@given(drawn, st.sampled_from(["1.01", "3/2", "2", "9"]), st.sampled_from([1, lambda s: 1 + s % 2]))
@mpmath.workdps(120)
def test_the_generating_function_past_one(chain, z, cost):
    time = chain.hitting_time(cost=cost)
    hopeful = [state for state in waiting_states(chain) if time.probabilities[state]]
    matrix = in_mpmath(chain, hopeful) if hopeful else mpmath.zeros(1)
    for i, state in enumerate(hopeful):
        matrix[i, :] *= mpmath.mpmathify(Fraction(z)) ** (cost(state) if callable(cost) else 1)
    truth = math.inf
    if moduli(matrix)[0] < 1 - mpmath.mpf(1e-15):
        function = time.generating_function()
        top, bottom = (sum(c * Fraction(z) ** k for (k,), c in p.items()) for p in function.parts)
        truth = top / bottom
        assert function.at(z=z) == truth
    for numbers in WAYS:
        agrees(chain.hitting_time(cost=cost, **numbers).generating_function(z), truth, numbers)


@every_way
def test_equal_irrational_radii_in_successive_classes(numbers):
    """Both radii are (1 + √5)/8, of different matrices. The later class takes all the weight."""
    rows = [["1/4", "1/4", "1/4", 0], ["1/4", 0, 0, 0], [0, 0, "1/4", "1/8"], [0, 0, "1/2", 0]]
    time = stopping(rows).hitting_time(**numbers)
    assert near(time.escape_rate, 1 - (1 + 5**0.5) / 8)
    assert set(time.quasi_stationary) == {2, 3}
    assert near(time.quasi_stationary[3] / time.quasi_stationary[2], 1 / (1 + 5**0.5))


@every_way
def test_a_periodic_law_has_a_limit_only_from_a_balanced_start(numbers):
    rows = [[0, "1/2", 0, 0], ["1/2", 0, "1/2", 0], [0, "1/2", 0, "1/2"], [0, 0, "1/2", 0]]
    for start in (0, {0: "1/3", 3: "2/3"}):
        assert stopping(rows, start).hitting_time(**numbers).quasi_stationary is ea.UNDEFINED
    law = stopping(rows, {0: "1/2", 3: "1/2"}).hitting_time(**numbers).quasi_stationary
    assert near(law[1] / law[0], (1 + 5**0.5) / 2)


@every_way
@pytest.mark.parametrize(
    ("rows", "gap"),
    [
        ([["1/6", "2/3", "1/6"], ["1/6", "1/6", "2/3"], ["2/3", "1/6", "1/6"]], "1/2"),  # complex
        ([["2/3", "1/6", "1/6"], ["1/6", "2/3", "1/6"], ["1/6", "1/6", "2/3"]], "1/2"),  # repeated
        ([[0, 1, 0], [0, 0, 1], ["1/9", "4/9", "4/9"]], "2/3"),
        ([[0, 1, 0], [0, 0, 1], ["1/4", "3/4", 0]], "1/2"),  # a Jordan block at -1/2
        ([["1/3"] * 3] * 3, "1"),
        ([[0, 1, 0], [0, 0, 1], [1, 0, 0]], "0"),
    ],
)
def test_rational_gaps(rows, gap, numbers):
    agrees(ea.Chain(rows).spectral_gap(**numbers), Fraction(gap), numbers)


@every_way
def test_a_tiny_gap_and_a_long_mixing_time(numbers):
    tiny = Fraction(1, 10**20)
    chain = ea.Chain([[1 - 2 * tiny if i == j else tiny for j in range(3)] for i in range(3)])
    agrees(chain.spectral_gap(**numbers), 3 * tiny, numbers)
    with mpmath.workdps(60):
        truth = int(mpmath.ceil(mpmath.log(0.375) / mpmath.log(1 - mpmath.mpmathify(3 * tiny))))
    found = chain.mixing_time(**numbers)
    assert near(found, truth, 1e-10) if numbers.get("float") else found == truth


@every_way
def test_a_tie_at_the_threshold_has_mixed(numbers):
    chain = ea.Chain([["2/3", "1/3"], ["1/3", "2/3"]])
    assert chain.mixing_time("1/54", **numbers) == 3
    assert chain.mixing_time(Fraction(1, 54) - Fraction(1, 10**40), **numbers) == 4


@pytest.mark.parametrize("numbers", WAYS[1:])
@pytest.mark.parametrize("up", ["1/2", "3/5"])
def test_a_long_walk_whose_eigenvalues_crowd(up, numbers):
    size, up = 60, Fraction(up)
    walk = ea.Chain.from_rows(
        lambda k: {k + 1: up / 2, k - 1: (1 - up) / 2, k: "1/2"}, 1, lambda k: k in (0, size)
    )
    time = walk.hitting_time(**numbers)
    assert near(time.escape_rate, 0.5 - math.sqrt(up * (1 - up)) * math.cos(math.pi / size))
    shape = [math.sqrt(up / (1 - up)) ** k * math.sin(math.pi * k / size) for k in range(size)]
    assert all(near(p, shape[k] / sum(shape)) for k, p in time.quasi_stationary.items())


@pytest.mark.parametrize("kind", ["dense", "ring", "two halves"])
def test_the_gap_of_a_large_chain_in_floats(kind):
    """The eigenvalues of a circulant matrix are the Fourier transform of a row."""
    size = 320
    row = np.random.default_rng(1).integers(1, 9, size)
    if kind == "ring":
        row[4:] = 0
    if kind == "two halves":
        row[::2] *= 10**4
    place = 1 + abs(np.fft.fft(row))[1:].argmax()
    with mpmath.workdps(30):
        wave = mpmath.expjpi(mpmath.mpf(2 * int(place)) / size)
        gap = 1 - abs(sum(int(w) * wave**k for k, w in enumerate(row))) / int(row.sum())
    steps = {k: Fraction(int(w), int(row.sum())) for k, w in enumerate(row) if w}
    chain = ea.Chain([[steps.get((j - i) % size, 0) for j in range(size)] for i in range(size)])
    assert near(chain.spectral_gap(float=True), gap)


@pytest.mark.parametrize("numbers", WAYS[1:])
def test_an_elitist_rate_on_many_bits_comes_from_a_band(numbers):
    def rate(problem, **options):
        with ea.limits(seconds=5):  # Whole rows would take minutes.
            return ea.Plus(problem, size=1, **options).hitting_time(**numbers).escape_rate

    bits = 10_000 if numbers.get("float") else 2000
    p = Fraction(1, bits)
    agrees(rate(ea.OneMax(bits), start="zeros"), p * (1 - p) ** (bits - 1), numbers)
    agrees(rate(ea.LeadingOnes(bits)), p * (1 - p) ** (bits - 1), numbers)
    agrees(rate(ea.Jump(bits, 3)), p**3 * (1 - p) ** (bits - 3), numbers)


def test_a_band_counts_only_the_states_that_the_start_leads_to():
    def rate(start):
        model = ea.Plus(ea.OneMax(400), size=1, mutation=ea.FlipExactly(2), start=[start])
        return model.hitting_time(float=True).escape_rate

    assert near(rate("0" * 400), 1 / math.comb(400, 2))
    assert rate("0" * 399 + "1") == 0


@pytest.mark.parametrize("down", [Fraction(1, 10**9), Fraction(1, 10**8)])
def test_a_gap_that_turns_on_entries_too_small_for_floats(down):
    size, up = 40, Fraction(9, 10)
    rows = [[0] * size for _ in range(size)]
    for k, row in enumerate(rows):
        row[k] = 1 - up - down
        row[min(k + 1, size - 1)] += up
        row[max(k - 1, 0)] += down
    gap = up + down - 2 * math.sqrt(up * down) * math.cos(math.pi / size)
    assert near(ea.Chain(rows).spectral_gap(float=True), gap)


def test_a_law_in_floats_is_clear_of_underflow():
    e = Fraction(1, 10)
    chain = stopping([[1 - e**175 - e**155, e**175], [e**118, 1 - e**118 - e**14]])
    assert near(chain.hitting_time(float=True).quasi_stationary[1], 1e-161)


def test_formulas_where_one_class_is_slowest_throughout():
    model = ea.Plus(ea.OneMax(3), size=1, mutation=ea.BitFlip("p"))
    rate = model.hitting_time().escape_rate
    assert rate == "p*(1 - p)^2" == model.spectral_gap()
    assert rate.at(p=1) == 0
    assert ea.optimize(model, quantity="escape_rate").at == Fraction(1, 3)
    stairs = ea.Chain([["1 - p", "p/2", "p/2"], [0, "1 - 2*p", "2*p"], [0, 0, 1]], target=2)
    assert stairs.hitting_time().quasi_stationary[1] == "1/3"
    coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1).hitting_time()
    assert coin.quasi_stationary[0].at(p=1) is ea.UNDEFINED


def test_an_irrational_parameter_gives_digits():
    model = ea.Plus(ea.Needle(3), size=1, mutation=ea.BitFlip("exp(-1)"))
    assert near(model.hitting_time().escape_rate, model.hitting_time(float=True).escape_rate)


CROSSING = ea.Chain([["1 - p", "p", 0], [0, "1/2", "1/2"], [0, 0, 1]], target=2)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: CROSSING.hitting_time().escape_rate, "no one formula"),
        (lambda: CROSSING.hitting_time().quasi_stationary, "no one formula"),
        (lambda: CROSSING.hitting_time().generating_function(2), "infinite for some"),
        (lambda: CROSSING.hitting_time().leading_terms("p").escape_rate, "series"),
        (CROSSING.mixing_time, "no formula"),
        (lambda: comma(3, 2).mixing_time(0), "strictly between"),
        (lambda: comma(3, 2).mixing_time(2), "between 0 and 1"),
        (lambda: ea.GeneticAlgorithm(ea.OneMax(20), size=6).spectral_gap(), "would take"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(ea.InputError, match=message):
        ask()


def test_a_sweep_shows_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = "algorithm=comma problem=onemax bits=10 size=1 --over offspring=1..2"
    table = output(f"sweep {keys} --show escape_rate,spectral_gap,mixing_time")
    assert ["2", "0.0142415647850870309646154721180", "1/5", "10"] in map(
        str.split, table.split("\n")
    )


def test_the_command_line_shows_them():
    keys = "algorithm=comma problem=onemax bits=10 size=1 offspring=2"
    found = document(f"time {keys} --show escape_rate,spectral_gap,mixing_time")
    assert near(found["escape_rate"]["value"], 0.014241564785087031)
    assert (found["spectral_gap"], found["mixing_time"]) == (Fraction(1, 5), 10)
