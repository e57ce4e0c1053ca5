"""`assert_law`: an operator against a reference, on inputs from the smallest.

Pytest leaves a function that sets `__tracebackhide__` out of a failure's traceback.
"""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

from eaexact.errors import InputError, brief
from eaexact.testing import statistics
from eaexact.testing.comparing import detectable_error, difference, fault_in, laws_on, operator_law
from eaexact.testing.failures import LawError, as_typed, explained, heading
from eaexact.testing.intercept.runner import CHECKS, PATHS, SAMPLES, Call, Inexact, Runner
from eaexact.testing.kinds.functions import GivenLaw
from eaexact.testing.kinds.kind import (
    MAX_OUTCOMES,
    AnyKind,
    Case,
    Input,
    Kind,
    Marginal,
    Operator,
    cases_for,
    is_reference_class,
    kind_for,
)
from eaexact.testing.outcomes import (
    GRADES,
    Allowed,
    Grade,
    GradedLaw,
    Outcome,
    Raised,
    sampled,
    shown,
)
from eaexact.testing.reals.judging import ContinuousJudge
from eaexact.testing.reals.kinds import ContinuousKind, Parents
from eaexact.testing.reals.samples import Breeder
from eaexact.testing.report import Report
from eaexact.testing.statistics import FALSE_ALARM


def assert_law(
    operator: Operator,
    reference: object,
    inputs: Iterable[Input] | None = None,
    *,
    sizes: Iterable[int] | None = None,
    where: Callable[[Input], object] | None = None,
    may_raise: type[Exception] | Iterable[type[Exception]] = (),
    accept: Grade | None = None,
    paths: int = PATHS,
    samples: int | None = None,
    seed: int = 0,
    false_alarm: float = FALSE_ALARM,
    **options: object,
) -> Report:
    """Raise LawError on the smallest input on which the operator's law is not the reference's.

    Args:
        operator: The code to test. A selection is called as `operator(fitness, count)` and gives
            places in the population. The others are `operator(bits)`, `operator(first, second)`
            and, for a model, `operator(population)` or `operator(state)`.
        reference: A selection, a mutation, a crossover or a model. It may also be your own
            function `reference(*input, rng)`, which draws from an `Rng` alone. The operator is
            then called as `operator(*input)`, and both get a deep copy of the input.
        inputs: What to try it on: fitness vectors, parents, pairs of parents, populations or
            states. For your own reference, each is a tuple of arguments or the only argument. The
            defaults have 1 to 5 members, with ties, zeros, negatives and fractions, or 2 to 5
            bits. A model gets up to 20 populations, or up to 20 states outside the target and 20
            in it. `Report.cases` lists what was tried.
        sizes: The lengths of the default inputs. Without `sizes` or `inputs`, longer ones are left
            out once one has over 1,000 paths, and every fourth is kept once sampling is needed.
        where: A test that picks among the inputs.
        may_raise: An input is passed over if every path raises exactly one of these classes. Any
            other exception fails.
        accept: The worst grade that will do: "exact", "bounded" or "sampled". By default a law must
            be exact, except that a loop that redraws passes as "bounded" once less than 1e-12 of
            its probability is unexplored, and that new values of real genes are sampled.
        paths: The most paths to walk on one case.
        samples: The runs on a case that has to be sampled. The default is 10,000. On real genes,
            one case gets more if that is needed to catch a distribution index that is off by one.
        seed: The seed of those runs.
        false_alarm: The most that a right operator fails with, in a million sampled cases.
        **options: For a selection, the `count` of picks (by default 1, and then more while the
            paths are few), `minimise=True` if lower fitness is better, and `ordered=False` if the
            order of the picks does not count. For real genes, the relative `tolerance` for
            rounding errors: 1e-12, or 1e-6 for single precision.

    >>> import random
    >>> import eaexact as ea
    >>> from eaexact.testing import assert_law
    >>> def flip(bits):
    ...     return [bit ^ (random.random() < 0.25) for bit in bits]
    >>> print(assert_law(flip, ea.BitFlip("1/4"), sizes=[2]))
    exact: 3 cases, 12 paths
    """
    __tracebackhide__ = True
    _check_order(operator, reference)
    kind = kind_for(reference, **options)
    runner = Runner(accept, paths, SAMPLES if samples is None else samples, seed)
    statistics.check_false_alarm(false_alarm)
    _check_signature(operator, kind)
    defaults = inputs is None and sizes is None
    judge = _Judge(runner, kind, operator, _read_exceptions(may_raise), false_alarm, defaults)
    cases = cases_for(kind, inputs, sizes, where)
    if isinstance(kind, ContinuousKind):
        runs = None if samples is None else runner.samples
        breeder = Breeder(runner, kind, operator)
        return judge.by_distributions(ContinuousJudge(breeder, kind, cases, runs, false_alarm))
    return judge.report(laws_on(kind, cases, judge.passing_law, thin_out=defaults))


