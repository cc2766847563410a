"""A topic whose messages go with each odometry."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from rov_common.nodes.messages import nanoseconds
from rov_common.nodes.qos import BEST_EFFORT


class StampedInput:
    """A subscription that keeps its newest `message` and that message's `stamp`, ns.

    If it is `awaited`, as in lockstep, every odometry has a message with the same stamp.
    """

    def __init__(
        self, node: Node, kind: Any, topic: str, awaited: bool, on_message: Callable[[], None]
    ) -> None:
        self.message: Any = None
        self.stamp, self._awaited, self._notify = -1, awaited, on_message
        node.create_subscription(kind, topic, self._on_message, BEST_EFFORT)

    def is_ready(self, stamp: int) -> bool:
        """Whether the odometry of `stamp`, ns, need not wait any longer for this topic."""
        return self.stamp == stamp or not self._awaited

    def _on_message(self, message: Any) -> None:
        self.message, self.stamp = message, nanoseconds(message.header.stamp)
        self._notify()
