"""Reading a bathymetric grid into a chart."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.errors import NotGeoreferencedWarning, RasterioError, RasterioIOError
from rasterio.fill import fillnodata
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from rasterio.warp import Resampling, transform_bounds

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_guidance.site.chart import Bounds, Chart
from rov_guidance.site.frame import LocalFrame
from rov_guidance.site.seabed import Seabed

MAX_SAMPLES = 1024  # a side
# Only these: other formats of GDAL's can point at further files, or at the network.
_DRIVERS = ["GTiff", "AAIGrid"]
_DEEPEST = 12_000.0  # m; anything beyond is a no-data value that the file did not declare
_ANY_PLANE = CRS.from_epsg(3857)  # stands on both sides when the grid is in local metres


def grid_files(path: Path) -> list[Path]:
    """The paths of a grid file, and of the files beside it that hold its CRS."""
    with DatasetReader(path, driver=_DRIVERS) as grid:
        return [Path(name) for name in grid.files]


def read_chart(seabed: Seabed, bounds: Bounds, frame: LocalFrame | None) -> tuple[Chart, Any]:
    """Read the seabed's grid file as a chart of `bounds`, with a mask of the samples with data.

    The other samples are filled in from around them.
    """
    path = Path(seabed.file or "")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with rasterio.Env(), warnings.catch_warnings():
            warnings.simplefilter("error", NotGeoreferencedWarning)
            with DatasetReader(path, driver=_DRIVERS) as grid:
                values = _resample(grid, *_crs_pair(seabed, grid.crs, frame), bounds)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (RasterioError, RasterioIOError, NotGeoreferencedWarning, ValueError) as error:
        cause = f"not a placed GeoTIFF or ESRI ASCII grid, or an unknown CRS ({error})"
        raise InputError(f"{path}: {cause}") from None

    has_data = np.abs(values) < _DEEPEST
    if not has_data.any():
        raise InputError(f"{path}: it has no data in or near the area; check its CRS")
    heights = (-values if seabed.positive == "down" else values) + seabed.datum_offset
    if seabed.positive is None and np.median(heights[has_data]) > 0:
        raise InputError(
            f"{path}: its values lie above the surface; if they are depths set seabed.positive to"
            " down, and if they are heights above a datum set seabed.datum_offset"
        )
    if not has_data.all():
        filled = fillnodata(np.where(has_data, heights, 0.0), has_data, 2 * MAX_SAMPLES)
        heights = np.where(has_data, heights, filled)
    return Chart(np.ascontiguousarray(heights[::-1]), bounds), has_data[::-1]


def _crs_pair(seabed: Seabed, named: CRS | None, frame: LocalFrame | None) -> tuple[CRS, CRS]:
    source = CRS.from_user_input(seabed.crs) if seabed.crs else named
    if frame is None:
        if source and source.is_geographic:
            raise InputError("it is in degrees, so the area needs a file or area.origin_deg")
        return _ANY_PLANE, _ANY_PLANE
    if not source:
        raise InputError("it names no CRS, and the area is geographic; set seabed.crs")
    return source, CRS.from_user_input(frame.crs)


def _resample(grid: DatasetReader, source: CRS, local: CRS, bounds: Bounds) -> Array:
    """North row first, at twice the grid's own resolution if the limit allows."""
    west, south, east, north = bounds
    left, bottom, right, top = transform_bounds(local, source, *bounds)
    columns, rows = (
        min(max(2 * math.ceil(abs(span / cell)) + 1, 33), MAX_SAMPLES)
        for span, cell in zip((right - left, top - bottom), grid.res, strict=True)
    )
    dx, dy = (east - west) / (columns - 1), (north - south) / (rows - 1)
    transform = Affine(dx, 0, west - dx / 2, 0, -dy, north + dy / 2)
    layout = {"transform": transform, "width": columns, "height": rows, "dtype": "float64"}
    with WarpedVRT(
        grid, src_crs=source, crs=local, nodata=np.nan, resampling=Resampling.bilinear, **layout
    ) as warped:
        values = warped.read(1)
    return np.asarray(values * grid.scales[0] + grid.offsets[0])
