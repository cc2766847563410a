"""Fly a survey, with each node in a process of its own."""

import math
import os
import posixpath
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix, get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from rov_common.roles import (
    LAUNCHER,
    PACKAGE_OF,
    SHARED_MEMORY_VARIABLE,
    SURVEY_PACKAGE_OF,
    parse_roles,
)
from rov_sim.namespace import claim_namespace

ARGUMENTS = {
    "mission": ("basic", "A mission file, or a shipped example's name."),
    "out": ("", "The run folder; by default a dated one under runs/."),
    "gear_out": ("", "Where gear_report puts its folders; by default runs/gears/."),
    "real_time_factor": ("1.0", "Simulated seconds per second; 0 is as fast as possible."),
    "exit_when_done": ("false", "Stop everything once the run has an outcome."),
    "rviz": ("false", "Open rviz."),
    "viewer": ("false", "Open MuJoCo's viewer."),
    "namespace": ("", "Of every node and topic but /clock and /tf."),
    "lockstep": ("true", "Wait for every node at each step; false runs on the wall clock."),
    "simulated": ("false", "With without:=simulator: yours keeps time, so no wrench times out."),
    "autostart": ("true", "Fly the mission at once; false waits for a goal of the survey action."),
    "teleop": ("false", "Follow cmd_vel in place of the mission, and whenever there is no goal."),
    "without": ("", f"Nodes to leave out, with commas: {', '.join(PACKAGE_OF)}."),
}


class SurveyError(Exception):
    """Ends the launch with a message and exit status 1."""


def _flag(given: dict[str, str], name: str) -> bool:
    word = given[name].lower()
    if word not in ("true", "false", "1", "0"):
        raise SurveyError(f"{name}: should be true or false, not {given[name]!r}")
    return word in ("true", "1")


def _real_time_factor(given: dict[str, str]) -> float:
    text = given["real_time_factor"]
    try:
        factor = float(text)
    except ValueError:
        factor = math.nan
    if not 0 <= factor < math.inf or (factor == 0 and not _flag(given, "lockstep")):
        raise SurveyError(f"real_time_factor: should be above 0, or 0 in lockstep, not {text}")
    return factor


def _check_mission(mission: str) -> set[str]:
    """Its keys. The check has its own process: the launcher's Python need not have MuJoCo."""
    rov = Path(get_package_prefix("rov_sim")) / "lib" / "rov_sim" / "rov"
    check = subprocess.run([rov, "check", "--", mission], capture_output=True, text=True)
    if check.returncode:
        raise SurveyError(check.stderr.strip().removeprefix("error: "))
    return {line.partition(":")[0] for line in check.stdout.splitlines()}


def _text(value: str) -> ParameterValue:
    """Without this, a folder called 2027 would reach its node as a number."""
    return ParameterValue(value, value_type=str)


def _nodes(given: dict[str, str], has_navigation: bool) -> list[Action]:
    without = parse_roles(given["without"])
    if unknown := without - PACKAGE_OF.keys():
        raise SurveyError(f"without: {min(unknown)!r} is not one of {', '.join(PACKAGE_OF)}")
    exit_when_done = _flag(given, "exit_when_done")

    environment = {LAUNCHER: str(os.getpid())}
    if _flag(given, "lockstep") and "simulator" not in without:
        environment[SHARED_MEMORY_VARIABLE] = "1"
    # A node passes over a parameter that it has no use for.
    shared: dict[str, Any] = {name: _text(given[name]) for name in ("mission", "without")}
    shared |= {name: _flag(given, name) for name in ("lockstep", "autostart", "teleop")}
    shared["simulated"] = _flag(given, "simulated") or "simulator" not in without
    own: dict[str, dict[str, Any]] = {
        "simulator": {
            "real_time_factor": _real_time_factor(given),
            "viewer": _flag(given, "viewer"),
            "exit_when_done": exit_when_done and "recorder" in without,
        },
        "recorder": {"out": _text(given["out"]), "exit_when_done": exit_when_done},
    }

    def on_exit(role: str, event: ProcessExited, context: LaunchContext) -> Action | None:
        if context.is_shutdown:
            return None
        name = event.process_name
        if event.returncode < 0:
            raise SurveyError(f"the survey failed: {name} was killed by signal {-event.returncode}")
        if event.returncode:
            raise SurveyError(f"the survey failed: see what {name} said above")
        # While someone is watching, the others may be stopped, and one's own started.
        is_vital = exit_when_done or role in own
        return Shutdown(reason=f"{name} has ended") if is_vital else None

    nodes = [
        Node(
            package=package,
            executable=role,
            namespace=given["namespace"] or None,
            parameters=[{**shared, **own.get(role, {})}],
            additional_env=environment,
            output="screen",
            on_exit=partial(on_exit, role),
            # Writing a long run's folder takes longer than the usual five seconds.
            sigterm_timeout="60" if role == "recorder" else "10",
        )
        for role, package in SURVEY_PACKAGE_OF.items()
        if role not in without and (role != "estimator" or has_navigation)
    ]
    if "gear_report" not in without:
        # It has no part in the survey, which goes on whatever becomes of it.
        gear_report = Node(
            package=PACKAGE_OF["gear_report"],
            executable="gear_report",
            namespace=given["namespace"] or None,
            parameters=[{"output_root": _text(given["gear_out"])}],
            additional_env=environment,
            output="screen",
        )
        nodes.append(gear_report)
    return nodes


def _start(context: LaunchContext) -> list[Action]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    actions = _nodes(given, "navigation" in _check_mission(given["mission"]))
    if _flag(given, "rviz"):
        get_package_prefix("rviz2")  # if it is missing, say so before anything starts
        config = get_package_share_path("rov_sim") / "config" / "survey.rviz"
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"] or None,
            arguments=["-d", str(config)],
            parameters=[{"use_sim_time": True}],
        )
        actions.append(rviz)

    outer = context.launch_configurations.get("ros_namespace", "")
    claim = claim_namespace(posixpath.join(outer, given["namespace"]))
    if claim is None:
        raise SurveyError("another survey is running in this namespace; add namespace:=NAME")
    release = OnShutdown(on_shutdown=lambda *_: claim.close())
    return [RegisterEventHandler(release), *actions]


def generate_launch_description() -> LaunchDescription:
    """The launch arguments, and the nodes of a simulated survey."""
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_start)])
