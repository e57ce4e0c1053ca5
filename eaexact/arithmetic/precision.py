"""The one place that touches FLINT's precision, which all threads share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_lock = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at this precision, one thread at a time, and put the old one back."""
    with _lock:
        old, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = old
