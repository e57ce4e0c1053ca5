"""The commands: their answers in every style, and one clear message for each mistake."""

import csv
import io
import json
import math
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import eaexact as ea
from eaexact.chains.trace_tables import TRACED
from eaexact.cli.time import SHOWN
from eaexact.display.table import Table
from tests.commands import EXAMPLES, document, output, run

ONEMAX, RUIN = EXAMPLES / "onemax.toml", EXAMPLES / "ruin.toml"
BTS = "algorithm=bts size=4 classes=3"
COIN = "algorithm=chain matrix=[[3/4,1/4],[0,1]] target=1"  # a geometric time
SYMBOLIC = "algorithm=chain matrix=[[1-p,p],[0,1]] target=1"
GA = ea.load_model(ONEMAX)
F = Fraction


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def same(found, expected):
    return sympy.simplify(sympy.sympify(found["value"]) - sympy.sympify(expected)) == 0


def test_moments_quantiles_and_distribution_of_a_geometric_time():
    found = document(
        f"time {COIN} --show mean,Variance --show median,pmf,survival,cdf,conditional-variance "
        "--at 2 --quantile 0.9 --moment 2..3 --conditional-moment 1"
    )
    assert [found[name] for name in ("mean", "variance", "conditional_variance")] == [4, 12, 12]
    assert found["median"] == 3 and found["quantiles"] == [{"level": "0.9", "time": 9}]
    assert found["moments"] == [{"order": 2, "moment": 28}, {"order": 3, "moment": 292}]
    assert found["conditional_moments"] == [{"order": 1, "moment": 4}]
    assert found["distribution"] == [
        {"time": 2, "pmf": F(3, 16), "survival": F(9, 16), "cdf": F(7, 16)}
    ]


def test_a_quantile_that_only_more_precision_can_reach():
    median = document(f"time {SYMBOLIC} p=1e-100 --show median")["median"]
    p = sympy.Rational(1, 10**100)
    assert median == int((sympy.log(2) / -sympy.log(1 - p)).evalf(150)) + 1


def test_an_infinite_mean_is_explained():
    found = document(f"time {RUIN}")
    assert found["mean"] == {"kind": "infinite"}
    assert (found["probability"], found["conditional_mean"]) == (F(4, 19), F(50, 19))
    assert "probability" not in document(f"time {RUIN} --show mean")


def test_states_and_laws():
    states = document(f"time {RUIN} --from all --show probability,conditional_mean")["states"]
    assert [row["probability"] for row in states] == [0, F(4, 19), F(10, 19), 1]
    assert states[0]["conditional_mean"] == {"kind": "undefined"}
    found = document(f"time {RUIN} --from 2 --show absorption,visits,stationary")
    assert found["absorption"] == [{"state": 3, "probability": F(10, 19)}]
    assert [row["visits"] for row in found["visits"]] == [
        {"kind": "infinite"},
        F(15, 19),
        F(25, 19),
    ]
    assert [row["probability"] for row in found["stationary"]] == [F(9, 19), F(10, 19)]
    for state in ("0/1/1/0", "[0,1,1,0]"):
        assert (
            document(f"time {ONEMAX} --from {state}")["mean"] == GA.hitting_time().means[0, 1, 1, 0]
        )


def test_units_and_fixed_targets():
    mean = GA.hitting_time().mean
    for option, time, unit in [
        ("--evaluations", 2 + 2 * mean, "with those of the start"),
        ("--evaluations --no-count-start", 2 * mean, "without those of the start"),
        ("--cost 1/3", mean / 3, "costs 1/3"),
        ("--fitness 1", 1 / (1 - F(2, 3) ** 6), "generations"),
    ]:
        found = document(f"time {ONEMAX} {option}")
        assert found["mean"] == time and unit in found["unit"]


