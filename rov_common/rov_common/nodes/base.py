"""Base classes for nodes."""

import json
import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from nav_msgs.msg import Odometry
from pydantic import ConfigDict, TypeAdapter, ValidationError
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from rov_common.errors import InputError, suggest
from rov_common.frames import Motion
from rov_common.mission import MissionBase
from rov_common.nodes.messages import has_leapt, is_finite, nanoseconds, read_motion, set_time
from rov_common.nodes.qos import BEST_EFFORT, RELIABLE
from rov_common.nodes.wall_clock import WallClock
from rov_common.roles import FIXED_PARAMETERS_VARIABLE, PACKAGE_OF, parse_roles
from rov_interfaces.msg import Receipt

Settings = TypeVar("Settings", bound=MissionBase)
Value = TypeVar("Value", bool, int, float, str, list[str])

_LENIENT = ConfigDict(coerce_numbers_to_str=True)
_LONGEST_STEP = 0.5  # s that a law is advanced at once, after a gap in the odometry


class BaseNode(Node):
    """A node that `spin` can run. Keyword arguments but `wall_clock` set its ROS parameters."""

    def __init__(self, name: str, wall_clock: WallClock | None = None, **parameters: Any) -> None:
        self.wall_clock = wall_clock or WallClock()
        parameters |= json.loads(os.environ.get(FIXED_PARAMETERS_VARIABLE) or "{}")
        given = [Parameter(key, value=value) for key, value in parameters.items()]
        super().__init__(name, parameter_overrides=given)
        #: Once set, the process that spins this node ends with this status.
        self.exit_status: int | None = None

    def option(self, name: str, default: Value, description: str) -> Value:
        """Declare a read-only parameter, and return its value as the type of `default`."""
        # Typed loosely, as on a command line 320 is an integer and a folder called 2027 is too.
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=True
        )
        given = self.declare_parameter(name, default, descriptor).value
        kind = list[str] if isinstance(default, list) else type(default)
        try:
            value: Value = TypeAdapter(kind, config=_LENIENT).validate_python(given)
        except ValidationError as error:
            raise InputError(f"{name}: {error.errors()[0]['msg']}, not {given!r}") from None
        return value

    @property
    def given_parameters(self) -> dict[str, Parameter]:
        """The parameters from the command line or a file, whether declared or not."""
        return dict(self._parameter_overrides)

    def every(self, seconds: float, callback: Callable[[], None]) -> None:
        """Call `callback` at this interval of wall time, even while simulated time stands still."""
        self.wall_clock.create_timer(self, seconds, callback)

    def close(self) -> None:
        """Finish up. It is called once after spinning stops, while the node can still publish."""


class MissionNode(BaseNode, Generic[Settings]):
    """A node whose `settings` are read from the mission file that its parameters name."""

    def __init__(self, name: str, schema: type[Settings], **parameters: Any) -> None:
        super().__init__(name, **parameters)
        self.lockstep = self.option("lockstep", True, "Wait for every input of each stamp.")
        self.mission_name = self.option("mission", "basic", "A mission file, or an example's name.")
        self.without = parse_roles(
            self.option("without", "", "Nodes that are left out, with commas.")
        )
        if unknown := self.without - PACKAGE_OF.keys():
            role = min(unknown)
            raise InputError(f"without: {role!r} is not a node; {suggest(role, PACKAGE_OF)}")
        overrides = self.option("overrides", [""], "KEY=VALUE changes to the mission.")
        self.settings = schema.load(self.mission_name, [each for each in overrides if each])


class OdometryFollower(MissionNode[Settings]):
    """A node that acts once on each new odometry, and answers a repeated one as before."""

    def __init__(self, name: str, schema: type[Settings], **parameters: Any) -> None:
        super().__init__(name, schema, **parameters)
        #: Nanoseconds of the first and the newest odometry; the newest is negative before any.
        self.first_stamp = self.stamp = -1
        self.create_subscription(Odometry, self.odometry_topic(), self._on_odometry, BEST_EFFORT)

    def odometry_topic(self) -> str:
        """The name of the odometry topic that the node follows."""
        return "odometry"

    def on_motion(self, motion: Motion) -> None:
        """Act on the odometry of `self.stamp`."""
        raise NotImplementedError

    def on_repeat(self) -> None:
        """Send the last answer again, advancing nothing."""
        raise NotImplementedError

    def seconds_since(self, stamp: int) -> float:
        """The time step from `stamp`, ns, to the newest odometry, s; zero if `stamp` < 0."""
        return min(max(self.stamp - stamp, 0) / 1e9, _LONGEST_STEP) if stamp >= 0 else 0.0

    @property
    def elapsed(self) -> float:
        """Time from the first odometry to the newest by their stamps, s, without clock leaps."""
        return (self.stamp - self.first_stamp) / 1e9

    def _on_odometry(self, odometry: Odometry) -> None:
        stamp, motion = nanoseconds(odometry.header.stamp), read_motion(odometry)
        if not self.lockstep and has_leapt(self.stamp, stamp) and is_finite(motion):
            # It takes up the new clock, and the leap does not count as time.
            self.first_stamp, self.stamp = self.first_stamp + stamp - self.stamp, stamp
            self.on_motion(motion)
        elif stamp == self.stamp:
            self.on_repeat()
        elif stamp > self.stamp and is_finite(motion):
            self.first_stamp, self.stamp = stamp if self.stamp < 0 else self.first_stamp, stamp
            self.on_motion(motion)
        else:
            fault = "runs backwards in time" if stamp < self.stamp else "is not finite"
            self.get_logger().warning(f"Ignoring odometry that {fault}.", throttle_duration_sec=5)


class ReceiptPublisher:
    """Tells the simulator in lockstep that a node with no other answer has finished a stamp."""

    def __init__(self, node: MissionNode[Any], role: str) -> None:
        self._message = Receipt(node=role)
        self._publisher = node.create_publisher(Receipt, "lockstep/receipt", RELIABLE)

    def send(self, stamp: int) -> None:
        """Publish the receipt for the odometry of `stamp`, ns."""
        set_time(self._message.stamp, stamp)
        self._publisher.publish(self._message)
