"""The controller, closed round the plant."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_common.frames import NO_WRENCH, level_at, roll_pitch_of, yaw_of
from rov_guidance.control.control import ControlState, control, handed_over
from rov_guidance.guidance.los import Setpoint
from rov_sim.scenario import Scenario

VEHICLES = ["bluerov2_heavy", "box150"]


class ClosedLoop:
    def __init__(self, vehicle, *overrides):
        scenario = Scenario.load("basic", [f"vehicle={vehicle}", "cruise_speed=0.5", *overrides])
        self.plant, self.allocator = scenario.build_plant(), scenario.build_allocator()
        self.controller, self.state = scenario.tuning.controller(), ControlState()
        self.achieved, self.dt = NO_WRENCH, 0.0

    def hold(self, seconds, heading=0.0, speed=0.0, depth=-5.0):
        """The motion at each cycle."""
        setpoint, motions = Setpoint(heading, 0.0, speed, depth), []
        for _ in range(round(seconds / 0.02)):
            motions.append(self.plant.motion)
            self.state, wrench = control(
                self.controller, self.state, motions[-1], setpoint, self.achieved, self.dt
            )
            thrust, *_, self.achieved = self.allocator.command(wrench)
            self.dt = 0.02
            self.plant.advance(thrust, 2)
        return motions


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize(
    ("speed", "tolerance"), [(0.5, 0.02), (0.0, 1.5)], ids=["under way", "in the dead band"]
)
def test_from_179_to_minus_179_degrees_it_turns_two(vehicle, speed, tolerance):
    loop = ClosedLoop(vehicle)
    loop.plant.data.qpos[3:] = level_at(np.radians(179))
    motions = loop.hold(15, heading=np.radians(-179), speed=speed)
    yaw = np.degrees(np.unwrap([yaw_of(motion.orientation) for motion in motions]))
    assert yaw[-1] == pytest.approx(181, abs=tolerance)
    assert 178.9 < yaw.min() < yaw.max() < 182.5


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("unreachable", [3.0, 0.3, -7.0, -50.0])
def test_a_minute_at_an_unreachable_depth_winds_nothing_up(vehicle, unreachable):
    loop = ClosedLoop(vehicle, "target_depth=-3", "seabed.depth=-6")
    loop.hold(60, depth=unreachable)
    z = np.array([motion.position[2] for motion in loop.hold(30, depth=-3.0)])
    towards = (z - z[0]) * np.sign(-3 - z[0])
    assert towards[50] > 0.1
    assert towards.max() - abs(-3 - z[0]) < 0.2
    assert z[-1] == pytest.approx(-3, abs=0.01)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_a_minute_at_an_unreachable_speed_winds_nothing_up(vehicle):
    loop = ClosedLoop(vehicle)
    flat_out = loop.hold(60, speed=5.0)[-1]
    assert flat_out.position[2] == pytest.approx(-5, abs=0.02)
    speed = np.array([motion.velocity[0] for motion in loop.hold(10, speed=0.3)])
    assert_allclose(speed[50:], 0.3, atol=0.06)


@pytest.mark.parametrize(("vehicle", "tolerance"), [("bluerov2_heavy", 0.005), ("box150", 0.04)])
def test_it_estimates_the_current_that_it_was_never_told(vehicle, tolerance):
    loop = ClosedLoop(vehicle, "current.velocity=[-0.1,0.25,0.05]")
    last = loop.hold(40, speed=0.5)[-1]
    assert_allclose(loop.state.estimate.current, [-0.1, 0.25, 0.05], atol=tolerance)
    assert_allclose(last.velocity, [0.5, 0, 0], atol=2e-3)


def test_it_levels_a_hull_that_is_out_of_trim():
    loop = ClosedLoop("bluerov2_heavy", "vehicle.centre_of_buoyancy=[0.01,-0.01,-0.01]")
    assert_allclose(roll_pitch_of(loop.hold(15, speed=0.5)[-1].orientation), 0, atol=1e-3)


def test_a_force_lost_in_the_dead_band_does_not_freeze_the_integral():
    loop = ClosedLoop("box150")
    loop.hold(5)
    stalling = loop.controller.gains.speed_kp * 0.1 + 799 * 0.1**2 - 3
    loop.state = loop.state._replace(integral=(-stalling, 0.0, 0.0))
    assert loop.hold(30, speed=0.1)[-1].velocity[0] == pytest.approx(0.1, abs=0.01)


def test_given_limits_are_kept():
    loop = ClosedLoop("bluerov2_heavy", "controller={max_force: 20, max_yaw_rate: 0.2}")
    assert max(motion.spin[2] for motion in loop.hold(20, heading=3.0)) < 0.22
    speed = loop.hold(10, heading=3.0, speed=0.8)[-1].velocity[0]
    assert 13.7 * speed + 141 * speed**2 == pytest.approx(20, rel=0.01)


def test_new_gains_take_over_without_a_kick():
    loop = ClosedLoop("bluerov2_heavy")
    setpoint = Setpoint(heading=0.3, speed=0.5, depth=-5.2)
    loop.hold(0.3, heading=0.3, speed=0.5, depth=-5.2)
    old, motion = loop.controller, loop.plant.motion
    gains = old.gains
    halved = {key: getattr(gains, key) / 2 for key in ("speed_kp", "depth_kp", "heading_kp")}
    new = old._replace(gains=gains._replace(**halved))

    def wrench(controller, state, dt=0.0):
        return np.ravel(control(controller, state, motion, setpoint, loop.achieved, dt)[1])

    state = handed_over(old, new, loop.state, motion, setpoint)
    assert np.abs(wrench(new, loop.state) - wrench(old, loop.state)).max() > 5
    assert_allclose(wrench(new, state), wrench(old, loop.state), atol=1e-9)
    assert_allclose(wrench(new, state, 0.5), wrench(new, loop.state, 0.5), atol=1e-9)
