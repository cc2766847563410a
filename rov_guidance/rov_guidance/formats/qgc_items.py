"""The parts of a QGroundControl .plan, as ArduSub understands them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely

from rov_common.arrays import Array
from rov_guidance.site.geometry import polygons

Json = dict[str, Any]

# A Pixhawk's storage has room for 724 waypoints and 84 fence points, less what heads each list.
MAX_ITEMS = 700
MAX_FENCE_CORNERS = 80

# MAVLink's numbers.
_NAV_WAYPOINT, _DO_CHANGE_SPEED = 16, 178
_FRAME_MISSION, _FRAME_RELATIVE_ALT, _FRAME_TERRAIN_ALT = 2, 3, 10
_AUTOPILOT_ARDUPILOT, _TYPE_SUBMARINE = 3, 12
_GROUND_SPEED, _THROTTLE_UNCHANGED = 1, -1
# QGroundControl's altitude modes.
_MIXED, _RELATIVE, _TERRAIN_FRAME = 0, 1, 4

_HOLD = 1  # s; ArduSub rounds off the corner at a waypoint that has no hold
_FEWEST_CIRCLE_SIDES = 64


class Level(NamedTuple):
    """The height at which a waypoint is flown: over the bed, or relative to the surface."""

    height: float  # m, up from the bed or from the surface
    over_terrain: bool


SURFACE = Level(-0.1, over_terrain=False)  # to ArduSub, exactly 0 means "stay at this depth"


def mission_items(
    route: list[list[float]], level: Level, speed: float, surfaces: bool
) -> list[Json]:
    """The mission items that fly a route of [latitude, longitude] in degrees, at `speed` m/s.

    With `surfaces`, the mission starts and ends at the surface.
    """
    ends = (0, len(route) - 1) if surfaces else ()
    items = [_waypoint(place, level, index in ends) for index, place in enumerate(route)]
    if surfaces:
        items = [_waypoint(route[0], SURFACE, True), *items, _waypoint(route[-1], SURFACE, False)]
    # After a waypoint, so that the navigator has started and does not reset the speed.
    change = [_GROUND_SPEED, speed, _THROTTLE_UNCHANGED, 0, 0, 0, 0]
    items.insert(1, {"command": _DO_CHANGE_SPEED, "frame": _FRAME_MISSION, "params": change})
    return [
        {"type": "SimpleItem", "doJumpId": number, "autoContinue": True, **item}
        for number, item in enumerate(items, 1)
    ]


def _waypoint(place: list[float], level: Level, holds: bool) -> Json:
    return {
        "command": _NAV_WAYPOINT,
        "frame": _FRAME_TERRAIN_ALT if level.over_terrain else _FRAME_RELATIVE_ALT,
        "params": [_HOLD if holds else 0, 0, 0, None, *place, level.height],
        "Altitude": level.height,
        "AltitudeMode": _TERRAIN_FRAME if level.over_terrain else _RELATIVE,
        "AMSLAltAboveTerrain": None,
    }


def geofence(
    fence: shapely.Geometry | None,
    keep_out: shapely.Geometry | None,
    lat_lon: Callable[[Array], list[list[float]]],
) -> Json:
    """The `geoFence` of a .plan, from shapes in local metres that `lat_lon` turns into degrees.

    ArduSub stays inside all inclusion fences at once, and they have no holes.

    So there is just one, and whatever in it is out of bounds becomes an exclusion fence.
    """
    zones: list[tuple[bool, shapely.Polygon]] = []
    barred = polygons(keep_out)
    if allowed := polygons(fence):
        shells = shapely.MultiPolygon([shapely.Polygon(part.exterior) for part in allowed])
        outer = shells.geoms[0] if len(allowed) == 1 else shells.convex_hull
        zones.append((True, outer))
        barred += polygons(outer.difference(fence))
    zones += [(False, piece) for part in barred for piece in _without_holes(part)]

    outlines, circles = [], []
    for inclusion, zone in zones:
        corners = shapely.get_coordinates(zone)[:-1]
        centre = corners.mean(axis=0, keepdims=True)
        radii = np.hypot(*(corners - centre).T)
        sides = np.hypot(*(corners - np.roll(corners, 1, axis=0)).T)
        common = {"inclusion": inclusion, "version": 1}
        if len(corners) >= _FEWEST_CIRCLE_SIDES and max(np.ptp(radii), np.ptp(sides)) < 1e-3:
            circle = {"center": lat_lon(centre)[0], "radius": round(float(radii.mean()), 3)}
            circles.append({**common, "circle": circle})
        else:
            clockwise = corners[::-1] if zone.exterior.is_ccw else corners
            outlines.append({**common, "polygon": lat_lon(clockwise)})
    return {"version": 2, "polygons": outlines, "circles": circles}


def _without_holes(polygon: shapely.Polygon) -> list[shapely.Polygon]:
    """The same ground, cut from north to south through each hole."""
    if not polygon.interiors:
        return [polygon]
    west, south, east, north = polygon.bounds
    cut = shapely.Polygon(polygon.interiors[0]).centroid.x
    halves = shapely.intersection(polygon, shapely.box([west, cut], south, [cut, east], north))
    return [piece for half in polygons(halves) for piece in _without_holes(half)]


def document(items: list[Json], fences: Json, speed: float) -> Json:
    """The whole .plan, from its mission items, its geofence and its cruise speed in m/s."""
    modes = {item["AltitudeMode"] for item in items if "AltitudeMode" in item}
    return {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "ROV Survey",
        "mission": {
            "version": 2,
            "firmwareType": _AUTOPILOT_ARDUPILOT,
            "vehicleType": _TYPE_SUBMARINE,
            "cruiseSpeed": speed,
            "hoverSpeed": speed,
            "globalPlanAltitudeMode": modes.pop() if len(modes) == 1 else _MIXED,
            "plannedHomePosition": [*items[0]["params"][4:6], 0],
            "items": items,
        },
        "geoFence": fences,
        "rallyPoints": {"version": 2, "points": []},
    }
