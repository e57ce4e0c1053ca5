"""The two yes-or-no questions on which a quasi-stationary law turns, and no rounding may decide.

One is which classes tie for the least rate θ. The other is whether a tied class with a period keeps
the law going round. Balls can only show that two numbers differ, so an equality is proved on exact
polynomials.
"""

from __future__ import annotations

import operator

import numpy as np
from flint import acb, acb_poly, arb, arb_poly, fmpq, fmpq_mat, fmpq_poly

from eaexact.arithmetic.algebraic import NoExactForm, is_rational, rising_bits
from eaexact.arithmetic.protocol import Arithmetic, Array, Imprecise, Irrational, Scalar
from eaexact.arithmetic.rationals import Rationals
from eaexact.arithmetic.widening import widening
from eaexact.chains.classes import Class, holds_throughout, matrix_on
from eaexact.chains.graph import Graph
from eaexact.errors import LimitError
from eaexact.jobs.long_calls import interruptibly
from eaexact.linear.packed import packs
from eaexact.linear.perron import below
from eaexact.linear.powers import characteristic_polynomial, check_products
from eaexact.values.precision import precision

HOPELESS_BITS = 1000  # Irrational rates that agree so far are equal, for all that balls can tell.
CLOSE = 1 + 2**-30  # Floats within this factor of each other may stand for one number.


def slowest_classes(ar: Arithmetic, classes: list[Class], rate: Scalar) -> set[Class]:
    """The classes whose rate is the least. No rounded number decides a tie."""
    closed = {each for each in classes if each.is_closed}
    if closed:
        return closed
    if not packs(ar):
        return {each for each in classes if _has_rate(ar, each, rate)}
    ceiling = rate * CLOSE if ar.native else rate.upper()
    rates = {
        c: c.perron.settled(ceiling) if c.plain_rate is None else c.plain_rate for c in classes
    }
    first, *others = (each for each in classes if not rates[each] > ceiling)
    if others:
        widening(Rationals(), lambda exact: _require_tie(exact, first, others, rates))
    return {first, *others}


def _has_rate(ar: Arithmetic, each: Class, rate: Scalar) -> bool:
    """Whether a class has this rate, which is the least."""
    if each.plain_rate is None:
        return below(each.block, rate) is None
    if each.plain_rate == rate:
        return True
    if not (ar.ordered or holds_throughout(ar, operator.lt, rate, each.plain_rate)):
        raise NoExactForm  # The two tie at some values of the symbols, where the limit jumps.
    return False


def _require_tie(
    exact: Arithmetic, first: Class, others: list[Class], rates: dict[Class, Scalar]
) -> None:
    """Raise `Imprecise` unless these classes are proved to have one rate.

    Let g be the common factor of two characteristic polynomials. If neither radius is a root of
    what is left of its own polynomial, both are roots of g. Each is then an eigenvalue of the other
    class too, so neither is the greater.
    """
    mine = first.matrix_in(exact)
    for other in others:
        theirs = other.matrix_in(exact)
        if mine.shape == theirs.shape and (mine == theirs).all():
            continue
        if not is_rational(exact):
            if _traces(exact, mine) == _traces(exact, theirs):
                continue
            if first.graph.ar.native or rates[first].rel_accuracy_bits() < HOPELESS_BITS:
                raise Imprecise("two rates are too close to order")
            raise LimitError(
                "two classes of states are left at rates that could not be told apart",
                "give the model rational parameters",
            )
        polynomials = [characteristic_polynomial(exact, matrix) for matrix in (mine, theirs)]
        common = polynomials[0].gcd(polynomials[1])
        for each, polynomial in zip((first, other), polynomials, strict=True):
            if polynomial != common:
                each.graph.ar.beyond_floats("two rates are too close for floats to order")
                if not arb_poly(polynomial // common)(1 - rates[each]) != 0:
                    raise Imprecise("two rates are too close to order")


def _traces(ar: Arithmetic, matrix: Array) -> list[Scalar]:
    """The traces of the first n powers, which decide the eigenvalues."""
    check_products(ar, len(matrix), len(matrix), 1, len(matrix) * ar.height(matrix.sum()))
    power = matrix
    traces = [power.trace()]
    while len(traces) < len(matrix):
        power = power @ matrix
        traces.append(power.trace())
    return traces


def goes_round(graph: Graph, periodic: list[Class], rate: Scalar) -> bool:
    """Whether ρ times another root of unity is a pole of as high an order as ρ.

    The poles and their orders are the roots of the least polynomial m with α m(Q) = 0. Each of
    these points is an eigenvalue, so it is a root of just one of some coprime polynomials. Balls
    show which, by ruling out the others.
    """
    graph.ar.beyond_floats("floats cannot tell whether a periodic chain's law has a limit")
    if not (packs(graph.ar) or is_rational(graph.ar)):
        raise NoExactForm
    exact = Rationals()
    try:
        least = _least_polynomial(exact, graph)
        own = [characteristic_polynomial(exact, each.matrix_in(exact)) for each in periodic]
    except Irrational:
        raise LimitError(
            "whether this periodic chain's law has a limit is decided in fractions only",
            "give the model rational parameters",
        ) from None
    by_order = {order: part for part, order in least.factor_squarefree()[1]}
    for each, polynomial in zip(periodic, own, strict=True):
        while (shared := polynomial.gcd(least)).degree() > 0:
            polynomial = polynomial // shared
        parts = {**by_order, 0: polynomial}
        orders = [_order_at(parts, rate, fmpq(2 * k, each.period)) for k in range(each.period)]
        if orders[0] in orders[1:]:
            return True
    return False


def _order_at(parts: dict[int, fmpq_poly], rate: Scalar, half_turns: fmpq) -> int:
    """The key of the one polynomial that has the root ρ exp(iπ half_turns)."""
    is_exact = isinstance(rate, fmpq)
    for bits in rising_bits():
        with precision(bits + (0 if is_exact else rate.bits())):
            point = acb(1 - arb(rate)) * acb(half_turns).exp_pi_i()
            possible = [key for key, part in parts.items() if acb_poly(part)(point).contains(0)]
        if len(possible) == 1:
            break
        if not (is_exact or rate.is_exact()):
            raise Imprecise("two eigenvalues are too close to tell apart")
    return possible[0]


def _least_polynomial(ar: Arithmetic, graph: Graph) -> fmpq_poly:
    """From the first of α, α Q, α Q², ... that is a combination of those before it."""
    states = [graph.states[i] for i in np.flatnonzero(~graph.target).tolist()]
    size = len(states)
    check_products(ar, size, size, 1)
    chances = matrix_on(ar, graph.model, states)
    height = size * ar.height(ar.split(chances.ravel())[1])
    check_products(ar, size, size, 1, height)
    matrix = fmpq_mat(chances.tolist())
    start = dict(graph.model.initial(ar).map(lambda state: state).items())
    laws = [fmpq_mat([[start.get(state, 0) for state in states]])]
    for _ in states:
        laws.append(laws[-1] * matrix)
    columns = fmpq_mat([law.entries() for law in laws]).transpose()
    seconds = ar.solve_cost(size, height).seconds
    reduced, rank = interruptibly("finding a recurrence", seconds, fmpq_mat.rref, columns)
    return fmpq_poly([*(-reduced[i, rank] for i in range(rank)), 1])
