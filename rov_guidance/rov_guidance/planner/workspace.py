"""Where routes from one anchor may go, so that the tether stays free and is long enough."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.planner.join import Route
from rov_guidance.planner.order import cost_of_links, detours_of, order_tracks
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan, joined
from rov_guidance.site.geometry import as_pairs, axes, length
from rov_guidance.water.lay import follow, new_lay
from rov_guidance.water.shadows import Shadows
from rov_guidance.water.slits import along_lanes, away_from, slit
from rov_guidance.water.water import Water

_SHORTEST_TRACK = 0.25  # spacings that are left of a track that has been cut
_CUT_STEP = 0.05  # spacings between the places at which the tether may cut a track short
_ISLAND = 6.0  # spacings round a hole, above which going round it changes the best order


@dataclass(frozen=True, eq=False)
class Workspace:
    """The water for every route of one dive. Any route through it leaves the tether free."""

    pattern: Pattern
    water: Water  # slit, so that it has no holes, unless the vehicle is untethered
    measured: Water  # the same, or for an untethered vehicle slit only from its islands
    start: Array | None  # m east and north; None if the route may start anywhere
    returns: bool  # whether routes end where they started

    @property
    def home(self) -> tuple[float, float] | None:
        """Where routes end, m east and north; None if they may end anywhere."""
        if not self.returns or self.start is None:
            return None
        return self.pattern.launch or (float(self.start[0]), float(self.start[1]))

    def tether_out(self, points: Array) -> Array:
        """At most how much tether it takes, m in plan, to reach each of (k, 2) points."""
        given = self.pattern.anchor or self.pattern.launch
        anchor = self.start if given is None else np.array(given)
        if anchor is None:
            return np.zeros(len(points))
        root = self.water.nearest(anchor)
        return self.measured.mesh.distances(root, points) + math.dist(anchor, root)

    def cuts(self, tracks: Sequence[Array]) -> bool:
        """Whether the tether is too short for any of the (k, 2) tracks."""
        reach = self.pattern.tether_reach
        return reach < math.inf and bool(self.tether_out(np.vstack(tracks)).max() > reach)

    def clip(self, tracks: Sequence[Array]) -> list[Array]:
        """The parts of (k, 2) tracks that can be flown. So can the ways between them.

        Distance through such water is convex along any shortest way, so its ends are furthest.
        """
        pattern = self.pattern
        shortest = min(_SHORTEST_TRACK * pattern.spacing, min(map(length, tracks), default=0) / 2)
        tracks = self.water.clip(tracks, shortest)
        if not tracks or not self.cuts(tracks):
            return tracks
        kept = []
        for track in tracks:
            if not self.cuts([track]):
                kept.append(track)
                continue
            line = shapely.linestrings(track).segmentize(_CUT_STEP * pattern.spacing)
            points = shapely.get_coordinates(line)
            inside = np.r_[False, self.tether_out(points) <= pattern.tether_reach, False]
            for first, stop in np.flatnonzero(np.diff(inside)).reshape(-1, 2):
                if length(points[first:stop]) > _SHORTEST_TRACK * pattern.spacing:
                    part = shapely.linestrings(points[first:stop]).simplify(1e-7)
                    kept.append(shapely.get_coordinates(part))
        return kept

    def order(
        self,
        lanes: Sequence[Array],
        others: Sequence[Array],
        start: Array | None,
        goes_home: bool = True,
    ) -> list[Array]:
        """The (k, 2) tracks in the order and direction to fly them from `start`."""
        finish = self.start if self.returns and goes_home else None
        return order_tracks(lanes, others, self.measured.mesh, self.pattern.spacing, start, finish)

    def cost_of(self, tracks: Sequence[Array], with_turns: bool = True) -> float:
        """The length of the round trip along these tracks, with what its turns are worth, m."""
        ends = self.start, self.start if self.returns else None
        spacing = self.pattern.spacing if with_turns else 0.0
        links = cost_of_links(tracks, self.measured.mesh, spacing, *ends)
        return links + sum(map(length, tracks))

    def savings(self, tracks: Sequence[Array]) -> Array:
        """How much less the round trip along these tracks would cost without each one, m."""
        ends = self.start, self.start if self.returns else None
        detours = detours_of(tracks, self.measured.mesh, self.pattern.spacing, *ends)
        return np.asarray(detours + [length(track) for track in tracks])

    def join(
        self, tracks: Sequence[Array], kind: str = "lane", start: tuple[float, float] | None = None
    ) -> Plan:
        """The plan along (k, 2) tracks in their order, from `start` or else from its own."""
        own = tracks[0][0] if self.start is None else self.start
        route = Route(self.water, start or self.pattern.launch or own)
        for track in tracks:
            route.fly(track, self.pattern, kind)
        return route.plan

    def way_home(self, place: Array) -> Plan | None:
        """The way home from a point on a route, m east and north; None if there is none to fly."""
        if self.home is None or self.start is None or math.dist(place, self.home) < 1e-6:
            return None
        route = Route(self.water, place)
        route.go_to(self.start)
        route.extend(np.array([self.home]), "transit")
        return route.plan

    def with_way_home(self, plan: Plan) -> Plan:
        """A plan, followed by any way home from its end."""
        home = self.way_home(plan.points[-1])
        return joined(plan, home) if home else plan


def workspaces(
    water: Water, pattern: Pattern, angle: float, lanes: Sequence[Array]
) -> Iterator[Workspace]:
    """Ways to slit the water for (k, 2) lanes at `angle`, rad, the kindest to the tether first.

    With no launch point or anchor, a tethered route starts where the first lane does.
    """
    corner = lanes[0][0]
    parallel = [lane for lane in lanes if np.ptp(lane @ axes(angle)[1]) < 1e-6]
    rows = np.vstack([np.empty((0, 2)), *parallel])
    shape, given = water.shape, pattern.launch or pattern.anchor
    must_return = bool(shape.interiors) and not pattern.untethered
    start = None if pattern.launch is None else water.nearest(pattern.launch)
    if start is None and (given or must_return or pattern.tether_reach < math.inf):
        start = corner if given is None else water.nearest(given)
    returns = must_return or pattern.launch is not None
    anchor = np.array(pattern.anchor or (corner if start is None else start))
    if not must_return:
        islands = [hole for hole in shape.interiors if hole.length > _ISLAND * pattern.spacing]
        parted = slit(
            shapely.Polygon(shape.exterior, islands),
            along_lanes(angle, anchor, rows, pattern.spacing),
        )
        yield Workspace(pattern, water, Water(parted) if islands else water, start, returns)
        return
    ahead = shape.exterior.length * axes(angle)[0]
    middle = shapely.get_coordinates(shape.centroid)[0]
    divides = anchor, middle, middle - ahead, middle + ahead
    ways = [along_lanes(angle, divide, rows, pattern.spacing) for divide in divides]
    ways.insert(1 if pattern.tether_reach < math.inf else len(ways), away_from(anchor))
    seen: list[shapely.Polygon] = []
    spaces = []
    for rule in ways:
        shape = slit(water.shape, rule)
        if not any(shape.equals_exact(other, 1e-6) for other in seen):
            seen.append(shape)
            parted = Water(shape)
            home = start if start is None else parted.nearest(start)
            spaces.append(Workspace(pattern, parted, parted, home, returns))
            if not _lets_tether_cross(parted, anchor, pattern.shadows):
                yield spaces.pop()
    if len(spaces) == len(seen):
        yield from spaces  # the check will say whether the route itself is safe


def _lets_tether_cross(water: Water, anchor: Array, walls: Shadows | None) -> bool:
    """Behind a slit that runs past the anchor, it can. That shows on a tour of the shore."""
    if not walls:
        return False
    shore, root = shapely.get_coordinates(water.shape.exterior), water.nearest(anchor)
    lay = new_lay(shapely.multipoints(as_pairs(walls.ends.ravel())), water.path(root, shore[0]))
    return follow(lay, shore).crossing >= 0
