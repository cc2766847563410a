"""The whole mission file: the survey's keys, and the simulator's."""

import math
from functools import cached_property
from pathlib import Path
from typing import Self

import yaml
from pydantic import Field, model_validator

from rov_allocation.settings import AllocationSettings
from rov_common.errors import suggest
from rov_common.io.schema import DERIVED, BadKeyError
from rov_common.vectors import Vec3
from rov_guidance.navigation.suite import SENSORS
from rov_guidance.settings import SurveySettings
from rov_guidance.site.geometry import segments
from rov_sim.plant.battery import BatterySettings
from rov_sim.plant.faults import Fault, Timeline
from rov_sim.plant.sea import Current, current_at, new_sea, update_current
from rov_sim.plant.tether import TetherSettings
from rov_sim.plant.world import World

#: Simulated seconds. A track of this length still fits in memory.
LONGEST_RUN = 200_000.0
MAX_STEPS = 200_000_000  # the longest run, at a timestep of 1 ms
MAX_RAYS = 2_000_000_000
_LARGEST_COPY = 64 * 1024 * 1024  # bytes; a larger chart is named by its path
_MOST_FAULTS = 1000


class Rehearsal(AllocationSettings, SurveySettings):
    """Every key of a mission file. It can be planned and scored, but may be too long to fly."""

    current: Current = Field(default_factory=Current, description="The water's motion.")
    tether: TetherSettings | None = Field(None, description="By default there is none.")
    battery: BatterySettings | None = Field(None, description="By default, power has no end.")
    faults: list[Fault] = Field([], max_length=_MOST_FAULTS, description="What breaks, and when.")
    timestep: float = Field(
        DERIVED,
        ge=0.0001,
        le=0.1,
        description="Of the physics, s; by default 0.01, or just under if that does not divide"
        " the control period.",
    )
    seed: int = Field(0, ge=0, description="Fixes every random draw.")

    @model_validator(mode="after")
    def _complete_world(self) -> Self:
        self._derive(timestep=self.control_period / math.ceil(self.control_period / 0.01 - 1e-9))
        self._complete_equipment()
        self._check_faults()
        if not math.isclose(self.steps_per_cycle * self.timestep, self.control_period):
            raise BadKeyError(
                "timestep",
                f"control_period ({self.control_period:g} s) must be a whole number of steps of"
                f" {self.timestep:g} s",
            )
        return self

    def _complete_equipment(self) -> None:
        if self.tether:
            self.tether._derive(anchor=(*self.start.position[:2], 0.0))
        if self.battery:
            self.battery.fit_to(self.vehicle)
        for name, required in self.requirements:
            section = name.partition("_")[0]
            if required is not None and "_" in name and not getattr(self, section):
                raise BadKeyError(f"requirements.{name}", f"the mission has no {section}")

    def _check_faults(self) -> None:
        names = self.vehicle.thruster_names
        for index, fault in enumerate(self.faults):
            if fault.thruster is not None and fault.thruster not in names:
                cause = f"no thruster {fault.thruster!r}; {suggest(fault.thruster, names)}"
                raise BadKeyError(f"faults.{index}.thruster", cause)
            fitted = self.navigation.sensors if self.navigation else None
            if fault.sensor and not (fitted and fitted[SENSORS.index(fault.sensor)].rate):
                cause = f"there is no {fault.sensor} to lose; add navigation.{fault.sensor}"
                raise BadKeyError(f"faults.{index}.sensor", cause)

    @property
    def timeline(self) -> Timeline:
        return Timeline(self.faults, self.vehicle, self.control_period)

    @property
    def mean_current(self) -> Vec3:
        """At the working depth half-way through the dive, with no gust."""
        if not (self.tide or self.current.profile):
            return self.current.steady
        middle, calm = self.predicted_duration / 2, self.current.model_copy(update={"gusts": None})
        sea = new_sea(calm, self.tide, middle, self.seed)
        update_current(sea, 0, middle, math.inf)
        return current_at(sea, float(self.flying_depth(self.seabed_heights).mean()))

    @property
    def world(self) -> World:
        """As it is at the start."""
        sea = new_sea(self.current, self.tide, LONGEST_RUN, self.seed)
        world = World(self.water_density, sea, self.chart, self.timestep)
        if self.walls.is_empty:
            return world
        walls = segments(self.walls).reshape(-1, 4)
        return world._replace(walls=walls[(walls[:, :2] != walls[:, 2:]).any(axis=1)])

    @property
    def steps_per_cycle(self) -> int:
        return round(self.control_period / self.timestep)

    @cached_property
    def copies(self) -> dict[str, Path]:
        """The files that it names, by the names that they get in a run folder."""
        files = {"area": self.area and self.area.file, "tide": self.tide and self.tide.file}
        copies = {key + Path(file).suffix: Path(file) for key, file in files.items() if file}
        if self.seabed.file:
            from rov_guidance.site.bathymetry import grid_files  # rasterio is slow to import

            stem, parts = Path(self.seabed.file).stem, grid_files(Path(self.seabed.file))
            if sum(part.stat().st_size for part in parts) <= _LARGEST_COPY:
                copies |= {f"seabed{part.name.removeprefix(stem)}": part for part in parts}
        if mesh := self.vehicle.mesh:
            copies[mesh.copy_name] = Path(mesh.file)
        return copies

    def to_yaml(self, *, beside_copies: bool = False) -> str:
        """Every value in use, the vehicle's too, as a mission file that gives the same run."""
        keys = self.model_dump(mode="json", exclude_none=True)
        keys["vehicle"] = keys.pop("vehicle")  # last, being the longest
        for section in ("area", "seabed", "tide") if beside_copies else ():
            name = section + Path(keys.get(section, {}).get("file", "")).suffix
            if name in self.copies:
                keys[section]["file"] = name
        if beside_copies and self.vehicle.mesh:
            keys["vehicle"]["mesh"]["file"] = self.vehicle.mesh.copy_name
        return yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, allow_unicode=True)


class Mission(Rehearsal):
    """One that is short enough to fly."""

    @model_validator(mode="after")
    def _check_duration(self) -> Self:
        if min(self.predicted_duration, self.timeout_seconds) > LONGEST_RUN:
            hours = self.predicted_duration / 3600
            raise BadKeyError(
                "cruise_speed",
                f"at {self.cruise_speed:g} m/s this area takes {hours:,.0f} hours,"
                f" and the limit is {LONGEST_RUN // 3600:.0f}",
            )
        if self.tide and self.tide.seconds_left < self.predicted_duration:
            raise BadKeyError(
                "tide.start",
                f"the dive takes {self.predicted_duration / 60:,.0f} min, and the table ends"
                f" {self.tide.seconds_left / 60:,.0f} min after it starts",
            )
        self.timeout_seconds = min(self.timeout_seconds, LONGEST_RUN)
        return self

    @model_validator(mode="after")
    def _check_work(self) -> Self:
        cycles = min(self.predicted_duration, self.timeout_seconds) / self.control_period
        pings = cycles / self.cycles_per_ping if self.cycles_per_ping else 0
        for key, count, what, limit in (
            ("timestep", cycles * self.steps_per_cycle, "physics steps", MAX_STEPS),
            ("sonar.beams", pings * self.sonar.beams, "rays", MAX_RAYS),
        ):
            if count > limit:
                cause = f"the dive takes {count:,.0f} {what}, and the limit is {limit:,}"
                raise BadKeyError(key, cause)
        return self
