"""Filling in what a vehicle file leaves out, and the labels that say so."""

import math
from collections.abc import Iterable
from itertools import product

from rov_common.io.schema import BadKeyError, Vector
from rov_common.vehicle.axes import AXES, SURGE
from rov_common.vehicle.hydrodynamics import COEFFICIENTS, Hydrodynamics
from rov_common.vehicle.open_frame import OpenFrame

#: A key of `hydrodynamics`, and an axis.
Coefficient = tuple[str, str]

_RESERVE_BUOYANCY = 0.01  # of the weight
_BUOYANCY_HEIGHT = 0.1  # of the hull's height, above the centre of gravity
_LEAST_FILL = 1e-4  # a wire cage is denser; a size in inches or millimetres is not
_AGREEMENT = 0.05  # between a given drag and the thrust at top speed

#: What each label in `estimated` stands for, broadest first.
COEFFICIENT_LABELS: dict[str, set[Coefficient]] = {
    "hydrodynamics": set(product(COEFFICIENTS, AXES)),
    **{f"hydrodynamics.{key}": set(product([key], AXES)) for key in COEFFICIENTS},
    **{f"hydrodynamics.{axis}": set(product(COEFFICIENTS, [axis])) for axis in AXES},
    **{f"hydrodynamics.{k}.{axis}": {(k, axis)} for k, axis in product(COEFFICIENTS, AXES)},
}


def coefficients_in(labels: Iterable[str]) -> set[Coefficient]:
    """The hydrodynamic coefficients that these labels of `estimated` stand for."""
    return {each for label in labels for each in COEFFICIENT_LABELS.get(label, ())}


def labels_for(coefficients: set[Coefficient]) -> list[str]:
    """The labels of `estimated` that stand for these coefficients, the broadest first."""
    labels: list[str] = []
    for label, covered in COEFFICIENT_LABELS.items():
        if covered <= coefficients and covered - coefficients_in(labels):
            labels.append(label)
    return labels


def rounded(values: Iterable[float], digits: int = 4) -> tuple[float, ...]:
    """The values, each rounded to `digits` significant digits."""
    return tuple(float(f"{value:.{digits}g}") for value in values)


def box_inertia(mass: float, size: Vector) -> Vector:
    """The inertia of a solid box about x, y and z, kg m², from its mass in kg and size in m."""
    x2, y2, z2 = (mass * side**2 / 12 for side in size)
    return (y2 + z2, x2 + z2, x2 + y2)


def trimmed_volume(mass: float, size: Vector, water_density: float) -> float:
    """The displaced volume, m³, that makes a vehicle 1 % buoyant, or its box's if that is less."""
    volume = min((1 + _RESERVE_BUOYANCY) * mass / water_density, math.prod(size))
    if volume < _LEAST_FILL * math.prod(size):
        box = " x ".join(f"{side:g}" for side in size)
        raise BadKeyError("size", f"{box} m is far too large for {mass:g} kg; is it in metres?")
    return rounded([volume], 6)[0]


def upright_centre(size: Vector) -> Vector:
    """The assumed centre of buoyancy, m, body: a tenth of the height over the centre of gravity."""
    return (0.0, 0.0, rounded([_BUOYANCY_HEIGHT * size[2]])[0])


def missing_coefficients(
    given: Hydrodynamics, frame: OpenFrame, inertia: Vector, righting: float
) -> dict[str, tuple[float, ...]]:
    """Estimates, by key, of the Fossen coefficients that `given` leaves out: six values each.

    `inertia` is in kg m², and `righting`, the stiffness in roll and pitch, in N m/rad. A given
    quadratic damping is taken as the whole drag, and gets no linear part beside it.
    """
    if given.model != "fossen":
        return {}
    values = (
        frame.added_mass(),
        frame.linear_damping(inertia, righting),
        frame.quadratic_damping(),
    )
    pairs = zip(COEFFICIENTS, values, strict=True)
    return {key: rounded(value) for key, value in pairs if getattr(given, key) is None}


def calibrated(
    given: Hydrodynamics, estimates: dict[str, tuple[float, ...]], top_speed: float, thrust: float
) -> dict[str, tuple[float, ...]]:
    """The estimates, with all drag scaled so that surge's at `top_speed` m/s is `thrust` N."""
    if given.model != "fossen":
        raise BadKeyError("top_speed", f"cannot calibrate the {given.model} model; leave one out")
    if thrust == 0:
        raise BadKeyError("top_speed", "the thrusters cannot drive it ahead")
    per_unit = {"linear_damping": top_speed, "quadratic_damping": top_speed**2}
    free = sum(estimates[key][SURGE] * per_unit[key] for key in per_unit if key in estimates)
    fixed = sum(getattr(given, k)[SURGE] * per_unit[k] for k in per_unit if k not in estimates)
    if not free and math.isclose(fixed, thrust, rel_tol=_AGREEMENT):
        return estimates
    if not free or fixed >= thrust:
        raise BadKeyError(
            "top_speed",
            f"the damping under hydrodynamics takes {fixed:.3g} N at {top_speed:g} m/s, but the"
            f" thrusters give {thrust:.3g} N; leave out top_speed or the damping",
        )
    factor = (thrust - fixed) / free
    return {
        key: rounded(factor * each for each in values) if key in per_unit else values
        for key, values in estimates.items()
    }
