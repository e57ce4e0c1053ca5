"""A whole matrix can be had in floats, though some entries are too small for them."""

import numpy as np
import pytest

import eaexact as ea

MODEL = ea.Plus(ea.OneMax(4), size=1, mutation=ea.BitFlip("1e-100"))


def test_a_matrix_in_floats_lists_a_tiny_entry_as_zero():
    exact, rounded = MODEL.matrix(), MODEL.matrix(float=True)
    assert [set(row) for row in rounded.rows] == [set(row) for row in exact.rows]
    assert sum(p == 0 for row in rounded.rows for p in row.values()) == 1
    np.testing.assert_allclose(rounded.to_numpy(), exact.to_numpy(), rtol=1e-14)


def test_certified_entries_are_rounded_to_an_array():
    rounded = MODEL.matrix(digits=15).to_numpy()
    np.testing.assert_allclose(rounded, MODEL.matrix().to_numpy(), rtol=1e-14)


def test_that_entry_alone_is_still_refused():
    best, *_, worst = MODEL.states()
    with pytest.raises(ea.LimitError, match="range of floats"):
        MODEL.transition(worst, best, float=True)
