"""A progress bar on standard error, on a terminal only.

It is one line that is drawn over, and it leaves the terminal's modes alone: Ctrl-C ends the
process with no chance to restore them.
"""

import errno
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from eaexact.budget import watching
from eaexact.errors import InputError

DELAY = 0.5  # A question that takes fewer seconds gets no bar.
INTERVAL = 0.1  # So many seconds pass between drawings.
WIDTH = 24
CLEAR = "\r\x1b[K"  # This returns to the start of the line, and erases it.


class _Bar:
    def __init__(self) -> None:
        self.due = time.monotonic() + DELAY
        self.drawn = False

    def __call__(self, what: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self.clear()
        elif now >= self.due:
            self.due = now + INTERVAL
            self.drawn = True
            line = f"[{'#' * int(WIDTH * done // total):{WIDTH}}] {what} {done:,}/{total:,}"
            line = line[: shutil.get_terminal_size().columns - 1]
            print(CLEAR + line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.drawn:
            self.drawn = False
            print(CLEAR, end="", file=sys.stderr, flush=True)


_bar = _Bar()


@contextmanager
def progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    try:
        with watching(_bar):
            yield
    finally:
        _bar.clear()


def say(text: str) -> None:
    """Print to standard output, with the bar out of the way."""
    _bar.clear()
    if sys.stdout is None:
        raise InputError("standard output is closed", "give --output FILE")
    try:
        print(text, flush=True)
    except OSError as error:
        if error.errno == errno.EINVAL:  # Windows says this of a pipe that has no reader.
            raise BrokenPipeError from None
        raise
