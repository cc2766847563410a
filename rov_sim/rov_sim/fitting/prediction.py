"""The hull's equations, run along a log.

A bare simulation would part from the log, as a hull at speed is unstable in pitch and yaw. So each
row first records the prediction, and then draws it a little towards what was measured.
A row's own noise never enters its prediction, and nothing is differentiated.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.frames import AT_REST, Motion, Wrench, add_wrenches, blend_wrenches, to_body, turned
from rov_common.vectors import (
    UP,
    ZERO,
    Vec3,
    add,
    add_scaled,
    cross,
    divide,
    multiply,
    shorten,
    subtract,
    triple,
)
from rov_common.vehicle.hull import Hull, loads
from rov_common.vehicle.lag import lagged
from rov_sim.fitting.log import PoolLog

_LONGEST_STEP = 0.026  # s
_SUBMERGED = (0.0, 0.0, -1e4)
_FASTEST = 100.0  # m/s and rad/s: keeps a wild trial of the solver finite
# 1/s. Gentle, as the noise that it lets in favours more damping; but rotation's has to outpace the
# Munk moment.
_PULL = (0.2, 0.2, 0.2, 3.0, 3.0, 3.0)
_PULL_TO_ANGLES, _PULL_TO_LEVEL = 5.0, 0.02
_SETTLING = 0.3  # s after a gap that are not scored, as the thrust is not yet known


class Timing(NamedTuple):
    """How thrust changes between the rows of a log."""

    lag: float  # s, behind a command
    bend: float  # of delivered thrust: 0 is a straight line, and more is an earlier change


class Course(NamedTuple):
    """A log laid out for the compiled prediction. Each array has a row for each row of the log."""

    interval: Array  # s since the row before, or zero over a gap
    wrench: Array  # (k, 6)
    is_commanded: bool  # if so, each wrench is held until the next, and lags
    rates: Array  # (k, 6), with zero for a blank
    pull: Array  # (k, 6): the share of the way to `rates` that the prediction is drawn
    up: Array  # (k, 3): the vertical in the body frame
    pull_up: Array
    free_spin: Vec3  # 1 where a rate of turn was logged; the others are taken as held at zero
    scored: NDArray[np.bool_]  # (k, 6): where the prediction can be compared with the log


def course_of(log: PoolLog, *, is_commanded: bool) -> Course:
    """Lay a log out for `predict`, taking its thrust as commanded or else as delivered."""
    time = log.time
    restart = np.maximum.accumulate(np.arange(len(time)) * log.follows_gap)
    settled = time > time[restart] + _SETTLING

    def pull(known: NDArray[np.bool_], rate: float) -> tuple[Array, NDArray[np.bool_]]:
        """The shares, and the rows that follow an earlier value since the last gap."""
        seen = np.cumsum(known)
        since_gap: NDArray[np.int_] = seen - (seen - known)[restart]
        waited = np.zeros(len(time))
        waited[known] = np.diff(time[known], prepend=0.0)
        # After a gap it starts from the mean of the values so far, which has less noise than one.
        share = np.maximum(-np.expm1(-rate * waited), 1 / np.maximum(since_gap, 1))
        return share * known, known & settled & (since_gap > 1)

    known = np.isfinite(log.rates) & log.logged
    pulls, scored = zip(*map(pull, known.T, _PULL), strict=True)
    roll, pitch = np.nan_to_num(log.angles).T
    up = [-np.sin(pitch), np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch)]
    interval = np.where(log.follows_gap, 0.0, np.diff(time, prepend=0.0))
    if (tilted := np.isfinite(log.angles.sum(axis=1))).any():
        pull_up, _ = pull(tilted, _PULL_TO_ANGLES)
    else:
        pull_up = _PULL_TO_LEVEL * interval
    roll_free, pitch_free, yaw_free = map(float, log.logged[3:])
    return Course(
        interval=interval,
        wrench=np.ascontiguousarray(log.held if is_commanded else log.sampled),
        is_commanded=is_commanded,
        rates=np.nan_to_num(log.rates),
        pull=np.column_stack(pulls),
        up=np.column_stack(up),
        pull_up=pull_up,
        free_spin=(roll_free, pitch_free, yaw_free),
        scored=np.column_stack(scored),
    )


@law
def _triple(table: Array, row: int, start: int) -> Vec3:
    return triple(table[row], start)


@law
def _wrench(table: Array, row: int) -> Wrench:
    return Wrench(_triple(table, row, 0), _triple(table, row, 3))


@law
def _moved(hull: Hull, free: Vec3, start: Motion, at: Motion, thrust: Wrench, dt: float) -> Motion:
    """From `start`, at the rates of change that hold `at` another motion."""
    force, torque = add_wrenches(thrust, loads(hull, at, ZERO))
    linear = subtract(divide(force, hull.mass), cross(at.spin, at.velocity))
    angular = multiply(divide(torque, hull.inertia), free)
    return Motion(
        start.position,
        turned(start.orientation, at.spin, dt),
        shorten(add_scaled(start.velocity, linear, dt), _FASTEST),
        shorten(add_scaled(start.spin, angular, dt), _FASTEST),
    )


@law
def _pulled_towards_log(course: Course, row: int, motion: Motion) -> Motion:
    tilt = cross(_triple(course.up, row, 0), to_body(motion.orientation, UP))
    slip = subtract(_triple(course.rates, row, 0), motion.velocity)
    twist = subtract(_triple(course.rates, row, 3), motion.spin)
    return Motion(
        motion.position,
        turned(motion.orientation, tilt, course.pull_up[row]),
        add(motion.velocity, multiply(slip, _triple(course.pull, row, 0))),
        add(motion.spin, multiply(twist, _triple(course.pull, row, 3))),
    )


@law
def _fill_prediction(hull: Hull, timing: Timing, course: Course, predicted: Array) -> None:
    motion = Motion(_SUBMERGED, AT_REST.orientation, ZERO, ZERO)
    thrust = _wrench(course.wrench, 0)
    for row in range(len(course.interval)):
        last, newest = _wrench(course.wrench, max(row - 1, 0)), _wrench(course.wrench, row)
        steps = math.ceil(course.interval[row] / _LONGEST_STEP)
        dt = course.interval[row] / max(steps, 1)
        for step in range(steps):
            if course.is_commanded:
                at_end, on_average = lagged(timing.lag, dt)
                mean = blend_wrenches(thrust, last, on_average)
                thrust = blend_wrenches(thrust, last, at_end)
            else:
                share = (step + 0.5) / steps
                mean = blend_wrenches(last, newest, share + timing.bend * share * (1.0 - share))
            middle = _moved(hull, course.free_spin, motion, motion, mean, dt / 2)
            motion = _moved(hull, course.free_spin, motion, middle, mean, dt)
        for axis in range(3):
            predicted[row, axis] = motion.velocity[axis]
            predicted[row, 3 + axis] = motion.spin[axis]
        motion = _pulled_towards_log(course, row, motion)


def predict(hull: Hull, timing: Timing, course: Course) -> Array:
    """Predict the (k, 6) body velocity, m/s, and spin, rad/s, at each row from those before it."""
    predicted = np.empty_like(course.rates)
    _fill_prediction(hull, timing, course, predicted)
    return predicted
