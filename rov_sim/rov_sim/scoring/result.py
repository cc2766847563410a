"""What a run comes to: its summary, plan, track and ground."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rov_allocation.curves import curves_of
from rov_common.arrays import Array
from rov_common.outcome import Outcome, RunStatus
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.guidance.legs import build_legs, route_length
from rov_guidance.planner.plan import Plan
from rov_guidance.site.chart import seabed_under
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions
from rov_sim.scoring.coverage import (
    GroundCoverage,
    Verdict,
    coverage_figures,
    least_clearance,
    percent,
)
from rov_sim.scoring.score import (
    CROSS_TRACK,
    OPTIONAL_COLUMNS,
    TIME,
    TRACK_COLUMNS,
    Score,
    Scoresheet,
    write_row,
)
from rov_sim.scoring.tracking import compare_with_plan

_LONGEST_ROW_INTERVAL = 0.1  # s
_DEPTH_TOLERANCE = 0.25  # m
_TILT_TOLERANCE_DEG = 15.0
_SLOW_TOLERANCE = 0.05  # of the duration
_AT_LAUNCH = 0.5  # m; this near, the vehicle may be diving or surfacing


@dataclass(frozen=True)
class Summary:
    """The outcome and figures of a run, under their names in summary.json."""

    outcome: Outcome
    message: str
    passed: bool
    requirements: list[Verdict]
    warnings: list[str]
    coverage: float
    coverage_believed: float
    coverage_of_reachable: float
    coverage_before_infill: float
    area_m2: float
    unreachable_m2: float
    cross_track_rms_m: float
    cross_track_peak_m: float
    depth_error_peak_m: float
    position_error_peak_m: float
    clearance_m: float
    tilt_peak_deg: float
    speed_peak_m_s: float
    distance_m: float
    planned_distance_m: float
    duration_s: float
    energy_wh: float
    battery_left: float | None
    tether_reserve_m: float | None
    tether_tension_peak_n: float | None
    source: str

    def figures(self) -> list[tuple[str, str]]:
        """The main figures, labelled and rounded for people."""
        optional: dict[str, tuple[Callable[[float], str], float | None]] = {
            "Navigation error": ("{:.2f} m at worst".format, self.position_error_peak_m or None),
            "Battery left": (percent, self.battery_left),
            "Tether in reserve": ("{:.1f} m".format, self.tether_reserve_m),
            "Tether tension": ("{:.0f} N at most".format, self.tether_tension_peak_n),
        }
        return [
            *coverage_figures(vars(self)),
            ("Cross-track RMS", f"{self.cross_track_rms_m:.3f} m"),
            ("Cross-track peak", f"{self.cross_track_peak_m:.3f} m"),
            ("Depth error peak", f"{self.depth_error_peak_m:.3f} m"),
            ("Least clearance", f"{self.clearance_m:.2f} m"),
            ("Tilt peak", f"{self.tilt_peak_deg:.1f}°"),
            ("Speed peak", f"{self.speed_peak_m_s:.2f} m/s"),
            ("Distance", f"{self.distance_m:.1f} of {self.planned_distance_m:.1f} m"),
            ("Duration", f"{self.duration_s:.1f} s"),
            ("Energy", f"{self.energy_wh:.1f} Wh"),
            *(
                (label, show(value))
                for label, (show, value) in optional.items()
                if value is not None
            ),
        ]


@dataclass(frozen=True)
class Result:
    """All that a run came to."""

    scenario: Scenario
    mission: Mission  # with every value that was used, derived ones included
    summary: Summary
    plan: Plan
    track: Array  # with the columns of `track_columns`
    ground: GroundCoverage
    believed: CoverageMap | None  # None if navigation is perfect

    def column(self, name: str) -> Array:
        """One column of the track, by its heading in track.csv."""
        return self.track[:, track_columns(self.scenario).index(name)]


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


def summarise(
    scenario: Scenario,
    mission: Mission,
    sheet: Scoresheet,
    score: Score,
    status: RunStatus,
    plan: Plan,
    before_infill: CoverageMap | None,
) -> Result:
    """The result so far of flying `mission`. The run can go on afterwards, unaffected."""
    tuning = scenario.tuning
    track = track_so_far(sheet, score)
    if status.running:
        track = track.copy()  # the run will write over its last row
    points = (plan if len(plan.points) > 1 else scenario.plan.outbound).points
    legs = build_legs(points, scenario.route.pace)
    columns = dict(zip(track_columns(scenario), track.T, strict=True))
    pace = (tuning.cruise_speed, tuning.capability.top_speed, tuning.acceleration)
    slow = compare_with_plan(legs, track, *pace)
    believed, believed_map = track, None
    if mission.navigation:
        believed = track[:, : len(TRACK_COLUMNS)].copy()
        believed[:, 1:4] = np.column_stack([columns[name] for name in OPTIONAL_COLUMNS[:3]])
        believed_map = scenario.swath.coverage_map(sheet.believed_grid, score.believed_sweep)
        slow = compare_with_plan(legs, believed, *pace)  # it brakes where it believes a corner is

    tide, tether = mission.tide, mission.tether
    rise = tide.at(track[:, TIME])[:, 0] - tide.start_height if tide else np.zeros(len(track))
    ground = GroundCoverage(scenario, sheet.grid, score.sweep, before_infill)
    clearance = least_clearance(scenario, track[:, 1:4], rise)
    charge = tension = reserve = None
    if mission.battery:
        charge = float(columns["battery_left"].min(initial=mission.battery.charge))
    if tether:
        tension = float(columns["tether_tension_n"].max(initial=0.0))
        reserve = max(tether.length - float(columns["tether_length_m"].max(initial=0.0)), 0.0)
    verdicts = ground.verdicts(
        clearance=clearance, battery_reserve=charge, tether_reserve=reserve, tether_tension=tension
    )
    depth_error = _depth_error(scenario, track[:, 1:4], believed[:, 1:3], rise)
    tilt = math.degrees(math.acos(max(score.least_upright, -1.0)))
    cross_track = track[:, CROSS_TRACK]
    summary = Summary(
        outcome=status.outcome,
        message=status.message,
        passed=status.outcome is Outcome.COMPLETED and all(each.passed for each in verdicts),
        requirements=verdicts,
        warnings=cautions(scenario) + _shortfalls(scenario, score.time, *slow, depth_error, tilt),
        cross_track_rms_m=math.sqrt(float(np.square(cross_track).sum()) / max(len(track), 1)),
        cross_track_peak_m=float(np.abs(cross_track).max(initial=0.0)),
        depth_error_peak_m=depth_error,
        coverage_believed=(believed_map or ground.map).share,
        position_error_peak_m=float(
            np.hypot(*(believed[:, 1:3] - track[:, 1:3]).T).max(initial=0.0)
        ),
        clearance_m=clearance,
        tilt_peak_deg=tilt,
        speed_peak_m_s=score.speed_peak,
        distance_m=score.sweep.distance,
        planned_distance_m=route_length(legs),
        duration_s=score.time,
        energy_wh=score.energy / 3600,
        battery_left=charge,
        tether_reserve_m=reserve,
        tether_tension_peak_n=tension,
        source="simulated",
        **ground.figures(),
    )
    own_plan = Plan(plan.points.copy(), list(plan.kinds))  # the scenario's is flown again
    return Result(scenario, mission, summary, own_plan, track, ground, believed_map)


def _depth_error(scenario: Scenario, positions: Array, believed: Array, rise: Array) -> float:
    wanted = scenario.site.flying_depth(seabed_under(scenario.site.chart, positions) - rise)
    errors = np.abs(positions[:, 2] - wanted)
    if scenario.mission.launch:
        errors = errors[np.hypot(*(believed - scenario.mission.launch).T) > _AT_LAUNCH]
    return float(errors.max(initial=0.0))


def _shortfalls(
    scenario: Scenario,
    duration: float,
    slow_time: float,
    slow_distance: float,
    depth_error: float,
    tilt: float,
) -> list[str]:
    found = []
    if slow_time > max(_SLOW_TOLERANCE * duration, 1.0):
        found.append(
            f"The vehicle did not hold the cruise_speed of {scenario.tuning.cruise_speed:.3g} m/s:"
            f" for {slow_time:.0f} s it made {slow_distance / slow_time:.2f} m/s."
        )
    if depth_error > _DEPTH_TOLERANCE:
        key = "target_altitude" if scenario.site.target_altitude else "target_depth"
        found.append(
            f"The vehicle did not hold the {key} of {getattr(scenario.site, key):g} m: it strayed"
            f" by up to {depth_error:.2f} m."
        )
    if scenario.mission.tide and duration > scenario.mission.tide.seconds_left:
        found.append("The dive outlasted the tide table, whose last row was then held.")
    if tilt > _TILT_TOLERANCE_DEG:
        found.append(f"The vehicle did not stay level: it tilted by up to {tilt:.0f}°.")
    return found
