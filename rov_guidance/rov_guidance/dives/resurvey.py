"""The further dives that fill the gaps which recorded ones have left."""

from dataclasses import replace

import shapely

from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.dives.job import Job
from rov_guidance.dives.split import Splitter
from rov_guidance.guidance.infill import infill_for
from rov_guidance.guidance.survey_plan import SurveyPlan
from rov_guidance.planner.plan import Plan


def infill_job(job: Job, coverage: CoverageMap, required: float) -> Job | None:
    """Dives from the job's own launch points, over enough gaps to reach a share of the area.

    They start when the job does. None if no gap can be reached.
    """
    mission, dives = job.hazards.mission, list[SurveyPlan]()
    splitter = Splitter(job.endurance, mission.dive_interval)
    places: dict[tuple[float, float] | None, list[SurveyPlan]] = {}
    for dive in job.dives:
        places.setdefault(dive.launch, []).append(dive)
    if coverage.share >= required:
        return None
    for first, *others in places.values():
        area, space = shapely.union_all([each.area for each in (first, *others)]), first.workspace
        own = coverage.within(coverage.mask_of(area)) if len(places) > 1 else coverage
        planned = [track for each in (first, *others) for track in each.tracks]
        lines = infill_for(
            own, required, first.site, first.layout, space, job.hazards.shoals(), planned
        )
        lines = space.order([], lines, space.start)
        if not lines:
            continue
        east, north = first.outbound.points[0].tolist()
        plan: Plan = space.join(lines, "infill", (east, north))
        layout = first.layout._replace(plan=plan, tracks=lines, workspace=space)
        start = splitter.next_start(dives[-1]) if dives else 0.0
        dive = replace(
            first, layout=layout, area=area, lane_offsets=None, start=start, split_from=None
        )
        can_split = mission.dives == "auto" and dive.launch
        dives += splitter.split(dive, "infill").dives if can_split else [dive]
    return replace(job, dives=dives) if dives else None
