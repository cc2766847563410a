"""A judge of plans and passes that shares no geometry with the product, and so can disagree.

It knows a job from the generator, and the product only by what it exports and the track it flies.
"""

import csv
import json
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from job_truth import SLACK, local_frame
from judge_coverage import chance_seen, sample_points
from judge_tether import crosses_itself, crossing, taut_lines
from scipy import ndimage
from scipy.spatial import KDTree

DISTANCE_TOLERANCE = 0.05  # m, of a clearance
TETHER_TOLERANCE = 0.25  # m
TILT_TOLERANCE = 0.5  # degrees
COVERAGE_TOLERANCE = 0.02
LEFT_OUT_TOLERANCE = 0.01  # of the area
_THINNING = 0.25  # m by which a .plan may stray from plan.csv
_OPEN_WATER = 7  # m from walls: more than any default standoff
_WAYPOINT, _ABOVE_TERRAIN = 16, 10  # MAVLink's command and frame
POSE = ("time_s", "x_m", "y_m", "z_m", "roll_rad", "pitch_rad", "yaw_rad")
_AROUND = np.column_stack([f(np.arange(12) * np.pi / 6) for f in (np.cos, np.sin)])


class Fault(NamedTuple):
    kind: str
    detail: str


def exported(folder):
    """The .plan files, in the order of their dives."""
    numbered = sorted(folder.glob("dive-*.plan"), key=lambda path: int(path.stem[5:]))
    return numbered or list(folder.glob("plan.plan"))


def export_faults(job, folder):
    """What a vehicle that followed the .plan files exactly would meet."""
    dives = json.loads((folder / "summary.json").read_text())["dives"]
    with (folder / "plan.csv").open() as file:
        rows = np.array(
            [[row["x_m"], row["y_m"], row["dive"]] for row in csv.DictReader(file)], float
        )
    paths, faults = exported(folder), []
    if len(paths) != len(dives):
        return [Fault("files", f"{len(paths)} .plan files for {len(dives)} dives")]
    for number, (path, dive) in enumerate(zip(paths, dives, strict=True), 1):
        times, route = _follow(job, _waypoints(job, path), dive)
        found = route_faults(job, times, route, _anchor(job, dive, route[0]))
        listed = rows[rows[:, 2] == number, :2]
        line = shapely.LineString(np.vstack([listed, listed[-1]]))
        if (stray := shapely.distance(shapely.points(route[:, :2]), line).max()) > _THINNING:
            found.append(Fault("files", f"the .plan is {stray:.2f} m from plan.csv"))
        faults += [Fault(kind, f"dive {number}: {detail}") for kind, detail in found]
    return faults


def _anchor(job, dive, start):
    """A launch point that the mission gives is not the product's to move."""
    return job.keys.get("launch") or dive["launch"] or start[:2].tolist()


def _waypoints(job, path):
    """Rows of east, north, altitude, and 1 if that is above the bed."""
    items = json.loads(path.read_text())["mission"]["items"]
    rows = [[*item["params"][4:], item["frame"]] for item in items if item["command"] == _WAYPOINT]
    latitudes, longitudes, altitudes, frames = np.transpose(rows)
    places = local_frame(job.keys["area"]["origin_deg"])(longitudes, latitudes)
    return np.column_stack([*places, altitudes, frames == _ABOVE_TERRAIN])


def _follow(job, waypoints, dive):
    """Times and places every 10 cm, at an even speed."""
    legs = []
    for start, end in pairwise(waypoints):
        count = 2 + int(np.linalg.norm((end - start)[:3]) / 0.1)
        legs.append(np.linspace(start, end, count))
    points = np.vstack(legs)
    along = np.cumsum(
        np.linalg.norm(np.diff(points[:, :2], axis=0, prepend=points[:1, :2]), axis=1)
    )
    times = dive["start_s"] + dive["duration_s"] * along / max(along[-1], 1e-9)
    heights = np.minimum(points[:, 2] + points[:, 3] * job.bed_at(points, times), 0)
    return times, np.column_stack([points[:, :2], heights])


def route_faults(job, times, route, launch):
    """Of a level hull, which may face any way, at each of some closely spaced places."""
    radius, keel = job.craft.radius, route[:, 2] - job.craft.size[2] / 2
    under = route[:, None, :2] + radius * np.vstack([[0, 0], _AROUND / 2, _AROUND])
    gaps = {
        "bed": keel - job.bed_at(under, times[:, None]).max(axis=1),
        "wall": job.wall_distance(route) - radius,
        "keep-out": job.keep_out_distance(route) - radius,
    }
    faults = [
        Fault(kind, f"the hull is {-gap.min():.2f} m into it at {_place(route[gap.argmin()])}")
        for kind, gap in gaps.items()
        if gap.min() < 0
    ]
    return faults + _tether_faults(job, times, route, launch, reserve=0)


def _place(point):
    return f"({point[0]:.1f}, {point[1]:.1f})"


def _snags(job, times):
    """The corners of walls, and the edge of any ground that is dry throughout."""
    dry = job.bed.heights > job.tide_at(times).max()
    cells = np.argwhere(dry & ~ndimage.binary_erosion(dry))
    if not len(cells):
        return job.walls.reshape(-1, 2)
    places = np.linalg.solve(job.bed.to_cell[:, :2], (cells - job.bed.to_cell[:, 2]).T).T
    return np.vstack([job.walls.reshape(-1, 2), places])


