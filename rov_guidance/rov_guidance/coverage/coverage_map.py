"""A picture of coverage at one moment: its share, and its gaps."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from rov_guidance.coverage.grid import Grid, Point

Mask = NDArray[np.bool_]

OUTSIDE, COVERED = -1, 100


@dataclass(frozen=True)
class CoverageMap:
    #: [row, column], as in an OccupancyGrid: OUTSIDE, or the percentage of the passes asked for.
    values: NDArray[np.int8]
    corner: Point
    heading: float
    resolution: float

    @classmethod
    def of(cls, grid: Grid, passes: NDArray[np.uint8], wanted: int) -> Self:
        values = (np.minimum(passes, wanted) * np.uint8(COVERED // wanted)).view(np.int8)
        return cls(values, grid.corner, math.atan2(*grid.direction[::-1]), grid.resolution)

    @property
    def transform(self) -> Any:
        """From column and row to east and north, for rasterio."""
        from rasterio.transform import Affine

        cos, sin = (self.resolution * f(self.heading) for f in (math.cos, math.sin))
        return Affine(cos, -sin, self.corner[0], sin, cos, self.corner[1])

    def mask_of(self, region: shapely.Geometry) -> Mask:
        """The cells whose centres lie in a region."""
        from rasterio.features import geometry_mask

        if region.is_empty:
            return np.zeros(self.values.shape, bool)
        return np.asarray(geometry_mask([region], self.values.shape, self.transform, invert=True))

    def within(self, mask: Mask | None) -> Self:
        if mask is None:
            return self
        return replace(self, values=np.where(mask, self.values, np.int8(OUTSIDE)))

    @property
    def area(self) -> float:
        """m² of the cells that count."""
        return int(np.count_nonzero(self.values != OUTSIDE)) * self.resolution**2

    @property
    def share(self) -> float:
        counted = int(np.count_nonzero(self.values != OUTSIDE))
        return int(np.count_nonzero(self.values == COVERED)) / max(counted, 1)

    def gaps(self) -> list[shapely.Polygon]:
        """Each patch of cells that is short of its passes, the largest first."""
        missed = (self.values != OUTSIDE) & (self.values != COVERED)
        if not missed.any():
            return []
        from rasterio.features import shapes

        patches = shapes(missed.view(np.uint8), missed, transform=self.transform)
        found = [shapely.geometry.shape(patch) for patch, _ in patches]
        return sorted(found, key=lambda gap: -round(gap.area / self.resolution**2))

    def coarsened(self, longest_side: int) -> Self:
        """With cells merged by a whole factor. Each takes its worst value, so no gap is lost."""
        factor = math.ceil(max(self.values.shape) / longest_side)
        values = self.values.view(np.uint8)  # in which OUTSIDE is the largest
        for axis in (0, 1) if factor > 1 else ():
            values = np.minimum.reduceat(values, np.arange(0, values.shape[axis], factor), axis)
        return replace(self, values=values.view(np.int8), resolution=self.resolution * factor)
