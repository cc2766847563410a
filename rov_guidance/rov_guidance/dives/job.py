"""The job stage: every dive of a mission, what they leave out, and what is dangerous in them."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import shapely

from rov_common.io.schema import BadKeyError
from rov_guidance.control.tuning import Tuning
from rov_guidance.coverage.swath import Swath
from rov_guidance.dives.check import Danger, check_route
from rov_guidance.dives.endurance import MARGIN, Consumption, Endurance
from rov_guidance.dives.hazards import Hazards
from rov_guidance.dives.margins import Margins
from rov_guidance.dives.planning import SLIVER, JobPlanner
from rov_guidance.dives.split import MOST_DIVES, Splitter
from rov_guidance.guidance.lanes import pattern_of, rough_duration
from rov_guidance.guidance.survey_plan import SurveyPlan
from rov_guidance.guidance.timing import predicted_duration
from rov_guidance.planner.plan import Plan, in_turn
from rov_guidance.planner.site import within_reach
from rov_guidance.settings import SurveySettings
from rov_guidance.site.geometry import polygonal, polygons
from rov_guidance.site.survey_site import SurveySite

_INFILL_TIME = 1.3  # times the planned duration, for which the tide is allowed for


@dataclass(frozen=True, eq=False)
class Job:
    """The dives of a mission, in order. Places are metres east and north."""

    dives: list[SurveyPlan]
    hazards: Hazards
    endurance: Endurance
    area: shapely.MultiPolygon  # that these dives are to cover
    beyond_battery: shapely.MultiPolygon

    @cached_property
    def plan(self) -> Plan:
        """Every dive's round trip in turn. Each begins with a point of the kind `start`."""
        return in_turn([dive.round_trip for dive in self.dives])

    @cached_property
    def durations(self) -> list[float]:
        """The predicted time of each dive in still water, s."""
        given = self.hazards.mission, self.hazards.site, self.hazards.tuning
        return [predicted_duration(*given, d.round_trip.points, bool(d.launch)) for d in self.dives]

    @property
    def end(self) -> float:
        """When the last dive is predicted to end, s after the job's start."""
        return self.dives[-1].start + self.durations[-1]

    @cached_property
    def reachable(self) -> shapely.Geometry:
        """The part of the area that the sonar can reach on these dives."""
        shapes = list({id(d.layout.reachable): d.layout.reachable for d in self.dives}.values())
        whole = shapes[0] if len(shapes) == 1 else shapely.union_all(shapes)
        if self.area is not self.hazards.site.outline.area:
            whole = whole & self.area
        return polygonal(whole - self.beyond_battery) if self.beyond_battery else whole

    @property
    def unreachable_area(self) -> float:
        """The rest of the area, m²."""
        return max(float(self.area.area - self.reachable.area), 0.0)

    @cached_property
    def left_out(self) -> dict[str, shapely.MultiPolygon]:
        """The ground that is not flown over because of the `bed`, the `tether` or the `battery`."""
        tether = shapely.union_all([dive.layout.beyond_tether for dive in self.dives])
        found = {
            "bed": self._cut_off_by_shoals() if self.hazards.shoals() else None,
            "tether": tether and tether - self.reachable,
            "battery": self.beyond_battery,
        }
        return {cause: polygonal(shape & self.area) for cause, shape in found.items() if shape}

    def _cut_off_by_shoals(self) -> shapely.Geometry:
        """The shoals, and the water and the ground in reach that there would be without them."""
        hazards, route = self.hazards, shapely.multipoints(self.plan.points)
        starts = {tuple(dive.outbound.points[0].tolist()) for dive in self.dives}
        start, found = starts.pop() if len(starts) == 1 else None, []
        for with_shoals in (False, True):
            site = hazards.water(start, with_shoals)
            waters = [piece for piece in polygons(site.allowed) if piece.intersects(route)]
            reached = [within_reach(site, piece, hazards.pattern.reach) for piece in waters]
            found.append(np.array([shapely.union_all(waters), shapely.union_all(reached)]))
        return shapely.union_all([hazards.shoals(), *shapely.difference(*found)])

    @cached_property
    def dangers(self) -> list[Danger]:
        """What the geometric check finds in any of the dives."""
        found = []
        if not self.hazards.avoids_shoals:
            found.append(Danger("bed", "No route from this start keeps clear of the shoals."))
        for number, (dive, seconds) in enumerate(zip(self.dives, self.durations, strict=True), 1):
            label = f"Dive {number}: " if len(self.dives) > 1 else ""
            route, until = dive.round_trip.points, dive.start + seconds
            for cause, sentence in check_route(self.hazards, dive, route, until):
                found.append(Danger(cause, label + sentence))
        return found

    def estimates(self) -> list[Consumption]:
        """The estimated time and energy of each dive."""
        along = self.endurance.along
        return [along(d.round_trip.points, d.start, bool(d.launch)) for d in self.dives]

    def fewest_batteries(self, fastest: float) -> tuple[float, int]:
        """The highest speed up to `fastest`, m/s, that needs the fewest batteries, and how many."""
        speeds = [
            round(0.05 * step, 2) for step in range(2, max(int(fastest / 0.05 + 1e-9), 2) + 1)
        ]
        wholes = list(dict.fromkeys(dive.split_from or dive for dive in self.dives))

        def energy(speed: float) -> float:
            along = self.endurance.at(speed).along
            return sum(
                along(d.round_trip.points, d.start, bool(d.launch)).drawn[-1] for d in wholes
            )

        @cache
        def count(speed: float) -> tuple[bool, int]:
            """Whether ground is out of a battery's reach, and the batteries."""
            endurance, mission = self.endurance.at(speed), self.hazards.mission
            pooled = math.ceil(MARGIN * energy(speed) / max(endurance.usable, 1e-9))
            # A boat can move up, and so finish a battery wherever it has got to.
            if mission.boat or not wholes[0].launch or pooled > MOST_DIVES / 2:
                return False, pooled
            try:
                dives, left_out = Splitter(endurance, mission.dive_interval).split(wholes[0])
            except BadKeyError:
                return True, pooled
            return left_out.area > SLIVER * self.area.area, max(len(dives), pooled)

        speeds = speeds[int(np.argmin([energy(speed) for speed in speeds])) :]
        last = bisect_left(speeds, True, key=lambda speed: count(speed) > count(speeds[0])) - 1
        return speeds[last], count(speeds[last])[1]

    def only(self, index: int, start: float | None = None) -> "Job":
        """One dive as a job by itself, on its own part of the area. It may start later, in s."""
        if len(self.dives) == 1:
            return self
        dive = self.dives[index]
        if start is not None and start != dive.start:
            dive = replace(dive, start=start)
        return replace(self, dives=[dive], area=dive.area, beyond_battery=shapely.MultiPolygon())


