"""A node's side of arming: whether it may act, and saying that it is ready to."""

import time
from collections.abc import Callable

from rov_common.nodes.base import BaseNode
from rov_common.nodes.qos import OFFERED
from rov_interfaces.msg import Arming, Readiness

#: Wall seconds between heartbeats, and of silence after which the other side counts as gone.
BEAT, SILENCE = 0.05, 0.4
#: The same for the control loop, which outlasts three lost messages at 10 Hz.
LONGEST_GAP = 0.43


class ArmingClient:
    """Always granted, unless the node has the parameter `arming` or hears a safety node.

    A permit that lapses is not granted again until the vehicle has been seen disarmed. Meanwhile
    the node says that it is not ready, which makes the safety node disarm.
    """

    def __init__(
        self,
        node: BaseNode,
        role: str,
        on_loss: Callable[[], None] = lambda: None,
        objection: Callable[[], str] = str,
    ) -> None:
        """`objection` gives any reason why the node cannot act."""
        self._node, self._role, self._on_loss, self._objection = node, role, on_loss, objection
        self.is_needed, self.is_granted = False, True
        self._lapse, self._heard_at = "it has only just started", 0.0
        self._readies = node.create_publisher(Readiness, "arming/ready", OFFERED)
        node.create_subscription(Arming, "arming", self._on_arming, OFFERED)
        if node.option("arming", False, "Act only while the safety node says armed."):
            self._begin()

    def revoke(self, reason: str) -> None:
        if self.is_needed and self.is_granted:
            self.is_granted, self._lapse = False, reason
            self._on_loss()

    def _begin(self) -> None:
        self.is_needed, self.is_granted = True, False
        self._node.every(BEAT, self._beat)

    def _on_arming(self, arming: Arming) -> None:
        if not self.is_needed:
            self._begin()
        self._check_silence()
        self._heard_at = time.monotonic()
        if arming.armed:
            self.is_granted = not self._lapse
        else:
            self.revoke("")
            self._lapse = ""

    def _check_silence(self) -> None:
        if time.monotonic() - self._heard_at > SILENCE:
            self.revoke("it lost the safety node's heartbeat")

    def _beat(self) -> None:
        """A timer runs only once the node spins, by when it has compiled its laws."""
        self._check_silence()
        if objection := self._objection():
            self.revoke(objection)
        self._readies.publish(Readiness(node=self._role, reason=self._lapse or objection))
