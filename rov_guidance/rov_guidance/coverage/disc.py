"""The ground that a disc sweeps."""

import math

from rov_common.compiled import large_law, law
from rov_guidance.coverage.grid import Grid, Point, indices, mark

_NOTHING = (math.inf, -math.inf)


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


@large_law
def sweep_disc(grid: Grid, start: Point, end: Point, stretch: int) -> None:
    """Mark the cells that the disc sweeps from `start` to `end`, each a column and a row.

    The disc at `start` must be marked already.

    The cost follows the new ground and not the disc's area, however fine the grid.
    """
    rows, columns = grid.passes.shape
    radius = grid.footprint.radius / grid.resolution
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
        first, stop = indices(low, high, columns)
        old_first, old_stop = indices(old[0], old[1], columns)
        for column in range(first, min(old_first, stop)):
            mark(grid, row, column, stretch)
        for column in range(max(old_stop, old_first), stop):
            mark(grid, row, column, stretch)
