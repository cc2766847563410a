"""Plane geometry, on shapely's shapes and on arrays of points."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import law

Points = NDArray[np.complex128]  # east + i north

# A corner that would stick out more than this many offsets is cut off there.
_MITRE_LIMIT = 1.1
_HAIRLINE = 1e-4  # m


class Rectangle(NamedTuple):
    """A rectangular area. Lanes run along its width, which points along `heading` from `origin`."""

    width: float  # m, along the lanes
    height: float  # m, across them
    origin: tuple[float, float]  # m east and north, of a corner
    heading: float  # rad anticlockwise from east

    def to_world(self, local: Array) -> Array:
        """Convert (k, 2) points from metres along and across the lanes to east and north."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        along, across = local.T
        east, north = along * cos - across * sin, along * sin + across * cos
        return np.column_stack([self.origin[0] + east, self.origin[1] + north])

    @property
    def outline(self) -> Array:
        """The corners as a closed (5, 2) ring, m east and north."""
        unit = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
        return self.to_world(unit * np.array([self.width, self.height]))


def polygons(shape: shapely.Geometry | None) -> list[shapely.Polygon]:
    """The parts of a shape that have an area, without the stray lines and points of an overlay."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return list(parts[shapely.area(parts) > 0])


def polygonal(shape: shapely.Geometry) -> shapely.MultiPolygon:
    """The parts of a shape that have an area, as one MultiPolygon."""
    return shapely.MultiPolygon(polygons(shape))


def offset(shape: shapely.Geometry, distance: float) -> shapely.Geometry:
    """Buffer a shape by `distance`, with corners outside the true arcs, which chords would cut."""
    # Cutting the corners of a hairline offset would only make legs too short to fly.
    limit = _MITRE_LIMIT if abs(distance) > _HAIRLINE else 20.0
    return shape.buffer(distance, cap_style="square", join_style="mitre", mitre_limit=limit)


def rings(shape: shapely.Geometry) -> list[Array]:
    """A shape's outlines and holes as closed (k, 2) rings, each with the inside on its left."""
    oriented = [shapely.geometry.polygon.orient(part) for part in polygons(shape)]
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(oriented or None)]


def legs(points: Array) -> Array:
    """The start and end of each leg through (k, 2) points, as (k - 1, 2, 2)."""
    return np.stack([points[:-1], points[1:]], axis=1)


def segments(lines: shapely.Geometry) -> Array:
    """The start and end of every segment of some lines, as (k, 2, 2)."""
    points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return np.compress(line[:-1] == line[1:], legs(points), axis=0)


def edges(shape: shapely.Geometry) -> Array:
    """The start and end of every edge of a shape's outlines and holes, as (k, 2, 2)."""
    return segments(shapely.get_rings(shapely.get_parts(shape)))


def length(points: Array) -> float:
    """The length of the polyline through (k, 2) points."""
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


def axes(angle: float) -> Array:
    """The (2, 2) rotation whose rows point along and across the direction `angle`, rad.

    `points @ axes.T` enters that frame, and `@ axes` leaves it.
    """
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


def narrowest(shape: shapely.Geometry) -> tuple[float, float]:
    """The direction, rad, and the width of the narrowest strip that holds the shape."""
    hull = shapely.get_coordinates(shape.convex_hull)
    step = np.diff(hull, axis=0)
    angles = np.arctan2(step[:, 1], step[:, 0])
    widths = np.ptp(hull @ np.array([-np.sin(angles), np.cos(angles)]), axis=0)
    return float(angles[widths.argmin()]), float(widths.min())


def chords(outline: Array, offsets: Array) -> Array:
    """Where lines y = offset run inside a polygon, given its (k, 2, 2) edges.

    Returns (lines, most chords, 2): the x of entry and exit, in order, padded with infinity.
    """
    (x0, y0), (x1, y1) = outline.transpose(1, 2, 0)
    order = np.argsort(offsets)
    first, stop = (np.searchsorted(offsets[order], f(y0, y1)) for f in (np.minimum, np.maximum))
    edge = np.repeat(np.arange(len(first)), stop - first)
    line = order[first[edge] + np.arange(len(edge)) - np.searchsorted(edge, edge)]
    line, edge = np.sort(line), edge[np.argsort(line, kind="stable")]
    share = (offsets[line] - y0[edge]) / (y1[edge] - y0[edge])
    rank = np.arange(len(line)) - np.searchsorted(line, line)
    crossings = np.full((len(offsets), rank.max(initial=1) + 1), np.inf)
    crossings[line, rank] = x0[edge] + share * (x1[edge] - x0[edge])
    return np.sort(crossings).reshape(len(offsets), -1, 2)


def merge_spans(spans: Array, bridge: float) -> Array:
    """Join the (k, 2) intervals that overlap or lie within `bridge` of each other."""
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    ends = np.maximum.accumulate(spans[:, 1])
    breaks = spans[1:, 0] > ends[:-1] + bridge
    return np.column_stack([spans[np.append(True, breaks), 0], ends[np.append(breaks, True)]])


def line_through(points: Array) -> shapely.Geometry:
    """The line through (k, 2) points; a point if they coincide, as GEOS crashes on such a line."""
    return (
        shapely.linestrings(points) if np.ptp(points, axis=0).any() else shapely.points(points[0])
    )


def as_complex(points: Array) -> Points:
    """Convert (..., 2) points to complex numbers, east + i north."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def as_pairs(points: Points) -> Array:
    """Convert complex numbers, east + i north, to (..., 2) points."""
    return np.stack([points.real, points.imag], axis=-1)


@law
def to_left(origin: complex, towards: complex, point: complex) -> float:
    """Twice the area of a triangle: positive if `point` is left of the line from `origin`."""
    ahead, aside = towards - origin, point - origin
    return ahead.real * aside.imag - ahead.imag * aside.real


@law
def apart(a: complex, b: complex) -> float:
    """The distance between two points. `abs` guards against overflow, and is far slower."""
    return math.sqrt((a.real - b.real) ** 2 + (a.imag - b.imag) ** 2)
