"""The `faults` of a mission: what breaks, and when."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.io.schema import AnyCase, BadKeyError, NonNegative, Schema
from rov_common.vehicle.vehicle import Vehicle
from rov_guidance.navigation.suite import SENSORS


class Fault(Schema):
    at: NonNegative = Field(description="When it begins, s from the start.")
    until: NonNegative | None = Field(None, description="When it ends; by default never.")
    sensor: Annotated[Literal["imu", "depth", "compass", "usbl", "dvl"], AnyCase] | None = Field(
        None, description="The one that falls silent: `dvl`, `usbl`, `compass`, `depth` or `imu`."
    )
    thruster: str | None = Field(None, description="In place of that: a thruster's name.")
    health: float = Field(0.0, ge=0, le=1, description="The share of its thrust that is left.")
    known: bool = Field(False, description="Whether the allocator is told.")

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


class Damage(NamedTuple):
    health: Array  # (n,): the share of each thruster's limits that is left, as the allocator knows
    share: Array  # (n,): of what each is asked for that it gives, unknown to the allocator
    silent: NDArray[np.bool_]  # each sensor


class Timeline:
    """A fault acts from the step that leaves its time, or from the very start."""

    def __init__(self, faults: Sequence[Fault], vehicle: Vehicle, period: float) -> None:
        def cycle(seconds: float | None) -> float:
            return (
                math.inf if seconds is None else seconds and math.floor(seconds / period + 1e-9) + 1
            )

        self._vehicle = vehicle
        self._spans = [(cycle(fault.at), cycle(fault.until), fault) for fault in faults]
        self._changes = {each for span in self._spans for each in span[:2]}

    def changes_at(self, cycle: int) -> bool:
        return cycle in self._changes

    def next_change(self, cycle: int) -> float:
        """The first cycle after this one at which something breaks or recovers, or infinity."""
        return min((each for each in self._changes if each > cycle), default=math.inf)

    def damage(self, cycle: int) -> Damage:
        """Of faults that overlap, the worst holds."""
        names = self._vehicle.thruster_names
        damage = Damage(self._vehicle.health, np.ones(len(names)), np.zeros(len(SENSORS), bool))
        for fault in (fault for begin, end, fault in self._spans if begin <= cycle < end):
            if fault.sensor:
                damage.silent[SENSORS.index(fault.sensor)] = True
            else:
                left = damage.health if fault.known else damage.share
                index = names.index(str(fault.thruster))
                left[index] = min(left[index], fault.health)
        return damage
