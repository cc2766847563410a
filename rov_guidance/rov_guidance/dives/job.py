"""The job stage: every dive of a mission, what they leave out, and what is dangerous in them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from rov_common.io.schema import BadKeyError
from rov_guidance.control.tuning import Tuning
from rov_guidance.coverage.swath import Swath
from rov_guidance.dives.check import Danger, check_route
from rov_guidance.dives.endurance import MARGIN, Consumption, Endurance
from rov_guidance.dives.hazards import Hazards
from rov_guidance.dives.margins import Margins
from rov_guidance.dives.planning import JobPlanner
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
        found = {"tether": tether - self.reachable, "battery": self.beyond_battery}
        if shoals := self.hazards.shoals():
            found = {
                "bed": shoals | self._cut_off_by(shoals, shapely.union_all([*found.values()])),
                **found,
            }
        return {cause: polygonal(shape & self.area) for cause, shape in found.items() if shape}

    def _cut_off_by(
        self, shoals: shapely.Geometry, otherwise: shapely.Geometry
    ) -> shapely.Geometry:
        """What could be reached if there were no shoals, and now cannot."""
        route, hazards = shapely.multipoints(self.plan.points), self.hazards
        site = hazards.water(None, with_shoals=False)
        waters = [piece for piece in polygons(site.allowed) if piece.intersects(route)]
        reached = [within_reach(site, piece, hazards.pattern.reach) for piece in waters]
        lost = polygons(shapely.union_all(reached) - self.reachable - otherwise)
        near = shapely.dwithin(lost, shoals, hazards.margins.shoal_standoff) if lost else []
        return shapely.MultiPolygon([part for part, keep in zip(lost, near, strict=True) if keep])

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

    def estimates(self, speed: float | None = None) -> list[Consumption]:
        """The estimated time and energy of each dive, at the cruise speed or at another in m/s."""
        return [
            self.endurance.along(dive.round_trip.points, dive.start, bool(dive.launch), speed)
            for dive in self.dives
        ]

    def fewest_batteries(self, fastest: float) -> tuple[float, int]:
        """The highest speed up to `fastest`, m/s, that needs the fewest batteries, and how many."""
        speeds = np.arange(max(math.floor(fastest / 0.05 + 1e-9), 2), 1, -1) * 0.05
        needs = [
            MARGIN * sum(each.drawn[-1] for each in self.estimates(v)) for v in speeds.tolist()
        ]
        counts = np.ceil(np.array(needs) / max(self.endurance.usable, 1e-9))
        return round(float(speeds[counts.argmin()]), 2), int(counts.min())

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
