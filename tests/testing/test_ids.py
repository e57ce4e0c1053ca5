"""An id from uuid4 keeps the exact grade if, and only if, it cannot reach the result."""

import copy
import pickle
import random
import uuid
from dataclasses import dataclass, field
from fractions import Fraction as F
from uuid import UUID, uuid4

import pytest

from eaexact.testing import Inexact, law_of, replay

SAVED_HASH = hash
OLD = uuid4()


@dataclass
class Member:
    place: int
    id: UUID = field(default_factory=uuid4)


def ids(count):
    return [uuid.uuid4() for _ in range(count)]


def by_id():
    members = [Member(place) for place in range(12)]
    table = {member.id: member for member in members}
    return table[members[3].id].place == table.get(members[3].id).place == 3


def seen():
    known = set()
    for one in ids(5):
        known.add(one)
    return len(known | {uuid4()}) == 6 and one in known


def in_order_of_making():
    table = dict(zip(ids(3), "abc", strict=True))
    return "".join(table[one] for one in table) == "abc"


HARMLESS = {
    "stored": lambda: Member(1).place == 1,
    "copied": lambda: copy.deepcopy(member := Member(1)) == member,
    "compared": lambda: uuid4() != uuid4() and uuid4() != OLD and uuid4() is not None,
    "a key": by_id,
    "in a set": seen,
    "in the order of a dict": in_order_of_making,
    "beside an older id": lambda: Member(OLD.int).place == OLD.int,
}


@pytest.mark.parametrize("use", HARMLESS.values(), ids=HARMLESS)
def test_an_id_that_stays_out_of_the_result_keeps_the_exact_grade(use):
    def call():
        return use() and random.random() < 0.25

    law = law_of(call)
    assert law == {True: F(1, 4), False: F(3, 4)} and law.grade == "exact"
    assert replay(call, law.draws[True])


def first_of_set(made, chosen=slice(None)):
    return next(iter(set(made[chosen]))) is made[0]


def middle_of_set():
    made = ids(3)
    return list(set(made))[1] is made[1]


def one_order_of_many():
    made = ids(6)
    return list(set(made)) == [made[place] for place in (3, 0, 5, 1, 4, 2)]


def through_a_dict():
    table = dict(zip(ids(2), "ab", strict=True))
    return table[set(table).pop()]


def sizes_in_order():
    return [len(group) for group in {frozenset(ids(1)), frozenset(ids(2))}]


def some_bits(key):
    return set(map(key, ids(1))).pop() >> 40 & 1


@dataclass(frozen=True)
class Hashed:
    id: UUID = field(default_factory=uuid4)


REACHING = {
    "returned": (lambda: [uuid4()], "reads the value"),
    "a rare value": (lambda: uuid4().int % 10**12 == 0, "reads the value"),
    "text": (lambda: str(uuid4()).startswith("00000000"), "reads the value"),
    "hex": (lambda: uuid4().hex < "00000001", "reads the value"),
    "bytes": (lambda: not any(uuid4().bytes), "reads the value"),
    "a pickle": (lambda: b"abcdef" in pickle.dumps(uuid4()), "reads the value"),
    "an order": (lambda: uuid4() < UUID(int=5), "reads the value"),
    "a tie broken": (lambda: max((1, one, i) for i, one in enumerate(ids(2)))[2], "the value"),
    "a rare hash": (lambda: hash(uuid4()) % 10**12 == 0, "takes the hash"),
    "a saved hash": (lambda: SAVED_HASH(uuid4()) % 10**12 == 0, "takes the hash"),
    "a mapped hash": (lambda: min(map(SAVED_HASH, ids(2))) < 5, "takes the hash"),
    "the hash of a tuple": (lambda: hash((uuid4(), 1)) % 10**12 == 0, "takes the hash"),
    "the hash of its owner": (lambda: len({Hashed(), Hashed()}), "takes the hash"),
    "the first of a set": (lambda: first_of_set(ids(2)), "order of a set"),
    "ids that share a slot": (lambda: first_of_set(ids(9), slice(0, 9, 8)), "order of a set"),
    "the middle of a set": (middle_of_set, "order of a set"),
    "one order of many": (one_order_of_many, "order of a set"),
    "a set made from a dict": (through_a_dict, "order of a set"),
    "a set of tuples": (lambda: set(zip(ids(2), "ab", strict=True)).pop()[1], "order of a set"),
    "a set of frozensets": (sizes_in_order, "order of a set"),
    "a hash passed as a key": (lambda: some_bits(SAVED_HASH), "depends on an id"),
    "a key of the result": (lambda: {uuid4(): 1}, "reads the value"),
    "a set with a number": (lambda: type({uuid4(), 3}.pop()) is int, "order of a set"),
}


@pytest.mark.parametrize(("use", "reason"), REACHING.values(), ids=REACHING)
def test_an_id_that_reaches_the_result_is_refused_even_on_a_rare_branch(use, reason):
    with pytest.raises(Inexact, match=rf"{reason}.*test_ids\.py:\d+"):
        law_of(lambda: random.random() < 1e-9 and use(), accept="bounded")


def test_an_id_that_is_kept_for_the_next_call_is_state():
    last = [OLD]

    def call():
        rare = last[0].int % 10**12 == 0
        last[0] = uuid4()
        return rare

    with pytest.raises(Inexact, match="keeps state"):
        law_of(call)


def test_ids_are_ordinary_ones_afterwards():
    made = []
    before = dict(vars(UUID))
    replay(lambda: made.append({uuid4()}), [])
    (one,) = made[0]
    assert dict(vars(UUID)) == before and one.version == 4 and UUID(str(one)) in made[0]
