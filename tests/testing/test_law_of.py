"""law_of follows what it can exactly, and calls nothing else exact."""

import bisect
import copy
import ctypes
import datetime
import itertools
import math
import multiprocessing
import os
import random
import secrets
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction as F
from functools import partial
from os import urandom
from random import choice as saved_choice
from random import random as saved_random
from time import time as saved_time

import numpy as np
import pytest
from numpy.random import rand as saved_rand

from eaexact import InputError, LimitError
from eaexact.testing import Inexact, Raised, law_of, replay

PRIVATE, GENERATOR, LEGACY = random.Random(1), np.random.default_rng(2), np.random.RandomState(3)
QUARTER = {True: F(1, 4), False: F(3, 4)}
WHEEL = {0: F(1, 10), 1: F(1, 5), 2: F(7, 10)}


def evenly(outcomes):
    listed = list(outcomes)
    return {outcome: F(listed.count(outcome), len(listed)) for outcome in listed}


def shuffled(shuffle, items, **options):
    shuffle(items, **options)
    return items


@pytest.mark.parametrize(
    ("call", "law"),
    [
        (lambda: 7, {7: 1}),
        (lambda: random.random() < 0.25, QUARTER),
        (lambda: F(1, 4) > random.random(), QUARTER),
        (lambda: 1 - random.random() <= 0.25, QUARTER),
        (lambda: np.float64(2) * random.random() < np.float64(0.5), QUARTER),
        (lambda: abs(random.uniform(-1, 3)) > 2, QUARTER),
        (lambda: random.random() * 4 % 1 < 0.25, QUARTER),
        (lambda: random.random() < 1e-30, {True: F(1, 10**30), False: 1 - F(1, 10**30)}),
        (lambda: random.random() == 0.5 or random.random() > math.inf, {False: 1}),
        (lambda: (u := random.random()) * 2 < u + 0.25, QUARTER),
        (lambda: isinstance(u := random.random(), float) and u < 0.25, QUARTER),
        (lambda: bisect.bisect([0.1, 0.1 + 0.2], random.random()), WHEEL),
        (lambda: np.searchsorted(np.cumsum([0.1, 0.2, 0.7]), random.random()), WHEEL),
        (lambda: random.choices(range(3), [1, 2, 7])[0], WHEEL),
        (lambda: int(3 * random.random()), evenly(range(3))),
        (lambda: int(random.uniform(-2, 2)), evenly([-1, 0, 0, 1])),
        (lambda: math.ceil(3 * random.random()), evenly([1, 2, 3])),
        (lambda: round(2 * random.random()), evenly([0, 1, 1, 2])),
        (lambda: round(random.random() / 5, 1), evenly([0.0, 0.1, 0.1, 0.2])),
        (lambda: random.randint(1, 3), evenly([1, 2, 3])),
        (lambda: random.randrange(0, 9, 4), evenly([0, 4, 8])),
        (lambda: random.getrandbits(2), evenly(range(4))),
        (lambda: random.sample(range(30), 2), evenly(itertools.permutations(range(30), 2))),
        (lambda: random.sample("ab", 2, counts=[2, 1]), evenly(itertools.permutations("aab", 2))),
        (lambda: shuffled(random.shuffle, [0, 1, 2]), evenly(itertools.permutations(range(3)))),
        (lambda: (random.choice("ab") for _ in "x"), evenly([("a",), ("b",)])),
        (lambda: {"k": [math.nan * random.choice([1, 2])]}, {frozenset({("k", (math.nan,))}): 1}),
    ],
)
def test_the_random_module(call, law):
    found = law_of(call)
    assert found == law and found.grade == "exact" and not found.rounded


