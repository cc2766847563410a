"""The one place where the nodes read wall time and make timers, so that a test can replace it."""

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node


class WallClock:
    """This machine's time, which runs on while simulated time stands still."""

    def now(self) -> float:
        """Monotonic time from an arbitrary start, s."""
        return time.monotonic()

    def unix_ns(self) -> int:
        """Time since 1970, ns, as a real vehicle stamps its messages. It can be reset."""
        return time.time_ns()

    def create_timer(self, node: Node, seconds: float, callback: Callable[[], None]) -> None:
        """Have the node's executor call `callback` at this interval."""
        node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
