"""What is derived from a mission, in frozen stages that are each built when first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rov_common.errors import InputError
from rov_guidance.control.tuning import Tuning, build_tuning
from rov_guidance.coverage.swath import Swath, build_swath
from rov_guidance.guidance.route import Route, build_route
from rov_guidance.guidance.survey_plan import SurveyPlan, build_plan
from rov_guidance.safety import Interlock
from rov_guidance.settings import SurveySettings
from rov_guidance.site.survey_site import SurveySite, build_site


@dataclass(frozen=True, eq=False)
class Setup:
    """A mission and its stages. Asking for one raises `InputError` if it cannot be built."""

    mission: SurveySettings

    @cached_property
    def site(self) -> SurveySite:
        """The outline and the chart, read from their files."""
        with self.mission.naming_faults():
            return build_site(self.mission)

    @cached_property
    def swath(self) -> Swath:
        """What the sonar sees of the site, and the coverage grid."""
        with self.mission.naming_faults():
            return build_swath(self.mission, self.site)

    @cached_property
    def plan(self) -> SurveyPlan:
        """The waypoints over the site."""
        with self.mission.naming_faults():
            return build_plan(self.mission, self.site, self.swath)

    @cached_property
    def tuning(self) -> Tuning:
        """The speeds and gains, which need the vehicle alone."""
        with self.mission.naming_faults():
            return build_tuning(self.mission)

    @cached_property
    def route(self) -> Route:
        """The plan with its speeds, its start and its duration."""
        with self.mission.naming_faults():
            tuning = self.tuning  # first, as it is far cheaper to refuse than a plan
            return build_route(self.mission, self.site, self.plan, tuning)

    def derived_keys(self) -> dict[str, Any]:
        """The value in use for each mission key that may be left out. It builds every stage."""
        route, site, pattern, tuning = self.route, self.site, self.plan.pattern, self.tuning
        area, frame = self.mission.area, site.outline.frame
        return {
            "origin": None if area else site.extent.origin,
            "area": area.unchecked_copy(origin_deg=(frame.latitude, frame.longitude))
            if area and frame
            else area,
            "heading": pattern.angle,
            "standoff": site.standoff,
            "target_depth": site.target_depth,
            "swath_width": self.swath.width,
            "grid_resolution": self.swath.resolution,
            "lane_spacing": pattern.spacing,
            "lanes": pattern.lanes,
            "cruise_speed": tuning.cruise_speed,
            "acceleration": tuning.acceleration,
            "lookahead": tuning.lookahead,
            "accept_radius": tuning.accept_radius,
            "timeout_seconds": route.timeout,
            "controller": self.mission.controller.unchecked_copy(**tuning.gains._asdict()),
        }

    def build_interlock(self) -> Interlock:
        """A real vehicle's interlock. Only there is a depth limit above the survey an error."""
        site, safety, points = self.site, self.mission.safety, self.plan.round_trip.points
        over_area = site.flying_depth(site.seabed_heights)
        deepest = float(min(over_area.min(), site.depths_along(points).min()))
        limit = safety.depth_limit or round(deepest - safety.margin, 2)
        if limit >= deepest:
            raise InputError(f"safety.depth_limit: should be below the survey's {deepest:.2f} m")
        return Interlock(safety, limit, site.outline, points)
