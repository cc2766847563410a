"""A hull's equations of motion, for the plant to integrate and the controller to anticipate.

They are Fossen's, with diagonal matrices and the origin at the centre of gravity:

    M dν_r/dt + C(ν_r) ν_r + D(ν_r) ν_r + g(η) = τ,    ν_r the velocity through the water
"""

import math
from typing import NamedTuple

from rov_common.compiled import law
from rov_common.frames import NO_WRENCH, Motion, Wrench, add_wrenches, blend_wrenches, to_body
from rov_common.vectors import (
    UP,
    Vec3,
    absolute,
    add,
    clamp,
    cross,
    dot,
    multiply,
    norm,
    scale,
    subtract,
)
from rov_common.vehicle.vehicle import GRAVITY as GRAVITY
from rov_common.vehicle.vehicle import Vehicle


class Damping(NamedTuple):
    """Damping coefficients for three body axes, all of translation or all of rotation."""

    linear: Vec3  # N s/m, or N m s/rad
    quadratic: Vec3  # N s²/m², or N m s²/rad²


class Hull(NamedTuple):
    """The coefficients of a hull's equations of motion, in the body frame."""

    mass: Vec3  # kg in surge, sway and heave, with added mass
    inertia: Vec3  # kg m² in roll, pitch and yaw, with added inertia
    drag: Damping  # in surge, sway and heave
    spin_drag: Damping  # in roll, pitch and yaw
    is_ellipsoid: bool  # if so, each axis's drag grows with the whole speed, not with its own
    weight: float  # N
    buoyancy: float  # N when submerged
    centre_of_buoyancy: Vec3  # m, body
    height: float  # m


def hull_of(vehicle: Vehicle, water_density: float) -> Hull:
    """A vehicle's `Hull` in water of this density, kg/m³.

    An ellipsoid gets the drag that MuJoCo gives along its axes.
    """
    water, zeros = vehicle.hydrodynamics, (0.0,) * 6
    added, linear = water.added_mass or zeros, water.linear_damping or zeros
    quadratic = water.quadratic_damping or zeros
    if water.fluidcoef:
        quadratic = _ellipsoid_drag(vehicle.size, water.fluidcoef, water_density)
    rigid = (vehicle.mass,) * 3 + vehicle.inertia
    mass, inertia = _halves(tuple(a + b for a, b in zip(rigid, added, strict=True)))
    drag, spin_drag = map(Damping, _halves(linear), _halves(quadratic))
    return Hull(
        mass=mass,
        inertia=inertia,
        drag=drag,
        spin_drag=spin_drag,
        is_ellipsoid=water.model == "ellipsoid",
        weight=vehicle.mass * GRAVITY,
        buoyancy=vehicle.volume * water_density * GRAVITY,
        centre_of_buoyancy=vehicle.centre_of_buoyancy,
        height=vehicle.size[2],
    )


def _halves(six: tuple[float, ...]) -> tuple[Vec3, Vec3]:
    return (six[0], six[1], six[2]), (six[3], six[4], six[5])


def _ellipsoid_drag(size: Vec3, fluidcoef: tuple[float, ...], density: float) -> tuple[float, ...]:
    """Quadratic damping on each of the six axes, by the formulas of MuJoCo's "Fluid forces"."""
    blunt, slender, angular = fluidcoef[:3]
    x, y, z = (side / 2 for side in size)
    axes = [(x, y, z), (y, z, x), (z, x, y)]
    areas = [math.pi * b * c for _, b, c in axes]
    moments = [8 / 15 * math.pi * a * max(b, c) ** 4 for a, b, c in axes]
    return (
        *(density * (blunt * area + slender * (max(areas) - area)) for area in areas),
        *(density * (angular * each + slender * (max(moments) - each)) for each in moments),
    )


@law
def water_velocity(motion: Motion, current: Vec3) -> Vec3:
    """The hull's velocity through the water, m/s, body. `current` is in the world frame."""
    return subtract(motion.velocity, to_body(motion.orientation, current))


@law
def _resistance(damping: Damping, rate: Vec3, coupled: bool) -> Vec3:
    size = (norm(rate), norm(rate), norm(rate)) if coupled else absolute(rate)
    return scale(multiply(add(damping.linear, multiply(damping.quadratic, size)), rate), -1.0)


@law
def drag(hull: Hull, velocity: Vec3, spin: Vec3) -> Wrench:
    """The drag wrench −D(ν_r) ν_r, for a body velocity through the water, m/s, and spin, rad/s."""
    return Wrench(
        _resistance(hull.drag, velocity, hull.is_ellipsoid),
        _resistance(hull.spin_drag, spin, hull.is_ellipsoid),
    )


@law
def coriolis(hull: Hull, velocity: Vec3, spin: Vec3) -> Wrench:
    """The Coriolis and centripetal wrench −C(ν_r) ν_r, body, in Kirchhoff's form.

    The force also holds M (ω × v_r), so that force over mass is the acceleration seen from the
    ground and not from the turning body.
    """
    momentum = multiply(hull.mass, velocity)
    angular_momentum = multiply(hull.inertia, spin)
    return Wrench(
        add(cross(momentum, spin), multiply(hull.mass, cross(spin, velocity))),
        add(cross(momentum, velocity), cross(angular_momentum, spin)),
    )


@law
def submerged_share(z: float, height: float) -> float:
    """The share, 0 to 1, of an upright body centred at world height `z`, m, that is under water."""
    return clamp(0.5 - z / height, 0.0, 1.0)


@law
def hydrostatics(hull: Hull, z: float, up: Vec3) -> Wrench:
    """The wrench of weight and buoyancy, −g(η), at height `z`, m. `up` is world up in body axes.

    Buoyancy fades with the height of its own centre alone, so it is conservative: bobbing
    cannot add energy.
    """
    lift = hull.buoyancy * submerged_share(z + dot(hull.centre_of_buoyancy, up), hull.height)
    return Wrench(scale(up, lift - hull.weight), cross(hull.centre_of_buoyancy, scale(up, lift)))


@law
def loads(hull: Hull, motion: Motion, current: Vec3) -> Wrench:
    """The body wrench of drag, Coriolis terms, weight and buoyancy, in a world `current`, m/s."""
    velocity = water_velocity(motion, current)
    wet = submerged_share(motion.position[2], hull.height)
    resistance = blend_wrenches(NO_WRENCH, drag(hull, velocity, motion.spin), wet)
    moving = add_wrenches(resistance, coriolis(hull, velocity, motion.spin))
    still = hydrostatics(hull, motion.position[2], to_body(motion.orientation, UP))
    return add_wrenches(moving, still)
