"""The whole mission file: the survey's keys, the allocator's, and the simulator's."""

import math
from typing import Annotated, Self

import yaml
from pydantic import Field, model_validator

from rov_allocation.settings import AllocationSettings
from rov_common.errors import suggest
from rov_common.io.schema import BadKeyError
from rov_guidance.navigation.suite import SENSORS
from rov_guidance.settings import SurveySettings
from rov_sim.plant.faults import Fault

_MOST_FAULTS = 1000


class Mission(AllocationSettings, SurveySettings):
    """Every key of a mission file, frozen. Loading one reads no chart and plans no route.

    `replace` gives a copy with other keys, and `Scenario` holds what is derived.
    """

    faults: tuple[Fault, ...] = Field(
        (), max_length=_MOST_FAULTS, description="The thrusters and sensors that fail, and when."
    )
    timestep: Annotated[float, Field(ge=0.0001, le=0.1)] | None = Field(
        None,
        description="Length of one step of the physics, s; by default 0.01, or just under if that"
        " does not divide the control period.",
    )
    seed: int = Field(0, ge=0, description="The number that fixes every random draw.")

    @model_validator(mode="after")
    def _check_faults(self) -> Self:
        names = self.vehicle.thruster_names
        for index, fault in enumerate(self.faults):
            if fault.thruster is not None and fault.thruster not in names:
                cause = f"no thruster {fault.thruster!r}; {suggest(fault.thruster, names)}"
                raise BadKeyError(f"faults.{index}.thruster", cause)
            fitted = self.navigation.sensors if self.navigation else None
            if fault.sensor and not (fitted and fitted[SENSORS.index(fault.sensor)].rate):
                cause = f"there is no {fault.sensor} to lose; add navigation.{fault.sensor}"
                raise BadKeyError(f"faults.{index}.sensor", cause)
        return self

    @model_validator(mode="after")
    def _check_timestep(self) -> Self:
        step = self.timestep
        if step and not math.isclose(self.steps_per_cycle * step, self.control_period):
            raise BadKeyError(
                "timestep",
                f"control_period ({self.control_period:g} s) must be a whole number of steps of"
                f" {step:g} s",
            )
        return self

    @property
    def steps_per_cycle(self) -> int:
        """The number of physics steps in one control cycle."""
        if self.timestep:
            return round(self.control_period / self.timestep)
        return math.ceil(self.control_period / 0.01 - 1e-9)

    def to_yaml(self) -> str:
        """The text of a mission file with these keys, the vehicle's included."""
        keys = self.model_dump(mode="json", exclude_none=True)
        keys["vehicle"] = keys.pop("vehicle")  # last, being the longest
        return yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, allow_unicode=True)
