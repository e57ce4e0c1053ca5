"""The references for several objectives: their laws, their conventions, and planted faults."""

import math
import random
from fractions import Fraction as F
from functools import partial

import numpy as np
import pytest

import eaexact as ea
from eaexact.testing import CrowdedTournament, LawError, Lexicase, NSGA2Survival, assert_law
from eaexact.testing.kinds.kind import kind_for

FRONT = [(0, 10), (1, 6), (2, 5), (10, 0)]
ERRORS = [(0, 1, 2), (1, 0, 2), (1, 1, 0), (0, 1, 2)]


def textbook(reference, fitness, count=1, **options):
    kind = kind_for(reference, count=count, **options)
    return next(kind.laws(kind.read(fitness)))


def chances(*texts):
    return {(place,): F(text) for place, text in enumerate(texts) if F(text)}


def test_laws():
    assert textbook(CrowdedTournament(2), FRONT) == chances("3/8", "1/16", "3/16", "3/8")
    assert textbook(NSGA2Survival(), FRONT, 3) == {(0, 2, 3): 1}
    assert textbook(NSGA2Survival("random"), FRONT) == chances("1/2", 0, 0, "1/2")
    assert textbook(Lexicase(), ERRORS, minimise=True) == chances("1/6", "1/3", "1/3", "1/6")
    assert textbook(Lexicase(), [(math.inf, 0), (5, 1), (5, -math.inf)]) == chances("1/2", "1/2")


def test_floats_are_compared_as_they_are():
    assert textbook(Lexicase(), np.array([[0.1 + 0.2], [0.3]])) == {(0,): 1}


def weakly_better(a, b):
    return a != b and all(x >= y for x, y in zip(a, b, strict=True))


def strictly_better(a, b):
    return all(x > y for x, y in zip(a, b, strict=True))


def ranks_of(fitness, better):
    def rank(point):
        return max((1 + rank(other) for other in fitness if better(other, point)), default=0)

    return list(map(rank, fitness))


def counts_of(fitness, better):
    return [sum(better(other, point) for other in fitness) for point in fitness]


def spread(low, high):
    return high - low


def crowding(
    fitness,
    front,
    objectives=slice(None),
    scale=spread,
    ends=(math.inf, math.inf),
    before=1,
    after=1,
):
    distance = dict.fromkeys(front, 0.0)
    for values in list(zip(*fitness, strict=True))[objectives]:
        order = sorted(front, key=values.__getitem__)
        span = scale(values[order[0]], values[order[-1]]) or 1
        distance[order[0]] += ends[0]
        distance[order[-1]] += ends[1]
        for i in range(1, len(order) - 1):
            distance[order[i]] += (values[order[i + after]] - values[order[i - before]]) / span
    return distance


def merits(fitness, ranks=ranks_of, better=weakly_better, sign=1, whole=False, mix=False, **how):
    """The textbook's order in floats. Each option but `mix` plants a fault or a convention."""
    rank = ranks(fitness, better)
    places = list(range(len(fitness)))
    if mix:
        random.shuffle(places)
    peers = [[j for j in places if whole or rank[j] == level] for level in rank]
    return [(-rank[i], sign * crowding(fitness, peers[i], **how)[i]) for i in range(len(rank))]


def survival(fitness, count, **how):
    return sorted(range(len(fitness)), key=merits(fitness, **how).__getitem__)[-count:]


def tournament(fitness, count, **how):
    merit = merits(fitness, **how)
    hands = [random.choices(range(len(fitness)), k=2) for _ in range(count)]
    return [max(hand, key=merit.__getitem__) for hand in hands]


def test_right_operators_pass():
    report = assert_law(survival, NSGA2Survival(), sizes=[1, 2, 4])
    assert (report.grade, report.detectable) == ("exact", 0)
    assert 0 < len(report.partial) < len(report.cases)
    assert not assert_law(survival, NSGA2Survival("last"), sizes=[4]).partial
    assert not assert_law(tournament, CrowdedTournament(2), sizes=[1, 4]).partial


FAULTS = {
    "keeps the most crowded": {"sign": -1},
    "ignores crowding": {"objectives": slice(0)},
    "dominates only if better on all": {"better": strictly_better},
    "counts dominators": {"ranks": counts_of},
    "does not scale": {"scale": lambda low, high: 1},
    "scales by the largest value": {"scale": lambda low, high: abs(high)},
    "scales by the range plus one": {"scale": lambda low, high: high - low + 1},
    "crowds across fronts": {"whole": True},
    "sees the first objective": {"objectives": slice(1)},
    "sees the last objective": {"objectives": slice(-1, None)},
    "sees two objectives": {"objectives": slice(2)},
    "forgets the upper end": {"ends": (math.inf, 0)},
    "forgets the lower end": {"ends": (0, math.inf)},
    "sees the upper neighbour": {"before": 0},
    "sees the lower neighbour": {"after": 0},
}
SIZES = {
    "counts dominators": [4, 6],
    "crowds across fronts": [5],
    "scales by the largest value": [5],
    "scales by the range plus one": [5],
    "forgets the lower end": [4, 5, 6],
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    ("operator", "reference"), [(survival, NSGA2Survival()), (tournament, CrowdedTournament(2))]
)
def test_planted_faults(operator, reference, fault):
    with pytest.raises(LawError):
        assert_law(partial(operator, **FAULTS[fault]), reference, sizes=SIZES.get(fault, [4]))


