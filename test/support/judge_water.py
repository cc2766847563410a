"""Whether the judge's own geometry shows that a job can be dived, and that it could pass.

Both rules have wide margins, so that a job which meets one leaves a planner no excuse.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from job_truth import SLACK
from judge_tether import crossing
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

_CELL = 0.5  # m
_LANE = 10  # m, the shortest that is worth a dive
_WALL_MARGIN = 1.0  # m beyond the hull and three sigma of drift
_BED_MARGIN = 1.0  # m under the keel
_STEEPEST = math.tan(math.radians(25))
_DAY = np.linspace(0, 6 * 3600, 25)  # s: the tides to allow for


class Prospect(NamedTuple):
    obstacle: str  # why it is not shown that the job can be dived; empty if it is
    could_pass: bool = False


def prospect(job):
    keys, required = job.keys, job.required
    west, south, east, north = job.area.bounds
    axes = np.arange(west - 1, east + 1, _CELL), np.arange(south - 1, north + 1, _CELL)
    grid = np.stack(np.meshgrid(*axes), axis=-1)
    inside = shapely.contains_xy(job.area, grid[..., 0], grid[..., 1])
    bed = job.bed.at(grid)
    free = inside & _free(job, grid, bed)
    parts, _ = ndimage.label(free)
    if "launch" in keys:
        home = np.unravel_index(np.linalg.norm(grid - keys["launch"], axis=-1).argmin(), bed.shape)
        if not free[home]:
            return Prospect("launch")
    elif free.any():
        largest = parts == np.bincount(parts[free]).argmax()
        home = np.unravel_index(ndimage.distance_transform_edt(largest).argmax(), bed.shape)
    else:
        return Prospect("room")
    water = parts == parts[home]
    lane = np.ones((1, round(_LANE / _CELL) + 1))
    if not any(ndimage.binary_erosion(water, each).any() for each in (lane, lane.T)):
        return Prospect("room")

    several = keys.get("dives") == "auto"
    furthest = _furthest(water, home)
    if not keys.get("boat") and "launch" not in keys:
        furthest *= 2  # the dive may start at either end
    elif keys.get("boat") and several:
        furthest = min(furthest, 2 * _LANE)
    tether_out = furthest * ("tether" in keys)
    if job.drag(job.current + 0.2, tether_out) > job.craft.thrust / 2:
        return Prospect("current")
    speed = keys.get("cruise_speed", 0)
    if job.drag(job.current + speed, tether_out) > job.craft.thrust / 2:
        return Prospect("speed")
    depth = -bed[water].min() + job.tide_at(_DAY).max()
    if "tether" in keys:
        usable = keys["tether"]["length"] - required.get("tether_reserve", 0)
        if SLACK * math.hypot(furthest + _drift(job), depth) + 2 > usable:
            return Prospect("tether")
    if "battery" in keys:
        usable = keys["battery"]["capacity_wh"] * (1 - required.get("battery_reserve", 0))
        distance = 2 * (furthest + depth + _LANE) if several else job.route_length + 2 * depth
        if 2 * job.energy_wh(distance, tether_out) > usable:
            return Prospect("battery")

    in_view = _in_view(job, grid[inside], bed[inside], grid[water], bed[water])
    return Prospect("", in_view >= min(required.get("coverage", 1) + 0.03, 0.999))


def _drift(job):
    """Three sigma: of a fix, or of a compass's bias of 1° across the whole site."""
    navigation = job.keys.get("navigation")
    if navigation is None:
        return 0
    return 1.0 if "usbl" in navigation else 0.3 + 3 * math.radians(1) * job.span


def _free(job, grid, bed):
    keys, clearance = job.keys, job.required.get("clearance", 0)
    room = max(max(job.craft.radius, clearance) + _drift(job), keys.get("standoff", 0))
    room += _WALL_MARGIN
    depth = job.tide_at(_DAY).min() - bed
    under = max(job.craft.size[2] / 2, clearance) + _BED_MARGIN
    if "target_depth" in keys:
        hazard = depth < under - keys["target_depth"]
    else:
        hazard = depth < keys["target_altitude"] + under
        hazard |= np.hypot(*np.gradient(bed, _CELL)) > _STEEPEST
        hazard |= keys["target_altitude"] < under
    points = grid.reshape(-1, 2)
    away = np.minimum(job.wall_distance(points), job.keep_out_distance(points)).reshape(bed.shape)
    if hazard.any():
        away = np.minimum(away, _CELL * (ndimage.distance_transform_edt(~hazard) - 1))
    return away >= room


def _furthest(water, home):
    """The longest of the shortest ways through the water from home, m."""
    numbers = np.pad(
        np.where(water, np.arange(water.size).reshape(water.shape), -1),
        1,
        "constant",
        constant_values=-1,
    )
    graph = sparse.csr_array((water.size, water.size))
    for step in ((0, 1), (1, 0), (1, 1), (1, -1)):
        others = np.roll(numbers, step, axis=(0, 1))
        joined = (numbers >= 0) & (others >= 0)
        lengths = np.full(joined.sum(), _CELL * math.hypot(*step))
        graph += sparse.csr_array((lengths, (numbers[joined], others[joined])), graph.shape)
    distances = dijkstra(graph, directed=False, indices=np.ravel_multi_index(home, water.shape))
    return distances[water.ravel()].max()


def _in_view(job, ground, heights, water, bed):
    """The share of the ground that is in sight, and within 80 % of the sonar's reach, of water."""
    distance, nearest = KDTree(water).query(ground)
    if "target_depth" in job.keys:
        eyes = job.keys["target_depth"] + job.tide_at(_DAY).min()
    else:
        eyes = bed[nearest] + job.keys["target_altitude"]
    seen = (eyes > heights) & (distance <= 0.8 * job.reach(eyes - heights))
    return np.mean(seen & ~crossing(water[nearest], ground, job.walls).any(axis=1))
