import json

import pytest

from rov_sim.cli.plan_command import plan
from rov_sim.direct import fly
from rov_sim.scenario import Scenario

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]


def load(*overrides):
    return Scenario.load("basic", overrides).flyable()


def test_the_plan_foresees_the_tethers_drag_and_a_small_battery(tmp_path):
    keys = [*BLUEROV, "tether={length: 300, anchor: [-100,0,0]}", "current.speed=0.3"]
    plan("basic", [*keys, "battery.capacity_wh=10"], tmp_path / "plan")
    predicted = json.loads((tmp_path / "plan" / "summary.json").read_text())
    assert predicted["energy_wh"] == pytest.approx(fly(load(*keys)).summary.energy_wh, rel=0.1)
    assert "the battery has 10 Wh to spare" in predicted["warnings"][-1]
