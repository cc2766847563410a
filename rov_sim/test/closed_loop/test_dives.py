"""Whole dives with a tether among walls, on one battery or on several."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely

from rov_common import InputError
from rov_guidance.site.frame import LocalFrame
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.output.run_folder import start_run, write_run
from rov_sim.scenario import Scenario
from rov_sim.simulation import Simulation

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5", "lane_spacing=", "swath_width=6"]
BASIN = "area.boundary=[[0,0],[32,0],[32,24],[0,24]]"
PILE = "area.holes=[[[15,11],[17,11],[17,13],[15,13]]]"
PIER = "area.boundary=[[0,0],[10,0],[10,30],[13,30],[13,0],[24,0],[24,38],[0,38]]"
SMALL_BATTERY = ["launch=[2,2]", "battery.capacity_wh=28", "requirements.battery_reserve=0.25"]


def load(*overrides):
    return Mission.load("basic", [*BLUEROV, *overrides])


def turns_round(result, place):
    angles = np.unwrap(np.angle((result.track[:, 1:3] - place) @ [1, 1j]))
    return round((angles[-1] - angles[0]) / (2 * np.pi))


def failures(summary):
    return [each.name for each in summary.requirements if not each.passed]


def circling(*overrides):
    """Piloted once round the pile, and then left to finish its survey."""
    sim = Simulation(load(BASIN, PILE, "launch=[8,12]", *overrides))
    for angle in np.linspace(0, 2 * np.pi, 400):
        sim.cycle.plant.data.qpos[:2] = 16 - 8 * np.cos(angle), 12 + 8 * np.sin(angle)
        sim.step(wrench=np.zeros(6))
    while not sim.done:
        sim.advance()
    return sim.result()


def test_the_tether_comes_home_free_of_a_pile_even_after_infill():
    keys = "sonar={type: multibeam, ping_rate: 25}", "target_altitude=2", "swath_width="
    needs = "requirements.coverage=0.9995", "tether.length=80"
    result = fly(load(BASIN, PILE, "launch=[2,2]", *keys, *needs))
    assert result.summary.outcome == "completed"
    assert "infill" in result.plan.kinds
    assert turns_round(result, (16, 12)) == 0
    assert result.column("tether_length_m")[-1] < 0.5


def test_a_dive_that_ends_with_the_tether_round_a_pile_is_fouled():
    result = circling("tether.length=200")
    assert (result.summary.outcome, result.summary.passed) == ("tether_fouled", False)
    there_round_and_back = 2 * np.hypot(7, 1) + 6
    assert result.column("tether_length_m")[-1] == pytest.approx(
        1.1 * there_round_and_back, abs=0.1
    )


def test_only_an_untethered_vehicle_may_circle_a_pile():
    assert circling().summary.outcome == "tether_fouled"
    assert circling("untethered=true").summary.outcome == "completed"


@pytest.mark.parametrize("anchor", ["[5,3,0]", "[5,-2,0]"], ids=["afloat", "ashore"])
def test_the_tether_is_paid_out_round_a_pier(anchor):
    result = fly(load(PIER, "launch=[5,3]", f"tether={{length: 100, anchor: {anchor}}}"))
    x, y, z = result.track[:, 1:4].T
    behind = (x > 13) & (y < 28)
    to_the_end = np.hypot(5, 27) if anchor == "[5,3,0]" else 2 + np.hypot(5, 30)
    taut = np.hypot(to_the_end + 3 + np.hypot(x - 13, y - 30), z)[behind]
    assert result.summary.passed
    assert result.column("tether_length_m")[behind] == pytest.approx(1.1 * taut, abs=0.05)


def test_a_tether_too_short_for_the_way_round_a_pier_fails_by_name():
    summary = fly(
        load(PIER, "launch=[5,3]", "tether.length=55", "requirements.tether_reserve=5")
    ).summary
    assert (summary.outcome, failures(summary)) == ("completed", ["tether"])
    assert 5 <= summary.tether_reserve_m < 10
    assert summary.left_out_m2["tether"] == pytest.approx((1 - summary.coverage) * 822, rel=0.1)


def test_it_turns_for_home_with_the_reserve_and_the_way_back_left():
    result = fly(load(BASIN, PILE, *SMALL_BATTERY))
    summary = result.summary
    assert (summary.outcome, failures(summary)) == ("battery_reserve", ["battery"])
    assert 0.25 <= summary.battery_left < 0.35
    assert result.track[-1, 1:4] == pytest.approx([2, 2, -0.19], abs=0.15)
    assert turns_round(result, (16, 12)) == 0


@pytest.fixture(scope="module")
def several():
    falling = (
        "tide={zone: UTC, rows: [['2027-06-01 00:00', 2, 0, 0], ['2027-06-01 02:00', 0, 0, 0]]}"
    )
    keys = BASIN, PILE, *SMALL_BATTERY, "dives=auto", "seabed.depth=-6", "target_altitude=2"
    return fly(load(*keys, falling, "requirements.coverage=0.99"))


def test_several_dives_each_keep_the_reserve_and_are_scored_together(several):
    summary, numbers = several.summary, several.column("dive")
    assert summary.passed
    assert len(summary.dives) == numbers.max() > 1
    assert min(dive.battery_left for dive in summary.dives) == summary.battery_left >= 0.25
    last = summary.dives[-1]
    assert last.start_s + last.duration_s == pytest.approx(several.column("time_s")[-1])
    steps = np.hypot(*np.diff(several.track[:, 1:3], axis=0).T)[np.diff(numbers) == 0]
    assert summary.distance_m == pytest.approx(steps.sum(), rel=0.01)


def test_each_dive_is_on_its_own_tide(several):
    first, second = several.summary.dives[:2]
    assert second.start_s == pytest.approx(first.duration_s + 600, rel=0.05)
    rows = several.track[several.column("dive") == 2]
    time, z = rows[len(rows) // 2, [0, 3]]
    tide = 2 - time / 3600
    assert z == pytest.approx(-6 - tide + 2, abs=0.05)


def test_a_fault_keeps_the_jobs_clock(several):
    at = several.summary.dives[1].start_s + 30
    result = fly(several.mission.replace(faults=[{"at": at, "thruster": "front_left"}]))
    time, thrust = result.column("time_s"), result.column("thrust_front_left_n")
    assert abs(thrust[(time > at - 10) & (time < at)]).max() > 1
    assert abs(thrust[time > at + 2]).max() < 0.01


def test_no_dive_flies_infill_that_the_whole_job_does_not_need():
    sonar = "sonar={type: sidescan, range: 8, ping_rate: 25, beam_width_deg: 2}", "swath_width="
    keys = BASIN, PILE, *SMALL_BATTERY, "dives=auto", "target_altitude=2", "seabed.depth=-5"
    result = fly(load(*keys, *sonar, "requirements.coverage=0.95"))
    assert result.summary.passed
    assert len(result.summary.dives) > 1
    assert "infill" not in result.plan.kinds


def test_one_dive_can_be_flown_alone_and_the_nodes_ask_which(several):
    alone = fly(several.mission.replace(dive=2)).summary
    assert alone.passed
    assert alone.distance_m == pytest.approx(several.summary.dives[1].distance_m, rel=0.02)
    assert alone.area_m2 < several.summary.area_m2
    with pytest.raises(InputError, match="dive: the nodes fly one dive at a time"):
        Scenario(several.mission).only_dive()


def test_a_run_of_several_dives_flies_again_from_its_folder(several):
    write_run(
        folder := start_run(Path("run"), "", several.scenario), pickle.loads(pickle.dumps(several))
    )
    assert np.array_equal(fly(Mission.load(folder / "mission.yaml")).track, several.track)


def test_a_job_is_split_to_fit_ardusubs_mission_store():
    keys = "area_width=6", "area_height=200", "swath_width=0.5", "launch=[0,0]", "dives=auto"
    dives = Scenario(load(*keys)).job.dives
    assert len(dives) == 2
    assert all(len(dive.round_trip.points) <= 700 for dive in dives)


@pytest.mark.parametrize("vehicle", ["bluerov2_heavy", "box150", "three_thruster"])
def test_the_estimate_that_splits_a_job_is_close_to_the_flight(vehicle):
    keys = "cruise_speed=", "launch=[0,0]", "current.speed=0.15", "tether.length=100"
    scenario = Scenario(load(f"vehicle={vehicle}", *keys))
    (estimate,), flown = scenario.job.estimates(), fly(scenario).summary
    assert estimate.thrusters == pytest.approx(flown.energy_wh, rel=0.09)
    assert estimate.duration == pytest.approx(flown.duration_s, rel=0.06)


def test_entering_a_keep_out_fails_a_run():
    def degrees(*box):
        corners = shapely.get_coordinates(shapely.box(*box))[:-1]
        return LocalFrame(50, -5).to_geographic(corners)[:, ::-1].tolist()

    survey = {"type": "ComplexItem", "complexItemType": "survey", "polygon": degrees(0, 0, 30, 20)}
    fence = {"polygons": [{"inclusion": False, "polygon": degrees(12, 8, 18, 12)}]}
    Path("area.plan").write_text(
        json.dumps({"fileType": "Plan", "mission": {"items": [survey]}, "geoFence": fence})
    )
    sim = Simulation(load("area={file: area.plan, origin_deg: [50, -5], open_water: true}"))
    data, start = sim.cycle.plant.data, sim.cycle.plant.data.qpos[:2].copy()
    for place in [(11.9, 10)] * 100 + [start]:  # only its bow is inside, for two seconds
        data.qpos[:2] = place
        sim.step()
    while not sim.done:
        sim.advance()
    (verdict,) = sim.result().summary.requirements
    assert (verdict.name, verdict.passed) == ("keep_out", False)
    assert verdict.achieved == pytest.approx(2, abs=0.15)
    assert fly(sim.scenario).summary.passed


def test_tilting_over_30_degrees_fails_a_run_unless_the_mission_allows_it():
    keys = "vehicle=three_thruster", "current.speed=0.4", "current.direction_deg=90"
    summary = fly(load(*keys)).summary
    assert summary.tilt_peak_deg > 30
    assert (summary.outcome, failures(summary)) == ("completed", ["tilt_deg"])
    assert fly(load(*keys, "requirements.tilt_deg=85")).summary.passed


def test_clearance_is_to_the_nearest_ground_in_any_direction():
    summary = fly(
        load("seabed={depth: -15, slope_deg: 20}", "target_altitude=3", "cruise_speed=0.3")
    ).summary
    assert summary.clearance_m == pytest.approx(3 * np.cos(np.radians(20)), abs=0.08)


def test_the_altitude_error_is_from_the_altitude_asked_for():
    summary = fly(load("seabed.depth=-2", "target_altitude=3", "launch=[0,0]")).summary
    assert summary.depth_error_peak_m == pytest.approx(3 - (2 - 0.19), abs=0.1)


@pytest.mark.slow
def test_dead_reckoning_in_a_basin_hits_no_wall_on_any_seed():
    sim = Simulation(
        load("area.boundary=[[0,0],[60,0],[60,30],[0,30]]", "navigation={}", "swath_width=10")
    )
    for seed in range(12):
        sim.reset(seed)
        while not sim.done:
            sim.advance()
        assert sim.survey.outcome == "completed"