@pytest.mark.parametrize("source", [np.random, GENERATOR, LEGACY], ids=["global", "new", "legacy"])
@pytest.mark.parametrize(
    ("call", "law"),
    [
        (lambda r: r.random() < 0.25, QUARTER),
        (lambda r: (r.random((2, 1)) < np.array([[0.5], [0.5]])).all(), QUARTER),
        (lambda r: (r.uniform([0, 1], [2, 3]) < [1, 2]).all(), QUARTER),
        (lambda r: (3 * r.random(1)).astype(int)[0], evenly(range(3))),
        (lambda r: r.random(1).round().astype(bool)[0], evenly([False, True])),
        (lambda r: np.searchsorted([0.5], r.random(2)), evenly(itertools.product((0, 1), (0, 1)))),
        (lambda r: np.digitize(r.random((2, 1)), [0.5]).all(), QUARTER),
        (lambda r: np.isnan(u := r.random()) or np.isinf(u) or u < 0.25, QUARTER),
        (lambda r: np.isfinite(u := r.random()) and np.fabs(u - 1) < 0.25, QUARTER),
        (lambda r: np.divmod(3 * r.random(), 1)[0], evenly(range(3))),
        (lambda r: divmod(3 * r.random(), 1)[1] < 0.25, QUARTER),
        (lambda r: np.modf(r.uniform(-2, 2))[1], evenly([-1, 0, 0, 1])),
        (lambda r: np.modf(r.uniform(-1, 1))[0] < -0.5, QUARTER),
        (lambda r: np.clip(4 * r.random(), 1, 2) == 1, QUARTER),
        (lambda r: np.round(r.random(2)), evenly(itertools.product((0, 1), (0, 1)))),
        (lambda r: r.choice(3, p=[0.1, 0.2, 0.7]), WHEEL),
        (lambda r: r.choice(["a", "b"], 2), evenly(itertools.product("ab", "ab"))),
        (lambda r: r.choice(3, 2, replace=False), evenly(itertools.permutations(range(3), 2))),
        (
            lambda r: r.choice(3, 2, replace=False, p=[0.25, 0.75, 0]),
            {(0, 1): F(1, 4), (1, 0): F(3, 4)},
        ),
        (lambda r: r.binomial(2, 0.25), {0: F(9, 16), 1: F(3, 8), 2: F(1, 16)}),
        (lambda r: r.multinomial(1, [0.1, 0.2, 0.7]).argmax(), WHEEL),
        (lambda r: r.permutation(3), evenly(itertools.permutations(range(3)))),
        (lambda r: r.permutation([[0, 1], [2, 3]])[0], evenly([(0, 1), (2, 3)])),
        (lambda r: shuffled(r.shuffle, np.eye(2, dtype=int))[0], evenly([(0, 1), (1, 0)])),
        (lambda r: shuffled(r.shuffle, [0, 1, 2]), evenly(itertools.permutations(range(3)))),
        (lambda r: r.choice(2, p=[0.5, 0.6]), {Raised(ValueError): 1}),
    ],
)
def test_numpy(source, call, law):
    assert law_of(lambda: call(source)) == law


@pytest.mark.parametrize(
    ("call", "law"),
    [
        (lambda: np.random.rand(1, 1)[0, 0] < 0.25, QUARTER),
        (lambda: np.random.ranf() < 0.25, QUARTER),
        (lambda: np.random.randint(2, size=2), evenly(itertools.product((0, 1), (0, 1)))),
        (lambda: GENERATOR.integers([0, 5], [1, 5], endpoint=True), evenly([(0, 5), (1, 5)])),
        (lambda: GENERATOR.choice([[0, 1], [2, 3]], axis=1), evenly([(0, 2), (1, 3)])),
        (lambda: GENERATOR.permuted([[0, 1], [0, 1]], axis=1)[:, 0].sum(), evenly([0, 1, 1, 2])),
        (lambda: GENERATOR.spawn(1)[0].integers(2), evenly([0, 1])),
    ],
)
def test_what_only_one_numpy_interface_has(call, law):
    assert law_of(call) == law


def test_a_binomial_keeps_tails_too_thin_for_floats():
    law = law_of(lambda: np.random.binomial(100, 0.01))
    assert (law[0], law[100]) == (F(99, 100) ** 100, F(1, 100) ** 100)


