"""Which child a crossover keeps is a convention, but may not depend on the bits."""

import random

import pytest

import eaexact as ea
from eaexact.testing import (
    assert_law,
    identify,
    law_of,
)
from tests.testing.plain_operators import failure, one_point, swapping_heads, uniform


def test_the_child_kept_must_not_depend_on_its_bits():
    assert failure(lambda a, b: max(uniform(a, b)), ea.UniformCrossover()).case == ("00", "11")


@pytest.mark.parametrize(
    ("operator", "rate"),
    [
        (lambda a, b: max(one_point(a, b)), 1),
        (lambda a, b: one_point(a, b)[0] if random.random() < 0.5 else max(a, b, key=sum), "1/2"),
    ],
)
def test_one_child_is_kept_by_the_same_rule_on_every_input(operator, rate):
    error = failure(operator, ea.OnePoint(rate))
    assert error.case == ("10", "01") and "must not depend on the parents" in str(error)
    assert identify(operator, "crossover") is None


def test_the_second_child_of_swapped_heads_is_a_convention():
    def ends_as_the_second(a, b):
        return one_point(a, b)[0] if random.random() < 0.6 else b

    def law(operator):
        return law_of(lambda: operator([0, 0, 0], [1, 1, 1]))

    assert law(ends_as_the_second) == law(lambda a, b: swapping_heads(a, b)[1])
    assert assert_law(ends_as_the_second, ea.OnePoint(0.6)).grade == "exact"
