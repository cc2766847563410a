"""Fetching the coverage that the survey needs to plan its infill."""

from collections.abc import Callable
from typing import Any

from rclpy.task import Future

from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.messages import stamp_at
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.coverage.swath import Swath
from rov_guidance.nodes.grids import read_grid
from rov_interfaces.srv import GetCoverage

_RETRY = 2.0  # wall seconds to wait for an answer before asking again
_GIVE_UP = 10.0  # wall seconds with no coverage node at all


class CoverageClient:
    """Calls `coverage/get`, and passes the map to `deliver`; None if nothing serves it."""

    def __init__(
        self,
        node: OdometryFollower[Any],
        swath: Swath,
        deliver: Callable[[CoverageMap | None], None],
    ) -> None:
        self._node, self._swath, self._deliver = node, swath, deliver
        self._client = node.create_client(GetCoverage, "coverage/get")
        self._pending: Future | None = None
        self._wanted_since: float | None = None
        self._asked_at = 0.0

    def ask(self) -> None:
        """Request the coverage, unless a request is under way. Repeat until it is delivered."""
        now = self._node.wall_clock.now()
        if self._wanted_since is None:
            self._wanted_since = now
        if not self._client.service_is_ready():
            if now - self._wanted_since > _GIVE_UP:
                self._node.get_logger().warning(
                    "Nothing serves coverage/get, so no infill is flown."
                )
                self._finish(None)
        elif self._pending is None or now - self._asked_at > _RETRY:
            stamp = self._node.stamp if self._node.lockstep else 0
            request = GetCoverage.Request(stamp=stamp_at(stamp))
            self._pending, self._asked_at = self._client.call_async(request), now
            self._pending.add_done_callback(self._on_answer)

    def _on_answer(self, answer: Future) -> None:
        if self._wanted_since is None:
            return
        self._pending = None
        if answer.result().success:
            self._finish(read_grid(answer.result().grid, self._swath))

    def _finish(self, coverage: CoverageMap | None) -> None:
        self._wanted_since = None
        self._deliver(coverage)
