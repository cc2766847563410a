"""The judge's taut tether: a string that catches on corners as its end is drawn along a path."""

from itertools import pairwise

import numpy as np


def _cross(first, second):
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def crossing(starts, ends, segments):
    """Whether each line, in rows, passes through each segment. To share an end is not to cross."""
    starts, ends = starts[:, None, :2], ends[:, None, :2]
    first, second = segments[:, 0], segments[:, 1]
    along, across = ends - starts, second - first
    return (_cross(along, first - starts) * _cross(along, second - starts) < 0) & (
        _cross(across, starts - first) * _cross(across, ends - first) < 0
    )


def taut_lines(path, corners):
    """The tether's corners, from the path's first point to each of the later ones in turn."""
    # Shaken, so that no three corners lie in a line.
    corners = np.unique(corners, axis=0)
    corners = corners + np.random.default_rng(0).uniform(-1e-5, 1e-5, corners.shape)
    pivots, sides = [path[0]], []
    for here, goal in pairwise(path):
        done, free = 0.0, np.ones(len(corners), bool)
        while True:
            pivot = pivots[-1]
            # The share of the step at which the last stretch would sweep over each corner.
            rays = corners - pivot
            before, after = _cross(rays, here - pivot), _cross(rays, goal - pivot)
            swept = np.flatnonzero(free & (before * after < 0))
            shares = before[swept] / (before[swept] - after[swept])
            stretches = here + shares[:, None] * (goal - here) - pivot
            reach = (rays[swept] * stretches).sum(axis=1)
            caught = (shares >= done) & (reach > 0) & (reach < (stretches**2).sum(axis=1))
            catch = shares[caught].min(initial=np.inf)
            release = _release(pivots, sides, here, goal)
            if release <= min(catch, 1):
                free &= (corners != pivots.pop()).any(axis=1)
                sides.pop()
                done = max(done, release)
            elif catch <= 1:
                index = swept[caught][shares[caught].argmin()]
                pivots.append(corners[index])
                sides.append(np.sign(after[index]))
                done = catch
            else:
                break
        yield np.array([*pivots, goal])


def _release(pivots, sides, here, goal):
    """The share of the step at which the line is straight at its last corner, and comes off it."""
    if not sides:
        return np.inf
    pivot, heading = pivots[-1], pivots[-1] - pivots[-2]
    before, after = (sides[-1] * _cross(heading, point - pivot) for point in (here, goal))
    if after >= 0 or before < 0:
        return np.inf
    share = before / (before - after)
    return share if heading @ (here + share * (goal - here) - pivot) > 0 else np.inf


def crosses_itself(line):
    if len(line) < 4:
        return False
    # Only the last stretch moves, so any new crossing is its own.
    return crossing(line[-2:-1], line[-1:], np.stack([line[:-3], line[1:-2]], axis=1)).any()
