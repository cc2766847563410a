"""`thrusters/command` in; the vehicle's state out. This node keeps simulated time."""

import math
from collections.abc import Callable
from typing import Any

from visualization_msgs.msg import MarkerArray

from rov_common.errors import InputError
from rov_common.nodes.base import MissionNode
from rov_common.nodes.messages import STALE_AFTER, nanoseconds
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import BEST_EFFORT, LATCHED
from rov_common.outcome import Outcome, RunStatus
from rov_common.roles import RECEIPT_SENDERS
from rov_guidance.nodes.status import read_outcome, status_message
from rov_interfaces.msg import Receipt, Status, ThrusterCommand
from rov_sim.cycle import SteppedCycle
from rov_sim.mission import Mission
from rov_sim.nodes.commands import read_thrust
from rov_sim.nodes.markers import scene_markers
from rov_sim.nodes.options import declare_exit_when_done
from rov_sim.nodes.sensor_topics import SensorTopics
from rov_sim.nodes.state_topics import StateTopics
from rov_sim.nodes.thruster_health_client import ThrusterHealthClient
from rov_sim.nodes.watchdog import Watchdog
from rov_sim.pacing import Pacer
from rov_sim.scenario import LONGEST_RUN, Scenario

_RETRY = 0.1  # wall seconds after which a missing answer is asked for again


class SimulatorNode(MissionNode[Mission]):
    """Steps the simulated vehicle by the thruster commands, in lockstep or on the wall clock."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("simulator", Mission, **parameters)
        mission = self.settings
        factor = self.option("real_time_factor", 1.0, "Simulated seconds a second; 0: no limit.")
        if not 0 <= factor < math.inf or (factor == 0 and not self.lockstep):
            raise InputError(f"real_time_factor: should be above 0, or 0 in lockstep, not {factor}")
        without = self.without
        scenario = Scenario(mission).flyable().only_dive()
        # Our guidance knows when it is paused, and so keeps the mission's timeout itself.
        time_limit = scenario.timeout if "guidance" in without else LONGEST_RUN
        self._exit_when_done = declare_exit_when_done(self)

        # Running free, only the start is held, and only for the nodes known to be coming.
        has_chain = self.lockstep or not without & {
            "estimator",
            "guidance",
            "controller",
            "allocator",
        }
        self._answerers = (RECEIPT_SENDERS - without) | ({"allocator"} if has_chain else set())
        self._awaited = set(self._answerers)
        self._time = self._time_at_last_retry = self._command_time = 0
        self._cycle, self._status = SteppedCycle(scenario, mission.seed, time_limit), RunStatus()
        self._names, self._thrust = mission.vehicle.thruster_names, self._cycle.rig.thrust
        self._pacer = Pacer(factor, mission.control_period, self.wall_clock.now)
        self._watchdog = Watchdog(self)
        self._topics: list[StateTopics | SensorTopics] = [StateTopics(self, self._cycle, mission)]
        if mission.navigation:
            self._topics.append(SensorTopics(self, self._cycle.rig.sensors, mission))
        self._health_client = ThrusterHealthClient(self, self._publish)
        self._pass_on_faults()
        self._close_viewer: Callable[[], None] = lambda: None
        if self.option("viewer", False, "Open MuJoCo's viewer."):
            self._open_viewer(scenario)

        self.create_publisher(MarkerArray, "markers", LATCHED).publish(scene_markers(scenario))
        self._statuses = self.create_publisher(Status, "simulator/status", LATCHED)
        self._statuses.publish(status_message(self._status, 0))
        self.create_subscription(
            ThrusterCommand, "thrusters/command", self._on_command, BEST_EFFORT
        )
        self.create_subscription(Receipt, "lockstep/receipt", self._on_receipt, BEST_EFFORT)
        self.create_subscription(Status, "survey/status", self._on_survey_status, LATCHED)
        self._publish()
        self.every(_RETRY, self._retry)
        if factor:
            self.every(min(max(mission.control_period / factor, 0.001), _RETRY), self._step_if_due)

    def close(self) -> None:
        """Close MuJoCo's viewer, if it is open."""
        self._close_viewer()

    def _open_viewer(self, scenario: Scenario) -> None:
        from rov_sim.output.viewer import Viewer

        qpos = self._cycle.plant.data.qpos
        window = Viewer(scenario, qpos)
        self._close_viewer = window.close
        self.every(1 / 30, lambda: window.show(qpos))

    def _on_command(self, command: ThrusterCommand) -> None:
        stamp = nanoseconds(command.header.stamp)
        # In lockstep only the first answer counts. Later ones may be an allocator timing out.
        if self.lockstep and (stamp != self._time or "allocator" not in self._awaited):
            return
        self._thrust[:] = read_thrust(self, command, self._names)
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
            self._status.end(outcome, status.message)

    @property
    def _halted(self) -> bool:
        status = self._status
        return not status.running and (self.lockstep or status.outcome is Outcome.UNSTABLE)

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
        cycle, status = self._cycle, self._status
        if self._time - self._command_time > STALE_AFTER:
            self._thrust[:] = 0.0
        cycle.step()
        self._time += self.settings.period_ns
        self._pass_on_faults()
        if status.running:
            cycle.check(cycle.now, status)
            if not status.running:
                self._statuses.publish(status_message(status, self._time))
        if self.lockstep:
            self._awaited = set(self._answerers)
        self._publish()

    def _pass_on_faults(self) -> None:
        if news := self._cycle.health_news(self._cycle.now):
            self._health_client.pending |= news
            self._health_client.send()

    def _publish(self) -> None:
        """In lockstep, our allocator hears of a known fault before it is asked for thrust."""
        if not (self._health_client.pending and self.lockstep and "allocator" not in self.without):
            for topics in self._topics:
                topics.publish(self._time)

    def _retry(self) -> None:
        self._health_client.send()
        if self._time == self._time_at_last_retry and (self._awaited or self._halted):
            self._publish()
        self._time_at_last_retry = self._time

        # After the outcome no command is owed, but the listeners still need the last odometry.
        owed = self._awaited if self._status.running else self._awaited & RECEIPT_SENDERS
        self._watchdog.check(self._time, owed, bool(self._health_client.pending))
        if self._exit_when_done and not self._status.running and not owed:
            self.exit_status = self._status.outcome.exit_status


def main() -> None:
    """Run the simulator node."""
    run_node(SimulatorNode)
