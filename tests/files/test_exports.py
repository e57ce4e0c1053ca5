"""Exported chains give the same answers in Storm, and when they are read back."""

import csv
import io
import math
import re
from fractions import Fraction

import pytest

import eaexact as ea
from eaexact.files.model_file import keys_of_words
from tests.commands import EXAMPLES, document, output, run

ONEMAX = f"{EXAMPLES / 'onemax.toml'}"
PLUS = "algorithm=plus size=1 problem=onemax bits=3"
BTS = "algorithm=bts size=3 energies=[0,1,2]"


def model_of(words):
    return ea.from_keys(keys_of_words(words.split()))


@pytest.fixture
def storm():
    return pytest.importorskip("stormpy")


def storm_answer(storm, words, kind, folder, numbers, query='R=? [F "target"]'):
    """What Storm finds in the export, working in these numbers."""
    file = str(folder / f"chain.{kind}")
    output(f"matrix {words} --format {kind} --output {file}")
    if kind == "prism":
        chain = storm.build_model[numbers](storm.parse_prism_program(file))
    else:
        chain = storm.build_model_from_drn[numbers](file)
    (initial,), (formula,) = chain.initial_states, storm.parse_properties(query)
    return storm.model_checking(chain, formula).get_value(initial)


@pytest.mark.parametrize("kind", ["prism", "drn"])
@pytest.mark.parametrize(
    "words",
    [ONEMAX, f"{ONEMAX} start=uniform mutation_rate=0.0123", "algorithm=bts size=5 classes=3"],
    ids=["one start", "drawn start and long integers", "bts"],
)
def test_storm_finds_the_same_mean(storm, words, kind, tmp_path):
    mean = storm_answer(storm, words, kind, tmp_path, storm.Rational)
    assert Fraction(str(mean)) == model_of(words).hitting_time().mean


@pytest.mark.parametrize("kind", ["prism", "drn"])
def test_storm_finds_the_same_chance_of_arrival(storm, kind, tmp_path):
    query = 'P=? [F "target"]'
    chance = storm_answer(storm, EXAMPLES / "ruin.toml", kind, tmp_path, storm.Rational, query)
    assert Fraction(str(chance)) == Fraction(4, 19)


@pytest.mark.parametrize("kind", ["prism", "drn"])
@pytest.mark.parametrize(
    ("words", "exported", "values"),
    [
        (f"{PLUS} mutation_rate=p", {"p": "2/7"}, {"p": "2/7"}),
        (f"{PLUS} mutation_rate=p/123456789", {"p": "2/7"}, {"p": "2/7"}),
        (
            "algorithm=chain matrix=[[1/3,2/3,0],[1-q^2,0,q^2],[0,0,1]] target=2",
            {"q": "1/5"},
            {"q": "1/5"},
        ),
        (f"{PLUS} mutation_rate=rate*λ", {"rate_": "1/2", "w": "1/3"}, {"rate": "1/2", "λ": "1/3"}),
        ("algorithm=bts size=3 weights=[1,s,P]", {"s_": "2", "P_": "5"}, {"s": 2, "P": 5}),
        (f"{PLUS} mutation_rate=(c+2)/5", {"c": "-1/2"}, {"c": "-1/2"}),
        (f"{PLUS} mutation_rate=c-2", {"c": "7/3"}, {"c": "7/3"}),
        (f"{BTS} temperature=T", {"w": "1/3"}, {"T": "1/log(3)"}),
    ],
)
def test_storm_finds_the_same_formula(storm, words, exported, values, kind, tmp_path):
    mean = storm_answer(storm, words, kind, tmp_path, storm.RationalFunction)
    parameters, number = mean.gather_variables(), storm.RationalFunctionCoefficient
    assert {parameter.name for parameter in parameters} == exported.keys()
    value = mean.evaluate({p: number(exported[p.name]) for p in parameters})
    assert Fraction(str(value)) in model_of(words).at(values).hitting_time(digits=40).mean


