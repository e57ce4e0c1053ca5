"""Bit strings on their way to and from an operator.

A case holds a string as text, such as "011", and the operator gets a fresh list of 0s and 1s.
"""

from __future__ import annotations

from collections.abc import Sequence

from eaexact.errors import InputError, brief
from eaexact.testing.kinds.children import offspring_of
from eaexact.testing.kinds.kind import Input, Operator
from eaexact.testing.outcomes import Outcome, Unusable
from eaexact.values.reading import read_sequence


def default_lengths(least_bits: int) -> Sequence[int]:
    """From 2 to 5 bits, or else the two shortest lengths that the reference takes."""
    return range(max(2, least_bits), max(5, least_bits + 1) + 1)


def patterned(pattern: str, length: int) -> str:
    return (pattern * length)[:length]


def read_parent(given: Input, least_bits: int) -> str:
    """The text of a list of bits, or of a string of them."""
    bits = given if isinstance(given, str) else read_sequence(given, "a bit string")
    if not bits or any(bit not in (0, 1, "0", "1") for bit in bits):
        raise InputError(f"{brief(given)} is not a bit string")
    if len(bits) < least_bits:
        raise InputError(f"this reference needs at least {least_bits} bits, not {brief(given)}")
    return "".join(str(int(bit)) for bit in bits)


def bit_list(bits: str) -> list[int]:
    return list(map(int, bits))


def bit_text(child: Outcome) -> str:
    """The text of a child. A gene that is no bit stays visible, and so matches no reference.

    >>> bit_text((True, 0.0, 2))
    '10[2]'
    """
    if isinstance(child, str):
        return child
    if not isinstance(child, tuple) or any(isinstance(gene, tuple) for gene in child):
        raise Unusable(f"the operator must give a list of bits here, not {brief(child)}")
    return "".join(str(int(gene)) if gene in (0, 1) else f"[{gene}]" for gene in child)


def offspring(operator: Operator, *parents: str) -> Outcome:
    return offspring_of(operator, list(map(bit_list, parents)))


def changed_places(parent: str, child: str) -> list[int] | None:
    """Where they differ, or None if the child is not a bit string of the same length."""
    if len(child) != len(parent) or child.strip("01"):
        return None
    return [place for place, bit in enumerate(child) if bit != parent[place]]