def assert_exact(call: Call, law: Mapping[Outcome, object], **options: Any) -> Report:
    """Raise LawError unless `call()` has exactly this law.

    Args:
        call: A function of no arguments, which builds afresh whatever it changes.
        law: The probability of each outcome, as a number or as text. Write a list or an array as a
            tuple, and an exception as `Raised(ValueError)`.
        **options: The `accept`, `paths`, `samples`, `seed` and `false_alarm` of `assert_law`.

    >>> import random
    >>> from eaexact.testing import assert_exact
    >>> print(assert_exact(lambda: random.choice("aab"), {"a": "2/3", "b": "1/3"}))
    exact: 1 case, 3 paths
    """
    __tracebackhide__ = True
    return assert_law(call, GivenLaw.read(law), **options)


@dataclass
class _Judge(Generic[Case]):
    """The settings of one assertion, and how large an error each case so far could have hidden."""

    runner: Runner
    kind: Kind[Case]
    operator: Operator
    allowed: Allowed
    false_alarm: float
    any_input: bool  # Whether the operator may be tried on other inputs, to explain a failure.
    errors: list[float] = field(default_factory=list)

    def passing_law(self, case: Case) -> GradedLaw:
        """The operator's law on this case, or a LawError. It is empty if marginals were tested."""
        __tracebackhide__ = True
        kind = self.kind
        if kind.outcome_count(case) > MAX_OUTCOMES:
            return self._refusal(case) or self._by_marginals(case)
        law = operator_law(self.runner, kind, self.operator, case, allowed=self.allowed)
        if law.raises_only(self.allowed):
            return law
        fault = fault_in(kind, case, law, self.false_alarm)
        if fault and law.grade != "sampled":
            # Look harder for unseen chance before the operator is blamed.
            again = operator_law(self.runner, kind, self.operator, case, CHECKS, self.allowed)
            if again.grade == "sampled":
                law = again
                fault = fault_in(kind, case, law, self.false_alarm)
        if fault:
            raise explained(kind, self.operator, case, law, fault, self.any_input)
        kind.narrow(case, law, lambda expected: not difference(law, expected, self.false_alarm))
        self.errors.append(detectable_error(kind, case, law, self.false_alarm))
        return law

    def _refusal(self, case: Case) -> GradedLaw | None:
        """The operator's law on a case too large to list, if all that it does there is refuse."""
        if not self.allowed:
            return None
        one_run = self.runner.sample(partial(self.kind.run, self.operator, case), 1)
        if not sampled(one_run, "").raises_only(self.allowed):
            return None
        law = operator_law(self.runner, self.kind, self.operator, case, allowed=self.allowed)
        return law if law.raises_only(self.allowed) else None

    def _by_marginals(self, case: Case) -> GradedLaw:
        """Test the features of sampled outcomes one at a time. They share the false alarms."""
        __tracebackhide__ = True
        marginals = self.kind.marginals(case)
        if self.runner.accept != "sampled":
            raise Inexact(
                f"{self.kind.describe(case):.120} has too many outcomes for an exact law",
                "Use a smaller input, or pass accept='sampled'",
            )
        runs = self.runner.samples
        possible = _Possible(marginals)
        counts = self.runner.sample(partial(self.kind.run, self.operator, case), runs, [possible])
        title = f"{heading(self.kind, case)} (sampled)"
        last = next(reversed(counts))  # Sampling stops at the first impossible outcome.
        if last not in possible:
            raise LawError(f"{title}: {shown(last)} is impossible")
        share = self.false_alarm / len(marginals)
        for name, feature, law in marginals:
            seen: Counter[Outcome] = Counter()
            for outcome, count in counts.items():
                seen[feature(outcome)] += count
            if text := statistics.count_fault(seen, law, share, shown):
                raise LawError(f"{title}: for {name}, {text}")
        distinct = {id(marginal.law): marginal.law for marginal in marginals}.values()
        self.errors.append(max(statistics.detectable(law, runs, share) for law in distinct))
        return GradedLaw({}, "sampled", runs=runs)

    def by_distributions(self: _Judge[Parents], continuous: ContinuousJudge) -> Report:
        """Test every case of a reference whose outcomes are real numbers."""
        __tracebackhide__ = True
        if self.runner.accept not in (None, "sampled"):
            raise Inexact("real numbers have no law that could be listed", "Leave out accept=")
        found = []
        for case in continuous.cases:
            # Unless the operator refuses the case, this stops after one run.
            call = partial(self.kind.run, self.operator, case)
            refusals = set(map(Raised, self.allowed))
            law = sampled(self.runner.sample(call, self.runner.samples, [refusals]), "")
            if not law.raises_only(self.allowed):
                runs, error = continuous.check(case)
                self.errors.append(error)
                law = GradedLaw({}, "sampled", runs=runs)
            found.append((case, law))
        report = self.report(found)
        return replace(report, partial=(), detectable_in=continuous.parameter_errors())

    def report(self, found: list[tuple[Case, GradedLaw]]) -> Report:
        __tracebackhide__ = True
        laws = [law for _, law in found]
        refused = [case for case, law in found if law.raises_only(self.allowed)]
        telling = [law for case, law in found if not self.kind.is_trivial(case)] or laws
        if all(law.raises_only(self.allowed) for law in telling):
            refusal = shown(next(iter(telling[0])))
            raise LawError(
                f"nothing was compared: the operator refused every input, as with {refusal}"
            )
        compared = [(case, law) for case, law in found if not law.raises_only(self.allowed)]
        whole = not self.kind.lacks_sequels([case for case, _ in found])
        return Report(
            grade=max((law.grade for law in laws), key=GRADES.index),
            cases=tuple(case for case, _ in found),
            paths=sum(law.paths for law in laws),
            samples=sum(law.runs for law in laws if law.grade == "sampled"),
            detectable=max(self.errors),
            refused=tuple(refused),
            partial=tuple(
                case for case, law in compared if not (whole and law and self.kind.is_whole(case))
            ),
        )


