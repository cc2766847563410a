"""Between the sensors' readings and the standard messages that carry them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped, TwistWithCovarianceStamped
from sensor_msgs.msg import FluidPressure, Imu, Range

from rov_common.frames import level_at, yaw_of
from rov_common.nodes import messages
from rov_common.vehicle.hull import GRAVITY
from rov_guidance.navigation import suite
from rov_guidance.navigation.suite import ALTITUDE, FIX, HEIGHT, SPIN, VELOCITY, YAW

ATMOSPHERE = 101_325.0  # Pa
_ABSENT = -1.0  # ROS's mark, in a covariance's first element
_UNMEASURED = 1e6  # a variance


class SensorCodec(NamedTuple):
    """A sensor's topic, the channels `first` to `end` that it carries, and their conversions."""

    topic: str
    kind: Any
    sensor: int
    first: int
    end: int
    #: Makes a message with these variances, to be filled for each reading.
    blank: Callable[[list[float]], Any]
    #: Writes a reading's values into that message.
    fill: Callable[[Any, list[float]], None]
    #: NaN if the message says that it has no value.
    read: Callable[[Any], Sequence[float]]


def _diagonal(variances: Sequence[float], size: int) -> Any:
    return np.diag([*variances, *[_UNMEASURED] * (size - len(variances))]).ravel()


def _imu(variances: list[float]) -> Imu:
    imu = Imu(
        angular_velocity_covariance=_diagonal(variances[:3], 3),
        linear_acceleration_covariance=_diagonal(variances[3:], 3),
    )
    imu.orientation_covariance[0] = _ABSENT
    return imu


def _fill_imu(imu: Imu, values: list[float]) -> None:
    messages.fill_vector(imu.angular_velocity, values[:3])
    messages.fill_vector(imu.linear_acceleration, values[3:])


def _read_imu(imu: Imu) -> Sequence[float]:
    spin, force = imu.angular_velocity, imu.linear_acceleration
    return (*messages.read_vector(spin), *messages.read_vector(force))


def _compass(variances: list[float]) -> Imu:
    imu = Imu(orientation_covariance=_diagonal([_UNMEASURED, _UNMEASURED, *variances], 3))
    imu.angular_velocity_covariance[0] = imu.linear_acceleration_covariance[0] = _ABSENT
    return imu


def _fill_compass(imu: Imu, values: list[float]) -> None:
    messages.fill_quaternion(imu.orientation, level_at(values[0]))


def _read_compass(imu: Imu) -> Sequence[float]:
    yaw = yaw_of(messages.read_quaternion(imu.orientation))
    return _unless_absent([yaw], imu.orientation_covariance)


def _fix(variances: list[float]) -> PoseWithCovarianceStamped:
    fix = PoseWithCovarianceStamped()
    fix.header.frame_id, fix.pose.covariance = messages.WORLD_FRAME, _diagonal(variances, 6)
    return fix


def _fill_fix(fix: PoseWithCovarianceStamped, values: list[float]) -> None:
    fix.pose.pose.position.x, fix.pose.pose.position.y = values


def _read_fix(fix: PoseWithCovarianceStamped) -> Sequence[float]:
    return _unless_absent(messages.read_vector(fix.pose.pose.position)[:2], fix.pose.covariance)


def _dvl(variances: list[float]) -> TwistWithCovarianceStamped:
    dvl = TwistWithCovarianceStamped()
    dvl.twist.covariance = _diagonal(variances, 6)
    return dvl


def _fill_dvl(dvl: TwistWithCovarianceStamped, values: list[float]) -> None:
    messages.fill_vector(dvl.twist.twist.linear, values)


def _read_dvl(dvl: TwistWithCovarianceStamped) -> Sequence[float]:
    return _unless_absent(messages.read_vector(dvl.twist.twist.linear), dvl.twist.covariance)


def _unless_absent(values: Sequence[float], covariance: Sequence[float]) -> Sequence[float]:
    return values if covariance[0] >= 0 else [math.nan] * len(values)


def altitude_message(altitude: float, time_ns: int = 0) -> Range:
    """A height above the seabed, m, as a message in the body frame, stamped in ns."""
    message = Range(radiation_type=Range.ULTRASOUND, max_range=math.inf, range=altitude)
    message.header.stamp, message.header.frame_id = messages.stamp_at(time_ns), messages.BODY_FRAME
    return message


def _fill_altitude(message: Range, values: list[float]) -> None:
    message.range = values[0]


def read_altitude(message: Range) -> float:
    """A message's height above the seabed, m; NaN outside any limits that the sensor states."""
    within = message.min_range <= message.range <= (message.max_range or math.inf)
    return float(message.range) if within and 0 < message.range < math.inf else math.nan


def sensor_codecs(water_density: float) -> list[SensorCodec]:
    """The codec of each sensor topic. `water_density`, kg/m³, turns depth into pressure."""
    per_metre = water_density * GRAVITY

    def pressure(variances: list[float]) -> FluidPressure:
        return FluidPressure(variance=per_metre**2 * variances[0])

    def fill_pressure(message: FluidPressure, values: list[float]) -> None:
        message.fluid_pressure = ATMOSPHERE - per_metre * values[0]

    def read_pressure(message: FluidPressure) -> Sequence[float]:
        return [(ATMOSPHERE - message.fluid_pressure) / per_metre]

    depth = FluidPressure, suite.PRESSURE, HEIGHT, YAW, pressure, fill_pressure, read_pressure
    compass = Imu, suite.COMPASS, YAW, FIX, _compass, _fill_compass, _read_compass
    fix = PoseWithCovarianceStamped, suite.USBL, FIX, VELOCITY, _fix, _fill_fix, _read_fix
    dvl = TwistWithCovarianceStamped, suite.DVL, VELOCITY, ALTITUDE, _dvl, _fill_dvl, _read_dvl
    ranging = (lambda _: altitude_message(math.nan)), _fill_altitude, lambda m: [read_altitude(m)]
    return [
        SensorCodec("sensors/pressure", *depth),
        SensorCodec("sensors/compass", *compass),
        SensorCodec("sensors/usbl", *fix),
        SensorCodec("sensors/dvl", *dvl),
        SensorCodec("sensors/altitude", Range, suite.DVL, ALTITUDE, suite.CHANNELS, *ranging),
        SensorCodec("sensors/imu", Imu, suite.IMU, SPIN, HEIGHT, _imu, _fill_imu, _read_imu),
    ]
