"""The gear bench against bare `mj_step`s and an interpreted loop; its writing, and its memory."""

import math
import tempfile
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from measure import best_time, row, run_rov, settings, table

from rov_gear_report.bench.bench import Bench
from rov_gear_report.output.report_folder import write_report
from rov_gear_report.report import make_report
from rov_gear_report.settings import GearSchema

EXAMPLES = ("planetary", "spur_pair", "two_stage")
STEPS = 100_000
MILLION = 1_000_000


def lasting(name: str, steps: int) -> GearSchema:
    duration = steps * GearSchema.load(name).simulation.timestep
    return GearSchema.load(name, [("simulation.duration", duration)])


def step_bare(bench: Bench) -> None:
    """The same model, looped in C, in motion and carrying the same load."""
    data, load = mujoco.MjData(bench.model), bench.settings.load_torque
    bench.train.place(data, 0.0, 1.0)
    data.ctrl[:] = bench.damping - load / bench.schema.gear_ratio, load
    mujoco.mj_step(bench.model, data, STEPS)


def step_interpreted(bench: Bench) -> None:
    model, sine = bench.model, bench.settings
    data, rows, rate = mujoco.MjData(model), np.empty((STEPS, 12)), math.tau * sine.frequency
    a, b = (int(model.jnt_dofadr[joint]) for joint in (bench.input, bench.output))
    for k in range(STEPS):
        t = k * sine.timestep
        q, qd = sine.amplitude * math.sin(rate * t), sine.amplitude * rate * math.cos(rate * t)
        data.ctrl[0] = sine.kp * (q - data.qpos[a]) + sine.kd * (qd - data.qvel[a])
        data.ctrl[1] = sine.load_torque
        mujoco.mj_step(model, data)
        torque = data.qfrc_constraint[b]
        rows[k] = (
            *(t, data.qpos[a], data.qvel[a], data.qacc[a], q, qd),
            *(data.qpos[b], data.qvel[b], data.qacc[b]),
            *(data.actuator_force[0], torque, torque * data.qvel[b]),
        )


def print_accuracy() -> None:
    table("Gear example", "Ratio, relative error", "Efficiency", "Mean input torque × N / load")
    for name in EXAMPLES:
        schema = GearSchema.load(name, [("simulation.damping", 0)])
        keys = make_report(schema, find_largest_load=False).to_keys()
        ratio, dynamics = schema.gear_ratio, keys["dynamics"]
        row(
            f"`{name}`, undamped",
            f"{abs(keys['kinematics']['measured_ratio'] * ratio - 1):.0e}",
            f"{dynamics['efficiency_percent']:.3f} %",
            f"{dynamics['input_torque_mean'] * abs(ratio) / keys['load_torque']:.5f}",
        )


def print_speed() -> None:
    table("Gear bench", "Per step", "× bare `mj_step`", "Interpreted loop, × bare")
    for name in EXAMPLES:
        bench = Bench(lasting(name, STEPS))
        works = bench.run, partial(step_bare, bench), partial(step_interpreted, bench)
        # In turns, so that a busy spell on the machine slows all three.
        run, bare, interpreted = np.min([[best_time(w, 1) for w in works] for _ in range(5)], 0)
        ratios = f"{run / bare:.2f}", f"{interpreted / bare:.1f}"
        row(f"`{name}`", f"{run / STEPS * 1e6:.2f} µs", *ratios)


def print_million() -> None:
    table("A million rows", "Run", "Writing every file", "Added memory", "× the rows")
    for name in EXAMPLES[:2]:
        schema = lasting(name, MILLION)
        report = make_report(schema, find_largest_load=False)
        run = best_time(report.bench.run, 2)
        with tempfile.TemporaryDirectory() as folder:
            writing = best_time(partial(write_report, Path(folder), report), 2)
        short, long = (
            run_rov("gear", "report", name, *settings([f"simulation.duration={seconds}"]))[1]
            for seconds in (0.1, schema.simulation.duration)
        )
        times = f"{run:.2f} s", f"{writing:.2f} s"
        added = long - short
        row(f"`{name}`", *times, f"{added:.0f} MB", f"{added * 2**20 / report.rows.nbytes:.2f}")


def main() -> None:
    print_accuracy()
    print_speed()
    print_million()


if __name__ == "__main__":
    main()
