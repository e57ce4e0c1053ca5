"""Claims about the drift from a symbolic state."""

import pytest
import sympy
from sympy import harmonic

import eaexact as ea
from eaexact.chains.one_step import Drift
from eaexact.claims import at_least, at_most, claim, equal, greater, less

k, n, r, p = map(ea.symbol, "knrp")
COUNTS = ["k", "n"]
INSIDE = "1 <= k <= n - 1"
MORAN = [INSIDE, "r > 1"]


def search(k, rng, n):
    return k - 1 if rng.coin(k / n) else k


def moran(k, rng, n, r):
    return k + rng.coin(r * k / (r * k + n - k)) - rng.coin(k / n)


def ruin(k, rng, n):
    return k if k == 0 or k >= n else k + rng.choice([-1, 1])


def reflected(k, rng, n):
    return max(k - 2, 0)


def swallowing(k, rng, n):
    try:
        return k - 1 if k > 5 else k + 1
    except Exception:
        return k - 1


def moves(k, rng, n):
    return rng.redraw(lambda step: step != 0, lambda rng: -rng.coin(k / n)) + k


def best_of_two(k, rng, n):
    return k + rng.best(2, lambda rng: rng.coin(k / n))


def itself(k):
    return k


def time_left(k):
    return n * harmonic(k)


def drift(step, potential, **parameters):
    return ea.Chain.from_step(step, 1, n=n, **parameters).drift(potential, at=k)


def verdict(compare, left, right, on, whole=COUNTS):
    result = claim(lambda: compare(left(), right, on=on, whole=whole)).check()
    return f"{result.verdict}: {result.scope}"


CASES = [
    (equal, (search, time_left), 1, "1 <= k <= n", "proved: for every size: all 1 ≤ k ≤ n"),
    (equal, (search, time_left), 1, "1 <= k <= n <= 9", "proved: for all 1 ≤ k ≤ n ≤ 9"),
    (less, (search, time_left), 1, "1 <= k <= n", "refuted"),
    # At k = 0 the potential of the impossible successor is undefined, and the drift is 0.
    (equal, (search, time_left), 1, ["0 <= k <= n", "n >= 1"], "refuted: at k = 0"),
    (at_most, (search, time_left), 1, ["0 <= k <= n", "n >= 1"], "proved"),
    (equal, (search, itself), k / n, "1 <= k <= n + 1", "undecided"),
    (equal, (search, itself), k / n, "0 <= k <= n", "undecided"),
    (less, (search, lambda k: 1 / k), 0, "1 <= k <= n", "undecided"),
    (less, (search, lambda k: 1 / k), 0, "2 <= k <= n", "proved"),
    (at_least, (search, lambda k: 2**k), 2**k / (2 * n), "1 <= k <= n", "proved"),
    (greater, (search, lambda k: 2**k), 2**k / (2 * n), "1 <= k <= n", "refuted: at k = 1"),
    (at_least, (search, lambda k: k * harmonic(k)), k / n, "1 <= k <= n", "proved"),
    (at_most, (search, lambda k: k * harmonic(k)), 3 * k / n, "1 <= k <= n", "refuted"),
    (equal, (ruin, lambda k: k * (n - k)), 1, INSIDE, "proved"),
    (equal, (ruin, lambda k: k * (n - k)), 1, "1 <= k <= n", "refuted"),
    (equal, (ruin, itself), 0, "0 <= k <= n", "proved"),
    (equal, (reflected, itself), 2, "2 <= k <= n", "proved"),
    (equal, (reflected, itself), 2, "1 <= k <= n", "refuted: at k = 1"),
    (equal, (search, lambda k: 0 if k == n else k), k / n, INSIDE, "proved"),
    (equal, (swallowing, itself), 1, "1 <= k <= n", "refuted"),
    (equal, (moves, itself), 1, "1 <= k <= n", "proved"),
    (equal, (moves, itself), 1, ["0 <= k <= n", "n >= 1"], "undecided"),
    (equal, (best_of_two, lambda k: -k), 1 - (1 - k / n) ** 2, "1 <= k <= n", "proved"),
    (equal, (search, itself), k / n, "k >= 1", "undecided"),
    (equal, (search, time_left), 1.0, "1 <= k <= n", "undecided"),
]


@pytest.mark.parametrize(("compare", "left", "right", "on", "expected"), CASES)
def test_verdicts(compare, left, right, on, expected):
    found = verdict(compare, lambda: drift(*left), right, on)
    assert found.startswith(expected), found


def test_moran():
    def gain():
        return drift(moran, lambda k: n - k, r=r)

    martingale = verdict(equal, lambda: drift(moran, lambda k: r**-k, r=r), 0, [INSIDE, "r > 0"])
    assert martingale.startswith("proved")
    assert verdict(at_least, gain, (r - 1) / (2 * r * n), MORAN).startswith("proved")
    assert verdict(at_least, gain, (r - 1) / (r * n), MORAN).startswith("refuted")


def test_a_failure_between_whole_numbers_refutes_real_symbols_only():
    def left():
        return drift(search, itself)

    bound = k / n - (k - 3) * (k - 4)
    assert verdict(at_least, left, bound, "1 <= k <= n").startswith("proved")
    assert verdict(at_least, left, bound, "1 <= k <= n", whole=()).startswith("refuted")


def test_harmonic_numbers_in_plain_sides():
    size = sympy.Symbol("n")
    assert equal(harmonic(size + 1), harmonic(size) + 1 / (size + 1), on="n >= 0", whole="n")
    assert verdict(greater, lambda: harmonic(n), 1, "n >= 1", "n").startswith("refuted: at n = 1")


@pytest.mark.parametrize(
    ("compare", "bound", "on", "expected"),
    [
        (at_most, "1 + log(n)", "n >= 1", "proved: for every size"),
        (less, "1 + log(n)", "n >= 1", "refuted: at n = 1"),
        (at_most, "0.999 + log(n)", "n >= 1", "refuted: at n = 1"),
        (at_least, "log(n + 1)", "n >= 0", "proved: for every size"),
        (at_least, "log(n) + 0.577", "n >= 1", "proved: for every size"),
        (at_least, "log(n) + 0.57722", "n >= 1", "undecided"),  # It fails past n = 100,000.
    ],
)
def test_harmonic_numbers_grow_as_logarithms(compare, bound, on, expected):
    found = verdict(compare, lambda: harmonic(n), bound, on, "n")
    assert found.startswith(expected), found


def test_the_second_opinion_runs_the_step(monkeypatch):
    true = Drift.at
    monkeypatch.setattr(Drift, "at", lambda *given: true(*given) / 2)
    found = verdict(at_least, lambda: drift(search, time_left), 0, "1 <= k <= n")
    assert found.startswith("undecided")
    assert "running the step there" in found


def test_a_region_is_needed():
    with pytest.raises(ea.InputError, match="needs a region"):
        equal(drift(search, time_left), 1)
    with pytest.raises(ea.InputError, match="no on="):
        equal(n, n, whole=["n"])
