"""Answers with an entry for each of some chosen times."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from eaexact.display.cells import notes_of
from eaexact.display.notebook import Shown
from eaexact.display.table import Table


class ByTime(Shown, list[Any]):
    """A plain list to its reader. It remembers its times, so that a claim can match its entries
    with a function of the time, or a dict by time.

    Slices, copies and sums keep the times. Where an entry may have lost its time, `times` is None.

    >>> tail = ByTime("abc", (0, 1, 5))
    >>> tail[1:].times, (tail[2:] + tail[:1]).times, (tail + ["d"]).times
    ((1, 5), (5, 0), None)
    """

    def __init__(self, entries: Iterable[Any], times: tuple[int, ...] | None) -> None:
        super().__init__(entries)
        self.times = times

    def __reduce__(self) -> tuple[Any, ...]:
        return ByTime, (list(self), self.times)  # Filling it by `extend` would lose the times.

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if not isinstance(index, slice):
            return found
        return ByTime(found, None if self.times is None else self.times[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        if isinstance(index, slice):
            self.times = None

    def copy(self) -> ByTime:
        return self[:]

    def __add__(self, other: Any) -> Any:
        return _joined(self, other) if isinstance(other, list) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return _joined(other, self) if isinstance(other, list) else NotImplemented

    def __mul__(self, count: Any) -> ByTime:
        return ByTime(super().__mul__(count), None)

    __rmul__ = __mul__

    def _shown(self) -> Table:
        heading = "place" if self.times is None else "time"
        rows = list(zip(self.times or range(len(self)), self, strict=True))
        return Table((heading, "value"), rows, notes=notes_of(self))


def _joined(first: list[Any], second: list[Any]) -> ByTime:
    earlier, later = (getattr(part, "times", None) if part else () for part in (first, second))
    return ByTime([*first, *second], None if earlier is None or later is None else earlier + later)


def _forgetting(name: str) -> Callable[..., Any]:
    """A list's method that adds, removes or moves entries in place."""

    def method(self: ByTime, *args: Any, **keywords: Any) -> Any:
        self.times = None
        return getattr(list, name)(self, *args, **keywords)

    return method


for _name in ("append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort"):
    setattr(ByTime, _name, _forgetting(_name))
for _name in ("__delitem__", "__iadd__", "__imul__"):
    setattr(ByTime, _name, _forgetting(_name))


def by_time(entries: Any, times: tuple[int, ...]) -> Any:
    """An array of floats stays as it is."""
    return ByTime(entries, times) if type(entries) is list else entries
