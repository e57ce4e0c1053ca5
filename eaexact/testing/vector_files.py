"""Reading a file of test vectors back, with just what is needed to judge observations."""

from __future__ import annotations

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from eaexact.errors import InputError
from eaexact.files.json_answers import Json, Truth, read_truth
from eaexact.files.model_file import text_of
from eaexact.testing.vectors import FORMAT, MODEL_VERSION, REFERENCE_VERSION
from eaexact.values.reading import about, read_integer

SUM_ERROR = 1e-9  # A stored law's floats may miss a sum of 1 by this.
MAX_LENGTH = 10**6  # A longer horizon or bit string was not written by us, and would fill memory.


@dataclass(frozen=True)
class StoredCase:
    operator: str
    given: Json  # This is its input, with the numbers as text.
    parts: str  # This says what an outcome is made of.
    laws: list[dict[str, Truth]]  # Each is right. Most cases have one.
    ordered: bool  # Whether the order of an outcome's parts counts.
    bits: int | None  # The length of each part, if those are bit strings.
    horizon: int | None  # The last time that is listed, if an outcome is a time.

    @property
    def chances(self) -> dict[str, Fraction | float]:
        return {outcome: truth.value for outcome, truth in self.laws[0].items()}


class Vectors(NamedTuple):
    """Both are keyed by their ids, in lower case."""

    cases: dict[str, StoredCase]
    answers: dict[str, Truth]


def decoded(text: str) -> Json:
    """JSON, with its numbers left as text so that none is rounded."""
    try:
        return json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON: {error}") from None


def require_version(document: dict[str, Json], *known: int) -> None:
    version = document.get("version")
    if version not in [str(number) for number in known]:
        listed = " and ".join(map(str, known))
        raise InputError(f"version is {version!s:.20}, but this eaexact reads version {listed}")


def _law(stored: Json) -> dict[str, Truth]:
    law = {outcome: read_truth(chance) for outcome, chance in stored.items()}
    chances = [float(truth.value) for truth in law.values()]
    if not abs(sum(chances) - 1) < SUM_ERROR or min(chances) < 0:
        raise InputError("its probabilities are not a law", "write the vectors again")
    return law


def _case(entry: Json) -> StoredCase:
    with about(str(entry["id"])):
        laws = list(map(_law, [entry["law"], *entry.get("alternatives", ())]))
        operator = str(entry.get("operator"))
        parts = entry["outcome"]
        horizon = None
        if parts == "time":
            horizon = read_integer(entry["input"]["horizon"], "horizon", 0, MAX_LENGTH)
        bits = read_integer(entry["bits"], "bits", 1, MAX_LENGTH) if "bits" in entry else None
        return StoredCase(
            operator, entry.get("input"), parts, laws, entry["ordered"], bits, horizon
        )


def read_vectors(path: str | Path) -> Vectors:
    with about(str(path)):
        text = text_of(Path(path))
        document = decoded(text) if FORMAT in text else None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(
                "it was not written by `eaexact vectors`", "give the vectors file first"
            )
        require_version(document, MODEL_VERSION, REFERENCE_VERSION)
        try:
            return Vectors(
                {entry["id"].lower(): _case(entry) for entry in document["cases"]},
                {entry["id"].lower(): read_truth(entry["value"]) for entry in document["answers"]},
            )
        except (KeyError, TypeError, AttributeError, OverflowError) as error:
            raise InputError(f"it is damaged ({error!r:.80})", "write the vectors again") from None
