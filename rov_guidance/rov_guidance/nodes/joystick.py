"""`cmd_vel` as a pilot's sticks."""

import math
import time

from geometry_msgs.msg import Twist
from rclpy.node import Node

from rov_common.nodes.messages import STALE_AFTER, read_vector
from rov_common.nodes.qos import ACCEPTED
from rov_guidance.guidance.teleop import Sticks


class Joystick:
    def __init__(self, node: Node) -> None:
        self._sticks, self._heard_at = Sticks(), 0
        node.create_subscription(Twist, "cmd_vel", self._on_twist, ACCEPTED)

    @property
    def sticks(self) -> Sticks:
        """Idle once they have been silent, by the wall clock."""
        return self._sticks if time.monotonic_ns() - self._heard_at < STALE_AFTER else Sticks()

    def _on_twist(self, twist: Twist) -> None:
        sticks = Sticks(*read_vector(twist.linear), twist.angular.z)
        self._sticks = sticks if math.isfinite(sum(sticks)) else Sticks()
        self._heard_at = time.monotonic_ns()
