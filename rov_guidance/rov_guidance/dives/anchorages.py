"""Sharing an area out among the places where a boat anchors."""

import math

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.site.geometry import as_complex, axes, narrowest, polygonal, polygons
from rov_guidance.water.water import Water

_CANDIDATES = 7  # a side, of the grid of places that are tried
_RIM = 60  # points round a part, to which the tether is measured
_SWING = 2.0  # m inside the allowed water that a boat is put, where there is room


def divide(region: shapely.Geometry, count: int) -> list[shapely.MultiPolygon]:
    """A region in `count` compact parts of equal area, by cuts across its longer side."""
    if count == 1:
        return [polygonal(region)]
    frame = axes(narrowest(region)[0])
    local = shapely.make_valid(shapely.transform(region, lambda points: points @ frame.T))
    west, south, east, north = np.add(local.bounds, [-1, -1, 1, 1])
    low, high, first = west, east, count // 2
    for _ in range(16):
        cut = (low + high) / 2
        share = shapely.clip_by_rect(local, west, south, cut, north).area / region.area
        low, high = (cut, high) if share < first / count else (low, cut)
    half = shapely.transform(shapely.box(west, south, cut, north), lambda points: points @ frame)
    return divide(polygonal(region & half), first) + divide(polygonal(region - half), count - first)


def best_anchorage(water: Water, part: shapely.Geometry) -> tuple[tuple[float, float], float]:
    """The place in the water from which a part is nearest, and about the furthest that is, m."""
    roomy = polygons(water.shape.buffer(-_SWING, quad_segs=2))
    berth = shapely.MultiPolygon(roomy) if roomy else water.shape
    west, south, east, north = part.bounds
    grid = np.linspace([west, south], [east, north], _CANDIDATES + 2)[1:-1]
    wishes = [
        *shapely.get_coordinates(shapely.minimum_bounding_circle(part).centroid),
        *np.stack(np.meshgrid(*grid.T), axis=-1).reshape(-1, 2),
    ]
    places = _nearest_in(berth, np.array(wishes))
    places = places.round(2) if roomy else places
    outline = shapely.get_coordinates(
        part.simplify(part.length / 500).segmentize(part.length / _RIM)
    )
    rim = _nearest_in(water.shape, outline)
    pairs = np.stack(np.meshgrid(range(len(places)), len(places) + np.arange(len(rim))), axis=-1)
    costs = water.mesh.costs(as_complex(np.vstack([places, rim])), pairs.reshape(-1, 2))
    furthest = costs.reshape(len(rim), -1).max(axis=0)
    east, north = places[furthest.argmin()].tolist()
    return (east, north), float(furthest.min())


def fewest_anchorages(region: shapely.Geometry, reach: float) -> int:
    """A lower bound on the parts of a region that each lie within `reach` m of one place."""
    return max(math.ceil(region.area / (2 * reach**2 + 1e-9) / 1.5), 1)


def _nearest_in(shape: shapely.Geometry, points: Array) -> Array:
    shapely.prepare(shape)
    return np.asarray(
        shapely.get_coordinates(shapely.shortest_line(shape, shapely.points(points)))[::2]
    )
