"""Small models with known answers, written into the working folder."""

import json
from pathlib import Path

from rov_gear_report.importing.importer import import_model
from rov_gear_report.report import make_report
from rov_gear_report.settings import GearSchema

MOTORS = '<motor name="input_motor" joint="in"/><motor name="load_motor" joint="out"/>'
STIFF = 'solref="0.002 1" solimp="0.9999 0.9999 0.001"'
# Slow enough for the start to ask less than the load does.
SIMULATION = {"timestep": 0.001, "duration": 8, "kp": 10, "kd": 0.5, "amplitude": 1}
SIMULATION |= {"frequency": 0.25, "load_torque": 6}


def wheel(name, inertia=0.001, joint="", inside=""):
    return (
        f'<body>{inside}<joint name="{name}" {joint}/>'
        f'<inertial pos="0 0 0" mass="1" diaginertia="{inertia} {inertia} {inertia}"/></body>'
    )


def mjcf(ratio=3, before="", motors=MOTORS, coupling=STIFF, shaft="", output="", more=""):
    path = Path("pair.xml")
    path.write_text(
        f'<mujoco><compiler angle="radian"/>{more}'
        f"<worldbody>{before}{wheel('in', joint=shaft)}{wheel('out', joint=output)}</worldbody>"
        f'<equality><joint joint1="out" joint2="in" polycoef="0 {1 / ratio!r}" {coupling}/>'
        f"</equality><actuator>{motors}</actuator></mujoco>"
    )
    return path


def schema_file(model=None, simulation=(), **keys):
    keys = {"model": str(model or mjcf()), "input_joint": "in", "output_joint": "out", **keys}
    path = Path("pair.json")
    path.write_text(json.dumps({**keys, "simulation": {**SIMULATION, **dict(simulation)}}))
    return path


def run(model=None, simulation=(), **keys):
    return make_report(GearSchema.load(schema_file(model, simulation, **keys)))


def link(name, inertia=1e-4, mass=0.1, centre="0 0 0", shapes=""):
    return (
        f'<link name="{name}"><inertial><origin xyz="{centre}"/><mass value="{mass}"/>'
        f'<inertia ixx="{inertia}" iyy="{inertia}" izz="{inertia}" ixy="0" ixz="0" iyz="0"/>'
        f"</inertial>{shapes}</link>"
    )


def joint(name, child, inside="", kind="continuous", parent="base", axis="0 0 1", at="0 0 0"):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{at}"/><axis xyz="{axis}"/>{inside}</joint>'
    )


def mimic(leader, multiplier, offset=0):
    return f'<mimic joint="{leader}" multiplier="{multiplier!r}" offset="{offset}"/>'


def urdf(*parts, path="train.urdf"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<robot name="train"><link name="base"/>{"".join(parts)}</robot>')
    return path


def pair_urdf(shaft="", output=None, **output_joint):
    output = mimic("in", -1 / 3) if output is None else output
    return urdf(
        link("a"), link("b"), joint("in", "a", shaft), joint("out", "b", output, **output_joint)
    )


def import_and_run(path, meshes=(), search=False, shafts=(), **changes):
    """A double underscore in a key of `changes` stands for a dot."""
    changes = [(key.replace("__", "."), value) for key, value in changes.items()]
    schema = import_model(path, meshes, *shafts, changes=changes).write(None, path.name)
    return make_report(GearSchema.load(schema), find_largest_load=search)
