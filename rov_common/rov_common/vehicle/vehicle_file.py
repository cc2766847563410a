"""Reading a vehicle file, with the files that it names."""

from pathlib import Path
from typing import Any

from rov_common.errors import InputError, naming
from rov_common.io.files import find_file, read_yaml, user_path
from rov_common.vehicle.mesh import as_section
from rov_common.vehicle.thrust_curve import ThrustTable
from rov_common.vehicle.thruster import T200
from rov_common.vehicle.vehicle import Vehicle


def with_files(keys: Any, base: Path) -> Any:
    """A vehicle's keys, with its thrusters' CSV tables read in and its mesh found from `base`."""
    try:
        tables = {**(keys.get("tables") or {})}
        models = {each["model"] for each in keys["thrusters"] if isinstance(each.get("model"), str)}
    except (AttributeError, KeyError, TypeError):
        return keys  # the schema will say what is wrong with them
    for model in sorted(models):
        if model.lower() not in (T200, *tables):
            if not Path(model).suffix:
                raise InputError(f"thrusters: model: {model!r} is neither t200 nor a CSV file")
            table = ThrustTable.read(user_path(model, base))
            tables[model.lower()] = table.model_dump()
    mesh = as_section(keys.get("mesh"))
    if isinstance(mesh, dict) and isinstance(mesh.get("file"), str):
        keys = {**keys, "mesh": {**mesh, "file": str(user_path(mesh["file"], base).absolute())}}
    return {**keys, "tables": tables}


def read_vehicle(name: str | Path, base: Path = Path()) -> dict[str, Any]:
    """Read and validate a vehicle file or shipped example, and return its keys as written."""
    path = find_file("vehicles", name, base)
    written = {"name": path.stem, **read_yaml(path)}
    with naming(path):
        keys: dict[str, Any] = with_files(written, path.parent)
    Vehicle.parse(keys, path)
    return keys


def load_vehicle(name: str | Path) -> Vehicle:
    """Load a vehicle file, or the shipped example of that name."""
    return Vehicle.parse(read_vehicle(name), name)
