"""The life of a worker process, which runs the jobs that `processes` sends it.

Requests and replies are pickles on the process's standard input and output. For each request the
worker first sends None, to say that it has started, and then a `Reply`.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from typing import IO, NamedTuple

from eaexact.jobs.copying import copy_in, copy_out
from eaexact.jobs.draws import Draws
from eaexact.jobs.inputs import Inputs, Reads, recording_job, watch_environment
from eaexact.jobs.settings import NotCopied, Settings

STDIN, STDOUT, STDERR = 0, 1, 2
_serving = threading.Event()


class Request(NamedTuple):
    settings: Settings
    job: bytes  # It is a copy of a function that takes no arguments.
    draws: Draws
    saved: bool  # The answer will be saved, so inputs of every kind count.


class Reply(NamedTuple):
    outcome: bytes  # It is a copy of the result and the error, of which one is None.
    reads: Reads = {}
    missing: frozenset[str] = frozenset()  # The job went to import these modules of the caller's.
    drew: frozenset[str] = frozenset()  # It used the shared generators of these modules.


def send(pipe: IO[bytes], message: Request | Reply | None) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def is_serving() -> bool:
    """Whether this process is a worker."""
    return _serving.is_set()


def serve() -> None:
    """Answer requests until the parent goes away."""
    _serving.set()
    with (
        suppress(EOFError, OSError),
        open(os.dup(STDIN), "rb") as requests,
        open(os.dup(STDOUT), "wb") as replies,
    ):
        # A job's own input and output must not touch the pipes.
        os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)
        os.dup2(STDERR, STDOUT)
        watch_environment()
        while True:
            request = pickle.load(requests)
            send(replies, None)
            send(replies, _reply(request))


def _reply(request: Request) -> Reply:
    inputs = Inputs(thorough=request.saved)
    draws = request.draws.start()
    outcome = b""
    with request.settings.applied(), recording_job(inputs), suppress(NotCopied):
        outcome = _outcome(request.job)
    sys.stdout.flush()
    return Reply(outcome, inputs.reads, frozenset(request.settings.missing), draws.used())


def _outcome(job: bytes) -> bytes:
    try:
        result = copy_in(job)()
        return copy_out((result, None), returning=True)
    except Exception as error:
        trace = "".join(traceback.format_tb(error.__traceback__))
        error.add_note(f"In the job's process:\n{trace}")
        try:
            copy_in(copy_out(error))  # Some errors pickle and then fail to load.
            return copy_out((None, error), returning=True)
        except Exception:
            return copy_out((None, RuntimeError("".join(traceback.format_exception(error)))))
