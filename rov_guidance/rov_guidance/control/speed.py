"""The default cruise speed: what the vehicle, the current, the pings and the slopes allow."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from rov_guidance.control.capability import Capability
from rov_guidance.coverage.swath import Swath
from rov_guidance.dives.shoals import find_shoals, headroom_of
from rov_guidance.guidance.lanes import rough_duration
from rov_guidance.settings import SurveySettings
from rov_guidance.site.survey_site import SurveySite

SLOWEST = 0.1  # m/s to which a current may bring the default speed down
_SLOWEST_ON_SLOPES = 0.25  # m/s
_STEEP_SHARE = 0.02  # of the area, that is not worth going slower for
_STEP = 0.01  # m/s
_GAPLESS = 0.9  # of the speed at which pings just meet, as the vehicle does not hold it exactly

#: Gives the site and the swath. It is called only if they matter, as it may read a chart.
Ground = Callable[[], tuple[SurveySite, Swath]]


def default_speed(mission: SurveySettings, able: Capability, ground: Ground) -> float:
    """The speed over the ground, m/s, for a mission that gives none."""
    usual = min(0.6 * able.top_speed, max(0.7 * able.level_speed, SLOWEST), 1.0)
    return _over_slopes(
        mission, able, ground, min(usual, fastest_speed(mission, able, ground, usual))
    )


def fastest_speed(
    mission: SurveySettings, able: Capability, ground: Ground, most: float = 2.0
) -> float:
    """The greatest speed, m/s up to `most`, that leaves no gaps and stems the current.

    Going slower makes the dive longer, and the tide may then run harder.
    """
    most = min(most, _GAPLESS * ping_speed(mission, ground))
    limit = min(0.8 * able.top_speed, max(0.7 * able.level_speed, SLOWEST))
    speeds = np.append(most, np.arange(math.floor(most / _STEP), SLOWEST / _STEP - 1, -1) * _STEP)
    current, times = mission.current, np.zeros(1)
    ends = np.zeros(len(speeds))
    if mission.tide:
        site, swath = ground()
        ends = np.array([rough_duration(mission, site, swath, speed) for speed in speeds])
        times = np.union1d(np.linspace(0, ends.max(), 200), ends)
    strongest = np.abs(current.turns[1]).max() if current.profile else 1.0
    flows = abs(current.unchecked_copy(profile=()).flow(mission.tide, times, 0.0))
    flows += 2 * current.gusts.speed if current.gusts else 0.0
    needed = speeds + strongest * np.maximum.accumulate(flows)[np.searchsorted(times, ends)]
    return float(speeds[np.argmax(needed <= max(limit, needed.min()) + 1e-9)])


def _over_slopes(mission: SurveySettings, able: Capability, ground: Ground, speed: float) -> float:
    """Slower, if at this speed much of the bed would be too steep to follow."""
    if not (mission.target_altitude and (mission.seabed.file or mission.seabed.slope_deg)):
        return speed
    site = ground()[0]
    area, headroom = site.outline.area, headroom_of(mission, site)

    def too_steep(each: float) -> float:
        gradient = able.following_rate(each) / each
        return float((find_shoals(site, headroom, gradient, area.bounds, 0.0, 0.1) & area).area)

    if speed <= _SLOWEST_ON_SLOPES or too_steep(speed) <= _STEEP_SHARE * area.area:
        return speed
    speeds = np.geomspace(speed, _SLOWEST_ON_SLOPES, 7).tolist()
    most = too_steep(speeds[-1]) + _STEEP_SHARE * area.area
    return float(speeds[bisect_left(speeds, True, key=lambda each: too_steep(each) <= most)])


def ping_speed(mission: SurveySettings, ground: Ground) -> float:
    """The speed, m/s, at which pings just meet over nearly all of the area; it may be infinite."""
    if not mission.cycles_per_ping:
        return math.inf
    altitude = mission.target_altitude
    if altitude is None:
        altitudes = ground()[0].altitudes
        altitude = float(np.percentile(altitudes[altitudes >= min(altitudes.max(), 1.0)], 5))
    period = mission.cycles_per_ping * mission.control_period
    return mission.sonar_model.gapless_speed(altitude, period)
