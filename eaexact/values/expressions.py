"""Parameter values, held exactly, and the operations on them.

A value is a Fraction, or an `Expr`: a tree (see `trees`) that is not known to be a Fraction.
Values belong to no arithmetic. A model keeps them, and each arithmetic reads them in its own way.

Reading and operating need each other, since `p + "1/3"` reads its operand and reading "1/3"
divides. So both are here, above the modules that only describe what is to be computed.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from types import FrameType
from typing import Any, Protocol, TypeAlias

from flint import fmpq, fmpz

from eaexact.errors import InputError, LimitError, brief
from eaexact.values.foreign import syntax_of_number
from eaexact.values.generators import constant_of
from eaexact.values.syntax import Joined, Leaf, Syntax, syntax_of_text
from eaexact.values.trees import (
    MAX_BITS,
    MAX_DEPTH,
    OPERATORS,
    Node,
    bounded,
    enclose,
    nodes,
    symbols_of,
    text,
    to_arb,
    to_fmpq,
    to_sympy,
)

# Other packages find all the functions of values here, those of `trees` too.
__all__ = [
    "DECIDER",
    "Decider",
    "Expr",
    "MAX_BITS",
    "Numeric",
    "ONE",
    "OPERATORS",
    "Value",
    "WATCHER",
    "ZERO",
    "apply",
    "enclose",
    "exp",
    "log",
    "nodes",
    "parse",
    "read_value",
    "restricted",
    "restrictions",
    "sign",
    "sqrt",
    "substitute",
    "symbol",
    "symbols_of",
    "text",
    "to_arb",
    "to_fmpq",
    "to_sympy",
    "total",
    "unrestricted",
]

Numeric: TypeAlias = Any  # whatever `read_value` reads: text, or a number of any library
ZERO, ONE = Fraction(0), Fraction(1)
_PARTIAL = ("/", "^", "log")  # These operations are undefined at some numbers.
_MAX_ROOT = 1000  # Roots of this order and above are not tried for a rational result.
_MAX_HARMONIC_TERMS = 100_000  # times the order. The sum then has some 43,000 digits.


class Watcher(Protocol):
    """Is told of each use of an `Expr` that could test it, while a user's function runs."""

    def equal(self, value: Any, other: Any, caller: FrameType) -> bool | None: ...

    def hashed(self, value: Any, caller: FrameType) -> None: ...

    def formula_tested(self, formula: Any, caller: FrameType) -> None: ...

    def converted(self, value: Any, caller: FrameType) -> None: ...

    def computed(self, operation: Expr) -> None: ...

    def read_as_law(self, outcomes: Sequence[object]) -> None: ...


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)

# While a step runs from a symbolic state, this says whether `compare(value, 0)` holds on a region.
Decider: TypeAlias = Callable[["Value", Callable[[int, int], bool]], bool]
DECIDER: ContextVar[Decider | None] = ContextVar("decider", default=None)


