"""The baseline for the graph: the same nodes, topics, message types and QoS, doing no work.

Each callback does nothing, or publishes a message that was made beforehand.
"""

import time
from collections.abc import Callable
from typing import Any

import rclpy
from geometry_msgs.msg import (
    PoseWithCovarianceStamped,
    TransformStamped,
    TwistWithCovarianceStamped,
    WrenchStamped,
)
from nav_msgs.msg import Odometry
from rclpy.experimental import EventsExecutor
from rclpy.task import Future
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, FluidPressure, Imu, Range
from tf2_msgs.msg import TFMessage

from rov_common import load_vehicle
from rov_common.nodes.loopback import stay_on_loopback
from rov_common.nodes.messages import BODY_FRAME, body_wrench, world_header
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_interfaces.msg import (
    Receipt,
    SensorTick,
    Setpoint,
    TetherState,
    ThrusterCommand,
    ThrusterState,
)

_EIGHT, _WORLD, _BODY = [0.0] * 8, world_header(0), body_wrench().header
MESSAGES = {
    "odometry": Odometry(header=_WORLD, child_frame_id=BODY_FRAME),
    "odometry/truth": Odometry(header=_WORLD, child_frame_id=BODY_FRAME),
    "setpoint": Setpoint(header=_WORLD),
    "wrench": WrenchStamped(header=_BODY),
    "wrench/achieved": WrenchStamped(header=_BODY),
    "thrusters/command": ThrusterCommand(
        header=_BODY,
        names=load_vehicle("box150").thruster_names,
        **{"thrust": _EIGHT, "pwm": [1500] * 8, "rpm": _EIGHT, "power": _EIGHT},
    ),
    "thrusters/state": ThrusterState(header=_BODY, thrust=_EIGHT),
    "lockstep/receipt": Receipt(node="coverage"),
    "/clock": Clock(),
    "/tf": TFMessage(transforms=[TransformStamped()]),
    "tether": TetherState(),
    "battery": BatteryState(),
    "altitude": Range(),
    "sensors/imu": Imu(),
    "sensors/pressure": FluidPressure(),
    "sensors/compass": Imu(),
    "sensors/dvl": TwistWithCovarianceStamped(),
    "sensors/altitude": Range(),
    "sensors/usbl": PoseWithCovarianceStamped(),
    "sensors/tick": SensorTick(sensors=["imu"]),
}

#: For each topic that a node hears, those on which it answers.
Wiring = dict[str, list[str]]
_GUIDANCE: Wiring = {"odometry": ["setpoint"]}
_ALLOCATOR: Wiring = {"wrench": ["thrusters/command", "wrench/achieved"]}
_LOCKSTEP: dict[str, Wiring] = {
    "guidance": _GUIDANCE,
    "controller": {"odometry": [], "wrench/achieved": [], "setpoint": ["wrench"]},
    "allocator": _ALLOCATOR,
    "coverage": {"odometry": ["lockstep/receipt"]},
    "recorder": {"thrusters/state": [], "odometry": ["lockstep/receipt"]},
}
ON_A_VEHICLE: dict[str, Wiring] = {
    "guidance": _GUIDANCE,
    "controller": {"odometry": ["wrench"], "wrench/achieved": [], "setpoint": []},
    "allocator": _ALLOCATOR,
    "coverage": {"odometry": []},
    "safety": {"odometry": []},
}
# Control cycles between the simulator's messages on each topic, at the default rates.
_PLAIN = {"thrusters/state": 1, "odometry": 1}
_RECORDED = {"thrusters/state": 1, "tether": 1, "battery": 1, "odometry/truth": 1}
_SENSED = {"pressure": 5, "compass": 5, "usbl": 50, "dvl": 10, "altitude": 10, "imu": 1, "tick": 1}
_DISPLAYED, _DISPLAY_INTERVAL = ("/clock", "/tf"), 0.008  # wall seconds, as the simulator has it
_ANSWERS = 3  # a command and two receipts


def _sender(node: Any, topic: str) -> Callable[[], None]:
    publisher, message = (
        node.create_publisher(type(MESSAGES[topic]), topic, RELIABLE),
        MESSAGES[topic],
    )
    return lambda: publisher.publish(message)


def empty_node(name: str, wiring: Wiring) -> Any:
    node = rclpy.create_node(name)
    for topic, answers in wiring.items():
        senders = [_sender(node, each) for each in answers]

        def answer(_: Any, senders: list[Callable[[], None]] = senders) -> None:
            for send in senders:
                send()

        node.create_subscription(type(MESSAGES[topic]), topic, answer, BEST_EFFORT)
    return node


def time_empty_cycle(has_sensors: bool, cycles: int = 5000, warm_up: int = 200) -> float:
    """Seconds for one lockstep cycle in one process. With sensors come a tether and a battery."""
    roles, intervals = dict(_LOCKSTEP), _PLAIN
    if has_sensors:
        sensed = {f"sensors/{name}": interval for name, interval in _SENSED.items()}
        roles["estimator"] = {topic: [] for topic in sensed}
        roles["estimator"]["sensors/tick"] = ["altitude", "odometry"]
        roles["recorder"] = {topic: [] for topic in _RECORDED} | roles["recorder"]
        intervals = _RECORDED | sensed
    stay_on_loopback()
    rclpy.init(args=["--ros-args", "-r", "__ns:=/empty_graph"])
    simulator, executor, done = rclpy.create_node("simulator"), EventsExecutor(), Future()
    senders = [(interval, _sender(simulator, topic)) for topic, interval in intervals.items()]
    starts: list[float] = []
    awaited = [0]

    def step() -> None:
        starts.append(time.perf_counter())
        awaited[0] = _ANSWERS
        if len(starts) > warm_up + cycles:
            done.set_result(None)
            return
        for interval, send in senders:
            if len(starts) % interval == 0:
                send()

    def on_answer(_: Any) -> None:
        awaited[0] -= 1
        if not awaited[0]:
            step()

    for topic in ("thrusters/command", "lockstep/receipt"):
        simulator.create_subscription(type(MESSAGES[topic]), topic, on_answer, BEST_EFFORT)
    for topic in _DISPLAYED:
        simulator.create_timer(_DISPLAY_INTERVAL, _sender(simulator, topic))
    nodes = [simulator, *(empty_node(name, wiring) for name, wiring in roles.items())]
    for node in nodes:
        executor.add_node(node)
    time.sleep(1.0)  # for discovery, as nothing here sends a lost message again
    step()
    while not done.done():
        executor.spin_until_future_complete(done, timeout_sec=1.0)
    executor.shutdown()
    for node in nodes:
        node.destroy_node()
    rclpy.shutdown()
    return (starts[-1] - starts[warm_up]) / cycles
