"""The topics on which the simulator publishes the plant's state."""

import math

import numpy as np
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, PointCloud2, Range
from tf2_msgs.msg import TFMessage

from rov_common.nodes import messages
from rov_common.nodes.base import BaseNode
from rov_common.nodes.qos import RELIABLE
from rov_guidance.nodes import soundings
from rov_guidance.nodes.sensor_codecs import altitude_message
from rov_interfaces.msg import TetherState, ThrusterState
from rov_sim.cycle import SteppedCycle
from rov_sim.mission import Mission
from rov_sim.plant.battery import CURRENT

# Wall seconds. Displays need no more than this, however fast simulated time runs.
_DISPLAY_INTERVAL = 0.008


class StateTopics:
    """Publishes what a cycle observed: odometry, soundings, gauges, altitude, clock and frames."""

    def __init__(self, node: BaseNode, cycle: SteppedCycle, mission: Mission) -> None:
        plant = self._plant = cycle.plant
        self._cycle, self._fan = cycle, cycle.rig.fan
        self._cloud, self._points = soundings.empty_cloud(len(self._fan.soundings))
        header, body = messages.world_header(0), messages.BODY_FRAME
        self._odometry = Odometry(header=header, child_frame_id=body)
        self._transform = TransformStamped(header=header, child_frame_id=body)
        self._thrusters = ThrusterState(thrust=plant.thrusters.thrust.tolist())
        # These share the odometry's stamp, so that one assignment restamps them all.
        self._thrusters.header.frame_id, self._thrusters.header.stamp = body, header.stamp
        self._cloud.header.stamp = header.stamp
        self._tether = TetherState(header=self._thrusters.header)
        self._battery = BatteryState(
            header=self._thrusters.header,
            present=True,
            power_supply_status=BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
            **dict.fromkeys(("temperature", "charge", "capacity", "design_capacity"), math.nan),
        )
        self._thrust = np.frombuffer(self._thrusters.thrust)
        self._wall_clock, self._displayed_at = node.wall_clock, -math.inf

        topic = "odometry/truth" if mission.navigation else "odometry"
        self._odometries = node.create_publisher(Odometry, topic, RELIABLE)
        self._tethers = mission.tether and node.create_publisher(TetherState, "tether", RELIABLE)
        self._batteries = mission.battery and node.create_publisher(
            BatteryState, "battery", RELIABLE
        )
        is_exact = cycle.rig.has_altimeter
        self._altitudes = is_exact and node.create_publisher(Range, "altitude", RELIABLE)
        self._thruster_states = node.create_publisher(ThrusterState, "thrusters/state", RELIABLE)
        self._clouds = node.create_publisher(PointCloud2, soundings.TOPIC, RELIABLE)
        self._clocks = node.create_publisher(Clock, "/clock", RELIABLE)
        self._transforms = node.create_publisher(TFMessage, "/tf", QoSProfile(depth=100))

    def publish(self, time_ns: int) -> None:
        """Publish the newest cycle, stamped with its simulated time."""
        sensed, header = self._cycle.sensed, self._odometry.header
        messages.restamp(header, time_ns)
        motion, stamp = sensed.truth, header.stamp
        messages.fill_motion(self._odometry, motion)
        self._thrust[:] = self._plant.thrusters.thrust

        if (now := self._wall_clock.now()) - self._displayed_at >= _DISPLAY_INTERVAL:
            self._displayed_at = now
            messages.fill_vector(self._transform.transform.translation, motion.position)
            messages.fill_quaternion(self._transform.transform.rotation, motion.orientation)
            self._clocks.publish(Clock(clock=stamp))
            self._transforms.publish(TFMessage(transforms=[self._transform]))
        if sensed.has_pinged:
            self._points[:] = self._fan.soundings
            self._clouds.publish(self._cloud)
        self._thruster_states.publish(self._thrusters)
        if self._tethers or self._batteries:
            self._publish_gauges()
        if self._altitudes:
            self._altitudes.publish(altitude_message(sensed.altitude, time_ns))
        self._odometries.publish(self._odometry)

    def _publish_gauges(self) -> None:
        tether, battery, gauges = self._tether, self._battery, self._cycle.sensed.gauges
        tether.length, tether.tension, battery.voltage, battery.percentage = gauges
        if self._tethers:
            self._tethers.publish(tether)
        if self._batteries:
            battery.current = -float(self._plant.battery.state[CURRENT])
            self._batteries.publish(battery)