def test_an_exception_is_an_outcome():
    law = law_of(lambda: [0, 1, 2][random.randint(0, 3)])
    assert law == {0: F(1, 4), 1: F(1, 4), 2: F(1, 4), Raised(IndexError): F(1, 4)}


def test_draws_replay_each_outcome():
    def call():
        return random.randrange(3), np.random.rand() < 0.1

    law = law_of(call)
    assert [replay(call, draws) for draws in law.draws.values()] == list(law.draws)
    for draws in ([], [3, 0.5], [0, 0.5, 1]):
        with pytest.raises(InputError, match="not those of a path"):
            replay(call, draws)


def test_a_float_that_stands_for_no_simple_number_is_flagged():
    law = law_of(lambda: random.random() < math.exp(-1))
    assert law.rounded and law[True] == F(math.exp(-1))


def test_rounded_thresholds_leave_no_sliver():
    def call():
        u = random.random()
        return u * math.pi < math.e, u < math.e / math.pi

    assert law_of(call).keys() == {(True, True), (False, False)}


class Holder:
    on_class, wrapped = PRIVATE.random, staticmethod(PRIVATE.random)

    def __init__(self):
        self.draw = PRIVATE.random


def closing_over(draw):
    return lambda: draw()


SEEN = {
    "a private Random": lambda: PRIVATE.random(),
    "a private Generator": lambda: GENERATOR.random(),
    "a new Random": lambda: random.Random().random(),
    "a new Generator": lambda: np.random.default_rng().random(),
    "SystemRandom": lambda: random.SystemRandom().random(),
    "secrets": lambda: secrets.randbits(2) / 4,
    "from random import random": lambda: saved_random(),
    "from random import choice": lambda: saved_choice([0, 1, 1, 1]),
    "from numpy.random import rand": lambda: saved_rand(),
    "an attribute": lambda holder=Holder(): holder.draw(),  # noqa: B008
    "a class attribute": lambda: Holder.on_class(),
    "a closure": closing_over(GENERATOR.random),
    "a default": lambda draw=LEGACY.rand: draw(),
    "a partial": partial(random.random),
}


@pytest.mark.parametrize("draw", SEEN.values(), ids=SEEN)
def test_every_usual_way_to_draw_is_followed_even_on_a_rare_branch(draw):
    law = law_of(lambda: np.random.random() < 1e-9 and draw() < 0.25)
    assert law[True] == F(1, 4 * 10**9)


def in_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: random.random()).result()


def in_process():
    with multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn").Pool(
        1
    ) as pool:
        return pool.apply(os.getpid) % 2


def rewound():
    state = random.getstate()
    random.random()
    random.setstate(state)
    return random.random()


def reseeded():
    np.random.seed(5)
    return np.random.rand()


def swallowing():
    try:
        return math.sqrt(random.random())
    except BaseException:
        return 0


KEPT, TWINS, BUFFER = frozenset({PRIVATE.random}), (random.Random(9), random.Random(9)), []


def buffered():
    BUFFER.append(random.random())
    return BUFFER.pop(0) if len(BUFFER) > 1 else 0.5


