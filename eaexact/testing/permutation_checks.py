"""Two checks of an operator on permutations that need no reference.

Both read the operator's own law. An outcome that is no permutation, or one in which a position has
changed, is a witness at any grade. That there is no such outcome is known only if every path was
walked.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from eaexact.errors import InputError
from eaexact.testing.assertions import assert_law
from eaexact.testing.intercept.obstacles import Inexact
from eaexact.testing.kinds.kind import Demand, Input, Operator, for_references
from eaexact.testing.kinds.orders import OnOrders, Parents, is_valid, positions, unchanged_places
from eaexact.testing.outcomes import ROUNDING, GradedLaw, Outcome, shown
from eaexact.testing.report import Report
from eaexact.testing.statistics import unseen_chance


@dataclass(frozen=True)
class _Rule(Demand):
    parents: int
    changes: bool  # Whether every position must be able to change, too.


@for_references(_Rule)
class _Rules(OnOrders):
    name = "permutation operator"

    def __init__(self, reference: _Rule) -> None:
        super().__init__(reference)
        self.arguments = ("order",) if reference.parents == 1 else ("first", "second")

    def laws(self, case: Parents) -> Iterator[GradedLaw]:
        return iter(())

    def witness(self, case: Parents, law: GradedLaw) -> Outcome:
        invalid = (outcome for outcome in law if not is_valid(case, outcome))
        return next(invalid, super().witness(case, law))

    def property_fault(self, case: Parents, law: GradedLaw, false_alarm: float) -> str:
        witness = self.witness(case, law)
        if not is_valid(case, witness):
            return f"it gives {shown(witness)}, where each child must have each gene once"
        fixed = unchanged_places(case, law) if self.reference.changes else []
        if not fixed or self.size(case) == 1:
            return ""
        if law.grade == "sampled" or law.unexplored > ROUNDING:
            raise Inexact(
                f"on {self.describe(case):.120}, no change was seen in {positions(fixed)}, but a "
                f"{law.grade} law cannot rule one out",
                "Use a smaller input, more paths or more samples",
            )
        return f"it never changes {positions(fixed)}"

    def property_slack(self, case: Parents, law: GradedLaw, false_alarm: float) -> float:
        return unseen_chance(law)


def _parents(operator: Operator) -> int:
    """The fewest that it can be called with.

    An operator with `*parents` is refused. A crossover of one parent with itself would pass as a
    mutation, whatever it does to two.
    """
    for count in (1, 2):
        try:
            call = inspect.signature(operator).bind(*range(count))
        except TypeError:
            continue
        except ValueError:  # A compiled function may have no signature.
            break
        parameters = call.signature.parameters.values()
        if count == 1 and any(one.kind is one.VAR_POSITIONAL for one in parameters):
            raise InputError(
                "the operator takes any number of parents, so it may be a mutation or a crossover",
                "wrap it, as in lambda first, second: operator(first, second)",
            )
        return count
    raise InputError(
        "the operator is called as operator(order) or operator(first, second)", "wrap yours to fit"
    )


def assert_valid_permutations(
    operator: Operator, inputs: Iterable[Input] | None = None, **options: Any
) -> Report:
    """Raise LawError on the smallest input from which a child can lose or repeat a gene.

    Args:
        operator: A mutation `operator(order)` or a crossover `operator(first, second)`. If it can
            be called with one argument, it is a mutation. One that takes `*parents` is refused.
        inputs: Permutations, or pairs of them. The defaults have 2 to 6 genes, or to 7 in pairs.
        **options: Those of `assert_law`, such as `sizes` and `accept`.

    >>> from deap import tools
    >>> from eaexact.testing import assert_valid_permutations
    >>> assert_valid_permutations(tools.cxOrdered, sizes=[3]).grade
    'exact'
    """
    __tracebackhide__ = True
    rule = _Rule("the rule that children are permutations", _parents(operator), changes=False)
    return assert_law(operator, rule, inputs, **options)


def assert_every_position_changes(
    operator: Operator, inputs: Iterable[Input] | None = None, **options: Any
) -> Report:
    """Raise LawError on the smallest input with a position that the operator can never change.

    The children must be permutations too. A crossover's first child is compared with the first
    parent and its second with the second, in the positions where the parents differ. A single gene
    need not change.

    Args:
        operator: A mutation or a crossover, as for `assert_valid_permutations`.
        inputs: Permutations, or pairs of them.
        **options: Those of `assert_law`, such as `sizes` and `accept`.

    Raises:
        Inexact: Some position was not seen to change, but the law is sampled or loosely bounded.

    >>> import random
    >>> from eaexact.testing import assert_every_position_changes
    >>> assert_every_position_changes(random.shuffle, sizes=[3]).grade
    'exact'
    """
    __tracebackhide__ = True
    rule = _Rule("the rule that every position can change", _parents(operator), changes=True)
    return assert_law(operator, rule, inputs, **options)
