"""Each feature from Python and from `rov`, on a small input and on one ten times larger."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
from gear import STEPS, lasting, step_bare
from measure import (
    best_time,
    duration,
    in_new_process,
    peak_megabytes,
    row,
    run,
    run_rov,
    scaling_row,
    scaling_table,
    table,
)
from reference import fly_reference
from services import print_services
from survey import time_bare_step
from workloads import SCALES, Workload, write_workload

from rov_allocation import Allocator
from rov_common import load_vehicle
from rov_gear_report.bench.bench import Bench
from rov_gear_report.report import make_report
from rov_guidance.formats.dives import read_dive
from rov_sim.direct import fly
from rov_sim.fitting.log import read_log
from rov_sim.fitting.solver import solve
from rov_sim.mission import Mission
from rov_sim.scoring.recorded import RecordedDive
from rov_sim.scoring.replay import replay

#: The work to time, and the seconds that its baseline takes.
Case = tuple[Callable[[], object], float]
_IMPORTS = "import numba, mujoco, matplotlib.figure, pydantic, shapely"


def _flying(work: Workload, name: str) -> Case:
    mission = Mission.load(work / f"{name}.yaml")
    steps = fly(mission).summary.duration_s / mission.timestep
    return lambda: fly(mission), steps * time_bare_step(mission)


def _covered_by(points: np.ndarray, mission: Mission) -> float:
    """The simplest honest coverage: a line, widened and clipped."""

    def widen() -> float:
        line = shapely.simplify(shapely.linestrings(points), 0.05)
        return line.buffer(mission.swath_width / 2).intersection(mission.outline.area).area

    return best_time(widen)


def _planning(work: Workload) -> Case:
    mission = Mission.load(work / "cove.yaml")
    return lambda: Mission.load(work / "cove.yaml"), _covered_by(mission.plan.points, mission)


def _scoring(work: Workload) -> Case:
    mission, log = Mission.load(work / "cove.yaml"), work / "dive.csv"

    def score() -> object:
        dive = RecordedDive(mission, read_dive(log, mission.outline.frame))
        return replay(mission, dive.stretches)

    return score, best_time(lambda: fly(mission), 1)


def _allocating(work: Workload) -> Case:
    allocator = Allocator(load_vehicle("bluerov2_heavy"))
    wrenches = np.random.default_rng(3).normal(0, [60, 60, 80, 10, 6, 10], (10_000 * work.scale, 6))
    inverse = np.linalg.pinv(allocator.matrix).T
    clipped = best_time(lambda: np.clip(wrenches @ inverse, allocator.lower, allocator.upper))
    return lambda: allocator.allocate(wrenches), clipped


def _fitting(work: Workload) -> Case:
    vehicle = load_vehicle("described")
    steps = 90 * work.scale / 0.01
    bare = steps * time_bare_step(Mission.load("basic", ["vehicle=described"]))
    return lambda: solve(vehicle, read_log(work / "pool.csv", vehicle)), bare


def _gearing(work: Workload) -> Case:
    schema = lasting("two_stage", STEPS * work.scale)
    bench = Bench(schema)
    return lambda: make_report(schema), work.scale * best_time(lambda: step_bare(bench))


_CALLS = {
    "Fly lanes": ("Bare `mj_step`", _flying, "lanes"),
    "Fly with sensors, sea, tether, battery": ("Bare `mj_step`", _flying, "rough"),
    "Fly a cove, with multibeam and infill": ("Bare `mj_step`", _flying, "cove"),
    "Read and plan a cove": ("shapely, only widening the route", _planning),
    "Score a dive's log": ("Flying that dive", _scoring),
    "Allocate an array": ("NumPy's `pinv` and `clip`, which is inexact", _allocating),
    "Fit a log": ("Bare `mj_step` for as long", _fitting),
    "Gear report": ("Bare `mj_step`", _gearing),
}


def _time_call(name: str, work: Workload) -> tuple[float, float, float]:
    _, case, *arguments = _CALLS[name]
    call, baseline = case(work, *arguments)
    return best_time(call, 3 if work.scale == 1 else 2), baseline, peak_megabytes()


def print_calls(workloads: list[Workload]) -> None:
    scaling_table("From Python")
    for name, (baseline, *_) in _CALLS.items():
        scaling_row(name, baseline, *(in_new_process(_time_call, name, w) for w in workloads))


def _commands(work: Workload) -> dict[str, tuple[list[object], Path | None]]:
    """Each one's arguments, and the mission that it flies."""
    lanes, cove, vehicle = work / "lanes.yaml", work / "cove.yaml", work / "vehicle.yaml"
    gear = ["two_stage", "--set", f"simulation.duration={10 * work.scale}"]
    return {
        "survey": (["survey", lanes], lanes),
        "survey, with sensors and all": (["survey", work / "rough.yaml"], work / "rough.yaml"),
        "survey, of a cove": (["survey", cove], cove),
        "survey --ros": (["survey", "--ros", lanes], lanes),
        "campaign": (["campaign", work / "campaign.yaml"], None),
        "init": (["init", work / "cove.geojson"], None),
        "check": (["check", cove], None),
        "plan": (["plan", cove], None),
        "coverage": (["coverage", cove, work / "dive.csv", "--set", "requirements="], None),
        "thrusters": (["thrusters", vehicle], None),
        "allocate": (["allocate", vehicle, "--wrench", 40, 10, 30, 0, 0, 5], None),
        "fit": (["fit", "described", work / "pool.csv"], None),
        "gear import": (["gear", "import", work / "chain.urdf"], None),
        "gear report": (["gear", "report", *gear], None),
    }


def print_commands(workloads: list[Workload], script: float) -> None:
    imports = min(run(sys.executable, "-c", _IMPORTS)[0] for _ in range(3))
    script_rate = script / fly_reference().duration
    scaling_table("`rov`, warm")
    for name in _commands(workloads[0]):
        sizes, baseline = [], "Importing the libraries"
        run_rov(*_commands(workloads[0])[name][0])
        for work in workloads:
            arguments, flown = _commands(work)[name]
            theirs = imports
            if flown or name == "campaign":
                mission = Mission.load(flown or workloads[0] / "lanes.yaml")
                runs = 1 if flown else 20 * work.scale
                theirs = runs * fly(mission).summary.duration_s * script_rate
                baseline = "The NumPy script, for as long"
            wall, megabytes = run_rov(*arguments)
            sizes.append((wall, theirs, megabytes))
        scaling_row("`{}`{}{}".format(*name.partition(",")), baseline, *sizes)


def print_waits(script: float) -> None:
    table("What people wait for", "Wall time", "× NumPy script")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        first = run_rov("survey")[0]
        warm = min(run_rov("survey")[0] for _ in range(5))
        del os.environ["NUMBA_CACHE_DIR"]
    waits = {
        "`rov --help`": min(run_rov("--help")[0] for _ in range(5)),
        "The first `rov survey`, which compiles": first,
        "Each later one, with its plots": warm,
    }
    for name, wall in waits.items():
        row(name, duration(wall), f"{wall / script:.2f}")


def main() -> None:
    script = best_time(fly_reference, repeats=3)
    print_waits(script)
    with tempfile.TemporaryDirectory() as folder:
        workloads = [write_workload(Path(folder), scale) for scale in SCALES]
        print_calls(workloads)
        print_commands(workloads, script)
        print_services(workloads)


if __name__ == "__main__":
    main()