@pytest.mark.parametrize(
    ("question", "arithmetic"),
    [
        (f"time {BTS}", "exact"),
        (f"time {BTS} --digits 25", "25 certified digits"),
        (f"time {BTS} --float", "floats"),
        (f"time {EXAMPLES / 'boltzmann.json'}", "15 certified digits"),
        (f"trace {ONEMAX} --at 10^6", "15 certified digits"),
        (f"time {ONEMAX} mutation_rate=log(2)/bits", "30 certified digits"),
        ("trace algorithm=ga problem=onemax bits=12 size=5 --at 2", "floats"),
    ],
)
def test_the_arithmetic_is_chosen_and_named(question, arithmetic):
    assert f"Arithmetic: {arithmetic}. State space: populations of" in output(question)


def test_every_style_names_the_arithmetic_and_the_space():
    for style in ("", "--json", "--csv", "--latex"):
        _, out, err = run(f"time {BTS} --float {style}")
        assert "floats" in out + err and "up to permutation" in out + err
    assert "up to permutation" not in output(f"time {BTS} --show visits")


def test_a_long_fraction_is_marked_if_rounded_and_whole_if_asked_for():
    question = f"time {COIN} --at 10000 --show survival"
    assert f"≈{sympy.N(sympy.Rational(3, 4) ** 10000, 12)!s}" in output(question)
    for option in ("--exact", "--csv", "--json"):
        assert str(
            ea.Chain([["3/4", "1/4"], [0, 1]], 0, 1).hitting_time().survival(10000)
        ) in output(f"{question} {option}")


def test_formulas_and_their_limits():
    mean = document(f"time {SYMBOLIC}")["mean"]
    assert mean == {"kind": "formula", "value": "1/p", "symbols": ["p"], "domain": "0 < p < 1"}
    assert "Formulas hold where 0 < p < 1." in output(f"time {SYMBOLIC}")
    assert document(f"time {SYMBOLIC} p=0")["mean"] == {"kind": "infinite"}
    assert document(f"time {SYMBOLIC} --limit p=1-")["mean"] == 1
    assert same(document(f"time {SYMBOLIC} --derivative p")["mean"], "-1/p**2")
    falling = document(f"time {SYMBOLIC} --derivative p --limit p=0")["mean"]
    assert falling == {"kind": "infinite", "sign": -1}
    cooling = "algorithm=bts size=4 energies=[0,1,2] temperature=T"
    assert document(f"time {cooling} --limit T=inf")["mean"] == F(192, 103)


def test_series_are_not_passed_off_as_formulas():
    series = document(f"time {SYMBOLIC} --series p=1 --terms 2")["mean"]
    assert series["kind"] == "series" and same(series, "2 - p")
    assert series["remainder"] == {"small": "1 - p", "order": 2}
    leading = document(f"time {SYMBOLIC} --show variance --leading p=0")["variance"]
    assert leading["kind"] == "series" and same(leading, "1/p**2")
    assert "O(" in output(f"time {SYMBOLIC} --series p=1 --csv")


def test_generating_function():
    found = document(f"time {COIN} --show generating_function")["generating_function"]
    assert same(found, "z/(4 - 3*z)")


def test_a_formula_as_python():
    functions = {}
    exec(output(f"time {SYMBOLIC} --show mean,cdf --at 2 --python"), functions)
    assert (functions["mean"](F(1, 4)), functions["cdf_2"](F(1, 4))) == (4, F(7, 16))


def test_a_long_formula_is_summarised_and_saved(tmp_path):
    screen = output(f"time {ONEMAX} mutation_rate=p --show variance")
    (saved,) = tmp_path.iterdir()
    assert saved.name in screen and "degree" in screen and len(screen) < 600
    whole = next(line for line in saved.read_text().splitlines() if line.startswith("variance"))
    value = sympy.sympify(whole.removeprefix("variance")).subs("p", sympy.Rational(1, 3))
    assert value == GA.hitting_time().variance


def test_trace():
    found = document(f"trace {ONEMAX} --at 0..4:2,1 --show success,proportions,law")["generations"]
    assert [row["generation"] for row in found] == [0, 2, 4, 1]
    assert found[3]["success"] == 1 - F(26, 27) ** 2
    assert found[3]["proportions"] == [F(8, 27), F(4, 9), F(2, 9), F(1, 27)]
    assert found[0]["law"] == {"2/0/0/0": 1}
    rows = list(csv.DictReader(io.StringIO(output(f"trace {ONEMAX} --show best,pressure --csv"))))
    assert F(rows[3]["best"]) == GA.trace(3).best and rows[0]["pressure[1]"] == "undefined"


