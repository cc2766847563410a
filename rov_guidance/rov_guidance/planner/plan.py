"""A plan: the waypoints to fly through, in order."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array


class Plan(NamedTuple):
    """Waypoints in the mission's frame, and what each leg between them is for."""

    points: Array  # (k, 2): east and north, m
    kinds: list[str]  # of the leg that ends at each point


def joined(first: Plan, second: Plan) -> Plan:
    """One plan from two, of which the second starts where the first ends."""
    return Plan(np.vstack([first.points, second.points[1:]]), first.kinds + second.kinds[1:])


def end_of(plan: Plan) -> tuple[float, float]:
    """East and north of a plan's last waypoint, m."""
    east, north = plan.points[-1].tolist()
    return east, north


def in_turn(plans: list[Plan]) -> Plan:
    """The plans of several dives as one, in which each keeps its point of the kind `start`."""
    kinds = [kind for plan in plans for kind in plan.kinds]
    return Plan(np.vstack([plan.points for plan in plans]), kinds)


def dives_of(plan: Plan) -> list[Plan]:
    """The plan of each dive, from one that `in_turn` made."""
    starts = [
        0,
        *(i for i, kind in enumerate(plan.kinds) if i and kind == "start"),
        len(plan.kinds),
    ]
    return [Plan(plan.points[a:b], plan.kinds[a:b]) for a, b in pairwise(starts)]
