"""Whole surveys, judged by shapely alone."""

import math

import numpy as np
import pytest
import shapely
from shapely import affinity

from rov_guidance.planner import Pattern, make_site, plan_survey, plan_transit, swept_area

RECTANGLE = shapely.box(0, 0, 40, 21)
PIER = shapely.box(25, 0, 35, 30)
BASIN = shapely.box(0, 0, 60, 40) - PIER
FOOTPRINTS = pytest.mark.parametrize("is_disc", [True, False], ids=["disc", "line"])


def random_area(seed):
    """A star of 5 to 15 points, about 85 m across, with up to five holes."""
    random = np.random.default_rng(seed)
    count = random.integers(5, 16)
    angles = (np.arange(count) + random.uniform(0, 0.8, count)) * 2 * np.pi / count
    radii = random.uniform(25, 60, (count, 1))
    area = shapely.Polygon(radii * np.column_stack([np.cos(angles), np.sin(angles)]))
    for _ in range(random.integers(1, 6)):
        corners = random.uniform(-30, 30, 2) + random.uniform(-7, 7, (5, 2))
        hole = shapely.MultiPoint(corners).convex_hull
        if area.contains(hole.buffer(0.5)):
            area -= hole
    return area


def track(plan):
    return shapely.LineString(plan.points)


def lanes(plan):
    ends = np.stack([plan.points[:-1], plan.points[1:]], axis=1)
    return shapely.linestrings(ends[np.array(plan.kinds[1:]) == "lane"])


def seen(plan, pattern):
    if pattern.is_disc:
        return track(plan).buffer(pattern.swath / 2)
    return shapely.union_all(shapely.buffer(lanes(plan), pattern.swath / 2, cap_style="flat"))


def share(part, whole):
    return (part & whole).area / whole.area


def check(area, standoff, pattern, least=0.99):
    """Plan a walled area, and check its clearance and its coverage."""
    site = make_site(area, standoff)
    layout = plan_survey(site, pattern)
    route = track(layout.round_trip)
    assert site.allowed.covers(route)
    assert area.covers(route)
    assert route.distance(area.boundary) >= standoff
    assert np.linalg.norm(np.diff(layout.plan.points, axis=0), axis=1).min() > 0
    [water] = [part for part in shapely.get_parts(area.buffer(-standoff)) if part.intersects(route)]
    assert share(seen(layout.plan, pattern), area & water.buffer(pattern.swath / 2)) >= least
    return layout


@FOOTPRINTS
@pytest.mark.parametrize("degrees", [None, *range(0, 180, 15)])
def test_no_leg_touches_a_pier_at_any_angle(degrees, is_disc):
    angle = None if degrees is None else math.radians(degrees)
    layout = check(BASIN, 1.0, Pattern(5, 4, angle, is_disc=is_disc), least=0.98)
    assert track(layout.plan).distance(PIER) >= 1.0
    assert angle is None or layout.angle == angle


@FOOTPRINTS
def test_every_leg_stays_clear_of_an_obstacle(is_disc):
    obstacle = shapely.box(17, 12, 23, 18)
    pattern = Pattern(4, 4, is_disc=is_disc, launch=(2, 2), cross_spacing=10)
    layout = check(shapely.box(0, 0, 40, 30) - obstacle, 1.0, pattern._replace(coverage=0.99))
    assert track(layout.plan).distance(obstacle) >= 1.0
    assert tuple(layout.plan.points[0]) == (2, 2)


def test_turns_are_round_in_open_water_and_keep_off_a_quay():
    quay = shapely.LineString([(40, 0), (40, 21)])
    site = make_site(RECTANGLE, 3.0, open_water=RECTANGLE.boundary - quay, room=10)
    layout = plan_survey(site, Pattern(4, 4, 0.0, turn="round"))
    assert track(layout.plan).distance(quay) >= 3.0
    assert site.allowed.covers(track(layout.plan))
    beyond = layout.plan.points[:, 0] < -0.1
    assert beyond.sum() > 20
    assert set(np.array(layout.plan.kinds)[beyond]) == {"turn"}
    # The footprint reaches 2 m of the 3 m beside the quay.
    assert RECTANGLE.area - layout.reachable.area == pytest.approx(21, rel=0.1)


@FOOTPRINTS
@pytest.mark.parametrize("heading", [0.0, 0.7, 2.0])
def test_an_open_rectangle_gets_five_centred_lanes_and_no_wall_pass(heading, is_disc):
    area = affinity.rotate(RECTANGLE, heading, (0, 0), use_radians=True)
    pattern = Pattern(5, 5, is_disc=is_disc)
    layout = plan_survey(make_site(area, 1.0, area.boundary, room=5), pattern)
    assert layout.plan.kinds == ["start", "lane", *["turn", "lane"] * 4]
    assert layout.angle == pytest.approx(heading)
    across = np.sort(layout.plan.points[::2] @ [-math.sin(heading), math.cos(heading)])
    assert across == pytest.approx([2.1, 6.3, 10.5, 14.7, 18.9])
    assert share(seen(layout.plan, pattern), area) == pytest.approx(1)


def test_edge_lanes_lie_on_an_open_boundary():
    site = make_site(RECTANGLE, 1.0, RECTANGLE.boundary)
    plan = plan_survey(site, Pattern(7, 7, 0.0, "edge")).plan
    assert np.sort(plan.points[::2, 1]) == pytest.approx([0, 7, 14, 21], abs=1e-3)


