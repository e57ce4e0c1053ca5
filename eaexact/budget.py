"""Limits on the work that one question may take, and reports of its progress.

Costs are estimated from sizes before the work starts, never measured, so the same question is
answered or refused alike on every machine.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from eaexact.errors import InputError, LimitError


class Cost(NamedTuple):
    seconds: float = 0.0
    gigabytes: float = 0.0

    def fits(self) -> bool:
        limit = _limit.get()
        return self.seconds <= limit.seconds and self.gigabytes <= limit.gigabytes

    def require(self, what: str, cure: str = "") -> None:
        """Refuse `what` unless this cost is within the limits."""
        if self.fits():
            return
        limit = _limit.get()
        if self.gigabytes <= limit.gigabytes:
            need, have, unit, option = self.seconds, limit.seconds, "s", "seconds"
        else:
            need, have, unit, option = self.gigabytes, limit.gigabytes, "GB", "gigabytes"
        raise LimitError(
            f"{what} would take {roughly(need)} {unit}, past the limit of {have:g} {unit}: "
            f"{cure or 'ask a smaller question'}, or raise the limit "
            f"(--max-{option}, or eaexact.limits({option}=...))"
        )


DEFAULT_LIMIT = Cost(seconds=600, gigabytes=8)
_limit = ContextVar("limit", default=DEFAULT_LIMIT)

Listener = Callable[[str, int, int], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def current_limit() -> Cost:
    return _limit.get()


@contextmanager
def limits(seconds: float | None = None, gigabytes: float | None = None) -> Iterator[None]:
    """Within the block, refuse work estimated to take more than this."""
    old = _limit.get()
    new = Cost(
        old.seconds if seconds is None else seconds,
        old.gigabytes if gigabytes is None else gigabytes,
    )
    if not all(part > 0 for part in new):
        raise InputError(f"limits must be positive, not {new.seconds} s and {new.gigabytes} GB")
    token = _limit.set(new)
    try:
        yield
    finally:
        _limit.reset(token)


def roughly(number: float) -> str:
    if number >= 1e300:
        return "over 1e300"
    return f"about {number:,.0f}" if 10 <= number < 1e9 else f"about {number:.2g}"


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Within the block, call `listener(what, done, total)` as long jobs advance."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def progress(what: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(what, done, total)
