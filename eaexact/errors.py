"""The two ways in which eaexact declines to answer."""

from collections.abc import Iterable


class InputError(ValueError):
    """The model or the question is wrong. The message names the key, the value and the cure."""


class LimitError(InputError):
    """The answer is out of reach: too costly, or beyond what the arithmetic can vouch for."""


def unknown(what: str, word: object, known: Iterable[str]) -> InputError:
    """The error for a word outside a vocabulary, with the nearest word in it."""
    from difflib import get_close_matches

    words = list(known)
    near = get_close_matches(str(word), words, n=1)
    cure = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(words) or 'nothing'}"
    return InputError(f"unknown {what} {brief(word)}: {cure}")


def brief(value: object, width: int = 60) -> str:
    """A user's value, short enough to quote in a message."""
    if isinstance(value, int) and value.bit_length() > 3 * width:
        return f"a number of {value.bit_length()} bits"
    try:
        text = repr(value) if isinstance(value, str) else str(value)
    except ValueError:  # it holds an integer too long for Python to print
        return "a value of thousands of digits"
    return text if len(text) <= width else text[: width - 3] + "..."
