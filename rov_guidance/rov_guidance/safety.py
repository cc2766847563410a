"""The `safety` section of a mission, and when a real vehicle must stop."""

import math

import shapely
from pydantic import Field

from rov_common.arrays import Array
from rov_common.frames import Motion
from rov_common.io.schema import Number, Positive, Schema
from rov_guidance.formats.outlines import Outline
from rov_guidance.site.geometry import line_through

_LEAP, _FASTEST = 2.0, 5.0  # m and m/s: a longer step between two positions is no motion
_OUT_OF_WATER = 0.5  # m above the surface


class Safety(Schema):
    margin: Positive = Field(2.0, description="How far it may stray from area and route, m.")
    depth_limit: Number | None = Field(
        None,
        lt=0,
        description="The lowest that it may go, m; by default `margin` under its deepest work.",
    )
    stale_after: float = Field(
        0.43, ge=0.05, le=0.43, description="The longest wait for new odometry, s."
    )


class Interlock:
    """It starts disarmed. Times are wall seconds."""

    def __init__(self, safety: Safety, depth_limit: float, outline: Outline, route: Array) -> None:
        self.is_armed, self.reason = False, "It has not been armed."
        self._safety, self._depth_limit, self._outline = safety, depth_limit, outline
        self._fault, self._heard_at = "There is no odometry.", math.inf
        self._position = (math.nan, math.nan, math.nan)
        self._planned = line_through(route)
        self.allow_route(route)

    def allow_route(self, points: Array) -> None:
        """Turns, transits and infill may lie outside the area, but never beyond a fence."""
        outline = self._outline
        self._bounds = [outline.area, self._planned, line_through(points)]
        shapely.prepare([*self._bounds, outline.fence, outline.keep_out])

    def hear(self, motion: Motion, now: float, fault: str = "") -> None:
        """`fault` is any that the caller has found in the message."""
        step = math.dist(motion.position, self._position)
        leapt = f"The position leapt by {step:.1f} m."
        is_leap = step > _LEAP + _FASTEST * (now - self._heard_at)
        self._fault = fault or self._fault_of(motion) or leapt * is_leap
        self._position, self._heard_at = motion.position, now

    def fault(self, now: float) -> str:
        """Why it may not move, if there is a reason."""
        if now - self._heard_at > self._safety.stale_after:
            return f"The odometry is stale: none has come for {self._safety.stale_after:g} s."
        return self._fault

    def arm(self) -> None:
        self.is_armed, self.reason = True, ""

    def disarm(self, reason: str) -> None:
        self.is_armed, self.reason = False, reason

    def _fault_of(self, motion: Motion) -> str:
        if not math.isfinite(sum(map(sum, motion))):
            return "The odometry is not finite."
        if abs(math.hypot(*motion.orientation) - 1) > 0.01:
            return "The odometry's orientation is not a unit quaternion."
        (x, y, z), outline = motion.position, self._outline
        if z < self._depth_limit:
            return f"At {z:.1f} m it is below the depth limit of {self._depth_limit:g} m."
        if z > _OUT_OF_WATER:
            return f"At {z:.1f} m it is out of the water; z is up."
        is_near = (
            shapely.intersects_xy(outline.area, x, y)
            or shapely.dwithin(self._bounds, shapely.points(x, y), self._safety.margin).any()
        )
        is_fenced_out = (outline.fence and not shapely.intersects_xy(outline.fence, x, y)) or (
            outline.keep_out and shapely.intersects_xy(outline.keep_out, x, y)
        )
        if is_fenced_out or not is_near:
            return f"At {x:.1f} m east and {y:.1f} m north it is outside the area."
        return ""
