"""`rov plan`: the route, and what it should cost and cover, without flying it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rov_allocation import Allocator
from rov_common.compiled import announce_compilation
from rov_common.frames import Motion, level_at
from rov_common.interrupt import deferred_interrupts
from rov_common.io.output import write_files
from rov_common.vectors import ZERO
from rov_common.vehicle.hull import loads
from rov_guidance.guidance.legs import route_length
from rov_guidance.planner import swept_area
from rov_sim.cli import terminal
from rov_sim.mission import Rehearsal
from rov_sim.output.gis import ardusub_remarks, plan_files, summary_json
from rov_sim.output.plots import draw_route
from rov_sim.output.run_folder import start_run
from rov_sim.plant.sea import Current, new_sea
from rov_sim.plant.tether import pull, tether_of
from rov_sim.scoring.cautions import cautions
from rov_sim.scoring.coverage import percent

_PLACES = 400
_POOR_COVERAGE = 0.95


def predicted_energy(mission: Rehearsal) -> float:
    """Wh, from the power to cruise steadily at places along the route, and to hover at the rest."""
    allocator = Allocator(mission.vehicle, **mission.allocator.model_dump())
    hull, speed = mission.capability.hull, min(mission.cruise_speed, mission.capability.top_speed)
    legs, current = mission.legs, mission.mean_current
    tether = tether_of(mission.tether, mission.water_density) if mission.tether else None
    sea = new_sea(Current(velocity=current), None, 0.0, 0)

    def power(distance: float, speed: float) -> float:
        leg = legs[np.searchsorted(legs["start"], distance, "right") - 1]
        along = distance - leg["start"]
        place = np.array([[leg["x"] + along * leg["east"], leg["y"] + along * leg["north"]]])
        position = (place[0, 0], place[0, 1], float(mission.depths_along(place)[0]))
        motion = Motion(position, level_at(leg["course"]), (speed, 0.0, 0.0), ZERO)
        load = np.ravel(loads(hull, motion, current))
        load += np.ravel(pull(tether, sea, motion)) if tether else 0.0
        return float(allocator.command(-load).power.sum())

    length = route_length(legs)
    distances = (np.arange(_PLACES) + 0.5) * length / _PLACES
    cruising = np.mean([power(distance, speed) for distance in distances.tolist()])
    rest = mission.predicted_duration - length / speed
    return float(cruising * length / speed + power(0.0, 0.0) * rest) / 3600


def _battery_cautions(mission: Rehearsal, thrusting: float) -> list[str]:
    if not (battery := mission.battery):
        return []
    needed = thrusting + battery.hotel_load * mission.predicted_duration / 3600
    usable = battery.capacity_wh * (battery.charge - (mission.requirements.battery_reserve or 0))
    short = f"The dive takes about {needed:,.0f} Wh, and the battery has {usable:,.0f} Wh to spare."
    return [short] if needed > usable else []


def plan(name: str, overrides: Sequence[str], out: Path | None) -> None:
    mission = Rehearsal.load(name, overrides)
    announce_compilation(terminal.note)
    route, area, reachable = mission.round_trip, mission.outline.area, mission.layout.reachable
    # What the sonar reaches, which a swath_width given for planning need not be.
    seen = mission.pattern._replace(swath=2 * mission.sonar_reach[1])
    swept = swept_area(route, seen).intersection(area)
    share, warnings = min(swept.area / area.area, 1.0), cautions(mission)
    if share < _POOR_COVERAGE:
        warnings.append(f"These lanes cover only {percent(share)} of the area.")
    energy = predicted_energy(mission)
    warnings += _battery_cautions(mission, energy)
    figures = {
        "source": "predicted",
        "warnings": warnings,
        "area_m2": area.area,
        "unreachable_m2": mission.unreachable_area,
        "coverage": share,
        "coverage_of_reachable": min(swept.intersection(reachable).area / reachable.area, 1.0),
        "lane_heading_rad": mission.layout.angle,
        "lane_spacing_m": mission.lane_spacing,
        "planned_distance_m": route_length(mission.legs),
        "duration_s": mission.predicted_duration,
        "energy_wh": energy,
    }
    files = plan_files(mission, route, "plan", for_ardusub=True)
    files["plan.png"] = draw_route(mission, "Plan", route, None)
    with deferred_interrupts():
        folder = start_run(out, name, mission)
        write_files(folder, {**files, "summary.json": summary_json(figures)})
    terminal.show_rows([*_rows(mission, figures, folder), *ardusub_remarks(files)])


def _rows(mission: Rehearsal, figures: dict[str, Any], folder: Path) -> list[tuple[str, str]]:
    lanes = f"{np.degrees(figures['lane_heading_rad']):.1f}° anticlockwise from east"
    return [
        *(("Warning", text) for text in figures["warnings"]),
        (
            "Area",
            "{area_m2:,.1f} m², of which {unreachable_m2:,.1f} out of reach".format(**figures),
        ),
        ("Lanes", f"{lanes}, at most {mission.lane_spacing:.3g} m apart"),
        ("Coverage", f"{percent(figures['coverage'])}, with no infill"),
        ("Distance", f"{figures['planned_distance_m']:,.1f} m"),
        ("Duration", f"{figures['duration_s'] / 60:,.1f} min"),
        ("Energy", f"{figures['energy_wh']:,.1f} Wh"),
        ("Folder", str(folder)),
    ]
