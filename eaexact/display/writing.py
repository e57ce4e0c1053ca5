"""Writing a file whole or not at all, and never over a command's input or a sweep's results."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from eaexact.jobs.inputs import present_inputs, recording

SWEEP_FORMAT = "eaexact sweep"
SWEEP_OPENING = f'{{"format": "{SWEEP_FORMAT}"'.encode()  # Every results file begins so.
_LOCKED = "permission denied, perhaps because another program has it open"


@contextmanager
def on_interrupt(handler: Callable[[int, FrameType | None], object] | int) -> Iterator[None]:
    """Within the block Ctrl-C goes to this handler, unless it is being ignored."""
    old = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or old in (None, signal.SIG_IGN):
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, old)


def check_writable(name: str | Path) -> Path:
    """Refuse before the work, not after it, a file that cannot be written."""
    path = Path(name)
    if path.is_dir():
        problem = "it is a folder"
    elif not path.parent.is_dir():
        problem = f"there is no folder {path.parent}"
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        problem = "permission denied"
    elif path.is_file() and _holds_a_sweep(path):
        problem = "it keeps a sweep's results, so name another file"
    elif path.is_file() and _is_an_input(path):
        problem = "it is an input of this command, so name another file"
    elif path.is_file() and _is_locked(path):
        problem = _LOCKED
    else:
        return path
    raise OSError(f"cannot write {name}: {problem}")


def _is_locked(path: Path) -> bool:
    """On Windows, a spreadsheet or a viewer keeps others from writing the file that it shows."""
    try:
        with recording(None):
            os.close(os.open(path, os.O_WRONLY))
    except PermissionError:
        return True
    return False


def _is_an_input(path: Path) -> bool:
    """Under any of its names: links and other spellings lead to the same file."""
    inputs = present_inputs()
    names = inputs.files() if inputs else []
    return any(os.path.exists(name) and path.samefile(name) for name in names)


def _holds_a_sweep(path: Path) -> bool:
    with recording(None), path.open("rb") as file:  # This look must not make it an input.
        return file.read(len(SWEEP_OPENING)) == SWEEP_OPENING


def write_file(name: str | Path, content: str | bytes) -> None:
    """Write a draft beside the file, and rename it over the file, which is one step.

    Ctrl-C is held back until that is done, so no draft is left behind.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    path = check_writable(name)
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")
    interrupts: list[int] = []
    try:
        with on_interrupt(lambda number, _: interrupts.append(number)):
            try:
                draft.write_bytes(data)
                if path.exists():
                    draft.chmod(path.stat().st_mode)
                draft.replace(path)
            except PermissionError:  # Its message would name the draft.
                raise OSError(f"cannot write {name}: {_LOCKED}") from None
            finally:
                draft.unlink(missing_ok=True)
    finally:
        if interrupts:
            signal.raise_signal(signal.SIGINT)
