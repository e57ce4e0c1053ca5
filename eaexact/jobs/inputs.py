"""What code reads from outside its process, so that a change can be noticed later.

An input is named by its kind and its name:

- "file NAME" and "variable NAME" stand for the content of a file and of an environment variable;
- "path NAME" stands for whether it exists, as what and how large, and "folder NAME" for its list;
- `UNSEEN` stands for whatever another program or a connection supplied, and always differs.

Files and variables are always recorded. The rest matter only to an answer that is saved.
"""

from __future__ import annotations

import hashlib
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from types import FunctionType, ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from eaexact.jobs.copying import is_installed

Reads = dict[str, str]  # the digest of each input
UNSEEN = "unseen input"
# Python looks for translations of its own messages in the last of these.
_NO_INPUTS = ("/dev/", "/proc/", "/sys/", os.path.join(sys.base_prefix, "share", "locale"))
_UNSEEN_EVENTS = ("subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "socket.connect")


class Inputs:
    """The inputs that were read, leaving out libraries' own. If `thorough`, of every kind."""

    def __init__(self, thorough: bool = False) -> None:
        self.thorough = thorough
        self.reads: Reads = {}
        self.written: set[str] = set()

    def note(self, what: str) -> None:
        if what not in self.reads and what not in self.written:
            self.reads[what] = digest_of(what)

    def files(self) -> list[str]:
        return [what.removeprefix("file ") for what in self.reads if what.startswith("file ")]


_inputs: ContextVar[Inputs | None] = ContextVar("inputs")
_of_job: Inputs | None = None  # A new thread has no context, and finds its job's inputs here.


def present_inputs() -> Inputs | None:
    return _inputs.get(_of_job)


@contextmanager
def recording(inputs: Inputs | None) -> Iterator[None]:
    """Within the block, files that are opened are noted in `inputs`; with None, nowhere."""
    _listen()
    token = _inputs.set(inputs)
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def recording_job(inputs: Inputs) -> Iterator[None]:
    """In a worker, where all that any thread reads belongs to the one job."""
    global _of_job
    originals = {place: getattr(*place) for place in _path_tests() if inputs.thorough}
    for (module, name), test in originals.items():
        setattr(module, name, _noting_path(test))
    _of_job = inputs
    try:
        with recording(inputs):
            yield
    finally:
        _of_job = None
        for (module, name), test in originals.items():
            setattr(module, name, test)


@cache
def _path_tests() -> set[tuple[ModuleType, str]]:
    """The modules and names of the functions that look at a path, and raise no audit event.

    On Windows those of `os.path` do not call `os.stat`. A job that has imported one by its name
    finds it in the module that defines it.
    """
    places = {(os, name) for name in ("stat", "lstat", "access")}
    for name in ("exists", "lexists", "isfile", "isdir", "islink"):
        test = getattr(os.path, name)
        places |= {(os.path, name), (sys.modules[test.__module__], test.__name__)}
    return places


def _noting_path(test: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(test)
    def noting(path: Any, *args: Any, **named: Any) -> Any:
        if inputs := present_inputs():
            _note_place(inputs, "path", path)
        return test(path, *args, **named)

    return noting


def original_of(thing: object) -> object:
    """The test of a path that a job has replaced by this thing, or else the thing itself."""
    is_replacement = type(thing) is FunctionType and thing.__code__ is _NOTING_CODE
    return vars(thing)["__wrapped__"] if is_replacement else thing


_NOTING_CODE = _noting_path(os.stat).__code__


def digest_of(what: str) -> str:
    """Of an input as it is now. It is empty if there is none."""
    kind, _, name = what.partition(" ")
    with recording(None), suppress(OSError, KeyError, ValueError):
        if what == UNSEEN:
            return os.urandom(8).hex()
        if kind == "variable":
            return _digest(os.environ[name])
        if kind == "folder":
            return _digest("/".join(sorted(os.listdir(name))))
        if kind == "path":
            found = os.stat(name)
            return "folder" if stat.S_ISDIR(found.st_mode) else f"{found.st_size} bytes"
        if os.path.isfile(name):
            with open(name, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return ""


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


@cache
def _listen() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, details: tuple[Any, ...]) -> None:
    inputs = present_inputs()
    if inputs is None:
        return
    if event == "open":
        _note_opening(inputs, details[0], details[2])
    elif event == "sqlite3.connect":
        name = os.fsdecode(details[0])
        name = unquote(urlsplit(name).path) if name.startswith("file:") else name
        _note_place(inputs, "file", name)
        _note_place(inputs, "file", f"{name}-wal")  # The latest changes may be in this log.
    elif inputs.thorough and event in ("os.listdir", "os.scandir"):
        # An import lists folders too, but what it finds is recorded as a file.
        if "importlib" not in sys._getframe(1).f_code.co_filename:
            _note_place(inputs, "folder", details[0] or os.curdir)
    elif inputs.thorough and event in _UNSEEN_EVENTS:
        inputs.note(UNSEEN)


def _note_opening(inputs: Inputs, path: Any, flags: int) -> None:
    if isinstance(path, int):
        return
    name = os.fsdecode(path)
    if ".pyc" in name and "__pycache__" in name:  # A module is read from its compiled copy.
        folder, compiled = os.path.split(name)
        name = os.path.join(os.path.dirname(folder), compiled.partition(".")[0] + ".py")
        flags = os.O_RDONLY
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        inputs.written.update((f"file {name}", f"path {name}"))
    else:
        _note_place(inputs, "file", name)


def _note_place(inputs: Inputs, kind: str, path: Any) -> None:
    if isinstance(path, int):  # It is a descriptor, whose opening was noted.
        return
    name = os.fsdecode(path)
    with recording(None):  # Finding the libraries looks at folders itself.
        is_library = is_installed(os.path.abspath(name))
    if not (is_library or name.startswith(_NO_INPUTS)):
        inputs.note(f"{kind} {name}")


def watch_environment() -> None:
    """From now on, a variable that the user's own code looks up is one of the inputs."""
    look_up = type(os.environ).__getitem__

    def watched(environment: Any, name: Any) -> Any:
        inputs = present_inputs()
        if inputs is not None and called_by_user(through=("os", "collections.abc")):
            inputs.note(f"variable {os.fsdecode(name)}")
        return look_up(environment, name)

    type(os.environ).__getitem__ = watched  # type: ignore[method-assign]


def called_by_user(through: tuple[str, ...] = ()) -> bool:
    """Whether the user's own code called the present function, perhaps through these modules."""
    frame = sys._getframe(2)
    while frame.f_globals.get("__name__") in through and frame.f_back:
        frame = frame.f_back
    file = frame.f_code.co_filename
    return not (file.startswith("<frozen") or is_installed(file))
