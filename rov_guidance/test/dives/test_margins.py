"""Default speeds and standoffs, shoals, and the check, against closed forms."""

import numpy as np
import pytest
import shapely

from rov_guidance.dives.check import check_route
from rov_guidance.dives.hazards import swept
from rov_guidance.guidance.survey import Survey
from rov_guidance.guidance.tasks import plan_task
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup

BASIN = "area.boundary=[[0,0],[60,0],[60,30],[0,30]]"
PILE = "area.holes=[[[29,14],[31,14],[31,16],[29,16]]]"
HULL = np.hypot(0.46, 0.58) / 2


def setup(*overrides):
    keys = ["vehicle=bluerov2_heavy", "cruise_speed=", "lane_spacing=", *overrides]
    return Setup(SurveySettings.load("basic", keys))


def chart(height):
    """A half-metre grid round the basin, as an override."""
    x, y = np.meshgrid(np.arange(-19.75, 80, 0.5), np.arange(49.75, -20, -0.5))
    head = "ncols 200\nnrows 140\nxllcorner -20\nyllcorner -20\ncellsize 0.5"
    np.savetxt("bed.asc", height(x, y), "%.3f", header=head, comments="")
    return "seabed.file=bed.asc"


def tide(*heights):
    rows = [f"['2027-06-01 {hour:02}:00', {h}, 0, 0]" for hour, h in enumerate(heights)]
    return f"tide={{zone: UTC, rows: [{', '.join(rows)}]}}"


def causes(stages, *route):
    found = check_route(stages.job.hazards, stages.plan, np.array(route, float), 0.0)
    return [danger.cause for danger in found]


def test_the_default_speed_leaves_no_gap_between_pings():
    keys = "sonar={type: multibeam, ping_rate: 5}", "swath_width=", "target_altitude=3"
    footprint = 3 * np.radians(1)
    assert 0.85 < setup(*keys).tuning.cruise_speed / (5 * footprint) < 0.95


def test_a_ping_rate_is_never_rounded_up():
    assert setup("sonar={type: multibeam, ping_rate: 20}").mission.cycles_per_ping == 3


def test_the_default_speed_gives_way_to_the_current():
    still = setup("vehicle=three_thruster").tuning
    flowing = setup("vehicle=three_thruster", "current.speed=0.3").tuning
    assert flowing.cruise_speed + 0.3 <= 0.7 * still.capability.level_speed
    assert flowing.cruise_speed == pytest.approx(still.cruise_speed - 0.3, abs=0.02)


def test_the_default_speed_slows_for_a_slope_that_it_could_not_otherwise_follow():
    keys = BASIN, "target_altitude=2", "seabed={depth: -40, slope_deg: 35}"
    fast, default = setup(*keys, "cruise_speed=0.55"), setup(*keys)
    assert (fast.job.hazards.shoals() & fast.job.area).area > 500
    assert not default.job.hazards.shoals()
    assert (
        default.tuning.cruise_speed * np.tan(np.radians(35)) < default.tuning.capability.climb_rate
    )


@pytest.mark.parametrize("standoff", ["", "1.6"])
def test_a_route_on_dead_reckoning_clears_the_walls_at_three_degrees_of_compass_bias(standoff):
    stages = setup(BASIN, PILE, "navigation={}", "launch=[2, 2]", f"standoff={standoff}")
    route = stages.job.plan.points
    assert not stages.job.dangers
    for degrees in (-3, -1.5, 1.5, 3):
        flown = shapely.affinity.rotate(shapely.LineString(route), degrees, (2, 2))
        assert flown.distance(stages.site.walls) > HULL + 0.6


def test_a_standoff_too_small_for_the_drift_is_a_danger_and_stops_arming():
    stages = setup(BASIN, "navigation={}", "launch=[2, 2]", "standoff=1.2", "standoff_growth=0")
    assert [danger.cause for danger in stages.job.dangers] == ["wall"]
    assert "not safe" in Survey(stages).obstacle()


