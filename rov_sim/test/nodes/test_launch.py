# ruff: noqa: E402
import pytest

launch_pytest = pytest.importorskip(
    "launch_pytest", reason="ROS's launcher is absent: the ROS wheels do not include it"
)

import os
import signal
import subprocess
from dataclasses import asdict
from pathlib import Path

import yaml
from ament_index_python import get_package_share_path
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessStart
from live_graph import PATIENCE, read_summary
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import SetBool

from rov_interfaces.srv import GetSurveyReport, RunGearReport
from rov_sim.direct import fly
from rov_sim.mission import Mission

pytestmark = pytest.mark.live


def survey(graph, **arguments):
    arguments = {"namespace": graph.namespace, "out": graph.out, **arguments}
    file = get_package_share_path("rov_sim") / "launch" / "survey.launch.py"
    pairs = [(name, str(value)) for name, value in arguments.items()]
    include = IncludeLaunchDescription(str(file), launch_arguments=pairs)
    return LaunchDescription([include, launch_pytest.actions.ReadyToTest()])


def ros2_launch(*arguments):
    command = [
        "timeout",
        "-sINT",
        str(PATIENCE),
        "ros2",
        "launch",
        "rov_sim",
        "survey.launch.py",
        *arguments,
    ]
    return subprocess.run(command, capture_output=True, text=True)


@launch_pytest.fixture
def default_survey(graph):
    return survey(graph, gear_out=graph.folder / "gears")


@launch_pytest.fixture
def free_plant(graph):
    return survey(graph, lockstep="false", without="guidance,controller,recorder,gear_report")


@launch_pytest.fixture
def survey_whose_gear_node_dies(graph):
    def kill(event, _):
        if event.process_name.startswith("gear_report"):
            os.kill(event.pid, signal.SIGKILL)

    killer = RegisterEventHandler(OnProcessStart(on_start=kill))
    return LaunchDescription([killer, *survey(graph, exit_when_done="true").entities])


@pytest.mark.launch(fixture=survey_whose_gear_node_dies)
def test_the_survey_outlives_the_gear_node(graph):
    odometry = graph.listen(Odometry, "odometry", 1)
    graph.until(lambda: odometry and odometry[-1].header.stamp.sec >= 2)
    assert ("gear_report", graph.namespace) not in graph.node.get_node_names_and_namespaces()
    assert graph.call(GetSurveyReport, "survey/report").outcome == "running"


@pytest.mark.launch(fixture=default_survey)
def test_by_default_every_node_runs_and_shutdown_leaves_the_run_folder(graph):
    odometry = graph.listen(Odometry, "odometry", 1)
    graph.until(lambda: odometry and odometry[-1].header.stamp.sec >= 2)
    nodes = {"simulator", "guidance", "controller", "allocator", "coverage", "recorder"}
    graph.until(lambda: nodes <= set(graph.node.get_node_names()))
    assert graph.call(GetSurveyReport, "survey/report").planned_distance_m == 136
    gears = graph.call(RunGearReport, "gear_report/run")
    assert (gears.verdict, Path(gears.folder).parent) == ("ok", graph.folder / "gears")
    yield
    assert read_summary(graph.out)["outcome"] == "cancelled"


@pytest.mark.launch(fixture=free_plant)
def test_without_leaves_nodes_out_and_time_runs_free(graph):
    odometry = graph.listen(Odometry, "odometry", 1)
    graph.until(lambda: odometry and odometry[-1].header.stamp.sec >= 2)
    assert odometry[-1].pose.pose.position.z > -4.5  # unpowered, it floats up
    found = graph.node.get_node_names_and_namespaces()
    ours = {name for name, namespace in found if namespace == graph.namespace}
    assert not ours & {"guidance", "controller", "recorder", "gear_report"}


def test_exit_when_done_gives_the_direct_loops_result(small_mission):
    done = ros2_launch(
        f"mission:={small_mission}", "out:=2027", "real_time_factor:=0", "exit_when_done:=true"
    )
    assert done.returncode == 0, done.stdout
    direct = fly(Mission.load(small_mission)).summary
    assert read_summary("2027") == {"format": 1, **asdict(direct)}


@pytest.mark.parametrize("without", ["coverage", "recorder"])
def test_a_failed_survey_fails_the_launch(small_mission, without):
    small_mission.write_text(small_mission.read_text() + "timeout_seconds: 1\n")
    done = ros2_launch(f"mission:={small_mission}", "exit_when_done:=true", f"without:={without}")
    assert done.returncode == 1
    assert "Traceback" not in done.stdout + done.stderr


