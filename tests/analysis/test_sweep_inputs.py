"""A saved point is reused only while all that it read is the same."""

import glob
import os
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from os.path import isfile
from pathlib import Path

import pytest

import eaexact as ea
from eaexact.analysis.sweeps.identity import describe
from eaexact.jobs.inputs import Inputs, _path_tests, recording_job


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    store(1)


def store(number):
    Path("n.txt").write_text(str(number))
    Path(f"data/{number}.dat").touch()
    with closing(sqlite3.connect("n.db")) as database:
        database.execute(f"pragma user_version = {number}")


def saved(function, value=0):
    (point,) = ea.sweep(function, {"x": [value]}, lambda x: x, save="s.jsonl", workers=1)
    return point.answer, point.reused


def from_database(x):
    with closing(sqlite3.connect("file:n.db?mode=ro", uri=True)) as database:
        return database.execute("pragma user_version").fetchone()[0]


def from_thread(x):
    with ThreadPoolExecutor(1) as pool:
        return int(pool.submit(Path("n.txt").read_text).result())


@pytest.mark.parametrize(
    "read",
    [
        lambda x: 1 + os.path.exists("data/2.dat"),
        lambda x: 1 + os.access("data/2.dat", os.F_OK),
        lambda x: 1 + isfile("data/2.dat"),
        lambda x: 1 + Path("data/2.dat").is_file(),
        lambda x: len(glob.glob("data/*.dat")),
        from_database,
        from_thread,
    ],
)
def test_a_point_is_computed_again_after_a_change(read):
    assert [saved(read), saved(read)] == [(1, False), (1, True)]
    store(2)
    assert [saved(read), saved(read)] == [(2, False), (2, True)]


def test_a_test_of_a_path_is_an_input_though_it_calls_no_stat(monkeypatch):
    _path_tests()  # They are listed before one is replaced.
    monkeypatch.setattr(os.path, "isdir", lambda path: True)  # It is compiled on Windows.
    inputs = Inputs(thorough=True)
    with recording_job(inputs):
        os.path.isdir("data")
    assert inputs.reads == {"path data": "folder"}


def test_what_another_program_supplied_is_not_reused():
    def read(x):
        return int(subprocess.check_output([sys.executable, "-c", "print(open('n.txt').read())"]))

    assert saved(read) == (1, False)
    store(2)
    assert saved(read) == (2, False)


def test_a_point_that_drew_is_reused_under_the_same_seed():
    for seed, reused in [(1, False), (1, True), (2, False)]:
        random.seed(seed)
        assert saved(lambda x: random.random()) == (random.Random(seed).random(), reused)


def test_the_order_within_a_value_tells_points_apart():
    def first(x):
        return next(iter(x))

    values = [{"a": 1, "b": 2}, {"b": 2, "a": 1}] * 2
    assert [saved(first, x) for x in values] == [
        ("a", False),
        ("b", False),
        ("a", True),
        ("b", True),
    ]


def test_arguments_and_setters_are_part_of_the_code(monkeypatch):
    def described():
        return describe(lambda: sys.argv[1])

    before = described()
    monkeypatch.setattr(sys, "argv", ["run.py", "1/4"])
    assert described() == described() != before
    assert describe(property(abs, lambda *_: 1)) != describe(property(abs, lambda *_: 2))


def test_a_reused_formula_does_not_solve_another_model():
    def mean(x):
        goal = int(Path("n.txt").read_text())
        p = ea.symbol("p")
        chain = ea.Chain.from_step(lambda k, rng, p: k + rng.coin(p), 0, lambda k: k == goal, p=p)
        return chain.hitting_time().mean

    saved(mean)
    formula, reused = saved(mean)
    assert reused and formula.at(p=1) == 1
    formula, _ = saved(mean)
    store(2)
    with pytest.raises(ea.InputError, match="file n.txt has changed"):
        formula.at(p=1)
