"""How well a track kept to its plan."""

import math

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.vectors import Vec3
from rov_guidance.guidance.legs import Leg, Legs, along_and_across, braking_speed
from rov_sim.scoring.polyline import Nearest, find_nearest
from rov_sim.scoring.score import CROSS_TRACK, EAST, NORTH, SPEED, TIME

_UNSEARCHED = Nearest()


@law
def _planned_speed(leg: Leg, position: Vec3, acceleration: float) -> float:
    along, _ = along_and_across(leg, position)
    speeding_up = math.sqrt(leg.entry_speed**2 + 2.0 * acceleration * max(along, 0.0))
    return float(min(speeding_up, leg.top_speed, braking_speed(leg, along, acceleration)))


@law
def compare_with_plan(
    legs: Legs, track: Array, cruise_speed: float, top_speed: float, acceleration: float
) -> tuple[float, float]:
    """Fill the track's cross-track column, m, and return the time, s, and distance, m, flown slow.

    Gives the seconds and metres in which it was slow, though well clear of any planned ramp.
    """
    nearest, slow_time, slow_distance = _UNSEARCHED, 0.0, 0.0
    for i in range(len(track)):
        position, speed = (track[i, EAST], track[i, NORTH], 0.0), track[i, SPEED]
        nearest, track[i, CROSS_TRACK] = find_nearest(legs, nearest, position)
        if i > 0 and speed < 0.95 * cruise_speed:
            planned = _planned_speed(legs[nearest.leg], position, acceleration / 2)
            if planned >= min(cruise_speed, top_speed):
                dt = track[i, TIME] - track[i - 1, TIME]
                slow_time, slow_distance = slow_time + dt, slow_distance + speed * dt
    return slow_time, slow_distance
