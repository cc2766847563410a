"""The water's motion: the steady current, its gusts, and the tide."""

import math
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.vectors import ZERO, Vec3, blend, clamp, triple
from rov_guidance.site.current import Current, Gusts
from rov_guidance.site.tide import Tide
from rov_sim.sensors.noise import normal, stream_of

_TIDE_STEP = 30.0  # s between the samples of the tide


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
    heights, turns = current.turns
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
        profile=np.column_stack([heights, turns.real, turns.imag]),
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
