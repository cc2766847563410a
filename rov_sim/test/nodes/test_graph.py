"""What the nodes offer to rviz, to other nodes and to people."""

import numpy as np
import pytest
import yaml
from ament_index_python import get_package_share_path
from builtin_interfaces.msg import Time
from geometry_msgs.msg import WrenchStamped
from live_graph import read_summary, read_track
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from numpy.testing import assert_allclose
from rcl_interfaces.srv import GetParameters
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2, PointField
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from rov_common.nodes.messages import nanoseconds, thinned_path
from rov_common.nodes.qos import LATCHED
from rov_interfaces.msg import Status, ThrusterCommand, ThrusterState
from rov_interfaces.srv import GetCoverage, GetSurveyReport
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.scenario import Scenario

pytestmark = pytest.mark.live

DISPLAYED = {
    "MarkerArray": MarkerArray,
    "Path": Path,
    "Map": OccupancyGrid,
    "Wrench": WrenchStamped,
}


def qos_of(topic):
    def policy(kind, key):
        return kind[topic[f"{key} Policy"].upper().replace(" ", "_")]

    return QoSProfile(
        depth=topic["Depth"],
        history=policy(HistoryPolicy, "History"),
        reliability=policy(ReliabilityPolicy, "Reliability"),
        durability=policy(DurabilityPolicy, "Durability"),
    )


def wait_for_time(graph, seconds):
    odometry = graph.listen(Odometry, "odometry", 1)
    graph.until(lambda: odometry and odometry[-1].header.stamp.sec >= seconds)


def test_rviz_joining_five_seconds_late_gets_every_display(graph):
    config = (get_package_share_path("rov_sim") / "config" / "survey.rviz").read_text()
    manager = yaml.safe_load(config)["Visualization Manager"]
    graph.start("basic")
    wait_for_time(graph, 5)

    heard = {}
    for display in manager["Displays"]:
        kind, topic = DISPLAYED[display["Class"].split("/")[1]], display["Topic"]
        heard[topic["Value"]] = graph.listen(kind, topic["Value"], qos_of(topic))
    transforms, clock = graph.listen(TFMessage, "/tf"), graph.listen(Clock, "/clock")
    graph.until(lambda: all(heard.values()) and transforms and clock)

    assert heard.keys() == {"markers", "plan", "track", "coverage/grid", "wrench"}
    (transform,) = transforms[0].transforms
    frames = {transform.header.frame_id, transform.child_frame_id}
    assert frames == {manager["Global Options"]["Fixed Frame"], "base_link"}
    shown = [*heard.pop("markers")[0].markers, *(messages[0] for messages in heard.values())]
    assert {each.header.frame_id for each in shown} == frames
    assert len(heard["plan"][0].poses) == 6
    assert heard["track"][0].poses[-1].pose.position.x > 1
    grid = heard["coverage/grid"][0]
    assert (grid.info.width, grid.info.height, set(grid.data)) == (80, 32, {0, 100})
    assert clock[0].clock.sec >= 5


def test_the_report_service_gives_the_run_so_far_and_ctrl_c_keeps_it(graph):
    graph.start("basic", real_time_factor=5.0, **{"controller.speed_kp": 400})
    wait_for_time(graph, 3)
    glance = graph.call(GetSurveyReport, "survey/report")
    assert (glance.success, glance.outcome, glance.folder) == (True, "running", "")
    assert 0 < glance.coverage < 1
    assert not (graph.out / "summary.json").exists()

    written = graph.call(GetSurveyReport, "survey/report", write=True)
    assert written.folder == str(graph.out)
    assert read_summary(graph.out)["duration_s"] == written.duration_s >= glance.duration_s

    gains = graph.call(GetParameters, "controller/get_parameters", names=["controller.speed_kp"])
    assert gains.values[0].double_value == 400

    wait_for_time(graph, written.duration_s + 1)
    assert set(graph.interrupt().values()) == {0}
    assert not any("Traceback" in graph.log(role) for role in graph.processes)
    assert read_summary(graph.out)["outcome"] == "cancelled"
    assert Mission.load(graph.out / "mission.yaml").controller.speed_kp == 400
    assert read_track(graph.out)[-1, 0] > written.duration_s


def test_the_coverage_service_gives_the_full_grid_once_it_has_reached_the_stamp(graph):
    overrides = ["area_width=1100", "timeout_seconds=4"]
    published = graph.listen(OccupancyGrid, "coverage/grid", LATCHED)
    graph.start("basic", real_time_factor=0.0, overrides=overrides)
    graph.finished_run()
    expected = fly(Mission.load("basic", overrides))
    answer = graph.call(GetCoverage, "coverage/get", stamp=Time(sec=4))
    assert answer.coverage == expected.summary.coverage
    assert np.array_equal(answer.grid.data, expected.ground.map.values.ravel())
    assert (answer.grid.info.width, published[0].info.width) == (2200, 1100)
    assert not graph.call(GetCoverage, "coverage/get", stamp=Time(sec=5)).success


