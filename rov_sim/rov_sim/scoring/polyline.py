"""The distance from the planned polyline, exact, at a cost that hardly grows with its length."""

import math
from typing import NamedTuple

from rov_common.compiled import large_law, law
from rov_common.vectors import Vec3, clamp, horizontal, norm, subtract
from rov_guidance.guidance.legs import Leg, Legs, along_and_across


class Nearest(NamedTuple):
    """The leg that the last search found nearest, and how far away the others were."""

    leg: int = 0
    position: Vec3 = (0.0, 0.0, 0.0)  # where it searched from
    clearance: float = -1.0  # m: no other leg was nearer than this


@law
def signed_distance(leg: Leg, position: Vec3) -> float:
    """The horizontal distance of a world position from a leg, m, positive to its left."""
    along, across = along_and_across(leg, position)
    beyond = along - clamp(along, 0.0, leg.length)
    return math.copysign(math.sqrt(beyond**2 + across**2), across)


@law
def _leg_at(legs: Legs, distance: float, low: int) -> int:
    """The leg that holds this distance along the route, searching from `low`."""
    high = len(legs)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if legs[middle]["start"] <= distance else (low, middle)
    return low


@large_law
def _search(legs: Legs, guess: int, position: Vec3) -> Nearest:
    best, least = guess, abs(signed_distance(legs[guess], position))
    clearance = least + legs[guess]["length"]
    index = 0
    while index < len(legs):
        distance = abs(signed_distance(legs[index], position))
        if distance < least:
            best, least, clearance = index, distance, least
        elif index != best:
            clearance = min(clearance, distance)
        # The route cannot come closer faster than it runs, so the legs just after are far too.
        end = legs[index]["start"] + legs[index]["length"]
        index = _leg_at(legs, end + distance - clearance, index + 1)
    return Nearest(best, position, clearance)


@law
def find_nearest(legs: Legs, last: Nearest, position: Vec3) -> tuple[Nearest, float]:
    """The leg nearest to a world position, and the distance from it, m, positive to its left.

    It searches only if a leg other than the last one found could be nearer.
    """
    distance = signed_distance(legs[last.leg], position)
    if abs(distance) <= last.clearance - norm(horizontal(subtract(position, last.position))):
        return last, distance
    nearest = _search(legs, last.leg, position)
    return nearest, signed_distance(legs[nearest.leg], position)
