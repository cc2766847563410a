"""Every way into neutral takes under 0.5 s on every try, by a clock that the test controls."""

import math
from typing import Any, NamedTuple

import numpy as np
import pytest
from manual_graph import LATENCY, ManualGraph
from nav_msgs.msg import Odometry

from rov_allocation.nodes.allocator import AllocatorNode
from rov_common.frames import AT_REST
from rov_common.nodes.messages import fill_motion, stamp_at
from rov_guidance.nodes.controller import ControllerNode
from rov_guidance.nodes.guidance import GuidanceNode
from rov_guidance.nodes.safety import SafetyNode
from rov_interfaces.msg import Status

PERIOD = 0.1  # s between odometries: the slowest that a vehicle may give them
AT_ONCE = PERIOD + 3 * LATENCY + 1e-6  # the next odometry, the disarming and the command
PROMISED = 0.5


class Vehicle:
    """The four nodes that move a vehicle, which is tied down a little under its depth."""

    def __init__(self, graph):
        self.graph, self.commands, self.armings = graph, [], graph.listen("arming")
        overrides = ["vehicle=bluerov2_heavy", "cruise_speed=0.4", "timeout_seconds=10000"]
        shared = {"lockstep": False, "arming": True, "without": "coverage", "overrides": overrides}
        for node in (GuidanceNode, ControllerNode, AllocatorNode):
            graph.start(node, **shared)
        # Guidance must not hear that the survey has timed out, or it would never fly again.
        graph.start(SafetyNode, {"survey/status": "status_for_safety"}, **shared)
        graph.subscribe("thrusters/command", self._on_command)
        self.heard = {topic: graph.listen(topic) for topic in ("odometry", "wrench")}
        graph.create_timer(None, PERIOD, self._report)
        self.mend()

    def mend(self):
        self.motion, self.age = AT_REST._replace(position=(0.0, 0.0, -5.05)), 0.0
        self.graph.tamper.clear()
        self.graph.publish("status_for_safety", Status())
        self.graph.wake()

    def start_moving(self):
        self.graph.until(lambda: self.graph.call("arm", data=True).success)
        self.graph.until(lambda: self.commands[-1][1], limit=0.3)

    def _on_command(self, command):
        self.commands.append((self.graph.time, set(command.pwm) != {1500}))

    def _report(self):
        odometry = Odometry()
        odometry.header.stamp = stamp_at(self.graph.unix_ns() - round(self.age * 1e9))
        fill_motion(odometry, self.motion)
        self.graph.publish("odometry", odometry)


@pytest.fixture(scope="module")
def vehicle():
    with ManualGraph() as graph:
        yield Vehicle(graph)


def reports(**changes):
    return lambda vehicle: setattr(vehicle, "motion", vehicle.motion._replace(**changes))


def ages(seconds):
    return lambda vehicle: setattr(vehicle, "age", seconds)


def hangs(node):
    return lambda vehicle: vehicle.graph.hang(node)


def loses(topic):
    return lambda vehicle: vehicle.graph.tamper.update({topic: lambda _: None})


def sticks(topic):
    def fault(vehicle):
        stamp = stamp_at(vehicle.graph.unix_ns())

        def restamp(message):
            message.header.stamp = stamp
            return message

        # The first message with the stuck stamp is still news, so it is sent now.
        vehicle.graph.tamper[topic] = restamp
        vehicle.graph.publish(topic, vehicle.heard[topic][-1])

    return fault


def spoils_wrench(vehicle):
    def spoil(message):
        message.wrench.force.x = math.nan
        return message

    vehicle.graph.tamper["wrench"] = spoil


def times_out(vehicle):
    vehicle.graph.publish("status_for_safety", Status(outcome=Status.TIMEOUT))


class Way(NamedTuple):
    fault: Any
    reason: str
    limit: float = PROMISED


