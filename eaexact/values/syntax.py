"""The operations that a text stands for, found by recursive descent. It is never run as Python.

    sum     = product {("+" | "-") product}
    product = power {("*" | "/") power}
    power   = ("+" | "-") power | atom ["^" power]
    atom    = number | name | name "(" sum ")" | "(" sum ")"

So -2^2 is -4, and 2^3^2 is 512. Nothing is computed here: `expressions` performs the operations.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import fmpz

from eaexact.errors import InputError, UnknownWord, brief
from eaexact.values.trees import MAX_DEPTH, bounded

MAX_TOKENS = 2000  # Longer text is refused before any work is done on it.

_NUMBER = re.compile(r"(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|[^\W\d]\w*|\*\*|\S")
_TYPESET_SIGNS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "⁄": "/"})
_FUNCTIONS = ("exp", "log", "ln", "sqrt")
_END = ""  # the token after the last


class Leaf(NamedTuple):
    """A symbol, π or a float, with the fields of its `Node`."""

    op: str
    args: tuple[str | Fraction, ...] = ()
    origin: Any = None


class Call(NamedTuple):
    """An operation of a `Node`, or "total" for the sum of any number of operands."""

    op: str
    operands: tuple[Syntax, ...]


class Joined(NamedTuple):
    """`a op b op c ...` from left to right, where all the `ops` are + and -, or all * and /."""

    ops: tuple[str, ...]
    operands: tuple[Syntax, ...]


Syntax: TypeAlias = Fraction | Leaf | Call | Joined


def syntax_of_text(source: str, most_tokens: float = MAX_TOKENS) -> Syntax:
    """Numbers such as `0.1` and `1e-13` are read literally, and every name is a symbol.

    >>> syntax_of_text("p^0.5")
    Call(op='^', operands=(Leaf(op='symbol', args=('p',), origin=None), Fraction(1, 2)))
    """
    parser = _Parser(source, most_tokens)
    found = parser.sum(0)
    parser.expect(_END)
    return found


class _Parser:
    """Has a method for each rule of the grammar. A `depth` counts the rules that it is within."""

    def __init__(self, source: str, most_tokens: float) -> None:
        found = _TOKEN.finditer(source.translate(_TYPESET_SIGNS))
        tokens = [match[0].replace("**", "^") for match in found]
        self.waiting = [_END, *reversed(tokens)]  # The next token is the last of these.
        if len(self.waiting) > most_tokens:
            raise InputError(f"it has more than {most_tokens} parts")

    def take(self, *wanted: str) -> str | None:
        """Consume the next token if it is one of these."""
        return self.waiting.pop() if self.waiting[-1] in wanted else None

    def expect(self, wanted: str) -> None:
        if self.take(wanted) is None:
            raise self.unexpected()

    def unexpected(self) -> InputError:
        token = self.waiting[-1]
        if token == ",":
            return InputError("a comma may be a decimal mark or part a list", "write 0.1 or [0, 1]")
        if token == "(" or token[:1].isalnum():
            return InputError(f"an operator such as * is missing before {brief(token)}")
        return InputError(
            "it ends too soon" if token == _END else f"{brief(token)} is out of place"
        )

    def sum(self, depth: int) -> Syntax:
        return self.joined(("+", "-"), self.product, depth)

    def product(self, depth: int) -> Syntax:
        return self.joined(("*", "/"), self.power, depth)

    def joined(self, signs: tuple[str, str], rule: Callable[[int], Syntax], depth: int) -> Syntax:
        ops = []
        operands = [rule(depth)]
        while op := self.take(*signs):
            ops.append(op)
            operands.append(rule(depth))
        return Joined(tuple(ops), tuple(operands)) if ops else operands[0]

    def power(self, depth: int) -> Syntax:
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested more than {MAX_DEPTH} deep")
        if op := self.take("+", "-"):
            return Call("*", (Fraction(-1 if op == "-" else 1), self.power(depth + 1)))
        base = self.atom(depth + 1)
        return Call("^", (base, self.power(depth + 1))) if self.take("^") else base

    def closed_sum(self, depth: int) -> Syntax:
        """What follows an opening bracket."""
        found = self.sum(depth)
        self.expect(")")
        return found

    def atom(self, depth: int) -> Syntax:
        if self.take("("):
            return self.closed_sum(depth)
        token = self.waiting[-1]
        if number := _NUMBER.fullmatch(token):
            self.waiting.pop()
            return _decimal(*number.groups(""))
        if token.lower() in ("inf", "infinity", "nan", "∞", "oo"):
            raise InputError("a finite number is needed here")
        if not token.isidentifier():
            raise self.unexpected()
        name = unicodedata.normalize("NFC", self.waiting.pop())
        if not self.take("("):
            return Leaf("pi") if name == "π" else Leaf("symbol", (name,))
        if name.lower() not in _FUNCTIONS:
            raise UnknownWord("function", name, _FUNCTIONS)
        argument = self.closed_sum(depth)
        if name.lower() == "sqrt":
            return Call("^", (argument, Fraction(1, 2)))
        return Call("exp" if name.lower() == "exp" else "log", (argument,))


def _decimal(whole: str, part: str, exponent: str) -> Fraction:
    """FLINT reads the digits, since Python's `int` refuses more than a few thousand."""
    shift = int(fmpz(exponent.lstrip("+") or "0")) - len(part)
    return bounded(int(fmpz(whole + part)) * bounded(Fraction(10), shift) ** shift)