def test_with_nothing_to_bound_its_drift_no_route_among_walls_is_safe():
    assert setup(BASIN, "navigation.dvl.rate=0").job.dangers[0].cause == "navigation"


def test_the_sweep_of_a_wall_holds_each_of_its_positions():
    wall = shapely.LineString([(-30, 4), (50, 4), (50, 40)])
    shape = swept([wall], (0.0, 0.0), 0.1)
    for angle in np.linspace(-0.1, 0.1, 11):
        assert shape.buffer(0.01).covers(shapely.affinity.rotate(wall, angle, (0, 0), True))
    assert shape.distance(shapely.Point(0, 0)) == pytest.approx(4, abs=0.02)


def test_a_shoal_is_as_wide_as_it_is_at_the_lowest_tide_of_the_dive():
    cone = chart(lambda x, y: np.maximum(-4 - np.hypot(x - 30, y - 15) / 4, -12))
    level, falling = setup(BASIN, cone), setup(BASIN, cone, tide(0, -1, -1), "cruise_speed=0.1")
    for stages, fall in ((level, 0), (falling, 1)):
        radius = 4 * (1 + fall + 0.19 + 0.5)
        nearest = shapely.LineString(stages.job.plan.points).distance(shapely.Point(30, 15))
        assert radius + HULL < nearest < radius + 4
        assert not stages.job.dangers


def test_at_an_altitude_a_low_rock_is_flown_over_and_a_cliff_is_not():
    def bed(x, y):
        return -12 + 1.0 * (np.hypot(x - 15, y - 15) < 2) + 6.0 * (x > 50)

    stages = setup(BASIN, chart(bed), "target_altitude=3", "cruise_speed=0.5")
    shoals = stages.job.hazards.shoals()
    assert shoals.covers(shapely.box(48, 0, 49.5, 30))
    assert not shoals.intersects(shapely.box(0, 0, 35, 30))
    assert stages.job.left_out["bed"].covers(shapely.box(57, 5, 59, 25))


def test_the_check_names_each_danger():
    rock = chart(lambda x, y: np.where(np.hypot(x - 45, y - 15) < 2, -4.0, -12.0))
    stages = setup(BASIN, PILE, rock, "launch=[5, 15]", "tether.length=40")
    assert causes(stages, (5, 15), (20, 20), (5, 15)) == []
    assert causes(stages, (5, 15), (20, 29.8), (5, 15)) == ["wall"]
    assert causes(stages, (5, 15), (30, 10), (33, 15), (30, 20), (5, 15))[0] == "tether"
    assert causes(stages, (5, 15), (30, 10), (45, 15), (30, 10), (5, 15)) == ["bed", "tether"]


def test_a_goal_is_refused_once_a_pilot_has_taken_the_tether_round_a_pile():
    stages, goal = setup(BASIN, PILE, "launch=[5, 15]"), shapely.box(40, 5, 55, 25)
    there = np.array([[5.0, 15.0], [30, 10], [35, 15]])
    assert "lane" in plan_task(stages, goal, there, 0.0).layout.plan.kinds
    circled = np.vstack([there, [[30, 20], [25, 15], [30, 10], [35, 15], [30, 20], [25, 15]]])
    with pytest.raises(ValueError, match="tether"):
        plan_task(stages, goal, circled, 0.0)


@pytest.mark.parametrize(
    ("key", "cause"), [("battery.capacity_wh=10", "Wh"), ("tether.length=45", "too short")]
)
def test_a_goal_is_refused_if_the_battery_or_the_tether_will_not_do(key, cause):
    stages, here = setup(BASIN, "launch=[5, 15]", key), np.array([[5.0, 15.0]])
    assert plan_task(stages, shapely.box(2, 10, 12, 20), here, 0.0, charge=1.0)
    with pytest.raises(ValueError, match=cause):
        plan_task(stages, shapely.box(20, 2, 58, 28), here, 0.0, charge=1.0)
