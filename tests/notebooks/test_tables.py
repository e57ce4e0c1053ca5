"""Sweeps and traces as data frames, and a sweep as the table of a paper."""

import json
import math
import shutil
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import eaexact as ea
from eaexact.analysis.sweeps.points import Point
from eaexact.arithmetic.answers import Exact
from eaexact.display import cells
from tests.commands import output, run
from tests.notebooks.kernel import ROOT

COIN = ea.Chain([["1 - p", "p"], [0, 1]], target=1)
SWEEP = "sweep algorithm=bts classes=3 --no-save --workers 1"


def swept(answers, name="n"):
    return ea.Sweep((name,), tuple(Point({name: at}, x) for at, x in answers.items()), "mean")


def test_a_trace_as_a_frame():
    trace = ea.GeneticAlgorithm([1, 3], size=2, start="even").trace([0, 1])
    frame = trace.to_pandas("best", "proportions", worse=lambda state: state[0])
    assert frame.loc[1].to_dict() == {
        "best": 23 / 8,
        "proportions[0]": 0.25,
        "proportions[1]": 0.75,
        "worse": 0.5,
    }
    assert set(frame.dtypes.astype(str)) == {"float64"}
    assert type(trace.to_pandas(exact=True).loc[1, "best"]) is Exact
    assert str(COIN.trace(1).to_pandas().loc[1, "success"]) == "p"


def test_a_simulated_trace_as_a_frame():
    trace = ea.simulate(COIN.at(p="1/2"), runs=50, seed=0).trace([1, 2])
    assert trace.to_pandas().values.tolist() == list(map(list, trace.success))


@pytest.mark.parametrize("number", [Fraction(10**400), Fraction(1, 10**400)])
def test_a_frame_loses_no_number_that_floats_cannot_hold(number):
    assert swept({1: Fraction(1, 3), 2: number}).to_pandas()["mean"][1] == number


def test_a_frame_has_failures_infinities_and_parameters_as_numbers():
    points = [Point({"p": "1/4"}, math.inf), Point({"p": "1/2"}, ea.UNDEFINED)]
    points.append(Point({"p": 2}, error=ea.InputError("no probability")))
    frame = ea.Sweep(("p",), tuple(points)).to_pandas()
    assert frame["p"].tolist() == [0.25, 0.5, 2]
    assert frame["answer"][0] == math.inf and frame["answer"][1:].isna().all()
    assert frame["error"].dropna().to_dict() == {2: "no probability"}
    assert swept({"0011": 1, "1100": 2}, "start").to_pandas()["start"].tolist() == ["0011", "1100"]


def test_a_saved_sweep_of_traces_has_a_row_for_each_generation():
    frame = ea.load_sweep(ROOT / "tests/data/sweeps-v1/command-trace.jsonl").to_pandas()
    assert frame[["size", "generation", "success"]].values.tolist()[0] == [2, 0, 7 / 16]
    assert len(frame) == 2


def test_pandas_is_optional(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    for thing in (swept({1: 1}), COIN.trace(1)):
        with pytest.raises(ea.InputError, match="pip install pandas"):
            thing.to_pandas()


def test_a_quotient_promises_no_more_than_its_answer():
    ball = COIN.at(p="1/3").hitting_time(digits=30).mean
    answers = {1: Fraction(3), 2: Fraction(3), 3: 3.0, 4: ball, 5: math.inf}
    zero, exact, rounded, digits, infinite = swept(answers).divided_by("n*log(n)").answers
    assert zero is ea.UNDEFINED and infinite == math.inf
    assert type(rounded) is float and math.isclose(rounded, 1 / math.log(3), rel_tol=1e-15)
    with mpmath.workdps(60):
        for n, found, least in ((2, exact, 15), (4, digits, 27)):
            assert found.digits >= least
            assert abs(found.to_mpmath() - 3 / (n * mpmath.log(n))) <= mpmath.mpf(str(found.radius))


def test_formulas_and_several_answers_are_divided():
    assert str(swept({2: COIN.hitting_time().mean}).divided_by("n*c", c=3)[2]) == "1/(6*p)"
    found = swept({2: {"generation": [1, 2], "best": [4, 4]}}).divided_by("n*generation")
    assert found[2] == {"generation": [1, 2], "best": [2, 1]}
    assert math.isclose(swept({1100: 1e300}).divided_by("2^n")[1100], 10**300 / 2**1100)


@pytest.mark.parametrize(
    ("answers", "divisor", "cause"),
    [
        ({2: 1}, "bits", "unknown parameter 'bits'"),
        ({2: 1}, "__import__('os').getpid()", "the divisor"),
        ({0: 1}, "log(n)", "n=0"),
        ({"rank": 1}, "n", "no number"),
        ({2: "yes"}, "n", "only numbers"),
        ({2000: 1.0}, "2^n", "range of floats"),
    ],
)
def test_what_cannot_be_divided(answers, divisor, cause):
    with pytest.raises(ea.InputError, match=cause):
        swept(answers).divided_by(divisor)


def test_rounding_shows_no_digit_that_is_not_known():
    ball = COIN.at(p="3/7").hitting_time(digits=5).mean
    table = swept({1: Fraction(1, 3), 2: 1 / 3, 3: ball}).table().rounded(20)
    assert [str(row[1]) for row in table.rows] == ["0." + "3" * 20, "0." + "3" * 12, "2.3333"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_table_with_one_parameter_across_compiles(tmp_path):
    points = [Point({"n_1": n, "k%": k}, Fraction(n, 3)) for n in (1, 2) for k in ("a&b", "\\x")]
    points[-1] = Point(points[-1].at, error=KeyError("\n\\undefined"))
    table = ea.Sweep(("n_1", "k%"), tuple(points)).divided_by("n_1").to_latex(digits=2)
    assert r"n\_1 & k\% = a\&b & k\% = \textbackslash{}x \\" in table
    assert "1 & $0.33$ & $0.33$ \\\\\n2 & $0.33$ &  \\\\" in table
    page = f"\\documentclass{{article}}\\begin{{document}}\n{table}\n\\end{{document}}"
    (tmp_path / "t.tex").write_text(page)
    command = ["pdflatex", "-halt-on-error", "-draftmode", "t"]
    subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)


def test_the_command_crosses_divides_and_rounds():
    line = f"{SWEEP} --over size=3,4 --divide-by size*classes"
    assert "mean & $0.148$ & $0.155$" in output(f"{line} --across size --round 3 --latex")
    found = json.loads(output(f"{line} --json"))
    assert (found["divided_by"], found["rows"][1]["mean"]["value"]) == ("size*classes", "16/103")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--across bits", "--across 'bits'"),
        ("--divide-by bits", "unknown parameter"),
        ("--divide-by 'size*'", "the divisor"),
        ("--round 0", "--round"),
        ("--across size --json", "conflict with JSON"),
    ],
)
def test_the_command_refuses_before_the_work(options, cause):
    status, _, error = run(f"{SWEEP} --over size=1e9 {options}")
    assert status == 2 and cause in error


