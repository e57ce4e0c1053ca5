"""Reading the numbers of a reference for real genes: one for all genes, or one for each."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

from eaexact.errors import InputError, brief
from eaexact.values.expressions import read_value, symbols_of
from eaexact.values.reading import about, read_sequence

PerGene = Any  # A number or a list of them. Once read, it is a float or a tuple of floats.
Bounds = Any  # None, or a pair of `PerGene`.


def read_real(given: Any, key: str) -> float:
    """A number, which may be infinite. A whole one becomes an int, which prints more plainly."""
    if isinstance(given, bool) or not isinstance(given, Real):
        with about(key):
            given = read_value(given)
        if names := symbols_of(given):
            raise InputError("a reference needs numbers", f"give {min(names)} a value")
    number = float(given)
    if math.isnan(number):
        raise InputError(f"{key} must be a number, not nan")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def read_per_gene(given: PerGene, key: str) -> PerGene:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return read_real(given, key)
    numbers = tuple(read_real(number, key) for number in read_sequence(given, key))
    if not numbers:
        raise InputError(f"{key} is empty")
    return numbers


def for_each(setting: PerGene, genes: int) -> tuple[float, ...]:
    return setting if isinstance(setting, tuple) else (setting,) * genes


def fixed_length(*settings: PerGene) -> int | None:
    """How many genes the lists among the settings are for, or None if there is no list."""
    lengths = sorted({len(setting) for setting in settings if isinstance(setting, tuple)})
    if len(lengths) > 1:
        raise InputError(f"one list of the reference has {lengths[0]} genes, another {lengths[1]}")
    return lengths[0] if lengths else None


def bounds_by_gene(bounds: Bounds, genes: int) -> list[tuple[float, float]]:
    """The lower and the upper bound of each gene."""
    low, high = bounds or (-math.inf, math.inf)
    return list(zip(for_each(low, genes), for_each(high, genes), strict=True))


def read_bounds(given: Bounds) -> Bounds:
    if given is None:
        return None
    bounds = tuple(read_per_gene(side, "bounds") for side in read_sequence(given, "bounds"))
    if len(bounds) != 2 or any(
        a >= b for a, b in bounds_by_gene(bounds, fixed_length(*bounds) or 1)
    ):
        raise InputError(
            f"bounds must be (low, high) with low below high, not {brief(given)}",
            "each of the two may be a number, or a list with one for each gene",
        )
    return bounds
