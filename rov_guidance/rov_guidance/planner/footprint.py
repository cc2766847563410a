"""The ground that an ideal track covers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan
from rov_guidance.site.geometry import legs, polygonal

_SURVEYING = ("lane", "infill")
# Swaths share edges, and an overlay in floating point can then lose a whole one without a word.
_GRID = 2.0**-20  # m
_SEAM = 2 * _GRID  # added to the reach, so that swaths which just meet leave no crack


def swaths(tracks: Sequence[Array], pattern: Pattern) -> list[shapely.Geometry]:
    """The ground that each (k, 2) track covers. A line footprint sees nothing round a corner."""
    shapes = _in_the_open(tracks, pattern)
    if not pattern.shadows:
        return shapes
    trim = partial(pattern.shadows.trim, reach=pattern.reach, is_disc=pattern.is_disc)
    return list(map(trim, shapes, tracks))


def _in_the_open(tracks: Sequence[Array], pattern: Pattern) -> list[shapely.Geometry]:
    if pattern.is_disc:
        lines = [shapely.linestrings(track) for track in tracks]
        return list(shapely.buffer(lines, pattern.reach + _SEAM, quad_segs=8))
    reach, blind = pattern.reach + _SEAM, pattern.blind
    bands = [(blind, reach), (-reach, -blind)] if blind else [(-reach, reach)]
    shapes = []
    for track in tracks:
        ends = legs(track)
        step = np.diff(ends, axis=1)
        left = step[..., ::-1] * (-1, 1) / np.linalg.norm(step, axis=2, keepdims=True)
        corners = [np.hstack([ends + a * left, ends[:, ::-1] + b * left]) for a, b in bands]
        boxes = shapely.polygons(np.vstack(corners))
        shapes.append(boxes[0] if len(boxes) == 1 else _union(boxes))
    return shapes


def covered(tracks: Sequence[Array], pattern: Pattern) -> shapely.MultiPolygon:
    """The ground that any of the (k, 2) tracks covers, in metres east and north."""
    return _union(swaths(tracks, pattern))


def swept_area(plan: Plan, pattern: Pattern) -> shapely.Geometry:
    """The ground that the ideal track covers on at least `pattern.passes` separate passes.

    A pass is an unbroken run of lane or infill legs that does not double back. A disc sees on
    turns and transits too, but these join passes and do not count as a further one.
    """
    surveying = np.isin(plan.kinds[1:], _SURVEYING)
    step = np.diff(plan.points, axis=0)
    step /= np.linalg.norm(step, axis=1, keepdims=True)
    doubles_back = (step[:-1] * step[1:]).sum(axis=1) < -0.9
    breaks = np.flatnonzero(np.diff(surveying) | doubles_back) + 1
    runs = [
        plan.points[first : last + 1]
        for first, last in zip([0, *breaks], [*breaks, len(surveying)], strict=True)
        if last > first and (surveying[first] or (pattern.is_disc and pattern.passes == 1))
    ]
    if pattern.passes == 1 or not runs:
        return covered(runs, pattern)
    return _by_count(swaths(runs, pattern), pattern.passes)[-1]


def _union(shapes: Sequence[shapely.Geometry]) -> shapely.MultiPolygon:
    return polygonal(shapely.union_all(shapes, grid_size=_GRID))


def _by_count(shapes: list[shapely.Geometry], most: int) -> list[shapely.Geometry]:
    """What lies in at least one of the shapes, in at least two, and so on up to `most`."""
    if len(shapes) == 1:
        return [shapes[0], *[shapely.MultiPolygon()] * (most - 1)]
    middle = len(shapes) // 2
    first, second = _by_count(shapes[:middle], most), _by_count(shapes[middle:], most)
    counts = []
    for level in range(most):
        shared = [
            polygonal(shapely.intersection(first[k], second[level - 1 - k], grid_size=_GRID))
            for k in range(level)
        ]
        counts.append(_union([first[level], second[level], *shared]))
    return counts
