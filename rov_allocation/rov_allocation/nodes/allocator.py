"""`wrench` in; `thrusters/command`, `wrench/achieved` and `/diagnostics` out."""

import time
from typing import Any

from geometry_msgs.msg import WrenchStamped

from rov_allocation.allocator import Allocator
from rov_allocation.nodes.diagnostics import Diagnostics
from rov_allocation.settings import AllocationSettings
from rov_common.errors import InputError
from rov_common.frames import NO_WRENCH, Wrench
from rov_common.nodes import messages
from rov_common.nodes.arming_client import LONGEST_GAP, ArmingClient
from rov_common.nodes.base import MissionNode
from rov_common.nodes.messages import REAL_TIME, STALE_AFTER
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import ACCEPTED, OFFERED
from rov_interfaces.msg import ThrusterCommand
from rov_interfaces.srv import SetThrusterHealth


class AllocatorNode(MissionNode[AllocationSettings]):
    def __init__(self, **parameters: Any) -> None:
        super().__init__("allocator", AllocationSettings, **parameters)
        self._allocator = Allocator(self.settings.vehicle, **self.settings.allocator.model_dump())
        self._allocator.command(NO_WRENCH)  # compiles now, not during the first cycle
        self._diagnostics = Diagnostics(self, self._allocator)
        self._command = ThrusterCommand(names=self._allocator.names)
        self._command.header.frame_id = messages.BODY_FRAME
        self._achieved = messages.body_wrench()
        self._answered: tuple[int, Wrench] | None = None
        self._last_stamp = self._stamp_changed_at = self._heard_at = 0
        self._was_stale = False

        self._commands = self.create_publisher(ThrusterCommand, "thrusters/command", OFFERED)
        self._achievements = self.create_publisher(WrenchStamped, "wrench/achieved", OFFERED)
        self.create_subscription(WrenchStamped, "wrench", self._on_wrench, ACCEPTED)
        self.create_service(SetThrusterHealth, "thrusters/set_health", self._set_health)
        self._arming = ArmingClient(self, "allocator", lambda: self._stop(""), self._objection)
        self.every(0.05, self._stop_if_silent)
        self.every(1.0, self._diagnostics.publish)

    def close(self) -> None:
        if self._arming.is_needed or (self._heard_at and not self._in_simulated_lockstep()):
            self._stop("")

    def _in_simulated_lockstep(self) -> bool:
        """There, silence only means that time is standing still."""
        return self.lockstep and bool(self.count_subscribers("lockstep/receipt"))

    def _is_stale(self, stamp: int) -> bool:
        """By the clock if the stamp is from one; else if it has stood still or gone back."""
        if stamp > REAL_TIME:
            return messages.is_late(stamp)
        if stamp == self._last_stamp and stamp and not self.lockstep:
            return time.monotonic_ns() - self._stamp_changed_at > STALE_AFTER
        return 0 < stamp < self._last_stamp - STALE_AFTER

    def _on_wrench(self, message: WrenchStamped) -> None:
        stamp, wrench = messages.nanoseconds(message.header.stamp), messages.read_wrench(message)
        self._was_stale = is_stale = self._is_stale(stamp)
        self._heard_at = time.monotonic_ns()
        if stamp != self._last_stamp:
            self._last_stamp, self._stamp_changed_at = stamp, self._heard_at
        if not self._arming.is_granted:
            return
        if (stamp, wrench) == self._answered and self._in_simulated_lockstep():
            self._commands.publish(self._command)
            self._achievements.publish(self._achieved)
        elif is_stale:
            self._answer(stamp, NO_WRENCH, "The wrench is stale: its stamp is over 0.5 s old.")
        else:
            try:
                self._answer(stamp, wrench, "")
            except InputError:
                self._answer(stamp, NO_WRENCH, "The wrench is not finite, or absurdly large.")

    def _silence(self) -> int:
        return time.monotonic_ns() - self._heard_at

    def _objection(self) -> str:
        return "no fresh wrench is coming" * (
            self._was_stale or self._silence() > LONGEST_GAP * 1e9
        )

    def _stop_if_silent(self) -> None:
        if not self._arming.is_granted:
            self._stop("")
        elif self._heard_at and self._silence() > STALE_AFTER and not self._in_simulated_lockstep():
            self._stop("The wrench is stale: none has come for 0.5 s.")

    def _stop(self, fault: str) -> None:
        """Zero thrust, stamped with the present as the last wrench's sender counts it."""
        now = self._last_stamp + self._silence() if self._heard_at else time.time_ns()
        self._answer(now, NO_WRENCH, fault)

    def _answer(self, stamp: int, wrench: Wrench, fault: str) -> None:
        command = self._allocator.command(wrench)
        message = self._command
        messages.restamp(message.header, stamp)
        message.thrust, message.pwm = command.thrust.tolist(), command.pwm.tolist()
        message.rpm, message.power = command.rpm.tolist(), command.power.tolist()
        self._commands.publish(message)

        messages.fill_wrench(self._achieved, stamp, command.achieved)
        self._achievements.publish(self._achieved)
        self._answered = (stamp, wrench)
        self._diagnostics.note(command, fault)
        if fault:
            self.get_logger().warning(f"{fault} No thrust.", throttle_duration_sec=5)
            self._arming.revoke("its wrench is stale or not finite")

    def _set_health(
        self, request: SetThrusterHealth.Request, response: SetThrusterHealth.Response
    ) -> SetThrusterHealth.Response:
        try:
            self._allocator.set_health(request.name, request.health)
        except InputError as error:
            response.message = str(error)
        else:
            response.success = True
            response.message = (
                f"Thruster {request.name} has {100 * request.health:g} % of its thrust."
            )
            self.get_logger().info(response.message)
            self._diagnostics.publish()
        response.undriven_axes = self._allocator.undriven_axes
        return response


def main() -> None:
    run_node(AllocatorNode)
