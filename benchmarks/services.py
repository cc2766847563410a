"""Each service and the action. Those that only set a value are put against an empty service."""

import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

import rclpy
from geometry_msgs.msg import Point32, Polygon
from measure import best_time, peak_megabytes, scaling_row, scaling_table
from processes import node_command, running, serve
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from workloads import Workload

from rov_common.nodes.qos import LATCHED
from rov_common.roles import PACKAGE_OF
from rov_gear_report.settings import GearSchema
from rov_interfaces.action import Survey
from rov_interfaces.msg import Route, Status
from rov_interfaces.srv import GetCoverage, GetSurveyReport, RunGearReport, SetThrusterHealth
from rov_sim.scenario import Scenario

_ROLES = [role for role in PACKAGE_OF if role != "estimator"]


def serve_nothing() -> None:
    rclpy.init()
    node = rclpy.create_node("empty")
    node.create_service(Trigger, "empty", lambda *_: Trigger.Response(success=True))
    serve(node)


def _until(node: Any, condition: Callable[[], object]) -> None:
    while not condition():
        rclpy.spin_once(node, timeout_sec=0.01)


def _time_service(node: Any, kind: Any, name: str, /, repeats: int = 20, **request: Any) -> float:
    client = node.create_client(kind, name)
    client.wait_for_service()

    def call() -> None:
        answer = client.call_async(kind.Request(**request))
        _until(node, answer.done)
        if not getattr(answer.result(), "success", True):
            raise RuntimeError(f"{name}: {answer.result().message}")

    return best_time(call, repeats)


def _time_goal(node: Any, scenario: Scenario) -> float:
    """From the goal to its route."""
    routes: list[Route] = []
    node.create_subscription(Route, "survey/route", routes.append, LATCHED)
    client = ActionClient(node, Survey, "survey")
    client.wait_for_server()
    _until(node, lambda: routes)
    corners = [Point32(x=x, y=y) for x, y in scenario.site.extent.outline[:4].tolist()]
    routes.clear()
    start = time.perf_counter()
    client.send_goal_async(Survey.Goal(boundary=Polygon(points=corners)))
    _until(node, lambda: routes)
    return time.perf_counter() - start


def _time_graph(work: Workload) -> dict[str, tuple[float, float, float]]:
    """Late in a survey, with the simulator stopped so that its cycles are not timed too."""
    file, gears = work / "lanes.yaml", work / "gears.json"
    scenario = Scenario.load(file)
    gear = GearSchema.load("two_stage", [("simulation.duration", 10.0 * work.scale)])
    gears.write_text(gear.model_dump_json(exclude_none=True))
    commands = [
        node_command(role, mission=file, real_time_factor=0.0, simulated=True) for role in _ROLES
    ]
    with running([*commands, [sys.executable, __file__]]) as (node, ids):
        statuses: list[Status] = []
        watch = node.create_subscription(Status, "survey/status", statuses.append, LATCHED)
        _until(node, lambda: statuses and statuses[-1].progress > 0.7)
        node.destroy_subscription(watch)
        processes = dict(zip(_ROLES, ids, strict=False))
        os.kill(processes["simulator"], signal.SIGSTOP)
        empty = _time_service(node, Trigger, "empty")
        gain = [Parameter("controller.speed_ki", value=50.0).to_parameter_msg()]
        health = {"name": scenario.mission.vehicle.thruster_names[0], "health": 0.9}
        calls = {
            "`survey/report`": ("recorder", GetSurveyReport, "survey/report", {}),
            "The same, writing the folder": (
                "recorder",
                GetSurveyReport,
                "survey/report",
                {"write": True, "repeats": 2},
            ),
            "`coverage/get`": ("coverage", GetCoverage, "coverage/get", {}),
            "`thrusters/set_health`": (
                "allocator",
                SetThrusterHealth,
                "thrusters/set_health",
                health,
            ),
            "`survey/resume`": ("guidance", Trigger, "survey/resume", {}),
            "Setting a gain": (
                "controller",
                SetParameters,
                "controller/set_parameters",
                {"parameters": gain},
            ),
        }
        times = {
            label: (
                _time_service(node, kind, name, **request),
                empty,
                peak_megabytes(processes[role]),
            )
            for label, (role, kind, name, request) in calls.items()
        }
        ours = _time_service(node, RunGearReport, "gear_report/run", 2, schema=str(gears))
        times["`gear_report/run`"] = ours, empty, peak_megabytes(processes["gear_report"])
        goal = _time_goal(node, scenario)
        times["A `survey` goal, to its route"] = goal, empty, peak_megabytes(processes["guidance"])
    return times


def print_services(workloads: list[Workload]) -> None:
    sizes = [_time_graph(work) for work in workloads]
    scaling_table("Across processes")
    for name in sizes[0]:
        baseline = "an empty service" if name in ("`survey/resume`", "Setting a gain") else ""
        scaling_row(name, baseline, *(size[name] for size in sizes))


if __name__ == "__main__":
    serve_nothing()
