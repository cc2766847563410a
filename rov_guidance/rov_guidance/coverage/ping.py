"""The ground that one ping has seen, judged from its soundings alone."""

import math

import numpy as np
from numpy.typing import NDArray

from rov_common.compiled import large_law, law
from rov_common.frames import Motion, to_world
from rov_common.vectors import Vec3, add, horizontal, norm, scale, subtract
from rov_guidance.coverage.grid import Grid, in_cells, indices, mark

#: (beams, 3) in the body frame, in order across the fan; NaN where nothing came back.
Soundings = NDArray[np.float32]

# Neighbours this many times further apart than on a level bed have a shadow between them.
_SHADOW = 3.0
_LONGEST_STRIP = 4.0  # cells; shorter steps between soundings are marked together


@law
def _is_shadowed(a: Vec3, b: Vec3) -> bool:
    """For neighbouring soundings, as world vectors from the sonar."""
    high, low = (a, b) if a[2] > b[2] else (b, a)
    if high[2] >= 0.0:
        return True
    on_a_level_bed = norm(horizontal(subtract(scale(low, high[2] / low[2]), high)))
    # Ground that falls towards the sonar, or a wall, faces it and hides nothing.
    falls_away = norm(horizontal(low)) > norm(horizontal(high))
    return falls_away and norm(horizontal(subtract(low, high))) > _SHADOW * on_a_level_bed


@law
def _mark_strip(grid: Grid, position: Vec3, a: Vec3, b: Vec3, stretch: int) -> None:
    """The cells between two soundings, to the ping's width along the track and at least a cell."""
    (x0, y0), (x1, y1) = in_cells(grid, add(position, a)), in_cells(grid, add(position, b))
    half = max(grid.footprint.beam_width * norm(b) / grid.resolution, 1.0) / 2
    dx, dy = x1 - x0, y1 - y0
    length_squared, (rows, columns) = dx * dx + dy * dy, grid.passes.shape
    first_row, end_row = indices(min(y0, y1) - half, max(y0, y1) + half, rows)
    first_column, end_column = indices(min(x0, x1) - half, max(x0, x1) + half, columns)
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            along, across = (
                (column - x0) * dx + (row - y0) * dy,
                (row - y0) * dx - (column - x0) * dy,
            )
            if 0.0 <= along < length_squared and across**2 <= half**2 * length_squared:
                mark(grid, row, column, stretch)


@large_law
def mark_ping(grid: Grid, motion: Motion, soundings: Soundings, stretch: int) -> None:
    """Mark the cells between one ping's neighbouring soundings, except where a shadow lies."""
    longest = _LONGEST_STRIP * grid.resolution
    start = last = (math.nan, math.nan, math.nan)
    for i in range(len(soundings)):
        x, y, z = soundings[i, 0], soundings[i, 1], soundings[i, 2]
        point = to_world(motion.orientation, (np.float64(x), np.float64(y), np.float64(z)))
        is_lit = math.isfinite(norm(point) + norm(last)) and not _is_shadowed(last, point)
        if not is_lit or norm(horizontal(subtract(point, start))) > longest:
            if norm(subtract(last, start)) > 0.0:
                _mark_strip(grid, motion.position, start, last, stretch)
            start = last if is_lit else point
        last = point
    if norm(subtract(last, start)) > 0.0:
        _mark_strip(grid, motion.position, start, last, stretch)
