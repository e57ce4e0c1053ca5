"""What all models of a population share: its states, its start, and its proportions.

The order of the members never matters, so a state is a multiset of types, held as sorted pairs of
a type and its count. With c types and n members there are C(n + c - 1, n) states (Mahfoud (1993),
Section 6.1). Users see a state as a `Population`.

Each model is defined twice. `initial` and `row` give laws on states. `first_generation` and
`generation` are the algorithm itself, on ordered individuals. The proofs compare the two.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import KW_ONLY, dataclass
from numbers import Number
from typing import Any, Self, TypeAlias

import numpy as np

from eaexact import unit_costs
from eaexact.arithmetic.protocol import Arithmetic, Array
from eaexact.budget import Cost
from eaexact.chains.model import Model
from eaexact.chains.transient import Observer
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.models.algorithms import Individuals
from eaexact.models.state_words import Population, no_state, read_words, words_for
from eaexact.models.subclasses import check_no_override, rebuilt
from eaexact.operators.parts import NumberTable, set_fields
from eaexact.operators.spaces import check_one_per_type
from eaexact.operators.vocabulary import Vocabulary, word_field
from eaexact.paths.rng import Rng
from eaexact.probability.law import Law
from eaexact.probability.multisets import Multiset, from_counts, members_of, multiset
from eaexact.probability.products import multinomial, populations
from eaexact.values.reading import read_integer, read_law, read_list, read_sequence

MAX_SIZE = 10**15
STARTS = ("uniform", "zeros", "even")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# A member as users name it: a quoted string of bits, or an integer of any library.
Member: TypeAlias = Any


ALGORITHMS = Vocabulary()


class MemberTable:
    """Many populations, as sorted rows of members."""

    def __init__(self, members: Array) -> None:
        self.members = members

    def __iter__(self) -> Iterator[Multiset]:
        count = len(self.members)
        cost = Cost(
            count * unit_costs.SECONDS_PER_LISTED_POPULATION,
            count * unit_costs.GIGABYTES_PER_LISTED_POPULATION,
        )
        cost.require("listing every state")
        return map(multiset, self.members.tolist())


States: TypeAlias = Sequence[Multiset] | MemberTable


def slots_of(states: States) -> tuple[Array, Array]:
    """Arrays of types and of counts, a row for each state, padded with counts of zero."""
    if isinstance(states, MemberTable):
        return states.members, np.broadcast_to(1, states.members.shape)
    width = max(map(len, states))
    # The padding repeats a type that is present, so that it changes no maximum.
    padded = [state + ((state[0][0], 0),) * (width - len(state)) for state in states]
    table = np.array(padded)
    return table[:, :, 0], table[:, :, 1]


@dataclass(frozen=True, eq=False)
class PopulationModel(Model):
    """A state is a multiset of `size` types. At most one of the three kinds of start is given."""

    _: KW_ONLY
    size: int
    start: str | Iterable[Member] | None = word_field(None)
    start_counts: NumberTable = None
    start_law: NumberTable = None

    default_start = "uniform"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        check_no_override(cls)

    def _rebuilt(self, **changes: object) -> Self:
        """The same model with other values in some fields, checked anew."""
        return rebuilt(self, changes)

    @property
    @abstractmethod
    def type_count(self) -> int:
        """The number of types. They are numbered from 0."""

    @abstractmethod
    def generation(self, population: Individuals, rng: Rng) -> Individuals:
        """One step of the algorithm itself.

        Args:
            population: The individuals, in order, each as an integer.
            rng: The source of every random choice.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(1), size=1, mutation=ea.OneBit()).generation((0,), ea.Sampler(1))
        (1,)
        """

    @property
    def brood_size(self) -> int:
        """The new members that one step makes."""
        return self.size

    @property
    def member_bits(self) -> int:
        """The bits in a member, or 0 if it is no string. It serves estimates of cost."""
        return 0

    def type_names(self) -> list[str]:
        """Each type as reports show it."""
        return [str(kind) for kind in range(self.type_count)]

    def type_words(self, kind: int) -> str:
        """The type `kind` as a theorist writes it, such as "3 ones", if it is more than a number.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(4), size=1).type_words(3)
        '3 ones'
        """
        return ""

    def type_of(self, individual: int) -> int:
        """An individual's type. Unless a subclass merges some, each is a type of its own."""
        return individual

    def read_member(self, given: Member, key: str) -> int:
        """The individual that a user names under this key."""
        return read_integer(given, f"a member of {key}", 0, self.type_count - 1)

    def _one_of(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) > 1:
            raise InputError(f"{given[0]} and {given[1]} conflict", "give only one of them")

    def _read_flags(self, *keys: str) -> None:
        for key in keys:
            given = getattr(self, key)
            word = brief(given).strip("' ").lower()  # Text comes back from `brief` in quotes.
            if word not in _TRUTHS:
                raise InputError(f"{key} must be true or false, not {brief(given)}")
            set_fields(self, **{key: _TRUTHS[word]})

    def _read_start(self) -> None:
        set_fields(self, size=read_integer(self.size, "size", 1, MAX_SIZE))
        self._one_of("start", "start_counts", "start_law")
        if isinstance(self.start, str) and "/" in self.start:
            set_fields(self, start=None, start_counts=self.start)
        if isinstance(self.start, str):
            set_fields(self, start=self.start.strip().lower())
            if self.start not in STARTS:
                raise UnknownWord("start", self.start, (*STARTS, "a list of members", "I0/I1/..."))
        elif self.start is not None:
            members = tuple(read_list(self.start, "start"))
            set_fields(self, start=members)
            if len(members) != self.size:
                raise InputError(f"start has {len(members)} members, but size is {self.size}")
        if self.start_counts is not None:
            set_fields(self, start_counts=self._read_counts(self.start_counts, "start_counts"))
        if self.start_law is not None:
            set_fields(self, start_law=read_law(self.start_law, "start_law"))

    def _check_start(self) -> None:
        """Check what can be checked only once the types are known."""
        for key in ("start_counts", "start_law"):
            if (given := getattr(self, key)) is not None:
                self._check_length(given, key)
        if isinstance(self.start, tuple):
            for member in self.start:
                self.read_member(member, "start")

    def _read_counts(self, given: NumberTable, key: str) -> tuple[int, ...]:
        parts = given.split("/") if isinstance(given, str) else read_sequence(given, key)
        counts = tuple(read_integer(n, key) for n in parts)
        if sum(counts) != self.size:
            raise InputError(
                f"{key} {brief(given)} has {sum(counts)} members, but size is {self.size}"
            )
        return counts

    def _check_length(self, given: Sized, key: str) -> None:
        check_one_per_type(given, key, self.type_count, self.space)

    def spare_order(self) -> Iterable[int]:
        """The types in the order that they get the spare members of an even start."""
        return range(self.type_count)

    @property
    def start_population(self) -> Multiset | None:
        """The start, unless its members are drawn independently."""
        start = self.default_start if self.start is None else self.start
        if self.start_counts is not None:
            return from_counts(self.start_counts)
        if self.start_law is not None or start == "uniform":
            return None
        if start == "zeros":
            return ((0, self.size),)
        if start == "even":
            each, spare = divmod(self.size, self.type_count)
            # With fewer members than types, only the first types in this order appear.
            ranked = zip(range(self.size), self.spare_order(), strict=False)
            return tuple(sorted((kind, each + (i < spare)) for i, kind in ranked))
        return multiset(self.type_of(self.read_member(member, "start")) for member in start)

    def start_member(self, ar: Arithmetic) -> Law:
        """The law of each member of a start that is drawn independently."""
        if self.start_law is None:
            return Law.uniform(ar, range(self.type_count))
        return Law.of(ar, enumerate(self.start_law))

    @property
    def start_types(self) -> int:
        """How many types the start can hold."""
        if population := self.start_population:
            return len(population)
        return sum(p != 0 for p in self.start_law) if self.start_law else self.type_count

    def assume_start(self, ar: Arithmetic) -> None:
        """Note what the start population relies on among the symbols."""
        return

    def initial(self, ar: Arithmetic) -> Law:
        self.assume_start(ar)
        if population := self.start_population:
            return Law.certain(ar, population)
        return multinomial(self.start_member(ar), self.size)

    def first_generation(self, rng: Rng) -> Individuals:
        """The start, drawn by the algorithm itself."""
        if isinstance(self.start, tuple):
            return tuple(self.read_member(member, "start") for member in self.start)
        if population := self.start_population:
            return tuple(map(self.example_of, members_of(population)))
        if self.start_law is None:
            return tuple(self.random_individual(rng) for _ in range(self.size))
        kinds = range(self.type_count)
        return tuple(self.example_of(rng.choice(kinds, self.start_law)) for _ in range(self.size))

    def example_of(self, kind: int) -> int:
        """An individual of this type."""
        return kind

    def random_individual(self, rng: Rng) -> int:
        """A member of the uniform start."""
        return rng.integer(self.type_count)

    def state_of(self, population: Iterable[int]) -> Multiset:
        """The state of the chain that these individuals are in."""
        return multiset(map(self.type_of, population))

    def run(self, rng: Rng) -> Iterator[Multiset]:
        size = self.size
        cost = Cost(
            size * unit_costs.SECONDS_PER_RUNNING_MEMBER,
            size * unit_costs.GIGABYTES_PER_RUNNING_MEMBER,
        )
        cost.require(f"running {size:,} members")
        population = self.first_generation(rng)
        while True:
            yield self.state_of(population)
            population = self.generation(population, rng)

    def label(self, state: Multiset) -> Population:
        counts = [0] * self.type_count
        for kind, count in state:
            counts[kind] = count
        label = Population(counts)
        label.words = words_for(state, self.type_count, self.type_words)
        return label

    def locate(self, label: NumberTable) -> Multiset:
        if isinstance(label, str) and "/" not in label and self.type_count > 1:
            return read_words(label, self.size, self.type_count, self.type_words)
        if isinstance(label, Number):
            raise no_state(label, self.type_count, self.type_words)
        counts = self._read_counts(label, "the state")
        self._check_length(counts, f"the state {brief(label)}")
        return from_counts(counts)

    def all_states(self, ar: Arithmetic) -> Iterable[Multiset]:
        """In Mahfoud's order: 0/0/n first, and n/0/0 last."""
        # There are at least as many states as types, and a label has a count for each type.
        counts = min(self.type_count, 1e100) ** 2
        Cost(gigabytes=counts * unit_costs.GIGABYTES_PER_LABEL_COUNT).require("listing every state")
        return populations(ar, tuple(range(self.type_count)), self.size)[::-1]

    def observer(self, ar: Arithmetic, name: str, states: States) -> Observer:
        if name != "proportions":
            return super().observer(ar, name, states)
        kinds, counts = slots_of(states)
        return Observer(kinds, counts.astype(ar.dtype) / (ar.one * self.size), self.type_count)
