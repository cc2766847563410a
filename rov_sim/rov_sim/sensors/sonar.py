"""Casting a sonar's fan of rays at the seabed and the walls."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.compiled import large_law, law
from rov_common.frames import Motion, to_world
from rov_common.vectors import scale
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sonar import Sonar
from rov_sim.plant.engine import Engine, altitude_of, range_to_seabed
from rov_sim.plant.walls import Walls, range_to_wall, refresh

_JUST_IN_RANGE = 0.9999


class Fan(NamedTuple):
    """It lies across the track, and points down from the centre of gravity."""

    is_sidescan: bool
    edge: float  # rad from straight down: a multibeam's outer edge, or a side-scan's inner one
    range: float  # m
    soundings: Soundings  # of the last ping, from right to left; empty for the disc


def fan_of(sonar: Sonar) -> Fan:
    is_sidescan = sonar.type == "sidescan"
    # A side-scan has an empty sounding between its two sides.
    count = 0 if sonar.is_disc else sonar.beams | is_sidescan
    edge = math.radians(sonar.nadir_gap_deg if is_sidescan else sonar.opening_deg) / 2
    soundings = np.full((count, 3), np.nan, np.float32)
    return Fan(is_sidescan, edge, sonar.range, soundings)


@law
def _beam_angle(fan: Fan, index: int, altitude: float) -> float:
    """Left of straight down. A side-scan's spread evenly over level ground, to its range."""
    middle = (len(fan.soundings) - 1) / 2
    if not fan.is_sidescan:
        return fan.edge * (index - middle) / middle
    near, far = (
        altitude * math.tan(fan.edge),
        math.sqrt((_JUST_IN_RANGE * fan.range) ** 2 - altitude**2),
    )
    if index == middle or not far > near:
        return math.nan
    ground = near + (far - near) * (abs(index - middle) - 1) / (middle - 1)
    return math.copysign(math.atan2(ground, altitude), index - middle)


@large_law
def ping(engine: Engine, walls: Walls, fan: Fan, motion: Motion) -> None:
    """Fill the fan's soundings."""
    position, soundings = motion.position, fan.soundings
    refresh(walls, position)
    altitude = altitude_of(engine, position) if fan.is_sidescan else 0.0
    for i in range(len(soundings)):
        angle, distance = _beam_angle(fan, i, altitude), math.inf
        beam = (0.0, math.sin(angle), -math.cos(angle))
        if math.isfinite(angle):
            way = to_world(motion.orientation, beam)
            distance = range_to_seabed(engine, position, way)
            distance = min(distance, range_to_wall(walls, position, way))
        point = scale(beam, distance if distance <= fan.range else math.nan)
        soundings[i, 0], soundings[i, 1], soundings[i, 2] = point
