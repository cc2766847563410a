"""The `navigation` section of a mission."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.io.schema import BadKeyError, Positive, Schema
from rov_guidance.navigation.suite import SENSORS, Suite

Spread = Annotated[float, Field(ge=0, le=1000)]
Offset = Annotated[float, Field(ge=-1000, le=1000)]
Rate = Annotated[
    Spread,
    Field(description="Sample rate, Hz, rounded to whole control cycles; 0 means not fitted."),
]
Delay = Annotated[
    float,
    Field(
        ge=0,
        le=10,
        description="Delay from a sample to its message, s, rounded to whole control cycles.",
    ),
]
_DRAWN = "by default drawn for each seed."
_SLOWEST = 0.001  # Hz

#: For each of a sensor's channels: its noise, its bias or NaN, and the spread of that bias.
Errors = list[tuple[float, float, float]]


def _errors(
    count: int, noise: float, bias: tuple[float, ...] | float | None, sd: float, unit: float = 1.0
) -> Errors:
    biases = np.broadcast_to(math.nan if bias is None else bias, count).tolist()
    return [(noise * abs(unit), each * unit, sd * abs(unit)) for each in biases]


class Sensor(Schema):
    """The keys that every sensor has: its rate, its delay and its chance of losing a sample."""

    rate: Rate = 10.0
    delay: Delay = 0.0
    dropout: float = Field(
        0.0, ge=0, le=1, description="Chance that a sample is lost, from 0 to 1."
    )


class Imu(Sensor):
    """The `navigation.imu` section: three gyroscopes and three accelerometers."""

    rate: Rate = 100.0
    gyro_noise: Spread = Field(
        0.002, description="Standard deviation of one gyroscope sample, rad/s."
    )
    gyro_bias: tuple[Offset, Offset, Offset] | None = Field(
        None, description=f"Bias of the gyroscope on each body axis, rad/s; {_DRAWN}"
    )
    gyro_bias_sd: Spread = Field(
        0.001, description="Standard deviation of a drawn `gyro_bias`, rad/s."
    )
    accel_noise: Spread = Field(
        0.02, description="Standard deviation of one accelerometer sample, m/s²."
    )
    accel_bias: tuple[Offset, Offset, Offset] | None = Field(
        None, description=f"Bias of the accelerometer on each body axis, m/s²; {_DRAWN}"
    )
    accel_bias_sd: Spread = Field(
        0.02, description="Standard deviation of a drawn `accel_bias`, m/s²."
    )

    @property
    def errors(self) -> Errors:
        """Noise, bias and bias spread of the three spins, rad/s, and specific forces, m/s²."""
        gyro = _errors(3, self.gyro_noise, self.gyro_bias, self.gyro_bias_sd)
        return gyro + _errors(3, self.accel_noise, self.accel_bias, self.accel_bias_sd)


class Depth(Sensor):
    """The `navigation.depth` section: a pressure sensor."""

    noise: Spread = Field(0.005, description="Standard deviation of one depth sample, m.")
    bias: Offset | None = Field(
        None, description=f"Bias of the depth, m, positive if it reads too deep; {_DRAWN}"
    )
    bias_sd: Spread = Field(0.02, description="Standard deviation of a drawn depth `bias`, m.")

    @property
    def errors(self) -> Errors:
        """Noise, bias and bias spread of the measured world z, m, positive up."""
        return _errors(1, self.noise, self.bias, self.bias_sd, -1.0)


class Compass(Sensor):
    """The `navigation.compass` section: a sensor of true heading."""

    noise_deg: Spread = Field(
        0.5, le=45, description="Standard deviation of one heading sample, degrees."
    )
    bias_deg: Offset | None = Field(
        None, ge=-45, le=45, description=f"Bias of the heading, degrees clockwise; {_DRAWN}"
    )
    bias_sd_deg: Spread = Field(
        1.0, le=45, description="Standard deviation of a drawn `bias_deg`, degrees."
    )

    @property
    def errors(self) -> Errors:
        """Noise, bias and bias spread of the measured yaw, rad anticlockwise."""
        return _errors(1, self.noise_deg, self.bias_deg, self.bias_sd_deg, -math.pi / 180)


class Usbl(Sensor):
    """The `navigation.usbl` section: acoustic fixes of the horizontal position."""

    rate: Rate = 1.0
    delay: Delay = 0.5
    noise: Spread = Field(0.3, description="Standard deviation of one fix, east and north, m.")
    bias: tuple[Offset, Offset] | None = Field(
        None, description=f"Bias of the fixes, east and north, m; {_DRAWN}"
    )
    bias_sd: Spread = Field(
        0.1, description="Standard deviation of a drawn `bias` of the fixes, m."
    )

    @property
    def errors(self) -> Errors:
        """Noise, bias and bias spread of the measured east and north, m."""
        return _errors(2, self.noise, self.bias, self.bias_sd)


class Dvl(Sensor):
    """The `navigation.dvl` section: a Doppler velocity log, which also measures altitude."""

    rate: Rate = 5.0
    delay: Delay = 0.1
    noise: Spread = Field(
        0.01, description="Standard deviation of one velocity sample on each axis, m/s."
    )
    bias: tuple[Offset, Offset, Offset] | None = Field(
        None, description=f"Bias of the velocity on each body axis, m/s; {_DRAWN}"
    )
    bias_sd: Spread = Field(
        0.0005, description="Standard deviation of a drawn velocity `bias`, m/s."
    )
    altitude_noise: Spread = Field(
        0.02, description="Standard deviation of one altitude sample, m."
    )
    altitude_bias: Offset = Field(
        0.0, description="Bias of the altitude, m, positive if it reads too high."
    )
    range: Positive = Field(
        50.0, description="Greatest altitude at which the DVL has a lock on the bed, m."
    )

    @property
    def errors(self) -> Errors:
        """Noise, bias and bias spread of the three body velocities, m/s, and the altitude, m."""
        velocity = _errors(3, self.noise, self.bias, self.bias_sd)
        return velocity + _errors(1, self.altitude_noise, self.altitude_bias, 0.0)


class Navigation(Schema):
    """The `navigation` section of a mission: the vehicle's sensors and their errors."""

    imu: Imu = Field(
        default_factory=Imu, description="The inertial sensor: gyroscopes and accelerometers."
    )
    depth: Depth = Field(
        default_factory=Depth, description="The pressure sensor, which measures depth."
    )
    compass: Compass = Field(
        default_factory=Compass, description="The compass, which measures true heading."
    )
    dvl: Dvl = Field(
        default_factory=Dvl,
        description="The Doppler velocity log, which measures velocity over the bed, and altitude.",
    )
    usbl: Usbl | None = Field(
        None,
        description="The acoustic positioning system. There are no position fixes unless it is"
        " given.",
    )
    chart: bool = Field(
        True, description="Whether the vehicle carries the chart, or has only its altimeter."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, sensor in zip(SENSORS, self.sensors, strict=True):
            least = 1.0 if name == "imu" else _SLOWEST
            if sensor.rate < least and (sensor.rate or name not in ("dvl", "usbl")):
                raise BadKeyError(f"{name}.rate", f"should be at least {least:g} Hz")
        return self

    @property
    def sensors(self) -> tuple[Imu, Depth, Compass, Usbl, Dvl]:
        """The five sensors, in the order of SENSORS. A USBL that is not fitted has a rate of 0."""
        return self.imu, self.depth, self.compass, self.usbl or Usbl(rate=0), self.dvl

    @property
    def errors(self) -> Array:
        """Each channel's noise, bias (NaN if drawn) and bias spread, (3, channels), in SI units."""
        return np.array([row for sensor in self.sensors for row in sensor.errors]).T.copy()

    def suite(self, period: float) -> Suite:
        """What the filter is told of the sensors, for a control cycle of `period` s.

        It is told how large a bias may be, but never what it is.
        """
        noise, bias, bias_sd = self.errors
        rates = [sensor.rate for sensor in self.sensors]
        interval = np.array([max(round(1 / rate / period), 1) if rate else 0 for rate in rates])
        delay = np.array([round(sensor.delay / period) for sensor in self.sensors])
        return Suite(period, interval, delay * (interval > 0), noise, np.fmax(bias_sd, abs(bias)))
