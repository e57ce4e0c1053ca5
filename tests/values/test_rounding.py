"""Floors and ceilings of exact values, where floats would give others."""

import math

import pytest

import eaexact as ea


@pytest.mark.parametrize(
    ("value", "floor", "ceiling"),
    [
        (ea.exp(1) * 10**20, 271828182845904523536, 271828182845904523537),
        (ea.exp("-1e-30"), 0, 1),
        (3 + ea.exp(-1000), 3, 4),
        (-ea.exp(-1000), -1, 0),
        (ea.log(1000) / ea.log(10), 3, 3),
        (ea.sqrt(2) * ea.sqrt(8), 4, 4),
    ],
)
def test_they_are_exact(value, floor, ceiling):
    assert (math.floor(value), math.ceil(value)) == (floor, ceiling)


def test_a_symbol_has_none():
    with pytest.raises(ea.InputError):
        math.floor(ea.symbol("n"))
