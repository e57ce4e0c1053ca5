"""Formulas written down, as text or LaTeX.

`Text` lays out a factored function from a few small methods, such as `raised` and `quotient`. A
new notation is a subclass that overrides those.

SymPy's printers are not used. They need a SymPy expression first, which is slow to import and to
build for thousands of terms. They print no integer of over 4,300 digits, where FLINT has no limit.
And they write p - 1 for the 1 - p that a probability calls for, and set a long formula as one
fraction, which TeX cannot break across lines.
"""

from __future__ import annotations

import keyword
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction

from flint import fmpz

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.rational_functions import Terms
from eaexact.display.latex import GREEK
from eaexact.formulas.domains import Domain
from eaexact.formulas.factors import Factored, used
from eaexact.values.expressions import Expr, Value

DIGITS_PER_BOX = 40  # TeX may break a long integer after so many digits.
# A line may break after an operator, and this one takes back the space around it. MathJax lacks
# \allowbreak, and KaTeX lacks \mbox and expands only a thousand macros such as \!.
BREAK = r"\mathbin{\mkern-8mu} "
LONGEST_IN_NOTEBOOK = 2000  # More characters of LaTeX would run far off the screen.
LINE_LENGTH = 200  # The source of a long formula gets a new line after about so many characters.


class Text:
    """What people read.

    >>> from eaexact.values.reading import read_value
    >>> Text().value(read_value("(p^2 - 1)/(2*q)"))
    '-(1 - p)*(1 + p)/(2*q)'
    """

    pi = "pi"
    brackets = "({})"
    conjunction = " and "
    unequal = "!="

    def __init__(self) -> None:
        self._exponents: dict[Expr, Factored] = {}  # Each is factored once, for all its powers.

    def name(self, name: str) -> str:
        return name

    def integer(self, number: int) -> str:
        return str(fmpz(number))

    def raised(self, base: str, exponent: str) -> str:
        return f"{base}**{self.enclosed(exponent)}"

    def enclosed(self, text: str) -> str:
        """In brackets, unless it is one name or number."""
        return text if re.fullmatch(r"\\?\w+", text) else self.brackets.format(text)

    def exp(self, exponent: Factored) -> str:
        return f"exp({self.product(exponent)})"

    def log(self, argument: str) -> str:
        return f"log({argument})"

    def times(self, factors: Sequence[str]) -> str:
        return "*".join(factors)

    def quotient(self, above: list[str], below: list[str]) -> str:
        bottom = self.times(below)
        if len(below) > 1:
            bottom = self.brackets.format(bottom)
        return f"{self.times(above)}/{bottom}"

    def value(self, value: Value) -> str:
        return self.product(Factored.of_value(value))

    def power(self, generator: Expr, power: int) -> str:
        """A power of a generator. That of exp(x) or b^x goes into its exponent."""
        if generator.op == "exp":
            if generator not in self._exponents:
                self._exponents[generator] = Factored.of_value(generator.args[0])
            exponent = self._exponents[generator]
            return self.exp(exponent._replace(constant=exponent.constant * power))
        if generator.op == "^":
            base = self.enclosed(self.value(generator.args[0]))
            whole = generator.args[1] * power
            return base if whole == 1 else self.raised(base, self.value(whole))
        if generator.op == "log":
            atom = self.log(self.value(generator.args[0]))
        else:
            atom = self.pi if generator.op == "pi" else self.name(generator.args[0])
        return atom if power == 1 else self.raised(atom, str(power))

    def monomials(self, terms: Terms, generators: Sequence[Expr]) -> list[str]:
        found = []
        for powers, c in terms.items():
            parts = [self.power(g, k) for g, k in zip(generators, powers, strict=True) if k]
            if abs(c) != 1 or not parts:
                parts.insert(0, self.integer(abs(c)))
            found.append(_signed(self.times(parts), c))
        return found

    def sum(self, parts: Sequence[str]) -> str:
        later = (f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
        return parts[0] + "".join(later)

    def polynomial(self, terms: Terms, generators: Sequence[Expr]) -> str:
        return self.sum(self.monomials(terms, generators))

    def product(self, function: Factored) -> str:
        """A whole factored function."""
        constant, factors, generators = function
        if function.is_sum:
            terms = [(powers, c * int(constant)) for powers, c in factors[0][0].items()]
            if constant < 0:  # Positive terms go first: p - 1, and not -1 + p.
                terms.sort(key=lambda term: term[1] < 0)
            return self.polynomial(dict(terms), generators)

        above, below = (
            [self.integer(part)] if part != 1 else [] for part in abs(constant).as_integer_ratio()
        )
        for factor, power in factors:
            side = above if power > 0 else below
            if len(factor) > 1:
                text = self.brackets.format(self.polynomial(factor, generators))
                side.append(text if abs(power) == 1 else self.raised(text, str(abs(power))))
                continue
            (generator,) = used(generators, factor)
            if generator.op == "exp":  # 1/exp(x) is written as exp(-x).
                above.append(self.power(generator, power))
            else:
                side.append(self.power(generator, abs(power)))
        above = above or ["1"]
        return _signed(self.quotient(above, below) if below else self.times(above), constant)

    def domain(self, domain: Domain) -> str:
        """The bounds and then the other conditions; nothing if there are none."""
        parts = []
        for x, (low, high) in sorted(domain.bounds.items(), key=lambda bound: bound[0].args):
            if high == math.inf:
                parts.append(f"{self.value(x)} > {self.value(low)}")
            else:
                ends = (x, high) if low == -math.inf else (low, x, high)
                parts.append(" < ".join(map(self.value, ends)))
        for condition in domain.rest:
            if condition.constant == 1 and all(power == 2 for _, power in condition.factors):
                sums = (self.polynomial(t, condition.generators) for t, _ in condition.factors)
                parts += [f"{text} {self.unequal} 0" for text in sums]
            else:
                parts.append(f"{self.product(condition)} > 0")
        return self.conjunction.join(dict.fromkeys(parts))


class SymPy(Text):
    """What SymPy's parser reads, given the symbols. A name that it would misread is spelt out."""

    TAKEN = ("exp", "log", "pi", "Symbol", "Integer", "__debug__")

    def name(self, name: str) -> str:
        taken = keyword.iskeyword(name) or name in self.TAKEN
        plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
        return name if plain and not taken else f"Symbol({name!r})"


class Latex(Text):
    """For math mode, with no package. An `inline` formula can be broken across lines."""

    pi = r"\pi"
    brackets = r"\left({}\right)"
    conjunction = r",\ "
    unequal = r"\neq"

    def __init__(self, symbols: Iterable[str] = (), inline: bool = False) -> None:
        super().__init__()
        self.inline = inline
        self.names = {name: _typeset(name) for name in symbols}
        if len(set(self.names.values())) < len(self.names):  # p1 and p_1 would look alike.
            self.names = {name: _spelled(name) for name in self.names}
        if inline:
            self.brackets = "({})"

    def name(self, name: str) -> str:
        return self.names.get(name) or _typeset(name)

    def integer(self, number: int) -> str:
        digits = super().integer(number)
        if len(digits) <= DIGITS_PER_BOX or not self.inline:
            return digits
        # As text a digit takes a quarter of the memory in TeX that it takes as mathematics.
        parts = re.findall(f".{{1,{DIGITS_PER_BOX}}}", digits)
        return BREAK.join(rf"\hbox{{{part}}}" for part in parts)

    def times(self, factors: Sequence[str]) -> str:
        """A space is not seen, so a numeral needs a dot before it."""
        first, *others = factors
        dotted = (rf"\cdot {factor}" if _NUMERAL.match(factor) else factor for factor in others)
        return " ".join([first, *dotted])

    def raised(self, base: str, exponent: str) -> str:
        unbroken = exponent.replace(BREAK, "")  # An operator gets no space there to be taken back.
        return f"{base}^{{{unbroken}}}"

    def exp(self, exponent: Factored) -> str:
        return self.raised(r"\mathrm{e}", Latex(self.names, inline=True).product(exponent))

    def log(self, argument: str) -> str:
        return r"\ln" + self.brackets.format(argument)

    def quotient(self, above: list[str], below: list[str]) -> str:
        if self.inline:
            return super().quotient(above, below)
        return rf"\frac{{{self._unbracketed(above)}}}{{{self._unbracketed(below)}}}"

    def _unbracketed(self, factors: list[str]) -> str:
        """A lone sum above or below a fraction bar needs no brackets."""
        lone = _BRACKETED.fullmatch(factors[0]) if len(factors) == 1 else None
        return lone[1] if lone else self.times(factors)


_BRACKETED = re.compile(r"\\left\((.*)\\right\)")
_NUMERAL = re.compile(r"[0-9]|\\hbox")


def _signed(text: str, number: int | Fraction) -> str:
    return f"-{text}" if number < 0 else text


def wrapped(latex: str) -> str:
    """TeX cannot read a line of any length."""
    return re.sub(f"(.{{{LINE_LENGTH},}}?) ", "\\1\n", latex)


def for_notebook(latex: str) -> str | None:
    """What `_repr_latex_` gives, or None for plain text if it is long or only TeX could read it."""
    if len(latex) > LONGEST_IN_NOTEBOOK or r"\symbol" in latex:
        return None
    return rf"$\displaystyle {latex}$"


def _typeset(name: str) -> str:
    """A name as mathematics: `lambda` is a Greek letter, and `p_m` and `p1` have subscripts."""

    def word(text: str) -> str:
        if text in GREEK or text in GREEK.values():
            return "\\" + GREEK.get(text, text)
        return text if re.fullmatch("[A-Za-z]|[0-9]+", text) else _spelled(text)

    parts = re.fullmatch(r"([^\W\d_]+)(?:_([^\W_]+)|([0-9]+))", name)
    return f"{word(parts[1])}_{{{word(parts[2] or parts[3])}}}" if parts else word(name)


def _spelled(name: str) -> str:
    """A name letter by letter, with all escaped that TeX could take for a command."""

    def escaped(letter: str) -> str:
        if letter in GREEK:
            return f"\\{GREEK[letter]} "
        if (letter.isascii() and letter.isalnum()) or letter == "_":
            return letter.replace("_", r"\_")
        shown = rf"\symbol{{{ord(letter)}}}" if " " <= letter <= "~" else f"<U+{ord(letter):04X}>"
        return rf"\texttt{{{shown}}}"

    return rf"\mathit{{{''.join(map(escaped, name))}}}"


def approximately(number: Fraction, digits: int = 6) -> str:
    """A short fraction as it is, and a long one rounded."""
    short = max(map(abs, number.as_integer_ratio())) < 10**digits
    return format(Exact.of(number), "" if short else f".{digits}g")
