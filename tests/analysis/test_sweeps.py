"""Sweeps: the right answers, saved at once, and never another sweep's."""

import csv
import json
import math
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from fractions import Fraction
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

import eaexact as ea
from eaexact.analysis.sweeps.identity import describe
from eaexact.files.json_answers import decode, encode
from eaexact.jobs.copying import copy_out
from eaexact.jobs.processes import Reply
from tests import commands

F = Fraction
BTS = {"algorithm": "bts", "classes": 3}
BTS_WORDS = "algorithm=bts classes=3"
EA = {"algorithm": "plus", "size": 1, "problem": "onemax", "mutation_rate": "p"}
EA_WORDS = "algorithm=plus size=1 problem=onemax"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(words, status=0):
    found, out, err = commands.run(words.split())
    assert found == status, err
    return out + err * bool(status)


class Unused(Executor):
    def submit(self, *args):
        raise AssertionError("a saved point was computed again")


@cache
def bts_mean(size):
    return ea.BoltzmannTournament(size=size, classes=3).hitting_time().mean


def wait_for(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise TimeoutError


def lines(name):
    return Path(name).read_bytes().count(b"\n") if Path(name).exists() else 0


def test_every_way_to_give_a_model_gives_the_same_answers():
    def built(bits, p):
        return ea.Plus(ea.OneMax(bits), size=1, mutation=ea.BitFlip(p))

    Path("ea.json").write_text(json.dumps(EA | {"bits": 9}))
    over = {"bits": np.arange(2, 4), "p": ["1/3", 0.25]}
    expected = [built(bits, p).hitting_time().variance for bits in (2, 3) for p in over["p"]]
    for model in (built, EA, "ea.json"):
        found = ea.sweep(model, over, "variance")
        assert found.answers == expected and found[3, "1/3"] == expected[2]
    symbolic = ea.sweep(
        built(3, "p"), [{"p": "1/3"}], lambda m, **n: m.trace(2, **n).best, digits=9
    )
    assert built(3, "1/3").trace(2).best in symbolic["1/3"] and symbolic["1/3"].digits == 9


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda: ProcessPoolExecutor(1, get_context("spawn"))]
)
def test_a_point_that_raises_or_dies_costs_only_itself(pool):
    def model(size):
        if size == 5:
            os._exit(9)
        return ea.BoltzmannTournament(size=size**2 // size, classes=3)

    with pool() as executor, pytest.warns(match="2 of 4 points failed, first at size=0: ZeroDiv"):
        found = ea.sweep(model, {"size": [0, 4, 5, 6]}, executor=executor, save="s.jsonl")
    assert [point.at["size"] for point in found.failures] == [0, 5]
    assert (found[4], found[6]) == (F(192, 103), bts_mean(6))
    assert len(ea.load_sweep("s.jsonl")) == 2
    with pytest.raises(ZeroDivisionError):
        found.answers  # noqa: B018


def test_a_point_past_its_time_or_its_limits_fails_alone():
    with pytest.warns(match="at wait=600: it ran past its time budget"):
        found = ea.sweep(lambda wait: time.sleep(wait), {"wait": [600, 0]}, str, seconds=4)
    assert found[0] == "None"
    with ea.limits(seconds=0.2), pytest.warns(match="at size=60: .*limit of 0.2 s"):
        assert ea.sweep(BTS, {"size": [4, 60]})[4] == F(192, 103)


def test_points_that_an_executor_drops_fail_with_a_reason():
    class Lost(Executor):
        def submit(self, *args):
            (future := Future()).cancel()
            return future

    ea.sweep(BTS, {"size": [4]}, save="s.jsonl")
    with pytest.warns(match="at size=5: the executor dropped it"):
        assert ea.sweep(BTS, {"size": [4, 5]}, save="s.jsonl", executor=Lost())[4] == F(192, 103)


def test_a_file_cut_at_any_byte_loses_only_its_last_line():
    class Instant(Executor):
        def submit(self, *args):
            future = Future()
            future.set_result(Reply(copy_out((F(7), None))))
            return future

    ea.sweep(BTS, {"size": [3, 4]}, save="whole.jsonl", workers=1)
    whole = Path("whole.jsonl").read_bytes()
    for cut in range(len(whole) + 1):
        Path("cut.jsonl").write_bytes(whole[:cut])
        found = ea.sweep(BTS, {"size": [3, 4, 5]}, save="cut.jsonl", executor=Instant())
        kept = max(whole[: cut + 1].count(b"\n") - 1, 0)
        assert found.answers == [bts_mean(3), bts_mean(4)][:kept] + [7] * (3 - kept)
        assert Path("cut.jsonl").read_bytes().startswith(whole[:cut])
        again = ea.sweep(BTS, {"size": [3, 4, 5]}, save="cut.jsonl", executor=Unused())
        assert again.answers == found.answers


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_command_resumes():
    words = f"sweep {BTS_WORDS} --exact --workers 1 --save s.jsonl --over size=4,6"
    with subprocess.Popen([sys.executable, "-m", "eaexact", *f"{words},40,41,42".split()]) as run:
        try:
            wait_for(lambda: lines("s.jsonl") >= 3)
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == -signal.SIGINT
    output = command(words + ",8")
    assert "192/103" in output and "which had 2 of them" in output


@pytest.mark.parametrize(
    "change, part",
    [
        ({"model": BTS | {"classes": 4}}, "model"),
        ({"model": BTS | {"replacement": True}}, "model"),
        ({"question": "variance"}, "question"),
        ({"question": lambda model: 1}, "question"),
        ({"digits": 20}, "arithmetic"),
        ({"float": True}, "arithmetic"),
        ({"over": {"size": [4], "remaining": [1]}}, "parameters"),
    ],
)
def test_another_sweeps_results_are_neither_reused_nor_overwritten(change, part):
    asked = {"model": BTS, "over": {"size": [4]}, "save": "s.jsonl"}
    ea.sweep(**asked)
    before = Path("s.jsonl").read_bytes()
    with pytest.raises(ea.InputError, match=f"different sweep, with {part}"):
        ea.sweep(**asked | change)
    assert Path("s.jsonl").read_bytes() == before


def test_points_of_another_sweep_in_the_same_file_are_passed_over():
    ea.sweep(BTS, {"size": [4]}, save="a.jsonl")
    ea.sweep(BTS, {"size": [5]}, "variance", save="b.jsonl")
    Path("a.jsonl").write_bytes(Path("a.jsonl").read_bytes() + Path("b.jsonl").read_bytes())
    found = ea.sweep(BTS, {"size": [4, 5]}, save="a.jsonl")
    assert [(point.answer, point.reused) for point in found] == [
        (bts_mean(4), True),
        (bts_mean(5), False),
    ]


@pytest.mark.parametrize(
    "content, message",
    [
        (b"my thesis", "holds no sweep's results"),
        (b"\xff\x00\n", "holds no sweep's results"),
        (b'{"format": "eaexact sweep", "version": 1}\n', "holds no sweep's results"),
        (b'{"format": "eaexact sweep", "version": 2}\n', "has version 2"),
    ],
)
def test_any_other_file_is_left_alone(content, message):
    Path("other").write_bytes(content)
    assert message in command(f"sweep {BTS_WORDS} --over size=4 --save other", 2)
    assert Path("other").read_bytes() == content


SCRIPT = """
import dataclasses, functools, fractions, numpy, sympy, eaexact as ea
import settings
BITS, NAMES, TABLE = 3, {"one", "two", "three"}, numpy.array([1, 2])
BASE = ea.Plus(ea.OneMax(4), size=1, mutation=ea.BitFlip(sympy.Symbol("p")))

@dataclasses.dataclass
class Rule:
    gain: int = 1
    @property
    def twice(self):
        return 2 * self.gain

@functools.cache
def fitness(x):
    return x and fitness(x - 1) + 10

def making(rate):
    def step(x, rng, floor=0):
        import extra
        return [max(floor, fitness(x)), Rule().twice, rate, extra.MORE, read(settings)]
    return lambda size: (step, size, BITS, NAMES, TABLE, BASE)

def read(module):
    return module.RATE

model = making(fractions.Fraction(1, 7))
"""


def test_a_change_to_anything_that_code_depends_on_is_another_model(monkeypatch):
    def described(script, rate=1, more=1):
        for name, source in {"settings": f"RATE = {rate}", "extra": f"MORE = {more}"}.items():
            monkeypatch.setitem(sys.modules, name, module := type(sys)(name))
            exec(source, vars(module))
        exec(script, names := {"__name__": "__main__"})
        return describe(names["model"])["digest"]

    edits = [
        ("= 3,", "= 4,"),
        ('"two"', '"four"'),
        ("[1, 2]", "[1, 3]"),
        ("OneMax(4)", "Needle(4)"),
        ('"p"', '"q"'),
        ("int = 1", "int = 2"),
        ("2 * self", "2 + self"),
        ("+ 10", "+ 11"),
        ("floor=0", "floor=1"),
        ("max(", "min("),
        ("(1, 7)", "(1, 8)"),
    ]
    digests = [described(SCRIPT.replace(*edit)) for edit in edits]
    digests += [described(SCRIPT), described(SCRIPT, rate=2), described(SCRIPT, more=2)]
    assert len(set(digests)) == len(digests)
    used = SCRIPT.replace("def read", "# A comment.\n\ndef read") + "BASE.hitting_time().mean"
    assert described(used) == described(SCRIPT)


def test_a_script_resumes_in_another_process():
    Path("script.py").write_text(
        "import eaexact as ea\n"
        "NAMES = {'one', 'two', 'three', 'four'}\n"
        "def model(n):\n"
        "    return ea.Chain.from_step(lambda k, rng: k + rng.coin(1 / len(NAMES)), 0, n.__eq__)\n"
        "print(*[(p.answer, p.reused) for p in ea.sweep(model, {'n': [2]}, save='s.jsonl')])"
    )
    for seed, reused in enumerate((False, True)):
        seeded = os.environ | {"PYTHONHASHSEED": str(seed)}
        output = subprocess.check_output([sys.executable, "script.py"], env=seeded, text=True)
        assert output == f"(Fraction(8, 1), {reused})\n"


def test_a_chain_resumes_in_another_process():
    Path("script.py").write_text(
        "import eaexact as ea\n"
        "model = ea.Chain.from_step(lambda k, rng, p: k + rng.coin(p), 0, bool, p=ea.symbol('p'))\n"
        "print(*[(p.answer, p.reused) for p in ea.sweep(model, {'p': [0.5]}, save='s.jsonl')])"
    )
    for reused in (False, True):
        output = subprocess.check_output([sys.executable, "script.py"], text=True)
        assert output == f"(Fraction(2, 1), {reused})\n"


def test_every_kind_of_answer_survives_the_file():
    ga = ea.GeneticAlgorithm(ea.OneMax(2), size=2)
    cool = ea.BoltzmannTournament(size=4, energies=[0, 1, 2], temperature=2).hitting_time().mean
    plain = [F(3**20000, 7), 10**5000, 5, 0.1 + 0.2, math.inf, None, "text", {"kind": (1, True)}]
    plain += [ga.hitting_time().means, ga.trace(1).table("pressure"), ea.UNDEFINED, cool]
    ball, array = ga.hitting_time(digits=30).mean, ga.trace(range(3), float=True).proportions
    *same, new_ball, new_array = decode(json.loads(json.dumps(encode([*plain, ball, array]))))
    assert same == plain and list(map(str, same[8])) == list(map(str, plain[8]))
    assert vars(new_ball) == vars(ball) and np.array_equal(new_array, array)
    with pytest.raises(ea.InputError, match="cannot be saved"):
        ea.sweep(BTS, {"size": [4]}, lambda model: model, save="s.jsonl")


def test_a_saved_formula_is_still_true_at_exceptional_values():
    def question(model):
        return {"times": [model.hitting_time().mean]}

    for executor in (None, Unused()):
        found = ea.sweep(EA, {"bits": [1]}, question, save="s.jsonl", executor=executor)
        mean = pickle.loads(pickle.dumps(found[1]["times"][0]))
        assert [mean.at(p=p) for p in (0, "1/4", 1)] == [math.inf, 2, F(1, 2)]
    mean = ea.load_sweep("s.jsonl")[1]["times"][0]
    assert mean.at(p="1/4") == 2
    with pytest.raises(ea.InputError, match="has no model"):
        mean.at(p=0)


@pytest.mark.parametrize(
    "over, keywords, message",
    [
        ({}, {}, "over must give each parameter its values"),
        ({"size": 4}, {}, "size needs a list"),
        ({"size": []}, {}, "size has no values"),
        ({"size": range(10**15)}, {}, "at most 100,000 points"),
        ({"size": range(999), "classes": range(999)}, {}, "at most 100,000 points"),
        ([{"size": 4}, {"classes": 4}], {}, "the same parameters"),
        ({"sise": [4, 5]}, {}, "did you mean 'size'"),
        ({"size": [4]}, {"question": "meen"}, "did you mean 'mean'"),
        ({"size": [4]}, {"digit": 5}, "did you mean 'digits'"),
        ({"size": [4]}, {"arithmetic": None}, "unknown keyword 'arithmetic'"),
        ({"size": [4]}, {"workers": 0}, "must be positive"),
        ({"size": [4]}, {"executor": 2}, "must be an Executor"),
        ({"size": [4]}, {"save": "no/folder.jsonl"}, "cannot write"),
    ],
)
def test_bad_arguments_are_refused(over, keywords, message):
    with pytest.raises(ea.InputError, match=message):
        ea.sweep(BTS, over, **{"save": "s.jsonl"} | keywords)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "question",
    [
        "time --show mean,variance,median --evaluations",
        "time --show survival --at 3 --digits 20",
        "time --quantile 0.9 --fitness 2 --float",
        "trace --show success,best --at 2",
        "trace --order 0 --at 3 --float",
    ],
)
def test_the_command_answers_as_time_and_trace_do(question):
    name, options = question.split(" ", 1)
    model = "algorithm=ga problem=onemax size=2 mutation_rate=c/bits"
    swept = json.loads(command(f"sweep {model} --over bits=2,3 --over c=1/2,1 {options} --json"))
    assert [list(row["at"].values()) for row in swept["rows"]] == [
        [bits, c] for bits in "23" for c in ("1/2", "1")
    ]
    assert ("approximation" in swept["caption"]) == ("--order" in options)
    for row in swept["rows"]:
        alone = command(
            f"{name} {model} bits={row['at']['bits']} c={row['at']['c']} {options} --json"
        )
        answers = [json.dumps(cell) for cell in row.values() if "kind" in str(cell)]
        assert len(answers) == alone.count('"kind"') > 0
        assert all(answer in alone for answer in answers)


