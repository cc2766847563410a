"""What is known before a run to fall short of what its mission asks."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from rov_guidance.site.chart import seabed_under
from rov_sim.scenario import Scenario


def cautions(scenario: Scenario) -> list[str]:
    """A sentence for each way in which the vehicle, site or route is likely to fall short."""
    kinds = (
        site_cautions,
        _route_cautions,
        _sonar_cautions,
        _speed_cautions,
        _tether_cautions,
        _dvl_cautions,
    )
    vehicle = [finding.sentence for finding in scenario.tuning.findings]
    return [*vehicle, *(text for kind in kinds for text in kind(scenario))]


def site_cautions(scenario: Scenario) -> Iterator[str]:
    """Sentences on any part of the area that is out of reach or uncharted."""
    area = scenario.site.outline.area
    if scenario.plan.unreachable_area > 0.005 * area.area:
        text = f"{scenario.plan.unreachable_area:,.0f} m² of the area cannot be reached."
        if len(area.geoms) > 1:
            text += " Parts with walls between them need area.open_water."
        yield text
    if share := scenario.site.uncharted_share:
        yield f"The chart has no data for {share:.1%} of the area; it is filled in from nearby."


def _route_cautions(scenario: Scenario) -> Iterator[str]:
    site = scenario.site
    if (
        site.standoff is not None
        and site.standoff < math.hypot(*scenario.mission.vehicle.size[:2]) / 2
    ):
        yield f"A standoff of {site.standoff:g} m is less than the hull needs to turn."
    if site.chart.is_flat:
        return
    west, _, east, _ = site.chart.bounds
    step = (east - west) / site.chart.heights.shape[1] / 2
    route = shapely.linestrings(scenario.plan.round_trip.points)
    points = shapely.get_coordinates(shapely.segmentize(route, max(step, route.length / 1e6)))
    under_keel = site.depths_along(points) + site.surface_depth - seabed_under(site.chart, points)
    if (under_keel <= 0).any():
        x, y = points[under_keel <= 0][0]
        yield f"The seabed is too high for the route, first at {x:.1f} m east, {y:.1f} m north."


def _sonar_cautions(scenario: Scenario) -> Iterator[str]:
    swath = scenario.swath
    offsets = scenario.plan.lane_offsets
    spacing = scenario.plan.pattern.spacing if offsets is None else np.diff(offsets).max(initial=0)
    gap = spacing - 2 * swath.reach
    if gap > 1e-9:
        is_hidden = gap < swath.resolution
        hidden = " The grid is too coarse to be sure of showing them." if is_hidden else ""
        yield f"The lanes leave strips {gap:.3g} m wide that the swath does not reach.{hidden}"
    advance = (
        scenario.tuning.cruise_speed
        * scenario.mission.cycles_per_ping
        * scenario.mission.control_period
    )
    if advance > swath.resolution:
        yield f"Pings are {advance:.2g} m apart, so they may skip cells of the coverage grid."


def _speed_cautions(scenario: Scenario) -> Iterator[str]:
    tuning = scenario.tuning
    directions = np.column_stack([scenario.route.legs["east"], scenario.route.legs["north"]])
    current = scenario.mean_current[:2]
    needed, able = (
        np.hypot(*(tuning.cruise_speed * directions - current).T).max(),
        tuning.capability,
    )
    if needed > able.level_speed:
        cause = f"it cannot drive pitch, and tips over above {able.level_speed:.2f} m/s"
    elif needed > able.top_speed:
        cause = f"its top speed is {able.top_speed:.2f} m/s"
    else:
        return
    against = f", which takes {needed:.2f} m/s through this current"
    yield (
        f"The vehicle cannot hold a cruise_speed of {tuning.cruise_speed:.3g} m/s"
        f"{against if any(current) else ''}: {cause}."
    )


def _tether_cautions(scenario: Scenario) -> Iterator[str]:
    if not (tether := scenario.mission.tether):
        return
    points = scenario.plan.round_trip.points
    spans = np.column_stack([points, scenario.site.depths_along(points)]) - scenario.anchor
    needed = (1 + tether.slack) * np.linalg.norm(spans, axis=1).max()
    if needed > tether.length:
        yield f"The route needs {needed:.0f} m of tether, and there is {tether.length:g} m."
    # The anchor itself may stand on a quay.
    starts = points - 0.95 * spans[:, :2]
    if shapely.intersects(
        scenario.site.walls, shapely.multilinestrings(np.stack([starts, points], 1))
    ):
        yield "The tether is taken straight through walls that a real one would have to go round."


def _dvl_cautions(scenario: Scenario) -> Iterator[str]:
    if not (navigation := scenario.mission.navigation) or navigation.usbl:
        return
    start = np.array([scenario.route.start.position])
    highest = max(
        scenario.site.altitudes.max(), start[0, 2] - seabed_under(scenario.site.chart, start)[0]
    )
    if not navigation.dvl.rate or highest > navigation.dvl.range:
        yield f"The DVL has no lock {highest:.0f} m above the bed. With no fixes, it will be lost."
