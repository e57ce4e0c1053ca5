"""The one process boundary: time budgets, Ctrl-C and parallel jobs.

FLINT cannot be interrupted, so a job that may have to be stopped runs in a process of its own.
Jobs and results cross by cloudpickle, so closures do too. Idle processes are used again.
"""

from __future__ import annotations

import atexit
import os
import pickle
import select
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import IO, Any, TypeVar

import cloudpickle

from eaexact.budget import Cost, current_limit, limits
from eaexact.errors import LimitError

R = TypeVar("R")
_SERVE = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); sys.path[:] = sys.argv[1:]\n"
    "from eaexact.jobs import _serve; _serve()"
)


class Ended(LimitError):
    """A job's process was ended before it answered."""


class Late(Ended):
    """A job ran past its time budget."""


def cores() -> int:
    """How many cores this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def carrying(function: Callable[..., R]) -> Callable[..., R]:
    """The function, under the present limits in whichever thread or process it is called."""
    return partial(_within, current_limit(), function)


def _within(limit: Cost, function: Callable[..., R], /, *args: Any, **named: Any) -> R:
    with limits(*limit):
        return function(*args, **named)


def submit(
    executor: Executor, function: Callable[..., R], /, *args: Any, seconds: float | None
) -> Future[R]:
    """`function(*args)` by way of any executor, in a process that ends after `seconds`, on Ctrl-C,
    or with its parent. What the job prints goes to standard error."""
    if isinstance(executor, Processes):
        return executor.within(seconds, partial(function, *args))
    job = cloudpickle.dumps(partial(carrying(function), *args))  # whatever the executor can carry
    return executor.submit(_ask, job, seconds, set())


class Processes(ThreadPoolExecutor):
    """An Executor on all cores. A job that runs past its budget, or whose process dies, fails
    with `Ended` and costs only itself. An error in its `with` block ends what runs."""

    def __init__(self, workers: int | None = None) -> None:
        super().__init__(workers or cores())
        self._busy: set[_Worker] = set()

    def submit(self, function: Callable[..., R], /, *args: Any, **named: Any) -> Future[R]:
        return self.within(None, partial(function, *args, **named))

    def within(self, seconds: float | None, job: Callable[[], R]) -> Future[R]:
        return super().submit(_call, carrying(job), seconds, self._busy)

    def stop(self) -> None:
        """End the jobs that run, and drop those that wait."""
        self.shutdown(wait=False, cancel_futures=True)
        while alive := [thread for thread in self._threads if thread.is_alive()]:
            for worker in list(self._busy):
                worker.process.kill()
                worker.process.wait()
            alive[0].join(0.05)

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        if kind is not None:
            self.stop()
        self.shutdown()


class _Worker:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},  # the jobs already fill the cores
        )

    def ask(self, job: bytes, seconds: float | None) -> bytes:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        late = threading.Event()

        def expire() -> None:
            late.set()
            self.process.kill()

        timer = threading.Timer(min(seconds or 0, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        try:
            _send(requests, (os.getcwd(), sys.path, job))
            pickle.load(replies)  # it has started, so the budget does
            if seconds is not None:
                timer.start()
            return pickle.load(replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            if late.is_set():
                raise Late(f"it ran past its time budget of {seconds:g} s") from None
            status = self.process.wait()
            raise Ended(f"its process died with status {status}, perhaps out of memory") from None
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
            if late.is_set():
                self.process.wait()

    def end(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


_idle: list[_Worker] = []


def _free_worker() -> _Worker:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return _Worker()
        if worker.owner == os.getpid():
            if worker.process.poll() is None:
                return worker
            worker.end()


@atexit.register
def _dismiss() -> None:
    for worker in _idle:
        if worker.owner == os.getpid():
            worker.end()


def _call(job: Callable[[], R], seconds: float | None, busy: set[_Worker]) -> R:
    return _ask(cloudpickle.dumps(job), seconds, busy)


def _ask(request: bytes, seconds: float | None, busy: set[_Worker]) -> Any:
    busy.add(worker := _free_worker())
    try:
        reply = worker.ask(request, seconds)
    except BaseException:
        worker.end()
        raise
    finally:
        busy.discard(worker)
    _idle.append(worker)
    result, error = pickle.loads(reply)
    if error is not None:
        raise error
    return result


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    _watch_parent(requests, replies)
    with suppress(EOFError, BrokenPipeError):
        while True:
            folder, sys.path[:], job = pickle.load(requests)
            os.chdir(folder)
            _send(replies, None)
            reply = _answer(job)
            sys.stdout.flush()
            _send(replies, reply)


def _answer(job: bytes) -> bytes:
    try:
        return cloudpickle.dumps((pickle.loads(job)(), None))
    except Exception as error:
        error.add_note(
            "In the job's process:\n" + "".join(traceback.format_tb(error.__traceback__))
        )
        try:
            pickle.loads(reply := cloudpickle.dumps((None, error)))
        except Exception:
            return pickle.dumps((None, RuntimeError("".join(traceback.format_exception(error)))))
        return reply


def _watch_parent(requests: IO[bytes], replies: IO[bytes]) -> None:
    """End this process when the parent's end of the pipe closes. A thread could not: FLINT
    holds the interpreter's lock. Without fork, a job ends after its parent only once it is done."""
    worker = os.getpid()
    if not hasattr(os, "fork") or os.fork():
        return
    try:
        for descriptor in (replies.fileno(), 1, 2):
            os.close(descriptor)
        hangup = select.poll()
        hangup.register(requests, select.POLLHUP)
        hangup.poll()
        if os.getppid() == worker:
            os.kill(worker, signal.SIGKILL)
    finally:
        os._exit(0)
