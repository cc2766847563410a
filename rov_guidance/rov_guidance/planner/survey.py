"""A whole survey: lanes, passes along the walls and patches, in order and joined."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.cells import find_cells
from rov_guidance.planner.footprint import covered
from rov_guidance.planner.join import Route
from rov_guidance.planner.lanes import Fit, lay_cross_lines, lay_lanes, rank_angles
from rov_guidance.planner.order import order_tracks, reorder_tracks
from rov_guidance.planner.patches import Effort, lay_patches
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan
from rov_guidance.planner.site import Site, within_reach
from rov_guidance.planner.walls import lay_wall_passes, split_pass
from rov_guidance.planner.water import ON_EDGE, Water, pieces
from rov_guidance.site.geometry import length, narrowest, polygons

_ALLOWANCE = 0.004  # share of the reachable area that is not worth more route
_LEAST_PATCH = 0.001  # square swaths
_GOOD_LENGTH = 1.33  # times area / spacing; leaner layouts are tried for a route that is longer
_SEARCH_TRACKS = 400  # tracks laid in all, after which no other layout is tried
_FEW_LANES = 7
_WORTHWHILE = 0.995  # of its length, for a layout to replace an earlier one


class Layout(NamedTuple):
    """A planned survey: its route, the angle of its lanes, and the area that it can reach."""

    plan: Plan  # kinds: "start", "lane" (also wall passes and cross lines), "turn", "transit"
    angle: float  # of the lanes, rad anticlockwise from east
    reachable: shapely.Geometry  # what the footprint can reach from the water that the route is in


class _Recipe(NamedTuple):
    """The choices that make one layout. The defaults give the most even overlap."""

    angle: float
    depth: float = 0.85  # reaches from a wall to the pass along it
    bridge: float = 2.0  # swaths without a gap through which a wall pass carries on
    shortest_pass: float = 0.5  # swaths; the gaps beside a shorter wall pass are patched instead
    tip: float = 0.0  # spacings; see `Fit`
    is_tight: bool = False


class _Tracks(NamedTuple):
    """One coverage of the area."""

    lanes: list[Array]
    walls: list[Array]
    patches: list[Array]


def plan_survey(site: Site, pattern: Pattern) -> Layout:
    """Plan a survey of a site, from the launch point, if any, to the end of the last line."""
    water, reachable = _choose_water(site, pattern)
    # Lanes that are asked to lie wide apart leave gaps on purpose, which are not to be patched.
    closes_nadir = pattern.spacing <= pattern.reach - pattern.blind
    pattern = pattern._replace(
        swath=max(pattern.swath, pattern.spacing), blind=pattern.blind if closes_nadir else 0.0
    )
    good = _GOOD_LENGTH * pattern.passes * reachable.area / pattern.spacing
    home = _home(water, pattern)
    found: list[tuple[float, Route, float]] = []
    laid = 0
    for recipe in _recipes(reachable, pattern):
        layers = [
            _lay_tracks(reachable, water, pattern, recipe, number / pattern.passes)
            for number in range(pattern.passes)
        ]
        route = _fly(layers, water, pattern, recipe.angle)
        total = length(route.plan.points)
        if home is not None:
            total += length(water.path(route.end, home))
        if not found or total < _WORTHWHILE * found[-1][0]:
            found.append((total, route, recipe.angle))
        laid += sum(len(tracks) for layer in layers for tracks in layer)
        if found[-1][0] <= good or laid > _SEARCH_TRACKS:
            break
    _, route, angle = found[-1]
    if pattern.cross_spacing is not None:
        lines = lay_cross_lines(reachable, water, pattern.cross_spacing, angle)
        cells = find_cells(lines, angle + np.pi / 2, pattern.cross_spacing)
        for line in order_tracks(lines, cells, water, route.end, home):
            route.fly_lane(line, pattern)
    return Layout(route.plan, angle, reachable)


def _choose_water(site: Site, pattern: Pattern) -> tuple[Water, shapely.MultiPolygon]:
    """The piece of water to survey from, and the area within reach of it."""
    options = pieces(site)
    if pattern.launch is not None:
        launch = shapely.Point(pattern.launch)
        options = [min(options, key=launch.distance)]
        if launch.distance(options[0]) > ON_EDGE:
            east, north = shapely.shortest_line(options[0], launch).coords[0]
            raise ValueError(
                f"the launch point ({launch.x:.2f}, {launch.y:.2f}) is"
                f" {launch.distance(options[0]):.3g} m outside the water that the vehicle may"
                f" use; the nearest point inside is ({east:.2f}, {north:.2f})"
            )
    within = [within_reach(site, piece, pattern.reach) for piece in options]
    best = int(np.argmax(shapely.area(within)))
    if within[best].is_empty:
        raise ValueError("none of the area is within reach of the water that the vehicle may use")
    return Water(options[best]), within[best]


def _recipes(reachable: shapely.Geometry, pattern: Pattern) -> Iterator[_Recipe]:
    angles = rank_angles(reachable, pattern)[:6] if pattern.angle is None else [pattern.angle]
    yield _Recipe(angles[0])
    # In a narrow area the turns are most of the excess, and fewer of them matters more than metres.
    if narrowest(reachable)[1] < _FEW_LANES * pattern.spacing:
        return
    for choices in (
        (0.92, 1.2, 1.5, 0.1, True),
        (0.92, 1.2, 7.0, 0.1, True),
        (0.92, 0.7, 3.0, 0.05, False),
        (0.92, np.inf, 1.5, 0.1, True),
    ):
        for angle in angles:
            yield _Recipe(angle, *choices)


def _lay_tracks(
    region: shapely.Geometry, water: Water, pattern: Pattern, recipe: _Recipe, shift: float
) -> _Tracks:
    allowance = _ALLOWANCE * region.area / pattern.passes
    lanes = lay_lanes(region, water, pattern, recipe.angle, shift, Fit(recipe.is_tight))
    gaps = polygons(region - covered(lanes, pattern))
    # Wall passes and lanes overlap each other, by half as much as neighbouring lanes do.
    narrow = pattern._replace(swath=(pattern.swath + pattern.spacing) / 2)
    walls = lay_wall_passes(
        region,
        _worth_covering(gaps, allowance),
        water,
        narrow,
        recipe.depth * narrow.reach,
        recipe.bridge * pattern.swath,
    )
    walls = [track for track in walls if length(track) > recipe.shortest_pass * pattern.swath]
    if walls:
        rest = _without_slivers(region - covered(walls, narrow._replace(blind=0.0)), pattern)
        cap = pattern.spacing / 2 if pattern.is_disc else 0.0
        fit = Fit(recipe.is_tight, cap, recipe.tip * pattern.spacing)
        lanes = lay_lanes(rest, water, pattern, recipe.angle, shift, fit)
        walls = [_start_near(track, lanes) for track in walls]
        gaps = polygons(region - covered(lanes + walls, pattern))
    effort = Effort(min(_LEAST_PATCH * pattern.swath**2, allowance / 20), allowance)
    return _Tracks(lanes, walls, lay_patches(gaps, water, pattern, recipe.angle, effort))


def _worth_covering(gaps: list[shapely.Polygon], allowance: float) -> list[shapely.Polygon]:
    """All but the smallest gaps; none if they all fit in the allowance."""
    gaps = sorted(gaps, key=lambda gap: gap.area)
    totals = np.cumsum(shapely.area(gaps))
    if not gaps or totals[-1] <= allowance:
        return []
    return gaps[np.searchsorted(totals, allowance / 4) :]


def _without_slivers(region: shapely.Geometry, pattern: Pattern) -> shapely.MultiPolygon:
    """The region without its specks and slivers, which a patch covers better than a lane."""
    return shapely.MultiPolygon([p for p in polygons(region) if p.area > pattern.swath**2 / 2])


def _start_near(track: Array, lanes: list[Array]) -> Array:
    """A closed track, begun at its vertex nearest to the end of a lane."""
    if not lanes or not np.array_equal(track[0], track[-1]):
        return track
    ends = shapely.multipoints(np.vstack(lanes))
    first = int(shapely.distance(ends, shapely.points(track[:-1])).argmin())
    return np.vstack([track[first:-1], track[: first + 1]])


def _home(water: Water, pattern: Pattern) -> Array | None:
    return None if pattern.launch is None else water.nearest(pattern.launch)


def _fly(
    layers: list[_Tracks],
    water: Water,
    pattern: Pattern,
    angle: float,
) -> Route:
    """One coverage after the other, so that a place's passes are well apart."""
    route = None if pattern.launch is None else Route(water, pattern.launch)
    for number, (lanes, walls, patches) in enumerate(layers, 1):
        cells = find_cells(lanes, angle, pattern.spacing)
        start = None if route is None else route.end
        finish = _home(water, pattern) if number == len(layers) else None
        flown = order_tracks(lanes + walls, cells, water, start, finish)
        if walls or patches:
            flown = [piece for track in flown for piece in split_pass(track, pattern)]
            flown = reorder_tracks(flown, patches, water, start, finish)
        for track in flown:
            route = route or Route(water, track[0])
            route.fly_lane(track, pattern)
    if route is None or "lane" not in route.plan.kinds:
        raise ValueError("the water that the vehicle may use is too small to hold a survey line")
    return route
