import math
import time

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from rov_guidance.site.chart import Chart, sample_points, seabed_under
from rov_guidance.site.clearance import bed_distance, hull_bed_distance

BOUNDS = (-20.0, -10.0, 20.0, 30.0)
HULL = (2.5, 1.2, 0.8)
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2


def plane(east, north, shape=(65, 33)):
    x, y = sample_points(BOUNDS, shape)
    return Chart(-20 + east * x + north * y, BOUNDS)


def rough(rng):
    """Cells that are not square, on 4 m by 3 m, with a spike."""
    heights = rng.normal(-10, rng.choice([0.02, 0.3]), rng.integers(2, 14, 2))
    heights.flat[rng.integers(heights.size)] += 1
    return Chart(heights, (0.0, 0.0, 4.0, 3.0))


def surface(chart, x, y):
    """Points of the bed, by SciPy's interpolation, level beyond the bounds."""
    rows, columns = chart.heights.shape
    axes = np.linspace(0, 3, rows), np.linspace(0, 4, columns)
    x, y = (each.ravel() for each in np.broadcast_arrays(x, y))
    z = RegularGridInterpolator(axes, chart.heights)((y.clip(0, 3), x.clip(0, 4)))
    return np.column_stack([x, y, z])


def brute_force(chart, position, attitude, size):
    """The least distance to points on every grid line and between, refined round the best."""
    turn, (rows, columns) = Rotation.from_euler("xyz", attitude).as_matrix(), chart.heights.shape

    def distances(points):
        outside = np.abs((points - position) @ turn) - np.divide(size, 2)
        return np.linalg.norm(outside.clip(0), axis=1)

    x = np.r_[np.linspace(0, 4, columns), np.arange(-4, 8, 0.05)]
    y = np.r_[np.linspace(0, 3, rows), np.arange(-4, 7, 0.05)]
    points = surface(chart, x, y[:, None])
    for step, count in ((0.05, 30), (0.005, 5)):
        best, near = points[np.argsort(distances(points))[:count]], np.linspace(-step, step, 21)
        points = surface(
            chart, best[:, 0, None, None] + near, best[:, 1, None, None] + near[:, None]
        )
    return distances(points).min()


@pytest.mark.parametrize(("east", "north"), [(0, 0), (0.2, 0), (-0.7, 1.1)])
@pytest.mark.parametrize("lowest", [4.0, -0.3])
def test_over_a_plane_it_is_the_normal_distance_and_under_it_the_depth(east, north, lowest):
    rng, chart = np.random.default_rng(1), plane(east, north)
    places, attitudes = rng.uniform(-3, 8, (200, 2)), rng.uniform(-3, 3, (200, 3))
    altitudes = lowest + rng.uniform(0, 2, 200)
    positions = np.column_stack([places, -20 + places @ [east, north] + altitudes])
    cosine = 1 / math.hypot(1, east, north) if lowest > 0 else 1
    distance, row = bed_distance(chart, positions)
    assert distance == pytest.approx(altitudes.min() * cosine, abs=1e-3)
    assert row == altitudes.argmin()

    turns = Rotation.from_euler("xyz", attitudes).as_matrix()
    gaps = altitudes + (CORNERS * HULL @ turns.transpose(0, 2, 1) @ [-east, -north, 1]).min(axis=1)
    distance, row = hull_bed_distance(chart, positions, attitudes, HULL, math.inf)
    assert distance == pytest.approx(gaps.min() * cosine, abs=1e-3)
    assert row == gaps.argmin()


def test_a_lane_beside_a_cliff_is_as_near_as_its_face():
    _, y = sample_points(BOUNDS, (401, 401))
    chart = Chart(np.where(y < 0.05, -2.0, -10.0), BOUNDS)  # the face falls 8 m from y = 0 to 0.1
    lane = np.column_stack([np.linspace(-40, 40, 500), np.full(500, 0.7), np.full(500, -6.0)])
    cosine = 80 / math.hypot(80, 1)
    assert bed_distance(chart, lane)[0] == pytest.approx(0.65 * cosine, abs=1e-3)
    distance, _ = hull_bed_distance(chart, lane, 0 * lane, (0.5, 0.6, 0.4), 1.0)
    assert distance == pytest.approx((0.35 - 0.2 / 80) * cosine, abs=1e-3)


