"""The simulator and the recorder running free, on a clock that the test controls."""

import numpy as np
import pytest
from manual_graph import ManualGraph
from nav_msgs.msg import Odometry

from rov_allocation.nodes.allocator import AllocatorNode
from rov_common.nodes.messages import nanoseconds, stamp_at
from rov_common.roles import VEHICLE_ROLES
from rov_guidance.nodes.controller import ControllerNode
from rov_guidance.nodes.coverage import CoverageNode
from rov_guidance.nodes.guidance import GuidanceNode
from rov_guidance.nodes.safety import SafetyNode
from rov_guidance.nodes.soundings import empty_cloud
from rov_sim.nodes.recorder import RecorderNode
from rov_sim.nodes.simulator import SimulatorNode


@pytest.fixture
def manual():
    with ManualGraph() as graph:
        yield graph


def test_it_completes_a_survey_on_odometry_that_is_slow_late_and_lossy(manual, small_mission):
    losses = np.random.default_rng(5)  # which loses two in a row within the first second

    def degrade(odometry):
        if nanoseconds(odometry.header.stamp) % 100_000_000 == 0 and losses.random() >= 0.05:
            manual.later(0.1, "test", lambda: manual.publish("late_odometry", odometry))

    manual.subscribe("odometry", degrade)
    armings = manual.listen("arming")
    shared = {"mission": str(small_mission), "lockstep": False}
    for node in (SafetyNode, GuidanceNode, ControllerNode, AllocatorNode, CoverageNode):
        manual.start(node, {"odometry": "late_odometry"}, arming=True, **shared)
    assert manual.call("arm", data=True).message == "There is no odometry."

    shared["without"] = ",".join(VEHICLE_ROLES)
    recorder = manual.start(RecorderNode, out="run", exit_when_done=True, **shared)
    manual.start(SimulatorNode, **shared)
    manual.until(lambda: manual.call("arm", data=True).success)
    manual.until(lambda: recorder.exit_status is not None, limit=60)
    summary = recorder.result().summary
    assert summary.outcome == "completed"
    assert summary.coverage > 0.99
    assert armings[-1].armed


@pytest.mark.parametrize("without", ["", "simulator"])
def test_the_recorder_places_each_ping_on_the_true_and_the_believed_grid(manual, without):
    """At 1 m/s, a fan 4 m wide pings at 20 Hz. The estimate is 1 m off, and 0.3 s late."""
    overrides = ["sonar.type=multibeam", "grid_resolution=0.05", "navigation={}"]
    recorder = manual.start(
        RecorderNode, lockstep=False, out="run", without=without, overrides=overrides
    )

    def report(topic, milliseconds, north):
        odometry = Odometry()
        odometry.header.stamp = stamp_at(10**9 + milliseconds * 10**6)
        place = odometry.pose.pose.position
        place.x, place.y, place.z = 5 + milliseconds / 1000, north, -5.0
        manual.publish(topic, odometry)

    cloud, points = empty_cloud(41)
    points[:] = [(0, left, -2) for left in np.linspace(-2, 2, 41)]
    for now in range(0, 4400, 25):
        if now % 200 == 0 and now <= 4000 and not without:
            report("odometry/truth", now, 8.0)
        if now % 250 == 50 and now >= 300:
            report("odometry", now - 300, 9.0)
        if now % 50 == 25 and now < 4000:
            cloud.header.stamp = stamp_at(10**9 + now * 10**6)
            manual.publish("sonar/soundings", cloud)
        manual.run(0.025)

    result = recorder.result()
    for coverage, north in [(result.ground.map, 9 if without else 8), (result.believed, 9)]:
        expected = np.zeros((320, 800), bool)
        expected[20 * (north - 2) : 20 * (north + 2), 100:180] = True
        assert np.array_equal(coverage.values == 100, expected)
