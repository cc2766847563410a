"""`rov fit`: a vehicle file whose added mass and damping come from a pool run."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from rov_common import Vehicle, load_vehicle
from rov_common.compiled import announce_compilation
from rov_common.errors import InputError, naming
from rov_common.interrupt import deferred_interrupts
from rov_common.io.files import user_path
from rov_common.io.output import claim_folder, write_files
from rov_common.vehicle.axes import AXES
from rov_common.vehicle.estimates import rounded
from rov_common.vehicle.hydrodynamics import COEFFICIENTS
from rov_common.vehicle.seaworthiness import Seaworthiness
from rov_common.vehicle.vehicle import GRAVITY
from rov_sim.cli import terminal
from rov_sim.cli.terminal import Table
from rov_sim.fitting.log import RATE_UNITS, PoolLog, read_log
from rov_sim.fitting.plot import draw_fit
from rov_sim.fitting.solver import BUOYANCY, LAG, Solution, solve
from rov_sim.fitting.vehicle_file import fitted_keys
from rov_sim.fitting.verdicts import AxisFit, judge
from rov_sim.output.summary import summary_json

_HEADER = "# Written by `rov fit`. Each list of six is surge, sway, heave, roll, pitch, yaw.\n"


def fit(name: str, path: Path, out: Path | None, frame: str = "flu", thrust: str = "auto") -> bool:
    """Fit a vehicle to a log, print the fit and write its folder. False if no figure was fitted."""
    vehicle = load_vehicle(name)
    log = read_log(user_path(path), vehicle, frame)
    if log.is_commanded and thrust == "delivered":
        raise InputError(f"{path}: --thrust delivered: its columns are commands")
    announce_compilation(terminal.note)
    is_commanded = log.is_commanded or {"commanded": True, "delivered": False}.get(thrust)
    with naming(path):
        solution = solve(vehicle, log, is_commanded)
        fits = judge(vehicle, log, solution)
    keys = fitted_keys(vehicle, solution, fits)
    mesh = {"mesh": vehicle.mesh.model_dump()} if vehicle.mesh else {}
    fitted = Vehicle.parse(keys | mesh, f"{name}, fitted to {path}")

    notes = _notes(vehicle, fitted, log, solution, fits, frame)
    summary = _summary(fitted, solution, fits) | {"frame": frame, "notes": notes}
    text = yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, allow_unicode=True)
    files: dict[str, str | bytes] = {"vehicle.yaml": _HEADER + text}
    if vehicle.mesh:
        files[vehicle.mesh.copy_name] = Path(vehicle.mesh.file).read_bytes()
    files["fit.png"] = draw_fit(log, solution, fits)
    with deferred_interrupts():
        folder = claim_folder(out, f"{Path(name).stem}-fit", "vehicle.yaml")
        write_files(folder, files | {"summary.json": summary_json(summary)})

    terminal.show_table(_table(fitted, fits))
    print("", *notes, f"Vehicle: {folder / 'vehicle.yaml'}", sep="\n")
    return any(each.drag_fitted for each in fits)


def _notes(
    old: Vehicle, new: Vehicle, log: PoolLog, solution: Solution, fits: list[AxisFit], frame: str
) -> list[str]:
    reading = "delivered"
    if solution.course.is_commanded:
        reading = f"commanded, with a lag that fits as {solution.values[LAG]:.2f} s"
    axes = "forward-left-up" if frame == "flu" else "forward-right-down"
    notes = [f"The log was read as {axes}, and its thrust as {reading}."]
    for each in fits:
        if each.reason:
            part = " of added mass" if each.drag_fitted else ""
            notes.append(f"{each.axis.capitalize()} keeps its estimate{part}: {each.reason}.")
    if held := [AXES[axis] for axis in range(3, 6) if not log.logged[axis]]:
        notes.append(f"With no rate logged, it is taken not to {' or '.join(held)}.")
    if trim := [key for key in ("volume", "centre_of_buoyancy") if key in old.estimated]:
        notes += [f"{key} was fitted too." for key in trim if key not in new.estimated]
    if rounded(new.inertia) != rounded(old.inertia):
        notes.append("The estimated inertia was above the fitted total, and is lowered to it.")
    if old.top_speed and not new.top_speed:
        notes.append("top_speed is left out, as the fitted drag takes its place.")
    return notes + [each.sentence for each in Seaworthiness(new, new.water_density).findings()]


def _table(vehicle: Vehicle, fits: list[AxisFit]) -> Table:
    def shown(value: float, doubt: float, is_fitted: bool) -> str:
        return f"{value:.4g} ± {doubt:.2g}" if is_fitted else f"{value:.4g} kept"

    water, rows = vehicle.hydrodynamics, []
    for axis, each in enumerate(fits):
        fitted = (each.mass_fitted, each.drag_fitted, each.drag_fitted)
        cells = [
            shown(getattr(water, key)[axis], getattr(water.uncertainty, key)[axis], is_fitted)
            for key, is_fitted in zip(COEFFICIENTS, fitted, strict=True)
        ]
        drag = shown(each.steady_drag, each.steady_drag_sd, True)
        steady = f"{drag} at {each.speed:.2f} {RATE_UNITS[axis]}" if each.drag_fitted else ""
        rows.append([each.axis, *cells, steady])
    title = "In SI units, ± one standard deviation"
    return Table(title, ["", *COEFFICIENTS, "steady drag"], rows, words=(0, 4))


def _summary(vehicle: Vehicle, solution: Solution, fits: list[AxisFit]) -> dict[str, Any]:
    def supported(each: AxisFit) -> dict[str, Any]:
        figures = asdict(each)
        if not each.mass_fitted:
            figures.update(total_mass=None, total_mass_sd=None)
        if not each.drag_fitted:
            figures.update(steady_drag=None, steady_drag_sd=None)
        return figures

    is_commanded = solution.course.is_commanded
    return {
        "axes": [supported(each) for each in fits],
        "hydrodynamics": vehicle.hydrodynamics.model_dump(exclude_none=True),
        "estimated": vehicle.estimated,
        "net_buoyancy_n": solution.values[BUOYANCY] - vehicle.mass * GRAVITY,
        "net_buoyancy_sd_n": solution.deviations[BUOYANCY],
        "thrust": "commanded" if is_commanded else "delivered",
        "lag_s": solution.values[LAG] if is_commanded else None,
    }
