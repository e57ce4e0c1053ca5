"""An answer stays whole whatever stops its question, and whatever was asked before."""

import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from itertools import count

import pytest
from flint import ctx

import eaexact as ea
from eaexact.arithmetic.protocol import memoized
from eaexact.arithmetic.rationals import Rationals
from eaexact.budget import current_limit, watching
from eaexact.chains.model import Model
from eaexact.probability.law import Law
from eaexact.values.precision import precision

p = ea.symbol("p")


def three_heads(chance="1/2"):
    """The time is a sum of three geometric times: at 1/2, its mean and its variance are 6."""
    return ea.Chain.from_rows(lambda k, p: {k: 1 - p, k + 1: p}, 0, lambda k: k == 3, p=chance)


def interrupted(ask, line, place):
    """Whether Ctrl-C stopped `ask()`, just before line number `line` of those run in `place`."""
    lines = count()

    def trace(frame, event, _):
        if place not in f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}":
            return None
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        ask()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(previous)
    return False


@pytest.mark.parametrize(
    ("chance", "numbers", "moments"),
    [("1/2", {}, (6, 6)), ("1/2", {"float": True}, (6, 6)), (p, {}, ("3/p", "3*(1-p)/p^2"))],
)
def test_ctrl_c_at_each_line_of_a_solve_leaves_the_answer_whole(chance, numbers, moments):
    model = three_heads(chance)
    for line in count():
        time = model.hitting_time(**numbers)
        if not interrupted(lambda: time.variance, line, "Passage.moments"):  # noqa: B023
            break
        assert (time.mean, time.variance) == moments
    assert line > 25


def test_ctrl_c_leaves_no_limit_and_no_precision_changed():
    model = three_heads("1/3")
    before = current_limit(), ctx.prec
    for line in count():
        time = model.hitting_time(digits=10)  # A tie, which tries more bits and a lower limit.
        if not interrupted(lambda: time.quantile("1/27"), line, "Driver._rational"):  # noqa: B023
            break
        assert (current_limit(), ctx.prec) == before
    assert line > 2
    assert time.quantile("1/27") == 3


def test_a_precision_block_that_ends_late_changes_nothing():
    before = ctx.prec
    with precision(200):
        abandoned = precision(300)
        abandoned.__enter__()
    del abandoned
    assert ctx.prec == before


