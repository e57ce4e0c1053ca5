"""The ways in which a formula is written down: as text, LaTeX, SymPy or Python."""

from __future__ import annotations

from typing import Any, TypeAlias

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.caching import cached_property
from eaexact.formulas.notation import Latex, SymPy, Text, for_notebook, wrapped
from eaexact.formulas.python_source import python_source
from eaexact.formulas.quotients import Quotient
from eaexact.formulas.summary import size_of, summary

LONG = 400  # Nobody reads a formula of more characters than this, so its summary is shown.
# Factoring a formula whose coefficients hold more bits in all may take over a second, so a notebook
# shows only its size.
HUGE_BITS = 2_000_000

SymPyObject: TypeAlias = Any  # SymPy is imported only when one is asked for.


class Written(Quotient):
    """The methods of `Formula` that need only the function and its domain."""

    @cached_property
    def expr(self) -> SymPyObject:
        """The formula in SymPy, factored. It is true on `domain`.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().variance.expr
        -(p - 1)/p**2
        """
        import sympy

        self.require_domain()
        if self.special is None:
            return self.factored.to_sympy()
        return sympy.nan if self.special is UNDEFINED else sympy.sympify(self.special)

    @cached_property
    def domain(self) -> SymPyObject:
        """The SymPy condition under which `expr` is true.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().mean.domain
        (p > 0) & (p < 1)
        """
        return self.region.to_sympy()

    @property
    def domain_text(self) -> str:
        """The domain for people to read. It is empty if there is no condition.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().mean.domain_text
        '0 < p < 1'
        """
        return Text().domain(self.region)

    @property
    def is_long(self) -> bool:
        """Whether it has over 400 characters, so that the prompt shows its `summary`.

        >>> import eaexact as ea
        >>> ea.Plus(ea.OneMax(9), size=1, mutation=ea.BitFlip("p")).hitting_time().mean.is_long
        True
        """
        return len(self._text) > LONG

    def to_text(self) -> str:
        """The whole formula, as SymPy reads it when given the symbols.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().variance.to_text()
        '(1 - p)/p**2'
        """
        return self._written(SymPy(), "oo", "nan")

    def to_latex(self) -> str:
        r"""LaTeX for math mode, with no package. A long one has no fraction bar, so lines break.

        >>> import eaexact as ea
        >>> print(ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().variance.to_latex())
        \frac{1 - p}{p^{2}}
        """
        notation = Latex(self.symbols, inline=self.is_long)
        return wrapped(self._written(notation, r"\infty", r"\mathrm{undefined}"))

    def to_python(self, name: str = "f") -> str:
        """The source of a function of the symbols, which refuses values outside the domain.

        Args:
            name: The name of that function.

        >>> import eaexact as ea
        >>> mean = ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().mean
        >>> print(mean.to_python("mean"))
        from fractions import Fraction
        ...
        def mean(p):
        ...
            value = 1/p
        ...
        """
        self.require_domain()
        return python_source(self, name)

    def summary(self) -> str:
        """A few lines on the degree, the poles and the leading terms.

        >>> import eaexact as ea
        >>> print(ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().variance.summary())
        a rational function of p: degree 1 over 2, 3 terms, coefficients of up to 1 digits
        poles: p = 0 (order 2)
        as p → 0: 1/p**2
        as p → 1: 1*(1 - p)
        """
        self.require_domain()
        return summary(self)

    def _written(self, notation: Text, infinity: str, undefined: str) -> str:
        self.require_domain()
        if self.special is None:
            return notation.product(self.region.oriented(self.factored))
        if self.special is UNDEFINED:
            return undefined
        return infinity if self.special > 0 else f"-{infinity}"

    @cached_property
    def _text(self) -> str:
        return self._written(Text(), "inf", "undefined")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        if self.region.is_empty:
            return f"<a formula that holds for no value of {', '.join(self.symbols)}>"
        return self.summary() if self.is_long else self._text

    def _repr_latex_(self) -> str | None:
        """For Jupyter, which shows the summary in place of None."""
        if self._is_huge or self.region.is_empty or self.is_long:
            return None
        where = Latex(self.symbols).domain(self.region)
        shown = rf"{self.to_latex()}\qquad ({where})" if where else self.to_latex()
        return for_notebook(shown)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        is_alone = len(printer.stack) == 1  # Within a list or a dict, it gets one line.
        printer.text(repr(self) if is_alone and not self._is_huge else self._within(LONG))

    def _within(self, width: int) -> str:
        """The formula if it takes no more characters, and else its size."""
        if not self._is_huge and self.region.is_empty:
            return repr(self)
        if not self._is_huge and len(self._text) <= width:
            return self._text
        return f"<{size_of(self)}>"

    @cached_property
    def _is_huge(self) -> bool:
        if self.special is not None:
            return False
        return sum(c.bit_length() for terms in self.parts for c in terms.values()) > HUGE_BITS

    def _latex(self, printer: object) -> str:
        """For `sympy.latex`."""
        return self.to_latex()

    def _sympy_(self) -> SymPyObject:
        return self.expr
