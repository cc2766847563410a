"""`odometry` in; `setpoint`, the plan and `survey/status` out."""

import math
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import BatteryState, Range

from rov_common.compiled import specialised
from rov_common.frames import AT_REST, Motion
from rov_common.nodes.arming_client import ArmingClient
from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.messages import STALE_AFTER, nanoseconds, restamp, thinned_path, world_header
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import LATCHED, RELIABLE
from rov_common.nodes.stamped_input import StampedInput
from rov_common.nodes.tunables import TunableParameters
from rov_common.outcome import Outcome
from rov_guidance.control.settings import GuidanceGains
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.guidance.los import guide
from rov_guidance.guidance.survey import Assessment, Stage, Survey
from rov_guidance.guidance.teleop import Sticks, Teleop
from rov_guidance.nodes.background import BackgroundPlanner
from rov_guidance.nodes.coverage_client import CoverageClient
from rov_guidance.nodes.joystick import Joystick
from rov_guidance.nodes.operations import OperatorServices
from rov_guidance.nodes.sensor_codecs import read_altitude
from rov_guidance.nodes.status import read_outcome, status_message
from rov_guidance.planner.plan import Plan
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup
from rov_interfaces.msg import Route, Setpoint, Status

_MOST_PLAN_POSES = 10_000