UNSEEN = {
    "a method in a frozenset": (lambda: next(iter(KEPT))(), "cannot be scripted"),
    "a method of the base class": (lambda: super(random.Random, PRIVATE).random(), "be scripted"),
    "a static method": (lambda: Holder.wrapped(), "cannot be scripted"),
    "raw bits": (lambda: np.random.PCG64().random_raw(), "raw bits"),
    "NumPy's C interface": (
        lambda: (c := GENERATOR.bit_generator.ctypes).next_double(c.state),
        "raw bits",
    ),
    "C's rand": (lambda: ctypes.CDLL(None).rand(), "rand()"),
    "os.urandom": (lambda: os.urandom(1)[0], "operating system"),
    "from os import urandom": (lambda: urandom(1)[0], "operating system"),
    "a thread": (in_thread, "another thread"),
    "a process": (in_process, "another process"),
    "a program": (lambda: subprocess.run([sys.executable, "-V"]).returncode, "another process"),
    "a seeded Random": (lambda: random.Random(1).random(), "repeats itself"),
    "a seeded Generator": (lambda: np.random.default_rng(1).random(), "repeats itself"),
    "a copied generator": (lambda: copy.deepcopy(GENERATOR).random(), "repeats itself"),
    "a rewound generator": (rewound, "repeats itself"),
    "a reseeded generator": (reseeded, "repeats itself"),
    "generators seeded alike": (lambda: sum(g.randrange(2) for g in TWINS), "repeats itself"),
    "a test of type": (lambda: type(random.random()) is float, "same draws"),
    "a test of dtype": (lambda: np.random.rand(1).dtype == float, "same draws"),
    "a logarithm": (lambda: random.expovariate(1), "needs the value"),
    "a swallowed error": (swallowing, "needs the value"),
    "a float array": (lambda: np.random.rand(1).astype(float)[0], "needs the value"),
    "a ufunc": (lambda: np.exp(np.random.rand(1))[0], ".exp"),
    "a ufunc for floats alone": (lambda: np.isnan(np.random.rand(2))[0], "floats: ufunc 'isnan'"),
    "a square": (lambda: random.random() ** 2, "power"),
    "two uniforms": (lambda: random.random() < random.random(), "compares two"),
    "an unsorted search": (lambda: np.searchsorted([1, 0], np.random.rand(2))[0], "compares two"),
    "a coarse threshold": (lambda: random.random() < np.float32(0.1), "with a float32"),
    "a sum of uniforms": (lambda: random.random() + random.random(), "not linear"),
    "a normal draw": (lambda: GENERATOR.normal(), "normal()"),
    "a huge binomial": (lambda: GENERATOR.binomial(10**7, 0.5), "binomial()"),
    "single precision": (lambda: GENERATOR.random(dtype=np.float32), "single precision"),
    "a draw kept for later": (buffered, "the call"),
}


@pytest.mark.parametrize(("draw", "reason"), UNSEEN.values(), ids=UNSEEN)
def test_what_cannot_be_followed_is_refused_even_on_a_rare_branch(draw, reason):
    if reason == "rand()" and sys.platform != "linux":
        pytest.skip("only the C library of Linux is watched")
    with pytest.raises(Inexact, match="no fault in it|Make the generator outside") as refusal:
        law_of(lambda: LEGACY.rand() < 1e-9 and draw() < 0.25, accept="bounded")
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    "make",
    [
        lambda: lambda: time.perf_counter_ns() // 10 % 7,
        lambda: partial(next, itertools.count()),
        lambda: partial(next, itertools.cycle([0] * 300 + [1])),
        lambda: partial(next, iter([PRIVATE.random() < 0.03 for _ in range(2000)])),
        lambda: partial(lambda bits: shuffled(random.shuffle, bits), [0, 1, 2]),
        lambda: object,
    ],
    ids=["clock", "counter", "rare counter", "drawn beforehand", "changed in place", "identity"],
)
def test_chance_without_a_generator_is_caught_by_running_again(make):
    with pytest.raises(Inexact, match="same draws|keeps state|reads the clock"):
        law_of(make())


class Congruential:
    def __init__(self):
        self.state = 1

    def __call__(self):
        self.state = 16807 * self.state % (2**31 - 1)
        return self.state < 10


def endless_zeros():
    for count in itertools.count():
        yield count > 10**6


