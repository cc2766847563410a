"""Vertical walls, for the hull to hit and the sonar to see.

They are tested here and not by MuJoCo, which would visit each of a shore's thousands at every step.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.frames import Motion, to_world
from rov_common.vectors import Vec3, clamp

_SLACK = 2.0  # m that the vehicle may move before the nearby walls are listed again


class Walls(NamedTuple):
    """A site's walls, with a list of those that are near the vehicle."""

    segments: Array  # (m, 4): east and north of each one's start, then of its end, m
    reach: float  # m within which a wall can matter
    nearby: NDArray[np.int64]  # indices, ended by -1
    listed_at: Array  # (2,) m east and north, where `nearby` was last listed


def new_walls(segments: Array, reach: float) -> Walls:
    """The `Walls` of (m, 4) world segments, each of which matters within `reach` m."""
    return Walls(segments, reach, np.full(len(segments) + 1, -1), np.full(2, np.inf))


@large_law
def _list_nearby(walls: Walls, position: Vec3) -> None:
    count = 0
    for i in range(len(walls.segments)):
        x, y, dx, dy = _relative_segment(walls, i, position)
        share = clamp(-(x * dx + y * dy) / (dx * dx + dy * dy), 0.0, 1.0)
        if (x + share * dx) ** 2 + (y + share * dy) ** 2 <= (walls.reach + _SLACK) ** 2:
            walls.nearby[count] = i
            count += 1
    walls.nearby[count] = -1
    walls.listed_at[0], walls.listed_at[1] = position[0], position[1]


@law
def _relative_segment(
    walls: Walls, index: int, position: Vec3
) -> tuple[float, float, float, float]:
    """A segment's start as seen from a position, and its step to its end."""
    s = walls.segments
    x, y = s[index, 0], s[index, 1]
    return x - position[0], y - position[1], s[index, 2] - x, s[index, 3] - y


@law
def refresh(walls: Walls, position: Vec3) -> None:
    """List the nearby walls again, if the vehicle has moved far enough since the last listing."""
    east, north = position[0] - walls.listed_at[0], position[1] - walls.listed_at[1]
    if len(walls.segments) > 0 and east**2 + north**2 > _SLACK**2:
        _list_nearby(walls, position)


@law
def touches_wall(walls: Walls, motion: Motion, size: Vec3) -> bool:
    """Whether a wall crosses the hull's rectangle in plan, by the test of separating axes."""
    refresh(walls, motion.position)
    if walls.nearby[0] < 0:
        return False
    east, north, _ = to_world(motion.orientation, (1.0, 0.0, 0.0))
    level = max(math.sqrt(east**2 + north**2), 1e-9)
    cos, sin = east / level, north / level
    for index in walls.nearby:
        if index < 0:
            break
        x, y, dx, dy = _relative_segment(walls, index, motion.position)
        ahead, left = (
            cos * (x + dx / 2) + sin * (y + dy / 2),
            cos * (y + dy / 2) - sin * (x + dx / 2),
        )
        long, wide = cos * dx + sin * dy, cos * dy - sin * dx
        if (
            2 * abs(ahead) <= size[0] + abs(long)
            and 2 * abs(left) <= size[1] + abs(wide)
            and 2 * abs(ahead * wide - left * long) <= size[0] * abs(wide) + size[1] * abs(long)
        ):
            return True
    return False


@law
def range_to_wall(walls: Walls, position: Vec3, way: Vec3) -> float:
    """The distance to a wall, m, from a world position along the unit vector `way`, or inf.

    Call `refresh` first.
    """
    nearest = math.inf
    for index in walls.nearby:
        if index < 0:
            break
        x, y, dx, dy = _relative_segment(walls, index, position)
        # The ends lie on either side of the ray's vertical plane, or the segment is missed.
        side, turn = way[0] * y - way[1] * x, way[0] * dy - way[1] * dx
        if side * (side + turn) <= 0.0 and turn != 0.0:
            distance = (x * dy - y * dx) / turn
            nearest = min(nearest, distance) if distance >= 0.0 else nearest
    return nearest
