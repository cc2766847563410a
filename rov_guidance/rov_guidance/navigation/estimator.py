"""From readings that come late, out of order or not at all, to the present motion.

Each reading is filed on a tape under the cycle of its sample, and the filter keeps its state at
each recent cycle. A late reading winds it back to then, and it runs forward again.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.frames import Motion, to_body, to_world, wrap, yaw_of
from rov_common.vectors import UP, ZERO, Vec3, dot, scale, store, subtract, triple
from rov_common.vehicle.hull import GRAVITY
from rov_guidance.navigation.bed import Bed, bed_height, sounded
from rov_guidance.navigation.kalman import (
    BIAS,
    PLACE,
    SPEED,
    STATES,
    TURN,
    Filter,
    Inertial,
    corrected,
    fuse,
    integrated,
    propagate,
)
from rov_guidance.navigation.suite import (
    ALTITUDE,
    DVL,
    FIX,
    FORCE,
    HEIGHT,
    IMU,
    SPIN,
    VELOCITY,
    YAW,
    Readings,
    Suite,
    no_readings,
)

_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), UP)
_POSE_ERRORS = (*range(PLACE, PLACE + 3), *range(TURN, TURN + 3))
_LEEWAY = 0.5  # s by which a reading may be later or earlier than its delay says
_LEAST_NOISE = 1e-4  # so that a perfect sensor leaves the covariance regular
# What a manoeuvre can change while the IMU is silent, in rad/s and m/s².
_UNSEEN_SPIN, _UNSEEN_FORCE = 0.05, 0.3
# The place of the start is known. Heading and depth are left to their sensors, bias and all.
_START_SD = (*(0.05, 0.05, 1.0), *(0.01, 0.01, 0.01), *(0.001, 0.001, 1.0))


# Where each part starts in a row of states.
_POSITION, _ORIENTATION, _VELOCITY, _SPIN, _FORCE, _BIASES = 0, 3, 7, 10, 13, 16


class Estimator(NamedTuple):
    """The navigation filter's arrays. The first three are rings, with a row for each cycle."""

    tape: Readings
    states: Array  # the estimate, the IMU's last sample, and the biases
    covariances: Array
    suite: Suite
    leeway: int  # cycles by which a reading may be ahead of the present
    error: Array  # these two are the filter's scratch
    link: Array
    altimeter: Array  # the cycle and value of the newest altitude
    replay_from: NDArray[np.int64]  # (1,): the oldest cycle with a reading not yet filtered


class EstimatorState(NamedTuple):
    """What the estimator carries from one cycle to the next, besides its arrays."""

    cycle: int = -1  # of the last estimate
    bed: Bed = Bed()


def new_estimator(suite: Suite, start: Motion) -> Estimator:
    """An estimator for these sensors, which starts at rest at the pose of `start`."""
    leeway = math.ceil(_LEEWAY / suite.period)
    slots = int(suite.delay.max() + suite.interval[IMU]) + 2 * leeway + 2
    states, covariances = np.zeros((slots, _BIASES + ALTITUDE)), np.zeros((slots, STATES, STATES))
    states[-1, :_VELOCITY], states[-1, _FORCE + 2] = (*start.position, *start.orientation), GRAVITY
    covariances[-1] = np.diag(np.square([*_START_SD, *suite.bias_sd[:ALTITUDE]]))
    suite = suite._replace(noise=np.maximum(suite.noise, _LEAST_NOISE))
    scratch = np.zeros(STATES), np.zeros(STATES), np.full(2, np.nan), np.zeros(1, np.int64)
    return Estimator(no_readings(slots), states, covariances, suite, leeway, *scratch)


@large_law
def take(
    estimator: Estimator, now: int, cycle: int, readings: Readings, first: int, end: int
) -> None:
    """File channels `first` to `end` − 1 of a sample taken at `cycle`, for the next estimate.

    `now` is the last estimate's cycle. A sample too old or too new for the tape is dropped.
    """
    tape, newest = estimator.tape, now + estimator.leeway
    # An IMU's sample is the mean since the one before.
    since = max(cycle - estimator.suite.interval[IMU] + 1 if first == SPIN else cycle, 0)
    if not newest - len(tape) + 1 < since <= cycle <= newest:
        return
    for each in range(since, cycle + 1):
        for channel in range(first, end):
            tape[each % len(tape), channel] = readings[channel]
    estimator.replay_from[0] = min(estimator.replay_from[0], since)
    if end > ALTITUDE and readings[ALTITUDE] > 0.0:
        estimator.altimeter[0], estimator.altimeter[1] = cycle, readings[ALTITUDE]


@law
def _vector(row: Readings, start: int) -> Vec3:
    return (np.float64(row[start]), np.float64(row[start + 1]), np.float64(row[start + 2]))


@law
def _inertial(state: Array) -> Inertial:
    orientation = (state[_ORIENTATION], *triple(state, _ORIENTATION + 1))
    return Inertial(triple(state, _POSITION), orientation, triple(state, _VELOCITY))


