"""The one process boundary: time budgets, Ctrl-C and parallel jobs.

FLINT cannot be interrupted, so a job that may have to be stopped runs in a process of its own.
Idle processes are used again, so each job brings the caller's present settings and a copy of the
user's code, and takes them away again. This is written by hand because the pools of Loky and of
multiprocessing cannot end one job and leave the others running.

An executor only lends a thread, which waits for a worker process. So the same time budgets hold on
a cluster. This module is the caller's side, and `worker` is the other.
"""

from __future__ import annotations

import atexit
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO, Any, TypeVar

from eaexact.errors import InputError, LimitError
from eaexact.jobs.copying import copy_in, copy_out
from eaexact.jobs.draws import Draws
from eaexact.jobs.inputs import Reads, digest_of, present_inputs
from eaexact.jobs.settings import Settings
from eaexact.jobs.worker import Reply, Request, send

R = TypeVar("R")
POLL_INTERVAL = 0.05  # Whatever waits looks up so often, in seconds.
# Ctrl-C must end a worker even inside FLINT, so it is left to the operating system.
_SERVE = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); sys.path[:] = sys.argv[1:]\n"
    "from eaexact.jobs.worker import serve; serve()"
)
# A guard ends its worker once its own input closes, which is when the caller has gone. A thread in
# the worker could not, since FLINT holds the interpreter's lock. On Windows any signal ends it.
_GUARD = "import os, sys; os.read(0, 1); os.kill(int(sys.argv[1]), 9)"


class Ended(LimitError):
    """A job's process was ended before it answered."""


class Late(Ended):
    """A job ran past its time budget."""


def cores() -> int:
    """How many cores this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def submit(
    executor: Executor,
    function: Callable[..., R],
    /,
    *args: Any,
    seconds: float | None,
    draws: Draws | None = None,
    saved: bool = False,
    environment: Mapping[str, str] | None = None,
) -> Job[R]:
    """`function(*args)` by way of any executor, in a process that ends after `seconds`, on Ctrl-C,
    or with its parent. What the job prints goes to standard error.

    It draws from `draws`, by default as the caller would. If its answer is to be `saved`, inputs
    of every kind are recorded. With an `environment`, its process has had those variables from its
    start, and runs only jobs that ask for the same.
    """
    call = partial(function, *args)
    return Job(executor, call, seconds, draws or Draws.now(), saved, environment or {})


class Job(Future[R]):
    """Once it is done, `reads` has the inputs that it depended on, and `drew` the modules whose
    shared generators it used.

    A job that imports a module of the caller's as it runs is sent again with a copy of that,
    and `imports` names them.
    """

    def __init__(
        self,
        executor: Executor,
        call: Callable[[], R],
        seconds: float | None,
        draws: Draws,
        saved: bool,
        environment: Mapping[str, str],
    ) -> None:
        super().__init__()
        self.draws = draws
        self.drew: frozenset[str] = frozenset()
        self._saved = saved
        self.reads: Reads = {}
        self._executor = executor
        self._call = call
        self._seconds = seconds
        self._settings = Settings(local=_is_local(executor), variables=environment)
        self.imports: set[str] = set()
        self._inputs = present_inputs()
        try:
            self._send()
        except BaseException:  # An interrupt may come when it has begun, and no caller has it yet.
            self.cancel()
            raise
        self.add_done_callback(self._pass_on_cancelling)

    def _pass_on_cancelling(self, _: Future[R]) -> None:
        if self.cancelled():
            self._sent.cancel()

    def _send(self) -> None:
        pool = self._executor
        if isinstance(pool, Processes):  # The copy is made late, so that few exist at once.
            self._sent = pool.submit(lambda: _ask(self._request(), self._seconds, pool.busy))
        else:
            in_this_process = isinstance(pool, ThreadPoolExecutor)
            unwanted = self.cancelled if in_this_process else _dropped_by_dask
            self._sent = pool.submit(_ask, self._request(), self._seconds, set(), unwanted)
        self._sent.add_done_callback(self._receive)

    def _request(self) -> Request:
        try:
            return Request(
                self._settings, copy_out(self._call, self.imports), self.draws, self._saved
            )
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"something that the function uses cannot be copied to a worker ({error})",
                "make it inside the function",
            ) from None

    def _receive(self, sent: Future[Reply]) -> None:
        if sent.cancelled() or self.cancelled():
            self.cancel()
            return
        with suppress(InvalidStateError):  # It was cancelled meanwhile.
            try:
                reply = sent.result()
                if reply.missing - self.imports:
                    self.imports |= reply.missing
                    self._send()
                else:
                    self.set_result(self._opened(reply))
            except BaseException as error:
                self.set_exception(error)

    def _opened(self, reply: Reply) -> R:
        self.reads = reply.reads
        self.drew = reply.drew
        if self._inputs is not None:
            self._inputs.reads.update(reply.reads)
        if not self._settings.local:
            _check_same_here(reply.reads)
        result, error = copy_in(reply.outcome)
        if error is not None:
            raise error
        return result


def _dropped_by_dask() -> bool:
    """Whether this thread runs a task of Dask's that was cancelled, or whose client has gone.

    Dask cannot stop a thread, and only marks the task.
    """
    if "distributed" not in sys.modules:
        return False
    try:
        host = sys.modules["distributed"].get_worker()
    except ValueError:  # The thread is not one of Dask's.
        return False
    task = host.state.tasks.get(host.get_current_task())
    return task is None or task.state == "cancelled"


def result_of(future: Future[R], waiting: Callable[[], object] = lambda: None) -> R:
    """Its result, with a call of `waiting` now and then until there is one.

    On Windows, Ctrl-C does not break a wait that has no timeout.
    """
    while not future.done():
        waiting()
        with suppress(TimeoutError):
            future.exception(POLL_INTERVAL)
    return future.result()


def _check_same_here(reads: Reads) -> None:
    """A cluster's files and environment are its own, so a job's inputs there must match ours."""
    for what, digest in reads.items():
        if what.startswith(("file ", "variable ")) and digest != digest_of(what):
            raise InputError(
                f"it reads the {what}, which differs on the worker", "read that beforehand"
            )


def _is_local(executor: Executor) -> bool:
    """Python's own executors are. Any other may be a cluster, with files of its own."""
    return any(
        kind.__module__ in ("concurrent.futures.thread", "concurrent.futures.process")
        for kind in type(executor).__mro__
    )


