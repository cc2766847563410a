"""A pilot's sticks, closed round the plant."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_common.frames import NO_WRENCH, yaw_of
from rov_guidance.control.control import ControlState, control
from rov_guidance.guidance.teleop import Sticks, Teleop
from rov_sim.scenario import Scenario


class Driven:
    def __init__(self, vehicle):
        scenario = Scenario.load(
            "basic", [f"vehicle={vehicle}", "cruise_speed=", "seabed.depth=-40"]
        )
        self.plant, self.allocator = scenario.build_plant(), scenario.build_allocator()
        self.pilot, self.controller = Teleop(scenario), scenario.tuning.controller()
        self.state, self.achieved = ControlState(), NO_WRENCH

    def drive(self, seconds, **sticks):
        for _ in range(round(seconds / 0.02)):
            motion = self.plant.motion
            setpoint = self.pilot.follow(Sticks(**sticks), motion, 0.02)
            self.state, wrench = control(
                self.controller, self.state, motion, setpoint, self.achieved, 0.02
            )
            thrust, *_, self.achieved = self.allocator.command(wrench)
            self.plant.advance(thrust, 2)
        return self.plant.motion


@pytest.mark.parametrize("vehicle", ["box150", "bluerov2_heavy", "three_thruster"])
def test_it_follows_the_sticks_and_then_holds_depth_and_heading(vehicle):
    rov = Driven(vehicle)
    moving = rov.drive(8, forward=0.3, up=-0.1)
    assert_allclose(moving.velocity, [0.3, 0, -0.1], atol=0.03)
    rov.drive(4, turn=0.2)
    # So slow a turn needs less than a T200's least thrust, and so the rate ripples.
    rates = [rov.drive(0.1, turn=0.2).spin[2] for _ in range(10)]
    assert np.mean(rates) == pytest.approx(0.2, abs=0.02)
    assert rov.drive(6, forward=-0.2).velocity[0] == pytest.approx(-0.2, abs=0.03)
    held = rov.drive(20)
    assert held.position[2] == pytest.approx(-5.8, abs=0.06)
    assert yaw_of(held.orientation) == pytest.approx(1.0, abs=0.04)
    assert np.linalg.norm(held.velocity) < 0.02


def test_it_goes_sideways_without_turning():
    motion = Driven("bluerov2_heavy").drive(6, left=0.25)
    assert_allclose([*motion.velocity, yaw_of(motion.orientation)], [0, 0.25, 0, 0], atol=0.02)


def test_a_stick_held_against_the_surface_winds_nothing_up():
    rov = Driven("bluerov2_heavy")
    assert rov.drive(40, up=100.0).position[2] == pytest.approx(-0.19, abs=0.03)
    assert rov.drive(3, up=-0.2).position[2] == pytest.approx(-0.79, abs=0.1)
