"""A population's state as users see it: counts for programs and files, and words for people.

The counts say how many members each type has, as `0/0/0/1/0`. The words name the members, as
"3 ones" or "{0110 ×2, 1111}". Both are read back wherever a state is asked for.
"""

import re
from collections import Counter
from collections.abc import Callable

from eaexact import unit_costs
from eaexact.budget import Cost
from eaexact.errors import InputError, brief
from eaexact.probability.multisets import Multiset, from_counts, members_of
from eaexact.wording import Worded

TypeWords = Callable[[int], str]  # It gives nothing for a type that is known only by its number.

FEW_TYPES = 8  # The counts of so many numbered types are as easy to read as a list of members.
_MEMBERS = re.compile(r"(?P<type>.*?)(?: ?[×x*] ?(?P<count>[0-9]{1,16}))?")


class Population(Worded, tuple[int, ...]):
    """The number of members of each type. Its `str` is `I0/I1/...`, as in Mahfoud's paper, and one
    that comes from a model shows in words.

    >>> import eaexact as ea
    >>> state = ea.GeneticAlgorithm(ea.OneMax(2), size=3).states()[-3]
    >>> state
    {0 ones ×2, 2 ones}
    >>> str(state), state[0], state.members
    ('2/0/1', 2, (0, 0, 2))
    """

    @property
    def members(self) -> tuple[int, ...]:
        """Each member's type, in rising order."""
        return members_of(from_counts(self))

    def __str__(self) -> str:
        return "/".join(map(str, self))

    def __repr__(self) -> str:
        return self.words or str(self)


def words_for(state: Multiset, types: int, type_words: TypeWords) -> str:
    """The members of a state among so many types, or nothing if its counts say it better."""
    first, count = state[0]
    if len(state) == 1 and count == 1:
        return _named(first, type_words)
    if not type_words(first) and types <= max(FEW_TYPES, sum(count for _, count in state)):
        return ""
    parts = [_named(kind, type_words) + (f" ×{n}" if n > 1 else "") for kind, n in state]
    return "{" + ", ".join(parts) + "}"


def _named(kind: int, type_words: TypeWords) -> str:
    return type_words(kind) or f"type {kind}"


def no_state(given: object, types: int, type_words: TypeWords) -> InputError:
    """The refusal of what names no state, with the two ways to write one."""
    example = _named(types - 1, type_words)
    cure = f"name each member, as in {example!r}, or count each type, as in I0/I1/..."
    return InputError(f"{brief(given)} is no state of this model", cure)


def read_words(words: str, size: int, types: int, type_words: TypeWords) -> Multiset:
    """The state of so many members that these words name. An x may stand for the ×.

    >>> read_words("{type 2 x2, type 0}", size=3, types=4, type_words=lambda kind: "")
    ((0, 1), (2, 2))
    """
    Cost(min(types, 1e100) * unit_costs.SECONDS_PER_LISTED_POPULATION).require("naming every type")
    counts: Counter[str] = Counter()
    for part in words.strip().removeprefix("{").removesuffix("}").split(","):
        found = _MEMBERS.fullmatch(" ".join(part.split()))
        assert found, "any one line matches"
        counts[found["type"].removesuffix("s")] += int(found["count"] or 1)
    # A plural may be left off or added, so that "1 ones" is read too.
    names = ((_named(kind, type_words).removesuffix("s"), kind) for kind in range(types))
    kinds = {name: kind for name, kind in names if name in counts}
    if len(kinds) < len(counts):
        raise no_state(words, types, type_words)
    if counts.total() != size:
        raise InputError(
            f"the state {brief(words)} has {counts.total()} members, but size is {size}"
        )
    return tuple((kind, counts[name]) for name, kind in kinds.items() if counts[name])
