"""Seeded random survey jobs: the files that a user would write, and the truth behind them."""

import json
import math
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import rasterio
import shapely
import yaml
from job_truth import Bed, Craft, Job, local_frame
from pyproj import Transformer
from random_vehicles import random_hull, vehicle
from shapely import affinity

#: Size, then round figures for the thrust ahead, the worse quadratic drag and the net buoyancy.
SHIPPED = {
    "bluerov2_heavy": Craft((0.46, 0.58, 0.38), 125, 217, 2),
    "described": Craft((0.46, 0.58, 0.38), 125, 217, 2),
    "bluerov2": Craft((0.46, 0.34, 0.25), 125, 170, 4),
    "vectored6": Craft((0.46, 0.34, 0.25), 110, 170, 4),
    "four_thruster": Craft((0.45, 0.34, 0.25), 80, 140, 4),
    "three_thruster": Craft((0.45, 0.3, 0.25), 80, 120, 3),
    "box150": Craft((0.8, 0.6, 0.4), 1500, 800, 460),
}
_TIDE_PERIOD = 12.42 * 3600
_START = datetime(2027, 6, 1, 8)


def random_job(seed: int, folder: Path) -> Job:
    """Write `job.yaml` into the folder, with any outline and chart beside it."""
    # A stream for each part, so that a change to one leaves the rest of every job as it was.
    site, hull, ground, sea, gear, wishes = map(
        np.random.default_rng, np.random.SeedSequence(seed).spawn(6)
    )
    folder.mkdir(parents=True, exist_ok=True)
    origin = [round(site.uniform(-60, 65), 5), round(site.uniform(-179, 179), 5)]
    outline = _outline(site)
    piles = _scatter(site, outline, site.integers(0, 7), 0.3, 1.2)
    area = shapely.Polygon(outline.exterior, [pile.exterior for pile in piles])
    edges = range(1, len(outline.exterior.coords))
    opened, keep_outs = [], []
    keys = {"seed": seed, "water_density": 1025}
    if site.random() < 0.2:
        keep_outs = _scatter(site, area, site.integers(1, 3), 2, 6)
        # A Survey item has no holes, so a pile is a small fence.
        keep_outs, area = keep_outs + piles[:2], outline
        keys["area"] = {"file": _write_outline(folder, origin, outline, keep_outs)}
        if site.random() < 0.4:
            keys["area"]["open_water"], opened = True, list(edges)
    else:
        keys["area"] = {"boundary": _corners(outline), "holes": [_corners(each) for each in piles]}
        if site.random() < 0.35:
            opened = sorted(site.choice(edges, site.integers(1, 3), replace=False).tolist())
            keys["area"]["open_water"] = opened
    keys["area"]["origin_deg"] = origin

    keys["vehicle"], craft = _vehicle(hull)
    depth = ground.uniform(7, 16) + craft.size[2]
    keys["seabed"], bed = _seabed(ground, folder, origin, outline, depth)
    altitude = round(ground.uniform(2.5, 4.5) + craft.size[2] / 2, 1)
    if ground.random() < 0.6:
        keys["target_altitude"] = altitude
    else:
        keys["target_depth"] = round(altitude - depth, 1)
    water, tide, current = _sea(sea, craft)
    keys |= water | _sensors(gear)
    job = Job(
        path=folder / "job.yaml",
        keys=keys,
        area=area,
        walls=_walls(area, opened),
        keep_outs=shapely.union_all(keep_outs),
        bed=bed,
        tide=tide,
        current=current,
        craft=craft,
    )
    keys |= _deployment(gear, job)
    keys |= _wishes(wishes, job)
    job.path.write_text(yaml.safe_dump(keys, default_flow_style=None, sort_keys=False))
    return job


def _corners(polygon):
    return np.array(polygon.exterior.coords)[:-1].tolist()


def _rounded(polygon):
    return shapely.transform(polygon, lambda points: points.round(2))


