"""Loading a mission file. Each package subclasses `MissionBase` with the keys that it owns."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from rov_common.errors import naming
from rov_common.io.files import find_file, read_yaml, user_path
from rov_common.io.overrides import apply_overrides, parse_override
from rov_common.io.schema import Format, Schema, refuse_unknown
from rov_common.vehicle.vehicle import Vehicle, WaterDensity
from rov_common.vehicle.vehicle_file import read_vehicle, with_files

DEFAULT_VEHICLE = "box150"

#: Every top-level key, so that a package installed alone can tell another's key from a typo.
MISSION_KEYS = frozenset(
    {"format", "vehicle", "water_density"}
    | {"area_width", "area_height", "origin", "heading", "lanes", "turn", "lane_spacing"}
    | {"swath_width", "grid_resolution", "target_depth", "cruise_speed", "acceleration"}
    | {"lookahead", "accept_radius", "timeout_seconds", "control_period", "controller"}
    | {"allocator"}
    | {"area", "standoff", "launch", "target_altitude", "sonar", "overlap", "passes"}
    | {"cross_line_spacing", "requirements", "seabed", "tide", "navigation"}
    | {"safety", "odometry_delay"}
    | {"current", "timestep", "seed", "tether", "battery", "faults"}
)
#: The same inside the simulator's sections, which nothing on a real vehicle reads.
SIMULATOR_KEYS = {
    "current": {"velocity", "speed", "direction_deg", "profile", "gusts"},
    "current.gusts": {"speed", "time_constant"},
    "tether": {"length", "anchor", "attachment", "slack", "diameter"}
    | {"normal_drag", "tangential_drag"},
    "battery": {"capacity_wh", "charge", "cells", "resistance", "hotel_load"},
    "faults": {"at", "until", "sensor", "thruster", "health", "known"},
}

_WINNERS_OVER = {
    "target_depth": ("target_altitude",),
    **dict.fromkeys(("area_width", "area_height", "origin"), ("area",)),
    "overlap": ("lane_spacing",),
    "current.velocity": ("current.speed", "current.direction_deg"),
    "tide.rows": ("tide.file",),
}


def _refuse_unknown_inside(section: Any, path: str, shown: str) -> None:
    if isinstance(section, list):
        for index, each in enumerate(section):
            if isinstance(each, dict):
                _refuse_unknown_inside(each, path, f"{shown}.{index}")
    elif isinstance(section, dict) and path in SIMULATOR_KEYS:
        refuse_unknown(section, SIMULATOR_KEYS[path], f"{shown}.")
        for key, inner in section.items():
            _refuse_unknown_inside(inner, f"{path}.{key}", f"{shown}.{key}")


class MissionBase(Schema):
    format: Format = Field(1, description="Version of this file format.")
    vehicle: Vehicle = Field(
        description="An example's name, a path from this file, or a vehicle file's keys;"
        f" by default `{DEFAULT_VEHICLE}`."
    )
    water_density: WaterDensity = Field(1000.0, description="kg/m³; the sea is 1025.")

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, keys: Any) -> Any:
        refuse_unknown(keys, MISSION_KEYS)
        for key in sorted(keys.keys() & SIMULATOR_KEYS.keys()):
            _refuse_unknown_inside(keys[key], key, key)
        return _with_vehicle_trimmed({k: value for k, value in keys.items() if value is not None})

    @classmethod
    def load(cls, name: str | Path = "basic", overrides: Sequence[str] = ()) -> Self:
        """Load a mission file or shipped example. Each override is `dotted.key=YAML value`."""
        path = find_file("missions", name)
        return cls.parse(read_mission(path, overrides), f"{path} with --set" if overrides else path)


def changed(keys: dict[str, Any], changes: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """With dotted keys set. Each takes effect, so whatever would have won over it is dropped."""
    for key, value in changes:
        winners = _WINNERS_OVER.get(re.sub(r"\.[01]$", "", key), ()) if value is not None else ()
        keys = apply_overrides(keys, [(key, value), *((each, None) for each in winners)])
    return keys


def _with_vehicle_trimmed(keys: dict[str, Any]) -> dict[str, Any]:
    """The vehicle's estimates are made for the mission's water, unless it names its own."""
    vehicle = keys.get("vehicle")
    if "water_density" in keys and isinstance(vehicle, dict) and not vehicle.get("water_density"):
        with suppress(ValidationError):  # the mission's own key is then the one to blame
            density = TypeAdapter[float](WaterDensity).validate_python(keys["water_density"])
            return {**keys, "vehicle": {**vehicle, "water_density": density}}
    return keys


def read_mission(path: Path, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """Its keys as written, with the vehicle's read in and each section's `file` made absolute."""
    keys = _with_files_from(path.parent, read_yaml(path))
    changes = [parse_override(override) for override in overrides]

    # The vehicle is read in first, so that overrides can reach inside it.
    vehicle, base = keys.get("vehicle"), path.parent
    for key, value in changes:
        if key == "vehicle":
            vehicle, base = value, Path()
    vehicle = vehicle or DEFAULT_VEHICLE
    with naming(f"{path}: vehicle"):
        is_named = isinstance(vehicle, str)
        keys["vehicle"] = read_vehicle(vehicle, base) if is_named else with_files(vehicle, base)
    keys = changed(keys, (change for change in changes if change[0] != "vehicle"))
    keys = _with_files_from(Path(), keys)
    with naming("--set vehicle"):
        keys["vehicle"] = with_files(keys["vehicle"], Path())
    return keys


def _with_files_from(base: Path, keys: dict[str, Any]) -> dict[str, Any]:
    """With the `file` of each section made absolute."""
    return {
        key: {**section, "file": str(user_path(section["file"], base).absolute())}
        if isinstance(section, dict) and isinstance(section.get("file"), str)
        else section
        for key, section in keys.items()
    }
