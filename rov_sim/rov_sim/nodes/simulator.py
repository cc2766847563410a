"""`thrusters/command` in; the vehicle's state out. This node keeps simulated time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from visualization_msgs.msg import MarkerArray

from rov_common.errors import InputError
from rov_common.nodes.base import MissionNode
from rov_common.nodes.messages import STALE_AFTER, nanoseconds
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import ACCEPTED, LATCHED
from rov_common.outcome import Outcome, RunStatus
from rov_common.roles import LISTENERS
from rov_guidance.nodes.status import read_outcome, status_message
from rov_interfaces.msg import Receipt, Status, ThrusterCommand
from rov_sim.mission import LONGEST_RUN, Mission
from rov_sim.nodes.commands import read_thrust
from rov_sim.nodes.markers import scene_markers
from rov_sim.nodes.options import declare_exit_when_done
from rov_sim.nodes.sensor_topics import SensorTopics
from rov_sim.nodes.state_topics import StateTopics
from rov_sim.nodes.thruster_health_client import ThrusterHealthClient
from rov_sim.nodes.watchdog import Watchdog
from rov_sim.pacing import Pacer
from rov_sim.plant.plant import Plant
from rov_sim.sensors.sensors import new_sensors

_RETRY = 0.1  # wall seconds after which a missing answer is asked for again


class SimulatorNode(MissionNode[Mission]):
    def __init__(self, **parameters: Any) -> None:
        super().__init__("simulator", Mission, **parameters)
        mission = self.settings
        factor = self.option("real_time_factor", 1.0, "Simulated seconds a second; 0: no limit.")
        if not 0 <= factor < math.inf or (factor == 0 and not self.lockstep):
            raise InputError(f"real_time_factor: should be above 0, or 0 in lockstep, not {factor}")
        without = self.without
        # Our guidance keeps the mission's timeout itself, and knows when it is paused.
        self._timeout = mission.timeout_seconds if "guidance" in without else LONGEST_RUN
        self._exit_when_done = declare_exit_when_done(self)

        # Running free, only the start is held, and only for the nodes known to be coming.
        has_chain = self.lockstep or not without & {
            "estimator",
            "guidance",
            "controller",
            "allocator",
        }
        self._answerers = (LISTENERS - without) | ({"allocator"} if has_chain else set())
        self._awaited = set(self._answerers)
        self._time = self._time_at_last_retry = self._command_time = 0

        self._plant, self._standing = Plant.at_start_of(mission), RunStatus()
        self._names = mission.vehicle.thruster_names
        self._command = np.zeros(len(self._names))
        self._plant.advance(self._command, 0)  # compiles now
        self._pacer, self._watchdog = Pacer(factor, mission.control_period), Watchdog(self)
        self._topics: list[StateTopics | SensorTopics] = [StateTopics(self, self._plant, mission)]
        self._sensors = None
        if mission.navigation:
            self._sensors = new_sensors(mission.navigation, mission.control_period, mission.seed)
            self._topics.append(SensorTopics(self, self._plant, self._sensors, mission))
        self._timeline, self._health = mission.timeline, mission.vehicle.health
        self._health_client = ThrusterHealthClient(self, self._publish)
        self._suffer(0)
        self._close_viewer: Callable[[], None] = lambda: None
        if self.option("viewer", False, "Open MuJoCo's viewer."):
            self._open_viewer()

        self.create_publisher(MarkerArray, "markers", LATCHED).publish(scene_markers(mission))
        self._statuses = self.create_publisher(Status, "simulator/status", LATCHED)
        self._statuses.publish(status_message(self._standing, 0))
        self.create_subscription(ThrusterCommand, "thrusters/command", self._on_command, ACCEPTED)
        self.create_subscription(Receipt, "lockstep/receipt", self._on_receipt, ACCEPTED)
        self.create_subscription(Status, "survey/status", self._on_survey_status, LATCHED)
        self._publish()
        self.every(_RETRY, self._retry)
        if factor:
            self.every(min(max(mission.control_period / factor, 0.001), _RETRY), self._step_if_due)

    def close(self) -> None:
        self._close_viewer()

    def _open_viewer(self) -> None:
        from rov_sim.output.viewer import Viewer

        qpos = self._plant.data.qpos
        window = Viewer(self.settings, qpos)
        self._close_viewer = window.close
        self.every(1 / 30, lambda: window.show(qpos))

    def _on_command(self, command: ThrusterCommand) -> None:
        stamp = nanoseconds(command.header.stamp)
        if self.lockstep and stamp != self._time:
            return
        self._command = read_thrust(self, command, self._names)
        # A command with no stamp, or one from another clock, is as old as its arrival.
        self._command_time = stamp if 0 < stamp <= self._time else self._time
        self._on_answer("allocator")

    def _on_receipt(self, receipt: Receipt) -> None:
        if nanoseconds(receipt.stamp) == self._time:
            self._on_answer(receipt.node)

    def _on_answer(self, node: str) -> None:
        if node in self._awaited:
            self._awaited.remove(node)
            self._step_if_due()

    def _on_survey_status(self, status: Status) -> None:
        if outcome := read_outcome(status):
            self._standing.end(outcome, status.message)

    @property
    def _halted(self) -> bool:
        standing = self._standing
        return not standing.running and (self.lockstep or standing.outcome is Outcome.UNSTABLE)

    def _step_if_due(self) -> None:
        if self._awaited or self._halted:
            return
        allowed = self._pacer.allowed_time(self._time / 1e9) * 1e9
        # Half a period of slack keeps the timer's jitter from skipping a beat.
        while not (self._awaited or self._halted):
            if self._time + self.settings.period_ns / 2 > allowed:
                break
            self._step()

    def _step(self) -> None:
        mission, standing = self.settings, self._standing
        if self._time - self._command_time > STALE_AFTER:
            self._command[:] = 0.0
        self._suffer(self._time // mission.period_ns + 1)
        clear = self._plant.advance(self._command, mission.steps_per_cycle)
        self._time += mission.period_ns
        if standing.running:
            if not clear:
                standing.end(*self._plant.failure())
            standing.check_time(self._time / 1e9, self._timeout)
            if not standing.running:
                self._statuses.publish(status_message(standing, self._time))
        if self.lockstep:
            self._awaited = set(self._answerers)
        self._publish()

    def _suffer(self, cycle: int) -> None:
        if not self._timeline.changes_at(cycle):
            return
        damage = self._timeline.damage(cycle)
        self._plant.apply_faults(damage)
        if self._sensors:
            self._sensors.silent[:] = damage.silent
        for index in np.flatnonzero(damage.health != self._health):
            self._health_client.news[self._names[index]] = float(damage.health[index])
        self._health = damage.health
        self._health_client.tell()

    def _publish(self) -> None:
        """In lockstep, our allocator hears of a known fault before it is asked for thrust."""
        if not (self._health_client.news and self.lockstep and "allocator" not in self.without):
            for topics in self._topics:
                topics.publish(self._time)

    def _retry(self) -> None:
        self._health_client.tell()
        if self._time == self._time_at_last_retry and (self._awaited or self._halted):
            self._publish()
        self._time_at_last_retry = self._time

        # After the outcome no command is owed, but the listeners still need the last odometry.
        owed = self._awaited if self._standing.running else self._awaited & LISTENERS
        self._watchdog.check(self._time, owed, bool(self._health_client.news))
        if self._exit_when_done and not self._standing.running and not owed:
            self.exit_status = self._standing.outcome.exit_status


def main() -> None:
    run_node(SimulatorNode)
