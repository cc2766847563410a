"""The least distance, in any direction, from a track or a hull to the charted seabed.

The bed is the surface of `seabed_at`. It is searched by branch and bound, over a quadtree of
patches that goes on below the chart's cells. Each patch is bounded by a sloping plane, so that a
slope costs no more than level ground, and all rows of a track share the least distance so far.
"""

import math
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import large_law, law
from rov_common.vectors import (
    ZERO,
    Vec3,
    add_scaled,
    clamp,
    dot,
    norm,
    scale,
    store,
    subtract,
    triple,
)
from rov_guidance.site.chart import Chart, seabed_under

_TOLERANCE = 1e-3  # m by which a distance may be too large
_CONTACT = 1e-4  # m: the tolerance in finding how deep a hull lies in the bed
_SMALLEST_KEPT = 4  # cells a side: the plane of a smaller patch is quicker to fit than to store
_STACK = 200  # patches: three for each level of the tree, down to far below any tolerance
_STRIDE = 61  # rows: a first pass over these finds a bound that rules out most others


class _Bed(NamedTuple):
    """The part of a chart that is within reach, with a ring of wide cells beyond its bounds."""

    east: Array  # (columns,), m
    north: Array  # (rows,), m
    heights: Array  # (rows, columns), m
    side: float  # cells along the root patch, a power of two
    roofs: Array  # (patches, 5): 1 once a patch is fitted, then its roof's height, slopes and depth
    stack: Array  # (_STACK, 5): the lower bound and the four fields of each patch still to search


class _Patch(NamedTuple):
    """A square of the quadtree, in cells. It may overhang the bed's last row and column."""

    row: float
    column: float
    side: float
    number: float  # its children are 4 n + 1 to 4 n + 4


class _Roof(NamedTuple):
    """A plane over a rectangle, with all the bed of that rectangle on or under it."""

    centre: Vec3  # m
    half_east: float  # m
    half_north: float  # m
    slope_east: float
    slope_north: float
    depth: float  # m: the farthest that the bed lies under it


class _Box(NamedTuple):
    """A hull's box in the world. A point is a box of no size."""

    centre: Vec3  # m
    forward: Vec3  # unit vectors
    left: Vec3
    up: Vec3
    half: Vec3  # m: half of its length, width and height


def bed_distance(chart: Chart, positions: Array) -> tuple[float, int]:
    """The least distance, m, in any direction from (k, 3) world points to the bed, and its row.

    It is at most 1 mm too large. If any point is under the bed, it is minus the greatest depth
    under it. Rows that are not finite are passed over, and no rows give (inf, -1).
    """
    return hull_bed_distance(chart, positions, np.zeros(np.shape(positions)), ZERO, math.inf)


def hull_bed_distance(
    chart: Chart, positions: Array, attitudes: Array, size: Vec3, below: float
) -> tuple[float, int]:
    """The least distance, m, in any direction from a hull's box to the bed, and its row.

    It is at most 1 mm too large. If the hull cuts the bed, it is minus the height by which it
    would have to rise to be clear. Rows that are not finite are passed over, and no rows give
    (inf, -1).

    Args:
        chart: The bed.
        positions: (k, 3) world positions of the box's centre, m.
        attitudes: (k, 3) roll, pitch and yaw, rad, as `roll_pitch_of` and `yaw_of` give them.
        size: Length, width and height of the box, m.
        below: If the distance is this many metres or more, any value that is no less may be given.
    """
    poses = np.hstack([np.reshape(positions, (-1, 3)), np.reshape(attitudes, (-1, 3))], dtype=float)
    rows = np.arange(len(poses))
    if not np.isfinite(poses).all():
        rows = rows[np.isfinite(poses).all(axis=1)]
        poses = poses[rows]
    if not len(rows):
        return math.inf, -1
    half = (size[0] / 2, size[1] / 2, size[2] / 2)
    distance, row = _least_distance(chart, poses, half, float(below))
    return distance, int(rows[row])


def _least_distance(chart: Chart, poses: Array, half: Vec3, below: float) -> tuple[float, int]:
    if chart.is_flat:
        roll, pitch = poses[:, 3], poses[:, 4]
        across = half[1] * np.abs(np.sin(roll)) + half[2] * np.abs(np.cos(roll))
        keel = poses[:, 2] - half[0] * np.abs(np.sin(pitch)) - across * np.abs(np.cos(pitch))
        return float(keel.min() - chart.heights[0, 0]), int(keel.argmin())
    altitudes = poses[:, 2] - seabed_under(chart, poses)
    lowest, radius = int(altitudes.argmin()), math.hypot(*half)
    altitude = float(altitudes[lowest])
    if altitude <= 0 and not radius:
        return altitude, lowest
    # Contact is looked for whatever `below` is, and past the tolerance.
    bound = min(altitude, max(below, 0.0) + 2 * _TOLERANCE)
    bed = _bed_near(chart, poses, max(bound, 0.0) + radius)
    distance, row = altitude, lowest
    if altitude > 0:
        found, where = _search(bed, poses, half, 0.0, bound, _TOLERANCE)
        if where >= 0:
            distance, row = found, where
    if distance > _TOLERANCE or not radius:
        return distance, row
    return _depth_in_bed(bed, poses, half, max(-altitude, 0.0), row)


