"""Keeping the score of a run from its true motion, one control cycle at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_allocation.curves import Curves, total_power
from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.frames import AT_REST, Motion, roll_pitch_of, to_world, yaw_of
from rov_common.vectors import UP, horizontal, norm
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sweep import Sweep, cover

#: The first columns of a track; each thrust follows.
TRACK_COLUMNS = (
    *("time_s", "x_m", "y_m", "z_m", "roll_rad", "pitch_rad", "yaw_rad"),
    *("speed_m_s", "cross_track_m"),
)
TIME, EAST, NORTH = range(3)
SPEED, CROSS_TRACK = 7, 8


class Gauges(NamedTuple):
    """Tether length and tension, and battery voltage and charge, rounded as their messages are.

    The fields have the names of their columns in a track.
    """

    tether_length_m: float = 0.0
    tether_tension_n: float = 0.0
    battery_v: float = 0.0
    battery_left: float = 0.0


#: The columns that follow the thrusts, in a run that has what they measure.
OPTIONAL_COLUMNS = ("believed_x_m", "believed_y_m", "believed_z_m", *Gauges._fields)


class Scoresheet(NamedTuple):
    """The arrays that scoring fills during a run: the coverage grids and the track."""

    curves: Curves
    grid: Grid
    track: Array  # rows to fill
    row_interval: float  # s
    believed_grid: Grid  # with no cells if navigation is perfect
    optional: NDArray[np.int64]  # which of the optional columns the track has
    newest: Array  # of the newest sample: each thrust, then those columns


class Score(NamedTuple):
    """The running totals of a run's score, up to its newest sample."""

    samples: int = 0
    rows: int = 0  # of the track, filled so far
    time: float = 0.0  # s
    motion: Motion = AT_REST
    sweep: Sweep = Sweep()
    energy: float = 0.0  # J
    least_upright: float = 1.0  # the cosine of the largest tilt
    speed_peak: float = 0.0  # m/s over the ground, horizontal
    believed_sweep: Sweep = Sweep()


@law
def _ground_speed(motion: Motion) -> float:
    return norm(horizontal(to_world(motion.orientation, motion.velocity)))


@large_law
def write_row(row: Array, time: float, motion: Motion, rest: Array) -> None:
    """Fill one row of the track with the time, s, the motion, and then the columns in `rest`.

    The distance from the plan is left for later, as the plan can still grow.
    """
    attitude = (*roll_pitch_of(motion.orientation), yaw_of(motion.orientation))
    state = (time, *motion.position, *attitude, _ground_speed(motion), 0.0)
    for column in range(len(row)):
        row[column] = state[column] if column < len(state) else rest[column - len(state)]


@large_law
def _cover_believed(grid: Grid, last: Sweep, believed: Motion, ping: Soundings) -> Sweep:
    return cover(grid, last, believed, ping)


@law
def score_sample(
    sheet: Scoresheet,
    last: Score,
    time: float,
    motion: Motion,
    believed: Motion,
    thrust: Array,
    gauges: Gauges,
    ping: Soundings,
) -> Score:
    """Take in the state at one time, and keep a row of it every `row_interval`."""
    for i in range(len(thrust)):
        sheet.newest[i] = thrust[i]
    optional = (*believed.position, *gauges[:])
    for i in range(len(sheet.optional)):
        sheet.newest[len(thrust) + i] = optional[sheet.optional[i]]
    is_due = time + 1e-6 >= last.rows * sheet.row_interval and last.rows + 1 < len(sheet.track)
    if is_due:
        write_row(sheet.track[last.rows], time, motion, sheet.newest)
    believed_sweep = last.believed_sweep
    if len(sheet.believed_grid.passes) > 0:
        believed_sweep = _cover_believed(sheet.believed_grid, believed_sweep, believed, ping)
    return Score(
        samples=last.samples + 1,
        rows=last.rows + is_due,
        time=time,
        motion=motion,
        sweep=cover(sheet.grid, last.sweep, motion, ping),
        energy=last.energy + total_power(sheet.curves, thrust) * (time - last.time),
        least_upright=min(last.least_upright, to_world(motion.orientation, UP)[2]),
        speed_peak=max(last.speed_peak, _ground_speed(motion)),
        believed_sweep=believed_sweep,
    )
