"""A node's side of arming: whether it may act, and saying that it is ready to."""

import math
from collections.abc import Callable

from rov_common.nodes.base import BaseNode
from rov_common.nodes.qos import RELIABLE
from rov_common.nodes.timeouts import CHECK_PERIOD, HEARTBEAT_PERIOD, HEARTBEAT_TIMEOUT
from rov_interfaces.msg import Arming, Readiness


class ArmingClient:
    """Follows the safety node's `arming` for one node, and publishes that node's `arming/ready`.

    A node that disarms itself reports that it is not ready, which makes the safety node disarm the
    vehicle. It may not act again until it has seen that, and then a new arm.

    Attributes:
        is_required: Whether the node has the parameter `arming`, or has heard a safety node.
        may_act: Whether the vehicle is armed, or arming is not required.
    """

    def __init__(
        self,
        node: BaseNode,
        role: str,
        on_disarm: Callable[[], None] = lambda: None,
        why_not_ready: Callable[[], str] = lambda: "",
    ) -> None:
        """`why_not_ready` gives any reason why the node cannot act, or an empty string."""
        self._node, self._role = node, role
        self._on_disarm, self._why_not_ready = on_disarm, why_not_ready
        self.is_required, self.may_act = False, True
        self._disarmed_because, self._heard_at = "it has only just started", -math.inf
        self._publisher = node.create_publisher(Readiness, "arming/ready", RELIABLE)
        node.create_subscription(Arming, "arming", self._on_arming, RELIABLE)
        if node.option("arming", False, "Act only while the safety node says armed."):
            self._require()

    def disarm(self, reason: str) -> None:
        """Stop this node from acting, if arming is required. A `reason` disarms the vehicle too."""
        if self.is_required and self.may_act:
            self.may_act, self._disarmed_because = False, reason
            self._on_disarm()

    def check_heartbeat(self) -> None:
        """Disarm if the safety node has been silent for too long, or this node has stalled."""
        if self.is_required and self._node.wall_clock.now() - self._heard_at > HEARTBEAT_TIMEOUT:
            self.disarm("it lost the safety node's heartbeat")

    def _require(self) -> None:
        self.is_required, self.may_act = True, False
        # A timer runs only once the node spins, by when it has compiled its laws.
        self._node.every(HEARTBEAT_PERIOD, self._publish)
        self._node.every(CHECK_PERIOD, self._check)

    def _on_arming(self, arming: Arming) -> None:
        if not self.is_required:
            self._require()
        self.check_heartbeat()
        self._heard_at = self._node.wall_clock.now()
        if arming.armed:
            self.may_act = not self._disarmed_because
        else:
            self.disarm("")
            self._disarmed_because = ""

    def _check(self) -> None:
        self.check_heartbeat()
        if self.may_act and (reason := self._why_not_ready()):
            self.disarm(reason)
            self._publish()

    def _publish(self) -> None:
        reason = self._disarmed_because or self._why_not_ready()
        self._publisher.publish(Readiness(node=self._role, reason=reason))