@pytest.mark.parametrize("arithmetic", ["--exact", "--float", "mutation_rate=p"])
def test_an_approximation_says_so_and_shows_its_error(arithmetic):
    question = f"trace {ONEMAX} size=3 bits=2 --order 0 --at 2 --show success --against exact"
    assert "approximation of order 0, not the exact model" in output(f"{question} {arithmetic}")
    (row,) = document(f"{question} {arithmetic}")["generations"]
    value, truth, error = (side["success"] for side in (row, row["exact"], row["error"]))
    if arithmetic.startswith("--"):
        assert truth == pytest.approx(1 - F(3, 4) ** 6) and error == pytest.approx(
            value - truth, abs=1e-11
        )
    else:
        assert same(error, f"{value['value']} - ({truth['value']})") and error["value"] != "0"


def test_the_infinite_population():
    words = "algorithm=ga size=2 fitness=[1,3] --infinite"
    found = document(f"trace {words} --at 2 --against simulation --seed 1 --runs 50")
    assert "not the exact model" in found["approximation"] and found["seed"] == 1
    assert found["generations"][0]["proportions"] == [F(1, 10), F(9, 10)]
    assert sum(found["generations"][0]["simulated"]["proportions"]) == pytest.approx(1, abs=0.01)


def test_fixed_points():
    found = document("trace algorithm=ga size=2 fitness=[1,3] --infinite --fixed-points")
    points = {tuple(p["proportions"]): p["stable"] for p in found["fixed_points"]}
    assert points == {(0, 1): True, (1, 0): False} and not found["complete"]
    words = "algorithm=ga size=2 fitness=[1,2] bits=1 mutation_rate=1/4 --infinite --fixed-points"
    share = sympy.N((1 + sympy.sqrt(17)) / 8, 9)
    assert str(share)[:-1] in (text := output(f"trace {words}")) and "There is no other." in text


def test_matrix():
    bts = ea.BoltzmannTournament(size=4, classes=3)
    found = document(f"matrix {BTS}")
    assert found["states"][:2] == ["0/0/4", "0/1/3"] and len(found["targets"]) == 12
    assert [sum(row.values()) for row in found["rows"]] == [1] * 15
    row = document(f"matrix {BTS} --from 1/1/2")["row"]
    assert row == found["rows"][found["states"].index("1/1/2")]
    entry = document(f"matrix {BTS} --from 1/1/2 --to 0/0/4")["probability"]
    assert entry == row["0/0/4"] == bts.transition((1, 1, 2), (0, 0, 4))
    states = document(f"matrix {BTS} --states")["states"]
    assert {"state": "2/1/1", "start": 1, "target": False} in states


def test_one_entry_of_a_matrix_that_could_not_be_built():
    words = "algorithm=ga size=1000 fitness=[1,1,1,1] --from 500/500/0/0 --to 500/500/0/0"
    assert document(f"matrix {words}")["probability"] == F(math.comb(1000, 500), 2**1000)


def test_general_entries():
    entry = document("matrix algorithm=ga size=2 fitness=[1,f] optima=1 --general")["probability"]
    assert entry["symbols"] == ["f", "y0", "y1", "z0", "z1"]
    counts = dict.fromkeys(entry["symbols"][1:], 1)
    assert sympy.sympify(entry["value"]).subs(counts) == sympy.sympify("2*f/(1 + f)**2")
    huge = document(f"matrix {ONEMAX} size=1e9 --general")["probability"]
    assert "factorial(1000000000)" in huge["value"]
    advance = document(f"matrix {BTS} --general")["advance"]
    assert same(advance[0][0], "1/2")