def _depth_in_bed(bed: _Bed, poses: Array, half: Vec3, low: float, row: int) -> tuple[float, int]:
    """Bisect for the lift that clears every row. `low` m brings every centre out of the bed."""
    high = float(bed.heights.max() - poses[:, 2].min()) + math.hypot(*half)
    for _ in range(math.ceil(math.log2(max((high - low) / _CONTACT, 1.0)))):
        lift = (low + high) / 2
        touching = _search(bed, poses, half, lift, 2 * _CONTACT, _CONTACT)[1]
        if touching >= 0:
            low, row = lift, touching
        else:
            high = lift
    return 0.0 - low, row


def _bed_near(chart: Chart, poses: Array, reach: float) -> _Bed:
    """The bed within `reach` m of the rectangle that bounds the track."""
    places, samples = [], []
    for axis, count in enumerate(chart.heights.shape[::-1]):
        start, end = chart.bounds[axis], chart.bounds[axis + 2]
        low, high = poses[:, axis].min() - reach, poses[:, axis].max() + reach
        along = np.r_[min(low, start) - 1, np.linspace(start, end, count), max(high, end) + 1]
        first = max(int(np.searchsorted(along, low)) - 1, 0)
        kept = np.arange(first, min(int(np.searchsorted(along, high, "right")), count + 1) + 1)
        places.append(along[kept])
        samples.append((kept - 1).clip(0, count - 1))
    heights = chart.heights.take(samples[1], axis=0).take(samples[0], axis=1)
    side = 2 ** math.ceil(math.log2(max(heights.shape) - 1))
    roofs = np.zeros((4 * (side // _SMALLEST_KEPT) ** 2 // 3, 5))
    heights = np.ascontiguousarray(heights, float)
    return _Bed(places[0], places[1], heights, float(side), roofs, np.empty((_STACK, 5)))


@law
def _place(along: Array, cells: float) -> float:
    """The coordinate, m, at a fractional index."""
    i = min(int(cells), len(along) - 2)
    return float(along[i] + (cells - i) * (along[i + 1] - along[i]))


@law
def _height(heights: Array, row: float, column: float) -> float:
    """The bed's height, m, at fractional indices."""
    i, j = min(int(row), heights.shape[0] - 2), min(int(column), heights.shape[1] - 2)
    lower = heights[i, j] + (column - j) * (heights[i, j + 1] - heights[i, j])
    upper = heights[i + 1, j] + (column - j) * (heights[i + 1, j + 1] - heights[i + 1, j])
    return float(lower + (row - i) * (upper - lower))


@law
def _roof(bed: _Bed, patch: _Patch) -> _Roof:
    """The plane with the slopes of the patch's corners, raised until it clears every sample."""
    top = min(patch.row + patch.side, len(bed.north) - 1.0)
    right = min(patch.column + patch.side, len(bed.east) - 1.0)
    west, south = _place(bed.east, patch.column), _place(bed.north, patch.row)
    width, length = _place(bed.east, right) - west, _place(bed.north, top) - south
    x, y = west + width / 2, south + length / 2
    kept = int(patch.number) if patch.side >= _SMALLEST_KEPT else -1
    if kept >= 0 and bed.roofs[kept, 0]:
        slope_east, slope_north, depth = triple(bed.roofs[kept], 2)
        centre = (x, y, bed.roofs[kept, 1])
        return _Roof(centre, width / 2, length / 2, slope_east, slope_north, depth)
    sw, se = _height(bed.heights, patch.row, patch.column), _height(bed.heights, patch.row, right)
    nw, ne = _height(bed.heights, top, patch.column), _height(bed.heights, top, right)
    slope_east, slope_north = (se - sw + ne - nw) / (2 * width), (nw - sw + ne - se) / (2 * length)
    # A bilinear patch is farthest from a plane at a corner.
    floor, z = min(sw + ne, se + nw) / 2, max(sw + ne, se + nw) / 2
    if patch.side > 1:
        for i in range(int(patch.row), int(top) + 1):
            lowest, highest = math.inf, -math.inf
            for j in range(int(patch.column), int(right) + 1):
                height = bed.heights[i, j] - slope_east * (bed.east[j] - x)
                lowest, highest = min(lowest, height), max(highest, height)
            rise = slope_north * (bed.north[i] - y)
            floor, z = min(floor, lowest - rise), max(z, highest - rise)
    if kept >= 0:
        bed.roofs[kept, 0], bed.roofs[kept, 1] = 1.0, z
        store(bed.roofs[kept], 2, (slope_east, slope_north, z - floor))
    return _Roof((x, y, z), width / 2, length / 2, slope_east, slope_north, z - floor)


@law
def _box_at(pose: Array, half: Vec3, lift: float) -> _Box:
    """The box at x, y, z, roll, pitch and yaw, raised by `lift` m."""
    sr, cr = math.sin(pose[3]), math.cos(pose[3])
    sp, cp = math.sin(pose[4]), math.cos(pose[4])
    sy, cy = math.sin(pose[5]), math.cos(pose[5])
    return _Box(
        (pose[0], pose[1], pose[2] + lift),
        (cy * cp, sy * cp, -sp),
        (cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr),
        (cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr),
        half,
    )


@law
def _nearest_in_box(box: _Box, offset: Vec3) -> Vec3:
    """The world point of the box that is nearest to the point at `offset` from its centre."""
    length, width, height = box.half
    point = add_scaled(box.centre, box.forward, clamp(dot(offset, box.forward), -length, length))
    point = add_scaled(point, box.left, clamp(dot(offset, box.left), -width, width))
    return add_scaled(point, box.up, clamp(dot(offset, box.up), -height, height))


@law
def _gap_along(box: _Box, roof: _Roof, way: Vec3) -> float:
    """The gap, m, between the box and the bed under a roof, along a way from bed to box.

    The gap along any way is a lower bound on their distance.
    """
    of_box = box.half[0] * abs(dot(way, box.forward)) + box.half[1] * abs(dot(way, box.left))
    of_box += box.half[2] * abs(dot(way, box.up))
    of_roof = roof.half_east * abs(way[0] + way[2] * roof.slope_east)
    of_roof += roof.half_north * abs(way[1] + way[2] * roof.slope_north)
    of_roof += roof.depth * max(-way[2], 0.0)
    return (dot(way, subtract(box.centre, roof.centre)) - of_box - of_roof) / (norm(way) + 1e-300)


@law
def _bounds(bed: _Bed, patch: _Patch, box: _Box, enough: float) -> tuple[float, float]:
    """Bounds on the distance, m, from box to patch. A lower one of `enough` ends the work."""
    roof = _roof(bed, patch)
    normal = (-roof.slope_east, -roof.slope_north, 1.0)
    lower = _gap_along(box, roof, normal)
    if lower >= enough:
        return lower, math.inf
    # The box's corner that is nearest the plane, dropped on to it and moved into the rectangle.
    corner = subtract(_nearest_in_box(box, scale(normal, -1e9)), roof.centre)
    foot = add_scaled(corner, normal, -dot(corner, normal) / dot(normal, normal))
    east = clamp(foot[0], -roof.half_east, roof.half_east)
    north = clamp(foot[1], -roof.half_north, roof.half_north)
    x, y = roof.centre[0] + east, roof.centre[1] + north
    point = (x, y, roof.centre[2] + east * roof.slope_east + north * roof.slope_north)
    way = subtract(_nearest_in_box(box, subtract(point, box.centre)), point)
    lower = max(lower, _gap_along(box, roof, way))
    if lower >= enough or patch.side > 1:
        return lower, math.inf
    row = patch.row + patch.side * (0.5 + 0.5 * north / roof.half_north)
    column = patch.column + patch.side * (0.5 + 0.5 * east / roof.half_east)
    point = (x, y, _height(bed.heights, row, column))
    way = subtract(_nearest_in_box(box, subtract(point, box.centre)), point)
    return lower, norm(way)


@large_law
def _box_distance(bed: _Bed, box: _Box, least: float, tolerance: float) -> float:
    """The distance, m, from a box to the bed, or `least` if it is not clearly less than that."""
    stack, count = bed.stack, 0
    parent, children = _Patch(0.0, 0.0, 2 * bed.side, -0.25), 1  # whose first child is the root
    while True:
        first, side = count, parent.side / 2
        for child in range(children):
            row, column = parent.row + side * (child >> 1), parent.column + side * (child & 1)
            if row >= len(bed.north) - 1 or column >= len(bed.east) - 1:
                continue
            patch = _Patch(row, column, side, 4 * parent.number + 1 + child)
            lower, upper = _bounds(bed, patch, box, least - tolerance)
            least = min(least, upper)
            if lower < least - tolerance and count < _STACK:
                at = count
                while at > first and stack[at - 1, 0] < lower:  # the nearest is searched first
                    for field in range(5):
                        stack[at, field] = stack[at - 1, field]
                    at -= 1
                stack[at, 0], stack[at, 1], stack[at, 2] = lower, row, column
                stack[at, 3], stack[at, 4] = side, patch.number
                count += 1
        while count and stack[count - 1, 0] >= least - tolerance:
            count -= 1
        if not count or least <= tolerance:
            return least
        count -= 1
        row, column, side = triple(stack[count], 1)
        parent, children = _Patch(row, column, side, stack[count, 4]), 4


@law
def _search(
    bed: _Bed, poses: Array, half: Vec3, lift: float, least: float, tolerance: float
) -> tuple[float, int]:
    """The least distance, m, of the boxes raised by `lift` m, and its row; -1 if over `least`."""
    nearest = -1
    for start in range(_STRIDE):
        for row in range(start, len(poses), _STRIDE):
            distance = _box_distance(bed, _box_at(poses[row], half, lift), least, tolerance)
            if distance < least:
                least, nearest = distance, row
            if least <= tolerance:
                return least, nearest
    return least, nearest
