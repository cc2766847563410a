"""The area to survey, its walls, and the water in which the vehicle may move."""

from dataclasses import dataclass
from itertools import combinations

import shapely

from rov_guidance.site.boundary import ON_LINE, merged_lines, split_boundary
from rov_guidance.site.geometry import offset, polygonal, polygons

_LEAST_CORRIDOR = 0.5  # m to each side of the way between two open parts


@dataclass(frozen=True)
class Site:
    """The area to survey, the water that the vehicle may use, and its walls, m east and north."""

    area: shapely.MultiPolygon  # to be surveyed
    allowed: shapely.Geometry  # where the vehicle's centre may go; polygonal, may be empty
    walls: shapely.MultiLineString  # what it can hit: every boundary that is not open water


def make_site(
    area: shapely.Geometry,
    standoff: float,
    open_water: shapely.Geometry | None = None,
    fence: shapely.Geometry | None = None,
    keep_out: shapely.Geometry | None = None,
    room: float = 0.0,
) -> Site:
    """A site from a valid Polygon or MultiPolygon.

    The vehicle may cross the outer boundary along the lines `open_water` and go `room` metres
    beyond. It stays `standoff` metres from walls, inside `fence` and outside `keep_out`.
    """
    area = polygonal(shapely.force_2d(area))
    water, (walls, openings) = area, split_boundary(area, open_water)
    if openings:
        water = shapely.union_all([area, *_water_outside(area, openings, walls, room)])

    limits = [walls]
    if fence is not None:
        water = water & fence
        limits.append(polygonal(fence).boundary)
    if keep_out is not None and not keep_out.is_empty:
        water = water - keep_out
        limits.append(polygonal(keep_out).boundary)
    return Site(area, _keep_clear(polygonal(water), merged_lines(limits), standoff), walls)


def within_reach(site: Site, water: shapely.Polygon, reach: float) -> shapely.MultiPolygon:
    """The part of the area within `reach` m of the water, less the pieces behind a wall."""

    def is_in_sight(part: shapely.Polygon) -> bool:
        view = shapely.shortest_line(water, part.representative_point())
        return bool(water.intersects(part) or not view.intersects(site.walls))

    return shapely.MultiPolygon(
        list(filter(is_in_sight, polygons(site.area & water.buffer(reach))))
    )


def _water_outside(
    area: shapely.MultiPolygon,
    openings: list[shapely.MultiLineString],
    walls: shapely.MultiLineString,
    room: float,
) -> list[shapely.Polygon]:
    """The margin beyond the open lines of each part, and the ways between the parts."""
    shapes = [lines.buffer(room, cap_style="flat") for lines in openings]
    for pair in combinations(openings, 2):
        ways = [shapely.shortest_line(*pair)]
        # The nearest points are often the ends of walls, which the standoff would shut off.
        ways.append(shapely.LineString([lines.interpolate(0.5, normalized=True) for lines in pair]))
        shapes += [way.buffer(max(room, _LEAST_CORRIDOR)) for way in ways if not way.crosses(walls)]
    filled = shapely.union_all([shapely.Polygon(part.exterior) for part in area.geoms])
    # A margin wider than the area comes out again behind the far wall, on land.
    open_lines = shapely.GeometryCollection(openings)
    beyond = polygons(shapely.union_all(shapes) - filled)
    wet = [part for part in beyond if (open_lines & part.buffer(ON_LINE)).length > 100 * ON_LINE]
    # The overlap keeps rounding from leaving a crack along the open line.
    return [offset(part, ON_LINE) for part in wet]


def _keep_clear(
    water: shapely.MultiPolygon, limits: shapely.MultiLineString, standoff: float
) -> shapely.MultiPolygon:
    if limits.is_empty:
        return water
    shapely.prepare(limits)
    # Even with no standoff, a wall that has water on both sides must part them.
    radius = standoff + 2 * ON_LINE
    while True:
        # A first small step blunts sharp points, which the second can then follow more closely.
        allowed = polygonal(water - offset(offset(limits, 0.05 * radius), 0.95 * radius))
        if allowed.is_empty:
            return allowed
        # Buffering smooths its input a little, so measure the result.
        shortfall = standoff - shapely.shortest_line(limits, allowed.boundary).length
        if shortfall < -ON_LINE:
            return allowed
        radius += min(1.5 * shortfall, 0.02 * standoff) + 2 * ON_LINE
