"""Many claims at once, each in a process that its time budget can end."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from functools import lru_cache, partial
from threading import Event
from typing import Any
from uuid import UUID, uuid4

from eaexact.budget import progress
from eaexact.claims.claim import DEEP_FACTOR, Batch, Claim, Locator, Options, fault
from eaexact.claims.families import written
from eaexact.claims.findings import Findings
from eaexact.claims.loading import collect, loading
from eaexact.claims.rechecking import RECHECK_SECONDS, rechecked
from eaexact.claims.results import Result
from eaexact.errors import InputError
from eaexact.jobs import processes

DEFAULT_SECONDS = 300
# A batch should last long enough to be worth sending, and end soon after a counterexample is found
# elsewhere. Its size changes by BATCH_GROWTH until it takes between these many seconds.
SHORT_BATCH = 0.25
LONG_BATCH = 2.0
BATCH_GROWTH = 3

Wanted = Claim | Iterable[Claim] | str | os.PathLike[str]


def prove(
    *claims: Wanted,
    deep: bool = False,
    verbose: bool = False,
    recheck: bool = False,
    at: Mapping[str, object] | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    report: Callable[[Result], None] | None = None,
) -> list[Result]:
    """The verdicts on some claims, files or patterns; by default on all that the package ships.

    Args:
        *claims: Claims, lists of them, `.py` files, or patterns of ids.
        deep: Whether to use the larger families, with ten times the time budget.
        verbose: Whether to keep the expressions that the claims show.
        recheck: Whether SymPy decides each claim's identities again at its smallest size, and
            mpmath its certified comparisons.
        at: Values of parameters. Only the instances that have them are run.
        seconds: The time budget of each claim; by default its own, or 300.
        workers: How many jobs run at a time; by default one for each core. Those that the claims
            leave spare share the search of their families.
        executor: Where the jobs run; by default in new processes.
        report: Is given each result in turn.

    >>> from eaexact.claims import prove
    >>> [result.verdict for result in prove("classical.leadingones-limit", workers=1)]
    ['proved']
    """
    if loading.get():
        raise InputError("a file of claims calls prove() under `if __name__ == '__main__':` only")
    if (seconds is not None and not seconds > 0) or (workers is not None and workers < 1):
        raise InputError("the time budget and the number of workers must be positive")
    chosen = _gathered(claims)
    wanted = {name: written(value) for name, value in (at or {}).items()}
    options = Options(deep, verbose, wanted, recheck)
    for each in chosen if at else ():
        try:
            each.instances(options)
        except Exception as error:
            raise InputError(fault(error, each.path or "")).at(each.id) from None
    workers = workers or processes.cores()
    width = math.ceil(workers / max(len(chosen), 1))
    results: list[Result] = []
    with ExitStack() as stack:
        threads = ThreadPoolExecutor(workers)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        pool = executor
        if pool is None:
            pool = stack.enter_context(processes.Processes(workers))
            stack.callback(pool.stop)  # Batches beyond a counterexample may still be running.
        stopped = Event()
        stack.callback(stopped.set)
        settings = (options, pool, width, seconds, stopped)
        searches = [partial(_search, each, *settings) for each in chosen]
        futures = [threads.submit(copy_context().run, search) for search in searches]
        for future in futures:
            waiting = partial(progress, "claims", len(results), len(chosen))
            results.append(processes.result_of(future, waiting))
            if report:
                report(results[-1])
    progress("claims", len(results), len(chosen))
    return results


def _gathered(given: tuple[Any, ...]) -> list[Claim]:
    """The claims among these, and those that the files and patterns name."""
    items = [x for item in given for x in ([item] if _is_one(item) else item)]
    words = [item for item in items if not isinstance(item, Claim)]
    own = [item for item in items if isinstance(item, Claim)]
    return own + (collect(*words) if words or not given else [])


def _is_one(item: object) -> bool:
    if not isinstance(item, Claim | os.PathLike | Iterable):
        raise InputError(f"{item!r} is no claim", "mark a function with @claim")
    return isinstance(item, Claim | str | os.PathLike)


def _search(
    claim: Claim,
    options: Options,
    pool: Executor,
    width: int,
    seconds: float | None,
    stopped: Event,
) -> Result:
    """Batches of instances run `width` at a time, and are read in order: so the counterexample is
    the first of the family, and what was confirmed before the budget ran out is kept."""
    budget = seconds or (claim.seconds or DEFAULT_SECONDS) * (DEEP_FACTOR if options.deep else 1)
    findings = Findings()
    done = 0
    total = 1  # The first batch tells the true number of instances.
    size = 1
    seconds_left = budget
    processor = 0.0
    late = Findings(doubt=f"it ran past its time budget of {budget:g} s")
    examine = partial(_examine, claim.locator or claim, uuid4())
    while done < total and not (findings.settled or stopped.is_set()):
        if seconds_left <= 0:
            findings.add(late)
            break
        parts = [slice(i, i + size) for i in range(done, min(total, done + width * size), size)]
        longest = 0.0
        try:
            futures = [
                processes.submit(pool, examine, options, part, seconds=seconds_left)
                for part in parts
            ]
            for part, future in zip(parts, futures, strict=True):
                if findings.settled or done < part.start:  # The one before was cut short.
                    future.cancel()
                    continue
                try:
                    batch = future.result()
                except processes.Late:
                    batch = Batch(late, part.stop, total, seconds_left, seconds_left)
                findings.add(batch.findings)
                done = batch.reached
                total = batch.total
                processor += batch.processor
                longest = max(longest, batch.wall)
        except Exception as error:  # Its process died, or it could not be sent there.
            findings.add(Findings(doubt=fault(error, ""), failed=True))
        seconds_left -= longest
        if longest < SHORT_BATCH:
            size *= BATCH_GROWTH
        elif longest > LONG_BATCH:
            size = math.ceil(size / BATCH_GROWTH)
    findings = claim.concluded(findings)
    if not stopped.is_set():
        allowed = min(budget, RECHECK_SECONDS)
        findings, spent = rechecked(findings, examine, options, pool, allowed, claim.recheck)
        processor += spent
    return claim.result(options, findings, processor)


def _examine(claim: Claim | Locator, search: UUID, options: Options, part: slice) -> Batch:
    """In a worker, one batch of a claim or of the claim that a locator finds."""
    found = claim if isinstance(claim, Claim) else _located(claim, search)
    return found.examine(options, part, seconds=2 * LONG_BATCH)


@lru_cache(maxsize=8)
def _located(locator: Locator, search: UUID) -> Claim:
    """A file is run once for each search, so no claim meets what another left in its globals."""
    find, arguments = locator
    return find(*arguments)
