"""The keys of a survey, and what is derived from them."""

import pytest

from rov_common import InputError
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup

BASIN = "area.boundary=[[0,0],[30,0],[30,20],[0,20]]"


def derived(name, *overrides):
    return Setup(SurveySettings.load(name, overrides)).derived_keys()


@pytest.mark.parametrize(
    ("typo", "message"),
    [
        ("tether.lenght=5", r"tether\.lenght: unknown key; did you mean 'length'"),
        ("faults=[{at: 1}, {untill: 2}]", r"faults\.1\.untill: "),
    ],
)
def test_a_vehicles_nodes_find_a_typo_in_the_simulators_keys(typo, message):
    assert SurveySettings.load("harbour_tide").cruise_speed == 0.45
    with pytest.raises(InputError, match=message):
        SurveySettings.load("basic", [typo])


def test_a_given_gain_stands_and_the_others_derive():
    plain = derived("basic")["controller"].model_dump()
    given = derived("basic", "controller.speed_kp=320")["controller"].model_dump()
    assert None not in plain.values()
    assert given == {**plain, "speed_kp": 320}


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
        ("controller.speed_kq=3", "controller.speed_kq: unknown key; did you mean 'speed_kp'"),
        ("lanes=middle", "lanes: should be 'edge' or 'centred'"),
        ("heading=90", "heading: is in radians.* write 1.5708"),
        ("grid_resolution=0.001", "grid_resolution: .* 640,000,000 cells"),
        ("grid_resolution=0.0008", "grid_resolution: should be"),
        ("lane_spacing=0.001", "lane_spacing: .* 5,000 lanes"),
        ("seabed.depth=-5.1", "seabed.depth: .* not below the keel"),
        ("accept_radius=50", "accept_radius: should be under half of a lane"),
    ],
)
def test_bad_input_names_key_and_cause(override, message):
    with pytest.raises(InputError, match=message):
        derived("basic", override)


def test_a_vehicle_that_cannot_dive_is_refused():
    level = [f"vehicle.thrusters.{i}.direction=[1,0,0]" for i in range(4, 8)]
    with pytest.raises(InputError, match="cannot drive heave"):
        derived("basic", *level)


def test_two_lines_make_a_mission(tmp_path):
    (tmp_path / "m.yaml").write_text("Area_Width: 30\narea_height: 1e1\ncontroller:\n")
    mission, keys = SurveySettings.load(tmp_path / "m.yaml"), derived(tmp_path / "m.yaml")
    assert (mission.area_width, mission.area_height, keys["lane_spacing"]) == (30, 10, 8)
    assert keys["cruise_speed"] == pytest.approx(0.6 * (1500 / 799) ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["area.boundary=[[0,0],[10,10],[10,0],[0,10]]"], r"area: .*5.*5"),
        ([BASIN, "launch=[-5,5]"], "launch: "),
        ([BASIN, "standoff=11"], "standoff: "),
        ([BASIN, "area.open_water=[5]"], "only 4 edges"),
        (["area.file=none.kml"], "none.kml"),
        (["sonar={type: multibeam, range: 2}"], "sonar.range: 2 m sees no ground"),
    ],
    ids=range(6),
)
def test_a_site_that_cannot_be_flown_is_refused(overrides, cause):
    with pytest.raises(InputError, match=cause):
        derived("basic", *overrides)
