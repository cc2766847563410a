"""Straight lines over gaps, chosen one at a time for what they cover per metre.

Each runs with the lanes, or along the nearest edge of the water, so that swaths can be mosaicked.
"""

import heapq
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_guidance.planner.footprint import swaths
from rov_guidance.planner.pattern import Pattern
from rov_guidance.site.geometry import (
    as_complex,
    axes,
    chords,
    edges,
    narrowest,
    polygonal,
    polygons,
)
from rov_guidance.water.water import Water

_SHORTEST = 1.0  # strides of line, where there is water for it
_ALONG_SHORE = 0.8  # against a line that does not run with the lanes
_SURE = 0.9  # share of the reach that is counted on, since no vehicle flies the line exactly
_TIDY = 1.3  # in favour of a line that is centred on its gap, or follows the side of a wide one
_SAMPLES, _ROWS = 61, 37  # without a common factor, so that the samples form no columns


class Effort(NamedTuple):
    """How thoroughly patches are to cover the gaps, and the run-in that each line gets."""

    least_gain: float  # m² that a line must cover
    allowance: float = 0.0  # m² that may be left in all
    run_in: float = 0.0  # m added at both ends of a line, where there is water


def lay_patches(
    gaps: Sequence[shapely.Geometry], water: Water, pattern: Pattern, angle: float, effort: Effort
) -> list[Array]:
    """Lay (2, 2) lines, m east and north, that cover the gaps, the largest gap first."""
    lines: list[Array] = []
    seen: list[shapely.Geometry] = []
    ticket = count()
    # With each gap goes the number of lines that have been taken out of it.
    queue = [(-gap.area, next(ticket), gap, 0) for gap in gaps]
    heapq.heapify(queue)
    left = sum(gap.area for gap in gaps)
    while queue and left > effort.allowance:
        _, _, gap, known = heapq.heappop(queue)
        if gap.area < effort.least_gain:
            break
        touching = [seen[known + k] for k in np.flatnonzero(shapely.intersects(gap, seen[known:]))]
        rest = polygonal(gap - shapely.union_all(touching)) if touching else gap
        if gap.area - rest.area < effort.least_gain / 10:
            line = _best_line(gap, water, pattern, angle, effort.run_in)
            if line is None:
                continue
            [swath] = swaths([line], pattern)
            rest = polygonal(rest - swath)
            if gap.area - rest.area < effort.least_gain:
                # Lines that miss a scattered gap as a whole may still suit its parts.
                parts = polygons(gap)
                if len(parts) > 1:
                    for part in parts:
                        heapq.heappush(queue, (-part.area, next(ticket), part, known))
                continue
            lines.append(line)
            seen.append(swath)
        left -= gap.area - rest.area
        for group in gather(polygons(rest), pattern.swath):
            heapq.heappush(queue, (-group.area, next(ticket), group, len(seen)))
    return lines


def gather(gaps: Sequence[shapely.Polygon], swath: float) -> list[shapely.Geometry]:
    """Group the small gaps that lie within `swath` m, so that one line may take in several.

    A large gap stays alone, and so gets parallel lines.
    """
    large = [gap for gap in gaps if gap.area > 2 * swath**2]
    small = [gap for gap in gaps if gap.area <= 2 * swath**2]
    if len(small) < 2:
        return large + small
    zones = shapely.get_parts(shapely.union_all(shapely.buffer(small, swath / 2, quad_segs=2)))
    tree = shapely.STRtree(shapely.point_on_surface(small))
    groups = [sorted(tree.query(zone, "intersects")) for zone in zones]
    return large + [shapely.MultiPolygon([small[k] for k in group]) for group in groups if group]