def _outline(random):
    width = random.uniform(30, 90)
    height = random.uniform(30, min(90, 3600 / width))
    shape = shapely.box(0, 0, width, height)
    kind = random.choice(["box", "piers", "piers", "L", "star", "star"])
    if kind == "piers":
        count = random.integers(1, 4)
        for east in (np.arange(count) + random.uniform(0.35, 0.65, count)) * width / count:
            half, reach = random.uniform(0.5, 3), random.uniform(0.25, 0.65) * height
            shape -= shapely.box(east - half, -1, east + half, reach)
    elif kind == "L":
        shape -= shapely.box(*random.uniform(0.35, 0.7, 2) * [width, height], 100, 100)
    elif kind == "star":
        count = random.integers(6, 15)
        angles = (np.arange(count) + random.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
        radii = np.where(np.arange(count) % 2, random.uniform(0.45, 0.9, count), 1) / 2
        shape = shapely.Polygon(
            np.column_stack([width * radii * np.cos(angles), height * radii * np.sin(angles)])
        )
    return _rounded(affinity.rotate(shape, random.uniform(0, 360) * (random.random() < 0.8)))


def _place(random, region):
    while True:
        point = random.uniform(region.bounds[:2], region.bounds[2:]).round(2)
        if shapely.contains_xy(region, *point):
            return point


def _scatter(random, area, count, smallest, largest):
    """Regular polygons inside the area that touch nothing, though there may be no way between."""
    shapes = []
    for _ in range(count):
        radius, sides = random.uniform(smallest, largest), random.choice([4, 4, 6, 8])
        room = area.buffer(-radius - 0.5)
        if room.area < 10:
            continue
        angles = np.arange(sides) * 2 * np.pi / sides + random.uniform(0, np.pi)
        ring = _place(random, room) + radius * np.column_stack([np.cos(angles), np.sin(angles)])
        shapes.append(_rounded(shapely.Polygon(ring)))
        area = area - shapes[-1]
    return shapes


def _walls(area, opened):
    """Each wall's two ends."""
    walls = []
    for index, ring in enumerate([area.exterior, *area.interiors]):
        points = np.array(ring.coords)
        closed = [edge for edge in range(1, len(points)) if index or edge not in opened]
        walls += [points[edge - 1 : edge + 1] for edge in closed]
    return np.reshape(walls, (-1, 2, 2))


def _write_outline(folder, origin, outline, keep_outs):
    def degrees(polygon):
        longitudes, latitudes = local_frame(origin)(*np.transpose(_corners(polygon)), inverse=True)
        return np.column_stack([latitudes, longitudes]).tolist()

    survey = {"type": "ComplexItem", "complexItemType": "survey", "polygon": degrees(outline)}
    fences = [{"inclusion": False, "polygon": degrees(each), "version": 1} for each in keep_outs]
    document = {
        "fileType": "Plan",
        "version": 1,
        "mission": {"version": 2, "items": [survey]},
        "geoFence": {"version": 2, "polygons": fences, "circles": []},
    }
    (folder / "site.plan").write_text(json.dumps(document))
    return "site.plan"


def _vehicle(random):
    if random.random() < 0.6:
        name = str(random.choice([*SHIPPED, "bluerov2_heavy", "bluerov2_heavy"]))
        return name, SHIPPED[name]
    mass, size, thrust, frame = random_hull(random)
    size = size.tolist()
    ahead = thrust * (2 if frame == "no sway" else 2 * math.sqrt(2))
    craft = Craft(tuple(size), ahead, 0.5 * 1025 * 1.2 * size[0] * size[2], 0.1 * mass)
    return vehicle(mass, size, thrust, random.uniform(0.02, 0.4), frame), craft


def _seabed(random, folder, origin, outline, depth):
    """A plane given by its keys, or a rough chart on the UTM grid, which is turned from north."""
    centre = np.array(outline.centroid.coords[0])
    cell = float(random.choice([0.5, 1, 1, 2]))
    side = math.ceil(200 / cell)
    offsets = (np.arange(side) - (side - 1) / 2) * cell
    east, north = np.meshgrid(offsets, -offsets)
    if random.random() < 0.35:
        to_cell = np.array([[0, 0, 0], [0, 0, 0]])
        return {"depth": -round(depth, 2)}, Bed(np.full((1, 1), -round(depth, 2)), to_cell)

    def along(angle):
        return east * np.cos(angle) + north * np.sin(angle)

    def distance():
        place = _place(random, outline) - centre
        return np.hypot(east - place[0], north - place[1])

    heights = -depth + random.uniform(0, 0.05) * along(random.uniform(0, 7))
    for wavelength in (40, 17, 7):
        phase = 2 * np.pi * along(random.uniform(0, 7)) / wavelength + random.uniform(0, 7)
        heights += random.uniform(0, 0.015) * wavelength * np.sin(phase)
    if random.random() < 0.4:  # a shoal, which may dry
        spread = random.uniform(3, 8)
        heights += random.uniform(0.3, 1.2) * depth * np.exp(-((distance() / spread) ** 2))
    if random.random() < 0.4:  # rocks, down to a single cell
        for _ in range(random.integers(1, 5)):
            away = distance()
            heights += random.uniform(1, 6) * (away <= max(random.uniform(0.3, 2), away.min()))
    if random.random() < 0.25:  # a cliff
        heights += random.uniform(-5, 5) * (along(random.uniform(0, 7)) > random.uniform(5, 20))
    heights = heights.astype(np.float32)

    crs = f"EPSG:{(32601 if origin[0] >= 0 else 32701) + int((origin[1] + 180) // 6)}"
    to_grid = Transformer.from_crs(local_frame(origin).crs, crs, always_xy=True).transform
    middle, eastward, northward = (np.array(to_grid(*centre + step)) for step in np.eye(3, 2, -1))
    corner = middle + np.array([-1, 1]) * side * cell / 2
    transform = rasterio.Affine(cell, 0, corner[0], 0, -cell, corner[1])
    profile = {"width": side, "height": side, "count": 1, "dtype": "float32"}
    with rasterio.open(folder / "bed.tif", "w", crs=crs, transform=transform, **profile) as chart:
        chart.write(heights, 1)
    turn = np.column_stack([eastward - middle, northward - middle])[::-1] * [[-1], [1]] / cell
    to_cell = np.column_stack([turn, (side - 1) / 2 - turn @ centre])
    return {"file": "bed.tif", "positive": "up"}, Bed(heights.astype(float), to_cell)


def _sea(random, craft):
    """The keys, the tide's rows of seconds and height, and the strongest current to expect."""
    keys, tide, strongest = {}, np.zeros((1, 2)), 0.0
    scale = min(math.sqrt(craft.thrust / craft.drag), 1.2)
    if random.random() < 0.55:
        strongest = round(scale * random.uniform(0.03, 0.3 if random.random() < 0.85 else 0.9), 2)
        keys["current"] = {"speed": strongest, "direction_deg": round(random.uniform(0, 360))}
        if random.random() < 0.5:
            gusts = round(random.uniform(0.01, 0.05), 3)
            keys["current"]["gusts"] = {"speed": gusts}
            strongest += 3 * gusts
    if random.random() < 0.35:
        times = np.arange(-1, 4 * 48) * 900.0
        phases = 2 * np.pi * times / _TIDE_PERIOD + random.uniform(0, 2 * np.pi)
        heights = (random.uniform(0.3, 2) * np.cos(phases)).round(3)
        stream = scale * random.uniform(0, 0.2) * np.sin(phases)
        flood = round(random.uniform(0, 180))
        rows = [
            [str(_START + timedelta(seconds=time)), height, round(abs(flow), 3), flood + ebb]
            for time, height, flow, ebb in np.column_stack(
                [times, heights, stream, 180 * (stream < 0)]
            ).tolist()
        ]
        keys["tide"] = {"zone": "UTC", "start": str(_START), "rows": rows}
        tide, strongest = np.column_stack([times, heights]), strongest + np.abs(stream).max()
    return keys, tide, strongest


def _sensors(random):
    kind = str(random.choice(["disc", "multibeam", "sidescan"]))
    keys = {"sonar": {"type": kind}}
    if kind == "disc":
        keys["swath_width"] = round(random.uniform(6, 12), 1)
    else:
        keys["sonar"] |= {
            "beams": 32,
            "range": round(random.uniform(12, 25)),
            "ping_rate": int(random.choice([10, 10, 25])),
            "beam_width_deg": int(random.choice([1, 2, 2])),
        }
    if kind == "multibeam":
        keys["sonar"]["opening_deg"] = int(random.choice([100, 120, 130]))
    navigation = [None, {}, {"usbl": {"noise": 0.3}}][random.integers(3)]
    return keys if navigation is None else keys | {"navigation": navigation}


def _deployment(random, job):
    keys, way = {}, random.choice(["launch", "boat", "none"], p=[0.55, 0.25, 0.2])
    if way == "launch":
        # Mostly well clear, but some are as close to a quay as a crane would put them.
        inset = 1.5 if random.random() < 0.15 else 5
        room = (job.area - job.keep_outs).buffer(-inset)
        keys["launch"] = _place(random, job.area if room.area < 1 else room).tolist()
    elif way == "boat":
        keys["boat"] = True
    if random.random() < (0.8 if way == "boat" else 0.4):
        keys["dives"] = "auto"
    if random.random() < 0.65:
        share = random.uniform(0.45, 1) if random.random() < 0.3 else random.uniform(1.8, 3)
        keys["tether"] = {"length": round(share * job.span + 10)}
    elif random.random() < 0.2:
        keys["untethered"] = True
    if random.random() < 0.55:
        share = random.uniform(0.4, 1.3) if random.random() < 0.4 else random.uniform(4, 8)
        needed = job.energy_wh(job.route_length, job.span / 2 * ("tether" in keys))
        keys["battery"] = {"capacity_wh": round(share * needed)}
    return keys


def _wishes(random, job):
    keys, required = {}, {}
    if random.random() < 0.5:
        required["coverage"] = float(random.choice([0.7, 0.8, 0.9, 0.95, 0.98]))
    if random.random() < 0.35:
        required["clearance"] = round(job.craft.radius + random.uniform(0.1, 1), 1)
    if random.random() < 0.15:
        required["tilt_deg"] = int(random.choice([15, 20, 40]))
    if "battery" in job.keys and random.random() < 0.7:
        required["battery_reserve"] = float(random.choice([0.1, 0.2, 0.3]))
    if "tether" in job.keys and random.random() < 0.5:
        required["tether_reserve"] = int(random.choice([2, 5, 10]))
    if random.random() < 0.1:
        keys["standoff"] = round(job.craft.radius + random.uniform(0.5, 2.5), 1)
    if random.random() < 0.1:
        keys["cruise_speed"] = round(random.uniform(0.3, 0.7), 2)
    if random.random() < 0.2:
        keys["turn"] = "round"
    return keys | {"requirements": required}
