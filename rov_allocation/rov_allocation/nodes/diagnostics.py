"""The allocator's saturation and the thrusters' health, on /diagnostics."""

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from rov_allocation.allocator import Allocator, Command
from rov_common.nodes.qos import RELIABLE


class Diagnostics:
    """Reports on all the commands since its last report, so that a brief peak is not missed."""

    def __init__(self, node: Node, allocator: Allocator) -> None:
        self._node, self._allocator = node, allocator
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._name = node.get_fully_qualified_name().lstrip("/")
        self._last: Command | None = None
        self._faults: list[str] = []
        self._commands = self._saturated = self._over_budget = 0
        self._at_limit = np.zeros(len(allocator.names))

    def record(self, command: Command, fault: str) -> None:
        """Count the allocator's newest command, and any `fault` that made it zero."""
        allocator = self._allocator
        self._last = command
        if fault and fault not in self._faults:
            self._faults.append(fault)
        self._commands += 1
        self._over_budget += allocator.state.over_budget
        if allocator.state.saturated:
            self._saturated += 1
            thrust = command.thrust * (1 + 1e-9)
            self._at_limit += (thrust > allocator.upper) | (thrust < allocator.lower)

    def publish(self) -> None:
        """Publish a status for the allocator and for each thruster, and start counting afresh."""
        report = DiagnosticArray(status=[self._overall()])
        report.status += [self._thruster(index) for index in range(len(self._at_limit))]
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
        self._commands = self._saturated = self._over_budget = 0
        self._at_limit[:], self._faults = 0, []

    def _percent(self, count: float) -> str:
        return f"{100 * count / max(self._commands, 1):.0f}"

    def _overall(self) -> DiagnosticStatus:
        troubles = [
            *self._faults,
            "Thrusters are saturated." if self._saturated else "",
            "The power budget is limiting thrust." if self._over_budget else "",
        ]
        message = " ".join(filter(None, troubles))
        values = {
            "saturated_percent": self._percent(self._saturated),
            "over_budget_percent": self._percent(self._over_budget),
            "power_w": f"{self._last.power.sum() if self._last else 0:.1f}",
            "undriven_axes": ", ".join(self._allocator.undriven_axes),
        }
        level = DiagnosticStatus.WARN if message else DiagnosticStatus.OK
        return _status(self._name, "", level, message or "OK", values)

    def _thruster(self, index: int) -> DiagnosticStatus:
        name, health = self._allocator.names[index], self._allocator.health[index]
        level, message = DiagnosticStatus.OK, "OK"
        if health == 0:
            level, message = DiagnosticStatus.ERROR, "Failed"
        elif health < 1:
            level, message = DiagnosticStatus.WARN, f"Derated to {health:.0%}"
        elif self._at_limit[index]:
            level, message = DiagnosticStatus.WARN, "Saturated"
        values = {
            "health": f"{health:g}",
            "saturated_percent": self._percent(self._at_limit[index]),
            "thrust_n": f"{self._last.thrust[index] if self._last else 0:.1f}",
        }
        return _status(f"{self._name}: thruster {name}", name, level, message, values)


def _status(
    name: str, hardware: str, level: bytes, message: str, values: dict[str, str]
) -> DiagnosticStatus:
    pairs = [KeyValue(key=key, value=value) for key, value in values.items()]
    return DiagnosticStatus(
        name=name, hardware_id=hardware, level=level, message=message, values=pairs
    )
