import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from eaexact.budget import current_limit, limits
from eaexact.errors import InputError
from eaexact.jobs import processes


def run(function, *args, seconds=None):
    with processes.Processes(1) as pool:
        return processes.submit(pool, function, *args, seconds=seconds).result()


def test_a_closure_runs_in_another_process_which_is_used_again():
    base = 40
    assert run(lambda x: base + x, 2) == 42
    assert run(os.getpid) == run(os.getpid) != os.getpid()


def test_a_job_has_the_callers_limits_and_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with limits(seconds=7):
        assert run(current_limit).seconds == 7
    assert Path(run(os.getcwd)) == tmp_path.resolve()


def test_an_error_comes_back_as_itself():
    def fail():
        raise InputError("no such thing")

    with pytest.raises(InputError, match="no such thing"):
        run(fail)


def test_what_cannot_cross_is_an_error_and_no_hang():
    def fail():
        raise ValueError(threading.Lock())

    with pytest.raises(RuntimeError, match="ValueError"):
        run(fail)
    with pytest.raises(TypeError, match="pickle"):
        run(lambda: threading.Lock())


def test_printing_and_reading_do_not_disturb_the_answer():
    assert run(lambda: (print("noise"), sys.stdin.read())[1]) == ""


def test_a_budget_ends_a_job_inside_flint():
    def factor():
        from flint import fmpz

        return fmpz((2**521 - 1) * (2**607 - 1)).factor()

    with pytest.raises(processes.Late, match="budget of 0.3 s"):
        run(factor, seconds=0.3)
    assert run(abs, -1) == 1


def test_a_job_that_dies_or_is_late_costs_only_itself():
    with processes.Processes(1) as pool:
        dead = processes.submit(pool, os._exit, 3, seconds=None)
        late = processes.submit(pool, time.sleep, 600, seconds=0.1)
        fine = processes.submit(pool, pow, 2, 5, seconds=None)
    assert "status 3" in str(dead.exception()) and not isinstance(dead.exception(), processes.Late)
    assert isinstance(late.exception(), processes.Late)
    assert fine.result() == 32


def test_an_error_in_the_block_ends_the_jobs():
    with pytest.raises(KeyboardInterrupt), processes.Processes(1) as pool:
        futures = [processes.submit(pool, time.sleep, 600, seconds=None) for _ in range(3)]
        raise KeyboardInterrupt
    assert all(future.cancelled() or future.exception() for future in futures)


def test_any_executor_keeps_a_budget():
    with ThreadPoolExecutor(1) as threads:
        assert processes.submit(threads, lambda x: -x, 1, seconds=60).result() == -1
        assert isinstance(
            processes.submit(threads, time.sleep, 600, seconds=0.1).exception(), processes.Late
        )


def test_a_job_ends_with_its_parent_with_no_fork_or_poll(tmp_path, monkeypatch):
    # Windows has neither, and the poll of macOS misses the closing of a pipe.
    removal = "import os, select; vars(os).pop('fork', 0); vars(select).pop('poll', 0)"
    (tmp_path / "sitecustomize.py").write_text(removal)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    job = "lambda: (print('started', flush=True), time.sleep(600))"
    submit = f"processes.submit(processes.Processes(1), {job}, seconds=None)"
    program = f"import time; from eaexact.jobs import processes; {submit}.result()"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline().strip() == b"started"
        parent.kill()
        assert parent.communicate(timeout=120)[1] == b""  # the pipe closes when the job has ended
