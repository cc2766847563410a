"""Choosing the gaps to go back for."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely.ops import substring

from rov_common.arrays import Array
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.planner import Layout, Site
from rov_guidance.planner.footprint import covered, swaths
from rov_guidance.planner.infill import lay_infill
from rov_guidance.planner.workspace import Workspace
from rov_guidance.site.geometry import polygonal, polygons

_MOST_GAPS = 500  # in one round
_MARGIN = 0.3  # more than the missing ground is aimed for, as infill seldom closes all of it
_WORTH_IT = 0.5  # square strides: the least gap to go back for when the requirement is out of reach
_NOT_FLOWN = 0.3  # of a planned track's swath that is unseen, if it has to be flown again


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
    gaps = coverage.within(coverage.mask_of(in_reach)).gaps()
    tracks = _still_needed(unflown, gaps, site, workspace)
    if tracks:
        before = shapely.MultiPolygon(gaps)
        rest = polygonal(shapely.make_valid(before) - covered(tracks, workspace.pattern))
        gaps = sorted(polygons(rest), key=lambda gap: -gap.area)
        missing -= before.area - rest.area
    areas = shapely.area(gaps)
    wanted = missing + min(_MARGIN * missing, max(spare / 2, workspace.pattern.stride**2))
    # Some of the largest may turn out to be hidden from every line.
    count = int(np.searchsorted(np.cumsum(areas), 2 * wanted)) + 1 if missing > 0 else 0
    if areas.sum() < missing - coverage.resolution**2:
        count = int(np.sum(areas > _WORTH_IT * workspace.pattern.stride**2))
    gaps = gaps[: min(count, _MOST_GAPS)]
    return tracks + (lay_infill(site, workspace, gaps, layout.angle, wanted) if gaps else [])


def _still_needed(
    tracks: Sequence[Array], gaps: list[shapely.Polygon], site: Site, workspace: Workspace
) -> list[Array]:
    """The tracks whose swaths are largely unseen, each from its first gap to its last."""
    if not (len(tracks) and gaps):
        return []
    pattern, needed = workspace.pattern, []
    # Slivers between lanes would keep the whole of a track that was flown in part.
    unseen = shapely.MultiPolygon(gaps).buffer(-pattern.stride / 4).buffer(pattern.stride / 4)
    for track, swath in zip(tracks, swaths(tracks, pattern), strict=True):
        if (part := swath & unseen).area > _NOT_FLOWN * min(
            (swath & site.area).area, 4 * pattern.swath**2
        ):
            line = shapely.linestrings(track)
            along = shapely.line_locate_point(line, shapely.points(shapely.get_coordinates(part)))
            first, last = max(along.min() - pattern.run_in, 0.0), along.max() + pattern.run_in
            if min(last, line.length) > first:
                needed.append(shapely.get_coordinates(substring(line, first, last)))
    return needed
