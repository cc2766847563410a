"""The nodes that go on a real vehicle, a process each, with no MuJoCo to be imported.

How soon they stop is tested on a manual clock, in test_stop_time.py.
"""

import signal
import time

import numpy as np
import psutil
import pytest
from geometry_msgs.msg import WrenchStamped
from live_graph import LiveGraph
from nav_msgs.msg import Odometry
from std_srvs.srv import SetBool

from rov_common.nodes.messages import nanoseconds, stamp_at
from rov_common.roles import VEHICLE_ROLES
from rov_interfaces.msg import Arming, Readiness, Setpoint, ThrusterCommand

pytestmark = pytest.mark.live

NEUTRAL = [1500] * 8
BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.4"]


def start_vehicle(graph, roles):
    (graph.folder / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(mujoco=None, rov_sim=None, rov_gear_report=None)\n"
    )
    overrides = [*BLUEROV, "vehicle.thrusters.0.pwm_reversed=true"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(graph.folder), prepend=":")
        graph.start("basic", only=roles, lockstep=False, arming=True, overrides=overrides)


class Bench:
    """A vehicle that is tied down a little under its depth, and reports at 50 Hz."""

    def __init__(self, graph):
        self.graph, self.commands = graph, graph.listen(ThrusterCommand, "thrusters/command")
        self.wrenches = graph.listen(WrenchStamped, "wrench")
        self.armings = graph.listen(Arming, "arming")
        self._readiness = graph.listen(Readiness, "arming/ready")
        self.mend()
        self._odometries = graph.node.create_publisher(Odometry, "odometry", 10)
        self._arm = graph.node.create_client(SetBool, "arm")
        graph.node.create_timer(0.02, self._report)

    def mend(self):
        for process in self.graph.processes.values():
            process.send_signal(signal.SIGCONT)
        self.position, self.is_silent, self.age, self.frozen = [0.0, 0.0, -5.05], False, 0, None

    def _report(self):
        odometry = Odometry()
        odometry.header.stamp = stamp_at(self.frozen or time.time_ns() - self.age)
        place = odometry.pose.pose.position
        place.x, place.y, place.z = self.position
        if not self.is_silent:
            self._odometries.publish(odometry)

    def arm(self, data=True):
        self.graph.until(self._arm.service_is_ready)
        answer = self._arm.call_async(SetBool.Request(data=data))
        self.graph.until(answer.done)
        return answer.result()

    @property
    def is_neutral(self):
        return list(self.commands[-1].pwm) == NEUTRAL

    def wait_for_cycles(self, count):
        """Until so many odometries that have yet to be sent have been answered."""
        now, first = time.time_ns(), len(self.wrenches)

        def answered():
            return sum(nanoseconds(each.header.stamp) > now for each in self.wrenches[first:])

        self.graph.until(lambda: answered() >= count)

    def wait_until_ready(self):
        first = len(self._readiness)
        self.graph.until(
            lambda: (
                {each.node for each in self._readiness[first:] if not each.reason} == VEHICLE_ROLES
            )
        )

    def start_moving(self):
        def is_moving():
            is_armed = self.arm().success
            self.wait_for_cycles(2)
            return is_armed and self.armings[-1].armed and not self.is_neutral

        self.graph.until(is_moving)

    def stop_by(self, fault):
        self.start_moving()
        fault(self)
        self.graph.until(lambda: self.is_neutral)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with LiveGraph(tmp_path_factory.mktemp("bench")) as graph:
        bench = Bench(graph)
        start_vehicle(graph, {"safety"})
        bench.early_answer = graph.until(
            lambda: "odometry" not in (answer := bench.arm()).message and answer
        )
        start_vehicle(graph, VEHICLE_ROLES)
        bench.wait_until_ready()
        graph.until(lambda: bench.commands and bench.wrenches)
        bench.before_arming = list(bench.commands), list(bench.wrenches)
        yield bench


def test_it_cannot_be_armed_until_every_node_has_compiled_and_spins(bench):
    assert not bench.early_answer.success
    assert all(f"{role} (it is starting)" in bench.early_answer.message for role in VEHICLE_ROLES)


def test_it_starts_disarmed(bench):
    commands, wrenches = bench.before_arming
    assert {tuple(command.pwm) for command in commands} == {tuple(NEUTRAL)}
    assert not any(each.wrench.force.z for each in wrenches)


def test_it_reverses_the_pulses_that_it_is_told_to(bench):
    def pushing_ahead():
        bench.start_moving()
        return bench.commands[-1].pwm[1] > 1530 and bench.commands[-1]

    command = bench.graph.until(pushing_ahead)
    assert command.thrust[0] == pytest.approx(command.thrust[1])
    assert command.pwm[0] == 3000 - command.pwm[1]


def test_no_node_sends_through_shared_memory(bench):
    """Fast DDS's transport for it can sleep for 333 ms in a publish, when any process joins."""
    for process in bench.graph.processes.values():
        mapped = [each.path for each in psutil.Process(process.pid).memory_maps()]
        assert [path for path in mapped if "fastrtps_port" in path] == []


def _pause(role):
    return lambda bench: bench.graph.processes[role].send_signal(signal.SIGSTOP)


def _set(name, value):
    return lambda bench: setattr(bench, name, value)


#: Each fault, and words of the reason for disarming.
WAYS = {
    "operator": (lambda bench: bench.arm(False), "operator"),
    "no odometry": (_set("is_silent", True), "stale"),
    "stuck odometry": (lambda bench: setattr(bench, "frozen", time.time_ns()), "stale"),
    "old odometry": (_set("age", 2_000_000_000), "stale"),
    "not finite": (_set("position", [np.nan, 0.0, -5.0]), "not finite"),
    "outside": (_set("position", [20.0, -2.1, -5.0]), "outside the area"),
    "too deep": (_set("position", [0.0, 0.0, -7.1]), "below the depth limit"),
    "in the air": (_set("position", [0.0, 0.0, 5.0]), "out of the water"),
    "position leaps": (_set("position", [30.0, 9.0, -5.0]), "position leapt"),
    "clock leaps": (_set("age", -3600 * 10**9), "clock leapt"),
    "guidance hangs": (_pause("guidance"), "guidance (it is silent)"),
    "controller hangs": (_pause("controller"), "controller (it is silent)"),
    "safety hangs": (_pause("safety"), ""),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_into_neutral_gives_its_reason_and_takes_a_new_arm(bench, way):
    graph, (fault, reason) = bench.graph, WAYS[way]
    bench.mend()
    bench.stop_by(fault)
    if way == "operator" or way.endswith("leaps"):
        graph.until(lambda: not bench.armings[-1].armed)
        assert reason in bench.armings[-1].reason
    elif reason:
        # The fault lasts, so whichever node noticed it first, the safety node comes to name it.
        graph.until(lambda: not bench.armings[-1].armed)
        graph.until(lambda: reason in bench.arm().message)
        graph.until(lambda: reason in bench.armings[-1].reason)

    bench.mend()
    count = len(bench.commands)
    bench.wait_until_ready()
    bench.wait_for_cycles(3)
    assert {tuple(command.pwm) for command in bench.commands[count:]} == {tuple(NEUTRAL)}
    graph.until(lambda: not bench.armings[-1].armed)


def test_a_wild_position_ends_no_leg(bench):
    setpoints = bench.graph.listen(Setpoint, "setpoint")
    bench.mend()
    bench.graph.until(lambda: setpoints)
    bench.stop_by(_set("position", [60.0, 9.9, -5.0]))
    bench.mend()
    bench.start_moving()
    assert {setpoint.leg for setpoint in setpoints} == {0}
