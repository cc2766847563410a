"""Reading thrusts out of other people's messages."""

import math

import numpy as np
from rclpy.node import Node

from rov_common.arrays import Array
from rov_interfaces.msg import ThrusterCommand


def read_thrust(node: Node, command: ThrusterCommand, names: list[str]) -> Array:
    """A command's (n,) thrusts, N, in the order of `names`; zeros and a warning if unusable."""
    given, asked = command.names or names, command.thrust
    if len(asked) != len(names) or (given != names and sorted(given) != sorted(names)):
        fault = f"needs one thrust for each of {', '.join(names)}"
    elif not math.isfinite(sum(asked)):
        fault = "is not finite"
    else:
        thrust = np.array(asked)
        return thrust if given == names else thrust[[given.index(name) for name in names]]
    node.get_logger().warning(f"The thruster command {fault}: no thrust.", throttle_duration_sec=5)
    return np.zeros(len(names))
