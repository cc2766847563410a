"""The ground that one ping has seen, judged from its soundings and the site's walls."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.compiled import large_law, law
from rov_common.frames import Motion, to_world
from rov_common.vectors import Vec3, blend, cross, dot, horizontal, norm, scale, subtract
from rov_guidance.coverage.grid import Grid, Point, in_cells, in_world, indices, mark
from rov_guidance.coverage.sight import is_behind_wall
from rov_guidance.site.nearby_walls import refresh

#: (beams, 3) in the body frame, in order across the fan; NaN where nothing came back.
Soundings = NDArray[np.float32]

# Neighbours this many times further apart than on a level bed have a shadow between them.
_SHADOW = 3.0
# Short steps between soundings are marked together, as one straight strip of at most:
_LONGEST_STRIP = 4.0  # cells
_WIDEST_STRIP = 0.25  # rad, as seen from the sonar
_ROUNDING = 0.998  # of the least grazing angle, which a fan's last ray meets exactly


class _Ping(NamedTuple):
    position: Vec3  # m, world
    place: Point  # the same in cells
    ahead: Point  # the unit vector of the vehicle's heading, in columns and rows
    scatter: float  # m along the track over which the points that stand for cells are spread


@law
def _is_shadowed(a: Vec3, b: Vec3) -> bool:
    """For neighbouring soundings, as vectors from the sonar with z up."""
    high, low = (a, b) if a[2] > b[2] else (b, a)
    if high[2] >= 0.0:
        return True
    on_a_level_bed = horizontal(subtract(scale(low, high[2] / low[2]), high))
    step, near, far = horizontal(subtract(low, high)), horizontal(high), horizontal(low)
    # Ground that falls towards the sonar, or a wall, faces it and hides nothing.
    falls_away = dot(far, far) > dot(near, near)
    return falls_away and dot(step, step) > _SHADOW**2 * dot(on_a_level_bed, on_a_level_bed)


@law
def _is_steep_enough(a: Vec3, b: Vec3, least_sine: float) -> bool:
    """Whether the longer ray meets the bed from a to b at a grazing angle of this sine, or more.

    It is false if either sounding is missing.
    """
    normal, step = cross(a, b), subtract(b, a)
    return dot(normal, normal) >= least_sine**2 * dot(step, step) * max(dot(a, a), dot(b, b))


@law
def _scatter_of(row: int, column: int) -> Point:
    """A cell's own point in a square from -0.5 to 0.5. Irrational steps spread them evenly."""
    x, y = 0.7548776662 * column + 0.6180339887 * row, 0.6180339887 * column + 0.4142135624 * row
    return x - math.floor(x) - 0.5, y - math.floor(y) - 0.5


@large_law
def _mark_strip(grid: Grid, ping: _Ping, a: Vec3, b: Vec3, stretch: int) -> None:
    """The cells between two soundings, each m ahead of the sonar, to its left and above it."""
    (x, y), (cos, sin), size = ping.place, ping.ahead, grid.resolution
    half_angle, (rows, columns) = grid.footprint.beam_width / 2, grid.passes.shape
    x0, y0 = x + (cos * a[0] - sin * a[1]) / size, y + (sin * a[0] + cos * a[1]) / size
    x1, y1 = x + (cos * b[0] - sin * b[1]) / size, y + (sin * b[0] + cos * b[1]) / size
    furthest = math.sqrt(max(dot(a, a), dot(b, b)))
    half = (half_angle * furthest + ping.scatter * (abs(cos) + abs(sin)) / 2) / size
    wide, high = half * abs(cos) + 1e-6, half * abs(sin) + 1e-6
    first_row, end_row = indices(min(y0, y1) - high, max(y0, y1) + high, rows)
    first_column, end_column = indices(min(x0, x1) - wide, max(x0, x1) + wide, columns)
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            left = (cos * (row - y) - sin * (column - x)) * size
            if (left < a[1]) == (left < b[1]):
                continue
            bed, (u, v) = blend(a, b, (left - a[1]) / (b[1] - a[1])), _scatter_of(row, column)
            ahead = (cos * (column - x) + sin * (row - y)) * size
            off_centre = ahead + ping.scatter * (cos * u + sin * v) - bed[0]
            if off_centre**2 <= half_angle**2 * dot(bed, bed):
                centre = in_world(grid, (float(column), float(row)), 0.0)
                if not is_behind_wall(grid.sight.walls, ping.position, centre):
                    mark(grid, row, column, stretch)


@large_law
def mark_ping(grid: Grid, motion: Motion, soundings: Soundings, stretch: int) -> None:
    """Mark the cells between one ping's neighbouring soundings, to its true width along the track.

    Shadows, ground that is grazed too shallowly and ground behind a wall are left out.

    Cell centres could keep step with the pings, and all be hit or all be missed. So each cell is
    judged at a point of its own, up to half a ping's advance ahead of its centre or behind it.
    """
    bow = horizontal(to_world(motion.orientation, (1.0, 0.0, 0.0)))
    if not norm(bow) > 0.0:
        return
    refresh(grid.sight.walls, motion.position)
    bow, (cos, sin) = scale(bow, 1 / norm(bow)), grid.direction
    speed = abs(dot(to_world(motion.orientation, motion.velocity), bow))
    advance = speed * grid.footprint.ping_period
    ping = _Ping(
        motion.position,
        in_cells(grid, motion.position),
        (cos * bow[0] + sin * bow[1], cos * bow[1] - sin * bow[0]),
        advance if advance < grid.resolution else grid.resolution,
    )
    longest = (_LONGEST_STRIP * grid.resolution) ** 2
    least_sine = _ROUNDING * math.sin(grid.footprint.min_grazing)
    start = last = (math.nan, math.nan, math.nan)
    is_open = False  # whether a strip runs from `start` to `last`
    for i in range(len(soundings)):
        x, y, z = soundings[i, 0], soundings[i, 1], soundings[i, 2]
        ray = to_world(motion.orientation, (np.float64(x), np.float64(y), np.float64(z)))
        point = (dot(ray, bow), bow[0] * ray[1] - bow[1] * ray[0], ray[2])
        is_lit = _is_steep_enough(last, point, least_sine) and not _is_shadowed(last, point)
        step = subtract(point, start)
        is_short = dot(step, step) <= min(longest, _WIDEST_STRIP**2 * dot(point, point))
        if is_open and not (is_lit and is_short):
            _mark_strip(grid, ping, start, last, stretch)
            start = last
        if not is_lit:
            start = point
        last, is_open = point, is_lit
    if is_open:
        _mark_strip(grid, ping, start, last, stretch)
