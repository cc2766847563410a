"""An error-state Kalman filter for inertial navigation.

Its errors are right-invariant: R = exp(θ) R̂ and v = exp(θ) v̂ + ν. In those terms a DVL says
nothing of heading, so the filter cannot talk itself into knowing a compass's bias without fixes.
"""

from typing import NamedTuple

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.frames import QuatWxyz, to_body, to_world, turned
from rov_common.vectors import (
    UP,
    Vec3,
    add,
    add_scaled,
    blend,
    cross,
    dot,
    scale,
    store,
    subtract,
    triple,
)
from rov_common.vehicle.hull import GRAVITY
from rov_guidance.navigation.suite import ALTITUDE, FORCE, SPIN

#: Where each error starts in the state. Every channel but the altitude has a bias.
TURN, SPEED, PLACE, BIAS = 0, 3, 6, 9
STATES = BIAS + ALTITUDE


class Inertial(NamedTuple):
    """The state that inertial navigation integrates: pose and velocity."""

    position: Vec3  # m, world
    orientation: QuatWxyz
    velocity: Vec3  # m/s, world


class Filter(NamedTuple):
    """The Kalman filter's arrays for one cycle, which `fuse` and `corrected` change in place."""

    covariance: Array  # (STATES, STATES)
    bias: Array  # of each channel, as estimated
    error: Array  # (STATES,): found by `fuse`, and not yet taken out
    link: Array  # (STATES,), scratch: the covariance of each state with a reading


@law
def integrated(last: Inertial, spin: Vec3, force: Vec3, dt: float) -> Inertial:
    """Advance the state by `dt` s: strapdown mechanisation, by the midpoint rule.

    `spin`, rad/s, and the specific `force`, m/s², are in the body frame.
    """
    middle = turned(last.orientation, spin, dt / 2)
    velocity = add_scaled(last.velocity, add_scaled(to_world(middle, force), UP, -GRAVITY), dt)
    position = add_scaled(last.position, blend(last.velocity, velocity, 0.5), dt)
    return Inertial(position, turned(middle, spin, dt / 2), velocity)


@law
def _apply_transition(errors: Array, at: Inertial, dt: float) -> None:
    """x ← F x, where dθ = −R b_spin, dν = g × θ − R b_force + v × dθ, and dp = ν + θ × v."""
    turn, speed = triple(errors, TURN), triple(errors, SPEED)
    turning = scale(to_world(at.orientation, triple(errors, BIAS + SPIN)), -1.0)
    push = subtract(
        cross(turn, scale(UP, GRAVITY)), to_world(at.orientation, triple(errors, BIAS + FORCE))
    )
    drift = add(speed, cross(turn, at.velocity))
    store(errors, TURN, add_scaled(turn, turning, dt))
    store(errors, SPEED, add_scaled(speed, add(push, cross(at.velocity, turning)), dt))
    store(errors, PLACE, add_scaled(triple(errors, PLACE), drift, dt))


@large_law
def propagate(
    covariance: Array, at: Inertial, turn_variance: float, speed_variance: float, dt: float
) -> None:
    """Advance the covariance by `dt` s, in place: P ← F P Fᵀ + Q.

    F leaves the biases as they are, which spares most of the work.
    """
    for row in range(STATES):
        _apply_transition(covariance[row], at, dt)
    for column in range(BIAS):
        _apply_transition(covariance[:, column], at, dt)
        for other in range(BIAS, STATES):
            covariance[column, other] = covariance[other, column]
    for axis in range(3):
        covariance[TURN + axis, TURN + axis] += turn_variance
        covariance[SPEED + axis, SPEED + axis] += speed_variance
        covariance[SPEED + axis, SPEED + axis] += turn_variance * dot(at.velocity, at.velocity)


@large_law
def fuse(
    kalman: Filter, channel: int, block: int, way: Vec3, residual: float, variance: float
) -> None:
    """Update the error and its covariance with one scalar reading.

    The reading sees the three errors from index `block` along the world vector `way`, and its
    channel's bias. `residual` is the reading less its prediction.
    """
    covariance, error, link, bias = kalman.covariance, kalman.error, kalman.link, BIAS + channel
    for row in range(STATES):
        link[row] = dot(triple(covariance[row], block), way) + covariance[row, bias]
    weight = 1.0 / (dot(triple(link, block), way) + link[bias] + variance)
    innovation = residual - kalman.bias[channel] - dot(triple(error, block), way) - error[bias]
    for row in range(STATES):
        gain = link[row] * weight
        error[row] += gain * innovation
        for column in range(STATES):
            covariance[row, column] -= gain * link[column]


@law
def corrected(kalman: Filter, last: Inertial) -> Inertial:
    """The state with the errors that `fuse` found taken out. The biases are corrected in place."""
    error = kalman.error
    orientation = turned(last.orientation, to_body(last.orientation, triple(error, TURN)), 1.0)
    velocity = to_world(orientation, to_body(last.orientation, last.velocity))
    better = Inertial(
        add(last.position, triple(error, PLACE)), orientation, add(velocity, triple(error, SPEED))
    )
    for state in range(STATES):
        if state >= BIAS:
            kalman.bias[state - BIAS] += error[state]
        error[state] = 0.0
    return better