class Expr(Node):
    """A value that is not known to be a Fraction, with Python's operators.

    An order or a truth value is decided exactly, and refused if it depends on symbols.

    >>> import eaexact as ea
    >>> (1 - ea.symbol("p")) ** 2 / 3
    (1 - p)^2/3
    >>> ea.exp(1) > "2.718281828459045235"
    True
    """

    __slots__ = ()
    __array_ufunc__ = None  # NumPy's scalars then leave their operations to this class.

    def __reduce__(self) -> tuple[Any, ...]:
        # Saved sweeps hold a digest of this tuple, so it cannot change.
        return Expr, (self.op, *self.args), (None, {"origin": self.origin})

    def __deepcopy__(self, memo: object) -> Expr:
        return self  # It cannot change, and its origin may hold a whole model.

    def _report_conversion(self) -> None:
        if watcher := WATCHER.get():
            watcher.converted(self, sys._getframe(2))

    def __repr__(self) -> str:
        self._report_conversion()
        return text(self)

    def __format__(self, spec: str) -> str:
        """In a user's function, text such as f"1/{r}" must keep r in one piece."""
        self._report_conversion()
        needs_brackets = WATCHER.get() and self.op != "symbol"
        return format(f"({self!s})" if needs_brackets else str(self), spec)

    def __hash__(self) -> int:
        if self.symbols and (watcher := WATCHER.get()):
            watcher.hashed(self, sys._getframe(1))
        return self._hash

    def __eq__(self, other: object) -> bool:
        """Whether the trees are the same. To a user's function, whether the numbers are."""
        if watcher := WATCHER.get():
            verdict = watcher.equal(self, other, sys._getframe(1))
            if verdict is not None:
                return verdict
        if isinstance(other, Expr):
            alike = (self.op, self.args) == (other.op, other.args)
            # Restricted values that agree within their conditions may still differ elsewhere.
            return alike and (self.op != "where" or self.origin == other.origin)
        return NotImplemented if _takes_over(other) else False

    def _with(self, op: str, other: Numeric) -> Any:
        return NotImplemented if _takes_over(other) else apply(op, self, other)

    def _compared(self, compare: Callable[[int, int], bool], other: Numeric) -> Any:
        return NotImplemented if _takes_over(other) else _tested(self - other, compare)

    def __add__(self, other: Numeric) -> Value:
        return self._with("+", other)

    def __radd__(self, other: Numeric) -> Value:
        return apply("+", other, self)

    def __sub__(self, other: Numeric) -> Value:
        return self._with("-", other)

    def __rsub__(self, other: Numeric) -> Value:
        return apply("-", other, self)

    def __mul__(self, other: Numeric) -> Value:
        return self._with("*", other)

    def __rmul__(self, other: Numeric) -> Value:
        return apply("*", other, self)

    def __truediv__(self, other: Numeric) -> Value:
        return self._with("/", other)

    def __rtruediv__(self, other: Numeric) -> Value:
        return apply("/", other, self)

    def __pow__(self, other: Numeric) -> Value:
        return apply("^", self, other)

    def __rpow__(self, base: Numeric) -> Value:
        # For an exponent that it does not know, `Fraction.__pow__` may compute
        # `float(self) ** exponent`. The exact base is then left only in its frame.
        caller = sys._getframe(1)
        if caller.f_code is Fraction.__pow__.__code__:
            base = caller.f_locals[caller.f_code.co_varnames[0]]
        return apply("^", base, self)

    def __neg__(self) -> Value:
        return apply("*", -1, self)

    def __lt__(self, other: Numeric) -> bool:
        return self._compared(operator.lt, other)

    def __le__(self, other: Numeric) -> bool:
        return self._compared(operator.le, other)

    def __gt__(self, other: Numeric) -> bool:
        return self._compared(operator.gt, other)

    def __ge__(self, other: Numeric) -> bool:
        return self._compared(operator.ge, other)

    def __bool__(self) -> bool:
        return _tested(self, operator.ne)

    def __float__(self) -> float:
        self._report_conversion()
        return float(enclose(self, 60).mid()) if _decided(self) else 0.0

    def __floor__(self) -> int:
        """Floats find it, and exact comparisons confirm it."""
        whole = math.floor(float(self))
        rest = self - whole
        while not 0 <= rest < 1:
            whole += math.floor(float(rest)) or _decided(rest)  # A tiny rest is 0.0 as a float.
            rest = self - whole
        return whole

    def __ceil__(self) -> int:
        return -math.floor(-self)


Value: TypeAlias = Fraction | Expr
Elsewhere: TypeAlias = Callable[[Mapping[str, Value]], Value]


def _takes_over(other: object) -> bool:
    """A Formula does an operation itself, and so keeps its recipe. A Ball keeps its radius."""
    return hasattr(other, "conditions") or hasattr(other, "radius")


def symbol(name: str) -> Expr:
    """A free parameter, which makes a model's exact answers formulas.

    Args:
        name: Any text. Symbols with the same name are the same symbol.

    >>> import eaexact as ea
    >>> p = ea.symbol("p")
    >>> ea.Chain([[1 - p, p], [0, 1]], target=[1]).hitting_time().mean
    1/p
    """
    return Expr("symbol", name)


def exp(value: Numeric) -> Value:
    """e to a power, kept exact.

    Args:
        value: A number, text or an expression in symbols.

    >>> import eaexact as ea
    >>> ea.exp("-1/T"), ea.exp(0)
    (exp((-1)/T), Fraction(1, 1))
    """
    return apply("exp", value)


def log(value: Numeric) -> Value:
    """The natural logarithm, kept exact.

    Args:
        value: A positive number, text or an expression in symbols.

    >>> import eaexact as ea
    >>> 1 / ea.log(10)
    1/log(10)
    """
    return apply("log", value)


def sqrt(value: Numeric) -> Value:
    """The square root, kept exact.

    Args:
        value: A number that is not negative, text or an expression in symbols.

    >>> import eaexact as ea
    >>> ea.sqrt("1 + x"), ea.sqrt("4/9")
    ((1 + x)^(1/2), Fraction(2, 3))
    """
    return apply("^", value, Fraction(1, 2))


def read_value(given: Numeric) -> Value:
    """Text, a formula, or a Python, NumPy, SymPy, mpmath or FLINT number, as an exact value.

    >>> read_value("1 - 1e-3"), read_value(0.1), read_value("1/bits")
    (Fraction(999, 1000), Fraction(1, 10), 1/bits)
    """
    if type(given) is Fraction or isinstance(given, Expr):
        return given
    if type(given) is int:
        return Fraction(given)
    if isinstance(given, str | Decimal):
        return parse(str(given))
    if hasattr(given, "_as_value"):  # a formula, which keeps its domain by `restricted`
        return given._as_value()
    return _computed(syntax_of_number(given))


