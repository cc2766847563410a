"""The part of a swath that walls hide."""

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.site.geometry import as_complex, as_pairs, legs, polygonal
from rov_guidance.water.rays import Rays

_HAIRLINE = 1e-4  # m


class Shadows(Rays):
    """A site's walls, as (k, 2, 2) segments in metres east and north, for trimming swaths."""

    def trim(
        self, swath: shapely.Geometry, track: Array, reach: float, is_disc: bool
    ) -> shapely.Geometry:
        """What is in sight of a swath that reaches `reach` m to each side of a (k, 2) track."""
        near = self.index.query(swath, "intersects")
        if not len(near):
            return swath
        if is_disc:
            # It looks all round as it goes, and so misses only what a wall cuts off.
            cuts = shapely.multilinestrings(self.index.geometries[near]).buffer(
                _HAIRLINE, quad_segs=1
            )
            parts = shapely.get_parts(swath - cuts)
            return shapely.MultiPolygon(
                list(parts[shapely.intersects(parts, shapely.linestrings(track))])
            )
        walls, hidden = self.ends[near], []
        for start, end in as_complex(legs(track)):
            way = (end - start) / abs(end - start)
            local = (walls - start) / way
            # Only the part abeam of the leg matters, and that lies to one side of it.
            a, b = local[local[:, 0].real != local[:, 1].real].T
            along = np.column_stack([a.real, b.real]).clip(0, abs(end - start))
            local = (
                a[:, None] + (b - a)[:, None] * (along - a.real[:, None]) / (b - a).real[:, None]
            )
            behind = local + 2j * reach * np.sign(local.imag.sum(axis=1, keepdims=True))
            hidden.append(np.hstack([local, behind[:, ::-1]]) * way + start)
        shapes = shapely.polygons(as_pairs(np.vstack(hidden)))
        return polygonal(swath - shapely.union_all(shapes[shapely.area(shapes) > _HAIRLINE]))
