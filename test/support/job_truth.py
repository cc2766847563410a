"""What is true of a generated job. None of it is read back from the product."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from pyproj import Proj
from scipy.ndimage import map_coordinates

SLACK = 1.1  # tether paid out for each metre that is taut
_TETHER_DRAG = 2.3  # N s²/m³: half of a 7.5 mm line's, in a cross-flow
_SPEED = 0.5  # m/s at which energy is estimated
_HOTEL_LOAD = 15  # W


def local_frame(origin):
    """From longitude and latitude to metres east and north of [latitude, longitude]."""
    return Proj(proj="tmerc", lat_0=origin[0], lon_0=origin[1], ellps="WGS84")


class Craft(NamedTuple):
    """A vehicle in round figures."""

    size: tuple[float, float, float]  # m
    thrust: float  # N, ahead
    drag: float  # N s²/m², on its worse horizontal axis
    buoyancy: float  # N, net

    @property
    def radius(self):
        """Of the circle that the hull sweeps as it turns."""
        return math.hypot(*self.size[:2]) / 2


class Bed(NamedTuple):
    """The chart as it was written, bilinear between the centres of its cells."""

    heights: np.ndarray
    to_cell: np.ndarray  # (2, 3): row and column from east, north and 1

    def at(self, points):
        cells = points[..., :2] @ self.to_cell[:, :2].T + self.to_cell[:, 2]
        return map_coordinates(self.heights, np.moveaxis(cells, -1, 0), order=1, mode="nearest")


@dataclass(frozen=True)
class Job:
    path: Path
    keys: dict  # the mission
    area: shapely.Polygon
    walls: np.ndarray  # (n, 2, 2): the ends of each
    keep_outs: shapely.Geometry
    bed: Bed
    tide: np.ndarray  # rows of seconds from the start and height
    current: float  # m/s: steady, tidal stream and three sigma of gusts together
    craft: Craft

    @property
    def required(self):
        return self.keys.get("requirements", {})

    @property
    def span(self):
        """The diameter of the smallest circle round the area."""
        return 2 * float(shapely.minimum_bounding_radius(self.area))

    def tide_at(self, seconds):
        return np.interp(seconds, *self.tide.T)

    def bed_at(self, points, seconds):
        """Height above the surface of that moment."""
        return self.bed.at(points) - self.tide_at(seconds)

    def wall_distance(self, points):
        if not len(self.walls):
            return np.full(len(points), np.inf)
        return shapely.distance(shapely.points(points[:, :2]), shapely.multilinestrings(self.walls))

    def keep_out_distance(self, points):
        """Negative inside."""
        if self.keep_outs.is_empty:
            return np.full(len(points), np.inf)
        places = shapely.points(points[:, :2])
        distance = shapely.distance(places, self.keep_outs.boundary)
        return np.where(shapely.contains(self.keep_outs, places), -distance, distance)

    def reach(self, altitude):
        """How far to each side the sonar sees a level bed."""
        sonar = self.keys["sonar"]
        if sonar["type"] == "disc":
            return np.full(np.shape(altitude), self.keys["swath_width"] / 2)
        widest = math.tan(math.radians(sonar.get("opening_deg", 168.6) / 2))
        in_range = np.sqrt(np.maximum(sonar["range"] ** 2 - np.square(altitude), 0))
        return np.clip(altitude * widest, 0, in_range)

    @property
    def route_length(self):
        """A generous estimate for the whole area."""
        altitude = self.keys.get("target_altitude")
        if altitude is None:
            middle = np.array(self.area.centroid.coords)
            altitude = max(self.keys["target_depth"] - self.bed_at(middle, 0)[0], 2)
        sides = 1 if self.keys["sonar"]["type"] == "sidescan" else 2
        spacing = max(0.75 * sides * float(self.reach(altitude)), 2)
        return 1.5 * self.area.area / spacing + 2 * self.span

    def drag(self, speed, tether_out):
        return (self.craft.drag + _TETHER_DRAG * tether_out) * speed**2

    def energy_wh(self, distance, tether_out):
        """Thrusters draw 10 W a newton at full thrust, and as the 1.5th power of the force."""
        drag = self.drag(math.hypot(_SPEED, self.current), tether_out)
        power = _HOTEL_LOAD + 10 * (drag**1.5 + self.craft.buoyancy**1.5) / self.craft.thrust**0.5
        return power * distance / _SPEED / 3600