@dataclass
class _Possible:
    """The outcomes whose features are all possible."""

    marginals: list[Marginal]

    def __contains__(self, outcome: object) -> bool:
        if isinstance(outcome, Raised):
            return False
        return all(marginal.feature(outcome) in marginal.law for marginal in self.marginals)


def _read_exceptions(given: Any) -> Allowed:
    classes = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(one, type) and issubclass(one, Exception) for one in classes):
        raise InputError(f"may_raise names classes such as ValueError, not {brief(given)}")
    return classes


def _check_order(operator: object, reference: object) -> None:
    """Refuse arguments that are swapped, where the operator would be taken for an own reference."""
    is_built_in = is_reference_class(type(reference)) or is_reference_class(reference)
    if is_built_in or not callable(reference):
        return
    if callable(operator):
        needed = _needed_arguments(operator)
        is_reference = "rng" in needed and len(needed) > len(_needed_arguments(reference))
    else:
        is_reference = is_reference_class(type(operator))
    if is_reference:
        raise InputError(
            f"the reference {as_typed(operator)} stands in the operator's place",
            "swap the two, as in assert_law(operator, reference)",
        )


def _needed_arguments(function: Operator) -> list[str]:
    """The names of its parameters that have no default."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A compiled function may have no signature.
        return []
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def _check_signature(operator: Operator, kind: AnyKind) -> None:
    try:
        with suppress(ValueError):  # A compiled function may have no signature.
            inspect.signature(operator).bind(*kind.arguments)
    except TypeError:
        raise InputError(
            f"a {kind.name} is called as operator({', '.join(kind.arguments)})", "wrap yours to fit"
        ) from None
