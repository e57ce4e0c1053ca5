"""What another implementation did or computed, read from CSV or JSON. `checking` judges it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from eaexact.errors import InputError, UnknownWord, brief
from eaexact.files.csv_cells import read_cell, read_cells
from eaexact.files.json_answers import Json
from eaexact.files.model_file import text_of
from eaexact.testing.vector_cases import BETWEEN_LISTS, joined
from eaexact.testing.vector_files import StoredCase, Vectors, decoded, require_version
from eaexact.values.reading import about, is_infinite, read_integer

VERSION = 1  # A JSON file of observations may state this.
COLUMNS = ("case", "outcome", "count", "value")
IGNORED = ("", "run", "seed", "note", "notes", "comment")
Record = tuple[str, dict[str, Json]]  # Its place in the file, and its fields.


class Computed(NamedTuple):
    value: Fraction | float  # Only infinity and NaN are floats.
    exact: bool  # Whether it was written as a fraction, and so claims to be exact.


def _names(given: Iterable[str]) -> list[str]:
    """The names of the columns. Unknown ones are harmless only if none could be the counts."""
    names = [name.strip().lower() for name in given]
    for name in names:
        if name in COLUMNS and names.count(name) > 1:
            raise InputError(f"the column {name} is given twice", "keep one")
        if name not in COLUMNS + IGNORED and not {"count", "value"} & set(names):
            raise UnknownWord("column", name, COLUMNS)
    return names


def _csv_records(text: str) -> Iterator[Record]:
    rows = read_cells(text)
    top = next((i for i, row in enumerate(rows) if "case" in map(str.lower, row)), None)
    if top is None:
        raise InputError("it has no heading such as case,outcome,count or case,value")
    names = _names(rows[top])
    width = max(i for i, name in enumerate(names) if name) + 1
    for number, row in enumerate(rows[top + 1 :], 1):
        place = f"row {number} below the heading"
        if any(row[width:]):
            raise InputError(
                f"{place}, {brief(','.join(row))}, has a cell under no heading",
                "write decimals with a point, and part an outcome by spaces",
            )
        if any(row) and row != rows[top]:  # Files that were joined repeat the heading.
            yield place, dict(zip(names, row, strict=True))


def _json_records(text: str) -> Iterator[Record]:
    document = decoded(text)
    if isinstance(document, dict) and "observations" in document:
        require_version({"version": "1"} | document, VERSION)
        document = document["observations"]
    if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
        raise InputError('it must be a list such as [{"case": "mutation-1", "outcome": "010"}]')
    for number, item in enumerate(document, 1):
        yield f"entry {number}", dict(zip(_names(item), item.values(), strict=True))


def _text(given: Json, bits: int | None) -> str:
    """A JSON outcome may be a list of its parts or of lists, and a bit string a list of bits."""
    if not isinstance(given, list):
        return str(int(given)) if isinstance(given, bool) else str(given)
    parts = [_text(part, bits) for part in given]
    is_bit_string = bits and bits > 1 and set(parts) <= {"0", "1"}
    if is_bit_string:
        return "".join(parts)
    holds_lists = not bits and any(isinstance(part, list) for part in given)
    return (BETWEEN_LISTS if holds_lists else " ").join(parts)


def _read_time(text: str, horizon: int) -> str:
    """A time up to the horizon, or the one outcome for all later times."""
    later = f">{horizon}"
    if text.lower() == "none" or is_infinite(text):
        return later
    time = _whole(text.removeprefix(">"), "a time")
    if not text.startswith(">"):
        return str(time) if time <= horizon else later
    if time < horizon:
        raise InputError(f"a run gave up at {text[1:]}, before the horizon of {horizon}")
    return later


def _read_outcome(text: str, case: StoredCase) -> str:
    """As the vectors write it. Spreadsheets drop leading zeros, and may add a decimal point."""
    text = text.strip().lstrip("'")
    if case.horizon is not None:
        return _read_time(text, case.horizon)
    if case.parts in ("values", "lists"):
        if text.startswith("["):  # Most languages print a list so.
            text = _text(decoded(text), None)
        if "," in text:
            raise InputError(
                f"in the outcome {brief(text)}, a comma may part values or decimals",
                "part values by spaces, and write decimals with a point",
            )
        return joined((one.split() for one in text.split(BETWEEN_LISTS.strip())), case.ordered)
    if re.search(r"\d[eE]\+?\d", text):
        raise InputError(f"the outcome {brief(text)} has lost digits", "save that column as text")
    words = text.replace(BETWEEN_LISTS, " ").split()  # A column of places is a list of lists.
    parts = [re.sub(r"\.0+$", "", part) for part in words]
    parts = [part.zfill(case.bits) if case.bits else part for part in parts]
    if not case.ordered:
        parts.sort(key=lambda part: (len(part), part))  # This is the order of numbers.
    return " ".join(parts)


def _whole(text: str, what: str) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        raise InputError(
            f"in {what}, {brief(text)}, the mark may part thousands or decimals",
            "write digits alone",
        )
    return read_integer(text, what)


def _computed(text: str) -> Computed:
    if is_infinite(text) or text.lower() in ("undefined", "nan"):
        return Computed(math.inf if is_infinite(text) else math.nan, False)
    try:
        value = read_cell(text, "value")
    except InputError:
        raise InputError(f"the value {brief(text)} is not a number, inf or undefined") from None
    is_fraction = bool(re.fullmatch(r"-?\d+/\d+", text))
    return Computed(value if isinstance(value, Fraction) else Fraction(float(value)), is_fraction)


class Observations:
    """The counts and the computed values from any number of files, by case and then by outcome.

    An answer's value is under the outcome "".
    """

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.values: dict[str, dict[str, Computed]] = defaultdict(dict)
        self._valued: set[tuple[str, str]] = set()  # These have a value, as they were written.
        self._outcomes: dict[tuple[str, str], str] = {}  # A sample per row repeats these often.

    def read(self, path: str | Path) -> None:
        with about(str(path)):
            text = text_of(Path(path))
            is_json = Path(path).suffix.lower() == ".json" or text.lstrip().startswith(("[", "{"))
            records = _json_records if is_json else _csv_records
            place = None
            for place, fields in records(text):
                try:
                    self._add(fields)
                except InputError as error:  # This is quicker than `about`, on each of many rows.
                    raise error.at(place) from None
            if place is None:
                raise InputError("it holds no observation")

    def _add(self, fields: dict[str, Json]) -> None:
        name, count, value = (
            "" if fields.get(key) is None else str(fields[key]).strip()
            for key in ("case", "count", "value")
        )
        name = name.lower()
        cases, answers = self.vectors
        if name not in cases and name not in answers:
            raise InputError(f"the vectors have no case or answer {brief(name)}")
        if count and value:
            raise InputError("give a count or a value, not both")
        if name in answers:
            if not value:
                raise InputError(f"{name} is an answer", "give its value")
            self._add_value(name, "", "", value)
            return
        if "outcome" not in fields:
            raise InputError(f"{name} needs an outcome")
        written = _text(fields["outcome"], cases[name].bits)
        if (name, written) not in self._outcomes:
            self._outcomes[name, written] = _read_outcome(written, cases[name])
        outcome = self._outcomes[name, written]
        if value:
            self._add_value(name, written, outcome, value)
            return
        if not count and fields.keys() & {"count", "value"}:
            raise InputError("its count or value is empty")
        times = _whole(count, "the count") if count else 1
        if times:
            self.counts[name][outcome] += times

    def _add_value(self, name: str, written: str, outcome: str, text: str) -> None:
        """Two ways to write one outcome, as two orders of its members are, add up."""
        if (name, written) in self._valued:
            raise InputError(f"{name} {written} has two values", "keep one")
        self._valued.add((name, written))
        new = _computed(text)
        old = self.values[name].get(outcome, Computed(Fraction(0), True))
        self.values[name][outcome] = Computed(old.value + new.value, old.exact and new.exact)
