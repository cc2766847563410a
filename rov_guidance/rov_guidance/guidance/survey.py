"""The survey's state machine, shared by the guidance node and the direct loop."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.frames import Motion, yaw_of
from rov_common.outcome import Outcome, RunStatus
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.dives.check import check_route
from rov_guidance.dives.split import energy_home
from rov_guidance.guidance.infill import infill_for
from rov_guidance.guidance.legs import Legs, build_legs, must_turn_back, route_length
from rov_guidance.guidance.los import DIVE, FOLLOW, HOLD, REJOIN, SURFACE, GuidanceState, Orders
from rov_guidance.guidance.tasks import Task, plan_task
from rov_guidance.planner.plan import Plan, end_of, joined
from rov_guidance.planner.workspace import Workspace
from rov_guidance.setup import Setup
from rov_guidance.site.geometry import length

MOST_INFILL_ROUNDS = 6
_LEAST_GAIN = 0.05  # of the missing coverage, that a round must gain for another to be flown
_TRAIL_STEP = 0.3  # m between the points that are kept of where a pilot has taken it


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


def _extended(plan: Plan, places: list[tuple[float, float]], kind: str) -> Plan:
    """A plan with legs of this kind to each place that is not where it is already."""
    points = np.vstack([plan.points[-1], *places])
    added = points[1:][np.hypot(*np.diff(points, axis=0).T) > 1e-6]
    return Plan(np.vstack([plan.points, added]), plan.kinds + [kind] * len(added))


def _pinned(orders: Orders, state: GuidanceState) -> Orders:
    """An order to hold wherever the vehicle is, fixed to where that turned out to be."""
    is_loose = orders.mode == HOLD and math.isnan(orders.place[0])
    return orders._replace(place=state.position[:2]) if is_loose else orders


class Survey(RunStatus):
    """The states of a survey, from the dive to the way home.

    Its driver runs the guidance law on `legs`, `orders` and `state`, and then calls `update`.
    """

    def __init__(
        self, setup: Setup, autostart: bool = True, infill: bool = True, spare: float = 0.0
    ) -> None:
        """`spare` is the m² beyond its own share that other dives leave this one free to miss."""
        super().__init__()
        self._setup = setup
        self._task: Task | None = None
        self._required = setup.mission.requirements.coverage if infill else None
        if self._required and spare > 0:
            self._required = max(self._required - spare / max(setup.plan.area.area, spare), 0.0)
        self._charge = setup.mission.battery.charge if setup.mission.battery else math.nan
        self._turned_at: float | None = None  # the charge at which it turned for home
        self._trail: list[tuple[float, float]] = []  # where it has been since it left its plan
        #: All that has been planned so far. `legs` are those of its last piece.
        self.plan = setup.plan.outbound
        self._elapsed = self._paused_for = self._flown_before = 0.0
        self.legs, self.state = self._legs_of(self.plan, watches_battery=autostart), GuidanceState()
        self._length = route_length(self.legs)
        self._orders, self.stage = Orders(), Stage.SURVEYING
        #: Of a task, once it is done.
        self.task_coverage = math.nan
        self._is_tasked, self._is_cut = not autostart, False
        self._pause: Orders | None = None
        self._rejoin: Orders | None = None  # back to where it left the route, after being disarmed
        self._shares: list[float] = []
        if not autostart:
            self._hold(Stage.WAITING, HOLD, (math.nan, math.nan))
        elif setup.plan.launch:
            self._hold(Stage.DIVING, DIVE, setup.plan.launch)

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

    def update(self, state: GuidanceState, elapsed: float, charge: float = math.nan) -> None:
        """Take in what guidance made of the odometry `elapsed` seconds into the run.

        `charge` is the share of the battery that is left, if that is known.
        """
        if self.is_paused:
            self._paused_for += elapsed - self._elapsed
        self.state, self._elapsed = state, elapsed
        self._charge = self._charge if math.isnan(charge) else charge
        self._orders = _pinned(self._orders, state)
        self._pause = self._pause and _pinned(self._pause, state)
        self.check_time(elapsed, self.timeout)
        if not self.running:
            return
        whole = self._flown_before + self._length
        self.progress = min((self._flown_before + state.distance) / whole, 1.0)
        if self._must_turn_back(charge):
            self._turn_back(charge)
        elif state.has_arrived and self._rejoin:
            self._rejoin, self.state = None, state._replace(has_arrived=False)
        elif state.has_arrived:
            self._on_arrival()

    def plan_infill(self, coverage: CoverageMap | None) -> Assessment:
        """Plan infill while that still helps. It changes nothing, so it may run on a thread."""
        if not coverage:
            return Assessment(math.nan, None)
        dive, task, required = self._setup.plan, self._task, self._required
        site, layout = task or (dive.site, dive.layout)
        area = site.area if task else dive.area
        if area is not self._setup.site.outline.area:
            coverage = coverage.within(coverage.mask_of(area))
        share, last = coverage.share, self._shares[-1:]
        if not required or len(self._shares) >= MOST_INFILL_ROUNDS:
            return Assessment(share, None)
        if last and share - last[0] <= _LEAST_GAIN * (required - last[0]):
            return Assessment(share, None)
        space, start = layout.workspace or dive.workspace, end_of(self.plan)
        lines = infill_for(
            coverage, required, site, layout, space, self._setup.job.hazards.shoals()
        )
        lines = space.order([], lines, space.water.nearest(start))
        infill = space.join(lines, "infill", start) if lines else None
        return Assessment(share, infill if infill and self._is_safe(infill, space) else None)

    def _is_safe(self, piece: Plan, space: Workspace) -> bool:
        """Whether the check finds no danger in it, after all that has been flown."""
        setup, dive, route = self._setup, self._setup.plan, piece.points
        if dive.returns:
            route = space.water.onwards(route, self.plan.points[0])
        until = dive.start + self._elapsed + length(route) / setup.tuning.cruise_speed
        return not check_route(setup.job.hazards, dive, route, until, self.plan.points)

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
        has_moved = not self._trail or math.dist(position[:2], self._trail[-1]) > _TRAIL_STEP
        if has_moved and self.stage is Stage.WAITING:
            self._trail.append(position[:2])
        depth = min(position[2], self._setup.site.surface_depth)
        self.state = GuidanceState(last.leg, last.distance, position=position, depth=depth)
        here = Orders(HOLD, position[:2], yaw_of(motion.orientation))
        self._pause = self._pause and here
        if self.stage is Stage.WAITING or not self.running:
            self._orders, self._rejoin = here, None

    def obstacle(self) -> str:
        """Words for any danger in its plan, or on its straight way back to the route."""
        setup, here = self._setup, self.state.position[:2]
        if setup.job.dangers and not self._is_tasked:
            return f"its plan is not safe. {setup.job.dangers[0].sentence}".rstrip(".")
        place = (self._rejoin or self._orders).place
        if here == place or math.isnan(place[0]):
            return ""
        barriers = [setup.site.walls, setup.site.outline.keep_out, setup.job.hazards.shoals()]
        way = shapely.LineString([here, place])
        # It may be lying against a quay, and is then only not to go nearer.
        room = np.minimum(setup.margins.hull, 0.9 * shapely.distance(barriers, shapely.Point(here)))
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
        if not self.running or math.isnan(self.state.depth):
            raise ValueError("the run is over" if not self.running else "there is no odometry yet")
        return plan_task(self._setup, area, self._flown().points, self._elapsed, self._charge)

    def take_task(self, task: Task) -> None:
        """Fly a planned task in place of whatever is being flown."""
        self.drop_task()
        self._task, self._shares, self.task_coverage = task, [], math.nan
        east, north = task.layout.plan.points[0].tolist()
        self.plan = _extended(self.plan, [(east, north)], "transit")
        self._append(task.layout.plan, Stage.DIVING)
        self._flown_before = 0.0
        self._hold(Stage.DIVING, DIVE, (east, north))

    def drop_task(self) -> None:
        """Stop here and wait. The part of the plan that was not flown is forgotten."""
        self.plan, self._trail = self._flown(), []
        self._is_tasked, self._is_cut, self._pause, self._rejoin = True, True, None, None
        self._hold(Stage.WAITING, HOLD, self.state.position[:2])

    def _flown(self) -> Plan:
        """The plan as far as it has been flown, and then wherever a pilot has taken the vehicle.

        It ends on the leg and not at the vehicle, which may be just the other side of a slit.
        """
        (points, kinds), leg = self.plan, self.legs[self.state.leg]
        if not self._is_cut:
            reached = min(len(points) - len(self.legs) + self.state.leg, len(points) - 1)
            along = min(max(self.state.distance - leg["start"], 0.0), leg["length"])
            along = leg["length"] if self.stage is Stage.ASSESSING or self._is_done else along
            here = leg["x"] + along * leg["east"], leg["y"] + along * leg["north"]
            points, kinds = _extended(
                Plan(points[:reached], kinds[:reached]), [here], kinds[reached]
            )
        return _extended(Plan(points, kinds), self._trail, "transit")

    @property
    def _is_done(self) -> bool:
        return self.stage is Stage.WAITING and self._task is not None

    def _must_turn_back(self, charge: float) -> bool:
        is_out = self._turned_at is None and not (self._is_tasked or math.isnan(charge))
        return is_out and must_turn_back(self.legs, self.state.leg, self.state.distance, charge)

    def _turn_back(self, charge: float) -> None:
        self.plan, self._turned_at, self._pause, self._rejoin = self._flown(), charge, None, None
        self._go_home()
        self.state = self.state._replace(has_arrived=False)

    @property
    def _course(self) -> float:
        return float(self.legs[self.state.leg]["course"])

    def _on_arrival(self) -> None:
        if self.stage is Stage.DIVING:
            self.stage, self._orders = Stage.SURVEYING, Orders()
        elif self.stage is Stage.RETURNING and self._setup.plan.launch:
            self._hold(Stage.SURFACING, SURFACE, end_of(self.plan))
        elif self.stage in (Stage.RETURNING, Stage.SURFACING):
            self._complete()
        elif self._required or self._is_tasked:
            self._hold(Stage.ASSESSING, HOLD, end_of(self.plan))
        else:
            self._go_home()
        self.state = self.state._replace(has_arrived=False)

    def _go_home(self) -> None:
        dive = self._setup.plan
        self.legs = self.legs.copy()
        self.legs["entry_charge"] = self.legs["exit_charge"] = 0.0
        if self._is_tasked:
            self._hold(Stage.WAITING, HOLD, end_of(self.plan))
        elif dive.returns and (home := dive.workspace.way_home(self.plan.points[-1])):
            self._append(home, Stage.RETURNING)
        elif dive.launch:
            self._hold(Stage.SURFACING, SURFACE, dive.launch)
        else:
            self._complete()

    def _complete(self) -> None:
        self.progress = 1.0
        self._orders = Orders(HOLD, end_of(self.plan), self._course)
        if self._turned_at is None:
            self.end(Outcome.COMPLETED, "The whole route was flown.")
        else:
            left = f"{self._turned_at:.0%} of the battery left"
            self.end(
                Outcome.BATTERY_RESERVE, f"It turned for home with {left}, to keep the reserve."
            )

    def _legs_of(self, piece: Plan, watches_battery: bool) -> Legs:
        """Each with the charge that the way home and the reserve need, if it is to keep one."""
        setup, dive = self._setup, self._setup.plan
        legs, battery = build_legs(piece.points, setup.route.pace), setup.mission.battery
        reserve = setup.mission.requirements.battery_reserve
        if watches_battery and battery and dive.launch and reserve is not None:
            times = np.append(legs["start"], route_length(legs)) / setup.tuning.cruise_speed
            times += dive.start + self._elapsed
            needed = energy_home(setup.job.endurance, dive, piece.points, times)
            charges = reserve + needed / battery.capacity_wh
            legs["entry_charge"], legs["exit_charge"] = charges[:-1], charges[1:]
        return legs

    def _append(self, piece: Plan, stage: Stage) -> None:
        self._flown_before += self._length
        self.plan = joined(self.plan, piece)
        self.legs = self._legs_of(piece, stage is Stage.INFILLING and not self._is_tasked)
        self._length = route_length(self.legs)
        self.state = self.state._replace(leg=0, distance=0.0, speed=0.0)
        self.stage, self._orders, self._is_cut = stage, Orders(), False

    def _hold(self, stage: Stage, mode: int, place: tuple[float, float]) -> None:
        self.stage, self._orders = stage, Orders(mode, place, self._course)
