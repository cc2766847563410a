"""Soundings as a PointCloud2, and receiving the pings that a node marks on its grids."""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField

from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.messages import BODY_FRAME, nanoseconds
from rov_common.nodes.qos import BURSTS
from rov_guidance.coverage.grid import Grid
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sweep import NO_SOUNDINGS
from rov_guidance.nodes.ping_placer import PingPlacer
from rov_guidance.settings import SurveySettings

TOPIC = "sonar/soundings"

_NUMBER_TYPES = {PointField.FLOAT32: "f4", PointField.FLOAT64: "f8"}


def empty_cloud(count: int) -> tuple[PointCloud2, Soundings]:
    """A cloud of `count` points in the body frame, and a (count, 3) view to write them into, m."""
    cloud = PointCloud2(height=1, width=count, point_step=12, row_step=12 * count)
    cloud.header.frame_id = BODY_FRAME
    cloud.fields = [
        PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1)
        for i, name in enumerate("xyz")
    ]
    cloud.data = array("B", bytes(12 * count))
    return cloud, np.frombuffer(cloud.data, np.float32).reshape(count, 3)


def read_cloud(cloud: PointCloud2) -> Soundings:
    """A cloud's (k, 3) points, m, body. ValueError unless it has float x, y and z there."""
    fields = {f.name: f for f in cloud.fields if f.datatype in _NUMBER_TYPES}
    if cloud.header.frame_id not in (BODY_FRAME, "") or not fields.keys() >= set("xyz"):
        raise ValueError(f"it needs float x, y and z in the frame {BODY_FRAME}")
    order = ">" if cloud.is_bigendian else "<"
    layout = {
        "names": list("xyz"),
        "formats": [order + _NUMBER_TYPES[fields[name].datatype] for name in "xyz"],
        "offsets": [fields[name].offset for name in "xyz"],
        "itemsize": cloud.point_step,
    }
    points: Any = np.frombuffer(cloud.data, np.dtype(layout), cloud.width * cloud.height)  # type: ignore[call-overload]
    return np.column_stack([points[name] for name in "xyz"]).astype(np.float32, order="C")


class PingInbox:
    """A node's subscription to the sonar.

    In lockstep with the simulator, a ping has the stamp of an odometry, and `take` hands it over.
    Otherwise pings come when they like, and each goes to every `placer`.
    """

    def __init__(self, node: OdometryFollower[Any], on_ping: Callable[[], None]) -> None:
        settings: SurveySettings = node.settings
        self._node, self._on_ping = node, on_ping
        self._interval = settings.cycles_per_ping * settings.period_ns
        self._is_in_step = node.lockstep and "simulator" not in node.without
        self._stamp, self._soundings = -1, NO_SOUNDINGS
        self._placers: list[PingPlacer] = []
        if self._interval:
            node.create_subscription(PointCloud2, TOPIC, self._on_cloud, BURSTS)

    def placer(self, grid: Grid) -> PingPlacer | None:
        """A placer that marks every ping on `grid`, once it is given odometry. None in lockstep."""
        if self._is_in_step:
            return None
        self._placers.append(PingPlacer(grid, self._warn))
        return self._placers[-1]

    def stop_placing(self) -> None:
        """Give the placers no more pings."""
        self._placers.clear()

    def take(self, stamp: int) -> Soundings | None:
        """The soundings to mark with the odometry of `stamp`, ns. None while they are still due."""
        if self._stamp == stamp:
            return self._soundings
        is_due = self._is_in_step and self._interval and stamp % self._interval == 0
        return None if is_due else NO_SOUNDINGS

    def _on_cloud(self, cloud: PointCloud2) -> None:
        stamp = nanoseconds(cloud.header.stamp)
        if stamp == self._stamp:
            return
        try:
            soundings = read_cloud(cloud)
        except ValueError as error:
            self._warn(str(error))
            return
        if self._is_in_step:
            self._stamp, self._soundings = stamp, soundings
            self._on_ping()
        for placer in self._placers:
            placer.add_ping(stamp, soundings, self._node.wall_clock.now())

    def _warn(self, cause: str) -> None:
        self._node.get_logger().warning(f"Ignoring a ping: {cause}.", throttle_duration_sec=5)
