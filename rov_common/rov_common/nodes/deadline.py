"""Ending a process that hangs in C while it holds the interpreter, with a status of our choice."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from time import CLOCK_MONOTONIC

_SIGEV_THREAD = 2


class _Event(ctypes.Structure):
    """Linux's `struct sigevent`, which is 64 bytes long."""

    _fields_ = (
        ("value", ctypes.c_long),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("rest", ctypes.c_byte * 48),
    )


@contextmanager
def exiting_after(seconds: int, status: int) -> Iterator[None]:
    """If the block is still running after so long, end the process at once with this status.

    No Python thread or signal handler could run, so a POSIX timer calls `_exit` itself.
    """
    libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    event = _Event(status, 0, _SIGEV_THREAD, ctypes.cast(libc._exit, ctypes.c_void_p))
    if libc.timer_create(CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer)):
        raise OSError("no timer could be made")
    libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, seconds, 0), None)
    try:
        yield
    finally:
        libc.timer_delete(timer)
