"""One connected piece of allowed water, and the shortest ways through it."""

import math
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_guidance.planner.site import Site
from rov_guidance.site.geometry import edges, offset, polygons, rings

Points = NDArray[np.complex128]  # east + i north

MARGIN = 1e-5  # m that routes keep inside the allowed water, so that rounding never takes them out
ON_EDGE = 1e-3  # m outside it at which a point that was asked for still counts as in it


def pieces(site: Site) -> list[shapely.Polygon]:
    """The connected pieces of a site's allowed water. Raises `ValueError` if there is none."""
    found = polygons(offset(site.allowed, -MARGIN))
    if not found:
        raise ValueError(
            "there is no water left for the vehicle: the standoff, the fence and the keep-out"
            " zones together rule out the whole area"
        )
    return found


class Water:
    """One connected piece of allowed water, in metres east and north, and paths through it.

    Shortest paths are found by A* over the corners that a taut string can touch.

    Points are complex numbers inside this class. Lines of sight are tested only when a search
    needs them, so that a short hop costs the same in a lake as in a dock.
    """

    def __init__(self, shape: shapely.Polygon) -> None:
        self.shape = shape
        self.edges = edges(shape)
        # A path may graze the shape's own boundary, so sight is blocked just outside it.
        self._shore = offset(shape, MARGIN / 2).boundary
        shapely.prepare([self.shape, self._shore])
        loops = [as_complex(ring[:-1]) for ring in rings(shape)]
        corner = np.concatenate(loops)
        back = np.concatenate([np.roll(loop, 1) for loop in loops]) - corner
        ahead = np.concatenate([np.roll(loop, -1) for loop in loops]) - corner
        juts = (back.conj() * ahead).imag > 0
        self._corners = corner[juts]
        self._sides = np.stack([back / abs(back), ahead / abs(ahead)])[:, juts].conj()
        self._sight: dict[tuple[complex, complex], bool] = {}
        self._paths: dict[tuple[complex, complex], list[complex]] = {}
        self._longer_than: dict[tuple[complex, complex], float] = {}

    @classmethod
    def around(cls, site: Site, point: tuple[float, float]) -> "Water":
        """The piece of a site's water that holds the point, or else lies nearest to it."""
        return cls(min(pieces(site), key=shapely.Point(point).distance))

    def nearest(self, point: tuple[float, float] | Array) -> Array:
        """The point in the water nearest to this one, (2,); itself if it is in the water."""
        line = shapely.shortest_line(self.shape, shapely.Point(point))
        return np.array(line.coords[0])

    def is_clear(self, points: Array) -> bool:
        """Whether a (k, 2) track that starts in the water stays there."""
        return not self._shore.intersects(shapely.linestrings(points))

    def path(self, start: Array, end: Array) -> Array:
        """The shortest way between two points in the water, as (k, 2) points with both ends."""
        way = self._way(complex(*start), complex(*end), math.inf)
        if way is None:
            raise ValueError(f"no way through the water from {start.round(1)} to {end.round(1)}")
        return _as_pairs(np.array(way))

    def distance(self, start: complex, end: complex, limit: float = math.inf) -> float:
        """The length of the shortest way, m; it may be infinite if that is over `limit`."""
        way = self._way(start, end, limit)
        return math.inf if way is None else sum(abs(b - a) for a, b in pairwise(way))

    def _way(self, start: complex, end: complex, limit: float) -> list[complex] | None:
        key = (start, end)
        if key in self._paths:
            return self._paths[key]
        bound = self._longer_than.get(key)
        way = None
        if bound is None:
            bound = abs(end - start)
            if bound == 0 or self.is_clear(np.array([[p.real, p.imag] for p in key])):
                way = [start, end]
        # No shortest way is longer than once round every ring.
        limit = min(limit, 2 * self.shape.length) if way is None else limit
        while way is None and bound < limit:
            bound = min(1.6 * bound, limit)
            way = self._search(start, end, bound)
        if way is None:
            self._longer_than[key] = self._longer_than[end, start] = bound
        else:
            self._paths[key], self._paths[end, start] = way, way[::-1]
        return way

    def _search(self, start: complex, end: complex, bound: float) -> list[complex] | None:
        """The shortest way, if it is within `bound`: it then lies in an ellipse about its ends."""
        near = abs(self._corners - start) + abs(self._corners - end) <= bound
        if not near.any():
            return None
        nodes = np.append(self._corners[near], [end, start])
        sides = np.hstack([self._sides[:, near], np.zeros((2, 2))])
        to_go = abs(nodes - end)
        goal, here = len(nodes) - 2, len(nodes) - 1
        # A way to a node is of use only if it is shorter than this.
        best = bound - to_go
        best[here] = 0.0
        estimate = np.full(len(nodes), np.inf)
        previous = np.full(len(nodes), -1)
        while here != goal:
            step = nodes - nodes[here]
            so_far = best[here] + abs(step)
            useful = (so_far < best - 1e-9) & _grazes(sides, step) & _grazes(sides[:, here], step)
            seen = np.flatnonzero(useful)
            seen = seen[self._sees(nodes[here], nodes[seen])]
            best[seen], previous[seen] = so_far[seen], here
            estimate[seen] = so_far[seen] + to_go[seen]
            here = int(estimate.argmin())
            if estimate[here] == np.inf:
                return None
            estimate[here] = np.inf
        way = []
        while here >= 0:
            way.append(complex(nodes[here]))
            here = previous[here]
        return way[::-1]

    def _sees(self, origin: complex, targets: Points) -> NDArray[np.bool_]:
        keys = [(origin, target) for target in targets.tolist()]
        unknown = [key for key in keys if key not in self._sight]
        if unknown:
            lines = shapely.linestrings(_as_pairs(np.array(unknown)))
            clear = ~shapely.intersects(self._shore, lines)
            self._sight.update(zip(unknown, clear.tolist(), strict=True))
        return np.array([self._sight[key] for key in keys], dtype=bool)


def as_complex(points: Array) -> Points:
    """Convert (..., 2) points to complex numbers, east + i north."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def _as_pairs(points: Points) -> Array:
    return np.stack([points.real, points.imag], axis=-1)


def _grazes(sides: Points, step: Points) -> NDArray[np.bool_]:
    """Whether a line along `step` leaves both edges of a corner to the same side."""
    back, ahead = (sides[0] * step).imag, (sides[1] * step).imag
    return np.asarray((back * ahead >= 0) | (np.minimum(abs(back), abs(ahead)) < MARGIN))
