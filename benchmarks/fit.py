"""How closely, how honestly and how fast `rov fit` recovers the BlueROV2 Heavy."""

import tempfile
from pathlib import Path

import numpy as np
from measure import row, run_rov, table

from rov_common import load_vehicle
from rov_common.vehicle.axes import AXES
from rov_sim.fitting.log import read_log
from rov_sim.fitting.solver import LINEAR, MASS, QUADRATIC, solve, unknowns_of
from rov_sim.fitting.trial import fly_trial, with_noise, write_log

SEEDS = 20
SPEEDS = np.array([[0.25], [0.5]])  # m/s, and four times that in rad/s


def steady_drag(unknowns: np.ndarray) -> np.ndarray:
    speeds = SPEEDS * np.repeat([1, 4], 3)
    return unknowns[LINEAR] * speeds + unknowns[QUADRATIC] * speeds**2


def main() -> None:
    measured, described = load_vehicle("bluerov2_heavy"), load_vehicle("described")
    truth = unknowns_of(measured)
    with tempfile.TemporaryDirectory() as folder:
        path, columns = Path(folder) / "log.csv", fly_trial(measured, range(6), 120)
        logs = (read_log(write_log(path, with_noise(columns, s)), described) for s in range(SEEDS))
        fits = [solve(described, log) for log in logs]
        drag = np.abs([steady_drag(fit.values) / steady_drag(truth) - 1 for fit in fits])
        mass = np.abs([fit.values[MASS] / truth[MASS] - 1 for fit in fits])
        within = np.array([np.abs(fit.values - truth) <= 2 * fit.deviations for fit in fits])
        table(f"Worst of {SEEDS} two-minute logs", "Steady drag", "Total mass", "Truth within 2 sd")
        for axis, name in enumerate(AXES):
            covered = within[:, [MASS[axis], LINEAR[axis], QUADRATIC[axis]]].mean()
            row(
                name, f"{drag[..., axis].max():.1%}", f"{mass[:, axis].max():.1%}", f"{covered:.0%}"
            )

        write_log(path, with_noise(fly_trial(measured, range(6), 600), 0))
        seconds, megabytes = run_rov("fit", "described", str(path))
    table("Command", "Wall time", "Peak memory")
    row("`rov fit`, ten minutes at 20 Hz", f"{seconds:.1f} s", f"{megabytes:.0f} MB")


if __name__ == "__main__":
    main()
