"""Computing the points that a results file lacks, each in a process of its own.

A point is saved as soon as it ends, so an interrupted sweep loses only those that were running.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, Generic

from eaexact.analysis.sweeps.grid import Family
from eaexact.analysis.sweeps.identity import describe, digest_now
from eaexact.analysis.sweeps.points import A, Parameters, Point, Sweep
from eaexact.analysis.sweeps.results_file import SweepFile, Wanted, key_of
from eaexact.budget import progress
from eaexact.errors import InputError
from eaexact.files.json_answers import encode
from eaexact.files.model_keys import from_shared_keys, keys_of_choices
from eaexact.jobs import processes
from eaexact.jobs.copying import Portable
from eaexact.jobs.draws import Draws

MAX_WAITING = 2000  # An executor holds at most so many jobs, each with a copy of the user's code.


@dataclass(frozen=True)
class _Task(Portable, Generic[A]):
    """What is sent to a process: calling it answers the question at one point."""

    family: Family
    question: Callable[[Any], A]
    at: Parameters
    spare: frozenset[str]  # These keys may serve only the operators of other points.

    def model(self) -> Any:
        if isinstance(self.family, Mapping):
            return from_shared_keys({**self.family, **self.at}, self.spare)
        return self.family(**self.at) if callable(self.family) else self.family.at(self.at)

    def __call__(self) -> A:
        return self.question(self.model())


def run(
    family: Family,
    grid: list[Parameters],
    question: Callable[[Any], A],
    file: SweepFile | None,
    executor: Executor | None = None,
    workers: int | None = None,
    seconds: float | None = None,
) -> Sweep[A]:
    """Every point, read from the file or else computed."""
    _check_resources(executor, workers, seconds)
    # Without a file a point need not be describable, and is known by its number.
    places = [describe(at) if file else number for number, at in enumerate(grid)]
    keys = list(map(key_of, places))
    place_of = dict(zip(keys, places, strict=True))
    spare = keys_of_choices(grid)
    tasks = {key: _Task(family, question, at, spare) for key, at in zip(keys, grid, strict=True)}
    states = Draws.now().states
    wanted = {
        key: Wanted(task, Draws(states, stream)) for stream, (key, task) in enumerate(tasks.items())
    }
    saved = file.points(wanted) if file else {}
    found = {key: Point(tasks[key].at, point.answer, reused=True) for key, point in saved.items()}
    if isinstance(family, Mapping):
        found |= _first_refusals({key: task for key, task in tasks.items() if key not in found})
    missing = {key: point for key, point in wanted.items() if key not in found}
    if file and missing:
        file.check_writable()
    digest = cache(digest_now)

    def report() -> None:
        progress("points", len(found), len(tasks))

    with ExitStack() as stack:
        pool = executor or stack.enter_context(processes.Processes(workers))
        jobs = _as_they_end(pool, missing, seconds, file is not None, report)
        for key, job in stack.enter_context(closing(jobs)):
            for module in job.drew:
                Draws(states).move_on(module)
            try:
                answer = job.result()
                if file:  # An answer that cannot be saved is a failure of its point alone.
                    encoded = encode(answer)
                    modules = [f"module {name}" for name in job.imports]
                    reads = job.reads | {module: digest(module) for module in modules}
                    reads |= {f"generator {name}": job.draws.digest(name) for name in job.drew}
            except Exception as error:
                found[key] = Point(tasks[key].at, error=error)
            else:
                found[key] = Point(tasks[key].at, answer)
                if file:
                    file.add(place_of[key], encoded, reads)
            report()
    return Sweep(tuple(grid[0]), tuple(found[key] for key in keys))


def _check_resources(executor: object, workers: int | None, seconds: float | None) -> None:
    if (seconds is not None and not seconds > 0) or (workers is not None and workers < 1):
        raise InputError("the time budget and the number of workers must be positive")
    if executor is not None and not isinstance(executor, Executor):
        raise InputError("executor must be an Executor; of a Dask client, pass get_executor()")
    if executor is not None and workers is not None:
        raise InputError("an executor or a scheduler has its own workers", "leave workers out")


def _first_refusals(tasks: Mapping[str, _Task[A]]) -> dict[str, Point[A]]:
    """The points before the first whose keys make a model. A misspelt key fails at every point,
    and this says so without starting a process for each."""
    refused: dict[str, Point[A]] = {}
    for key, task in tasks.items():
        try:
            task.model()
        except InputError as error:
            refused[key] = Point(task.at, error=error)
        else:
            break
    return refused


def _as_they_end(
    pool: Executor,
    points: Mapping[str, Wanted],
    seconds: float | None,
    saved: bool,
    report: Callable[[], None],
) -> Generator[tuple[str, processes.Job[Any]], None, None]:
    """Each point's key and job. Those that end early do not wait for the rest to be sent.

    While none ends, `report` is called now and then.
    """
    ended: SimpleQueue[Any] = SimpleQueue()
    waiting: dict[processes.Job[Any], str] = {}

    def next_ended() -> tuple[str, processes.Job[Any]]:
        while True:
            with suppress(Empty):  # On Windows, Ctrl-C does not break a wait with no timeout.
                job = ended.get(timeout=processes.POLL_INTERVAL)
                return waiting.pop(job), job
            report()

    try:
        for key, (task, draws) in points.items():
            job = processes.submit(pool, task, seconds=seconds, draws=draws, saved=saved)
            waiting[job] = key
            job.add_done_callback(ended.put)
            while not ended.empty() or len(waiting) >= MAX_WAITING:
                yield next_ended()
        while waiting:
            yield next_ended()
    finally:
        for job in waiting:
            job.cancel()
