"""The first-order lag of a thruster."""

import math

from rov_common.compiled import law


@law
def lagged(lag: float, dt: float) -> tuple[float, float]:
    """The share of a step that a first-order lag has followed after `dt`, and on average in `dt`.

    `lag` is the time constant. Both are in s, and `dt` must be above zero.
    """
    if lag == 0.0:
        return 1.0, 1.0
    at_end = -math.expm1(-dt / lag)
    return at_end, 1.0 - at_end * lag / dt
