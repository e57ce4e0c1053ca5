"""The exact answer of a model with symbols."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from eaexact.arithmetic.answers import UNDECIDED, UNDEFINED, formatted
from eaexact.arithmetic.formula import evaluation
from eaexact.arithmetic.formula.domains import Domain, Signs, definedness
from eaexact.arithmetic.formula.factors import Factored, horner, used
from eaexact.arithmetic.formula.notation import Latex, SymPy, Text, wrapped
from eaexact.arithmetic.formula.source import Python
from eaexact.arithmetic.formulas import Formulas, Terms
from eaexact.arithmetic.protocol import Scalar
from eaexact.arithmetic.ratios import Ratio
from eaexact.arithmetic.reading import about, is_infinite, read_integer, read_value
from eaexact.arithmetic.values import Expr, Value, nodes, sign, substitute, symbol, symbols_of
from eaexact.errors import InputError, unknown

if TYPE_CHECKING:
    from eaexact.arithmetic.formula.series import Series

LONG = 400  # characters


def _binary(operation: Callable[[Any, Any], Any], swapped: bool = False) -> Any:
    def method(self: Formula, other: Any) -> Any:
        from eaexact.arithmetic.formula.algebra import operate

        return operate(operation, *((other, self) if swapped else (self, other)))

    return method


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """A quotient of integer polynomials in `generators`, true wherever all `conditions` are
    positive. An infinite answer is 1/0 and an undefined one 0/0.

    Arithmetic gives formulas. `==` tells whether two are one function on their common domain;
    `<` and the like give True or False if that is so throughout it, and else UNDECIDED.
    """

    numerator: Terms
    denominator: Terms
    generators: tuple[Any, ...]
    conditions: tuple[Value, ...]
    symbols: tuple[str, ...]
    again: Callable[..., Any]  # again(bindings, **numbers) solves the model at those values
    divisors: tuple[Terms, ...] = ()  # the pivots of the solve, a short cut to the factors

    @classmethod
    def of(
        cls, field: Formulas, scalar: Scalar, symbols: frozenset[str], again: Callable[..., Any]
    ) -> Formula:
        if isinstance(scalar, Ratio):
            top, bottom = field.terms(scalar.numerator), field.terms(scalar.denominator)
        else:
            top, bottom = {} if scalar is UNDEFINED else field.terms(field.one.numerator), {}
        names = sorted(symbols.union(*map(symbols_of, (*field.generators, *field.conditions))))
        conditions, divisors = tuple(field.conditions), field.listed_divisors()
        return cls(top, bottom, field.generators, conditions, tuple(names), again, divisors)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def special(self) -> Any:
        """An infinity or UNDEFINED if that is the answer throughout the domain, else None."""
        if self.denominator or not self.numerator:
            return None if self.denominator else UNDEFINED
        return math.inf if min(self.numerator.values()) > 0 else -math.inf

    def within(self, field: Formulas) -> Ratio:
        """As an element of a field that holds the generators that occur in it."""
        parts = self.numerator, self.denominator
        if field.generators == self.generators:
            return Ratio(*map(field.polynomial, parts))
        variables = used(self.generators, *parts)
        point = [field.number(g) if g in variables else None for g in self.generators]
        top, bottom = (horner(terms, point, field.one) for terms in parts)
        return top / bottom

    @cached_property
    def factored(self) -> Factored:
        field = Formulas(*self.generators)
        return Factored.of(field, self.within(field), self.divisors)

    @cached_property
    def expr(self) -> Any:
        """The formula in SymPy, factored."""
        import sympy

        if self.special is None:
            return self.factored.to_sympy()
        return sympy.nan if self.special is UNDEFINED else sympy.sympify(self.special)

    @cached_property
    def region(self) -> Domain:
        values = *self.conditions, *self.generators
        return Domain(dict.fromkeys((*self.conditions, *definedness(values))))

    @cached_property
    def domain(self) -> Any:
        """The SymPy condition under which `expr` is true."""
        return self.region.to_sympy()

    @property
    def domain_text(self) -> str:
        """The domain as in `0 < p < 1`; empty if there is no condition."""
        return Text().domain(self.region)

    def condition_formulas(self) -> list[Formula]:
        """Few and simple formulas that are all positive just in the domain."""
        from eaexact.arithmetic.formula.algebra import lift

        return [lift(value) for value in self.region.conditions()]

    def signs(self) -> Signs:
        """Every sign that the formula has in its domain, and perhaps more."""
        return self.region.signs(self.factored)

    def at(
        self,
        values: Mapping[Any, Any] | None = None,
        /,
        digits: int | None = None,
        float: bool = False,
        **named: Any,
    ) -> Any:
        """The true answer at these values, inside the domain or not."""
        if not isinstance(values, Mapping | None):
            raise InputError(f"give values by name, as in at({min(self.symbols, default='p')}=1)")
        bindings = read_bindings({**(values or {}), **named}, self.symbols)
        if (digits or float) and (missing := [n for n in self.symbols if n not in bindings]):
            raise InputError(f"give {', '.join(missing)} a value, or ask for the exact answer")
        if self.symbols and not bindings:
            return self
        if self.denominator and self.covers(bindings):
            try:
                return self.inside(bindings, digits, float)
            except ZeroDivisionError:
                pass
        return self.again(bindings, digits=digits, float=float)

    def inside(self, bindings: Any, digits: int | None = None, float: bool = False) -> Any:
        """The formula's own value, which is the answer inside the domain."""
        from eaexact.arithmetic.asking import Asker

        point, conditions = (
            tuple(substitute(value, bindings) for value in values)
            for values in (self.generators, self.conditions)
        )
        parts = self.numerator, self.denominator
        return Asker(None, digits, float)(evaluation.evaluate, parts, point, conditions)

    def covers(self, bindings: Mapping[str, Any]) -> bool:
        """Whether these are numbers for all the symbols, and lie in the domain."""
        numbers = not any(value is math.inf or symbols_of(value) for value in bindings.values())
        return numbers and len(bindings) == len(self.symbols) and self.may_cover(bindings)

    def may_cover(self, bindings: Mapping[str, Any]) -> bool:
        try:
            for generator in self.generators:
                substitute(generator, bindings)
            return all(sign(substitute(value, bindings)) in (1, None) for value in self.conditions)
        except InputError:
            return False

    def variable(self, given: Any = None) -> Expr:
        """One of the symbols, by name; the only one if none is named."""
        if given is None and len(self.symbols) != 1:
            raise InputError(f"name one of the symbols ({', '.join(self.symbols)})")
        if (name := self.symbols[0] if given is None else str(given)) not in self.symbols:
            raise unknown("symbol", name, self.symbols)
        leaves = (node for value in (*self.generators, *self.conditions) for node in nodes(value))
        return next((leaf for leaf in leaves if leaf == symbol(name)), symbol(name))

    def diff(self, variable: Any = None, order: int = 1) -> Formula:
        """The derivative. At an end of the domain it is one-sided, and undefined at a jump."""
        from eaexact.arithmetic.formula.derivatives import derivative

        result, name = self, self.variable(variable).args[0]
        for _ in range(read_integer(order, "order", 0, 100)):
            result = derivative(name, result)
        return result

    def limit(self, variable: Any, point: Any, side: str | None = None) -> Any:
        """The limit from inside the domain, or from `side` "+" or "-"; `at` may differ from it."""
        from eaexact.arithmetic.formula import series

        return series.limit(series.Approach.all(self.variable(variable), point, side), self)

    def series(
        self, variable: Any = None, point: Any = 0, terms: int = 3, side: str | None = None
    ) -> Series:
        """So many orders of the expansion at a point or at "inf", from the leading one on."""
        from eaexact.arithmetic.formula import series

        approaches = series.Approach.all(self.variable(variable), point, side)
        return series.series(self, approaches, read_integer(terms, "terms", 1, series.MAX_TERMS))

    def to_numpy(self) -> Callable[..., Any]:
        """A function of arrays, by name or in the order of `symbols`, good to about 13 digits."""
        return partial(evaluation.on_arrays, self)

    def to_mpmath(self) -> Callable[..., Any]:
        """A function that is right to mpmath's working precision at the time of each call."""
        return partial(evaluation.in_mpmath, self)

    def _written(self, notation: Text, infinity: str, undefined: str) -> str:
        if self.special is None:
            return notation.product(self.region.oriented(self.factored))
        return undefined if self.special is UNDEFINED else "-" * (self.special < 0) + infinity

    @cached_property
    def _text(self) -> str:
        return self._written(Text(), "inf", "undefined")

    @property
    def is_long(self) -> bool:
        return len(self._text) > LONG

    def to_text(self) -> str:
        """The whole formula, as SymPy reads it when given the symbols."""
        return self._written(SymPy(), "oo", "nan")

    def to_latex(self) -> str:
        """For math mode, with no package. A long one has no fraction bar, so that lines break."""
        notation = Latex(self.symbols, inline=self.is_long)
        return wrapped(self._written(notation, r"\infty", r"\mathrm{undefined}"))

    def to_python(self, name: str = "f") -> str:
        """The source of a function of the symbols, true on the domain."""
        special = self.special is not None and self._written(Text(), "inf", "nan")
        body = f'float("{special}")' if special else self.factored
        return Python(self.symbols).function(name, body, self.region)

    def summary(self) -> str:
        """The degree, the poles and the leading terms."""
        from eaexact.arithmetic.formula.summary import summary

        return summary(self)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return self.summary() if self.is_long else self._text

    def __format__(self, spec: str) -> str:
        return formatted(self, spec, lambda digits: self.at(digits=digits))

    def _repr_latex_(self) -> str | None:
        if self.is_long:
            return None
        where = Latex(self.symbols).domain(self.region)
        return rf"$\displaystyle {self.to_latex()}" + rf"\qquad ({where})" * bool(where) + "$"

    def _latex(self, printer: Any) -> str:
        return self.to_latex()

    def _sympy_(self) -> Any:
        return self.expr

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        return self.at(digits=bits // 3 + 3)._mpmath_(bits, rounding)

    def __float__(self) -> float:
        return float(self.at(float=True))

    _op_priority = 11  # so that SymPy leaves `x * formula` to us, and the domain is kept
    __add__, __radd__ = _binary(operator.add), _binary(operator.add, swapped=True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, swapped=True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, swapped=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, swapped=True)
    __lt__, __le__ = _binary(operator.lt), _binary(operator.le)
    __gt__, __ge__ = _binary(operator.gt), _binary(operator.ge)
    __eq__ = _binary(operator.eq)

    def __ne__(self, other: object) -> Any:
        same = self.__eq__(other)
        return same if same is NotImplemented or same is UNDECIDED else not same

    def __hash__(self) -> int:
        variables = used(self.generators, self.numerator, self.denominator)
        if self.special is None and not variables:
            return hash(Fraction(sum(self.numerator.values()), sum(self.denominator.values())))
        return hash(
            self.special
            if self.special is not None
            else frozenset().union(*map(symbols_of, variables))
        )

    def __bool__(self) -> bool:
        return bool(self.special if self.special is not None else self != 0)

    def __neg__(self) -> Formula:
        return self * -1

    def __pos__(self) -> Formula:
        return self

    def __pow__(self, exponent: Any) -> Formula:
        from eaexact.arithmetic.formula.algebra import power

        return power(read_integer(exponent, "the power of a formula", -(10**6), 10**6), self)


def read_bindings(values: Mapping[Any, Any], symbols: Any) -> dict[str, Any]:
    """Values by symbol name. Infinity passes, for a temperature."""
    bindings = {}
    for key, given in values.items():
        if (name := str(key)) not in symbols:
            raise unknown("symbol", name, sorted(symbols))
        with about(name):
            bindings[name] = math.inf if is_infinite(given) else read_value(given)
    return bindings