@FOOTPRINTS
@pytest.mark.parametrize("seed", range(12))
def test_random_areas_are_covered_by_a_short_route(seed, is_disc):
    area = random_area(seed)
    layout = check(area, 1.0, Pattern(5, 4, is_disc=is_disc))
    assert track(layout.round_trip).length <= 1.35 * area.area / 4


@FOOTPRINTS
@pytest.mark.parametrize(("seed", "standoff"), list(enumerate([0, 0.3, 1, 2, 3, 4], start=100)))
def test_random_areas_are_covered_without_overlap_at_any_standoff(seed, standoff, is_disc):
    # A line footprint cannot sweep the fan beyond a corner of the water.
    least = 0.99 if is_disc or standoff < 2 else 0.97
    check(random_area(seed), standoff, Pattern(5, 5, is_disc=is_disc), least)


@FOOTPRINTS
def test_the_prediction_is_what_the_track_covers(is_disc):
    pattern = Pattern(5, 7, is_disc=is_disc)
    plan = plan_survey(make_site(BASIN, 1.0), pattern).plan
    assert (swept_area(plan, pattern) ^ seen(plan, pattern)).area < 0.002 * BASIN.area
    assert share(seen(plan, pattern), BASIN) < 0.9, "lanes set wide apart are not filled in"


def test_the_prediction_loses_no_swath_where_they_share_edges():
    pattern = Pattern(6, 6, is_disc=False)
    plan = plan_survey(make_site(random_area(1025), 1.0), pattern).plan
    middles = shapely.centroid(lanes(plan))
    assert shapely.intersects(swept_area(plan, pattern), middles).all()


def test_two_passes_see_every_place_twice():
    pattern = Pattern(6, 5, is_disc=False, passes=2)
    site = make_site(BASIN, 1.0)
    plan = plan_survey(site, pattern).plan
    places = shapely.points(np.random.default_rng(0).uniform((0, 0), (60, 40), (20_000, 2)))
    places = places[shapely.contains(BASIN, places)]
    swaths = shapely.buffer(lanes(plan), 3, cap_style="flat")
    place, _ = shapely.STRtree(swaths).query(places, "within")
    assert np.mean(np.bincount(place, minlength=len(places)) >= 2) >= 0.985
    assert share(swept_area(plan, pattern), BASIN) >= 0.985
    once = plan_survey(site, pattern._replace(passes=1)).plan
    assert share(swept_area(once, pattern), BASIN) < 0.5


def test_a_nadir_gap_is_covered_only_by_close_lanes():
    site = make_site(RECTANGLE, 1.0, RECTANGLE.boundary, room=10)
    wide, close = (Pattern(12, spacing, 0.0, is_disc=False, blind=1.0) for spacing in (11, 4.5))
    left = RECTANGLE - swept_area(plan_survey(site, wide).plan, wide)
    assert left.area == pytest.approx(2 * 2 * 40)
    assert share(swept_area(plan_survey(site, close).plan, close), RECTANGLE) >= 0.995


def test_cross_lines_run_at_right_angles():
    site = make_site(RECTANGLE, 1.0, RECTANGLE.boundary, room=5)
    plan = plan_survey(site, Pattern(5, 5, 0.0, cross_spacing=10)).plan
    west, south, east, north = shapely.bounds(lanes(plan)[5:]).T
    assert np.sort(west) == pytest.approx([5, 15, 25, 35])
    assert east == pytest.approx(west)
    assert north - south == pytest.approx([21] * 4)


def test_separate_waters_are_surveyed_by_launch_point_or_else_by_size():
    large = shapely.box(50, 0, 100, 40)
    area = RECTANGLE | large
    site = make_site(area, 1.0)
    assert share(plan_survey(site, Pattern(5, 5)).reachable, large) == pytest.approx(1)
    assert RECTANGLE.covers(plan_survey(site, Pattern(5, 5, launch=(5, 5))).reachable)
    joined = plan_survey(make_site(area, 1.0, area.boundary), Pattern(5, 5))
    assert share(seen(joined.plan, Pattern(5, 5)), area) >= 0.995


def test_the_route_ends_near_its_launch_point():
    area = shapely.box(0, 0, 100, 50)
    site = make_site(area, 1.0, area.boundary, room=5)
    plan = plan_survey(site, Pattern(5, 5, 0.0, launch=(100, 50))).plan
    back = plan_transit(site, tuple(plan.points[-1]), (100, 50))
    assert track(plan).length + track(back).length < 1100


def test_plans_repeat_exactly_and_work_far_from_the_origin():
    area = affinity.translate(random_area(5), 5e5, 5e6)
    first, second = (check(area, 1.0, Pattern(5, 4, is_disc=False)).plan for _ in range(2))
    assert np.array_equal(first.points, second.points)


@pytest.mark.parametrize(
    ("standoff", "pattern", "message"),
    [
        (1.0, Pattern(5, 5, launch=(30, 10)), r"launch point \(30.00, 10.00\) is 6 m outside"),
        (20.0, Pattern(5, 5), "no water left"),
        (1.0, Pattern(0.001, 0.001), "more than 5000"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_the_reason(standoff, pattern, message):
    with pytest.raises(ValueError, match=message):
        plan_survey(make_site(BASIN, standoff), pattern)


def test_water_behind_a_wall_is_not_reachable():
    site = make_site(RECTANGLE | shapely.box(42, 0, 60, 21), 1.0)
    assert plan_survey(site, Pattern(20, 10)).reachable.equals(RECTANGLE)
