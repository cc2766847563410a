"""`sensors/*` in; `odometry` and `altitude` out."""

import math
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range

from rov_common.errors import InputError
from rov_common.nodes import messages
from rov_common.nodes.base import MissionNode
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_guidance.navigation.estimator import (
    EstimatorState,
    estimate,
    new_estimator,
    odometry_covariances,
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
        start = Setup(settings).route.start
        self._suite = settings.navigation.suite(settings.control_period)
        self._estimator, self._state = new_estimator(self._suite, start), EstimatorState()
        self._readings, scratch = no_readings(), new_estimator(self._suite, start)
        take(scratch, -1, 0, self._readings, 0, 0)  # these compile now
        odometry_covariances(scratch, 0, estimate(scratch, self._state, 0)[1])

        self._codecs = sensor_codecs(settings.water_density)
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
            take(self._estimator, self._state.cycle, cycle, *channels)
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
        for codec in self._codecs:
            sampled = stamp - int(self._suite.delay[codec.sensor]) * self.settings.period_ns
            if SENSORS[codec.sensor] in sensors and self._heard[codec.topic] < sampled:
                return False
        return True

    def _advance(self, cycle: int) -> None:
        if cycle <= self._state.cycle:
            return
        self._state, motion, altitude = estimate(self._estimator, self._state, cycle)
        odometry = self._odometry
        stamp = messages.stamp_at((self._origin or 0) + cycle * self.settings.period_ns)
        odometry.header.stamp = self._altitude.header.stamp = stamp
        self._altitude.range = altitude
        messages.fill_motion(odometry, motion)
        pose, twist = odometry_covariances(self._estimator, cycle, motion)
        odometry.pose.covariance[:], odometry.twist.covariance[:] = pose.ravel(), twist.ravel()
        self._publish()

    def _publish(self) -> None:
        self._altitudes.publish(self._altitude)
        self._odometries.publish(self._odometry)


def main() -> None:
    """Run the estimator node."""
    run_node(EstimatorNode)
