"""What the nodes offer to rviz, to other nodes and to people."""

import numpy as np
import pytest
import yaml
from ament_index_python import get_package_share_path
from builtin_interfaces.msg import Time
from geometry_msgs.msg import WrenchStamped
from live_graph import read_summary, read_track
from nav_msgs.msg import OccupancyGrid, Path
from rcl_interfaces.srv import GetParameters
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from rov_common.nodes.qos import LATCHED
from rov_interfaces.srv import GetCoverage, GetSurveyReport
from rov_sim.direct import fly
from rov_sim.mission import Mission

pytestmark = [pytest.mark.live, pytest.mark.patient]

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


def test_rviz_joining_five_seconds_late_gets_every_display(graph):
    config = (get_package_share_path("rov_sim") / "config" / "survey.rviz").read_text()
    manager = yaml.safe_load(config)["Visualization Manager"]
    graph.start("basic", fork=True)
    graph.wait_for_time(5)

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
    graph.wait_for_time(3)
    glance = graph.call(GetSurveyReport, "survey/report")
    assert (glance.success, glance.outcome, glance.folder) == (True, "running", "")
    assert 0 < glance.coverage < 1
    assert not (graph.out / "summary.json").exists()

    written = graph.call(GetSurveyReport, "survey/report", write=True)
    assert written.folder == str(graph.out)
    assert read_summary(graph.out)["duration_s"] == written.duration_s >= glance.duration_s

    gains = graph.call(GetParameters, "controller/get_parameters", names=["controller.speed_kp"])
    assert gains.values[0].double_value == 400

    graph.wait_for_time(written.duration_s + 1)
    assert set(graph.interrupt().values()) == {0}
    assert not any("Traceback" in graph.log(role) for role in graph.processes)
    assert read_summary(graph.out)["outcome"] == "cancelled"
    assert Mission.load(graph.out / "mission.yaml").controller.speed_kp == 400
    assert read_track(graph.out)[-1, 0] > written.duration_s


def test_the_coverage_service_gives_the_full_grid_once_it_has_reached_the_stamp(graph):
    overrides = ["area_width=1100", "timeout_seconds=4"]
    published = graph.listen(OccupancyGrid, "coverage/grid", LATCHED)
    graph.start("basic", real_time_factor=0.0, overrides=overrides, fork=True)
    graph.finished_run()
    expected = fly(Mission.load("basic", overrides))
    answer = graph.call(GetCoverage, "coverage/get", stamp=Time(sec=4))
    assert answer.coverage == expected.summary.coverage
    assert np.array_equal(answer.grid.data, expected.ground.map.values.ravel())
    assert (answer.grid.info.width, published[0].info.width) == (2200, 1100)
    assert not graph.call(GetCoverage, "coverage/get", stamp=Time(sec=5)).success