@pytest.mark.parametrize(
    "values, expected",
    [
        ("2..4,9", "2 3 4 9"),
        ("0.1..0.35:0.1", "0.1 0.2 0.3"),
        ("1/6..1/2:1/6", "1/6 1/3 1/2"),
        ("1..100:*10", "1 10 100"),
        ("1e-2..0.02:*2,inf", "0.01 0.02 inf"),
    ],
)
def test_grids_are_read_literally(values, expected):
    words = f"sweep algorithm=bts size=3 energies=[0,1,2] --over temperature={values} --float --csv"
    rows = list(csv.DictReader(command(words).splitlines()))
    assert [row["temperature"] for row in rows] == expected.split()


def test_the_default_file_is_named_by_its_sweep():
    words = f"sweep {BTS_WORDS} --over size=4"
    command(words + " --no-save")
    assert not list(Path().iterdir())
    command(words)
    assert "which had 1 of them" in command(words + "..5 size=9")
    for other in ("--float", "--exact", "--show variance", "remaining=1", "--from 1/1/2"):
        assert "which had" not in command(f"{words} {other}")
    assert len(list(Path().iterdir())) == 6


def test_a_failed_point_is_shown_and_sets_the_status():
    output = command(f"sweep {BTS_WORDS} --over size=0.0,4 --plot mean.svg", 2)
    assert "192/103" in output and "1 of 2 points failed, first at size=0.0: size must" in output
    assert Path("mean.svg").exists()
    assert "give p a value" in command(
        f"sweep {EA_WORDS} mutation_rate=p --over bits=1 --plot p.svg", 2
    )


