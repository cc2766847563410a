"""The seabed's height, on a regular grid in the local frame."""

from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.vectors import clamp

Bounds = tuple[float, float, float, float]  # west, south, east, north


class Chart(NamedTuple):
    """The seabed's height, as world z, on a regular grid in metres east and north."""

    heights: Array  # [north, east], m; its first and last samples lie on the bounds
    bounds: Bounds

    @property
    def is_flat(self) -> bool:
        """Whether the bed has the same height everywhere."""
        return bool(self.heights.min() == self.heights.max())


def sample_points(bounds: Bounds, shape: tuple[int, int]) -> tuple[Array, Array]:
    """East and north, m, of each sample of a chart, as two arrays of `shape`."""
    west, south, east, north = bounds
    x, y = np.meshgrid(np.linspace(west, east, shape[1]), np.linspace(south, north, shape[0]))
    return x, y


@law
def seabed_at(chart: Chart, x: float, y: float) -> float:
    """The bed's world z, m, at x east and y north: bilinear between samples, level beyond them."""
    west, south, east, north = chart.bounds
    heights, (rows, columns) = chart.heights, chart.heights.shape
    across = clamp((x - west) / (east - west), 0.0, 1.0) * (columns - 1)
    up = clamp((y - south) / (north - south), 0.0, 1.0) * (rows - 1)
    i, j = min(max(int(up), 0), rows - 2), min(max(int(across), 0), columns - 2)
    lower = heights[i, j] + (across - j) * (heights[i, j + 1] - heights[i, j])
    upper = heights[i + 1, j] + (across - j) * (heights[i + 1, j + 1] - heights[i + 1, j])
    return float(lower + (up - i) * (upper - lower))


@law
def _fill_seabed(chart: Chart, x: Array, y: Array, heights: Array) -> None:
    for i in range(len(heights)):
        heights[i] = seabed_at(chart, x[i], y[i])


def seabed_under(chart: Chart, points: Array) -> Array:
    """The bed's world z, m, (k,), under (k, 2 or more) world points."""
    heights = np.full(len(points), chart.heights[0, 0])
    if not chart.is_flat:
        _fill_seabed(chart, points[:, 0].copy(), points[:, 1].copy(), heights)
    return heights
