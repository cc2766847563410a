"""One connected piece of the water that a vehicle's centre may use."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.site.geometry import as_pairs, edges, offset, polygonal, polygons
from rov_guidance.water.detours import Corners
from rov_guidance.water.mesh import Mesh

MARGIN = 1e-5  # m that routes keep inside the allowed water, so that rounding never takes them out
ON_EDGE = 1e-3  # m outside it at which a point that was asked for still counts as in it
_TILE = 4  # times the size of a window on the water


def pieces(allowed: shapely.Geometry) -> list[shapely.Polygon]:
    """The connected pieces of the allowed water. Raises `ValueError` if there is none."""
    found = polygons(offset(allowed, -MARGIN))
    if not found:
        raise ValueError(
            "there is no water left for the vehicle: the standoff, the shoals, the fence and the"
            " keep-out zones together rule out the whole area"
        )
    return found


class Water:
    """One connected piece of allowed water, in metres east and north, and ways through it."""

    def __init__(self, shape: shapely.Polygon) -> None:
        self.shape = shape
        # A way may graze the shape's own boundary, so it is blocked just outside.
        self._outer = max(polygons(offset(shape, MARGIN / 2)), key=lambda part: part.area)
        self._shore = self._outer.boundary
        self._tiles: dict[tuple[float, ...], shapely.Geometry] = {}

    @classmethod
    def around(cls, allowed: shapely.Geometry, point: tuple[float, float] | Array) -> "Water":
        """The piece of the allowed water that holds the point, or else lies nearest to it."""
        return cls(min(pieces(allowed), key=shapely.Point(point).distance))

    def __reduce__(self) -> tuple[type["Water"], tuple[shapely.Polygon]]:
        return Water, (self.shape,)

    @cached_property
    def edges(self) -> Array:
        """The start and end of every edge of its outline and holes, as (k, 2, 2)."""
        return edges(self.shape)

    @cached_property
    def mesh(self) -> Mesh:
        """Its triangles, for measuring many ways at once. Any holes are left out."""
        return Mesh(shapely.Polygon(self._outer.exterior))

    @cached_property
    def _corners(self) -> Corners:
        return Corners(self.shape, self._shore)

    def nearest(self, point: tuple[float, float] | Array) -> Array:
        """The point in the water nearest to this one, (2,); itself if it is in the water."""
        shapely.prepare(self.shape)
        if shapely.intersects_xy(self.shape, *point):
            return np.array(point, float)
        return np.array(shapely.shortest_line(self.shape, shapely.Point(point)).coords[0])

    def within(self, bounds: Array) -> shapely.MultiPolygon:
        """The water within west, south, east and north. It is cut from a tile that is kept."""
        size = 2.0 ** math.ceil(math.log2(_TILE * max(bounds[2:] - bounds[:2])))
        key = size, *(bounds[:2] // size * size).tolist()
        if key not in self._tiles:
            self._tiles[key] = shapely.clip_by_rect(
                self.shape, *key[1:], *np.add(key[1:], 2 * size)
            )
        return polygonal(shapely.clip_by_rect(self._tiles[key], *bounds))

    def directions_near(self, point: Array, within: float, shortest: float) -> list[float]:
        """The angles, rad, of the two nearest edges over `shortest` m long and `within` m away."""
        near = self._edge_index.query(shapely.Point(point), "dwithin", within)
        lines = self._edge_index.geometries[near]
        order = np.lexsort((near, shapely.distance(lines, shapely.Point(point))))
        chosen = self.edges[near[order][shapely.length(lines)[order] > shortest][:2]]
        return [math.atan2(*(end - start)[::-1]) for start, end in chosen]

    @cached_property
    def _edge_index(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(self.edges))

    def is_clear(self, points: Array) -> bool:
        """Whether a (k, 2) track that starts in the water stays there."""
        shapely.prepare(self._shore)
        return not self._shore.intersects(shapely.linestrings(points))

    def path(self, start: Array, end: Array) -> Array:
        """The shortest way between two points in the water, as (k, 2) points with both ends."""
        ends = np.array([start, end], float)
        if np.array_equal(*ends) or self.is_clear(ends):
            return ends
        find = self._corners.way_round if self.shape.interiors else self.mesh.way
        return as_pairs(find(complex(*start), complex(*end)))

    def onwards(self, route: Array, point: Array) -> Array:
        """A (k, 2) route, and then the shortest way on to the water nearest a point."""
        return np.vstack([route, self.path(route[-1], self.nearest(point))[1:]])

    def clip(self, tracks: Sequence[Array], shortest: float) -> list[Array]:
        """The parts of (k, 2) tracks that lie in the water, if over `shortest` m long."""
        kept = []
        for track in tracks:
            line = shapely.linestrings(track)
            if self.is_clear(track):
                parts = [line] if shapely.intersects_xy(self._outer, *track[0]) else []
            else:
                bounds = np.add(line.bounds, [-1, -1, 1, 1])
                near = shapely.make_valid(shapely.clip_by_rect(self._inner, *bounds))
                parts = shapely.get_parts(shapely.line_merge(line & near))
            kept += [shapely.get_coordinates(part) for part in parts if part.length > shortest]
        return kept

    @cached_property
    def _inner(self) -> shapely.Geometry:
        """Between the shape and its shore, so that a track along the shape's edge is inside."""
        return offset(self.shape, MARGIN / 4)
