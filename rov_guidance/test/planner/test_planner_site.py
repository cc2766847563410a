"""Where the vehicle may go, and the ways through it."""

import math

import numpy as np
import pytest
import shapely

from rov_guidance.planner import make_site, plan_transit

SQUARE = shapely.box(0, 0, 40, 40)


@pytest.mark.parametrize("standoff", [0.2, 1.0, 4.0])
def test_the_standoff_holds_round_curves_and_costs_little_water(standoff):
    area = shapely.Point(0, 0).buffer(50, quad_segs=200) - shapely.Point(9, 0).buffer(8, 100)
    area -= shapely.Polygon([(-30, 0), (-10, 1), (-10, -1)])
    allowed = make_site(area, standoff).allowed
    assert allowed.distance(area.boundary) >= standoff
    assert allowed.area > 0.995 * area.buffer(-standoff).area


def test_open_water_gives_room_but_not_behind_a_wall():
    strip, mouth = shapely.box(0, 0, 40, 6), shapely.LineString([(0, 6), (40, 6)])
    site = make_site(strip, 1.0, mouth, room=10)
    assert site.walls.length == pytest.approx(52)
    assert site.allowed.bounds == pytest.approx((0, 1, 40, 16), abs=1e-3)


def test_a_hole_is_a_wall_in_open_water():
    hole = shapely.box(10, 10, 20, 20)
    site = make_site(SQUARE - hole, 1.0, SQUARE.boundary, room=30)
    assert site.walls.equals(hole.boundary)
    assert site.allowed.distance(hole) >= 1.0


def test_fences_and_keep_outs_have_a_standoff_but_are_not_walls():
    fence, zone = shapely.box(-2, -2, 30, 50), shapely.box(10, 10, 15, 15)
    site = make_site(SQUARE, 1.0, SQUARE.boundary, fence, zone, room=5)
    assert site.walls.is_empty
    assert site.allowed.bounds == pytest.approx((-1, -1, 29, 45), abs=1e-3)
    assert site.allowed.distance(zone) >= 1.0


def test_a_transit_is_a_taut_string():
    site = make_site(SQUARE - shapely.box(18, 0, 22, 30), 0.0)
    plan = plan_transit(site, (5, 5), (35, 5))
    assert plan.points == pytest.approx(np.array([[5, 5], [18, 30], [22, 30], [35, 5]]), abs=1e-3)
    assert plan.kinds == ["start", *["transit"] * 3]


@pytest.mark.parametrize("seed", range(5))
def test_a_transit_is_as_short_as_any_way_by_the_corners(seed):
    corners = np.random.default_rng(seed).uniform(4, 32, (12, 2))
    blocks = shapely.union_all(shapely.box(*corners.T, *(corners + 4).T))
    site = make_site(SQUARE - blocks, 0.0)
    nodes = np.vstack([[1, 1], [39, 39], shapely.get_coordinates(site.allowed)])
    lines = shapely.linestrings([[a, b] for a in nodes for b in nodes]).reshape(len(nodes), -1)
    apart = np.where(shapely.covers(site.allowed, lines), shapely.length(lines), math.inf)
    for via in range(len(nodes)):
        apart = np.minimum(apart, apart[:, [via]] + apart[via])
    route = shapely.LineString(plan_transit(site, (1, 1), (39, 39)).points)
    assert site.allowed.covers(route)
    assert route.length == pytest.approx(apart[0, 1], abs=1e-3)


def test_a_transit_may_start_outside_the_water_but_not_end_there():
    site = make_site(SQUARE, 1.0)
    plan = plan_transit(site, (0.8, 5), (20, 5))
    assert plan.points[[0, -1]].tolist() == [[0.8, 5], [20, 5]]
    assert plan_transit(site, (20, 5), (20, 5)).kinds == ["start"]
    with pytest.raises(ValueError, match="cannot be reached"):
        plan_transit(site, (20, 5), (50, 5))
