"""Flying on the Kalman filter, with simulated sensors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.transform import Rotation

from rov_common.outcome import Outcome
from rov_guidance.navigation import suite
from rov_guidance.navigation.estimator import estimate, fill_covariances, take
from rov_sim.direct import fly
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions
from rov_sim.simulation import Simulation

BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.5"]
ONE_LANE = ["area_width=100", "area_height=2", "lanes=centred"]


def load(*overrides):
    return Scenario.load("basic", overrides)


def believed(result):
    return np.column_stack([result.column(f"believed_{axis}_m") for axis in "xyz"])


def fly_to(simulation, time):
    """The error of the estimate, and its covariance: position, attitude, velocity and spin."""
    while simulation.time < time - 1e-6:
        simulation.advance(time + 1e-6)
    estimator, state, truth = (
        simulation.observers.estimator,
        simulation.state,
        simulation.cycle.plant.motion,
    )
    motion = estimate(estimator, state.totals.estimate, state.now.cycle)[1]
    true_turn, turn = (Rotation.from_quat(np.roll(m.orientation, -1)) for m in (truth, motion))
    error = np.r_[
        np.subtract(truth.position, motion.position),
        (true_turn * turn.inv()).as_rotvec(),
        np.subtract(truth.velocity, motion.velocity),
    ]
    pose, twist = np.empty((2, 6, 6))
    fill_covariances(estimator, state.now.cycle, motion, pose, twist)
    return error, [pose[:3, :3], pose[3:, 3:], twist[:3, :3]]


@pytest.mark.parametrize("vehicle", [[], BLUEROV], ids=["box150", "bluerov2_heavy"])
def test_a_degree_of_compass_bias_drifts_a_metre_and_three_quarters_in_a_hundred(vehicle):
    exact_dvl = "navigation={compass: {bias_deg: 1}, dvl: {bias: [0, 0, 0], noise: 0.002}}"
    result = fly(load(*vehicle, *ONE_LANE, "swath_width=2.4", exact_dvl))
    assert believed(result)[-1, 1] == pytest.approx(1, abs=0.02)
    assert result.column("cross_track_m")[-1] == pytest.approx(1.75, abs=0.06)
    assert result.summary.position_error_peak_m == pytest.approx(1.75, abs=0.06)
    assert result.summary.coverage_believed == 1
    assert result.summary.coverage == pytest.approx(0.66, abs=0.03)  # a triangle is missed


def test_infill_is_planned_from_belief_and_judged_by_the_truth():
    drifting = [*ONE_LANE, "swath_width=2.4", "navigation.compass.bias_deg=1"]
    result = fly(load(*drifting, "requirements.coverage=0.95"))
    assert "infill" not in result.plan.kinds
    assert result.summary.outcome is Outcome.COMPLETED
    assert not result.summary.passed

    gappy = fly(load("navigation={}", "swath_width=6", "requirements.coverage=0.95")).summary
    assert gappy.coverage_before_infill == pytest.approx(0.75, abs=0.03)
    assert gappy.coverage_believed >= 0.95


def test_fixes_find_the_bias_of_the_compass():
    simulation = Simulation(
        load(*ONE_LANE, "navigation={compass: {bias_deg: 3}, usbl: {bias: [0, 0]}}")
    )
    simulation.advance(90)
    states = simulation.observers.estimator.states
    bias = states[simulation.state.now.cycle % len(states), suite.YAW - suite.ALTITUDE]
    assert np.degrees(bias) == pytest.approx(-3, abs=0.2)
    assert simulation.result().summary.position_error_peak_m < 0.6


@pytest.mark.slow
@pytest.mark.parametrize(
    "navigation",
    [
        "{}",
        "{usbl: {delay: 2, dropout: 0.3}, dvl: {delay: 0.8, dropout: 0.2}, compass: {delay: 0.1}}",
    ],
    ids=["dead reckoning", "late and lossy"],
)
def test_over_a_hundred_seeds_the_errors_are_consistent_with_the_covariance(navigation):
    simulation, scores = Simulation(load(f"navigation={navigation}", "current.speed=0.2")), []
    for seed in range(100):
        simulation.reset(seed)
        for time in (10, 45, 70):  # on a lane, just past a corner, and on the way back
            error, blocks = fly_to(simulation, time)
            parts = zip(error.reshape(3, 3), blocks, strict=True)
            scores.append([part @ np.linalg.solve(block, part) for part, block in parts])
    mean = np.reshape(scores, (100, 3, 3)).mean(axis=0)
    low, high = stats.chi2.interval(0.999, 300)
    assert low / 100 < mean.min() <= mean.max() < high / 100


def test_without_bottom_lock_samples_are_skipped_and_the_covariance_grows():
    outage = "faults=[{at: 20, until: 30, sensor: dvl}]"
    simulation = Simulation(load(*BLUEROV, "navigation={}", outage))
    (_, locked), (error, lost), (_, regained) = (fly_to(simulation, time) for time in (20, 30, 35))
    assert lost[2][0, 0] > 20 * locked[2][0, 0]
    assert lost[0][0, 0] > 20 * locked[0][0, 0]
    assert regained[2][0, 0] < 2 * locked[2][0, 0]
    assert abs(error[6]) < 3 * np.sqrt(lost[2][0, 0])
    assert_allclose(simulation.result().column("speed_m_s")[100:300], 0.5, atol=0.15)


def test_a_dvl_that_gives_zeros_for_no_lock_is_not_believed():
    simulation = Simulation(load("navigation={}", "faults=[{at: 20, sensor: dvl}]"))
    simulation.advance(20)
    while simulation.time < 23:
        state = simulation.state
        zeros = np.zeros(suite.CHANNELS, np.float32)
        take(
            simulation.observers.estimator,
            state.totals.estimate.cycle,
            state.now.cycle,
            zeros,
            suite.VELOCITY,
            14,
        )
        simulation.advance(simulation.time + 0.2)
    assert simulation.cycle.plant.motion.velocity[0] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("chart", [True, False], ids=["charted", "altimeter alone"])
@pytest.mark.parametrize("vehicle", [[], BLUEROV], ids=["box150", "bluerov2_heavy"])
def test_a_late_altimeter_holds_two_metres_over_a_ten_degree_slope(vehicle, chart):
    slope = "seabed={depth: -12, slope_deg: 10}", "target_altitude=2"
    result = fly(load(*vehicle, *slope, f"navigation={{chart: {chart}, dvl: {{delay: 0.8}}}}"))
    bed = -12 - np.tan(np.radians(10)) * (result.column("x_m") - 20)
    assert result.summary.outcome is Outcome.COMPLETED
    assert_allclose(result.column("z_m") - bed, 2, atol=0.3)


@pytest.mark.parametrize(
    "navigation",
    [
        "{imu: {rate: 10, delay: 0.04, dropout: 0.1}, depth: {rate: 2, delay: 0.3}}",
        "{dvl: {rate: 0}, usbl: {rate: 2, noise: 0.1}}",
        "{imu: {gyro_noise: 0, accel_noise: 0}, depth: {noise: 0}, compass: {noise_deg: 0},"
        " dvl: {noise: 0, delay: 0}}",
    ],
    ids=["slow IMU", "no DVL", "no noise"],
)
def test_other_suites_complete_a_survey(navigation):
    summary = fly(load(*BLUEROV, f"navigation={navigation}", "heading=3.14")).summary
    assert summary.outcome is Outcome.COMPLETED
    assert summary.position_error_peak_m < 2


def test_fixes_that_are_very_late_only_help():
    alone, late = (
        fly(load(*BLUEROV, f"navigation={keys}")).summary for keys in ("{}", "{usbl: {delay: 10}}")
    )
    assert late.position_error_peak_m < alone.position_error_peak_m / 2
    assert late.depth_error_peak_m < alone.depth_error_peak_m + 0.01


def test_a_dvl_that_is_out_of_range_is_named_and_the_bed_goes_on_past_the_chart():
    scenario = load(*BLUEROV, "navigation={}", "seabed.depth=-60")
    assert any("The DVL has no lock" in text for text in cautions(scenario))
    adrift = fly(load(*BLUEROV, "seabed={depth: -60, slope_deg: 1}", "current.velocity=[4,0,-2]"))
    assert adrift.summary.outcome is Outcome.GROUNDED
    assert adrift.column("x_m")[-1] > adrift.scenario.site.chart.bounds[2]
    assert adrift.summary.clearance_m == pytest.approx(0.19, abs=0.05)


def test_when_fixes_stop_the_place_grows_unsure():
    keys = "navigation={usbl: {}, dvl: {bias_sd: 0.02}}"
    kept, lost = (
        fly_to(Simulation(load(keys, faults)), 38)[1][0][1, 1]
        for faults in ("faults=[]", "faults=[{at: 5, sensor: usbl}]")
    )
    assert lost > 10 * kept
