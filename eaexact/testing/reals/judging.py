"""`assert_law` for a reference that draws real numbers: plan the runs, compare, and explain."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from eaexact.errors import LimitError
from eaexact.testing import statistics
from eaexact.testing.failures import LawError, as_typed, heading, table_lines
from eaexact.testing.intercept.runner import SAMPLES
from eaexact.testing.outcomes import Unusable
from eaexact.testing.reals import power
from eaexact.testing.reals.comparisons import POINTS, Misfit, case_level
from eaexact.testing.reals.hints import coarse_values, other_references
from eaexact.testing.reals.kinds import ContinuousKind, Parents
from eaexact.testing.reals.samples import BadRun, Breeder
from eaexact.testing.reals.verdicts import Verdict, verdict
from eaexact.testing.statistics import Floats

MAX_VALUES = 20_000_000  # Runs times genes, on one case. Two children then take about 1 GB.
CASES_FOR_HINT = 3  # A hint must fit so many of the longest inputs, besides the one that failed.


@dataclass
class ContinuousJudge:
    """One assertion. `samples` is the runs on each case, or None to have them worked out."""

    breeder: Breeder
    kind: ContinuousKind
    cases: Sequence[Parents]
    samples: int | None
    false_alarm: float
    passed: dict[Parents, int] = field(default_factory=dict)  # It holds the runs on each case.
    conventions: Any = None  # An operator with one child has kept to these so far.

    def __post_init__(self) -> None:
        self.cases = list(dict.fromkeys(self.cases))
        self.plan = dict.fromkeys(self.cases, self.samples or SAMPLES)
        if self.samples is None:
            self._raise_one_case()
        for case, runs in self.plan.items():
            if runs * len(case[0]) > MAX_VALUES:
                why = "" if self.samples else ", which it takes to catch an eta that is off by one,"
                raise LimitError(
                    f"{runs:,} runs on {len(case[0]):,} genes{why} are more than the "
                    f"{MAX_VALUES:,} values that can be kept",
                    "pass fewer as samples=, and see in the report what they can show",
                )

    def _runs_needed(self, case: Parents, error: float) -> float:
        kind = self.kind
        return power.runs_needed(kind.reference, case, error, kind.tolerance, self.false_alarm)

    def _raise_one_case(self) -> None:
        """Give the input that shows it soonest enough runs to catch an index that is off by one.
        Another operator gets enough to move `SAMPLES` genes, if that is within the limit."""
        reference = self.kind.reference
        if reference.parameter == "eta":
            runs, case = min((self._runs_needed(case, 1), case) for case in self.cases)
        else:
            case = self.cases[-1]
            genes = len(case[0])
            moved = genes * reference.gene_rate(genes) * reference.chance
            runs = min(SAMPLES / moved, MAX_VALUES // genes) if moved else 0
        if runs < math.inf:  # Otherwise no gene can move, and the index has no effect.
            self.plan[case] = max(SAMPLES, math.ceil(runs))

    def _verdict(self, reference: Any, case: Parents, values: Floats, among: Any = None) -> Verdict:
        seed = self.breeder.runner.seed
        return verdict(reference, case, values, self.kind.tolerance, self.false_alarm, seed, among)

    def check(self, case: Parents) -> tuple[int, float]:
        """The runs that were made and the error that they would show, or a LawError."""
        __tracebackhide__ = True
        runs = self.plan[case]
        try:
            values = self.breeder.children(case, runs)
        except BadRun as bad:
            if isinstance(bad.__cause__, Unusable | MemoryError):
                raise bad.__cause__ from None
            raise self._error(case, Misfit(bad.text, run=bad.run)) from bad.__cause__
        one_child = len(values) < len(case)
        among = self.conventions if one_child else None
        misfit, fitting = self._verdict(self.kind.reference, case, values, among)
        if misfit:
            raise self._error(case, misfit, self._hint(case, values, among))
        if one_child:
            self.conventions = fitting
        self.passed[case] = runs
        level = case_level(len(case[0]), self.false_alarm)
        # A distribution function may be furthest off between two of the points that are compared.
        return runs, statistics.detectable_gap(runs, level) + 1 / POINTS

    def parameter_errors(self) -> dict[str, float]:
        """The least round error in the reference's parameter that some case would have shown."""
        reference = self.kind.reference
        # The case that best shows one small error is taken to be the best for them all.
        errors = power.round_errors(reference)
        probe = errors[len(errors) // 4]
        case = min(self.passed, key=lambda one: self._runs_needed(one, probe) / self.passed[one])
        for error in errors:
            if self._runs_needed(case, error) <= self.passed[case]:
                return {reference.parameter: error}
        return {reference.parameter: math.inf}

    def _hint(self, case: Parents, values: Floats, among: Any) -> list[str]:
        reference = self.kind.reference
        if among is not None and not self._verdict(reference, case, values).misfit:
            return ["It kept the other child on earlier inputs, which the parents must not decide."]
        others = [other for other in self.cases[-CASES_FOR_HINT:] if other != case]
        try:
            samples = {other: self.breeder.children(other, self.plan[other]) for other in others}
        except BadRun:
            return []
        samples = {case: values, **samples}
        longest = max(samples, key=lambda one: len(one[0]))
        for other in other_references(reference, longest, samples[longest]):
            if not any(self._verdict(other, *sample).misfit for sample in samples.items()):
                return [
                    f"The samples fit {as_typed(other)}. If that is meant, compare it with that."
                ]
        return coarse_values(self.kind, values)

    def _error(self, case: Parents, misfit: Misfit, hint: Sequence[str] = ()) -> LawError:
        lines = [f"{heading(self.kind, case)} (sampled): {misfit.text}"]
        if misfit.rows:
            rows = [[row.event, f"{row.share:.4f}", f"{row.chance:.4f}"] for row in misfit.rows]
            lines += table_lines([["event", "operator", "reference"], *rows])
        if misfit.run is not None:
            seed = self.breeder.runner.seed
            lines.append(f"This was run {misfit.run + 1:,} with seed {seed}.")
        error = LawError("\n".join([*lines, *hint]))
        error.case = case
        error.rerun = partial(self.breeder.rerun, case, misfit.run or 0)
        return error