class Processes(ThreadPoolExecutor):
    """Runs the jobs of `submit` on all cores. One that runs past its budget, or whose process
    dies, fails with `Ended` and costs only itself. An error in the `with` block ends what runs."""

    def __init__(self, workers: int | None = None) -> None:
        super().__init__(workers or cores())
        self.busy: set[_Worker] = set()

    def stop(self) -> None:
        """End the jobs that run, and drop those that wait."""
        self.shutdown(wait=False, cancel_futures=True)
        for thread in self._threads:
            while thread.is_alive():
                for worker in list(self.busy):
                    worker.process.kill()
                    worker.process.wait()
                thread.join(POLL_INTERVAL)

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        if kind is not None:
            self.stop()
        self.shutdown()


class _Worker:
    """A process that runs one job at a time. A fork of its `owner` must leave it alone."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self.owner = os.getpid()
        self.variables = variables
        self.process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            # The jobs already fill the cores.
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **variables},
        )
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD, str(self.process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def ask(self, request: Request, seconds: float | None, unwanted: Callable[[], bool]) -> Reply:
        """Send a job and wait for its reply, unless its time is up or it becomes `unwanted`."""
        requests = self.process.stdin
        replies = self.process.stdout
        assert requests and replies
        try:
            send(requests, request)
            pickle.load(replies)  # The worker has started, so the budget does.
            deadline = time.monotonic() + (math.inf if seconds is None else seconds)

            def check() -> None:
                if time.monotonic() > deadline:
                    raise Late(f"it ran past its time budget of {seconds:g} s")
                if unwanted():
                    raise Ended("it was cancelled")

            return result_of(_next_message(replies), check)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self.process.wait()
            raise Ended(f"its process died with status {status}, perhaps out of memory") from None

    def end(self) -> None:
        for process in (self._guard, self.process):
            with suppress(OSError), process:
                process.kill()


def _next_message(pipe: IO[bytes]) -> Future[Reply]:
    """It is read in a thread, since Windows cannot wait on a pipe for a limited time."""
    message: Future[Reply] = Future()

    def read() -> None:
        try:
            message.set_result(pickle.load(pipe))
        except Exception as error:
            message.set_exception(error)

    threading.Thread(target=read, daemon=True).start()
    return message


_idle: dict[frozenset[tuple[str, str]], list[_Worker]] = {}  # by the variables that they began with


def _idle_with(variables: Mapping[str, str]) -> list[_Worker]:
    return _idle.setdefault(frozenset(variables.items()), [])


def _free_worker(variables: Mapping[str, str]) -> _Worker:
    while True:
        try:
            worker = _idle_with(variables).pop()
        except IndexError:
            return _Worker(variables)
        if worker.owner == os.getpid():
            if worker.process.poll() is None:
                return worker
            worker.end()


@atexit.register
def _dismiss() -> None:
    for worker in chain.from_iterable(_idle.values()):
        if worker.owner == os.getpid():
            worker.end()


def _ask(
    request: Request,
    seconds: float | None,
    busy: set[_Worker],
    unwanted: Callable[[], bool] = lambda: False,
) -> Reply:
    worker = _free_worker(request.settings.variables)
    busy.add(worker)
    try:
        reply = worker.ask(request, seconds, unwanted)
    except BaseException:
        worker.end()
        raise
    finally:
        busy.discard(worker)
    _idle_with(worker.variables).append(worker)
    return reply
