"""Soundings as a PointCloud2, and matching each ping to its odometry."""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField

from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.messages import BODY_FRAME, nanoseconds
from rov_common.nodes.qos import ACCEPTED
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sweep import NO_SOUNDINGS
from rov_guidance.settings import SurveySettings

TOPIC = "sonar/soundings"

_NUMBER_TYPES = {PointField.FLOAT32: "f4", PointField.FLOAT64: "f8"}


def empty_cloud(count: int) -> tuple[PointCloud2, Soundings]:
    """A message, and a view of its points to write into."""
    cloud = PointCloud2(height=1, width=count, point_step=12, row_step=12 * count)
    cloud.header.frame_id = BODY_FRAME
    cloud.fields = [
        PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1)
        for i, name in enumerate("xyz")
    ]
    cloud.data = array("B", bytes(12 * count))
    return cloud, np.frombuffer(cloud.data, np.float32).reshape(count, 3)


def read_cloud(cloud: PointCloud2) -> Soundings:
    """ValueError unless it has floating-point x, y and z in the body frame."""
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
    return np.column_stack([points[name] for name in "xyz"]).astype(np.float32)


class PingInbox:
    """In lockstep, the mission's ping rate says which stamps have a ping to wait for."""

    def __init__(self, node: OdometryFollower[Any], on_ping: Callable[[], None]) -> None:
        settings: SurveySettings = node.settings
        self._node, self._on_ping = node, on_ping
        self._interval = settings.cycles_per_ping * settings.period_ns
        self._waits = node.lockstep and "simulator" not in node.without and self._interval > 0
        self._stamp, self._soundings = -1, NO_SOUNDINGS
        if self._interval:
            node.create_subscription(PointCloud2, TOPIC, self._on_cloud, ACCEPTED)

    def take(self, stamp: int) -> Soundings | None:
        """The soundings that go with this odometry, perhaps none; None if they are still due."""
        if self._waits and self._stamp != stamp:
            return None if stamp % self._interval == 0 else NO_SOUNDINGS
        soundings, self._soundings = self._soundings, NO_SOUNDINGS
        return soundings

    def _on_cloud(self, cloud: PointCloud2) -> None:
        stamp = nanoseconds(cloud.header.stamp)
        if stamp == self._stamp and stamp:
            return
        try:
            self._stamp, self._soundings = stamp, read_cloud(cloud)
        except ValueError as error:
            self._node.get_logger().warning(f"Ignoring a ping: {error}.", throttle_duration_sec=5)
        else:
            self._on_ping()