@pytest.mark.parametrize("kind", ["prism", "drn"])
@pytest.mark.parametrize("option", ["--float", "--digits 20"])
def test_storm_reads_decimals(storm, option, kind, tmp_path):
    words = f"{BTS} temperature=0.1"
    mean = storm_answer(storm, f"{words} {option}", kind, tmp_path, float)
    assert "Entries: exact" not in (tmp_path / f"chain.{kind}").read_text()
    assert mean == pytest.approx(model_of(words).hitting_time(float=True).mean, rel=1e-5)


def test_a_csv_matrix_is_read_back(tmp_path):
    output(f"matrix {ONEMAX} --format csv -o {tmp_path / 'p.csv'}")
    found = document(f"matrix {ONEMAX}")
    targets = ",".join(str(found["states"].index(state)) for state in found["targets"])
    start = found["states"].index("2/0/0/0")
    again = f"algorithm=chain matrix={tmp_path / 'p.csv'} start={start} target=[{targets}]"
    assert document(f"time {again}")["mean"] == model_of(ONEMAX).hitting_time().mean


def test_a_csv_matrix_holds_formulas():
    import sympy

    words = f"{PLUS} mutation_rate=p"
    rows = list(csv.reader(io.StringIO(output(f"matrix {words} --format csv"))))
    written = sympy.Matrix([row[1:] for row in rows[1:]])
    assert (written - model_of(words).matrix().to_sympy()).expand().is_zero_matrix


def entries_of(prism):
    """The text of each probability, in a list for each state."""
    commands = re.findall(r"-> (.*);", prism)
    return [re.split(r":\(s'=\d+\)(?: \+ )?", command)[:-1] for command in commands]


def in_doubles(entry, **values):
    """As PRISM and Storm compute it unless they are asked to be exact."""
    return eval(entry, values)


@pytest.mark.parametrize(
    ("rate", "name", "value"), [("p", "p", "0.3"), ("p", "p", "0.99"), ("c/bits", "c", "20")]
)
def test_entries_do_not_cancel_in_doubles_and_have_no_powers(rate, name, value):
    words = f"algorithm=plus size=1 problem=onemax bits=30 mutation_rate={rate}"
    prism = output(f"matrix {words} --format prism")
    assert "pow" not in prism and "^" not in prism
    rows = model_of(f"{words} {name}={value}").matrix().rows
    for entries, row in zip(entries_of(prism), rows, strict=False):
        found = [in_doubles(entry, **{name: float(value)}) for entry in entries]
        assert sorted(found) == pytest.approx(sorted(map(float, row.values())), rel=1e-12, abs=0)


@pytest.mark.parametrize("kind", ["prism", "drn"])
@pytest.mark.parametrize("exactly", [True, False])
@pytest.mark.parametrize("rate", ["1/3+7^-130", "3e-104"], ids=["long", "subnormal cube"])
def test_fractions_past_the_range_of_doubles_are_read(storm, rate, exactly, kind, tmp_path):
    words = f"{PLUS} mutation_rate={rate}"
    numbers = storm.Rational if exactly else float
    chance = storm_answer(storm, words, kind, tmp_path, numbers, 'P=? [F<=3 "target"]')
    true = model_of(words).hitting_time().cdf(2)  # The first step draws the start.
    assert Fraction(str(chance)) == true if exactly else chance == pytest.approx(float(true))


def test_every_number_for_prism_is_a_finite_double():
    prism = output(f"matrix {PLUS} mutation_rate=1/3+7^-130 --format prism")
    assert all(math.isfinite(float(number)) for number in re.findall(r"\d+\.?\d*", prism))
    for entries in entries_of(prism):
        assert sum(map(in_doubles, entries)) == pytest.approx(1, rel=1e-14)


def test_a_coefficient_past_the_range_of_doubles_is_refused():
    status, _, error = run("matrix algorithm=bts size=3 weights=[1,10^400*a,1] --format prism")
    assert status == 2 and "--format drn" in error


@pytest.mark.parametrize(
    "name", ["minmax", "maxmin", "minmin", "maxmax", "atLeastOneOf", "atMostOneOf", "exactlyOneOf"]
)
def test_a_keyword_is_renamed(storm, name, tmp_path):
    words = f"{PLUS} mutation_rate={name}"
    mean = storm_answer(storm, words, "prism", tmp_path, storm.RationalFunction)
    assert [parameter.name for parameter in mean.gather_variables()] == [name + "_"]
