"""What an outline file holds, in its own coordinates and before any of it is checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.errors import InputError

MAX_OUTLINE_BYTES = 16 * 1024 * 1024  # of a file, and of the KML inside a KMZ
MAX_VERTICES = 200_000
MAX_RINGS = 10_000
MAX_NESTING = 64

#: A boundary and then its holes, each (k, 2) with the easterly coordinate first.
Rings = list[Array]


class Shape(NamedTuple):
    """A named set of polygons in an outline file, which can be chosen as the area."""

    name: str
    parts: list[Rings]


class Fence(NamedTuple):
    """A polygon or a circle of a geofence, in the file's own coordinates."""

    inclusion: bool  # True to stay inside it, False to keep out
    points: Array  # (k, 2) corners, or the (1, 2) centre of a circle
    radius: float | None = None  # m


@dataclass
class Drawing:
    """The shapes and fences of an outline file, in the file's own coordinates."""

    shapes: list[Shape] = field(default_factory=list)
    fences: list[Fence] = field(default_factory=list)
    crs: str | None = None  # if not longitude and latitude on WGS 84
    latitude_first: bool = False  # how the file writes a point, for messages
    open_lines: int = 0  # the number of lines passed over because they do not close
    _vertices: int = 0
    _rings: int = 0

    def ring(self, positions: Any) -> Array:
        """A list of positions as (k, 2) points with no heights, counted towards the limits."""
        if not isinstance(positions, list):
            raise InputError(f"expected a list of points, not {positions!r:.40}")
        self._vertices += len(positions)
        self._rings += 1
        if self._vertices > MAX_VERTICES or self._rings > MAX_RINGS:
            raise InputError(
                f"more than the limit of {MAX_VERTICES:,} vertices or {MAX_RINGS:,} rings;"
                " simplify the outline, or save it in a file of its own"
            )
        points = np.array([_point(position) for position in positions]).reshape(-1, 2)
        return points[:, ::-1] if self.latitude_first else points

    def closed(self, lines: Sequence[Any]) -> list[Rings]:
        """The lines that end where they start, as polygons. The others add to `open_lines`."""
        rings = [self.ring(line) for line in lines]
        loops = [[ring] for ring in rings if len(ring) > 3 and np.array_equal(ring[0], ring[-1])]
        self.open_lines += len(rings) - len(loops)
        return loops

    def add(self, name: str, parts: list[Rings]) -> None:
        """Add a shape made of these polygons, unless there are none."""
        if parts:
            self.shapes.append(Shape(" ".join(name.split()), parts))


def _point(position: Any) -> tuple[float, float]:
    try:
        if isinstance(position, list | tuple):
            first, second = float(position[0]), float(position[1])
            if abs(first) < 1e9 and abs(second) < 1e9:
                return first, second
    except (TypeError, ValueError, IndexError, OverflowError):
        pass
    raise InputError(f"{position!r:.60} is not a pair of coordinates")
