import tomllib
from pathlib import Path

import mujoco
import pytest

from rov_common import RovError, native
from rov_common.compiled import law
from rov_common.native import address_of, call, cast_ray

BALL_OVER_A_FLOOR = """<mujoco><worldbody><geom type="plane" size="9 9 1"/>
<body pos="0 0 2"><freejoint/><geom size="0.5"/></body></worldbody></mujoco>"""
HEADER = Path("include", "mujoco", "mujoco.h")


@law
def step_and_sound(mj_step, mj_ray, model, data):
    call(mj_step, model, data)
    return cast_ray(mj_ray, model, data, (0.0, 0.0, 3.0), (0.0, 0.0, -1.0), 1)


def test_compiled_code_steps_a_model_and_casts_a_ray_past_a_body():
    model = mujoco.MjModel.from_xml_string(BALL_OVER_A_FLOOR)
    data = mujoco.MjData(model)
    native.prepare(model)
    functions = address_of("mj_step"), address_of("mj_ray")
    assert step_and_sound(*functions, model._address, data._address) == 3.0
    assert data.time == model.opt.timestep


@pytest.mark.parametrize(
    ("function", "old", "new"),
    [
        ("mj_ray", "int geomid[1], mjtNum normal[3]", "int geomid[1]"),  # as before 3.5
        ("mj_ray", "pnt[3], const mjtNum vec[3]", "vec[3], const mjtNum pnt[3]"),
        ("mj_step", "mj_step(const mjModel* m,", "mj_step(const mjModel* m, int count,"),
        ("mj_Euler", "void mj_Euler(", "int mj_Euler("),
        ("mj_factorM", "mj_factorM(", "mj_factor("),
    ],
)
def test_a_function_that_is_declared_otherwise_is_refused(
    function, old, new, tmp_path, monkeypatch
):
    assert address_of(function)
    (tmp_path / HEADER).parent.mkdir(parents=True)
    (tmp_path / HEADER).write_bytes(
        (native._PACKAGE / HEADER).read_bytes().replace(old.encode(), new.encode())
    )
    monkeypatch.setattr(native, "_PACKAGE", tmp_path)
    monkeypatch.setattr(native, "_declarations", native._declarations.__wrapped__)
    with pytest.raises(RovError) as refusal:
        address_of(function)
    for fact in (function, mujoco.__version__, f"pip install '{native.SUPPORTED}'"):
        assert fact in str(refusal.value)


def test_the_version_to_install_is_the_one_that_is_pinned():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert native.SUPPORTED in project["dependencies"]
