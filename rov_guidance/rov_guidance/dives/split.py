"""Cutting a dive that is too long into several from the same place."""

import math
from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_common.io.schema import BadKeyError
from rov_guidance.dives.endurance import MARGIN, Endurance
from rov_guidance.formats.exports import count_items
from rov_guidance.formats.qgc_items import MAX_ITEMS
from rov_guidance.guidance.survey_plan import SurveyPlan
from rov_guidance.planner.footprint import covered
from rov_guidance.planner.plan import Plan
from rov_guidance.site.geometry import length, polygonal, polygons

MOST_DIVES = 50


def too_many_dives(count: float) -> BadKeyError:
    """The refusal of a job that needs about this many dives."""
    many = f"about {math.ceil(count):,}" if count > MOST_DIVES + 1 else f"over {MOST_DIVES}"
    return BadKeyError(
        "dives",
        f"the job needs {many} dives, and the limit is {MOST_DIVES}; survey"
        " a part of the area, or use a wider swath, a larger battery or a longer tether",
    )


class Split(NamedTuple):
    """The dives that take the place of one, and the ground that no battery can reach."""

    dives: list[SurveyPlan]
    left_out: shapely.MultiPolygon


class Splitter:
    """Splits dives by battery and by ArduSub's mission store, with `interval` s between them."""

    def __init__(self, endurance: Endurance, interval: float) -> None:
        self._endurance, self._interval = endurance, interval

    def load(self, dive: SurveyPlan) -> float:
        """The share of a battery or of the store that a dive takes, whichever is greater."""
        route, endurance = dive.round_trip, self._endurance
        stored = count_items(route) / MAX_ITEMS if len(route.points) > MAX_ITEMS / 2 else 0.0
        if endurance.usable == math.inf:
            return stored
        used = endurance.along(route.points, dive.start, dive.launch is not None)
        needed = MARGIN * used.drawn
        if dive.launch:
            out = len(dive.outbound.points)
            needed[:out] += energy_home(endurance, dive, route.points[:out], used.times[:out])
        return max(stored, float(needed.max()) / max(endurance.usable, 1e-9))

    def next_start(self, dive: SurveyPlan) -> float:
        """When the dive after this one can begin, s into the job."""
        used = self._endurance.along(dive.round_trip.points, dive.start, dive.launch is not None)
        return dive.start + used.duration + self._interval

    def split(self, whole: SurveyPlan, kind: str = "lane") -> Split:
        """A dive with a launch point, as itself if it fits and otherwise as several."""
        if (load := self.load(whole)) <= 1:
            return Split([whole], shapely.MultiPolygon())
        if load > 2 * MOST_DIVES:
            raise too_many_dives(load / MARGIN)
        waiting, start = list(whole.tracks), whole.start
        dives: list[SurveyPlan] = []
        dropped: list[Array] = []
        while waiting:
            count = self._most_that_fit(whole, waiting, kind, start)
            if count:
                dives.append(self._best_dive(whole, waiting[:count], kind, start))
                waiting, start = waiting[count:], self.next_start(dives[-1])
            elif length(waiting[0]) > whole.pattern.spacing:
                waiting[:1] = _halves(waiting[0])
            else:
                dropped.append(waiting.pop(0))
            if len(dives) > MOST_DIVES:
                raise too_many_dives(len(dives))
        return _shared_out(whole, dives, dropped)

    def _most_that_fit(
        self, whole: SurveyPlan, tracks: list[Array], kind: str, start: float
    ) -> int:
        def is_over(count: int) -> bool:
            return self.load(_along(whole, tracks[:count], kind, start)) > 1

        most = 1
        while most <= len(tracks) and not is_over(most):
            most *= 2
        counts = range(most // 2 + 1, min(most, len(tracks) + 1))
        return most // 2 + bisect_left(counts, True, key=is_over)

    def _best_dive(
        self, whole: SurveyPlan, tracks: list[Array], kind: str, start: float
    ) -> SurveyPlan:
        """On their own, the tracks may have a better order."""
        space = whole.workspace
        orders = (
            [tracks] if whole.pattern.passes > 1 else [tracks, space.order(tracks, [], space.start)]
        )
        return min((_along(whole, order, kind, start) for order in orders), key=self.load)


def energy_home(endurance: Endurance, dive: SurveyPlan, points: Array, times: Array) -> Array:
    """The energy to allow for the way home, Wh, from (k, 2) points of a dive at these times, s."""
    home = dive.outbound.points[0]
    distances = dive.workspace.measured.mesh.distances(dive.workspace.water.nearest(home), points)
    return endurance.way_home(points, home, distances, times)


def _along(whole: SurveyPlan, tracks: list[Array], kind: str, start: float) -> SurveyPlan:
    plan: Plan = whole.workspace.join(tracks, kind)
    layout = whole.layout._replace(plan=plan, tracks=tracks, workspace=whole.workspace)
    return replace(whole, layout=layout, start=start, lane_offsets=None, split_from=whole)


def _halves(track: Array) -> list[Array]:
    if len(track) == 2:
        track = np.linspace(track[0], track[1], 3)
    return [track[: len(track) // 2 + 1], track[len(track) // 2 :]]


def _shared_out(whole: SurveyPlan, dives: list[SurveyPlan], dropped: list[Array]) -> Split:
    """Each dive answers for what it is the last to see, and for the slivers nearest to it."""
    rest, parts = whole.area, list[list[shapely.Geometry]]()
    for dive in reversed(dives):
        seen = covered(dive.layout.tracks, whole.pattern)
        parts.insert(0, [polygonal(rest & seen)])
        rest = polygonal(rest - seen)
    left_out = (
        polygonal(rest & covered(dropped, whole.pattern)) if dropped else shapely.MultiPolygon()
    )
    if dives and (slivers := polygons(rest - left_out)):
        routes = shapely.STRtree([shapely.linestrings(dive.outbound.points) for dive in dives])
        for sliver, nearest in zip(slivers, routes.nearest(slivers), strict=True):
            parts[nearest].append(sliver)
    areas = [polygonal(shapely.union_all(each)) for each in parts]
    return Split([replace(d, area=area) for d, area in zip(dives, areas, strict=True)], left_out)
