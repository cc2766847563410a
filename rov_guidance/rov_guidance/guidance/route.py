"""The route stage: a mission's plan with speeds, a start, and the time that it should take."""

import math
from dataclasses import dataclass

import numpy as np

from rov_common.frames import AT_REST, Motion, level_at
from rov_guidance.control.tuning import Tuning
from rov_guidance.dives.job import Job
from rov_guidance.guidance.depth import Depths
from rov_guidance.guidance.legs import Legs, Pace, build_legs
from rov_guidance.guidance.los import Steering
from rov_guidance.guidance.survey_plan import SurveyPlan
from rov_guidance.guidance.timing import pace_of, settled_turn_rate
from rov_guidance.settings import SurveySettings
from rov_guidance.site.chart import seabed_under
from rov_guidance.site.survey_site import SurveySite


@dataclass(frozen=True, eq=False)
class Route:
    """A plan as this vehicle is to fly it."""

    pace: Pace
    legs: Legs  # of the round trip, before any infill
    steering: Steering
    start: Motion  # on the first waypoint and facing the next: at depth, or afloat if launched
    predicted_duration: float  # s, in still water
    timeout: float  # s


def build_route(mission: SurveySettings, site: SurveySite, job: Job, tuning: Tuning) -> Route:
    """Give each leg of a job's first dive its speeds, and predict the duration."""
    plan, pace = job.dives[0], pace_of(tuning)
    legs = build_legs(plan.round_trip.points, pace)
    first, z = legs[0], float(site.depths_along(plan.outbound.points[:1])[0])
    start = AT_REST._replace(
        position=(float(first["x"]), float(first["y"]), site.surface_depth if plan.launch else z),
        orientation=level_at(first["course"]),
    )
    allowance = 5 if mission.requirements.coverage else 3
    timeout = mission.timeout_seconds or float(math.ceil(allowance * max(job.durations) + 60))
    steering = _steering(mission, site, plan, tuning)
    return Route(pace, legs, steering, start, job.durations[0], timeout)


def _steering(
    mission: SurveySettings, site: SurveySite, plan: SurveyPlan, tuning: Tuning
) -> Steering:
    able, chart = tuning.capability, site.chart
    if mission.navigation and not mission.navigation.chart:
        under_start = seabed_under(chart, plan.outbound.points[:1])[0]
        chart = chart._replace(heights=np.full((2, 2), under_start))
    level = math.nan if site.target_depth is None else site.target_depth
    rates = able.climb_rate, able.following_rate(tuning.cruise_speed)
    depths = Depths(level, site.target_altitude or 0.0, site.surface_depth, *rates, chart)
    settled = settled_turn_rate(mission, tuning)
    return Steering(tuning.lookahead, tuning.cruise_speed, tuning.acceleration, depths, settled)
