"""The vehicle and its site, as rviz markers."""

import numpy as np
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from rov_common.arrays import Array
from rov_common.nodes.messages import BODY_FRAME, WORLD_FRAME, fill_vector
from rov_common.vectors import Vec3
from rov_common.vehicle.vehicle import Vehicle
from rov_guidance.site.chart import seabed_under
from rov_guidance.site.geometry import edges
from rov_sim.scenario import Scenario


def _marker(name: str, kind: int, frame: str, scale: Vec3, rgba: tuple[float, ...]) -> Marker:
    # Locked to its frame, one message moves with the vehicle for the whole run.
    marker = Marker(ns=name, type=kind, frame_locked=True)
    marker.header.frame_id = frame
    fill_vector(marker.scale, scale)
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = rgba
    return marker


def _points(rows: Array) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in rows.tolist()]


def _hull(vehicle: Vehicle) -> Marker:
    if vehicle.mesh is None:
        return _marker("hull", Marker.CUBE, BODY_FRAME, vehicle.size, (1.0, 0.75, 0.1, 0.7))
    # Triangles rather than a path, as rviz may run on another computer.
    marker = _marker(
        "hull", Marker.TRIANGLE_LIST, BODY_FRAME, (1.0, 1.0, 1.0), (1.0, 0.75, 0.1, 1.0)
    )
    marker.points = _points(vehicle.mesh.triangles(vehicle.size).reshape(-1, 3))
    return marker


def scene_markers(scenario: Scenario) -> MarkerArray:
    """The hull and thrusters in the body frame, and the area and its seabed in the world."""
    vehicle = scenario.mission.vehicle
    length = vehicle.size[0]
    markers = [_hull(vehicle)]

    arrow = (0.04 * length, 0.08 * length, 0.08 * length)
    for index, direction in enumerate(vehicle.thruster_directions):
        marker = _marker("thrusters", Marker.ARROW, BODY_FRAME, arrow, (0.1, 0.1, 0.1, 1.0))
        tail = np.array(vehicle.thrusters[index].position)
        marker.id, marker.points = index, _points(np.array([tail, tail + direction * length / 4]))
        markers.append(marker)

    line = (length / 10, 0.0, 0.0)
    corners = edges(scenario.site.outline.area).reshape(-1, 2)
    levels = {
        "area": scenario.site.depths_along(corners),
        "seabed": seabed_under(scenario.site.chart, corners),
    }
    for name, z in levels.items():
        marker = _marker(name, Marker.LINE_LIST, WORLD_FRAME, line, (0.7, 0.7, 0.7, 1.0))
        marker.points = _points(np.column_stack([corners, z]))
        markers.append(marker)
    return MarkerArray(markers=markers)
