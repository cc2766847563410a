import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from rov_guidance.navigation import suite
from rov_sim.scenario import Scenario
from rov_sim.sensors.sensors import measure, new_sensors


def load(*overrides):
    return Scenario.load("basic", overrides)


def readings(*overrides, cycles):
    scenario = load(*overrides)
    mission = scenario.mission
    plant, sensors = scenario.build_plant(), new_sensors(mission.navigation, 0.02, mission.seed)
    rows = []
    for cycle in range(cycles):
        measure(sensors, plant.engine, cycle, plant.motion._replace(position=(cycle, 0.0, -5.0)))
        rows.append(sensors.arrived.copy())
    return np.array(rows)


def test_a_sensor_has_its_rate_noise_bias_delay_and_dropout():
    usbl = "navigation.usbl={rate: 10, noise: 0.5, bias: [0, 2], delay: 0.26, dropout: 0.25}"
    fixes = readings(usbl, cycles=20_000)[:, suite.FIX : suite.FIX + 2]
    came = np.flatnonzero(np.isfinite(fixes[:, 0]))
    assert set(came % 5) == {13 % 5}
    assert came[0] >= 13
    assert len(came) / 4000 == pytest.approx(0.75, abs=0.02)
    assert (came - fixes[came, 0]).mean() == pytest.approx(13, abs=0.03)
    assert stats.kstest(fixes[came, 1], "norm", (2, 0.5)).pvalue > 0.01


def test_at_rest_the_sensors_read_gravity_depth_heading_and_altitude():
    keys = "navigation={depth: {bias: 0.3}, compass: {bias_deg: 2}, imu: {accel_bias: [0,0,0]}}"
    mean = np.nanmean(readings(keys, "heading=1", cycles=3000)[:, [3, 4, 5, 6, 7, 13]], axis=0)
    assert_allclose(mean, [0, 0, 9.81, -5.3, 1 - np.radians(2), 5.2], atol=0.003)


def test_each_sensor_has_a_stream_of_its_own():
    alone, with_more = (
        readings(keys, cycles=100)
        for keys in ("navigation={}", "navigation={usbl: {dropout: 0.5}}")
    )
    assert np.array_equal(alone[:, : suite.FIX], with_more[:, : suite.FIX], equal_nan=True)