def test_simulate():
    found = document(f"simulate {COIN} --runs 400 --seed 7 --show mean,variance")
    assert found == document(f"simulate {COIN} --runs 400 --seed 7 --show mean,variance")
    assert (found["mean"]["model"], found["variance"]["model"], found["unfinished"]) == (4, 12, 0)
    assert abs(found["mean"]["simulated"] - 4) < 3 * found["mean"]["standard_error"] < 0.7
    unseeded = document(f"simulate {COIN} --runs 50")
    assert unseeded == document(f"simulate {COIN} --runs 50 --seed {unseeded['seed']}")
    (row,) = document(f"simulate {COIN} --at 2 --seed 1 --no-model")["generations"]
    assert "success" not in row and row["simulated"]["success"] == pytest.approx(7 / 16, abs=0.05)


def test_capped_runs_are_never_averaged_as_if_they_had_arrived():
    question = f"simulate {COIN} --cap 2 --seed 1"
    found = document(question)
    assert found["mean"]["simulated"] is None and found["unfinished"] > 500
    assert (found["arrived"]["model"], found["capped_mean"]["model"]) == (F(7, 16), F(7, 4))
    assert abs(found["capped_mean"]["deviation"]) < 3
    assert "the mean cannot be estimated" in output(question)
    assert document(f"simulate {RUIN} --runs 20")["mean"]["model"] == {"kind": "infinite"}


def test_simulate_goes_on_where_the_model_cannot():
    words = "algorithm=plus size=2 problem=onemax bits=64 crossover=one-point --fitness 40 --runs 3"
    assert "The model's answer is left out" in output(f"simulate {words}")


@pytest.mark.parametrize(
    "question",
    [
        f"time {RUIN}",
        f"time {SYMBOLIC} --show mean,variance --over p=0..1/2",
        f"trace {ONEMAX} --order 0 --at 0..3 --show best,pressure --against exact",
        f"simulate {ONEMAX} --runs 20",
        f"matrix {RUIN}",
    ],
)
def test_pictures(question, tmp_path):
    output(f"{question} --plot picture.svg")
    assert (tmp_path / "picture.svg").read_text().count("<path") > 10


def test_output_goes_to_a_file_whole(tmp_path):
    assert output(f"time {BTS} --json -o answer.json") == ""
    assert json.loads((tmp_path / "answer.json").read_text())["mean"]["value"] == "192/103"
    assert run(f"time {BTS} size=0 -o answer.json")[0] == 2
    assert [file.name for file in tmp_path.iterdir()] == ["answer.json"]
    assert "192/103" in (tmp_path / "answer.json").read_text()


