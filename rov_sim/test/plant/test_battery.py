import numpy as np
import pytest

from rov_common.outcome import Outcome
from rov_sim.direct import fly
from rov_sim.plant.battery import CURRENT, VOLTAGE
from rov_sim.scenario import Scenario

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]


def load(*overrides):
    return Scenario.load("basic", overrides).flyable()


def test_a_battery_ends_when_its_energy_has_been_drawn():
    battery = "battery={capacity_wh: 20, charge: 0.5, resistance: 0, hotel_load: 100}"
    summary = fly(load(*BLUEROV, battery)).summary
    assert summary.outcome is Outcome.BATTERY_FLAT
    assert summary.energy_wh + 100 * summary.duration_s / 3600 == pytest.approx(10, rel=0.002)
    assert summary.battery_left == 0


@pytest.mark.parametrize(("cells", "newtons"), [(4, 51.4), (3, 39.5)])
def test_the_voltage_limits_the_thrust(cells, newtons):
    """The maker's table gives 51.4 N at 16 V, 36.4 N at 12 V and 44.4 N at 14 V."""
    battery = f"battery={{capacity_wh: 1e4, cells: {cells}, resistance: 0}}"
    plant = load(*BLUEROV, battery).build_plant()
    plant.advance(np.array([100.0, *[0.0] * 7]), 100)
    assert plant.thrusters.thrust[0] == pytest.approx(newtons, rel=0.03)


def test_a_load_sags_the_voltage_by_ohms_law():
    plant = load(*BLUEROV, "battery={capacity_wh: 1e5, resistance: 0.05}").build_plant()
    plant.advance(np.array([100.0] * 4 + [0.0] * 4), 200)
    volts, amperes = plant.battery.state[[VOLTAGE, CURRENT]]
    assert volts == pytest.approx(16.8 - 0.05 * amperes, abs=1e-3)
    assert 12 < volts < 14.5
    assert plant.thrusters.thrust[0] == pytest.approx(
        np.interp(volts, [12, 16], [36.4, 51.4]), 0.04
    )


def test_a_battery_cannot_give_more_than_its_resistance_lets_through():
    summary = fly(load(*BLUEROV, "battery={capacity_wh: 266, resistance: 1}")).summary
    assert (summary.outcome, summary.message[:21]) == ("battery_flat", "The battery could not")
    assert summary.battery_left > 0.99