@pytest.mark.parametrize(
    "source, reason",
    [
        (Congruential(), "keeps state between calls, in source.state"),
        (partial(next, iter(np.arange(10**4) > 9990)), "keeps state"),
        (partial(next, iter([False] * 10**4 + [True])), "keeps state"),
        (partial(next, endless_zeros()), "keeps state"),
        (([True] + [False] * 10**4).pop, "keeps state"),
        (lambda: time.time() < 0, "reads the clock"),
        (lambda: saved_time() < 0, "reads the clock"),
        (lambda: datetime.datetime.now().year < 0, "reads the clock"),
    ],
)
def test_a_source_that_seldom_matters_is_refused_all_the_same(source, reason):
    with pytest.raises(Inexact, match=reason):
        law_of(lambda: random.random() < 1e-9 and source())


def test_a_process_that_already_runs_is_refused():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(int).result()
        with pytest.raises(Inexact, match="another process"):
            law_of(lambda: random.random() < 1e-9 and pool.submit(int).result())


def test_a_cache_and_a_scratch_variable_are_no_state():
    squares, last = {}, [None]

    def call():
        last[0] = random.randrange(2)
        return squares.setdefault(last[0], last[0] ** 2)

    assert law_of(call) == {0: F(1, 2), 1: F(1, 2)}


@pytest.mark.parametrize(
    "mistake, error",
    [
        (lambda: np.random.shuffle(np.eye(2), axis=1), TypeError),
        (lambda: GENERATOR.shuffle([0, 1], axis=1), NotImplementedError),
        (lambda: np.random.random(1, dtype=float), TypeError),
        (lambda: GENERATOR.permuted([0, 1], out=np.zeros((2, 2), int)), ValueError),
    ],
)
def test_a_call_that_numpy_refuses_raises_on_a_rare_branch_too(mistake, error):
    law = law_of(lambda: random.random() < 1e-9 and mistake())
    assert law[Raised(error)] == F(1, 10**9)


def test_a_uniform_draw_can_be_rounded_by_numpy_and_divided():
    assert law_of(lambda: np.round(GENERATOR.random())) == {0: F(1, 2), 1: F(1, 2)}
    assert law_of(lambda: divmod(random.random() * 4, 3)[0]) == {0: F(3, 4), 1: F(1, 4)}


def test_a_real_generator_with_another_law_is_caught_by_its_counts():
    def call():
        scripted = "random" in vars(random.Random)
        return random.random() < (0.5 if scripted else 0.75)

    with pytest.raises(Inexact, match="real generator"):
        law_of(call)


def distinct_pair():
    first = second = random.randrange(3)
    while second == first:
        second = random.randrange(3)
    return first, second


def test_a_rejection_loop_gives_bounds_and_only_if_asked():
    with pytest.raises(Inexact, match="e-13 is left unexplored"):
        law_of(distinct_pair)
    law = law_of(distinct_pair, accept="bounded")
    assert law.grade == "bounded" and repr(law).startswith("bounded")
    assert sum(law.values()) + law.unexplored == 1 and 0 < law.unexplored < 1e-12
    assert len(law) == 6 and all(p < F(1, 6) <= p + law.unexplored for p in law.values())


def test_too_many_paths_are_refused_bounded_or_sampled():
    def flips():
        return sum(random.random() < 0.001 for _ in range(30))

    with pytest.raises(Inexact, match="paths"):
        law_of(flips, paths=600)
    bounded = law_of(flips, accept="bounded", paths=600)
    assert bounded[0] == F(999, 1000) ** 30 and 0 < bounded.unexplored < 0.01
    sampled = law_of(flips, accept="sampled", paths=100, samples=500)
    assert (sampled.grade, sampled.runs) == ("sampled", 500) and "paths" in sampled.reason
    with pytest.raises(Inexact, match="too many outcomes"):
        law_of(lambda: random.getrandbits(64) % 2)


def test_a_long_array_is_refused_after_few_runs():
    runs = []
    with pytest.raises(Inexact, match="very long paths"):
        law_of(lambda: runs.append(0) or (np.random.rand(5000) < 0.5).sum(), paths=10_000)
    assert len(runs) < 20


