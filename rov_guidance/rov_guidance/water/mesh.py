"""Shortest ways through water that has no holes.

The triangles of such a polygon form a tree, so one chain of them joins any two points. The funnel
algorithm (Lee and Preparata, 1984) pulls a string taut through that chain.
"""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_guidance.site.geometry import Points, apart, as_complex, as_pairs, to_left

Indices = NDArray[np.int64]

_NUDGE = 1e-6  # m by which a point is moved off the edges of its triangle


class _Tree(NamedTuple):
    parent: Indices  # of each triangle
    depth: Indices
    doors: Points  # (triangles, 2): the left and right ends of its edge, going to its parent
    chain: Points  # room for the doors of one chain
    way: Points  # room for the corners of one way


class _Places(NamedTuple):
    points: Points
    triangles: Indices


class Mesh:
    """A triangulated polygon with no holes, in metres east and north."""

    def __init__(self, shape: shapely.Polygon) -> None:
        self._origin = complex(*shape.exterior.coords[0])  # so that a far site loses no digits
        local = shapely.transform(shape, lambda points: points - shape.exterior.coords[0])
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(local))
        corners = as_complex(shapely.get_coordinates(triangles)).reshape(-1, 4)[:, :3]
        is_clockwise = (corners[:, 1] - corners[:, 0]).conj() * (corners[:, 2] - corners[:, 0])
        corners = np.where(is_clockwise.imag[:, None] < 0, corners[:, ::-1], corners)
        self._index, self._middles = shapely.STRtree(triangles), corners.mean(axis=1)
        self._tree = _tree_of(corners)

    def way(self, start: complex, end: complex) -> Points:
        """The shortest way between two points in the polygon, with both ends."""
        tree = self._tree._replace(chain=self._tree.chain.copy(), way=self._tree.way.copy())
        count = _pull_taut(tree, self._locate(np.array([start, end])), 0, 1)
        return np.concatenate([[start], tree.way[1 : count - 1] + self._origin, [end]])

    def costs(
        self, points: Points, pairs: Indices, headings: Points | None = None, corner_cost: float = 0
    ) -> Array:
        """The length of the shortest way, m, between each of (k, 2) pairs of indices of `points`.

        With the `headings` on which a track ends at each point, each turn back adds up to
        `corner_cost` m.
        """
        tree = self._tree._replace(chain=self._tree.chain.copy(), way=self._tree.way.copy())
        costs = np.empty(len(pairs))
        headings = np.zeros_like(points) if headings is None else headings
        pairs = np.ascontiguousarray(pairs, np.int64)
        _measure(tree, self._locate(points), headings, float(corner_cost), pairs, costs)
        return costs

    def distances(self, origin: Array, points: Array) -> Array:
        """The length of the shortest way, m, from one point to each of (k, 2) others."""
        others = np.arange(1, len(points) + 1)
        every = as_complex(np.vstack([origin, points]))
        return self.costs(every, np.column_stack([np.zeros_like(others), others]))

    def _locate(self, points: Points) -> _Places:
        local = points - self._origin
        found = self._index.nearest(shapely.points(as_pairs(local))).astype(np.int64)
        inwards = self._middles[found] - local
        return _Places(local + inwards * _NUDGE / np.maximum(abs(inwards), 2 * _NUDGE), found)


def _tree_of(corners: Points) -> _Tree:
    """From (triangles, 3) corners, anticlockwise."""
    count = len(corners)
    first = np.unique(corners, return_inverse=True)[1].reshape(count, 3)
    second = np.roll(first, -1, axis=1)
    keys = (np.minimum(first, second) * 3 * count + np.maximum(first, second)).ravel()
    order = np.argsort(keys, kind="stable")
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    twin = np.full(3 * count, -1)
    twin[order[shared]], twin[order[shared + 1]] = order[shared + 1], order[shared]

    twins, parent, depth, door = twin.tolist(), [0] * count, [0] * count, [0] * count
    reached = [0]
    for here in reached:
        for side in twins[3 * here : 3 * here + 3]:
            if side >= 0 and (child := side // 3) != parent[here]:
                parent[child], depth[child], door[child] = here, depth[here] + 1, side
                reached.append(child)
    doors = np.column_stack([np.roll(corners, -1, axis=1).ravel()[door], corners.ravel()[door]])
    room = np.zeros((count + 1, 2), complex), np.zeros(count + 4, complex)
    return _Tree(np.array(parent, np.int64), np.array(depth, np.int64), doors, *room)


@law
def _list_doors(tree: _Tree, start: int, end: int) -> int:
    """Fill `chain` with the doors from one triangle to another, and count them."""
    chain, count, back = tree.chain, 0, len(tree.chain)
    while start != end:
        if tree.depth[start] >= tree.depth[end]:
            chain[count, 0], chain[count, 1] = tree.doors[start, 0], tree.doors[start, 1]
            start, count = tree.parent[start], count + 1
        else:
            back -= 1
            chain[back, 0], chain[back, 1] = tree.doors[end, 1], tree.doors[end, 0]
            end = tree.parent[end]
    for door in range(back, len(chain)):
        chain[count, 0], chain[count, 1] = chain[door, 0], chain[door, 1]
        count += 1
    return count


@large_law
def _pull_taut(tree: _Tree, places: _Places, start: int, end: int) -> int:
    """Fill `way` with the shortest way between two of the places, and count its points."""
    chain, way = tree.chain, tree.way
    doors = _list_doors(tree, places.triangles[start], places.triangles[end])
    chain[doors, 0] = chain[doors, 1] = places.points[end]
    way[0] = apex = left = right = places.points[start]
    count, door, left_door, right_door = 1, 0, 0, 0
    while door <= doors:
        corner, new_left, new_right = apex, chain[door, 0], chain[door, 1]
        if new_right != apex and to_left(apex, right, new_right) >= 0.0:
            if to_left(apex, left, new_right) > 0.0:
                corner, door = left, left_door
            else:
                right, right_door = new_right, door
        if corner == apex and new_left != apex and to_left(apex, left, new_left) <= 0.0:
            if to_left(apex, right, new_left) < 0.0:
                corner, door = right, right_door
            else:
                left, left_door = new_left, door
        if corner != apex:
            way[count] = apex = left = right = corner
            count += 1
        door += 1
    way[count] = places.points[end]
    return count + 1


@law
def _sharpness(heading: complex, step: complex) -> float:
    """0 for going straight on, an eighth for a right angle and 1 for turning back."""
    size = apart(heading, 0j) * apart(step, 0j)
    return ((1.0 - (heading.conjugate() * step).real / size) / 2) ** 3 if size > 0.0 else 0.0


@law
def _measure(
    tree: _Tree, places: _Places, headings: Points, corner_cost: float, pairs: Indices, costs: Array
) -> None:
    way = tree.way
    for pair in range(len(pairs)):
        start, end = pairs[pair, 0], pairs[pair, 1]
        last, length = _pull_taut(tree, places, start, end) - 1, 0.0
        for leg in range(last):
            length += apart(way[leg], way[leg + 1])
        corners = _sharpness(headings[start], -headings[end])
        if length > 100 * _NUDGE:
            out, back = way[1] - way[0], way[last - 1] - way[last]
            corners = _sharpness(headings[start], out) + _sharpness(headings[end], back)
            corners += _sharpness(out, -back)
        costs[pair] = length + corner_cost * corners
