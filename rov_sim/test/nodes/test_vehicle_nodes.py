"""The nodes that go on a real vehicle, with no simulator or MuJoCo to be imported."""

import signal
import time
from collections import deque

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from live_graph import LiveGraph
from nav_msgs.msg import Odometry
from std_srvs.srv import SetBool

from rov_common.nodes.messages import nanoseconds, stamp_at
from rov_common.roles import VEHICLE_ROLES
from rov_interfaces.msg import Arming, Setpoint, ThrusterCommand

pytestmark = pytest.mark.live

NEUTRAL = [1500] * 8
ON_BOARD = {*VEHICLE_ROLES, "safety"}
BLUEROV = ["vehicle=bluerov2_heavy", "cruise_speed=0.4"]


def start_vehicle(graph, mission, **parameters):
    (graph.folder / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(mujoco=None, rov_sim=None, rov_gear_report=None)\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(graph.folder), prepend=":")
        graph.start(mission, only=ON_BOARD, lockstep=False, arming=True, **parameters)


def arm(graph, data=True):
    return graph.call(SetBool, "arm", data=data)


class Bench:
    """A vehicle that is tied down a little under its depth, and reports at 50 Hz."""

    def __init__(self, graph):
        self.graph, self.commands = graph, graph.listen(ThrusterCommand, "thrusters/command")
        self.wrenches, self.armings = (
            graph.listen(WrenchStamped, "wrench"),
            graph.listen(Arming, "arming"),
        )
        self.mend()
        self._odometries = graph.node.create_publisher(Odometry, "odometry", 10)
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

    @property
    def is_neutral(self):
        return list(self.commands[-1].pwm) == NEUTRAL

    def start_moving(self):
        def is_moving():
            is_armed = arm(self.graph).success
            self.graph.pause(0.1)
            return is_armed and not self.is_neutral

        self.graph.until(is_moving)

    def time_to_neutral(self, fault):
        self.start_moving()
        began = time.monotonic()
        fault(self)
        self.graph.until(lambda: self.is_neutral or time.monotonic() > began + 2)
        return time.monotonic() - began


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with LiveGraph(tmp_path_factory.mktemp("bench")) as graph:
        bench = Bench(graph)
        start_vehicle(graph, "basic", overrides=[*BLUEROV, "vehicle.thrusters.0.pwm_reversed=true"])
        graph.until(lambda: len(bench.commands) > 10 and bench.armings)
        yield bench


def test_it_starts_disarmed_and_reverses_the_pulses_that_it_is_told_to(bench):
    assert {tuple(command.pwm) for command in bench.commands} == {tuple(NEUTRAL)}
    assert not any(each.wrench.force.z for each in bench.wrenches)
    bench.start_moving()
    bench.graph.pause(0.3)
    command = bench.commands[-1]
    assert command.thrust[0] == pytest.approx(command.thrust[1])
    assert command.pwm[1] > 1530
    assert command.pwm[0] == 3000 - command.pwm[1]


def _pause(role):
    return lambda bench: bench.graph.processes[role].send_signal(signal.SIGSTOP)


WAYS = {
    "operator": lambda bench: arm(bench.graph, False),
    "stale: none": lambda bench: setattr(bench, "is_silent", True),
    "stale: frozen": lambda bench: setattr(bench, "frozen", time.time_ns()),
    "stale: old": lambda bench: setattr(bench, "age", 2_000_000_000),
    "not finite": lambda bench: setattr(bench, "position", [np.nan, 0.0, -5.0]),
    "outside the area": lambda bench: setattr(bench, "position", [20.0, -2.1, -5.0]),
    "below the depth limit": lambda bench: setattr(bench, "position", [0.0, 0.0, -7.1]),
    "out of the water": lambda bench: setattr(bench, "position", [0.0, 0.0, 5.0]),
    "position leapt": lambda bench: setattr(bench, "position", [30.0, 9.0, -5.0]),
    "clock leapt": lambda bench: setattr(bench, "age", -3600 * 10**9),
    ": guidance hangs": _pause("guidance"),
    ": controller hangs": _pause("controller"),
    ": safety hangs": _pause("safety"),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_into_neutral_is_quick_and_takes_a_new_arm(bench, way):
    graph = bench.graph
    # A busy machine can only add to the time, so it is given more than one try.
    for _ in range(3):
        bench.mend()
        if (seconds := bench.time_to_neutral(WAYS[way])) < 0.5:
            break
    assert seconds < 0.5
    cause = way.partition(":")[0]
    if cause:
        graph.until(lambda: not bench.armings[-1].armed)
        assert cause in bench.armings[-1].reason
        assert way.endswith(("operator", "leapt")) or cause in arm(graph).message

    bench.mend()
    count = len(bench.commands)
    graph.pause(0.6)
    assert {tuple(command.pwm) for command in bench.commands[count:]} == {tuple(NEUTRAL)}
    assert not bench.armings[-1].armed


def test_a_wild_position_ends_no_leg(bench):
    setpoints = bench.graph.listen(Setpoint, "setpoint")
    bench.time_to_neutral(lambda bench: setattr(bench, "position", [60.0, 9.9, -5.0]))
    bench.mend()
    bench.start_moving()
    assert {setpoint.leg for setpoint in setpoints} == {0}


def test_disarming_resets_the_integrators(bench):
    def first_and_last_lift():
        arm(bench.graph, False)
        bench.graph.pause(0.2)
        bench.wrenches.clear()
        bench.start_moving()
        bench.graph.pause(1.0)
        arm(bench.graph, False)
        lifts = [each.wrench.force.z for each in bench.wrenches if each.wrench.force.z]
        return lifts[0], lifts[-1]

    (fresh, wound_up), (again, _) = first_and_last_lift(), first_and_last_lift()
    assert max(fresh, again) < wound_up / 2


def test_it_cannot_be_armed_until_every_node_has_compiled_and_spins(graph):
    bench = Bench(graph)
    graph.start("basic", only=["safety"], lockstep=False, arming=True)
    graph.until(lambda: bench.armings and "odometry" not in arm(graph).message)
    refusal = arm(graph)
    assert not refusal.success
    assert all(f"{role} (it is starting)" in refusal.message for role in VEHICLE_ROLES)


def test_it_completes_a_survey_on_odometry_that_is_slow_late_and_lossy(graph, small_mission):
    late = graph.node.create_publisher(Odometry, "late_odometry", 10)
    on_their_way, losses = deque(), np.random.default_rng(5)

    def degrade(odometry):
        now = nanoseconds(odometry.header.stamp)
        if now % 100_000_000 == 0 and losses.random() >= 0.05:
            on_their_way.append(odometry)
        while on_their_way and nanoseconds(on_their_way[0].header.stamp) <= now - 100_000_000:
            late.publish(on_their_way.popleft())

    graph.node.create_subscription(Odometry, "odometry", degrade, 100)
    armings = graph.listen(Arming, "arming")
    start_vehicle(graph, small_mission, remap=["odometry:=late_odometry"])
    graph.until(lambda: armings and arm(graph).message == "There is no odometry.")
    graph.start(small_mission, ",".join(VEHICLE_ROLES), lockstep=False)
    graph.until(lambda: arm(graph).success)
    summary = graph.finished_run()
    assert summary["outcome"] == "completed"
    assert summary["coverage"] > 0.99
    assert armings[-1].armed
