"""Casting a sonar's fan of rays at the seabed and the walls."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.compiled import large_law, law
from rov_common.frames import Motion, to_world
from rov_common.vectors import scale
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sonar import SonarModel
from rov_sim.plant.engine import Engine, altitude_of, range_to_seabed
from rov_sim.plant.walls import Walls, range_to_wall, refresh

_JUST_IN_RANGE = 0.9999


class Fan(NamedTuple):
    """A sonar's rays. They lie across the track, and point down from the centre of gravity."""

    inner_angle: float  # rad from straight down
    outer_angle: float
    is_spaced_on_ground: bool
    range: float  # m
    soundings: Soundings  # of the last ping, from right to left; empty if it casts no rays


def fan_of(sonar: SonarModel) -> Fan:
    """The fan of a sonar that has not yet pinged."""
    soundings = np.full((sonar.rays, 3), np.nan, np.float32)
    angles = sonar.inner_angle, sonar.outer_angle
    return Fan(*angles, sonar.is_spaced_on_ground, sonar.range, soundings)


@law
def _beam_angle(fan: Fan, index: int, altitude: float) -> float:
    """Radians left of straight down, or NaN for a ray that is not cast."""
    middle = (len(fan.soundings) - 1) / 2
    if not fan.is_spaced_on_ground:
        return fan.outer_angle * (index - middle) / middle
    near, far = (
        altitude * math.tan(fan.inner_angle),
        math.sqrt((_JUST_IN_RANGE * fan.range) ** 2 - altitude**2),
    )
    if index == middle or not far > near:
        return math.nan
    ground = near + (far - near) * (abs(index - middle) - 1) / (middle - 1)
    return math.copysign(math.atan2(ground, altitude), index - middle)


@large_law
def ping(engine: Engine, walls: Walls, fan: Fan, motion: Motion) -> None:
    """Cast every ray from this pose, and fill the fan's soundings in the body frame, m."""
    position, soundings = motion.position, fan.soundings
    refresh(walls, position)
    altitude = altitude_of(engine, position) if fan.is_spaced_on_ground else 0.0
    for i in range(len(soundings)):
        angle, distance = _beam_angle(fan, i, altitude), math.inf
        beam = (0.0, math.sin(angle), -math.cos(angle))
        if math.isfinite(angle):
            way = to_world(motion.orientation, beam)
            distance = range_to_seabed(engine, position, way)
            distance = min(distance, range_to_wall(walls, position, way))
        point = scale(beam, distance if distance <= fan.range else math.nan)
        soundings[i, 0], soundings[i, 1], soundings[i, 2] = point
