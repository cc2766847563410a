"""The survey action, and pause and resume, on the live graph."""

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point32, Polygon
from live_graph import read_track
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from rov_interfaces.action import Survey

pytestmark = [pytest.mark.live, pytest.mark.patient]


class Helm:
    def __init__(self, graph, overrides, **parameters):
        self.graph, self.feedback = graph, []
        self.odometry = graph.listen(Odometry, "odometry", 1)
        self.client = ActionClient(graph.node, Survey, "survey")
        overrides = [*overrides, "control_period=0.05"]  # fewer cycles, each through six processes
        graph.start("basic", real_time_factor=15.0, overrides=overrides, fork=True, **parameters)
        self.wait(1)

    @property
    def place(self):
        position = self.odometry[-1].pose.pose.position
        return np.array([position.x, position.y, position.z])

    def wait(self, seconds):
        """Simulated ones; gives the place afterwards."""
        start = self.graph.until(lambda: self.odometry)[-1].header.stamp.sec
        self.graph.until(lambda: self.odometry[-1].header.stamp.sec >= start + seconds)
        return self.place

    def finished(self, future):
        self.graph.until(future.done)
        return future.result()

    def send(self, corners):
        boundary = Polygon(points=[Point32(x=float(x), y=float(y)) for x, y in corners])
        self.graph.until(self.client.server_is_ready)
        goal = Survey.Goal(boundary=boundary)
        return self.finished(self.client.send_goal_async(goal, self.feedback.append))

    def result(self, goal):
        return self.finished(goal.get_result_async())


def test_goals_are_flown_refused_and_cancelled(graph):
    helm = Helm(graph, autostart=False, overrides=["swath_width=4", "lane_spacing=3"])
    assert helm.wait(5) == pytest.approx([0, 0, -5], abs=0.02)

    done = helm.result(helm.send([(4, 2), (14, 2), (14, 8), (4, 8)]))
    assert done.status == GoalStatus.STATUS_SUCCEEDED
    assert done.result.coverage > 0.99
    progress = [each.feedback.progress for each in helm.feedback]
    assert progress == sorted(progress)
    assert progress[0] < 0.3 < 0.7 < progress[-1]

    for corners, cause in [
        ([(90, 0), (99, 0), (99, 9)], "outside"),
        ([(0, 0), (9, 9), (9, 0), (0, 9)], "4.5"),
    ]:
        refused = helm.result(helm.send(corners))
        assert refused.status == GoalStatus.STATUS_ABORTED
        assert cause in refused.result.message

    whole = helm.send([])
    helm.wait(8)
    helm.finished(whole.cancel_goal_async())
    assert helm.result(whole).status == GoalStatus.STATUS_CANCELED
    assert helm.wait(14) == pytest.approx(helm.wait(4), abs=0.03)  # even if cancelled at full speed
    graph.interrupt()
    assert np.abs(read_track(graph.out)[:, 8]).max() < 0.6


def test_a_pause_holds_station_in_a_current_and_does_not_count_towards_the_timeout(graph):
    overrides = [
        "area_width=20",
        "area_height=4",
        "current.velocity=[0,0.3,0]",
        "timeout_seconds=55",
    ]
    helm = Helm(graph, overrides=overrides)
    assert graph.call(Trigger, "survey/pause").message == "paused"
    assert helm.wait(10) == pytest.approx(helm.wait(10), abs=0.02)
    assert graph.call(Trigger, "survey/resume").message == "surveying"
    summary = graph.finished_run()
    assert (summary["outcome"], summary["coverage"]) == ("completed", 1)
    assert summary["duration_s"] > 55
    assert not graph.call(Trigger, "survey/pause").success
