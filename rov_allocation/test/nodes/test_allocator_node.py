import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import WrenchStamped
from live_graph import LiveGraph
from rclpy.duration import Duration

from rov_common import load_vehicle
from rov_interfaces.msg import Receipt, ThrusterCommand
from rov_interfaces.srv import SetThrusterHealth

pytestmark = pytest.mark.live


class Bench:
    """The allocator alone, with no simulator to keep time."""

    def __init__(self, graph):
        self.graph = graph
        self.commands = graph.listen(ThrusterCommand, "thrusters/command")
        self.achieved = graph.listen(WrenchStamped, "wrench/achieved")
        self.reports = graph.listen(DiagnosticArray, "/diagnostics")
        self.wrenches = graph.node.create_publisher(WrenchStamped, "wrench", 10)
        graph.listen(Receipt, "lockstep/receipt")  # as a bag recorder would
        graph.start("basic", only=["allocator"], overrides=["vehicle=bluerov2_heavy"])
        probing = graph.node.create_timer(0.02, lambda: self.send(0.0))
        graph.until(lambda: self.commands and self.achieved)
        probing.cancel()

    def send(self, surge, age=0.0):
        message = WrenchStamped()
        message.header.stamp = (self.graph.node.get_clock().now() - Duration(seconds=age)).to_msg()
        message.wrench.force.x = surge
        self.wrenches.publish(message)
        return message.header.stamp

    def ask(self, surge, age=0.0):
        stamp = self.send(surge, age)

        def answer(messages):
            return self.graph.until(lambda: [m for m in messages if m.header.stamp == stamp])[0]

        return answer(self.commands), answer(self.achieved).wrench

    def diagnosed(self, ending, words):
        def statuses():
            ours = f"{self.graph.namespace[1:]}/allocator{ending}"
            every = (status for report in self.reports for status in report.status)
            return [status for status in every if status.name == ours and words in status.message]

        return self.graph.until(statuses)[0]


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    with LiveGraph(tmp_path_factory.mktemp("allocator")) as graph:
        yield Bench(graph)


@pytest.fixture
def bench(shared_bench):
    shared_bench.reports.clear()
    yield shared_bench
    for name in ("front_left", "rear_left"):
        shared_bench.graph.call(SetThrusterHealth, "thrusters/set_health", name=name, health=1.0)


@pytest.fixture
def graph(bench):
    return bench.graph


def test_a_failed_thruster_is_taken_over_and_diagnosed(bench, graph):
    assert graph.call(SetThrusterHealth, "thrusters/set_health", name="front_left").success
    command, achieved = bench.ask(30.0)
    assert (command.names[1], command.thrust[1], command.pwm[1]) == ("front_left", 0, 1500)
    assert achieved.force.x == pytest.approx(30)
    assert bench.diagnosed(": thruster front_left", "Failed").level == DiagnosticStatus.ERROR

    graph.call(SetThrusterHealth, "thrusters/set_health", name="rear_left", health=0.5)
    command, achieved = bench.ask(500.0)
    assert command.thrust[3] == pytest.approx(-39.91 / 2)
    assert achieved.force.x == pytest.approx(
        load_vehicle("bluerov2_heavy").thruster_matrix[0] @ command.thrust
    )
    assert bench.diagnosed("", "saturated").level == DiagnosticStatus.WARN

    refused = graph.call(SetThrusterHealth, "thrusters/set_health", name="front_lft")
    assert not refused.success
    assert "did you mean 'front_left'" in refused.message


@pytest.mark.parametrize(("surge", "age", "word"), [(np.nan, 0, "not finite"), (30.0, 2, "stale")])
def test_a_bad_wrench_gives_no_thrust_and_a_warning(bench, graph, surge, age, word):
    assert any(bench.ask(30.0)[0].thrust)
    command, achieved = bench.ask(surge, age)
    assert (set(command.thrust), set(command.pwm), achieved.force.x) == ({0}, {1500}, 0)
    bench.diagnosed("", word)
    graph.until(lambda: word in graph.log("allocator"))


def test_a_sender_whose_clock_restarts_is_heard_again(bench):
    def at(seconds):
        return bench.graph.node.get_clock().now().nanoseconds / 1e9 - seconds

    thrusts = [any(bench.ask(30.0, age=at(seconds))[0].thrust) for seconds in (100, 100.1, 1, 1.1)]
    assert thrusts[1:] == [True, False, True]


def test_silence_gives_no_thrust_until_the_wrench_is_back(bench, graph):
    bench.ask(30.0)
    graph.until(lambda: not any(bench.commands[-1].thrust))
    bench.diagnosed("", "none has come")
    assert bench.ask(30.0)[1].force.x == pytest.approx(30)
