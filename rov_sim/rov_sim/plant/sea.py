"""The water's motion: the `current` section of a mission, its gusts, and the tide."""

import math
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.io.schema import BadKeyError, Number, Positive, Schema
from rov_common.vectors import ZERO, Vec3, blend, clamp, triple
from rov_guidance.site.tide import MAX_CURRENT, Tide
from rov_sim.sensors.noise import normal, stream_of

_TIDE_STEP = 30.0  # s between the samples of the tide


class Gusts(Schema):
    """The `current.gusts` section of a mission: a first-order Gauss-Markov process."""

    speed: float = Field(
        ge=0,
        le=MAX_CURRENT / 3,
        description="Standard deviation of the gusts, east and north, m/s.",
    )
    time_constant: Positive = Field(30.0, description="Time over which a gust dies away, s.")


class Current(Schema):
    """The `current` section of a mission. The controller is never told it."""

    velocity: tuple[Number, Number, Number] = Field(
        (0.0, 0.0, 0.0), description="Velocity of the current: east, north and up, m/s."
    )
    speed: float | None = Field(
        None,
        ge=0,
        le=MAX_CURRENT,
        description="Speed of the current, m/s. Use it with `direction_deg`, in place of"
        " `velocity`.",
    )
    direction_deg: Number | None = Field(
        None, description="Way that the current flows, degrees clockwise from north; by default 0."
    )
    profile: tuple[Annotated[tuple[Number, ...], Field(min_length=2, max_length=3)], ...] = Field(
        (),
        max_length=200,
        description="How the current changes with depth: rows of a height (m, negative), the share"
        " of the current that flows there and, if it veers, the degrees clockwise.",
    )
    gusts: Gusts | None = Field(None, description="Random gusts on top of the steady current.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.direction_deg is not None and self.speed is None:
            raise BadKeyError("speed", "required with direction_deg")
        heights = [row[0] for row in self.profile]
        if max(heights, default=0) > 0 or len(set(heights)) < len(heights):
            raise BadKeyError(
                "profile", "its heights should differ, and be negative or 0 (z is up)"
            )
        strongest = max((abs(row[1]) for row in self.profile), default=1.0)
        if math.hypot(*self.steady) * strongest > MAX_CURRENT or strongest > 10:
            key = "velocity" if strongest <= 1 else "profile"
            raise BadKeyError(key, f"faster than the limit of {MAX_CURRENT:g} m/s")
        return self

    @property
    def steady(self) -> Vec3:
        """Its velocity with no profile, tide or gust: east, north and up, m/s."""
        if self.speed is None:
            return self.velocity
        way = math.radians(self.direction_deg or 0.0)
        return (self.speed * math.sin(way), self.speed * math.cos(way), self.velocity[2])


class Sea(NamedTuple):
    """The water's parameters and its state, for `update_current` and `current_at`."""

    steady: Vec3  # m/s
    varies: bool
    profile: Array  # (k, 3), rising: a height, and the current there for one that flows east
    tide: Array  # (k, 3): its rise since the start, and its current east and north
    gust_sd: float  # m/s
    gust_time: float  # s
    stream: np.uint64
    gust: Array  # east and north: the state
    flow: Array  # east and north, of everything together but for the profile; and the tide's rise


def new_sea(current: Current, tide: Tide | None, seconds: float, seed: int) -> Sea:
    """The water as it is at the start of a run of up to so many seconds."""
    rows = np.array(sorted((*row, 0.0)[:3] for row in current.profile)).reshape(-1, 3)
    turn = rows[:, 1] * np.exp(-1j * np.radians(rows[:, 2]))
    samples = np.zeros((0, 3))
    if tide:
        samples = tide.at(
            np.arange(0, min(seconds, tide.seconds_left) + 2 * _TIDE_STEP, _TIDE_STEP)
        )
        samples[:, 0] -= tide.start_height
    gusts, stream = current.gusts or Gusts(speed=0), stream_of(seed, "gusts")
    sea = Sea(
        steady=current.steady,
        varies=bool(tide or current.profile or gusts.speed),
        profile=np.column_stack([rows[:, 0], turn.real, turn.imag]),
        tide=samples,
        gust_sd=gusts.speed,
        gust_time=gusts.time_constant,
        stream=stream,
        gust=np.zeros(2),
        flow=np.array([*current.steady[:2], 0.0]),
    )
    if sea.varies:
        update_current(sea, 0, 0.0, math.inf)
    return sea


def still_water() -> Sea:
    """Water with no current and no tide."""
    return new_sea(Current(), None, 0.0, 0)


@large_law
def update_current(sea: Sea, step: int, time: float, dt: float) -> None:
    """Move gusts and tide on by `dt`, to `time`. The gusts' update is exact for any step."""
    tide = ZERO
    if len(sea.tide) > 0:
        place = clamp(time / _TIDE_STEP, 0.0, len(sea.tide) - 1.0)
        row = min(int(place), len(sea.tide) - 2)
        tide = blend(triple(sea.tide[row], 0), triple(sea.tide[row + 1], 0), place - row)
    kept = math.exp(-dt / sea.gust_time)
    for axis in range(2):
        if sea.gust_sd > 0.0:
            fresh = sea.gust_sd * math.sqrt(1.0 - kept**2) * normal(sea.stream, 2 * step + axis)
            sea.gust[axis] = kept * sea.gust[axis] + fresh
        sea.flow[axis] = sea.steady[axis] + tide[1 + axis] + sea.gust[axis]
    sea.flow[2] = tide[0]


@law
def current_at(sea: Sea, z: float) -> Vec3:
    """The current at a height: east, north and up, m/s. Hull and tether both feel this one.

    It is linear between the rows of the profile, and as the nearest row beyond them.
    """
    east, north, profile = sea.flow[0], sea.flow[1], sea.profile
    if len(profile) == 0:
        return (east, north, sea.steady[2])
    above = 0
    while above + 1 < len(profile) and profile[above, 0] < z:
        above += 1
    below = max(above - 1, 0)
    span = max(profile[above, 0] - profile[below, 0], 1e-12)
    share = clamp((z - profile[below, 0]) / span, 0.0, 1.0)
    along = profile[below, 1] + share * (profile[above, 1] - profile[below, 1])
    left = profile[below, 2] + share * (profile[above, 2] - profile[below, 2])
    return (along * east - left * north, along * north + left * east, sea.steady[2])