def test_a_wrong_choice_among_several_is_shown_and_replayed():
    def rarely_wrong(fitness, count):
        return [1] if random.random() < 1e-9 else [0]

    with pytest.raises(LawError, match=r"keeps \[1\], where it must keep \[0\] or \[3\]") as caught:
        assert_law(rarely_wrong, NSGA2Survival(), [FRONT], count=1)
    assert caught.value.replay() == (1,)


@pytest.mark.parametrize("kept", [[0, 0, 3], [0, 3], [0, 1, 2, 3], [], [0, 3, 7]])
def test_survivors_are_as_many_as_asked_and_distinct(kept):
    for fitness in (FRONT, [(1, 1)] * 4):
        with pytest.raises(LawError):
            assert_law(lambda fitness, count: kept, NSGA2Survival(), [fitness], count=3)


def test_a_failure_names_the_options_that_would_pass():
    with pytest.raises(LawError, match='would pass with ties="any" or ties="last"'):
        assert_law(survival, NSGA2Survival("random"))
    with pytest.raises(LawError, match='would pass with scale="none"'):
        assert_law(partial(survival, scale=lambda low, high: 1), NSGA2Survival(), sizes=[4])
    with pytest.raises(LawError, match="minimise=False"):
        assert_law(tournament, CrowdedTournament(2), minimise=True)
    assert_law(partial(survival, scale=lambda low, high: 1), NSGA2Survival(scale="none"), sizes=[4])


def test_equal_values_may_be_shuffled():
    copies = [[(1, 1), (1, 1), (0, 4), (4, 0)], [(0, 4), (0, 4), (1, 1), (4, 0)]]
    assert_law(partial(tournament, mix=True), CrowdedTournament(2), copies, count=1)
    assert_law(partial(survival, mix=True), NSGA2Survival(), copies)


@pytest.mark.parametrize(
    ("duplicates", "law"),
    [
        # Half the time each copy is an end. Otherwise one has the distance 1, and (1, 1) has 2.
        ("apart", chances("17/64", "17/64", "1/8", "11/32")),
        ("zero", chances("7/32", "7/32", "3/16", "3/8")),
        ("shared", chances("5/16", "5/16", "1/16", "5/16")),
    ],
)
def test_duplicates(duplicates, law):
    fitness = [(0, 4), (0, 4), (1, 1), (4, 0)]
    assert textbook(CrowdedTournament(2, duplicates=duplicates), fitness) == law


def lexicase(fitness, count, shuffle=random.shuffle, choose=random.choice, depth=None, once=False):
    objectives = list(range(len(fitness[0])))
    picks = []
    for _ in range(count):
        if not (once and picks):
            shuffle(objectives)
        keys = [[point[k] for k in objectives[:depth]] for point in fitness]
        picks.append(choose([place for place, key in enumerate(keys) if key == max(keys)]))
    return picks


def rotate(objectives):
    start = random.randrange(len(objectives))
    objectives[:] = objectives[start:] + objectives[:start]


@pytest.mark.parametrize(
    "fault",
    [
        {"shuffle": list},
        {"shuffle": rotate},
        {"choose": min},
        {"depth": 1},
        {"depth": 2},
        {"once": True},
    ],
)
def test_planted_faults_of_lexicase(fault):
    with pytest.raises(LawError):
        assert_law(partial(lexicase, **fault), Lexicase())


def test_lexicase_that_takes_the_best_to_be_at_least_0():
    def operator(fitness, count):
        return lexicase([[max(value, 0) for value in point] for point in fitness], count)

    with pytest.raises(LawError):
        assert_law(operator, Lexicase(), sizes=[3])


def test_lexicase_passes():
    assert assert_law(lexicase, Lexicase(), sizes=[1, 4]).grade == "exact"
    assert assert_law(lexicase, Lexicase(), sizes=[8], count=1).grade == "exact"


def test_larger_inputs():
    assert assert_law(survival, NSGA2Survival(), sizes=[7], count=5).grade == "exact"
    # Each member is alone the best on as many objectives as its place, plus 1.
    owners = [place for place in range(6) for _ in range(place + 1)]
    fitness = [[int(owner == place) for owner in owners] for place in range(6)]
    assert textbook(Lexicase(), fitness) == {(place,): F(place + 1, 21) for place in range(6)}


def test_a_reference_serves_within_your_own():
    def operator(fitness):
        return survival([(-a, b) for a, b in fitness], 1)

    def reference(fitness, rng):
        return NSGA2Survival("last")([(-a, b) for a, b in fitness], 1, rng)

    assert_law(operator, reference, [FRONT])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: NSGA2Survival(scale="range"), "population"),
        (lambda: CrowdedTournament(0), "tournament_size"),
        (lambda: assert_law(survival, NSGA2Survival(), [[1, 2]]), "must be a list"),
        (lambda: assert_law(survival, NSGA2Survival(), [[(1, 2), (1,)]]), "one length"),
        (lambda: assert_law(survival, NSGA2Survival(), [[(1, math.inf)]]), "finite"),
        (lambda: assert_law(survival, NSGA2Survival(), [FRONT], count=5), "cannot survive"),
        (lambda: assert_law(survival, NSGA2Survival(), [[(1, 1)] * 20]), "too many ways"),
        (lambda: assert_law(lexicase, Lexicase(), [[(1, math.nan)]]), "vectors of numbers"),
        (lambda: assert_law(lexicase, Lexicase(), [[("a", 1)]]), "vectors of numbers"),
        (lambda: ea.GeneticAlgorithm(ea.OneMax(2), size=2, selection=Lexicase()), "Lexicase"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ea.InputError, match=message):
        call()
