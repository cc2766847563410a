"""Only the parameter `simulated`, in lockstep, switches off the allocator's timeout."""

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from manual_graph import ManualGraph

from rov_allocation.nodes.allocator import AllocatorNode
from rov_common.nodes.messages import stamp_at
from rov_interfaces.msg import Arming


@pytest.fixture
def manual():
    with ManualGraph() as graph:
        yield graph


def push(graph, stamp):
    message = WrenchStamped()
    message.header.stamp, message.wrench.force.x = stamp_at(stamp), 100.0
    graph.publish("wrench", message)


@pytest.mark.parametrize("fault", ["silent", "stuck"])
@pytest.mark.parametrize("clock", ["real", "simulated"])
@pytest.mark.parametrize(
    "parameters", [{}, {"lockstep": False}, {"lockstep": False, "simulated": True}], ids=str
)
def test_thrust_stops_within_half_a_second_in_every_phase(manual, parameters, clock, fault):
    manual.start(AllocatorNode, **parameters)
    commands = manual.listen("thrusters/command")
    for phase in np.linspace(0.0001, 0.05, 11).tolist():
        for timer in manual.timers:
            manual.restart(timer, phase % timer.period)
        stamp = manual.unix_ns() if clock == "real" else 1 + round(manual.time * 1e9)
        for repeat in range(5):
            if fault == "stuck" or repeat == 0:
                push(manual, stamp)
            manual.run(0.1)
            assert any(commands[-1].thrust) == (repeat < 4)


def test_in_a_simulation_in_lockstep_silence_and_repeats_change_nothing(manual):
    manual.start(AllocatorNode, simulated=True)
    commands = manual.listen("thrusters/command")
    for _ in range(2):
        push(manual, 10**9)
        manual.run(2.0)
    first, again = commands
    assert any(first.thrust)
    assert again.thrust == first.thrust


def test_a_safety_node_brings_the_timeout_back(manual):
    manual.start(AllocatorNode, simulated=True)
    commands = manual.listen("thrusters/command")
    manual.publish("arming", Arming(armed=False))
    manual.create_timer(None, 0.05, lambda: manual.publish("arming", Arming(armed=True)))
    for stamp in (1, 2):
        push(manual, stamp)
        manual.run(0.07)
    assert any(commands[-1].thrust)
    manual.run(0.43)
    assert not any(commands[-1].thrust)


def test_a_wrench_that_is_repeated_with_no_stamp_follows_a_change_of_health(manual):
    name = manual.start(AllocatorNode).settings.vehicle.thruster_names[0]
    commands = manual.listen("thrusters/command")
    manual.create_timer(None, 0.1, lambda: push(manual, 0))
    manual.run(1.0)
    assert commands[-1].thrust[0]
    manual.call("thrusters/set_health", name=name, health=0.0)
    manual.run(0.2)
    assert not commands[-1].thrust[0]
    assert any(commands[-1].thrust)
