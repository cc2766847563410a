"""Whether the hull touches a wall.

It is tested here and not by MuJoCo, which would visit each of a shore's thousands at every step.
"""

import math

from rov_common.compiled import law
from rov_common.frames import Motion, to_world
from rov_common.vectors import Vec3
from rov_guidance.site.nearby_walls import Walls, refresh, relative_segment


@law
def touches_wall(walls: Walls, motion: Motion, size: Vec3) -> bool:
    """Whether a wall crosses the hull's rectangle in plan, by the test of separating axes."""
    refresh(walls, motion.position)
    if walls.nearby[0] < 0:
        return False
    east, north, _ = to_world(motion.orientation, (1.0, 0.0, 0.0))
    level = max(math.sqrt(east**2 + north**2), 1e-9)
    cos, sin = east / level, north / level
    for index in walls.nearby:
        if index < 0:
            break
        x, y, dx, dy = relative_segment(walls, index, motion.position)
        ahead, left = (
            cos * (x + dx / 2) + sin * (y + dy / 2),
            cos * (y + dy / 2) - sin * (x + dx / 2),
        )
        long, wide = cos * dx + sin * dy, cos * dy - sin * dx
        if (
            2 * abs(ahead) <= size[0] + abs(long)
            and 2 * abs(left) <= size[1] + abs(wide)
            and 2 * abs(ahead * wide - left * long) <= size[0] * abs(wide) + size[1] * abs(long)
        ):
            return True
    return False
