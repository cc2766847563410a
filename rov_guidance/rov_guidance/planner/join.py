"""Tracks in their order, joined by turns and transits into one plan."""

import math

import numpy as np

from rov_common.arrays import Array
from rov_guidance.planner.lawnmower import half_circle
from rov_guidance.planner.pattern import Pattern
from rov_guidance.planner.plan import Plan
from rov_guidance.site.geometry import length
from rov_guidance.water.water import Water

_SAME_POINT = 1e-6  # m
_SHORTEST_LEG = 0.005  # m
_LONGEST_TURN = 3.0  # spacings; a longer link is a transit


class Route:
    """A plan under construction. It may start outside the water, and then goes straight in."""

    def __init__(self, water: Water, start: tuple[float, float] | Array) -> None:
        self._water = water
        self._points = [np.array(start, dtype=float)]
        self._kinds = ["start"]
        self.extend(water.nearest(start)[None], "transit")

    @property
    def end(self) -> Array:
        """The route's last point so far, (2,), m east and north."""
        return self._points[-1]

    @property
    def plan(self) -> Plan:
        """The route so far, as a plan."""
        return Plan(np.array(self._points), list(self._kinds))

    def extend(self, points: Array, kind: str) -> None:
        """Append (k, 2) points as legs of this kind, dropping any point that is not needed."""
        for point in points:
            if math.dist(point, self.end) > _SAME_POINT:
                if len(self._points) > 1 and self._is_needless(point, kind):
                    del self._points[-1], self._kinds[-1]
                self._points.append(point)
                self._kinds.append(kind)

    def _is_needless(self, following: Array, kind: str) -> bool:
        """Whether the last point lies on a straight line, or ends a leg too short to fly."""
        before = self._points[-2]
        if math.dist(before, self.end) < _SHORTEST_LEG < math.dist(before, following):
            return self._water.is_clear(np.array([before, following]))
        return kind == self._kinds[-1] and _is_between(before, self.end, following)

    def go_to(self, point: Array) -> None:
        """Append the shortest transit through the water to a point, m east and north."""
        self.extend(self._water.path(self.end, point), "transit")

    def fly(self, track: Array, pattern: Pattern, kind: str = "lane") -> None:
        """Append a turn or a transit to the start of a (k, 2) track, then the track itself."""
        way = self._water.path(self.end, track[0])
        is_turn = self._kinds[-1] == "lane" and length(way) <= _LONGEST_TURN * pattern.spacing
        if is_turn and pattern.turn == "round":
            arc = _round_turn(self._points[-2], self.end, track[0], track[1])
            if arc is not None and self._water.is_clear(arc):
                way = arc
        self.extend(way, "turn" if is_turn else "transit")
        self.extend(track, kind)


def _is_between(before: Array, point: Array, after: Array) -> bool:
    (ax, ay), (bx, by) = (point - before).tolist(), (after - point).tolist()
    return bool(abs(ax * by - ay * bx) < 1e-11 * (ax * bx + ay * by))


def _round_turn(before: Array, leave: Array, enter: Array, after: Array) -> Array | None:
    """A half circle beyond the further of two lane ends; None unless the lanes run opposite."""
    ahead = (leave - before) / math.dist(leave, before)
    frame = np.array([ahead, [-ahead[1], ahead[0]]])
    along, across = frame @ (enter - leave)
    if (after - enter) @ ahead > -0.9999 * math.dist(after, enter) or abs(across) < 0.01:
        return None
    arc = np.vstack([[0, 0], half_circle(abs(across) / 2), [0, abs(across)]])
    arc = arc * (1, np.sign(across)) + (max(along, 0.0), 0)
    return np.vstack([leave, leave + arc @ frame, enter])
