"""`sensors/*` in; `odometry` and `altitude` out."""

import math
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range

from rov_common.compiled import specialised
from rov_common.errors import InputError
from rov_common.nodes import messages
from rov_common.nodes.base import MissionNode
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_guidance.navigation.estimator import (
    EstimatorState,
    estimate,
    fill_covariances,
    new_estimator,
    take,
)
from rov_guidance.navigation.suite import IMU, SENSORS, no_readings
from rov_guidance.nodes.sensor_codecs import SensorCodec, altitude_message, sensor_codecs
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup
from rov_interfaces.msg import SensorTick


class EstimatorNode(MissionNode[SurveySettings]):
    """Estimates the odometry from the sensors, at each simulator tick or else each IMU reading."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("estimator", SurveySettings, **parameters)
        settings = self.settings
        if not settings.navigation:
            raise InputError(f"{self.mission_name}: navigation: required by the estimator")
        start = Setup(settings).only_dive().route.start
        self._suite = settings.navigation.suite(settings.control_period)
        self._estimator, self._state = new_estimator(self._suite, start), EstimatorState()
        self._readings, square = no_readings(), np.zeros((6, 6))
        self._take = specialised(take, self._estimator, 0, 0, self._readings, 0, 0)
        self._estimate = specialised(estimate, self._estimator, self._state, 0)
        self._fill_covariances = specialised(
            fill_covariances, self._estimator, 0, start, square, square
        )
        self._codecs = sensor_codecs(settings.water_density)
        self._delays = (self._suite.delay * settings.period_ns).tolist()  # ns
        self._heard = {codec.topic: -1 for codec in self._codecs}
        self._tick: SensorTick | None = None
        self._origin: int | None = None  # the stamp of cycle 0
        self._odometry = Odometry(
            header=messages.world_header(0), child_frame_id=messages.BODY_FRAME
        )
        self._altitude = altitude_message(math.nan)
        self._odometries = self.create_publisher(Odometry, "odometry", RELIABLE)
        self._altitudes = self.create_publisher(Range, "altitude", RELIABLE)
        for each in self._codecs:
            self.create_subscription(
                each.kind, each.topic, partial(self._on_reading, each), BEST_EFFORT
            )
        self.create_subscription(SensorTick, "sensors/tick", self._on_tick, BEST_EFFORT)

    def _cycle_of(self, stamp: int) -> int:
        if self._origin is None:
            self._origin = stamp - stamp % self.settings.period_ns
        return round((stamp - self._origin) / self.settings.period_ns)

    def _on_reading(self, codec: SensorCodec, message: Any) -> None:
        stamp = messages.nanoseconds(message.header.stamp)
        if stamp == self._heard[codec.topic]:
            return
        self._heard[codec.topic], cycle = stamp, self._cycle_of(stamp)
        values = codec.read(message)
        if math.isfinite(sum(values)):
            self._readings[codec.first : codec.end] = values
            channels = self._readings, codec.first, codec.end
            self._take(self._estimator, self._state.cycle, cycle, *channels)
        if self._tick:
            self._answer_tick()
        elif codec.sensor == IMU and not (self.lockstep and "simulator" not in self.without):
            self._advance(cycle + int(self._suite.delay[IMU]))

    def _on_tick(self, tick: SensorTick) -> None:
        self._tick = tick
        if self._cycle_of(messages.nanoseconds(tick.stamp)) == self._state.cycle:
            self._publish()
        self._answer_tick()

    def _answer_tick(self) -> None:
        if not self._tick:
            return
        stamp = messages.nanoseconds(self._tick.stamp)
        if not self.lockstep or self._has_readings(stamp, self._tick.sensors):
            self._advance(self._cycle_of(stamp))

    def _has_readings(self, stamp: int, sensors: list[str]) -> bool:
        return all(
            self._heard[codec.topic] >= stamp - self._delays[codec.sensor]
            for codec in self._codecs
            if SENSORS[codec.sensor] in sensors
        )

    def _advance(self, cycle: int) -> None:
        if cycle <= self._state.cycle:
            return
        self._state, motion, altitude = self._estimate(self._estimator, self._state, cycle)
        odometry = self._odometry
        messages.restamp(odometry.header, (self._origin or 0) + cycle * self.settings.period_ns)
        self._altitude.header.stamp = odometry.header.stamp
        self._altitude.range = altitude
        messages.fill_motion(odometry, motion)
        pose, twist = (
            odometry.pose.covariance.reshape(6, 6),
            odometry.twist.covariance.reshape(6, 6),
        )
        self._fill_covariances(self._estimator, cycle, motion, pose, twist)
        self._publish()

    def _publish(self) -> None:
        self._altitudes.publish(self._altitude)
        self._odometries.publish(self._odometry)


def main() -> None:
    """Run the estimator node."""
    run_node(EstimatorNode)
