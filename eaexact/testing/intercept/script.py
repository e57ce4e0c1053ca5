"""What stands in for every generator during one run of someone else's code.

All that the code draws comes down to `below`, `weighted` and `uniform`. A script that cannot go on
raises nothing into the code, which might catch it. It notes why it has *lost* track, and draws
freely to the end of the run.
"""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from bisect import bisect
from itertools import accumulate
from typing import Any, TypeVar

from flint import fmpq

from eaexact.errors import LimitError
from eaexact.testing.intercept.generators import Generators, free_bits
from eaexact.testing.intercept.ids import Ids, Layout
from eaexact.testing.intercept.obstacles import Lost
from eaexact.testing.intercept.places import Place, here
from eaexact.testing.intercept.thresholds import read_number

Draw = TypeVar("Draw")

ENDLESS = 1_000_000  # A run with more draws is taken never to end.
_SPARE_BITS = 64  # With so many more bits than the modulus, a remainder is as good as uniform.


class Stop(BaseException):
    """Ends a run that must not go on. The code's own `except Exception` does not catch it."""

    def __init__(self, error: Exception) -> None:
        self.error = error  # It is raised once the code has been left.


class Script(ABC):
    current: Script | None = None  # This one belongs to the run in progress.
    sources: Generators  # The runner sets this before the run.

    def __init__(self, layout: Layout) -> None:
        self.thread = threading.get_ident()
        self.draws: list[Any] = []
        self.asked = 0  # These are calls of a generator, even if they could have only one outcome.
        self.ids = Ids(layout)
        self.lost: Lost | None = None
        self.cut = False  # Whether the rest of this path is left unexplored.
        self.rounded = False  # Whether a doubtful float was read.

    @abstractmethod
    def below(self, count: int) -> int:
        """Uniform on `range(count)`."""

    @abstractmethod
    def weighted(self, weights: tuple[int, ...]) -> int:
        """An index, in proportion to its weight."""

    @abstractmethod
    def uniform(self) -> Any:
        """Uniform on [0, 1): a float, or something that acts as one."""

    def coin(self, chance: fmpq) -> bool:
        """True with this probability. Only a script that leaves its uniforms open needs it."""
        raise NotImplementedError

    def check_width(self, outcomes: int) -> None:
        """Cut the path if one draw has more outcomes than there may be paths."""
        return

    def lose(self, reason: str, drawn: Place | None = None) -> None:
        """Note the first thing that cannot be followed, and where the draw for it was made.

        The run in progress hears of it too, if it is using a draw that this one left behind.
        """
        for script in (self, Script.current):
            if script is not None and script.lost is None:
                script.lost = Lost(reason, here(), drawn)

    def read(self, number: object) -> fmpq | None:
        value, doubtful = read_number(number)
        self.rounded |= doubtful
        return value

    def count_draw(self) -> None:
        """End a run that draws for ever, as one does that seeks a second member among one."""
        self.asked += 1
        if self.asked > ENDLESS or len(self.draws) > ENDLESS:
            problem = f"the call made {ENDLESS:,} draws and had not ended"
            raise Stop(LimitError(f"{problem} (at {here()})", "make sure that its loop can end"))

    def _note(self, draw: Draw) -> Draw:
        self.draws.append(draw)
        return draw

    def _free_below(self, count: int) -> int:
        return self._note(_free_integer(count))

    def _free_weighted(self, weights: tuple[int, ...]) -> int:
        ends = list(accumulate(weights))
        return self._note(bisect(ends, _free_integer(ends[-1])))

    def _free_uniform(self) -> float:
        return self._note(free_bits(53) / 2**53)


def _free_integer(count: int) -> int:
    return free_bits(count.bit_length() + _SPARE_BITS) % count
