"""Naming the node that is holding up lockstep."""

from collections.abc import Set
from functools import partial
from typing import Any

from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry

from rov_common.nodes.base import BaseNode
from rov_common.nodes.messages import nanoseconds
from rov_common.nodes.qos import BEST_EFFORT
from rov_common.roles import RECEIPT_SENDERS
from rov_interfaces.msg import Setpoint, ThrusterCommand

_TOPICS = {
    "odometry": Odometry,
    "setpoint": Setpoint,
    "wrench": WrenchStamped,
    "wrench/achieved": WrenchStamped,
    "thrusters/command": ThrusterCommand,
}
# Wall seconds of standstill.
_LISTEN_AFTER = 1.0
_COMPLAIN_AFTER = 3.0
_COMPLAIN_EVERY = 10.0


class Watchdog:
    """Logs which node is holding up lockstep. It subscribes only while time stands still."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._subscriptions: list[Any] = []
        self._heard: dict[str, int] = {}
        self._stamp, self._since, self._next_complaint = -1, 0.0, 0.0

    def check(self, stamp: int, awaited: Set[str], has_pending_fault: bool) -> None:
        """Warn if `stamp`, ns, has waited long for the `awaited` nodes. Call this regularly.

        `has_pending_fault` is whether the allocator has yet to hear of a fault.
        """
        now = self._node.wall_clock.now()
        if stamp != self._stamp or not awaited:
            self._stamp, self._since, self._next_complaint = stamp, now, now + _COMPLAIN_AFTER
            self._heard.clear()
            while self._subscriptions:
                self._node.destroy_subscription(self._subscriptions.pop())
        elif now - self._since > _LISTEN_AFTER and not self._subscriptions:
            self._subscriptions = [
                self._node.create_subscription(
                    kind, topic, partial(self._on_message, topic), BEST_EFFORT
                )
                for topic, kind in _TOPICS.items()
            ]
        elif now > self._next_complaint:
            self._next_complaint = now + _COMPLAIN_EVERY
            causes = [f"{name} (no receipt)" for name in sorted(awaited & RECEIPT_SENDERS)]
            if awaited - RECEIPT_SENDERS:
                causes.insert(0, self._broken_link(has_pending_fault))
            self._node.get_logger().warning(
                f"Waiting at {stamp / 1e9:.2f} s for {', '.join(causes)}."
            )

    def _on_message(self, topic: str, message: Any) -> None:
        self._heard[topic] = nanoseconds(message.header.stamp)

    def _broken_link(self, has_pending_fault: bool) -> str:
        """The node after the furthest point that this stamp has reached."""
        heard = self._heard
        if heard.get("odometry") != self._stamp:
            node, topic = (
                ("allocator", "thrusters/set_health")
                if has_pending_fault
                else ("estimator", "odometry")
            )
        elif heard.get("wrench") == self._stamp:
            node, topic = "allocator", "thrusters/command"
        elif heard.get("setpoint") != self._stamp:
            node, topic = "guidance", "setpoint"
        elif 0 <= heard.get("wrench", -1) < self._stamp and "wrench/achieved" not in heard:
            node, topic = "allocator", "wrench/achieved"
        else:
            node, topic = "controller", "wrench"
        if topic in heard:
            return f"{node} ('{topic}' is stamped {heard[topic] / 1e9:.2f} s, not as the odometry)"
        return f"{node} (nothing on '{topic}')"
