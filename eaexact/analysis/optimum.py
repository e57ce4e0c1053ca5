"""The best value of a parameter on an interval."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from eaexact.arithmetic.answers import UNDEFINED, Absent, Ball, Exact
from eaexact.arithmetic.roots import Root, real_roots
from eaexact.display.briefly import briefly
from eaexact.display.notebook import Shown
from eaexact.display.table import Table
from eaexact.formulas.formula import Formula
from eaexact.formulas.notation import Text
from eaexact.values.expressions import Expr, to_sympy

if TYPE_CHECKING:
    import sympy

Number: TypeAlias = Exact | Ball | float  # A float is an infinity, or comes from a search.
MAX_POLYNOMIAL_WIDTH = 200  # The remarks give a longer one only by its degree.


@dataclass(frozen=True, repr=False)
class Optimum(Shown):
    """The least or greatest value of a quantity on a closed interval, and where it is taken.

    Attributes:
        symbol: The parameter.
        between: The ends of the interval.
        maximum: Whether the value is the greatest.
        at: The best point.
        value: The quantity there.
        certified: Whether it is global, with every digit right. If not, it is the best that a
            search found.
        attained: If not, the value is only a limit as the symbol nears the point.
        ties: Other points with exactly that value.
        flat: Whether every point inside the interval has it, or seems to.
        root: The exact value of `generator` at an irrational optimum.
        generator: The symbol, or the exponential through which it enters.
        formula: The quantity, if the optimum is certified.
        samples: The points and values that a search saw.

    >>> import eaexact as ea
    >>> best = ea.optimize(ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p")), digits=4)
    >>> print(best.at, best.value)
    0.5612 2.959
    """

    symbol: Expr
    between: tuple[Fraction | float, Fraction | float]
    maximum: bool
    at: Number
    value: Number | Absent
    certified: bool
    attained: bool = True
    ties: tuple[Number, ...] = ()
    flat: bool = False
    root: Root | None = None
    generator: Expr | None = None
    formula: Formula | None = None
    samples: tuple[tuple[Fraction | float, Number | Absent], ...] = ()

    @property
    def polynomial(self) -> str | None:
        """The minimal polynomial of an irrational optimum, in the symbol or its exponential.

        >>> import eaexact as ea
        >>> best = ea.optimize(ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p")))
        >>> best.polynomial
        '5*p**3 - 18*p**2 + 21*p - 7'
        """
        if self.root is None or self.generator is None:
            return None
        falling = reversed(list(enumerate(self.root.coefficients)))
        return Text().polynomial({(k,): c for k, c in falling if c}, [self.generator])

    @property
    def expr(self) -> sympy.Expr:
        """The point in SymPy: exactly, as a CRootOf where need be, if it is certified.

        >>> import eaexact as ea
        >>> best = ea.optimize(ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p")))
        >>> best.expr
        CRootOf(5*x**3 - 18*x**2 + 21*x - 7, 0)
        """
        import sympy

        if self.root is None or self.generator is None:
            return sympy.sympify(self.at)
        root = self.root
        if root.rational:
            found = to_sympy(root.low)
        else:
            index = len(real_roots(root.polynomial, None, root.low))
            polynomial = sympy.PurePoly(root.coefficients[::-1], sympy.Symbol("x"))
            found = sympy.CRootOf._new(polynomial, index)  # The constructor would isolate anew.
        if self.generator == self.symbol:
            return found
        exponent = to_sympy(self.generator.args[0])
        x = to_sympy(self.symbol)
        y = sympy.Dummy("y")
        return sympy.solve(exponent - y, x, check=False)[0].subs(y, sympy.log(found))

    def remarks(self) -> list[str]:
        """What is known of the result, in sentences.

        >>> import eaexact as ea
        >>> best = ea.optimize(ea.Plus(ea.OneMax(2), size=1, mutation=ea.BitFlip("p")))
        >>> best.remarks()[0]
        'Certified: the global minimum for p in [0, 1].'
        """
        name = self.symbol
        span = f"[{self.between[0]}, {self.between[1]}]"
        found = [
            f"Certified: the global {self._goal} for {name} in {span}."
            if self.certified
            else f"Not certified: the best that a numerical search found for {name} in {span}."
        ]
        missed = sum(value is UNDEFINED for _, value in self.samples[1:-1])
        if missed:
            found.append(f"At {missed} of the {len(self.samples)} points tried there was no value.")
        if not self.attained:
            found.append(f"It is not attained: the value is a limit as {name} nears that point.")
        if self.flat and not self.certified:
            found.append(f"Other values of {name} come too close to be told apart from it.")
        elif self.flat:
            found.append(f"Every {name} inside the interval gives this value.")
        elif self.ties:
            found.append(f"The same value is reached at {', '.join(map(str, self.ties))}.")
        if self.root is not None and self.generator is not None:
            named = str(self.polynomial)
            if len(named) >= MAX_POLYNOMIAL_WIDTH:
                named = f"a polynomial of degree {len(self.root.coefficients) - 1:,}"
            if self.generator == name:
                found.append(f"The best {name} is a root of {named}.")
            else:
                found.append(f"There {Text().value(self.generator)} is a root of {named}.")
        return found

    @property
    def _goal(self) -> str:
        return "maximum" if self.maximum else "minimum"

    @property
    def _arrow(self) -> str:
        return "=" if self.attained else "→"

    def __repr__(self) -> str:
        heading = f"{self._goal} {self.value} at {self.symbol} {self._arrow} {self.at}"
        return "\n".join([heading, *self.remarks()])

    def _in_brief(self) -> str:
        return (
            f"{self._goal} {briefly(self.value)} at {self.symbol} {self._arrow} {briefly(self.at)}"
        )

    def _shown(self) -> Table:
        return Table((str(self.symbol), self._goal), [(self.at, self.value)], notes=self.remarks())
