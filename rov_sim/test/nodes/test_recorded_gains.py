"""The recorder holds time until it knows the gains that are flown, however late DDS is."""

import pytest
from manual_graph import ManualGraph
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterEvent
from rclpy.parameter import Parameter

from rov_common.nodes.messages import nanoseconds, stamp_at
from rov_sim.nodes.recorder import RecorderNode


@pytest.fixture
def bus():
    with ManualGraph() as graph:
        graph.start(RecorderNode, without="simulator,guidance")
        graph.receipts = graph.listen("lockstep/receipt")
        yield graph


def is_answered(bus, stamp):
    odometry = Odometry()
    odometry.header.stamp = stamp_at(stamp)
    bus.publish("odometry", odometry)
    bus.run(0.1)
    return stamp in [nanoseconds(each.stamp) for each in bus.receipts]


def test_time_waits_for_the_controllers_gains(bus):
    assert is_answered(bus, 0)
    assert not is_answered(bus, 20_000_000)
    gain = Parameter("controller.speed_kp", value=400.0).to_parameter_msg()
    bus.publish("tuning", ParameterEvent(new_parameters=[gain]))
    assert is_answered(bus, 20_000_000)
    assert bus.nodes["recorder"].result().mission.controller.speed_kp == 400


def test_a_controller_that_gives_no_gains_delays_the_run_only_once(bus):
    assert [is_answered(bus, stamp) for stamp in (0, 20_000_000)] == [True, False]
    bus.run(10.0)
    assert [is_answered(bus, stamp) for stamp in (20_000_000, 40_000_000)] == [True, True]
