"""Long work shows progress and can be interrupted, and quick work pays for neither."""

import signal
import time
from fractions import Fraction

import numpy as np
import psutil
import pytest

import eaexact as ea
from eaexact import progress_bar, unit_costs
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.floats import Floats
from eaexact.budget import progress, watching
from eaexact.display.writing import on_interrupt
from eaexact.jobs import processes
from eaexact.linear.matrix import matmul
from eaexact.progress_bar import BAR
from tests.notebooks.kernel import started

# FLINT's solve of this chain takes long, though the chain is quickly built.
LONG = """
model = ea.Comma(ea.OneMax(60), size=1, children=1, mutation=ea.BitFlip("1e-60"))
with ea.limits(seconds=1e6):
    model.hitting_time().mean"""


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with started(tmp_path_factory.mktemp("kernel")) as running:
        running.run("import eaexact as ea, _thread, threading")
        yield running


def text(output):
    return output["data"]["text/plain"]


def test_quick_questions_show_nothing_in_a_notebook_however_many(kernel):
    cell = """
import time as clock
for size in range(4, 12):
    ea.BoltzmannTournament(size=size, classes=3).hitting_time().mean
    clock.sleep(0.1)"""
    assert kernel.run(cell) == []


@pytest.mark.parametrize("how", ["signal", "as on Windows"])
def test_a_long_solve_shows_progress_and_stops_at_an_interrupt(kernel, how, tmp_path):
    # On Windows a thread of the kernel learns of the interrupt, and no signal is sent.
    flag = tmp_path / "interrupt"
    kernel.run(f"""
import os, time as clock
def watch():
    while not os.path.exists({str(flag)!r}):
        clock.sleep(0.02)
    _thread.interrupt_main()
threading.Thread(target=watch, daemon=True).start()""")
    outputs = kernel.messages(kernel.start(LONG))
    next(output for output in outputs if text(output).startswith("solving 60 states exactly, "))
    process = psutil.Process(kernel.manager.provisioner.pid)
    while sum(child.cpu_times().user for child in process.children()) < 0.6:
        time.sleep(0.05)
    kernel.manager.interrupt_kernel() if how == "signal" else flag.touch()
    began = time.monotonic()
    rest = list(outputs)
    assert time.monotonic() - began < 10  # It takes a tenth of a second on an idle machine.
    assert [output["ename"] for output in rest if "ename" in output] == ["KeyboardInterrupt"]
    assert [text(output) for output in rest if "data" in output][-1] == ""
    assert not process.children()


def test_a_step_function_is_not_disturbed_by_the_bar(kernel):
    outputs = kernel.run("""
from unittest.mock import patch
with patch("eaexact.progress_bar.DELAY", 0):
    heads = ea.Chain.from_step(lambda k, rng: k + rng.coin("1/2"), 0, lambda k: k == 9)
    mean = heads.hitting_time().mean
print(mean)""")
    assert outputs[0]["type"] == "display_data" and outputs[-1]["text"] == "18\n"
    assert {output["type"] for output in outputs[1:-1]} == {"update_display_data"}


@pytest.fixture
def all_calls_long(monkeypatch):
    monkeypatch.setattr(unit_costs, "SECONDS_UNINTERRUPTED", 0)
    monkeypatch.setattr("eaexact.values.polynomial_sizes.QUICK_GCD_TERMS", 8)
    with on_interrupt(signal.default_int_handler):
        yield


QUESTIONS = {
    "solving": lambda: ea.GeneticAlgorithm(ea.OneMax(2), size=3).hitting_time().variance,
    "eigenvalues": lambda: str(ea.GeneticAlgorithm(ea.OneMax(2), size=2).spectral_gap()),
    "cancelling": lambda: (
        ea.Plus(ea.OneMax(3), size=1, mutation=ea.BitFlip("p")).hitting_time().mean
    ),
    "factoring": lambda: str(
        ea.BoltzmannTournament(size=3, weights=[1, "a", "b"]).hitting_time().mean
    ),
}


@pytest.mark.parametrize("stage", QUESTIONS)
def test_a_worker_gives_the_same_answer(stage, request):
    expected = QUESTIONS[stage]()
    request.getfixturevalue("all_calls_long")
    stages = set()
    with watching(lambda what, _, total: total or stages.update(what.split())):
        assert QUESTIONS[stage]() == expected
    assert stage in stages


def test_the_same_question_is_answered_after_an_interrupt(all_calls_long):
    def interrupt(what, *_):
        if what.endswith("exactly"):
            raise KeyboardInterrupt

    asked = ea.GeneticAlgorithm(ea.OneMax(2), size=3).hitting_time()
    with watching(interrupt), pytest.raises(KeyboardInterrupt):
        _ = asked.mean
    assert asked.mean in ea.GeneticAlgorithm(ea.OneMax(2), size=3).hitting_time(digits=40).mean


def test_quick_work_and_the_command_line_start_no_worker(request, monkeypatch):
    monkeypatch.delattr(processes, "submit")
    quick = [ask() for ask in QUESTIONS.values()]
    request.getfixturevalue("all_calls_long")
    with on_interrupt(signal.SIG_DFL):
        assert [ask() for ask in QUESTIONS.values()] == quick


@pytest.mark.parametrize("ar", [Floats(), Balls(20)], ids=["floats", "balls"])
@pytest.mark.parametrize("tiles", [2, 10, 1000])
def test_a_product_in_tiles_is_the_product(ar, tiles, monkeypatch):
    left, right = np.arange(77).reshape(11, 7), np.arange(35).reshape(7, 5)
    monkeypatch.setattr(unit_costs, "SECONDS_PER_TILE", ar.product_cost(385, 0) / tiles)
    monkeypatch.setattr(unit_costs, "SECONDS_SAVED_PER_BALL_IN_MATRIX", 0)
    reports = []
    with ar.working(), watching(lambda *report: reports.append(report)):
        found = matmul(ar, left * ar.one, right * ar.one)
    assert (found.astype(float) == left @ right).all() and len(reports) >= 4


def test_the_gap_is_the_same_from_products_in_tiles(monkeypatch):
    model = ea.GeneticAlgorithm(ea.OneMax(2), size=3)
    whole = model.spectral_gap(digits=20)
    monkeypatch.setattr(unit_costs, "SECONDS_PER_TILE", 1e-5)
    assert str(model.spectral_gap(digits=20)) == str(whole)


def test_a_terminal_names_a_long_solve_before_it_starts(all_calls_long, monkeypatch):
    lines = []
    monkeypatch.setattr(BAR, "screen", lines.append)
    with on_interrupt(signal.SIG_DFL):
        QUESTIONS["solving"]()
    assert "solving 4 states exactly" in lines and lines[-1] == ""


def test_a_stage_that_spans_questions_is_timed_from_its_own_start(monkeypatch):
    lines, now = [], [0.0]
    monkeypatch.setattr(progress_bar.time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(BAR, "screen", lines.append)
    monkeypatch.setattr(BAR, "_due", 0)
    for now[0], done in [(0, 0), (0.1, 1), (60, 0), (60.1, 1)]:  # The first one stopped short.
        progress("sizes", done, 4)
    assert lines == []
    now[0] = 62
    progress("sizes", 2, 4)
    assert ea.BoltzmannTournament(size=4, classes=3).hitting_time().mean == Fraction(192, 103)
    assert lines == ["[############            ] sizes 2/4, 2 s"]
    progress("sizes", 4, 4)
    assert lines[1:] == [""]
