"""A whole survey: tracks laid, cut to what the tether allows, ordered and joined."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.footprint import covered
from rov_guidance.planner.lanes import lay_cross_lines
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan
from rov_guidance.planner.search import MANY_LANES, Search
from rov_guidance.planner.site import Site, within_reach
from rov_guidance.planner.workspace import Workspace
from rov_guidance.site.geometry import narrowest, polygonal, segments
from rov_guidance.water.shadows import Shadows
from rov_guidance.water.water import ON_EDGE, Water, pieces

_SLIVERS = 0.008  # of the reachable area, that are not worth more route
_MOST_SLIVERS = 3  # times that, for a narrow area
_LEAST_SLIVERS = 0.004  # infill does better than a plan that aims for less
_SPARE = 0.6  # of the ground that the required coverage leaves, which the plan may use up


class Layout(NamedTuple):
    """A planned survey: its route, the angle of its lanes, and the area that it can reach."""

    plan: Plan  # kinds: "start", "lane" (also wall passes and cross lines), "turn", "transit"
    angle: float  # of the lanes, rad anticlockwise from east
    reachable: shapely.Geometry  # what the footprint can reach from the water that the route is in
    workspace: Workspace | None  # where any further route may go; None over an open rectangle
    tracks: Sequence[Array] = ()  # (k, 2) each, as they are flown
    beyond_tether: shapely.Geometry = shapely.MultiPolygon()  # left out of `reachable` for it

    @property
    def round_trip(self) -> Plan:
        """The plan, and then the way home that leaves the tether free, if it has a home."""
        return self.workspace.with_way_home(self.plan) if self.workspace else self.plan


def plan_survey(site: Site, pattern: Pattern) -> Layout:
    """Plan a survey of a site, from the launch point, if any, to the end of the last line."""
    water, whole = _choose_water(site, pattern)
    # Lanes that are asked to lie wide apart leave gaps on purpose, which are not to be filled.
    closes_nadir = pattern.spacing <= pattern.reach - pattern.blind
    pattern = pattern._replace(
        swath=max(pattern.swath, pattern.spacing), blind=pattern.blind if closes_nadir else 0.0
    )
    lanes_across = narrowest(whole)[1] / pattern.spacing
    slivers = _SLIVERS * float(np.clip(MANY_LANES / lanes_across, 1, _MOST_SLIVERS))
    spare = 1 - (pattern.coverage or 0.0) * site.area.area / whole.area
    most_missed = max(_SPARE * spare, _LEAST_SLIVERS) if spare > -_LEAST_SLIVERS else 1.0
    pattern = pattern._replace(
        slivers=min(slivers, most_missed),
        most_missed=most_missed,
        shadows=Shadows(segments(site.walls)) if site.walls else None,
    )
    region = whole
    if (anchor := pattern.anchor or pattern.launch) and pattern.tether_reach < math.inf:
        region = polygonal(
            whole & shapely.Point(anchor).buffer(pattern.tether_reach + pattern.swath)
        )
    best = None if region.is_empty else Search(region, water, pattern).best()
    if not best:
        cause = "too small to hold a survey line"
        if pattern.tether_reach < math.inf:
            cause += " within the reach of its tether"
        raise ValueError(f"the water that the vehicle may use is {cause}")

    space, flown = best.workspace, best.flown
    if pattern.cross_spacing is not None:
        lines = space.clip(lay_cross_lines(region, water, pattern.cross_spacing, best.angle))
        flown = flown + space.order(lines, [], flown[-1][-1])
    beyond = shapely.MultiPolygon()
    if pattern.tether_reach < math.inf:
        laid = best.laid
        in_full = covered(space.water.clip(laid, 0.0), pattern) if space.cuts(laid) else beyond
        beyond = polygonal(
            ((whole - region) | (region & in_full)) - covered(space.clip(laid), pattern)
        )
    reachable = whole if beyond.is_empty else polygonal(whole - beyond)
    return Layout(space.join(flown), best.angle, reachable, space, flown, beyond)


def _choose_water(site: Site, pattern: Pattern) -> tuple[Water, shapely.MultiPolygon]:
    """The piece of water to survey from, and the area within reach of it."""
    options = pieces(site.allowed)
    if pattern.launch is not None:
        launch = shapely.Point(pattern.launch)
        options = [min(options, key=launch.distance)]
        if launch.distance(options[0]) > pattern.lead + ON_EDGE:
            east, north = shapely.shortest_line(options[0], launch).coords[0]
            raise ValueError(
                f"the launch point ({launch.x:.2f}, {launch.y:.2f}) is"
                f" {launch.distance(options[0]):.3g} m outside the water that the vehicle may"
                f" use; the nearest point inside is ({east:.2f}, {north:.2f})"
            )
    within = [within_reach(site, piece, pattern.reach) for piece in options]
    best = int(np.argmax(shapely.area(within)))
    if within[best].is_empty:
        raise ValueError("none of the area is within reach of the water that the vehicle may use")
    return Water(options[best]), within[best]
