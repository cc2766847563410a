import numpy as np
import pytest
from scipy.optimize import linprog

from rov_common import load_vehicle
from rov_common.vehicle.axes import Envelope, driven_axes, undriven_names


@pytest.mark.parametrize(
    ("name", "rank", "undriven"),
    [
        ("three_thruster", 3, ["sway", "roll", "pitch"]),
        ("four_thruster", 4, ["sway", "pitch"]),
        ("bluerov2", 5, ["pitch"]),
        ("vectored6", 6, []),
        ("bluerov2_heavy", 6, []),
        ("box150", 6, []),
    ],
)
def test_the_shipped_frames_drive_the_axes_that_they_should(name, rank, undriven):
    vehicle = load_vehicle(name)
    assert np.linalg.matrix_rank(vehicle.thruster_matrix) == rank
    assert undriven_names(driven_axes(vehicle.thruster_matrix, *vehicle.thrust_limits)) == undriven


def test_moments_that_only_come_with_a_force_are_not_driven():
    matrix = load_vehicle("bluerov2_heavy").thruster_matrix[:, :4]
    driven = driven_axes(matrix, -np.ones(4), np.ones(4))
    assert undriven_names(driven) == ["heave", "roll", "pitch"]


@pytest.mark.parametrize("seed", range(40))
def test_the_envelope_agrees_with_a_linear_program(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 11)
    matrix = random.normal(size=(6, count)) * (random.random((6, 1)) > 0.2)
    lower, upper = -random.uniform(0, 40, count), random.uniform(10, 60, count)
    envelope = Envelope(matrix, lower, upper)
    direction = random.normal(size=6) * envelope.driven
    rows = np.column_stack([matrix, -direction])[envelope.driven]
    bounds = [*zip(lower, upper, strict=True), (0, None)]
    best = linprog(-np.eye(count + 1)[-1], A_eq=rows, b_eq=np.zeros(len(rows)), bounds=bounds)
    assert envelope.reach(direction) == pytest.approx(-best.fun)