def test_a_killed_node_ends_the_launch_by_name(graph):
    command = ["ros2", "launch", "rov_sim", "survey.launch.py", f"namespace:={graph.namespace}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as launcher:
        started = next(line for line in launcher.stdout if "[guidance-" in line)
        os.kill(int(started.rpartition("[")[2].strip("]\n")), signal.SIGKILL)
        assert "was killed by signal 9" in launcher.communicate(timeout=PATIENCE)[0]
    assert launcher.returncode == 1


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("mission:=basik", "did you mean 'basic'"),
        ("without:=pilot", "'pilot' is not one of"),
        ("real_time_factor:=fast", "real_time_factor: should be"),
        ("lockstep:=maybe", "lockstep: should be true or false"),
    ],
)
def test_a_bad_argument_starts_nothing(argument, cause):
    done = ros2_launch(argument)
    assert done.returncode == 1
    assert cause in done.stdout
    assert "process started" not in done.stdout


@launch_pytest.fixture
def dry_run(graph):
    file = get_package_share_path("rov_guidance") / "launch" / "vehicle.launch.py"
    pairs = [("mission", "basic"), ("namespace", graph.namespace), ("without", "")]
    vehicle = IncludeLaunchDescription(str(file), launch_arguments=pairs)
    left_out = "guidance,controller,allocator,coverage,gear_report"
    return LaunchDescription([vehicle, *survey(graph, lockstep="false", without=left_out).entities])


@pytest.mark.launch(fixture=dry_run)
def test_the_vehicles_launch_file_moves_only_once_armed(graph):
    odometry = graph.listen(Odometry, "odometry", 1)
    graph.until(lambda: odometry and odometry[-1].header.stamp.sec >= 3)
    assert abs(odometry[-1].pose.pose.position.x) < 0.01
    graph.until(lambda: graph.call(SetBool, "arm", data=True).success)
    graph.until(lambda: odometry[-1].pose.pose.position.x > 1)


def test_a_mission_with_navigation_gets_an_estimator(graph, small_mission):
    small_mission.write_text(small_mission.read_text() + "navigation: {usbl: {}}\n")
    arguments = f"mission:={small_mission}", f"namespace:={graph.namespace}", f"out:={graph.out}"
    launched = ros2_launch(*arguments, "exit_when_done:=true", "real_time_factor:=0")
    assert launched.returncode == 0, launched.stdout
    expected = fly(Mission.load(small_mission)).summary.position_error_peak_m
    assert read_summary(graph.out)["position_error_peak_m"] == expected > 0


def allocators(graph, *names):
    values = graph.call(GetParameters, "allocator/get_parameters", names=names).values
    return [each.bool_value for each in values]


@launch_pytest.fixture(params=[("", "false"), ("simulator", "false"), ("simulator", "true")])
def allocator_with_and_without_a_simulator(graph, request):
    left_out, simulated = request.param
    graph.has_simulator = not left_out or simulated == "true"
    without = f"{left_out},guidance,controller,coverage,recorder,gear_report"
    return survey(graph, without=without, simulated=simulated)


@pytest.mark.launch(fixture=allocator_with_and_without_a_simulator)
def test_the_allocator_is_told_whether_it_is_simulated(graph):
    assert allocators(graph, "simulated") == [graph.has_simulator]


@launch_pytest.fixture
def vehicle_given_a_simulations_dump(graph):
    dump = {"simulated": True, "lockstep": True, "arming": False}
    sections = ("/**", f"{graph.namespace}/allocator")
    file = graph.folder / "dump.yaml"
    file.write_text(
        yaml.dump({each: {"ros__parameters": dict(dump)} for each in sections}, sort_keys=False)
    )
    pairs = {"mission": "basic", "namespace": graph.namespace, "params_file": str(file)}
    pairs["without"] = "guidance,controller,coverage"
    launch = get_package_share_path("rov_guidance") / "launch" / "vehicle.launch.py"
    vehicle = IncludeLaunchDescription(str(launch), launch_arguments=pairs.items())
    return LaunchDescription([vehicle, launch_pytest.actions.ReadyToTest()])


@pytest.mark.launch(fixture=vehicle_given_a_simulations_dump)
def test_a_dump_from_a_simulation_cannot_make_a_vehicle_simulated(graph):
    assert allocators(graph, "simulated", "lockstep", "arming") == [False, False, True]
