"""Every shipped vehicle, stepped with no controller."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rov_common.io.files import examples
from rov_sim.scenario import Scenario
from rov_sim.simulation import Simulation

pytestmark = pytest.mark.parametrize("name", sorted(examples("vehicles")))


class OpenLoop:
    def __init__(self, name, density=1025):
        keys = ["cruise_speed=", "target_depth=-100", "seabed.depth=-200", "timeout_seconds=500"]
        scenario = Scenario.load("basic", [f"vehicle={name}", f"water_density={density}", *keys])
        self.simulation, self.vehicle = Simulation(scenario), scenario.mission.vehicle
        self.start = self.simulation.reset()
        self.net_buoyancy = 9.81 * (density * self.vehicle.volume - self.vehicle.mass)

    def stick(self, forward=0.0, up=0.0):
        """Thrusts that give a force and ignore its moment, as a pilot's mixer does."""
        return np.linalg.pinv(self.vehicle.thruster_matrix[:3]) @ [forward, 0, up]

    def hold(self, seconds, **command):
        """The last observation, and the peak tilt in degrees."""
        end, seen = self.simulation.time + seconds, []
        while self.simulation.time < end:
            seen.append(self.simulation.step(**command))
        turns = Rotation.from_quat(np.roll([each.orientation for each in seen], -1, axis=1))
        return seen[-1], np.degrees(np.arccos(min(turns.apply([0, 0, 1])[:, 2].min(), 1)))


@pytest.mark.parametrize("density", [1000, 1025])
def test_a_steady_12_newtons_ahead_pitches_it_under_15_degrees(name, density):
    rov = OpenLoop(name, density)
    last, tilt = rov.hold(40, thrust=rov.stick(12))
    assert tilt < 15
    assert 0 < last.velocity[0] < 0.5


def test_half_its_thrust_ahead_does_not_capsize_it_and_it_rights_itself(name):
    rov = OpenLoop(name)
    lower, upper = rov.vehicle.thrust_limits
    unit = rov.stick(1)
    half = 0.5 * min(upper.min(), -lower.max()) / np.abs(unit).max()
    assert rov.hold(30, thrust=half * unit)[1] < 45
    rov.hold(30, thrust=0 * unit)
    assert rov.hold(5, thrust=0 * unit)[1] < 5


def test_left_alone_it_stays_level_and_goes_the_way_of_its_buoyancy(name):
    rov = OpenLoop(name)
    last, tilt = rov.hold(10, thrust=rov.stick())
    assert tilt < 0.1
    assert rov.net_buoyancy > 0
    assert last.position[2] > rov.start.position[2]
    assert last.position[:2] == pytest.approx(rov.start.position[:2], abs=1e-3)


def test_it_dives_and_turns_the_way_that_it_is_pushed(name):
    rov = OpenLoop(name)
    last, tilt = rov.hold(5, thrust=rov.stick(up=-rov.net_buoyancy - rov.vehicle.mass))
    assert last.velocity[2] < -0.05
    assert tilt < 5
    rov.simulation.reset()
    last, tilt = rov.hold(3, wrench=[0, 0, -rov.net_buoyancy, 0, 0, 0.1 * rov.vehicle.mass])
    assert last.spin[2] > 0.1
    assert tilt < 5