def test_labels_stay_text():
    table = Table(["a_b", "=1+1"], [[r"\input{x} 50% λ", F(-1, 2)]])
    assert table.to_csv().splitlines() == ["a_b,'=1+1", r"\input{x} 50% λ,-1/2"]
    assert r"\textbackslash{}input\{x\} 50\% $\lambda$ & $-\frac{1}{2}$" in table.to_latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    questions = [
        f"time {RUIN} --from all --show mean,conditional_mean",
        f"time {ONEMAX} bits=1 mutation_rate=λ*my_rate",
        f"time {SYMBOLIC} --series p=1",
        f"time {COIN} --at 99 --show survival --digits 9",
        f"trace {ONEMAX} --order 0 --at 0..2 --show best,pressure --against exact --digits 5",
        f"matrix {BTS} --general",
        f"simulate {RUIN} --runs 9",
    ]
    body = "\n".join(output(f"{question} --latex") for question in questions)
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "t"],
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-800:]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("tiem", "did you mean 'time'"),
        ("time", "give a model"),
        (f"time {BTS} --flaot", "did you mean '--float'"),
        (f"time {BTS} --float --exact", "not allowed with"),
        (f"time {BTS} --show varaince", "did you mean 'variance'"),
        (f"time {BTS} --show cdf", "needs times"),
        (f"time {BTS} --at 5..2", "the end of --at"),
        (f"time {BTS} --at 1,000", "thousands"),
        (f"time {BTS} --at 10-5", "two points: 10..5"),
        (f"time {BTS} --quantile 0.5 --quantile 0.9", "--quantile is given twice"),
        (f"time {BTS} -o a.png --plot a.png", "name two files"),
        (f"sweep {ONEMAX} --over size=4-36", "two points: 4..36"),
        (f"sweep {ONEMAX} --over mutation_rate=0,05", "decimal mark"),
        (f"sweep {ONEMAX} sise=2 --over bits=1..1000", "did you mean 'size'"),
        *[
            (f"{command} algorithm=chain matrix=[[1]]", "target is missing")
            for command in ("time", "simulate", "trace --show success")
        ],
        (f"time {BTS} --quantile 0,9", "with a point"),
        (f"time {BTS} --from 1/1/1", "has 3 members, but size is 4"),
        (f"time {BTS} --from all --show median", "name one state"),
        (f"time {BTS} --evaluations", "makes no evaluations"),
        (f"time {BTS} --fitness 2", "no fitness"),
        (f"time {BTS} --no-count-start", "needs --evaluations"),
        (f"time {BTS} --limit p=0", "needs a model with a symbol"),
        (f"time {BTS} --python", "this answer is none"),
        (f"time {BTS} --plot a.bmp", ".png, .pdf or .svg"),
        (f"time {BTS} -o nowhere/a.txt", "there is no folder nowhere"),
        (f"time {BTS} --max-seconds 0", "must be positive"),
        (f"time {SYMBOLIC} --float", "symbol p"),
        (f"time {SYMBOLIC} --limit q=0", "unknown symbol"),
        (f"time {SYMBOLIC} --limit p", "written as p=0"),
        (f"time {SYMBOLIC} --terms 2", "needs --series"),
        (f"time {ONEMAX} mutation_rate=a*b --plot a.png", "all but one of a, b"),
        (f"trace {BTS} --show best", "has success, proportions, law"),
        (f"trace {BTS} --absorb", "--absorb needs"),
        (f"trace {ONEMAX} --infinite --show success", "this model has none"),
        (f"trace {ONEMAX} --against exact", "needs --order or --infinite"),
        (f"trace {ONEMAX} --seed 1", "need --against simulation"),
        (f"trace {ONEMAX} --fixed-points", "needs --infinite"),
        (f"matrix {BTS} --to 4/0/0", "needs --from"),
        (f"matrix {BTS} --states --format drn", "conflict"),
        (f"matrix {RUIN} --general", "algorithm=ga and algorithm=bts"),
        (f"simulate {SYMBOLIC}", "give p a value"),
        (f"simulate {BTS} --show success", "needs generations"),
        (f"simulate {BTS} --at 3 --cap 9", "do not apply"),
        *[
            (f"{command} {ONEMAX} {words}", "past the limit")
            for command in ("time", "trace", "matrix")
            for words in ("size=1e9", "bits=64 crossover=uniform")
        ],
        pytest.param(
            f"trace {ONEMAX} size=1e9 --order 1",
            "8 GB: ask a smaller question, or raise",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="floats may round otherwise"),
        ),
        ("time algorithm=bts size=1000 classes=1000", "over 1e300 states"),
        (f"time {ONEMAX} algorithm=plus bits=500 offspring=10000", "past the limit"),
        (f"matrix {ONEMAX} selection=tournament tournament_size=1000 --general", "degree 1,000"),
        (f"simulate {ONEMAX} bits=64 crossover=uniform --at 1 --show law", "every type"),
        (f"simulate {ONEMAX} problem=binval bits=2000 --at 1 --no-model", "past their range"),
        (f"simulate {ONEMAX} problem=binval bits=900 --at 1 --no-model", "past their range"),
        *[(f"simulate {COIN} --cost 1e{power}", "past their range") for power in (400, -400)],
        (f"simulate {ONEMAX} size=1e9", "past the limit"),
        (f"time {BTS} --digits 1e9", "from 1 to 100,000"),
        (f"time {ONEMAX} mutation_rate=10^10^10", "at most 120,000 digits"),
        (f"time {ONEMAX} mutation_rate={'(' * 1000}1{')' * 1000}", "more than"),
        (f"trace {ONEMAX} --at 10^6 --exact", "ask for digits or floats"),
        (f"trace {ONEMAX} --at 0..10^9", "ask for fewer"),
        (f"trace {ONEMAX} size=5 --order 2 --at 100 --exact", "ask for digits or floats"),
    ],
    ids=lambda case: case[-24:],
)
def test_one_clear_message(question, message, tmp_path):
    status, out, err = run(question)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert not list(tmp_path.iterdir())


