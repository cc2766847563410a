"""The simulated sensors, wired straight to the Kalman filter as the direct loop has them."""

import math

from rov_common.compiled import large_law
from rov_common.frames import Motion
from rov_guidance.navigation.estimator import (
    Estimator,
    EstimatorState,
    estimate,
    take,
)
from rov_guidance.navigation.suite import FIRST_CHANNEL
from rov_sim.sensors.sensors import Sensors


@large_law
def estimate_from_readings(
    sensors: Sensors, estimator: Estimator, state: EstimatorState, cycle: int
) -> tuple[EstimatorState, Motion, float]:
    """File the readings that arrived in this cycle, and estimate the motion and altitude (m)."""
    for sensor in range(len(sensors.streams)):
        first, end = FIRST_CHANNEL[sensor], FIRST_CHANNEL[sensor + 1]
        if math.isfinite(sensors.arrived[first]):
            sampled = cycle - sensors.suite.delay[sensor]
            take(estimator, state.cycle, sampled, sensors.arrived, first, end)
    return estimate(estimator, state, cycle)