def _samples(gap: shapely.Geometry) -> Array:
    """(k, 2) points spread evenly over the gap, however thin and oblique it is."""
    frame = axes(narrowest(gap)[0])
    outline = edges(gap) @ frame.T
    south, north = outline[..., 1].min(), outline[..., 1].max()
    rows = south + (north - south) * (np.arange(_ROWS) + 0.5) / _ROWS
    spans = chords(outline, rows)
    row, chord = np.nonzero(np.isfinite(spans[..., 0]))
    if not len(row):
        return np.asarray(shapely.get_coordinates(gap.representative_point()))
    starts, ends = spans[row, chord].T
    total = np.cumsum(ends - starts)
    at = total[-1] * (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    index = np.searchsorted(total, at)
    along = ends[index] - (total[index] - at)
    return np.asarray(np.column_stack([along, rows[row[index]]]) @ frame)


def _best_line(
    gap: shapely.Geometry, water: Water, pattern: Pattern, angle: float, run_in: float
) -> Array | None:
    around = pattern.swath + run_in
    bounds = np.add(gap.bounds, [-around, -around, around, around])
    shore = edges(water.within(bounds))
    if not len(shore):
        return None
    samples, outline = _samples(gap), shapely.get_coordinates(gap)
    middle = samples[np.linalg.norm(samples - samples.mean(axis=0), axis=1).argmin()]
    approach = water.nearest(middle)
    best, choice = 0.0, None
    for direction in [angle, *water.directions_near(middle, pattern.swath, pattern.stride / 2)]:
        frame = axes(direction)
        offsets = _offsets(outline @ frame[1], approach @ frame[1], pattern)
        spans = chords(shore @ frame.T, offsets)
        in_sight = _in_sight(samples, offsets, frame[1], pattern)
        scores = _scores(samples @ frame.T, offsets, spans, in_sight, pattern, run_in)
        scores[:2] *= _TIDY
        scores *= 1.0 if direction == angle else _ALONG_SHORE
        line, chord = np.unravel_index(scores.argmax(), scores.shape)
        if scores[line, chord] > 1.02 * best:
            best, choice = scores[line, chord], (frame, offsets[line], spans[line, chord])
    return None if choice is None else _trim(gap, *choice, pattern, run_in)


def _offsets(across: Array, approach: float, pattern: Pattern) -> Array:
    """Where to try lines: first the two tidy places, then others by the nearest water."""
    low, high = across.min(), across.max()
    sure = _SURE * pattern.reach
    beside = (pattern.reach + pattern.blind) / 2 if pattern.blind else 0.0
    centred, flush = (low + high) / 2 + np.array([-beside, beside]), [low + sure, high - sure]
    is_wide = high - low > 2 * (sure - beside)
    nudges = pattern.reach * np.array([1e-3, 0.05, 0.15, 0.3, 0.6])
    tidy = [flush, centred] if is_wide else [centred, flush]
    beside_it = approach + 1.2 * pattern.blind * np.array([-1, 1] if pattern.blind else [])
    return np.concatenate([*tidy, approach + nudges, approach - nudges, beside_it])


def _in_sight(samples: Array, offsets: Array, across: Array, pattern: Pattern) -> NDArray[np.bool_]:
    """(lines, samples): whether no wall stands between a sample and the place abeam of it."""
    to_line = offsets[:, None] - samples @ across
    if not pattern.shadows:
        return np.ones(to_line.shape, bool)
    ways = np.repeat([complex(*across), -complex(*across)], len(samples))
    ranges = pattern.shadows.ranges(np.tile(as_complex(samples), 2), ways, pattern.reach)
    return np.asarray((to_line < ranges[: len(samples)]) & (-to_line < ranges[len(samples) :]))


def _scores(
    samples: Array,
    offsets: Array,
    spans: Array,
    in_sight: NDArray[np.bool_],
    pattern: Pattern,
    run_in: float,
) -> Array:
    """(lines, chords): samples seen, per metre flown and turned."""
    along, aside = samples[:, 0], np.abs(samples[:, 1] - offsets[:, None, None])
    flown = along.clip(spans[..., :1], spans[..., 1:])
    beyond = np.abs(along - flown)
    if pattern.is_disc:
        seen = np.hypot(aside, beyond) <= pattern.reach
    else:
        seen = (beyond == 0) & (aside <= pattern.reach) & (aside >= pattern.blind)
    seen &= in_sight[:, None] & (spans[..., 1:] > spans[..., :1] + _SHORTEST * pattern.stride / 3)
    first, last = (
        np.where(seen, flown, np.inf).min(axis=2),
        np.where(seen, flown, -np.inf).max(axis=2),
    )
    gain = seen.sum(axis=2)
    # Favouring the line that sees most keeps a patch from being nibbled in short pieces.
    scores = gain**2 / (np.maximum(last - first, 0.0) + 2 * pattern.swath + 2 * run_in)
    if run_in:
        room = np.minimum(first - spans[..., 0].clip(max=1e12), spans[..., 1].clip(max=1e12) - last)
        scores *= 1 + room.clip(0.0, run_in) / run_in
    return np.asarray(scores)


def _trim(
    gap: shapely.Geometry, frame: Array, y: float, chord: Array, pattern: Pattern, run_in: float
) -> Array | None:
    """The part of a chord from which the gap is seen."""
    [swath] = swaths([np.array([[chord[0], y], [chord[1], y]]) @ frame], pattern)
    along = shapely.get_coordinates(polygonal(gap & swath)) @ frame[0]
    if not len(along):
        return None
    start, end = np.clip([along.min() - run_in, along.max() + run_in], *chord)
    for _ in range(2):  # one end may be against the shore
        short = max(_SHORTEST * pattern.stride - (end - start), 0.0)
        start, end = np.clip([start - short / 2, end + short / 2], *chord)
    return np.asarray(np.array([[start, y], [end, y]]) @ frame)