def test_a_chain_with_no_target_answers_what_needs_none():
    swap = "algorithm=chain matrix=[[0,1],[1,0]]"
    assert document(f"trace {swap} --at 1")["generations"] == [{"generation": 1, "law": {"1": 1}}]
    assert document(f"time {swap} --show stationary")["stationary"][0]["probability"] == F(1, 2)


def test_output_never_replaces_an_input_or_a_sweeps_results(tmp_path):
    (tmp_path / "f.csv").write_text("1\n2\n")
    (tmp_path / "m.toml").write_text('algorithm = "ga"\nsize = 1\nfitness = "f.csv"')
    output("sweep m.toml --over size=1 --save kept.txt")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for file in before:
        status, _, err = run(f"time m.toml -o {file}")
        assert status == 2 and "name another file" in err
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("name", "option"), [("a.csv", "--csv"), ("a.JSON", "--json"), ("a.tex", "--latex")]
)
def test_the_name_of_the_output_chooses_its_style(tmp_path, name, option):
    output(f"time {BTS} -o {name}")
    assert (tmp_path / name).read_text() == output(f"time {BTS} {option}")


MODELS = [
    *(
        f"{ONEMAX} bits=2 {words}"
        for words in ("", "mutation_rate=p", "mutation_rate=0", "start=2/0/0")
    ),
    *(f"{ONEMAX} bits=2 {words}" for words in ("crossover=uniform size=1", "target_fitness=9")),
    *(f"algorithm=bts size=3 energies=[0,1,2] temperature={heat}" for heat in ("T", 2, "inf")),
    *(f"algorithm={name} size=1 bits=2 problem=leadingones" for name in ("plus", "comma")),
    *("algorithm=steady-state size=2 fitness=[1,r] remaining=1", "algorithm=chain matrix=[[1]]"),
    *(RUIN, SYMBOLIC, f"{SYMBOLIC} p=1e-400", f"{SYMBOLIC} p=log(2)", f"{COIN} start=1"),
]
STYLES = ["--json", "--csv", "--latex", "--exact", "--float", "--digits 3"]
CLOCKS = ["--evaluations", "--cost 1/2", "--cost c", "--fitness 1"]
OPTIONS = {
    "time": [
        *(f"--show {name}" for name in SHOWN),
        *("--at 0..2", "--quantile 0.5,1", "--moment 2", "--from all", "--from 0", "--from 1/1/0"),
        *("--limit p=0", "--limit T=0", "--series p=1", "--series T=inf", "--leading p=0"),
        *("--derivative p", "--python", *CLOCKS),
    ],
    "trace": [
        *(f"--at 0..2 --show {name}" for name in TRACED),
        *("--absorb", "--order 0 --at 1", "--order 0 --against exact --at 1", "--fitness 1"),
        *("--infinite --at 2 --against exact", "--against simulation --runs 3"),
    ],
    "matrix": [
        "--states",
        "--general",
        "--from 0",
        "--from 1/1/0",
        "--format prism",
        "--format drn",
    ],
    "simulate --runs 3 --cap 5": ["--show variance", "--no-model", *CLOCKS],
    "simulate --runs 3 --at 1,2": [*(f"--show {name}" for name in TRACED), "--no-model"],
}


@settings(max_examples=3 * settings.default.max_examples)
@given(st.data())
def test_any_options_give_an_answer_or_one_message(data):
    command, model = (data.draw(st.sampled_from(list(choices))) for choices in (OPTIONS, MODELS))
    options = data.draw(st.lists(st.sampled_from(OPTIONS[command]), max_size=2))
    options += data.draw(st.lists(st.sampled_from(STYLES), max_size=2))
    status, out, err = run(f"{command} {model} {' '.join(options)} --max-seconds 0.3")
    assert (status, bool(out)) == (0, True) or (status, out, err.count("\n")) == (2, "", 1)
