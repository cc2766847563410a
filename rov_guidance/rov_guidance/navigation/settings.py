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
Rate = Annotated[Spread, Field(description="Hz, rounded to whole control cycles; 0 is not fitted.")]
Delay = Annotated[
    float, Field(ge=0, le=10, description="From a sample to its message, s, rounded likewise.")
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
    rate: Rate = 10.0
    delay: Delay = 0.0
    dropout: float = Field(0.0, ge=0, le=1, description="The chance that a sample is lost.")


class Imu(Sensor):
    rate: Rate = 100.0
    gyro_noise: Spread = Field(0.002, description="Of one sample, rad/s.")
    gyro_bias: tuple[Offset, Offset, Offset] | None = Field(None, description=f"rad/s; {_DRAWN}")
    gyro_bias_sd: Spread = Field(0.001, description="Of that draw, rad/s.")
    accel_noise: Spread = Field(0.02, description="Of one sample, m/s².")
    accel_bias: tuple[Offset, Offset, Offset] | None = Field(None, description=f"m/s²; {_DRAWN}")
    accel_bias_sd: Spread = Field(0.02, description="Of that draw, m/s².")

    @property
    def errors(self) -> Errors:
        gyro = _errors(3, self.gyro_noise, self.gyro_bias, self.gyro_bias_sd)
        return gyro + _errors(3, self.accel_noise, self.accel_bias, self.accel_bias_sd)


class Depth(Sensor):
    noise: Spread = Field(0.005, description="m.")
    bias: Offset | None = Field(None, description=f"m too deep; {_DRAWN}")
    bias_sd: Spread = Field(0.02, description="Of that draw, m.")

    @property
    def errors(self) -> Errors:
        return _errors(1, self.noise, self.bias, self.bias_sd, -1.0)


class Compass(Sensor):
    noise_deg: Spread = Field(0.5, le=45, description="Degrees.")
    bias_deg: Offset | None = Field(
        None, ge=-45, le=45, description=f"Degrees too far clockwise; {_DRAWN}"
    )
    bias_sd_deg: Spread = Field(1.0, le=45, description="Of that draw, degrees.")

    @property
    def errors(self) -> Errors:
        return _errors(1, self.noise_deg, self.bias_deg, self.bias_sd_deg, -math.pi / 180)


class Usbl(Sensor):
    rate: Rate = 1.0
    delay: Delay = 0.5
    noise: Spread = Field(0.3, description="East and north, m.")
    bias: tuple[Offset, Offset] | None = Field(None, description=f"m; {_DRAWN}")
    bias_sd: Spread = Field(0.1, description="Of that draw, m.")

    @property
    def errors(self) -> Errors:
        return _errors(2, self.noise, self.bias, self.bias_sd)


class Dvl(Sensor):
    rate: Rate = 5.0
    delay: Delay = 0.1
    noise: Spread = Field(0.01, description="On each axis, m/s.")
    bias: tuple[Offset, Offset, Offset] | None = Field(None, description=f"m/s; {_DRAWN}")
    bias_sd: Spread = Field(0.0005, description="Of that draw, m/s.")
    altitude_noise: Spread = Field(0.02, description="m.")
    altitude_bias: Offset = Field(0.0, description="m.")
    range: Positive = Field(50.0, description="Higher above the bed than this it has no lock, m.")

    @property
    def errors(self) -> Errors:
        velocity = _errors(3, self.noise, self.bias, self.bias_sd)
        return velocity + _errors(1, self.altitude_noise, self.altitude_bias, 0.0)


class Navigation(Schema):
    imu: Imu = Field(default_factory=Imu, description="Gyroscopes and accelerometers.")
    depth: Depth = Field(default_factory=Depth, description="A pressure sensor.")
    compass: Compass = Field(default_factory=Compass, description="True heading.")
    dvl: Dvl = Field(default_factory=Dvl, description="Velocity over the bed, and altitude.")
    usbl: Usbl | None = Field(None, description="Position fixes. There are none unless given.")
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
        return self.imu, self.depth, self.compass, self.usbl or Usbl(rate=0), self.dvl

    @property
    def errors(self) -> Array:
        """(3, channels): noise, bias or NaN, and the spread of the bias."""
        return np.array([row for sensor in self.sensors for row in sensor.errors]).T.copy()

    def suite(self, period: float) -> Suite:
        """The filter is told how large a bias may be, but never what it is."""
        noise, bias, bias_sd = self.errors
        rates = [sensor.rate for sensor in self.sensors]
        interval = np.array([max(round(1 / rate / period), 1) if rate else 0 for rate in rates])
        delay = np.array([round(sensor.delay / period) for sensor in self.sensors])
        return Suite(period, interval, delay * (interval > 0), noise, np.fmax(bias_sd, abs(bias)))
