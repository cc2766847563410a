"""The nodes of a survey. The launch file reads this, so it needs only the standard library."""

#: The nodes that fly the mission.
SURVEY_PACKAGE_OF = {
    "simulator": "rov_sim",
    "estimator": "rov_guidance",  # only for a mission with navigation
    "guidance": "rov_guidance",
    "controller": "rov_guidance",
    "allocator": "rov_allocation",
    "coverage": "rov_guidance",
    "recorder": "rov_sim",
}

#: Every node that the launch file starts.
PACKAGE_OF = {**SURVEY_PACKAGE_OF, "gear_report": "rov_gear_report"}

#: The nodes that go on a real vehicle, and must be ready before it is armed.
VEHICLE_ROLES = frozenset({"guidance", "controller", "allocator", "coverage"})

#: The variable in which a launcher gives its process id. A parameter would live on in a dump.
LAUNCHER = "ROV_LAUNCHER_PID"

#: The variable in which a launcher gives, as JSON, parameters that no file may change. Among
#: files ROS goes by the order of the sections' first appearance, so the last file need not win.
FIXED_PARAMETERS_VARIABLE = "ROV_FIXED_PARAMETERS"

#: The variable that a launcher sets to 1 if time waits for the nodes, so that DDS may stall them.
SHARED_MEMORY_VARIABLE = "ROV_SHARED_MEMORY"

#: These give no command, and answer each odometry with a receipt.
RECEIPT_SENDERS = frozenset({"coverage", "recorder"})


def parse_roles(text: str) -> set[str]:
    """The node names in a list such as `guidance,controller`."""
    return set(text.lower().replace(",", " ").split())
