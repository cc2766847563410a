"""The columns of a run's track, and the scoresheet that it is kept on."""

import math

import numpy as np

from rov_allocation.curves import curves_of
from rov_common.arrays import Array
from rov_sim.scenario import Scenario
from rov_sim.scoring.score import OPTIONAL_COLUMNS, TRACK_COLUMNS, Score, Scoresheet, write_row

_LONGEST_ROW_INTERVAL = 0.1  # s


def _optional_columns(scenario: Scenario) -> list[str]:
    mission = scenario.mission
    has = {"believed": mission.navigation, "tether": mission.tether, "battery": mission.battery}
    return [name for name in OPTIONAL_COLUMNS if has[name.partition("_")[0]]]


def track_columns(scenario: Scenario) -> list[str]:
    """The headings of a mission's track, in order."""
    # The prefix also keeps a thruster's name from reading as a spreadsheet formula.
    thrusts = [f"thrust_{name}_n" for name in scenario.mission.vehicle.thruster_names]
    return [*TRACK_COLUMNS, *thrusts, *_optional_columns(scenario)]


def blank_scoresheet(scenario: Scenario, seconds: float) -> Scoresheet:
    """A scoresheet with empty grids, and room for a track of so many seconds."""
    mission = scenario.mission
    period = mission.control_period
    row_interval = math.floor(_LONGEST_ROW_INTERVAL / period + 1e-9) * mission.period_ns / 1e9
    rows, columns = math.ceil(seconds / row_interval) + 3, len(track_columns(scenario))
    grid = scenario.swath.empty_grid()
    believed = (
        scenario.swath.empty_grid() if mission.navigation else grid._replace(passes=grid.passes[:0])
    )
    return Scoresheet(
        curves=curves_of(mission.vehicle),
        grid=grid,
        # Pages of zeros take no memory until they are written to.
        track=np.zeros((rows, columns)),
        row_interval=row_interval,
        believed_grid=believed,
        optional=np.array([*map(OPTIONAL_COLUMNS.index, _optional_columns(scenario))], np.int64),
        newest=np.zeros(columns - len(TRACK_COLUMNS)),
    )


def track_so_far(sheet: Scoresheet, score: Score) -> Array:
    """The rows kept, and the newest sample in the next free one."""
    if not score.rows or sheet.track[score.rows - 1, 0] == score.time:
        return sheet.track[: score.rows]
    write_row(sheet.track[score.rows], score.time, score.motion, sheet.newest)
    return sheet.track[: score.rows + 1]
