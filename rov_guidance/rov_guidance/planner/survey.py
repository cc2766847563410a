"""A whole survey: tracks laid, cut to what the tether allows, ordered and joined."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.footprint import covered, swaths
from rov_guidance.planner.lanes import lay_cross_lines, rank_angles
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan
from rov_guidance.planner.site import Site, within_reach
from rov_guidance.planner.tracks import Recipe, Tracks, lay_tracks
from rov_guidance.planner.workspace import Workspace, workspaces
from rov_guidance.site.geometry import length, narrowest, polygonal
from rov_guidance.water.water import ON_EDGE, Water, pieces

_GOOD_COST = 1.3  # times area / spacing; other layouts are tried for a route that costs more
_SEARCH_TRACKS = 1200  # tracks ordered in all, after which no other layout is tried
_SHORTLIST = 1.08  # times the best so far, within which a layout is tried with other slits
_FEW_LANES = 7
_MOST_MISSED = 0.008  # of the reachable area
_SLIVER_COST, _GAP_COST = 6.0, 60.0  # routes for each share that is missed, and more beyond that
_TETHER_COST = 0.03  # routes for each width of the area in tether
_SPIKE = 2.0  # spacings; a shorter track is left out if it costs more than it sees
_WORTHWHILE = 0.995  # of its cost, for a layout to replace an earlier one


class Layout(NamedTuple):
    """A planned survey: its route, the angle of its lanes, and the area that it can reach."""

    plan: Plan  # kinds: "start", "lane" (also wall passes and cross lines), "turn", "transit"
    angle: float  # of the lanes, rad anticlockwise from east
    reachable: shapely.Geometry  # what the footprint can reach from the water that the route is in
    workspace: Workspace | None  # where any further route may go; None over an open rectangle
    tracks: Sequence[Array] = ()  # (k, 2) each, as they are flown
    beyond_tether: shapely.Geometry = shapely.MultiPolygon()  # left out of `reachable` for it

    @property
    def round_trip(self) -> Plan:
        """The plan, and then the way home that leaves the tether free, if it has a home."""
        return self.workspace.with_way_home(self.plan) if self.workspace else self.plan


class _Trial(NamedTuple):
    cost: float  # in routes of area / spacing
    angle: float
    workspace: Workspace
    layers: list[Tracks]
    flown: list[Array]


def plan_survey(site: Site, pattern: Pattern) -> Layout:
    """Plan a survey of a site, from the launch point, if any, to the end of the last line."""
    water, whole = _choose_water(site, pattern)
    # Lanes that are asked to lie wide apart leave gaps on purpose, which are not to be filled.
    closes_nadir = pattern.spacing <= pattern.reach - pattern.blind
    pattern = pattern._replace(
        swath=max(pattern.swath, pattern.spacing), blind=pattern.blind if closes_nadir else 0.0
    )
    region = whole
    if (anchor := pattern.anchor or pattern.launch) and pattern.tether_reach < math.inf:
        region = polygonal(
            whole & shapely.Point(anchor).buffer(pattern.tether_reach + pattern.swath)
        )
    best = None if region.is_empty else _search(region, water, pattern)
    if not best:
        cause = "too small to hold a survey line"
        if pattern.tether_reach < math.inf:
            cause += " within the reach of its tether"
        raise ValueError(f"the water that the vehicle may use is {cause}")

    space, flown = best.workspace, best.flown
    if pattern.passes == 1:
        flown = _without_spikes(region, space, flown)
    if pattern.cross_spacing is not None:
        lines = space.clip(lay_cross_lines(region, water, pattern.cross_spacing, best.angle))
        flown = flown + space.order(lines, [], flown[-1][-1])
    beyond = shapely.MultiPolygon()
    if pattern.tether_reach < math.inf:
        laid = [track for layer in best.layers for tracks in layer for track in tracks]
        in_full = covered(space.water.clip(laid, 0.0), pattern) if space.cuts(laid) else beyond
        beyond = polygonal(((whole - region) | (region & in_full)) - covered(best.flown, pattern))
    reachable = whole if beyond.is_empty else polygonal(whole - beyond)
    return Layout(space.join(flown), best.angle, reachable, space, flown, beyond)


def _choose_water(site: Site, pattern: Pattern) -> tuple[Water, shapely.MultiPolygon]:
    """The piece of water to survey from, and the area within reach of it."""
    options = pieces(site.allowed)
    if pattern.launch is not None:
        launch = shapely.Point(pattern.launch)
        options = [min(options, key=launch.distance)]
        if launch.distance(options[0]) > pattern.lead + ON_EDGE:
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


def _search(region: shapely.Geometry, water: Water, pattern: Pattern) -> _Trial | None:
    """Try layouts, and slits for each, until one is good or the work allowed is done."""
    best, work = None, 0
    for recipe in _recipes(region, pattern):
        shifts = np.arange(pattern.passes) / pattern.passes
        layers = [lay_tracks(region, water, pattern, recipe, shift) for shift in shifts]
        laid = [track for layer in layers for tracks in layer for track in tracks]
        if not laid:
            continue
        missed = _missed(region, laid, pattern)
        for number, space in enumerate(workspaces(water, pattern, recipe.angle, laid)):
            flown = _order(layers, space)
            work += max(len(flown), 40)
            if not flown:
                continue
            share = _missed(region, flown, pattern) if space.cuts(laid) else missed
            trial = _Trial(_cost(region, space, flown, share), recipe.angle, space, layers, flown)
            if not best or trial.cost < _WORTHWHILE * best.cost:
                best = trial
            if best.cost <= _GOOD_COST or work > _SEARCH_TRACKS:
                return best
            if number > 0 and trial.cost > _SHORTLIST * best.cost:
                break
    return best


def _recipes(region: shapely.Geometry, pattern: Pattern) -> Iterator[Recipe]:
    angles = rank_angles(region, pattern)[:5] if pattern.angle is None else [pattern.angle]
    yield Recipe(angles[0])
    # In a narrow area the turns are most of the excess, and fewer of them matters more than metres.
    if narrowest(region)[1] < _FEW_LANES * pattern.spacing:
        return
    for angle in angles[1:]:
        yield Recipe(angle)
    for choices in (
        (0.92, 1.2, 1.5, 0.1, True),
        (0.7, 1.2, 1.0, 0.1, True),
        (0.92, 1.2, 7.0, 0.1, True),
    ):
        for angle in angles:
            yield Recipe(angle, *choices)


def _order(layers: list[Tracks], space: Workspace) -> list[Array]:
    """One coverage after the other, so that a place's passes are well apart."""
    flown: list[Array] = []
    for layer in layers:
        lanes, others = (space.clip(tracks) for tracks in layer)
        start = flown[-1][-1] if flown else space.start
        flown += space.order(lanes, others, start, goes_home=layer is layers[-1])
    return flown