WAYS = {
    "operator": Way(lambda each: each.graph.call("arm", data=False), "operator", AT_ONCE),
    "ctrl-c": Way(lambda each: each.graph.nodes["safety"].close(), "has stopped", AT_ONCE),
    "timeout": Way(times_out, "ended as timeout", AT_ONCE),
    "not finite": Way(reports(position=(math.nan, 0.0, -5.0)), "not finite", AT_ONCE),
    "no orientation": Way(reports(orientation=(0.0,) * 4), "unit quaternion", AT_ONCE),
    "outside": Way(reports(position=(0.0, -2.1, -5.0)), "outside the area", AT_ONCE),
    "too deep": Way(reports(position=(0.0, 0.0, -7.1)), "below the depth limit", AT_ONCE),
    "in the air": Way(reports(position=(0.0, 0.0, 0.6)), "out of the water", AT_ONCE),
    "position leaps": Way(reports(position=(30.0, 9.0, -5.0)), "position leapt", AT_ONCE),
    "clock leaps ahead": Way(ages(-3600.0), "clock leapt", AT_ONCE),
    "clock leaps back": Way(ages(2.0), "behind this machine's clock", AT_ONCE),
    "wrench not finite": Way(spoils_wrench, "wrench is not finite", AT_ONCE),
    "no odometry": Way(loses("odometry"), "odometry is stale"),
    "odometry falls behind": Way(ages(0.7), "odometry is stale"),
    "odometry stuck": Way(sticks("odometry"), "odometry is stale"),
    "no setpoint": Way(loses("setpoint"), "no setpoint"),
    "no wrench": Way(loses("wrench"), "no fresh wrench"),
    "wrench stuck": Way(sticks("wrench"), "no fresh wrench"),
    "no arming": Way(loses("arming"), "heartbeat"),
    "no readiness": Way(loses("arming/ready"), "is silent"),
    "guidance hangs": Way(hangs("guidance"), "guidance (it is silent)|no setpoint"),
    "controller hangs": Way(hangs("controller"), "controller (it is silent)|no fresh wrench"),
    "safety hangs": Way(hangs("safety"), "stale|silent|heartbeat"),
}


def worst_phase(share):
    """Everything has only just spoken, and each timer next ticks after this share of its period."""

    def arrange(graph):
        for timer in graph.timers:
            timer.callback()
            graph.restart(timer, PERIOD if timer.owner == "test" else share * timer.period)

    return arrange


def random_phase(seed):
    def arrange(graph):
        random = np.random.default_rng(seed)
        for timer in graph.timers:
            graph.restart(timer, random.uniform(0, min(timer.period, PERIOD)))
        graph.run(random.uniform(0, PERIOD))

    return arrange


def phases(count):
    shares = np.linspace(1e-6, 1 - 1e-6, 2 * count)
    return [*map(worst_phase, shares), *map(random_phase, range(count))]


@pytest.mark.parametrize("name", WAYS)
def test_each_way_into_neutral_is_quick_in_every_phase_and_takes_a_new_arm(
    vehicle, name, record_property
):
    graph, way, times = vehicle.graph, WAYS[name], []
    for arrange in phases(12 if way.limit == PROMISED else 2):
        vehicle.start_moving()
        arrange(graph)
        began, commands, armings = graph.time, vehicle.commands, vehicle.armings
        assert armings[-1].armed
        del commands[:-1], armings[:]
        way.fault(vehicle)
        graph.run(way.limit)
        assert not commands[-1][1]
        last_moving = max(index for index, (_, is_moving) in enumerate(commands) if is_moving)
        times.append(commands[last_moving + 1][0] - began)

        count = len(commands)
        vehicle.mend()
        graph.run(2.5 * PERIOD)
        assert not any(is_moving for _, is_moving in commands[count:])
        assert not armings[-1].armed
        assert any(words in armings[-1].reason for words in way.reason.split("|"))
    record_property("worst_stop_s", float(max(times)))


def test_an_allocator_that_hangs_disarms_the_rest_and_gives_no_thrust_on_waking(vehicle):
    for arrange in phases(2):
        vehicle.start_moving()
        arrange(vehicle.graph)
        vehicle.graph.hang("allocator")
        vehicle.graph.run(PROMISED)
        assert "allocator (it is silent)" in vehicle.armings[-1].reason
        count = len(vehicle.commands)
        vehicle.mend()
        vehicle.graph.run(2.5 * PERIOD)
        assert {is_moving for _, is_moving in vehicle.commands[count:]} == {False}


def test_three_odometries_lost_in_a_row_do_not_disarm(vehicle):
    for arrange in phases(2):
        vehicle.start_moving()
        arrange(vehicle.graph)
        vehicle.graph.run(PERIOD)  # a new phase can itself delay one
        fates = iter([False] * 3)
        vehicle.graph.tamper["odometry"] = lambda each, fates=fates: next(fates, each) or None
        vehicle.graph.run(6 * PERIOD)
        assert vehicle.armings[-1].armed
    vehicle.mend()


def test_disarming_resets_the_integrators(vehicle):
    def first_and_last_lift():
        vehicle.graph.call("arm", data=False)
        vehicle.graph.run(2 * PERIOD)
        wrenches = vehicle.graph.listen("wrench")
        vehicle.start_moving()
        vehicle.graph.run(1.0)
        lifts = [each.wrench.force.z for each in wrenches if each.wrench.force.z]
        return lifts[0], lifts[-1]

    (fresh, wound_up), (again, _) = first_and_last_lift(), first_and_last_lift()
    assert again == pytest.approx(fresh)
    assert fresh < wound_up / 2
