"""A controller to copy: plain rclpy, with gains that suit `box150`.

ros2 launch rov_sim survey.launch.py without:=controller
ros2 run rov_guidance example_controller
"""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from scipy.spatial.transform import Rotation

from rov_common.nodes.loopback import stay_on_loopback
from rov_interfaces.msg import Setpoint

SPEED_KP, SPEED_KI = 600.0, 500.0
DEPTH_KP, DEPTH_KD = 1500.0, 800.0
ANGLE_KP, ANGLE_KD = 150.0, 80.0


class ExampleController(Node):
    """A PID controller that answers each odometry and setpoint with a body wrench, N and N m."""

    def __init__(self) -> None:
        super().__init__("example_controller")
        self._odometry: Odometry | None = None
        self._setpoint: Setpoint | None = None
        self._answer: WrenchStamped | None = None
        self._time, self._surge_integral = math.inf, 0.0
        self._wrenches = self.create_publisher(WrenchStamped, "wrench", 10)
        self.create_subscription(Odometry, "odometry", self._on_odometry, qos_profile_sensor_data)
        self.create_subscription(Setpoint, "setpoint", self._on_setpoint, qos_profile_sensor_data)

    def _on_odometry(self, odometry: Odometry) -> None:
        self._odometry = odometry
        self._reply()

    def _on_setpoint(self, setpoint: Setpoint) -> None:
        self._setpoint = setpoint
        self._reply()

    def _reply(self) -> None:
        # Rule 1: wait for every input of a stamp.
        odometry, setpoint = self._odometry, self._setpoint
        if not (odometry and setpoint and odometry.header.stamp == setpoint.header.stamp):
            return
        # Rule 2: a repeated stamp gets the same answer, and advances no state.
        if not (self._answer and self._answer.header.stamp == odometry.header.stamp):
            self._answer = self._control(odometry, setpoint)
        self._wrenches.publish(self._answer)

    def _control(self, odometry: Odometry, setpoint: Setpoint) -> WrenchStamped:
        # Rule 3: take time from the stamps, and copy the stamp into the answer.
        answer, stamp = WrenchStamped(), odometry.header.stamp
        answer.header.stamp, answer.header.frame_id = stamp, "base_link"
        now = stamp.sec + stamp.nanosec / 1e9
        dt, self._time = max(now - self._time, 0.0), now

        pose, q = odometry.pose.pose, odometry.pose.pose.orientation
        velocity, spin = odometry.twist.twist.linear, odometry.twist.twist.angular
        yaw, pitch, roll = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_euler("ZYX").tolist()
        turn = math.remainder(setpoint.heading - yaw, math.tau)
        surge_error = setpoint.speed * math.cos(turn) - velocity.x
        self._surge_integral = min(max(self._surge_integral + surge_error * dt, -2.0), 2.0)

        force, torque = answer.wrench.force, answer.wrench.torque
        force.x = SPEED_KP * surge_error + SPEED_KI * self._surge_integral
        force.y = SPEED_KP * (setpoint.speed * math.sin(turn) - velocity.y)
        force.z = DEPTH_KP * (setpoint.depth - pose.position.z) - DEPTH_KD * velocity.z
        torque.x = -ANGLE_KP * roll - ANGLE_KD * spin.x
        torque.y = -ANGLE_KP * pitch - ANGLE_KD * spin.y
        torque.z = ANGLE_KP * turn - ANGLE_KD * spin.z
        return answer


def main() -> None:
    """Run the example controller until Ctrl-C."""
    stay_on_loopback()
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ExampleController())
