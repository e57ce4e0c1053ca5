"""`eaexact vectors` and `eaexact check`, down to an implementation in JavaScript."""

import json
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import eaexact as ea
from tests.commands import EXAMPLES, run

VERSION_1 = str(Path(__file__).parents[1] / "data" / "vectors-1.json")  # every release must read it
COUNTS = """\
case,outcome,count
selection-1,0,3300
selection-1,1,6700
mutation-1,00,5625
mutation-1,01,1875
mutation-1,10,1875
mutation-1,11,625
crossover-1,10 01,4000
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def vectors(words):
    status, out, _ = run(f"vectors {words}")
    assert status == 0
    Path("vectors.json").write_text(out)
    return json.loads(out)


def check(text, options="", against=VERSION_1):
    Path("observed").write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
    status, out, error = run(f"check {against} observed --json {options}")
    return status, json.loads(out)["checks"] if out else error


def test_vectors_hold_inputs_with_exact_laws_and_answers():
    found = vectors(
        "algorithm=ga problem=onemax bits=2 size=2 crossover=one-point mutation_rate=1/4"
    )
    cases = {case["id"]: case for case in found["cases"]}
    assert found["version"] == 1
    assert cases["selection-1"]["law"]["0"] == {"kind": "exact", "value": "1/3", "float": 1 / 3}
    assert cases["mutation-1"]["law"]["11"]["value"] == "1/16"
    assert list(cases["crossover-1"]["law"]) == ["01 10"]
    assert cases["generation-1"]["law"]["00 00"]["value"] == "81/256"
    assert cases["run-1"]["law"]["0"]["float"] == 7 / 16
    mean = ea.from_keys(found["model"]).hitting_time().mean
    assert Fraction(found["answers"][0]["value"]["value"]) == mean


@pytest.mark.parametrize(
    "words",
    [
        "algorithm=bts size=4 energies=[0,1,2] temperature=2",
        "algorithm=chain matrix=[[1/10,1/10,4/5],[0,1,0],[0,0,1]] start=0 target=[1]",
        "algorithm=plus problem=onemax bits=12 size=1 mutation_rate=log(bits)/bits",
        "algorithm=ga fitness=[1,2] size=3 mutation=[[3/4,1/4],[0,1]] "
        "selection=rank rank_weights=[1,1,2]",
    ],
)
def test_the_vectors_of_any_model_pass_their_own_check(words):
    found = vectors(words)
    rows = [
        {"case": case["id"], "outcome": outcome} | field
        for case in found["cases"]
        for outcome, chance in case["law"].items()
        for field in ({"value": chance["value"]}, {"count": round(10**7 * chance["float"])})
    ]
    rows += [{"case": a["id"], "value": a["value"].get("value", "inf")} for a in found["answers"]]
    status, checks = check(rows, "--all", "vectors.json")
    assert status == 0 and len(checks) == 2 * len(found["cases"]) + 8


def test_parts_that_are_too_large_are_left_out_aloud():
    words = "algorithm=ga problem=needle bits=40 size=20 crossover=uniform"
    status, out, error = run(f"vectors {words}")
    assert status == 0 and "leaving out generation" in error and "crossover-1" in out
    assert run(f"vectors {words} --only run")[0] == 2
    assert "no mutation" in run("vectors algorithm=bts size=4 classes=3 --only mutation")[2]
    assert "give p a value" in run(f"vectors {words} mutation_rate=p")[2]


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        "\ufeff" + COUNTS.replace("\n", "\r\n").replace(",", ";"),
        "Counts from my GA\n\n" + COUNTS.upper().replace(",", " , ") + ",,\n",
        COUNTS.replace(",00,", ",0,").replace(",01,", ",1.0,").replace("10 01", "1  10"),
        COUNTS.replace("1,6700", "1,6000\ncase,outcome,count\nselection-1,1,700.0"),
        "".join(f"{i or ''},{line},note\n" for i, line in enumerate(COUNTS.splitlines())),
        [
            dict(zip(("case", "outcome", "count"), r.split(","), strict=True))
            for r in COUNTS.splitlines()[1:]
        ],
    ],
)
def test_counts_as_people_and_spreadsheets_save_them(text):
    status, checks = check(text)
    assert status == 0
    assert [(c["case"], c["observed"]) for c in checks] == [
        ("selection-1", 10_000),
        ("mutation-1", 10_000),
        ("crossover-1", 4000),
    ]


def test_one_row_for_each_sample_and_outcomes_as_json_lists():
    assert check("case,outcome\n" + "crossover-1,01 10\n" * 200)[0] == 0
    rows = [{"case": "crossover-1", "outcome": [[1, 0], [False, True]], "count": 500}]
    assert check({"version": 1, "observations": rows})[0] == 0


@pytest.mark.parametrize(
    ("text", "options", "fault"),
    [
        (COUNTS.replace("3300", "6700"), "", "its probability is 0.3333"),
        (COUNTS + "crossover-1,00 11,1\n", "", "'00 11' is impossible"),
        ("case,outcome,count\ncrossover-1,01,900\n", "", "has the form of '01 10'"),
        ('case,outcome,count\ncrossover-1,"01,10",900\n', "", "has the form of '01 10'"),
        ("case,outcome,count\nrun-1,0,500\nrun-1,99,500\n", "", "'>11' came 500"),
        ("case,value\ntime-mean,1.69663\n", "", "off by 4.6e-7"),
        ("case,value\ntime-mean,1510000000001/890000000000\n", "", "but it is 151/89"),
        ("case,value\ntime-mean,inf\n", "", "infinite, but it is 1.69"),
        ("case,value\ntime-mean,NaN\n", "--tolerance 1", "undefined"),
        ("case,outcome,value\nselection-1,2,0.1\n", "", "'2' has 0.1"),
        (
            "case,outcome,value\nselection-1,0,1/3\n",
            "",
            "'1' has no value, but its probability is 0.6",
        ),
        ("case,outcome,value\nrun-1,0,0.4375\n", "", "'1' has no value"),
    ],
)
def test_faults(text, options, fault):
    status, checks = check(text, options)
    assert status == 1 and fault in "".join(c["fault"] for c in checks)


def test_computed_numbers():
    assert check("case,value\ntime-mean,1.69663\n", "--tolerance 1e-6")[0] == 0
    assert check("case;value\ntime-mean;1,6966292135\nsuccess-0;43,75%\n")[0] == 0
    halves = "case,outcome,value\ncrossover-1,01 10,1/2\ncrossover-1,10 01,1/2\ntime-mean,,151/89\n"
    assert check(halves)[0] == 0


def test_little_evidence_is_no_pass():
    status, checks = check("case,outcome\nselection-1,1\n")
    assert (status, checks[0]["verdict"]) == (1, "too few")
    vectors("algorithm=plus problem=onemax bits=1 size=1 mutation_rate=1/2")
    assert check("case,outcome,count\nmutation-1,0,10\n", against="vectors.json")[0] == 1
    assert check(COUNTS, "--all")[0] == 1
    assert "not observed" in run(f"check {VERSION_1} observed")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("case,outcome,count\n", "no observation"),
        ("selection-1,0,5\n", "no heading"),
        (COUNTS.replace("count", "cuont"), "did you mean 'count'"),
        (
            COUNTS.replace("selection-1,0", "selction-1,0"),
            "row 1 below the heading: the vectors have no",
        ),
        (COUNTS.replace("3300", "3.300"), "thousands or decimals"),
        (COUNTS.replace("3300", "3,300"), "under no heading"),
        (COUNTS.replace("3300", "-1"), "whole number"),
        (COUNTS.replace("3300", ""), "is empty"),
        (COUNTS.replace(",11,", ",1.1E+11,"), "lost digits"),
        ("case,outcome\nrun-1,>3\n", "before the horizon"),
        ("case,outcome,count\nselection-1,0,0\n", "every count is zero"),
        ("case,value\ntime-mean,1\ntime-mean,2\n", "two values"),
        ("case,value\ntime-mean,n/a\n", "is not a number"),
        ("case,outcome\ntime-mean,1\n", "give its value"),
        ("case,count\nselection-1,5\n", "needs an outcome"),
        ("[{", "not JSON"),
        ([1], "must be a list"),
        ({"version": 2, "observations": []}, "reads version 1"),
    ],
)
def test_bad_observations(text, message):
    status, error = check(text)
    assert status == 2 and message in error


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "reads version 1 and 2"),
        ("eaexact-vectors", "other", "give the vectors file first"),
        ('"law"', '"lw"', "damaged"),
        ('"1/3"', '"1/2"', "not a law"),
        ('"1/3"', '"p"', "not a number"),
    ],
)
def test_bad_vectors(old, new, message):
    Path("changed.json").write_text(Path(VERSION_1).read_text().replace(old, new))
    status, error = check(COUNTS, against="changed.json")
    assert status == 2 and message in error


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_example_passes_and_fails_once_a_fault_is_planted():
    def failures(source):
        Path("ga.js").write_text(source)
        command = ["node", "--random-seed=1", "ga.js", "vectors.json", "1500"]
        counts = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        status, checks = check(counts, "--all", "vectors.json")
        return status, {c["case"].partition("-")[0] for c in checks if c["verdict"] != "pass"}

    folder = EXAMPLES / "javascript"
    vectors(folder / "model.toml")
    source = (folder / "ga.js").read_text()
    assert failures(source) == (0, set())
    status, parts = failures(source.replace("1 + below(a.length - 1)", "1 + below(a.length)"))
    assert status == 1 and "crossover" in parts and not parts & {"selection", "mutation"}
