"""Naming the fault from what each thruster command really does."""

from dataclasses import dataclass

import numpy as np

from rov_common.arrays import Array
from rov_common.vehicle.vehicle import Vehicle

_ANGLE_TOLERANCE_DEG = 1.5
_OFFSET_TOLERANCE = 0.01  # of the hull's longest side
_NO_THRUST = 0.05  # N for each newton commanded


@dataclass(frozen=True)
class Fault:
    """A fault in the wiring or mounting of a thruster, or of a swapped pair."""

    kind: str  # reversed, swapped, misaligned, misplaced or dead
    thrusters: list[str]
    message: str


@dataclass(frozen=True)
class _Fit:
    """How a measured column differs from one thruster of the design."""

    is_reversed: bool
    angle_deg: float  # after any reversal
    offset: float  # from the thruster to the line of action, in lengths of the hull

    @property
    def is_close(self) -> bool:
        return self.angle_deg < _ANGLE_TOLERANCE_DEG and self.offset < _OFFSET_TOLERANCE


def _fit(vehicle: Vehicle, index: int, column: Array) -> _Fit:
    force, torque = np.split(column / np.linalg.norm(column[:3]), 2)
    cosine = float(force @ vehicle.thruster_directions[index])
    offset = np.linalg.norm(torque - np.cross(vehicle.thrusters[index].position, force))
    angle = np.degrees(np.arccos(min(abs(cosine), 1.0)))
    # At a right angle the sign is only noise.
    return _Fit(cosine < -0.05, float(angle), float(offset) / max(vehicle.size))


def diagnose(vehicle: Vehicle, columns: dict[int, Array]) -> list[Fault]:
    """The faults that explain the measured (6,) wrench per newton of each command."""
    names = vehicle.thruster_names
    live = {i: column for i, column in columns.items() if np.linalg.norm(column[:3]) > _NO_THRUST}
    faults = [
        Fault("dead", [names[i]], f"The command for thruster {names[i]} moves nothing.")
        for i in sorted(columns.keys() - live.keys())
    ]

    # Which thruster each command drives: its own if that fits, or another that fits exactly.
    drives = {}
    for i, column in live.items():
        candidates = (j for j in (i, *range(len(names))) if _fit(vehicle, j, column).is_close)
        drives[i] = next(candidates, None)
    driven_by = {j: i for i, j in drives.items() if j is not None and j != i}

    for i, column in live.items():
        j = drives[i]
        j = driven_by.get(i, i) if j is None else j
        pair = [names[min(i, j)], names[max(i, j)]]
        if j != i and not any(f.kind == "swapped" and f.thrusters == pair for f in faults):
            message = f"The command for {names[i]} drives {names[j]}: their cables are swapped."
            faults.append(Fault("swapped", pair, message))
        faults += _mounting_faults(names[j], _fit(vehicle, j, column), max(vehicle.size))
    return faults


def _mounting_faults(name: str, fit: _Fit, length: float) -> list[Fault]:
    found = {
        "reversed": fit.is_reversed and "is reversed: check its wiring and its propeller",
        "misaligned": fit.angle_deg >= _ANGLE_TOLERANCE_DEG
        and f"is misaligned by {fit.angle_deg:.0f}°",
        "misplaced": fit.offset >= _OFFSET_TOLERANCE
        and f"is misplaced: it pushes {1000 * fit.offset * length:.0f} mm from where it should",
    }
    return [Fault(kind, [name], f"Thruster {name} {how}.") for kind, how in found.items() if how]
