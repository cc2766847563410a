import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_common import InputError
from rov_common.outcome import Outcome
from rov_sim.cycle import SteppedCycle
from rov_sim.scenario import Scenario
from rov_sim.simulation import Simulation

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]


def load(*overrides):
    return Scenario.load("basic", overrides)


@pytest.mark.parametrize("known", [True, False])
def test_a_thruster_dies_on_time_and_recovers(known):
    fault = f"faults=[{{at: 20, until: 40, thruster: front_left, known: {known}}}]"
    simulation = Simulation(load(*BLUEROV, "cruise_speed=0.3", fault))
    simulation.advance(30), simulation.advance(30)
    assert simulation._allocator.health[1] == (0 if known else 1)
    while not simulation.done:
        simulation.advance()
    result = simulation.result()
    time, thrust = result.column("time_s"), result.column("thrust_front_left_n")
    assert thrust[(time > 10) & (time <= 20)].min() > 3
    assert np.abs(thrust[(time > 22) & (time <= 40)]).max() < 1e-3
    assert thrust[(time > 45) & (time < 60)].min() > 3
    assert result.summary.outcome is Outcome.COMPLETED
    assert (result.summary.cross_track_peak_m < 0.03) == known


def test_a_weak_thruster_that_no_one_knows_of_gives_a_share_of_what_it_is_asked():
    scenario = load(*BLUEROV, "faults=[{at: 0, thruster: front_left, health: 0.4}]")
    plant = SteppedCycle(scenario, 0, scenario.timeout).plant
    plant.advance(np.full(8, 10.0), 150)
    assert_allclose(plant.thrusters.thrust[:3], [10, 4, 10], rtol=1e-4)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("faults=[{at: 1, thruster: front_lft}]", "faults.0.thruster: .*mean 'front_left'"),
        ("faults=[{at: 1, sensor: dvl}]", "faults.0.sensor: .*add navigation.dvl"),
        ("faults=[{at: 1}]", "either a thruster or a sensor"),
        ("faults=[{at: 5, until: 2, thruster: front_left}]", "faults.0.until"),
    ],
)
def test_a_bad_key_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load(*BLUEROV, override)
