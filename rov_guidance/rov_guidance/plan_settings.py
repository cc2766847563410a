"""The mission keys that shape the route, and the route itself."""

import math
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.io.schema import DERIVED, AnyCase, BadKeyError
from rov_guidance.coverage.coverage_map import CoverageMap, Mask
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.sweep import Sweep, passes_so_far
from rov_guidance.planner import Layout, Pattern, Site, make_site, plan_survey, plan_transit
from rov_guidance.planner.lawnmower import MAX_LANES, lane_offsets, plan_lawnmower
from rov_guidance.planner.plan import Plan, end_of, joined
from rov_guidance.site_settings import Length, SiteSettings


class PlanSettings(SiteSettings):
    overlap: float = Field(0.2, ge=0, le=0.9, description="Of neighbouring swaths, 0 to 0.9.")
    lane_spacing: Length = Field(
        DERIVED, description="Largest distance between lanes, m; by default from swath and overlap."
    )
    lanes: Annotated[Literal["edge", "centred"], AnyCase] = Field(
        "centred",
        description="`centred` is the fewest that cover; `edge` puts one on both edges, and is by"
        " default a rectangle's.",
    )
    turn: Annotated[Literal["square", "round"], AnyCase] = Field(
        "square", description="`square`, or `round`: a half circle, where there is room for it."
    )
    cross_line_spacing: Length | None = Field(
        None, description="Adds lines at right angles to the lanes, this far apart, m."
    )

    @model_validator(mode="after")
    def _complete_plan(self) -> Self:
        # A side-scan's blind strip has to be seen from the next lane.
        blind = self.sonar_reach[0]
        usable = self.swath_width / 2 - blind if blind else self.swath_width
        if usable <= 0:
            raise BadKeyError("swath_width", f"is all within the nadir gap, of {2 * blind:.3g} m")
        self._derive(lane_spacing=(1 - self.overlap) * usable)
        self._derive(lanes="centred" if self.area else "edge")
        across = self.area_height or math.hypot(self.extent.width, self.extent.height)
        for key in ("lane_spacing", "cross_line_spacing"):
            spacing = getattr(self, key)
            if spacing and across / spacing > MAX_LANES:
                raise BadKeyError(key, f"{spacing:g} m makes over the limit of {MAX_LANES:,} lanes")
        if len(self.plan.points) < 2:
            raise BadKeyError("standoff", "leaves no room for a lane")
        return self

    @property
    def is_plain(self) -> bool:
        """Whether lanes over an open rectangle are all that there is to plan."""
        is_open = self.area is None and self.standoff is None
        extras = self.passes > 1 or self.cross_line_spacing or self.sonar_reach[0]
        return is_open and not extras

    @cached_property
    def site(self) -> Site:
        outline = self.outline
        open_water = outline.area.boundary if self.standoff is None else None
        if self.area:
            open_water = self.area.open_edges(outline.area)
        room = max(self.swath_width, self.lane_spacing)
        if self.launch:
            room += shapely.distance(shapely.Point(self.launch), outline.area)
        standoff = self.standoff or 0.0
        return make_site(outline.area, standoff, open_water, outline.fence, outline.keep_out, room)

    @property
    def walls(self) -> shapely.MultiLineString:
        """An open rectangle has none, which is known without working out its site."""
        return shapely.MultiLineString() if self.standoff is None else self.site.walls

    @property
    def pattern(self) -> Pattern:
        return Pattern(
            swath=self.swath_width,
            spacing=self.lane_spacing,
            angle=self.heading,
            lanes=self.lanes,
            turn=self.turn,
            is_disc=self.sonar.is_disc,
            blind=self.sonar_reach[0],
            passes=self.passes,
            cross_spacing=self.cross_line_spacing,
            launch=self.launch,
        )

    @property
    def lane_offsets(self) -> Array:
        return lane_offsets(self.extent.height, self.lane_spacing, self.swath_width, self.lanes)

    @cached_property
    def layout(self) -> Layout:
        if not self.is_plain:
            try:
                return plan_survey(self.site, self.pattern)
            except ValueError as error:
                key = "standoff" if self.site.allowed.is_empty or not self.launch else "launch"
                raise BadKeyError(key, str(error)) from None
        plan = plan_lawnmower(self.extent, self.lane_offsets, self.turn)
        if self.launch and math.dist(self.launch, plan.points[0]) > 1e-6:
            plan = joined(Plan(np.array([self.launch, plan.points[0]]), ["start", "transit"]), plan)
        return Layout(plan, self.extent.heading, self.outline.area)

    @property
    def plan(self) -> Plan:
        """From the start to the end of the last lane."""
        return self.layout.plan

    @property
    def unreachable_area(self) -> float:
        return max(float(self.outline.area.area - self.layout.reachable.area), 0.0)

    def way_home(self, plan: Plan) -> Plan | None:
        home = self.launch and plan_transit(self.site, end_of(plan), self.launch)
        return home if home and len(home.points) > 1 else None

    @cached_property
    def round_trip(self) -> Plan:
        """The plan and the way back from it, with no infill."""
        home = self.way_home(self.plan)
        return joined(self.plan, home) if home else self.plan

    def coverage_map(self, grid: Grid, sweep: Sweep) -> CoverageMap:
        return CoverageMap.of(grid, passes_so_far(grid, sweep), self.passes).within(self.area_mask)

    @cached_property
    def area_mask(self) -> Mask | None:
        """The cells that count, or None if they all do."""
        if not self.area:
            return None
        grid = self.empty_grid()
        return CoverageMap.of(grid, grid.passes, 1).mask_of(self.outline.area)
