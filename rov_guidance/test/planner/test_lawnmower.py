import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from shapely import affinity

from rov_guidance.planner.lawnmower import lane_offsets, plan_lawnmower
from rov_guidance.site.geometry import Rectangle

BASIC = Rectangle(40, 16, (0, 0), 0)


@pytest.mark.parametrize(
    ("height", "spacing", "swath", "lanes", "expected"),
    [
        (16, 8, 10, "edge", [0, 8, 16]),
        (18, 8, 10, "edge", [0, 6, 12, 18]),
        (3, 8, 10, "edge", [0, 3]),
        (2.1, 0.3, 1, "edge", np.arange(8) * 0.3),
        (16, 8, 10, "centred", [4, 12]),
        (17, 8, 10, "centred", [4.5, 12.5]),
        (9, 8, 10, "centred", [4.5]),
        (21, 5, 5, "centred", [2.1, 6.3, 10.5, 14.7, 18.9]),
    ],
)
def test_lane_offsets(height, spacing, swath, lanes, expected):
    assert_allclose(lane_offsets(height, spacing, swath, lanes), expected)


@pytest.mark.parametrize("seed", range(50))
def test_centred_lanes_cover_and_one_fewer_could_not(seed):
    random = np.random.default_rng(seed)
    height, swath = random.uniform(1, 100), random.uniform(1, 20)
    spacing = swath * random.uniform(0.5, 1)
    offsets = lane_offsets(height, spacing, swath, "centred")
    assert np.all(np.diff(offsets) <= spacing + 1e-9)
    assert 0 < offsets[0] <= swath / 2
    assert offsets[-1] == pytest.approx(height - offsets[0])
    assert len(offsets) == 1 or swath + (len(offsets) - 2) * spacing < height


def test_square_turns_join_lanes_in_alternate_directions():
    points, kinds = plan_lawnmower(BASIC, np.array([0, 8, 16]), "square")
    assert points.tolist() == [[0, 0], [40, 0], [40, 8], [0, 8], [0, 16], [40, 16]]
    assert kinds == ["start", "lane", "turn", "lane", "turn", "lane"]


def test_round_turns_are_half_circles_outside_the_area():
    points, kinds = plan_lawnmower(BASIC, np.array([0, 8, 16]), "round")
    route = shapely.LineString(points)
    assert route.length == pytest.approx(120 + 2 * np.pi * 4, abs=0.01)
    assert route.bounds == pytest.approx((-4, 0, 44, 16), abs=0.003)
    assert (kinds.count("lane"), len(kinds)) == (3, len(points))


def test_the_plan_turns_about_its_origin():
    offsets = np.array([0, 8, 16])
    plain = shapely.LineString(plan_lawnmower(BASIC, offsets, "round").points)
    expected = affinity.translate(affinity.rotate(plain, 2.2, (0, 0), use_radians=True), 7, -3)
    moved = plan_lawnmower(Rectangle(40, 16, (7, -3), 2.2), offsets, "round")
    assert_allclose(moved.points, expected.coords, atol=1e-12)
