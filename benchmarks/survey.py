"""A survey through each driver, against a bare `mj_step`, a NumPy script and an empty graph."""

import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from empty_graph import time_empty_cycle
from measure import best_time, row, table
from reference import fly_reference

from rov_common.frames import AT_REST
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.sweep import NO_SOUNDINGS, Sweep, cover
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.nodes.graph import Graph
from rov_sim.scenario import Scenario
from rov_sim.simulation import Simulation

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


def time_bare_step(scenario: Scenario, steps: int = 50_000) -> float:
    """Seconds for `mj_step` on the same model, looped in C, with the hull in motion.

    Making a plant turns MuJoCo's profiler off, so this is a third less than Python users get.
    """
    plant = scenario.build_plant()
    plant.data.qvel[0], plant.data.qvel[5] = 0.5, 0.1
    return best_time(lambda: mujoco.mj_step(plant.model, plant.data, steps)) / steps


def time_graph_cycle(overrides: list[str]) -> float:
    """Seconds a control cycle, between the first look at the run under way and the last."""
    marks: list[tuple[float, float]] = []
    options = {"real_time_factor": 0.0}
    with (
        tempfile.TemporaryDirectory() as out,
        Graph("basic", overrides, Path(out), options) as graph,
    ):

        def note(progress: float) -> None:
            if 0 < progress < 1 - 1e-9:
                marks.append((time.perf_counter(), graph.time))

        graph.fly(threading.Event(), note)
        period = graph.result().mission.control_period
    wall, simulated = np.subtract(marks[-1], marks[0])
    return wall / simulated * period


def print_accuracy() -> None:
    current, bluerov = "current.velocity=[0,0.3,0]", "vehicle=bluerov2_heavy cruise_speed=0.5"
    table("`basic` with", "Coverage", "RMS", "Peak", "Duration", "Top speed")
    for overrides in ("", current, "lanes=centred", "turn=round", bluerov, f"{bluerov} {current}"):
        figures = dict(fly(Mission.load("basic", overrides.split())).summary.figures())
        labels = ("Coverage", "Cross-track RMS", "Cross-track peak", "Duration", "Speed peak")
        row(f"`{overrides}`" if overrides else "no change", *(figures[label] for label in labels))


def print_places() -> None:
    table("With a multibeam", "Cells", "Simulated", "× real time", "× bare `mj_step`")
    variants = {
        "`harbour`": [],
        "The same, finer": ["grid_resolution=0.1"],
        "With every sensor, the filter and a tether": ["navigation.usbl={}", "tether.length=150"],
    }
    for name, overrides in variants.items():
        scenario = Scenario.load("harbour", overrides)
        result, wall = fly(scenario), best_time(partial(fly, scenario), repeats=2)
        seconds = result.summary.duration_s
        step = wall / seconds * scenario.timestep
        speeds = f"{seconds / wall:,.0f}", f"{step / time_bare_step(scenario):.2f}"
        row(name, f"{result.ground.passes.size:,}", f"{seconds:,.0f} s", *speeds)

    table("Marking one 100 m lane", "Cells", "Time")
    lane = [AT_REST._replace(position=(x, 8.0, 0.0)) for x in np.linspace(0, 100, 1000).tolist()]
    for side in (100, 2200):
        square = Mission.load("basic", [f"area_width={side}", f"area_height={side}"])
        grid = Scenario(square).swath.empty_grid()

        def mark(grid: Grid = grid) -> None:
            sweep = Sweep()
            for motion in lane:
                sweep = cover(grid, sweep, motion, NO_SOUNDINGS)

        row(f"In {side} m square", f"{grid.passes.size:,}", f"{best_time(mark) * 1e3:.1f} ms")


def print_direct() -> None:
    reference = fly_reference()
    reference_wall = best_time(fly_reference)
    reference_rate = reference.duration / reference_wall
    print(
        f"\nNumPy script: {reference.duration:.1f} s and {reference.distance:.1f} m flown in"
        f" {reference_wall:.2f} s, {reference_rate:.0f} × real time"
    )

    table("Direct loop", "Per step", "× bare `mj_step`", "× real time", "× NumPy script")
    for name, overrides in MISSIONS.items():
        scenario = Scenario.load("basic", overrides)
        duration = fly(scenario).summary.duration_s
        wall = best_time(partial(fly, scenario))
        step, rate = wall / duration * scenario.timestep, duration / wall
        ratios = (
            f"{step / time_bare_step(scenario):.2f}",
            f"{rate:,.0f}",
            f"{rate / reference_rate:.0f}",
        )
        row(name, f"{step * 1e6:.2f} µs", *ratios)


def time_cycles(simulation: Simulation, cycles: int, **request: np.ndarray) -> tuple[float, float]:
    """Seconds a cycle over the same start of a run: by `step`, and in the direct loop."""

    def timed(fly_them: Callable[[], None]) -> float:
        simulation.reset()
        return best_time(fly_them, repeats=1) / cycles

    def step() -> None:
        for _ in range(cycles):
            simulation.step(**request)

    def advance() -> None:
        end = cycles * simulation.scenario.mission.control_period
        while simulation.time < end:
            simulation.advance(end)

    rounds = [(timed(step), timed(advance)) for _ in range(9)]
    return min(each[0] for each in rounds), min(each[1] for each in rounds)


def print_stepping() -> None:
    table("`Simulation.step`", "Per call", "Direct loop's cycle", "× that")
    basic, harbour = Simulation(Mission.load("basic")), Simulation(Mission.load("harbour"))
    hull = basic.scenario.tuning.capability.hull
    ahead = np.array([100.0, 0, hull.weight - hull.buoyancy, 0, 0, 0])
    cases = {
        "`basic`, built-in controller": (basic, {}),
        "`basic`, given a wrench": (basic, {"wrench": ahead}),
        "`basic`, given thrusts": (
            basic,
            {"thrust": basic.scenario.build_allocator().allocate(ahead)},
        ),
        "`harbour`, built-in controller": (harbour, {}),
    }
    for name, (simulation, request) in cases.items():
        step, cycle = time_cycles(simulation, 5000, **request)
        row(name, f"{step * 1e6:.1f} µs", f"{cycle * 1e6:.1f} µs", f"{step / cycle:.2f}")


def print_graph() -> None:
    table("Graph in one process", "Per cycle", "Empty graph", "× empty")
    equipped = ["navigation.usbl={}", "tether.length=100", "battery.capacity_wh=1000"]
    graphs = {
        "`basic`": [],
        "Ten times as long, in a current": [*HOUR, "area_height=48"],
        "`basic` with an estimator, a tether and a battery": equipped,
    }
    for name, overrides in graphs.items():
        rounds = [
            (time_graph_cycle(overrides), time_empty_cycle(overrides is equipped)) for _ in range(3)
        ]
        cycle, empty = (min(each) for each in zip(*rounds, strict=True))
        row(name, f"{cycle * 1e6:.0f} µs", f"{empty * 1e6:.0f} µs", f"{cycle / empty:.2f}")


def main() -> None:
    print_accuracy()
    print_direct()
    print_stepping()
    print_places()
    print_graph()


if __name__ == "__main__":
    main()
