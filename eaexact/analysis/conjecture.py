"""A conjectured formula for general n, as `guess` finds it.

It is a relation q(n) a(n) = p0(n) b0(n) + p1(n) b1(n) + ... with integer polynomials q and p. Each
term b of its basis is the constant 1, a harmonic number, or an earlier value a(n - k).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from flint import fmpq, fmpz_poly

from eaexact.arithmetic.answers import UNDEFINED, Absent, Exact
from eaexact.caching import cached_property
from eaexact.formulas.notation import for_notebook
from eaexact.values.expressions import to_fmpq
from eaexact.values.reading import read_integer

if TYPE_CHECKING:
    import sympy

MAX_ORDER = 6  # A recurrence looks back at most so far.
MAX_N = 100_000  # Harmonic numbers and recurrences take a step for each n,
MAX_RATIONAL_N = 10**18  # and a rational function does not.
Values = Mapping[int, fmpq]


class Harmonic(NamedTuple):
    """The sum of 1/k^order for k up to scale·n + shift."""

    scale: int
    order: int = 1
    shift: int = 0

    @property
    def lag(self) -> int:
        return 0

    def at(self, n: int, _: Values) -> fmpq | None:
        top = self.scale * n + self.shift
        return _harmonic(top, self.order) if top >= 0 else None


@dataclass(frozen=True)
class Earlier:
    """The term a(n - lag); with no lag, the constant 1."""

    lag: int = 0

    def at(self, n: int, values: Values) -> fmpq | None:
        return values.get(n - self.lag) if self.lag else fmpq(1)


Basis = tuple[Harmonic | Earlier, ...]
ONE = Earlier()


@lru_cache(maxsize=1024)
def _harmonic(top: int, order: int) -> fmpq:
    if order == 1:
        return fmpq.harmonic(top)
    return sum((fmpq(1, k**order) for k in range(1, top + 1)), fmpq(0))


@dataclass(frozen=True, repr=False)
class Conjecture:
    """A relation that fits some values and predicted the later ones. It is proved for no other n.
    Calling it with an n gives the value that it predicts.

    Attributes:
        basis: The terms b of the relation.
        polynomials: The coefficients of q, and then of each p, with the constant first.
        known: The pairs (n, value) that it was fitted to.
        confirmed: The n whose values it then predicted.

    >>> import eaexact as ea
    >>> found = ea.guess([1, 4, 9, 16, 25, 36, 49])
    >>> found(100), found.confirmed
    (Fraction(10000, 1), (4, 5, 6, 7))
    """

    basis: Basis
    polynomials: tuple[tuple[int, ...], ...]
    known: tuple[tuple[int, Fraction], ...]
    confirmed: tuple[int, ...]

    @property
    def fitted(self) -> tuple[int, ...]:
        """The n whose values it was fitted to.

        >>> import eaexact as ea
        >>> found = ea.guess([1, 4, 9, 16, 25, 36, 49])
        >>> found.fitted
        (1, 2, 3)
        """
        return tuple(n for n, _ in self.known)

    @property
    def kind(self) -> Literal["rational", "harmonic", "recurrence"]:
        """What its basis holds: only 1, harmonic numbers, or earlier values.

        >>> import eaexact as ea
        >>> found = ea.guess([1, 4, 9, 16, 25, 36, 49])
        >>> found.kind
        'rational'
        """
        if any(isinstance(part, Harmonic) for part in self.basis):
            return "harmonic"
        return "rational" if self.basis == (ONE,) else "recurrence"

    @property
    def _order(self) -> int:
        return max(part.lag for part in self.basis)

    def _agrees_with(self, values: Values) -> bool:
        """Whether it predicts all of them, but for those that start a recurrence."""
        later = list(values.items())[self._order :]
        return all(self._predict(n, values) == value for n, value in later)

    def _predict(self, n: int, values: Values) -> fmpq | None:
        """None where q(n) is zero, or an earlier value is missing."""
        below, *above = (fmpz_poly(list(polynomial))(n) for polynomial in self.polynomials)
        parts = [part.at(n, values) for part in self.basis]
        if below == 0 or any(part is None for part in parts):
            return None
        return sum((p * part for p, part in zip(above, parts, strict=True)), fmpq(0)) / below

    def __call__(self, n: int) -> Exact | Absent:
        n = read_integer(
            n, "n", self.fitted[0], MAX_RATIONAL_N if self.kind == "rational" else MAX_N
        )
        values = {k: to_fmpq(value) for k, value in self.known}
        for k in range(self.fitted[0], n + 1) if self.kind == "recurrence" else [n]:
            value = values[k] if k in values else self._predict(k, values)
            if value is not None:
                values[k] = value
            values.pop(k - MAX_ORDER - 1, None)  # Nothing later needs it.
        return Exact.of(values[n]) if n in values else UNDEFINED

    @cached_property
    def expr(self) -> sympy.Expr:
        """The conjectured a(n), in SymPy. That of a recurrence holds earlier terms a(n - k).

        >>> import eaexact as ea
        >>> found = ea.guess([1, 4, 9, 16, 25, 36, 49])
        >>> found.expr
        n**2
        """
        import sympy

        n = sympy.Symbol("n")
        a = sympy.Function("a")

        def written(part: Harmonic | Earlier) -> sympy.Expr | int:
            if isinstance(part, Earlier):
                return a(n - part.lag) if part.lag else 1
            return sympy.harmonic(part.scale * n + part.shift, part.order)

        below, *above = (sympy.Poly(c[::-1] or [0], n).as_expr() for c in self.polynomials)
        terms = (sympy.factor(p) * written(b) for p, b in zip(above, self.basis, strict=True))
        top = sympy.Add(*terms)
        if not top.is_Add or self.kind == "rational":
            return sympy.factor(top / below)
        if below.is_Integer and below != 1:  # SymPy would multiply it out.
            return sympy.Mul(1 / below, top, evaluate=False)
        return top / sympy.factor(below)

    def _sympy_(self) -> sympy.Expr:
        return self.expr

    def __repr__(self) -> str:
        start = self.known[: self._order]
        first = "".join(f", a({n}) = {Exact.of(value)}" for n, value in start)
        return (
            f"conjecture: a(n) = {self.expr}{first}\n"
            f"fitted to n = {_listed(self.fitted)} and confirmed on n = {_listed(self.confirmed)}"
        )

    def to_latex(self) -> str:
        r"""For math mode, with no package.

        >>> import eaexact as ea
        >>> found = ea.guess([1, 4, 9, 16, 25, 36, 49])
        >>> print(found.to_latex())
        a(n) = n^{2} \quad \mathrm{(conjecture)}
        """
        from sympy.printing.latex import LatexPrinter

        class Printer(LatexPrinter):
            def _print_harmonic(self, part: Any) -> str:
                order = "".join(f"^{{({k})}}" for k in part.args[1:])
                return f"H{order}_{{{self._print(part.args[0])}}}"

        body = Printer().doprint(self.expr)
        return rf"a(n) = {body} \quad \mathrm{{(conjecture)}}"

    def _repr_latex_(self) -> str | None:
        return for_notebook(self.to_latex())


def _listed(points: Sequence[int]) -> str:
    run = len(points) > 2 and points[-1] - points[0] == len(points) - 1
    return f"{points[0]}..{points[-1]}" if run else ", ".join(map(str, points))
