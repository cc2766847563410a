"""Surveys of outlines and over seabeds, in the direct loop."""

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose

from rov_sim.direct import fly
from rov_sim.mission import Mission

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]
BASIN = "area.boundary=[[0,0],[30,0],[30,20],[0,20]]"


def flown(*overrides):
    return fly(Mission.load("basic", [*BLUEROV, *overrides]))


@pytest.fixture(scope="module")
def harbour():
    return fly(Mission.load("harbour"))


def test_the_harbour_passes_with_no_infill(harbour):
    assert (harbour.summary.passed, harbour.summary.warnings) == (True, [])
    assert "infill" not in harbour.plan.kinds


def test_infill_closes_the_gaps_of_the_harbour():
    result = fly(Mission.load("harbour", ["requirements.coverage=0.999"]))
    summary = result.summary
    assert (summary.passed, summary.warnings) == (True, [])
    assert 0.99 < summary.coverage_before_infill < 0.999 <= summary.coverage_of_reachable
    assert "infill" in result.plan.kinds


def test_every_leg_of_the_harbour_keeps_its_standoff(harbour):
    walls = harbour.scenario.site.walls
    assert shapely.LineString(harbour.plan.points).distance(walls) >= 1 - 1e-6
    flown_clearance = shapely.LineString(harbour.track[:, 1:3]).distance(walls)
    assert harbour.summary.clearance_m == pytest.approx(flown_clearance)


def test_the_harbour_dive_starts_and_ends_afloat_and_follows_the_bed_between(harbour):
    mission, positions = harbour.mission, harbour.track[:, 1:4]
    assert_allclose(positions[[0, -1]], [[*mission.launch, -0.19]] * 2, atol=0.11)
    under_way = np.hypot(*(positions[:, :2] - mission.launch).T) > 1
    east = positions[under_way, 0] - harbour.scenario.site.extent.width / 2
    bed = mission.seabed.depth - np.tan(np.radians(mission.seabed.slope_deg)) * east
    assert_allclose(positions[under_way, 2] - bed, mission.target_altitude, atol=0.1)


def test_ground_that_cannot_be_reached_stays_in_the_score():
    neck = "[[0,0],[20,0],[20,9.5],[40,9.5],[40,0],[50,0],[50,20],"
    neck += "[40,20],[40,10.5],[20,10.5],[20,20],[0,20]]"
    summary = flown(
        f"area.boundary={neck}", "swath_width=4", "lane_spacing=3", "requirements.coverage=0.99"
    ).summary
    assert (summary.outcome, summary.passed, summary.area_m2) == ("completed", False, 620)
    assert summary.coverage_of_reachable > 0.995
    assert summary.coverage == pytest.approx(1 - summary.unreachable_m2 / 620, abs=0.01)
    assert 200 < summary.unreachable_m2 < 220
    assert "cannot be reached" in summary.warnings[0]


@pytest.mark.parametrize("sonar", ["disc", "multibeam", "sidescan"])
def test_200_percent_coverage(sonar):
    settings = [
        f"sonar={{type: {sonar}, range: 8, ping_rate: 25}}",
        "swath_width=",
        "lane_spacing=",
        "target_altitude=2",
    ]
    result = flown(BASIN, *settings, "passes=2", "requirements.coverage=0.99")
    assert result.summary.passed
    assert np.mean(result.ground.passes >= 2) >= 0.99


def test_a_current_that_pins_the_vehicle_to_a_wall_is_a_named_outcome():
    result = flown(BASIN, "current.velocity=[0,1.5,0]")
    assert result.summary.outcome == "hit_wall"
    assert 20 - np.hypot(0.23, 0.29) - 0.03 < result.track[-1, 2] < 20 - 0.2


def test_a_level_dive_turns_short_of_a_rising_bed():
    result = flown("seabed={depth: -6, slope_deg: 5, slope_heading_deg: 180}")
    summary = result.summary
    assert (summary.outcome, summary.passed) == ("completed", False)
    half_a_metre_under_the_keel = 20 + (1 - 0.19 - 0.5) / np.tan(np.radians(5))
    assert 4 > half_a_metre_under_the_keel - result.track[:, 1].max() > 0.23
    assert [each.name for each in summary.requirements] == ["bed"]
    assert summary.left_out_m2["bed"] == pytest.approx((1 - summary.coverage) * 640, rel=0.05)


def test_a_run_that_ends_before_it_has_moved_is_still_scored():
    overrides = ["timeout_seconds=5", "current.velocity=[0,0,0]"]
    summary = fly(Mission.load("harbour", overrides)).summary
    assert (summary.outcome, summary.distance_m) == ("timeout", pytest.approx(0, abs=1e-6))
    assert summary.clearance_m == pytest.approx(3)
