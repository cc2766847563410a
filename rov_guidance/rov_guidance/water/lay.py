"""How a taut tether lies in plan: from its anchor, round the corners that it has caught on.

It is the shortest line that can be pulled out of the way that the vehicle has come. A line can
cross a wall only by sweeping over one of its ends, so the walls' corners are all that it needs.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_guidance.site.geometry import Points, apart, as_complex, as_pairs, to_left

_JITTER = 1e-7  # m by which corners are moved, so that no three are exactly in line
_BLOCK = 16  # neighbouring corners that share a bounding circle
_MOST_TURNS = 4096  # corners that it can be caught on, beyond once round each
_SAMPLE_STEP = 1.0  # m between the places on a route at which a crossing is looked for
_MOST_SAMPLES = 50_000


class Lay(NamedTuple):
    """A taut tether among corners. Points are metres east + i north."""

    corners: Points  # (blocks, _BLOCK)
    centres: Points  # (blocks,), of their bounding circles
    radii: Array
    points: Points  # the anchor, each corner that it is caught on, and its free end
    sides: Array  # at each of those, 1 if it bends left, −1 if right, 0 if nothing holds it
    used: NDArray[np.int64]  # (1,): of those in use


def new_lay(walls: shapely.Geometry, way: Array) -> Lay:
    """The tether that is left by going a (k, 2) way, m, from its anchor, between the walls."""
    corners = as_complex(shapely.get_coordinates(walls))
    corners = corners[np.sort(np.unique(corners, return_index=True)[1])]
    corners += _JITTER * np.exp(2j * np.pi * np.random.default_rng(0).random(len(corners)))
    corners = np.pad(corners, (0, -len(corners) % _BLOCK), "edge").reshape(-1, _BLOCK)
    centres = corners.mean(axis=1)
    room = 2 * corners.size + _MOST_TURNS if corners.size else 4
    points = np.full(room, complex(*way[0]))
    radii = abs(corners - centres[:, None]).max(axis=1, initial=0.0)
    lay = Lay(corners, centres, radii, points, np.zeros(room), np.array([2], np.int64))
    follow(lay, way)
    return lay


def copy_of(lay: Lay) -> Lay:
    """A tether that lies the same way, and can be moved by itself."""
    return lay._replace(points=lay.points.copy(), sides=lay.sides.copy(), used=lay.used.copy())


def line_of(lay: Lay) -> Array:
    """The tether's (k, 2) points, m east and north, from its anchor to its free end."""
    return as_pairs(lay.points[: lay.used[0]])


class Trace(NamedTuple):
    """What became of a tether along a route."""

    lengths: Array  # m in plan, at each of the route's points
    crossing: int  # the first point by which it had crossed itself, or −1


def follow(lay: Lay, route: Array) -> Trace:
    """Move a tether's free end along a (k, 2) route, m east and north."""
    lengths, points = np.zeros(len(route)), as_complex(route)
    step = max(_SAMPLE_STEP, abs(np.diff(points)).sum() / _MOST_SAMPLES)
    return Trace(lengths, _follow(lay, points, step, lengths))


@law
def _follow(lay: Lay, route: Points, step: float, lengths: Array) -> int:
    crossing = -1
    for index in range(len(route)):
        start, end = lay.points[lay.used[0] - 1], route[index]
        steps = max(math.ceil(apart(start, end) / step), 1) if len(lay.corners) > 0 else 1
        for part in range(steps):
            move_end(lay, end + (start - end) * ((steps - 1 - part) / steps))
            if crossing < 0 and _crosses_itself(lay):
                crossing = index
        lengths[index] = plan_length(lay)
    return crossing


@law
def plan_length(lay: Lay) -> float:
    """The tether's length as seen from above, m."""
    length = 0.0
    for i in range(lay.used[0] - 1):
        length += apart(lay.points[i], lay.points[i + 1])
    return length


@law
def _crosses_itself(lay: Lay) -> bool:
    """A crossing begins at the free end. A second turn round a corner counts as one too."""
    points, last = lay.points, lay.used[0] - 1
    a, b = points[last - 1], points[last]
    for i in range(last - 2):
        c, d = points[i], points[i + 1]
        if to_left(a, b, c) * to_left(a, b, d) < 0.0 and to_left(c, d, a) * to_left(c, d, b) < 0.0:
            return True
        if d == a and lay.sides[i + 1] == lay.sides[last - 1]:
            return True
    return False


@law
def _next_corner(
    lay: Lay, back: complex, loose: complex, ahead: complex, after: complex
) -> complex:
    """The next corner on the hull of those in a triangle, going from `after` towards `back`."""
    side, best = math.copysign(1.0, to_left(back, loose, ahead)), back
    first, second, third = apart(back, loose), apart(loose, ahead), apart(ahead, back)
    for block in range(len(lay.centres)):
        centre, radius = lay.centres[block], lay.radii[block]
        if (
            side * to_left(back, loose, centre) < -radius * first
            or side * to_left(loose, ahead, centre) < -radius * second
            or side * to_left(ahead, back, centre) < -radius * third
        ):
            continue
        for i in range(_BLOCK):
            corner = lay.corners[block, i]
            if (
                side * to_left(back, loose, corner) > 0.0
                and side * to_left(loose, ahead, corner) > 0.0
                and side * to_left(ahead, back, corner) > 0.0
                and side * to_left(after, best, corner) > 0.0
            ):
                best = corner
    return best


@large_law
def move_end(lay: Lay, end: complex) -> None:
    """Move the free end in a straight line, and pull the tether taut again.

    A point that no longer holds it gives way to the hull of the corners behind that point. The
    points still to be passed wait at the far end of the arrays.
    """
    points, sides = lay.points, lay.sides
    held, waiting = lay.used[0], len(points) - 1
    points[waiting], sides[waiting] = end, 0.0
    while waiting < len(points):
        ahead, last = points[waiting], held - 1
        bend = to_left(points[last - 1], points[last], ahead) if last > 0 else 0.0
        if last == 0 or bend * sides[last] > 0.0:
            points[held], sides[held] = ahead, sides[waiting]
            held, waiting = held + 1, waiting + 1
            continue
        back, loose, corner, held = points[last - 1], points[last], ahead, last
        while bend != 0.0 and waiting > held + 1:
            corner = _next_corner(lay, back, loose, ahead, corner)
            if corner == back:
                break
            waiting -= 1
            points[waiting], sides[waiting] = corner, math.copysign(1.0, bend)
    lay.used[0] = held
