"""Marking each ping at the pose of its own stamp, however pings and odometry arrive."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rov_common.frames import AT_REST, Motion, spin_between, turned
from rov_common.nodes.messages import has_leapt, is_finite
from rov_common.vectors import Vec3, blend
from rov_guidance.coverage.grid import Grid, in_cells
from rov_guidance.coverage.ping import Soundings
from rov_guidance.coverage.sweep import NO_SOUNDINGS, Sweep, cover, finish
from rov_guidance.safety import is_position_leap

_LONGEST_GAP = 1.0  # s between two odometries, beyond which the track between them is unknown
_HISTORY = 10.0  # s of odometry that is kept for late pings
_LONGEST_WAIT = 3.0  # wall seconds that a ping is kept for late odometry
_MOST_POSES, _MOST_WAITING = 10_000, 1000
_NEVER_REACHED = "the odometry has stopped, or is on another clock"


class _Pose(NamedTuple):
    stamp: int  # ns
    motion: Motion
    distance: float  # m flown, horizontally
    follows_gap: bool


class _Ping(NamedTuple):
    stamp: int  # ns
    soundings: Soundings
    arrived_at: float  # wall seconds


def motion_between(start: Motion, end: Motion, share: float) -> Motion:
    """The motion `share` of the way from `start` to `end`, turning the short way round."""
    turn = spin_between(start.orientation, end.orientation, 1.0)
    return Motion(
        blend(start.position, end.position, share),
        turned(start.orientation, turn, share),
        blend(start.velocity, end.velocity, share),
        blend(start.spin, end.spin, share),
    )


class PingPlacer:
    """Marks pings on one grid, each between the two odometries on either side of its stamp.

    Stamps are in ns, and each `now` is a monotonic wall time, s. `on_drop` is told why a ping
    cannot be placed. `placed` counts those that have been.
    """

    def __init__(self, grid: Grid, on_drop: Callable[[str], None]) -> None:
        self._grid, self._on_drop = grid, on_drop
        self._poses: deque[_Pose] = deque(maxlen=_MOST_POSES)
        self._waiting: deque[_Ping] = deque()
        self._heard_at = self._leapt_at = -math.inf
        self._stamp_before_leap = self._furthest_stretch = self.placed = 0
        # These compile now, not during the first cycle.
        scratch = grid._replace(passes=grid.passes[:0], last_seen=grid.last_seen[:0])
        finish(
            scratch, cover(scratch, Sweep(), motion_between(AT_REST, AT_REST, 0.5), NO_SOUNDINGS)
        )
        in_cells(grid, AT_REST.position)

    def add_odometry(self, stamp: int, motion: Motion, now: float, sweep: Sweep) -> Sweep:
        """Mark the pings that were waiting for this odometry.

        It returns the grid's `sweep`, broken off after a gap so that the disc does not cross it.
        """
        poses = self._poses
        last = poses[-1] if poses else _Pose(-1, motion, 0.0, True)
        is_new_clock = has_leapt(last.stamp, stamp)
        if not is_finite(motion) or (stamp <= last.stamp and not is_new_clock):
            return sweep
        if is_new_clock:
            poses.clear()
            self._leapt_at, self._stamp_before_leap = now, last.stamp
        start, end, seconds = last.motion.position, motion.position, (stamp - last.stamp) / 1e9
        is_leap = bool(poses) and is_position_leap(start, end, seconds)
        is_gap = is_leap or not poses or seconds > _LONGEST_GAP
        # An unknown track adds no distance, or the ground round it could count as a new pass.
        flown = 0.0 if is_gap else math.dist(start[:2], end[:2])
        poses.append(_Pose(stamp, motion, last.distance + flown, is_gap))
        while poses[0].stamp < stamp - _HISTORY * 1e9:
            poses.popleft()
        self._heard_at = now
        for _ in range(len(self._waiting)):
            self._place_or_keep(self._waiting.popleft(), now)
        if not is_gap:
            return sweep
        finish(self._grid, sweep)
        if is_leap:  # the new place may be an outlier, so only what the disc moves onto counts
            return Sweep(end, sweep.distance, in_cells(self._grid, end))
        self._note_disc_as_seen(sweep)
        return Sweep(end, sweep.distance)

    def _note_disc_as_seen(self, sweep: Sweep) -> None:
        """A cell is stamped as the disc reaches it, so a fresh disc would count it again."""
        if math.isfinite(sweep.swept_to[0]):
            window = self._window(sweep.position, self._grid.footprint.radius)
            seen = self._grid.passes[window] > 0
            stretch = int(sweep.distance / self._grid.stretch_length) & 0xFFFF
            # Those stamped longer ago than the disc is wide belong to an earlier pass.
            is_recent = np.uint16(stretch) - self._grid.last_seen[window] <= 2
            self._grid.last_seen[window][seen & is_recent] = stretch

    def add_ping(self, stamp: int, soundings: Soundings, now: float) -> None:
        """Mark a ping's body-frame soundings, m, as soon as the odometry has reached its stamp.

        A ping with no stamp is taken to be as old on arrival as the odometry is.
        """
        if stamp == 0 and self._poses and self._poses[-1].stamp > 0:
            stamp = self._poses[-1].stamp + round((now - self._heard_at) * 1e9)
        self._place_or_keep(_Ping(stamp, soundings, now), now)
        waiting = self._waiting
        if len(waiting) > _MOST_WAITING or (waiting and self._has_expired(waiting[0], now)):
            waiting.popleft()
            self._on_drop(_NEVER_REACHED)

    @staticmethod
    def _has_expired(ping: _Ping, now: float) -> bool:
        return now - ping.arrived_at > _LONGEST_WAIT

    def _place_or_keep(self, ping: _Ping, now: float) -> None:
        poses = self._poses
        if self._has_expired(ping, now):
            self._on_drop(_NEVER_REACHED)
        elif self._is_from_before_leap(ping):
            self._on_drop("the odometry's clock has leapt since")
        elif not poses or ping.stamp > poses[-1].stamp:
            self._waiting.append(ping)
        elif ping.stamp < poses[0].stamp:
            self._on_drop("it is older than the odometry that is kept, or on another clock")
        else:
            self._place(ping)

    def _is_from_before_leap(self, ping: _Ping) -> bool:
        """Whether it may be a late one on the old clock, whose stamps the new one can repeat."""
        before_leap = (self._stamp_before_leap - ping.stamp) / 1e9
        is_soon = ping.arrived_at <= self._leapt_at + _HISTORY
        return is_soon and -_LONGEST_GAP <= before_leap <= _HISTORY

    def _place(self, ping: _Ping) -> None:
        index = bisect_left(self._poses, ping.stamp, key=lambda pose: pose.stamp)
        after = self._poses[index]
        if after.stamp == ping.stamp:
            self._mark(after.motion, after.distance, ping.soundings)
        elif after.follows_gap:
            self._on_drop("it falls in a gap of the odometry")
        else:
            before = self._poses[index - 1]
            share = (ping.stamp - before.stamp) / (after.stamp - before.stamp)
            distance = before.distance + share * (after.distance - before.distance)
            self._mark(motion_between(before.motion, after.motion, share), distance, ping.soundings)

    def _mark(self, motion: Motion, distance: float, soundings: Soundings) -> None:
        grid, sweep = self._grid, Sweep(motion.position, distance)
        stretch = int(distance / grid.stretch_length)
        self.placed += 1
        if stretch >= self._furthest_stretch:
            self._furthest_stretch = stretch
            cover(grid, sweep, motion, soundings)
            return
        # The grid takes any step back along the track for a new pass. So a ping that is out of
        # order leaves alone the cells that have been seen from further on.
        ranges = np.linalg.norm(soundings.astype(float), axis=1)
        longest = ranges[np.isfinite(ranges)].max(initial=0.0)
        window = self._window(motion.position, longest * (1 + grid.footprint.beam_width))
        passes, last_seen = grid.passes[window].copy(), grid.last_seen[window].copy()
        cover(grid, sweep, motion, soundings)
        ahead = last_seen - np.uint16(stretch & 0xFFFF)
        is_newer = (passes > 0) & (ahead <= self._furthest_stretch - stretch)
        np.copyto(grid.passes[window], passes, where=is_newer)
        np.copyto(grid.last_seen[window], last_seen, where=is_newer)

    def _window(self, position: Vec3, metres: float) -> tuple[slice, slice]:
        """The rows and columns of the grid that lie within so many metres of a position."""
        reach = metres / self._grid.resolution + 2
        column, row = in_cells(self._grid, position)
        rows, columns = (
            slice(max(int(centre - reach), 0), max(int(centre + reach) + 1, 0))
            for centre in (row, column)
        )
        return rows, columns
