"""Timing one job in a fresh process, on one core, with nothing cached."""

import multiprocessing
import os
import resource
import signal
import time
from typing import Any, NamedTuple

import cloudpickle

import eaexact

MEMORY_CAP = 16 * 2**30
PREPARING = 20  # seconds beyond its cap that a job may take to get ready


class NotReady(Exception):
    """The job passed its cap before its clock had even started."""


class Measured(NamedTuple):
    seconds: float  # of CPU, the job's own and its subprocesses'
    megabytes: float  # the process's peak, the interpreter and imports included
    value: Any


def _clock():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _peak():
    # ru_maxrss would count the parent's peak too, which it keeps across exec on Linux.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def _allow(seconds):
    resource.setrlimit(resource.RLIMIT_CPU, (int(_clock() + seconds) + 1, resource.RLIM_INFINITY))


def _work(pipe, payload):
    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    prepare, read, cap = cloudpickle.loads(payload)
    for name in eaexact.__all__:  # as with the peers' libraries, loading is not timed
        getattr(eaexact, name)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _allow(cap + PREPARING)
    job = prepare()
    pipe.send(None)
    start = _clock()
    _allow(cap)
    answer = job()
    seconds, megabytes = _clock() - start, _peak()
    pipe.send(Measured(seconds, megabytes, read(answer)))


def measure(prepare, read=lambda answer: None, cap=3000.0, method="spawn"):
    """Time `prepare()()`, the second call only. None if it needs over `cap` seconds."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    context = multiprocessing.get_context(method)
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(theirs, cloudpickle.dumps((prepare, read, cap))))
    process.start()
    theirs.close()
    ready = False
    try:
        ready = ours.recv() is None
        return ours.recv()
    except EOFError:
        process.join()
        if process.exitcode == -signal.SIGXCPU:
            if ready:
                return None
            raise NotReady from None
        raise RuntimeError(f"a benchmark job failed with status {process.exitcode}") from None
    finally:
        process.join()


def best_of(prepare, read=lambda answer: None, cap=3000.0):
    """The quickest of three runs, or one run of a job that takes over two seconds."""
    first = measure(prepare, read, cap)
    if first is None or first.seconds > 2:
        return first
    return min([first, *(measure(prepare, read, cap) for _ in range(2))], key=lambda m: m.seconds)
