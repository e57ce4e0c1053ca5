"""Calls into FLINT that may be long, made so that an interrupt stops them at once.

Python handles Ctrl-C only between calls into compiled code. So a call that is expected to be long
goes to a worker process, which can be ended, while the caller waits and shows progress. That costs
a copy of the operands and of the result, and a fifth of a second for the first worker to start.
"""

from __future__ import annotations

import io
import pickle
import signal
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from eaexact import unit_costs
from eaexact.budget import announced, progress

R = TypeVar("R")


def interruptibly(what: str, seconds: float, function: Callable[..., R], *args: Any) -> R:
    """`function(*args)`, which is expected to take at most so many seconds.

    The function must pickle by its name, and have no effect but its result.

    >>> interruptibly("factoring", 60, fmpz_poly.factor, fmpz_poly([-1, 0, 1]))
    (1, [(x + (-1), 1), (x + 1, 1)])
    """
    if seconds < unit_costs.SECONDS_UNINTERRUPTED:
        return function(*args)
    if not _holds_up_interrupts():
        with announced(what):
            return function(*args)
    from eaexact.jobs import processes

    with processes.Processes(1) as pool:
        job = processes.submit(pool, _call, _packed((function, args)), seconds=None)
        return pickle.loads(processes.result_of(job, partial(progress, what, 0, 0)))


def _holds_up_interrupts() -> bool:
    """Whether a call in this process would. The command line and the workers leave Ctrl-C to the
    system, which ends them at once."""
    return callable(signal.getsignal(signal.SIGINT))


def _call(packed: bytes) -> bytes:
    function, args = pickle.loads(packed)
    return _packed(function(*args))


def _packed(thing: object) -> bytes:
    """A pickle that may hold FLINT's matrices and polynomials."""
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream)
    pickler.dispatch_table = _RECIPES
    pickler.dump(thing)
    return stream.getvalue()


def _fraction(numerator: int, denominator: int) -> fmpq:
    """Each costs a gcd, and between two calls of a Python function an interrupt is seen."""
    return fmpq(numerator, denominator)


def _in_several_variables(names: tuple[str, ...], terms: dict[tuple[int, ...], int]) -> fmpz_mpoly:
    return fmpz_mpoly_ctx.get(names, "lex").from_dict(terms)


def _several_variables_recipe(polynomial: fmpz_mpoly) -> tuple[Any, ...]:
    terms = {tuple(map(int, powers)): int(c) for powers, c in polynomial.terms()}
    return _in_several_variables, (polynomial.context().names(), terms)


_RECIPES: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    fmpq: lambda q: (_fraction, (int(q.numerator), int(q.denominator))),
    fmpz_mat: lambda m: (fmpz_mat, (m.nrows(), m.ncols(), [int(x) for x in m.entries()])),
    fmpq_mat: lambda m: (fmpq_mat, (m.nrows(), m.ncols(), m.entries())),
    fmpq_poly: lambda p: (fmpq_poly, (p.numer(), p.denom())),
    fmpz_poly: lambda p: (fmpz_poly, ([int(c) for c in p.coeffs()],)),
    fmpz_mpoly: _several_variables_recipe,
}
