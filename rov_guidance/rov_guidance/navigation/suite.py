"""The sensors' channels, and what the filter is told about them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array

SENSORS = ("imu", "depth", "compass", "usbl", "dvl")
IMU, PRESSURE, COMPASS, USBL, DVL = range(5)

#: Where each quantity starts in a row of readings: spin (3), specific force (3), z, yaw, east and
#: north (2), velocity over the ground (3) and altitude. The vectors are in the body frame.
SPIN, FORCE, HEIGHT, YAW, FIX, VELOCITY, ALTITUDE, CHANNELS = 0, 3, 6, 7, 8, 10, 13, 14
#: Each sensor has the channels from its own entry up to the next.
FIRST_CHANNEL = (SPIN, HEIGHT, YAW, FIX, VELOCITY, CHANNELS)

#: Single precision, so that a reading is the same after its trip through any message.
Readings = NDArray[np.float32]


class Suite(NamedTuple):
    """What the filter knows of the sensors: their timing, and the size of their errors."""

    period: float  # s, of a control cycle
    interval: NDArray[np.int64]  # cycles between each sensor's samples; zero if it is not fitted
    delay: NDArray[np.int64]  # cycles from each sensor's sample to its message
    noise: Array  # of each channel: the standard deviation of one sample
    bias_sd: Array  # of each channel: the standard deviation of its bias


def no_readings(*rows: int) -> Readings:
    """An array of shape (*rows, CHANNELS) in which every reading is missing, as NaN."""
    return np.full((*rows, CHANNELS), np.nan, np.float32)
