"""What survey.launch.py tells the allocator. The launcher is a mock, so this runs without one."""

import runpy
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from rov_common.roles import SHARED_MEMORY_VARIABLE

MODULES = ("", ".actions", ".event_handlers", ".events.process", ".parameter_descriptions")


@pytest.mark.parametrize(
    ("arguments", "is_simulated", "has_shared_memory"),
    [
        ({}, True, True),
        ({"lockstep": "false"}, True, False),
        ({"without": "simulator"}, False, False),
    ],
)
def test_it_is_simulated_unless_the_simulator_is_left_out(
    monkeypatch, arguments, is_simulated, has_shared_memory
):
    launcher = MagicMock(Node=lambda **given: given)
    for module in MODULES:
        for package in ("launch", "launch_ros"):
            monkeypatch.setitem(sys.modules, package + module, launcher)
    file = runpy.run_path(str(Path(__file__).parents[3] / "launch" / "survey.launch.py"))
    defaults = {name: default for name, (default, _) in file["ARGUMENTS"].items()}
    actions = file["_nodes"](defaults | arguments, has_navigation=False)
    allocator = next(each for each in actions if each["executable"] == "allocator")
    assert allocator["parameters"][0]["simulated"] is is_simulated
    assert (SHARED_MEMORY_VARIABLE in allocator["additional_env"]) == has_shared_memory
