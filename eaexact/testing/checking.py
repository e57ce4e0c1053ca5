"""Judging observations against test vectors: counts by statistics, and numbers by comparison."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from eaexact.arithmetic.answers import Exact
from eaexact.errors import InputError
from eaexact.files.json_answers import Truth
from eaexact.testing import statistics
from eaexact.testing.failures import typed_variant
from eaexact.testing.observations import Computed, Observations
from eaexact.testing.observed_variants import observed_variant
from eaexact.testing.variants import Variant
from eaexact.testing.vector_files import read_vectors
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_probability

LONG_FRACTION = 40  # From so many characters on, a message gives a decimal.
IMPOSSIBLE = Truth(Fraction(0))


class Check(NamedTuple):
    """The result for the counts, or for the computed numbers, of one case or answer."""

    case: str
    amount: int  # How many samples or numbers were given.
    fault: str  # It is empty if they agree with the vectors.
    detectable: float | None = None

    @property
    def verdict(self) -> str:
        """A case does not pass on so few draws that a gross error could have gone unseen."""
        if self.fault:
            return "fail"
        return "too few" if (self.detectable or 0) >= statistics.TOO_FEW else "pass"


@dataclass(frozen=True)
class VectorReport:
    """What `check_vectors` found. It is true if all passed, and prints as a summary.

    Args:
        passed: Whether every check passed and, if that was asked, every case was observed.
        checks: For each case or answer, its `case`, `verdict` ("pass", "fail" or "too few"),
            `amount` of samples or numbers, `detectable` error and `fault`.
        unobserved: The ids of the cases that nothing was given for.
        variants: For an operator that failed, the known variant that its observations fit.

    >>> from eaexact.testing import VectorReport
    >>> print(VectorReport(False, [], ["mutation-1"], {}))
    Failed: 1 not observed.
    """

    passed: bool
    checks: list[Check]
    unobserved: list[str]
    variants: dict[str, Variant]

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        tally = Counter(check.verdict for check in self.checks)
        tally += Counter({"not observed": len(self.unobserved)})
        summary = ", ".join(f"{count} {word}" for word, count in tally.items())
        lines = [f"{'Passed' if self.passed else 'Failed'}: {summary}."]
        for operator, variant in self.variants.items():
            lines.append(f"The {operator} follows: {variant}.")
            lines.append(f"If that is meant, write the vectors for {typed_variant(variant)}.")
        return "\n".join(lines)


def check_vectors(
    vectors: str | Path,
    *observed: str | Path,
    every_case: bool = False,
    tolerance: Numeric = "1e-9",
    false_alarm: float = statistics.FALSE_ALARM,
) -> VectorReport:
    """Judge what another program did or computed against its test vectors.

    Args:
        vectors: The file that `write_vectors` or `eaexact vectors` wrote.
        *observed: Files in CSV or JSON, with the columns case, outcome, and count or value.
        every_case: Whether a case that was not observed fails.
        tolerance: The relative error that a computed decimal may have.
        false_alarm: The most that a right program fails with, in a million cases.

    >>> import pathlib, tempfile
    >>> import eaexact as ea
    >>> from eaexact.testing import check_vectors, write_vectors
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     vectors, counts = pathlib.Path(folder, "v.json"), pathlib.Path(folder, "counts.csv")
    ...     write_vectors(ea.OneBit(), vectors, ["00"])
    ...     _ = counts.write_text("case,outcome,count\\nmutation-1,01,490\\nmutation-1,10,510")
    ...     print(check_vectors(vectors, counts))
    Passed: 1 pass.
    """
    allowed = read_probability(tolerance, "tolerance")
    if not isinstance(allowed, Fraction):
        raise InputError("the tolerance must be a plain number between 0 and 1")
    statistics.check_false_alarm(false_alarm)
    if not observed:
        raise InputError("give at least one file of observations")
    observations = Observations(read_vectors(vectors))
    for path in observed:
        observations.read(path)
    cases = observations.vectors.cases
    checks = checks_of(observations, allowed, false_alarm)
    seen = {check.case for check in checks}
    unobserved = [name for name in cases if name not in seen]
    passed = all(check.verdict == "pass" for check in checks) and not (every_case and unobserved)
    failed = {c.case: cases[c.case].operator for c in checks if c.fault and c.case in cases}
    variants = {}
    for operator in dict.fromkeys(failed.values()):
        if variant := observed_variant(observations, operator, failed):
            variants[operator] = variant
    return VectorReport(passed, checks, unobserved, variants)


def checks_of(observed: Observations, tolerance: Fraction, false_alarm: float) -> list[Check]:
    """A check of all that was observed, in the order of the vectors."""
    cases, answers = observed.vectors
    found = []
    for name in [*cases, *answers]:
        if counts := observed.counts.get(name):
            case = cases[name]
            judged = [_judge_counts(counts, law, case.horizon, false_alarm) for law in case.laws]
            fault, detectable = next((one for one in judged if not one.fault), judged[0])
            found.append(Check(name, counts.total(), fault, detectable))
        if values := observed.values.get(name):
            laws = cases[name].laws if name in cases else [{"": answers[name]}]
            faults = [_judge_values(values, truths, tolerance) for truths in laws]
            found.append(Check(name, len(values), faults[0] if all(faults) else ""))
    if not found:
        raise InputError("every count is zero, so there is nothing to check")
    return found


def _wrong_form(observed: Collection[str], possible: Collection[str]) -> str:
    """A fault if no outcome even has the right number of parts, as when one child is written."""
    lengths = {len(outcome.split()) for outcome in possible}
    if any(len(outcome.split()) in lengths for outcome in observed):
        return ""
    example = next(iter(possible))
    return f"{next(iter(observed))!r} is impossible: an outcome has the form of {example!r}"


def _judge_counts(
    counts: Counter[str], truths: Mapping[str, Truth], horizon: int | None, false_alarm: float
) -> statistics.Judgement:
    law = {outcome: truth.value for outcome, truth in truths.items()}
    samples = counts.total()
    if horizon is None:
        fault = _wrong_form(counts, law) or statistics.count_fault(counts, law, false_alarm)
        return statistics.Judgement(fault, statistics.detectable(law, samples, false_alarm))
    # Times are tested as outcomes and by their distribution function, which shares the alarms.
    share = false_alarm / 2
    cdf = list(accumulate(float(law.get(str(time), 0)) for time in range(horizon + 1)))
    ended = {int(outcome): count for outcome, count in counts.items() if outcome.isdigit()}
    by_cdf = statistics.judge_times(
        ended, samples, horizon, lambda times: [cdf[t] for t in times], share
    )
    return by_cdf._replace(fault=statistics.count_fault(counts, law, share) or by_cdf.fault)


def _judge_values(
    values: Mapping[str, Computed], truths: Mapping[str, Truth], tolerance: Fraction
) -> str:
    """The first number that is wrong, or else the first possible outcome that has none."""
    for outcome, given in values.items():
        if fault := _mismatch(given, truths.get(outcome, IMPOSSIBLE), tolerance):
            return f"{outcome!r} has {fault}" if outcome else fault
    for outcome, truth in truths.items():
        if outcome not in values:
            return f"{outcome!r} has no value, but its probability is {_text(truth.value, False)}"
    return ""


def _text(number: Fraction | float, as_fraction: bool) -> str:
    if isinstance(number, float):
        return "undefined" if math.isnan(number) else "infinite"
    exact = Exact.of(number)
    return str(exact) if as_fraction and len(str(exact)) < LONG_FRACTION else f"{exact:.15g}"


def _mismatch(given: Computed, truth: Truth, tolerance: Fraction) -> str:
    """How the numbers differ, or "". A decimal may be off by the relative tolerance."""
    as_fraction = given.exact and not truth.radius
    given_text = _text(given.value, as_fraction)
    true_text = _text(truth.value, as_fraction)
    both = f"{given_text}, but it is {true_text}"
    if isinstance(given.value, float) or isinstance(truth.value, float):
        return "" if given_text == true_text else both  # One is infinite or undefined.
    error = abs(given.value - truth.value)
    scale = abs(truth.value) or 1
    if error <= truth.radius + (0 if given.exact else tolerance * scale):
        return ""
    relative = " of that" if truth.value else ""
    return f"{both}: off by {Exact.of(Fraction(error) / scale):.2g}{relative}"
