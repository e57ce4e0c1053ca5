"""Vectors for one operator, and the variant that `check` names."""

import json
import math
import random
import shlex
from functools import partial
from pathlib import Path

import pytest

import eaexact as ea
from eaexact import testing
from eaexact.testing import check_vectors, law_of, write_vectors
from tests.commands import run
from tests.testing.plain_operators import flip, one_point, ranked, universal
from tests.testing.test_vectors import VERSION_1

RUNS = 10_000


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(words):
    status, _, error = run(f"vectors {words} -o vectors.json")
    assert status == 0, error
    return json.loads(Path("vectors.json").read_text())


def observe(program, vectors="vectors.json", only=None):
    """Seeded counts from a program that takes a case's input by name, and gives lists."""
    source = random.Random(0)
    rows = []
    for case in json.loads(Path(vectors).read_text())["cases"]:
        if only in (None, case["operator"]):
            law = law_of(partial(program, **case["input"]))
            drawn = source.choices(range(len(law)), list(map(float, law.values())), k=RUNS)
            for number, outcome in enumerate(law):
                rows.append({"case": case["id"], "outcome": outcome, "count": drawn.count(number)})
    Path("observed.json").write_text(json.dumps(rows))
    return check_vectors(vectors, "observed.json")


def two_point(draw_cuts):
    def program(parents, rate):
        a, b = parents
        if random.random() < rate["float"]:
            for cut in draw_cuts(len(a)):
                a, b = a[:cut] + b[cut:], b[:cut] + a[cut:]
        return a, b

    return program


def one_after_the_other(bits):
    first = random.randrange(1, bits - 1)
    return first, random.randrange(first + 1, bits)


@pytest.mark.parametrize(
    "words",
    ["crossover=two-point", "algorithm=ga problem=onemax bits=3 size=2 crossover=two-point"],
)
def test_a_two_point_crossover_that_is_right_on_three_bits_alone_fails(words):
    bits = {case["id"]: case.get("bits") for case in written(words)["cases"]}
    assert observe(two_point(lambda n: random.sample(range(1, n), 2)), only="crossover")
    report = observe(two_point(one_after_the_other), only="crossover")
    assert {bits[check.case] for check in report.checks if check.fault} == {4, 5}
    assert not report and not report.variants


def test_check_names_the_variant_and_its_vectors_pass():
    program = two_point(lambda n: random.sample(range(1, n + 1), 2))
    written("'TwoPoint(rate=0.8)'")
    observe(program)
    status, out, _ = run("check vectors.json observed.json")
    name = "two-point crossover that may cut at the start, at rate 4/5"
    name += " (a cut at the end would look the same)"
    assert status == 1 and f"The crossover follows: {name}." in " ".join(out.split())
    variant = json.loads(run("check vectors.json observed.json --json")[1])["variants"]["crossover"]
    assert variant == {"name": name, "reference": 'Cuts(rate="4/5", points=2, start=True)'}
    written(shlex.quote(variant["reference"]))
    assert observe(program)


def swapped(parent, rate):
    order = list(parent)
    i, j = (random.randrange(len(order)) for _ in "ij")
    order[i], order[j] = order[j], order[i]
    return order


@pytest.mark.parametrize(
    ("reference", "program", "name"),
    [
        (
            ea.Tournament(2),
            lambda fitness, count: ranked(fitness, count),
            "linear rank selection, ties by position (last wins)",
        ),
        (
            ea.BitFlip("1/4"),
            lambda parent, rate: flip(map(int, parent), 0.25 * (random.random() < 0.7)),
            "bit flip at rate 1/4, on each individual with probability 7/10",
        ),
        (
            ea.BitFlip("1/4"),
            lambda parent, rate: flip(map(int, parent), 0.03),
            "bit flip at rate 3/100",
        ),
        (testing.Swap(), swapped, "swap with two independent places"),
        (ea.OnePoint(), lambda parents, rate: one_point(*parents)[0], None),
    ],
)
def test_variants(reference, program, name):
    write_vectors(reference, "vectors.json", sizes=[3, 4])
    report = observe(program)
    assert not report and [v.name for v in report.variants.values()] == [name] * bool(name)


