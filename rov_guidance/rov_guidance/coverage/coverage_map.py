"""A picture of coverage at one moment: its share, and its gaps."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_common.arrays import Array
from rov_guidance.coverage.grid import Grid, Point
from rov_guidance.site.geometry import axes

Mask = NDArray[np.bool_]

OUTSIDE, COVERED = -1, 100


@dataclass(frozen=True)
class CoverageMap:
    """How fully each cell of the coverage grid has been seen, at one moment."""

    #: [row, column], as in an OccupancyGrid: OUTSIDE, or the percentage of the passes asked for.
    values: NDArray[np.int8]
    corner: Point  # m, world: the outer corner of cell [0, 0]
    heading: float  # of a row, rad anticlockwise from east
    resolution: float  # m, the side of a cell

    @classmethod
    def of(cls, grid: Grid, passes: NDArray[np.uint8], wanted: int) -> Self:
        """The map of a grid's (rows, columns) counts of passes, when `wanted` are asked for."""
        values = (np.minimum(passes, wanted) * np.uint8(COVERED // wanted)).view(np.int8)
        return cls(values, grid.corner, math.atan2(*grid.direction[::-1]), grid.resolution)

    @property
    def transform(self) -> Any:
        """The affine transform from column and row to metres east and north, for rasterio."""
        from rasterio.transform import Affine

        cos, sin = (self.resolution * f(self.heading) for f in (math.cos, math.sin))
        return Affine(cos, -sin, self.corner[0], sin, cos, self.corner[1])

    def mask_of(self, region: shapely.Geometry) -> Mask:
        """A (rows, columns) mask of the cells whose centres lie in a region, m, world."""
        from rasterio.features import geometry_mask

        if region.is_empty:
            return np.zeros(self.values.shape, bool)
        return np.asarray(geometry_mask([region], self.values.shape, self.transform, invert=True))

    def at(self, points: Array) -> NDArray[np.int8]:
        """The values at (..., 2) places in metres east and north; OUTSIDE beyond the grid."""
        cells = np.floor((points - self.corner) @ axes(self.heading).T / self.resolution).astype(
            int
        )
        inside = cells.clip(0, np.subtract(self.values.shape[::-1], 1))
        values = self.values[inside[..., 1], inside[..., 0]]
        return np.where((cells == inside).all(axis=-1), values, np.int8(OUTSIDE))

    def within(self, mask: Mask | None) -> Self:
        """The map with every cell outside `mask` marked OUTSIDE. None leaves it as it is."""
        if mask is None:
            return self
        return replace(self, values=np.where(mask, self.values, np.int8(OUTSIDE)))

    @property
    def area(self) -> float:
        """The area of the cells that are not OUTSIDE, m²."""
        return int(np.count_nonzero(self.values != OUTSIDE)) * self.resolution**2

    @property
    def share(self) -> float:
        """The share of the area, 0 to 1, that has had all the passes asked for."""
        counted = int(np.count_nonzero(self.values != OUTSIDE))
        return int(np.count_nonzero(self.values == COVERED)) / max(counted, 1)

    def gaps(self) -> list[shapely.Polygon]:
        """Each patch of cells that is short of its passes, m, world, the largest first."""
        missed = (self.values != OUTSIDE) & (self.values != COVERED)
        if not missed.any():
            return []
        from rasterio.features import shapes

        patches = shapes(missed.view(np.uint8), missed, transform=self.transform)
        found = [shapely.geometry.shape(patch) for patch, _ in patches]
        return sorted(found, key=lambda gap: -round(gap.area / self.resolution**2))

    def coarsened(self, longest_side: int) -> Self:
        """The map with cells merged by a whole factor, to at most `longest_side` cells a side.

        Each takes its worst value, so no gap is lost.
        """
        factor = math.ceil(max(self.values.shape) / longest_side)
        values = self.values.view(np.uint8)  # in which OUTSIDE is the largest
        if factor > 1:
            for axis in (0, 1):
                values = np.minimum.reduceat(values, np.arange(0, values.shape[axis], factor), axis)
        return replace(self, values=values.view(np.int8), resolution=self.resolution * factor)
