"""From the keys of a model file to a model.

The word of `algorithm` names a class, and each field of that class is read from a key. A problem
or an operator is itself named by a word, and built in the same way.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from eaexact.chains.model import Model
from eaexact.errors import InputError, brief
from eaexact.files.key_names import ALGORITHMS, KEYS, LATER_KEYS, PARTS, unknown_key
from eaexact.files.key_values import KeyValues
from eaexact.models.catalogue import CROSSOVERS, MUTATIONS, PROBLEMS, TABLES
from eaexact.operators.crossover import Crossover
from eaexact.operators.mutation import Mutation, MutationMatrix
from eaexact.operators.problems import Problem
from eaexact.operators.vocabulary import Entry

_OPERATORS = ("selection", "mutation", "crossover")


def from_keys(keys: Mapping[str, Any]) -> Model:
    """The model that the keys of a model file describe.

    Args:
        keys: Each key's value. A value may be an expression in other keys, and a name that is
            no key of the model gives a value to one of its symbols.

    >>> import eaexact as ea
    >>> keys = {"algorithm": "plus", "size": 1, "problem": "onemax", "bits": 2}
    >>> ea.from_keys(keys | {"mutation_rate": "c/bits", "c": 1}).hitting_time().mean
    Fraction(3, 1)
    """
    return from_shared_keys(keys, spare=())


def from_shared_keys(keys: Mapping[str, Any], spare: Collection[str]) -> Model:
    """One of several models that are given the same keys. It need not use the `spare` ones."""
    given = KeyValues(keys)
    algorithm = given.word("algorithm", ALGORITHMS)
    model: Model = _built(ALGORITHMS[algorithm], given)
    for key in given.left:
        if key in spare:
            continue
        is_own_name = key in LATER_KEYS and key in given.referred_to
        if key in KEYS and not is_own_name:
            problem = f"{key} does not apply {_why_unused(key, algorithm)}"
            raise InputError(problem, f"remove it (from a file, with {key}=default)")
        if key not in given.referred_to:
            raise unknown_key(key)
    return model


def keys_of_choices(points: Iterable[Mapping[str, Any]]) -> frozenset[str]:
    """The keys that belong to the problems and operators that any of these points names.

    >>> sorted(keys_of_choices([{"mutation": "bit-flip"}, {"mutation": "heavy-tailed"}]))
    ['beta', 'mutation_rate']
    """
    choices = {(part, str(at[part])) for at in points for part in PARTS if part in at}
    found: set[str] = set()
    for part, typed in choices:
        with suppress(InputError):  # An unknown word is refused at its own point.
            word = KeyValues({part: typed}).word(part, PARTS[part])
            found.update(key.name for key in PARTS[part][word].keys)
    return frozenset(found)


def operator_from_keys(keys: Mapping[str, Any]) -> object | None:
    """The one operator that these keys describe, or None if they are meant for a whole model."""
    given = KeyValues(keys)
    own = {key.name for part in _OPERATORS for entry in PARTS[part].values() for key in entry.keys}
    named = [part for part in _OPERATORS if part in given.left]
    if len(named) > 1 or not given.left or (given.left.keys() & KEYS) - own - {*_OPERATORS}:
        return None
    part = named[0] if named else "mutation"
    if part == "selection":
        operator = _built(PARTS[part][given.word(part, PARTS[part])], given)
    else:
        operator = _SPECIAL_FORMS[part](given)
    strays = [key for key in given.left if key not in given.referred_to]
    if operator and strays:
        raise InputError(f"{strays[0]} does not apply to this {part}")
    return operator


def _built(entry: Entry, given: KeyValues) -> Any:
    """An object of the entry's class. A field whose key is not given keeps its default."""
    fields: dict[str, Any] = {}
    for key in entry.keys:
        if key.name in _SPECIAL_FORMS:
            fields[key.field] = _SPECIAL_FORMS[key.name](given)
        elif key.name not in given.left and not key.required:
            continue
        elif key.name in PARTS:
            vocabulary = PARTS[key.name]
            fields[key.field] = _built(vocabulary[given.word(key.name, vocabulary)], given)
        elif key.choices:
            fields[key.field] = given.word(key.name, key.choices)
        else:
            fields[key.field] = given.take(key.name)
    return entry.kind(**fields)


def _problem(given: KeyValues) -> Problem:
    """A problem is named by a word, or is a table of fitness under a key of its own."""
    ways = ["problem", *TABLES]
    named = [key for key in ways if key in given.left]
    if len(named) != 1:
        cure = f"give one of {', '.join(ways[:-1])} and {ways[-1]}"
        raise InputError(f"{' and '.join(named)} conflict", cure) if named else InputError(cure)
    (way,) = named
    entry = PROBLEMS[given.word(way, PROBLEMS)] if way == "problem" else TABLES[way]
    problem: Problem = _built(entry, given)
    if way == "fitness_by_ones" and "bits" in given.left:  # The table says it too.
        bits = given.take("bits")
        if bits != problem.bits:
            values = len(given.all[way])
            raise InputError(
                f"{way} has {values} values, but bits is {brief(bits)}", "it needs bits + 1"
            )
    return problem


def _mutation(given: KeyValues) -> Mutation | None:
    """A mutation is named by a word, or is a matrix. A rate alone means bit flips."""
    if isinstance(given.left.get("mutation"), list | tuple):
        return MutationMatrix(given.take("mutation"))
    if "mutation" in given.left:
        return _built(MUTATIONS[given.word("mutation", MUTATIONS)], given)
    if "mutation_rate" in given.left and "mixing" not in given.all:
        return _built(MUTATIONS["bit-flip"], given)
    return None


def _crossover(given: KeyValues) -> Crossover | None:
    word = given.word("crossover", ["none", *CROSSOVERS]) if "crossover" in given.left else "none"
    return None if word == "none" else _built(CROSSOVERS[word], given)


_SPECIAL_FORMS = {"problem": _problem, "mutation": _mutation, "crossover": _crossover}


def _why_unused(name: str, algorithm: str) -> str:
    """What would make a key apply, such as "without selection=tournament"."""

    def has(entry: Entry, name: str) -> bool:
        return any(key.name == name for key in entry.keys)

    if name == "fitness_order" and has(ALGORITHMS[algorithm], "problem"):
        return "without a fitness table with symbols"
    for part, vocabulary in PARTS.items():
        words = [word for word, entry in vocabulary.items() if has(entry, name)]
        if words and has(ALGORITHMS[algorithm], part):
            every = len(words) == len(vocabulary)
            return f"without a {part}" if every else f"without {part}={' or '.join(words)}"
    return f"to algorithm={algorithm}"
