"""What the vehicle's sensors make of its true motion."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.frames import Motion, spin_between, to_body, to_world, turned, wrap, yaw_of
from rov_common.vectors import UP, ZERO, add_scaled, scale, store, subtract, triple
from rov_common.vehicle.hull import GRAVITY
from rov_guidance.navigation.settings import Navigation
from rov_guidance.navigation.suite import (
    ALTITUDE,
    CHANNELS,
    DVL,
    FIRST_CHANNEL,
    FIX,
    FORCE,
    HEIGHT,
    IMU,
    SENSORS,
    SPIN,
    VELOCITY,
    YAW,
    Readings,
    Suite,
    no_readings,
)
from rov_sim.plant.engine import Engine, altitude_of
from rov_sim.sensors.noise import normal, stream_of, uniform


class Sensors(NamedTuple):
    """The simulated sensors: their errors, their random streams and their delayed samples."""

    suite: Suite
    bias: Array  # of each channel
    dropout: Array  # of each sensor
    streams: NDArray[np.uint64]  # each sensor's key for random draws
    silent: NDArray[np.bool_]  # for each sensor, whether all of its samples are being lost
    dvl_range: float  # m
    exact: Array  # scratch: each channel with no error
    last: Array  # at the IMU's last sample: the world velocity, then the orientation
    queue: Readings  # a ring of samples on their way, one row for each cycle
    arrived: Readings  # in this cycle; NaN where nothing did


def new_sensors(navigation: Navigation, period: float, seed: int) -> Sensors:
    """The sensors for a control cycle of `period` s. Biases left out are drawn from `seed`."""
    suite, (_, bias, bias_sd) = navigation.suite(period), navigation.errors
    drawn = np.random.default_rng(stream_of(seed, "biases")).normal(0.0, bias_sd)
    return Sensors(
        suite=suite,
        bias=np.where(np.isnan(bias), drawn, bias),
        dropout=np.array([sensor.dropout for sensor in navigation.sensors]),
        streams=np.array([stream_of(seed, name) for name in SENSORS]),
        silent=np.zeros(len(SENSORS), bool),
        dvl_range=navigation.dvl.range,
        exact=np.zeros(CHANNELS),
        last=np.zeros(7),
        queue=no_readings(int(suite.delay.max()) + 1),
        arrived=no_readings(),
    )


@law
def _sample_imu(sensors: Sensors, cycle: int, motion: Motion) -> None:
    """The mean spin and specific force since the last sample, as an IMU's increments give them."""
    last, velocity = sensors.last, to_world(motion.orientation, motion.velocity)
    spin, acceleration, middle = motion.spin, ZERO, motion.orientation
    if cycle > 0:
        seconds = sensors.suite.interval[IMU] * sensors.suite.period
        before = (last[3], last[4], last[5], last[6])
        spin = spin_between(before, motion.orientation, seconds)
        middle = turned(before, spin, seconds / 2)
        acceleration = scale(subtract(velocity, triple(last, 0)), 1.0 / seconds)
    store(sensors.exact, SPIN, spin)
    store(sensors.exact, FORCE, to_body(middle, add_scaled(acceleration, UP, GRAVITY)))
    store(last, 0, velocity)
    last[3], last[4], last[5], last[6] = motion.orientation


@law
def _sample(sensors: Sensors, engine: Engine, sensor: int, cycle: int, motion: Motion) -> None:
    exact, stream, row = sensors.exact, sensors.streams[sensor], cycle % len(sensors.queue)
    draws = cycle * (CHANNELS + 1)
    is_lost = sensors.silent[sensor]
    is_lost |= uniform(stream, 2 * (draws + CHANNELS)) < sensors.dropout[sensor]
    if sensor == IMU:
        _sample_imu(sensors, cycle, motion)
    elif sensor == DVL:
        store(exact, VELOCITY, motion.velocity)
        exact[ALTITUDE] = altitude_of(engine, motion.position)
        is_lost |= exact[ALTITUDE] > sensors.dvl_range
    else:
        exact[FIX], exact[FIX + 1], exact[HEIGHT] = motion.position
        exact[YAW] = yaw_of(motion.orientation)
    for channel in range(FIRST_CHANNEL[sensor], FIRST_CHANNEL[sensor + 1]):
        value = exact[channel] + sensors.bias[channel]
        value += sensors.suite.noise[channel] * normal(stream, draws + channel)
        sensors.queue[row, channel] = (
            math.nan if is_lost else wrap(value) if channel == YAW else value
        )


@large_law
def measure(sensors: Sensors, engine: Engine, cycle: int, motion: Motion) -> None:
    """Take the samples that are due, and fill `arrived` with those whose delay is over."""
    for sensor in range(len(sensors.streams)):
        interval, sampled = sensors.suite.interval[sensor], cycle - sensors.suite.delay[sensor]
        if interval > 0 and cycle % interval == 0:
            _sample(sensors, engine, sensor, cycle, motion)
        is_due = interval > 0 and sampled >= 0 and sampled % interval == 0
        for channel in range(FIRST_CHANNEL[sensor], FIRST_CHANNEL[sensor + 1]):
            on_its_way = sensors.queue[sampled % len(sensors.queue), channel]
            sensors.arrived[channel] = on_its_way if is_due else math.nan
