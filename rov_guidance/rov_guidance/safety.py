"""The `safety` section of a mission, and when a real vehicle must stop."""

import math

import shapely
from pydantic import Field

from rov_common.arrays import Array
from rov_common.frames import Motion
from rov_common.io.schema import Number, Positive, Schema
from rov_common.vectors import Vec3
from rov_guidance.formats.outlines import Outline
from rov_guidance.site.geometry import line_through

_LEAP_MARGIN, _TOP_SPEED = 2.0, 5.0  # m and m/s: a longer step between two positions is no motion
_OUT_OF_WATER = 0.5  # m above the surface


class Safety(Schema):
    """The `safety` section of a mission: the limits beyond which a real vehicle disarms."""

    margin: Positive = Field(
        2.0,
        description="Distance from both the area and the route beyond which a real vehicle"
        " disarms, m.",
    )
    depth_limit: Number | None = Field(
        None,
        lt=0,
        description="Height below which a real vehicle disarms, m up from the surface; by default"
        " `safety.margin` below the deepest point of the survey.",
    )
    stale_after: float = Field(
        0.43,
        ge=0.05,
        le=0.43,
        description="Time without new odometry after which a real vehicle disarms, s.",
    )


def is_position_leap(start: Vec3, end: Vec3, seconds: float) -> bool:
    """Whether two world positions, m, are further apart than a vehicle moves in that time."""
    return math.dist(start, end) > _LEAP_MARGIN + _TOP_SPEED * seconds


class Interlock:
    """Whether a real vehicle is armed, and whether its odometry allows it to move.

    A new interlock is disarmed. Each `now` is a monotonic wall time, s.
    """

    def __init__(self, safety: Safety, depth_limit: float, outline: Outline, route: Array) -> None:
        self.is_armed, self.reason = False, "The vehicle has not been armed."
        self._safety, self._depth_limit, self._outline = safety, depth_limit, outline
        self._fault, self._heard_at = "There is no odometry.", math.inf
        self._position = (math.nan, math.nan, math.nan)
        self._planned = line_through(route)
        self.allow_route(route)

    def allow_route(self, points: Array) -> None:
        """Allow the vehicle near a route of (k, 2) points, m east and north, but not past a fence.

        Turns, transits and infill may lie outside the area.
        """
        outline = self._outline
        self._bounds = [outline.area, self._planned, line_through(points)]
        shapely.prepare([*self._bounds, outline.fence, outline.keep_out])

    def update(self, motion: Motion, now: float, fault: str = "") -> None:
        """Check an odometry that arrived at `now`. `fault` is any that its stamp has shown."""
        self._fault = fault or self._fault_of(motion)
        if not self._fault and is_position_leap(
            self._position, motion.position, now - self._heard_at
        ):
            self._fault = (
                f"The position leapt by {math.dist(self._position, motion.position):.1f} m."
            )
        self._position, self._heard_at = motion.position, now

    def fault(self, now: float) -> str:
        """Why the odometry forbids moving at `now`, in a sentence; empty if it does not."""
        if now - self._heard_at > self._safety.stale_after:
            return f"The odometry is stale: none has come for {self._safety.stale_after:g} s."
        return self._fault

    def arm(self) -> None:
        """Mark the vehicle as armed. The caller must first have found no `fault`."""
        self.is_armed, self.reason = True, ""

    def disarm(self, reason: str) -> None:
        """Mark the vehicle as disarmed, and keep `reason` for the operator."""
        self.is_armed, self.reason = False, reason

    def _fault_of(self, motion: Motion) -> str:
        if not math.isfinite(sum(map(sum, motion))):
            return "The odometry is not finite."
        if abs(math.hypot(*motion.orientation) - 1) > 0.01:
            return "The odometry's orientation is not a unit quaternion."
        (x, y, z), outline = motion.position, self._outline
        if z < self._depth_limit:
            return f"At {z:.1f} m the vehicle is below the depth limit of {self._depth_limit:g} m."
        if z > _OUT_OF_WATER:
            return f"At {z:.1f} m the vehicle is out of the water; z is up."
        is_near = (
            shapely.intersects_xy(outline.area, x, y)
            or shapely.dwithin(self._bounds, shapely.points(x, y), self._safety.margin).any()
        )
        is_fenced_out = (outline.fence and not shapely.intersects_xy(outline.fence, x, y)) or (
            outline.keep_out and shapely.intersects_xy(outline.keep_out, x, y)
        )
        if is_fenced_out or not is_near:
            return f"At {x:.1f} m east and {y:.1f} m north the vehicle is outside the area."
        return ""
