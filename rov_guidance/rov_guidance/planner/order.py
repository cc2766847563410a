"""The order and direction in which to fly tracks, so that the links are short and gentle."""

from collections.abc import Sequence

import numpy as np

from rov_common.arrays import Array
from rov_guidance.planner.annealing import anneal
from rov_guidance.site.geometry import Points, as_complex, as_pairs
from rov_guidance.water.mesh import Indices, Mesh

_WINDOW = 80  # tracks that are ordered together, which bounds the work for each of them
_NEIGHBOURS = 12  # ends to which each one may be linked in a first, rough order
_CORNER_COST = 3.0  # spacings of route that turning back is worth
_SLACK = 3.0  # spacings by which the tour may at first grow, to get out of a poor order
_JOG = 3.0  # spacings; the parts of a lane are flown as one if the way between them is shorter


def order_tracks(
    lanes: Sequence[Array],
    others: Sequence[Array],
    mesh: Mesh,
    spacing: float,
    start: Array | None,
    finish: Array | None,
) -> list[Array]:
    """The (k, 2) tracks in the order and direction to fly them, from `start` to `finish`.

    An end of None is free. Among many, the `lanes` are ordered first and the `others` fitted in.
    """
    if not lanes:
        lanes, others = others, []
    runs = _whole_lanes(lanes, mesh, spacing) if lanes else []
    count = len(runs)
    runs += [[track] for track in others]
    if not runs:
        return []
    ends = _Ends(runs, mesh, _CORNER_COST * spacing, start, finish)
    if len(runs) <= _WINDOW:
        costs = ends.table(np.arange(len(ends.points)))
        tour = anneal(costs, _nearest_first(costs), _SLACK * spacing)
    else:
        tour = _best_directions(ends, _rough_order(ends, count))
        for first in range(0, len(tour) - _WINDOW - 2, _WINDOW):
            part = tour[first : first + 2 * _WINDOW + 2]
            part[:] = part[anneal(ends.table(part), np.arange(len(part)), _SLACK * spacing / 2)]
    ways = [(runs[end // 2], -1 if end % 2 else 1) for end in tour[1:-1:2].tolist()]
    return [track[::way] for run, way in ways for track in run[::way]]


def cost_of_links(
    tracks: Sequence[Array], mesh: Mesh, spacing: float, start: Array | None, finish: Array | None
) -> float:
    """The length of the links between tracks in this order, with what their turns are worth, m."""
    ends = _Ends([[track] for track in tracks], mesh, _CORNER_COST * spacing, start, finish)
    tour = np.r_[ends.start, : ends.start, ends.finish]
    return float(ends.costs(tour[::2], tour[1::2]).sum())


def detours_of(
    tracks: Sequence[Array], mesh: Mesh, spacing: float, start: Array | None, finish: Array | None
) -> Array:
    """For each track in this order, the cost of its two links less that of one past it, m."""
    ends = _Ends([[track] for track in tracks], mesh, _CORNER_COST * spacing, start, finish)
    tour = np.r_[ends.start, : ends.start, ends.finish]
    links = ends.costs(tour[::2], tour[1::2])
    return np.asarray(links[:-1] + links[1:] - ends.costs(tour[:-2:2], tour[3::2]))


class _Ends:
    """Run r has the ends 2r and 2r + 1. The start and the finish come last."""

    def __init__(
        self,
        runs: list[list[Array]],
        mesh: Mesh,
        corner_cost: float,
        start: Array | None,
        finish: Array | None,
    ) -> None:
        last_legs = as_complex(np.array([(run[0][1::-1], run[-1][-2:]) for run in runs]))
        before, points = last_legs.reshape(-1, 2).T
        termini = [points[0] if each is None else complex(*each) for each in (start, finish)]
        self.points: Points = np.append(points, termini)
        self.start, self.finish = len(points), len(points) + 1
        self._is_free = np.append(np.zeros(len(points), bool), [start is None, finish is None])
        self._headings = np.append(points - before, [0, 0])
        self._mesh, self._corner_cost = mesh, corner_cost

    def costs(self, a: Indices, b: Indices) -> Array:
        used: Indices = np.union1d(a, b)
        pairs = np.searchsorted(used, np.column_stack([a.ravel(), b.ravel()]))
        costs = self._mesh.costs(
            self.points[used],
            pairs,
            self._headings[used],
            self._corner_cost,
        )
        return np.where(self._is_free[a] | self._is_free[b], 0.0, costs.reshape(a.shape))

    def table(self, ends: Indices) -> Array:
        rows, columns = np.triu_indices(len(ends), 1)
        table = np.zeros((len(ends), len(ends)))
        table[rows, columns] = self.costs(ends[rows], ends[columns])
        return table + table.T


def _whole_lanes(lanes: Sequence[Array], mesh: Mesh, spacing: float) -> list[list[Array]]:
    """Lanes that follow on in a line, with only a pile between them, as one run each."""
    first, last = as_complex(np.array([lane[[0, -1]] for lane in lanes])).T
    pairs: Indices = np.arange(len(lanes) - 1)[:, None] + np.array([0, len(lanes) + 1])
    is_near = mesh.costs(np.append(last, first), pairs) < _JOG * spacing
    onwards = (first[1:] - last[:-1]) * (last - first)[:-1].conj()
    follows = is_near & (abs(onwards.imag) < 1e-3 * onwards.real)
    runs = [[lanes[0]]]
    for lane, is_joined in zip(lanes[1:], follows, strict=True):
        if not is_joined:
            runs.append([])
        runs[-1].append(lane)
    return runs


def _nearest_first(costs: Array) -> Indices:
    """The tour that always goes on to the nearest end."""
    tour, taken = [len(costs) - 2], np.zeros(len(costs) - 2)
    for _ in range(len(taken) // 2):
        entry = int((costs[tour[-1], :-2] + taken).argmin())
        tour += [entry, entry ^ 1]
        taken[tour[-2:]] = np.inf
    return np.array([*tour, len(costs) - 1], np.int64)


def _rough_order(ends: _Ends, lanes: int) -> Indices:
    """Runs in the order of a walk over the lanes' minimum spanning tree, small branches first."""
    from scipy.sparse import coo_array, csgraph  # slow to import
    from scipy.spatial import KDTree

    places = as_pairs(ends.points[: ends.finish])
    nearest = range(1, min(_NEIGHBOURS, 2 * lanes) + 1)
    near = KDTree(places[: 2 * lanes]).query(places, nearest)[1]
    each = np.broadcast_to(np.arange(len(places))[:, None], near.shape)
    costs = ends.costs(each, near)
    host = near[np.arange(len(near)), costs.argmin(axis=1)] // 2

    # Links from each lane to the next make sure that the tree is whole.
    chain = 2 * np.arange(lanes - 1)
    a, b = np.append(each[: 2 * lanes], chain) // 2, np.append(near[: 2 * lanes], chain + 2) // 2
    weights = np.append(costs[: 2 * lanes], ends.costs(chain, chain + 2)) + 1e-6
    cheapest = np.argsort(weights, kind="stable")
    kept = cheapest[np.unique((a * lanes + b)[cheapest], return_index=True)[1]]
    links = (a[kept].astype(np.int32), b[kept].astype(np.int32))
    tree = csgraph.minimum_spanning_tree(coo_array((weights[kept], links), (lanes, lanes)).tocsr())
    downwards, parent = csgraph.breadth_first_order(tree, host[ends.start], directed=False)
    size, children = np.ones(lanes, int), [list[int]() for _ in range(lanes)]
    for lane in downwards[:0:-1].tolist():
        size[parent[lane]] += size[lane]
        children[parent[lane]].append(lane)
    rank, waiting = np.zeros(lanes), [int(downwards[0])]
    for place in range(lanes):
        rank[lane := waiting.pop()] = place
        waiting += sorted(children[lane], key=lambda child: -size[child])
    fitted = np.minimum(rank[host[2 * lanes : -1 : 2]], rank[host[2 * lanes + 1 : -1 : 2]]) + 0.5
    return np.argsort(np.append(rank, fitted), kind="stable")


def _best_directions(ends: _Ends, order: Indices) -> Indices:
    """The tour of runs in this order, each flown its better way, by dynamic programming."""
    entries = np.vstack([2 * order[:, None] + [0, 1], [ends.finish] * 2])
    exits = np.vstack([[ends.start] * 2, entries[:-1] ^ 1])
    links = ends.costs(*np.broadcast_arrays(exits[:, :, None], entries[:, None, :]))
    so_far, choices = np.zeros(2), []
    for link in links:
        totals = so_far[:, None] + link
        so_far = totals.min(axis=0)
        choices.append(totals.argmin(axis=0))
    tour, way = [], 0
    for link in reversed(range(len(links))):
        tour += [entries[link, way], exits[link, way := choices[link][way]]]
    return np.array(tour[::-1], np.int64)
