"""Turning Ctrl-C into a request, so that a run stops between cycles with its results whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Yield an event. Within the block, a signal to stop only sets it."""
    requested = threading.Event()
    previous = {each: signal.signal(each, lambda *_: requested.set()) for each in _SIGNALS}
    try:
        yield requested
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
