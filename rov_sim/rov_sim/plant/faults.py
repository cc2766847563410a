"""The `faults` of a mission: what breaks, and when."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.io.schema import AnyCase, BadKeyError, NonNegative, Schema
from rov_common.vehicle.vehicle import Vehicle
from rov_guidance.navigation.suite import SENSORS
from rov_sim.plant.dynamics import Thrusters


class Fault(Schema):
    """One entry of a mission's `faults`: a thruster that weakens, or a sensor that falls silent."""

    at: NonNegative = Field(
        description="When the fault begins, s from the start of the first dive."
    )
    until: NonNegative | None = Field(
        None, description="When the fault ends, s from the start; by default never."
    )
    sensor: Annotated[Literal["imu", "depth", "compass", "usbl", "dvl"], AnyCase] | None = Field(
        None,
        description="The sensor that falls silent: `dvl`, `usbl`, `compass`, `depth` or `imu`.",
    )
    thruster: str | None = Field(
        None, description="Name of the thruster that fails, in place of a sensor."
    )
    health: float = Field(
        0.0, ge=0, le=1, description="Share of the thruster's thrust that is left, 0 to 1."
    )
    known: bool = Field(False, description="Whether the allocator is told of the thruster's fault.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.sensor is None) == (self.thruster is None):
            raise BadKeyError("thruster", "a fault names either a thruster or a sensor")
        if self.sensor and (self.health or self.known):
            raise BadKeyError("health" if self.health else "known", "applies only to a thruster")
        if self.until is not None and self.until <= self.at:
            raise BadKeyError("until", f"should be after the fault begins, at {self.at:g} s")
        return self

    def __str__(self) -> str:
        when = f"from {self.at:g} s" + (f" to {self.until:g} s" if self.until else "")
        if self.sensor:
            return f"no {self.sensor} {when}"
        told = "known" if self.known else "unknown"
        return f"thruster {self.thruster} at {100 * self.health:g} % {when} ({told})"


class Timeline(NamedTuple):
    """The damage that is in force, with a row for the start and for each later change."""

    cycles: NDArray[np.int64]  # (k,): the first cycle of each row
    health: (
        Array  # (k, n): the share of each thruster's limits that is left, as the allocator knows
    )
    share: Array  # (k, n): of its command that each thruster gives, unknown to the allocator
    silent: NDArray[np.bool_]  # (k, sensors)
    rated: Array  # (2, n), N: each thruster's lower and upper limit in full health


def build_timeline(faults: Sequence[Fault], vehicle: Vehicle, period: float) -> Timeline:
    """Lay faults out over control cycles of `period` seconds. Where they overlap, the worst holds.

    A fault acts from the step that leaves its time, or from the very start.
    """

    def cycle(seconds: float | None) -> float:
        return math.inf if seconds is None else seconds and math.floor(seconds / period + 1e-9) + 1

    spans = [(cycle(fault.at), cycle(fault.until)) for fault in faults]
    cycles = np.array(
        sorted({0, *(each for span in spans for each in span)} - {math.inf}), np.int64
    )
    health = np.tile(vehicle.health, (len(cycles), 1))
    share, silent = np.ones_like(health), np.zeros((len(cycles), len(SENSORS)), bool)
    for (begin, end), fault in zip(spans, faults, strict=True):
        rows = (begin <= cycles) & (cycles < end)
        if fault.sensor:
            silent[rows, SENSORS.index(fault.sensor)] = True
        else:
            left = health if fault.known else share
            index = vehicle.thruster_names.index(str(fault.thruster))
            left[rows, index] = np.minimum(left[rows, index], fault.health)
    return Timeline(cycles, health, share, silent, np.array(vehicle.rated_limits))


@law
def apply_faults(
    timeline: Timeline, last_row: int, cycle: int, thrusters: Thrusters, silent: NDArray[np.bool_]
) -> int:
    """Put the timeline's next row into force if this cycle is its first. Gives the row in force."""
    row = last_row + 1
    if row == len(timeline.cycles) or timeline.cycles[row] > cycle:
        return last_row
    for i in range(len(thrusters.share)):
        thrusters.lower[i] = timeline.rated[0, i] * timeline.health[row, i]
        thrusters.upper[i] = timeline.rated[1, i] * timeline.health[row, i]
        thrusters.share[i] = timeline.share[row, i]
    for sensor in range(len(silent)):
        silent[sensor] = timeline.silent[row, sensor]
    return row
