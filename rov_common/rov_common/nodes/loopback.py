"""Choosing DDS's transports: no network unless the user asks, and no shared memory in real time."""

import os
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from rov_common.roles import SHARED_MEMORY_VARIABLE

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_USERS_OWN = (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


def _allows_shared_memory() -> bool:
    return os.environ.get(SHARED_MEMORY_VARIABLE) == "1"


def stay_on_loopback() -> None:
    """Keep this process's DDS on this machine, unless ROV_NETWORK=1. Call before `rclpy.init`."""
    if os.environ.get("ROV_NETWORK") == "1":
        return
    # ROS's setup.bash exports SUBNET by itself, so that is no sign of a wish.
    if os.environ.get(_RANGE, "") in ("", "SUBNET"):
        os.environ[_RANGE] = "LOCALHOST"
    has_own = any(map(os.environ.get, _USERS_OWN)) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    is_fast_dds = get_rmw_implementation_identifier().startswith("rmw_fastrtps")
    if os.environ[_RANGE] == "LOCALHOST" and is_fast_dds and not has_own:
        # For LOCALHOST, rmw_fastrtps adds a transport that listens on every interface, whatever
        # the profile says. For SYSTEM_DEFAULT it adds none.
        name = "loopback_lockstep.xml" if _allows_shared_memory() else "loopback.xml"
        os.environ[_PROFILE] = str(Path(__file__).with_name(name))
        os.environ[_RANGE] = "SYSTEM_DEFAULT"


def avoid_shared_memory() -> None:
    """Have Fast DDS use only UDP on a network, as on loopback. Call before `rclpy.init`."""
    if os.environ.get("ROV_NETWORK") == "1" and not _allows_shared_memory():
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
