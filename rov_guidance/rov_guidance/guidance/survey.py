"""The survey's state machine, shared by the guidance node and the direct loop."""

import math
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.frames import Motion, yaw_of
from rov_common.outcome import Outcome, RunStatus
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.guidance.infill import infill_for
from rov_guidance.guidance.legs import route_length
from rov_guidance.guidance.los import DIVE, FOLLOW, HOLD, REJOIN, SURFACE, GuidanceState, Orders
from rov_guidance.planner import Layout, Site, plan_survey
from rov_guidance.planner.plan import Plan, end_of, joined
from rov_guidance.settings import SurveySettings

MOST_INFILL_ROUNDS = 6


class Stage(StrEnum):
    WAITING = "waiting"  # on station, for a task
    DIVING = "diving"
    SURVEYING = "surveying"
    ASSESSING = "assessing"  # on station, until it is given the coverage
    INFILLING = "infilling"
    RETURNING = "returning"
    SURFACING = "surfacing"


class Assessment(NamedTuple):
    coverage: float
    infill: Plan | None


class Task(NamedTuple):
    site: Site
    layout: Layout
    start: tuple[float, float]


def _pinned(orders: Orders, state: GuidanceState) -> Orders:
    """An order to hold wherever the vehicle is, fixed to where that turned out to be."""
    is_loose = orders.mode == HOLD and math.isnan(orders.place[0])
    return orders._replace(place=state.position[:2]) if is_loose else orders


