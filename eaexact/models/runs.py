"""The runs of a simulation, shared among the cores when they are long.

Run i draws from a generator seeded by the seed and i alone, and results are handed on in the order
of the runs. So an estimate does not depend on which process made which run.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from eaexact import unit_costs
from eaexact.budget import Cost, progress
from eaexact.chains.protocol import MarkovChain, State
from eaexact.errors import InputError
from eaexact.jobs import processes, worker
from eaexact.models.populations import PopulationModel
from eaexact.paths.purity.objects import is_users
from eaexact.paths.purity.questions import QUESTION, one_question
from eaexact.paths.rng import Sampler

T = TypeVar("T")
MAX_RUNS = 10**9
STEPS_BETWEEN_CHECKS = 256  # The cost of all runs is projected anew after so many steps.
BATCHES_PER_CORE = 2  # So many are sent ahead, so that no worker waits for its next.


def step_seconds(model: MarkovChain) -> float:
    """The estimated time to simulate one generation."""
    if not isinstance(model, PopulationModel):
        return unit_costs.SECONDS_PER_SIMULATED_DRAW * (
            unit_costs.RATIO_SIMULATED_CHILD_TO_DRAW + 1
        )
    draws: float = unit_costs.RATIO_SIMULATED_CHILD_TO_DRAW + model.size
    draws += model.member_bits * unit_costs.RATIO_SIMULATED_BIT_TO_DRAW
    return unit_costs.SECONDS_PER_SIMULATED_DRAW * model.brood_size * draws


@dataclass(frozen=True)
class Runs(Generic[T]):
    """What `observe` makes of each of `count` runs, of which it is given the states.

    `step_seconds` is the estimated time of one step, and each run takes at least `least` steps.
    """

    model: MarkovChain
    observe: Callable[[Iterator[State]], T]
    count: int
    seed: int
    step_seconds: float
    least: int

    def __iter__(self) -> Iterator[T]:
        """The first runs are made here, which checks the user's functions and times a run."""
        self._check_budget(self.least)
        began = time.thread_time()
        here = self._made(range(self.count))
        done = 0
        for result in here:
            yield result
            done += 1
            spent = time.thread_time() - began
            if spent > unit_costs.SECONDS_BEFORE_SHARING_RUNS:
                break
        each = spent / done
        if (self.count - done) * each > unit_costs.SECONDS_OF_RUNS_TO_SHARE and self._may_share():
            shared = yield from self._shared(done, each)
            here = self._made(range(shared, self.count))
        yield from here

    def _check_budget(self, length: float) -> None:
        seconds = min(length, 1e100) * self.count * self.step_seconds
        Cost(seconds, self.count * unit_costs.GIGABYTES_PER_SIMULATED_RUN).require(
            f"simulating {self.count:,} runs", "ask for fewer runs, or end them sooner (with a cap)"
        )

    def _made(self, numbers: range) -> Iterator[T]:
        """These runs, in this process. The cost of all is projected from the steps so far."""
        rng = Sampler()
        steps = 0

        def states(number: int) -> Iterator[State]:
            nonlocal steps
            for state in self.model.run(rng):
                yield state
                steps += 1
                if steps % STEPS_BETWEEN_CHECKS == 0:
                    # One long run proves little, so a few more are counted as if they were empty.
                    self._check_budget(steps / min(number - numbers.start + 4, self.count))
                    progress("runs", number, self.count)

        for number in numbers:
            rng.source.seed(self.seed * MAX_RUNS + number)
            yield self.observe(states(number))
            progress("runs", number + 1, self.count)

    def _may_share(self) -> bool:
        """A worker has only a copy of the user's code, so what that code writes would be lost.
        And if this process is a worker, other jobs fill the cores already."""
        question = QUESTION.get()
        assert question is not None
        if worker.is_serving() or is_users(type(self.model).__module__):
            return False
        is_copyable = all(watch.is_copyable for watch in question.watches.values())
        return is_copyable and processes.cores() > 1

    def _shared(self, done: int, seconds_each: float) -> Generator[T, None, int]:
        """The runs from `done` on, by workers. It returns the number of the first run not made.

        After a refusal, as when the model cannot be copied, the rest are left to this process.
        If the runs themselves are at fault, it will meet that refusal again.
        """
        workers = processes.cores()
        size = round(unit_costs.SECONDS_PER_BATCH_OF_RUNS / seconds_each) + 1
        pending: deque[Future[list[T]]] = deque()
        sent = done
        with suppress(InputError), processes.Processes(workers) as pool:
            while done < self.count:
                while sent < self.count and len(pending) < BATCHES_PER_CORE * workers:
                    batch = range(sent, min(sent + size, self.count))
                    pending.append(processes.submit(pool, _batch, self, batch, seconds=None))
                    sent = batch.stop
                results = processes.result_of(pending.popleft())
                yield from results
                done += len(results)
                progress("runs", done, self.count)
        return done


def _batch(runs: Runs[T], numbers: range) -> list[T]:
    with one_question():
        return list(runs._made(numbers))
