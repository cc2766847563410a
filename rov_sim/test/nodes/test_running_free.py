"""The graph out of lockstep, where the simulator keeps to the wall clock."""

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose

from rov_common.nodes.messages import nanoseconds
from rov_common.nodes.qos import LATCHED
from rov_interfaces.msg import Status, ThrusterCommand, ThrusterState
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

pytestmark = pytest.mark.live


def test_running_free_completes_and_then_holds_station(graph, small_mission):
    statuses = graph.listen(Status, "survey/status", LATCHED)
    graph.start(small_mission, lockstep=False, fork=True)
    summary = graph.finished_run()
    assert (summary["outcome"], summary["coverage"]) == ("completed", 1)
    assert summary["cross_track_peak_m"] < 0.3
    assert (statuses[-1].outcome, statuses[-1].progress) == (Status.COMPLETED, pytest.approx(1))

    odometry = graph.listen(Odometry, "odometry", 1)
    graph.wait_for_time(summary["duration_s"] + 3)
    position = odometry[-1].pose.pose.position
    end = Scenario.load(small_mission).plan.outbound.points[-1]
    assert_allclose([position.x, position.y, position.z], [*end, -5], atol=0.1)


def test_running_free_an_outcome_from_elsewhere_stops_the_thrusters(graph):
    states = graph.listen(ThrusterState, "thrusters/state", 1)
    graph.start("basic", lockstep=False, without="coverage", fork=True)
    graph.wait_for_time(1)
    statuses = graph.node.create_publisher(Status, "survey/status", LATCHED)
    statuses.publish(Status(outcome=Status.CANCELLED, message="The skipper said so."))
    assert graph.finished_run()["message"] == "The skipper said so."
    assert graph.until(lambda: np.abs(states[-1].thrust).max() < 1e-3)


def test_running_free_takes_the_newest_command_until_it_is_stale(graph):
    commands = graph.node.create_publisher(ThrusterCommand, "thrusters/command", 10)
    states = graph.listen(ThrusterState, "thrusters/state")
    graph.start(
        "basic",
        without="guidance,controller,allocator,coverage,recorder",
        lockstep=False,
        fork=True,
    )
    graph.until(lambda: states and commands.get_subscription_count())

    names = Mission.load().vehicle.thruster_names[::-1]
    while not states[-1].thrust[7]:
        commands.publish(ThrusterCommand(names=names, thrust=[50.0] + [0.0] * 7))
        graph.pause(0.2)
    graph.until(lambda: states[-1].thrust[7] < 1e-3)
    peak = max(states, key=lambda state: state.thrust[7])
    start = next(state for state in states if state.thrust[7])
    assert nanoseconds(peak.header.stamp) - nanoseconds(start.header.stamp) in range(
        460_000_000, 750_000_000
    )
    assert_allclose(peak.thrust, [0] * 7 + [50], atol=0.5)

    commands.publish(ThrusterCommand(thrust=[1.0]))
    assert graph.until(lambda: "needs one thrust for each" in graph.log("simulator"))
