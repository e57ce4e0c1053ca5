"""Noticing that code has drawn from a real generator, where it should have used its rng."""

import gc
import os
import random
import sys
from collections.abc import Callable
from itertools import compress, repeat
from types import FrameType
from typing import Any


def generators() -> list[Any]:
    """Every live generator of the `random` module and of NumPy, global or private."""
    kinds: tuple[type, ...] = (random.Random,)
    if numpy_random := sys.modules.get("numpy.random"):
        kinds += (numpy_random.BitGenerator,)
    things = gc.get_objects()
    found = compress(things, map(issubclass, map(type, things), repeat(kinds)))
    return [thing for thing in found if not isinstance(thing, random.SystemRandom)]


def fingerprint(generator: Any) -> Any:
    """Something that changes whenever the generator is drawn from."""
    if isinstance(generator, random.Random):
        return super(random.Random, generator).getstate()  # a subclass may refuse to tell
    state = generator.state
    inner = [v.tobytes() if hasattr(v, "tobytes") else v for v in state["state"].values()]
    return inner, state.get("has_uint32"), state.get("buffer_pos")


class Watch:
    """Tells which generators have moved since it last looked."""

    def __init__(self) -> None:
        self._states: dict[Any, Any] = {}
        self._with_numpy: bool | None = None
        self.moved()

    def moved(self) -> set[Any]:
        """A generator that is new to it counts as moved."""
        before = known = self._states
        if self._with_numpy != (loaded := "numpy.random" in sys.modules):
            self._with_numpy, known = loaded, dict.fromkeys(generators())
        self._states = after = {generator: fingerprint(generator) for generator in known}
        return {generator for generator in after if after[generator] != before.get(generator)}


def seeks_entropy(run: Callable[[], Any], on_call: Callable[[FrameType], None]) -> bool:
    """Whether the call reads the system's entropy, as `secrets` and every unseeded generator do.

    `on_call` sees the frame of each Python function that is entered meanwhile.
    """
    found = False

    def listen(frame: FrameType, event: str, function: Any) -> None:
        nonlocal found
        if event == "c_call":
            found = found or function is os.urandom
        elif event == "call":
            on_call(frame)
            if frame.f_code is random.Random.seed.__code__:
                found = found or frame.f_locals["a"] is None

    if sys.getprofile():  # a profiler is at work, and could not be put back
        run()
        return False
    sys.setprofile(listen)
    try:
        run()
    finally:
        sys.setprofile(None)
    return found
