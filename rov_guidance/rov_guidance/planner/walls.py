"""Passes along the walls, where lane ends leave gaps."""

from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import substring

from rov_common.arrays import Array
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.water import Water
from rov_guidance.site.geometry import legs, merge_spans, offset, rings

_PIECE = 3.0  # swaths, the longest piece of a wall pass that must be flown in one go


def lay_wall_passes(
    region: shapely.Geometry,
    gaps: list[shapely.Polygon],
    water: Water,
    pattern: Pattern,
    depth: float,
    bridge: float,
) -> list[Array]:
    """Lay (k, 2) passes beside the gaps, along a track `depth` metres inside the region's edge.

    Stretches within `bridge` metres are joined. One that goes all the way round is closed.
    """
    # Smoothing, for fewer corners, may use up what the depth leaves of the reach.
    inner = offset(region, -depth).simplify(min(pattern.reach - depth, depth / 4))
    loops = rings(shapely.make_valid(inner) & water.shape)
    if not loops or not gaps:
        return []
    sides = np.vstack([legs(loop) for loop in loops])
    owner = np.repeat(np.arange(len(loops)), [len(loop) - 1 for loop in loops])
    lines = shapely.linestrings(sides)
    lengths = shapely.length(lines)
    before = np.cumsum(lengths) - lengths
    before -= before[np.searchsorted(owner, owner)]

    # Every bit of a gap's outline asks for the place on the track that is nearest to it.
    marks = shapely.points(shapely.get_coordinates(shapely.segmentize(gaps, pattern.reach)))
    mark, side = shapely.STRtree(lines).query_nearest(
        marks, max_distance=1.5 * pattern.reach, all_matches=False
    )
    places = before[side] + shapely.line_locate_point(lines[side], marks[mark])
    passes = []
    for index in np.unique(owner[side]):
        passes += _stretches(loops[index], places[owner[side] == index], bridge)

    return passes


def split_pass(track: Array, pattern: Pattern) -> list[Array]:
    """Split a wall pass into pieces, between which the route may leave it. A line stays whole."""
    if len(track) == 2:
        return [track]
    points = shapely.get_coordinates(shapely.linestrings(track).segmentize(_PIECE * pattern.swath))
    cuts, flown = [0], 0.0
    for index, step in enumerate(np.hypot(*np.diff(points[:-1], axis=0).T), 1):
        flown += step
        if flown >= pattern.reach:
            cuts.append(index)
            flown = 0.0
    return [points[first : last + 1] for first, last in pairwise([*cuts, len(points) - 1])]


def _stretches(loop: Array, places: Array, bridge: float) -> list[Array]:
    """The parts of a closed track that take in the places, given in metres along it."""
    twice = shapely.linestrings(np.vstack([loop, loop[1:]]))
    lap = twice.length / 2
    spans = merge_spans(np.column_stack([places, places]), bridge)
    if spans[0, 0] + lap - spans[-1, 1] <= bridge:
        if len(spans) == 1:
            return [loop]
        spans[-1, 1] = spans[0, 1] + lap
        spans = spans[1:]
    # Coming back along most of a loop is further than finishing it.
    if np.diff(spans).sum() > 0.75 * lap:
        return [loop]
    return [shapely.get_coordinates(substring(twice, a, b)) for a, b in spans if b > a]
