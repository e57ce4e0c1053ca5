"""Exact solves: clear denominators row by row, and solve over the integers or polynomials.

With S the diagonal matrix of the rows' common denominators, M = S A has no fractions. Then A x = b
is M x = S b, and x A = b is solved by x = y S, where y M = b.
"""

import numpy as np
from flint import fmpq, fmpz_mat

from eaexact import unit_costs
from eaexact.arithmetic.field import Field
from eaexact.arithmetic.protocol import Array
from eaexact.arithmetic.rational_functions import RationalFunctions
from eaexact.jobs.long_calls import interruptibly
from eaexact.linear import polynomials
from eaexact.linear.matrix import to_flint


class FractionFree:
    """State i moves to the other states `columns[i]`, with `weights[i]`."""

    def __init__(self, ar: Field, columns: list[Array], weights: list[Array], leak: Array) -> None:
        self.ar = ar
        size = len(leak)
        self.matrix = np.zeros((size, size), object)
        self.scales = ar.zeros(size)
        for i in range(size):
            row, self.scales[i] = ar.split(np.concatenate([weights[i], leak[i : i + 1]]))
            self.matrix[i, columns[i]] = -row[:-1]
            self.matrix[i, i] = row.sum()

    def solve(self, b: Array) -> Array:
        return self._solve(self.matrix, b * self.scales)

    def solve_left(self, b: Array) -> Array:
        return self._solve(self.matrix.T, b) * self.scales

    def _solve(self, matrix: Array, b: Array) -> Array:
        ar = self.ar
        weights, total = ar.split(b)
        if not isinstance(ar, RationalFunctions):
            system = to_flint(ar, matrix), to_flint(ar, weights[:, None])
            what = f"solving {len(b):,} states exactly"
            x = ar.array(interruptibly(what, self._longest(weights), _solution, *system))
        else:
            rows = [[(ar.zero + entry).numerator for entry in row] for row in matrix]
            tops, bottom = polynomials.solve(rows, [weight.numerator for weight in weights])
            ar.note_divisor(ar.quotient(bottom, ar.one.numerator))
            x = ar.array(ar.quotient(top, bottom) for top in tops)
        return x if total == 1 else x / total

    def _longest(self, weights: Array) -> float:
        """The most seconds that a solve over the integers may take.

        No entry is longer than its row's diagonal one. Long numbers on the right, as a higher
        moment has, lengthen the solution as if their bits were shared out among the rows.
        """
        size = len(weights)
        bits = sum(entry.bit_length() for entry in self.matrix.diagonal())
        bits += max(weight.bit_length() for weight in weights)
        seconds = self.ar.solve_cost(size, bits / size).seconds
        return seconds * unit_costs.RATIO_WORST_TO_ESTIMATED_SOLVE


def _solution(matrix: fmpz_mat, column: fmpz_mat) -> list[fmpq]:
    return matrix.solve(column).entries()
