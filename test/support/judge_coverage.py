"""The judge's coverage: the chance that each of some thousands of points of the bed was seen."""

import numpy as np
import shapely
from judge_tether import crossing
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

_SAMPLES = 4000
_STEP = 0.3  # m, or the turn that moves a fan's edge about as far
_SHADOW = 0.1  # m by which the bed must rise through a ray to stop it
_MIN_GRAZING = np.radians(5.7)
_MAX_TURN_RATE = np.radians(5)


def sample_points(area):
    """One point drawn in each cell of a grid, so that none keeps step with the lanes."""
    side = np.sqrt(area.area / _SAMPLES)
    west, south, east, north = area.bounds
    cells = np.stack(np.meshgrid(np.arange(west, east, side), np.arange(south, north, side)), -1)
    points = (cells + np.random.default_rng(0).uniform(0, side, cells.shape)).reshape(-1, 2)
    return points[shapely.contains_xy(area, *points.T)]


def chance_seen(job, points, dives):
    """Each dive is rows of time, east, north, up, roll, pitch and yaw."""
    missed = np.ones(len(points))
    look = _disc if job.keys["sonar"]["type"] == "disc" else _fan
    for track in dives:
        track = np.column_stack([track[:, :6], np.unwrap(track[:, 6])])
        moves = np.diff(track[:, [1, 2, 3, 5, 6]] * [1, 1, 1, 5, 3], axis=0, prepend=0)
        steps = np.cumsum(np.linalg.norm(moves, axis=1)) // _STEP
        track = track[np.unique(steps, return_index=True)[1]]
        # Heights are from the chart's zero here, so that the bed stands still.
        track[:, 3] += job.tide_at(track[:, 0])
        ground = np.column_stack([points, job.bed.at(points)])
        for start in range(0, len(track), 200):
            which, eyes, chance = look(job, ground, track[start : start + 201])
            wanted = missed[which] > 1e-3
            which, eyes, chance = which[wanted], eyes[wanted], chance[wanted]
            np.multiply.at(missed, which, 1 - chance * _in_sight(job, eyes, ground[which], look))
    return 1 - missed


def _disc(job, ground, track):
    pairs = KDTree(ground[:, :2]).sparse_distance_matrix(
        KDTree(track[:, 1:3]), job.keys["swath_width"] / 2, output_type="ndarray"
    )
    return pairs["i"], track[pairs["j"], 1:4], np.ones(len(pairs))


def _fan(job, ground, track):
    """A point is pinged as it passes through the plane across the hull."""
    sonar, eyes = job.keys["sonar"], track[:, 1:4]
    axes = Rotation.from_euler("xyz", track[:, 4:7]).as_matrix()
    ahead = ground @ axes[:, :, 0].T - (eyes * axes[:, :, 0]).sum(axis=1)
    which, row = np.nonzero(ahead[:, :-1] * ahead[:, 1:] < 0)
    before, after = ahead[which, row], ahead[which, row + 1]
    eyes = eyes[row] + (before / (before - after))[:, None] * (eyes[row + 1] - eyes[row])
    rays, seconds = ground[which] - eyes, np.diff(track[:, 0])[row]
    slant = np.linalg.norm(rays, axis=1)
    off_nadir = np.arccos(np.clip(-(rays * axes[row, :, 2]).sum(axis=1) / slant, -1, 1))
    if sonar["type"] == "multibeam":
        seen = off_nadir <= np.radians(sonar["opening_deg"] / 2)
    else:
        seen = off_nadir >= np.radians(20)
    level = np.maximum(np.hypot(*rays[:, :2].T), 1e-9)
    nearer = ground[which, :2] - 0.5 * rays[:, :2] / level[:, None]
    rise = np.arctan2(ground[which, 2] - job.bed.at(nearer), 0.5)
    seen &= np.arctan2(-rays[:, 2], level) + rise >= _MIN_GRAZING
    seen &= slant <= sonar["range"]
    seen &= np.abs(np.diff(track[:, 6]))[row] <= _MAX_TURN_RATE * seconds
    swept = np.radians(sonar["beam_width_deg"]) * slant * sonar["ping_rate"] * seconds
    return which[seen], eyes[seen], np.minimum(swept / np.abs(before - after), 1)[seen]


def _in_sight(job, eyes, targets, look):
    clear = ~crossing(eyes, targets, job.walls).any(axis=1)
    shares = np.linspace(0, 1, 21)[1:, None]
    rays = eyes[:, None] + shares * (targets - eyes)[:, None]
    # The disc is an ideal sensor, which only ground as high as the vehicle can hide from.
    heights = eyes[:, 2:] if look is _disc else rays[..., 2]
    return clear & (job.bed.at(rays) < heights + _SHADOW).all(axis=1)
