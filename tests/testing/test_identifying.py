"""identify names the variant that an operator follows."""

import math
import random

import pytest

import eaexact as ea
from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.rationals import Rationals
from eaexact.paths.walker import walk
from eaexact.testing import (
    Inexact,
    Sometimes,
    assert_law,
    identify,
)
from tests.testing.plain_operators import (
    failure,
    flip,
    flip_exactly,
    ranked,
    spin,
    tournament,
    uniform,
    universal,
)


@pytest.mark.parametrize(
    ("operator", "kind", "name"),
    [
        (tournament, "selection", "tournament of 2 with replacement"),
        (universal, "selection", "stochastic universal sampling, wheel in population order"),
        (
            lambda f, k: random.sample(range(len(f)), k),
            "selection",
            "uniform selection dealt from permutations",
        ),
        (lambda f, k: spin([v * v for v in f], k), "selection", None),
        (flip, "mutation", "bit flip at rate 1/4"),
        (lambda bits: flip_exactly(bits, 2), "mutation", "a flip of exactly 2 bits"),
        (lambda bits: [bit | flip([0])[0] for bit in bits], "mutation", None),
        (
            lambda a, b: uniform(a, b, 0.2),
            "crossover",
            "uniform crossover that swaps with probability 1/5",
        ),
        (lambda a, b: 1 / 0, "crossover", None),
    ],
)
def test_identify(operator, kind, name):
    variant = identify(operator, kind)
    assert (variant and str(variant)) == name


def test_distinct_entrants_may_be_refused_when_there_are_too_few():
    def operator(fitness, count):
        places = range(len(fitness))
        return [max(random.sample(places, 3), key=fitness.__getitem__) for _ in range(count)]

    variant = identify(operator, "selection")
    assert variant.name == "tournament of 3 without replacement"
    assert assert_law(operator, variant.reference, count=1).cases[0] == ((1, 2, 3), 1)


def sometimes(chance, operator):
    return lambda *parents: operator(*parents) if random.random() < chance else None


def cutting(points, past_the_end=0):
    def operator(a, b):
        for cut in sorted(random.sample(range(1, len(a) + past_the_end), points)):
            a, b = a[:cut] + b[cut:], b[:cut] + a[cut:]
        return a, b

    return operator


def heavy_tailed(bits):
    strengths = range(1, len(bits) // 2 + 1)
    return flip(bits, random.choices(strengths, [a**-1.5 for a in strengths])[0] / len(bits))


def best_of_twelve(fitness, count):
    weights = [(rank + 1) ** 12 - rank**12 for rank in range(len(fitness))]
    return ranked(fitness, count, lambda _: weights)


def doubling_ranks(fitness, count):
    order = sorted(random.sample(range(4), 4), key=fitness.__getitem__)
    return random.choices(order, [1, 2, 4, 8], k=count)


EACH = ", on each individual with probability"


@pytest.mark.parametrize(
    ("operator", "kind", "sizes", "name"),
    [
        (sometimes(0.2, flip), "mutation", None, f"bit flip at rate 1/4{EACH} 1/5"),
        (
            sometimes(0.5, lambda bits: flip(bits, 1 / len(bits))),
            "mutation",
            [3, 4],
            f"bit flip at rate 1/length{EACH} 1/2",
        ),
        (lambda bits: flip_exactly(bits, 4), "mutation", None, "a flip of exactly 4 bits"),
        (heavy_tailed, "mutation", [4], "heavy-tailed mutation with exponent 3/2"),
        (cutting(3), "crossover", None, "3-point crossover"),
        (cutting(4, 1), "crossover", None, "4-point crossover that may cut at the end"),
        (
            sometimes(0.7, lambda a, b: uniform(a, b, 0.9)),
            "crossover",
            [4],
            "uniform crossover that swaps with probability 1/10, at rate 7/10",
        ),
        (
            best_of_twelve,
            "selection",
            [3],
            "tournament of 12 with replacement, ties by position (last wins)",
        ),
        (
            doubling_ranks,
            "selection",
            [3, 4],
            "rank selection of 4 with the weights 1/15, 2/15, 4/15, 8/15",
        ),
        (
            lambda f, k: sorted(tournament(f, k)),
            "selection",
            [3],
            "tournament of 2 with replacement, with its picks reordered",
        ),
    ],
)
def test_what_assert_law_accepts_is_named(operator, kind, sizes, name):
    variant = identify(operator, kind, sizes=sizes)
    assert variant.name == name
    largest = sizes[-1:] if sizes else [5]
    options = {"count": 1} if operator is doubling_ranks else variant.options
    assert assert_law(operator, variant.reference, sizes=largest, **options).grade == "exact"


def test_a_failure_gives_the_chance_of_mutating_as_it_is_typed():
    error = failure(sometimes(0.2, flip), ea.BitFlip("1/4"))
    assert 'compare it with Sometimes(mutation=BitFlip(rate="1/4"), chance="1/5").' in str(error)


def test_an_operator_that_must_be_sampled_is_named_as_the_refusal_advises():
    def operator(bits):
        return [bit ^ (random.expovariate(1) > math.log(5)) for bit in bits]

    with pytest.raises(Inexact, match="accept='sampled'"):
        identify(operator, "mutation")
    assert (
        identify(operator, "mutation", sizes=[3], accept="sampled").name == "bit flip at rate 1/5"
    )


def test_a_chance_of_mutating_works_in_a_model_with_a_symbol():
    def mean(mutation):
        return ea.Plus(ea.OneMax(3), size=1, mutation=mutation).hitting_time().mean

    assert mean(Sometimes(ea.BitFlip("p"), "c")).at(p="1/3", c="1/5") == 5 * mean(ea.BitFlip())


def test_a_chance_of_mutating_draws_as_its_law_says():
    mutation = Sometimes(ea.OneBit(), "1/3")
    drawn = walk(Rationals(), lambda rng: mutation.draw(0b00, 2, rng))
    assert {mutant: Exact.of(p) for mutant, p in drawn.items()} == dict(mutation.law(0b00, 2))


def test_a_failure_on_an_input_too_small_for_the_variant_still_names_it():
    def duel(fitness, count):
        places = range(len(fitness))
        return [max(random.sample(places, 2), key=fitness.__getitem__) for _ in range(count)]

    error = failure(duel, ea.Tournament(2))
    assert error.case == ((1,), 1)
    assert "It follows: tournament of 2 without replacement." in str(error)


def test_an_operator_that_always_raises_is_told_how_it_was_called():
    error = str(failure(uniform, ea.Uniform()))
    assert "A selection is called as operator(fitness, count)." in error
    assert "It follows" not in error


def test_what_cannot_be_called_is_refused_and_not_taken_for_an_unknown_variant():
    with pytest.raises(ea.InputError, match="the operator must be a function, not BitFlip"):
        identify(ea.BitFlip(), "mutation")
