"""Estimating the current, and any steady moment, from how the hull answers its thrust."""

from typing import NamedTuple

from rov_common.compiled import law
from rov_common.frames import (
    NO_WRENCH,
    Motion,
    Wrench,
    add_wrenches,
    blend_wrenches,
    to_body,
    to_world,
)
from rov_common.vectors import (
    ZERO,
    Vec3,
    add,
    add_scaled,
    blend,
    divide,
    multiply,
    norm,
    scale,
    shorten,
    subtract,
)
from rov_common.vehicle.hull import Hull, loads, water_velocity
from rov_common.vehicle.lag import lagged

_MAX_CURRENT = 5.0  # m/s
_LEAST_SLOPE = 0.05  # 1/s, times the mass: keeps the estimate finite on an axis with no drag
_TORQUE_SHARE = 0.3  # of the rate, so that the observer stays slower than the attitude loops


class Observer(NamedTuple):
    """The fixed parameters of the disturbance observer."""

    rate: float  # 1/s at which the estimate converges
    thruster_lag: float  # s
    least_speed: float  # m/s; quadratic drag has no slope at rest, so it is taken no lower


class Disturbance(NamedTuple):
    """The estimated current and steady moment, and what the observer's next cycle needs."""

    current: Vec3 = ZERO  # m/s, world
    torque: Vec3 = ZERO  # N m, body
    thrust: Wrench = NO_WRENCH  # the achieved wrench after the thrusters' lag
    load: Wrench = NO_WRENCH  # of water and gravity, by the model
    velocity: Vec3 = ZERO  # m/s, world
    spin: Vec3 = ZERO  # rad/s, body


@law
def observe(
    observer: Observer, hull: Hull, last: Disturbance, motion: Motion, achieved: Wrench, dt: float
) -> Disturbance:
    """Move the estimate towards the current whose drag explains the force that is unaccounted for.

    Errors in the hull's coefficients end up in the estimate, so feed-forward cancels them too.
    """
    velocity = to_world(motion.orientation, motion.velocity)
    load = loads(hull, motion, last.current)
    if dt == 0.0:
        return Disturbance(last.current, last.torque, last.thrust, load, velocity, motion.spin)

    at_end, on_average = lagged(observer.thruster_lag, dt)
    mean_thrust = blend_wrenches(last.thrust, achieved, on_average)
    expected = add_wrenches(mean_thrust, blend_wrenches(last.load, load, 0.5))
    linear = to_body(motion.orientation, scale(subtract(velocity, last.velocity), 1.0 / dt))
    angular = scale(subtract(motion.spin, last.spin), 1.0 / dt)
    extra_force = subtract(multiply(hull.mass, linear), expected.force)
    extra_torque = subtract(multiply(hull.inertia, angular), expected.torque)

    speed = max(norm(water_velocity(motion, last.current)), observer.least_speed)
    slope = add_scaled(hull.drag.linear, hull.drag.quadratic, 2.0 * speed)
    slope = add(slope, scale(hull.mass, _LEAST_SLOPE))
    error = to_world(motion.orientation, divide(extra_force, slope))
    share = min(observer.rate * dt, 0.5)
    return Disturbance(
        current=shorten(add_scaled(last.current, error, share), _MAX_CURRENT),
        torque=blend(last.torque, extra_torque, _TORQUE_SHARE * share),
        thrust=blend_wrenches(last.thrust, achieved, at_end),
        load=load,
        velocity=velocity,
        spin=motion.spin,
    )
