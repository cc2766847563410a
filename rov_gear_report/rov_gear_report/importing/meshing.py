"""Coupling two joints as `--mesh DRIVER DRIVEN RATIO` asks."""

import math
import re
from typing import NamedTuple

import mujoco

from rov_common.errors import InputError
from rov_common.io.schema import SMALLEST
from rov_gear_report.bench.train import find_joint

_TEETH = re.compile(r"([1-9]\d{0,5})\s*:\s*([1-9]\d{0,5})(:internal)?")
_FEWEST_TEETH = 4  # on a driven gear; fewer is surely a ratio such as 3:1
_PARALLEL = 0.99


class Mesh(NamedTuple):
    """Two gears in mesh, as `--mesh` gives them: the names of their joints, and their ratio."""

    driver: str
    driven: str
    #: Signed turns of the driver per turn of the driven, or tooth counts such as 20:60.
    ratio: str


def _from_teeth(
    model: mujoco.MjModel, joints: list[int], teeth: re.Match[str], source: str
) -> float:
    """An external mesh reverses. What that does to the sign depends on the joints' axes."""
    ratio = int(teeth[2]) / int(teeth[1])
    if int(teeth[2]) < _FEWEST_TEETH:
        raise InputError(
            f"{source}: these are read as the teeth of driver and driven, and no gear has"
            f" {teeth[2]}; give a ratio as one signed number, such as -3"
        )
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    alignment = float(data.xaxis[joints[0]] @ data.xaxis[joints[1]])
    mounts = {model.body_weldid[model.body_parentid[model.jnt_bodyid[joint]]] for joint in joints}
    if any(model.jnt_type[joints] != mujoco.mjtJoint.mjJNT_HINGE):
        cause = "a sliding joint has no ratio in teeth; give the driver's rad or m per m or rad"
    elif len(mounts) > 1:
        cause = (
            "one gear rides on a moving part, so teeth do not fix the ratio; give it as a number"
        )
    elif abs(alignment) < _PARALLEL:
        cause = (
            f"the axes are not parallel, so teeth give no direction; give {ratio:g} or {-ratio:g}"
        )
    else:
        return math.copysign(ratio, alignment if teeth[3] else -alignment)
    raise InputError(f"{source}: {cause}")


def _ratio(model: mujoco.MjModel, joints: list[int], text: str, source: str) -> float:
    text = text.strip().lower().replace("−", "-")
    if teeth := _TEETH.fullmatch(text):
        return _from_teeth(model, joints, teeth, source)
    try:
        ratio = float(text)
    except ValueError:
        ratio = math.nan
    if not SMALLEST <= abs(ratio) <= 1 / SMALLEST:
        raise InputError(
            f"{source}: expected turns of the driver per turn of the driven, such as -3 or 2.5,"
            " or their teeth, such as 20:60 or 20:60:internal"
        )
    return ratio


def couple(spec: mujoco.MjSpec, model: mujoco.MjModel, mesh: Mesh, path: object) -> None:
    """Add to `spec` the joint equality that makes a mesh's driven gear follow its driver."""
    source = f"{path}: --mesh {' '.join(mesh)}"
    joints = [find_joint(model, name, source) for name in (mesh.driver, mesh.driven)]
    if mesh.driver == mesh.driven:
        raise InputError(f"{source}: a joint cannot drive itself")
    equality = spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT,
        objtype=mujoco.mjtObj.mjOBJ_JOINT,
        name1=mesh.driven,
        name2=mesh.driver,
        active=True,
    )
    equality.data[:5] = [0, 1 / _ratio(model, joints, mesh.ratio, source), 0, 0, 0]
