"""Workers of a Dask cluster, which need not share a disk with anyone."""

import logging
import queue
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rov_common.errors import InputError, RovError
from rov_common.io.output import write_files
from rov_sim.campaign.bundle import Bundle, program_digest
from rov_sim.campaign.workers.flying import fly_row

try:
    import distributed
except ImportError:
    raise InputError("--scheduler: needs Dask: pip install 'rov-survey[dask]'") from None

_CONNECT_TIMEOUT = 10.0  # s
_RECOUNT = 2.0  # s between counts of the workers
_RUNS_A_THREAD = 4  # in flight, to hide the round trip


class _WorkerBundle:
    """A bundle on a worker. Its files last until Dask drops it, at the end of the campaign."""

    def __init__(self, files: dict[str, bytes], program: str) -> None:
        self.bundle, self.program = Bundle(files), program

    def __reduce__(self) -> tuple[Any, ...]:
        return _WorkerBundle, (self.bundle.files, self.program)

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        scratch = TemporaryDirectory(dir=distributed.get_worker().local_directory)
        write_files(Path(scratch.name), {**self.bundle.files})
        return scratch

    def fly(self, index: int) -> bytes:
        if program_digest() != self.program:
            raise RovError("a worker has another version of ROV Survey than this machine")
        scratch = self._scratch  # held, in case another thread unpacks at the same time
        return fly_row(self.bundle, Path(scratch.name), index)


class Cluster:
    """An `Executor` that flies runs on the Dask cluster whose scheduler is at `address`."""

    def __init__(self, address: str, bundle: Bundle, warn: Callable[[str], None]) -> None:
        self._address, self._warn = address, warn
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            # A client that is given a malformed address raises, and then hangs the exit.
            distributed.comm.resolve_address(address)
            self._client = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"--scheduler {address}: cannot connect: {error}") from None
        self._name = f"rov-{uuid.uuid4().hex}"
        # A task and not scattered data, so that the scheduler can remake it if its holders die.
        self._worker_bundle = self._client.submit(
            _WorkerBundle, bundle.files, program_digest(), key=f"parcel-{self._name}"
        )
        self._flying: dict[distributed.Future, int] = {}
        self._ended: queue.SimpleQueue[distributed.Future] = queue.SimpleQueue()
        self._threads, self._counted, self._submitted = 1, -_RECOUNT, 0

    def has_room(self) -> bool:
        """Whether the cluster can take another run now."""
        return len(self._flying) < _RUNS_A_THREAD * self._threads

    def submit(self, index: int) -> None:
        """Start the run of this index on the cluster."""
        self._check_connection()
        self._submitted += 1
        key = f"run-{self._name}-{self._submitted}"
        future = self._client.submit(_WorkerBundle.fly, self._worker_bundle, index, key=key)
        self._flying[future] = index
        future.add_done_callback(self._ended.put)

    def collect(self, timeout: float) -> list[tuple[int, bytes | None]]:
        """Wait up to `timeout` s for a run. Gives its index and row, or None if its worker died."""
        self._check_connection()
        try:
            self._count_threads()
            return self._fetch(self._ended.get(timeout=timeout))
        except queue.Empty:
            return []
        except Exception as error:
            self._check_connection()
            raise RovError(f"--scheduler {self._address}: the cluster failed: {error}") from None

    def _fetch(self, future: distributed.Future) -> list[tuple[int, bytes | None]]:
        try:
            line = future.result(timeout=_RECOUNT)
        except distributed.KilledWorker:
            line = None
        except TimeoutError:  # its worker died holding the row, and Dask is flying it again
            future.add_done_callback(self._ended.put)
            return []
        return [(self._flying.pop(future), line)]

    def _count_threads(self) -> None:
        if time.monotonic() - self._counted >= _RECOUNT:
            threads = sum(self._client.nthreads().values())
            if self._threads and not threads:
                self._warn("The cluster has no workers. Waiting for one.")
            self._threads, self._counted = threads, time.monotonic()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise RovError(f"--scheduler {self._address}: the connection was lost")

    def close(self) -> None:
        """Disconnect from the cluster, abandoning the runs in progress."""
        with suppress(OSError):
            self._client.close(timeout=_CONNECT_TIMEOUT)
