"""The plan of one dive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_common.vectors import Vec3
from rov_guidance.planner import Layout, Pattern, Site
from rov_guidance.planner.plan import Plan
from rov_guidance.planner.workspace import Workspace, workspaces
from rov_guidance.site.geometry import legs
from rov_guidance.water.water import Water


@dataclass(frozen=True, eq=False)
class SurveyPlan:
    """The waypoints of one dive before any infill, in metres east and north."""

    pattern: Pattern
    layout: Layout
    area: shapely.MultiPolygon  # the part of the job that is this dive's to cover
    make_site: Callable[[], Site]
    given_anchor: Vec3 | None = None
    lane_offsets: Array | None = None  # m across an open rectangle, which needs no planner
    start: float = 0.0  # s after the job's
    split_from: "SurveyPlan | None" = None  # the dive that was too long, if this is a part of one

    @property
    def launch(self) -> tuple[float, float] | None:
        """Where the dive starts and ends at the surface; None if it starts at depth."""
        return self.pattern.launch

    @property
    def anchor(self) -> Vec3:
        """Where any tether enters the water: east, north and up, m."""
        east, north = self.outbound.points[0].tolist()
        return self.given_anchor or (east, north, 0.0)

    @cached_property
    def site(self) -> Site:
        """The water that the vehicle may use. An open rectangle is planned without it."""
        return self.make_site()

    @cached_property
    def workspace(self) -> Workspace:
        """Where any further route may go, with the tether free."""
        if self.layout.workspace:
            return self.layout.workspace
        water = Water.around(self.site.allowed, self.anchor[:2])
        return next(workspaces(water, self.pattern, self.layout.angle, [self.outbound.points[:2]]))

    @property
    def outbound(self) -> Plan:
        """The plan from the start to the end of the last lane."""
        return self.layout.plan

    @property
    def tracks(self) -> Sequence[Array]:
        """Its lanes and other survey lines, as (k, 2) points each."""
        if self.lane_offsets is None:
            return self.layout.tracks
        return list(legs(self.outbound.points)[np.array(self.outbound.kinds[1:]) == "lane"])

    @cached_property
    def round_trip(self) -> Plan:
        """The plan from the start, along every lane, and home if it has one."""
        return self.workspace.with_way_home(self.outbound) if self.returns else self.outbound

    @property
    def returns(self) -> bool:
        """Whether the dive ends where it began: at a launch point, or to free the tether."""
        return bool(self.launch or (self.layout.workspace and self.layout.workspace.returns))
