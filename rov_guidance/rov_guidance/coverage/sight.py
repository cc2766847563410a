"""What hides the bed from a sonar: walls, and for the disc any ground as high as the vehicle."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.vectors import Vec3, clamp, horizontal, norm, subtract
from rov_guidance.site.chart import Chart, seabed_at
from rov_guidance.site.nearby_walls import Walls, new_walls, range_to_wall


class Relief(NamedTuple):
    """A chart, with a coarse map that tells at one look whether any ground nearby is high."""

    chart: Chart
    spacing: float  # m between the chart's samples, the closer way
    summits: Array  # [north, east], m: the highest ground in or beside each block; may be empty
    block: tuple[float, float]  # m east and north that a block spans
    #: m above the chart at which the vehicle is taken to be, as a tide moves the chart under its
    #: depth. NaN to go by its depth.
    altitude: float


class Sight(NamedTuple):
    """The walls and the ground that can come between a sonar and the bed."""

    walls: Walls
    relief: Relief

    @property
    def is_open(self) -> bool:
        """Whether nothing can hide anything."""
        return not (len(self.walls.segments) or len(self.relief.summits))


#: The relief of a bed that hides nothing.
LEVEL = Relief(
    Chart(np.zeros((2, 2)), (0.0, 0.0, 1.0, 1.0)), 1.0, np.zeros((0, 0)), (1.0, 1.0), math.nan
)


def relief_of(chart: Chart, reach: float, altitude: float = math.nan) -> Relief:
    """The relief of a chart, for a sonar that sees `reach` m. See `Relief` for `altitude`."""
    if chart.is_flat:
        return LEVEL
    west, south, east, north = chart.bounds
    rows, columns = chart.heights.shape
    steps = (north - south) / (rows - 1), (east - west) / (columns - 1)
    summits, spans = chart.heights, []
    for step in steps:
        samples = math.ceil(reach / step) + 1
        blocks = np.maximum.reduceat(summits, np.arange(0, len(summits), samples))
        padded = np.pad(blocks, ((1, 1), (0, 0)), "edge")
        summits = np.maximum.reduce([padded[:-2], blocks, padded[2:]]).T
        spans.append(samples * step)
    chart = chart._replace(heights=np.ascontiguousarray(chart.heights, float))
    summits = np.array(summits, float, order="C")
    return Relief(chart, min(steps), summits, (spans[1], spans[0]), altitude)


def new_sight(walls: Array | None = None, reach: float = 0.0, relief: Relief = LEVEL) -> Sight:
    """The sight of a sonar that sees `reach` m among (m, 4) wall segments; by default, open."""
    return Sight(new_walls(np.zeros((0, 4)) if walls is None else walls, reach), relief)


@law
def is_behind_wall(walls: Walls, eye: Vec3, place: Vec3) -> bool:
    """Whether a wall stands between two world positions, m. Call `refresh` first."""
    return range_to_wall(walls, eye, subtract(place, eye)) < 1.0


@law
def hiding_height(relief: Relief, position: Vec3) -> float:
    """The chart's height, m, from which ground is not seen from here; inf if none is in reach."""
    chart, (rows, columns) = relief.chart, relief.summits.shape
    if rows == 0 or not math.isfinite(position[0] + position[1]):
        return math.inf
    height = position[2]
    if math.isfinite(relief.altitude):
        height = seabed_at(chart, position[0], position[1]) + relief.altitude
    height = min(height, 0.0)
    column = int(clamp((position[0] - chart.bounds[0]) / relief.block[0], 0.0, columns - 1.0))
    row = int(clamp((position[1] - chart.bounds[1]) / relief.block[1], 0.0, rows - 1.0))
    return height if relief.summits[row, column] >= height else math.inf


@law
def is_behind_ground(relief: Relief, eye: Vec3, place: Vec3, height: float) -> bool:
    """Whether the bed reaches `height`, m, at a world place or on the way to it from the eye."""
    way = horizontal(subtract(eye, place))
    steps = int(2 * norm(way) / relief.spacing) + 1
    for step in range(steps):
        x, y = place[0] + way[0] * step / steps, place[1] + way[1] * step / steps
        if seabed_at(relief.chart, x, y) >= height:
            return True
    return False
