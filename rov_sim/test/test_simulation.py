import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rov_common import InputError, RovError
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.simulation import Simulation

SMALL = ["area_width=6", "area_height=4", "swath_width=3", "lane_spacing=2"]
BAD_DAY = [
    *("area_width=8", "area_height=6", "swath_width=8", "lanes=centred", "launch=[-1,0]"),
    *("vehicle=bluerov2_heavy", "sonar.type=multibeam", "target_altitude=1.5", "seed=7"),
    *("seabed={depth: -3, slope_deg: 3}", "requirements.coverage=1"),
    *("current={speed: 0.1, gusts: {speed: 0.05}}", "tether.length=40", "battery.capacity_wh=30"),
    "navigation={usbl: {dropout: 0.3}}",
    "faults=[{at: 0, thruster: rear_left, health: 0.9, known: true},"
    " {at: 3, until: 6, sensor: dvl}, {at: 9, until: 20, thruster: lift_rear_left, known: true}]",
]


def finish(simulation):
    while not simulation.done:
        simulation.step()
    return simulation.result()


@pytest.mark.parametrize(
    "overrides",
    [[], BAD_DAY, ["timeout_seconds=4.01"], ["current.velocity=[0,0,-2]"]],
    ids=["basic", "bad day", "timeout", "grounded"],
)
def test_stepping_to_the_end_gives_the_track_of_fly(overrides):
    mission = Mission.load("basic", overrides)
    stepped, flown = finish(Simulation(mission)), fly(mission)
    assert_array_equal(stepped.track, flown.track)
    assert stepped.summary == flown.summary


def test_each_step_and_each_advance_by_a_period_is_one_cycle():
    stepped, advanced = Simulation(Mission.load()), Simulation(Mission.load())
    assert stepped.reset().time == 0
    for cycle in range(1, 200):
        advanced.advance(advanced.time + 0.02)
        assert stepped.step().time == advanced.time == pytest.approx(0.02 * cycle)


def test_a_seed_repeats_a_run_and_the_result_records_it():
    simulation = Simulation(Mission.load("basic", BAD_DAY))
    tracks = []
    for seed in (1, 2, 1, None):
        simulation.reset(seed=seed)
        result = finish(simulation)
        tracks.append(result.track)
        assert result.mission.seed == (seed or 7)
    assert_array_equal(tracks[0], tracks[2])
    assert not np.array_equal(tracks[0][:100], tracks[1][:100])
    assert_array_equal(tracks[1], fly(Mission.load("basic", [*BAD_DAY, "seed=2"])).track)
    assert_array_equal(tracks[3], fly(Mission.load("basic", BAD_DAY)).track)


def test_a_result_under_way_neither_changes_the_run_nor_is_changed_by_it():
    simulation = Simulation(Mission.load("basic", SMALL))
    simulation.advance(1.04)
    early = simulation.result()
    assert_array_equal(finish(simulation).track, fly(Mission.load("basic", SMALL)).track)
    assert (early.summary.outcome, early.column("time_s")[-1]) == ("running", 1.04)


def test_a_steady_wrench_gives_the_speed_at_which_drag_balances_it():
    simulation = Simulation(Mission.load("basic", ["heading=1"]))
    hull = simulation.scenario.tuning.capability.hull
    push = hull.drag.quadratic[0] * 0.5**2 + hull.drag.linear[0] * 0.5
    for _ in range(200):
        seen = simulation.step(wrench=[push, 0, hull.weight - hull.buoyancy, 0, 0, 0])
    assert_allclose(seen.velocity, [0.5, 0, 0], atol=0.02)
    assert_allclose(seen.orientation, [np.cos(0.5), 0, 0, np.sin(0.5)], atol=0.02)
    assert seen.position[1] / seen.position[0] == pytest.approx(np.tan(1), rel=0.01)


def test_thrusts_reach_the_thrusters_through_their_lag_and_limits():
    simulation = Simulation(Mission.load("basic", ["vehicle.thrusters.0.lag=0.2"]))
    for _ in range(10):
        simulation.step(thrust=[50.0, 1e6, 0, 0, 0, 0, 0, 0])
    thrust, vehicle = simulation.result().track[-1, 9:], simulation.scenario.mission.vehicle
    assert thrust[0] == pytest.approx(50 * (1 - np.exp(-1)))
    assert 0 < thrust[1] <= vehicle.thrust_limits[1][1]
    assert not thrust[2:].any()


def test_a_controller_of_ones_own_flies_the_survey_from_what_it_sees():
    simulation = Simulation(Mission.load("basic", SMALL))
    seen = simulation.reset(seed=0)
    while not simulation.done:
        w, _, _, z = seen.orientation
        turn = np.angle(np.exp(1j * (seen.setpoint.heading - 2 * np.arctan2(z, w))))
        wanted = seen.setpoint.speed * np.array([np.cos(turn), np.sin(turn), 0])
        force = 1500 * (wanted - seen.velocity)
        force[2] += 1500 * (seen.setpoint.depth - seen.position[2]) - 412
        seen = simulation.step(wrench=[*force, *(np.array([0, 0, 150 * turn]) - 80 * seen.spin)])
    summary = simulation.result().summary
    assert (summary.outcome, summary.coverage) == ("completed", 1)


def test_the_built_in_controller_takes_over_from_a_wrench():
    simulation = Simulation(Mission.load("basic", SMALL))
    for _ in range(50):
        simulation.step(wrench=[0, 300, 0, 0, 0, 20])
    assert finish(simulation).summary.outcome == "completed"


def test_it_sees_the_estimate_and_not_the_truth_and_keeps_what_it_saw():
    simulation = Simulation(Mission.load("basic", ["navigation.depth.bias=0.3"]))
    first = simulation.reset()
    for _ in range(100):
        seen = simulation.step()
    result = simulation.result()
    assert seen.position[2] == result.column("believed_z_m")[-1]
    assert seen.position[2] - result.column("z_m")[-1] == pytest.approx(-0.3, abs=0.03)
    assert first.position[0] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    "given",
    [
        {"wrench": [1, 2, 3]},
        {"wrench": 1.0},
        {"wrench": [np.nan] * 6},
        {"wrench": "ahead"},
        {"thrust": [0] * 6},
        {"thrust": [0] * 7 + [np.inf]},
        {"wrench": [0] * 6, "thrust": [0] * 8},
    ],
)
def test_a_bad_request_is_refused_and_loses_nothing(given):
    simulation = Simulation(Mission.load())
    with pytest.raises(InputError, match=next(iter(given))):
        simulation.step(**given)
    assert simulation.step(wrench=np.zeros(6)).time == 0.02


def test_a_run_that_has_ended_asks_to_be_reset():
    simulation = Simulation(Mission.load("basic", ["timeout_seconds=0.1"]))
    assert finish(simulation).summary.duration_s == 0.1
    with pytest.raises(RovError, match=r"ended as timeout; call reset"):
        simulation.step()
    with pytest.raises(InputError, match="seed"):
        simulation.reset(seed=-1)
    assert (simulation.reset().time, simulation.done) == (0, False)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_copy_that_would_share_the_plant_is_refused(duplicate):
    with pytest.raises(TypeError, match="make another from its scenario"):
        duplicate(Simulation(Mission.load()))
