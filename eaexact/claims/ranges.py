"""The simplest region, an interval with rational ends, and what a claim says of any region."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from eaexact.claims.findings import Doubt
from eaexact.claims.sides import Side
from eaexact.formulas.boxes import End, Span
from eaexact.formulas.regions import CONSTANTS, Region
from eaexact.values.expressions import Expr, symbol


@dataclass(frozen=True)
class SymbolRange:
    """An open interval for one symbol, and those of its ends that belong to the range too.

    >>> print(SymbolRange.of(Region.read("1/2 >= p > 0")))
    0 < p ≤ 1/2
    """

    name: str
    low: End
    high: End
    closed_ends: tuple[Fraction, ...] = ()

    @classmethod
    def of(cls, on: Region) -> SymbolRange | None:
        """None unless the region is such an interval."""
        *faces, inside = on.cells
        if len(on.names) > 1 or on.whole or inside.unused or not inside.free:
            return None
        ((name, low, high),) = inside.free
        if isinstance(low, Expr) or isinstance(high, Expr):
            return None
        finite = [end for end in (low, high) if isinstance(end, Fraction)]
        closed = [end for end in finite if any(face.fixed[name] == end for face in faces)]
        return cls(name, low, high, tuple(closed))

    @property
    def span(self) -> Span:
        return self.low, self.high

    def __contains__(self, value: Fraction) -> bool:
        return self.low < value < self.high or value in self.closed_ends

    def __str__(self) -> str:
        def relation(end: End) -> str:
            return " ≤ " if end in self.closed_ends else " < "

        if self.high == math.inf and self.low > -math.inf:
            return f"{self.name} {'≥' if self.closed_ends else '>'} {self.low}"
        before = f"{self.low}{relation(self.low)}" if self.low > -math.inf else ""
        after = f"{relation(self.high)}{self.high}" if self.high < math.inf else ""
        return before + self.name + after


def region_text(on: Region) -> str:
    return str(SymbolRange.of(on) or on)


def require_ranges(on: Region, symbols: frozenset[str]) -> None:
    if others := symbols.difference(on.names):
        name = min(others)
        cure = cure_for(name, f"add one, or give {name} values")
        raise Doubt(f"on= gives {name} no range: {cure}")


def cure_for(name: str, usual: str) -> str:
    """What to do about a symbol with no range. One named e or pi is likely meant as the number."""
    number = CONSTANTS.get(name.lower())
    return f"{name} is a symbol, so write the number as {number}" if number else usual


def require_admitted(on: Region, *sides: Side) -> None:
    """SymPy simplifies by what a symbol assumes, so that must hold all over the region."""
    for x in dict.fromkeys(x for side in sides for x in side.origins if x.name in on.names):
        ruled_out = {-1: x.is_negative, 0: x.is_zero, 1: x.is_positive}
        just_whole = x.is_integer and x.is_even is None and x.is_prime is not True
        clashes = (
            x.is_rational is not None and not (just_whole and x.name in on.whole),
            x.is_composite,
            any(ruled_out[sign] is False for sign in on.signs(symbol(x.name))),
        )
        if any(clashes):
            raise Doubt(f"what the symbol {x} assumes excludes part of {region_text(on)}")
