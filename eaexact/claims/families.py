"""The instances of a claim: listed smallest first, or drawn and shrunk by Hypothesis."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any

import numpy as np

from eaexact.errors import InputError, LimitError, brief
from eaexact.wording import Worded

MAX_INSTANCES = 200_000  # A listed family is held in memory, and sorted, in each worker.
Instance = dict[str, Any]  # A user's value for each parameter.
Family = Mapping[str, Any] | Sequence[Instance]
_DRAWING = RLock()


def read_family(given: Any) -> Family:
    """Values, a function of earlier parameters or a strategy for each name; or the instances."""
    if isinstance(given, Mapping):
        return {name: _choices(name, values) for name, values in given.items()}
    instances = _listed("a family", given)
    if not all(isinstance(instance, Mapping) for instance in instances):
        raise InputError("a family is a dict such as dict(n=range(2, 6)), or a list of dicts")
    return instances


def _is_strategy(values: Any) -> bool:
    return hasattr(values, "do_draw")


def is_drawn(family: Family) -> bool:
    return isinstance(family, Mapping) and any(map(_is_strategy, family.values()))


def functions(family: Family, option: str) -> dict[str, object]:
    """Those that give dependent values, under the names by which a message calls them."""
    given = family.items() if isinstance(family, Mapping) else ()
    return {f"{option}[{name!r}]": values for name, values in given if callable(values)}


def _listed(name: str, values: Any) -> list[Any]:
    """Numbers are put in rising order, and a set in an order that every process shares."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} needs a list of values, not {brief(values)}")
    items = list(islice(values, MAX_INSTANCES + 1))
    if len(items) > MAX_INSTANCES:
        raise LimitError(f"{name} has over {MAX_INSTANCES:,} values", "bound it, or use a strategy")
    if all(isinstance(item, numbers.Rational) for item in items):
        return sorted(items)
    return sorted(items, key=written) if isinstance(values, set | frozenset) else items


def unbounded(value: Any) -> Any:
    """A value with Python's integers in place of NumPy's, which wrap round at 64 bits."""
    if isinstance(value, np.integer):
        return int(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        return value.astype(object)
    if type(value) is Fraction:
        return Fraction(int(value.numerator), int(value.denominator))
    if type(value) is dict:
        return {unbounded(key): unbounded(item) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(map(unbounded, value))
    return value


def _choices(name: str, values: Any) -> Any:
    return values if callable(values) or _is_strategy(values) else _listed(name, values)


def _choices_after(earlier: Instance, name: str, values: Any) -> Any:
    """The values or the strategy of a parameter, once the earlier ones have theirs."""
    if not callable(values):
        return values
    wanted = inspect.signature(values).parameters
    return _choices(
        name, values(**{key: unbounded(earlier[key]) for key in wanted if key in earlier})
    )


def smallest_first(family: Family) -> list[Instance]:
    """By the sum of the places of their values, of which numbers rise; dependent values and a
    list of instances keep their order.

    >>> [tuple(each.values()) for each in smallest_first({"n": [1, 2, 3], "r": [1, 2]})]
    [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (3, 2)]
    """
    if not isinstance(family, Mapping):
        return list(family)
    ranked: list[tuple[int, Instance]] = [(0, {})]
    for name, values in family.items():
        longer = (
            (rank if callable(values) else rank + place, {**earlier, name: value})
            for rank, earlier in ranked
            for place, value in enumerate(_choices_after(earlier, name, values))
        )
        ranked = _listed("the family", longer)
    return [instance for _, instance in sorted(ranked, key=lambda pair: pair[0])]


def shrunk(family: Family, fails: Callable[[Instance], bool], examples: int) -> Instance | None:
    """The simplest failing instance that Hypothesis finds, the same on every run."""
    from hypothesis import HealthCheck, errors, find, settings, strategies

    @strategies.composite
    def instances(draw: Any) -> Instance:
        assert isinstance(family, Mapping)
        instance: Instance = {}
        for name, values in family.items():
            values = _choices_after(instance, name, values)
            instance[name] = draw(
                values if _is_strategy(values) else strategies.sampled_from(values)
            )
        return instance

    chosen = settings(
        settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    try:
        with _isolated():
            return find(instances(), fails, settings=chosen, random=Random(0))
    except errors.NoSuchExample:
        return None


@contextmanager
def _isolated() -> Iterator[None]:
    """Hypothesis, with its draws fixed by the seed alone, and its files in a temporary folder.

    It mixes into its draws the constants of whichever modules are loaded, and has no setting to
    stop that. Both changes hold for the whole process, hence the lock.
    """
    from unittest.mock import patch

    from hypothesis import configuration
    from hypothesis.internal.conjecture.providers import HypothesisProvider

    with (
        _DRAWING,
        TemporaryDirectory() as folder,
        patch.object(configuration, "__hypothesis_home_directory", Path(folder)),
        patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None),
    ):
        yield


class _StateText(Worded, str):
    """The counts of a state, which `--at` takes, with the words in which a scope shows it."""


def written(value: Any) -> str:
    """A parameter's value in a scope or a command, the same in every process."""
    if isinstance(value, Fraction):  # 1/1 tells a Fraction from an integer.
        return f"{value.numerator}/{value.denominator}"
    if isinstance(value, str):
        return value
    if isinstance(value, Worded) and value.words:
        text = _StateText(value)
        text.words = value.words
        return text
    if isinstance(value, np.ndarray):  # Its own text is cut short, and breaks into lines.
        return f"array({written(value.tolist())})"
    if type(value) in (list, tuple):
        inner = ",".join(repr(item) if isinstance(item, str) else written(item) for item in value)
        if isinstance(value, list):
            return f"[{inner}]"
        return f"({inner},)" if len(value) == 1 else f"({inner})"
    # An address in memory would differ between processes.
    return getattr(value, "__name__", None) or str(value).partition(" at 0x")[0]
