"""What differs on Windows and macOS, simulated where the tests run."""

import _thread
import errno
import io
import math
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from fractions import Fraction
from pathlib import Path

import numpy as np
import psutil
import pytest

import eaexact as ea
from eaexact.arithmetic.floats import Floats
from eaexact.claims import claim, equal, prove
from eaexact.cli import main
from eaexact.jobs import processes
from eaexact.probability.products import _counts, _power
from tests.commands import run

BTS = "algorithm=bts classes=3"
ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


def shell(line, folder=None):
    command = f'"{sys.executable}" -m eaexact {line}'
    done = subprocess.run(command, shell=True, capture_output=True, cwd=folder)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_redirected_output_is_utf_8_under_a_windows_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    status, out, _ = shell(f"time {BTS} size=9")
    assert status == 0 and "≈10.8665903037" in out


def test_a_closed_pipe_is_quiet_when_it_raises_einval(tmp_path, capsys):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed((tmp_path / "pipe").open("wb"), "utf-8") as pipe, redirect_stdout(pipe):
        assert main(f"time {BTS} size=4".split()) == 141
    assert capsys.readouterr().err == ""


@posix
def test_a_closed_standard_output_is_an_error_only_if_it_is_needed(tmp_path):
    refusal = "eaexact: standard output is closed: give --output FILE\n"
    assert shell(f"time {BTS} size=4 >&-") == (2, "", refusal)
    assert shell(f"time {BTS} size=4 -o answer.txt >&-", tmp_path) == (0, "", "")
    assert b"192/103" in (tmp_path / "answer.txt").read_bytes()


@posix
def test_closed_input_and_error_streams_change_nothing():
    status, out, _ = shell(f"sweep {BTS} --over size=4 --csv 2>&- <&-")
    assert (status, out.split()) == (0, ["size,mean", "4,192/103"])
    assert shell("time size=none 2>&-") == (2, "", "")


def test_a_command_to_reproduce_is_quoted_for_windows(monkeypatch):
    from eaexact.claims.claim import _for_shell

    monkeypatch.setattr(sys, "platform", "win32")
    words = ["prove", r"C:\My files\a.py", r"b\c.py", "--at", "n=3", "xs=[1,2]", "p=q^2", 'w=a"b']
    assert _for_shell(words) == (
        r'prove "C:\My files\a.py" b\c.py --at n=3 "xs=[1,2]" "p=q^2" "w=a""b"'
    )


@pytest.mark.parametrize("owner, step", [(os, "open"), (Path, "replace")], ids=["before", "after"])
def test_a_file_that_another_program_has_open_is_named_and_kept(owner, step, tmp_path, monkeypatch):
    def denied(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    file = tmp_path / "table.csv"
    file.write_bytes(b"old")
    monkeypatch.setattr(owner, step, denied)
    status, _, err = run(["time", *BTS.split(), "size=4", "-o", str(file)])
    assert status == 2 and f"cannot write {file}" in err and "another program has it open" in err
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    "form, degree", [([0.25, 0.75], 3000), ([0.125, 0.5, 0.375], 90), ([0, 2.0**-900, 1], 41)]
)
def test_long_powers_are_accurate_with_no_long_double(form, degree, monkeypatch):
    monkeypatch.setattr(np, "longdouble", np.float64)
    ar = Floats()
    with ar.working():
        found = _power(ar, np.array(form), degree)
    for counts, term in list(zip(_counts(ar, len(form), degree).tolist(), found, strict=True))[
        ::20
    ]:
        ways = math.factorial(degree) // math.prod(map(math.factorial, counts))
        true = ways * math.prod(map(pow, map(Fraction, form), counts))
        assert term == pytest.approx(float(true), rel=1e-14, abs=1e-305)


def sleeper(folder):
    """A job that says which process it runs in, and then sleeps."""

    def job(*_, **__):
        (folder / str(os.getpid())).touch()
        time.sleep(600)

    return job


def interrupt_once_started(folder):
    """As Jupyter does on Windows: no signal is sent, so no wait on a lock is broken."""

    def watch():
        while not any(folder.iterdir()):
            time.sleep(0.02)
        _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()


def assert_ends(folder):
    (marker,) = folder.iterdir()
    deadline = time.monotonic() + 20
    while psutil.pid_exists(int(marker.name)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_interrupt_with_no_signal_stops_claims(tmp_path):
    job = sleeper(tmp_path)

    @claim
    def endless():
        """It never ends."""
        equal(job(), 1)

    interrupt_once_started(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        prove(endless, workers=1)
    assert_ends(tmp_path)


@pytest.fixture(params=["processes", "threads", "dask"])
def executor(request):
    if request.param == "processes":
        yield None
    elif request.param == "threads":
        with ThreadPoolExecutor(1) as threads:
            yield threads
    else:
        distributed = pytest.importorskip("distributed")
        one_thread = dict(processes=False, n_workers=1, threads_per_worker=1, host="127.0.0.1")
        quiet = dict(protocol="tcp://", dashboard_address="127.0.0.1:0", set_as_default=False)
        with distributed.Client(**one_thread, **quiet) as client:
            yield client.get_executor()


def test_an_interrupted_sweep_ends_its_point_and_the_next_does_not_wait(executor, tmp_path):
    interrupt_once_started(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        ea.sweep(sleeper(tmp_path), {"size": [1]}, executor=executor)
    assert_ends(tmp_path)
    again = ea.sweep({"algorithm": "bts", "classes": 3}, {"size": [4]}, executor=executor)
    assert again.answers == [Fraction(192, 103)]


def test_an_interrupt_while_a_job_is_being_sent_ends_it(tmp_path):
    class Interrupted(ThreadPoolExecutor):
        def submit(self, *args):
            super().submit(*args)
            while not any(tmp_path.iterdir()):
                time.sleep(0.02)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ea.sweep(sleeper(tmp_path), {"size": [1]}, executor=Interrupted(1))
    assert_ends(tmp_path)


def test_a_worker_that_dies_is_reported_when_its_pipe_raises_einval(monkeypatch):
    def send(*_):
        for worker in pool.busy:
            worker.process.kill()
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(processes, "send", send)
    with processes.Processes(1) as pool, pytest.raises(processes.Ended, match="died"):
        processes.submit(pool, abs, -1, seconds=None).result()


@posix
@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_refuses_an_old_python_and_leaves_nothing(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_bytes(b"import sys; sys.version_info = (3, 9, 0)")
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(tmp_path)}
    command = ["make", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode and b"needs Python 3.11 or later" in done.stderr
    assert not (tmp_path / ".venv").exists()
