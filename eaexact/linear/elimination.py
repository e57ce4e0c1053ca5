"""Dense elimination in which every pivot is the sum of the rest of its row.

This is the method of Grassmann, Taksar and Heyman. It only adds, multiplies and divides positive
numbers, so each result keeps its relative accuracy however ill-conditioned the matrix is. States
go in panels, which keeps the work in matrix products.
"""

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, Array
from eaexact.budget import progress
from eaexact.linear.matrix import matmul

PANEL = 256
SMALL = 16


class Elimination:
    def __init__(self, ar: Arithmetic, moves: Array, leak: Array) -> None:
        """Overwrites `moves` and `leak`."""
        self.ar, self.moves, size = ar, moves, len(leak)
        self.panels: list[tuple[slice, slice, Array]] = []
        width = min(PANEL, (size + 1) // 2)
        for start in range(0, size, width):
            here, rest = slice(start, start + width), slice(start + width, size)
            out = leak[here] + moves[here, rest].sum(axis=1)
            inverse = _inverse(ar, moves[here, here], out)
            self.panels.append((here, rest, inverse))
            moves[here, rest] = matmul(ar, inverse, moves[here, rest])
            for low in range(start + width, size, 8 * PANEL):  # in strips, to spare memory
                strip = slice(low, low + 8 * PANEL)
                moves[strip, rest] += matmul(ar, moves[strip, here], moves[here, rest])
            leak[rest] += moves[rest, here] @ (inverse @ leak[here])
            if size > 4 * PANEL:
                progress("eliminating states", start, size)

    def solve(self, b: Array) -> Array:
        x = b.copy()
        for here, rest, inverse in self.panels:
            x[here] = matmul(self.ar, inverse, x[here])
            x[rest] += matmul(self.ar, self.moves[rest, here], x[here])
        for here, rest, _ in self.panels[-2::-1]:
            x[here] += matmul(self.ar, self.moves[here, rest], x[rest])
        return x

    def solve_left(self, b: Array) -> Array:
        x = b.copy()
        for here, rest, _ in self.panels:
            x[rest] += x[here] @ self.moves[here, rest]
        for here, rest, inverse in reversed(self.panels):
            x[here] = (x[here] + x[rest] @ self.moves[rest, here]) @ inverse
        return x


def _inverse(ar: Arithmetic, moves: Array, leak: Array) -> Array:
    size = len(leak)
    identity = ar.zeros(size, size)
    np.fill_diagonal(identity, ar.one)
    if size > SMALL:
        return Elimination(ar, moves, leak).solve(identity)
    table = np.hstack([moves, leak[:, None], identity])
    for k in range(size):  # Gauss-Jordan
        ahead = slice(k + 1, None)
        row = table[k, ahead] / table[k, k + 1 : size + 1].sum()
        table[:, ahead] += np.multiply.outer(table[:, k], row)
        table[k, ahead] = row
    return table[:, size + 1 :]
