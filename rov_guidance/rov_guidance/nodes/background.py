"""Planning beside the control loop, which a real vehicle cannot leave waiting."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from rov_common.nodes.base import BaseNode

Product = TypeVar("Product")


class BackgroundPlanner:
    """Runs a node's slow work on one other thread, in the order given."""

    def __init__(self, node: BaseNode) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._jobs: list[tuple[Future[Any], Callable[[Future[Any]], None]]] = []
        node.every(0.05, self._deliver)

    @property
    def is_busy(self) -> bool:
        """Whether any work has yet to be done and delivered."""
        return bool(self._jobs)

    def run(self, work: Callable[[], Product], then: Callable[[Future[Product]], None]) -> None:
        """Start `work` on the other thread, and pass its future to `then` on the node's own."""
        self._jobs.append((self._thread.submit(work), then))

    def _deliver(self) -> None:
        while self._jobs and self._jobs[0][0].done():
            job, then = self._jobs.pop(0)
            then(job)
