"""The ground that a disc sweeps, as far as it is in sight."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.compiled import large_law, law
from rov_guidance.coverage.grid import (
    HIDDEN,
    IGNORED,
    SETTLED,
    Grid,
    Point,
    in_world,
    indices,
    mark,
)
from rov_guidance.coverage.sight import hiding_height, is_behind_ground, is_behind_wall
from rov_guidance.site.nearby_walls import refresh

_NOTHING = (math.inf, -math.inf)
_LOOK_EVERY = 1 / 40  # radii of track between looks at the cells that are hidden

#: Radii within which an obstacle can matter: a cell is looked at from anywhere on a short chord.
SIGHT_REACH = 1 + 2 * _LOOK_EVERY


class _Chord(NamedTuple):
    start: Point  # cells
    end: Point
    hiding_height: float  # m, from which ground hides itself and all behind it
    looks_again: bool  # at the cells that have been hidden since the disc reached them


@law
def _disc_span(centre: Point, radius: float, row: int) -> Point:
    """Where a row enters and leaves a disc."""
    half_squared = radius**2 - (row - centre[1]) ** 2
    if not half_squared >= 0.0:
        return _NOTHING
    return centre[0] - math.sqrt(half_squared), centre[0] + math.sqrt(half_squared)


@law
def _crossing(start: Point, step: Point, row: int) -> Point:
    """Where a row crosses a segment, as a span of no width."""
    share = (row - start[1]) / step[1]
    if not 0.0 <= share <= 1.0:
        return _NOTHING
    return start[0] + share * step[0], start[0] + share * step[0]


@law
def _union(a: Point, b: Point) -> Point:
    return min(a[0], b[0]), max(a[1], b[1])


@law
def _is_hidden(grid: Grid, chord: _Chord, cell: Point) -> bool:
    """From the nearest place on the chord."""
    (x, y), (dx, dy) = chord.end, (chord.start[0] - chord.end[0], chord.start[1] - chord.end[1])
    back = ((cell[0] - x) * dx + (cell[1] - y) * dy) / (dx * dx + dy * dy)
    if back > 0.0:
        x, y = x + min(back, 1.0) * dx, y + min(back, 1.0) * dy
    eye, place = in_world(grid, (x, y), 0.0), in_world(grid, cell, 0.0)
    return is_behind_wall(grid.sight.walls, eye, place) or (
        chord.hiding_height < math.inf
        and is_behind_ground(grid.sight.relief, eye, place, chord.hiding_height)
    )


@law
def _sweep_chord(grid: Grid, chord: _Chord, stretch: int) -> bool:
    """Mark what is in sight, and say whether any cell that it looked at was hidden.

    Unless it looks again, the cost follows the new ground and not the disc's area.
    """
    (rows, columns), waiting, has_hidden = grid.passes.shape, grid.waiting, False
    radius, start, end = grid.footprint.radius / grid.resolution, chord.start, chord.end
    step = (end[0] - start[0], end[1] - start[1])
    widen = radius / math.sqrt(step[0] ** 2 + step[1] ** 2)
    left = (start[0] - step[1] * widen, start[1] + step[0] * widen)
    right = (start[0] + step[1] * widen, start[1] - step[0] * widen)
    # Comparisons with a start of NaN are false, which leaves just the second disc.
    lowest = start[1] if start[1] < end[1] else end[1]
    highest = start[1] if start[1] > end[1] else end[1]

    first_row, end_row = indices(lowest - radius, highest + radius, rows)
    for row in range(first_row, end_row):
        old = _disc_span(start, radius, row)
        sides = _union(_crossing(left, step, row), _crossing(right, step, row))
        low, high = _union(_union(old, _disc_span(end, radius, row)), sides)
        column, stop = indices(low, high, columns)
        old_first, old_stop = indices(old[0], old[1], columns)
        while column < stop:
            if old_first <= column < old_stop:
                if not chord.looks_again:
                    column = old_stop
                while column < old_stop and waiting[row, column] != HIDDEN:
                    column += 1
                if column >= stop:
                    break
            if len(waiting) == 0:
                mark(grid, row, column, stretch)
            elif waiting[row, column] != IGNORED:
                is_hidden = _is_hidden(grid, chord, (float(column), float(row)))
                waiting[row, column] = HIDDEN if is_hidden else SETTLED
                has_hidden |= is_hidden
                if not is_hidden:
                    mark(grid, row, column, stretch)
            column += 1
    return has_hidden


@large_law
def sweep_disc(
    grid: Grid, start: Point, end: Point, heights: Point, stretch: int, is_waiting: bool
) -> bool:
    """Mark the cells that the disc sees from `start` to `end`, each a column and a row.

    `heights` are the vehicle's z at both, m. The disc at `start` must be marked already. A cell
    that is hidden when the disc reaches it is marked when it comes into sight, and only that once.
    `is_waiting` is whether the disc has any such cell at `start`; it returns the same for `end`.
    """
    (rows, columns), radius = grid.passes.shape, grid.footprint.radius / grid.resolution
    (walls, relief), pitch = grid.sight, radius * _LOOK_EVERY
    dx, dy, climb = end[0] - start[0], end[1] - start[1], heights[1] - heights[0]
    # Among obstacles it goes in short chords, so that a long move is seen from all along its way.
    length = math.sqrt(dx * dx + dy * dy) if len(grid.waiting) > 0 else 0.0
    here, to_go, is_partway = start, length, True
    while is_partway:
        off_grid = max(max(-here[0], here[0] - columns), max(-here[1], here[1] - rows)) - radius
        to_go -= max(pitch, max(off_grid, to_go * 1e-12))
        is_partway, there, height = 0.0 < to_go < math.inf, end, heights[1]
        if is_partway:
            share = to_go / length
            there, height = (end[0] - share * dx, end[1] - share * dy), height - share * climb
        position = in_world(grid, there, height)
        refresh(walls, position)
        # Crossing a line of a lattice spaces the looks, with no need to remember the last.
        looks_again = is_waiting and (
            np.floor(here[0] / pitch) != np.floor(there[0] / pitch)
            or np.floor(here[1] / pitch) != np.floor(there[1] / pitch)
        )
        chord = _Chord(here, there, hiding_height(relief, position), looks_again)
        is_waiting = _sweep_chord(grid, chord, stretch) or (is_waiting and not looks_again)
        here = there
    return is_waiting
