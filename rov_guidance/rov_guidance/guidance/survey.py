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
from rov_guidance.guidance.legs import build_legs, route_length
from rov_guidance.guidance.los import DIVE, FOLLOW, HOLD, REJOIN, SURFACE, GuidanceState, Orders
from rov_guidance.planner import Layout, Site, plan_survey
from rov_guidance.planner.plan import Plan, end_of, joined
from rov_guidance.setup import Setup

MOST_INFILL_ROUNDS = 6


class Stage(StrEnum):
    """What a survey is doing, under the name that its status message gives."""

    WAITING = "waiting"  # on station, for a task
    DIVING = "diving"
    SURVEYING = "surveying"
    ASSESSING = "assessing"  # on station, until it is given the coverage
    INFILLING = "infilling"
    RETURNING = "returning"
    SURFACING = "surfacing"


class Assessment(NamedTuple):
    """The share of the area that is covered, and any infill to fly for the rest."""

    coverage: float
    infill: Plan | None


class Task(NamedTuple):
    """A goal of the `survey` action, planned from `start`, in metres east and north."""

    site: Site
    layout: Layout
    start: tuple[float, float]


def _pinned(orders: Orders, state: GuidanceState) -> Orders:
    """An order to hold wherever the vehicle is, fixed to where that turned out to be."""
    is_loose = orders.mode == HOLD and math.isnan(orders.place[0])
    return orders._replace(place=state.position[:2]) if is_loose else orders