def parse(source: str) -> Value:
    """The value of text such as `0.1`, `1/bits` or `w^2`, in the grammar of `syntax`."""
    try:
        return _computed(syntax_of_text(source))
    except InputError as error:
        raise error.at(f"cannot read {brief(source)}") from None


def _computed(syntax: Syntax) -> Value:
    if isinstance(syntax, Fraction):
        return syntax
    if isinstance(syntax, Leaf):
        return Expr(syntax.op, *syntax.args, origin=syntax.origin)
    operands = [_computed(operand) for operand in syntax.operands]
    if isinstance(syntax, Joined):
        return _joined(syntax.ops, operands)
    return total(operands) if syntax.op == "total" else apply(syntax.op, *operands)


def _joined(ops: Sequence[str], operands: Sequence[Value]) -> Value:
    """`a op b op c ...` from the left, or in halves if that tree would be too deep."""
    deepest = max((value.depth for value in operands if isinstance(value, Expr)), default=0)
    if len(ops) < 2 or not deepest or deepest + len(ops) <= MAX_DEPTH:
        value = operands[0]
        for op, operand in zip(ops, operands[1:], strict=True):
            value = apply(op, value, operand)
        return value
    half = len(operands) // 2
    middle, later = ops[half - 1], ops[half:]
    if middle in "-/":  # a - b + c is a - (b - c), and likewise for / and *.
        later = [{"+": "-", "-": "+", "*": "/", "/": "*"}[op] for op in later]
    return apply(middle, _joined(ops[: half - 1], operands[:half]), _joined(later, operands[half:]))


def total(values: Iterable[Value]) -> Value:
    """The sum, as a balanced tree so that long sums of symbols stay shallow."""
    terms = list(values)
    if all(isinstance(term, Fraction) for term in terms) or len(terms) < 2:
        return sum(terms, ZERO)
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:])


def apply(op: str, *operands: Numeric) -> Value:
    """An operation on values, folded to a Fraction where the operands allow.

    >>> apply("^", "4/9", "1/2"), apply("*", 1, "p"), apply("log", 2)
    (Fraction(2, 3), p, log(2))
    """
    args = [read_value(operand) for operand in operands]
    a, b = args[0], args[-1]
    if restrictions(a) or restrictions(b):
        inside = apply(op, *map(unrestricted, args))
        return restricted(inside, restrictions(a) + restrictions(b), _Reapplied(op, tuple(args)))
    if op in _PARTIAL and (watcher := WATCHER.get()) and any(map(symbols_of, args)):
        watcher.computed(Expr(op, *args))
    if op == "exp":
        return ONE if a == 0 else Expr(op, a)
    if op == "log":
        if sign(a) in (0, -1):
            raise InputError(f"log({text(a)}) is not a real number")
        return ZERO if a == 1 else Expr(op, a)
    if op == "harmonic":
        return _harmonic(a, b)
    return _power(a, b) if op == "^" else _field_operation(op, a, b)


def _field_operation(op: str, a: Value, b: Value) -> Value:
    if op == "/" and sign(b) == 0:
        raise InputError(f"{brief(text(a))} is divided by zero")
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return bounded(OPERATORS[op](a, b))
    if (op in "*/" and a == 0) or (op == "*" and b == 0) or (op == "-" and a == b):
        return ZERO
    neutral = ONE if op in "*/" else ZERO
    if b == neutral:
        return a
    if op in "+*" and a == neutral:
        return b
    return Expr(op, a, b)


def _power(base: Value, exponent: Value) -> Value:
    whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if exponent == 0 or base == 1:
        return ONE
    if exponent == 1:
        return base
    if sign(base) == 0:
        if sign(exponent) is None:  # A base such as 1 - k/k must show that it is zero.
            return Expr("^", ZERO, exponent)
        return apply("/", 1, 0) if exponent < 0 else ZERO
    if sign(base) == -1 and not whole:
        raise InputError(f"{brief(text(base))} to the power {brief(text(exponent))} is not real")
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        root = base if whole else _rational_root(base, exponent.denominator)
        if root is not None:
            return bounded(root, exponent.numerator) ** exponent.numerator
    return Expr("^", base, exponent)


