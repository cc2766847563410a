"""The first-order lag of a thruster."""

import math

from rov_common.compiled import law


@law
def lagged(lag: float, dt: float) -> tuple[float, float]:
    """How much of a step a first-order lag has followed: after `dt` > 0, and on average in it."""
    if lag == 0.0:
        return 1.0, 1.0
    at_end = -math.expm1(-dt / lag)
    return at_end, 1.0 - at_end * lag / dt
