"""What `--json` writes is read back whole."""

import json
import math
from fractions import Fraction

import pytest
import sympy

import eaexact as ea
from tests.commands import EXAMPLES, output

ONE_PLUS_ONE = "algorithm=plus size=1 problem=onemax"
BTS = "algorithm=bts size=3 energies=[0,1,2]"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "answer.json"


def loaded(line, file, encoding="utf-8"):
    file.write_text(output(f"{line} --json"), encoding)
    return ea.load_answers(file)


def test_a_long_fraction_is_read_and_has_its_float_beside_it(file):
    mean = ea.Plus(ea.OneMax(80), size=1).hitting_time().mean
    assert mean.denominator > 10**4300
    assert loaded(f"time {ONE_PLUS_ONE} bits=80 --exact", file)["mean"] == mean
    assert json.loads(file.read_bytes())["mean"]["float"] == mean.numerator / mean.denominator


@pytest.mark.parametrize("option", ["--exact", "--digits 25", "--float"])
def test_every_number_has_its_float(option):
    mean = json.loads(output(f"time {BTS} temperature=1 {option} --json"))["mean"]
    true = ea.BoltzmannTournament(size=3, energies=[0, 1, 2], temperature=1).hitting_time(digits=20)
    assert mean["float"] == pytest.approx(float(true.mean), rel=1e-14)


def test_a_number_too_large_for_a_float_has_null():
    line = "time algorithm=chain matrix=[[1-10^-400,10^-400],[0,1]] target=1 --json"
    mean = json.loads(output(line))["mean"]
    assert mean == {"kind": "exact", "value": str(10**400), "float": None}


def test_a_ball_holds_the_truth_and_keeps_its_digits(file):
    mean = loaded("time algorithm=bts size=4 classes=3 --digits 30", file)["mean"]
    assert Fraction(192, 103) in mean and 30 <= mean.digits < 40


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_a_windows_shell_redirects_is_read(encoding, file):
    found = loaded(f"time '{EXAMPLES / 'ruin.toml'}' --show mean,probability", file, encoding)
    assert (found["mean"], found["probability"]) == (math.inf, Fraction(4, 19))


@pytest.mark.parametrize("rate", ["E*I/(N+S)", "lambda*pi/π", "exp(-1/T)", "sqrt(x)*log(2)"])
def test_a_formula_is_read_whatever_its_symbols_are_called(rate, file):
    mean = ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip(rate)).hitting_time().mean
    saved = loaded(f"time {ONE_PLUS_ONE} bits=2 mutation_rate={rate}", file)["mean"]
    assert (saved.symbols, saved.domain) == (mean.symbols, mean.domain_text)
    point = {sympy.Symbol(name): sympy.Rational(1, k) for k, name in enumerate(saved.symbols, 2)}
    true = mean.at({str(name): str(value) for name, value in point.items()}, float=True)
    assert float(saved.expr.subs(point)) == pytest.approx(true, rel=1e-12)


def test_a_series_keeps_its_remainder(file):
    saved = loaded(f"time {ONE_PLUS_ONE} bits=1 mutation_rate=N --series N=0", file)["mean"]
    assert (saved.expr, saved.remainder) == (1 / (2 * sympy.Symbol("N")), ("N", 2))


def test_a_formula_of_any_length_is_read_and_never_run():
    p = sympy.Symbol("p")
    text = " - ".join(["9" * 5000, *(f"p**{k}" for k in range(1, 1500))])
    assert ea.SavedFormula(text, ("p",)).expr.subs(p, 1) == 10**5000 - 1500
    with pytest.raises(ea.InputError, match="unknown function"):
        _ = ea.SavedFormula("print(1)", ()).expr


def test_a_document_of_version_0_1_0_is_read(file):
    file.write_bytes(
        b'{"version": 1, "rows": [{"a": {"kind": "infinite", "sign": -1}, "b": {"kind": "undefined"'
        b'}, "c": {"kind": "float", "value": "0.1"}, "d": {"kind": "exact", "value": "-3/2"}}]}'
    )
    row = {"a": -math.inf, "b": ea.UNDEFINED, "c": 0.1, "d": Fraction(-3, 2)}
    assert ea.load_answers(file) == {"version": 1, "rows": [row]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"version": 2}', "version is 2"),
        (b"[]", "version is None"),
        (b'{"version": 1}\n{"at": 1}', "load_sweep"),
        (b'{"version": 1, "mean": {"kind": "exact", "value": "1/0"}}', "damaged"),
        (b'{"version": 1, "mean": {"kind": "ball", "value": "1"}}', "damaged"),
        (None, "cannot read it"),
    ],
)
def test_a_bad_file_is_named(content, message, file):
    if content:
        file.write_bytes(content)
    with pytest.raises(ea.InputError, match=f"answer.json: .*{message}"):
        ea.load_answers(file)
