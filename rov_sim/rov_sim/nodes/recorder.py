"""Scores the run from `odometry`; gives `track`, the service `survey/report` and the run folder."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.msg import ParameterEvent

from rov_common.compiled import specialised
from rov_common.errors import RovError, UnwrittenError
from rov_common.frames import AT_REST, Motion
from rov_common.nodes import tunables
from rov_common.nodes.base import OdometryFollower, ReceiptPublisher
from rov_common.nodes.messages import nanoseconds, thinned_path
from rov_common.nodes.process import run_node
from rov_common.nodes.qos import LATCHED
from rov_common.outcome import RunStatus
from rov_guidance.coverage.coverage_map import CoverageMap
from rov_guidance.coverage.sweep import NO_SOUNDINGS
from rov_guidance.nodes.soundings import PingInbox
from rov_guidance.nodes.status import read_outcome
from rov_guidance.planner.plan import Plan
from rov_interfaces.msg import Route, Status
from rov_interfaces.srv import GetSurveyReport
from rov_sim.mission import Mission
from rov_sim.nodes.options import declare_exit_when_done
from rov_sim.nodes.restarts import RestartMonitor
from rov_sim.nodes.samples import Sample, SampleCollector
from rov_sim.output.journal import TrackJournal
from rov_sim.output.retuning import TUNABLE_KEYS, Change, gain_of, with_gain
from rov_sim.output.run_folder import finish_run, start_run, write_run
from rov_sim.scenario import LONGEST_RUN, Scenario
from rov_sim.scoring.flight import Flight
from rov_sim.scoring.result import Result, summarise
from rov_sim.scoring.score import Gauges, Score, score_sample
from rov_sim.scoring.track import blank_scoresheet, track_so_far

_LONGEST_WAIT_FOR_LATCHED = 10.0  # wall seconds
_MOST_TRACK_POSES = 500
_MOST_ROWS_THINNED = 20_000  # bounds the work of each publication


class RecorderNode(OdometryFollower[Mission]):
    """Scores a run from its topics, and writes the run folder."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__("recorder", Mission, **parameters)
        self._scenario = scenario = Scenario(self.settings).flyable().only_dive()
        self._flown = scenario.resolved  # with the gains that the nodes say they use
        self._exit_when_done = declare_exit_when_done(self)
        out = self.option("out", "", "The run folder; by default a dated one under runs/.")
        self.folder = start_run(Path(out) if out else None, self.mission_name, scenario)

        self._status, self._score = RunStatus(), Score()
        self._sheet = blank_scoresheet(scenario, LONGEST_RUN)  # a pause can outlast the timeout
        self._plan = scenario.plan.outbound
        self._before_infill: CoverageMap | None = None
        self._motion = AT_REST
        thrust, scratch = (
            np.zeros(len(self.settings.vehicle.thrusters)),
            blank_scoresheet(scenario, 0.0),
        )
        sample = Sample(AT_REST, AT_REST, thrust, Gauges(), NO_SOUNDINGS)
        self._score_sample = specialised(score_sample, self._sheet, self._score, 0.0, *sample)
        track_so_far(scratch, Score(rows=1, time=1.0))  # compiles now, not under way
        self._changes: list[Change] = []
        self._infill_at = math.inf
        self._scored = self._published = -1
        self._ending: Status | None = None
        self._is_written = False
        self._unwritten: UnwrittenError | None = None
        self._journal, self._restarts = TrackJournal(self.folder), RestartMonitor(self)

        self._pings = PingInbox(self, self._score_if_complete)
        self._placer = self._pings.placer(self._sheet.grid)
        self._believed_placer = None
        if self.settings.navigation:
            self._believed_placer = self._pings.placer(self._sheet.believed_grid)
        self._samples = SampleCollector(
            self, self._pings, self._score_if_complete, self._on_believed
        )
        for topic in ("simulator/status", "survey/status"):
            self.create_subscription(Status, topic, self._on_status, LATCHED)
        self.create_subscription(ParameterEvent, tunables.TOPIC, self._on_tuning, tunables.HISTORY)
        self.create_subscription(Route, "survey/route", self._on_route, LATCHED)
        self._receipts = ReceiptPublisher(self, "recorder")
        #: The latched messages that our other nodes owe: by role their gains, and the route.
        self._owed, self._owed_by = {"controller", "guidance"} - self.without, math.inf
        if "guidance" in self._owed:
            self._owed.add("route")
        self._tracks = self.create_publisher(PathMessage, "track", LATCHED)
        self.create_service(GetSurveyReport, "survey/report", self._report)
        self.every(1.0, self._publish_track)
        self.every(1.0, self._extend_journal)
        self.every(10.0, self._log_progress)

    def odometry_topic(self) -> str:
        """The topic of the true motion, which is `odometry/truth` if a simulator gives one."""
        has_truth = self.settings.navigation and "simulator" not in self.without
        return "odometry/truth" if has_truth else "odometry"

    def result(self) -> Result:
        """The result of the run so far. It cannot pass if a node was restarted."""
        flight = Flight(self._scenario, self._sheet, self._score, self._status, self._plan)
        result = summarise(self._scenario, self._flown, [flight], self._before_infill)
        if restarts := self._restarts.warnings:
            warnings = [*restarts, *result.summary.warnings]
            return replace(result, summary=replace(result.summary, passed=False, warnings=warnings))
        return result

    def on_motion(self, motion: Motion) -> None:
        """Keep the true motion, and score it once all that goes with it has come."""
        self._motion = motion
        if self.stamp == self.first_stamp:
            self._restarts.check()
        if self._placer and self._status.running:
            now = self.wall_clock.now()
            sweep = self._placer.add_odometry(self.stamp, motion, now, self._score.sweep)
            self._score = self._score._replace(sweep=sweep)
        if "simulator" in self.without:  # there is then no truth but what the vehicle believes
            self._on_believed(self.stamp, motion)
        self._score_if_complete()

    def on_repeat(self) -> None:
        """Send the receipt for the newest stamp, if it has been scored."""
        if self._scored == self.stamp and not self._is_waiting_for_latched():
            self._receipts.send(self.stamp)

    def _is_waiting_for_latched(self) -> bool:
        """DDS can take seconds to hand over a latched message, and a fast run could be over first.

        Once the first cycle has been answered, the nodes that owe one are known to be up.
        """
        if not (self._owed and self.lockstep and self.stamp > self.first_stamp):
            return False
        now = self.wall_clock.now()
        self._owed_by = min(self._owed_by, now + _LONGEST_WAIT_FOR_LATCHED)
        return now < self._owed_by

    def close(self) -> None:
        """Write an unfinished run as cancelled. UnwrittenError if the folder was not written."""
        if self._status.running:
            self._status.cancel()
            self._finish()
        if self._unwritten:
            raise self._unwritten

    def _on_believed(self, stamp: int, motion: Motion) -> None:
        if self._believed_placer and self._status.running:
            now, sweep = self.wall_clock.now(), self._score.believed_sweep
            sweep = self._believed_placer.add_odometry(stamp, motion, now, sweep)
            self._score = self._score._replace(believed_sweep=sweep)

    def _on_tuning(self, event: ParameterEvent) -> None:
        """The nodes' own parameters win over the mission, and the folder must say so."""
        if not self._status.running:
            return
        time = max(nanoseconds(event.stamp) - max(self.first_stamp, 0), 0) / 1e9
        for each in (*event.new_parameters, *event.changed_parameters):
            if each.name in TUNABLE_KEYS:
                self._owed.discard("controller" if "." in each.name else "guidance")
                old, new = gain_of(self._flown, each.name), each.value.double_value
                self._flown = with_gain(self._flown, each.name, new)
                if old != new and each in event.changed_parameters:
                    self._changes.append(Change(time, each.name, old, new))

    def _on_route(self, route: Route) -> None:
        self._owed.discard("route")
        if len(route.x) == len(route.y) == len(route.kinds) > 0:
            self._plan = Plan(np.column_stack([route.x, route.y]), list(route.kinds))
        if "infill" in route.kinds:
            self._infill_at = min(self._infill_at, nanoseconds(route.header.stamp))
            self._keep_before_infill()

    def _keep_before_infill(self) -> None:
        if self._scored >= self._infill_at and not self._before_infill:
            self._before_infill = self._scenario.swath.coverage_map(
                self._sheet.grid, self._score.sweep
            )

    def _on_status(self, status: Status) -> None:
        self._status.progress = status.progress or self._status.progress
        if read_outcome(status) and not self._ending:
            self._ending = status
            self._finish_if_ended()

    def _score_if_complete(self) -> None:
        if self._scored == self.stamp:
            return
        if (sample := self._samples.take(self.stamp, self._motion)) is None:
            return
        if self._status.running:
            self._score = self._score_sample(self._sheet, self._score, self.elapsed, *sample)
        self._scored = self.stamp
        self._keep_before_infill()
        self.on_repeat()
        self._finish_if_ended()

    def _finish_if_ended(self) -> None:
        """A status can overtake the odometry of its stamp, which still belongs to the run."""
        ending = self._ending
        if not (ending and self._status.running and (outcome := read_outcome(ending))):
            return
        if self._scored >= nanoseconds(ending.header.stamp) or not self.lockstep:
            self._status.end(outcome, ending.message)
            passed = self._finish()
            if self._exit_when_done:
                self.exit_status = 0 if passed else 1

    def _finish(self) -> bool:
        self._pings.stop_placing()
        self._restarts.check()
        self._publish_track()  # first, as it rewrites the last row, which the result shares
        result = self.result()
        summary, log = result.summary, self.get_logger()
        figures = "; ".join(f"{label} {value}" for label, value in summary.figures())
        remarks = [*(f"{each}." for each in summary.requirements), *summary.warnings]
        log.info(" ".join([f"Outcome: {summary.outcome}.", summary.message, *remarks]))
        log.info(f"{figures}.")
        try:
            finish_run(self.folder, result, self._changes)
        except UnwrittenError as error:
            # Raised on closing, since the executor would show a traceback.
            self._unwritten, self.exit_status = error, error.exit_status
            return False
        self._is_written = True
        self._journal.discard()
        log.info(f"Run folder: {self.folder}")
        return summary.passed

    def _extend_journal(self) -> None:
        if self._status.running and self._score.samples:
            self._restarts.check()
            try:
                self._journal.extend(self._sheet.track[: self._score.rows])
            except OSError as error:
                complaint = f"{self.folder}: cannot be written: {error.strerror}"
                self.get_logger().warning(complaint, throttle_duration_sec=60)

    def _report(
        self, request: GetSurveyReport.Request, response: GetSurveyReport.Response
    ) -> GetSurveyReport.Response:
        result = self.result()
        for field in response.get_fields_and_field_types().keys() & vars(result.summary):
            value = getattr(result.summary, field)
            setattr(response, field, math.nan if value is None else value)
        response.success = True
        try:
            if request.write:
                write_run(self.folder, result, self._changes)
                self._is_written = True
        except RovError as error:
            response.success, response.message = False, str(error)
        response.folder = str(self.folder) if self._is_written else ""
        return response

    def _publish_track(self) -> None:
        points = track_so_far(self._sheet, self._score)[:, 1:4]
        if self._published != self._score.samples and len(points):
            self._published = self._score.samples
            # Counted from the end, so that the path always reaches the vehicle.
            points = points[:: -math.ceil(len(points) / _MOST_ROWS_THINNED)][::-1]
            self._tracks.publish(thinned_path(points, self._scored, _MOST_TRACK_POSES))

    def _log_progress(self) -> None:
        if self._status.running and self._score.samples > 1:
            self.get_logger().info(
                f"{self._status.progress:.0%} of the route flown, at {self._score.time:.0f} s."
            )


def main() -> None:
    """Run the recorder node."""
    run_node(RecorderNode)