@pytest.mark.parametrize("gap", [0.3, 0.004, -0.25, -2.0])
def test_a_spike_is_found_under_any_part_of_a_long_hull(gap):
    heights = np.full((801, 801), -20.0)
    heights[200, 400] = -15  # at the origin, and 0.1 m wide at its foot
    positions = np.array([[9, 9, -15], [0.83, 0.31, -14.6 + gap], [-9, 9, -15]])
    found = hull_bed_distance(Chart(heights, BOUNDS), positions, np.zeros((3, 3)), HULL, 0.5)
    assert found == (pytest.approx(gap, abs=1e-3), 1)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("size", [(0, 0, 0), HULL], ids=["point", "hull"])
def test_on_rough_ground_and_beyond_its_bounds_it_agrees_with_brute_force(seed, size):
    rng = np.random.default_rng(seed)
    chart, attitudes = rough(rng), rng.uniform(-1, 1, (2, 3)) * [0.4, 0.4, 3]
    positions = rng.uniform([-1, -1, 0.05], [5, 4, 1], (2, 3))
    positions[:, 2] += chart.heights.max() + 1.2 if any(size) else seabed_under(chart, positions)
    each = [brute_force(chart, *pose, size) for pose in zip(positions, attitudes, strict=True)]
    distance, row = hull_bed_distance(chart, positions, attitudes, size, math.inf)
    assert distance == pytest.approx(min(each), abs=1.5e-3)
    assert each[row] == pytest.approx(distance, abs=1.5e-3)
    assert (
        hull_bed_distance(chart, positions, attitudes, size, distance - 0.01)[0] >= distance - 0.01
    )
    close = hull_bed_distance(chart, positions, attitudes, size, distance + 0.001)[0]
    assert close == pytest.approx(distance, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_hull_in_rough_ground_is_as_deep_as_its_deepest_point(seed):
    rng = np.random.default_rng(seed)
    chart, attitude = rough(rng), rng.uniform(-1, 1, 3) * [0.4, 0.4, 3]
    position = rng.uniform([0, 0, -11], [4, 3, -10], 3)
    a, b = (each.ravel() for each in np.meshgrid(*[np.linspace(-0.5, 0.5, 200)] * 2))
    faces = [np.roll([a, b, 0 * a + side], k, 0).T for k in range(3) for side in (-0.5, 0.5)]
    skin = position + Rotation.from_euler("xyz", attitude).apply(np.vstack(faces) * HULL)
    sampled = (skin - surface(chart, skin[:, 0], skin[:, 1]))[:, 2].min()
    distance, _ = hull_bed_distance(chart, position[None], attitude[None], HULL, 0.0)
    assert sampled - 0.03 < distance < sampled + 1e-3


@pytest.mark.parametrize("slope", [0, 0.3])
def test_rows_that_are_missing_or_not_finite_are_passed_over(slope):
    chart = plane(slope, 0)
    assert bed_distance(chart, np.empty((0, 3))) == (math.inf, -1)
    assert bed_distance(chart, np.full((2, 3), np.nan)) == (math.inf, -1)
    far = np.array([[np.nan, 0, -30], [-1e6, 1e6, -20 * slope - 17], [0, np.inf, -30]])
    assert bed_distance(chart, far) == (pytest.approx(3), 1)


@pytest.mark.parametrize("roughness", [0, 5])
def test_a_long_track_at_one_altitude_takes_a_fraction_of_a_second(roughness):
    rng, slope = np.random.default_rng(0), plane(0.3, 0.1, (1024, 1024))
    bumps = gaussian_filter(rng.normal(0, roughness, (1024, 1024)), 4)
    chart, turn = Chart(slope.heights + bumps, BOUNDS), np.linspace(0, 60, 25_000)
    track = np.column_stack([10 * np.sin(turn), turn / 3, turn])
    track[:, 2] = seabed_under(chart, track) + 20
    bed_distance(chart, track[:1])
    start = time.process_time()
    bed_distance(chart, track)
    hull_bed_distance(chart, track, 0 * track, HULL, math.inf)
    assert time.process_time() - start < 1
