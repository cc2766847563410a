"""Casting rays at line segments, in plan."""

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.site.geometry import Points, as_complex, as_pairs


class Rays:
    """(k, 2, 2) segments, m east and north, indexed for the rays that may meet them."""

    def __init__(self, segments: Array) -> None:
        self.ends, self.index = as_complex(segments), shapely.STRtree(shapely.linestrings(segments))

    def __reduce__(self) -> tuple[type["Rays"], tuple[Array]]:
        return type(self), (as_pairs(self.ends),)

    def ranges(self, starts: Points, ways: Points, reach: float) -> Array:
        """How far each ray goes along its unit way to a segment, m; infinite beyond `reach`."""
        rays = shapely.linestrings(as_pairs(np.column_stack([starts, starts + reach * ways])))
        ray, side = self.index.query(rays, "intersects")
        a, b = ((self.ends[side] - starts[ray, None]) / ways[ray, None]).T
        share = np.divide(a.imag, a.imag - b.imag, out=np.zeros(len(a)), where=a.imag != b.imag)
        ranges = np.full(len(starts), np.inf)
        np.minimum.at(ranges, ray, (a + share * (b - a)).real)
        return ranges
