"""Whole campaigns, on real processes. Each is compared with one unbroken campaign on one worker."""

import csv
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from threading import Event

import psutil
import pytest

from rov_common import InputError
from rov_sim.campaign import folder as folders
from rov_sim.campaign.loading import load_bundle
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.table import RESULT_COLUMNS, results_of
from rov_sim.campaign.workers.executor import rows_in_order
from rov_sim.campaign.workers.pool import LocalPool
from rov_sim.cli.campaign_command import campaign
from rov_sim.direct import fly
from rov_sim.mission import Mission

pytestmark = pytest.mark.slow

ROV = Path(sys.executable).with_name("rov")
PATIENCE = 90  # s
RUNS = 90
STUDY = f"""
mission: site.yaml
runs: {RUNS}
replan: false
set: {{vehicle.name: <b>ours</b>}}
vary:
  current.velocity: {{uniform: [[-0.2, -0.2, 0], [0.2, 0.2, 0]]}}
  timeout_seconds: {{values: [600, 5, -1]}}
  vehicle: {{values: [box150, bluerov2_heavy]}}
"""
SITE = """
area: {file: pond.geojson}
swath_width: 4
cruise_speed: 0.4
requirements: {coverage: 0.9}
"""
POND = [[-5, 50], [-4.9998, 50], [-4.9998, 50.0001], [-5, 50.0001], [-5, 50]]


def write_study(folder):
    folder.mkdir()
    (folder / "pond.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [POND]}))
    (folder / "site.yaml").write_text(SITE)
    (folder / "study.yaml").write_text(STUDY)
    return str(folder / "study.yaml")


def table_of(folder):
    return Path(folder, "runs.csv").read_bytes()


def rows_of(folder):
    return list(csv.DictReader(table_of(folder).decode().splitlines()))


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_rows(folder, count):
    wait_until(lambda: Path(folder, "runs.csv").exists() and table_of(folder).count(b"\n") > count)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "originals")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    root = tmp_path_factory.mktemp("unbroken")
    assert campaign(write_study(root / "originals"), [], root / "out", 1, None)
    shutil.rmtree(root / "originals")
    return root / "out"


