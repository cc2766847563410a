"""Adding what the sonar sees to the grid, one control cycle at a time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.compiled import law
from rov_common.frames import Motion, to_world
from rov_common.vectors import Vec3, horizontal, norm, subtract
from rov_guidance.coverage.disc import sweep_disc
from rov_guidance.coverage.grid import Grid, Point, in_cells
from rov_guidance.coverage.ping import Soundings, mark_ping

NO_SOUNDINGS: Soundings = np.zeros((0, 3), np.float32)

_STRIDE = 0.25  # cells: the disc is swept in chords of this length
_NOWHERE = (math.nan, math.nan)


class Sweep(NamedTuple):
    """What coverage carries from one cycle to the next."""

    position: Vec3 = (math.nan, math.nan, math.nan)  # m, world, at the last cycle
    distance: float = 0.0  # m flown, horizontally
    swept_to: Point = _NOWHERE  # cells: where the disc was last marked
    is_waiting: bool = False  # whether any ground under the disc is still hidden

    def after_a_gap(self, grid: Grid) -> "Sweep":
        """The state after a break in the track: the jump is not swept, and a new pass starts."""
        return Sweep(distance=self.distance + 2 * grid.stretch_length)


@law
def cover(grid: Grid, last: Sweep, motion: Motion, soundings: Soundings) -> Sweep:
    """Mark what the sonar sees in one cycle, and return the new state.

    `soundings` is empty on a cycle with no ping.
    """
    position, footprint = motion.position, grid.footprint
    moved = norm(horizontal(subtract(position, last.position)))
    distance = last.distance + (moved if moved > 0.0 else 0.0)
    if abs(to_world(motion.orientation, motion.spin)[2]) > footprint.max_turn_rate:
        return Sweep(position, distance, _NOWHERE, False)

    stretch, swept_to = int(distance / grid.stretch_length), last.swept_to
    is_waiting = last.is_waiting
    if len(soundings) > 0:
        mark_ping(grid, motion, soundings, stretch)
    if footprint.radius > 0.0:
        point, stride = (
            in_cells(grid, position),
            min(_STRIDE, footprint.radius / grid.resolution / 8),
        )
        if not (point[0] - swept_to[0]) ** 2 + (point[1] - swept_to[1]) ** 2 < stride**2:
            heights = last.position[2], position[2]
            is_waiting = sweep_disc(grid, swept_to, point, heights, stretch, is_waiting)
            swept_to = point
    return Sweep(position, distance, swept_to, is_waiting)


@law
def finish(grid: Grid, sweep: Sweep) -> None:
    """Take in the last move of the disc, which may be shorter than its stride."""
    if math.isfinite(sweep.swept_to[0]):
        stretch, height = int(sweep.distance / grid.stretch_length), sweep.position[2]
        end = in_cells(grid, sweep.position)
        sweep_disc(grid, sweep.swept_to, end, (height, height), stretch, sweep.is_waiting)


def passes_so_far(grid: Grid, sweep: Sweep) -> NDArray[np.uint8]:
    """A copy of the grid's counts of passes, complete up to the newest position.

    Looking does not alter the run.
    """
    if not math.isfinite(sweep.swept_to[0]):
        return grid.passes.copy()
    copy = grid._replace(
        passes=grid.passes.copy(), last_seen=grid.last_seen.copy(), waiting=grid.waiting.copy()
    )
    finish(copy, sweep)
    return copy.passes
