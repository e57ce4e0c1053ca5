"""Putting the current script in the place of every generator, for the length of a block.

Methods are replaced on the classes, so that private generators are covered too. Sources of chance
that cannot be scripted (clocks, the system's entropy, other processes) still work, but tell the
script that it has lost track.
"""

from __future__ import annotations

import ctypes
import datetime
import gc
import operator
import os
import random
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial, wraps
from multiprocessing.connection import Connection
from multiprocessing.pool import Pool
from multiprocessing.queues import Queue
from types import BuiltinMethodType, ModuleType
from typing import Any
from uuid import UUID, uuid4

import numpy as np

from eaexact.jobs.copying import source_of
from eaexact.jobs.inputs import called_by_user
from eaexact.testing.intercept.generators import SPARES
from eaexact.testing.intercept.ids import Ids, watched_methods
from eaexact.testing.intercept.numpy_draws import STANDINS, distinct, searchsorted
from eaexact.testing.intercept.obstacles import COMPILES, REPEATS, Lost
from eaexact.testing.intercept.places import Place, here
from eaexact.testing.intercept.rebinding import rebind
from eaexact.testing.intercept.script import Script, Stop

_NO_DRAW = ("seed", "get_state", "set_state", "spawn", "bit_generator")
_PROCESS = "starts another process"
_system_bytes = os.urandom
_python_sample = random.Random.sample
# Work reaches another process through one of these methods.
_SENDERS = (
    (Pool, "_check_running"),
    (ProcessPoolExecutor, "submit"),
    (Connection, "send"),
    (Queue, "put"),
)
_CLOCKS = [
    name + unit
    for name in ("time", "monotonic", "perf_counter", "process_time")
    for unit in ("", "_ns")
]
Change = tuple[Any, str, Any]  # A class or a module, a name in it, and what takes its place.


def _lose(reason: str, drawn: Place | None = None) -> None:
    if script := Script.current:
        script.lose(reason, drawn)


def _ids() -> Ids | None:
    return Script.current.ids if Script.current else None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=partial(_lose, _PROCESS))


def _unfollowed(original: Any, reason: str) -> Any:
    """The same function, whose use makes the script lose track."""

    @wraps(original)
    def function(*args: Any, **named: Any) -> Any:
        _lose(reason)
        return original(*args, **named)

    return function


def _entropy(original: Any) -> Any:
    """The system's random bytes cannot be followed, but an id that is made of them is watched."""
    unfollowed = _unfollowed(original, "takes random bytes from the operating system")

    @wraps(original)
    def function(*args: Any, **named: Any) -> Any:
        ids = _ids()
        if ids and sys._getframe(1).f_code is uuid4.__code__:
            return ids.new()
        return unfollowed(*args, **named)

    return function


def _clock(original: Any) -> Any:
    """Libraries read the clock for their logs, so only the user's own code counts."""

    @wraps(original)
    def function(*args: Any, **named: Any) -> Any:
        if called_by_user():
            _lose("reads the clock")
        return original(*args, **named)

    return function


def _scripted(original: Any, standin: Callable[..., Any]) -> Any:
    """A method that calls `standin(script, self, ...)` while there is a script."""
    spares = set(map(id, SPARES.values()))

    @wraps(original)
    def method(self: Any, *args: Any, **named: Any) -> Any:
        script = Script.current
        if script is None or id(self) in spares:
            return original(self, *args, **named)
        if threading.get_ident() != script.thread:
            script.lose("draws in another thread")
            return original(self, *args, **named)
        script.count_draw()
        if not (script.lost or isinstance(self, random.SystemRandom)):
            generator = getattr(self, "_bit_generator", self)
            if script.sources.repeats(generator):
                script.lose(REPEATS)
        return standin(script, self, *args, **named)

    return method


@wraps(_python_sample)
def _sample(self: Any, population: Any, k: Any, **named: Any) -> Any:
    # Python's own would redraw repeats from a large population, in a loop without bound.
    plain = not named and isinstance(population, Sequence) and 0 <= k <= len(population)
    if not (Script.current and plain):
        return _python_sample(self, population, k, **named)
    return [population[place] for place in distinct(self._randbelow, len(population), k)]


def _numpy_standin(kind: Any, name: str) -> Callable[..., Any]:
    real = partial(getattr(kind, name), SPARES[kind])

    def standin(script: Script, _: Any, *args: Any, **named: Any) -> Any:
        if name in STANDINS:
            with suppress(Exception):  # Only an error of NumPy's own may reach the code.
                return STANDINS[name](script, real, *args, **named)
        result = real(*args, **named)
        script.lose(f"makes a draw with NumPy's {name}() that cannot be followed")
        return result

    return standin


