import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from rov_common import InputError
from rov_common.io.files import examples
from rov_sim.direct import fly
from rov_sim.nodes.markers import scene_markers
from rov_sim.output.run_folder import start_run
from rov_sim.output.viewer import model_to_show
from rov_sim.scenario import Scenario


def with_cone(vehicle):
    Path("cad").mkdir()
    trimesh.creation.cone(100, 400).apply_translation((1000, 50, 0)).export("cad/hull.stl")
    Path("cad/mine.yaml").write_text(f"{examples('vehicles')[vehicle].read_text()}mesh: hull.stl\n")
    return Scenario.load("basic", ["vehicle=cad/mine.yaml", "area_width=6", "cruise_speed=0.5"])


def shown(scenario):
    marker = scene_markers(scenario).markers[0]
    assert (marker.type, marker.header.frame_id) == (marker.TRIANGLE_LIST, "base_link")
    return np.array([(point.x, point.y, point.z) for point in marker.points])


@pytest.mark.parametrize("name", ["described", "bluerov2_heavy"])
def test_rviz_shows_the_triangles_of_the_vehicle_or_names_their_fault(name):
    scenario = with_cone(name)
    vehicle = scenario.mission.vehicle
    assert_allclose(shown(scenario), vehicle.mesh.triangles(vehicle.size).reshape(-1, 3))
    Path("cad/hull.stl").write_bytes(b"\xff not a mesh" * 20)
    with pytest.raises(InputError, match="no triangles"):
        shown(scenario)


def test_the_viewer_shows_what_rviz_shows():
    scenario = with_cone("described")
    model = model_to_show(scenario)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    points = model.mesh_vert @ data.geom_xmat[-1].reshape(3, 3).T + data.geom_xpos[-1]
    assert_allclose(np.sort(points, axis=0), np.sort(shown(scenario), axis=0), atol=1e-6)


def test_a_run_keeps_its_mesh_and_flies_as_without_it():
    scenario = with_cone("bluerov2_heavy")
    points, folder = shown(scenario), start_run(Path("run"), "basic", scenario)
    shutil.rmtree("cad")
    assert_allclose(shown(Scenario.load(folder / "mission.yaml")), points)
    bare = Scenario.load(folder / "mission.yaml", ["vehicle.mesh="])
    assert np.array_equal(fly(bare).track, fly(scenario).track)
