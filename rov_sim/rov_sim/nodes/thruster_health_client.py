"""Telling the allocator of the faults that it is to know of."""

import math
from collections.abc import Callable

from rclpy.task import Future

from rov_common.nodes.base import BaseNode
from rov_interfaces.srv import SetThrusterHealth

_RETRY = 2.0  # wall seconds to wait for an answer before asking again


class ThrusterHealthClient:
    """Passes known faults to the allocator by `thrusters/set_health`, as an operator would."""

    def __init__(self, node: BaseNode, on_sent: Callable[[], None]) -> None:
        self._client = node.create_client(SetThrusterHealth, "thrusters/set_health")
        self._clock, self._on_sent, self._asked_at = node.wall_clock, on_sent, -math.inf
        #: The health of each thruster that the allocator has yet to hear of.
        self.pending: dict[str, float] = {}

    def send(self) -> None:
        """Send the next `pending` health, unless a call is under way. Call this regularly."""
        is_waiting = self._clock.now() - self._asked_at < _RETRY
        if is_waiting or not self.pending or not self._client.service_is_ready():
            return
        name, health = next(iter(self.pending.items()))

        def on_answer(_: Future) -> None:
            if self.pending.get(name) == health:
                del self.pending[name]
                self._asked_at = -math.inf
                self.send()
                self._on_sent()

        self._asked_at = self._clock.now()
        request = SetThrusterHealth.Request(name=name, health=health)
        self._client.call_async(request).add_done_callback(on_answer)
