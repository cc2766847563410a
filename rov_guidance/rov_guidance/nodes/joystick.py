"""`cmd_vel` as a pilot's sticks."""

import math

from geometry_msgs.msg import Twist

from rov_common.nodes.base import BaseNode
from rov_common.nodes.messages import STALE_AFTER, read_vector
from rov_common.nodes.qos import BEST_EFFORT
from rov_guidance.guidance.teleop import Sticks


class Joystick:
    """A subscription to `cmd_vel`, read as a pilot's sticks."""

    def __init__(self, node: BaseNode) -> None:
        self._clock, self._sticks, self._heard_at = node.wall_clock, Sticks(), -math.inf
        node.create_subscription(Twist, "cmd_vel", self._on_twist, BEST_EFFORT)

    @property
    def sticks(self) -> Sticks:
        """The newest sticks, m/s and rad/s; idle after 0.5 s of wall time with no message."""
        return self._sticks if self._clock.now() - self._heard_at < STALE_AFTER / 1e9 else Sticks()

    def _on_twist(self, twist: Twist) -> None:
        sticks = Sticks(*read_vector(twist.linear), twist.angular.z)
        self._sticks = sticks if math.isfinite(sum(sticks)) else Sticks()
        self._heard_at = self._clock.now()
