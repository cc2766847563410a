"""An allocator that has not been told `simulated` still flies in lockstep, to the same track."""

import numpy as np
from manual_graph import ManualGraph

from rov_allocation.nodes.allocator import AllocatorNode
from rov_guidance.nodes.controller import ControllerNode
from rov_guidance.nodes.coverage import CoverageNode
from rov_guidance.nodes.guidance import GuidanceNode
from rov_sim.nodes.recorder import RecorderNode
from rov_sim.nodes.simulator import SimulatorNode


def track_with_stalls(mission, simulated):
    overrides = ["vehicle=bluerov2_heavy", "timeout_seconds=3"]
    shared = {"mission": str(mission), "overrides": overrides, "simulated": simulated}
    with ManualGraph() as graph:
        commands = graph.listen("thrusters/command")
        recorder = graph.start(RecorderNode, out=f"run_{simulated}", **shared)
        for node in (GuidanceNode, ControllerNode, AllocatorNode, CoverageNode):
            graph.start(node, **shared)
        graph.start(SimulatorNode, real_time_factor=0.0, **shared)
        for name in list(graph.nodes):
            graph.run(0.31)
            graph.hang(name)
            graph.run(0.9)
            graph.wake()
        assert any(not any(command.thrust) for command in commands[10:]) != simulated
        graph.until(lambda: recorder.elapsed >= 2.5)
        return recorder.result().track[:25]


def test_its_timeouts_during_a_stall_of_each_node_leave_no_trace(small_mission):
    told, untold = (track_with_stalls(small_mission, simulated) for simulated in (True, False))
    assert np.array_equal(told, untold)
