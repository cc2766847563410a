"""What the vehicle believes in the direct loop: its sensors, wired straight to its estimator."""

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
from rov_sim.plant.engine import Engine
from rov_sim.sensors.sensors import Sensors, measure


@large_law
def believe(
    sensors: Sensors,
    estimator: Estimator,
    state: EstimatorState,
    engine: Engine,
    cycle: int,
    truth: Motion,
) -> tuple[EstimatorState, Motion, float]:
    """The estimated motion and altitude."""
    measure(sensors, engine, cycle, truth)
    for sensor in range(len(sensors.streams)):
        first, end = FIRST_CHANNEL[sensor], FIRST_CHANNEL[sensor + 1]
        if math.isfinite(sensors.arrived[first]):
            sampled = cycle - sensors.suite.delay[sensor]
            take(estimator, state.cycle, sampled, sensors.arrived, first, end)
    return estimate(estimator, state, cycle)
