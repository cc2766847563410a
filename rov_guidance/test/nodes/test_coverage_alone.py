import numpy as np
import pytest
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2, PointField

from rov_interfaces.srv import GetCoverage

pytestmark = [pytest.mark.live, pytest.mark.patient]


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
    odometry.pose.pose.position.x, odometry.pose.pose.position.y = 10.25, 8.0  # over cell centres

    def ping_and_ask():
        odometry.header.stamp = cloud.header.stamp = graph.node.get_clock().now().to_msg()
        clouds.publish(cloud)
        odometries.publish(odometry)
        return graph.call(GetCoverage, "coverage/get").coverage

    assert graph.until(ping_and_ask) == 8 / (80 * 32)
