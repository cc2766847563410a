"""The depth for guidance to ask for: a level, or an altitude above the bed."""

import math
from typing import NamedTuple

from rov_common.compiled import law
from rov_common.vectors import Vec3, clamp
from rov_guidance.site.chart import Chart, seabed_at

_PREVIEW = (0.0, 1.0, 2.0, 4.0, 8.0)  # s ahead


class Depths(NamedTuple):
    """What guidance needs to choose a depth. Heights are world z, negative under water."""

    level: float  # m, to fly at; NaN when flying at an altitude
    altitude: float  # m above the bed
    surface: float  # m, of the centre with the hull awash
    climb_rate: float  # m/s
    following_rate: float  # m/s, at most that, while it is under way
    chart: Chart


@law
def next_chart_error(depths: Depths, last: float, position: Vec3, altitude: float) -> float:
    """The height of the bed above the chart, m, by a measured `altitude`; `last` without one."""
    if not 0.0 < altitude < math.inf:
        return last
    return position[2] - altitude - seabed_at(depths.chart, position[0], position[1])


@law
def working_depth(depths: Depths, chart_error: float, position: Vec3, velocity: Vec3) -> float:
    """The world z to fly at, m: the set level, or the set altitude over the corrected chart.

    At an altitude, it looks ahead along the world `velocity`, and starts to climb early for ground
    that is too steep to follow.
    """
    if not math.isnan(depths.level):
        return depths.level
    floor = -math.inf
    for seconds in _PREVIEW:
        x, y = position[0] + velocity[0] * seconds, position[1] + velocity[1] * seconds
        floor = max(floor, seabed_at(depths.chart, x, y) - depths.following_rate * seconds / 2)
    return min(floor + chart_error + depths.altitude, depths.surface)


@law
def ramped(last: float, goal: float, rate: float, dt: float) -> float:
    """The depth setpoint, m, moved from `last` towards `goal` for `dt` s at `rate` m/s."""
    return clamp(goal, last - rate * dt, last + rate * dt)
