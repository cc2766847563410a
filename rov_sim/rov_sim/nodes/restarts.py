"""Noticing a node that started afresh under way, after which the run is not the mission's."""

from typing import Any

from rov_common.nodes.base import OdometryFollower

_SOURCES = {
    "odometry": "The source of odometry",
    "setpoint": "Guidance",
    "wrench": "The controller",
    "thrusters/command": "The allocator",
    "coverage/grid": "The coverage node",
}


class RestartMonitor:
    """Finds restarted nodes by their publishers' identities, and so knows users' own nodes too."""

    def __init__(self, recorder: OdometryFollower[Any]) -> None:
        self._node = recorder
        self._known: dict[str, set[bytes]] = {topic: set() for topic in _SOURCES}
        self._found: dict[str, str] = {}

    @property
    def warnings(self) -> list[str]:
        """A sentence for each restart found so far, any of which keeps the run from passing."""
        return list(self._found.values())

    def check(self) -> None:
        """Look for new publishers and for a missed start. Call this regularly."""
        node = self._node
        if node.first_stamp > 0 and "simulator" not in node.without:
            self._note("recorder", f"The recorder missed the first {node.first_stamp / 1e9:.1f} s")
        for topic, known in self._known.items():
            publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
            present = {bytes(each.endpoint_gid) for each in publishers}
            if node.elapsed > 0 and known and present - known:
                when = f"by {node.elapsed:.1f} s"
                self._note(topic, f"{_SOURCES[topic]} was restarted or replaced {when}")
            known |= present

    def _note(self, key: str, cause: str) -> None:
        if key not in self._found:
            self._found[key] = f"{cause}, so this run cannot pass."
            self._node.get_logger().warning(self._found[key])
