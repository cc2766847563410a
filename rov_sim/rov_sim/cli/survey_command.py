"""`rov survey`: fly a mission with either driver, and leave a run folder."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Event

from rov_common.compiled import announce_compilation
from rov_common.errors import InputError, UnwrittenError
from rov_common.interrupt import deferred_interrupts
from rov_sim.cli import terminal
from rov_sim.direct import Flight
from rov_sim.mission import Mission
from rov_sim.output.run_folder import finish_run, start_run
from rov_sim.pacing import Pacer
from rov_sim.scoring.cautions import cautions
from rov_sim.scoring.result import Summary

_FRAME = 1 / 60  # s


def survey(
    name: str,
    overrides: Sequence[str],
    out: Path | None,
    *,
    ros: bool,
    viewer: bool,
    real_time_factor: float,
) -> bool:
    """True if it completed and met every requirement."""
    if ros and not (find_spec("rclpy") and find_spec("rov_interfaces")):
        raise InputError(
            "--ros: this install has no ROS, which pip brings only on Linux x86-64 with Python 3.11"
            " to 3.14 and ROV_NO_ROS unset; leave out --ros to fly the same mission directly"
        )
    mission = Mission.load(name, overrides)
    if viewer:
        from rov_sim.output.viewer import require_display

        require_display()
    for caution in cautions(mission):
        terminal.warn(caution)
    announce_compilation(terminal.note)

    with ExitStack() as cleanup:
        fly: Callable[[Event, Callable[[float], None]], None]
        if ros:
            from rov_sim.nodes.graph import Graph

            options = {"real_time_factor": real_time_factor, "viewer": viewer}
            graph = cleanup.enter_context(Graph(name, overrides, out, options))
            if graph.namespace:
                terminal.note(f"Another survey is running, so this one is in /{graph.namespace}.")
            folder, fly, result = graph.folder, graph.fly, graph.result
        else:
            folder = start_run(out, name, mission)
            flight = Flight(mission)
            flight.advance(until=0.0)  # compiles before the clock starts and any window opens
            fly, result = partial(_fly, flight, viewer, real_time_factor), flight.result

        # Only now is there anything to lose: while it compiled, Ctrl-C ended the process at once.
        with deferred_interrupts() as interrupted:
            try:
                # Written inside, since closing the bar fails on a terminal that has hung up.
                with terminal.progress("Surveying") as show_progress:
                    fly(interrupted, show_progress)
                    ended = result()
                    if not ros:
                        finish_run(folder, ended)
            except UnwrittenError:
                with suppress(OSError):
                    terminal.show_rows(_rows(result().summary))
                raise
            terminal.show_rows([*_rows(ended.summary), ("Run folder", str(folder))])
    return ended.summary.passed


def _rows(summary: Summary) -> list[tuple[str, str]]:
    outcome = ("Outcome", f"{summary.outcome}. {summary.message}")
    remarks = [("Requirement", str(each)) for each in summary.requirements]
    remarks += [("Warning", text) for text in summary.warnings]
    return [outcome, *remarks, *summary.figures()]


def _fly(
    flight: Flight,
    viewer: bool,
    real_time_factor: float,
    interrupted: Event,
    show_progress: Callable[[float], None],
) -> None:
    pacer = Pacer(real_time_factor, flight.mission.control_period)
    with ExitStack() as cleanup:
        window, qpos = None, flight.plant.data.qpos
        if viewer:
            from rov_sim.output.viewer import Viewer

            window = cleanup.enter_context(closing(Viewer(flight.mission, qpos)))
        while flight.survey.running:
            flight.advance(pacer.allowed_time(flight.time))
            show_progress(flight.survey.progress)
            if window:
                window.show(qpos)
            if interrupted.is_set() or (window and not window.is_open):
                flight.survey.cancel()
            elif real_time_factor:
                time.sleep(_FRAME)
