"""Routes among piles, judged by winding numbers and by shapely alone."""

import itertools

import numpy as np
import pytest
import shapely

from rov_guidance.planner import Pattern, make_site, plan_infill, plan_survey, swept_area
from rov_guidance.planner.annealing import anneal

FOOTPRINTS = pytest.mark.parametrize("is_disc", [True, False], ids=["disc", "line"])


def basin(seed, count=5):
    random = np.random.default_rng(seed)
    piles = random.uniform((6, 6), (64, 49), (count, 2))
    shape = shapely.box(0, 0, 70, 55) - shapely.multipoints(piles).buffer(0.4, quad_segs=1)
    return shape, piles


def word(route, piles):
    """The rays north from the piles that a closed route crosses, less those that it undoes."""
    letters = []
    for a, b in itertools.pairwise(route):
        met = np.flatnonzero((a[0] < piles[:, 0]) != (b[0] < piles[:, 0]))
        shares = (piles[met, 0] - a[0]) / (b[0] - a[0] or 1)
        for share, pile in sorted(zip(shares, met, strict=True)):
            if a[1] + share * (b[1] - a[1]) > piles[pile, 1]:
                letter = int(np.sign(b[0] - a[0]) * (pile + 1))
                letters = letters[:-1] if letters[-1:] == [-letter] else [*letters, letter]
    return letters


@FOOTPRINTS
@pytest.mark.parametrize("seed", range(6))
def test_the_tether_comes_home_free_on_a_short_route(seed, is_disc):
    area, piles = basin(seed)
    opening = shapely.LineString([(70, 0), (70, 55)]) if seed % 2 else None
    pattern = Pattern(6.25, 5, is_disc=is_disc, launch=(2, 2 + 8 * seed), run_in=1.0 - is_disc)
    layout = plan_survey(make_site(area, 1.0, opening, room=6), pattern)
    route = layout.round_trip.points
    assert route[0].tolist() == route[-1].tolist()
    assert word(route, piles) == []
    assert shapely.LineString(route).length <= 1.35 * area.area / 5
    assert (swept_area(layout.plan, pattern) & area).area >= 0.99 * area.area


def test_with_no_launch_it_comes_back_to_its_start_and_untethered_it_need_not():
    area, piles = basin(0, count=30)
    site = make_site(area, 1.0)
    tethered = plan_survey(site, Pattern(6, 5)).round_trip.points
    assert tethered[0].tolist() == tethered[-1].tolist()
    assert word(tethered, piles) == []
    free = plan_survey(site, Pattern(6, 5, launch=(2, 2), untethered=True)).round_trip.points
    assert word(free, piles) != []
    assert shapely.LineString(free).length < shapely.LineString(tethered).length


def test_a_field_of_piles_is_ordered_in_windows_and_stays_free():
    rows = 10.0 * np.stack(np.meshgrid(range(1, 11), range(1, 11)), -1).reshape(-1, 2)
    piles = rows + np.random.default_rng(0).uniform(-3, 3, rows.shape)
    area = shapely.box(0, 0, 110, 110) - shapely.multipoints(piles).buffer(0.3, quad_segs=1)
    site, pattern = make_site(area, 1.0), Pattern(6, 5, 0.0, launch=(2, 2))
    layout = plan_survey(site, pattern)
    assert word(layout.round_trip.points, piles) == []
    assert site.allowed.covers(shapely.LineString(layout.round_trip.points))
    assert (swept_area(layout.plan, pattern) & area).area >= 0.99 * area.area


def test_infill_in_the_surveys_workspace_keeps_the_tether_free():
    area, piles = basin(3)
    site, pattern = make_site(area, 1.0), Pattern(6, 5, is_disc=False, launch=(2, 2))
    layout = plan_survey(site, pattern)
    gaps = [shapely.Point(pile + side).buffer(0.5) for pile in piles for side in (-2, 2)]
    end = tuple(layout.plan.points[-1])
    infill = plan_infill(site, pattern, gaps, end, layout.angle, layout.workspace)
    route = np.vstack([layout.plan.points, layout.workspace.with_way_home(infill).points])
    assert infill.kinds.count("infill") >= 5
    assert word(route, piles) == []


@FOOTPRINTS
def test_a_short_tether_leaves_out_what_lies_round_the_pier(is_disc):
    area = shapely.box(0, 0, 40, 40) - shapely.box(18, 0, 22, 30)
    pattern = Pattern(5, 4, is_disc=is_disc, launch=(10, 5), tether_reach=40)
    layout = plan_survey(make_site(area, 1.0), pattern)
    behind = [point for point in layout.plan.points if point[0] > 22 and point[1] < 30]
    round_the_end = np.hypot(8, 25) + 4 + np.hypot(*(np.array(behind) - (22, 30)).T)
    assert 36 < round_the_end.max() <= 40
    assert layout.beyond_tether.covers(shapely.box(25, 3, 37, 15))
    assert not layout.beyond_tether.intersects(shapely.box(0, 0, 18, 40))


@pytest.mark.parametrize("seed", range(4))
def test_every_line_runs_with_the_lanes_or_along_a_wall_and_none_is_a_stub(seed):
    shape = shapely.Polygon([(0, 0), (70, -8), (85, 30), (55, 60), (5, 52)])
    area = shape & basin(seed)[0].buffer(0) | shape - shapely.box(0, 0, 70, 55)
    layout = plan_survey(make_site(area, 1.0), Pattern(6.25, 5, is_disc=False, run_in=1.0))
    walls = np.diff(shapely.get_coordinates(shape), axis=0) @ [1, 1j]
    ways = np.append(walls / abs(walls), np.exp(1j * layout.angle))
    for line in layout.tracks:
        (step,) = np.diff(line, axis=0) @ [1, 1j]
        assert abs((step / abs(step) / ways).imag).min() < 0.02
        assert abs(step) > 1.2


def test_a_narrow_arm_gets_its_own_lane_angle():
    area = shapely.box(0, 0, 150, 40) | shapely.box(0, 0, 12, 140)
    layout = plan_survey(make_site(area, 1.0, area.boundary, room=5), Pattern(5, 4))
    steps = np.array([line[-1] - line[0] for line in layout.tracks])
    assert len(steps) <= 14
    assert (abs(steps).max(axis=0) > 90).all()


@pytest.mark.parametrize("seed", range(5))
def test_annealing_finds_the_best_tour_of_five_tracks(seed):
    points = np.random.default_rng(seed).uniform(0, 30, (12, 2)) @ [1, 1j]
    costs = abs(points[:, None] - points)
    tours = np.array(
        [
            [
                10,
                *(2 * t + (f ^ end) for t, f in zip(order, flips, strict=True) for end in (0, 1)),
                11,
            ]
            for order in itertools.permutations(range(5))
            for flips in itertools.product((0, 1), repeat=5)
        ]
    )
    found = anneal(costs, tours[0], slack=15.0)
    assert sorted(found) == list(range(12))
    best = costs[tours[:, ::2], tours[:, 1::2]].sum(axis=1).min()
    assert costs[found[::2], found[1::2]].sum() == pytest.approx(best)
