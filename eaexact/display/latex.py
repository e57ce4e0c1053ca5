"""Cells and users' text as LaTeX that compiles with no package."""

import re
import unicodedata

from eaexact.display.cells import Cell, is_minus_infinity, kind_of, short_text


def _command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.title() if letter.isupper() else name.lower()


# The Greek letters for which LaTeX has a command, with its name.
GREEK = {letter: _command(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"}

_ESCAPES = {
    **{letter: f"$\\{command}$" for letter, command in GREEK.items()},
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: "{" + sign + "}" for sign in "[*"},  # Either would be an argument of a \\ before it.
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "\n": " ", "–": "--", "—": "---"},
    **{"≈": r"$\approx$", "∞": r"$\infty$", "±": r"$\pm$", "×": r"$\times$", "→": r"$\to$"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "−": "$-$", "†": r"\dag{}", "…": r"\dots{}"},
}


def escape_latex(words: str) -> str:
    r"""Any text, so that it compiles and stays text. An unknown character shows its code point.

    >>> print(escape_latex("50% of μ"))
    50\% of $\mu$
    """

    def escaped(sign: str) -> str:
        if sign in _ESCAPES:
            return _ESCAPES[sign]
        return sign if " " <= sign <= "~" else f"{{<U+{ord(sign):04X}>}}"

    return "".join(map(escaped, words))


def to_latex(cell: Cell) -> str:
    """For text mode. A long fraction is rounded and marked so."""
    match kind_of(cell):
        case None | "undefined":
            return escape_latex(short_text(cell))
        case "infinite":
            return r"$-\infty$" if is_minus_infinity(cell) else r"$\infty$"
        case "formula":
            return f"${cell.to_latex()}$"
    shown = short_text(cell).replace("≈", r"\approx ").replace("+/-", r"\pm")
    shown = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", shown)
    shown = re.sub(r"(?<=\d)[eE]\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", shown)
    return f"${shown}$"
