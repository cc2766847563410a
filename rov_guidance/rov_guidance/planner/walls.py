"""Passes along the walls, where lane ends leave gaps."""

from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import substring

from rov_common.arrays import Array
from rov_guidance.planner.pattern import Pattern
from rov_guidance.site.geometry import (
    as_complex,
    legs,
    length,
    merge_spans,
    offset,
    polygons,
    rings,
)
from rov_guidance.water.water import Water

_PILE = 1.0  # swaths; lanes pass either side of a smaller hole, and no pass goes round it
_SHORTEST_LINE = 0.5  # swaths; a fan has hardly settled on a shorter one
_SQUARE_CORNER = np.radians(70)  # of turn, beyond which a fan misses much of a corner
_PIECE = 3.0  # swaths of a disc's pass, after which the route may leave it at the next corner


def lay_wall_passes(
    region: shapely.Geometry,
    gaps: list[shapely.Polygon],
    water: Water,
    pattern: Pattern,
    depth: float,
    bridge: float,
    shortest: float,
) -> list[Array]:
    """Lay (k, 2) passes beside the gaps, parallel to the region's edge and `depth` m inside it.

    Stretches within `bridge` m are joined, and those under `shortest` m are left out. A line
    footprint gets straight lines.
    """
    if not gaps:
        return []
    # Smoothing, for fewer corners, may use up what the depth leaves of the reach.
    smoothing = max(pattern.reach - depth, 0.0)
    inner = offset(_without_piles(region, pattern), -depth).simplify(min(smoothing, depth / 4))
    loops = rings(shapely.make_valid(inner) & _without_piles(water.shape, pattern))
    if not loops:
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
    passes = [
        piece
        for index in np.unique(owner[side])
        for track in _stretches(loops[index], places[owner[side] == index], bridge)
        if length(track) > shortest
        for piece in (_pieces(track, pattern) if pattern.is_disc else _lines(track, pattern, depth))
    ]
    return water.clip(passes, (0.01 if pattern.is_disc else _SHORTEST_LINE) * pattern.swath)


def _without_piles(shape: shapely.Geometry, pattern: Pattern) -> shapely.Geometry:
    largest = np.pi * _PILE * pattern.swath
    return shapely.union_all(
        [
            shapely.Polygon(
                part.exterior, [hole for hole in part.interiors if hole.length > largest]
            )
            for part in polygons(shape)
        ]
    )


def _pieces(track: Array, pattern: Pattern) -> list[Array]:
    """A pass in pieces, between which the route may leave it."""
    cuts, flown = [0], 0.0
    for index, step in enumerate(np.hypot(*np.diff(track[:-1], axis=0).T), 1):
        flown += step
        if flown >= _PIECE * pattern.swath:
            cuts.append(index)
            flown = 0.0
    return [track[first : last + 1] for first, last in pairwise([*cuts, len(track) - 1])]


def _lines(track: Array, pattern: Pattern, depth: float) -> list[Array]:
    """A pass as straight lines. At a corner of the area, the longer one runs on into it."""
    lines = legs(track)
    lines = lines[np.hypot(*(lines[:, 1] - lines[:, 0]).T) > _SHORTEST_LINE * pattern.swath]
    steps = lines[:, 1] - lines[:, 0]
    lengths, headings = np.hypot(*steps.T), as_complex(steps)
    ways = steps / lengths[:, None]
    corners = list(pairwise(range(len(lines))))
    if np.array_equal(track[0], track[-1]) and len(lines) > 2:
        corners.append((len(lines) - 1, 0))
    for into, out in corners:
        turn = np.angle(headings[out] / headings[into])
        if turn > _SQUARE_CORNER and np.allclose(lines[into, 1], lines[out, 0], rtol=0):
            longer = depth * np.tan(turn / 2)
            # The far edge of that swath meets the other wall here.
            shorter = (depth + pattern.reach) / np.sin(turn) - longer
            shorter = min(shorter, depth, lengths[[into, out]].min() / 3) * (turn > np.radians(85))
            ahead, behind = (
                (longer, shorter) if lengths[into] > lengths[out] else (-shorter, -longer)
            )
            lines[into, 1] += ahead * ways[into]
            lines[out, 0] += behind * ways[out]
    return list(lines)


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
