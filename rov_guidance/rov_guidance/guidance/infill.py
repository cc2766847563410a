"""Choosing the gaps to go back for."""

import numpy as np

from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.planner import Layout, Pattern, Site, plan_infill
from rov_guidance.planner.plan import Plan

_MOST_GAPS = 500  # in one round
_MARGIN = 1.5  # times the missing ground, as infill seldom closes all that it aims at


def infill_for(
    coverage: CoverageMap,
    required: float,
    site: Site,
    layout: Layout,
    pattern: Pattern,
    start: tuple[float, float],
) -> Plan | None:
    """Lines over the largest gaps that can be reached, enough of them to meet the requirement."""
    missing = (required - coverage.share) * coverage.area
    if missing <= 0:
        return None
    gaps = coverage.within(coverage.mask_of(layout.reachable)).gaps()[:_MOST_GAPS]
    needed = int(np.searchsorted(np.cumsum([gap.area for gap in gaps]), _MARGIN * missing)) + 1
    return plan_infill(site, pattern, gaps[:needed], start, layout.angle) if gaps else None
