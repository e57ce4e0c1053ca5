"""The escape rate from a band, for a chain that never returns to a state that it has left.

Each state is then a class of its own, and the rate is the least chance of leaving among those that
the start leads to. A band that loses 2^-bits of a row is off by no more than that in each chance.
"""

from __future__ import annotations

import numpy as np

from eaexact.arithmetic.protocol import Arithmetic, Array, Scalar
from eaexact.arithmetic.truncation import blurred, log2_above, negligible_bits
from eaexact.chains.bands import choice
from eaexact.chains.protocol import MarkovChain
from eaexact.linear.perron import span


def rate(ar: Arithmetic, model: MarkovChain) -> Scalar | None:
    """The escape rate, or None if no band can vouch for it."""
    banded = choice.banded_form(ar, model)
    if banded is None or not banded.never_returns(ar):
        return None
    waiting = ~banded.target(ar)
    seeds = banded.start(ar)[1] & waiting
    if not seeds.any():
        return None
    negligible = negligible_bits(ar) or 0
    spare = banded.time_bits(ar)
    while shape := choice.shape_of(ar, banded, negligible + spare):
        cost = choice.band_cost(ar, banded, shape, 0)
        if not (cost.fits() and choice.beats_whole_rows(ar, model, cost)):
            break
        moves = banded.moves(ar, negligible + spare, stays=False)
        moves[:, shape.below] = ar.zero
        leaving = moves.sum(axis=1)
        least = _least(ar, leaving[waiting])
        if least > 0 and log2_above(ar, ar.array([1 / least])) <= spare:
            # The start leads to no harder state than the hardest of all, and to no easier one
            # than the hardest to which the band leads.
            found = _least(ar, leaving[_reached(moves, shape.below, seeds, waiting)])
            if found > least:
                break
            enclosed = least if ar.native else least.union(found)
            return blurred(ar, enclosed, least / (ar.one * 2) ** negligible)
        if shape.whole:
            break
        spare *= 2
    return None


def _least(ar: Arithmetic, values: Array) -> Scalar:
    low, _ = span(ar, values)
    return low if ar.native else low.union(min(ball.upper() for ball in values))


def _reached(moves: Array, below: int, seeds: Array, waiting: Array) -> Array:
    """A mask of the waiting states to which the band's moves certainly lead from the seeds."""
    unseen = waiting & ~seeds
    queue = np.flatnonzero(seeds).tolist() if unseen.any() else []
    for state in queue:  # The list grows meanwhile.
        to = np.flatnonzero(moves[state] > 0) + state - below
        new = to[unseen[to]]
        unseen[new] = False
        queue += new.tolist()
    return waiting & ~unseen
