"""The topics on which the simulator publishes what the vehicle's sensors read."""

import math
from typing import Any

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
        self._sensors, self._period = sensors, mission.period_ns
        self._publishers = [
            (codec, node.create_publisher(codec.kind, codec.topic, RELIABLE))
            for codec in sensor_codecs(mission.water_density)
        ]
        self._ticks = node.create_publisher(SensorTick, "sensors/tick", RELIABLE)
        self._variances = (sensors.suite.noise**2).tolist()
        self._outbox: list[tuple[Any, Any]] = []
        self._packed = -1

    def publish(self, time_ns: int) -> None:
        """Publish the readings of the cycle at this time. Asked again, it repeats itself."""
        if time_ns != self._packed:
            self._packed = time_ns
            self._pack(time_ns)
        for publisher, message in self._outbox:
            publisher.publish(message)

    def _pack(self, time_ns: int) -> None:
        sensors = self._sensors
        arrived, tick = sensors.arrived.tolist(), SensorTick(stamp=messages.stamp_at(time_ns))
        self._outbox = []
        for codec, publisher in self._publishers:
            if math.isfinite(arrived[codec.first]):
                channels = slice(codec.first, codec.end)
                message = codec.write(arrived[channels], self._variances[channels])
                age = int(sensors.suite.delay[codec.sensor]) * self._period
                messages.restamp(message.header, time_ns - age)
                message.header.frame_id = message.header.frame_id or messages.BODY_FRAME
                self._outbox.append((publisher, message))
                if SENSORS[codec.sensor] not in tick.sensors:
                    tick.sensors.append(SENSORS[codec.sensor])
        self._outbox.append((self._ticks, tick))
