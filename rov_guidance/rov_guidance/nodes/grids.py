"""Between a coverage map and an OccupancyGrid."""

import math
from array import array

import numpy as np
from nav_msgs.msg import OccupancyGrid

from rov_common.frames import level_at
from rov_common.nodes import messages
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.coverage.swath import Swath


def grid_message(coverage: CoverageMap, time_ns: int, z: float = 0.0) -> OccupancyGrid:
    """A coverage map as a grid in the world frame, stamped in ns and drawn at height `z`, m."""
    message = OccupancyGrid(header=messages.world_header(max(time_ns, 0)))
    info = message.info
    info.resolution = coverage.resolution
    info.height, info.width = coverage.values.shape
    messages.fill_vector(info.origin.position, (*coverage.corner, z))
    messages.fill_quaternion(info.origin.orientation, level_at(coverage.heading))
    message.data = array("b", coverage.values.tobytes())
    return message


def read_grid(message: OccupancyGrid, swath: Swath) -> CoverageMap:
    """The coverage map in a grid message.

    Where the message has only rounded the mission's heading and resolution, those are used.
    """
    expected = math.remainder(swath.extent.heading, math.tau), swath.resolution
    info, origin = message.info, message.info.origin
    turned = 2 * math.atan2(origin.orientation.z, origin.orientation.w)
    heading, resolution = (
        exact if math.isclose(exact, sent, rel_tol=1e-6, abs_tol=1e-9) else sent
        for exact, sent in zip(expected, (turned, info.resolution), strict=True)
    )
    values = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
    return CoverageMap(values, (origin.position.x, origin.position.y), heading, resolution)
