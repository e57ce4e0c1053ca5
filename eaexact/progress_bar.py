"""The progress bar: one line that is drawn over, in a notebook's cell or on a terminal.

A *stage* is a loop that reports `what` it does, and how much of it is done. The bar shows only for
long work. Within a question that is timed from the question's start. A stage that spans questions,
such as the points of a sweep, is timed from its own first report. So a loop over many quick
questions draws nothing.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

DELAY = 0.5  # Work that takes fewer seconds gets no bar.
INTERVAL = 0.1  # So many seconds pass between drawings.
WIDTH = 24

Screen = Callable[[str], None]  # It shows a line in place of the last one.


class _Report(NamedTuple):
    began: float  # when its stage did
    time: float
    done: int


class Bar:
    """It draws on its `screen` if it is given one, and else in the notebook, if there is one."""

    def __init__(self) -> None:
        self.screen: Screen | None = None
        self._due = 0.0
        self._drawn = False
        self._latest: dict[str, _Report] = {}  # of each stage that spans questions

    def report(self, what: str, done: int, total: int, began: float | None) -> None:
        """`began` is the time at which the running question did. A total of 0 is unknown."""
        now = time.perf_counter()
        if began is None:
            if done >= total > 0:
                self._latest.pop(what, None)
                self.clear()
                return
            began = self._stage_began(what, done, now)
        if now >= began + DELAY and now >= self._due:
            self._due = now + INTERVAL
            self.draw(_line(what, done, total, now - began))

    def end_question(self, began: float) -> None:
        """A quick question drew nothing, and leaves the line of a stage that spans it."""
        if time.perf_counter() >= began + DELAY:
            self.clear()

    def clear(self) -> None:
        if self._drawn:
            self.draw("")

    def _stage_began(self, what: str, done: int, now: float) -> float:
        """A stage may stop short of its total, so a report that does not follow on starts anew."""
        last = self._latest.get(what, _Report(now, now, done))
        follows = done > last.done or (done == last.done and now < last.time + DELAY)
        began = last.began if follows else now
        self._latest[what] = _Report(began, now, done)
        return began

    def draw(self, line: str) -> None:
        # Another thread's line could land in a later cell, or amid the main thread's output.
        if threading.current_thread() is not threading.main_thread():
            return
        self.screen = self.screen or _notebook()
        if self.screen:
            self._drawn = bool(line)
            self.screen(line)


def _line(what: str, done: int, total: int, seconds: float) -> str:
    """
    >>> _line("building rows", 500, 2000, 3.2), _line("solving", 0, 0, 7)
    ('[######                  ] building rows 500/2,000, 3 s', 'solving, 7 s')
    """
    if total:
        filled = "#" * int(WIDTH * min(done, total) // total)
        what = f"[{filled:{WIDTH}}] {what} {done:,}/{total:,}"
    return f"{what}, {seconds:.0f} s"


class Terminal:
    """A screen on standard error. It sends no escape codes, which some consoles of Windows would
    print, and changes no modes, which Ctrl-C would leave with no chance to restore them."""

    def __init__(self) -> None:
        self._width = 0  # of the line that is showing

    def __call__(self, line: str) -> None:
        from shutil import get_terminal_size

        line = line[: get_terminal_size().columns - 1]
        print(f"\r{line:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)


class _Cell:
    """A screen that is one output of the running cell, which is left empty when the cell ends."""

    def __init__(self, shell: Any) -> None:
        self._publisher = shell.display_pub
        self._output: str | None = None  # This is the id of the cell's output, once it has one.
        shell.events.register("post_run_cell", self._end)

    def __call__(self, line: str) -> None:
        exists = self._output is not None
        self._output = self._output or os.urandom(8).hex()
        place = {"display_id": self._output}
        self._publisher.publish({"text/plain": line}, transient=place, update=exists)

    def _end(self, _: object) -> None:
        BAR.clear()
        self._output = None


def _notebook() -> Screen | None:
    """IPython is never imported here, since a kernel has it loaded already."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _Cell(shell) if hasattr(shell, "kernel") else None


BAR = Bar()
