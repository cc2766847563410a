"""The margins stage: how far the vehicle may be from its route, and the room that it is given."""

import math
from dataclasses import dataclass

from rov_guidance.control.tuning import Tuning
from rov_guidance.coverage.swath import Swath
from rov_guidance.dives.shoals import BED_CLEARANCE, SIGMAS, Headroom, headroom_of
from rov_guidance.guidance.lanes import rough_duration
from rov_guidance.navigation.settings import Navigation
from rov_guidance.settings import SurveySettings
from rov_guidance.site.survey_site import SurveySite

_TRACKING = 0.6  # m that a vehicle which can move sideways is allowed off its route
_OVER_CLEARANCE = 0.3  # m of that which is added to a required clearance
_FILTERED, _UNAIDED = 0.3, 0.8  # of a USBL's noise that the filter leaves, with and without a DVL
_LONGEST_DIVE = 3 * 3600.0  # s over which drift builds up, if the job is split


@dataclass(frozen=True)
class Margins:
    """The distances that a route keeps, in metres, and the errors that they allow for."""

    hull: float  # half its diagonal in plan, which it needs to turn
    drift: float  # of the believed position, in any direction; infinite if nothing bounds it
    drift_angle: float  # rad by which dead reckoning may turn the route about its start
    standoff: float | None  # from walls and fences; None for a rectangle in open water
    growth: float  # rad of such a turn that the route allows for as well
    shoal_standoff: float  # from ground that cannot be flown over
    headroom: Headroom
    tether_reach: float  # in plan from the anchor; infinite with no tether


def build_margins(
    mission: SurveySettings, site: SurveySite, swath: Swath, tuning: Tuning
) -> Margins:
    """Work out the distances that the mission leaves out."""
    hull, wanted = math.hypot(*mission.vehicle.size[:2]) / 2, mission.requirements.clearance or 0.0
    seconds = rough_duration(mission, site, swath, tuning.cruise_speed)
    seconds = min(seconds, _LONGEST_DIVE) if mission.dives == "auto" else seconds
    drift, angle = 0.0, 0.0
    if mission.navigation:
        drift, angle = _drift(mission.navigation, site, seconds, tuning.cruise_speed)
    astray = _swing(mission, tuning) + (drift if drift < math.inf else 0.0)
    default = round(max(hull + _TRACKING, wanted + _OVER_CLEARANCE) + astray, 2)
    standoff = default if mission.standoff is None and mission.area else mission.standoff
    growth = mission.standoff_growth
    growth = math.ceil(min(angle, 1.0) * 1e4) / 1e4 if growth is None else growth
    headroom = headroom_of(mission, site)
    return Margins(
        hull=hull,
        drift=drift,
        drift_angle=angle,
        standoff=standoff,
        growth=growth,
        shoal_standoff=max(
            standoff or 0.0, default + max(headroom.bed_clearance - BED_CLEARANCE, 0.0)
        ),
        headroom=headroom,
        tether_reach=_tether_reach(mission, site, _TRACKING + astray),
    )


def _swing(mission: SurveySettings, tuning: Tuning) -> float:
    """With no sway, a vehicle slides on through a corner, and the current takes it as it turns."""
    able, gains = tuning.capability, tuning.gains
    if able.has_sway:
        return 0.0
    seconds = math.pi / 2 / able.yaw_rate(gains.heading_kd, gains.max_yaw_rate)
    current = math.hypot(*mission.current.steady[:2])
    if mission.tide:
        current += float(abs(mission.tide.table.values[:, 1:] @ [1, 1j]).max())
    return 0.25 * tuning.lookahead + current * seconds


def _drift(
    navigation: Navigation, site: SurveySite, seconds: float, speed: float
) -> tuple[float, float]:
    """The error in any direction, m, and the angle about the start, rad, that are seldom passed."""
    dvl, usbl, compass = navigation.dvl, navigation.usbl, navigation.compass
    samples = dvl.rate * (1 - dvl.dropout) if site.altitudes.max() <= dvl.range else 0.0
    if usbl and usbl.rate and usbl.dropout < 1:
        scatter = usbl.noise * (_FILTERED if samples else _UNAIDED)
        scatter /= min(usbl.rate * (1 - usbl.dropout), 1.0) ** 0.25
        if usbl.bias is None:
            return SIGMAS * math.hypot(scatter, usbl.bias_sd), 0.0
        return SIGMAS * scatter + math.hypot(*usbl.bias), 0.0
    if not samples:
        return math.inf, 0.0
    bias = SIGMAS * compass.bias_sd_deg if compass.bias_deg is None else abs(compass.bias_deg)
    # A bias in the body's frame cancels on the way back, as the compass's does.
    sideways = SIGMAS * dvl.bias_sd if dvl.bias is None else math.hypot(*dvl.bias[:2])
    walk = dvl.noise * math.sqrt(seconds / samples)
    return SIGMAS * walk, math.radians(bias) + sideways / speed


def _tether_reach(mission: SurveySettings, site: SurveySite, astray: float) -> float:
    if not (tether := mission.tether):
        return math.inf
    taut = (tether.length - (mission.requirements.tether_reserve or 0.0)) / (1 + tether.slack)
    taut -= math.hypot(*tether.attachment)
    top = mission.given_anchor[2] if mission.given_anchor else 0.0
    drop = float(abs(site.flying_depth(site.seabed_heights) - top).max())
    if mission.tide and mission.target_altitude:
        drop += max(float(mission.tide.table.values[:, 0].max()) - mission.tide.start_height, 0.0)
    return max(math.sqrt(max(max(taut, 0.0) ** 2 - drop**2, 0.0)) - astray, 0.0)
