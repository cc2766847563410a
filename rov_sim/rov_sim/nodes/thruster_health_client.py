"""Telling the allocator of the faults that it is to know of."""

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.task import Future

from rov_interfaces.srv import SetThrusterHealth

_RETRY = 2.0  # wall seconds to wait for an answer before asking again


class ThrusterHealthClient:
    """It uses the service that an operator would, so the allocator never reads the timeline."""

    def __init__(self, node: Node, on_told: Callable[[], None]) -> None:
        self._client = node.create_client(SetThrusterHealth, "thrusters/set_health")
        self._on_told, self._asked_at = on_told, -_RETRY
        #: The health of each thruster that the allocator has yet to hear of.
        self.news: dict[str, float] = {}

    def tell(self) -> None:
        """Call this again and again while there is news."""
        is_waiting = time.monotonic() - self._asked_at < _RETRY
        if is_waiting or not self.news or not self._client.service_is_ready():
            return
        name, health = next(iter(self.news.items()))

        def on_answer(_: Future) -> None:
            if self.news.get(name) == health:
                del self.news[name]
                self._asked_at = -_RETRY
                self.tell()
                self._on_told()

        self._asked_at = time.monotonic()
        request = SetThrusterHealth.Request(name=name, health=health)
        self._client.call_async(request).add_done_callback(on_answer)
