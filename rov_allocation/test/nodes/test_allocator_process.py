"""How the process of a node starts and stops, on the node that is quickest to start."""

import subprocess

import psutil
import pytest
from live_graph import PATIENCE

from rov_common.roles import LAUNCHER

pytestmark = [pytest.mark.live, pytest.mark.patient]


def test_a_node_stays_on_loopback_and_stops_with_its_launcher(graph, monkeypatch):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as launcher:
        monkeypatch.setenv(LAUNCHER, str(launcher.pid))
        graph.start("basic", only=["allocator"])
        graph.until(lambda: graph.node.count_publishers(f"{graph.namespace}/thrusters/command"))
        sockets = psutil.Process(graph.processes["allocator"].pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert graph.processes["allocator"].wait(PATIENCE) == 0


def test_a_node_alone_refuses_a_bad_mission_in_one_line(graph):
    graph.start("basic", only=["allocator"], overrides=["vehicel=box150"])
    assert graph.processes["allocator"].wait(60) == 2
    (line,) = graph.log("allocator").splitlines()
    assert "did you mean 'vehicle'" in line
