"""The ways in which eaexact declines to answer.

An error is data: a problem, a cure, and the places where it arose. Code that catches one reads
those fields or its class, and never its text.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, Self

from eaexact.wording import Worded, in_words

BITS_PER_DIGIT = 3  # A decimal digit holds a little more than this.


class InputError(ValueError):
    """The model or the question is wrong.

    Args:
        problem: What is wrong, with the value at fault.
        cure: What the user can do about it, if that is not plain.

    Attributes:
        places: Where it arose, outermost first, such as a file and then a key.

    >>> error = InputError("3/2 is no probability", "give a rate from 0 to 1").at("mutation_rate")
    >>> print(error)
    mutation_rate: 3/2 is no probability: give a rate from 0 to 1
    >>> error.cure
    'give a rate from 0 to 1'
    """

    def __init__(self, problem: str, cure: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.cure = cure
        self.places: tuple[str, ...] = ()

    def at(self, place: str) -> Self:
        """The same error, said to have arisen within this place."""
        placed = copy.copy(self)
        placed.places = (place, *self.places)
        return placed

    def __str__(self) -> str:
        return ": ".join(part for part in (*self.places, self.problem, self.cure) if part)

    def __reduce__(self) -> tuple[Any, ...]:
        # A subclass may take other arguments, so a copy is made from the fields.
        return ValueError.__new__, (type(self), *self.args), vars(self)


class LimitError(InputError):
    """The answer is out of reach: too costly, or beyond what the arithmetic can vouch for.

    It takes the arguments of `InputError`.

    >>> import eaexact as ea
    >>> try:
    ...     ea.GeneticAlgorithm(ea.OneMax(20), size=5).hitting_time().mean
    ... except ea.LimitError as refusal:
    ...     print(refusal.problem)
    a chain of about 53,130 states in exact arithmetic would take ...
    """


class UnknownWord(InputError):
    """A word outside a vocabulary.

    Args:
        what: The kind of word, such as "key".
        word: What the user wrote.
        known: The vocabulary.

    Attributes:
        nearest: The known word that was probably meant, or None.

    >>> print(UnknownWord("key", "bitts", ["bits", "size"]))
    unknown key 'bitts': did you mean 'bits'?
    """

    def __init__(self, what: str, word: object, known: Iterable[str]) -> None:
        from difflib import get_close_matches

        self.word = str(word)
        self.known = list(known)
        self.nearest = next(iter(get_close_matches(self.word, self.known, n=1)), None)
        if self.nearest is None:
            cure = f"choose from {', '.join(self.known) or 'nothing'}"
        else:
            cure = f"did you mean {self.nearest!r}?"
        super().__init__(f"unknown {what} {brief(word)}", cure)


def brief(value: object, width: int = 60) -> str:
    """A user's value, short enough to quote in a message.

    Args:
        value: Anything.
        width: The most characters to show.

    >>> brief(list(range(100)), width=12)
    '[0, 1, 2,...'
    """
    if isinstance(value, int) and value.bit_length() > BITS_PER_DIGIT * width:
        return f"a number of {value.bit_length()} bits"
    is_text = isinstance(value, str) and not isinstance(value, Worded)
    try:
        text = repr(value) if is_text else in_words(value)
    except ValueError:  # It holds an integer too long for Python to print.
        return "a value of thousands of digits"
    return text if len(text) <= width else text[: width - 3] + "..."
