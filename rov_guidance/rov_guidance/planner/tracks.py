"""The tracks that cover a region once: lanes, passes along the walls, and lines over gaps."""

from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.footprint import covered
from rov_guidance.planner.lanes import Fit, lay_lanes, rank_angles
from rov_guidance.planner.patches import Effort, lay_patches
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.walls import lay_wall_passes
from rov_guidance.site.geometry import axes, length, polygonal, polygons
from rov_guidance.water.water import Water

_ALLOWED = 0.85  # of the slivers, so that the rest is there for leaving out spikes
_LEAST_GAIN = 0.08  # square strides that a line over a gap must cover
_SHORTEST_LANE = 0.5  # spacings
_STUB = 4.0  # spacings; a row of shorter lanes is an arm, which may be better flown along


class Recipe(NamedTuple):
    """The choices that make one set of tracks. The defaults give the most even overlap."""

    angle: float  # of the lanes, rad anticlockwise from east
    depth: float = 0.85  # reaches from a wall to the pass along it
    bridge: float = 2.0  # swaths without a gap through which a wall pass carries on
    shortest_pass: float = 1.0  # swaths
    tip: float = 0.05  # spacings; see `Fit`
    is_tight: bool = False
    has_patches: bool = True


class Tracks(NamedTuple):
    """One coverage of a region, as (k, 2) tracks in metres east and north, in no order."""

    lanes: list[Array]
    others: list[Array]


def lay_tracks(
    region: shapely.Geometry, water: Water, pattern: Pattern, recipe: Recipe, shift: float
) -> Tracks:
    """Cover a region from the water. `shift` moves the lanes sideways by a share of their pitch."""
    allowance = _ALLOWED * pattern.slivers * region.area / pattern.passes
    fit = Fit(recipe.is_tight, run_in=pattern.run_in)
    lanes = _lanes(region, water, pattern, recipe.angle, shift, fit)
    gaps = polygons(region - covered(lanes, pattern))
    # Wall passes and lanes overlap each other, by half as much as neighbouring lanes do.
    narrow = pattern._replace(swath=(pattern.swath + pattern.spacing) / 2)
    walls = lay_wall_passes(
        region,
        # Lanes would have to cross a side-scan's pass to see under it, so it would save nothing.
        [] if pattern.blind else _worth_covering(gaps, allowance),
        water,
        narrow,
        recipe.depth * narrow.reach,
        recipe.bridge * pattern.swath,
        recipe.shortest_pass * pattern.swath,
    )
    if walls:
        rest = _without_slivers(region - covered(walls, narrow), pattern)
        cap = pattern.spacing / 2 if pattern.is_disc else 0.0
        fit = fit._replace(cap=cap, tip=recipe.tip * pattern.spacing)
        lanes = _lanes(rest, water, pattern, recipe.angle, shift, fit)
        gaps = polygons(region - covered(lanes + walls, pattern))
    least = min(_LEAST_GAIN * pattern.stride**2, region.area / 100)
    effort = Effort(least, allowance, pattern.run_in)
    patches = lay_patches(gaps, water, pattern, recipe.angle, effort) if recipe.has_patches else []
    return Tracks(lanes, walls + patches)


def _lanes(
    region: shapely.Geometry, water: Water, pattern: Pattern, angle: float, shift: float, fit: Fit
) -> list[Array]:
    """Unless the angle was asked for, an arm that lies across it gets an angle of its own."""
    lanes = lay_lanes(region, water, pattern, angle, shift, fit)
    arms = _arms(region, lanes, pattern, angle) if pattern.angle is None else []
    if arms:
        body = _without_slivers(region - shapely.union_all(arms).buffer(1e-4, quad_segs=1), pattern)
        lanes = lay_lanes(body, water, pattern, angle, shift, fit)
    for arm in arms:
        lanes += lay_lanes(arm, water, pattern, rank_angles(arm, pattern)[0], shift, fit)
    shortest = min(_SHORTEST_LANE * pattern.spacing, max(map(length, lanes), default=0.0) / 2)
    return [lane for lane in lanes if length(lane) > shortest]


def _arms(
    region: shapely.Geometry, lanes: list[Array], pattern: Pattern, angle: float
) -> list[shapely.Geometry]:
    """The parts of the region that many short lanes cross, with no long one between them."""
    stubs = [lane for lane in lanes if length(lane) < _STUB * pattern.spacing]
    if len(stubs) < 2 * _STUB:
        return []
    solid = Pattern(1.01 * pattern.spacing, pattern.spacing, is_disc=False)
    long = covered([lane for lane in lanes if length(lane) >= _STUB * pattern.spacing], solid)
    arms = []
    for part in polygons(covered(stubs, solid)):
        across = np.ptp(shapely.get_coordinates(part) @ axes(angle)[1])
        is_solid = not part.interiors and (part.boundary & long).length < across
        if is_solid and across > max(2 * part.area / across, 1.5 * _STUB * pattern.spacing):
            around = part.buffer(pattern.spacing, join_style="mitre") - long
            arms.append(max(polygons(region & around), key=lambda piece: piece.area))
    return [polygonal(arm) for arm in polygons(shapely.union_all(arms))] if arms else []


def _worth_covering(gaps: list[shapely.Polygon], allowance: float) -> list[shapely.Polygon]:
    """All but the smallest gaps; none if they all fit in the allowance."""
    gaps = sorted(gaps, key=lambda gap: gap.area)
    totals = np.cumsum(shapely.area(gaps))
    if not gaps or totals[-1] <= allowance:
        return []
    return gaps[np.searchsorted(totals, allowance / 4) :]


def _without_slivers(region: shapely.Geometry, pattern: Pattern) -> shapely.MultiPolygon:
    """The region without its specks and slivers, which are not worth a lane."""
    least = pattern.spacing**2 / 2
    return shapely.MultiPolygon([part for part in polygons(region) if part.area > least])
