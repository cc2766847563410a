"""What vehicle.launch.py tells the allocator. The launcher is a mock, so this runs without one."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import rclpy
import yaml
from rclpy.signals import SignalHandlerOptions

from rov_allocation.nodes.allocator import AllocatorNode

LAUNCH = Path(__file__).parents[3] / "launch"
DUMP = {"simulated": True, "lockstep": True, "arming": False, "without": "controller"}


@pytest.fixture
def launched_allocator(monkeypatch):
    """The keyword arguments of the allocator's action in vehicle.launch.py."""
    launcher = MagicMock(Node=lambda **given: given)
    for module in ("", ".actions", ".events.process", ".substitutions", ".parameter_descriptions"):
        for package in ("launch", "launch_ros"):
            monkeypatch.setitem(sys.modules, package + module, launcher)
    given = {"mission": "basic", "without": "", "namespace": "", "params_file": "dump.yaml"}
    start = runpy.run_path(str(LAUNCH / "vehicle.launch.py"))["_start"]
    actions = start(SimpleNamespace(launch_configurations=given))
    return next(each for each in actions if each["executable"] == "allocator")


@pytest.mark.parametrize("sections", [["/allocator"], ["/**"], ["/**", "/allocator"]], ids=str)
def test_a_dump_from_a_simulation_cannot_make_a_vehicle_simulated(
    launched_allocator, monkeypatch, sections
):
    dump = {section: {"ros__parameters": dict(DUMP)} for section in sections}
    Path(launched_allocator["parameters"][0]).write_text(yaml.dump(dump))
    for name, value in launched_allocator["additional_env"].items():
        monkeypatch.setenv(name, value)
    arguments = ["--ros-args", "--params-file", "dump.yaml"]
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = AllocatorNode()
        used = {name: node.get_parameter(name).value for name in DUMP}
        node.destroy_node()
    finally:
        rclpy.shutdown()
    assert used == {"simulated": False, "lockstep": False, "arming": True, "without": ""}
