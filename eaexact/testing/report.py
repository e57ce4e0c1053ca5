"""What a passing assertion returns."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.errors import InputError
from eaexact.testing.outcomes import Grade
from eaexact.testing.statistics import TOO_FEW


@dataclass(frozen=True)
class Report(Shown):
    """What a passing assertion established.

    Args:
        grade: The worst grade among the cases.
        cases: The arguments on which the operator was tried.
        paths: How many paths were walked in all.
        samples: How many runs were sampled in all.
        detectable: An error of this size in one probability would have been caught: for certain
            or, if sampled, 99 times in 100. If it is 0, so would any error. That does not hold of
            the cases in `refused` and `partial`.
        refused: The cases on which the operator raised an exception that `may_raise` allows.
        partial: The cases on which only some features of the law could be compared.
        detectable_in: On real genes, the error in the reference's eta, sigma or alpha that would
            have been caught 99 times in 100, by that name. It is rounded up to 1, 2 or 5 times a
            power of ten, and is infinite if no error of the parameter's own size would show.

    >>> import eaexact as ea
    >>> from eaexact.testing import assert_law
    >>> report = assert_law(lambda bits: bits, ea.NoMutation(), ["01", "110"])
    >>> report.grade, report.cases, report.detectable
    ('exact', ('01', '110'), 0.0)
    """

    grade: Grade
    cases: tuple[Any, ...]
    paths: int
    samples: int
    detectable: float
    refused: tuple[Any, ...] = ()
    partial: tuple[Any, ...] = ()
    detectable_in: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.detectable >= TOO_FEW:
            raise InputError("these samples are too few to show even a gross error", "take more")

    def __str__(self) -> str:
        amounts = {"case": len(self.cases), "path": self.paths, "sample": self.samples}
        counted = [f"{n:,} {unit}{'s' if n > 1 else ''}" for unit, n in amounts.items() if n]
        parts = [", ".join(counted)]
        if self.detectable:
            parts.append(f"an error of {self.detectable:.2g} would show")
        for name, error in self.detectable_in.items():
            shows = f"so would one of {error:g} in {name}"
            parts.append(shows if error < math.inf else f"a wrong {name} may not")
        if self.partial:
            parts.append(f"on {len(self.partial)} only part of the law was compared")
        if self.refused:
            parts.append(f"the operator refused {len(self.refused)}")
        return f"{self.grade}: {'; '.join(parts)}"

    def _in_brief(self) -> str:
        return str(self)

    def _shown(self) -> Table:
        rows = {"evidence": str(self), "cases": self.cases}
        return Table(("assertion", "passed"), [row for row in rows.items() if row[1]])
