"""Slitting the water from each obstacle to the shore, so that no route can go round one.

In water with no holes every way home undoes the way out, and so leaves a tether free. Each slit
starts at its hole's furthest point and runs further out. It therefore ends on the shore or on a
hole that reaches further still, and slits never close a ring that would cut water off.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.site.geometry import Points, as_complex, as_pairs, edges, polygons
from rov_guidance.water.rays import Rays

_HALF_WIDTH = 5e-4  # m
_STEP = 0.0137  # m out from a hole; no round number, as sites are drawn in those


class Outwards(NamedTuple):
    """For points, as east + i north: how far out each one is, and how a slit leaves it."""

    distances: Array  # m
    ways: Points  # unit directions further out
    asides: Points  # m that it first steps across that direction


Rule = Callable[[Points], Outwards]


def along_lanes(angle: float, divide: Array, lanes: Array, spacing: float) -> Rule:
    """Along lanes at `angle`, rad, away from the line across them through the point `divide`.

    Slits run midway between the `lanes`, given as (k, 2) points on them and at most `spacing` m
    apart. Holes between the same two lanes then share one.
    """
    way, origin = np.exp(1j * angle), complex(*divide)
    rows = np.r_[-np.inf, np.unique(((as_complex(lanes) - origin) / way).imag.round(6)), np.inf]

    def rule(points: Points) -> Outwards:
        local = (points - origin) / way
        above = np.searchsorted(rows, local.imag)
        below, above = rows[above - 1].clip(-1e12), rows[above].clip(max=1e12)
        asides = np.where(above - below < 1.5 * spacing, (above + below) / 2 - local.imag, 0.0)
        ways = np.where(local.real < 0, -way, way)
        return Outwards(abs(local.real), ways, 1j * way * (asides + _STEP))

    return rule


def away_from(anchor: Array) -> Rule:
    """Straight away from a point, which needs the least tether if that is its anchor."""

    def rule(points: Points) -> Outwards:
        away = points - complex(*anchor)
        ways = np.exp(1j * np.angle(away))
        return Outwards(np.abs(away), ways, 1j * _STEP * ways)

    return rule


def slit(shape: shapely.Polygon, rule: Rule) -> shapely.Polygon:
    """A polygon of water, m, with a hairline cut outwards from each hole. It then has none."""
    while shape.interiors:
        corners, hole = shapely.get_coordinates(list(shape.interiors), return_index=True)
        points = as_complex(corners)
        order = np.lexsort((rule(points).distances.round(6), hole))
        roots = points[order[np.append(np.diff(hole[order]) > 0, True)]]
        _, ways, asides = rule(roots)
        shore, first, across = (
            Rays(edges(shape)),
            roots + _STEP * ways,
            np.exp(1j * np.angle(asides)),
        )
        room = _ranges(shape, shore, first, across)
        second = first + across * np.minimum(room, abs(asides))
        ends = second + ways * np.where(
            room > abs(asides), _ranges(shape, shore, second, ways), 0.0
        )
        lines = shapely.linestrings(as_pairs(np.column_stack([roots, first, second, ends])))
        cuts = shapely.buffer(lines, _HALF_WIDTH, cap_style="square", join_style="mitre")
        shape = max(polygons(shape - shapely.union_all(cuts)), key=lambda part: part.area)
    return shape


def _ranges(shape: shapely.Polygon, shore: Rays, starts: Points, ways: Points) -> Array:
    """How far each ray goes before it meets the shore, m; zero if it starts on land."""
    ranges = np.where(shapely.contains_xy(shape, starts.real, starts.imag), np.inf, 0.0)
    # Among many holes, a short ray finds the next one without meeting all the rest.
    reach = np.sqrt(shape.area / len(starts))
    while len(waiting := np.flatnonzero(np.isinf(ranges))):
        ranges[waiting] = shore.ranges(starts[waiting], ways[waiting], reach)
        reach *= 2
    return ranges
