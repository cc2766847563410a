"""Counting the separate passes that a sonar makes over each cell of a grid."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.compiled import law
from rov_common.vectors import Vec3
from rov_guidance.coverage.sight import Sight, new_sight
from rov_guidance.site.geometry import Rectangle

Point = tuple[float, float]

MAX_CELLS = 20_000_000

#: What the disc is waiting for at a cell: nothing, a clear view of it, or nothing ever.
SETTLED, HIDDEN, IGNORED = range(3)


class Footprint(NamedTuple):
    """The size of a sonar's footprint on the bed, and the fastest turn in which it counts."""

    radius: float  # m, of the disc; zero for a sonar that makes soundings
    beam_width: float  # rad along the track
    max_turn_rate: float  # rad/s, above which nothing counts
    ping_period: float = 0.0  # s
    min_grazing: float = 0.0  # rad between a ray and the bed, below which it does not count


class Grid(NamedTuple):
    """The count of passes over square cells. A cell is seen when the footprint holds its centre."""

    passes: NDArray[np.uint8]  # [row, column]
    last_seen: NDArray[np.uint16]  # the stretch of track from which each cell was last seen
    corner: Point  # m, world: the outer corner of cell [0, 0]
    direction: Point  # the unit vector along a row
    resolution: float  # m
    footprint: Footprint
    stretch_length: float  # m of track in each numbered stretch
    sight: Sight
    waiting: NDArray[np.uint8]  # SETTLED, HIDDEN or IGNORED; empty unless a disc can be obstructed


def grid_shape(area: Rectangle, resolution: float) -> tuple[int, int]:
    """The rows and columns of a grid over a rectangle, with cells of `resolution` m."""
    return max(round(area.height / resolution), 1), max(round(area.width / resolution), 1)


def empty_grid(
    area: Rectangle,
    resolution: float,
    footprint: Footprint,
    ping_length: float = 0.0,
    sight: Sight | None = None,
) -> Grid:
    """An unseen grid of `resolution` m, centred on `area` so that each cell's centre is inside."""
    rows, columns = shape = grid_shape(area, resolution)
    margin = np.array([[area.width - columns * resolution, area.height - rows * resolution]]) / 2
    east, north = area.to_world(margin)[0].tolist()
    sight = sight or new_sight()
    return Grid(
        passes=np.zeros(shape, np.uint8),
        last_seen=np.zeros(shape, np.uint16),
        corner=(east, north),
        direction=(math.cos(area.heading), math.sin(area.heading)),
        resolution=resolution,
        footprint=footprint,
        # One straight pass must not see a cell from three stretches, the middle one being lost.
        stretch_length=max(footprint.radius, ping_length, 2 * resolution, 1.0),
        sight=sight,
        waiting=np.zeros(shape if footprint.radius and not sight.is_open else (0, 0), np.uint8),
    )


@law
def in_cells(grid: Grid, position: Vec3) -> Point:
    """A world position, m, as a column and a row, in which cell centres are whole numbers."""
    east, north = position[0] - grid.corner[0], position[1] - grid.corner[1]
    cos, sin = grid.direction
    along, across = cos * east + sin * north, cos * north - sin * east
    return along / grid.resolution - 0.5, across / grid.resolution - 0.5


@law
def in_world(grid: Grid, place: Point, height: float) -> Vec3:
    """The world position, m, of a column and a row at this height."""
    along, across = (place[0] + 0.5) * grid.resolution, (place[1] + 0.5) * grid.resolution
    cos, sin = grid.direction
    east, north = cos * along - sin * across, sin * along + cos * across
    return grid.corner[0] + east, grid.corner[1] + north, height


@law
def indices(low: float, high: float, count: int) -> tuple[int, int]:
    """The start and stop of the indices from `low` to `high`, in an axis of `count` cells."""
    return math.ceil(min(max(low, 0.0), count)), math.floor(min(max(high, -1.0), count - 1)) + 1


@law
def mark(grid: Grid, row: int, column: int, stretch: int) -> None:
    """Mark a cell as seen: a new pass, unless it was seen from this stretch or the one before."""
    passes = grid.passes[row, column]
    if passes == 0 or (passes < 255 and (stretch - grid.last_seen[row, column]) & 0xFFFF > 1):
        grid.passes[row, column] = passes + 1
    grid.last_seen[row, column] = stretch & 0xFFFF
