"""`assert_exact`, and `assert_law` against a plain function of an rng."""

import math
import random
from collections import UserString
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import eaexact as ea
from eaexact.testing import Inexact, LawError, Raised, Swap, assert_exact, assert_law, law_of


def test_a_law_written_out():
    def total():
        return random.randint(0, 1) + random.randint(0, 1)

    assert assert_exact(total, {0: "1/4", 1: 0.5, 2: Fraction(1, 4), 3: 0}).grade == "exact"
    with pytest.raises(LawError, match=r"the given law on this call \(exact\)") as caught:
        assert_exact(total, dict.fromkeys(range(3), "1/3"))
    assert "1        1/2       1/3" in str(caught.value)
    assert caught.value.replay() == 1


def test_a_tiny_error_in_a_law_fails():
    law = {True: "1/2 + 1/10^20", False: "1/2 - 1/10^20"}
    with pytest.raises(LawError):
        assert_exact(lambda: random.random() < 0.5, law)


def test_outcomes_of_any_shape():
    assert_exact(lambda: np.random.permutation(2), {(0, 1): "1/2", (1, 0): "1/2"})
    assert_exact(lambda: random.choice([None, float("nan")]), {None: 0.5, float("nan"): 0.5})
    assert_exact(lambda: 1 / 0, {Raised(ZeroDivisionError): 1})
    assert_exact(lambda: random.random() < 0.5**0.5, {True: "sqrt(1/2)", False: "1 - sqrt(1/2)"})
    assert_exact(lambda: random.randint(1, 2), law_of(lambda: random.choice([2, 1])))
    with pytest.raises(LawError, match="ZeroDivisionError"):
        assert_exact(lambda: 1 / 0, {1: 1})


@pytest.mark.parametrize(
    ("law", "message"),
    [({0: "1/2"}, "sums to 1/2"), ([1], "must map"), ({0: "p", 1: "1 - p"}, "give p a value")],
)
def test_a_bad_law(law, message):
    with pytest.raises(ea.InputError, match=message):
        assert_exact(lambda: 0, law)


def fittest(fitness, rng):
    """NaN is the worst fitness, and ties fall at random."""
    merit = [(not math.isnan(value), 0 if math.isnan(value) else value) for value in fitness]
    return rng.choice([place for place, value in enumerate(merit) if value == max(merit)])


def test_infinite_and_nan_fitness_from_the_smallest_input():
    def careful(fitness):
        places = random.sample(range(len(fitness)), len(fitness))
        return max((i for i in places if fitness[i] == fitness[i]), key=fitness.__getitem__)

    def careless(fitness):
        return max(random.sample(range(len(fitness)), len(fitness)), key=fitness.__getitem__)

    inputs = [[1, math.nan, math.inf, math.inf], [-math.inf, math.nan], [2, 2], [1]]
    assert len(assert_law(careful, fittest, inputs).cases) == 4
    with pytest.raises(LawError, match=r"follow fittest on fitness=\[-inf, nan\]") as caught:
        assert_law(careless, fittest, inputs)
    assert caught.value.expected == {0: 1}
    assert caught.value.replay() == 1


def test_nan_may_be_the_result():
    inputs = [[math.nan, 1.0], np.array([np.nan, np.inf])]
    assert_law(random.choice, lambda values, rng: rng.choice(list(values)), inputs)


def as_frame(value):
    return pytest.importorskip("pandas").DataFrame({"gene": [value]})


@pytest.mark.parametrize("wrap", [as_frame, lambda value: {float("nan"): value}])
def test_the_contents_of_a_result_are_compared(wrap):
    def reference(rng):
        return wrap(int(rng.coin("1/4")))

    wrap(0)
    assert_law(lambda: wrap(int(random.random() < 0.25)), reference, [()])
    with pytest.raises(LawError, match="the laws differ"):
        assert_law(lambda: wrap(int(random.random() < 0.5)), reference, [()])


@dataclass(frozen=True)
class Frozen:
    genes: list


@pytest.mark.parametrize("result", [Frozen([0]), UserString("01")])
def test_a_result_that_cannot_be_counted_is_no_exception_of_the_call(result):
    with pytest.raises(ea.InputError, match="cannot be counted"):
        law_of(lambda: result)


