"""The exact answer of a model with symbols."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.formulas import Formulas, Terms
from eaexact.arithmetic.protocol import Arithmetic, Imprecise, Scalar
from eaexact.arithmetic.ratios import Ratio
from eaexact.arithmetic.reading import about, is_infinite, read_value
from eaexact.arithmetic.values import Value, sign, substitute, symbols_of, to_sympy
from eaexact.errors import InputError, unknown


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """A quotient of integer polynomials in `generators`, true wherever all `conditions` are
    positive. An infinite answer is 1/0 and an undefined one 0/0."""

    numerator: Terms
    denominator: Terms
    generators: tuple[Value, ...]
    conditions: tuple[Value, ...]
    symbols: tuple[str, ...]
    again: Callable[..., Any]  # again(bindings, **numbers) solves the model at those values

    @classmethod
    def of(
        cls, field: Formulas, scalar: Scalar, symbols: frozenset[str], again: Callable[..., Any]
    ) -> Formula:
        if isinstance(scalar, Ratio):
            top, bottom = field.terms(scalar.numerator), field.terms(scalar.denominator)
        else:
            top, bottom = {} if scalar is UNDEFINED else field.terms(field.one.numerator), {}
        names = symbols.union(*map(symbols_of, (*field.generators, *field.conditions)))
        conditions = tuple(field.conditions)
        return cls(top, bottom, field.generators, conditions, tuple(sorted(names)), again)

    @property
    def special(self) -> Any:
        """`math.inf` or UNDEFINED if that is the answer throughout the domain, else None."""
        return None if self.denominator else math.inf if self.numerator else UNDEFINED

    @cached_property
    def expr(self) -> Any:
        """The formula in SymPy, factored."""
        import sympy

        if not self.denominator:
            return sympy.oo if self.numerator else sympy.nan
        field = Formulas(*self.generators)
        generators = [to_sympy(generator) for generator in self.generators]
        constant, factors = sympy.Integer(1), []
        for terms, side in ((self.numerator, 1), (self.denominator, -1)):
            content, parts = field.polynomial(terms).factor()
            constant *= sympy.Integer(int(content)) ** side
            for part, power in parts:
                monomials = (
                    sympy.Mul(c, *(g**k for g, k in zip(generators, powers, strict=True)))
                    for powers, c in field.terms(part).items()
                )
                factors.append(sympy.Add(*monomials) ** (side * int(power)))
        return sympy.Mul(constant, *factors)

    @cached_property
    def domain(self) -> Any:
        """The SymPy condition under which `expr` is true."""
        import sympy

        return sympy.And(*(to_sympy(value) > 0 for value in self.conditions))

    def at(
        self,
        values: Mapping[Any, Any] | None = None,
        /,
        digits: int | None = None,
        float: bool = False,
        **named: Any,
    ) -> Any:
        """The true answer at these values, inside the domain or not."""
        from eaexact.arithmetic.asking import Asker

        bindings = read_bindings({**(values or {}), **named}, self.symbols)
        if self.denominator and self._covers(bindings):
            point = tuple(substitute(generator, bindings) for generator in self.generators)
            return Asker(None, digits, float)(_evaluate, self, point)
        return self.again(bindings, digits=digits, float=float)

    def _covers(self, bindings: Mapping[str, Any]) -> bool:
        if len(bindings) < len(self.symbols):
            return False
        if any(value is math.inf or symbols_of(value) for value in bindings.values()):
            return False
        try:
            return all(sign(substitute(value, bindings)) == 1 for value in self.conditions)
        except InputError:
            return False

    def _sympy_(self) -> Any:
        return self.expr

    def __repr__(self) -> str:
        return str(self.expr)


def read_bindings(values: Mapping[Any, Any], symbols: Any) -> dict[str, Any]:
    """Values by symbol name. Infinity passes, for a temperature."""
    bindings = {}
    for key, given in values.items():
        if (name := str(key)) not in symbols:
            raise unknown("symbol", name, sorted(symbols))
        with about(name):
            bindings[name] = math.inf if is_infinite(given) else read_value(given)
    return bindings


def _evaluate(ar: Arithmetic, _: None, formula: Formula, point: tuple[Value, ...]) -> Scalar:
    if isinstance(ar, Floats):
        raise Imprecise("a polynomial's terms would cancel the digits of floats")
    values = [ar.number(value) for value in point]

    def polynomial(terms: Terms) -> Scalar:
        monomials = (
            math.prod((v**k for v, k in zip(values, powers, strict=True)), start=ar.one * c)
            for powers, c in terms.items()
        )
        return sum(monomials, ar.zero)

    return polynomial(formula.numerator) / polynomial(formula.denominator)
