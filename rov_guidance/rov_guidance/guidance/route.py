"""The route stage: a mission's plan with speeds, a start, and the time that it should take."""

import math
from dataclasses import dataclass

import numpy as np

from rov_common.frames import AT_REST, Motion, level_at
from rov_guidance.control.tuning import Tuning
from rov_guidance.guidance.depth import Depths
from rov_guidance.guidance.legs import Legs, Pace, build_legs, flying_time
from rov_guidance.guidance.los import Steering
from rov_guidance.guidance.survey_plan import SurveyPlan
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


def build_route(
    mission: SurveySettings, site: SurveySite, plan: SurveyPlan, tuning: Tuning
) -> Route:
    """Give each leg of the plan its speeds, and predict the duration."""
    able, steering = tuning.capability, _steering(mission, site, plan, tuning)
    pace = Pace(
        cruise_speed=tuning.cruise_speed,
        corner_speed=tuning.accept_radius * tuning.bandwidth,
        acceleration=tuning.acceleration,
        turn_rate=0.7 * tuning.gains.max_yaw_rate,
        accept_radius=tuning.accept_radius,
    )
    legs = build_legs(plan.round_trip.points, pace)
    duration = flying_time(legs, tuning.acceleration, able.top_speed)
    if steering.settled_turn_rate < math.inf:
        duration += _settling_time(legs, tuning)
    first, z = legs[0], float(site.depths_along(plan.outbound.points[:1])[0])
    if mission.launch:
        duration += 2 * ((site.surface_depth - z) / able.climb_rate + 2 / tuning.bandwidth)
        z = site.surface_depth
    start = AT_REST._replace(
        position=(float(first["x"]), float(first["y"]), z), orientation=level_at(first["course"])
    )
    allowance = 5 if mission.requirements.coverage else 3
    timeout = mission.timeout_seconds or float(math.ceil(allowance * duration + 60))
    return Route(pace, legs, steering, start, duration, timeout)


def _settling_time(legs: Legs, tuning: Tuning) -> float:
    """Seconds spent waiting at corners for the turn to end."""
    turns = np.abs(np.diff(np.unwrap(legs["course"])))[legs["accept_radius"][:-1] > 0]
    rate = tuning.capability.yaw_rate(tuning.gains.heading_kd, tuning.gains.max_yaw_rate)
    return float(np.sum(turns / rate + 6 / tuning.bandwidth))


def _steering(
    mission: SurveySettings, site: SurveySite, plan: SurveyPlan, tuning: Tuning
) -> Steering:
    able, chart = tuning.capability, site.chart
    if mission.navigation and not mission.navigation.chart:
        under_start = seabed_under(chart, plan.outbound.points[:1])[0]
        chart = chart._replace(heights=np.full((2, 2), under_start))
    level = math.nan if site.target_depth is None else site.target_depth
    depths = Depths(level, site.target_altitude or 0.0, site.surface_depth, able.climb_rate, chart)
    # With no sway, a vehicle cannot wait on the spot in a current, and turns as it goes.
    settled = mission.sonar.max_turn_rate if able.has_sway else math.inf
    return Steering(tuning.lookahead, tuning.cruise_speed, tuning.acceleration, depths, settled)
