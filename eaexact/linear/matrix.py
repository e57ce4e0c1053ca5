"""Products with a stored matrix, by the quickest means that each arithmetic has.

Floats use NumPy or SciPy, and dense rationals and balls use FLINT. Every other case takes the plain
path, on arrays of objects.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import arb_mat, fmpz_mat

from eaexact import unit_costs
from eaexact.arithmetic.balls import Balls
from eaexact.arithmetic.protocol import Arithmetic, Array
from eaexact.arithmetic.rationals import Rationals
from eaexact.budget import progress
from eaexact.caching import cached_property
from eaexact.linear.rows import Row

FLINT_SIDE = 4  # A matrix of balls with a shorter side is not worth copying into FLINT.
SPARSE_STATES = 300  # A smaller matrix of floats is kept dense, which saves loading SciPy.


def to_flint(ar: Arithmetic, matrix: Array) -> Any:
    """An `arb_mat` of balls, or an `fmpz_mat` of the integer weights of rationals."""
    kind = arb_mat if isinstance(ar, Balls) else fmpz_mat
    return kind(*matrix.shape, matrix.ravel().tolist())


def matmul(ar: Arithmetic, left: Array, right: Array) -> Array:
    """`left @ right`. A large product is made in tiles, so that an interrupt need not wait."""
    if not left.ndim == right.ndim == 2 or min(*left.shape, *right.shape) < FLINT_SIDE:
        return left @ right
    cuts = _cuts(ar, left.size * right.shape[1])
    if cuts == 1:
        if isinstance(ar, Balls):  # With many digits, even small products add up to seconds.
            progress("multiplying matrices", 0, 0)
        return _product(ar, _factor(ar, left), _factor(ar, right))
    product = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    strips = [(columns, _factor(ar, right[:, columns])) for columns in _parts(right.shape[1], cuts)]
    for rows in _parts(len(left), cuts):
        band = _factor(ar, left[rows])
        for columns, strip in strips:
            progress("multiplying matrices", rows.start, len(left))
            product[rows, columns] = _product(ar, band, strip)
    return product


def flint_product(ar: Balls, left: arb_mat, right: arb_mat) -> arb_mat:
    """The same for matrices that are in FLINT already."""
    if _cuts(ar, left.nrows() * left.ncols() * right.ncols()) == 1:
        return left * right
    return to_flint(ar, matmul(ar, *(np.array(side.tolist(), object) for side in (left, right))))


def _cuts(ar: Arithmetic, products: int) -> int:
    """Into how many parts each side of a result is cut, if it takes so many single products."""
    seconds = ar.product_cost(products, 0)
    if isinstance(ar, Balls):
        seconds -= products * unit_costs.SECONDS_SAVED_PER_BALL_IN_MATRIX
    return max(math.ceil(math.sqrt(seconds / unit_costs.SECONDS_PER_TILE)), 1)


def _parts(length: int, count: int) -> list[slice]:
    width = math.ceil(length / count)
    return [slice(start, start + width) for start in range(0, length, width)]


def _factor(ar: Arithmetic, matrix: Array) -> Array | arb_mat:
    return to_flint(ar, matrix) if isinstance(ar, Balls) else matrix


def _product(ar: Arithmetic, left: Array | arb_mat, right: Array | arb_mat) -> Array:
    if not isinstance(ar, Balls):
        return left @ right
    product: arb_mat = left * right
    return ar.array(product.entries()).reshape(product.nrows(), -1)


class Matrix:
    """A square matrix of probabilities. A state without a row stays where it is.

    Entry (i, j) is the weight of j in row i, times `scales[i] / total`.
    """

    def __init__(self, ar: Arithmetic, rows: Sequence[Row | None]) -> None:
        self.ar = ar
        self.size = len(rows)
        unit = ar.split(ar.array([ar.one]))[0]
        self.rows = [row or Row(np.array([i]), unit, ar.one) for i, row in enumerate(rows)]
        self.scales, self.total = ar.split(ar.array(ar.one / row.total for row in self.rows))
        self.entries = sum(len(row.to) for row in self.rows)

    def dense(self) -> Array:
        """Each row's own weights, not yet multiplied by `scales`."""
        matrix = np.zeros((self.size, self.size), self.ar.dtype)
        for i, row in enumerate(self.rows):
            matrix[i, row.to] = row.weights
        return matrix

    def left(self, weights: Array) -> Array:
        """The weights of `vector @ matrix`, over `total` times the vector's own."""
        return self._multiply(weights * self.scales)

    @cached_property
    def _multiply(self) -> Callable[[Array], Array]:
        """The function `x @ dense()`, on whichever form of the matrix is quickest."""
        ar, size = self.ar, self.size
        dense = unit_costs.RATIO_SPARSE_TO_DENSE_ENTRY * self.entries > size**2
        if ar.native and (dense or size < SPARSE_STATES):
            return self.dense().T.__matmul__
        if isinstance(ar, Balls | Rationals) and dense:
            matrix = to_flint(ar, self.dense())
            return lambda x: ar.array((to_flint(ar, x[None]) * matrix).entries())
        lengths = [len(row.to) for row in self.rows]
        targets = np.concatenate([row.to for row in self.rows])
        values = np.concatenate([row.weights for row in self.rows])
        if ar.native:
            from scipy.sparse import csc_array

            starts = np.cumsum([0, *lengths])
            return csc_array((values, targets, starts), shape=(size, size)).__matmul__
        sources = np.repeat(np.arange(size), lengths)

        def plainly(x: Array) -> Array:
            result = x * 0
            np.add.at(result, targets, values * x[sources])
            return result

        return plainly
