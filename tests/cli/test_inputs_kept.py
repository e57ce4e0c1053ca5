"""No output replaces an input, and no option's commas are misread."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import EXAMPLES, document, output, run

CLAIMS = """
import kept_rates
from pathlib import Path
from eaexact.claims import claim, equal

@claim
def one():
    equal(kept_rates.RATE, int(Path("rate.txt").read_text()))
"""
BTS = "algorithm=bts classes=3"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("deceptive.toml", "deceptive.csv"):
        shutil.copy(EXAMPLES / name, name)
    Path("mine.py").write_text(CLAIMS)
    Path("kept_rates.py").write_text("RATE = 1")
    Path("rate.txt").write_text("1")
    shutil.copy(Path(__file__).parents[1] / "data" / "vectors-1.json", "vectors.json")
    Path("seen.csv").write_text("case,value\ntime-mean,1\n")
    link = os.symlink if os.name == "posix" else os.link  # On Windows the first needs a privilege.
    link("deceptive.csv", "link.svg")
    os.link("deceptive.toml", "twin.txt")


@pytest.mark.parametrize(
    "line",
    [
        "prove mine.py -o mine.py",
        "prove mine.py --list -o ./mine.py",
        "prove mine.py -o kept_rates.py",
        "prove mine.py -o rate.txt",
        "time deceptive.toml -o deceptive.csv",
        "time deceptive.toml -o twin.txt",
        "trace deceptive.toml --plot link.svg",
        "matrix deceptive.toml -o deceptive.toml",
        "simulate deceptive.toml -o deceptive.csv",
        "sweep deceptive.toml --over size=2 -o deceptive.csv",
        "vectors deceptive.toml -o deceptive.toml",
        "check vectors.json seen.csv -o seen.csv",
        "check vectors.json seen.csv -o vectors.json",
    ],
)
def test_an_input_is_never_replaced(line):
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    status, _, error = run(line)
    assert status == 2 and "it is an input of this command" in error
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_an_earlier_output_is_replaced():
    for size in (3, 4):
        output(f"time {BTS} size={size} -o answer.txt")
    assert "192/103" in Path("answer.txt").read_text()


@pytest.mark.parametrize(
    "line, cause",
    [
        (f"trace {BTS} size=4 --at 0,5", "decimal mark"),
        (f"trace {BTS} size=4 --at 1,500", "thousands"),
        (f"time {BTS} size=4 --quantile 0.25,0,1", "with a point"),
        ("sweep deceptive.toml --over mutation_rate=0,1", "decimal mark"),
    ],
)
def test_a_comma_with_two_meanings_is_refused(line, cause):
    status, _, error = run(line)
    assert status == 2 and cause in error


@pytest.mark.parametrize("given", ["0.0,5", "'0, 5'", "[0,5]"])
def test_a_pair_can_be_written_plainly(given):
    rows = document(f"trace {BTS} size=4 --at {given}")["generations"]
    assert [row["generation"] for row in rows] == [0, 5]


def test_the_output_is_utf_8_on_any_console():
    words = [sys.executable, "-m", "eaexact", "time", *BTS.split(), "size=12"]
    printed = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "≈" in printed.decode()