def test_coverage_works_from_a_vehicles_own_soundings(graph):
    odometries = graph.node.create_publisher(Odometry, "odometry", 10)
    clouds = graph.node.create_publisher(PointCloud2, "sonar/soundings", 10)
    graph.start("basic", only=["coverage"], lockstep=False, overrides=["sonar.type=multibeam"])
    graph.until(lambda: odometries.get_subscription_count() and clouds.get_subscription_count())

    fields = [
        PointField(name=name, offset=8 * i, datatype=PointField.FLOAT64, count=1)
        for i, name in enumerate(["intensity", *"xyz"])
    ]
    points = np.array([[9.0, 0, left, -3] for left in np.linspace(-2, 2, 9)])
    cloud = PointCloud2(height=1, width=9, point_step=32, fields=fields, data=points.tobytes())
    odometry = Odometry()
    odometry.pose.pose.position.x, odometry.pose.pose.position.y = 10.1, 8.0
    while not (coverage := graph.call(GetCoverage, "coverage/get").coverage):
        odometry.header.stamp = cloud.header.stamp = graph.node.get_clock().now().to_msg()
        clouds.publish(cloud)
        odometries.publish(odometry)
    assert coverage == 8 / (80 * 32)


def test_running_free_completes_and_then_holds_station(graph, small_mission):
    statuses = graph.listen(Status, "survey/status", LATCHED)
    graph.start(small_mission, lockstep=False)
    summary = graph.finished_run()
    assert (summary["outcome"], summary["coverage"]) == ("completed", 1)
    assert summary["cross_track_peak_m"] < 0.3
    assert (statuses[-1].outcome, statuses[-1].progress) == (Status.COMPLETED, pytest.approx(1))

    odometry = graph.listen(Odometry, "odometry", 1)
    wait_for_time(graph, summary["duration_s"] + 3)
    position = odometry[-1].pose.pose.position
    end = Scenario.load(small_mission).plan.outbound.points[-1]
    assert_allclose([position.x, position.y, position.z], [*end, -5], atol=0.1)


def test_running_free_an_outcome_from_elsewhere_stops_the_thrusters(graph):
    states = graph.listen(ThrusterState, "thrusters/state", 1)
    graph.start("basic", lockstep=False, without="coverage")
    wait_for_time(graph, 1)
    statuses = graph.node.create_publisher(Status, "survey/status", LATCHED)
    statuses.publish(Status(outcome=Status.CANCELLED, message="The skipper said so."))
    assert graph.finished_run()["message"] == "The skipper said so."
    assert graph.until(lambda: np.abs(states[-1].thrust).max() < 1e-3)


def test_running_free_takes_the_newest_command_until_it_is_stale(graph):
    commands = graph.node.create_publisher(ThrusterCommand, "thrusters/command", 10)
    states = graph.listen(ThrusterState, "thrusters/state")
    graph.start("basic", without="guidance,controller,allocator,coverage,recorder", lockstep=False)
    graph.until(lambda: states and commands.get_subscription_count())

    names = Mission.load().vehicle.thruster_names[::-1]
    while not states[-1].thrust[7]:
        commands.publish(ThrusterCommand(names=names, thrust=[50.0] + [0.0] * 7))
        graph.pause(0.2)
    graph.until(lambda: states[-1].thrust[7] < 1e-3)
    peak = max(states, key=lambda state: state.thrust[7])
    start = next(state for state in states if state.thrust[7])
    assert nanoseconds(peak.header.stamp) - nanoseconds(start.header.stamp) in range(
        460_000_000, 750_000_000
    )
    assert_allclose(peak.thrust, [0] * 7 + [50], atol=0.5)

    commands.publish(ThrusterCommand(thrust=[1.0]))
    assert graph.until(lambda: "needs one thrust for each" in graph.log("simulator"))


def test_a_node_alone_refuses_a_bad_mission_in_one_line(graph):
    graph.start("basic", only=["allocator"], overrides=["vehicel=box150"])
    assert graph.processes["allocator"].wait(60) == 2
    (line,) = graph.log("allocator").splitlines()
    assert "did you mean 'vehicle'" in line


def test_a_misspelt_gain_parameter_is_refused(graph):
    graph.start("basic", only=["controller"], **{"controller.speed_kpp": 320.0})
    assert graph.processes["controller"].wait(60) == 2
    assert "did you mean 'controller.speed_kp'" in graph.log("controller")


def test_a_thinned_path_keeps_its_corners():
    points = np.vstack(
        [np.linspace([0, 0, -5], [9, 0, -5], 999), np.linspace([9, 1, -5], [0, 1, -5], 999)]
    )
    poses = thinned_path(points, 0, most=10).poses
    corners = [(each.pose.position.x, each.pose.position.y, each.pose.position.z) for each in poses]
    assert corners == [(0, 0, -5), (9, 0, -5), (9, 1, -5), (0, 1, -5)]
