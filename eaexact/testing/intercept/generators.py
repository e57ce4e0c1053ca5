"""The real generators of the process: watched, seeded, and put back as they were."""

from __future__ import annotations

import ctypes
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from operator import attrgetter
from typing import Any

import numpy as np

from eaexact.paths.purity.generators import fingerprint, generators

Generator = Any  # A `random.Random`, or one of NumPy's bit generators.

# These are ours, and are never scripted. A script that has lost track draws from the first, and
# NumPy's true methods are called on the others.
FREE = random.Random(0)
SPARES = {
    np.random.Generator: np.random.default_rng(0),
    np.random.RandomState: np.random.RandomState(0),
}
# These are saved before their classes are patched.
_bits = random.Random.getrandbits
_seed = random.Random.seed
_raw = np.random.BitGenerator.random_raw
_C_STATE_BYTES = 128  # This is the size of glibc's default state.


def free_bits(count: int) -> int:
    """So many random bits, which no script or watch sees."""
    return _bits(FREE, count)


def _state(generator: Generator) -> Any:
    if isinstance(generator, random.Random):
        return fingerprint(generator), getattr(generator, "gauss_next", None)
    return generator.state


def _set_state(generator: Generator, state: Any) -> None:
    if isinstance(generator, random.Random):
        super(random.Random, generator).setstate(state[0])
        vars(generator)["gauss_next"] = state[1]
    else:
        generator.state = state


def _words(generator: Generator, count: int) -> int | bytes:
    """Draw `count` words of at least 64 bits. Taken at once or one by one, they leave one state."""
    if isinstance(generator, random.Random):
        return _bits(generator, 64 * count)
    return _raw(generator, 2 * count).tobytes()


class Generators:
    """Every generator that is alive now.

    Each scripted draw also takes one word, of 64 or more real random bits, from the generator that
    was asked. A word that comes twice shows a generator that is seeded, reset or copied, whose
    draws are not independent.
    A generator that moved by more than those words was drawn from behind the script's back.
    """

    def __init__(self) -> None:
        own = [FREE, *map(attrgetter("_bit_generator"), SPARES.values())]
        self.live = [g for g in generators() if not any(g is other for other in own)]
        self.taken: Counter[int] = Counter()  # This counts words by the generator's id.
        self.words: set[int | bytes] = set()  # These came since the present path began.
        self._known = set(map(id, self.live))
        self._states: list[Any] = []
        self._compiled: dict[str, Callable[[], bool]] = {}

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Whatever happens in the block, every generator is as it was afterwards."""
        self._states = list(map(_state, self.live))
        legacy = np.random.get_state(legacy=False)  # It also holds a waiting normal draw.
        self.taken.clear()
        try:
            with ExitStack() as stack:
                self._compiled = {"the C library's rand()": stack.enter_context(_c_library())}
                self._compiled["Numba's generator"] = stack.enter_context(_numba())
                yield
        finally:
            for generator, state in zip(self.live, self._states, strict=True):
                _set_state(generator, state)
            np.random.set_state(legacy)

    def begin_path(self) -> None:
        """Forget the words of earlier paths, since only a repeat within one call is a fault."""
        self.words.clear()

    def repeats(self, generator: Generator) -> bool:
        """Take a word from the generator, and tell whether that has come before on this path."""
        if id(generator) in self._known:
            self.taken[id(generator)] += 1
        word = _words(generator, 1)
        repeated = word in self.words
        self.words.add(word)
        return repeated

    def moved(self) -> list[Generator]:
        """Those that were drawn from unscripted, or seeded. All are left as if they were not."""
        found = []
        for generator, state in zip(self.live, self._states, strict=True):
            now = fingerprint(generator)
            _set_state(generator, state)
            if count := self.taken[id(generator)]:
                _words(generator, count)
            if fingerprint(generator) != now:
                found.append(generator)
        return found

    def moved_in_compiled_code(self) -> list[str]:
        return [name for name, moved in self._compiled.items() if moved()]

    def seed(self, seeds: random.Random) -> None:
        """Seed the global generators, and the private ones that have moved. Those that were alike
        stay alike."""
        given: list[tuple[Any, int]] = []
        shared: list[Any] = [random._inst, np.random.get_bit_generator()]  # type: ignore[attr-defined]
        private = [g for g in self.moved() if not any(g is other for other in shared)]
        for generator in shared + sorted(private, key=lambda g: type(g).__name__):
            old = fingerprint(generator)
            fresh = _bits(seeds, 64)
            number = next((earlier for state, earlier in given if state == old), fresh)
            given.append((old, number))
            if isinstance(generator, random.Random):
                _seed(generator, number)
            else:
                generator.state = type(generator)(number).state
        # NumPy's global functions make normal draws in pairs, and one may still be waiting.
        np.random.set_state({**np.random.get_state(legacy=False), "has_gauss": 0})


@contextmanager
def _c_library() -> Iterator[Callable[[], bool]]:
    """Lends the C library another state, and yields a test of whether that was drawn from.

    In glibc, rand() shares its state with random().
    """
    if sys.platform != "linux":
        yield lambda: False
        return
    library = ctypes.CDLL(None)
    state = ctypes.create_string_buffer(_C_STATE_BYTES)
    library.initstate.restype = ctypes.c_void_p
    old = library.initstate(20_240_229, state, ctypes.c_size_t(_C_STATE_BYTES))
    before = state.raw
    try:
        yield lambda: state.raw != before
    finally:
        library.setstate(ctypes.c_void_p(old))


@contextmanager
def _numba() -> Iterator[Callable[[], bool]]:
    """Yields a test of whether Numba's two generators have moved, and then puts them back."""
    helpers = sys.modules.get("numba._helperlib")
    if helpers is None:
        yield lambda: "numba" in sys.modules  # If the call imports it, nothing can be ruled out.
        return
    places = [helpers.rnd_get_py_state_ptr(), helpers.rnd_get_np_state_ptr()]
    before = list(map(helpers.rnd_get_state, places))
    try:
        yield lambda: list(map(helpers.rnd_get_state, places)) != before
    finally:
        for place, state in zip(places, before, strict=True):
            helpers.rnd_set_state(place, state)
