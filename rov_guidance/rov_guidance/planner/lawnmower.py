"""Back-and-forth lanes over a rectangle."""

import math
from typing import Literal

import numpy as np

from rov_common.arrays import Array
from rov_guidance.planner.plan import Plan
from rov_guidance.site.geometry import Rectangle

MAX_LANES = 5000
_ARC_TOLERANCE = 0.002  # m between a round turn and its chords


def count_steps(length: float, step: float) -> int:
    """The number of steps to span a length, forgiving the rounding that puts 2.1 / 0.3 over 7."""
    return math.ceil(length / step - 1e-9)


def lane_offsets(
    height: float, spacing: float, swath: float, lanes: Literal["edge", "centred"]
) -> Array:
    """The lanes' offsets, m, across an area `height` m wide, never more than `spacing` apart."""
    if lanes == "edge":
        return np.linspace(0.0, height, max(count_steps(height, spacing), 1) + 1)
    count = max(count_steps(height - swath, spacing), 0) + 1
    # Where there is slack, even strips share it between the overlaps and the two edges.
    gap = height / count if height / count <= spacing else spacing
    return height / 2 + gap * (np.arange(count) - (count - 1) / 2)


def half_circle(radius: float) -> Array:
    """The (k, 2) inner points of a half circle from (0, 0) to (0, 2 radius), bulging towards +x."""
    chords = min(max(count_steps(math.pi, math.sqrt(8 * _ARC_TOLERANCE / radius)), 24), 120)
    angles = np.linspace(0, math.pi, chords + 1)[1:-1]
    return np.column_stack([radius * np.sin(angles), radius * (1 - np.cos(angles))])


def plan_lawnmower(area: Rectangle, offsets: Array, turn: Literal["square", "round"]) -> Plan:
    """Plan lanes at `offsets`, m, across a rectangle, in alternate directions.

    Round turns lie outside the area.
    """
    pieces, kinds = [], []
    for index, offset in enumerate(offsets):
        outbound = index % 2 == 0
        start, end = (0.0, area.width) if outbound else (area.width, 0.0)
        pieces.append(np.array([[start, offset], [end, offset]]))
        kinds += ["turn" if index else "start", "lane"]
        if turn == "round" and index + 1 < len(offsets):
            arc = half_circle((offsets[index + 1] - offset) / 2)
            pieces.append(arc * (1 if outbound else -1, 1) + (end, offset))
            kinds += ["turn"] * len(arc)
    return Plan(area.to_world(np.vstack(pieces)), kinds)
