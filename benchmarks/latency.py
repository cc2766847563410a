"""From odometry to thruster command across processes, against the same nodes doing no work."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import rclpy
from empty_graph import ON_A_VEHICLE, empty_node
from measure import row, table
from nav_msgs.msg import Odometry
from processes import node_command, running, serve
from rclpy.experimental import EventsExecutor
from rclpy.task import Future
from std_srvs.srv import SetBool

from rov_common.nodes.messages import nanoseconds, stamp_at
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_common.roles import VEHICLE_ROLES
from rov_interfaces.msg import ThrusterCommand

# Not 50 Hz, which would keep one chance phase against the nodes' timers for a whole round.
RATE, ROUNDS, SAMPLES, WARM_UP = 47, 3, 600, 50


def serve_nothing(role: str) -> None:
    """One node of the baseline."""
    rclpy.init()
    serve(empty_node(role, ON_A_VEHICLE[role]))


def round_trips(
    node: Any, send: Callable[[], float], kind: Any, topic: str, counts: Callable[[Any], bool]
) -> np.ndarray:
    """Each one's time, in µs. `send` gives the time at which it published."""
    executor, done, trips, sent = EventsExecutor(), Future(), [], [0.0]

    def tick() -> None:
        sent[0] = send()

    def hear(message: Any) -> None:
        now = time.perf_counter()
        if sent[0] and counts(message):
            trips.append(now - sent[0])
            sent[0] = 0.0
        if len(trips) == WARM_UP + SAMPLES and not done.done():
            done.set_result(None)

    node.create_subscription(kind, topic, hear, BEST_EFFORT)
    node.create_timer(1 / RATE, tick)
    executor.add_node(node)
    while not done.done():
        executor.spin_until_future_complete(done, timeout_sec=1.0)
    executor.shutdown()
    return np.array(trips[WARM_UP:]) * 1e6


def time_empty_nodes() -> np.ndarray:
    with running([[sys.executable, __file__, role] for role in ON_A_VEHICLE]) as (node, _):
        publisher, odometry = node.create_publisher(Odometry, "odometry", RELIABLE), Odometry()

        def send() -> float:
            start = time.perf_counter()
            publisher.publish(odometry)
            return start

        return round_trips(node, send, ThrusterCommand, "thrusters/command", lambda _: True)


def time_vehicle() -> np.ndarray:
    """All five nodes of vehicle.launch.py run, armed. Two of them lie on the way."""
    commands = [
        node_command(role, lockstep=False, arming=True) for role in (*VEHICLE_ROLES, "safety")
    ]
    with running(commands) as (node, _):
        publisher, odometry = node.create_publisher(Odometry, "odometry", RELIABLE), Odometry()
        arm, noise, is_moving = (
            node.create_client(SetBool, "arm"),
            np.random.default_rng(0),
            [False],
        )

        def send() -> float:
            if not is_moving[0] and arm.service_is_ready():
                arm.call_async(SetBool.Request(data=True))
            odometry.header.stamp = stamp_at(time.time_ns())
            odometry.pose.pose.position.z = noise.normal(-5.0, 0.01)
            start = time.perf_counter()
            publisher.publish(odometry)
            return start

        def counts(command: ThrusterCommand) -> bool:
            is_moving[0] = any(command.thrust)
            return is_moving[0] and nanoseconds(command.header.stamp) == nanoseconds(
                odometry.header.stamp
            )

        return round_trips(node, send, ThrusterCommand, "thrusters/command", counts)


def main() -> None:
    rounds = [(time_empty_nodes(), time_vehicle()) for _ in range(ROUNDS)]
    empty, ours = (np.percentile(np.hstack(each), [50, 99]) for each in zip(*rounds, strict=True))
    table("Odometry to command", "Ours", "Empty nodes", "× empty")
    for name, our, their in zip(("Median", "99th percentile"), ours, empty, strict=True):
        row(name, f"{our:.0f} µs", f"{their:.0f} µs", f"{our / their:.2f}")


if __name__ == "__main__":
    serve_nothing(sys.argv[1]) if len(sys.argv) > 1 else main()