def test_a_question_refused_halfway_is_answered_under_higher_limits():
    trace = three_heads().trace([3, 400])
    with ea.limits(seconds=0.005), pytest.raises(ea.LimitError, match="generations"):
        _ = trace.success
    assert trace.success == [Fraction(1, 8), 1 - Fraction(1 + 400 + 400 * 399 // 2, 2**400)]


def test_threads_that_meet_inside_one_answer_both_get_it_right():
    time = three_heads("1/1000").hitting_time(float=True)
    time.quantile("1/10000000")  # The threads find a matrix that is stored, but not squared.
    together = threading.Barrier(2)

    def median(_):
        def in_step(what, done, total):
            if what == "squaring the matrix" and done == 9:
                together.wait(10)

        with watching(in_step):
            return time.median

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(median, range(2))) == [2674, 2674]


def test_a_question_does_not_wait_for_a_property_that_another_thread_computes():
    def ask_elsewhere(*_):
        found.append(pool.submit(lambda: three_heads().hitting_time().mean).result(10))

    found = []
    with ThreadPoolExecutor(1) as pool, watching(ask_elsewhere):
        assert three_heads().hitting_time().mean == 6
    assert set(found) == {6}


@pytest.mark.parametrize("earlier", [lambda k: ea.log(k + 1), lambda k: k * ea.symbol("x")])
def test_the_kind_of_an_answer_does_not_depend_on_earlier_questions(earlier):
    trace = three_heads().trace(3)
    trace.expect(earlier)
    assert isinstance(trace.success, Fraction)
    assert trace.success == Fraction(1, 8)


def test_an_answer_that_has_been_asked_still_pickles():
    time = three_heads(p).hitting_time()
    assert time.mean == "3/p"
    assert pickle.loads(pickle.dumps(time)).variance == "3*(1-p)/p^2"


class Repeats(Model):
    """A step arrives with chance 2/3, from a law that lists the target twice."""

    def initial(self, ar):
        return Law.uniform(ar, (0, 0, 1))

    def row(self, ar, state):
        return Law.uniform(ar, (1, 0, 1))

    def is_target(self, state):
        return state == 1


def test_an_outcome_that_is_listed_twice_counts_twice():
    time = Repeats().hitting_time()
    assert time.cdf([0, 1]) == [Fraction(1, 3), Fraction(7, 9)]
    assert time.visits == {0: 1}


def test_a_memo_drops_no_keyword():
    with pytest.raises(TypeError, match="by position"):
        memoized(lambda ar, size=1: size)(Rationals(), size=2)


def test_a_refusal_frees_what_was_built():
    class State:
        pass

    class Refused(Repeats):
        def row(self, ar, state):
            if isinstance(state, State):
                raise ea.LimitError("too much")
            built.add(following := State())
            return Law.certain(ar, following)

    built = weakref.WeakSet()
    time = Refused().hitting_time()
    with pytest.raises(ea.LimitError, match="too much") as kept:
        _ = time.mean
    assert kept.value.__traceback__ and not built


MEASURED = """
import psutil, eaexact as ea
from eaexact.arithmetic.rational_functions import RationalFunctions
from eaexact.chains.model import Model
from eaexact.probability.law import Law

class Heavy:  # No estimate can know that a state takes 100 kB.
    def __init__(self):
        self.load = b"x" * 100_000

class Endless(Model):
    initial = row = lambda self, ar, *state: Law.certain(ar, Heavy())
    is_target = lambda self, state: False

def climb(k, rng, rates):
    return max(k, k - rng.binomial(k, rates[k]) + rng.binomial(9 - k, rates[k]))

symbols = tuple(map(ea.symbol, "abcdefghj"))
before = psutil.Process().memory_info().rss
try:
    with ea.limits(gigabytes=0.05):
        {question}
except ea.LimitError as error:
    kilobytes = dict(line.split(":") for line in open("/proc/self/status"))["VmHWM"]
    print(int(kilobytes.split()[0]) * 1024 - before, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
@pytest.mark.parametrize(
    "question",
    [
        "ea.Plus(ea.OneMax(1500), size=1).hitting_time(float=True).means",
        "ea.Chain.from_step(climb, 0, lambda k: k == 9, rates=symbols).hitting_time().mean",
        "Endless().trace(3000).success",
        "RationalFunctions(*symbols).number(sum(symbols)) ** 30",
    ],
)
def test_the_memory_limit_is_a_real_one(question):
    program = MEASURED.format(question=question)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert b"past the limit of 0.05 GB" in done.stdout, done.stderr
    assert int(done.stdout.split()[0]) < 2 * 0.05e9


COIN = ea.Chain([["1/2", "1/2"], [0, 1]], target=1)
SMALL_GA = ea.GeneticAlgorithm([1, 2], size=2)
QUESTIONS = {
    "hitting_time": COIN.hitting_time,
    "trace": partial(COIN.trace, 3),
    "transition": partial(COIN.transition, 0, 1),
    "successors": partial(COIN.successors, 0),
    "start_probabilities": COIN.start_probabilities,
    "matrix": COIN.matrix,
    "stationary": COIN.stationary,
    "spectral_gap": COIN.spectral_gap,
    "mixing_time": COIN.mixing_time,
    "drift": partial(COIN.drift, abs),
    "infinite trace": partial(ea.InfinitePopulation(SMALL_GA).trace, 3),
    "fixed_point": ea.InfinitePopulation(SMALL_GA).fixed_point,
    "fixed_points": ea.InfinitePopulation(SMALL_GA).fixed_points,
}


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("keyword", ["exact", "unit", "tiny_as_zero"])
def test_an_unknown_keyword_is_refused_by_its_name(question, keyword):
    with pytest.raises(ea.InputError, match=f"^unknown keyword '{keyword}'"):
        QUESTIONS[question](**{keyword: True})


def test_the_refusal_of_a_keyword_knows_those_of_the_question():
    with pytest.raises(ea.InputError, match="'cost': choose from until, fitness, digits, float"):
        COIN.trace(3, cost=2)
    with pytest.raises(ea.InputError, match="did you mean 'cost'"):
        COIN.hitting_time(costs=2)


@pytest.mark.parametrize("certify", [True, False, None])
def test_a_search_does_not_hide_an_unknown_keyword(certify):
    coin = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
    with pytest.raises(ea.InputError, match="unknown keyword 'costs'"):
        ea.optimize(coin, costs=2, certify=certify)
