from itertools import pairwise

import numpy as np
import pytest
import shapely

from rov_common.frames import AT_REST
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.coverage.grid import Footprint, empty_grid
from rov_guidance.coverage.sweep import NO_SOUNDINGS, Sweep, cover, passes_so_far
from rov_guidance.site.geometry import Rectangle

SQUARE = Rectangle(10, 10, (0, 0), 0)


def sweep(area, resolution, swath, points):
    """The passes over each cell."""
    grid, state = empty_grid(area, resolution, Footprint(swath / 2, 0.0, np.inf)), Sweep()
    for x, y in np.asarray(points, float).tolist():
        state = cover(grid, state, AT_REST._replace(position=(x, y, 0.0)), NO_SOUNDINGS)
    return passes_so_far(grid, state)


@pytest.mark.parametrize("seed", range(30))
def test_covered_cells_are_those_within_half_a_swath_of_the_track(seed):
    random = np.random.default_rng(seed)
    area = Rectangle(30, 20, tuple(random.uniform(-1e3, 1e3, 2)), random.uniform(-3, 3))
    points = area.to_world(random.uniform(-10, 40, (6, 2)))
    swath = random.uniform(0.3, 12)

    rows, columns = np.mgrid[0:40, 0:60]
    centres = area.to_world(np.column_stack([columns.ravel(), rows.ravel()]) * 0.5 + 0.25)
    distance = shapely.distance(shapely.points(centres), shapely.LineString(points))
    assert np.array_equal(sweep(area, 0.5, swath, points).ravel() > 0, distance <= swath / 2)


@pytest.mark.parametrize("samples", [2, 7, 5000])
@pytest.mark.parametrize("track", [[(-5, 5), (15, 5)], [(5, 15), (5, -5)]])
def test_there_are_no_holes_however_sparse_the_samples(track, samples):
    assert sweep(SQUARE, 0.1, 2.0, np.linspace(*track, samples)).mean() == 0.2


def test_a_vehicle_that_hovers_makes_one_pass_over_its_disc():
    jitter = 5 + np.random.default_rng(0).uniform(-0.005, 0.005, (100, 2))
    passes = sweep(SQUARE, 0.02, 4.0, jitter)
    assert passes.max() == 1
    assert passes.mean() == pytest.approx(np.pi * 2**2 / 100, rel=0.01)


def test_overlapping_lanes_make_two_passes():
    corners = [(-9, 3), (19, 3), (19, 6), (-9, 6)]
    track = np.vstack([np.linspace(a, b, 200) for a, b in pairwise(corners)])
    assert sweep(SQUARE, 1.0, 4.0, track)[:, 5].tolist() == [0, 1, 1, 1, 2, 1, 1, 1, 0, 0]


def test_a_track_far_outside_covers_nothing():
    assert not sweep(SQUARE, 1.0, 4.0, [(1e9, 5), (1e9, -1e12)]).any()


def test_gaps_have_their_place_and_size_and_survive_coarsening():
    values = np.full((25, 100), 100, np.int8)
    values[24, 31], values[2:4, 5:8], values[10:, 90:] = 0, 50, -1
    coverage = CoverageMap(values, (100.0, 200.0), np.pi / 2, 0.5)
    assert [gap.area for gap in coverage.gaps()] == pytest.approx([1.5, 0.25])
    assert coverage.gaps()[1].centroid.coords[0] == pytest.approx((100 - 12.25, 200 + 15.75))
    assert coverage.share == 1 - 7 / 2350

    coarse = coverage.coarsened(10)
    assert (coarse.resolution, coarse.values.shape) == (5, (3, 10))
    assert coarse.values[[2, 0, 2, 0], [3, 0, 9, 9]].tolist() == [0, 50, -1, 100]
