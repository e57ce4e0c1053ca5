"""A truncated series, and its printed forms. Users get it as `formula.Series`."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from eaexact.arithmetic.answers import Exact
from eaexact.display.briefly import briefly
from eaexact.formulas.factors import Factored
from eaexact.formulas.notation import Latex, Text, for_notebook, wrapped
from eaexact.formulas.quotients import Quotient, as_quotient
from eaexact.formulas.series import Approach
from eaexact.formulas.written import LONG, SymPyObject
from eaexact.values.expressions import Value, symbols_of, text, to_sympy

F = TypeVar("F", bound=Quotient)  # This is `Formula`, whose module imports this one.


@dataclass(frozen=True, eq=False, repr=False)
class Truncation(Generic[F]):
    """The fields and methods of `Series`, for any class F of formulas."""

    approach: Approach
    small: Value
    coefficients: dict[int, Fraction | F]
    order: int
    base: F

    @property
    def low(self) -> int:
        """The power of the leading term.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().variance.series().low
        -2
        """
        return min(self.coefficients, default=self.order)

    def __getitem__(self, power: int) -> Fraction | F:
        if power >= self.order:
            raise IndexError(f"the series stops before the power {power}: ask for more terms")
        return self.coefficients.get(power, Exact(0))

    __iter__ = None  # Python would else iterate by `__getitem__`, and miss the negative powers.

    def truncated(self) -> F:
        """The terms without the remainder, as a formula.

        >>> import eaexact as ea
        >>> mean = ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p")).hitting_time().mean
        >>> mean.series(terms=2).truncated()
        (14 + 11*p)/(16*p)
        """
        base: Any = self.base  # A Formula has the operators that a Quotient lacks.
        return sum((c * base**power for power, c in self.coefficients.items()), base * 0)

    @property
    def expr(self) -> SymPyObject:
        """The series in SymPy, with its O term.

        >>> import eaexact as ea
        >>> ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().mean.series().expr
        1/p + O(p**2)
        """
        import sympy

        small = to_sympy(self.small)
        terms = [sympy.sympify(c) * small**power for power, c in self.coefficients.items()]
        approach = to_sympy(self.approach.symbol), sympy.sympify(self.approach.point)
        return sympy.Add(*terms, sympy.Order(small**self.order, approach))

    def to_latex(self) -> str:
        r"""LaTeX for math mode, which needs no package.

        >>> import eaexact as ea
        >>> mean = ea.Chain([["1 - p", "p"], [0, 1]], target=[1]).hitting_time().mean
        >>> print(mean.series().to_latex())
        \frac{1}{p} + O\left(p^{2}\right)
        """
        names = (getattr(c, "symbols", ()) for c in self.coefficients.values())
        return wrapped(self._written(Latex(symbols_of(self.small).union(*names))))

    def _written(self, notation: Text) -> str:
        small = Factored.of_value(self.small)
        if small.constant < 0:  # Write r - 1 as that, and not as -(1 - r).
            small = small.positive_at([self.approach.point + 1])

        terms = []
        for power, coefficient in self.coefficients.items():
            term = as_quotient(coefficient).factored.times(small, power)
            written = notation.product(term)
            terms.append(notation.brackets.format(written) if term.is_sum else written)
        # A constant factor means nothing within the O, so it is divided out.
        scale = as_quotient(abs(small.constant) ** -self.order).factored
        remainder = notation.product(scale.times(small, self.order))
        return notation.sum([*terms, "O" + notation.brackets.format(remainder)])

    def __repr__(self) -> str:
        return self._written(Text())

    def _sympy_(self) -> SymPyObject:
        return self.expr

    def _repr_latex_(self) -> str | None:
        return None if len(repr(self)) > LONG else for_notebook(self.to_latex())

    def _in_brief(self) -> str:
        """A long series has its coefficients rounded, or their sizes in their place."""
        whole = repr(self)
        if len(whole) <= LONG:
            return whole
        powers = briefly(self.coefficients)
        return f"<a series in {text(self.small)} below the power {self.order}: {powers}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._in_brief())