def tournament(size):
    def program(fitness, count):
        hands = [random.choices(range(len(fitness)), k=size) for _ in range(count)]
        return [max(hand, key=fitness.__getitem__) for hand in hands]

    return program


def test_rank_weights_are_not_preferred_for_leaving_cases_out():
    write_vectors(ea.Tournament(2), "vectors.json", [[1, 2], [3, 1, 2], [1, 2, 2, 4]], count=1)
    assert observe(tournament(3)).variants["selection"].reference == ea.Tournament(3)


@pytest.mark.parametrize(
    ("reference", "inputs", "failure"),
    [
        (ea.TwoPoint(), [("000", "111"), ("0000", "1111")], "crossover-2,0001 1110,3"),
        (ea.Tournament(2), [[1, 2, 3], [1, 2, 3, 4]], "selection-2,7,5000"),
    ],
)
def test_no_variant_is_named_that_leaves_the_failure_unexplained(reference, inputs, failure):
    write_vectors(reference, "vectors.json", inputs)
    case = json.loads(Path("vectors.json").read_text())["cases"][0]
    rows = [f"{case['id']},{text},{round(p['float'] * RUNS)}" for text, p in case["law"].items()]
    Path("observed.csv").write_text("\n".join(["case,outcome,count", *rows, failure]))
    report = check_vectors("vectors.json", "observed.csv")
    assert [check.verdict for check in report.checks] == ["pass", "fail"] and not report.variants


def test_version_1_still_reads_and_its_variants_are_named():
    report = observe(lambda parent, rate: flip(map(int, parent), 0.5), VERSION_1, "mutation")
    assert report.variants["mutation"].reference in (ea.BitFlip(), ea.BitFlip("1/2"))
    assert observe(lambda parent, rate: flip(map(int, parent)), VERSION_1, "mutation")


def test_a_model_keeps_the_cases_of_version_1_under_their_ids():
    old = json.loads(Path(VERSION_1).read_text())
    Path("model.json").write_text(json.dumps(old["model"]))
    new = {case["id"]: case for case in written("model.json")["cases"]}
    exact = [case for case in old["cases"] if case["operator"] != "run"]
    assert all(new[case["id"]] == case for case in exact) and len(new) > len(old["cases"])


def test_computed_probabilities_name_a_variant_too():
    write_vectors(ea.OnePoint(), "vectors.json", [("00", "11"), ("000", "111")])
    rows = [f"crossover-1,{pair},1/2" for pair in ("00 11", "10 01")]
    rows += [f"crossover-2,{pair},{1 / 3}" for pair in ("000 111", "100 011", "110 001")]
    Path("observed.csv").write_text("\n".join(["case,outcome,value", *rows]))
    assert "may cut at the start" in str(check_vectors("vectors.json", "observed.csv"))


@pytest.mark.parametrize(
    "words",
    [
        "selection=tournament tournament_size=3",
        "mutation_rate=1/8",
        "mutation=[[1/2,1/2],[0,1]]",
        "'TournamentVariant(2, permutations, ties=last)' --minimise --sizes 2..3",
        "Universal --sizes 4",
        "'Sometimes(HeavyTailed(3/2), 0.5)' --sizes 4",
        "'FlipExactly(7)'",
        "'Inversion()'",
        "'PMX(rate=0.9)' --sizes 4",
        """OX --inputs '[[["a","b","c"],["c","a","b"]]]'""",
        "Lexicase --sizes 3 --count 2 --unordered",
        "NSGA2Survival --sizes 4",
        "'CrowdedTournament(2)' --sizes 3",
        "'BinomialCrossover(1/4)'",
    ],
)
def test_the_vectors_of_any_reference_pass_their_own_check(words):
    rows = [
        f"{case['id']},{outcome},{chance['value']}"
        for case in written(words)["cases"]
        for outcome, chance in case.get("alternatives", [case["law"]])[-1].items()
    ]
    Path("observed.csv").write_text("\n".join(["case,outcome,value", *rows]))
    assert check_vectors("vectors.json", "observed.csv", every_case=True)


