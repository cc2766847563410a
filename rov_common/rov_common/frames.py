"""Rotations and motion, after REP 103: world east-north-up, body forward-left-up."""

import math
from typing import NamedTuple

from rov_common.compiled import law
from rov_common.vectors import ZERO, Vec3, add, add_scaled, blend, cross, dot, norm, scale

#: A unit quaternion, scalar first, that takes body vectors to the world.
QuatWxyz = tuple[float, float, float, float]


class Motion(NamedTuple):
    """A vehicle's pose and velocity, as an odometry message holds them."""

    position: Vec3  # m, world
    orientation: QuatWxyz
    velocity: Vec3  # m/s over the ground, body
    spin: Vec3  # rad/s, body


class Wrench(NamedTuple):
    """A force and a torque in the body frame, about the centre of gravity."""

    force: Vec3  # N
    torque: Vec3  # N m


AT_REST = Motion(ZERO, (1.0, 0.0, 0.0, 0.0), ZERO, ZERO)
NO_WRENCH = Wrench(ZERO, ZERO)


@law
def blend_wrenches(a: Wrench, b: Wrench, share: float) -> Wrench:
    """The wrench that lies `share` of the way from a to b."""
    return Wrench(blend(a.force, b.force, share), blend(a.torque, b.torque, share))


@law
def add_wrenches(a: Wrench, b: Wrench) -> Wrench:
    """The sum of two wrenches."""
    return Wrench(add(a.force, b.force), add(a.torque, b.torque))


@law
def to_world(orientation: QuatWxyz, vector: Vec3) -> Vec3:
    """Rotate a vector from the body frame into the world frame."""
    w, x, y, z = orientation
    twice = scale(cross((x, y, z), vector), 2.0)
    return add(add_scaled(vector, twice, w), cross((x, y, z), twice))


@law
def to_body(orientation: QuatWxyz, vector: Vec3) -> Vec3:
    """Rotate a vector from the world frame into the body frame."""
    w, x, y, z = orientation
    return to_world((w, -x, -y, -z), vector)


@law
def turned(orientation: QuatWxyz, spin: Vec3, duration: float) -> QuatWxyz:
    """The orientation after `duration` s at `spin` rad/s, body: q ⊗ exp(spin · duration / 2)."""
    rate = norm(spin)
    if rate == 0.0:
        return orientation
    half_angle = 0.5 * rate * duration
    turn_w, turn_axis = math.cos(half_angle), scale(spin, math.sin(half_angle) / rate)
    w, axis = orientation[0], orientation[1:]
    x, y, z = add(add_scaled(scale(turn_axis, w), axis, turn_w), cross(axis, turn_axis))
    return (w * turn_w - dot(axis, turn_axis), x, y, z)


@law
def spin_between(start: QuatWxyz, end: QuatWxyz, duration: float) -> Vec3:
    """The constant body rate, rad/s, from `start` to `end` in `duration` s, the short way round."""
    w = start[0] * end[0] + dot(start[1:], end[1:])
    axis = add(add_scaled(scale(end[1:], start[0]), start[1:], -end[0]), cross(end[1:], start[1:]))
    sine = norm(axis)
    return scale(axis, 2.0 * math.atan(sine / w) / (sine * duration)) if sine > 0.0 else ZERO


@law
def yaw_of(orientation: QuatWxyz) -> float:
    """The yaw of an orientation, rad anticlockwise from east."""
    w, x, y, z = orientation
    return math.atan2(2.0 * (w * z + x * y), 1.0 - 2.0 * (y * y + z * z))


@law
def roll_pitch_of(orientation: QuatWxyz) -> tuple[float, float]:
    """Roll and pitch about the body's x and y axes, rad. Positive pitch is bow down."""
    x, y, z = to_body(orientation, (0.0, 0.0, 1.0))
    return math.atan2(y, z), math.atan2(-x, math.sqrt(y * y + z * z))


@law
def wrap(angle: float) -> float:
    """Wrap an angle in rad into [-π, π)."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


def level_at(yaw: float) -> QuatWxyz:
    """The orientation of a level vehicle whose yaw is `yaw`, rad anticlockwise from east."""
    return (math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2))
