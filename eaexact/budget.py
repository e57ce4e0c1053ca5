"""Limits on the work that one question may take, and reports of its progress.

Costs are estimated from sizes before the work starts, which makes refusals quick. Memory is
measured as well: wherever a question reports progress or states a cost, it is refused if it has
added more than the limit to the memory of the process.
"""

import gc
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, NamedTuple, TypeVar

from eaexact import unit_costs
from eaexact.errors import InputError, LimitError
from eaexact.progress_bar import BAR

R = TypeVar("R")

# Loading psutil takes about 10 ms, so the first look at memory waits until a question may have
# taken this share of the limit: by its estimates, or by its time at the quickest rate of growth.
UNSEEN_SHARE = 0.05


class Cost(NamedTuple):
    """An estimate of a step's time and memory, or a limit on them."""

    seconds: float = 0.0
    gigabytes: float = 0.0

    def fits(self) -> bool:
        limit = _limit.get()
        return self.seconds <= limit.seconds and self.gigabytes <= limit.gigabytes

    def require(self, what: str, cure: str = "", instead: Sequence[str] = ()) -> None:
        """Refuse `what` unless this cost is within the limits.

        `instead` names the arithmetics to suggest, "digits" or "floats". With no other cure, the
        refusal says to ask for them.
        """
        if self.fits():
            check_memory(what, now=self.gigabytes > _negligible())
            return
        limit = _limit.get()
        unit = "seconds" if self.gigabytes <= limit.gigabytes else "gigabytes"
        raise OverBudget(f"{what} would take", getattr(self, unit), unit, cure, instead)


class OverBudget(LimitError):
    """A refusal of work that would pass a limit, or has passed it.

    Attributes:
        unit: Which limit, "seconds" or "gigabytes".
        need: How much the work takes, in that unit.
        limit: How much it may take.
        instead: The arithmetics that the cure suggests.
    """

    def __init__(
        self, lead: str, need: float, unit: str, cure: str = "", instead: Sequence[str] = ()
    ) -> None:
        self.unit = unit
        self.need = need
        self.limit: float = getattr(_limit.get(), unit)
        self.instead = tuple(instead)
        if instead and not cure:
            cure = f"ask for {' or '.join(instead)}"
        short = {"seconds": "s", "gigabytes": "GB"}[unit]
        problem = f"{lead} {roughly(need)} {short}, past the limit of {self.limit:g} {short}"
        super().__init__(problem, self.cure_with(cure))

    def cure_with(self, advice: str = "") -> str:
        """The advice, or else to ask for less, and then how to raise the limit."""
        return (
            f"{advice or 'ask a smaller question'}, or raise the limit "
            f"(--max-{self.unit}, or eaexact.limits({self.unit}=...))"
        )


DEFAULT_LIMIT = Cost(seconds=600, gigabytes=8)
_limit = ContextVar("limit", default=DEFAULT_LIMIT)

Listener = Callable[[str, int, int], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def current_limit() -> Cost:
    return _limit.get()


@contextmanager
def limits(seconds: float | None = None, gigabytes: float | None = None) -> Iterator[None]:
    """Within the block, refuse a question that would take more than this.

    Args:
        seconds: The most time that a step may be estimated to take. It starts at 600.
        gigabytes: The most memory that a question may add. It starts at 8.

    >>> import eaexact as ea
    >>> with ea.limits(seconds=3600, gigabytes=20):
    ...     ea.BoltzmannTournament(size=4, classes=3).hitting_time().mean
    Fraction(192, 103)
    """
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


def at_most(seconds: float) -> AbstractContextManager[None]:
    """Within the block, the limit on time is so many seconds, unless it is less already."""
    return limits(min(seconds, current_limit().seconds))


def roughly(number: float) -> str:
    """An estimate in words.

    >>> roughly(53130.4), roughly(3.21e12)
    ('about 53,130', 'about 3.2e+12')
    """
    if number >= 1e300:
        return "over 1e300"
    return f"about {number:,.0f}" if 10 <= number < 1e9 else f"about {number:.2g}"


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Within the block, call `listener(what, done, total)` in place of drawing the bar."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def progress(what: str, done: int, total: int) -> None:
    """Show how far a stage of the work is, and check the memory. A total of 0 is unknown."""
    check_memory(what)
    if listener := _listener.get():
        listener(what, done, total)
    else:
        meter = _meter.get()
        BAR.report(what, done, total, meter.began if meter else None)


@contextmanager
def announced(what: str) -> Iterator[None]:
    """For a long step that cannot report as it goes: its name shows at once, until it ends."""
    progress(what, 0, 0)
    if not _listener.get():
        BAR.draw(what)
    try:
        yield
    finally:
        BAR.clear()


def _negligible() -> float:
    """The gigabytes that are too few to be worth measuring or collecting."""
    return UNSEEN_SHARE * _limit.get().gigabytes


class _Meter:
    """When a question began, and how far the process's memory has grown since the first look."""

    def __init__(self) -> None:
        self.began = time.perf_counter()
        self.next_look = self.began + _negligible() / unit_costs.GIGABYTES_PER_SECOND
        self.first_bytes: int | None = None
        self.last_gigabytes = 0.0

    def gigabytes(self) -> float:
        import psutil

        resident = psutil.Process().memory_info().rss
        if self.first_bytes is None:
            self.first_bytes = resident
        self.next_look = time.perf_counter() + unit_costs.SECONDS_BETWEEN_LOOKS
        self.last_gigabytes = (resident - self.first_bytes) / 1e9
        return self.last_gigabytes


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


def check_memory(what: str, now: bool = False) -> None:
    """Refuse if the question has outgrown the limit. This is cheap enough for an inner loop."""
    meter = _meter.get()
    if meter and (now or time.perf_counter() > meter.next_look):
        used = meter.gigabytes()
        if used > _limit.get().gigabytes:
            raise OverBudget(f"the work so far ({what.rstrip(',')}) has taken", used, "gigabytes")


def reserve(gigabytes: float, what: str, cure: str = "") -> None:
    """Refuse a step that cannot be stopped, unless it fits beside what the question holds."""
    meter = _meter.get()
    if meter and gigabytes > _negligible():
        gigabytes += max(meter.gigabytes(), 0)
    Cost(gigabytes=gigabytes).require(what, cure)


def metered(work: Callable[..., R], *args: Any) -> R:
    """Run `work(*args)` as one question, or as a part of the question that is running.

    It gets a copy of the context variables, so no interrupt can leave a limit changed.
    """
    return copy_context().run(_metered, work, args)


def _metered(work: Callable[..., R], args: tuple[Any, ...]) -> R:
    outer = _meter.get()
    meter = outer or _Meter()
    _meter.set(meter)
    try:
        return work(*args)
    except MemoryError as error:
        _release(error)
        raise LimitError("the machine ran out of memory", "ask a smaller question") from None
    except (LimitError, KeyboardInterrupt) as error:
        _release(error)
        raise
    finally:
        if not outer:
            BAR.end_question(meter.began)


def _release(error: BaseException) -> None:
    """Free what the stopped work built. A prompt keeps the last error, with all its frames."""
    traceback.clear_frames(error.__traceback__)
    meter = _meter.get()
    if meter and meter.last_gigabytes > _negligible():
        gc.collect()
        _return_free_memory()


def _return_free_memory() -> None:
    """FLINT and GNU's allocator keep what is freed, where the next question would use it unseen."""
    import ctypes

    from flint import ctx

    ctx.cleanup()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
