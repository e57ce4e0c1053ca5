"""A claim's verdict, with all that is said about it."""

from __future__ import annotations

from dataclasses import dataclass

from eaexact.claims.findings import Verdict
from eaexact.claims.roles import Role
from eaexact.display.notebook import Shown
from eaexact.display.table import Table


@dataclass(frozen=True)
class Result(Shown):
    """The outcome of one claim, as plain data.

    Attributes:
        id: The claim's name.
        verdict: "proved", "checked", "refuted" or "undecided".
        scope: What the verdict covers, the counterexample, or the reason for doubt.
        seconds: The processor time that it took.
        expected: The verdict that the claim expects, if it names one.
        as_expected: Whether it got that verdict, or else held, with no error on the way.
        statement: The first paragraph of its docstring.
        hypotheses: The paragraphs that begin with "Hypotheses:".
        remarks: The other paragraphs.
        domain: The conditions, intervals, horizons and tolerances of its comparisons.
        comparisons: How many pairs of entries were confirmed.
        derived: The expressions that were shown, by name, if it was run verbosely.
        counterexample: The parameters of the instance that refutes it, as text.
        command: A command line that reproduces the counterexample.
        role: Whose statement it is, if the claim says.
        decided_by: The engines that decided it: "flint", and "sympy" or "mpmath" if they agreed.

    >>> from eaexact.claims import claim, less
    >>> @claim(over=dict(n=range(1, 9)))
    ... def squares_stay_ahead(n):
    ...     less(2**n, n**2 + 2)
    >>> result = squares_stay_ahead.check()
    >>> result.verdict, result.counterexample
    ('refuted', {'n': '5'})
    """

    id: str
    verdict: Verdict
    scope: str
    seconds: float
    expected: Verdict | None
    as_expected: bool
    statement: str
    hypotheses: str
    remarks: str
    domain: tuple[str, ...]
    comparisons: int
    derived: dict[str, str]
    counterexample: dict[str, str] | None
    command: str | None
    role: Role | None = None
    decided_by: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.verdict}  {self.id}  {self.scope}"

    def _in_brief(self) -> str:
        return str(self)

    def _shown(self) -> Table:
        parts = {
            "counterexample" if self.verdict == "refuted" else "scope": self.scope,
            "expected": "" if self.as_expected else self.expected,
            "statement": self.statement,
            "hypotheses": self.hypotheses,
            **self.derived,
            "reproduce": self.command,
        }
        return Table((self.id, self.verdict), [part for part in parts.items() if part[1]])
