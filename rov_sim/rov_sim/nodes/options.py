"""The parameters that the simulator and the recorder share."""

from typing import Any

from rov_common.nodes.base import MissionNode


def declare_exit_when_done(node: MissionNode[Any]) -> bool:
    """Declare the parameter `exit_when_done` on a node, and return its value."""
    return node.option("exit_when_done", False, "End the process once the run has an outcome.")