def test_every_run_is_a_row_with_its_limiting_cause(unbroken):
    rows, summary = rows_of(unbroken), summary_of(unbroken)
    assert [row["index"] for row in rows] == [str(index) for index in range(RUNS)]
    assert [row["cause"] for row in rows] == ["", "timeout", "failed"] * (RUNS // 3)
    assert "timeout_seconds: should be greater than 0" in rows[2]["message"]
    assert summary["chance"]["estimate"] == pytest.approx(1 / 3)
    assert summary["causes"] == {"timeout": RUNS // 3, "failed": RUNS // 3}
    assert [each["input"] for each in summary["effects"]["passed"]] == ["timeout_seconds"]
    page = (unbroken / "report.html").read_text()
    assert 'alt="current.speed against current.direction_deg"' in page
    assert "&lt;b&gt;ours" in page
    assert "<b>" not in page


@pytest.mark.parametrize("index", [0, 3, 4])
def test_a_row_flies_again_alone_to_the_same_summary(unbroken, index, monkeypatch):
    monkeypatch.chdir(unbroken)
    row = rows_of(unbroken)[index]
    rov, survey, mission, *options = shlex.split(row["repeat"])
    assert (rov, survey, set(options[::2])) == ("rov", "survey", {"--set"})
    results = results_of(fly(Mission.load(mission, options[1::2])).summary)
    for key, value in ((key, results[key]) for key in RESULT_COLUMNS):
        assert value == (row[key] if isinstance(value, str) else json.loads(row[key] or "null"))


def test_a_campaign_that_is_interrupted_and_then_killed_ends_with_the_same_table(study, unbroken):
    command = (ROV, "campaign", study, "--out", "out", "--workers", "2")
    with started(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_for_rows("out", 3)
        children = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        said, errors = process.communicate(timeout=PATIENCE)
    done = len(rows_of("out"))
    assert (process.returncode, "Traceback" in errors) == (1, False)
    assert f"Stopped after {done} of {RUNS} runs" in said
    assert (summary_of("out")["finished"], summary_of("out")["chance"]["runs"]) == (False, done)

    with started(*command) as process:
        wait_for_rows("out", done + 3)
        children += psutil.Process(process.pid).children()
    assert len(children) >= 4
    wait_until(lambda: all(map(has_ended, children)))
    assert len(rows_of("out")) < RUNS

    Path("out/runs.csv").write_bytes(table_of("out")[:-40])
    shutil.rmtree(Path(study).parent)
    assert campaign("out", [], None, 2, None)
    assert table_of("out") == table_of(unbroken)
    assert summary_of("out") == summary_of(unbroken)


def test_a_finished_different_running_or_edited_campaign_is_left_alone(study, unbroken):
    bundle, out = load_bundle(study), Path(shutil.copytree(unbroken, "out")).absolute()
    written = (out / "report.html").stat().st_mtime_ns
    assert campaign("out", [], None, None, None)
    assert (out / "report.html").stat().st_mtime_ns == written

    second = folders.folder_for(bundle, study, out)
    other = folders.folder_for(load_bundle(study, ["seed=1"]), study, out)
    assert second.parent == other.parent == out
    assert folders.folder_for(bundle, study, out) == second != other
    assert table_of(out) == table_of(unbroken)

    with folders.locked(second), pytest.raises(InputError, match="running already"):
        campaign(study, [], out, None, None)
    (second / "runs.csv").write_bytes(table_of(unbroken).replace(b"\n1,", b"\n7,"))
    with pytest.raises(InputError, match="line 3 has been edited"):
        campaign(study, [], out, None, None)
    (second / "mission.yaml").write_text("area_width: 1")
    with pytest.raises(InputError, match="have changed"):
        campaign(study, [], out, None, None)


def test_a_run_that_kills_its_worker_is_a_row_and_harms_no_other():
    # A task must be importable by a spawned worker, so this one is made of built-in parts.
    fatal = "lambda index: __import__('os')._exit(9) if index == 1 else b'%d' % index"

    class Task:
        def __reduce__(self):
            return partial(eval, fatal), ()

    with closing(LocalPool(Task(), 2)) as pool:
        lines = list(rows_in_order(pool, Campaign(runs=4), 0, Event()))
    assert [lines[0], *lines[2:]] == [b"0", b"2", b"3"]
    assert b",failed,failed," in lines[1]
    assert b"died" in lines[1]


def test_a_cluster_with_no_shared_files_survives_losing_a_worker(study, unbroken, tmp_path):
    from distributed import Client, LocalCluster

    # The dashboard's switch leaves Dask's other HTTP routes on, so they too are put on loopback.
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}

    def worker(name):
        (tmp_path / name).mkdir()
        options = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --no-nanny"
        options += " --nthreads 1 --local-directory ."
        command = (ROV.with_name("dask"), "worker", address, *options.split())
        return started(*command, cwd=tmp_path / name, stderr=subprocess.DEVNULL)

    with LocalCluster(n_workers=0, processes=True, scheduler_kwargs=http, **quiet) as cluster:
        address = cluster.scheduler_address
        command = (ROV, "campaign", study, "--out", "out", "--scheduler", address)
        with worker("a") as doomed, worker("b"), started(*command) as process:
            wait_for_rows("out", 1)
            shutil.rmtree(Path(study).parent)
            Path("out/area-pond.geojson").unlink()
            wait_until(lambda: all(list(Path(name).rglob("area-pond.geojson")) for name in "ab"))
            doomed.kill()
            assert len(rows_of("out")) < RUNS
            assert process.wait(PATIENCE) == 0
            with Client(address) as client:
                assert len(client.nthreads()) == 1
            wait_until(lambda: not list(Path("b").rglob("area-pond.geojson")))
    assert table_of("out") == table_of(unbroken)
