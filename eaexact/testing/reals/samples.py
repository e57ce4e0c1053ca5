"""Running an operator on real genes many times, and keeping every child."""

from __future__ import annotations

from array import array
from functools import partial
from typing import NamedTuple

import numpy as np

from eaexact.errors import brief
from eaexact.testing.intercept.runner import Runner
from eaexact.testing.kinds.kind import Operator
from eaexact.testing.outcomes import Outcome, Raised, outcome_of, shown
from eaexact.testing.reals.kinds import Parents, RealGenes, children_in
from eaexact.testing.statistics import Floats

CAREFUL_RUNS = 200  # So many go through `Kind.run`, which also looks at the parents afterwards.


class BadRun(Exception):
    """A run gave no children that could be compared."""

    def __init__(self, run: int, text: str) -> None:
        self.run = run
        self.text = text


class Sampler(NamedTuple):
    runner: Runner
    kind: RealGenes
    operator: Operator

    def children(self, case: Parents, runs: int) -> Floats:
        """The genes of so many seeded runs, indexed by child, gene and run."""
        operator = self.operator
        careful = partial(self.kind.run, operator, case)
        genes = len(case[0])
        values = array("d")  # Children are copied at once, since an operator may reuse its lists.
        count = 0  # The first run says how many children there are.
        with self.runner.seeded(careful):
            for run in range(runs):
                members = list(map(list, case))
                try:
                    result = careful() if run < CAREFUL_RUNS else operator(*members)
                except Exception as error:
                    raised = Raised(type(error), str(error))
                    raise BadRun(run, f"it raises {shown(raised)}") from error
                try:
                    children = children_in(members if result is None else result)
                    count = count or min(len(children), len(case))
                    for child in children:
                        values.extend(child)
                    fits = len(child) == genes and len(values) == (run + 1) * count * genes
                except (TypeError, LookupError, OverflowError):
                    fits = False
                if not fits:
                    wanted = "two children" if count == 2 else "a child"
                    text = f"it gives {brief(result)}, and not {wanted} of {genes} real genes"
                    raise BadRun(run, text)
        return np.frombuffer(values).reshape(runs, count, genes).transpose(1, 2, 0).copy()

    def rerun(self, case: Parents, run: int) -> Outcome:
        """The children of that run of `children`, which is reached by repeating those before."""
        call = partial(self.kind.run, self.operator, case)
        with self.runner.seeded(call):
            for _ in range(run):
                outcome_of(call)
            return call()
