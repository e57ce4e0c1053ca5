"""Every row of the table of quantities can be asked, and has the shape that it declares."""

from decimal import Decimal
from fractions import Fraction

import pytest

import eaexact as ea
from eaexact.chains.quantities import QUANTITIES, quantities

GA = ea.GeneticAlgorithm(ea.OneMax(1), size=2, mutation=ea.BitFlip("1/4"))
SHAPES = {
    "number": Fraction | int,
    "function": ea.Formula,
    "by time": Fraction,
    "by state": dict,
    "by type": list,
}


@pytest.mark.parametrize("quantity", QUANTITIES.values(), ids=QUANTITIES)
def test_each_row_has_its_shape(quantity):
    model = ea.OrderedTuples(GA) if quantity.name == "selected" else GA
    answer = quantity.ask(model, at=1 if quantity.needs_times else None)
    assert isinstance(answer, SHAPES[quantity.shape])
    assert isinstance(answer, int) == quantity.whole
    if quantity.from_each:
        assert list(getattr(GA.hitting_time(), quantity.from_each)) == GA.states()


def test_times_go_with_the_quantities_that_need_them():
    with pytest.raises(ea.InputError, match="success needs a generation"):
        QUANTITIES["success"].ask(GA)
    with pytest.raises(ea.InputError, match="mean takes no generation"):
        QUANTITIES["mean"].ask(GA, at=3)


class Decimals(ea.Arithmetic):
    def rational(self, value):
        return Decimal(value.numerator) / value.denominator


@pytest.mark.parametrize("quantity", quantities(shape="number").values(), ids=lambda row: row.name)
def test_each_number_comes_in_a_users_arithmetic(quantity):
    at = 40 if quantity.needs_times else None
    model = ea.GeneticAlgorithm(ea.OneMax(2), size=2, start="zeros")
    if quantity.name in ("escape_rate", "spectral_gap"):  # They need a triangular chain.
        with pytest.raises(ea.LimitError, match="eigenvalue"):
            quantity.ask(model, arithmetic=Decimals())
        model = ea.Plus(ea.OneMax(3), size=1)
    answer = quantity.ask(model, at, arithmetic=Decimals())
    assert isinstance(answer, Decimal)
    assert abs(Fraction(answer) - quantity.ask(model, at)) < Fraction(1, 10**20)


def test_a_users_arithmetic_decides_nothing():
    time = ea.Chain([["1/2", "1/2"], [0, 1]], target=1).hitting_time(arithmetic=Decimals())
    with pytest.raises(ea.InputError, match="exact numbers or certified digits"):
        time.dominates(time, horizon=3)
    with pytest.raises(ea.InputError, match="leading terms are exact"):
        time.leading_terms("p")
