import json
from functools import reduce
from operator import getitem

import pytest

from rov_common import InputError
from rov_common.mission import KEY_TREE, MissionBase
from rov_guidance.settings import SurveySettings
from rov_sim.mission import Mission
from rov_sim.plant.battery import BatterySettings
from rov_sim.plant.faults import Fault
from rov_sim.plant.sea import Current, Gusts
from rov_sim.plant.tether import TetherSettings
from rov_sim.scenario import Scenario


def test_the_shared_list_of_keys_is_the_schemas():
    tree = json.loads(KEY_TREE.read_text())
    assert Mission.model_fields.keys() == {*tree, *MissionBase.model_fields}
    sections = {"current": Current, "current.gusts": Gusts, "faults": Fault}
    sections |= {"tether": TetherSettings, "battery": BatterySettings}
    for name, schema in sections.items():
        assert reduce(getitem, name.split("."), tree).keys() == schema.model_fields.keys()


@pytest.mark.parametrize(
    ("typo", "message"),
    [
        ("tether.lenght=5", r"tether\.lenght: unknown key; did you mean 'length'"),
        ("current.gusts.sped=1", r"current\.gusts\.sped: "),
        ("faults=[{at: 1}, {untill: 2}]", r"faults\.1\.untill: "),
    ],
)
def test_a_vehicles_nodes_find_a_typo_in_the_simulators_keys(typo, message):
    assert SurveySettings.load("harbour_tide").cruise_speed == 0.45
    with pytest.raises(InputError, match=message):
        SurveySettings.load("basic", [typo])


def test_two_lines_make_a_mission(tmp_path):
    (tmp_path / "m.yaml").write_text("Area_Width: 30\narea_height: 1e1\ncontroller:\n")
    mission = Scenario.load(tmp_path / "m.yaml").flyable().resolved
    assert (mission.area_width, mission.area_height, mission.lane_spacing) == (30, 10, 8)
    assert mission.cruise_speed == pytest.approx(0.6 * (1500 / 799) ** 0.5, rel=1e-3)
    assert "nan" not in mission.to_yaml()


def test_a_given_gain_stands_and_the_others_derive():
    derived = Scenario.load().resolved
    given = Scenario.load("basic", ["controller.speed_kp=320"]).resolved
    assert given.controller.model_dump() == {**derived.controller.model_dump(), "speed_kp": 320}


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("area_width=-40", "area_width: should be greater than"),
        ("area_height=0", "area_height: should be greater than"),
        ("area_width=", "area_width: required"),
        ("cruise_speed=.nan", "cruise_speed: should be a number"),
        ("cruise_speed=nan", "cruise_speed: should be a finite number"),
        ("cruise_speed=1 m/s", "cruise_speed: should be a number such as 1.5, with no unit"),
        ("origin=[0,inf]", "origin.1: should be a finite number"),
        ("target_depth=5", "target_depth: should be negative"),
        ("target_depth=-0.1", "target_depth: .* break the surface"),
        ("vehicle.volume=0.5", "target_depth: .* cannot hold a depth: it is 3434 N buoyant"),
        ("vehicle.mass=500", "target_depth: .* cannot hold a depth: it is 3021 N heavy"),
        ("lane_spaceing=3", "lane_spaceing: unknown key; did you mean 'lane_spacing'"),
        ("controller.speed_kq=3", "controller.speed_kq: unknown key; did you mean 'speed_kp'"),
        ("depth=-3", "did you mean 'target_depth'"),
        ("lanes=middle", "lanes: should be 'edge' or 'centred'"),
        ("heading=90", "heading: is in radians.* write 1.5708"),
        ("current=[0,1,0]", "current: should hold keys and values"),
        ("current.velocity=[0,1]", "current.velocity: too few values"),
        ("current.velocity=[0,1,0,0]", "current.velocity: too many values"),
        ("grid_resolution=0.001", "grid_resolution: .* 640,000,000 cells"),
        ("grid_resolution=0.0008", "grid_resolution: should be"),
        ("lane_spacing=0.001", "lane_spacing: .* 5,000 lanes"),
        ("timestep=0.015", "timestep: .* whole number of steps"),
        ("seabed.depth=-5.1", "seabed.depth: .* not below the keel"),
        ("vehicle=box", "vehicle: .* did you mean 'box150'"),
        ("accept_radius=50", "accept_radius: should be under half of a lane"),
        ("allocator.method=lp", "allocator.method: should be 'qp' or 'pinv'"),
        ("seed=!!int abc", "invalid literal"),
        ("vehicle=~$hull.yaml", "no such file"),
        ("cruise_speed", "expected KEY=VALUE"),
        ("cruise_speed.top=1", "there is no 'top'"),
    ],
)
def test_bad_input_names_key_and_cause(override, message):
    with pytest.raises(InputError, match=message):
        Scenario.load("basic", [override])


def test_a_run_too_long_to_record_is_refused():
    with pytest.raises(InputError, match=r"takes 695 hours, and the limit is 55"):
        Scenario.load("basic", ["area_width=2e4", "area_height=992", "grid_resolution=5"]).flyable()


def test_a_vehicle_that_cannot_dive_is_refused():
    level = [f"vehicle.thrusters.{i}.direction=[1,0,0]" for i in range(4, 8)]
    with pytest.raises(InputError, match="cannot drive heave"):
        Scenario.load("basic", level)
