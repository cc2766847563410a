"""Mission keys that are also ROS parameters, and can be changed while the vehicle flies."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    ParameterDescriptor,
    ParameterEvent,
    SetParametersResult,
)
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile

from rov_common.errors import InputError, suggest
from rov_common.io.schema import Schema
from rov_common.nodes.base import OdometryFollower
from rov_common.nodes.messages import stamp_at

Section = TypeVar("Section", bound=Schema)

#: Every value at the start, and then each change, kept for a recorder that joins late.
TOPIC = "tuning"
HISTORY = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)

_HEADROOM = 20  # times the starting value: the far end of a slider


def _as_floats(parameters: list[Parameter]) -> list[Parameter]:
    """On a command line, 320 is an integer."""
    return [
        Parameter(each.name, value=float(each.value)) if type(each.value) is int else each
        for each in parameters
    ]


class TunableParameters(Generic[Section]):
    """Declares a mission section's numbers as ROS parameters, and keeps them in `values`.

    `values` starts as the mission's, except where a parameter gives another. `on_change` is called
    after each change.
    """

    def __init__(
        self,
        node: OdometryFollower[Any],
        prefix: str,
        values: Section,
        on_change: Callable[[], None],
    ) -> None:
        self._node, self._prefix, self._on_change = node, prefix, on_change
        self._names = [prefix + key for key, _ in values]
        given = node.given_parameters
        # ROS passes over a parameter that no one declares, which would hide a typo.
        for name in given.keys() - self._names:
            if prefix and name.startswith(prefix):
                raise InputError(f"{name}: unknown parameter; {suggest(name, self._names)}")
        self.values = values
        self.values = self._changed_by(list(given.values()))

        for (key, value), name in zip(self.values, self._names, strict=True):
            top = max(_HEADROOM * getattr(values, key) or 100.0, 2 * value)
            descriptor = ParameterDescriptor(
                description=type(values).model_fields[key].description,
                floating_point_range=[FloatingPointRange(from_value=0.0, to_value=top)],
            )
            node.declare_parameter(name, value, descriptor, ignore_override=True)
        self._events = node.create_publisher(ParameterEvent, TOPIC, HISTORY)
        in_use = [each.to_parameter_msg() for each in node.get_parameters(self._names)]
        self._events.publish(ParameterEvent(new_parameters=in_use))
        node.add_pre_set_parameters_callback(_as_floats)
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._apply)

    def _changed_by(self, parameters: list[Parameter]) -> Section:
        ours = (each for each in parameters if each.name in self._names)
        changes = {each.name.removeprefix(self._prefix): each.value for each in ours}
        for key in changes:
            if changes[key] is None:  # a section would take this to mean "derive it"
                raise InputError(f"parameter: {key}: should be a number")
        return self.values.parse({**self.values.model_dump(), **changes}, "parameter")

    def _check(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self._changed_by(parameters)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, parameters: list[Parameter]) -> None:
        if (values := self._changed_by(parameters)).model_dump() != self.values.model_dump():
            self.values = values
            self._on_change()
            changed = [each.to_parameter_msg() for each in parameters if each.name in self._names]
            stamp = stamp_at(max(self._node.stamp, 0))
            self._events.publish(ParameterEvent(stamp=stamp, changed_parameters=changed))