class Survey(RunStatus):
    """Its driver runs the guidance law on `legs`, `orders` and `state`, and then calls `update`."""

    def __init__(self, settings: SurveySettings, autostart: bool = True) -> None:
        super().__init__()
        self._settings, self._layout = settings, settings.layout
        self._task: Site | None = None
        #: All that has been planned so far. `legs` are those of its last piece.
        self.plan = settings.plan
        self.legs, self.state = settings.legs_through(self.plan.points), GuidanceState()
        self._orders, self.stage = Orders(), Stage.SURVEYING
        #: Of a task, once it is done.
        self.task_coverage = math.nan
        self._is_tasked, self._is_cut = not autostart, False
        self._pause: Orders | None = None
        self._rejoin: Orders | None = None  # back to where it left the route, after being disarmed
        self._elapsed = self._paused_for = self._flown_before = 0.0
        self._shares: list[float] = []
        if not autostart:
            self._hold(Stage.WAITING, HOLD, (math.nan, math.nan))
        elif settings.launch:
            self._hold(Stage.DIVING, DIVE, settings.launch)

    @property
    def is_paused(self) -> bool:
        return self._pause is not None

    @property
    def orders(self) -> Orders:
        return self._pause or self._rejoin or self._orders

    @property
    def doing(self) -> str:
        return "paused" if self.is_paused else self.stage.value

    @property
    def timeout(self) -> float:
        """Seconds from the start. A pause does not count, and tasks have no limit."""
        return math.inf if self._is_tasked else self._settings.timeout_seconds + self._paused_for

    def update(self, state: GuidanceState, elapsed: float) -> None:
        """Take in what guidance made of the odometry `elapsed` seconds into the run."""
        self._paused_for += (elapsed - self._elapsed) * self.is_paused
        self.state, self._elapsed = state, elapsed
        self._orders = _pinned(self._orders, state)
        self._pause = self._pause and _pinned(self._pause, state)
        if not self.running:
            return
        length = self._flown_before + route_length(self.legs)
        self.progress = min((self._flown_before + state.distance) / length, 1.0)
        if state.has_arrived and self._rejoin:
            self._rejoin, self.state = None, state._replace(has_arrived=False)
        elif state.has_arrived:
            self._on_arrival()
        self.check_time(elapsed, self.timeout)

    def plan_infill(self, coverage: CoverageMap | None) -> Assessment:
        """Go back for gaps while that helps. This changes nothing, so it may run on a thread."""
        if not coverage:
            return Assessment(math.nan, None)
        settings, task = self._settings, self._task
        coverage = coverage.within(coverage.mask_of(task.area)) if task else coverage
        has_gained = not self._shares or coverage.share > self._shares[-1]
        required, infill = settings.requirements.coverage, None
        if required and has_gained and len(self._shares) < MOST_INFILL_ROUNDS:
            site, start = task or settings.site, end_of(self.plan)
            infill = infill_for(coverage, required, site, self._layout, settings.pattern, start)
        return Assessment(coverage.share, infill)

    def assess(self, assessment: Assessment) -> None:
        """Answer the ASSESSING stage: fly the infill, or else go home."""
        self.task_coverage, infill = assessment
        self._shares.append(self.task_coverage)
        if infill and len(infill.points) > 1:
            self._append(infill, Stage.INFILLING)
        else:
            self._go_home()

    def idle(self, motion: Motion, elapsed: float) -> None:
        """Call this in place of `update` while the vehicle is disarmed or piloted.

        The time does not count, and a hold moves with the vehicle.
        """
        self._paused_for += elapsed - self._elapsed
        self._elapsed, position, last = elapsed, motion.position, self.state
        if self._orders.mode == FOLLOW and not self._rejoin:
            left_at = self.plan.points[0].tolist() if math.isnan(last.depth) else last.position
            self._rejoin = Orders(REJOIN, (left_at[0], left_at[1]), self._course)
        depth = min(position[2], self._settings.surface_depth)
        self.state = GuidanceState(last.leg, last.distance, position=position, depth=depth)
        here = Orders(HOLD, position[:2], yaw_of(motion.orientation))
        self._pause = self._pause and here
        if self.stage is Stage.WAITING or not self.running:
            self._orders, self._rejoin = here, None

    def obstacle(self) -> str:
        """Words for any wall or keep-out on its straight way back to the route."""
        settings, here = self._settings, self.state.position[:2]
        place = (self._rejoin or self._orders).place
        if here == place or math.isnan(place[0]):
            return ""
        barriers = [settings.walls, settings.outline.keep_out]
        way = shapely.LineString([here, place])
        half_hull = math.hypot(*settings.vehicle.size[:2]) / 2
        # It may be lying against a quay, and is then only not to go nearer.
        room = np.minimum(half_hull, 0.9 * shapely.distance(barriers, shapely.Point(here)))
        if not (shapely.distance(barriers, way) <= room).any():
            return ""
        return "a wall is in its way to {:.1f} m east, {:.1f} m north".format(*place)

    def pause(self) -> None:
        heading = self._orders.heading if self.stage is Stage.WAITING else self._course
        self._pause = self._pause or Orders(HOLD, (math.nan, math.nan), heading)

    def resume(self) -> None:
        self._pause = None

    def plan_task(self, area: shapely.Geometry | None) -> Task:
        """A part of the mission's area, or all of it, from here. ValueError if it cannot be flown.

        This changes nothing either.
        """
        settings, here = self._settings, self.state.position[:2]
        if not self.running or math.isnan(self.state.depth):
            raise ValueError("the run is over" if not self.running else "there is no odometry yet")
        site = settings.site
        if area is not None:
            parts = shapely.get_parts(shapely.intersection(area, site.area))
            inside = shapely.MultiPolygon([part for part in parts if part.area > 0])
            if inside.is_empty:
                raise ValueError("the area lies outside the mission's")
            holes = shapely.difference(shapely.Polygon(area.exterior), area)
            keep_off = holes.buffer(1.01 * (settings.standoff or 0.0))
            site = replace(site, area=inside, allowed=site.allowed.difference(keep_off))
        if site.allowed.is_empty:
            raise ValueError("the area leaves no water to fly in")
        start = shapely.shortest_line(site.allowed.buffer(-1e-3), shapely.Point(here)).coords[0]
        return Task(site, plan_survey(site, settings.pattern._replace(launch=start)), start)

    def take_task(self, task: Task) -> None:
        self.drop_task()
        (self._task, self._layout, start), here = task, self.state.position[:2]
        self._shares, self.task_coverage = [], math.nan
        if math.dist(start, end_of(self.plan)) > 1e-6:
            self.plan = joined(self.plan, Plan(np.array([here, start]), ["start", "transit"]))
        self._append(self._layout.plan, Stage.DIVING)
        self._flown_before = 0.0
        self._hold(Stage.DIVING, DIVE, start)

    def drop_task(self) -> None:
        """Stop here and wait. The part of the plan that was not flown is forgotten."""
        here, (points, kinds) = self.state.position[:2], self.plan
        if not self._is_cut:
            reached = min(len(points) - len(self.legs) + self.state.leg, len(points) - 1)
            self.plan = Plan(points[:reached], kinds[:reached])
            if math.dist(here, end_of(self.plan)) > 1e-6:
                self.plan = joined(
                    self.plan, Plan(np.array([here, here]), ["start", kinds[reached]])
                )
        self._is_tasked, self._is_cut, self._pause, self._rejoin = True, True, None, None
        self._hold(Stage.WAITING, HOLD, here)

    @property
    def _course(self) -> float:
        return float(self.legs[self.state.leg]["course"])

    def _on_arrival(self) -> None:
        if self.stage is Stage.DIVING:
            self.stage, self._orders = Stage.SURVEYING, Orders()
        elif self.stage is Stage.RETURNING:
            self._hold(Stage.SURFACING, SURFACE, end_of(self.plan))
        elif self.stage is Stage.SURFACING:
            self._complete()
        elif self._settings.requirements.coverage or self._is_tasked:
            self._hold(Stage.ASSESSING, HOLD, end_of(self.plan))
        else:
            self._go_home()
        self.state = self.state._replace(has_arrived=False)

    def _go_home(self) -> None:
        if self._is_tasked:
            self._hold(Stage.WAITING, HOLD, end_of(self.plan))
        elif home := self._settings.way_home(self.plan):
            self._append(home, Stage.RETURNING)
        elif self._settings.launch:
            self._hold(Stage.SURFACING, SURFACE, self._settings.launch)
        else:
            self._complete()

    def _complete(self) -> None:
        self.progress = 1.0
        self._orders = Orders(HOLD, end_of(self.plan), self._course)
        self.end(Outcome.COMPLETED, "The whole route was flown.")

    def _append(self, piece: Plan, stage: Stage) -> None:
        self._flown_before += route_length(self.legs)
        self.plan, self.legs = joined(self.plan, piece), self._settings.legs_through(piece.points)
        self.state = self.state._replace(leg=0, distance=0.0, speed=0.0)
        self.stage, self._orders, self._is_cut = stage, Orders(), False

    def _hold(self, stage: Stage, mode: int, place: tuple[float, float]) -> None:
        self.stage, self._orders = stage, Orders(mode, place, self._course)