class Survey(RunStatus):
    """The states of a survey, from the dive to the way home.

    Its driver runs the guidance law on `legs`, `orders` and `state`, and then calls `update`.
    """

    def __init__(self, setup: Setup, autostart: bool = True) -> None:
        super().__init__()
        self._setup, self._layout = setup, setup.plan.layout
        self._task: Site | None = None
        #: All that has been planned so far. `legs` are those of its last piece.
        self.plan = setup.plan.outbound
        self.legs, self.state = build_legs(self.plan.points, setup.route.pace), GuidanceState()
        self._length = route_length(self.legs)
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
        elif setup.mission.launch:
            self._hold(Stage.DIVING, DIVE, setup.mission.launch)

    @property
    def is_paused(self) -> bool:
        """Whether an operator has paused it."""
        return self._pause is not None

    @property
    def orders(self) -> Orders:
        """What the guidance law is to do now."""
        return self._pause or self._rejoin or self._orders

    @property
    def doing(self) -> str:
        """The name of its stage, or `paused`."""
        return "paused" if self.is_paused else self.stage.value

    @property
    def timeout(self) -> float:
        """Its time limit in seconds from the start. A pause adds to it, and tasks have none."""
        return math.inf if self._is_tasked else self._setup.route.timeout + self._paused_for

    def update(self, state: GuidanceState, elapsed: float) -> None:
        """Take in what guidance made of the odometry `elapsed` seconds into the run."""
        if self.is_paused:
            self._paused_for += elapsed - self._elapsed
        self.state, self._elapsed = state, elapsed
        self._orders = _pinned(self._orders, state)
        self._pause = self._pause and _pinned(self._pause, state)
        self.check_time(elapsed, self.timeout)
        if not self.running:
            return
        length = self._flown_before + self._length
        self.progress = min((self._flown_before + state.distance) / length, 1.0)
        if state.has_arrived and self._rejoin:
            self._rejoin, self.state = None, state._replace(has_arrived=False)
        elif state.has_arrived:
            self._on_arrival()

    def plan_infill(self, coverage: CoverageMap | None) -> Assessment:
        """Plan infill while that still helps. It changes nothing, so it may run on a thread."""
        if not coverage:
            return Assessment(math.nan, None)
        setup, task = self._setup, self._task
        coverage = coverage.within(coverage.mask_of(task.area)) if task else coverage
        has_gained = not self._shares or coverage.share > self._shares[-1]
        required, infill = setup.mission.requirements.coverage, None
        if required and has_gained and len(self._shares) < MOST_INFILL_ROUNDS:
            site, start = task or setup.plan.water(), end_of(self.plan)
            infill = infill_for(coverage, required, site, self._layout, setup.plan.pattern, start)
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
        depth = min(position[2], self._setup.site.surface_depth)
        self.state = GuidanceState(last.leg, last.distance, position=position, depth=depth)
        here = Orders(HOLD, position[:2], yaw_of(motion.orientation))
        self._pause = self._pause and here
        if self.stage is Stage.WAITING or not self.running:
            self._orders, self._rejoin = here, None

    def obstacle(self) -> str:
        """Words for any wall or keep-out on its straight way back to the route."""
        setup, here = self._setup, self.state.position[:2]
        place = (self._rejoin or self._orders).place
        if here == place or math.isnan(place[0]):
            return ""
        barriers = [setup.site.walls, setup.site.outline.keep_out]
        way = shapely.LineString([here, place])
        half_hull = math.hypot(*setup.mission.vehicle.size[:2]) / 2
        # It may be lying against a quay, and is then only not to go nearer.
        room = np.minimum(half_hull, 0.9 * shapely.distance(barriers, shapely.Point(here)))
        if not (shapely.distance(barriers, way) <= room).any():
            return ""
        return "a wall is in its way to {:.1f} m east, {:.1f} m north".format(*place)

    def pause(self) -> None:
        """Hold station wherever the vehicle is, until `resume`."""
        heading = self._orders.heading if self.stage is Stage.WAITING else self._course
        self._pause = self._pause or Orders(HOLD, (math.nan, math.nan), heading)

    def resume(self) -> None:
        """Carry on after a pause."""
        self._pause = None

    def plan_task(self, area: shapely.Geometry | None) -> Task:
        """Plan a part of the mission's area, or all of it, from where the vehicle is.

        It raises ValueError if that cannot be flown. It changes nothing, so it may run on a thread.
        """
        setup, here = self._setup, self.state.position[:2]
        if not self.running or math.isnan(self.state.depth):
            raise ValueError("the run is over" if not self.running else "there is no odometry yet")
        site = setup.plan.water()
        if area is not None:
            parts = shapely.get_parts(shapely.intersection(area, site.area))
            inside = shapely.MultiPolygon([part for part in parts if part.area > 0])
            if inside.is_empty:
                raise ValueError("the area lies outside the mission's")
            holes = shapely.difference(shapely.Polygon(area.exterior), area)
            keep_off = holes.buffer(1.01 * (setup.site.standoff or 0.0))
            site = replace(site, area=inside, allowed=site.allowed.difference(keep_off))
        if site.allowed.is_empty:
            raise ValueError("the area leaves no water to fly in")
        start = shapely.shortest_line(site.allowed.buffer(-1e-3), shapely.Point(here)).coords[0]
        return Task(site, plan_survey(site, setup.plan.pattern._replace(launch=start)), start)

    def take_task(self, task: Task) -> None:
        """Fly a planned task in place of whatever is being flown."""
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
        elif self._setup.mission.requirements.coverage or self._is_tasked:
            self._hold(Stage.ASSESSING, HOLD, end_of(self.plan))
        else:
            self._go_home()
        self.state = self.state._replace(has_arrived=False)

    def _go_home(self) -> None:
        if self._is_tasked:
            self._hold(Stage.WAITING, HOLD, end_of(self.plan))
        elif home := self._setup.plan.way_home(self.plan):
            self._append(home, Stage.RETURNING)
        elif self._setup.mission.launch:
            self._hold(Stage.SURFACING, SURFACE, self._setup.mission.launch)
        else:
            self._complete()

    def _complete(self) -> None:
        self.progress = 1.0
        self._orders = Orders(HOLD, end_of(self.plan), self._course)
        self.end(Outcome.COMPLETED, "The whole route was flown.")

    def _append(self, piece: Plan, stage: Stage) -> None:
        self._flown_before += self._length
        self.plan, self.legs = (
            joined(self.plan, piece),
            build_legs(piece.points, self._setup.route.pace),
        )
        self._length = route_length(self.legs)
        self.state = self.state._replace(leg=0, distance=0.0, speed=0.0)
        self.stage, self._orders, self._is_cut = stage, Orders(), False

    def _hold(self, stage: Stage, mode: int, place: tuple[float, float]) -> None:
        self.stage, self._orders = stage, Orders(mode, place, self._course)
