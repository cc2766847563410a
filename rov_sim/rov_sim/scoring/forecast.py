"""The one verdict on a plan: the geometric check, and a flight of just what would be exported."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import shapely

from rov_common.outcome import Outcome
from rov_guidance.dives.check import Danger
from rov_guidance.planner import swept_area
from rov_guidance.site.geometry import length
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions
from rov_sim.scoring.result import DiveSummary, Result
from rov_sim.scoring.verdict import Verdict, on_left_out, percent
from rov_sim.simulation import Simulation

_POOR_COVERAGE = 0.95
_ESTIMATE_ERROR = 0.02  # of the area, that a sonar may see beyond the estimate, as on its turns


@dataclass(frozen=True)
class Forecast:
    """What a plan is expected to come to."""

    passed: bool | None  # None if nothing is known against a route that is too long to fly
    dangers: list[Danger]  # any of which withholds the `.plan`
    requirements: list[Verdict]
    warnings: list[str]
    dives: list[DiveSummary]
    figures: dict[str, Any]  # the rest of its summary.json
    result: Result | None  # None if it is too long to fly, and the figures are estimates


def forecast(scenario: Scenario, show_progress: Callable[[float], None]) -> Forecast:
    """Check a scenario's dives, and fly them with no infill unless they are too long."""
    dangers = list(scenario.job.dangers)
    found = (
        _estimated(scenario, dangers)
        if scenario.is_too_long
        else _flown(scenario, dangers, show_progress)
    )
    share = found.figures["coverage"]
    is_whole = not found.result or found.result.summary.outcome is Outcome.COMPLETED
    if share < _POOR_COVERAGE and is_whole:
        found.warnings.append(f"These lanes cover only {percent(share)} of the area.")
    return found


def _flown(
    scenario: Scenario, dangers: list[Danger], show_progress: Callable[[float], None]
) -> Forecast:
    simulation, whole = Simulation(scenario, infill=False), sum(scenario.job.durations)
    while not simulation.done:
        simulation.advance()
        show_progress(min(simulation.time / whole, 1.0))
    result = simulation.result()
    summary, checked = result.summary, {danger.sentence for danger in dangers}
    if summary.outcome is not Outcome.COMPLETED:
        dangers.append(
            Danger(summary.outcome, f"Its rehearsal ends as {summary.outcome}. {summary.message}")
        )
    for verdict in summary.requirements:
        if verdict.is_danger and verdict.name != "route":
            dangers.append(
                Danger(verdict.name, f"Its rehearsal fails: {str(verdict).removeprefix('FAIL: ')}.")
            )
    warnings = [text for text in summary.warnings if text not in checked]
    passed = summary.passed and not dangers
    return Forecast(
        passed, dangers, summary.requirements, warnings, summary.dives, asdict(summary), result
    )


def _estimated(scenario: Scenario, dangers: list[Danger]) -> Forecast:
    """For an ideal track over a level bed."""
    scenario.check_tide()
    job, battery = scenario.job, scenario.mission.battery
    able, current = scenario.tuning.capability, math.hypot(*scenario.mean_current[:2])
    if current >= able.top_speed or scenario.tuning.cruise_speed + current > able.level_speed:
        dangers.append(
            Danger("current", f"It cannot fly level into a current of {current:.2f} m/s.")
        )
    # What the sonar reaches, which a swath_width given for planning need not be.
    seen = scenario.plan.pattern._replace(swath=2 * scenario.swath.reach)
    swept = shapely.union_all([swept_area(dive.round_trip, seen) for dive in job.dives]) & job.area
    share = min(swept.area / job.area.area, 1.0)
    # Ground that cannot be flown over may not be seen from beside it, so none is counted on.
    left_out = {cause: float(shape.area) for cause, shape in job.left_out.items() if shape}
    unseen = shapely.union_all([*job.left_out.values()]) or shapely.Polygon()
    verdicts = on_left_out(scenario, (swept - unseen).area / job.area.area, left_out)
    warnings = [text for text in cautions(scenario) if text not in {d.sentence for d in dangers}]
    if (required := scenario.mission.requirements.coverage) and share < required:
        if share < required - _ESTIMATE_ERROR:
            verdicts.insert(0, Verdict.on("coverage", required, share))
        else:
            warnings.append(
                f"The estimated coverage is just short of the {percent(required)} required."
            )
    dives = []
    for dive, used in zip(job.dives, job.estimates(), strict=True):
        drawn = float(used.drawn[-1])
        left = max(battery.charge - drawn / battery.capacity_wh, 0.0) if battery else None
        metres = length(dive.round_trip.points)
        dives.append(
            DiveSummary(dive.launch, dive.start, metres, used.duration, used.thrusters, left)
        )
        if drawn > job.endurance.usable:
            spare = f"the battery has {job.endurance.usable:,.0f} Wh to spare"
            dangers.append(Danger("battery", f"A dive takes about {drawn:,.0f} Wh, and {spare}."))
    figures = {
        "coverage": share,
        "coverage_of_reachable": min((swept & job.reachable).area / job.reachable.area, 1.0),
        "area_m2": job.area.area,
        "unreachable_m2": job.unreachable_area,
        "left_out_m2": left_out,
        "duration_s": sum(dive.duration_s for dive in dives),
        "energy_wh": sum(dive.energy_wh for dive in dives),
    }
    return Forecast(
        False if dangers or verdicts else None, dangers, verdicts, warnings, dives, figures, None
    )
