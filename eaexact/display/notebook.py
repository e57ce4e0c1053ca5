"""How a result shows in a notebook: as a small table, or within a list as one short line.

These are IPython's hooks, so `repr` and `str` stay as they are, and IPython is never imported.
"""

from __future__ import annotations

from typing import Any

from eaexact.display.briefly import briefly, fields_of
from eaexact.display.table import Table

Printer = Any  # It is IPython's pretty printer.


def print_briefly(thing: object, printer: Printer, cycle: bool) -> None:
    """What IPython calls as a class's `_repr_pretty_`."""
    is_alone = len(printer.stack) == 1
    if is_alone and isinstance(thing, Shown):
        printer.text(thing._shown().shortened().to_text())
    else:
        printer.text(briefly(thing))


class Brief:
    """A thing that a notebook shows in one short line."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # IPython prefers a class's own `repr`, which each dataclass has, to a hook that it
        # inherits. A user's class is left alone, since a saved sweep records all that it holds.
        if cls.__module__.startswith("eaexact."):
            cls._repr_pretty_ = print_briefly  # type: ignore[attr-defined]


class Shown(Brief):
    """A result that a notebook shows as the table `_shown()`, which is cut to a small size.

    By default that lists the fields of a dataclass. It must start no long work.
    """

    __slots__ = ()

    def _shown(self) -> Table:
        rows = [(name, value) for name, value in fields_of(self).items() if value is not None]
        return Table(("field", "value"), rows, type(self).__name__.lstrip("_"))

    def _repr_mimebundle_(self, **wishes: object) -> dict[str, str]:
        return self._shown()._repr_mimebundle_()
