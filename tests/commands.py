"""The command line, run in this process."""

import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout
from fractions import Fraction
from pathlib import Path

from eaexact.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"


def words_of(line):
    """As a shell parts them, but a backslash stays, as the paths of Windows need."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split = True
    reader.commenters = reader.escape = ""
    return list(reader)


def run(line):
    """The exit status, standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main(words_of(line) if isinstance(line, str) else line)
    return status, out.getvalue(), err.getvalue()


def output(line):
    status, out, err = run(line)
    assert status == 0, err
    return out


def document(line):
    """What --json writes, with each exact number as a Fraction and each float as a float."""

    def number(found):
        read = {"exact": Fraction, "float": float}.get(found.get("kind"))
        return read(found["value"]) if read else found

    return json.loads(output(line + " --json"), object_hook=number)
