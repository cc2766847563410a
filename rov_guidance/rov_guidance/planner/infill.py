"""Routes planned once the survey is under way: back over its gaps, and from place to place."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.join import Route
from rov_guidance.planner.patches import Effort, gather, lay_patches
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan
from rov_guidance.planner.site import Site, within_reach
from rov_guidance.planner.workspace import Workspace, workspaces
from rov_guidance.site.geometry import polygonal, polygons
from rov_guidance.water.water import ON_EDGE, Water

RUN_IN = 3.0  # m in which the vehicle settles on a line's heading after the corner
_DISC_RUN_IN = 0.5  # m, for the corner that the vehicle cuts
_LEAST_GAIN = 0.05  # of the smallest gap
_SPECK = 0.002  # m²; a smaller gap is left by rounding, not by the sonar
_USABLE = 0.99  # of the reach: a gap that the footprint's very rim would graze is out of it


def plan_infill(
    site: Site,
    pattern: Pattern,
    gaps: Sequence[shapely.Polygon],
    start: tuple[float, float],
    angle: float,
    within: Workspace | None = None,
) -> Plan | None:
    """Plan straight lines from `start` that see each gap once more; None if none can be reached.

    `angle` is that of the survey's lanes. To go on from a survey with the tether free, give its
    layout's workspace as `within`.
    """
    if site.allowed.is_empty:
        return None
    if within is None:
        water = Water.around(site.allowed, start)
        within = next(workspaces(water, pattern, angle, [water.nearest(start)[None]]))
    lines = lay_infill(site, within, gaps, angle)
    flown = within.order([], lines, within.water.nearest(start))
    return within.join(flown, "infill", start) if flown else None


def lay_infill(
    site: Site,
    within: Workspace,
    gaps: Sequence[shapely.Polygon],
    angle: float,
    wanted: float = math.inf,
) -> list[Array]:
    """Lay (2, 2) lines over the largest gaps, in no order, until `wanted` m² of them are seen."""
    pattern, water = within.pattern, within.water
    whole = polygonal(shapely.union_all(shapely.make_valid(gaps)))
    parts = polygons(whole & within_reach(site, water.shape, _USABLE * pattern.reach))
    if not parts:
        return []
    smallest = min(gap.area for gap in whole.geoms)
    least_gain = _LEAST_GAIN * float(np.clip(smallest, _SPECK, (pattern.stride / 4) ** 2))
    allowance = max(sum(part.area for part in parts) - wanted, 0.0)
    effort = Effort(least_gain, allowance, _DISC_RUN_IN if pattern.is_disc else RUN_IN)
    return within.clip(lay_patches(gather(parts, pattern.swath), water, pattern, angle, effort))


def plan_transit(site: Site, start: tuple[float, float], end: tuple[float, float]) -> Plan:
    """Plan the shortest way round obstacles between two points, m east and north.

    The plan is a single point if there is nowhere to go. Raises `ValueError` if `end` cannot be
    reached. It knows nothing of a tether: `Layout.round_trip` has the way home that frees one.
    """
    water = Water.around(site.allowed, start)
    target = water.nearest(end)
    if np.linalg.norm(target - end) > ON_EDGE:
        raise ValueError(
            f"({end[0]:.1f}, {end[1]:.1f}) cannot be reached from ({start[0]:.1f}, {start[1]:.1f})"
            " through the water that the vehicle may use"
        )
    route = Route(water, start)
    route.go_to(target)
    return route.plan
