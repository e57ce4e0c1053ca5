"""What only a real process shows: Ctrl-C, pipes, terminals and imports."""

import os
import signal
import subprocess
import sys

import pytest

from eaexact.display.writing import write_file

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")
BTS = ["algorithm=bts", "size=4", "classes=3"]


def command(*words, before=""):
    script = f"import sys\n{before}\nfrom eaexact.cli import main\nsys.exit(main())"
    return [sys.executable, "-c", script, *words]


def test_ctrl_c_inside_flint(tmp_path):
    before = """
import flint, signal, eaexact
signal.signal(signal.SIGINT, signal.default_int_handler)
def endless(*_, **__):
    print("working", file=sys.stderr, flush=True)
    ((flint.fmpz(2) ** 521 - 1) * (flint.fmpz(2) ** 607 - 1)).factor()
eaexact.Model.hitting_time = endless"""
    words = command("time", *BTS, "-o", "answer.txt", before=before)
    with subprocess.Popen(words, stderr=subprocess.PIPE, cwd=tmp_path) as process:
        try:
            assert process.stderr.readline() == b"working\n"
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
        assert process.stderr.read() == b"" and not os.listdir(tmp_path)


def test_ctrl_c_while_writing_leaves_a_whole_file(tmp_path, monkeypatch):
    def interrupted(path, data):
        with path.open("wb") as file:
            file.write(data[:2])
            signal.raise_signal(signal.SIGINT)
            file.write(data[2:])

    monkeypatch.setattr(type(tmp_path), "write_bytes", interrupted)
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            write_file(tmp_path / "answer.txt", "whole")
    finally:
        signal.signal(signal.SIGINT, old)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


@pytest.mark.parametrize("words", [["matrix", *BTS], ["time", "--help"]])
def test_a_closed_pipe_is_quiet(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command(*words), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_progress_is_drawn_on_a_terminal_only():
    words = command(
        "time", *BTS, before="import eaexact.progress_bar as bar; bar.DELAY = bar.INTERVAL = 0"
    )
    assert subprocess.run(words, capture_output=True).stderr == b""
    screen, terminal = os.openpty()
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=terminal)
    drawn = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"building rows" in drawn and drawn.endswith(b"    \r") and b"192/103" in done.stdout


@pytest.mark.parametrize(
    "model", [BTS, ["algorithm=plus", "size=1", "problem=onemax", "bits=2", "mutation_rate=p"]]
)
def test_a_small_answer_imports_no_slow_library(model):
    before = "import atexit; atexit.register(lambda: print(*sys.modules))"
    loaded = subprocess.run(command("time", *model, before=before), capture_output=True, text=True)
    assert loaded.returncode == 0 and "eaexact.cli.time" in loaded.stdout.split()
    assert not {"sympy", "scipy", "matplotlib", "rich", "mpmath"} & set(loaded.stdout.split())