def test_any_order_of_a_wheel_passes_unless_one_is_named():
    def program(fitness, count):
        order = sorted(range(len(fitness)), key=fitness.__getitem__)
        return [order[rank] for rank in universal(sorted(fitness), count)]

    write_vectors(testing.Universal(), "vectors.json", [[2, 7, 1, 4]])
    assert observe(program)
    write_vectors(testing.Universal("population"), "vectors.json", [[2, 7, 1, 4]])
    assert "wheel sorted by fitness" in str(observe(program))


def test_a_function_as_the_reference():
    Path("mine.py").write_text("def halved(values, rng):\n    return rng.choice(values) / 2\n")
    (case,) = written("mine.py:halved --inputs '[[1, 4, Infinity]]'")["cases"]
    assert case["input"] == {"values": [1, 4, "inf"]} and set(case["law"]) == {"0.5", "2", "inf"}
    rows = (f"function-1,{value},900\n" for value in ("5e-1", "2.0", "Infinity"))
    Path("observed.csv").write_text("case,outcome,count\n" + "".join(rows))
    assert check_vectors("vectors.json", "observed.csv")
    assert run("vectors mine.py:halved --inputs [[1]] -o mine.py")[0] == 2


@pytest.mark.parametrize("outcome", ["1 0|0 1", "0 1 | 1.0 0.0", '"[[1, 0], [0, 1]]"'])
def test_two_children_as_programs_print_them(outcome):
    write_vectors(testing.CX(), "vectors.json", [([0, 1], [1, 0])])
    Path("observed.csv").write_text(f"case,outcome,count\ncrossover-1,{outcome},500\n")
    assert check_vectors("vectors.json", "observed.csv")


def test_a_model_from_python():
    model = ea.Plus(ea.OneMax(2), size=1)
    write_vectors(model, "vectors.json", sizes=[3])
    Path("observed.csv").write_text("case,value\ntime-mean,3\n")
    assert check_vectors("vectors.json", "observed.csv")
    assert observe(lambda parent, rate: flip(map(int, parent), 0.5), only="mutation")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("'SBX(2)'", "those of SBX are real numbers"),
        ("'TwoPiont()'", "did you mean 'TwoPoint'"),
        ("'TwoPoint(speed=1)'", "wrong arguments"),
        ("'TwoPoint('", "is no reference"),
        ("""'BitFlip(open("made", "w"))'""", "mutation_rate"),
        ("'BitFlip(p)'", "give p a value"),
        ("BitFlip --sizes 30", "more than 2,000 outcomes"),
        ("TwoPoint --sizes 2", "at least 3 bits"),
        ("TwoPoint --count 2", "selection only"),
        ("TwoPoint --only run", "a model only"),
        ("BitFlip --inputs [011]", "in quotes"),
        ("Proportional --inputs [[0,0]]", "no single law"),
        ("crossover=uniform tournament_size=2", "does not apply to this crossover"),
        ("missing.py:f", "missing.py"),
    ],
)
def test_bad_references(words, message):
    status, _, error = run(f"vectors {words}")
    assert status == 2 and message in error and not Path("made").exists()


@pytest.mark.parametrize(
    ("reference", "given", "message"),
    [
        (lambda x, rng: rng.choice([1, "1"]), 0, "written alike"),
        (lambda x, rng: "two words", 0, "cannot write"),
        (lambda x, rng: 0, {math.pi}, "cannot be written in JSON"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(reference, given, message):
    with pytest.raises(ea.InputError, match=message):
        write_vectors(reference, "vectors.json", [given])


def test_a_reference_may_be_typed_as_in_the_manual():
    typed = written("'Sometimes(ea.OneBit(), 0.5)'")
    assert typed == written("'Sometimes(OneBit(), 0.5)'")
    assert written("'ea.TwoPoint()'") == written("TwoPoint")
