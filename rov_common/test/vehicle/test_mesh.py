from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from rov_common import InputError, load_vehicle
from rov_common.io.files import examples
from rov_common.vehicle.mesh import MAX_TRIANGLES


def with_mesh(mesh, shape=None, vehicle="described", file="hull.stl"):
    """By default a cone 400 long that points along z, far from its origin."""
    Path("cad").mkdir(exist_ok=True)
    shape = shape or trimesh.creation.cone(100, 400).apply_translation((1000, 50, 0))
    shape.export(f"cad/{file}")
    Path("cad/mine.yaml").write_text(f"{examples('vehicles')[vehicle].read_text()}mesh: {mesh}\n")
    return load_vehicle("cad/mine.yaml")


def corners(vehicle):
    return vehicle.mesh.triangles(vehicle.size).reshape(-1, 3)


@pytest.mark.parametrize("file", ["hull.stl", "hull.obj", "hull.ply", "hull.glb"])
def test_a_cad_export_is_centred_and_fitted_to_the_size(file):
    points = corners(with_mesh(file, file=file))
    assert_allclose([points.max(axis=0), -points.min(axis=0)], [[0.095, 0.095, 0.19]] * 2, 1e-5)


@pytest.mark.parametrize(
    ("vehicle", "turn", "tip"),
    [
        ("described", [0, 90, 0], (0.2, 0.1, 0)),
        ("bluerov2_heavy", [0, 0, 0], (0, -0.1, -0.2)),
        ("bluerov2_heavy", [0, 90, 90], (0, -0.3, 0)),
    ],
)
def test_it_is_placed_in_the_frame_of_its_vehicle_file(vehicle, turn, tip):
    mesh = f"{{file: hull.stl, scale: 0.001, rpy_deg: {turn}, centre: [0, 0.1, 0]}}"
    points = corners(with_mesh(mesh, vehicle=vehicle))
    middle = (points.max(axis=0) + points.min(axis=0)) / 2
    assert np.linalg.norm(points - tip, axis=1).min() < 1e-6
    assert np.linalg.norm(points.mean(axis=0) - tip) > np.linalg.norm(middle - tip)


def test_a_fine_mesh_is_simplified_and_keeps_its_shape():
    points = corners(with_mesh("hull.stl", trimesh.creation.icosphere(6)))
    assert MAX_TRIANGLES / 4 < len(points) / 3 <= MAX_TRIANGLES
    assert_allclose(np.linalg.norm(points, axis=1), 0.19, rtol=0.01)


def test_a_damaged_mesh_is_named():
    vehicle = with_mesh("hull.stl")
    Path("cad/hull.stl").write_bytes(b"\xff not a mesh" * 20)
    with pytest.raises(InputError, match=r"hull\.stl: mesh\.file: no triangles"):
        corners(vehicle)
