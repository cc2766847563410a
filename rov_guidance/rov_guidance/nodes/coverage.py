"""`odometry` and `sonar/soundings` in; `coverage/grid` and the service `coverage/get` out."""

import math
from typing import Any

from nav_msgs.msg import OccupancyGrid

from rov_common.compiled import specialised
from rov_common.frames import AT_REST, Motion
from rov_common.nodes.arming_client import ArmingClient
from rov_common.nodes.base import OdometryFollower, ReceiptPublisher
from rov_common.nodes.messages import nanoseconds
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import LATCHED
from rov_guidance.coverage.sweep import NO_SOUNDINGS, Sweep, cover, finish
from rov_guidance.nodes.grids import grid_message
from rov_guidance.nodes.soundings import PingInbox
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup
from rov_interfaces.srv import GetCoverage

_LONGEST_SIDE = 2048  # cells published
_CELLS_PER_SECOND = 500_000  # a large grid is published less often


class CoverageNode(OdometryFollower[SurveySettings]):
    """Marks the ground that the sonar has seen on a grid, and gives that grid to others."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("coverage", SurveySettings, **parameters)
        setup = Setup(self.settings)
        site, self._swath = setup.site, setup.swath
        self._grid, self._sweep = self._swath.empty_grid(), Sweep()
        self._motion, self._marked = AT_REST, -1
        self._cover = specialised(cover, self._grid, self._sweep, AT_REST, NO_SOUNDINGS)
        finish(self._grid, self._sweep)  # compiles now, and marks nothing
        # Under the keel, where rviz shows it beneath vehicle and track.
        lowest = site.flying_depth(site.seabed_heights).min()
        self._height = float(lowest) - self.settings.vehicle.size[2]

        self._pings = PingInbox(self, self._mark_if_complete)
        self._placer = self._pings.placer(self._grid)
        self._receipts = ReceiptPublisher(self, "coverage")
        ArmingClient(self, "coverage")  # only to say that it is ready
        self._grids = self.create_publisher(OccupancyGrid, "coverage/grid", LATCHED)
        self.create_service(GetCoverage, "coverage/get", self._get)
        self._published, self._quiet_until = (-2, 0), -math.inf
        self._publish_grid()
        self.every(0.5, self._publish_when_due)

    def on_motion(self, motion: Motion) -> None:
        """Mark what the sonar has seen up to this odometry."""
        self._motion = motion
        if self._placer:
            now = self.wall_clock.now()
            self._sweep = self._placer.add_odometry(self.stamp, motion, now, self._sweep)
        self._mark_if_complete()

    def on_repeat(self) -> None:
        """Send the receipt for the newest stamp, if it has been marked."""
        if self._marked == self.stamp:
            self._receipts.send(self.stamp)

    def close(self) -> None:
        """Publish the final grid."""
        self._publish_grid()

    def _mark_if_complete(self) -> None:
        if self._marked != self.stamp and (soundings := self._pings.take(self.stamp)) is not None:
            self._sweep = self._cover(self._grid, self._sweep, self._motion, soundings)
            self._marked = self.stamp
            self.on_repeat()

    def _publish_when_due(self) -> None:
        if self.wall_clock.now() >= self._quiet_until:
            self._publish_grid()

    def _publish_grid(self) -> None:
        version = self._marked, self._placer.placed if self._placer else 0
        if self._published == version:
            return
        coarse = self._swath.coverage_map(self._grid, self._sweep).coarsened(_LONGEST_SIDE)
        self._grids.publish(grid_message(coarse, self._marked, self._height))
        self._published = version
        self._quiet_until = self.wall_clock.now() + max(coarse.values.size / _CELLS_PER_SECOND, 0.9)

    def _get(
        self, request: GetCoverage.Request, response: GetCoverage.Response
    ) -> GetCoverage.Response:
        response.success = nanoseconds(request.stamp) <= max(self._marked, 0)
        if response.success:
            coverage = self._swath.coverage_map(self._grid, self._sweep)
            response.grid = grid_message(coverage, self._marked, self._height)
            response.coverage = coverage.share
        else:
            response.message = f"Odometry has only reached {max(self._marked, 0) / 1e9:g} s."
        return response


def main() -> None:
    """Run the coverage node."""
    run_node(CoverageNode)
