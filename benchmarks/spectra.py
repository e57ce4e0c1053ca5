"""Escape rates, gaps and mixing times, beside the eigenvalues of NumPy, ARPACK and mpmath.

The peers have no models, so they start from eaexact's rows, and both sides pay for building those.
"""

from fractions import Fraction

import mpmath
import numpy as np
from scipy.sparse.linalg import eigs

import eaexact as ea
from eaexact.arithmetic.floats import Floats
from eaexact.chains.graph import Graph

DIGITS = 40  # Fewer do not give 30 correct ones.


def ga(bits):
    return ea.GeneticAlgorithm(ea.OneMax(bits), size=4)


def comma(bits):
    return ea.Comma(ea.OneMax(bits), size=1, offspring=8)


def rate(family, bits, digits=None):
    return family(bits).hitting_time(digits=digits, float=not digits).escape_rate


def gap(family, bits, digits=None):
    return family(bits).spectral_gap(digits=digits, float=not digits)


def mixing(family, bits):
    return family(bits).mixing_time(float=True)


def in_numpy(model, stopped):
    graph = Graph(Floats(), model, stopped)
    kept = np.array([row is not None for row in graph.rows])
    return np.array([graph.spread(row)[kept] for row in graph.rows if row])


def rate_by_numpy(family, bits):
    return 1 - abs(np.linalg.eigvals(in_numpy(family(bits), True))).max()


def rate_by_arpack(family, bits):
    return 1 - abs(eigs(in_numpy(family(bits), True), 1, return_eigenvectors=False)[0])


def gap_by_numpy(family, bits):
    return 1 - sorted(abs(np.linalg.eigvals(in_numpy(family(bits), False))))[-2]


def gap_by_arpack(family, bits):
    return 1 - abs(eigs(in_numpy(family(bits), False), 2, return_eigenvectors=False)).min()


def mixing_by_numpy(family, bits):
    """By squaring until the chain has mixed, and then bisection."""
    matrix = in_numpy(family(bits), False)
    size = len(matrix)
    limit = np.linalg.solve((np.identity(size) - matrix + 1).T, np.ones(size))

    def is_far(power):
        return abs(power - limit).sum(axis=1).max() > 1 / 2

    squares = [matrix]
    while is_far(squares[-1]):
        squares.append(squares[-1] @ squares[-1])
    power, time = np.identity(size), 0
    for bit in reversed(range(len(squares) - 1)):
        if is_far(ahead := power @ squares[bit]):
            power, time = ahead, time + 2**bit
    return time + 1


@mpmath.workdps(DIGITS)
def _by_mpmath(model, stopped, rank):
    matrix = model.matrix()
    states = [state for state in matrix.states if not (stopped and state in matrix.targets)]
    rows = dict(zip(matrix.states, matrix.rows, strict=True))
    entries = mpmath.matrix([[Fraction(rows[i].get(j, 0)) for j in states] for i in states])
    moduli = sorted(map(abs, mpmath.eig(entries, right=False)))
    return Fraction(str(1 - moduli[-rank]))


def rate_by_mpmath(family, bits):
    return _by_mpmath(family(bits), True, 1)


def gap_by_mpmath(family, bits):
    return _by_mpmath(family(bits), False, 2)
