"""The command line's progress bar, on a terminal only, and printing beside it."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from eaexact.errors import InputError
from eaexact.progress_bar import BAR, Terminal


@contextmanager
def progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    before = BAR.screen
    BAR.screen = Terminal()
    try:
        yield
    finally:
        BAR.clear()
        BAR.screen = before


def say(text: str) -> None:
    """Print to standard output, with the bar out of the way."""
    BAR.clear()
    if sys.stdout is None:
        raise InputError("standard output is closed", "give --output FILE")
    try:
        print(text, flush=True)
    except OSError as error:
        if error.errno == errno.EINVAL:  # Windows says this of a pipe that has no reader.
            raise BrokenPipeError from None
        raise
