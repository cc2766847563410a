"""Boustrophedon decomposition: lanes stacked into cells, each flown back and forth."""

import numpy as np

from rov_common.arrays import Array
from rov_guidance.site.geometry import axes


def find_cells(lanes: list[Array], angle: float, spacing: float) -> list[list[int]]:
    """Group (2, 2) lanes into cells, as lists of indices. A cell ends where water splits or joins.

    The lanes run at `angle`, rad anticlockwise from east, at most `spacing` m apart.
    """
    if not lanes:
        return []
    local = np.array(lanes) @ axes(angle).T
    start, end, y = local[:, 0, 0], local[:, 1, 0], local[:, 0, 1]
    above = []
    for lane in range(len(lanes)):
        rise = y - y[lane]
        overlaps = (start < end[lane]) & (end > start[lane])
        above.append(np.flatnonzero(overlaps & (rise > 1e-6) & (rise < 1.01 * spacing)))
    below_count = np.bincount(np.concatenate(above), minlength=len(lanes))
    following = {
        lane: int(others[0])
        for lane, others in enumerate(above)
        if len(others) == 1 and below_count[others[0]] == 1
    }
    cells = [[lane] for lane in sorted(set(range(len(lanes))) - set(following.values()))]
    for cell in cells:
        while cell[-1] in following:
            cell.append(following[cell[-1]])
    return cells
