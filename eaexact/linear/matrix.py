"""Products with a stored matrix, by the quickest means that each arithmetic has."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb_mat, fmpz_mat

from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.floats import Floats
from eaexact.arithmetic.protocol import Arithmetic, Array
from eaexact.arithmetic.rationals import Rationals
from eaexact.linear.rows import Row


def to_flint(ar: Arithmetic, matrix: Array) -> Any:
    kind = arb_mat if isinstance(ar, Balls) else fmpz_mat
    return kind(*matrix.shape, matrix.ravel().tolist())


def matmul(ar: Arithmetic, left: Array, right: Array) -> Array:
    if (
        isinstance(ar, Balls)
        and left.ndim == right.ndim == 2
        and min(*left.shape, *right.shape) > 3
    ):
        product = to_flint(ar, left) * to_flint(ar, right)
        return ar.array(product.entries()).reshape(len(left), -1)
    return left @ right


class Matrix:
    """A square matrix of probabilities, held as weights over one `total`. A state without a row
    stays where it is."""

    def __init__(self, ar: Arithmetic, rows: Sequence[Row | None]) -> None:
        self.ar, self.size = ar, len(rows)
        unit = ar.split(ar.array([ar.one]))[0]
        self.rows = [row or Row(np.array([i]), unit, ar.one) for i, row in enumerate(rows)]
        self.scales, self.total = ar.split(ar.array(ar.one / row.total for row in self.rows))
        self.entries = sum(len(row.to) for row in self.rows)
        self._stored: Any = None

    def dense(self) -> Array:
        """Each row's own weights, not yet multiplied by `scales`."""
        matrix = np.zeros((self.size, self.size), self.ar.dtype)
        for i, row in enumerate(self.rows):
            matrix[i, row.to] = row.weights
        return matrix

    def left(self, weights: Array) -> Array:
        """The weights of `vector @ matrix`, over `total` times the vector's own."""
        ar, weights = self.ar, weights * self.scales
        if self._stored is None:
            self._stored = self._store()
        if isinstance(ar, Floats):
            return self._stored @ weights
        if not isinstance(self._stored, tuple):
            return ar.array((to_flint(ar, weights[None]) * self._stored).entries())
        sources, targets, values = self._stored
        result = weights * 0
        np.add.at(result, targets, values * weights[sources])
        return result

    def _store(self) -> Any:
        ar, size = self.ar, self.size
        if isinstance(ar, Floats) and (size < 300 or 5 * self.entries > size**2):
            return self.dense().T
        if isinstance(ar, Balls | Rationals) and 5 * self.entries > size**2:
            return to_flint(ar, self.dense())
        lengths = [len(row.to) for row in self.rows]
        targets = np.concatenate([row.to for row in self.rows])
        values = np.concatenate([row.weights for row in self.rows])
        if isinstance(ar, Floats):
            from scipy.sparse import csc_array

            return csc_array((values, targets, np.cumsum([0, *lengths])), shape=(size, size))
        return np.repeat(np.arange(size), lengths), targets, values
