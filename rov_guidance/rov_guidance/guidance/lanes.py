"""The lanes that a mission asks for, and roughly how long they take before any are laid."""

import math

from rov_common.io.schema import BadKeyError
from rov_guidance.coverage.swath import Swath
from rov_guidance.planner import Pattern
from rov_guidance.planner.lawnmower import MAX_LANES
from rov_guidance.settings import SurveySettings
from rov_guidance.site.survey_site import SurveySite

_OVERHEAD = 1.7  # times the lanes' own time, for turns, transits and some infill
_ENDS = 180.0  # s to dive and to surface
_RUN_IN = 2.0  # s in which a fan settles on its lane


def lane_spacing(mission: SurveySettings, swath: Swath) -> float:
    """The largest distance between lanes, m."""
    # A side-scan's blind strip has to be seen from the next lane.
    usable = swath.width / 2 - swath.blind if swath.blind else swath.width
    if usable <= 0:
        raise BadKeyError("swath_width", f"is all within the nadir gap, of {2 * swath.blind:.3g} m")
    return mission.lane_spacing or (1 - mission.overlap) * usable


def rough_duration(mission: SurveySettings, site: SurveySite, swath: Swath, speed: float) -> float:
    """A generous guess at the time under water, s, for the whole area at `speed` m/s."""
    area = site.outline.area
    metres = mission.passes * area.area / lane_spacing(mission, swath) + area.convex_hull.length / 2
    metres += area.area / (mission.cross_line_spacing or math.inf)
    return float(_OVERHEAD * metres / speed + _ENDS)


def pattern_of(mission: SurveySettings, site: SurveySite, swath: Swath, speed: float) -> Pattern:
    """What the planner is to lay, before the tether and the launch point are known."""
    spacing, is_disc = lane_spacing(mission, swath), swath.footprint.radius > 0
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
        is_disc=is_disc,
        blind=swath.blind,
        passes=mission.passes,
        cross_spacing=mission.cross_line_spacing,
        run_in=0.0 if is_disc else round(max(_RUN_IN * speed, mission.vehicle.size[0]), 1),
        untethered=mission.untethered,
        coverage=mission.requirements.coverage,
    )
