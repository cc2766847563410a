"""Worker processes on this machine.

The standard pools cannot serve: when one worker dies, they hang or fail every run in progress.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from rov_common.errors import RovError

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_MOST_FALSE_STARTS = 3  # for each worker, in a row
_MOST_ON_WINDOWS = 60  # workers; it cannot wait on many more pipes at once

Task = Callable[[int], bytes]


def core_count() -> int:
    """The number of CPU cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _end_with(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send(None)
        task: Task = pipe.recv()
        pipe.send(None)
        while True:
            pipe.send(task(pipe.recv()))


@contextmanager
def _as_workers_inherit() -> Iterator[None]:
    """One BLAS thread each, and Ctrl-C left to the parent from their first instruction."""
    unset = [name for name in _THREAD_COUNTS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        for name in unset:
            del os.environ[name]


class _Worker:
    """Asks for its task, says that it is ready, and then answers one index at a time."""

    def __init__(self) -> None:
        # Spawned on every system: a fork would inherit the threads, and the lock on the folder.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=[theirs], daemon=True)
        with _as_workers_inherit():
            self.process.start()
        theirs.close()
        self.has_task = self.is_ready = False
        self.index: int | None = None

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class LocalPool:
    """An `Executor` that flies runs in `size` local processes, and replaces any that die."""

    def __init__(self, task: Task, size: int) -> None:
        if sys.platform == "win32":
            size = min(size, _MOST_ON_WINDOWS)
        self._task = task
        self._workers = [_Worker() for _ in range(size)]
        self._false_starts = 0

    def _idle(self) -> Iterator[_Worker]:
        return (each for each in self._workers if each.is_ready and each.index is None)

    def has_room(self) -> bool:
        """Whether a worker is ready and idle."""
        return any(self._idle())

    def submit(self, index: int) -> None:
        """Give the run of this index to an idle worker."""
        worker = next(self._idle())
        worker.index = index
        with suppress(OSError):  # `collect` finds that it has died
            worker.pipe.send(index)

    def collect(self, timeout: float) -> list[tuple[int, bytes | None]]:
        """Wait up to `timeout` s for runs. Gives each one's index and row (None if it died)."""
        ended = []
        answered = wait([worker.pipe for worker in self._workers], timeout)
        for worker in [each for each in self._workers if each.pipe in answered]:
            try:
                line = self._receive(worker)
            except (EOFError, OSError):
                line = None
                self._replace(worker)
            if worker.index is not None:
                ended.append((worker.index, line))
                worker.index = None
        return ended

    def _receive(self, worker: _Worker) -> bytes | None:
        answer: bytes | None = worker.pipe.recv()
        if not worker.has_task:
            worker.pipe.send(self._task)
            worker.has_task = True
        elif not worker.is_ready:
            worker.is_ready, self._false_starts = True, 0
        return answer

    def _replace(self, worker: _Worker) -> None:
        worker.end()
        self._false_starts += not worker.is_ready
        if self._false_starts >= _MOST_FALSE_STARTS * len(self._workers):
            raise RovError("the worker processes die as they start; try fewer with --workers")
        self._workers[self._workers.index(worker)] = _Worker()

    def close(self) -> None:
        """Kill the workers, abandoning the runs in progress."""
        for worker in self._workers:
            worker.end()
