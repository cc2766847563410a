"""MuJoCo's C functions and data, as compiled code reaches them."""

import math
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.native import address_of, call, cast_ray, prepare
from rov_common.vectors import Vec3

_VEHICLE_BODY = 1


class Stages(NamedTuple):
    """The addresses of the functions that make up `mj_step`, in their order."""

    mj_step1: int
    mj_fwdActuation: int  # noqa: N815
    mj_factorM: int  # noqa: N815
    mj_fwdAcceleration: int  # noqa: N815
    mj_fwdConstraint: int  # noqa: N815
    mj_checkAcc: int  # noqa: N815
    mj_Euler: int  # noqa: N815


class Engine(NamedTuple):
    """MuJoCo for compiled code: its addresses, and live views of the arrays of these names."""

    model: int
    data: int
    stages: Stages
    mj_ray: int
    qpos: Array
    qvel: Array
    ctrl: Array
    site_xpos: Array
    M: Array
    qfrc_actuator: Array
    qfrc_passive: Array
    qfrc_bias: Array
    qfrc_applied: Array
    qfrc_constraint: Array
    mocap_pos: Array  # of the seabed, if there is a tide
    wind: Array
    warning_counts: NDArray[np.int32]


def connect(model: mujoco.MjModel, data: mujoco.MjData) -> Engine:
    """The `Engine` of a model and its data, which the caller must keep alive while it is in use."""
    prepare(model)
    views = {name: getattr(data, name) for name in Engine._fields[4:-2]}
    return Engine(
        model._address,
        data._address,
        Stages._make(map(address_of, Stages._fields)),
        address_of("mj_ray"),
        wind=model.opt.wind,
        warning_counts=data.warning.number,
        **views,
    )


@law
def run(engine: Engine, stage: int) -> None:
    """Call the MuJoCo function at the address `stage` on the engine's model and data."""
    call(stage, engine.model, engine.data)


@law
def range_to_seabed(engine: Engine, position: Vec3, way: Vec3) -> float:
    """The distance to the seabed, m, from a world position along the unit vector `way`, or inf."""
    distance = cast_ray(engine.mj_ray, engine.model, engine.data, position, way, _VEHICLE_BODY)
    return float(distance) if distance >= 0.0 else math.inf


@law
def altitude_of(engine: Engine, position: Vec3) -> float:
    """The height of a world position above the seabed, m; infinite off the edge of the chart.

    It is rounded to single precision, as its message has it.
    """
    return np.float64(np.float32(range_to_seabed(engine, position, (0.0, 0.0, -1.0))))


@law
def has_warned(engine: Engine) -> bool:
    """Whether MuJoCo has given any warning, after which the physics cannot be trusted."""
    return bool(engine.warning_counts.sum() > 0)
