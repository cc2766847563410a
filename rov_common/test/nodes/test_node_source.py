"""No node sleeps, waits, reads a clock of its own, or guesses its setting from who is listening."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
SOURCES = sorted(ROOT.glob("rov_*/rov_*/nodes/*.py"))

BLOCKING = {
    *("sleep", "sleep_for", "sleep_until", "wait", "acquire", "communicate", "input", "call"),
    *("wait_for_service", "wait_for_server", "wait_for_message", "wait_for_all_acked"),
    *("create_rate", "send_goal", "spin", "spin_once", "spin_until_future_complete"),
}
CLOCKS = {"monotonic", "monotonic_ns", "time", "time_ns", "perf_counter", "create_timer"}
GUESSES = {"count_subscribers", "count_publishers", "get_subscription_count", "get_node_names"}

ALLOWED = {
    "process.py": {"spin", "spin_until_future_complete"},  # the main loop, which is no callback
    "graph.py": {"spin"},
    "example_controller.py": {"spin"},
    "wall_clock.py": CLOCKS,
    "base.py": {"create_timer"},  # the wall clock's
    # It has no part in a survey, and waits only for a worker that it has just killed.
    "gear_report.py": {"monotonic", "wait"},
}


def called_names(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: f"{path.parts[-3]}/{path.name}")
def test_a_node_makes_no_forbidden_call(path):
    forbidden = (BLOCKING | CLOCKS | GUESSES) - ALLOWED.get(path.name, set())
    assert set(called_names(path.read_text())) & forbidden == set()


def test_a_sleep_is_found_under_any_name():
    for source in ("time.sleep(1)", "from time import sleep as nap"):
        assert "sleep" in called_names(source)
