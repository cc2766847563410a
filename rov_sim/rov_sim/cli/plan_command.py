"""`rov plan`: the route, and what it should cost and cover, without flying it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rov_common.compiled import announce_compilation
from rov_common.frames import Motion, level_at
from rov_common.interrupt import deferred_interrupts
from rov_common.io.output import write_files
from rov_common.vectors import ZERO
from rov_common.vehicle.hull import loads
from rov_guidance.guidance.legs import route_length
from rov_guidance.planner import swept_area
from rov_guidance.site.current import Current
from rov_sim.cli import terminal
from rov_sim.output.gis import ardusub_remarks, plan_files
from rov_sim.output.plots import draw_route
from rov_sim.output.run_folder import start_run
from rov_sim.output.summary import summary_json
from rov_sim.plant.sea import new_sea
from rov_sim.plant.tether import pull, tether_of
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions
from rov_sim.scoring.coverage import percent

_PLACES = 400
_POOR_COVERAGE = 0.95


def predicted_energy(scenario: Scenario) -> float:
    """The thrusters' energy in Wh, from the power to cruise along the route and to hover."""
    mission, able = scenario.mission, scenario.tuning.capability
    allocator, speed = scenario.build_allocator(), min(scenario.tuning.cruise_speed, able.top_speed)
    legs, current, tether = scenario.route.legs, scenario.mean_current, None
    if mission.tether:
        tether = tether_of(mission.tether, scenario.anchor, mission.water_density)
    sea = new_sea(Current(velocity=current), None, 0.0, 0)

    def power(distance: float, speed: float) -> float:
        leg = legs[np.searchsorted(legs["start"], distance, "right") - 1]
        along = distance - leg["start"]
        place = np.array([[leg["x"] + along * leg["east"], leg["y"] + along * leg["north"]]])
        position = (place[0, 0], place[0, 1], float(scenario.site.depths_along(place)[0]))
        motion = Motion(position, level_at(leg["course"]), (speed, 0.0, 0.0), ZERO)
        load = np.ravel(loads(able.hull, motion, current))
        load += np.ravel(pull(tether, sea, motion)) if tether else 0.0
        return float(allocator.command(-load).power.sum())

    length = route_length(legs)
    distances = (np.arange(_PLACES) + 0.5) * length / _PLACES
    cruising = np.mean([power(distance, speed) for distance in distances.tolist()])
    rest = scenario.route.predicted_duration - length / speed
    return float(cruising * length / speed + power(0.0, 0.0) * rest) / 3600


def _battery_cautions(scenario: Scenario, thrusting: float) -> list[str]:
    if not (battery := scenario.mission.battery):
        return []
    needed = thrusting + battery.hotel_load * scenario.route.predicted_duration / 3600
    usable = battery.capacity_wh * (
        battery.charge - (scenario.mission.requirements.battery_reserve or 0)
    )
    short = f"The dive takes about {needed:,.0f} Wh, and the battery has {usable:,.0f} Wh to spare."
    return [short] if needed > usable else []


def plan(name: str, overrides: Sequence[str], out: Path | None) -> None:
    """Plan a mission, write its folder and print its predicted figures."""
    scenario = Scenario.load(name, overrides)
    announce_compilation(terminal.note)
    route, area, reachable = (
        scenario.plan.round_trip,
        scenario.site.outline.area,
        scenario.plan.layout.reachable,
    )
    # What the sonar reaches, which a swath_width given for planning need not be.
    seen = scenario.plan.pattern._replace(swath=2 * scenario.swath.reach)
    swept = swept_area(route, seen).intersection(area)
    share, warnings = min(swept.area / area.area, 1.0), cautions(scenario)
    if share < _POOR_COVERAGE:
        warnings.append(f"These lanes cover only {percent(share)} of the area.")
    energy = predicted_energy(scenario)
    warnings += _battery_cautions(scenario, energy)
    figures = {
        "source": "predicted",
        "warnings": warnings,
        "area_m2": area.area,
        "unreachable_m2": scenario.plan.unreachable_area,
        "coverage": share,
        "coverage_of_reachable": min(swept.intersection(reachable).area / reachable.area, 1.0),
        "lane_heading_rad": scenario.plan.layout.angle,
        "lane_spacing_m": scenario.plan.pattern.spacing,
        "planned_distance_m": route_length(scenario.route.legs),
        "duration_s": scenario.route.predicted_duration,
        "energy_wh": energy,
    }
    files = plan_files(scenario, route, "plan", for_ardusub=True)
    files["plan.png"] = draw_route(scenario, "Plan", route, None)
    with deferred_interrupts():
        folder = start_run(out, name, scenario)
        write_files(folder, {**files, "summary.json": summary_json(figures)})
    terminal.show_rows([*_rows(scenario, figures, folder), *ardusub_remarks(files)])


def _rows(scenario: Scenario, figures: dict[str, Any], folder: Path) -> list[tuple[str, str]]:
    lanes = f"{np.degrees(figures['lane_heading_rad']):.1f}° anticlockwise from east"
    return [
        *(("Warning", text) for text in figures["warnings"]),
        (
            "Area",
            "{area_m2:,.1f} m², of which {unreachable_m2:,.1f} out of reach".format(**figures),
        ),
        ("Lanes", f"{lanes}, at most {scenario.plan.pattern.spacing:.3g} m apart"),
        ("Coverage", f"{percent(figures['coverage'])}, with no infill"),
        ("Distance", f"{figures['planned_distance_m']:,.1f} m"),
        ("Duration", f"{figures['duration_s'] / 60:,.1f} min"),
        ("Energy", f"{figures['energy_wh']:,.1f} Wh"),
        ("Folder", str(folder)),
    ]