@pytest.mark.parametrize(
    "question, words",
    [
        ("--show mean,variance", ["selection=uniform", "variance of the time", "bits"]),
        ("--show proportions --at 0..2", ["bits=3, proportions[3]", "generation"]),
    ],
)
def test_plots_name_their_curves(question, words):
    over = "--over selection=uniform,tournament --over bits=2,3" if "mean" in question else ""
    command(f"sweep {EA_WORDS} {over or '--over bits=2,3'} {question} --plot p.svg")
    assert all(f"<!-- {word} -->" in Path("p.svg").read_text() for word in words)


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "required: --over"),
        ("--over size", "needs a key and its values"),
        ("--over size=9..4", "must rise"),
        ("--over size=1..9:0", "must rise"),
        ("--over size=0..9:*2", "must rise"),
        ("--over size=1...9", "FIRST..LAST:STEP"),
        ("--over size=0.1..0.5", "FIRST..LAST:STEP"),
        ("--over size=1..n", "must be rational"),
        ("--over size=1..1e30", "too many values"),
        ("--over size=0,1,0,2", "write decimals as 0.1"),
        ("--over size=4 --over Size=5", "given twice"),
        ("--over sise=4..9", "did you mean 'size'"),
        ("--over size=4 --show mean,success", "mean belongs to time, and success to trace"),
        ("--over size=4 --save t.csv -o t.csv", "keeps the results"),
        ("size=4 --over replacement=yes,no --plot p.png", "values are numbers"),
        ("--over size=4 --scheduler=", "needs an address"),
    ],
)
def test_bad_commands_get_one_message_and_leave_no_file(words, message):
    output = command(f"sweep {BTS_WORDS} {words}", 2)
    assert message in output and output.count("\n") == 1
    assert not list(Path().iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_dask_cluster_finishes_although_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    here = str(Path.cwd())

    def model(size):
        marker = Path(here, "busy")
        if size == 7 and not marker.exists():
            marker.symlink_to(str(os.getppid()))  # the Dask worker whose point this is
            time.sleep(600)
        return ea.BoltzmannTournament(size=size, classes=3)

    with ExitStack() as stack:

        def dask(*words):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen([sys.executable, "-m", "dask", *words, *local])
            stack.callback(stack.enter_context(process).kill)
            return process

        dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        wait_for(lambda: lines("scheduler.json") and Path("scheduler.json").read_text()[-1] == "}")
        address = json.loads(Path("scheduler.json").read_text())["address"]
        workers = [dask("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)

        def kill_midway():
            wait_for(lambda: Path("busy").is_symlink() and lines("s.jsonl") > 2)
            (victim,) = [w for w in workers if w.pid == int(os.readlink("busy"))]
            Path(os.readlink("busy")).touch()  # the marker now exists, so the next try goes on
            victim.kill()

        killer = stack.enter_context(ThreadPoolExecutor(1)).submit(kill_midway)
        sizes = range(3, 12)
        found = ea.sweep(model, {"size": sizes}, save="s.jsonl", executor=client.get_executor())
        killer.result()
        assert found.answers == list(map(bts_mean, sizes))
        assert len(ea.load_sweep("s.jsonl")) == 9 and len(client.nthreads()) == 1
        output = command(f"sweep {BTS_WORDS} --over size=0.0,4 --scheduler {address}", 2)
        assert "192/103" in output and "1 of 2 points failed" in output
