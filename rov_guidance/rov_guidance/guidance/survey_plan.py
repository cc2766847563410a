"""The plan stage: a mission's lanes, laid over its site."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_common.io.schema import BadKeyError
from rov_guidance.coverage.swath import Swath
from rov_guidance.planner import Layout, Pattern, Site, make_site, plan_survey, plan_transit
from rov_guidance.planner.lawnmower import MAX_LANES, lane_offsets, plan_lawnmower
from rov_guidance.planner.plan import Plan, end_of, joined
from rov_guidance.settings import SurveySettings
from rov_guidance.site.survey_site import SurveySite


class _Water:
    """Calling it gives the planner's site, which is made once and only if it is needed."""

    def __init__(self, mission: SurveySettings, site: SurveySite, pattern: Pattern) -> None:
        self._inputs = mission, site, pattern
        self._made: Site | None = None

    def __call__(self) -> Site:
        self._made = self._made or _water(*self._inputs)
        return self._made


@dataclass(frozen=True, eq=False)
class SurveyPlan:
    """The waypoints of a survey before any infill, in metres east and north."""

    pattern: Pattern
    layout: Layout
    lane_offsets: Array | None  # m across an open rectangle; None if the planner laid the lanes
    unreachable_area: float  # m² of the area that the sonar cannot reach
    #: Gives the water that the vehicle may use. An open rectangle is planned without it.
    water: _Water

    @property
    def outbound(self) -> Plan:
        """The plan from the start to the end of the last lane."""
        return self.layout.plan

    @cached_property
    def round_trip(self) -> Plan:
        """The plan from the start, along every lane, and back to any launch point."""
        return self.with_way_home(self.outbound)

    def way_home(self, plan: Plan) -> Plan | None:
        """The way from a plan's end to the launch point; None if there is none to fly."""
        launch = self.pattern.launch
        home = launch and plan_transit(self.water(), end_of(plan), launch)
        return home if home and len(home.points) > 1 else None

    def with_way_home(self, plan: Plan) -> Plan:
        """A plan, followed by any way from its end to the launch point."""
        home = self.way_home(plan)
        return joined(plan, home) if home else plan


def build_plan(mission: SurveySettings, site: SurveySite, swath: Swath) -> SurveyPlan:
    """Lay the lanes: straight over an open rectangle, and with the planner anywhere else."""
    pattern, offsets = _pattern(mission, site, swath), None
    water = _Water(mission, site, pattern)
    if site.standoff is None and not (pattern.passes > 1 or pattern.cross_spacing or pattern.blind):
        offsets = lane_offsets(site.extent.height, pattern.spacing, pattern.swath, pattern.lanes)
        layout = _rectangle_layout(site, pattern, offsets)
    else:
        layout = _planned_layout(water(), pattern)
    if len(layout.plan.points) < 2:
        raise BadKeyError("standoff", "leaves no room for a lane")
    unreachable = max(float(site.outline.area.area - layout.reachable.area), 0.0)
    return SurveyPlan(pattern, layout, offsets, unreachable, water)


def _pattern(mission: SurveySettings, site: SurveySite, swath: Swath) -> Pattern:
    # A side-scan's blind strip has to be seen from the next lane.
    usable = swath.width / 2 - swath.blind if swath.blind else swath.width
    if usable <= 0:
        raise BadKeyError("swath_width", f"is all within the nadir gap, of {2 * swath.blind:.3g} m")
    spacing = mission.lane_spacing or (1 - mission.overlap) * usable
    across = mission.area_height or math.hypot(site.extent.width, site.extent.height)
    for key, gap in (("lane_spacing", spacing), ("cross_line_spacing", mission.cross_line_spacing)):
        if gap and across / gap > MAX_LANES:
            raise BadKeyError(key, f"{gap:g} m makes over the limit of {MAX_LANES:,} lanes")
    return Pattern(
        swath=swath.width,
        spacing=spacing,
        angle=mission.heading if mission.area else site.extent.heading,
        lanes=mission.lanes or ("centred" if mission.area else "edge"),
        turn=mission.turn,
        is_disc=swath.footprint.radius > 0,
        blind=swath.blind,
        passes=mission.passes,
        cross_spacing=mission.cross_line_spacing,
        launch=mission.launch,
    )


def _water(mission: SurveySettings, site: SurveySite, pattern: Pattern) -> Site:
    outline = site.outline
    room = max(pattern.swath, pattern.spacing)
    if pattern.launch:
        room += shapely.distance(shapely.Point(pattern.launch), outline.area)
    standoff = site.standoff or 0.0
    return make_site(outline.area, standoff, site.open_water, outline.fence, outline.keep_out, room)


def _rectangle_layout(site: SurveySite, pattern: Pattern, offsets: Array) -> Layout:
    plan, launch = plan_lawnmower(site.extent, offsets, pattern.turn), pattern.launch
    if launch and math.dist(launch, plan.points[0]) > 1e-6:
        plan = joined(Plan(np.array([launch, plan.points[0]]), ["start", "transit"]), plan)
    return Layout(plan, site.extent.heading, site.outline.area)


def _planned_layout(water: Site, pattern: Pattern) -> Layout:
    try:
        return plan_survey(water, pattern)
    except ValueError as error:
        key = "standoff" if water.allowed.is_empty or not pattern.launch else "launch"
        raise BadKeyError(key, str(error)) from None
