"""Lines over gaps, judged by shapely alone."""

import numpy as np
import pytest
import shapely

from rov_guidance.planner import Pattern, make_site, plan_infill

AREA = shapely.box(0, 0, 80, 60) - shapely.box(35, 0, 45, 30)
SITE = make_site(AREA, 1.0)
DISC, LINE = Pattern(6, 5), Pattern(6, 5, is_disc=False)
SIDE_SCAN = Pattern(12, 5, is_disc=False, blind=1.0)


def infill_lines(plan):
    ends = [index for index, kind in enumerate(plan.kinds) if kind == "infill"]
    return [shapely.LineString(plan.points[index - 1 : index + 1]) for index in ends]


def unseen(gaps, plan, pattern):
    lines, cap = infill_lines(plan), "round" if pattern.is_disc else "flat"
    swaths = shapely.buffer(lines, pattern.swath / 2, cap_style=cap)
    nadirs = shapely.buffer(lines, pattern.blind, cap_style="flat")
    return shapely.union_all(gaps) - shapely.union_all(shapely.difference(swaths, nadirs))


@pytest.mark.parametrize("pattern", [DISC, LINE, SIDE_SCAN], ids=["disc", "line", "side-scan"])
def test_hundreds_of_cells_a_sliver_and_a_patch_are_all_seen(pattern):
    corners = np.random.default_rng(0).integers((0, 0), (160, 120), (300, 2)) / 2
    cells = shapely.box(*corners.T, *(corners + 0.5).T)
    shapes = [*cells, shapely.box(5, 50, 70, 50.5), shapely.box(50, 5, 75, 28)]
    gaps = [gap for gap in shapely.get_parts(shapely.union_all(shapes) & AREA) if gap.area]
    plan = plan_infill(SITE, pattern, gaps, (0.7, 10), 0.0)
    assert tuple(plan.points[0]) == (0.7, 10)
    assert set(plan.kinds) == {"start", "transit", "infill"}
    assert SITE.allowed.covers(shapely.LineString(plan.points[1:]))
    assert unseen(gaps, plan, pattern).area < 0.1


def test_a_sliver_gets_one_line_with_a_run_in():
    plan = plan_infill(SITE, LINE, [shapely.box(10, 50, 60, 50.5)], (5, 40), 0.0)
    [line] = infill_lines(plan)
    assert line.bounds == pytest.approx((7, 50.25, 63, 50.25))


def test_a_wide_patch_is_flown_in_few_lines():
    patch = shapely.box(5, 35, 65, 55)
    plan = plan_infill(SITE, LINE, [patch], (5, 30), 0.0)
    assert len(infill_lines(plan)) == 4
    assert unseen([patch], plan, LINE).area < 1e-6


def test_a_side_scan_passes_beside_a_gap():
    gap = shapely.box(10, 49, 60, 51)
    [line] = infill_lines(plan_infill(SITE, SIDE_SCAN, [gap], (5, 40), 0.0))
    assert line.distance(gap) >= SIDE_SCAN.blind


def test_gaps_out_of_reach_get_no_plan():
    site = make_site(AREA, 5.0)
    assert plan_infill(site, LINE, [shapely.box(10, 0, 20, 1.5)], (10, 10), 0.0) is None
    assert plan_infill(site, LINE, [], (10, 10), 0.0) is None
