"""Noticing that code has drawn from a real generator, where it should have used its rng."""

import gc
import random
import sys
from typing import Any

from eaexact.errors import InputError


def generators() -> list[Any]:
    """Every live generator of the `random` module and of NumPy, global or private."""
    kinds: tuple[type, ...] = (random.Random,)
    if numpy_random := sys.modules.get("numpy.random"):
        kinds += (numpy_random.BitGenerator,)
    found = [thing for thing in gc.get_objects() if issubclass(type(thing), kinds)]
    return [thing for thing in found if not isinstance(thing, random.SystemRandom)]


def fingerprint(generator: Any) -> Any:
    """Something that changes whenever the generator is drawn from."""
    if isinstance(generator, random.Random):
        return generator.getstate()
    state = generator.state
    inner = [v.tobytes() if hasattr(v, "tobytes") else v for v in state["state"].values()]
    return inner, state.get("has_uint32"), state.get("buffer_pos")


class Watch:
    """A reusable `with` block that refuses if any generator alive at its creation moved."""

    def __init__(self) -> None:
        self.generators = generators()
        self.before: list[Any] = []

    def __enter__(self) -> None:
        self.before = list(map(fingerprint, self.generators))

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind is None and self.before != list(map(fingerprint, self.generators)):
            raise InputError(
                "the step drew from `random` or `numpy.random`: draw from its rng argument alone"
            )
