"""A mission is frozen data, and its stages are built apart."""

import dataclasses
import pickle

import pytest
from numpy.testing import assert_array_equal
from pydantic import ValidationError

from rov_common import InputError
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

STAGES = ("site", "swath", "plan", "tuning", "route")


@pytest.mark.parametrize(
    "change",
    [
        "mission.lane_spacing = 2",
        "mission.sonar.range = 5",
        "mission.vehicle.mass = 20",
        "mission.vehicle.thrusters[0].lag = 1",
        "mission.navigation.dvl.rate = 0",
        "mission.controller.speed_kp = 1",
        "mission.faults.clear()",
        "mission.area.boundary[0] = (1, 1)",
    ],
)
def test_a_mission_cannot_be_changed(change):
    with pytest.raises((ValidationError, TypeError, AttributeError)) as refusal:
        exec(change, {"mission": Mission.load("harbour_tide")})
    assert any(word in str(refusal.value) for word in ("frozen", "tuple"))


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_cannot_be_changed(stage):
    built = getattr(Scenario(Mission.load()), stage)
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(built, dataclasses.fields(built)[0].name, None)


def test_a_changed_copy_flies_and_records_its_own_plan():
    mission = Mission.load("basic", ["timeout_seconds=1"])
    assert len(fly(mission).plan.points) == 6
    result = fly(mission.replace(lane_spacing=2.0))
    assert (len(result.plan.points), result.mission.lane_spacing) == (18, 2)


def test_loading_reads_no_chart_and_a_later_fault_still_names_file_and_key():
    scenario = Scenario(Mission.load("harbour", ["seabed={file: missing.tif}"]))
    assert scenario.tuning.cruise_speed == 0.5
    with pytest.raises(InputError, match=r"harbour\.yaml with --set: seabed\.file: .*no such file"):
        fly(scenario.mission)


def test_the_grid_and_the_gains_need_no_plan():
    scenario = Scenario(Mission.load("harbour", ["standoff=25"]))
    assert scenario.swath.empty_grid().passes.shape == (240, 400)
    assert scenario.tuning.controller().has_sway
    with pytest.raises(InputError, match=r"standoff|launch"):
        fly(scenario)


def test_the_resolved_mission_derives_nothing_further_and_flies_the_same(tmp_path):
    scenario = Scenario(Mission.load("harbour_tide", ["timeout_seconds=30"]))
    (tmp_path / "saved.yaml").write_text(scenario.resolved.to_yaml())
    saved = Mission.load(tmp_path / "saved.yaml")
    assert saved.to_yaml() == Scenario(saved).resolved.to_yaml() == scenario.resolved.to_yaml()
    assert_array_equal(fly(saved).track, fly(scenario).track)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"timestep": 0.015}, "whole number of steps"), ({"lane_spaceing": 2}, "did you mean")],
)
def test_a_changed_copy_is_checked(change, cause):
    with pytest.raises(InputError, match=cause):
        Mission.load().replace(**change)


def test_a_changed_key_takes_effect_and_the_rest_stay():
    mission = Mission.load("harbour_tide")
    assert mission.replace().to_yaml() == mission.to_yaml()
    level = mission.replace(target_depth=-2)
    assert (level.target_depth, level.target_altitude) == (-2, None)


def test_no_copy_of_a_tide_keeps_the_old_table():
    tide = Mission.load("harbour_tide").tide
    rows = tuple((time, 9.0, 3.0, 0.0) for time, *_ in tide.rows)
    assert tide.start_height < 9
    for copy in (tide.replace(rows=rows), tide.model_copy(update={"rows": rows})):
        assert (copy.start_height, copy.table.values[0, 2]) == (9, 3)


@pytest.mark.parametrize("name", ["basic", "harbour_tide"])
def test_a_result_goes_between_processes_and_shares_no_plan_with_its_scenario(name):
    result = fly(Mission.load(name, ["timeout_seconds=5"]))
    result.plan.points[:] = 0
    copy = pickle.loads(pickle.dumps(result))
    assert copy.summary == result.summary
    assert_array_equal(fly(copy.scenario).track, result.track)
