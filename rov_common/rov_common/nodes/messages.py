"""Between ROS messages and the laws' records."""

import math
from collections.abc import Sequence

import shapely
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PoseStamped, Quaternion, Vector3, WrenchStamped
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Header

from rov_common.arrays import Array
from rov_common.frames import Motion, QuatWxyz, Wrench
from rov_common.vectors import Vec3

WORLD_FRAME = "map"
BODY_FRAME = "base_link"

#: Nanoseconds after which a setpoint or a command no longer stands, when running free.
STALE_AFTER = 500_000_000
# Nanoseconds to the year 2001. Simulated time never gets this far.
_EARLIEST_REAL_STAMP = 10**18


def nanoseconds(stamp: Time) -> int:
    """A ROS time as whole nanoseconds."""
    return int(stamp.sec * 1_000_000_000 + stamp.nanosec)


def is_late(stamp: int, unix_ns: int) -> bool:
    """Whether a stamp, ns, is a date, and over 0.5 s before the present `unix_ns`."""
    return stamp > _EARLIEST_REAL_STAMP and unix_ns - stamp > STALE_AFTER


def has_leapt(last: int, stamp: int) -> bool:
    """Whether two stamps, ns, are so far apart that their clock must have been reset."""
    return last >= 0 and not -1e9 <= stamp - last <= 10e9


def stamp_at(time_ns: int) -> Time:
    """Whole nanoseconds as a ROS time."""
    seconds, rest = divmod(time_ns, 1_000_000_000)
    return Time(sec=seconds, nanosec=rest)


def set_time(stamp: Time, time_ns: int) -> None:
    """Set a ROS time to whole nanoseconds in place, as making a message costs more than a law."""
    stamp.sec, stamp.nanosec = divmod(time_ns, 1_000_000_000)


def restamp(header: Header, time_ns: int) -> None:
    """Set a header's stamp, ns, in place."""
    set_time(header.stamp, time_ns)


def world_header(time_ns: int) -> Header:
    """A header in the world frame, with a stamp in ns."""
    return Header(stamp=stamp_at(time_ns), frame_id=WORLD_FRAME)


def read_vector(vector: Vector3 | Point) -> Vec3:
    """The x, y and z of a message, in its own unit and frame."""
    return (vector.x, vector.y, vector.z)


def read_quaternion(turn: Quaternion) -> QuatWxyz:
    """A quaternion message as a tuple, scalar first."""
    return (turn.w, turn.x, turn.y, turn.z)


def fill_vector(target: Vector3 | Point, vector: Sequence[float]) -> None:
    """Write three numbers into the x, y and z of a message."""
    target.x, target.y, target.z = vector


def fill_quaternion(target: Quaternion, orientation: QuatWxyz) -> None:
    """Write an orientation, scalar first, into a quaternion message."""
    target.w, target.x, target.y, target.z = orientation


def is_finite(record: Motion | Wrench) -> bool:
    """Whether a motion or a wrench is free of NaN and infinity."""
    return math.isfinite(sum(map(sum, record)))


def read_motion(odometry: Odometry) -> Motion:
    """An odometry's pose in the world frame and twist in the body frame, in SI units."""
    pose, twist = odometry.pose.pose, odometry.twist.twist
    orientation = read_quaternion(pose.orientation)
    return Motion(
        read_vector(pose.position),
        orientation,
        read_vector(twist.linear),
        read_vector(twist.angular),
    )


def fill_motion(odometry: Odometry, motion: Motion) -> None:
    """Write a world pose and a body twist into an odometry, leaving its header alone."""
    pose, twist = odometry.pose.pose, odometry.twist.twist
    fill_vector(pose.position, motion.position)
    fill_quaternion(pose.orientation, motion.orientation)
    fill_vector(twist.linear, motion.velocity)
    fill_vector(twist.angular, motion.spin)


def read_wrench(message: WrenchStamped) -> Wrench:
    """A message's force, N, and torque, N m, in the body frame."""
    return Wrench(read_vector(message.wrench.force), read_vector(message.wrench.torque))


def body_wrench() -> WrenchStamped:
    """A new message of zero wrench in the body frame."""
    return WrenchStamped(header=Header(frame_id=BODY_FRAME))


def fill_wrench(message: WrenchStamped, time_ns: int, wrench: Wrench) -> None:
    """Write a stamp, ns, and a body wrench, N and N m, into a message."""
    restamp(message.header, time_ns)
    fill_vector(message.wrench.force, wrench.force)
    fill_vector(message.wrench.torque, wrench.torque)


def thinned_path(points: Array, time_ns: int, most: int) -> Path:
    """A path through (k, 3) world points, m, cut to at most `most` while keeping its corners."""
    tolerance = 0.002
    while len(points) > most:
        line = shapely.simplify(shapely.linestrings(points), tolerance, preserve_topology=False)
        points = shapely.get_coordinates(line, include_z=True)
        tolerance *= 2
    path = Path(header=world_header(time_ns))
    for point in points.tolist():
        pose = PoseStamped(header=path.header)
        fill_vector(pose.pose.position, point)
        path.poses.append(pose)
    return path
