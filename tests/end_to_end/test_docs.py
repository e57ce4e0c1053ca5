"""Runs every example in the README and the manual, each page in a folder of its own.

A `pycon` block is a doctest. A `python` block is executed, and its tests are called. In a
`console` block each `$` line is run and its output compared. A block whose first line is a
comment that names a file is written to that file.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_session(text, names):
    example = doctest.DocTestParser().get_doctest(text, {}, "example", None, 0)
    example.globs, report = names, []
    runner = doctest.DocTestRunner(optionflags=LOOSELY, verbose=False)
    assert not runner.run(example, out=report.append, clear_globs=False).failed, "".join(report)


def run_program(text, names):
    exec(text, names)
    for name in re.findall(r"^def (test_\w+)", text, re.MULTILINE):
        names[name]()


def run_commands(text, _):
    if os.name != "posix":
        pytest.skip("the commands are written for a POSIX shell")
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]
    for part in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, expected = part.partition("\n")
        done = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"PATH": path},
        )
        status = re.search(r"# exits (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        agrees = doctest.OutputChecker().check_output(expected, done.stdout, LOOSELY)
        assert agrees, f"{command}\n{done.stdout}"


RUNNERS = {"pycon": run_session, "python": run_program, "console": run_commands}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for language, text in blocks:
        if named := re.match(r"(?:#|//) ([\w-]+\.\w+)\n", text):
            Path(named[1]).write_text(text[named.end() :], "utf-8")
        elif language in RUNNERS:
            RUNNERS[language](text, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
