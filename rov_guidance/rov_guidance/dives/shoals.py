"""The ground that is too shallow or too steep for the vehicle to fly over."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_guidance.settings import SurveySettings
from rov_guidance.site.chart import Bounds, Chart, seabed_under
from rov_guidance.site.geometry import polygonal
from rov_guidance.site.survey_site import SurveySite

BED_CLEARANCE = 0.5  # m
SIGMAS = 3.0  # standard deviations of a sensor's error that are allowed for
_DEPTH_KEEPING = 0.15  # m
_CLIMB = 0.8  # of the climb rate, that a slope may ask for
_MOST_SAMPLES = 1024  # a side, up to which a coarse chart is subdivided


class Headroom(NamedTuple):
    """The room that is kept between the vehicle and the bed, m."""

    bed_clearance: float  # from the hull
    least_altitude: float  # of the centre, that is planned for
    radius: float  # round the centre, within which rising ground is as near as ground under it


def headroom_of(mission: SurveySettings, site: SurveySite) -> Headroom:
    """The room that a mission keeps from the bed."""
    half, wanted = mission.vehicle.size[2] / 2, mission.requirements.clearance
    best, clearance = float(site.altitudes.max()), mission.bed_clearance
    if clearance is None:
        is_low = mission.target_altitude is not None and best < half + BED_CLEARANCE
        clearance = round(max(wanted - half, 0.0), 3) if is_low and wanted else BED_CLEARANCE
    # What no route can meet is left for the check and the verdict to fail.
    least = max(each for each in (half, half + clearance, wanted or 0.0) if each <= best + 1e-9)
    depth = mission.navigation and mission.navigation.depth
    error = _DEPTH_KEEPING
    if depth:
        error += SIGMAS * depth.bias_sd if depth.bias is None else abs(depth.bias)
    hull = math.hypot(*mission.vehicle.size[:2]) / 2
    return Headroom(clearance, least + min(error, (best - least) / 2 - 1e-9), hull + clearance / 2)


def find_shoals(
    site: SurveySite,
    headroom: Headroom,
    gradient: float,
    bounds: Bounds,
    fall: float,
    detail: float,
) -> shapely.MultiPolygon:
    """The shoals within `bounds` once the tide has fallen `fall` m, in metres east and north.

    The vehicle can climb `gradient` m for each metre that it goes. The outlines are smoothed
    outwards, by up to twice `detail` m.
    """
    x, y, bed = _window(site.chart, bounds)
    level = site.surface_depth if site.target_depth is None else site.target_depth
    ceiling, spare = level - headroom.least_altitude - fall, math.inf
    radius, slope = headroom.radius, _CLIMB * gradient
    if site.target_altitude is not None:
        spare = site.target_altitude - headroom.least_altitude
        steps = abs(np.diff(bed, axis=1)).max(), abs(np.diff(bed, axis=0)).max()
        steepest = math.hypot(steps[0] / (x[1] - x[0]), steps[1] / (y[1] - y[0]))
        if np.ptp(bed) <= spare or (steepest <= slope and steepest * radius <= spare):
            spare = math.inf
    if bed.max() <= ceiling and spare == math.inf:
        return shapely.MultiPolygon()

    excess = bed - ceiling
    if spare < math.inf:
        x, y = _subdivided(x, radius), _subdivided(y, radius)
        places = np.stack(np.meshgrid(x, y), axis=-1)
        bed = seabed_under(site.chart, places.reshape(-1, 2)).reshape(len(y), len(x))
        floor = _highest_within(bed, radius, x[1] - x[0], y[1] - y[0])
        _spread(floor, slope * (x[1] - x[0]), slope * (y[1] - y[0]))
        excess = np.maximum(bed - ceiling, floor - bed - spare)
    return _smoothed(_where_positive(x, y, excess), detail)


def _window(chart: Chart, bounds: Bounds) -> tuple[Array, Array, Array]:
    """The chart's samples that span the bounds. Beyond its edge the bed goes on as it is there."""
    axes, places = [], []
    for axis, count in enumerate(chart.heights.shape[::-1]):
        low, high = chart.bounds[axis], chart.bounds[axis + 2]
        step = (high - low) / (count - 1)
        first, last = (bounds[axis] - low) / step, (bounds[axis + 2] - low) / step
        index = np.arange(math.floor(first), math.ceil(last) + 1)
        axes.append(low + step * index)
        places.append(index.clip(0, count - 1))
    return axes[0], axes[1], chart.heights[np.ix_(places[1], places[0])]


def _subdivided(axis: Array, radius: float) -> Array:
    """Every sample stays, so that no peak is lost."""
    parts = max(min(math.ceil((axis[1] - axis[0]) / radius), _MOST_SAMPLES // len(axis)), 1)
    return np.linspace(axis[0], axis[-1], parts * (len(axis) - 1) + 1)


def _highest_within(bed: Array, radius: float, dx: float, dy: float) -> Array:
    from scipy.ndimage import maximum_filter  # slow to import

    across, up = math.ceil(radius / dx), math.ceil(radius / dy)
    rows, columns = np.ogrid[-up : up + 1, -across : across + 1]
    disc = np.hypot(rows / (up + 0.5), columns / (across + 0.5)) <= 1
    highest = maximum_filter(bed, footprint=disc, mode="nearest")
    # Where a cell is wider than the radius, the bed has only risen part of the way.
    return np.asarray(bed + (highest - bed) * min(radius / min(dx, dy), 1.0))


@law
def _spread(floor: Array, east: float, north: float) -> None:
    """Raise the floor until it falls by no more than this from each cell to the next."""
    rows, columns = floor.shape
    diagonal = math.sqrt(east**2 + north**2)
    for way in (1, -1):
        for row in range(rows):
            i = row if way > 0 else rows - 1 - row
            for column in range(columns):
                j = column if way > 0 else columns - 1 - column
                if column > 0:
                    floor[i, j] = max(floor[i, j], floor[i, j - way] - east)
                if row > 0:
                    corner = max(
                        floor[i - way, max(j - 1, 0)], floor[i - way, min(j + 1, columns - 1)]
                    )
                    floor[i, j] = max(floor[i, j], floor[i - way, j] - north, corner - diagonal)


def _where_positive(x: Array, y: Array, values: Array) -> shapely.Geometry:
    from contourpy import contour_generator

    filled = contour_generator(x, y, values, fill_type="OuterOffset").filled(0.0, np.inf)
    shapes = []
    for points, offsets in zip(*filled, strict=True):
        shell, *holes = np.split(points, offsets[1:-1])
        if len(shell) > 3:
            shapes.append(shapely.Polygon(shell, [hole for hole in holes if len(hole) > 3]))
    return shapely.GeometryCollection(list(shapely.make_valid(shapes)))


def _smoothed(shape: shapely.Geometry, detail: float) -> shapely.MultiPolygon:
    """With few corners and no narrow inlets, so that a pass along it has straight lines."""
    closed = shape.buffer(4 * detail, quad_segs=4).buffer(-3 * detail, quad_segs=4)
    return polygonal(shapely.make_valid(closed.simplify(0.8 * detail)))
