"""What a model provides so that its rows can be cut to a band. See `bands` for the questions."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from eaexact.arithmetic.protocol import Arithmetic, Array


class Shape(NamedTuple):
    """A band keeps the moves from `below` states down to `above` states up."""

    below: int
    above: int
    work: float  # The products that it takes to build one row.
    whole: bool = False  # Whether nothing is dropped, so that no wider band exists.

    @property
    def width(self) -> int:
        return self.below + 1 + self.above


class Banded(ABC):
    """A chain on the states 0, 1, ..., as arrays with an entry for each state."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of states."""

    @abstractmethod
    def shape(self, ar: Arithmetic, bits: int) -> Shape | None:
        """A band that loses at most 2^-bits of each row, or None if `ar` can build none."""

    @abstractmethod
    def moves(self, ar: Arithmetic, bits: int, stays: bool) -> Array:
        """That band. At `[i, below + d]` it has at most the chance of a step from i to i + d.

        Each row sums to at least 1 - 2^-bits. Unless `stays`, less is promised: with the column
        d = 0 replaced by what the others leave over, a row is within 2^-bits of the true one in
        total variation.
        """

    @abstractmethod
    def start(self, ar: Arithmetic) -> tuple[Array, Array]:
        """The law of the first state, and a mask of where it is possible."""

    @abstractmethod
    def target(self, ar: Arithmetic) -> Array:
        """A mask of the targets."""

    @abstractmethod
    def fitness(self, ar: Arithmetic) -> tuple[Array, Array]:
        """The positive and the negative part of each state's fitness, neither with a sign."""

    def never_returns(self, ar: Arithmetic) -> bool:
        """Whether the whole chain is known never to return to a state that it has left."""
        return False

    def time_bits(self, ar: Arithmetic) -> int:
        """A guess at log2 of the longest mean time. A poor one costs time, and nothing else."""
        return 2 * self.size.bit_length() + 2
