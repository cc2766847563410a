"""Killed nodes, lost folders and closed pipes: no result is lost, mixed or flattering."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from live_graph import PATIENCE, executable, read_summary

from rov_common import InputError
from rov_common.nodes.loopback import stay_on_loopback
from rov_common.roles import LAUNCHER
from rov_guidance.formats.csv_logs import read_csv_log
from rov_guidance.formats.json_files import parse_json
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

pytestmark = pytest.mark.live
ROV = executable("rov_sim", "rov")


@pytest.mark.parametrize("driver", [[], ["--ros"]])
def test_a_run_whose_folder_is_lost_is_kept_elsewhere(small_mission, tmp_path, driver):
    command = [ROV, "survey", small_mission, *driver, "--real-time-factor", "20", "--out", "é o"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}, **pipes) as process:
        saved = Path("é o/mission.yaml")
        while process.poll() is None and not (saved.exists() and saved.stat().st_size):
            time.sleep(0.01)
        shutil.rmtree("é o")
        figures, complaint = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    assert "100.0 %" in figures
    (spare,) = re.findall("cannot be written: .* The run is in (.*) instead", complaint)
    assert read_summary(spare)["outcome"] == "completed"
    assert Mission.load(Path(spare, "mission.yaml")).area_width == 6


def test_a_run_outlives_the_reader_of_its_messages(small_mission):
    reader, writer = os.pipe()
    os.close(reader)
    command = [ROV, "survey", small_mission, "--set", "cruise_speed=3", "--out", "out"]  # it warns
    subprocess.run(command, stdout=writer, stderr=writer, timeout=PATIENCE)
    os.close(writer)
    assert read_summary("out")["outcome"] == "completed"


def test_nodes_that_are_killed_and_restarted_leave_a_track_and_no_pass(graph, small_mission):
    graph.start(small_mission, real_time_factor=5.0)
    journal = graph.out / "track_so_far.csv"

    def restart(role, **parameters):
        graph.processes[role].kill()
        graph.processes[role].wait()
        graph.start(small_mission, only=[role], **parameters)

    graph.until(lambda: journal.exists() and journal.read_text().count("\n") > 10)
    restart("recorder", out=str(graph.folder / "second"))
    assert np.allclose(np.diff(read_csv_log(journal, False).time), 0.1)
    assert not (graph.out / "summary.json").exists()

    graph.out = graph.folder / "second"
    graph.until((graph.out / journal.name).exists)
    restart("guidance")
    summary = graph.finished_run()
    assert (summary["outcome"], summary["passed"]) == ("completed", False)
    assert "The recorder missed the first" in summary["warnings"][0]
    assert "Guidance was restarted" in summary["warnings"][1]


@pytest.mark.parametrize("given", [{}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}])
def test_only_rov_network_opens_the_nodes_to_the_network(monkeypatch, given):
    monkeypatch.setattr(os, "environ", dict(given))
    stay_on_loopback()
    assert Path(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]).name == "loopback.xml"
    monkeypatch.setattr(os, "environ", {**given, "ROV_NETWORK": "1"})
    stay_on_loopback()
    assert os.environ == {**given, "ROV_NETWORK": "1"}


def test_a_node_stays_on_loopback_and_stops_with_its_launcher(graph, monkeypatch):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as launcher:
        monkeypatch.setenv(LAUNCHER, str(launcher.pid))
        graph.start("basic", only=["allocator"])
        graph.until(lambda: graph.node.count_publishers(f"{graph.namespace}/thrusters/command"))
        sockets = psutil.Process(graph.processes["allocator"].pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert graph.processes["allocator"].wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("timestep=1e-4", "timestep: the dive takes .* physics steps"),
        ("sonar={type: multibeam, beams: 2048, ping_rate: 50}", "sonar.beams: .* rays"),
        ("a." * 64 + "a=1", "64 levels"),
    ],
    ids=["steps", "rays", "nesting"],
)
def test_a_mission_past_a_limit_is_refused(override, cause):
    with pytest.raises(InputError, match=cause):
        Scenario.load("basic", ["cruise_speed=0.004", override]).flyable()


def test_a_key_given_twice_in_an_outline_is_refused():
    with pytest.raises(InputError, match="coordinates: given twice"):
        parse_json(b'{"type": "Polygon", "coordinates": [], "coordinates": []}')
