"""Values that people read in words, though programs and files know them by a code."""


class Worded:
    """A value that people read by its `words`, if it has any. Files and programs go by its `str`.

    >>> class Code(Worded, str):
    ...     words = "3 ones"
    >>> in_words(Code("0/0/0/1"))
    '3 ones'
    """

    words = ""


def in_words(value: object) -> str:
    """A value as people read it.

    >>> import eaexact as ea
    >>> in_words(ea.Plus(ea.OneMax(3), size=1).states()[0]), in_words(7)
    ('3 ones', '7')
    """
    return value.words if isinstance(value, Worded) and value.words else str(value)
