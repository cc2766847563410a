"""One step of the plant: thrusters, then the hull's equations, carried out by MuJoCo.

MuJoCo has no added mass. The step works out the acceleration that the hull's equations give, and
applies the force that produces it. The true mass matrix is written in too, so contacts feel it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.frames import (
    NO_WRENCH,
    Motion,
    QuatWxyz,
    Wrench,
    add_wrenches,
    to_body,
    to_world,
    turned,
)
from rov_common.vectors import (
    Vec3,
    add,
    add_scaled,
    blend,
    clamp,
    divide,
    dot,
    multiply,
    scale,
    store,
    subtract,
    triple,
)
from rov_common.vehicle.hull import Hull, drag, loads, submerged_share, water_velocity
from rov_sim.plant.engine import Engine, has_warned, run

_THRUSTER_HEIGHT = 0.1  # m, over which its thrust fades as it leaves the water


class Thrusters(NamedTuple):
    """The simulated thrusters: their thrust, limits, lag, wiring and faults."""

    thrust: Array  # (n,), N: their state
    lower: Array  # (n,), N
    upper: Array  # (n,), N
    response: Array  # (n, 2): the share of a change followed after one step, and on average in it
    source: NDArray[np.int64]  # (n,): the command that each is wired to
    gain: Array  # (n, 2): newtons given for each one commanded, astern and ahead
    supplied: Array  # (n, 2): the share of each limit that the voltage allows
    share: Array  # (n,): of its thrust that each gives, after a fault that no one knows of


class Body(NamedTuple):
    """The simulated hull's coefficients and size, and the timestep of the plant."""

    hull: Hull
    size: Vec3  # m
    timestep: float  # s


@law
def _body_wrench(generalised: Array, orientation: QuatWxyz) -> Wrench:
    return Wrench(to_body(orientation, triple(generalised, 0)), triple(generalised, 3))


@law
def sense(engine: Engine) -> Motion:
    """The vehicle's true motion, read from MuJoCo's state.

    MuJoCo keeps a free body's velocity in the world frame, and its spin in the body frame.
    """
    qpos = engine.qpos
    orientation = (qpos[3], qpos[4], qpos[5], qpos[6])
    velocity = to_body(orientation, triple(engine.qvel, 0))
    return Motion(triple(qpos, 0), orientation, velocity, triple(engine.qvel, 3))


@law
def _drive_thrusters(engine: Engine, thrusters: Thrusters, command: Array) -> None:
    for i in range(len(command)):
        asked = command[thrusters.source[i]]
        asked *= thrusters.gain[i, int(asked > 0.0)]
        lower = thrusters.lower[i] * thrusters.supplied[i, 0]
        upper = thrusters.upper[i] * thrusters.supplied[i, 1]
        change = clamp(asked, lower, upper) * thrusters.share[i] - thrusters.thrust[i]
        mean = thrusters.thrust[i] + change * thrusters.response[i, 1]
        engine.ctrl[i] = mean * submerged_share(engine.site_xpos[i, 2], _THRUSTER_HEIGHT)
        thrusters.thrust[i] += change * thrusters.response[i, 0]


@law
def _accelerations(body: Body, motion: Motion, current: Vec3, applied: Wrench) -> tuple[Vec3, Vec3]:
    """Linear in the world, angular in the body."""
    force, torque = add_wrenches(applied, loads(body.hull, motion, current))
    linear = to_world(motion.orientation, divide(force, body.hull.mass))
    return linear, divide(torque, body.hull.inertia)


@law
def _midpoint_accelerations(
    body: Body, start: Motion, current: Vec3, applied: Wrench, contact: Wrench
) -> tuple[Vec3, Vec3]:
    """Without the contact, which MuJoCo solves anew. Its last value helps to find the midpoint."""
    half = body.timestep / 2
    linear, angular = _accelerations(body, start, current, add_wrenches(applied, contact))
    velocity = to_world(start.orientation, start.velocity)
    orientation = turned(start.orientation, start.spin, half)
    middle = Motion(
        add_scaled(start.position, velocity, half),
        orientation,
        to_body(orientation, add_scaled(velocity, linear, half)),
        add_scaled(start.spin, angular, half),
    )
    return _accelerations(body, middle, current, applied)


