"""Parallel lanes over a region, and the angle at which to lay them."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.lawnmower import MAX_LANES, lane_offsets
from rov_guidance.planner.pattern import Pattern
from rov_guidance.site.geometry import axes, chords, edges, merge_spans, polygonal, polygons
from rov_guidance.water.water import Water

_TURN_COST = 2.0  # spacings of lane that the slowing at a turn is worth
_BRIDGE = 2.0  # spacings of covered ground that a lane crosses rather than stop
_SIMPLE = 400  # corners
_OBLIQUE = 0.98  # of the cost along an edge, under which lanes that follow none are worth it
_SHORTEST = 0.1  # spacings


def rank_angles(region: shapely.Geometry, pattern: Pattern) -> list[float]:
    """Lane angles, rad from east in [0, π), best first by lane length plus a cost for each turn.

    They follow the region's edges, unless another is clearly better.
    """
    outline = edges(shapely.simplify(region, pattern.spacing / 20))
    step = outline[:, 1] - outline[:, 0]
    longest = step[np.argsort(-np.hypot(*step.T), kind="stable")[:12]]
    angles = np.arctan2(longest[:, 1], longest[:, 0])
    angles = np.append(angles, angles[0] + math.pi / 2) % math.pi
    angles = angles[np.sort(np.unique(angles.round(3), return_index=True)[1])]

    def cost(angle: float) -> float:
        local = outline @ axes(angle).T
        offsets = _offsets(local[..., 1].min(), local[..., 1].max(), pattern)
        pitch = np.diff(offsets).max() if len(offsets) > 1 else pattern.spacing
        along, across = np.abs(np.diff(local, axis=1)[:, 0]).T
        # Each lane ends twice on the outline, so its travel across the lanes counts the turns.
        turns = across.sum() / (2 * pitch)
        # Against a slanting edge the lanes overrun, and the turns follow the slant.
        slant = np.minimum(across / pitch, 1.0) @ (along + np.hypot(along, across)) / 2
        return round(float(region.area / pitch + slant + _TURN_COST * pattern.spacing * turns), 6)

    ranked = sorted(angles.tolist(), key=cost)
    oblique = min(np.radians(range(0, 180, 10)).tolist(), key=cost)
    return [oblique, *ranked] if cost(oblique) < _OBLIQUE * cost(ranked[0]) else ranked


class Fit(NamedTuple):
    """How far lanes run. All but the run-in make them shorter, at some cost in overlap."""

    is_tight: bool = False  # a whole spacing apart, with the slack all outside the outer lanes
    cap: float = 0.0  # m; a lane stops once a disc of this radius has reached the end of its strip
    tip: float = 0.0  # m; a lane does not follow its strip to where it is thinner than this
    run_in: float = 0.0  # m added at both ends, where there is water


def lay_lanes(
    region: shapely.Geometry, water: Water, pattern: Pattern, angle: float, shift: float, fit: Fit
) -> list[Array]:
    """Lay (2, 2) lanes along `angle`, each as long as its strip of the region needs, within water.

    `shift` moves them sideways by a share of their pitch.
    """
    frame = axes(angle)
    shore = water.edges @ frame.T
    lowest, highest = shore[..., 1].min() + 1e-7, shore[..., 1].max() - 1e-7
    shortest = _SHORTEST * pattern.spacing
    bridge, lanes = _BRIDGE * pattern.spacing + 2 * fit.run_in, []
    for part in polygons(
        shapely.make_valid(shapely.transform(region, lambda points: points @ frame.T))
    ):
        _, south, _, north = part.bounds
        offsets = _offsets(south, north, pattern, shift, fit.is_tight)
        offsets = np.unique(offsets.clip(lowest, highest))
        limits = np.concatenate([[south], (offsets[:-1] + offsets[1:]) / 2, [north]])
        low = np.maximum(limits[:-1], offsets - pattern.reach)
        high = np.minimum(limits[1:], offsets + pattern.reach)
        strips = np.array(_strips(part, low, np.maximum(low, high)))
        if fit.tip:
            strips = _thicker_than(strips, fit.tip)
        for y, strip, free in zip(offsets, strips, chords(shore, offsets), strict=True):
            needs = [_span(piece, y, fit.cap, shortest) for piece in polygons(strip)]
            if not needs:
                continue
            for chord in free[np.isfinite(free[:, 0])]:
                spans = np.clip(needs, *chord)
                spans = spans[spans[:, 1] - spans[:, 0] > shortest / 2]
                if not len(spans):
                    continue
                spans = np.add(merge_spans(spans, bridge), [-fit.run_in, fit.run_in])
                for x0, x1 in spans.clip(*chord):
                    lanes.append(np.array([[x0, y], [x1, y]]) @ frame)
    return lanes


def lay_cross_lines(
    region: shapely.Geometry, water: Water, spacing: float, angle: float
) -> list[Array]:
    """Lay (2, 2) lines at right angles to the lanes, at most `spacing` m apart.

    They are a check, and need cover no strip.
    """
    frame = axes(angle + math.pi / 2)
    inside = polygonal(region & water.shape)
    if inside.is_empty:
        return []
    outline = edges(inside) @ frame.T
    offsets = _offsets(outline[..., 1].min(), outline[..., 1].max(), Pattern(spacing, spacing))
    return [
        np.array([[x0, y], [x1, y]]) @ frame
        for y, free in zip(offsets, chords(outline, offsets), strict=True)
        for x0, x1 in free[np.isfinite(free[:, 0])]
        if x1 - x0 > 0.01 * spacing
    ]


def _offsets(
    south: float, north: float, pattern: Pattern, shift: float = 0.0, is_tight: bool = False
) -> Array:
    if north - south > MAX_LANES * pattern.spacing:
        raise ValueError(
            f"lines {pattern.spacing:g} m apart across {north - south:.0f} m"
            f" would number more than {MAX_LANES}"
        )
    offsets = south + lane_offsets(north - south, pattern.spacing, pattern.swath, pattern.lanes)
    if is_tight and pattern.lanes == "centred":
        offsets = offsets.mean() + pattern.spacing * (
            np.arange(len(offsets)) - (len(offsets) - 1) / 2
        )
    if shift and len(offsets) > 1:
        pitch = offsets[1] - offsets[0]
        shifted = np.append(offsets[0] - pitch, offsets) + shift * pitch
        return np.unique(shifted.clip(south, north))
    return offsets


def _strips(shape: shapely.Geometry, low: Array, high: Array) -> list[shapely.Geometry]:
    """The shape between each pair of heights. Halving it first keeps a complex one cheap."""
    west, _, east, _ = (0, 0, 0, 0) if shape.is_empty else shape.bounds
    if len(low) < 4 or shapely.get_num_coordinates(shape) < _SIMPLE:
        return list(shapely.intersection(shape, shapely.box(west, low, east, high)))
    strips, middle = [], len(low) // 2
    for rows in (slice(middle), slice(middle, None)):
        half = shape & shapely.box(west - 1, low[rows].min() - 1, east + 1, high[rows].max() + 1)
        strips += _strips(polygonal(half), low[rows], high[rows])
    return strips


def _thicker_than(strips: shapely.Geometry, thickness: float) -> shapely.Geometry:
    half = np.array([0, thickness / 2])
    raised = shapely.transform(strips, lambda points: points + half)
    return shapely.intersection(raised, shapely.transform(strips, lambda points: points - half))


def _span(piece: shapely.Polygon, y: float, cap: float, shortest: float) -> tuple[float, float]:
    """From where to where a lane at `y` must run to cover the piece."""
    along, across = shapely.get_coordinates(piece).T
    ahead = np.sqrt(np.maximum(cap**2 - (across - y) ** 2, 0.0))
    start, end = (along + ahead).min(), (along - ahead).max()
    padding = max(shortest - (end - start), 0.0) / 2
    return start - padding, end + padding
