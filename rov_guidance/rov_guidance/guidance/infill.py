"""Choosing the gaps to go back for."""

import numpy as np

from rov_common.arrays import Array
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.planner import Layout, Site
from rov_guidance.planner.infill import lay_infill
from rov_guidance.planner.workspace import Workspace

_MOST_GAPS = 500  # in one round
_MARGIN = 1.3  # times the missing ground, as infill seldom closes all that it aims at
_WORTH_IT = 0.5  # square swaths: the least gap to go back for when the requirement is out of reach


def infill_for(
    coverage: CoverageMap, required: float, site: Site, layout: Layout, workspace: Workspace
) -> list[Array]:
    """Unordered (2, 2) lines over the largest gaps in reach, just enough to meet a requirement."""
    missing = (required - coverage.share) * coverage.area
    if missing <= 0:
        return []
    gaps = coverage.within(coverage.mask_of(layout.reachable)).gaps()
    areas = np.array([gap.area for gap in gaps])
    # Some of the largest may turn out to be hidden from every line.
    count = int(np.searchsorted(np.cumsum(areas), 2 * _MARGIN * missing)) + 1
    if areas.sum() < missing - coverage.resolution**2:
        count = int(np.sum(areas > _WORTH_IT * workspace.pattern.swath**2))
    gaps = gaps[: min(count, _MOST_GAPS)]
    return lay_infill(site, workspace, gaps, layout.angle, _MARGIN * missing) if gaps else []
