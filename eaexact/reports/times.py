"""Answers about a hitting time as tables and as Python source.

They come in the shape of the JSON document: single numbers by name, and lists of rows that each
begin with a label.
"""

from collections.abc import Iterator
from fractions import Fraction

from eaexact.chains.quantities import quantities
from eaexact.display.cells import Cell, SeriesCell, is_long_fraction, rounded
from eaexact.display.table import Table
from eaexact.errors import InputError
from eaexact.formulas.formula import Formula

Rows = list[dict[str, Cell]]
Found = dict[str, Cell | Rows]

BY_STATE = quantities("time", "model", shape="by state")


def _singles(found: Found) -> dict[str, Cell]:
    """The answers that go in the table of single values, moments and quantiles among them."""
    named = {name: answer for name, answer in found.items() if not isinstance(answer, list)}
    for row in found.get("moments", ()):
        named[f"moment_{row['order']}"] = row["moment"]
    for row in found.get("conditional_moments", ()):
        named[f"conditional_moment_{row['order']}"] = row["moment"]
    for row in found.get("quantiles", ()):
        named[f"quantile[{row['level']}]"] = row["time"]
    return named


def flattened(found: Found) -> dict[str, Cell]:
    """Every answer under a name of its own. Saved sweeps hold these names.

    >>> flattened({"mean": 2.0, "distribution": [{"time": 7, "cdf": 0.5}]})
    {'mean': 2.0, 'cdf[7]': 0.5}
    """
    named = _singles(found)
    for key, label in (("states", "state"), ("distribution", "time")):
        for row in found.get(key, ()):
            named |= {f"{name}[{row[label]}]": row[name] for name in row if name != label}
    for name, quantity in BY_STATE.items():
        named |= {f"{name}[{row['state']}]": row[quantity.entry] for row in found.get(name, ())}
    return named


def tables(found: Found, title: str, decimals: bool, whole: bool) -> Iterator[Table]:
    """`decimals` stand beside short exact numbers, and beside long ones that are `whole`."""
    singles = _singles(found)
    beside = {name: _decimal(answer, whole) for name, answer in singles.items()} if decimals else {}
    if any(beside.values()):
        rows = [(name, answer, beside[name]) for name, answer in singles.items()]
        yield Table(("quantity", "value", "decimal"), rows, title)
    elif singles:
        yield Table(("quantity", "value"), list(singles.items()), title)
    for key in ("states", "distribution"):
        if key in found:
            yield Table(list(found[key][0]), [list(row.values()) for row in found[key]], title)
    for name, quantity in BY_STATE.items():
        if name in found:
            cells = [list(row.values()) for row in found[name]]
            heading = quantity.meaning[:1].upper() + quantity.meaning[1:]
            yield Table(("state", quantity.entry), cells, heading)


def _decimal(answer: Cell, whole: bool) -> str | None:
    """None if the answer is no exact number, or is itself shown as a decimal or an integer."""
    if isinstance(answer, Fraction) and (whole or not is_long_fraction(answer)):
        return rounded(answer) if answer.denominator > 1 else None
    is_number = isinstance(answer, Formula) and not answer.symbols and answer.special is None
    return rounded(answer) if is_number else None


def to_python(found: Found) -> str:
    """A function for each answer. That of a series leaves out the remainder."""
    answers = flattened(found)
    formulas = [x.formula if isinstance(x, SeriesCell) else x for x in answers.values()]
    if not formulas or not all(isinstance(formula, Formula) for formula in formulas):
        raise InputError("--python writes formulas, and this answer is none", "use --json or --csv")
    names = (name.replace("[", "_").replace("/", "_").rstrip("]") for name in answers)
    return "\n\n".join(map(Formula.to_python, formulas, names)).rstrip()
