"""A refusal names the line of the draw, and what it advises leads to a law."""

import ctypes
import inspect
import math
import random
import sys

import numpy as np
import pytest

import eaexact as ea
from eaexact.testing import Inexact, TournamentVariant, assert_law, law_of
from tests.testing.plain_operators import failure, rejecting

PRIVATE = random.Random(1)


def line_with(mark, function):
    lines, first = inspect.getsourcelines(function)
    (number,) = [number for number, line in enumerate(lines, first) if f"# {mark}" in line]
    return f"{__file__}:{number}"


def exponential():
    random.randrange(2)
    return random.expovariate(1) < 1  # here


def normal():
    random.randrange(2)
    return np.random.normal() < 1  # here


def wide():
    random.randrange(2)
    return random.getrandbits(64) % 2  # here


def many():
    total = 0
    for _ in range(40):
        total ^= random.randrange(2)  # here
    return total


def redrawing_all():
    random.randrange(2)
    while True:
        places = [random.randrange(3) for _ in range(3)]  # here
        if len(set(places)) == 3:
            return places[0]


def unscripted():
    random.randrange(2)
    draw = super(random.Random, PRIVATE).random()  # here
    return draw < 1e-9


def compiled():
    random.randrange(2)
    draw = ctypes.CDLL(None).rand()  # here
    return draw < 0


CALLS = [exponential, normal, wide, many, redrawing_all, unscripted]


@pytest.mark.parametrize("call", CALLS + [compiled] * (sys.platform == "linux"))
def test_a_refusal_names_the_draw_and_its_advice_works(call):
    with pytest.raises(Inexact) as refusal:
        law_of(call, paths=2000)
    assert f"(at {line_with('here', call)})" in refusal.value.problem
    assert refusal.value.cure.endswith("Pass accept='sampled' to sample it")
    assert law_of(call, paths=2000, accept="sampled", samples=10).grade == "sampled"


def test_a_draw_that_is_used_elsewhere_has_both_lines():
    def call():
        draw = random.random()  # drawn
        return math.log(draw)  # used

    with pytest.raises(Inexact) as refusal:
        law_of(call)
    lines = f"(at {line_with('used', call)}, drawn at {line_with('drawn', call)})"
    assert refusal.value.problem.endswith(lines)


def test_more_paths_are_advised_only_where_they_help():
    def call():
        return sum(random.randrange(2) for _ in range(6))

    with pytest.raises(Inexact, match="Raise paths="):
        law_of(call, paths=50)
    assert law_of(call, paths=64).grade == "exact"


def test_sampling_is_not_advised_for_a_generator_that_is_seeded_inside():
    with pytest.raises(Inexact, match="Make the generator outside the call") as refusal:
        law_of(lambda: random.Random(1).randrange(2))
    assert "sampled" not in refusal.value.cure


def test_a_loop_that_redraws_passes_by_default_with_bounds():
    report = assert_law(rejecting, TournamentVariant(2, "without replacement"))
    assert report.grade == "bounded" and 0 < report.detectable < 1e-12
    assert ((1, 2), 2) in report.cases
    assert "It follows: tournament of 2 without" in str(
        failure(rejecting, ea.Tournament(2), where=lambda fitness: len(fitness) > 1)
    )


def test_loose_bounds_do_not_pass_by_default():
    def operator(fitness, count):
        return [redrawing_all()]

    with pytest.raises(Inexact, match="left unexplored. Pass accept='sampled'"):
        assert_law(operator, ea.Uniform(), [[1, 2, 3]], count=1, paths=2000)


def test_a_fault_deep_in_a_loop_is_found():
    def operator(bits):
        tries = 0
        while random.randrange(2):
            tries += 1
        return bits if tries < 35 else [1 - bit for bit in bits]

    assert failure(operator, ea.NoMutation(), ["0"]).law["1"] > 0
