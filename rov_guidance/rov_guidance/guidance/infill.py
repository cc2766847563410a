"""Choosing the gaps to go back for."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely.ops import substring

from rov_common.arrays import Array
from rov_guidance.coverage.coverage_map import COVERED, OUTSIDE, CoverageMap
from rov_guidance.planner import Layout, Pattern, Site
from rov_guidance.planner.footprint import covered
from rov_guidance.planner.infill import lay_infill
from rov_guidance.planner.workspace import Workspace
from rov_guidance.site.geometry import as_complex, as_pairs

_MOST_GAPS = 500  # in one round
_MARGIN = 0.3  # more than the missing ground is aimed for, as infill seldom closes all of it
_WORTH_IT = 0.5  # square strides: the least gap to go back for when the requirement is out of reach
_NOT_FLOWN = 0.3  # of the swath that is unseen, where a planned track has to be flown again
_ACROSS = 12  # places across a swath at which that is judged


def infill_for(
    coverage: CoverageMap,
    required: float,
    site: Site,
    layout: Layout,
    workspace: Workspace,
    shoals: shapely.Geometry,
    unflown: Sequence[Array] = (),
) -> list[Array]:
    """Unordered (k, 2) tracks over the largest gaps in reach, just enough to meet a requirement.

    Of the planned tracks in `unflown`, those that are still needed are used first.
    """
    missing, spare = (required - coverage.share) * coverage.area, (1 - required) * coverage.area
    if missing <= 0:
        return []
    in_reach = layout.reachable - shoals if shoals else layout.reachable
    coverage = coverage.within(coverage.mask_of(in_reach))
    if tracks := _still_needed(unflown, coverage, workspace.pattern):
        rest = coverage.within(~coverage.mask_of(covered(tracks, workspace.pattern)))
        missing -= (1 - coverage.share) * coverage.area - (1 - rest.share) * rest.area
        coverage = rest
    gaps = coverage.gaps() if missing > 0 else []
    areas = shapely.area(gaps)
    wanted = missing + min(_MARGIN * missing, max(spare / 2, workspace.pattern.stride**2))
    # Some of the largest may turn out to be hidden from every line.
    count = int(np.searchsorted(np.cumsum(areas), 2 * wanted)) + 1
    if areas.sum() < missing - coverage.resolution**2:
        count = int(np.sum(areas > _WORTH_IT * workspace.pattern.stride**2))
    gaps = gaps[: min(count, _MOST_GAPS)]
    return tracks + (lay_infill(site, workspace, gaps, layout.angle, wanted) if gaps else [])


def _still_needed(tracks: Sequence[Array], coverage: CoverageMap, pattern: Pattern) -> list[Array]:
    """Each track from the first place to the last at which its swath is largely unseen."""
    needed, across = [], 1j * pattern.reach * np.linspace(-0.95, 0.95, _ACROSS)
    for track in tracks:
        line = shapely.linestrings(track)
        edges = np.linspace(0, line.length, int(4 * line.length / pattern.stride) + 2)
        points = as_complex(shapely.get_coordinates(shapely.line_interpolate_point(line, edges)))
        ways = np.exp(1j * np.angle(np.diff(points)))[:, None]
        values = coverage.at(as_pairs((points[:-1, None] + points[1:, None]) / 2 + ways * across))
        counted = (values != OUTSIDE).sum(axis=1)
        unseen = np.flatnonzero(counted - (values == COVERED).sum(axis=1) > _NOT_FLOWN * counted)
        if len(unseen) >= min(4, len(counted)):
            lead = pattern.run_in + edges[1]
            first, last = max(edges[unseen[0]] - lead, 0.0), edges[unseen[-1] + 1] + lead
            needed.append(shapely.get_coordinates(substring(line, first, last)))
    return needed
