"""A walker for users' code, which may draw from elsewhere or keep a state of its own.

Python cannot prove a function pure. So all early paths and a share of the later ones are run
again, every generator in the process is watched, and reused laws are compared with fresh paths.
"""

from __future__ import annotations

import numbers
from collections.abc import Callable, Hashable, Mapping
from itertools import islice
from types import FrameType
from typing import Any

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.arithmetic.values import Expr, Value, sign
from eaexact.errors import InputError, LimitError
from eaexact.laws.closures import bulk, frozen
from eaexact.laws.law import Law
from eaexact.laws.paths import Unsteady, Walker, substep
from eaexact.laws.rng import Rng
from eaexact.laws.sources import Watch, seeks_entropy

EARLY, STRIDE = 500, 61  # of paths, rows and reused laws: all the early ones, then one in so many
SAMPLED_PATHS = 4  # that stand for a sub-step
TRIES = 3  # another thread may move a generator too, but hardly every time
_FOREIGN = "the step drew from `random`, `numpy.random` or the system: draw from its rng alone"


def _refuse_symbol_tests(frame: FrameType) -> None:
    """To Python, `p == 1` is false for a symbol: a formula would be wrong at that one value."""
    if frame.f_code is Expr.__eq__.__code__ and (caller := frame.f_back):
        value, other = frame.f_locals["self"], frame.f_locals["other"]
        ours = caller.f_globals.get("__name__", "").startswith("eaexact.")
        if not ours and isinstance(other, numbers.Real | Expr) and sign(value - other) is None:
            raise InputError(f"whether {value} == {other} depends on its symbols: give numbers")


class WaryWalker(Walker):
    def __init__(self, ar: Arithmetic, bindings: Mapping[str, Value] | None = None) -> None:
        super().__init__(ar, bindings)
        self._watch = Watch()
        self._rows = self._paths = self._reuses = 0
        self._samples: dict[Hashable, Any] = {}
        self._compared: set[Hashable] = set()  # in this row

    def row(self, run: Callable[[], Hashable]) -> Law:
        """The law of `run()`, unless there is a sign that it would be wrong."""
        self._rows += 1
        self._compared.clear()
        suspects: set[Any] = set()
        for attempt in range(TRIES):
            law = self._explained(run)
            moved = self._watch.moved()
            if not (suspects := suspects & moved if attempt else moved):
                return law
            self._laws.clear()
        raise Unsteady(_FOREIGN)

    def _explained(self, run: Callable[[], Hashable]) -> Law:
        try:
            return self.law(run, self._paths < EARLY)
        except AttributeError as error:
            if error.obj is not self:
                raise
            known = [name for name in vars(Rng) if not name.startswith("_")]
            raise InputError(
                f"an rng has no {error.name}: it has {', '.join(sorted(known))}. "
                "For `random() < p`, write coin(p)"
            ) from None
        except RecursionError:
            raise LimitError(
                "the step recurses too deep: to draw until a draw succeeds, use rng.redraw"
            ) from None

    def _check(self, run: Callable[[], Any], result: Any) -> None:
        self._paths += 1
        self.twice = self._paths < EARLY
        if self.twice or self._paths % STRIDE == 0:
            if self.twice:
                bulk(result, [])
            if seeks_entropy(lambda: self._repeat(run, result), _refuse_symbol_tests):
                raise Unsteady(_FOREIGN)

    def _law_of(self, key: tuple[Any, ...], name: Hashable) -> Law:
        if key[0] is not substep:
            return super()._law_of(key, name)
        if name not in self._laws:
            law = super()._law_of(key, name)
            self._samples[name] = self._sample(*key[1:])
            if tuple(map(frozen, key)) != name:
                raise Unsteady("a sub-step changed a variable outside it: return the change")
            return law
        self._reuses += 1
        fresh = self._rows < EARLY and name not in self._compared
        if fresh or self._reuses < EARLY or self._reuses % STRIDE == 0:
            self._compared.add(name)
            if self._sample(*key[1:]) != self._samples[name]:
                raise Unsteady(
                    "a sub-step behaved differently on the same arguments: pass it all that it "
                    "depends on, since its law is computed once for them"
                )
        return self._laws[name]

    def _sample(self, step: Callable[..., Any], *args: Any) -> list[Any]:
        with self._aside():
            paths = islice(self._walk(lambda: step(*args, self)), SAMPLED_PATHS)
            return [(result, [draw.name for draw in self._trail]) for result, _ in paths]
