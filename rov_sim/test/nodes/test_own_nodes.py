"""Tuning live, driving by hand, and a controller of one's own."""

import csv

import numpy as np
import pytest
from geometry_msgs.msg import Twist, WrenchStamped
from live_graph import PERFECT, read_summary
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python

from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

pytestmark = pytest.mark.live


def set_parameter(graph, node, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return graph.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def dump(graph, node):
    names = graph.call(ListParameters, f"{node}/list_parameters").result.names
    values = graph.call(GetParameters, f"{node}/get_parameters", names=names).values
    return dict(zip(names, map(parameter_value_to_python, values), strict=True))


def test_gains_are_tuned_under_way_and_recorded_and_load_again(graph):
    wrenches = graph.listen(WrenchStamped, "wrench")
    graph.start("basic", real_time_factor=3.0, fork=True)
    graph.until(lambda: wrenches and wrenches[-1].header.stamp.sec >= 5)
    before = Scenario.load("basic").resolved.controller

    names = ["controller.speed_kp"]
    (shown,) = graph.call(
        DescribeParameters, "controller/describe_parameters", names=names
    ).descriptors
    assert shown.description == "Horizontal force for each m/s of velocity error, N s/m."
    assert not shown.read_only
    assert shown.floating_point_range[0].to_value == pytest.approx(20 * before.speed_kp)
    for value, reason in [(-1.0, "range"), (np.nan, "range"), ("fast", "type")]:
        refusal = set_parameter(graph, "controller", "controller.speed_kp", value)
        assert (refusal.successful, reason in refusal.reason) == (False, True)
    assert "greater than 0" in set_parameter(graph, "guidance", "lookahead", 0.0).reason

    assert set_parameter(graph, "guidance", "lookahead", 2).successful
    assert set_parameter(graph, "controller", "controller.max_force", 300).successful
    graph.pause(0.1)
    assert np.hypot(wrenches[-1].wrench.force.x, wrenches[-1].wrench.force.y) == pytest.approx(
        300, 0.01
    )
    dumped = dump(graph, "controller")
    graph.interrupt()

    saved = Mission.load(graph.out / "mission.yaml")
    assert (saved.lookahead, saved.controller.max_force) == (2, 300)
    rows = list(csv.DictReader((graph.out / "changes.csv").read_text().splitlines()))
    assert [row["key"] for row in rows] == ["lookahead", "controller.max_force"]
    assert float(rows[1]["old"]) == before.max_force
    assert 5 <= float(rows[1]["time_s"]) < read_summary(graph.out)["duration_s"]

    graph.processes.clear()
    graph.namespace += "/again"
    graph.start(
        dumped["mission"],
        only=["controller"],
        **{k: v for k, v in dumped.items() if k != "mission"},
    )
    assert dump(graph, "again/controller") == dumped


def test_teleop_follows_cmd_vel_and_stops_when_it_falls_silent(graph):
    odometry = graph.listen(Odometry, "odometry", 1)
    sticks, twist = graph.node.create_publisher(Twist, "cmd_vel", 1), Twist()
    twist.linear.y, twist.linear.z = 0.3, 0.1
    timer = graph.node.create_timer(0.05, lambda: sticks.publish(twist))
    graph.start("basic", "coverage,recorder", teleop=True, real_time_factor=8.0, fork=True)
    graph.until(lambda: odometry and odometry[-1].pose.pose.position.y > 2)
    assert odometry[-1].twist.twist.linear.y == pytest.approx(0.3, abs=0.03)

    timer.cancel()
    graph.until(lambda: abs(odometry[-1].twist.twist.linear.y) < 0.01)
    stopped = odometry[-1]
    graph.until(lambda: odometry[-1].header.stamp.sec > stopped.header.stamp.sec + 8)
    depth = odometry[-1].pose.pose.position.z
    assert -4.5 < depth == pytest.approx(stopped.pose.pose.position.z, abs=0.05)
    assert abs(odometry[-1].pose.pose.position.x) < 0.1


@pytest.mark.patient
def test_the_example_controller_flies_a_survey_in_lockstep(graph, small_mission):
    graph.start(small_mission, "controller", {*PERFECT, "example_controller"}, real_time_factor=0.0)
    summary = graph.finished_run()
    assert (summary["outcome"], summary["coverage"]) == ("completed", 1)
    assert summary["cross_track_peak_m"] < 0.5
    assert graph.interrupt()["example_controller"] == 0
