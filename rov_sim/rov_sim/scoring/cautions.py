"""What is known before a run to fall short of what its mission asks."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from rov_guidance.site.chart import seabed_under
from rov_sim.mission import Rehearsal


def cautions(mission: Rehearsal) -> list[str]:
    kinds = (
        site_cautions,
        _route_cautions,
        _sonar_cautions,
        _speed_cautions,
        _tether_cautions,
        _dvl_cautions,
    )
    vehicle = [finding.sentence for finding in mission.vehicle_findings]
    return [*vehicle, *(text for kind in kinds for text in kind(mission))]


def site_cautions(mission: Rehearsal) -> Iterator[str]:
    area = mission.outline.area
    if mission.unreachable_area > 0.005 * area.area:
        joining = " Parts with walls between them need area.open_water." * (len(area.geoms) > 1)
        yield f"{mission.unreachable_area:,.0f} m² of the area cannot be reached.{joining}"
    if share := mission.uncharted_share:
        yield f"The chart has no data for {share:.1%} of the area; it is filled in from nearby."


def _route_cautions(mission: Rehearsal) -> Iterator[str]:
    if (
        mission.standoff is not None
        and mission.standoff < math.hypot(*mission.vehicle.size[:2]) / 2
    ):
        yield f"A standoff of {mission.standoff:g} m is less than the hull needs to turn."
    if mission.chart.is_flat:
        return
    west, _, east, _ = mission.chart.bounds
    step = (east - west) / mission.chart.heights.shape[1] / 2
    route = shapely.linestrings(mission.round_trip.points)
    points = shapely.get_coordinates(shapely.segmentize(route, max(step, route.length / 1e6)))
    under_keel = (
        mission.depths_along(points) + mission.surface_depth - seabed_under(mission.chart, points)
    )
    for x, y in points[under_keel <= 0][:1]:
        yield f"The seabed is too high for the route, first at {x:.1f} m east, {y:.1f} m north."


def _sonar_cautions(mission: Rehearsal) -> Iterator[str]:
    spacing = (
        np.diff(mission.lane_offsets).max(initial=0.0) if mission.is_plain else mission.lane_spacing
    )
    gap = spacing - 2 * mission.sonar_reach[1]
    if gap > 1e-9:
        is_hidden = gap < mission.grid_resolution
        hidden = " The grid is too coarse to be sure of showing them." if is_hidden else ""
        yield f"The lanes leave strips {gap:.3g} m wide that the swath does not reach.{hidden}"
    advance = mission.cruise_speed * mission.cycles_per_ping * mission.control_period
    if advance > mission.grid_resolution:
        yield f"Pings are {advance:.2g} m apart, so they may skip cells of the coverage grid."


def _speed_cautions(mission: Rehearsal) -> Iterator[str]:
    directions = np.column_stack([mission.legs["east"], mission.legs["north"]])
    current = mission.mean_current[:2]
    needed, able = (
        np.hypot(*(mission.cruise_speed * directions - current).T).max(),
        mission.capability,
    )
    if needed > able.level_speed:
        cause = f"it cannot drive pitch, and tips over above {able.level_speed:.2f} m/s"
    elif needed > able.top_speed:
        cause = f"its top speed is {able.top_speed:.2f} m/s"
    else:
        return
    against = f", which takes {needed:.2f} m/s through this current"
    yield (
        f"The vehicle cannot hold a cruise_speed of {mission.cruise_speed:.3g} m/s"
        f"{against if any(current) else ''}: {cause}."
    )


def _tether_cautions(mission: Rehearsal) -> Iterator[str]:
    if not (tether := mission.tether):
        return
    points = mission.round_trip.points
    spans = np.column_stack([points, mission.depths_along(points)]) - tether.anchor
    needed = (1 + tether.slack) * np.linalg.norm(spans, axis=1).max()
    if needed > tether.length:
        yield f"The route needs {needed:.0f} m of tether, and there is {tether.length:g} m."
    # The anchor itself may stand on a quay.
    starts = points - 0.95 * spans[:, :2]
    if shapely.intersects(mission.walls, shapely.multilinestrings(np.stack([starts, points], 1))):
        yield "The tether is taken straight through walls that a real one would have to go round."


def _dvl_cautions(mission: Rehearsal) -> Iterator[str]:
    if not (navigation := mission.navigation) or navigation.usbl:
        return
    start = np.array([mission.start.position])
    highest = max(mission.altitudes.max(), start[0, 2] - seabed_under(mission.chart, start)[0])
    if not navigation.dvl.rate or highest > navigation.dvl.range:
        yield f"The DVL has no lock {highest:.0f} m above the bed. With no fixes, it will be lost."
