"""Added mass and damping of an open frame, from its box and the share of it that is solid.

This follows Eidsvik's empirical method: take the coefficients of a solid box from DNV's tables, and
reduce them by the share of each face that the vehicle covers. docs/own-vehicle.md has the formulas
and says where they depart from it.
"""

import math
from typing import NamedTuple

import numpy as np

from rov_common.io.schema import Vector

# Each table is a row of ratios and a row of coefficients.
# Added mass of a plate, by its long side over its short one.
_PLATE = (
    (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 8, 10, 1000),
    (0.579, 0.642, 0.690, 0.757, 0.801, 0.830, 0.872, 0.897, 0.934, 0.947, 1.0),
)
# Added mass and added inertia of an endless rectangular bar, by its short side over its long one.
_BAR_BROADSIDE = ((0, 0.1, 0.2, 0.5, 1), (1.0, 1.14, 1.21, 1.36, 1.51))
_BAR_TURNING = ((0, 0.1, 0.2, 0.5, 1), (0.125, 0.147, 0.15, 0.15, 0.234))
# Drag of a square rod end on, by its length over its side.
_ROD = ((0.5, 1, 1.5, 2, 2.5, 3, 4), (1.25, 1.15, 0.97, 0.87, 0.9, 0.93, 0.95))

_LINEAR_OVER_QUADRATIC = 0.16  # m/s
_SHARE_OF_CRITICAL = 0.025  # in roll and pitch

_OTHER_AXES = ((1, 2), (2, 0), (0, 1))


class OpenFrame(NamedTuple):
    """A vehicle as a partly solid box, from which its added mass and damping are estimated."""

    size: Vector  # m
    volume: float  # m³ displaced
    water_density: float  # kg/m³

    @property
    def fill(self) -> float:
        """The share of the box that is solid, 0 to 1."""
        return min(self.volume / math.prod(self.size), 1.0)

    def added_mass(self) -> list[float]:
        """Added mass in surge, sway and heave, kg, then in roll, pitch and yaw, kg m²."""
        box = [*map(self._box_added_volume, range(3)), *map(self._box_added_moment, range(3))]
        return [self.water_density * self.fill * each for each in box]

    def quadratic_damping(self) -> list[float]:
        """Quadratic damping in surge, sway and heave, N s²/m², then in rotation, N m s²/rad²."""
        # Water passes through a frame, and meets its back as well as its front.
        met = min(2 * self.fill**0.25, 1.0)
        faces = [self.size[j] * self.size[k] for j, k in _OTHER_AXES]
        drag = [
            0.5 * self.water_density * float(np.interp(depth / math.sqrt(face), *_ROD)) * face * met
            for depth, face in zip(self.size, faces, strict=True)
        ]
        # In a turn each strip of a face moves at its own radius, whose mean cube is side³ / 32.
        cubes = [side**3 / 32 for side in self.size]
        return [*drag, *(drag[j] * cubes[k] + drag[k] * cubes[j] for j, k in _OTHER_AXES)]

    def linear_damping(self, inertia: Vector, righting: float) -> list[float]:
        """Linear damping in surge, sway and heave, N s/m, then roll, pitch and yaw, N m s/rad.

        `inertia` is the rigid body's, kg m². `righting` is the stiffness that buoyancy gives in
        roll and pitch, N m/rad.
        """
        added, quadratic = self.added_mass(), self.quadratic_damping()
        roll, pitch = (
            2 * _SHARE_OF_CRITICAL * math.sqrt(max(righting, 0.0) * (inertia[i] + added[3 + i]))
            for i in (0, 1)
        )
        along = [_LINEAR_OVER_QUADRATIC * each for each in quadratic[:3]]
        return [*along, roll, pitch, pitch * quadratic[5] / quadratic[4]]

    def _box_added_volume(self, axis: int) -> float:
        """That of the face as a plate, and up to 71 % more for the depth behind it."""
        short, long = sorted(self.size[i] for i in _OTHER_AXES[axis])
        plate = float(np.interp(long / short, *_PLATE)) * math.pi / 4 * short**2 * long
        flatness = 1 / (1 + self.size[axis] / math.sqrt(short * long))
        return plate * (1 + math.sqrt((1 - flatness**2) / (2 * (1 + flatness**2))))

    def _box_added_moment(self, axis: int) -> float:
        """That of a bar along the axis, which loses as much at its ends as it does broadside."""
        thin, wide = sorted(_OTHER_AXES[axis], key=lambda i: self.size[i])
        ratio = self.size[thin] / self.size[wide]
        turning, broadside = (np.interp(ratio, *table) for table in (_BAR_TURNING, _BAR_BROADSIDE))
        radius_squared = float(turning / broadside) * (self.size[wide] / 2) ** 2
        return self._box_added_volume(thin) * radius_squared