def test_a_long_scan_is_not_taken_for_a_loop():
    def scan():
        u = random.random() * 250
        return next(place for place in range(250) if u < place + 1)

    assert law_of(scan) == evenly(range(250))


def test_a_call_that_draws_for_ever_is_stopped(monkeypatch):
    monkeypatch.setattr("eaexact.testing.intercept.script.ENDLESS", 1000)
    with pytest.raises(LimitError, match="had not ended"):
        law_of(lambda: all(random.random() < 2 for _ in itertools.count()))


@pytest.mark.parametrize(
    "source",
    [lambda: random, lambda: np.random, lambda: GENERATOR, random.Random, np.random.default_rng],
)
def test_sampling_is_seeded(source):
    def sampled(seed):
        source().random()
        return law_of(lambda: source().random(), accept="sampled", samples=3, seed=seed)

    assert sampled(1) == sampled(1) != sampled(2)


@pytest.mark.parametrize("error", [None, KeyboardInterrupt, Inexact])
def test_the_process_is_left_as_it_was(error):
    def snapshot():
        legacy = np.random.get_state()
        return (
            (random.getstate(), PRIVATE.getstate(), GENERATOR.bit_generator.state),
            (legacy[1].tobytes(), legacy[2:]),
            (random.random, saved_random, np.random.rand, os.urandom, secrets.randbits),
            [dict(vars(c)) for c in (random.Random, np.random.Generator, np.random.RandomState)],
            np.ndarray.searchsorted,
        )

    def call():
        if saved_random() < 1e-6 and error is KeyboardInterrupt:
            raise error
        if error is Inexact:
            np.random.seed(1)
        return PRIVATE.randrange(2), GENERATOR.integers(2), np.random.randint(2)

    np.random.normal()  # leaves a second normal number waiting
    before = snapshot()
    if error:
        with pytest.raises(error):
            law_of(call)
    else:
        assert len(law_of(call)) == 8
    assert snapshot() == before


def test_a_method_saved_during_a_walk_works_afterwards_and_in_the_next():
    saved = []

    def call():
        saved[:] = saved or [random.random]
        return saved[0]() < 0.25

    assert law_of(call) == law_of(call) == QUARTER
    assert type(saved[0]()) is float


def test_threads_take_turns():
    laws = {}

    def find(count):
        laws[count] = law_of(lambda: random.randrange(count))

    threads = [threading.Thread(target=find, args=[count]) for count in (2, 3, 4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert laws == {count: evenly(range(count)) for count in (2, 3, 4)}


def test_a_generator_that_hides_its_state_does_no_harm():
    class Secretive(random.Random):
        def getstate(self):
            raise NotImplementedError

    source = Secretive()
    assert law_of(lambda: source.random() < 0.25) == QUARTER


def test_numba_is_watched_and_never_compiles_a_stand_in():
    numba = pytest.importorskip("numba")
    common, rare = numba.njit(lambda: np.random.rand()), numba.njit(lambda: random.random())
    with pytest.raises(Inexact, match="Numba's generator"):
        law_of(lambda: common() < 1e-9)
    with pytest.raises(Inexact, match="compile"):
        law_of(lambda: random.random() < 1e-9 and rare() < 0.5)
    assert 0 <= rare() < 1


class Unhashable:
    __hash__ = None


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (3, {}, "give a function"),
        (Unhashable, {}, "cannot be counted"),
        (lambda: law_of(int), {}, "nested"),
        (int, {"accept": "sample"}, "did you mean 'sampled'"),
        (int, {"paths": 0}, "paths"),
    ],
)
def test_bad_input(call, options, message):
    with pytest.raises(InputError, match=message):
        law_of(call, **options)


def test_importing_costs_other_test_runs_nothing():
    code = (
        "import sys, importlib.metadata as m, eaexact.testing\n"
        "assert not {'hypothesis', 'pytest', 'sympy', 'scipy'} & sys.modules.keys()\n"
        "assert not m.distribution('eaexact').entry_points.select(group='pytest11')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
