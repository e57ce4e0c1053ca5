"""What a mutation or a crossover gives, on any genome.

Which child is "the first" is a convention. Code that swaps the parents' tails and code that swaps
their heads make the same two children in opposite orders, yet both leave uncrossed parents as they
were. So the order after a crossing need not be the order after a copy. Code may also return its
pair reversed or shuffled, copies included. So each of the two orders is free: the reference's, its
reverse, or a fair coin between the two.

An operator that gives one child keeps the first in such an order. It must use the same order on
every input, or it could prefer the fitter child, which is a selection.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any, NamedTuple, cast

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.probability.law import Law, coin
from eaexact.testing.kinds.kind import Case, Kind, Operator, reference_law
from eaexact.testing.outcomes import GradedLaw, Outcome, as_outcome
from eaexact.values.expressions import Value

# An order lists slice steps, each equally likely: pair[::1] is the pair, pair[::-1] its reverse.
Order = tuple[int, ...]
STRAIGHT: Order = (1,)
REVERSED: Order = (-1,)
EITHER: Order = (1, -1)
ORDERS = (STRAIGHT, REVERSED, EITHER)
_WRAPPERS = (list, tuple)  # Libraries return their children in these.


class Convention(NamedTuple):
    """The order of the children when the parents are crossed, and when they are copied."""

    crossed: Order
    copied: Order


AS_THE_REFERENCE = Convention(STRAIGHT, STRAIGHT)


def conventions_at(chance: Value | float) -> list[Convention]:
    """Those of a crossover that crosses with this chance. At 1 it makes no copies to order."""
    copies = (STRAIGHT,) if chance == 1 else ORDERS
    return [Convention(crossed, copied) for copied in copies for crossed in ORDERS]


class DamagedParent(Exception):
    """It stands for the result of an operator that returned a copy, yet changed a parent."""


def _holds(returned: object, member: list[Any]) -> bool:
    """Whether this very list was returned, alone or within lists and tuples."""
    if returned is member:
        return True
    if not isinstance(returned, _WRAPPERS):
        return False
    # The top level is searched first, so that a sibling's genes are seldom gone through.
    return id(member) in map(id, returned) or any(_holds(item, member) for item in returned)


def _is_only(returned: object, member: list[Any]) -> bool:
    """Whether this very list is all that was returned."""
    return returned is member or (_holds(returned, member) and len(cast(Sized, returned)) == 1)


def returned_by(operator: Operator, parents: Sequence[Sequence[Any]]) -> Any:
    """What the operator returns on fresh lists or, if that is None, the lists as it left them.

    An operator either works in place or leaves its parents alone. One that returns a copy lets its
    caller keep the parents, so a change in them is a fault.
    """
    members = list(map(list, parents))
    returned = operator(*members)
    if returned is None:
        return members
    if not isinstance(returned, _WRAPPERS) and isinstance(returned, Iterator):
        returned = list(returned)
    for member, parent in zip(members, parents, strict=True):
        if member == list(parent) or _holds(returned, member):
            continue
        # Code that works in place may return only one of the two children.
        if not any(_is_only(returned, other) for other in members):
            raise DamagedParent(
                f"it returns a copy, yet also changes a parent into {member!s:.60}. Copy the "
                "parents before changing them, or else return the parents themselves"
            )
    return returned


def offspring_of(operator: Operator, parents: Sequence[Sequence[Any]]) -> Outcome:
    """The result, without any wrapping around a single child."""
    result = as_outcome(returned_by(operator, parents))
    # Libraries wrap a single child, as DEAP does in a tuple.
    while isinstance(result, tuple) and len(result) == 1 and isinstance(result[0], tuple | str):
        result = result[0]
    return result


class TwoParents(Kind[Case]):
    """A crossover, which may give both children or one of them, under any convention."""

    arguments = ("first", "second")

    def __init__(self, reference: Any, chance: Value) -> None:
        super().__init__(reference)
        self.chance = chance  # The parents are crossed with this probability, and else copied.
        self.conventions = conventions_at(chance)
        self.one_child_conventions = self.conventions  # These fit all the cases so far.

    @abstractmethod
    def crossed(self, case: Case, ar: Arithmetic) -> Law:
        """The law of both children, given that the parents are crossed."""

    def children(self, case: Case, ar: Arithmetic, count: int, convention: Convention) -> Law:
        """The law of the first `count` children. A case is the pair of parents, and so a copy."""

        def given(crossing: bool) -> Law:
            pairs = self.crossed(case, ar) if crossing else Law.certain(ar, case)
            steps = Law.uniform(ar, convention.crossed if crossing else convention.copied)
            return pairs.combine(steps, lambda pair, step: pair[::step][:count])

        return coin(ar, self.chance).then(given)

    def _law(self, case: Case, count: int, convention: Convention) -> GradedLaw:
        return reference_law(lambda ar: self.children(case, ar, count, convention))

    def laws(self, case: Case) -> Iterator[GradedLaw]:
        for convention in self.conventions:
            yield self._law(case, 2, convention)
        for convention in self.one_child_conventions:
            yield self._law(case, 1, convention)

    def narrow(self, case: Case, law: GradedLaw, fits: Callable[[GradedLaw], bool]) -> None:
        left = self.one_child_conventions
        if len(left) > 1 and all(len(children) == 1 for children in law):
            self.one_child_conventions = [one for one in left if fits(self._law(case, 1, one))]

    def advice(self, case: Case, law: GradedLaw) -> str:
        dropped = set(self.conventions) - set(self.one_child_conventions)
        if any(law == self._law(case, 1, convention) for convention in dropped):
            return "It kept the other child on earlier inputs. That must not depend on the parents."
        return ""
