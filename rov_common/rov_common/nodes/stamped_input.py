"""A topic whose messages go with each odometry."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from rov_common.nodes.messages import nanoseconds
from rov_common.nodes.qos import ACCEPTED


class StampedInput:
    """It keeps the newest `message`. If it is `awaited`, each stamp is to have one."""

    def __init__(
        self, node: Node, kind: Any, topic: str, awaited: bool, on_message: Callable[[], None]
    ) -> None:
        self.message: Any = None
        self.stamp, self._awaited, self._on_message = -1, awaited, on_message
        node.create_subscription(kind, topic, self._hear, ACCEPTED)

    def is_ready(self, stamp: int) -> bool:
        return self.stamp == stamp or not self._awaited

    def _hear(self, message: Any) -> None:
        self.message, self.stamp = message, nanoseconds(message.header.stamp)
        self._on_message()
