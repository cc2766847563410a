"""Casting a sonar's fan of rays at the seabed and the walls."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.compiled import large_law, law
from rov_common.frames import Motion, roll_pitch_of, to_world
from rov_common.vectors import clamp, scale
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sonar import SonarModel
from rov_guidance.site.nearby_walls import Walls, range_to_wall, refresh
from rov_sim.plant.engine import Engine, altitude_of, range_to_seabed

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
def _beam_angle(fan: Fan, index: int, altitude: float, roll: float) -> float:
    """Radians left of straight down, or NaN for a ray that is not cast."""
    middle = (len(fan.soundings) - 1) / 2
    if not fan.is_spaced_on_ground:
        return fan.outer_angle * (index - middle) / middle
    # The nadir gap rolls with the hull. The far edge does not, as the beam is tall: it is set by
    # range and grazing angle.
    side = math.copysign(1.0, index - middle)
    near = altitude * math.tan(clamp(fan.inner_angle + side * roll, -math.pi / 2, math.pi / 2))
    in_range = math.sqrt((_JUST_IN_RANGE * fan.range) ** 2 - altitude**2)
    far = min(altitude * math.tan(fan.outer_angle), in_range)
    if index == middle or not (in_range > near and far > near):
        return math.nan
    ground = near + (far - near) * (abs(index - middle) - 1) / (middle - 1)
    angle = side * math.atan2(ground, altitude) - roll
    return angle if abs(angle) <= math.pi / 2 else math.nan


@large_law
def ping(engine: Engine, walls: Walls, fan: Fan, motion: Motion) -> None:
    """Cast every ray from this pose, and fill the fan's soundings in the body frame, m."""
    position, soundings = motion.position, fan.soundings
    refresh(walls, position)
    altitude = altitude_of(engine, position) if fan.is_spaced_on_ground else 0.0
    roll = roll_pitch_of(motion.orientation)[0]
    for i in range(len(soundings)):
        angle, distance = _beam_angle(fan, i, altitude, roll), math.inf
        beam = (0.0, math.sin(angle), -math.cos(angle))
        if math.isfinite(angle):
            way = to_world(motion.orientation, beam)
            distance = range_to_seabed(engine, position, way)
            distance = min(distance, range_to_wall(walls, position, way))
        point = scale(beam, distance if distance <= fan.range else math.nan)
        soundings[i, 0], soundings[i, 1], soundings[i, 2] = point
