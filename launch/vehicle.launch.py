"""Run a real vehicle: its nodes on the wall clock, disarmed. Odometry comes from the vehicle."""

import json
import os

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from rov_common.roles import (
    FIXED_PARAMETERS_VARIABLE,
    LAUNCHER,
    PACKAGE_OF,
    VEHICLE_ROLES,
    parse_roles,
)

FLAGS = {
    "autostart": ("true", "Fly the mission once armed; false waits for a goal."),
    "teleop": ("false", "Follow cmd_vel once armed."),
}


def _on_exit(event: ProcessExited, context: LaunchContext) -> None:
    if not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} has ended: see what it said above")


def _start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    without = parse_roles(given["without"])
    flags = {key: ParameterValue(LaunchConfiguration(key), value_type=bool) for key in FLAGS}
    # A dump from a simulation holds other values for all of these.
    fixed = {
        "mission": given["mission"],
        "without": given["without"],
        "lockstep": False,
        "simulated": False,
        "arming": True,
    }
    environment = {LAUNCHER: str(os.getpid()), FIXED_PARAMETERS_VARIABLE: json.dumps(fixed)}
    files = [given["params_file"]] if given["params_file"] else []
    packages = {role: PACKAGE_OF[role] for role in sorted(VEHICLE_ROLES - without)}
    return [
        Node(
            package=package,
            executable=role,
            namespace=given["namespace"] or None,
            parameters=[*files, flags],
            additional_env=environment,
            output="screen",
            on_exit=_on_exit,
        )
        for role, package in {"safety": "rov_guidance", **packages}.items()
    ]


def generate_launch_description() -> LaunchDescription:
    """The launch arguments, and the nodes that go on a real vehicle."""
    replaceable = ", ".join(sorted(VEHICLE_ROLES))
    arguments = [
        DeclareLaunchArgument("mission", description="The mission file that was rehearsed."),
        DeclareLaunchArgument("params_file", default_value="", description="Dumped gains."),
        DeclareLaunchArgument("namespace", default_value="", description="Of every node."),
        DeclareLaunchArgument(
            "without", default_value="", description=f"Nodes to leave out: {replaceable}."
        ),
        *(
            DeclareLaunchArgument(name, default_value=default, description=description)
            for name, (default, description) in FLAGS.items()
        ),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_start)])
