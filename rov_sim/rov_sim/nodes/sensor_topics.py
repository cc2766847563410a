"""The topics on which the simulator publishes what the vehicle's sensors read."""

import math

from rclpy.node import Node

from rov_common.nodes import messages
from rov_common.nodes.qos import RELIABLE
from rov_guidance.navigation.suite import SENSORS
from rov_guidance.nodes.sensor_codecs import sensor_codecs
from rov_interfaces.msg import SensorTick
from rov_sim.mission import Mission
from rov_sim.sensors.sensors import Sensors


class SensorTopics:
    """Publishes each reading that arrived in a cycle, and then the tick that lists them."""

    def __init__(self, node: Node, sensors: Sensors, mission: Mission) -> None:
        self._arrived, variances = sensors.arrived, (sensors.suite.noise**2).tolist()
        self._delays = (sensors.suite.delay * mission.period_ns).tolist()  # ns
        self._topics = []
        for codec in sensor_codecs(mission.water_density):
            message = codec.blank(variances[codec.first : codec.end])
            message.header.frame_id = message.header.frame_id or messages.BODY_FRAME
            publisher = node.create_publisher(codec.kind, codec.topic, RELIABLE)
            self._topics.append((codec, message, publisher))
        self._tick = SensorTick()
        self._ticks = node.create_publisher(SensorTick, "sensors/tick", RELIABLE)

    def publish(self, time_ns: int) -> None:
        """Publish the readings of the newest cycle, which is at this simulated time."""
        arrived, names = self._arrived.tolist(), []
        for codec, message, publisher in self._topics:
            if math.isfinite(arrived[codec.first]):
                codec.fill(message, arrived[codec.first : codec.end])
                messages.restamp(message.header, time_ns - self._delays[codec.sensor])
                publisher.publish(message)
                names.append(SENSORS[codec.sensor])
        self._tick.sensors = list(dict.fromkeys(names))
        messages.set_time(self._tick.stamp, time_ns)
        self._ticks.publish(self._tick)