def _harmonic(count: Value, order: Value) -> Value:
    """The sum of 1/j^order for j = 1..count."""
    if not isinstance(order, Fraction) or order.denominator != 1 or order < 1:
        raise InputError(f"a harmonic number cannot have the order {brief(text(order))}")
    terms = constant_of(count)
    if terms is None and symbols_of(count):
        return Expr("harmonic", count, order)
    if terms is None or terms.denominator != 1 or terms < 0:
        raise InputError(f"a harmonic number needs a whole count, not {brief(text(count))}")
    if terms * order > _MAX_HARMONIC_TERMS:
        raise LimitError(f"the harmonic number of {brief(terms)} is too long")
    if order == 1:
        return read_value(fmpq.harmonic(int(terms)))
    return read_value(sum(fmpq(1, j ** int(order)) for j in range(1, int(terms) + 1)))


def _rational_root(number: Fraction, order: int) -> Fraction | None:
    if order >= _MAX_ROOT:
        return None
    top, bottom = (int(fmpz(part).root(order)) for part in number.as_integer_ratio())
    root = Fraction(top, bottom)
    return root if root**order == number else None


def restricted(value: Value, conditions: Iterable[Value], elsewhere: Elsewhere) -> Value:
    """A value that is `value` where all the conditions are positive, as a formula is.

    At other points it is `elsewhere(bindings)`. An operation on it gives a value of the same kind,
    so the conditions stay at the root of the tree, where an arithmetic finds them.

    >>> p = symbol("p")
    >>> step = restricted(ONE, [p], lambda bindings: ZERO)
    >>> [str(substitute(3 * step + 1, {"p": x})) for x in (ONE, ZERO)]
    ['4', '1']
    """
    distinct = dict.fromkeys(conditions)
    return Expr("where", value, *distinct, origin=elsewhere) if distinct else value


@dataclass(frozen=True)
class _Reapplied:
    """Outside its conditions, the result of an operation comes from the operands' true values."""

    op: str
    operands: tuple[Value, ...]

    def __call__(self, bindings: Mapping[str, Value]) -> Value:
        return apply(self.op, *(substitute(operand, bindings) for operand in self.operands))


def restrictions(value: Value) -> tuple[Value, ...]:
    """The conditions of a `restricted` value. Any other has none."""
    return value.args[1:] if type(value) is Expr and value.op == "where" else ()


def unrestricted(value: Value) -> Value:
    return value.args[0] if type(value) is Expr and value.op == "where" else value


def substitute(value: Value, bindings: Mapping[str, Value]) -> Value:
    """The value with values for symbols, all put in at once."""
    if not isinstance(value, Expr) or value.symbols.isdisjoint(bindings):
        return value
    if value.op == "symbol":
        return bindings[value.args[0]]
    if value.op == "where":
        if all(_holds(condition, bindings) for condition in restrictions(value)):
            return substitute(unrestricted(value), bindings)
        return value.origin(bindings)
    return apply(value.op, *(substitute(arg, bindings) for arg in value.args))


def _holds(condition: Value, bindings: Mapping[str, Value]) -> bool:
    try:
        found = substitute(condition, bindings)
    except InputError:  # It is not even defined there.
        return False
    return not restrictions(found) and sign(found) == 1


def sign(value: Value) -> int | None:
    """-1, 0 or 1, decided exactly; None where it depends on symbols.

    >>> [sign(read_value(source)) for source in ("exp(1e-400) - 1", "log(4) - 2*log(2)", "p")]
    [1, 0, None]
    """
    if isinstance(value, Expr):
        return _sign(value)
    return (value.numerator > 0) - (value.numerator < 0)


@lru_cache(maxsize=4096)
def _sign(value: Expr) -> int | None:
    """A ball can prove that a number is not zero, and only an identity that it is."""
    if value.op == "where":
        return sign(unrestricted(value))
    if value.op == "exp":
        return 1
    if value.symbols:
        constant = constant_of(value)
        return None if constant is None else sign(constant)
    ball = enclose(value, 2)
    if ball > 0 or ball < 0:
        return 1 if ball > 0 else -1
    constant = constant_of(value)
    if constant is not None:
        return sign(constant)
    if ball.is_finite():
        numerator, _ = to_sympy(value).as_numer_denom()
        if numerator.expand(log=True, factor=True) == 0:
            return 0
    raise LimitError(f"cannot decide the sign of {brief(text(value))}", "write it more simply")


def _tested(value: Value, compare: Callable[[int, int], bool]) -> bool:
    decide = DECIDER.get()
    if decide and not restrictions(value):
        return decide(value, compare)
    return compare(_decided(value), 0)


def _decided(value: Value) -> int:
    if restrictions(value):
        raise InputError(
            "a formula may differ outside its domain, so it has no one sign", "give numbers"
        )
    found = sign(value)
    if found is None:
        raise InputError(f"the sign of {brief(text(value))} depends on its symbols", "give numbers")
    return found