@law
def _ellipsoid_correction(body: Body, motion: Motion, current: Vec3, fluid: Wrench) -> Wrench:
    """What MuJoCo's ellipsoid adds to the hull's own approximation of its drag.

    The sum is then MuJoCo's at the start of the step, and the approximation carries it to the
    midpoint.
    """
    if not body.hull.is_ellipsoid:
        return NO_WRENCH
    modelled = drag(body.hull, water_velocity(motion, current), motion.spin)
    wet = submerged_share(motion.position[2], body.hull.height)
    force, torque = subtract(fluid.force, modelled.force), subtract(fluid.torque, modelled.torque)
    return Wrench(scale(force, wet), scale(torque, wet))


@law
def _write_mass_matrix(engine: Engine, hull: Hull, orientation: QuatWxyz) -> None:
    """R diag(mass) Rᵀ and diag(inertia), into MuJoCo's packed lower triangle."""
    rows = (
        to_body(orientation, (1.0, 0.0, 0.0)),
        to_body(orientation, (0.0, 1.0, 0.0)),
        to_body(orientation, (0.0, 0.0, 1.0)),
    )
    for i in range(3):
        for j in range(i + 1):
            engine.M[i * (i + 1) // 2 + j] = dot(multiply(hull.mass, rows[i]), rows[j])
        engine.M[(i + 3) * (i + 6) // 2] = hull.inertia[i]
    run(engine, engine.stages.mj_factorM)


@law
def in_contact(engine: Engine) -> bool:
    """Whether the seabed pushed on the hull in the last step."""
    return triple(engine.qfrc_constraint, 0) != (0.0, 0.0, 0.0)


@law
def step(
    engine: Engine, body: Body, thrusters: Thrusters, command: Array, current: Vec3, pull: Wrench
) -> None:
    """Advance the plant one timestep, or leave the state as it is if MuJoCo warns.

    `command` is the (n,) thrusts asked for, N. `current` is in m/s, world. `pull` is any further
    body wrench, such as the tether's.
    """
    stages, hull, start = engine.stages, body.hull, sense(engine)
    run(engine, stages.mj_step1)
    _drive_thrusters(engine, thrusters, command)
    run(engine, stages.mj_fwdActuation)

    # MuJoCo's own forces, from the thrusters and any ellipsoid, are held over the step.
    thrust = _body_wrench(engine.qfrc_actuator, start.orientation)
    fluid = _body_wrench(engine.qfrc_passive, start.orientation)
    applied = add_wrenches(
        add_wrenches(thrust, pull), _ellipsoid_correction(body, start, current, fluid)
    )
    contact = _body_wrench(engine.qfrc_constraint, start.orientation)
    linear, angular = _midpoint_accelerations(body, start, current, applied, contact)

    _write_mass_matrix(engine, hull, start.orientation)
    supplied = add_wrenches(thrust, fluid)
    force = subtract(multiply(hull.mass, to_body(start.orientation, linear)), supplied.force)
    torque = subtract(multiply(hull.inertia, angular), supplied.torque)
    store(engine.qfrc_applied, 0, to_world(start.orientation, force))
    store(engine.qfrc_applied, 3, add(torque, triple(engine.qfrc_bias, 3)))
    run(engine, stages.mj_fwdAcceleration)
    run(engine, stages.mj_fwdConstraint)
    run(engine, stages.mj_checkAcc)
    if has_warned(engine):
        return

    velocity = triple(engine.qvel, 0)
    run(engine, stages.mj_Euler)
    if not in_contact(engine):
        # Euler's method moves at the final velocity. The mean makes the step second-order.
        mean_velocity = blend(velocity, triple(engine.qvel, 0), 0.5)
        mean_spin = blend(start.spin, triple(engine.qvel, 3), 0.5)
        orientation = turned(start.orientation, mean_spin, body.timestep)
        store(engine.qpos, 0, add_scaled(start.position, mean_velocity, body.timestep))
        engine.qpos[3] = orientation[0]
        store(engine.qpos, 4, orientation[1:])
