"""`plot` on times, traces and sweeps: what is drawn, and where."""

import math

import pytest
from matplotlib import pyplot

import eaexact as ea
from eaexact.analysis.sweeps.points import Point

COIN = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
FAIR = COIN.at(p="1/2")
GRID = [Point({"n": n, "k": k}, n**k) for n in (2, 3) for k in (1, 2)]


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def curves(ax):
    return [line.get_xydata().tolist() for line in ax.lines]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def test_a_distribution_is_drawn_at_the_times_that_the_clock_can_show():
    (curve,) = curves(FAIR.hitting_time(cost=3).plot("survival"))
    assert curve == [[3 * k, 2.0**-k] for k in range(9)]  # 99.5% have arrived after 8 steps.


def test_a_cost_that_varies_and_a_span():
    (curve,) = curves(FAIR.hitting_time(cost=lambda state: 2).plot("pmf", over=(1, 4)))
    assert curve == [[1, 0], [2, 0.5], [3, 0], [4, 0.25]]


def test_a_formula_is_drawn_over_its_symbol():
    (curve,) = curves(COIN.hitting_time().plot(over=("1/10", 0.5)))
    assert (curve[0][0], curve[-1][0]) == (0.1, 0.5)
    assert all(math.isclose(y, 1 / p) for p, y in curve)


def test_a_trace_draws_a_quantity_or_an_expectation():
    trace = FAIR.trace([1, 2])
    assert curves(trace.plot()) == [[[1, 0.5], [2, 0.75]]]
    assert curves(trace.plot(lambda state: 4 * state)) == [[[1, 2], [2, 3]]]


def test_a_trace_with_another_target_keeps_its_types():
    trace = ea.GeneticAlgorithm([1, 3], size=2, start="even").trace(1, until=lambda s: s[0] == 2)
    assert curves(trace.plot("proportions")) == [[[1, 0.25]], [[1, 0.75]]]


def test_a_sweep_has_a_curve_for_each_value_of_the_other_parameter():
    found = ea.Sweep(("n", "k"), tuple(GRID))
    ax = found.plot()
    assert (curves(ax), legend(ax)) == ([[[2, 2], [3, 3]], [[2, 4], [3, 9]]], ["k=1", "k=2"])
    assert curves(found.plot(against="k")) == [[[1, 2], [2, 4]], [[1, 3], [2, 9]]]


def test_curves_that_share_axes_can_be_told_apart(tmp_path):
    ax = FAIR.hitting_time().plot(label="$fair$")
    assert FAIR.trace(range(5)).plot(ax=ax, label="again", save=tmp_path / "both.pdf") is ax
    assert legend(ax) == [r"\$fair\$", "again"]
    assert len({line.get_linestyle() for line in ax.lines}) == 2
    assert len(pyplot.get_fignums()) == 1
    assert (tmp_path / "both.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda: FAIR.hitting_time().plot("cfd"), "did you mean 'cdf'"),
        (lambda: FAIR.hitting_time().plot(over=(3, 1)), "must rise"),
        (lambda: FAIR.hitting_time().plot(save="picture.doc"), ".png"),
        (lambda: FAIR.hitting_time().plot(ax="left"), "Matplotlib axes"),
        (lambda: COIN.hitting_time(cost="c").plot(), "all but one of c, p"),
        (lambda: COIN.trace(1).plot(), "give p a value"),
        (lambda: ea.Sweep(("n",), (Point({"n": 1}, "yes"),)).plot(), "needs numbers"),
        (lambda: ea.Sweep(("n",), (Point({"n": "rank"}, 1),)).plot(), "values are numbers"),
    ],
)
def test_refusals_leave_no_empty_figure(draw, words):
    with pytest.raises(ea.InputError, match=words):
        draw()
    assert not pyplot.get_fignums()


def test_a_plot_shows_once_in_a_notebook(kernel):
    model = "ea.Plus(ea.OneMax(3), size=1)"
    for cell in (f"{model}.hitting_time().plot()", f"ax = {model}.trace(range(5)).plot()"):
        assert sum("image/png" in output.get("data", ()) for output in kernel.run(cell)) == 1


def test_shared_axes_stay_true_of_the_earlier_curves():
    time = FAIR.hitting_time()
    ax = time.plot("survival", ax=time.plot(ax=time.plot()))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("t, in generations", "P(T ≤ t); P(T > t)")
    ax = ea.best_policy({"fair": FAIR}).plot()
    assert ea.best_policy({"fair": FAIR}).plot(ax=ax) is ax
    with pytest.raises(ea.InputError, match="other states or actions"):
        ea.best_policy({"another": FAIR}).plot(ax=ax)


def test_a_time_in_evaluations_says_so():
    model = ea.Plus(ea.OneMax(2), size=1)
    time = model.hitting_time(cost="evaluations").starting("1 one")
    assert time.plot().get_xlabel() == "t, in evaluations, with those of the start"
    shown = model.hitting_time(cost="evaluations", count_start=False)._repr_mimebundle_()
    assert "in evaluations, without those of the start" in shown["text/plain"]
