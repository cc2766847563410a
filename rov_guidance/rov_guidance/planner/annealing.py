"""Shortening a tour of tracks by threshold accepting, a form of simulated annealing.

Track t has the ends 2t and 2t + 1. A tour lists its start, each track's ends in the order flown,
and its finish. Link k joins `tour[2k]` to `tour[2k + 1]`.
"""

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_guidance.water.mesh import Indices

_MOST_MOVES = 300_000


def anneal(costs: Array, tour: Indices, slack: float) -> Indices:
    """The cheapest tour found from this one, given each link's cost between two ends.

    At first a move may make it up to `slack` dearer. The same input gives the same tour.
    """
    best, links = tour.copy(), len(tour) // 2
    _anneal(costs, tour.copy(), best, min(12 * links**3, _MOST_MOVES), float(slack))
    return best


@large_law
def _reverse(tour: Indices, first: int, stop: int) -> None:
    for i in range((stop - first) // 2):
        tour[first + i], tour[stop - 1 - i] = tour[stop - 1 - i], tour[first + i]


@law
def _turn_round(costs: Array, tour: Indices, a: int, b: int, limit: float) -> float:
    """Fly the run from `a` up to `b` backwards, if that costs less than `limit` more."""
    change = costs[tour[a - 1], tour[b - 1]] + costs[tour[a], tour[b]]
    change -= costs[tour[a - 1], tour[a]] + costs[tour[b - 1], tour[b]]
    if change >= limit:
        return 0.0
    _reverse(tour, a, b)
    return float(change)


@law
def _swap_ends(costs: Array, tour: Indices, a: int, b: int, limit: float) -> float:
    """Fly each track of a run from its other end, in the same order."""
    change = costs[tour[a - 1], tour[a + 1]] + costs[tour[b - 2], tour[b]]
    change -= costs[tour[a - 1], tour[a]] + costs[tour[b - 1], tour[b]]
    for i in range(a + 1, b - 1, 2):
        change += costs[tour[i - 1], tour[i + 2]] - costs[tour[i], tour[i + 1]]
    if change >= limit:
        return 0.0
    for i in range(a, b, 2):
        tour[i], tour[i + 1] = tour[i + 1], tour[i]
    return float(change)


@law
def _swap_runs(costs: Array, tour: Indices, a: int, b: int, c: int, limit: float) -> float:
    """Fly the run from `b` up to `c` before the one from `a`, with at most one of them reversed."""
    before, after = tour[a - 1], tour[c]
    a0, a1, b0, b1 = tour[a], tour[b - 1], tour[b], tour[c - 1]
    plain = costs[before, b0] + costs[b1, a0] + costs[a1, after]
    a_back = costs[before, b0] + costs[b1, a1] + costs[a0, after]
    b_back = costs[before, b1] + costs[b0, a0] + costs[a1, after]
    least = min(plain, a_back, b_back)
    change = least - costs[before, a0] - costs[a1, b0] - costs[b1, after]
    if change >= limit:
        return 0.0
    if least == plain or least != a_back:
        _reverse(tour, a, b)
    if least in (plain, a_back):
        _reverse(tour, b, c)
    _reverse(tour, a, c)
    return float(change)


@law
def _draw(random: int, links: int) -> tuple[int, int]:
    """The next state of a linear congruential generator, and the place after a random link."""
    random = (random * 1664525 + 1013904223) & 0xFFFFFFFF
    return random, 2 * (random * links >> 32) + 1


@law
def _anneal(costs: Array, tour: Indices, best: Indices, moves: int, slack: float) -> None:
    links, random, excess = len(tour) // 2, 1, 0.0
    for move in range(moves):
        random, i = _draw(random, links)
        random, j = _draw(random, links)
        random, k = _draw(random, links)
        a, c = min(i, j, k), max(i, j, k)
        b, limit = i + j + k - a - c, slack * max(1.0 - 1.15 * move / moves, 0.0) ** 2 - 1e-6
        if a == b or b == c or move % 8 == 0:
            if i != j:
                excess += _turn_round(costs, tour, min(i, j), max(i, j), limit)
        elif move % 32 == 1:
            excess += _swap_ends(costs, tour, min(i, j), max(i, j), limit)
        else:
            excess += _swap_runs(costs, tour, a, b, c, limit)
        if excess < -1e-6:
            excess = 0.0
            for place in range(len(tour)):
                best[place] = tour[place]