@law
def _aided(kalman: Filter, noise: Array, at: Inertial, row: Readings) -> Inertial:
    """Corrected by whichever readings the row has. One that is missing is skipped, never zero."""
    # Some DVLs do give zeros when they have no lock.
    has_lock = _vector(row, VELOCITY) != ZERO
    for channel in range(HEIGHT, ALTITUDE if has_lock else VELOCITY):
        if not math.isfinite(row[channel]):
            continue
        if channel == YAW:
            x, y, z = to_world(at.orientation, _AXES[0])
            lean = -z / max(x * x + y * y, 1e-6)
            block, way = TURN, (lean * x, lean * y, 1.0)
            residual = wrap(row[channel] - yaw_of(at.orientation))
        elif channel >= VELOCITY:
            block, way = SPEED, to_world(at.orientation, _AXES[channel - VELOCITY])
            residual = row[channel] - dot(at.velocity, way)
        else:
            block, way = PLACE, UP if channel == HEIGHT else _AXES[channel - FIX]
            residual = row[channel] - dot(at.position, way)
        fuse(kalman, channel, block, way, residual, noise[channel] ** 2)
    return corrected(kalman, at)


@large_law
def _filter(estimator: Estimator, cycle: int) -> None:
    """Work out a cycle's state from the one before."""
    suite, slot, last = (
        estimator.suite,
        cycle % len(estimator.tape),
        (cycle - 1) % len(estimator.tape),
    )
    row, state, covariance = (
        estimator.tape[slot],
        estimator.states[slot],
        estimator.covariances[slot],
    )
    for i in range(len(state)):
        state[i] = estimator.states[last, i]
    for i in range(STATES):
        for j in range(STATES):
            covariance[i, j] = estimator.covariances[last, i, j]

    spin_sd, force_sd, dt = _UNSEEN_SPIN, _UNSEEN_FORCE, suite.period * (cycle > 0)
    if math.isfinite(row[SPIN]):
        store(state, _SPIN, _vector(row, SPIN))
        store(state, _FORCE, _vector(row, FORCE))
        spin_sd, force_sd = suite.noise[SPIN], suite.noise[FORCE]
    at, bias, spread = _inertial(state), state[_BIASES:], dt * dt * suite.interval[IMU]
    propagate(covariance, at, spread * spin_sd**2, spread * force_sd**2, dt)
    spin = subtract(triple(state, _SPIN), triple(bias, SPIN))
    at = integrated(at, spin, subtract(triple(state, _FORCE), triple(bias, FORCE)), dt)
    at = _aided(Filter(covariance, bias, estimator.error, estimator.link), suite.noise, at, row)

    store(state, _POSITION, at.position)
    state[_ORIENTATION] = at.orientation[0]
    store(state, _ORIENTATION + 1, at.orientation[1:])
    store(state, _VELOCITY, at.velocity)


@law
def _altitude(estimator: Estimator, bed: Bed, cycle: int, z: float) -> tuple[Bed, float]:
    suite, states = estimator.suite, estimator.states
    sample, altitude = estimator.altimeter[0], estimator.altimeter[1]
    gap, sampled = suite.interval[DVL] * suite.period, sample * suite.period
    if bed.time < sampled and sample <= cycle:
        bed = sounded(
            bed, states[int(sample) % len(states), _POSITION + 2] - altitude, sampled, gap
        )
    age = gap + suite.delay[DVL] * suite.period
    return bed, np.float64(np.float32(z - bed_height(bed, cycle * suite.period, age)))


@large_law
def estimate(
    estimator: Estimator, last: EstimatorState, cycle: int
) -> tuple[EstimatorState, Motion, float]:
    """Run the filter to `cycle`. Returns its state, the motion, and the altitude in m or NaN."""
    tape, slots = estimator.tape, len(estimator.tape)
    skipped = max((cycle - last.cycle) // slots - 1, 0) * slots  # the clock may have leapt
    for each in range(min(estimator.replay_from[0], last.cycle + 1) + skipped, cycle + 1):
        _filter(estimator, each)
        if each > last.cycle + skipped:
            for channel in range(tape.shape[1]):
                tape[(each + estimator.leeway) % slots, channel] = math.nan
    estimator.replay_from[0] = cycle + 1

    state = estimator.states[cycle % slots]
    position, orientation, velocity = _inertial(state)
    spin = subtract(triple(state, _SPIN), triple(state, _BIASES + SPIN))
    bed, altitude = _altitude(estimator, last.bed, cycle, position[2])
    motion = Motion(position, orientation, to_body(orientation, velocity), spin)
    return EstimatorState(cycle, bed), motion, altitude


@large_law
def fill_covariances(
    estimator: Estimator, cycle: int, motion: Motion, pose: Array, twist: Array
) -> None:
    """Fill the (6, 6) covariances of the pose and of the twist at `cycle`, in SI units.

    They are in the order of ROS: world position and attitude, then body velocity and spin.
    """
    covariance = estimator.covariances[cycle % len(estimator.tape)]
    for i in range(6):
        row, row_way = _twist_error(i, motion)
        for j in range(6):
            column, column_way = _twist_error(j, motion)
            twist[i, j] = 0.0
            for k in range(3):
                twist[i, j] += row_way[k] * dot(triple(covariance[row + k], column), column_way)
            pose[i, j] = covariance[_POSE_ERRORS[i], _POSE_ERRORS[j]]
    for axis in range(3):
        twist[3 + axis, 3 + axis] += estimator.suite.noise[SPIN + axis] ** 2


@law
def _twist_error(index: int, motion: Motion) -> tuple[int, Vec3]:
    """The block of the state that one part of the twist's error lies in, and its way in that."""
    if index < 3:
        return SPEED, to_world(motion.orientation, _AXES[index])
    return BIAS + SPIN, scale(_AXES[index - 3], -1.0)
