"""Planning a goal of the `survey` action: a part of the area, from wherever the vehicle is."""

import math
from dataclasses import replace
from typing import NamedTuple

import shapely

from rov_common.arrays import Array
from rov_guidance.dives.check import check_route
from rov_guidance.dives.endurance import MARGIN
from rov_guidance.dives.planning import SLIVER
from rov_guidance.guidance.timing import predicted_duration
from rov_guidance.planner import Layout, Site, plan_survey
from rov_guidance.setup import Setup
from rov_guidance.site.geometry import polygonal
from rov_guidance.water.water import Water


class Task(NamedTuple):
    """A goal that has passed the check. Its plan starts at the water nearest the vehicle."""

    site: Site
    layout: Layout


def plan_task(
    setup: Setup,
    area: shapely.Geometry | None,
    flown: Array,
    elapsed: float,
    charge: float = math.nan,
) -> Task:
    """Plan a part of the area, or all of it, from the end of the (k, 2) way flown so far, m.

    It raises ValueError if that cannot be flown safely, `elapsed` seconds into the dive and with
    this share of any battery left.
    """
    dive, keep_off = setup.plan, shapely.Polygon()
    site = replace(dive.site, area=dive.area)
    if area is not None:
        site = replace(site, area=polygonal(area & dive.site.area))
        if site.area.is_empty:
            raise ValueError("the area lies outside the mission's")
        holes = shapely.Polygon(area.exterior) - area
        keep_off = holes.buffer(1.01 * (setup.margins.standoff or 0.0))
    # A pilot may have left the tether where the mission's own slits do not suit it.
    for allowed in (dive.workspace.water.shape, dive.site.allowed):
        site = replace(site, allowed=allowed - keep_off)
        if site.allowed.is_empty:
            raise ValueError("the area leaves no water to fly in")
        east, north = Water.around(site.allowed, flown[-1]).nearest(flown[-1]).tolist()
        layout = plan_survey(
            site, dive.pattern._replace(launch=(east, north), anchor=dive.anchor[:2])
        )
        assert layout.workspace
        route, water = layout.plan.points, layout.workspace.water
        seconds = predicted_duration(setup.mission, setup.site, setup.tuning, route, False)
        if dive.returns:
            route = water.onwards(route, flown[0])
        dangers = check_route(setup.job.hazards, dive, route, dive.start + elapsed + seconds, flown)
        faults = [danger.sentence for danger in dangers]
        if (beyond := layout.beyond_tether.area) > SLIVER * site.area.area and area is not None:
            faults.append(f"The tether is too short for {beyond:,.0f} m² of it.")
        faults += _battery_faults(setup, route, dive.start + elapsed, charge)
        if not faults:
            return Task(site, layout)
    raise ValueError(" ".join(faults))


def _battery_faults(setup: Setup, route: Array, start: float, charge: float) -> list[str]:
    """Nothing turns a goal for home, so it must fit what is left."""
    battery, reserve = setup.mission.battery, setup.mission.requirements.battery_reserve or 0.0
    if not battery:
        return []
    used = setup.job.endurance.along(route, start, bool(setup.plan.launch), setup.plan.anchor[:2])
    needed, spare = MARGIN * used.drawn[-1], max(charge - reserve, 0.0) * battery.capacity_wh
    short = f"It takes about {needed:,.0f} Wh, and the battery has {spare:,.0f} Wh to spare."
    return [short] if needed > spare else []
