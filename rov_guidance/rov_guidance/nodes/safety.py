"""`odometry` in; the service `arm`, and the heartbeat `arming`, out."""

from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from std_srvs.srv import SetBool

from rov_common.nodes.base import MissionNode
from rov_common.nodes.messages import has_leapt, is_finite, is_late, nanoseconds, read_motion
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import BEST_EFFORT, LATCHED, RELIABLE
from rov_common.nodes.timeouts import CHECK_PERIOD, HEARTBEAT_PERIOD, HEARTBEAT_TIMEOUT
from rov_common.outcome import Outcome
from rov_common.roles import VEHICLE_ROLES
from rov_guidance.nodes.status import read_outcome
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup
from rov_interfaces.msg import Arming, Readiness, Route, Status

# Coverage gives no command and can be busy with a large grid, so it only has to have started.
_NEEDED_THROUGHOUT = VEHICLE_ROLES - {"coverage"}


class SafetyNode(MissionNode[SurveySettings]):
    """Arms a real vehicle on request, and disarms it if its odometry or one of its nodes fails."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("safety", SurveySettings, **parameters)
        self._interlock = Setup(self.settings).only_dive().build_interlock()
        self._roles = sorted(VEHICLE_ROLES - self.without)
        #: The wall time at which each node last spoke, and why it was not ready.
        self._readiness: dict[str, tuple[float, str]] = {}
        self._stamp, self._ending = -1, ""
        self._armings = self.create_publisher(Arming, "arming", RELIABLE)
        self.create_subscription(Odometry, "odometry", self._on_odometry, BEST_EFFORT)
        self.create_subscription(Readiness, "arming/ready", self._on_ready, BEST_EFFORT)
        self.create_subscription(Route, "survey/route", self._on_route, LATCHED)
        self.create_subscription(Status, "survey/status", self._on_status, LATCHED)
        self.create_service(SetBool, "arm", self._on_arm)
        self.every(CHECK_PERIOD, self._disarm_on_fault)
        self.every(HEARTBEAT_PERIOD, self._publish)
        self.get_logger().info("Disarmed. Call the service arm to start.")

    def close(self) -> None:
        """Disarm the vehicle."""
        self._disarm("The safety node has stopped.")

    def _on_odometry(self, odometry: Odometry) -> None:
        """A stamp that stands still, or is a little out of order, counts as no odometry."""
        stamp, motion, fault = nanoseconds(odometry.header.stamp), read_motion(odometry), ""
        if has_leapt(self._stamp, stamp):
            fault = "The odometry's clock leapt."
        elif stamp <= self._stamp and is_finite(motion):
            return
        if is_late(stamp, self.wall_clock.unix_ns()):
            fault = "The odometry is stale: its stamp is over 0.5 s behind this machine's clock."
        self._stamp = stamp
        self._interlock.update(motion, self.wall_clock.now(), fault)
        self._disarm_on_fault()

    def _on_ready(self, readiness: Readiness) -> None:
        if readiness.node in self._roles:
            self._readiness[readiness.node] = self.wall_clock.now(), readiness.reason
            self._disarm_on_fault()

    def _on_route(self, route: Route) -> None:
        points = np.column_stack([route.x, route.y]) if len(route.x) == len(route.y) else ()
        if len(points) and np.isfinite(points).all():
            self._interlock.allow_route(np.asarray(points))

    def _on_status(self, status: Status) -> None:
        if read_outcome(status) in (None, Outcome.COMPLETED):
            self._ending = ""
        else:
            self._ending = f"The survey has ended as {status.outcome}."
            self._disarm_on_fault()

    def _why_not_ready(self, role: str, now: float) -> str:
        if role not in self._readiness:
            return "it is starting"
        if role not in _NEEDED_THROUGHOUT:
            return ""
        heard_at, reason = self._readiness[role]
        return "it is silent" if now - heard_at > HEARTBEAT_TIMEOUT else reason

    def _fault(self) -> str:
        now = self.wall_clock.now()
        unready = [
            f"{role} ({reason})"
            for role in self._roles
            if (reason := self._why_not_ready(role, now))
        ]
        waiting = f"Not ready: {', '.join(unready)}." if unready else ""
        return self._interlock.fault(now) or self._ending or waiting

    def _disarm_on_fault(self) -> None:
        if self._interlock.is_armed and (fault := self._fault()):
            self._disarm(fault)

    def _disarm(self, reason: str) -> None:
        was_armed = self._interlock.is_armed
        self._interlock.disarm(reason)
        self._publish()
        if was_armed:
            self.get_logger().warning(f"Disarmed. {reason}")

    def _publish(self) -> None:
        self._armings.publish(Arming(armed=self._interlock.is_armed, reason=self._interlock.reason))

    def _on_arm(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        refusal = self._fault() if request.data else "An operator disarmed it."
        if refusal:
            self._disarm(refusal)
        else:
            self._interlock.arm()
            self._publish()
            self.get_logger().info("Armed.")
        response.success = self._interlock.is_armed == request.data
        response.message = refusal or "Armed."
        return response


def main() -> None:
    """Run the safety node."""
    run_node(SafetyNode)