def _tether_faults(job, times, route, launch, reserve):
    if job.keys.get("untethered"):
        return []
    steps = np.cumsum(np.linalg.norm(np.diff(route, axis=0, prepend=route[:1]), axis=1)) // 0.25
    route = route[[*np.unique(steps, return_index=True)[1], -1]]
    comes_home = "launch" in job.keys or job.keys.get("boat")
    if comes_home:
        route = np.vstack([route, [*launch, 0]])
    crossed, needed, faults = None, 0, []
    lines = taut_lines(np.vstack([launch, route[:, :2]]), _snags(job, times))
    for line, place in zip(lines, route, strict=True):
        taut = np.hypot(np.hypot(*np.diff(line, axis=0).T).sum(), place[2])
        needed = max(needed, SLACK * taut)
        if crossed is None and crosses_itself(line):
            crossed = place
    if crossed is not None:
        faults.append(Fault("fouled", f"the tether crosses itself from {_place(crossed)}"))
    if comes_home and len(line) > 2:
        faults.append(Fault("fouled", f"at home the tether is round {_place(line[1])}"))
    usable = job.keys.get("tether", {}).get("length", np.inf) - reserve
    if needed > usable + TETHER_TOLERANCE:
        faults.append(Fault("tether length", f"it needs {needed:.1f} m of {usable:.1f} m"))
    return faults


def pass_faults(job, dives, track):
    """Why a run should not have passed. `track` maps track.csv's headings to their columns."""
    poses = np.column_stack([track[name] for name in POSE])
    flown = np.split(poses, np.flatnonzero(np.diff(track.get("dive", [0]))) + 1)
    faults, anchors, reserve = [], [], job.required.get("tether_reserve", 0)
    for rows, dive in zip(flown, dives, strict=True):
        rows[:, 0] += dive["start_s"] - rows[0, 0]
        anchors.append(_anchor(job, dive, rows[0, 1:]))
        faults += _tether_faults(job, rows[:, 0], rows[:, 1:4], anchors[-1], reserve)
    faults += _pose_faults(job, np.vstack(flown))
    if "battery" in job.keys:
        left = track["battery_left"].min()
        if left < job.required.get("battery_reserve", 0) - 1e-4:
            faults.append(Fault("battery", f"{left:.1%} is left"))
    return faults + _ground_faults(job, flown, anchors)


def _pose_faults(job, poses):
    faults, places = [], poses[:, 1:4]
    tilt = np.degrees(np.arccos(np.cos(poses[:, 4]) * np.cos(poses[:, 5]))).max()
    if tilt > job.required.get("tilt_deg", 30) + TILT_TOLERANCE:
        faults.append(Fault("tilt", f"{tilt:.1f}°"))
    inside = -job.keep_out_distance(places)
    if inside.max() > DISTANCE_TOLERANCE:
        faults.append(Fault("keep-out", f"entered at {_place(places[inside.argmax()])}"))
    # Whichever way the hull lies, it touches what is nearer than half of its least side.
    least = max(job.required.get("clearance", 0), min(job.craft.size) / 2)
    clearance = job.wall_distance(places)
    for radius in np.linspace(0, least, 9):
        bed = job.bed_at(places[:, None, :2] + radius * _AROUND, poses[:, :1]).max(axis=1)
        clearance = np.minimum(clearance, np.hypot(radius, np.maximum(places[:, 2] - bed, 0)))
    if clearance.min() < least - DISTANCE_TOLERANCE:
        where = _place(places[clearance.argmin()])
        faults.append(Fault("clearance", f"{clearance.min():.2f} m of {least:.2f} m at {where}"))
    return faults


def _ground_faults(job, flown, launches):
    points = sample_points(job.area)
    seen = chance_seen(job, points, flown)
    if "coverage" in job.required:
        if seen.mean() >= job.required["coverage"] - COVERAGE_TOLERANCE:
            return []
        return [Fault("coverage", f"{seen.mean():.1%} of {job.required['coverage']:.0%}")]
    poses = np.vstack(flown)
    bed = job.bed_at(points, poses[[0, -1], :1]).max(axis=0)
    keel = job.keys.get("target_depth", 0) - job.craft.size[2] / 2
    causes = {"bed": bed > keel}
    if "tether" in job.keys:
        causes["tether"] = SLACK * KDTree(launches).query(points)[0] > job.keys["tether"]["length"]
    if "battery" in job.keys:
        # Nothing else explains open water that the vehicle never came near.
        near = 2 * job.reach(np.median(poses[:, 3] - job.bed_at(poses[:, 1:3], poses[:, 0])))
        distance, nearest = KDTree(poses[:, 1:3]).query(points)
        room = np.minimum(job.wall_distance(points), job.keep_out_distance(points))
        walled = crossing(poses[nearest, 1:3], points, job.walls).any(axis=1)
        causes["battery"] = (distance > near) & (room > _OPEN_WATER) & ~walled
    return [
        Fault("left out", f"{share:.1%} of the area for the {cause}")
        for cause, lost in causes.items()
        if (share := np.mean(lost & (seen == 0))) > LEFT_OUT_TOLERANCE
    ]


def admitted_faults(job, summary):
    """Why a summary that passes should not, by its own account."""
    faults = [Fault("danger", str(danger)) for danger in summary.get("dangers", [])]
    faults += [
        Fault("requirement", each["name"]) for each in summary["requirements"] if not each["passed"]
    ]
    judged = {each["name"] for each in summary["requirements"]}
    faults += [
        Fault("requirement", f"{name} is not judged")
        for name in job.required
        if name.removesuffix("_deg") not in judged and name not in judged
    ]
    share = sum(summary["left_out_m2"].values()) / job.area.area
    if "coverage" not in job.required and share > LEFT_OUT_TOLERANCE:
        faults.append(Fault("left out", f"{share:.1%} of the area, by its own summary"))
    return faults
