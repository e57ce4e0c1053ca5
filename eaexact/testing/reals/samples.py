"""Running an operator on real genes many times, and keeping every child."""

from __future__ import annotations

from array import array
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eaexact.errors import brief
from eaexact.testing.intercept.runner import Runner
from eaexact.testing.kinds.children import returned_by
from eaexact.testing.kinds.kind import Operator
from eaexact.testing.outcomes import Outcome, Raised, as_outcome, outcome_of, shown
from eaexact.testing.reals.kinds import Parents, RealGenes, unwrapped
from eaexact.testing.statistics import Floats


class BadRun(Exception):
    """A run gave no children that could be compared."""

    def __init__(self, run: int, text: str) -> None:
        self.run = run
        self.text = text


def _append(values: array[float], result: Any, genes: int) -> int:
    """Append the children in a result, and say how many they are. If they are not lists of so many
    real numbers, nothing is appended."""
    start = len(values)
    with suppress(TypeError, LookupError, OverflowError):
        children = unwrapped(result)
        for child in children:
            if len(child) != genes:
                break
            values.extend(child)
        else:
            return len(children)
    del values[start:]
    return 0


class Breeder(NamedTuple):
    """Runs an operator on its real generators, seeded by the runner."""

    runner: Runner
    kind: RealGenes
    operator: Operator

    def children(self, case: Parents, runs: int) -> Floats:
        """The genes of so many seeded runs, indexed by child, gene and run."""
        operator = self.operator
        genes = len(case[0])
        values = array("d")  # Children are copied at once, since an operator may reuse its lists.
        count = 0  # The first run says how many children there are.
        with self.runner.seeded(partial(self.kind.run, operator, case)):
            for run in range(runs):
                try:
                    result = returned_by(operator, case)
                except Exception as error:
                    raised = Raised(type(error), str(error))
                    raise BadRun(run, f"it raises {shown(raised)}") from error
                # Lists are read directly, which is quick. An iterator must be made into one first.
                given = _append(values, result, genes) or _append(values, as_outcome(result), genes)
                count = count or given
                if not given or given != count or given > len(case):
                    wanted = "two children" if count == len(case) == 2 else "one child"
                    text = f"it gives {brief(result)}, not {wanted} with as many real genes"
                    raise BadRun(run, text)
        return np.frombuffer(values).reshape(runs, count, genes).transpose(1, 2, 0).copy()

    def rerun(self, case: Parents, run: int) -> Outcome:
        """The children of that run of `children`, which is reached by repeating those before."""
        call = partial(self.kind.run, self.operator, case)
        with self.runner.seeded(call):
            for _ in range(run):
                outcome_of(call)
            return call()