def test_several_arguments_and_a_partial():
    def reference(items, count, rng, step=1):
        return rng.sample(items[::step], count)

    inputs = [("abc", 2), ["abc", 1], ("abcd", 0)]
    assert assert_law(random.sample, reference, inputs).cases[0] == ("abc", 1)
    with pytest.raises(LawError, match="items='abc', count=1"):
        assert_law(random.sample, partial(reference, step=2), inputs)


def test_both_may_change_their_input():
    given = [[0, 1, 2]]
    assert assert_law(random.shuffle, lambda order, rng: rng.shuffle(order), given).paths == 6
    assert given == [[0, 1, 2]]
    assert_law(random.shuffle, lambda order, rng: rng.shuffle(order), [([0, 1],)])
    with pytest.raises(LawError):
        assert_law(list.sort, lambda order, rng: rng.shuffle(order), given)


def test_a_reference_may_demand_a_refusal():
    def reference(items, rng):
        return rng.choice(items) if items else Raised(IndexError)

    assert not assert_law(random.choice, reference, [[], [1, 2]]).refused
    with pytest.raises(LawError):
        assert_law(lambda items: random.choice(items or [0]), reference, [[]])


def test_a_scratch_array_of_objects_is_no_state():
    scratch = []

    def call():
        scratch[:] = [np.array([[0], None], object)]
        return random.randrange(2)

    assert assert_exact(call, {0: "1/2", 1: "1/2"}).grade == "exact"


def test_a_counter_in_an_array_of_objects_is_state():
    held = [np.array([[0], None], object)]

    def call():
        held[0][0][0] += 1
        return held[0][0][0] > 10**6

    with pytest.raises(Inexact, match="keeps state"):
        assert_exact(call, {False: 1})


def test_a_sampled_operator():
    def reference(p, rng):
        return rng.coin(p)

    def operator(p):
        return random.gauss(0, 1) > 0

    assert assert_law(operator, reference, [0.5], accept="sampled").grade == "sampled"
    with pytest.raises(LawError):
        assert_law(operator, reference, [0.4], accept="sampled")


def test_a_fault_in_the_reference_is_no_agreement():
    with pytest.raises(IndexError) as caught:
        assert_law(lambda items: items[5], lambda items, rng: items[5], [[0]])
    assert "in the reference, on items=[0]" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("reference", "inputs", "message"),
    [
        (lambda x, rng: x, None, "no default inputs"),
        (lambda x, y, rng: x, [1], r"operator\(x, y\)"),
        (lambda *all: 0, [1], "names the operator's arguments"),
        (lambda x, rng: None, [1], "returned None"),
        (lambda x, rng: rng.random(), [1], "an rng has no random"),
        (lambda x, rng: random.random() < 1e-9, [1], "its rng alone"),
        (lambda x, rng: object(), [1], "same draws|by identity"),
        (lambda x, rng: x, [(n for n in "ab")], "a copy of its input"),
    ],
)
def test_a_bad_reference(reference, inputs, message):
    with pytest.raises(ea.InputError, match=message):
        assert_law(lambda x: 1, reference, inputs)


def shuffled_by(order, rng):
    return rng.shuffle(order)


@pytest.mark.parametrize(
    ("reference", "operator", "name"),
    [
        (ea.Tournament(2), lambda fitness, count: [0], "Tournament"),
        (ea.BitFlip(), list, "BitFlip"),
        (ea.Plus(ea.OneMax(2), size=1), lambda population: population, "the Plus model"),
        (Swap(), random.shuffle, "Swap"),
        (shuffled_by, random.shuffle, "shuffled_by"),
    ],
)
def test_a_reference_in_the_operators_place_is_told_to_swap(reference, operator, name):
    with pytest.raises(ea.InputError, match=f"{name}.* in the operator's place: swap the two"):
        assert_law(reference, operator)


def test_a_reference_that_lacks_its_brackets_is_not_taken_for_a_swap():
    with pytest.raises(ea.InputError, match="the reference must be a selection"):
        assert_law(shuffled_by, Swap)
