"""The environment and the fixtures of every package's tests. Helpers are in test/support."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

# Away from the default domain, where a real vehicle or a developer's own graph may be.
_DOMAINS = range(20, 80)

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
# Our matrices are small, so more threads would only spin on cores that other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left with one at the end."""
    long = Counter(
        item.path for item in items if any(map(item.get_closest_marker, ("live", "slow")))
    )
    items.sort(key=lambda item: -long[item.path])


@pytest.fixture(scope="session", autouse=True)
def _keep_to_a_ros_domain_of_ones_own():
    """A namespace does not keep /clock, /tf and /diagnostics from another worker's graph."""
    for domain in _DOMAINS:
        claim = FileLock(Path(tempfile.gettempdir(), f"rov-tests-domain-{domain}.lock"))
        try:
            claim.acquire(timeout=0)
        except (Timeout, PermissionError):
            continue
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        yield
        claim.release()
        return
    pytest.fail("Other runs of these tests hold every ROS domain.")


@pytest.fixture(autouse=True)
def _work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path.parent / "ros_log"))


@pytest.fixture
def small_mission(tmp_path):
    """Two short lanes, turned and in a current: about 20 simulated seconds."""
    path = tmp_path / "small mission.yaml"
    path.write_text(
        "area_width: 6\narea_height: 2\nswath_width: 3\nheading: 0.4\n"
        "current: {velocity: [0.1, 0.2, 0]}\n"
    )
    return path


@pytest.fixture
def graph(tmp_path):
    from live_graph import LiveGraph

    with LiveGraph(tmp_path) as live:
        yield live
