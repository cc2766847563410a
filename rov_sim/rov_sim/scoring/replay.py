"""The ground that recorded dives saw, by the same sonar and coverage laws as a simulated one."""

from collections.abc import Iterable

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.frames import Motion, to_body, turned
from rov_common.vectors import ZERO
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.sweep import Sweep, cover, finish
from rov_sim.plant.engine import Engine
from rov_sim.plant.walls import Walls
from rov_sim.scenario import Scenario
from rov_sim.scoring.coverage import GroundCoverage
from rov_sim.sensors.sonar import Fan, fan_of, ping

_TURN_WINDOW = 2.0  # s over which the rate of turn is taken, as a compass is noisy


@law
def _replay(engine: Engine, walls: Walls, fan: Fan, grid: Grid, sweep: Sweep, rows: Array) -> Sweep:
    """Each row is a position, roll, pitch, yaw and the rate of turn."""
    for row in rows:
        orientation = turned((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, row[5]), 1.0)
        orientation = turned(turned(orientation, (0.0, row[4], 0.0), 1.0), (row[3], 0.0, 0.0), 1.0)
        spin = to_body(orientation, (0.0, 0.0, row[6]))
        motion = Motion((row[0], row[1], row[2]), orientation, ZERO, spin)
        if len(fan.soundings) > 0:
            ping(engine, walls, fan, motion)
        sweep = cover(grid, sweep, motion, fan.soundings)
    finish(grid, sweep)
    return sweep


def _rows(scenario: Scenario, stretch: Array) -> Array:
    """For `_replay`: at its pings, or at its fixes if the sonar makes none."""
    at = time = stretch[:, 0]
    if rate := scenario.mission.sonar_model.ping_rate:
        at = np.arange(time[0], time[-1] + 1e-9, 1 / rate)
    before, after = (np.interp(at + way * _TURN_WINDOW / 2, time, stretch[:, 6]) for way in (-1, 1))
    columns = [np.interp(at, time, column) for column in stretch[:, 1:].T]
    return np.column_stack([*columns, (after - before) / _TURN_WINDOW])


def replay(scenario: Scenario, stretches: Iterable[Array]) -> GroundCoverage:
    """The ground seen along stretches of track, each with rows of time, position and attitude."""
    plant, fan = scenario.build_plant(), fan_of(scenario.mission.sonar_model)
    grid, sweep = scenario.swath.empty_grid(), Sweep()
    for stretch in stretches:
        sweep = _replay(plant.engine, plant.walls, fan, grid, sweep, _rows(scenario, stretch))
        sweep = sweep.after_a_gap(grid)
    return GroundCoverage(scenario, grid, sweep)