def build_job(
    mission: SurveySettings, site: SurveySite, swath: Swath, tuning: Tuning, margins: Margins
) -> Job:
    """Plan the dives, for the lowest tide that they may meet."""
    pattern = pattern_of(mission, site, swath, tuning.cruise_speed)
    window = rough_duration(mission, site, swath, tuning.cruise_speed)
    hazards = Hazards(mission, site, margins, tuning, pattern, window)
    endurance, area = Endurance(mission, site, tuning), site.outline.area
    while True:
        try:
            dives, beyond_battery = JobPlanner(hazards, endurance).plan()
        except BadKeyError as error:
            # Too little water is no fault of the file. The check then fails a route over it.
            if error.key not in ("launch", "seabed") or not (
                hazards.avoids_shoals and hazards.shoals()
            ):
                raise
            hazards = replace(hazards, avoids_shoals=False)
            continue
        job = Job(dives, hazards, endurance, area, beyond_battery)
        window = job.end + (_INFILL_TIME - 1) * job.durations[-1]
        if not hazards.avoids_shoals or hazards.shoals(window).equals_exact(hazards.shoals(), 0.0):
            break
        hazards = replace(hazards, window=1.1 * window)
    if mission.dive and mission.dive > len(dives):
        raise BadKeyError("dive", f"the job has only {len(dives)}")
    return job
