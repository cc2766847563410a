"""Lost folders and closed pipes: no result is lost."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from live_graph import PATIENCE, executable, read_summary

from rov_sim.mission import Mission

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


@pytest.mark.patient
def test_a_run_outlives_the_reader_of_its_messages(small_mission):
    reader, writer = os.pipe()
    os.close(reader)
    command = [ROV, "survey", small_mission, "--set", "cruise_speed=3", "--out", "out"]  # it warns
    subprocess.run(command, stdout=writer, stderr=writer, timeout=PATIENCE)
    os.close(writer)
    assert read_summary("out")["outcome"] == "completed"
