"""Gathering all that goes with each odometry, for the recorder to score."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState

from rov_common.arrays import Array
from rov_common.frames import Motion
from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.messages import read_motion
from rov_common.nodes.qos import BEST_EFFORT
from rov_common.nodes.stamped_input import StampedInput
from rov_guidance.coverage.ping import Soundings
from rov_guidance.nodes.soundings import PingInbox
from rov_interfaces.msg import TetherState, ThrusterCommand, ThrusterState
from rov_sim.mission import Mission
from rov_sim.nodes.commands import read_thrust
from rov_sim.scoring.score import Gauges


class Sample(NamedTuple):
    """All that is scored for one odometry: the true and the believed motion, and the rest."""

    motion: Motion
    believed: Motion
    thrust: Array  # (n,), N
    gauges: Gauges
    soundings: Soundings


class SampleCollector:
    """Subscribes to what the recorder scores beside the true odometry, and matches it by stamp.

    With no simulator, the thrust is taken to be what was commanded. `on_believed` is given the
    stamp, ns, and the motion of each estimated odometry.
    """

    def __init__(
        self,
        node: OdometryFollower[Mission],
        pings: PingInbox,
        on_message: Callable[[], None],
        on_believed: Callable[[int, Motion], None],
    ) -> None:
        mission, has_simulator = node.settings, "simulator" not in node.without
        self._node, self._thrust = node, np.zeros(len(mission.vehicle.thrusters))
        self._pings, self._on_message, self._on_believed = pings, on_message, on_believed
        self._believed: Motion | None = None
        simulated = {
            "thrusters/state": ThrusterState,
            "tether": mission.tether and TetherState,
            "battery": mission.battery and BatteryState,
        }
        self._inputs = {
            topic: StampedInput(node, kind, topic, node.lockstep, on_message)
            for topic, kind in simulated.items()
            if kind and has_simulator
        }
        if mission.navigation and has_simulator:
            believed = StampedInput(node, Odometry, "odometry", node.lockstep, self._on_odometry)
            self._inputs["odometry"] = believed
        if not has_simulator:
            node.create_subscription(
                ThrusterCommand, "thrusters/command", self._on_command, BEST_EFFORT
            )

    def take(self, stamp: int, motion: Motion) -> Sample | None:
        """The sample for the true `motion` at `stamp`, ns; None while any part is still due."""
        if not all(each.is_ready(stamp) for each in self._inputs.values()):
            return None
        if (soundings := self._pings.take(stamp)) is None:
            return None
        heard = {topic: each.message for topic, each in self._inputs.items()}
        thrusters = heard.get("thrusters/state")
        if thrusters and len(thrusters.thrust) == len(self._thrust):
            self._thrust[:] = thrusters.thrust
        tether, battery = heard.get("tether"), heard.get("battery")
        gauges = Gauges(
            *((tether.length, tether.tension) if tether else (0.0, 0.0)),
            *((battery.voltage, battery.percentage) if battery else (0.0, 1.0)),
        )
        return Sample(motion, self._believed or motion, self._thrust, gauges, soundings)

    def _on_odometry(self) -> None:
        believed = self._inputs["odometry"]
        self._believed = read_motion(believed.message)
        self._on_believed(believed.stamp, self._believed)
        self._on_message()

    def _on_command(self, command: ThrusterCommand) -> None:
        self._thrust = read_thrust(self._node, command, self._node.settings.vehicle.thruster_names)