class GuidanceNode(OdometryFollower[SurveySettings]):
    """Flies the survey: answers each odometry with a setpoint, and plans infill and goals."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("guidance", SurveySettings, **parameters)
        autostart = self.option("autostart", True, "Fly the mission at once; else wait for a goal.")
        teleop = self.option("teleop", False, "Follow cmd_vel whenever there is no goal.")
        self._setup = setup = Setup(self.settings).only_dive()
        self.survey = survey = Survey(setup, autostart and not teleop)
        self._steering = setup.route.steering
        gains = GuidanceGains(lookahead=setup.tuning.lookahead)
        self._gains = TunableParameters(self, "", gains, self._retune)
        self._retune()
        self._teleop, self._joystick = Teleop(setup), Joystick(self) if teleop else None
        self._arming = ArmingClient(self, "guidance", self._teleop.release, self._why_not_ready)
        self._interlock = setup.build_interlock() if self._arming.is_required else None
        self._background = BackgroundPlanner(self)
        self._guide = specialised(
            guide, self._steering, survey.legs, survey.orders, survey.state, AT_REST, math.nan, 0.0
        )
        self._motion, self._guided_stamp = AT_REST, -1
        self._altitude = None
        if self.settings.follows_altimeter:
            source = "estimator" if self.settings.navigation else "simulator"
            awaited = self.lockstep and source not in self.without
            self._altitude = StampedInput(self, Range, "altitude", awaited, self._guide_if_ready)
        self._battery = None
        if self.settings.requirements.battery_reserve is not None and setup.plan.launch:
            awaited = self.lockstep and "simulator" not in self.without
            self._battery = StampedInput(
                self, BatteryState, "battery", awaited, self._guide_if_ready
            )

        self._setpoint = Setpoint(header=world_header(0))
        self._setpoints = self.create_publisher(Setpoint, "setpoint", RELIABLE)
        self._statuses = self.create_publisher(Status, "survey/status", LATCHED)
        self._plans = self.create_publisher(Path, "plan", LATCHED)
        self._routes = self.create_publisher(Route, "survey/route", LATCHED)
        self._published_plan: Plan | None = None
        self._coverage_client = CoverageClient(self, setup.swath, self._on_coverage)
        self._operations = OperatorServices(self, survey, self._background, self._announce)
        for topic in ("simulator/status", "survey/status"):
            self.create_subscription(Status, topic, self._on_status, LATCHED)
        self._announce()
        self.every(0.2, self._report)

    def on_motion(self, motion: Motion) -> None:
        """Keep the motion, and publish a setpoint once any altitude and charge for it have come."""
        self._motion = motion
        self._guide_if_ready()

    def _guide_if_ready(self) -> None:
        survey, altimeter, altitude = self.survey, self._altitude, math.nan
        inputs = filter(None, (altimeter, self._battery))
        if self._guided_stamp == self.stamp or not all(
            each.is_ready(self.stamp) for each in inputs
        ):
            return
        if altimeter and altimeter.message and altimeter.stamp >= self.stamp - STALE_AFTER:
            altitude = read_altitude(altimeter.message)
        dt, self._guided_stamp = self.seconds_since(self._guided_stamp), self.stamp
        before, motion = (survey.stage, survey.outcome), self._motion
        if self._interlock:
            # Safety will disarm too, but by then a wild position would have ended some legs.
            self._interlock.update(motion, now := self.wall_clock.now())
            if self._interlock.fault(now):
                self._arming.disarm("its odometry is out of bounds")
        if not self._arming.may_act:
            survey.idle(motion, self.elapsed)
            setpoint = self._teleop.follow(Sticks(), motion, dt)
            self._teleop.release()
        elif self._joystick and survey.stage is Stage.WAITING and not survey.is_paused:
            survey.idle(motion, self.elapsed)
            setpoint = self._teleop.follow(self._joystick.sticks, motion, dt)
        else:
            state, setpoint = self._guide(
                self._steering, survey.legs, survey.orders, survey.state, motion, altitude, dt
            )
            survey.update(state, self.elapsed, self._charge())
            self._teleop.release()
        restamp(self._setpoint.header, self.stamp)
        for field, value in zip(setpoint._fields, setpoint, strict=True):
            setattr(self._setpoint, field, value)
        if (survey.stage, survey.outcome) != before:
            self._announce()
        self.on_repeat()

    def _charge(self) -> float:
        message = self._battery and self._battery.message
        return float(message.percentage) if message and message.present else math.nan

    def _why_not_ready(self) -> str:
        if self._guided_stamp < 0:
            return "no odometry is coming"
        return "" if self._arming.may_act else self.survey.obstacle()

    def _retune(self) -> None:
        self._steering = self._steering._replace(lookahead=self._gains.values.lookahead)

    def on_repeat(self) -> None:
        """Publish the setpoint for the newest stamp, if the survey has one to give.

        In lockstep, silence stops time on exactly this stamp: to plan infill, and at the end.
        """
        survey = self.survey
        is_assessing = survey.running and survey.stage is Stage.ASSESSING
        if is_assessing and not self._background.is_busy:
            self._coverage_client.ask()
        if self.lockstep:
            answers = survey.running and not is_assessing
        else:
            answers = survey.running or survey.outcome is Outcome.COMPLETED
        if answers and self._guided_stamp == self.stamp:
            self._setpoints.publish(self._setpoint)

    def close(self) -> None:
        """Take down the `survey` action."""
        self._operations.close()

    def _on_coverage(self, coverage: CoverageMap | None) -> None:
        if coverage and not coverage.values.max() > 0:
            self.get_logger().warning("The sonar has seen nothing at all, so no infill is flown.")
            coverage = None
        self._background.run(partial(self.survey.plan_infill, coverage), self._on_assessment)

    def _on_assessment(self, assessment: Future[Assessment]) -> None:
        if self.survey.running and self.survey.stage is Stage.ASSESSING:
            self.survey.assess(assessment.result())
            self._announce()
            self.on_repeat()

    def _on_status(self, status: Status) -> None:
        if self.survey.running and (outcome := read_outcome(status)):
            self.survey.end(outcome, status.message)
            self._publish_status(nanoseconds(status.header.stamp))

    def _report(self) -> None:
        self._operations.report()
        if self.survey.running:
            self._publish_status(self.stamp)

    def _announce(self) -> None:
        survey, stamp = self.survey, max(self.stamp, 0)
        if survey.plan is not self._published_plan:
            points, kinds = self._published_plan = survey.plan
            if self._interlock:
                self._interlock.allow_route(points)
            route = Route(header=world_header(stamp), kinds=kinds)
            route.x, route.y = points.T.tolist()
            self._routes.publish(route)
            flown = np.column_stack([points, self._setup.site.depths_along(points)])
            self._plans.publish(thinned_path(flown, stamp, _MOST_PLAN_POSES))
        self._publish_status(stamp)

    def _publish_status(self, stamp: int) -> None:
        status = status_message(self.survey, max(stamp, 0))
        status.stage = self.survey.doing
        self._statuses.publish(status)


def main() -> None:
    """Run the guidance node."""
    run_node(GuidanceNode)
