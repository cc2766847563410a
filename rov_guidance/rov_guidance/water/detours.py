"""Shortest ways through water that has holes, by A* over the corners that a string can touch."""

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_guidance.site.geometry import Points, as_complex, as_pairs, rings

_GRAZING = 1e-5  # m off a line at which a corner's edge still counts as along it


class Corners:
    """The corners that jut into a polygon of water. `shore` is what blocks a line of sight.

    Sight is tested only when a search needs it, so a short hop costs the same in a lake as in a
    dock.
    """

    def __init__(self, shape: shapely.Polygon, shore: shapely.Geometry) -> None:
        self._shore, self._longest = shore, 2 * shape.length
        loops = [as_complex(ring[:-1]) for ring in rings(shape)]
        corner = np.concatenate(loops)
        back = np.concatenate([np.roll(loop, 1) for loop in loops]) - corner
        ahead = np.concatenate([np.roll(loop, -1) for loop in loops]) - corner
        juts = (back.conj() * ahead).imag > 0
        self._corners = corner[juts]
        self._sides = np.stack([back / abs(back), ahead / abs(ahead)])[:, juts].conj()
        self._sight: dict[tuple[complex, complex], bool] = {}

    def way_round(self, start: complex, end: complex) -> Points:
        """The shortest way between two points that cannot see each other, with both ends."""
        bound = abs(end - start)
        while bound < self._longest:
            bound *= 1.6
            if way := self._search(start, end, bound):
                return np.array(way)
        raise ValueError(f"no way through the water from {start:.1f} to {end:.1f}")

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
            lines = shapely.linestrings(as_pairs(np.array(unknown)))
            clear = ~shapely.intersects(self._shore, lines)
            self._sight.update(zip(unknown, clear.tolist(), strict=True))
        return np.array([self._sight[key] for key in keys], dtype=bool)


def _grazes(sides: Points, step: Points) -> NDArray[np.bool_]:
    """Whether a line along `step` leaves both edges of a corner to the same side."""
    back, ahead = (sides[0] * step).imag, (sides[1] * step).imag
    return np.asarray((back * ahead >= 0) | (np.minimum(abs(back), abs(ahead)) < _GRAZING))
