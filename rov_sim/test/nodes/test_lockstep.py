"""Whatever the driver, the speed or the load, a mission gives one track."""

import json
import signal
import subprocess

import pytest
from geometry_msgs.msg import WrenchStamped
from live_graph import PATIENCE, PERFECT, executable, read_summary, read_track
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose
from rclpy.qos import qos_profile_sensor_data

from rov_common.roles import SURVEY_PACKAGE_OF
from rov_interfaces.msg import Setpoint
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.output.summary import summary_json

pytestmark = [pytest.mark.live, pytest.mark.patient]

TIDE = "tide.rows=[[2027-03-01 00:00Z, 1, 0.1, 0], [2027-03-01 00:20Z, 2, 0.2, 90]]"
SMALL_BATTERY = [
    *(
        "vehicle=bluerov2_heavy",
        "area_width=10",
        "launch=[0,0]",
        "seabed.depth=-3",
        "target_depth=-1",
    ),
    *("battery.capacity_wh=6", "requirements.battery_reserve=0.2", "control_period=0.05"),
]


def assert_same_as_direct(folder, mission, overrides=()):
    direct = fly(Mission.load(mission, overrides))
    assert_allclose(read_track(folder)[:, :9], direct.track[:, :9], rtol=0, atol=1e-6)
    assert read_summary(folder) == json.loads(summary_json(vars(direct.summary)))


def test_basic_in_one_process(tmp_path):
    command = [executable("rov_sim", "rov"), "survey", "--ros", "--out", tmp_path / "run"]
    subprocess.run(command, check=True, timeout=PATIENCE)
    assert_same_as_direct(tmp_path / "run", "basic")


@pytest.mark.parametrize(
    "overrides",
    [
        ["vehicle=bluerov2_heavy", "turn=round"],
        ["timeout_seconds=4.01"],
        ["current.velocity=[0,0,-2]"],
        [
            *("area.boundary=[[0,0],[8,0],[8,3],[5,6],[0,6]]", "launch=[2,2]", "swath_width=6"),
            *("sonar.type=multibeam", "target_altitude=1.5", "seabed={depth: -4, slope_deg: 3}"),
            *("requirements.coverage=1", "control_period=0.05"),
        ],
        [
            "area.boundary=[[0,0],[9,0],[9,8],[0,8],[0,1.2],[8,1.2],[8,1],[0,1]]",
            *("vehicle=bluerov2_heavy", "launch=[2,4]", "swath_width=6", "control_period=0.05"),
            *("target_altitude=1", "seabed={depth: -4, slope_deg: 20}", "cruise_speed=0.4"),
        ],
        ["tether.length=7"],
        [*SMALL_BATTERY],
        [*SMALL_BATTERY, "dives=auto", "dive=2", "battery.capacity_wh=10", "area_height=6", TIDE],
        ["target_altitude=2", TIDE],
        [
            *("vehicle=bluerov2_heavy", "sonar.type=multibeam", "target_altitude=1.5", TIDE),
            *("seabed={depth: -3, slope_deg: 3}", "launch=[-1,0]", "requirements.coverage=1"),
            *("area_height=6", "swath_width=8", "lanes=centred", "seed=7", "control_period=0.04"),
            "current={speed: 0.1, profile: [[0,1],[-5,0.5,20]], gusts: {speed: 0.05}}",
            *("tether.length=40", "battery.capacity_wh=30"),
            "navigation={usbl: {dropout: 0.3}, dvl: {dropout: 0.2}, imu: {dropout: 0.01}}",
            "faults=[{at: 0, thruster: rear_left, health: 0.9, known: true},"
            " {at: 3, until: 6, sensor: dvl}, {at: 8, thruster: front_left, health: 0.7},"
            " {at: 9, until: 20, thruster: lift_rear_left, known: true}]",
        ],
    ],
    ids=[
        "completed",
        "timeout",
        "grounded",
        "sonar and infill",
        "hidden ground",
        "tether",
        "turning for home",
        "second dive",
        "tide",
        "bad day",
    ],
)
def test_a_process_for_each_node_at_full_speed(graph, small_mission, overrides):
    # The one mission that needs every node runs their executables.
    has_all = Mission.load(small_mission, overrides).navigation is not None
    roles = SURVEY_PACKAGE_OF if has_all else PERFECT
    graph.start(
        small_mission, only=roles, fork=not has_all, real_time_factor=0.0, overrides=overrides
    )
    graph.finished_run()
    assert_same_as_direct(graph.out, small_mission, overrides)
    if "requirements.coverage=1" in overrides:
        assert "infill" in (graph.out / "plan.csv").read_text()
    assert set(graph.interrupt().values()) == {0}


def test_real_time_with_a_stall_in_each_node(graph, small_mission):
    overrides = ["timeout_seconds=5"]
    odometry = graph.listen(Odometry, "odometry")
    graph.start(small_mission, real_time_factor=1.0, overrides=overrides, fork=True)
    graph.until(lambda: odometry and odometry[-1].header.stamp.nanosec)
    for process in graph.processes.values():
        process.send_signal(signal.SIGSTOP)
        graph.pause(0.2)
        process.send_signal(signal.SIGCONT)
        graph.pause(0.2)
    graph.finished_run()
    assert_same_as_direct(graph.out, small_mission, overrides)


def test_a_silent_node_is_named_and_the_run_goes_on_when_it_is_back(graph, small_mission):
    odometry = graph.listen(Odometry, "odometry", 1)
    graph.start(small_mission, real_time_factor=4.0, fork=True)

    def complaint_about(role):
        seen = len(graph.log("simulator"))
        graph.processes[role].send_signal(signal.SIGSTOP)
        said = graph.until(lambda: graph.log("simulator")[seen:])
        graph.processes[role].send_signal(signal.SIGCONT)
        graph.pause(0.15)
        return said

    for second, role in enumerate(["guidance", "controller", "allocator", "coverage"], 1):
        graph.until(lambda second=second: odometry and odometry[-1].header.stamp.sec >= 3 * second)
        # A process can be stopped holding a lock of DDS's, and so silence another.
        assert any(f"s for {role} (" in complaint_about(role) for _ in range(3))
    graph.finished_run()
    assert_same_as_direct(graph.out, small_mission)


def test_a_best_effort_controller_of_ones_own_is_heard(graph, small_mission):
    wrenches = graph.node.create_publisher(WrenchStamped, "wrench", qos_profile_sensor_data)

    def push_ahead(setpoint):
        message = WrenchStamped(header=setpoint.header)
        message.wrench.force.x, message.wrench.force.z = 799 * 0.5**2, -412.02
        wrenches.publish(message)

    graph.node.create_subscription(Setpoint, "setpoint", push_ahead, 10)
    overrides = ["timeout_seconds=3", "current.velocity=[0,0,0]"]
    graph.start(
        small_mission, without="controller", real_time_factor=0.0, overrides=overrides, fork=True
    )
    assert graph.finished_run()["outcome"] == "timeout"
    assert read_track(graph.out)[-1, 7] == pytest.approx(0.5, abs=0.01)


def test_an_answer_with_the_wrong_stamp_is_explained(graph, small_mission):
    wrenches = graph.node.create_publisher(WrenchStamped, "wrench", 10)
    graph.node.create_subscription(
        Setpoint, "setpoint", lambda _: wrenches.publish(WrenchStamped()), 10
    )
    graph.start(small_mission, without="controller,recorder,coverage", fork=True)
    assert graph.until(lambda: "controller ('wrench' is stamped 0.00 s" in graph.log("simulator"))
