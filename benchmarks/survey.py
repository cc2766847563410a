"""A survey through each driver, against a bare `mj_step`, a NumPy script and an empty ROS ring."""

import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from measure import best_time, row, table
from reference import fly_reference
from ring import time_ring

from rov_common.frames import AT_REST
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.sweep import NO_SOUNDINGS, Sweep, cover
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.nodes.graph import Graph
from rov_sim.plant.plant import Plant

HOUR = ["area_width=200", "area_height=128", "current.velocity=[0.1,0.2,0]"]
MISSIONS = {
    "`basic`": [],
    "An hour, in a current": HOUR,
    "`bluerov2_heavy`, 61 round lanes, 5 cm cells": [
        *("vehicle=bluerov2_heavy", "cruise_speed=0.5", "turn=round", "heading=0.6"),
        *("area_width=30", "area_height=90", "lane_spacing=1.5", "swath_width=2"),
        "grid_resolution=0.05",
    ],
}


def time_bare_step(mission: Mission, steps: int = 50_000) -> float:
    """Seconds for `mj_step` on the same model, looped in C, with the hull in motion.

    Making a plant turns MuJoCo's profiler off, so this is a third less than Python users get.
    """
    plant = Plant.at_start_of(mission)
    plant.data.qvel[0], plant.data.qvel[5] = 0.5, 0.1
    return best_time(lambda: mujoco.mj_step(plant.model, plant.data, steps)) / steps


def time_graph_cycle(overrides: list[str]) -> float:
    """Seconds a control cycle, from the first answered odometry to the end of the route."""
    marks: list[float] = []

    def note(progress: float) -> None:
        if progress < 1 - 1e-9:
            marks.append(time.perf_counter())

    options = {"real_time_factor": 0.0}
    with (
        tempfile.TemporaryDirectory() as out,
        Graph("basic", overrides, Path(out), options) as graph,
    ):
        graph.fly(threading.Event(), note)
        result = graph.result()
    # One poll's worth is missing at each end.
    wall = marks[-1] - marks[0] + 2 * (marks[1] - marks[0])
    return wall / (result.summary.duration_s / result.mission.control_period)


def print_accuracy() -> None:
    current, bluerov = "current.velocity=[0,0.3,0]", "vehicle=bluerov2_heavy cruise_speed=0.5"
    table("`basic` with", "Coverage", "RMS", "Peak", "Duration", "Top speed")
    for overrides in ("", current, "lanes=centred", "turn=round", bluerov, f"{bluerov} {current}"):
        figures = dict(fly(Mission.load("basic", overrides.split())).summary.figures())
        labels = ("Coverage", "Cross-track RMS", "Cross-track peak", "Duration", "Speed peak")
        row(f"`{overrides}`" if overrides else "no change", *(figures[label] for label in labels))


def print_places() -> None:
    table("Multibeam and infill", "Cells", "Simulated", "× real time", "× `harbour`'s speed")
    variants = {
        "`harbour`": [],
        "The same, finer": ["grid_resolution=0.1"],
        "With every sensor, the filter and a tether": ["navigation.usbl={}", "tether.length=150"],
    }
    rates = []
    for name, overrides in variants.items():
        mission = Mission.load("harbour", overrides)
        result, wall = fly(mission), best_time(partial(fly, mission), repeats=2)
        seconds = result.summary.duration_s
        rates.append(seconds / wall)
        speeds = f"{rates[-1]:,.0f}", f"{rates[-1] / rates[0]:.2f}"
        row(name, f"{result.ground.passes.size:,}", f"{seconds:,.0f} s", *speeds)

    table("Marking one 100 m lane", "Cells", "Time")
    lane = [AT_REST._replace(position=(x, 8.0, 0.0)) for x in np.linspace(0, 100, 1000).tolist()]
    for side in (100, 2200):
        grid = Mission.load(
            "basic", [f"area_width={side}", f"area_height={side}", "timeout_seconds=1"]
        ).empty_grid()

        def mark(grid: Grid = grid) -> None:
            sweep = Sweep()
            for motion in lane:
                sweep = cover(grid, sweep, motion, NO_SOUNDINGS)

        row(f"In {side} m square", f"{grid.passes.size:,}", f"{best_time(mark) * 1e3:.1f} ms")


def main() -> None:
    print_accuracy()
    reference = fly_reference()
    reference_wall = best_time(fly_reference, repeats=2)
    reference_rate = reference.duration / reference_wall
    print(
        f"\nNumPy script: {reference.duration:.1f} s and {reference.distance:.1f} m flown in"
        f" {reference_wall:.2f} s, {reference_rate:.0f} × real time"
    )

    table("Direct loop", "Per step", "× bare `mj_step`", "× real time", "× NumPy script")
    for name, overrides in MISSIONS.items():
        mission = Mission.load("basic", overrides)
        duration = fly(mission).summary.duration_s
        wall = best_time(partial(fly, mission))
        step, rate = wall / duration * mission.timestep, duration / wall
        ratios = (
            f"{step / time_bare_step(mission):.2f}",
            f"{rate:,.0f}",
            f"{rate / reference_rate:.0f}",
        )
        row(name, f"{step * 1e6:.2f} µs", *ratios)

    print_places()

    table("Graph in one process", "Per cycle", "Empty ring", "× ring")
    graphs = {
        "`basic`": [],
        "Ten times as long, in a current": [*HOUR, "area_height=48"],
        "`basic` with an estimator, a tether and a battery": [
            *("navigation.usbl={}", "tether.length=100", "battery.capacity_wh=1000")
        ],
    }
    for name, overrides in graphs.items():
        cycle, ring = time_graph_cycle(overrides), time_ring()
        row(name, f"{cycle * 1e6:.0f} µs", f"{ring * 1e6:.0f} µs", f"{cycle / ring:.2f}")


if __name__ == "__main__":
    main()
