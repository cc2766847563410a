"""`wrench` in; `thrusters/command`, `wrench/achieved` and `/diagnostics` out."""

import math
from typing import Any

from geometry_msgs.msg import WrenchStamped

from rov_allocation.allocator import Allocator
from rov_allocation.nodes.diagnostics import Diagnostics
from rov_allocation.settings import AllocationSettings
from rov_common.errors import InputError
from rov_common.frames import NO_WRENCH, Wrench
from rov_common.nodes import messages
from rov_common.nodes.arming_client import ArmingClient
from rov_common.nodes.base import MissionNode
from rov_common.nodes.messages import STALE_AFTER
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_common.nodes.timeouts import CHECK_PERIOD, HEARTBEAT_PERIOD, INPUT_TIMEOUT
from rov_interfaces.msg import ThrusterCommand
from rov_interfaces.srv import SetThrusterHealth

_WARN_EVERY = 5.0  # wall seconds


class AllocatorNode(MissionNode[AllocationSettings]):
    """Turns each body wrench into thruster commands, and stops the thrusters if none is fresh."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("allocator", AllocationSettings, **parameters)
        simulated = self.option(
            "simulated", False, "The thrusters are simulated, so in lockstep no wrench times out."
        )
        self._is_simulated_lockstep = simulated and self.lockstep
        self._allocator = Allocator(self.settings.vehicle, **self.settings.allocator.model_dump())
        self._allocator.command(NO_WRENCH)  # compiles now, not during the first cycle
        self._diagnostics = Diagnostics(self, self._allocator)
        self._command = ThrusterCommand(names=self._allocator.names)
        self._command.header.frame_id = messages.BODY_FRAME
        self._achieved = messages.body_wrench()
        self._answered: tuple[int, Wrench] | None = None
        self._last_stamp, self._is_stamp_old, self._is_stopped = 0, False, False
        self._fresh_at = -math.inf  # the wall time of the last wrench that did not repeat a stamp
        self._warned_at: dict[str, float] = {}

        self._commands = self.create_publisher(ThrusterCommand, "thrusters/command", RELIABLE)
        self._achievements = self.create_publisher(WrenchStamped, "wrench/achieved", RELIABLE)
        self.create_subscription(WrenchStamped, "wrench", self._on_wrench, BEST_EFFORT)
        self.create_service(SetThrusterHealth, "thrusters/set_health", self._set_health)
        self._arming = ArmingClient(self, "allocator", self._stop, self._why_not_ready)
        if not self._is_simulated_lockstep:
            self.every(CHECK_PERIOD, self._check_timeout)
        self.every(HEARTBEAT_PERIOD, self._hold_neutral)
        self.every(1.0, self._diagnostics.publish)

    def close(self) -> None:
        """Leave real thrusters at neutral."""
        if self._arming.is_required or (self._has_wrench and not self._is_simulated_lockstep):
            self._stop()

    @property
    def _has_wrench(self) -> bool:
        return self._fresh_at > -math.inf

    @property
    def _has_timed_out(self) -> bool:
        # In a simulation in lockstep, silence only means that time is standing still.
        if self._is_simulated_lockstep and not self._arming.is_required:
            return False
        return self.wall_clock.now() - self._fresh_at > INPUT_TIMEOUT

    def _on_wrench(self, message: WrenchStamped) -> None:
        stamp, wrench = messages.nanoseconds(message.header.stamp), messages.read_wrench(message)
        has_gone_back = 0 < stamp < self._last_stamp - STALE_AFTER
        self._is_stamp_old = has_gone_back or messages.is_late(stamp, self.wall_clock.unix_ns())
        if stamp != self._last_stamp or stamp == 0:
            self._last_stamp, self._fresh_at = stamp, self.wall_clock.now()
        # After a stall of this node, the wrenches that queued up can come before any timer.
        self._arming.check_heartbeat()
        if not self._arming.may_act:
            return
        if self._is_stamp_old or self._has_timed_out:
            self._refuse("The wrench is stale: its stamp is over 0.5 s old, or stuck.", stamp)
        elif self.lockstep and (stamp, wrench) == self._answered:
            self._commands.publish(self._command)
            self._achievements.publish(self._achieved)
        else:
            try:
                self._answer(stamp, wrench)
            except InputError:
                self._refuse("The wrench is not finite, or absurdly large.", stamp)
            else:
                self._answered, self._is_stopped = (stamp, wrench), False

    def _why_not_ready(self) -> str:
        return "no fresh wrench is coming" if self._is_stamp_old or self._has_timed_out else ""

    def _check_timeout(self) -> None:
        if not self._is_stopped:
            self._hold_neutral()

    def _hold_neutral(self) -> None:
        if not self._arming.may_act:
            self._stop()
        elif self._has_wrench and self._has_timed_out:
            self._refuse(f"The wrench is stale: none has come for {INPUT_TIMEOUT} s.")

    def _refuse(self, fault: str, stamp: int | None = None) -> None:
        self._stop(fault, stamp)
        self._arming.disarm(self._why_not_ready() or "its wrench is not finite")
        advice = ""
        if self.lockstep and self._has_timed_out:
            advice = " If a simulator is keeping time, set the parameter simulated."
        # Each fault by itself, so that one does not hide the next.
        if (now := self.wall_clock.now()) - self._warned_at.get(fault, -math.inf) > _WARN_EVERY:
            self._warned_at[fault] = now
            self.get_logger().warning(f"{fault} No thrust.{advice}")

    def _stop(self, fault: str = "", stamp: int | None = None) -> None:
        state = self._allocator.state
        self._answer(self._present() if stamp is None else stamp, NO_WRENCH, fault)
        self._answered, self._is_stopped = None, True
        if self.lockstep and self._has_timed_out:
            # A simulator that is only waiting passes over this command, so it must leave no trace.
            self._allocator.state = state

    def _present(self) -> int:
        """The time now as the last wrench's sender counts it, ns."""
        if not self._has_wrench:
            return self.wall_clock.unix_ns()
        return self._last_stamp + round((self.wall_clock.now() - self._fresh_at) * 1e9)

    def _answer(self, stamp: int, wrench: Wrench, fault: str = "") -> None:
        command = self._allocator.command(wrench)
        message = self._command
        messages.restamp(message.header, stamp)
        message.thrust, message.pwm = command.thrust.tolist(), command.pwm.tolist()
        message.rpm, message.power = command.rpm.tolist(), command.power.tolist()
        self._commands.publish(message)

        messages.fill_wrench(self._achieved, stamp, command.achieved)
        self._achievements.publish(self._achieved)
        self._diagnostics.record(command, fault)

    def _set_health(
        self, request: SetThrusterHealth.Request, response: SetThrusterHealth.Response
    ) -> SetThrusterHealth.Response:
        try:
            self._allocator.set_health(request.name, request.health)
        except InputError as error:
            response.message = str(error)
        else:
            if not self._is_simulated_lockstep:
                self._answered = None  # a sender with no stamps may repeat one wrench for ever
            response.success = True
            response.message = (
                f"Thruster {request.name} has {100 * request.health:g} % of its thrust."
            )
            self.get_logger().info(response.message)
            self._diagnostics.publish()
        response.undriven_axes = self._allocator.undriven_axes
        return response


def main() -> None:
    """Run the allocator node."""
    run_node(AllocatorNode)
