"""The topics on which the simulator publishes what the vehicle's sensors read."""

import math
from typing import Any

from rclpy.node import Node

from rov_common.nodes import messages
from rov_common.nodes.qos import OFFERED
from rov_guidance.navigation.suite import SENSORS
from rov_guidance.nodes.sensor_codecs import sensor_codecs
from rov_interfaces.msg import SensorTick
from rov_sim.mission import Mission
from rov_sim.plant.plant import Plant
from rov_sim.sensors.sensors import Sensors, measure


class SensorTopics:
    def __init__(self, node: Node, plant: Plant, sensors: Sensors, mission: Mission) -> None:
        self._plant, self._sensors, self._period = plant, sensors, mission.period_ns
        self._publishers = [
            (codec, node.create_publisher(codec.kind, codec.topic, OFFERED))
            for codec in sensor_codecs(mission.water_density)
        ]
        self._ticks = node.create_publisher(SensorTick, "sensors/tick", OFFERED)
        self._variances = (sensors.suite.noise**2).tolist()
        self._outbox: list[tuple[Any, Any]] = []
        self._measured = -1

    def publish(self, time_ns: int) -> None:
        """Asked for the same time again, it repeats itself."""
        if time_ns != self._measured:
            self._measured = time_ns
            self._measure(time_ns)
        for publisher, message in self._outbox:
            publisher.publish(message)

    def _measure(self, time_ns: int) -> None:
        sensors, plant = self._sensors, self._plant
        measure(sensors, plant.engine, time_ns // self._period, plant.motion)
        arrived, tick = sensors.arrived.tolist(), SensorTick(stamp=messages.stamp_at(time_ns))
        self._outbox = []
        for codec, publisher in self._publishers:
            if math.isfinite(arrived[codec.first]):
                channels = slice(codec.first, codec.end)
                message = codec.write(arrived[channels], self._variances[channels])
                age = int(sensors.suite.delay[codec.sensor]) * self._period
                message.header.stamp = messages.stamp_at(time_ns - age)
                message.header.frame_id = message.header.frame_id or messages.BODY_FRAME
                self._outbox.append((publisher, message))
                if SENSORS[codec.sensor] not in tick.sensors:
                    tick.sensors.append(SENSORS[codec.sensor])
        self._outbox.append((self._ticks, tick))