def _missed(region: shapely.Geometry, tracks: list[Array], pattern: Pattern) -> float:
    return float((region - covered(tracks, pattern)).area / region.area)


def _cost(region: shapely.Geometry, space: Workspace, flown: list[Array], missed: float) -> float:
    pattern = space.pattern
    route = space.cost_of(flown)
    ideal = pattern.passes * region.area / pattern.spacing
    ends = np.vstack([track[[0, -1]] for track in flown])
    tether = space.tether_out(ends).max() / math.sqrt(region.area) if space.returns else 0.0
    return float(route / ideal + _gap_cost(missed) + _TETHER_COST * tether)


def _gap_cost(missed: float) -> float:
    return _SLIVER_COST * missed + _GAP_COST * max(missed - _MOST_MISSED, 0.0)


def _without_spikes(region: shapely.Geometry, space: Workspace, flown: list[Array]) -> list[Array]:
    """The tracks, less the short ones that take a long way round to see very little."""
    pattern, missed = space.pattern, _missed(region, flown, space.pattern)
    shapes = np.array(swaths(flown, pattern))
    index, is_kept = shapely.STRtree(shapes), np.ones(len(flown), bool)
    savings = space.savings(flown) * pattern.spacing / region.area
    for track in np.argsort(-savings, kind="stable").tolist():
        # Once a neighbour has gone, its saving is no longer known.
        is_alone = is_kept[max(track - 1, 0) : track + 2].all() and is_kept.sum() > 1
        if is_alone and length(flown[track]) < _SPIKE * pattern.spacing:
            near = [k for k in index.query(shapes[track]) if is_kept[k] and k != track]
            own = shapes[track] - shapely.union_all(shapes[near]) if near else shapes[track]
            nearby = shapely.make_valid(shapely.clip_by_rect(region, *shapes[track].bounds))
            lost = (own & nearby).area / region.area
            if _gap_cost(missed + lost) - _gap_cost(missed) < savings[track]:
                is_kept[track], missed = False, missed + lost
    return [track for track, keep in zip(flown, is_kept, strict=True) if keep]
