"""The command line: arguments in, reports out.

Each command is a module with `configure(parser)` and `run(args)`, which returns the exit status.
Only the chosen one is imported, so that a small question is answered at once.

Commands share the `*_options` modules, `lists` and `output`. The names that `--show` takes come
from `chains/quantities.py`, and a model's keys from `models/catalogue.py`.
"""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from eaexact.budget import DEFAULT_LIMIT, limits
from eaexact.cli.progress import progress_bar, say
from eaexact.display.writing import on_interrupt
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.jobs.inputs import Inputs, recording

COMMANDS = {
    "prove": "verify claims: both papers' by default, or your own",
    "time": "the time to the target",
    "trace": "quantities by generation",
    "matrix": "states and transition probabilities; exports",
    "simulate": "run the real algorithm, beside the model's answer",
    "optimize": "the best value of a parameter",
    "sweep": "a table over a grid of parameters",
    "reproduce": "the papers' tables and figures",
    "vectors": "test vectors for another implementation",
    "check": "test another implementation against the exact model",
}
USAGE = """\
usage: eaexact COMMAND [MODEL] [KEY=VALUE ...] [OPTIONS]

Exact and symbolic Markov-chain analysis of evolutionary algorithms.

{commands}

A model is a TOML or JSON file, key=value words, or a file with words that override it:

  eaexact time algorithm=bts size=4 classes=3
  eaexact time algorithm=ga problem=onemax bits=2 size=2 mutation_rate=p

`eaexact COMMAND --help` lists a command's options."""
CLOSED_PIPE = 141  # A shell reports this for a program that SIGPIPE ended.


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status 0 is done, 1 an unexpected verdict, and 2 bad input or past a limit."""
    if sys.stderr is None:  # It is closed, and `print` would use standard output in its place.
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Python's own handler would wait for FLINT to return, and then print a traceback.
    with on_interrupt(signal.SIG_DFL), recording(Inputs()):
        try:
            return _dispatch(*(sys.argv[1:] if argv is None else argv))
        except BrokenPipeError:  # As under `| head`. Python's last flush must not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return CLOSED_PIPE
        except InputError as error:
            message = str(error)
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MemoryError:
            message = "out of memory: ask a smaller question, or for --float"
        with suppress(OSError):  # The status must tell of the error even if nobody listens.
            print(f"eaexact: {message}", file=sys.stderr)
        return 2


def _dispatch(command: str = "--help", *words: str) -> int:
    if command == "help" and words:
        return _dispatch(words[0], "--help")
    if command in ("help", "-h", "--help"):
        listing = "\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items())
        say(USAGE.format(commands=listing))
        return 0
    if command == "--version":
        from importlib.metadata import version

        say(f"eaexact {version('eaexact')}")
        return 0
    if command not in COMMANDS:
        raise UnknownWord("command", command, COMMANDS)
    module = import_module(f"eaexact.cli.{command}")
    parser = _Parser(f"eaexact {command}", description=module.__doc__, allow_abbrev=False)
    parser.register("action", None, _Once)
    module.configure(parser)
    group = parser.add_argument_group("limits, on the estimated cost of each step of the work")
    for unit, default in DEFAULT_LIMIT._asdict().items():
        group.add_argument(f"--max-{unit}", type=float, metavar="N", help=f"default {default}")
    args = parser.read(words)
    with limits(args.max_seconds, args.max_gigabytes), progress_bar():
        return module.run(args)


class _Once(argparse.Action):
    """An option with one value. A second would replace the first unseen."""

    given = False

    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        if option and self.given:
            raise InputError(f"{option} is given twice", "keep one")
        self.given = True
        setattr(args, self.dest, values)


class _Parser(argparse.ArgumentParser):
    """It raises an InputError where argparse would print its usage and exit."""

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        args, left = self.parse_known_intermixed_args(words)
        if left and left[0].startswith("-"):
            raise UnknownWord("option", left[0].partition("=")[0], self._option_string_actions)
        if left:
            self.error(f"{brief(left[0])} is out of place")
        return args

    def print_help(self, file: object = None) -> None:
        say(self.format_help().rstrip())

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")
