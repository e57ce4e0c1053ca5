"""Solves (I - Q)x = b without subtracting probabilities, in every arithmetic.

A square block is given by `moves`, the weights between its states, and `leak`, the weight of
leaving it. Its matrix is A = diag(leak + sum of moves) - moves, where the diagonal of `moves` is
ignored. A solver has `solve(b)` for A x = b, and `solve_left(b)` for x A = b.
"""