@pytest.mark.parametrize("scale", [1, -1, Fraction(1, 10**400), 10**60])
@pytest.mark.parametrize("nudge", [0, Fraction(1, 10**90), -Fraction(1, 10**90)])
def test_a_fraction_at_or_near_a_tie_is_rounded_once(scale, nudge):
    for last in range(10):
        number = (Fraction(12345678901005 + 10 * last, 10**13) + nudge) * scale
        nearest = round(number / scale, 12) * scale  # Fraction rounds a tie to the even digit.
        (row,) = swept({1: number}).table().rounded(13).rows
        assert Fraction(str(row[1])) == nearest
        number = (Fraction(1234567890105 + 10 * last, 10**12) + nudge) * scale
        assert Fraction(cells.rounded(number)) == round(number / scale, 11) * scale
    assert f"{Exact(7, 20):.1f} {Exact(203, 200):.2f} {Exact(0):.2f}" == "0.4 1.02 0.00"


def test_a_frame_keeps_standard_errors_bit_strings_and_long_integers():
    points = (Point({"n": 1}, ea.Estimate(2.0, 0.5)), Point({"n": 2}, error=ea.InputError("no")))
    frame = ea.Sweep(("n",), points).to_pandas()
    assert (frame["error"][0], frame["error_"][1]) == (0.5, "no")
    assert swept({"0011": 1, "1100": 2}, "x").to_pandas()["x"].tolist() == ["0011", "1100"]
    medians = [10**17 + 1, math.inf]
    assert swept(dict(enumerate(medians))).to_pandas(exact=True)["mean"].tolist() == medians


def test_a_table_says_what_it_holds():
    series = swept({1: COIN.hitting_time().variance.series("p", 0, terms=1)}).to_latex()
    assert r"1 & $\frac{1}{p^{2}} + O\left(" in series
    assert "or fewer" in swept({1: 1 / 3}).table(digits=20).notes[-1]
    assert "or fewer" not in swept({1: 1 / 3}).table(digits=12).notes[-1]
    halved = swept({1: np.int64(3)}).divided_by("2^-n")
    assert (halved[1], halved.table().notes[0]) == (6, "Each answer is divided by 2^-n.")
    failed = ea.Sweep(("n",), tuple(Point({"n": n}, error=KeyError()) for n in range(12)))
    assert failed.table().notes[-1] == "In all, 12 points failed."


@pytest.mark.parametrize(("options", "cost"), [("", 1), ("--cost bits", 4)])
def test_a_sweep_over_operators_gives_each_its_own_keys(options, cost):
    line = f"sweep algorithm=plus size=1 problem=jump bits=4 gap=2 beta=2 --no-save {options}"
    rows = json.loads(output(f"{line} --over mutation=bit-flip,heavy-tailed --json"))["rows"]
    for row, mutation in zip(rows, (ea.BitFlip(), ea.HeavyTailed(2)), strict=True):
        time = ea.Plus(ea.Jump(4, 2), size=1, mutation=mutation).hitting_time(cost=cost)
        assert Fraction(row["mean"]["value"]) == time.mean
    status, _, error = run(f"{line} --over mutation=bit-flip,one-bit")
    assert status == 2 and "beta does not apply" in error


def test_only_rows_with_fractions_are_made_taller():
    lines = swept({1: Fraction(1, 2), 2: 0.5}).to_latex().splitlines()
    assert [line[0] for line in lines if r"\rule" in line] == ["1"]
