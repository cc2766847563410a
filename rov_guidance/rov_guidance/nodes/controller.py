"""`odometry`, `setpoint` and `wrench/achieved` in; `wrench` and `current/estimate` out."""

import math
from operator import attrgetter
from typing import Any

from geometry_msgs.msg import Vector3Stamped, WrenchStamped

from rov_common.compiled import specialised
from rov_common.frames import AT_REST, NO_WRENCH, Motion
from rov_common.nodes import messages
from rov_common.nodes.arming_client import ArmingClient
from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_common.nodes.timeouts import INPUT_TIMEOUT
from rov_common.nodes.tunables import TunableParameters
from rov_guidance.control.control import Controller, ControlState, Gains, control, handed_over
from rov_guidance.guidance.los import Setpoint
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup
from rov_interfaces.msg import Setpoint as SetpointMessage

_SETPOINT_FIELDS = attrgetter(*Setpoint._fields)


class ControllerNode(OdometryFollower[SurveySettings]):
    """Answers each odometry with the body wrench that steers the vehicle to its setpoint."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("controller", SurveySettings, **parameters)
        self._tuning = Setup(self.settings).tuning
        gains = self.settings.controller.unchecked_copy(**self._tuning.gains._asdict())
        self._gains = TunableParameters(self, "controller.", gains, self._retune)
        self._arming = ArmingClient(self, "controller", self._reset, self._why_not_ready)
        self._setpoint_heard_at = -math.inf
        self._controller, self._state = self._build_controller(), ControlState()
        self._motion = AT_REST
        self._setpoint, self._achieved = Setpoint(), NO_WRENCH
        self._inputs = self._motion, self._setpoint  # of the last answer
        self._setpoint_stamp = self._achieved_stamp = self._answered_stamp = -1
        self._control = specialised(
            control, self._controller, self._state, *self._inputs, self._achieved, 0.0
        )

        self._wrench = messages.body_wrench()
        self._wrenches = self.create_publisher(WrenchStamped, "wrench", RELIABLE)
        self._currents = self.create_publisher(Vector3Stamped, "current/estimate", RELIABLE)
        self.create_subscription(SetpointMessage, "setpoint", self._on_setpoint, BEST_EFFORT)
        self.create_subscription(WrenchStamped, "wrench/achieved", self._on_achieved, BEST_EFFORT)
        self.every(0.2, self._publish_current)

    def _build_controller(self) -> Controller:
        return self._tuning.controller(Gains(**self._gains.values.model_dump()))

    def _retune(self) -> None:
        old, self._controller = self._controller, self._build_controller()
        if self._answered_stamp >= 0:
            self._state = handed_over(old, self._controller, self._state, *self._inputs)

    def _reset(self) -> None:
        """Forget integrals and estimates."""
        self._state, self._answered_stamp = ControlState(), -1

    def _why_not_ready(self) -> str:
        if self.wall_clock.now() - self._setpoint_heard_at > INPUT_TIMEOUT:
            return "no setpoint is coming"
        return ""

    def on_motion(self, motion: Motion) -> None:
        """Keep the motion, and publish a wrench once the other inputs allow it."""
        self._motion = motion
        self._answer_if_ready()

    def on_repeat(self) -> None:
        """Publish the last wrench again."""
        # If that was for the stamp before, it draws the achieved wrench that went missing.
        if self._answered_stamp >= 0:
            self._wrenches.publish(self._wrench)

    def _on_setpoint(self, message: SetpointMessage) -> None:
        setpoint = Setpoint._make(_SETPOINT_FIELDS(message))
        if not math.isfinite(sum(setpoint)):
            self.get_logger().warning("Ignoring a non-finite setpoint.", throttle_duration_sec=5)
            return
        self._setpoint, self._setpoint_heard_at = setpoint, self.wall_clock.now()
        # Running free, a setpoint's age counts from its arrival, whatever its sender's clock.
        stamp = messages.nanoseconds(message.header.stamp)
        self._setpoint_stamp = stamp if self.lockstep else max(self.stamp, 0)
        self._answer_if_ready()

    def _on_achieved(self, message: WrenchStamped) -> None:
        stamp, achieved = messages.nanoseconds(message.header.stamp), messages.read_wrench(message)
        # In lockstep only the first answer counts. Later ones may be an allocator timing out.
        is_awaited = stamp == self._answered_stamp and stamp != self._achieved_stamp
        if self.lockstep and self._answered_stamp >= 0 and not is_awaited:
            return
        if messages.is_finite(achieved):
            self._achieved, self._achieved_stamp = achieved, stamp
            self._answer_if_ready()

    def _has_inputs(self) -> bool:
        if self.lockstep:
            has_achieved = self._answered_stamp < 0 or self._achieved_stamp == self._answered_stamp
            return has_achieved and self._setpoint_stamp == self.stamp
        return self._setpoint_stamp >= max(self.stamp - messages.STALE_AFTER, 0)

    def _answer_if_ready(self) -> None:
        if self._answered_stamp == self.stamp or not self._has_inputs():
            return
        # Disarmed, it starts afresh each time and asks for nothing. That it answers at all shows
        # the chain to be working before it is armed.
        is_armed = self._arming.may_act
        if is_armed:
            state, dt = self._state, self.seconds_since(self._answered_stamp)
        else:
            state, dt = ControlState(), 0.0
        self._inputs = self._motion, self._setpoint
        self._state, wrench = self._control(
            self._controller, state, *self._inputs, self._achieved, dt
        )
        wrench = wrench if is_armed else NO_WRENCH
        self._answered_stamp = self.stamp
        messages.fill_wrench(self._wrench, self.stamp, wrench)
        self._wrenches.publish(self._wrench)

    def _publish_current(self) -> None:
        if self._answered_stamp >= 0:
            estimate = Vector3Stamped(header=messages.world_header(self._answered_stamp))
            messages.fill_vector(estimate.vector, self._state.estimate.current)
            self._currents.publish(estimate)


def main() -> None:
    """Run the controller node."""
    run_node(ControllerNode)