def _generator_changes() -> Iterator[Change]:
    """Every other method of `random.Random` is written in terms of the three basic ones."""
    basics: dict[str, Any] = {
        "random": lambda script, _: script.uniform(),
        "getrandbits": lambda script, _, k: script.below(1 << operator.index(k)),
        "_randbelow": lambda script, _, n: script.below(n),
    }
    for kind in (random.Random, random.SystemRandom):
        for name, standin in basics.items():
            yield kind, name, _scripted(getattr(kind, name), standin)
    yield random.Random, "sample", _sample
    yield np.ndarray, "searchsorted", searchsorted
    for owner in SPARES:
        for name, method in vars(owner).items():
            if not name.startswith("_") and name not in _NO_DRAW:
                yield owner, name, _scripted(method, _numpy_standin(owner, name))
    bits = np.random.BitGenerator
    raw = "takes a NumPy generator's raw bits, as compiled code does"
    yield bits, "random_raw", _unfollowed(bits.random_raw, raw)
    for name in ("ctypes", "cffi"):
        yield bits, name, property(_unfollowed(vars(bits)[name].__get__, raw))
    # The seed of a new NumPy generator is no draw of the operator's.
    yield np.random.bit_generator, "randbits", lambda bits: int.from_bytes(_system_bytes(bits // 8))


def _outside_changes() -> Iterator[Change]:
    """The methods through which a call can reach another process, the date or an id's value."""
    yield subprocess.Popen, "__init__", _unfollowed(subprocess.Popen.__init__, _PROCESS)
    for sender, name in _SENDERS:
        yield sender, name, _unfollowed(getattr(sender, name), "hands work to another process")
    for name in ("now", "utcnow"):
        yield datetime.datetime, name, classmethod(_clock(vars(datetime.datetime)[name]))
    for name, method in watched_methods(_ids, _lose).items():
        yield UUID, name, method


_FIXED_CHANGES = [*_generator_changes(), *_outside_changes()]
_ENTROPY = {
    original: _entropy(original) for original in (os.urandom, getattr(os, "getrandom", os.urandom))
}
_TIMES = {getattr(time, name): _clock(getattr(time, name)) for name in _CLOCKS}


def _compiling(lock: Any) -> None:
    """Numba would take the scripted functions for the real ones, and remember them."""
    if Script.current:
        raise Stop(Lost(COMPILES, here()))
    type(lock).acquire(lock)


def _is_clock(thing: object) -> bool:
    return type(thing) is BuiltinMethodType and thing.__self__ is time and thing in _TIMES


def changes() -> list[Change]:
    """All that is to be replaced. Modules are searched, since they import functions by name."""
    found: list[Change] = []
    for module in list(sys.modules.values()):
        if type(module) is not ModuleType:
            continue
        space = vars(module)
        for name in ("urandom", "_urandom", "getrandom"):
            function = space.get(name)
            if type(function) is BuiltinMethodType and function in _ENTROPY:
                found.append((module, name, _ENTROPY[function]))
        if module is time or module.__name__ == "__main__" or source_of(module):
            found += [(module, name, _TIMES[f]) for name, f in space.items() if _is_clock(f)]
    if numba := sys.modules.get("numba.core.compiler_lock"):
        lock = numba.global_compiler_lock
        found.append((lock, "acquire", partial(_compiling, lock)))
    return _FIXED_CHANGES + found


def _replace(stack: ExitStack, owner: Any, name: str, new: Any) -> None:
    old = vars(owner).get(name)  # It is None if the owner inherits it.
    stack.callback(_assign, owner, name, old)
    _assign(owner, name, new)


def _assign(owner: Any, name: str, new: Any) -> None:
    if new is None:
        delattr(owner, name)
    elif owner in (*SPARES, np.random.BitGenerator, np.ndarray, datetime.datetime):
        # These types are compiled and refuse setattr, so the dict behind their proxy is changed.
        space = gc.get_referents(vars(owner))[0]
        _old = space[name]  # It must stay alive until the type's cache of methods is cleared.
        space[name] = new
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
    else:
        setattr(owner, name, new)


def install(stack: ExitStack, changes: Iterable[Change], anywhere: bool) -> None:
    """Make the changes until the stack unwinds. `anywhere` is that of `rebind`."""
    for change in changes:
        _replace(stack, *change)
    rebind(stack, anywhere)


def seed_new_generators(stack: ExitStack, seeds: random.Random) -> None:
    """Until the stack unwinds, a generator made without a seed gets one from `seeds`."""
    real_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, seeds.getrandbits(128) if a is None else a, version)

    _replace(stack, random.Random, "seed", seed)
    _replace(stack, np.random.bit_generator, "randbits", seeds.getrandbits)
