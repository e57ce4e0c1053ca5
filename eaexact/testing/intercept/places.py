"""Where in someone else's code a draw is made, so that a refusal can name the file and line."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import cache
from itertools import count
from types import FrameType
from typing import Any, NamedTuple

from eaexact.testing.outcomes import outcome_of

MAX_TRACED = 20_000  # So many lines are traced at most, which takes about a second.
_OWN_FOLDER = os.path.dirname(os.path.dirname(__file__))


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@cache
def _passes_draws_on(module: str, file: str) -> bool:
    """Whether this code is Python's, NumPy's or ours, and so only draws for its caller."""
    package = module.partition(".")[0]
    return package in sys.stdlib_module_names or package == "numpy" or file.startswith(_OWN_FOLDER)


def _is_helper(frame: FrameType) -> bool:
    code = frame.f_code
    generated = code.co_filename == "<string>" and code.co_name.startswith("__")  # By a dataclass.
    return generated or _passes_draws_on(frame.f_globals.get("__name__") or "", code.co_filename)


def place_of(frame: FrameType | None) -> Place | None:
    """The innermost line of the code under test that leads to this frame, if there is one."""
    while frame and frame.f_code is not outcome_of.__code__:
        if not _is_helper(frame):
            return Place(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return None


def here() -> Place | None:
    """The line of the code under test that is running now."""
    return place_of(sys._getframe(1))


def first_line_after_which(happened: Callable[[], bool], run: Callable[[], Any]) -> Place | None:
    """Run the code line by line, to find a draw that leaves no trace but a generator's state."""
    last: Place | None = None
    found: Place | None = None
    steps = count()

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal last, found
        if found or _is_helper(frame) or next(steps) > MAX_TRACED:
            return None
        if last and happened():
            found = last
        last = place_of(frame.f_back if event == "return" else frame)
        return trace

    debugger = sys.gettrace()
    sys.settrace(trace)
    try:
        run()
    finally:
        sys.settrace(debugger)
    return found
