"""The one geometric check of a route: bed, walls, keep-outs and tether."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.dives.hazards import Hazards, swept
from rov_guidance.dives.tether import caught_on, first_lay, paid_out
from rov_guidance.guidance.survey_plan import SurveyPlan
from rov_guidance.site.geometry import line_through, polygonal
from rov_guidance.water.lay import copy_of, follow

_ROUNDING = 5e-3  # m


class Danger(NamedTuple):
    """One way in which a route is not safe to dive."""

    cause: str  # "bed", "wall", "keep_out", "tether", "battery" or "navigation"
    sentence: str


def check_route(
    hazards: Hazards, dive: SurveyPlan, route: Array, until: float, flown: Array | None = None
) -> list[Danger]:
    """The dangers of a (k, 2) route of a dive, m, that ends `until` seconds into the job.

    It follows any way that has been `flown` already, and ends at home if the dive has one.
    Distances allow for the hull and for the navigation's drift.
    """
    whole = route if flown is None else np.vstack([flown, route])
    return [*_contacts(hazards, route, whole[0], until), *_tether_dangers(hazards, dive, whole)]


def place(point: Array) -> str:
    """A point in the mission's frame, in words."""
    return f"{point[0]:.1f} m east, {point[1]:.1f} m north"


def _contacts(hazards: Hazards, route: Array, origin: Array, until: float) -> Iterator[Danger]:
    site, margins, line = hazards.site, hazards.margins, line_through(route)
    fence, shoals = site.outline.fence, hazards.shoals(until)
    wanted, keel = hazards.mission.requirements.clearance or 0.0, -site.surface_depth
    best, least = float(site.altitudes.max()), margins.headroom.bed_clearance
    if best < max(keel + least, wanted) - 1e-9:
        key = "bed_clearance" if best < keel + least else "requirements.clearance"
        yield Danger(
            "bed", f"The hull is at most {best - keel:.2f} m above the bed, short of {key}."
        )
    outside = fence and shapely.GeometryCollection([line, fence]).envelope.buffer(1.0) - fence
    kinds: list[tuple[str, str, shapely.Geometry, float]] = [
        ("bed", "ground that is too shallow or too steep", shoals, margins.hull),
        ("wall", "a wall", site.walls, max(margins.hull, wanted)),
        ("keep_out", "a keep-out zone", site.outline.keep_out, margins.hull),
        ("keep_out", "the fence", outside, margins.hull),
    ]
    kinds = [kind for kind in kinds if kind[2]]
    if kinds and margins.drift == math.inf:
        yield Danger(
            "navigation",
            f"With no fixes and no DVL lock, nothing keeps the vehicle from {kinds[0][1]}.",
        )
        return
    start = float(origin[0]), float(origin[1])
    for cause, name, shape, room in kinds:
        shapes = [shape]
        if margins.drift_angle:
            outline = polygonal(shape).boundary if shape.area else shape
            shapes.append(swept([outline], start, min(margins.drift_angle, 1.0)))
        shapely.prepare(shapes)
        gap = min(shapely.shortest_line([s for s in shapes if s], line), key=lambda way: way.length)
        if gap.length < room + margins.drift - _ROUNDING:
            point = np.array(gap.coords[1])
            distance = shape.distance(shapely.Point(point))
            if distance == 0:
                yield Danger(cause, f"The route meets {name} at {place(point)}.")
                continue
            needed = room + margins.drift + (distance - gap.length)
            if gap.length == 0:
                needed = room + margins.drift + margins.drift_angle * math.dist(start, point)
            yield Danger(
                cause,
                f"The route is {distance:.2f} m from {name} at {place(point)}, and needs"
                f" {needed:.2f} m{' with its drift' if margins.drift else ''}."
                + (" Leave standoff out, or raise it." if cause != "bed" else ""),
            )


def _tether_dangers(hazards: Hazards, dive: SurveyPlan, route: Array) -> Iterator[Danger]:
    mission, site, anchor = hazards.mission, hazards.site, dive.anchor
    if not mission.is_tethered:
        return
    first = first_lay(site, anchor, route[0])
    lengths, crossing = follow(last := copy_of(first), route)
    if (corner := caught_on(dive, first, last)) is not None:
        yield Danger("tether", f"The route leaves the tether round the corner at {place(corner)}.")
    elif crossing >= 0:
        yield Danger("tether", f"The tether crosses itself on the way to {place(route[crossing])}.")
    if tether := mission.tether:
        lengths += math.dist(anchor[:2], (first.points[0].real, first.points[0].imag))
        needed = paid_out(lengths, anchor[2] - site.depths_along(route), tether.slack).max()
        spare = tether.length - (mission.requirements.tether_reserve or 0.0)
        if needed > spare:
            yield Danger(
                "tether",
                f"The route needs {needed:.1f} m of tether, and {spare:g} m can be paid out.",
            )
