"""From a pilot's sticks to a setpoint."""

import math
from typing import NamedTuple

from rov_common.frames import AT_REST, Motion, wrap, yaw_of
from rov_common.vectors import clamp
from rov_guidance.guidance.los import Setpoint
from rov_guidance.setup import Setup

_LEAD = 1.0  # s of travel by which a held depth or heading may run ahead of the vehicle


class Sticks(NamedTuple):
    """What a pilot asks for: speeds forward, left and up, and a rate of turn."""

    forward: float = 0.0  # m/s over the ground
    left: float = 0.0
    up: float = 0.0
    turn: float = 0.0  # rad/s, anticlockwise


class Teleop:
    """Piloting by hand: the sticks move a depth and a heading, which are then held."""

    def __init__(self, setup: Setup) -> None:
        self._able, self._surface = setup.tuning.capability, setup.mission.surface_depth
        self._turn_rate = setup.tuning.gains.max_yaw_rate
        self.release()
        self.follow(Sticks(turn=1.0), AT_REST, 0.0)  # compiles now
        self.release()

    def release(self) -> None:
        """Forget the held depth and heading, and take them from the vehicle when next asked."""
        self.depth = self._heading = math.nan

    def follow(self, sticks: Sticks, motion: Motion, dt: float) -> Setpoint:
        """The setpoint after `dt` more seconds of these sticks, within the vehicle's limits."""
        able, z, yaw = self._able, motion.position[2], yaw_of(motion.orientation)
        if math.isnan(self.depth):
            self.depth, self._heading = min(z, self._surface), yaw
        climb = clamp(sticks.up, -able.climb_rate, able.climb_rate)
        if climb:
            lead = _LEAD * able.climb_rate
            self.depth = min(clamp(self.depth + climb * dt, z - lead, z + lead), self._surface)
        turn = clamp(sticks.turn, -self._turn_rate, self._turn_rate)
        if turn:
            lead = _LEAD * self._turn_rate
            self._heading = wrap(yaw + clamp(wrap(self._heading + turn * dt - yaw), -lead, lead))
        left = sticks.left * able.has_sway
        return Setpoint(
            heading=self._heading,
            speed=min(math.hypot(sticks.forward, left), able.top_speed),
            depth=self.depth,
            sideslip=math.atan2(left, sticks.forward),
            turn_rate=turn,
            climb=min(climb, 0.0) if self.depth == self._surface else climb,
            keep_heading=True,
        )
