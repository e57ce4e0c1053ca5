"""Elimination of the states that cause little fill, leaving a dense core for another solver.

Among equally cheap states the least often updated go first. On a path that is cyclic reduction,
whose depth is logarithmic: balls stay narrow, and exact numbers stay short until the end.
"""

import heapq
from collections.abc import Callable

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.budget import Cost
from eaexact.linear.rows import Solver

FREE = 4  # the updates for a state on a path, which cause no net fill


class SparseElimination:
    def __init__(
        self,
        ar: Arithmetic,
        moves: list[dict[int, Scalar]],
        leak: list[Scalar],
        worth: Callable[[int], float],
        dense: Callable[[list[Array], list[Array], Array], Solver],
    ) -> None:
        """`worth(states)` is the most updates that one state may cost while so many are left."""
        self.ar = ar
        into: list[set[int]] = [set() for _ in moves]
        for i, row in enumerate(moves):
            for j in row:
                into[j].add(i)
        depth, left = [0] * len(moves), set(range(len(moves)))

        def urgency(k: int) -> tuple[int, int, int]:
            return max(len(into[k]) * len(moves[k]), FREE), depth[k], k

        queue = sorted(map(urgency, left))
        self.steps: list[tuple[int, Scalar, dict[int, Scalar], dict[int, Scalar]]] = []
        while left:
            updates, _, k = entry = heapq.heappop(queue)
            if k not in left or entry != urgency(k):
                continue
            if updates > max(worth(len(left)), FREE):
                break
            left.remove(k)
            row, pivot = moves[k], ar.one * sum(moves[k].values(), leak[k])
            shares = {i: moves[i].pop(k) / pivot for i in into[k]}
            self.steps.append((k, pivot, row, shares))
            for i, share in shares.items():
                leak[i] = leak[i] + share * leak[k]
                mine = moves[i]
                for j, weight in row.items():
                    if j in mine:
                        mine[j] = mine[j] + share * weight
                    elif j != i:
                        mine[j] = share * weight
                        into[j].add(i)
            for j in row:
                into[j].remove(k)
            for i in shares.keys() | row.keys():
                depth[i] = max(depth[i], depth[k] + 1)
                heapq.heappush(queue, urgency(i))
            if len(left) % 64 == 0:
                Cost(20 * ar.product_cost(len(left) * updates, ar.height(pivot))).require(
                    f"{ar.name} elimination of {len(moves):,} states", "ask for floats"
                )
        self.core = sorted(left)
        if left:
            place = {k: i for i, k in enumerate(self.core)}
            self.solver = dense(
                [np.array([place[j] for j in moves[k]], int) for k in self.core],
                [ar.array(moves[k].values()) for k in self.core],
                ar.array(leak[k] for k in self.core),
            )

    def _solve_core(self, x: list[Scalar], left: bool) -> None:
        if self.core:
            solve = self.solver.solve_left if left else self.solver.solve
            for k, value in zip(
                self.core, solve(self.ar.array(x[k] for k in self.core)), strict=True
            ):
                x[k] = value

    def solve(self, b: Array) -> Array:
        x = b.tolist()
        for k, _, _, shares in self.steps:
            for i, share in shares.items():
                x[i] = x[i] + share * x[k]
        self._solve_core(x, left=False)
        for k, pivot, row, _ in reversed(self.steps):
            x[k] = sum((weight * x[j] for j, weight in row.items()), x[k]) / pivot
        return self.ar.array(x)

    def solve_left(self, b: Array) -> Array:
        x = b.tolist()
        for k, pivot, row, _ in self.steps:
            x[k] = x[k] / pivot
            for j, weight in row.items():
                x[j] = x[j] + x[k] * weight
        self._solve_core(x, left=True)
        for k, _, _, shares in reversed(self.steps):
            x[k] = sum((x[i] * share for i, share in shares.items()), x[k])
        return self.ar.array(x)
