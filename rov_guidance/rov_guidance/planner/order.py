"""The order and direction in which to fly tracks, so that the links between them are short."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_guidance.planner.water import Points, Water, as_complex

Indices = NDArray[np.intp]
# The length of the links cut, and the slices of the tour in their new order and direction.
Move = tuple[float, list[tuple[int, int, int]]]

_CHAINS = 6  # runs of tracks that are tried elsewhere, for each link
_TRIES = 4  # moves that are measured through the water, for each link
_ROUNDS = 6


def order_tracks(
    tracks: list[Array],
    cells: list[list[int]],
    water: Water,
    start: Array | None,
    finish: Array | None,
) -> list[Array]:
    """The (k, 2) tracks in the order and direction to fly them, from `start` to `finish`.

    Those in `cells` are strung together first, and the rest fitted in. An end of None is free.
    """
    if not tracks:
        return []
    tour = _Tour(tracks, water, start, finish)
    tour.string(cells)
    return tour.complete()


def reorder_tracks(
    flown: list[Array], extra: list[Array], water: Water, start: Array | None, finish: Array | None
) -> list[Array]:
    """Improve the order of the `flown` tracks, which is fair already, and fit `extra` ones in."""
    tour = _Tour(flown + extra, water, start, finish)
    tour.adopt(np.insert(tour.ends, 1, np.arange(2 * len(flown))))
    return tour.complete()


class _Tour:
    """Track t has the ends 2t and 2t + 1. Link k joins `ends[2k]` to `ends[2k + 1]`.

    Moves are proposed on straight distances, which are cheap and never too long, and accepted on
    distances through the water. A free start or finish is NaN, at no distance from anywhere.
    """

    def __init__(
        self, tracks: list[Array], water: Water, start: Array | None, finish: Array | None
    ) -> None:
        termini = [np.full(2, np.nan) if point is None else point for point in (start, finish)]
        self.points = as_complex(np.vstack([*(track[[0, -1]] for track in tracks), *termini]))
        self.tracks, self.water = tracks, water
        self.ends: Indices = np.array([2 * len(tracks), 2 * len(tracks) + 1])
        self.links: Array = np.zeros(1)
        self._known: dict[tuple[int, int], float] = {}

    def cost(self, a: int, b: int, limit: float = math.inf) -> float:
        known = self._known.get((a, b))
        if known is None:
            p, q = complex(self.points[a]), complex(self.points[b])
            known = 0.0 if math.isnan(p.real + q.real) else self.water.distance(p, q, limit)
            if known < math.inf:
                self._known[a, b] = self._known[b, a] = known
        return known

    def adopt(self, ends: Indices) -> None:
        self.ends = ends
        self.links = np.array([self.cost(a, b) for a, b in ends.reshape(-1, 2).tolist()])

    def string(self, cells: list[list[int]]) -> None:
        """Fly each cell back and forth, then go on to the nearest corner of another."""
        ends = [int(self.ends[0])]
        corners = np.array([[2 * c[0], 2 * c[0] + 1, 2 * c[-1], 2 * c[-1] + 1] for c in cells])
        waiting = list(range(len(cells)))
        while waiting:
            options = corners[waiting].ravel()
            bounds = _apart(self.points[options], self.points[ends[-1]])
            best, choice = math.inf, 0
            for option in np.argsort(bounds, kind="stable")[: 2 * _TRIES]:
                if bounds[option] < best:
                    cost = self.cost(ends[-1], int(options[option]), best)
                    best, choice = min((best, choice), (cost, int(option)))
            cell = cells[waiting.pop(choice // 4)]
            for number, track in enumerate(cell if choice % 4 < 2 else cell[::-1]):
                entry = 2 * track + (choice + number) % 2
                ends += [entry, entry ^ 1]
        self.adopt(np.array([*ends, self.ends[-1]]))

    def complete(self) -> list[Array]:
        for track in np.setdiff1d(np.arange(len(self.tracks)), self.ends // 2).tolist():
            self.insert(track)
        self.improve()
        return [self.tracks[end // 2][:: -1 if end % 2 else 1] for end in self.ends[1:-1:2]]

    def insert(self, track: int) -> None:
        """Put a track into the link that it lengthens least."""
        both = np.array([[2 * track], [2 * track + 1]])
        tails, heads = self.ends[::2], self.ends[1::2]
        bounds = _apart(self.points[both], self.points[tails]) - self.links
        bounds += _apart(self.points[both ^ 1], self.points[heads])
        best = (math.inf, 0, 0, 0.0, 0.0)
        for side, link in _least(bounds, _TRIES):
            if bounds[side, link] < best[0]:
                entry, limit = 2 * track + side, best[0] + self.links[link]
                there = self.cost(int(tails[link]), entry, limit)
                back = self.cost(entry ^ 1, int(heads[link]), limit - there if there < limit else 0)
                best = min(best, (there + back - self.links[link], link, entry, there, back))
        _, link, entry, there, back = best
        self.ends = np.insert(self.ends, 2 * link + 1, [entry, entry ^ 1])
        self.links = np.concatenate([self.links[:link], [there, back], self.links[link + 1 :]])

    def improve(self) -> None:
        """Try to be rid of each link, the longest first, until nothing helps."""
        tried: set[frozenset[int]] = set()
        for _ in range(_ROUNDS):
            self._choose_directions()
            pairs = self.ends.reshape(-1, 2)[np.argsort(-self.links, kind="stable")].tolist()
            waiting = [pair for pair in pairs if frozenset(pair) not in tried]
            if not waiting:
                break
            for pair in waiting:
                link = int(np.argmax(self.ends == pair[0])) // 2
                if pair[1] in self.ends[2 * link : 2 * link + 2] and not self._replace(link):
                    tried.add(frozenset(pair))

    def _choose_directions(self) -> None:
        """The best direction for every track, in the present order, by dynamic programming."""
        # For each direction of the last track: the length so far, the end left by, the way before.
        ways = [(0.0, int(self.ends[0]), 0)]
        steps = []
        for link, entry in enumerate(self.ends[1::2].tolist()):
            options = [entry] if link == len(self.links) - 1 else [entry, entry ^ 1]
            reached = []
            for option in options:
                best, origin = math.inf, 0
                for index, (so_far, end, _) in enumerate(ways):
                    if so_far < best:
                        # A long way round is slow to find, and will not be chosen.
                        straight = abs(complex(self.points[end] - self.points[option]))
                        limit = min(best - so_far, self.links[link] + 2 * straight)
                        cost = so_far + self.cost(end, option, limit)
                        best, origin = min((best, origin), (cost, index))
                reached.append((best, option ^ 1, origin))
            ways = reached
            steps.append(reached)
        ends, index = [int(self.ends[-1])], steps[-1][0][2]
        for reached in steps[-2::-1]:
            _, end, index = reached[index]
            ends += [end, end ^ 1]
        self.adopt(np.array([self.ends[0], *ends[::-1]]))

    def _replace(self, link: int) -> bool:
        """Make the first move that does without the link and truly shortens the tour."""
        for cut, parts in self._moves(link):
            pieces = [self.ends[a:b][::way] for a, b, way in parts]
            joins = [(int(p[-1]), int(q[0])) for p, q in pairwise(pieces)]
            bounds = [float(_apart(self.points[a], self.points[b])) for a, b in joins]
            spare, costs = cut - sum(bounds) - 1e-6, []
            for join, bound in zip(joins, bounds, strict=True):
                costs.append(self.cost(*join, bound + spare))
                spare -= costs[-1] - bound
                if spare <= 0:
                    break
            else:
                inner = [self.links[(a + 1) // 2 : b // 2][::way] for a, b, way in parts]
                joined = [np.append(*pair) for pair in zip(inner, costs, strict=False)]
                self.ends, self.links = np.concatenate(pieces), np.concatenate([*joined, inner[-1]])
                return True
        return False

    def _moves(self, link: int) -> list[Move]:
        """The likeliest ways to reverse a run of tracks that ends at the link, or to move one."""
        tails, heads = self.points[self.ends[::2]], self.points[self.ends[1::2]]
        links, size = self.links, len(self.ends)
        cuts = links + links[link]
        cuts[link] = -np.inf
        moves: list[tuple[float, Move]] = []

        change = _apart(tails, tails[link]) + _apart(heads, heads[link]) - cuts
        for _, other in _least(change[None], _TRIES, below=0.0):
            a, b = sorted((2 * link + 1, 2 * other + 1))
            moves.append((change[other], (cuts[other], [(0, a, 1), (a, b, -1), (b, size, 1)])))

        every = np.arange(len(links))
        first, last = np.minimum(every, link), np.maximum(every, link)
        closing = _apart(tails[first], heads[last]) - cuts
        others = [other for _, other in _least(closing[None], _CHAINS, below=0.0)]
        first, last = first[others, None], last[others, None]
        change = np.vstack(
            [
                _apart(tails, heads[first]) + _apart(heads, tails[last]),
                _apart(tails, tails[last]) + _apart(heads, heads[first]),
            ]
        )
        outside = np.where((every < first) | (every > last), closing[others, None] - links, np.inf)
        change += np.vstack([outside, outside])
        for row, target in _least(change, _TRIES, below=0.0):
            is_reversed, chain = divmod(row, len(others))
            a, b, c = 2 * first[chain, 0] + 1, 2 * last[chain, 0] + 1, 2 * target + 1
            run = (a, b, -1 if is_reversed else 1)
            if c < a:
                parts = [(0, c, 1), run, (c, a, 1), (b, size, 1)]
            else:
                parts = [(0, a, 1), (b, c, 1), run, (c, size, 1)]
            moves.append((change[row, target], (cuts[others[chain]] + links[target], parts)))
        return [move for _, move in sorted(moves)]


def _apart(a: Points, b: Points) -> Array:
    return np.asarray(np.fmax(np.abs(a - b), 0.0))


def _least(values: Array, most: int, below: float = math.inf) -> Iterator[tuple[int, int]]:
    """The rows and columns of the smallest values, in order."""
    flat = values.ravel()
    found = np.flatnonzero(flat < below - 1e-6)
    for index in found[np.argsort(flat[found], kind="stable")[:most]].tolist():
        yield divmod(index, values.shape[1])
