"""Best policies against every policy in turn, against Storm, and against the plain path."""

import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eaexact as ea
from benchmarks.policies import storm_least_mean
from tests.analysis.test_policies import agrees


@st.composite
def processes(draw):
    """Matrices for a few actions, whose last state is the target, and a cost for each action and
    state. Rows are sparse, so traps, idle actions, cycles and ties are all common."""
    size = draw(st.integers(2, 5))
    weights = st.dictionaries(st.integers(0, size - 1), st.integers(1, 3), min_size=1, max_size=3)
    rows = weights.map(lambda w: {to: Fraction(w[to], sum(w.values())) for to in w})
    steps = st.lists(st.tuples(rows, st.integers(1, 2)), min_size=size - 1, max_size=size - 1)
    return draw(st.lists(steps, min_size=1, max_size=3 if size < 5 else 2))


def model_of(steps):
    return ea.Chain.from_rows(
        lambda state: steps[state][0],
        dict.fromkeys(range(len(steps)), Fraction(1, len(steps))),
        lambda state: state == len(steps),
        evaluations=lambda state: steps[state][1],
    )


def best_of(actions, **way):
    return ea.best_policy(dict(enumerate(map(model_of, actions))), cost="evaluations", **way)


def means_of(steps):
    """The mean cost from each state of one policy, by eliminating the states in turn."""
    rows = [{**row, "cost": Fraction(cost)} for row, cost in steps]
    for state, row in enumerate(rows):
        stay = row.pop(state, 0)
        rows[state] = {"lost": 1} if stay == 1 else {to: p / (1 - stay) for to, p in row.items()}
        for other in rows:
            if share := other.pop(state, 0):
                for to, p in rows[state].items():
                    other[to] = other.get(to, 0) + share * p
    return [math.inf if "lost" in row else row["cost"] for row in rows]


@given(processes())
def test_no_policy_is_better(actions):
    states = range(len(actions[0]))
    every = {
        policy: means_of([actions[policy[state]][state] for state in states])
        for policy in product(range(len(actions)), repeat=len(states))
    }
    least = [min(means[state] for means in every.values()) for state in states]
    optimal = [policy for policy, means in every.items() if means == least]
    for way in ({}, {"digits": 20}, {"float": True}):
        best = best_of(actions, **way)
        assert tuple(best.policy.values()) in optimal
        for state, mean in enumerate(least):
            assert (
                best.means[state] == mean if mean == math.inf else agrees(best.means[state], mean)
            )
            if mean < math.inf:
                tied = best.ties.get(state, [best.policy[state]])
                assert set(tied) == {policy[state] for policy in optimal}


@given(processes())
def test_storm_agrees(actions):
    pytest.importorskip("stormpy")
    states = range(len(actions[0]))
    start = dict.fromkeys(states, Fraction(1, len(states)))
    choices = [[steps[state] for steps in actions] for state in states]
    assert best_of(actions).mean == storm_least_mean(start, choices)()


@given(processes().filter(lambda actions: len(actions) > 1))
def test_no_value_in_an_interval_is_better(actions):
    """The symbol mixes two or three actions, with the weights (1 - p)², p², and 2p(1 - p) for the
    last. So a best value may lie anywhere, and the ends may lose steps."""
    size = len(actions[0])
    parts = [(actions[0], "(1 - p)^2"), (actions[1], "p^2"), (actions[-1][::-1], "2*p*(1 - p)")]

    def chance(state, to):
        terms = (f"{steps[state][0].get(to, 0)}*{weight}" for steps, weight in parts)
        return " + ".join(terms)

    rows = [[chance(state, to) for to in range(size + 1)] for state in range(size)]
    start = dict.fromkeys(range(size), Fraction(1, size))
    model = ea.Chain([*rows, [0] * size + [1]], start, size)
    if not model.symbols:
        return
    best = ea.best_policy(model, between=(0, 1), digits=20)
    grid = ea.best_policy(model, among=[Fraction(k, 8) for k in range(9)]).mean
    if math.inf in (grid, float(best.mean)):
        assert best.mean == grid
        return
    own = best.model.hitting_time().mean
    assert own in best.mean
    assert own <= grid * (1 + Fraction(1, 10**20))


MUTATIONS = st.one_of(
    st.integers(0, 4).map(ea.FlipExactly),
    st.sampled_from([ea.BitFlip("1/5"), ea.BitFlip(1), ea.HeavyTailed(2), ea.NoMutation()]),
)
SURVIVALS = st.sampled_from([(ea.Plus, {}), (ea.Plus, {"ties": "parents"}), (ea.Comma, {})])


@given(
    st.lists(st.integers(1, 6), min_size=5, max_size=9),
    st.lists(MUTATIONS, min_size=1, max_size=3),
    SURVIVALS,
    st.sampled_from(["uniform", "zeros"]),
)
def test_numbers_of_flips_agree_with_rows(fitness, mutations, survival, start):
    """A target that is given by `until` takes the plain path."""
    kind, options = survival

    def model(mutation):
        return kind(ea.FitnessByOnes(fitness), size=1, mutation=mutation, start=start, **options)

    def ones(state):
        return state.members[0]

    plain = ea.best_policy(model, mutations, until=lambda s: fitness[ones(s)] == max(fitness))
    quick = ea.best_policy(model, mutations)
    assert (quick.mean, quick.means, quick.ties) == (plain.mean, plain.means, plain.ties)
    assert quick.maximizing_drift(ones).policy == plain.maximizing_drift(ones).policy
    for way in ({"digits": 20}, {"float": True}):
        mean = ea.best_policy(model, mutations, **way).mean
        assert mean == math.inf if plain.mean == math.inf else agrees(mean, plain.mean)


def test_every_stretch_of_flips_is_right_in_floats():
    """Past 1,030 bits the binomial coefficients overflow floats."""
    bits, flips = 1200, [1, 130, 601, 990, 1199]

    def step_up(k):
        problem = ea.FitnessByOnes([0] * (bits // 2) + [1] * (bits // 2 + 1))
        start = ["1" * (bits // 2 - 1) + "0" * (bits // 2 + 1)]
        return ea.Plus(problem, size=1, mutation=ea.FlipExactly(k), start=start, ties="parents")

    for k in flips:
        exact = step_up(k).hitting_time().mean
        assert agrees(ea.best_policy(step_up, [k], float=True).mean, exact)
