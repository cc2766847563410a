import json
from functools import reduce
from operator import getitem

import pytest

from rov_common import InputError
from rov_common.mission import KEY_TREE, MissionBase
from rov_guidance.dives.equipment import BatterySettings, TetherSettings
from rov_guidance.site.current import Current, Gusts
from rov_sim.mission import Mission
from rov_sim.plant.faults import Fault
from rov_sim.scenario import Scenario


def test_the_shared_list_of_keys_is_the_schemas():
    tree = json.loads(KEY_TREE.read_text())
    assert Mission.model_fields.keys() == {*tree, *MissionBase.model_fields}
    sections = {"current": Current, "current.gusts": Gusts, "faults": Fault}
    sections |= {"tether": TetherSettings, "battery": BatterySettings}
    for name, schema in sections.items():
        assert reduce(getitem, name.split("."), tree).keys() == schema.model_fields.keys()


def test_a_run_too_long_to_record_is_refused():
    with pytest.raises(InputError, match=r"takes 695 hours, and the limit is 55"):
        Scenario.load("basic", ["area_width=2e4", "area_height=992", "grid_resolution=5"]).flyable()


def test_a_mission_of_two_lines_is_saved_with_no_value_missing(tmp_path):
    (tmp_path / "m.yaml").write_text("Area_Width: 30\narea_height: 1e1\ncontroller:\n")
    assert "nan" not in Scenario.load(tmp_path / "m.yaml").flyable().resolved.to_yaml()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("current.gusts.sped=1", r"current\.gusts\.sped: "),
        ("current=[0,1,0]", "current: should hold keys and values"),
        ("current.velocity=[0,1]", "current.velocity: too few values"),
        ("current.velocity=[0,1,0,0]", "current.velocity: too many values"),
        ("timestep=0.015", "timestep: .* whole number of steps"),
        ("current.direction_deg=90", "current.speed: required"),
        ("current.profile=[[5, 1]]", "current.profile: .*negative"),
    ],
)
def test_bad_input_names_key_and_cause(override, message):
    with pytest.raises(InputError, match=message):
        Mission.load("basic", [override])


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("timestep=1e-4", "timestep: the dive takes .* physics steps"),
        ("sonar={type: multibeam, beams: 2048, ping_rate: 50}", "sonar.beams: .* rays"),
    ],
    ids=["steps", "rays"],
)
def test_a_mission_past_a_limit_is_refused(override, cause):
    with pytest.raises(InputError, match=cause):
        Scenario.load("basic", ["cruise_speed=0.004", override]).flyable()


def test_a_key_that_is_set_is_not_overruled_by_the_file(tmp_path):
    (tmp_path / "m.yaml").write_text(
        "area_width: 9\narea_height: 9\ntarget_altitude: 2\ncurrent: {speed: 0.1}\nlane_spacing: 1"
    )
    changes = ["target_depth=-7", "current.velocity=[0.5,0,0]", "overlap=0.5"]
    mission = Scenario.load(tmp_path / "m.yaml", changes).resolved
    assert (mission.target_depth, mission.current.steady) == (-7, (0.5, 0, 0))
    assert mission.lane_spacing == 5
